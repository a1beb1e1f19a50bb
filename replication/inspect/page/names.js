// Finds the names of connections' pawns, which drops do not carry.

import { ask, query } from "./api.js";
import { notify, paused } from "./feeds.js";

const mostNames = 4096;
const freshFor = 5000;

/** @type {Map<number, {name: string, at: number}>} by connection, the stalest first */
const names = new Map();
let asking = false;

export const nameOf = (conn) => names.get(conn)?.name ?? "";

/**
 * Asks one room for the names that are missing or stale. The render that follows asks the next.
 * @param {Array<{room: string, conn: number}>} origins
 */
export async function learnNames(origins) {
  const stale = ({ conn }) => conn && (!names.has(conn) || (!paused && performance.now() - names.get(conn).at > freshFor));
  const due = origins.filter(stale);
  if (asking || document.hidden || !due.length) return;
  const { room } = due.find((o) => !names.has(o.conn)) ?? due[0];
  asking = true;
  const { data } = await ask("conns", query({ room }));
  asking = false;

  const present = new Map(data?.conns.map((c) => [c.id, c.name]));
  for (const { conn } of origins.filter((o) => o.room === room)) {
    const name = present.get(conn) ?? nameOf(conn); // one who has left keeps the name
    names.delete(conn);
    names.set(conn, { name, at: performance.now() });
  }
  for (const conn of names.keys()) {
    if (names.size <= mostNames) break;
    names.delete(conn);
  }
  notify();
}

/** A server that has restarted gives the same numbers to other players. */
export function forgetNames() {
  names.clear();
}
