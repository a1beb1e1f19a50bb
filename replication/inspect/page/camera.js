// Which part of a plane the map shows. The second axis points up.

const margin = 48; // pixels, for labels

/** A rectangle of the world that grows to hold what it is given. */
export class Box {
  left = Infinity;
  right = -Infinity;
  bottom = Infinity;
  top = -Infinity;

  add(x, y, radius = 0) {
    this.left = Math.min(this.left, x - radius);
    this.right = Math.max(this.right, x + radius);
    this.bottom = Math.min(this.bottom, y - radius);
    this.top = Math.max(this.top, y + radius);
  }

  get empty() {
    return this.left > this.right;
  }
}

export class Camera {
  /** The point in the middle. */
  x = 0;
  y = 0;
  /** Pixels to a unit of the world. */
  scale = 1;
  width = 0;
  height = 0;

  screenX(x) {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  screenY(y) {
    return this.height / 2 - (y - this.y) * this.scale;
  }

  toScreen([x, y]) {
    return [this.screenX(x), this.screenY(y)];
  }

  toWorld([px, py]) {
    return [this.x + (px - this.width / 2) / this.scale, this.y - (py - this.height / 2) / this.scale];
  }

  sees(px, py) {
    return px >= 0 && px < this.width && py >= 0 && py < this.height;
  }

  /** Drags the world by some pixels. */
  pan(dx, dy) {
    this.x -= dx / this.scale;
    this.y += dy / this.scale;
  }

  /** Zooms, and keeps what is at a pixel there. */
  zoom(factor, about = [this.width / 2, this.height / 2]) {
    const fixed = this.toWorld(about);
    this.scale = Math.min(Math.max(this.scale * factor, 1e-37), 1e5);
    const [px, py] = this.toScreen(fixed);
    this.pan(about[0] - px, about[1] - py);
  }

  /** @param {Box} box */
  frame(box) {
    if (box.empty) return;
    this.x = box.left / 2 + box.right / 2;
    this.y = box.bottom / 2 + box.top / 2;
    const room = (pixels) => Math.max(pixels - 2 * margin, margin);
    const scale = Math.min(room(this.width) / (box.right - box.left), room(this.height) / (box.top - box.bottom));
    this.scale = Number.isFinite(scale) ? Math.min(scale, 1e5) : 10; // a single point has no size
  }
}
