// The connections view: how each link is doing.

import { h } from "./dom.js";
import { feed } from "./feeds.js";
import { byteRate, bytes, count, millis, percent, plural, sum } from "./format.js";
import { badge, connLink, empty, quoted, tile, waiting } from "./parts.js";
import { link, state } from "./state.js";

const mostRows = 300;

/** A figure for which worrying holds is highlighted. */
const columns = [
  { key: "rttMillis", title: "Round trip", show: millis, about: "QUIC’s smoothed round trip; a host’s is 0", worrying: (c) => c.rttMillis > 200 },
  { key: "loss", title: "Loss", show: percent, about: "Of about the last 100 datagrams", worrying: (c) => c.loss > 0.05 },
  { key: "sending", title: "Sent", show: byteRate, about: "To it", worrying: (c) => c.budget > 0 && c.sending > 0.9 * c.budget },
  { key: "budget", title: "Budget", show: (n) => (n ? byteRate(n) : "no limit"), about: "What updates and spawns may fill its link to" },
  { key: "receiving", title: "Received", show: byteRate, about: "From it" },
  { key: "backlog", title: "Backlog", show: bytes, about: "Reliable bytes that it has not acknowledged", worrying: (c) => c.budget > 0 && c.backlog > c.budget },
  { key: "held", title: "Holds", show: count, about: "Its replicas" },
  { key: "waiting", title: "Waiting", show: count, about: "Relevant actors that its link has had no room for", worrying: (c) => c.waiting > 0 },
];

/** Adds each connection's rates, from the oldest answer that has it. */
function withRates(answers) {
  const now = answers.at(-1);
  const first = new Map(answers.toReversed().flatMap(({ seconds, conns }) => conns.map((c) => [c.id, { ...c, seconds }])));
  return now.conns.map((c) => {
    const was = first.get(c.id);
    const rate = (key) => Math.max(c[key] - was[key], 0) / (now.seconds - was.seconds) || 0;
    return { ...c, sending: rate("sent"), receiving: rate("received") };
  });
}

export function connsView(_server, room) {
  const answers = feed("conns", { room: room.name });
  if (!answers.data) return waiting(answers);
  const conns = withRates(answers.recent);
  if (!conns.length) return empty("Nobody is in this room", "Each connection’s round trip, loss, budget and backlog will show here.");
  const order = columns.find((c) => c.key === state.sort);
  if (order) conns.sort((a, b) => b[order.key] - a[order.key]);

  const worst = (name, key, show) => {
    const c = conns.reduce((a, b) => (b[key] > a[key] ? b : a));
    return tile(name, show(c[key]), c[key] > 0 ? `conn ${c.id}` : "on every connection");
  };
  const heading = (tag, title, key, about) => h(tag, { "aria-sort": key === order?.key && "descending" }, h("a", { href: link({ sort: key }), title: about }, title));
  return h("div.sheet", { "data-key": `conns ${room.name}` },
    h("div.tiles",
      tile("Connections", count(conns.length), `${count(sum(conns.map((c) => Number(c.away))))} away`),
      worst("Longest round trip", "rttMillis", millis), worst("Worst loss", "loss", percent), worst("Largest backlog", "backlog", bytes)),
    h("table.figures.conns",
      h("thead", h("tr", heading("th", "Connection", "", "In the order of joining"), h("th", "Pawn"), columns.map((c) => heading("th.number", c.title, c.key, c.about)), h("th"))),
      h("tbody", { "data-key": `by ${state.sort}`, "data-steady": true }, conns.slice(0, mostRows).map((c) => row(c, room.name)))),
    conns.length > mostRows && h("p.note", `${plural(conns.length - mostRows, "more connection")}: sort by a column to bring the worst to the top.`));
}

function row(c, room) {
  return h("tr", { "data-key": c.id },
    h("td", connLink(room, c.id), " ", c.away && badge("away", "warn")),
    h("td", c.pawn && h("a", { href: link({ view: "map", conn: c.id, actor: c.pawn.actor }) }, c.pawn.label), " ", quoted(c.name)),
    columns.map(({ key, show, worrying }) => h(worrying?.(c) ? "td.number.warn" : "td.number", show(c[key]))),
    h("td.number", h("a", { href: link({ view: "drops", from: c.id, in: "", type: "", method: "", reason: "" }) }, "drops")));
}
