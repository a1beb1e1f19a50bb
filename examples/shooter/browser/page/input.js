// Turns keys and the mouse into what the player wants. Keys go by their place, so any layout has the same WASD.
import { under } from "./camera.js";

const MOVE = ["KeyA", "KeyD", "KeyW", "KeyS"], AIM = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
const ZAP = ["right", "KeyE"], DASH = ["Space", "ShiftLeft", "ShiftRight"];
const USED = new Set([...MOVE, ...AIM, ...ZAP, ...DASH]), BUTTONS = { 0: "left", 2: "right" };

const held = new Set();
const tapped = new Set(); // since the last frame, so that a tap that falls between two counts
let mouse = null, keyAim = 0; // the mouse is null while the arrows aim

function press(code) {
	held.add(code);
	tapped.add(code);
}

export function listen(canvas, shortcuts) {
	addEventListener("keydown", (e) => {
		const sliding = e.target instanceof HTMLInputElement;
		if (e.ctrlKey || e.metaKey || e.altKey || (sliding && AIM.includes(e.code))) return;
		if (sliding && (e.code === "Escape" || MOVE.includes(e.code))) e.target.blur();
		if (!e.repeat) shortcuts[e.code]?.();
		if (!USED.has(e.code)) return;
		e.preventDefault();
		press(e.code);
		if (AIM.includes(e.code)) mouse = null;
	});
	addEventListener("keyup", (e) => held.delete(e.code));
	// Mouse events, since pointer events do not report a second button.
	addEventListener("mousemove", (e) => { mouse = { x: e.clientX, y: e.clientY }; });
	canvas.addEventListener("mousedown", (e) => {
		mouse = { x: e.clientX, y: e.clientY };
		press(BUTTONS[e.button]);
	});
	addEventListener("mouseup", (e) => held.delete(BUTTONS[e.button]));
	canvas.addEventListener("contextmenu", (e) => e.preventDefault());
	addEventListener("blur", () => held.clear());
}

const down = (code) => held.has(code) || tapped.has(code);
const axes = ([left, right, up, below]) => [down(right) - down(left), down(below) - down(up)];

/** Returns this frame's wish. */
export function take(scene) {
	const [x, y] = axes(MOVE), [aimX, aimY] = axes(AIM), arrows = aimX !== 0 || aimY !== 0;
	if (arrows) keyAim = Math.atan2(aimY, aimX);
	const wish = { x, y, aim: scene?.me ? aim(scene) : 0, fire: arrows || down("left"), zap: ZAP.some(down), dash: DASH.some(down) };
	tapped.clear();
	return wish;
}

function aim({ me, player }) {
	const towards = (point) => Math.atan2(point.y - me.y, point.x - me.x);
	if (mouse) return towards(under(mouse));
	// Arrows have only eight directions, so they take the nearest enemy in that eighth.
	let best = keyAim, nearest = Infinity;
	for (const other of player) {
		const distance = Math.hypot(other.x - me.x, other.y - me.y);
		if (other !== me && other.hp > 0 && distance < nearest && Math.cos(towards(other) - keyAim) > Math.cos(Math.PI / 8)) {
			[best, nearest] = [towards(other), distance];
		}
	}
	return best;
}
