// The traffic view: a room's bytes by actor type, field and method.

import { h } from "./dom.js";
import { feed } from "./feeds.js";
import { byteRate, bytes, count, figure, percent, sum } from "./format.js";
import { empty, hue, meter, swatch, tile, waiting } from "./parts.js";

const total = (row) => row.sent + row.received;
const mostFirst = (a, b) => total(b) - total(a);

/** Returns a row for each type, with a row for each of its members, and one for the bytes that no type has. */
function rowsOf(traffic) {
  const types = traffic.types.map((t, index) => {
    const members = [
      ...t.fields.map((m) => ({ ...m, kind: "field" })),
      ...t.methods.map((m) => ({ ...m, kind: "method" })),
      { name: "spawns, handles and masks", kind: "framing", sent: t.framing, received: 0 },
    ];
    return { name: t.name, index, members, sent: sum(members.map((m) => m.sent)), received: sum(members.map((m) => m.received)) };
  });
  const left = (way) => Math.max(traffic[way] - sum(types.map((t) => t[way])), 0);
  return { types, rest: { sent: left("sent"), received: left("received") } };
}

export function trafficView(_server, room) {
  const traffic = feed("traffic", { room: room.name });
  if (!traffic.data) return waiting(traffic);
  const [before, now] = [traffic.recent[0], traffic.data];
  const seconds = now.seconds - before.seconds;
  if (!seconds) return empty("Counting…", "A room sorts its bytes only while this view is open and live.");

  const [old, rows] = [rowsOf(before), rowsOf(now)];
  const rate = (row, was, key) => Math.max(row[key] - (was?.[key] ?? 0), 0) / seconds;
  const figures = (row, was, colour) => [
    ...["sent", "received"].map((way) => h("td.number", row[way] > 0 && byteRate(rate(row, was, way)))),
    h("td.number", row.count > 0 && `${figure(rate(row, was, "count"))}/s`),
    h("td.number", bytes(total(row))),
    h("td.number", percent(total(row) / total(now) || 0)),
    h("td.share", meter(total(row) / total(now), colour)),
  ];
  const typeRows = (t) => {
    const was = old.types[t.index];
    return h("tbody", { "data-key": t.name, "data-steady": true },
      h("tr.group", { "data-key": "type" }, h("th", { colspan: 2, scope: "rowgroup" }, swatch(t.index), t.name), figures(t, was, hue(t.index))),
      t.members.filter(total).sort(mostFirst).map((m) => h("tr", { "data-key": `${m.kind} ${m.name}` },
        h("td.member", m.kind === "framing" ? m.name : h("code", m.name)), h("td.muted", m.kind),
        figures(m, was?.members[t.members.indexOf(m)], hue(t.index)))));
  };
  const each = (way) => room.conns > 0 && `${byteRate(rate(now, before, way) / room.conns)} for each connection`;
  return h("div.sheet", { "data-key": `traffic ${room.name}` },
    h("div.tiles",
      tile("Sent", byteRate(rate(now, before, "sent")), each("sent")),
      tile("Received", byteRate(rate(now, before, "received")), each("received")),
      tile("Counted", bytes(total(now)), `in ${count(now.seconds)} s`)),
    h("table.figures.traffic", { "data-steady": true },
      h("thead", { "data-key": "the head" }, h("tr", h("th", "Type and member"), h("th"),
        ["Sent", "Received", "How often", "Total", "Share"].map((name) => h("th.number", name)), h("th"))),
      rows.types.filter(total).sort(mostFirst).map(typeRows),
      h("tbody", { "data-key": "the rest" },
        h("tr.group", h("th", { colspan: 2 }, "Headers, acks, replies and echoes"), figures(rows.rest, old.rest, "--muted")))),
    h("p.note", "Rates cover the last few seconds, and totals the time that this view has been live. QUIC’s own bytes are not counted."));
}
