// The map view: its controls, its legend and the verdict. The picture is in canvas.js.

import { actorPanel, verdict } from "./actor.js";
import { MapCanvas } from "./canvas.js";
import { h, slot } from "./dom.js";
import { feed } from "./feeds.js";
import { count } from "./format.js";
import { badge, choice, quoted, section, swatch } from "./parts.js";
import { sceneOf } from "./scene.js";
import { go, link, state } from "./state.js";

const mostListed = 200;

const canvas = new MapCanvas((actor) => go({ actor }));

/** It outlasts its feed, so that picking a connection does not blank the map. */
let scene;

export function mapView(server, room) {
  const conns = feed("conns", { room: room.name }).data?.conns;
  const map = feed("map", { room: room.name, conn: state.conn });
  const actor = state.actor && feed("actor", { room: room.name, actor: state.actor });
  if (map.data && map.data !== scene?.map) scene = sceneOf(map.data, server.types, room.name, state.conn);
  if (scene?.room !== room.name) scene = undefined;

  const hidden = new Set(state.hide.split(",").filter(Boolean));
  const why = actor?.data?.conns.find((w) => String(w.conn) === state.conn);
  const ready = scene?.conn === state.conn && (!actor || Boolean(actor.data ?? actor.failure));
  canvas.show(scene, { plane: state.plane === "xz" ? "z" : "y", hidden, picked: actor?.failure ? undefined : actor?.data, why, ready });

  return h("div.view", { "data-key": "map" },
    controls(conns ?? []),
    h("div.split.map",
      h("div.stage",
        verdict({ actor, why, conns, scene }),
        slot("canvas", canvas.element),
        h("div.legend", scene && legend(hidden))),
      h("aside",
        actor?.data ? actorPanel(actor.data, room.name, conns ?? [], Boolean(actor.failure)) : conns && roster(conns),
        scene && unplaced())));
}

function controls(conns) {
  // An option cannot hold a bdi, so the name comes last, where it has nothing to reorder.
  const named = (c) => [c.id, `conn ${c.id}${c.name && ` · ${c.name}`}`];
  return h("div.bar",
    choice("See as", "conn", state.conn, [["", "the server"], ...conns.map(named)]),
    h("form", { id: "find", role: "search", "data-key": "find" },
      h("label", h("span", "Actor"), h("input", { value: state.actor, placeholder: "id, Player#7 or key", autocomplete: "off", spellcheck: "false" })),
      h("button", "Find")),
    (scene?.deep || state.plane) && choice("Plane", "plane", state.plane, [["", "XY"], ["xz", "XZ"]]));
}

function legend(hidden) {
  const { types, totals, heldTotals, conn, map } = scene;
  const toggled = (name) => (hidden.has(name) ? [...hidden].filter((n) => n !== name) : [...hidden, name]).join(",");
  const cut = map.placedCount > map.placed.id.length;
  return [
    h("span.types", { "data-steady": true }, types.map((t, i) => (totals[i] > 0 || hidden.has(t.name)) &&
      h("a", { "data-key": t.name, href: link({ hide: toggled(t.name) }), "data-hidden": hidden.has(t.name), title: `Show or hide every ${t.name}` },
        swatch(i), t.name, " ", h("span.muted", conn && `${count(heldTotals[i])} of `, count(totals[i]))))),
    cut && h("span.warn", `showing ${count(map.placed.id.length)} of ${count(map.placedCount)}`),
    conn && h("span.keys.muted", h("span.key.held"), "held", h("span.key"), "not held", h("span.key.cull"), "enters", h("span.key.leave"), "leaves"),
  ];
}

function roster(conns) {
  return h("div.roster", { "data-key": "roster" }, section(`Connections · ${count(conns.length)}`,
    h("div.whys", { "data-steady": true }, conns.slice(0, mostListed).map((c) =>
      h("a.why.line", { "data-key": c.id, href: link({ conn: c.id }), "aria-current": String(c.id) === state.conn },
        h("span.grow", `conn ${c.id} `, quoted(c.name)), c.away && badge("away", "warn"), h("span.muted", `holds ${count(c.held)}`)))),
    !conns.length && h("p.muted", "Nobody is in this room."),
    conns.length > mostListed && h("p.note", `Pick any of the other ${count(conns.length - mostListed)} under “See as”.`)));
}

function unplaced() {
  const { unplaced: actors, unplacedCount } = scene.map;
  const title = (a) => scene.conn && `conn ${scene.conn} ${a.held ? "holds" : "does not hold"} it`;
  return h("div", { "data-key": "unplaced" }, section(`No position · ${count(unplacedCount)}`,
    h("div.unplaced", { "data-steady": true, "data-key": scene.room }, actors.map((a) =>
      h("a.chip", { "data-key": a.id, href: link({ actor: a.id }), title: title(a), "data-unheld": Boolean(scene.conn) && !a.held },
        swatch(a.type), `${scene.types[a.type]?.name}#${a.id}`))),
    !unplacedCount && h("p.muted", "Every actor is on the map."),
    unplacedCount > actors.length && h("p.note", `Find the other ${count(unplacedCount - actors.length)} by id or key.`)));
}
