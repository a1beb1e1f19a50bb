// Draws the actors: as circles while they are few, and straight into pixels when there are too many for that.

import { hue } from "./parts.js";

const mostCircles = 2000;

/** A type with no more actors than this keeps its circles in a crowd, where it would be lost. */
const rare = 100;

/** The crowd's pixels, kept from one frame to the next. */
let layer;

export function circle(ctx, x, y, radius) {
  ctx.moveTo(x + radius, y);
  ctx.arc(x, y, radius, 0, 2 * Math.PI);
}

export function paintDots(pen) {
  const { camera, scene, look } = pen;
  const { x, type, pawns, [look.plane]: y } = scene.map.placed;
  const shown = scene.types.map((t) => !look.hidden.has(t.name));
  const inSight = (i) => shown[type[i]] && camera.sees(camera.screenX(x[i]), camera.screenY(y[i]));
  const seen = [];
  for (let i = 0; i < x.length; i++) if (inSight(i)) seen.push(i);

  const colours = scene.types.map((_, i) => pen.colour(hue(i)));
  const crowded = seen.length > mostCircles;
  if (crowded) pixels(pen, seen, colours);
  circles(pen, crowded ? seen.filter((i) => scene.totals[type[i]] <= rare) : seen, colours, crowded || seen.length <= 300 ? 3.5 : 2.5);
  circles(pen, pawns.map((p) => p.index).filter(inSight).slice(0, mostCircles), colours, crowded ? 4.5 : 6.5);
}

function circles({ ctx, camera, scene, look, colour }, indices, colours, radius) {
  const { x, type, [look.plane]: y } = scene.map.placed;
  const hollow = colour("--panel");
  ctx.lineWidth = radius / 3;
  for (const i of indices) {
    ctx.beginPath();
    circle(ctx, camera.screenX(x[i]), camera.screenY(y[i]), radius);
    ctx.fillStyle = scene.held[i] ? colours[type[i]] : hollow;
    ctx.fill();
    if (scene.held[i]) continue;
    ctx.strokeStyle = colours[type[i]];
    ctx.stroke();
  }
}

/** Packs a colour such as "#3b6fe0" as an ImageData has it. */
function packed(hex, alpha) {
  const channels = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, alpha).buffer)[0];
}

function pixels({ ctx, camera, scene, look }, indices, colours) {
  const { width, height } = camera;
  if (layer?.image.width !== width || layer.image.height !== height) {
    layer = { image: new ImageData(width, height), canvas: new OffscreenCanvas(width, height) };
  }
  const { x, type, [look.plane]: y } = scene.map.placed;
  const out = new Uint32Array(layer.image.data.buffer).fill(0);
  const usual = indices.length > 15_000 ? 2 : 3;
  for (const held of [0, 1]) {
    const inks = colours.map((c) => packed(c, !scene.conn ? 160 : held ? 255 : 90));
    const size = held && scene.conn ? usual + 1 : usual;
    for (const i of indices) {
      if (scene.held[i] !== held) continue;
      const left = Math.max(Math.min(Math.round(camera.screenX(x[i]) - size / 2), width - size), 0);
      const top = Math.max(Math.min(Math.round(camera.screenY(y[i]) - size / 2), height - size), 0);
      for (let row = top; row < top + size; row++) {
        for (let column = left; column < left + size; column++) out[row * width + column] = inks[type[i]];
      }
    }
  }
  layer.canvas.getContext("2d").putImageData(layer.image, 0, 0);
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(layer.canvas, 0, 0);
}
