// Small pieces that several views use.

import { h } from "./dom.js";
import { link } from "./state.js";

/** Sets apart text that a player may have chosen, so that it cannot pass for the page's own. */
export const quoted = (text) => text && h("bdi.quoted", text);

/** The CSS variable with the colour of the nth type or stage. */
export const hue = (n) => `--hue${n % 10}`;

export const swatch = (n) => h("span.swatch", { style: { background: `var(${hue(n)})` } });

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const empty = (title, ...paragraphs) => h("div.empty", { "data-key": "empty" }, h("h2", title), paragraphs.map((p) => h("p", p)));

/** Stands in for a view whose feed has no answer yet. */
export const waiting = (feed) => (feed.failure ? empty("No answer", feed.failure.text) : empty("Loading…"));

export const fix = (text) => text && h("p.fix", h("strong", "Fix"), h("span", text));

export const section = (title, ...children) => h("section", h("h3", title), children);

/** @param {Array<[string, import("./dom.js").Child] | false>} rows */
export const facts = (...rows) => h("dl.facts", rows.filter(Boolean).map(([name, value]) => h("div", { "data-key": name }, h("dt", name), h("dd", value))));

export const tile = (name, value, note) => h("div.tile", h("span.muted", name), h("strong", value), h("span.muted", note));

export const meter = (share, colour = "--accent") =>
  h("span.meter", h("span", { style: { width: `${(100 * Math.min(share || 0, 1)).toFixed(1)}%`, background: `var(${colour})` } }));

/**
 * A select that sets the part of the state which it is named after.
 * @param {Array<[string | number, string]>} options values and their texts
 */
export function choice(label, name, value, options) {
  const listed = options.some(([v]) => String(v) === value) ? options : [...options, [value, value]];
  return h("label", { "data-key": name }, h("span", label),
    h("select", { name }, listed.map(([v, text]) => h("option", { value: v, selected: String(v) === value }, text))));
}

/** Links to the map as a connection sees it. */
export const connLink = (room, conn, actor = "") => h("a.chip.conn", { href: link({ view: "map", room, conn, actor }) }, `conn ${conn}`);

/** Shows an actor and its owners, each a link to the map, which it leaves looking as the connection conn. */
export function ownerChain(chain, room, conn) {
  return h("span.chain", chain.map((step, i) => [
    i > 0 && h("span.muted", { title: "is owned by" }, " → "),
    step.actor ? h("a.chip", { href: link({ view: "map", room, conn, actor: step.actor }) }, step.label)
    : step.conn ? connLink(room, step.conn, chain[0].actor)
    : h("span.chip", step.label),
  ]));
}
