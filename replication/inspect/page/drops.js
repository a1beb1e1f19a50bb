// The drops view: filters, and the list of causes.

import { h } from "./dom.js";
import { causeKey, dropDetail, methodName, tone } from "./drop.js";
import { feed } from "./feeds.js";
import { clock, count, plural, sentence, sum } from "./format.js";
import { forgetNames, learnNames, nameOf } from "./names.js";
import { badge, choice, empty, quoted, waiting } from "./parts.js";
import { link, state } from "./state.js";

const mostCauses = 200;
const mostNamed = 20; // causes whose first origin is looked up
const noFilters = { in: "", from: "", type: "", method: "", reason: "" };

/** The cause on show. Without it, the detail would change whenever another cause took the lead. */
let shownKey = "";
let lastTotal = 0;

export function dropsView(server) {
  if (server.drops < lastTotal) forgetNames();
  lastTotal = server.drops;

  const drops = feed("drops", { room: state.in, conn: state.from, type: state.type, method: state.method, reason: state.reason });
  return h("div.view", { "data-key": "drops" }, filters(server, drops), results(server, drops));
}

function filters(server, drops) {
  const any = (text, values) => [["", text], ...[...new Set(values)].map((v) => [v, v])];
  const groups = drops.data?.groups ?? [];
  const rooms = [...server.rooms.map((r) => r.name), ...groups.flatMap((g) => g.origins.map((o) => o.room))].filter(Boolean);
  const methods = server.types.filter((t) => !state.type || t.name === state.type).flatMap((t) => t.methods);
  return h("div.bar",
    choice("Room", "in", state.in, any("all", rooms)),
    h("label", h("span", "Connection"), h("input.short", { name: "from", value: state.from, placeholder: "all", inputmode: "numeric", autocomplete: "off" })),
    choice("Type", "type", state.type, any("all", server.types.map((t) => t.name))),
    choice("Method", "method", state.method, any("all", methods)),
    choice("Reason", "reason", state.reason, any("all", server.reasons)),
    drops.query && h("a", { href: link(noFilters) }, "Clear filters"));
}

function results(server, drops) {
  const clear = h("a", { href: link(noFilters) }, "Show all drops");
  if (drops.failure?.status === 400) return empty("That filter cannot match", sentence(drops.failure.text), clear);
  if (!drops.data) return waiting(drops);
  const { groups, forgotten } = drops.data;
  const unsearched = forgotten > 0 && (state.in || state.from) &&
    `The rooms and connections of ${plural(forgotten, "older call")} are forgotten, so this filter cannot find those.`;
  if (!groups.length && drops.query) return empty("No drops match these filters", unsearched, clear);
  if (!groups.length) {
    return empty("No call has been dropped",
      "Each call that does not run will show here, with its owner chain, the rule that decided and the fix.",
      ["Missing one? A client drops most bad calls itself, and the server never hears of them. Set ", h("code", "ClientOptions.ReportDrops"),
        " in development builds, and those show here too."]);
  }

  const withKey = (key) => groups.find((g) => causeKey(g) === key);
  const shown = withKey(state.cause) ?? withKey(shownKey) ?? groups[0];
  shownKey = causeKey(shown);
  learnNames([...shown.origins, ...shown.latest, ...groups.slice(0, mostNamed).flatMap((g) => g.origins.slice(0, 1))]);
  return h("div.split", { "data-key": "of " + drops.query },
    h("div.causes",
      h("h3", `${plural(sum(groups.map((g) => g.count)), "call")} · ${plural(groups.length, "cause")}`),
      h("div", { "data-steady": true }, groups.slice(0, mostCauses).map((g) => cause(g, g === shown))),
      groups.length > mostCauses && h("p.note", `Filter to see the ${count(groups.length - mostCauses)} rarest.`),
      unsearched && h("p.note", unsearched)),
    dropDetail(server, shown, drops.query));
}

function cause(group, current) {
  const [first] = group.origins;
  return h("a.cause", { "data-key": causeKey(group), href: link({ cause: causeKey(group), record: "" }), "aria-current": current },
    h("span.line", h("code.grow", methodName(group)), h("strong", count(group.count))),
    h("span.line", badge(group.reason, tone(group)), group.clientsWord && badge("client’s word", "word")),
    h("span.line.muted",
      h("span.grow",
        first && (first.conn ? [`conn ${first.conn} `, quoted(nameOf(first.conn))] : "the server"),
        group.originCount > 1 && ` and ${count(group.originCount - 1)} more`),
      group.latest.length > 0 && h("span", clock(group.latest[0].time))));
}
