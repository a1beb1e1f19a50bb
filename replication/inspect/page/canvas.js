// The map's canvas: panning, zooming, pointing and picking.

import { Box, Camera } from "./camera.js";
import { h, patch } from "./dom.js";
import { coordinate } from "./format.js";
import { paint } from "./paint.js";
import { quoted } from "./parts.js";
import { actorNear, pickedPosition, positionOf, project, ranges } from "./scene.js";

/**
 * @typedef {object} Look
 * @property {"y" | "z"} plane its second axis
 * @property {Set<string>} hidden names of types
 * @property {object} [picked] an answer of api/actor
 * @property {object} [why] its explanation for the scene's connection
 * @property {boolean} ready whether the answers for the present selection have all come
 */

// In pixels.
const reach = 12;
const dragAfter = 4;
const keyStep = 60;
const legibleRange = 50;

const zoomStep = 1.5;

export class MapCanvas {
  #canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": "Map. The arrow keys pan, plus and minus zoom, 0 fits, and Enter picks the actor nearest the middle." });
  #tip = h("div.tip", { hidden: true });
  #camera = new Camera();
  #onPick;

  /** @type {import("./scene.js").Scene | undefined} the one that is drawn; #newest differs while the pointer holds it still */
  #scene;
  #newest;
  /** @type {Look} */
  #look;

  // What the camera was last moved for.
  #fitted;
  #revealed;

  #pointer;
  #press;
  #hovered = -1;
  #frame = 0;

  /** @param {(actor: number | "") => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    const button = (text, label, act) => {
      const el = h("button", { type: "button", title: label, "aria-label": label }, text);
      el.addEventListener("click", () => this.#move(act));
      return el;
    };
    this.element = h("div.canvas", this.#canvas, this.#tip, h("div.zoom",
      button("+", "Zoom in", () => this.#camera.zoom(zoomStep)),
      button("−", "Zoom out", () => this.#camera.zoom(1 / zoomStep)),
      button("Fit", "Fit all actors", () => this.#fit()),
      button("Focus", "Focus on the connection’s range and the picked actor", () => this.#camera.frame(this.#subject()))));
    this.#listen();
    new ResizeObserver(() => this.#redraw()).observe(this.element);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
  }

  /**
   * @param {import("./scene.js").Scene | undefined} scene
   * @param {Look} look
   */
  show(scene, look) {
    this.#newest = scene;
    this.#look = look;
    this.#redraw();
  }

  #listen() {
    const on = (type, listener) => this.#canvas.addEventListener(type, listener, { passive: false });
    const at = (event) => [event.offsetX, event.offsetY];
    on("pointerdown", (event) => {
      if (event.button !== 0) return;
      this.#canvas.setPointerCapture(event.pointerId);
      this.#pointer = at(event);
      this.#press = { from: at(event), dragged: false };
    });
    on("pointermove", (event) => {
      const [x, y] = at(event);
      if (this.#press) {
        this.#press.dragged ||= Math.hypot(x - this.#press.from[0], y - this.#press.from[1]) > dragAfter;
        if (this.#press.dragged) this.#camera.pan(x - this.#pointer[0], y - this.#pointer[1]);
      }
      this.#pointer = [x, y];
      this.#redraw();
    });
    on("pointerup", (event) => {
      if (this.#press && !this.#press.dragged) this.#pick(at(event), reach);
      this.#press = undefined;
    });
    on("pointerleave", () => {
      this.#pointer = this.#press = undefined;
      this.#redraw();
    });
    on("wheel", (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.#move(() => this.#camera.zoom(Math.exp(-pixels / 400), at(event)));
    });
    on("keydown", (event) => {
      const camera = this.#camera;
      const act = {
        ArrowLeft: () => camera.pan(keyStep, 0),
        ArrowRight: () => camera.pan(-keyStep, 0),
        ArrowUp: () => camera.pan(0, keyStep),
        ArrowDown: () => camera.pan(0, -keyStep),
        "+": () => camera.zoom(zoomStep),
        "=": () => camera.zoom(zoomStep),
        "-": () => camera.zoom(1 / zoomStep),
        0: () => this.#fit(),
        Enter: () => this.#pick([camera.width / 2, camera.height / 2], Infinity),
        Escape: () => this.#onPick(""),
      }[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#move(act);
    });
  }

  #move(act) {
    if (this.#scene) act();
    this.#redraw();
  }

  #near(pixel, within) {
    return this.#scene ? actorNear(this.#scene, this.#look, this.#camera.toWorld(pixel), within / this.#camera.scale) : -1;
  }

  #pick(pixel, within) {
    const id = this.#scene?.map.placed.id[this.#near(pixel, within)];
    if (id === undefined) return;
    this.#revealed = `${this.#scene.conn} ${id}`; // it is in sight, so the camera stays
    this.#onPick(id);
  }

  #fit() {
    const { x, type, [this.#look.plane]: y } = this.#scene.map.placed;
    const shown = this.#scene.types.map((t) => !this.#look.hidden.has(t.name));
    const box = new Box();
    for (let i = 0; i < x.length; i++) if (shown[type[i]]) box.add(x[i], y[i]);
    this.#camera.frame(box);
  }

  #widestRange() {
    return Math.max(0, ...ranges(this.#scene, this.#look).map((r) => r.leave));
  }

  /** Returns the box around the connection's range and the picked actor. */
  #subject() {
    const box = new Box();
    const range = this.#widestRange();
    const picked = pickedPosition(this.#scene, this.#look.picked);
    for (const point of this.#scene.map.viewpoints) box.add(...project(point, this.#look.plane), range);
    if (picked) box.add(...project(picked, this.#look.plane), box.empty ? range : 0);
    return box;
  }

  /** Moves the camera for a new room, plane or selection, and never for new positions. */
  #aim() {
    const [scene, look, camera] = [this.#scene, this.#look, this.#camera];
    const place = `${look.plane} ${scene.room}`;
    if (this.#fitted !== place && scene.map.placed.id.length) {
      [this.#fitted, this.#revealed] = [place, undefined];
      this.#fit();
    }
    const selection = `${scene.conn} ${look.picked?.id}`;
    if (!look.ready || this.#revealed === selection) return;
    const deselected = !look.picked && this.#revealed?.startsWith(`${scene.conn} `);
    this.#revealed = selection;
    const box = this.#subject();
    const inSight = camera.sees(...camera.toScreen([box.left, box.top])) && camera.sees(...camera.toScreen([box.right, box.bottom]));
    const range = this.#widestRange() * camera.scale;
    if (!deselected && (!inSight || (range > 0 && range < legibleRange))) camera.frame(box);
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.element.clientWidth && this.element.clientHeight) this.#draw();
    });
  }

  #draw() {
    const [old, look] = [this.#scene, this.#look];
    // A moving actor cannot be clicked, so the map stands still while the pointer is on one that is not yet picked.
    const aiming = this.#hovered >= 0 && this.#pointer && old.map.placed.id[this.#hovered] !== look.picked?.id;
    if (!aiming || old.room !== this.#newest?.room || old.conn !== this.#newest.conn) this.#scene = this.#newest;
    if (aiming && old === this.#scene && this.#near(this.#pointer, reach) < 0) this.#scene = this.#newest;

    this.#camera.width = this.element.clientWidth;
    this.#camera.height = this.element.clientHeight;
    if (this.#scene) this.#aim();
    this.#hovered = this.#pointer && !this.#press?.dragged ? this.#near(this.#pointer, reach) : -1;
    paint(this.#canvas, this.#camera, this.#scene, look, this.#hovered);
    this.#canvas.style.cursor = this.#hovered < 0 ? "" : "pointer";
    this.#showTip();
  }

  #showTip() {
    const [scene, i] = [this.#scene, this.#hovered];
    this.#tip.hidden = i < 0;
    if (i < 0) return patch(this.#tip);
    const { id, type, pawns } = scene.map.placed;
    const pawn = pawns.find((p) => p.index === i);
    patch(this.#tip,
      h("div", h("code", `${scene.types[type[i]]?.name}#${id[i]}`), " ", quoted(pawn?.name)),
      h("div.muted", positionOf(scene, i).slice(0, scene.deep ? 3 : 2).map(coordinate).join(", "), pawn && ` · pawn of conn ${pawn.conn}`),
      scene.conn && h("div.muted", `conn ${scene.conn} ${scene.held[i] ? "holds" : "does not hold"} it`));
    const beside = (at, size, room) => `${at + 16 + size < room ? at + 16 : Math.max(at - 16 - size, 0)}px`;
    this.#tip.style.left = beside(this.#pointer[0], this.#tip.offsetWidth, this.#camera.width);
    this.#tip.style.top = beside(this.#pointer[1], this.#tip.offsetHeight, this.#camera.height);
  }
}
