// The picked actor, and whether each connection sees it.

import { h } from "./dom.js";
import { coordinate, count, plural, sentence } from "./format.js";
import { badge, facts, fix, ownerChain, quoted, section } from "./parts.js";
import { link, state } from "./state.js";

const mostConns = 200;

const reasonOf = (why) => why.text.replace(/^(not )?relevant: /, "");

/** Held follows relevant a little later, which makes four cases. */
function standing(why) {
  if (why.relevant) return why.held ? { tone: "good", verb: "sees", word: "sees it" } : { tone: "warn", verb: "is waiting for", word: "waiting" };
  return why.held ? { tone: "warn", verb: "is about to lose", word: "losing it" } : { tone: "bad", verb: "cannot see", word: "cannot see" };
}

/** Answers the map's question in a sentence, or says what to pick to get that. */
export function verdict({ actor, why, conns, scene }) {
  const say = (tone, headline, more) => h(`div.verdict.${tone}`, h("p.headline", headline), more);
  const hint = (text) => h("p.muted", text);
  const conn = conns?.find((c) => String(c.id) === state.conn);
  if (actor?.failure?.status === 404) {
    return actor.data
      ? say("warn", h("strong", `${actor.data.chain[0].label} has been destroyed.`), hint("The panel shows it as it last was."))
      : say("warn", h("strong", "No such actor."), hint(sentence(actor.failure.text)));
  }
  if (actor?.failure && !actor.data) return say("warn", h("strong", "No answer."), hint(sentence(actor.failure.text)));
  if (why) {
    const { tone, verb } = standing(why);
    return say(tone, [h("strong", `conn ${why.conn} ${verb} ${why.actor}:`), ` ${reasonOf(why)}.`], fix(why.fix) || hint(`Its replica’s role is ${why.role}.`));
  }
  if (state.conn && conns && !conn) return say("warn", h("strong", `conn ${state.conn} is not in this room.`), hint("It has left, or is in another."));
  if (actor?.data) {
    const { chain, conns: whys } = actor.data;
    return say("plain", h("strong", `${chain[0].label} is held by ${count(whys.filter((w) => w.held).length)} of ${plural(whys.length, "connection")}.`),
      hint("Pick a connection to see its range, and the fix."));
  }
  if (conn) {
    const blind = scene?.conn === state.conn && !scene.map.viewpoints.length;
    return say(blind ? "warn" : "plain", h("strong", `conn ${conn.id} holds ${plural(conn.held, "actor")}.`),
      hint(blind ? "It has no viewpoint, so it sees no culled actor. Give it one with Conn.Possess or relevancy.ViewFrom." : "Pick an actor to learn why it is among them, or is not."));
  }
  return say("plain", h("strong", "Why can’t this player see that actor?"), hint("Pick a connection, and then an actor on the map."));
}

export function actorPanel(actor, room, conns, gone) {
  return h("div.actor", { "data-key": actor.id, "data-gone": gone },
    h("h2.line", h("code", actor.chain[0].label), actor.hidden && badge("hidden", "warn"), actor.dormant && badge("dormant"),
      h("span.grow"), h("a.close", { href: link({ actor: "" }), "aria-label": "Close" }, "×")),
    facts(
      ["Owner chain", ownerChain(actor.chain, room, state.conn)],
      ["Role", "authority, on the server"],
      actor.at && ["Position", h("code", actor.at.slice(0, actor.at[2] ? 3 : 2).map(coordinate).join(", "))],
      actor.key && ["Key", quoted(actor.key)],
      actor.groups.length > 0 && ["Groups", actor.groups.map((g) => [quoted(g), " "])]),
    section("Who sees it", explanations(actor.conns, conns)),
    section("Fields", actor.fields.length
      ? h("table.fields", h("tbody", actor.fields.map((f) =>
        h("tr", h("th", { scope: "row" }, f.name), h("td", h("code", h("bdi", f.value))), h("td.muted.number", f.audience)))))
      : h("p.note", "It replicates none.")));
}

function explanations(whys, conns) {
  const names = new Map(conns.map((c) => [c.id, c.name]));
  const current = (why) => String(why.conn) === state.conn;
  return [
    h("div.whys", { "data-steady": true }, whys.filter((why, i) => i < mostConns || current(why)).map((why) =>
      h("a.why", { "data-key": why.conn, href: link({ conn: why.conn }), "aria-current": current(why), title: reasonOf(why) },
        h("span.line", h("span.grow", `conn ${why.conn} `, quoted(names.get(why.conn))), h("span.muted", why.role), badge(standing(why).word, standing(why).tone)),
        h("span.line.muted", h("span.grow", reasonOf(why)))))),
    !whys.length && h("p.note", "Nobody is in this room."),
    whys.length > mostConns && h("p.note", `Pick any of the other ${count(whys.length - mostConns)} under “See as”.`),
  ];
}
