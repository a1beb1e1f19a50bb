// Draws the frame and the chosen view, whenever the state changes or an answer comes.

import { setToken } from "./api.js";
import { connsView } from "./conns.js";
import { h, patch } from "./dom.js";
import { dropsView } from "./drops.js";
import { feed, paused, pollAll, setPaused, sweep, watchFeeds } from "./feeds.js";
import { count, plural, sentence } from "./format.js";
import { mapView } from "./map.js";
import { choice, empty, quoted, waiting } from "./parts.js";
import { go, link, settle, state, watchState } from "./state.js";
import { ticksView } from "./ticks.js";
import { trafficView } from "./traffic.js";

const views = [
  { name: "drops", title: "Drops", render: dropsView },
  { name: "map", title: "Map", render: mapView, ofRoom: true },
  { name: "traffic", title: "Traffic", render: trafficView, ofRoom: true },
  { name: "conns", title: "Connections", render: connsView, ofRoom: true },
  { name: "ticks", title: "Ticks", render: ticksView, ofRoom: true },
];

function render() {
  const view = views.find((v) => v.name === state.view) ?? views[0];
  const server = feed("server");
  // Naming the room keeps the view from slipping to another when this one closes.
  if (view.ofRoom && !state.room && server.data?.rooms.length) settle({ room: server.data.rooms[0].name });
  const room = server.data?.rooms.find((r) => r.name === state.room);

  document.title = `${view.title} · Earshot inspector`;
  patch(document.querySelector("header"), header(view, server, room));
  patch(document.querySelector("main"), content(view, server, room));

  // Views explain their own 4xx answers.
  const failing = sweep().find(({ failure }) => failure?.status === 0 || failure?.status >= 500);
  document.body.classList.toggle("stale", Boolean(failing?.data));
  patch(document.querySelector("#trouble"), failing && h("p", h("strong", sentence(failing.failure.text)),
    failing.data && " This is what it last said.", paused ? " Resume to try again." : " The page keeps trying."));
}

function content(view, server, room) {
  if (server.failure?.status === 401) return tokenForm();
  if (!server.data) return waiting(server);
  if (!view.ofRoom || room) return view.render(server.data, room);
  if (!state.room) return empty("No room is open", "This view fills in once the server opens one.");
  return empty(["The room ", quoted(state.room), " is not open"], "It has closed, or has yet to open. Pick another above, or wait for it here.");
}

function header(view, server, room) {
  const status = server.failure?.status === 401 ? "Locked" : server.failure ? "Offline" : paused ? "Paused" : server.data ? "Live" : "Connecting";
  const drops = server.data?.drops;
  return [
    h("h1", h("span.logo"), "Earshot"),
    h("nav", { "aria-label": "Views" }, views.map((v) =>
      h("a", { href: link({ view: v.name }), "aria-current": v === view && "page" },
        v.title, v.name === "drops" && h("span.total", { "data-none": !drops }, drops > 9999 ? "9,999+" : count(drops ?? 0))))),
    h("div.room", view.ofRoom && server.data && [
      room && h("span.muted", `${plural(room.actors, "actor")} · ${plural(room.conns, "connection")} · tick ${count(room.tick)}`),
      choice("Room", "room", state.room, server.data.rooms.map((r) => [r.name, r.name])),
    ]),
    h(`span.status.${status.toLowerCase()}`, { role: "status" }, status),
    h("button", { id: "pause", type: "button" }, paused ? "Resume" : "Pause"),
  ];
}

function tokenForm() {
  return h("form.empty", { id: "unlock" },
    h("h2", "This inspector needs its token"),
    h("p", "Open the whole address that ", h("code", "inspect.Listen"), " returned, which ends in ", h("code", "#token=…"), ", or give the token here."),
    h("p.bar", h("input", { type: "password", "aria-label": "Token", autocomplete: "off" }), h("button", "Unlock")));
}

/** What no longer makes sense once a control has changed. */
const resets = { room: { conn: "", actor: "" }, type: { method: "" } };

document.addEventListener("change", ({ target }) => {
  if (target.name in state) go({ ...resets[target.name], [target.name]: target.value.trim() && target.value });
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { value } = event.target.querySelector("input");
  if (event.target.id === "find") return go({ actor: value.trim() });
  setToken(value);
  pollAll();
});

document.addEventListener("click", ({ target }) => {
  if (target.id === "pause") setPaused(!paused);
});

watchFeeds(render);
watchState(() => {
  // Selected text is never updated, so it would go on describing what was picked before.
  if (!document.activeElement.matches("input")) getSelection().removeAllRanges();
  render();
});
render();
