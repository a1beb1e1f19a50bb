// One cause of drops in full, told through one of its records.

import { h, lines } from "./dom.js";
import { clock, count, plural } from "./format.js";
import { nameOf } from "./names.js";
import { badge, connLink, facts, fix, meter, ownerChain, quoted, section } from "./parts.js";
import { routing } from "./routing.js";
import { link, state } from "./state.js";

export const causeKey = (c) => [c.type, c.method, c.reason, c.side, c.clientsWord ? "word" : ""].join(".");
export const methodName = (c) => `${c.type || "(unknown)"}.${c.method || "(unknown)"}`;

/** A notice and a rejection are no faults. */
export const tone = (c) => (c.notice || c.reason === "rejected" ? "warn" : "bad");

/** The record on show stays while newer ones come, so that it can be read. */
let pinned = { scope: "", record: null };

/** Those that have been listed lately. A list under the pointer may offer one that the server no longer sends. */
const offered = new Map();
const mostOffered = 512;

function pick(group, scope) {
  for (const r of group.latest) offered.set(`${scope} ${r.seq}`, r);
  for (const key of offered.keys()) {
    if (offered.size <= mostOffered) break;
    offered.delete(key);
  }
  const [newest] = group.latest;
  const restarted = newest?.seq <= pinned.record?.seq && newest.time > pinned.record.time;
  const kept = pinned.scope === scope && !restarted ? pinned.record : null;
  pinned = { scope, record: (!restarted && offered.get(`${scope} ${state.record}`)) || kept || newest };
  return pinned.record;
}

export function dropDetail(server, group, filter) {
  const record = pick(group, `${filter} ${causeKey(group)}`);
  const fate = group.notice ? " ran only where it was called" : /^(handler|rejected)/.test(group.reason) ? " did not succeed" : " was dropped";
  return h("article.detail", { "data-key": causeKey(group) },
    h("h2", h("code", methodName(group)), `${fate}: `, h(`span.${tone(group)}`, group.reason)),
    record ? told(server, record) : h("p.note", "A flood has pushed out its records."),
    h("div.columns", origins(group), latest(group, record)));
}

const who = (room, conn, actor) => [connLink(room, conn, actor), " ", quoted(nameOf(conn))];

function told(server, r) {
  const [, directory, file] = /^(.*[\\/])?(.*)$/s.exec(r.source ?? "");
  const byServer = r.cell?.caller === "server";
  return h("div",
    fix(r.fix),
    facts(
      ["Called by", h("span.caller", r.conn && !byServer ? who(r.room, r.conn, r.actor) : "the server")],
      byServer && r.conn > 0 && ["Meant for", who(r.room, r.conn, r.actor)],
      ["Owner chain", r.chain.length
        ? [ownerChain(r.chain, r.room, r.conn), h("span.muted", r.clientsWord ? " as the server had it when the report came" : " at that moment")]
        : h("span.muted", r.actor ? `not known for actor ${r.actor}` : "not known")],
      ["Call site", r.source
        ? h("code.source", h("bdi", h("span.muted", directory), h("strong", file)))
        : h("span.muted", "not known: the drop was decided after the call had left its stub")],
      ["Decided by", r.clientsWord
        ? [badge("client’s word", "word"), h("span", "The client says that it dropped this. The server cannot check.")]
        : `the ${r.side}`],
      ["When", [`${clock(r.time)}, tick ${count(r.tick)}`, r.room && [" in ", quoted(r.room)], r.count > 1 && `, standing for ${plural(r.count, "equal call")}`]],
      r.error && ["Error", lines(r.error)]),
    section("Routing", routing(server.routing, r)));
}

function origins(group) {
  return section("Who it came from",
    h("table.origins", h("tbody", { "data-steady": true }, group.origins.map((o) =>
      h("tr", { "data-key": `${o.conn} ${o.room}` },
        h("td", o.conn ? who(o.room, o.conn) : "the server"),
        h("td.muted", h("bdi", o.room)),
        h("td.share", meter(o.count / group.count, `--${tone(group)}`)),
        h("td.number", count(o.count)),
        h("td.number", o.conn > 0 && h("a", { href: link({ from: o.conn }), title: `Show only the drops of conn ${o.conn}` }, "filter")))))),
    group.originCount > group.origins.length && h("p.note", `And ${count(group.originCount - group.origins.length)} more, with fewer.`));
}

function latest(group, shown) {
  const records = !shown || group.latest.some((r) => r.seq === shown.seq) ? group.latest : [...group.latest, shown];
  return section("Latest records",
    h("div.records", { "data-steady": true }, records.map((r) =>
      h("a.line", { "data-key": r.seq, href: link({ cause: causeKey(group), record: r.seq }), "aria-current": r.seq === shown.seq },
        h("span.muted", clock(r.time)),
        h("span", r.conn ? `conn ${r.conn}` : "server"),
        h("code.grow", r.chain.map((step) => step.label).join(" → ") || (r.actor > 0 && `actor ${r.actor}`)),
        r.count > 1 && h("span.muted", `×${count(r.count)}`)))));
}
