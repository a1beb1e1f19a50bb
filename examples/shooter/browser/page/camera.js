// Maps the arena to the canvas.

const UNITS_ACROSS = 44; // the window's shorter side
const MOST_PIXELS = 2.2e6; // beyond this the canvas is stretched, so that a dense screen needs no GPU
const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** All in the canvas's pixels: scale to a unit, density to a CSS pixel, and left and top where the arena's corner is. */
export const camera = { width: 0, height: 0, density: 1, scale: 1, left: 0, top: 0 };
let centre, tremor = 0;

export function resize(canvas) {
	camera.density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (innerWidth * innerHeight)));
	const width = Math.round(innerWidth * camera.density) || 1, height = Math.round(innerHeight * camera.density) || 1;
	if (width !== camera.width || height !== camera.height) {
		canvas.width = camera.width = width;
		canvas.height = camera.height = height;
		camera.scale = Math.max(Math.min(width, height) / UNITS_ACROSS, Math.max(width, height) / (2 * UNITS_ACROSS), 4);
	}
}

export function shake(units) {
	if (!calm.matches) tremor = Math.max(tremor, units);
}

export function follow(me, dt) {
	centre ??= { x: me.x, y: me.y };
	const pull = calm.matches ? 1 : 1 - Math.exp(-12 * dt), jolt = () => tremor * (2 * Math.random() - 1);
	centre.x += (me.x - centre.x) * pull;
	centre.y += (me.y - centre.y) * pull;
	// Whole pixels make the floor a plain copy.
	camera.left = Math.round(camera.width / 2 - (centre.x + jolt()) * camera.scale);
	camera.top = Math.round(camera.height / 2 - (centre.y + jolt()) * camera.scale);
	tremor *= Math.exp(-14 * dt);
}

/** Makes the pen draw in the arena's units. */
export function inArena(pen) {
	pen.setTransform(camera.scale, 0, 0, camera.scale, camera.left, camera.top);
}

/** Makes the pen draw in pixels, from a point of the arena and turned by an angle. */
export function at(pen, x, y, angle = 0) {
	const cos = Math.cos(angle), sin = Math.sin(angle);
	pen.setTransform(cos, sin, -sin, cos, camera.left + x * camera.scale, camera.top + y * camera.scale);
}

/** Returns the point of the arena that is at a point of the window. */
export function under({ x, y }) {
	return { x: (x * camera.density - camera.left) / camera.scale, y: (y * camera.density - camera.top) / camera.scale };
}
