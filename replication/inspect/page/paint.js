// Draws the map, all but its actors' dots.

import { visible } from "./dom.js";
import { circle, paintDots } from "./dots.js";
import { coordinate, roundUp } from "./format.js";
import { nearestViewpoint, pickedPosition, positionOf, project, ranges } from "./scene.js";

const mostLabels = 60;
const longestName = 24;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {import("./camera.js").Camera} camera
 * @param {import("./scene.js").Scene | undefined} scene
 * @param {import("./canvas.js").Look} look
 * @param {number} hovered an actor's index, or -1
 */
export function paint(canvas, camera, scene, look, hovered) {
  const [width, height] = [camera.width, camera.height].map((n) => Math.round(n * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const ctx = canvas.getContext("2d");
  ctx.reset();
  if (!scene) return;
  const style = getComputedStyle(canvas);
  ctx.scale(devicePixelRatio, devicePixelRatio);
  ctx.font = `12px ${style.fontFamily}`;
  ctx.textBaseline = "middle";
  ctx.lineJoin = "round";

  const pen = {
    ctx, camera, scene, look,
    colour: (name) => style.getPropertyValue(name),
    place: (position) => camera.toScreen(project(position, look.plane)),
  };
  const labelGrid = grid(pen);
  const labelRanges = rangeCircles(pen);
  paintDots(pen);
  labelGrid();
  labelRanges();
  viewpoints(pen);
  pawnLabels(pen);
  if (hovered >= 0) ring(pen, pen.place(positionOf(scene, hovered)), "--muted");
  picked(pen);
  if (!scene.map.placedCount) label(pen, "No actor in this room has a position.", camera.width / 2, camera.height / 2, "--muted");
}

function label({ ctx, colour }, text, x, y, ink, align = "center") {
  Object.assign(ctx, { textAlign: align, lineWidth: 4, strokeStyle: colour("--panel"), fillStyle: colour(ink) });
  ctx.strokeText(text, x, y);
  ctx.fillText(text, x, y);
}

function stroke({ ctx, colour }, ink, width, dashes = []) {
  Object.assign(ctx, { strokeStyle: colour(ink), lineWidth: width });
  ctx.setLineDash(dashes);
  ctx.stroke();
  ctx.setLineDash([]);
}

function ring(pen, [x, y], ink) {
  pen.ctx.beginPath();
  circle(pen.ctx, x, y, 11);
  stroke(pen, ink, 2);
}

/** Draws the grid, and returns the function that labels it. */
function grid(pen) {
  const { ctx, camera } = pen;
  const step = roundUp(70 / camera.scale);
  const [left, bottom] = camera.toWorld([0, camera.height]);
  const marks = (from, pixels) => Array.from({ length: Math.ceil(pixels / camera.scale / step) }, (_, i) => (Math.ceil(from / step) + i) * step || 0);
  const [xs, ys] = [marks(left, camera.width), marks(bottom, camera.height)];
  ctx.fillStyle = pen.colour("--grid");
  for (const x of xs) ctx.fillRect(Math.round(camera.screenX(x)), 0, 1, camera.height);
  for (const y of ys) ctx.fillRect(0, Math.round(camera.screenY(y)), camera.width, 1);
  return () => {
    const text = (n) => String(Number(n.toPrecision(10)));
    for (const x of xs) if (camera.screenX(x) > 40 && camera.screenX(x) < camera.width - 60) label(pen, text(x), camera.screenX(x), camera.height - 10, "--muted");
    for (const y of ys) if (camera.screenY(y) > 30 && camera.screenY(y) < camera.height - 24) label(pen, text(y), 6, camera.screenY(y), "--muted", "left");
    label(pen, "x →", camera.width - 6, camera.height - 10, "--muted", "right");
    label(pen, `↑ ${pen.look.plane}`, 6, 12, "--muted", "left");
  };
}

/** Draws the ranges, and returns the function that labels them. */
function rangeCircles(pen) {
  const { ctx, camera, scene } = pen;
  const centres = scene.map.viewpoints.map(pen.place);
  const all = ranges(scene, pen.look);
  const trace = (radius) => {
    ctx.beginPath();
    for (const [x, y] of centres) circle(ctx, x, y, radius * camera.scale);
  };
  for (const { cull, leave } of all) {
    trace(cull);
    ctx.fillStyle = pen.colour("--range");
    ctx.fill();
    stroke(pen, "--accent", 1.5);
    trace(leave);
    stroke(pen, "--accent", 1, leave * camera.scale < 5000 ? [5, 5] : []); // dashing a vast circle is slow
  }
  return () => {
    for (const { cull, leave, names } of centres.length ? all : []) {
      if (cull * camera.scale < 40) continue;
      const who = names.length > 3 ? `${names.length} types` : names.join(", ");
      label(pen, `${who}: cull ${cull}, leave ${coordinate(leave)}`, centres[0][0], centres[0][1] - leave * camera.scale - 11, "--accent");
    }
  };
}

function viewpoints(pen) {
  pen.ctx.beginPath();
  for (const [x, y] of pen.scene.map.viewpoints.map(pen.place)) {
    for (const [dx, dy] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
      pen.ctx.moveTo(x + 9 * dx, y + 9 * dy);
      pen.ctx.lineTo(x + 15 * dx, y + 15 * dy);
    }
  }
  stroke(pen, "--accent", 2);
}

function pawnLabels(pen) {
  const { ctx, camera, scene, look } = pen;
  const { pawns, type, id } = scene.map.placed;
  const matters = (p) => Number(String(p.conn) === scene.conn || id[p.index] === look.picked?.id);
  const taken = [];
  for (const pawn of pawns.toSorted((a, b) => matters(b) - matters(a))) {
    const [x, y] = pen.place(positionOf(scene, pawn.index));
    if (taken.length === mostLabels) break;
    if (!camera.sees(x, y) || look.hidden.has(scene.types[type[pawn.index]]?.name)) continue;
    // The marks isolate the name, as a bdi would.
    const name = visible(pawn.name.length > longestName ? pawn.name.slice(0, longestName) + "…" : pawn.name);
    const text = `conn ${pawn.conn}${name && ` “\u2068${name}\u2069”`}`;
    const half = ctx.measureText(text).width / 2;
    if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 14)) continue;
    taken.push({ x, y, half });
    label(pen, text, x, y + 24, scene.held[pawn.index] || matters(pawn) ? "--text" : "--muted");
  }
}

function picked(pen) {
  const { ctx, scene, look } = pen;
  const at = pickedPosition(scene, look.picked);
  if (!at) return;
  const ink = !look.why ? "--text" : look.why.relevant ? "--good" : "--bad";
  const [x, y] = pen.place(at);
  ctx.font = `bold ${ctx.font}`;
  const nearest = nearestViewpoint(scene, at, look.picked.type);
  const [fromX, fromY] = nearest ? pen.place(nearest.from) : [x, y];
  const length = Math.hypot(x - fromX, y - fromY);
  if (length > 30) {
    const along = (pixels) => [fromX + ((x - fromX) * pixels) / length, fromY + ((y - fromY) * pixels) / length];
    ctx.beginPath();
    ctx.moveTo(...along(11));
    ctx.lineTo(...along(length - 11));
    stroke(pen, ink, 1.5);
    if (length > 80) label(pen, String(Number(nearest.distance.toPrecision(4))), ...along(length / 2), ink);
  }
  ring(pen, [x, y], ink);
  label(pen, look.picked.chain[0].label, x, y - 22, ink);
}
