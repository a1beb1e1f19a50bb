// What is being looked at. It lives in the address's hash, so that links, Back and reloading all work.

import { setToken } from "./api.js";

const blank = {
  view: "",
  room: "",
  // The drops' filters, and what is picked there.
  in: "", from: "", type: "", method: "", reason: "", cause: "", record: "",
  // The map.
  conn: "", actor: "", plane: "", hide: "",
  // The connections' order.
  sort: "",
};

export const state = { ...blank };

let changed = () => {};

/**
 * Returns the address of the present state with some changes.
 * @param {Partial<Record<keyof blank, string | number>>} changes
 */
export function link(changes) {
  return "#" + new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value));
}

/** Changes the state as a link would. */
export function go(changes) {
  history.pushState(null, "", link(changes));
  read();
  changed();
}

/** Fills in a default, with no new step for Back. */
export function settle(changes) {
  history.replaceState(null, "", link(changes));
  read();
}

function read() {
  const hash = new URLSearchParams(location.hash.slice(1));
  for (const name in blank) state[name] = hash.get(name) ?? "";
  if (hash.has("token")) {
    setToken(hash.get("token"));
    history.replaceState(null, "", link({}));
  }
}

/** Reads the address, and calls back whenever it changes. */
export function watchState(callback) {
  changed = callback;
  addEventListener("hashchange", () => {
    read();
    changed();
  });
  read();
}
