// The routing table, with the cell that a call fell in.

import { h } from "./dom.js";

const kinds = 4;

/**
 * @param {object[]} table its cells, row by row
 * @param {object} record the drop
 */
export function routing(table, record) {
  const { cell } = record;
  if (!cell) return h("p.note", "The method is unknown, so the call never reached the routing table.");
  const rows = Array.from({ length: table.length / kinds }, (_, i) => table.slice(i * kinds, (i + 1) * kinds));
  const marked = table.filter((c) => fits(c, cell));
  const mark = `td.marked.${cell.decided ? "decided" : "passed"}`;
  const onPath = (cells) => (cells.some((c) => marked.includes(c)) ? "th.on" : "th");
  return [
    h("table.routing",
      h("thead", h("tr", h("th", "Called on"), h("th", "Actor owned by"),
        rows[0].map((c) => h(c.kind === cell.kind ? "th.on" : "th", { scope: "col" }, `${c.kind} call`)))),
      h("tbody", rows.map((row) => h("tr",
        h(onPath(row), { scope: "row" }, row[0].caller),
        h(onPath(row), { scope: "row" }, row[0].owner === "none" ? "nobody" : row[0].owner),
        row.map((c) => h(marked.includes(c) ? mark : "td", { "aria-current": marked.includes(c) }, c.outcome)))))),
    h("p.note", caption(cell, record.reason, marked.length)),
  ];
}

/** With an unknown owner, every cell fits that could have led to what happened. */
function fits(c, cell) {
  if (c.caller !== cell.caller || c.kind !== cell.kind) return false;
  if (cell.owner !== "unknown") return c.owner === cell.owner;
  if (cell.outcome) return c.outcome === cell.outcome;
  return (c.outcome === "dropped") === Boolean(cell.decided);
}

function caption(cell, reason, marks) {
  return [
    "A cell says where a call runs. ",
    cell.decided ? "The marked one decided."
    : cell.outcome === "dropped" ? `The table would have dropped this call, but another check came first: ${reason}.`
    : `The table let this call pass, and a later check stopped it: ${reason}.`,
    marks > 1 && " The owner is not known, so each cell that fits is marked.",
    cell.anyone && " The method is marked “anyone”, which puts every client in the owner’s row.",
  ];
}
