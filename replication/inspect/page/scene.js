// An answer of api/map, made ready to draw and to search.

/**
 * @typedef {object} Scene
 * @property {object} map the answer
 * @property {object[]} types
 * @property {string} room
 * @property {string} conn whose view it shows, or ""
 * @property {Uint8Array} held by actor; all are, with no connection
 * @property {number[]} totals by type, as is heldTotals
 * @property {number[]} heldTotals
 * @property {boolean} deep whether anything has a Z
 */

/** @returns {Scene} */
export function sceneOf(map, types, room, conn) {
  const { placed } = map;
  const held = new Uint8Array(placed.id.length).fill(conn ? 0 : 1);
  const totals = types.map(() => 0);
  const heldTotals = types.map(() => 0);
  for (const type of placed.type) totals[type]++;
  for (const i of placed.held) {
    held[i] = 1;
    heldTotals[placed.type[i]]++;
  }
  return { map, types, room, conn, held, totals, heldTotals, deep: placed.z.some(Boolean) };
}

/** Returns a position's two coordinates in a plane, which is named by its second axis. */
export const project = ([x, y, z], plane) => [x, plane === "z" ? z : y];

export const positionOf = ({ map: { placed } }, i) => [placed.x[i], placed.y[i], placed.z[i]];

/** Returns where the picked actor is, by the map if that has it, so that its ring stays on its dot. */
export function pickedPosition(scene, picked) {
  const i = picked ? scene.map.placed.id.indexOf(picked.id) : -1;
  return i < 0 ? picked?.at : positionOf(scene, i);
}

/** Returns the distinct ranges of the types on show, or only that of the picked actor if it has one. */
export function ranges(scene, { plane, hidden, picked }) {
  // A flat type's range is a cylinder, which is no circle from the side.
  const culled = scene.types.filter((t, i) => t.cull > 0 && scene.totals[i] > 0 && !hidden.has(t.name) && !(t.flat && plane === "z"));
  const own = culled.filter((t) => t.name === picked?.type);
  const found = new Map();
  for (const { name, cull, leave } of own.length ? own : culled) {
    const key = `${cull} ${leave}`;
    found.set(key, { cull, leave, names: [...(found.get(key)?.names ?? []), name] });
  }
  return [...found.values()];
}

/** Returns the viewpoint that is nearest to a position, measured as the server does for that type. */
export function nearestViewpoint(scene, at, typeName) {
  const flat = scene.types.find((t) => t.name === typeName)?.flat;
  const measured = scene.map.viewpoints.map((from) => ({ from, distance: Math.hypot(at[0] - from[0], at[1] - from[1], flat ? 0 : at[2] - from[2]) }));
  return measured.sort((a, b) => a.distance - b.distance)[0];
}

/** Returns the index of the actor that is nearest to a point of the plane and within reach of it, or -1. */
export function actorNear(scene, { plane, hidden }, [u, v], reach) {
  const { x, type, [plane]: y } = scene.map.placed;
  let best = -1;
  let least = reach * reach;
  for (let i = 0; i < x.length; i++) {
    const squared = (x[i] - u) ** 2 + (y[i] - v) ** 2;
    if (squared < least && !hidden.has(scene.types[type[i]]?.name)) [best, least] = [i, squared];
  }
  return best;
}
