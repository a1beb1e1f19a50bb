// Shows what the network does, and lets the player make it worse.
import { at, camera, inArena } from "./camera.js";
import { OWN } from "./colours.js";
import { byId, write } from "./dom.js";
import { rules } from "./scene.js";
import { disc, label, stamp } from "./sprites.js";

const PERIOD = 500, BARS = 56;

/** The milliseconds to add to the round trip, and the chance of losing a packet each way. */
export const added = { lag: 0, loss: 0 };
const history = [];
let shown = true, last = null, frames = 0;

for (const [id, unit, factor] of [["lag", " ms", 1], ["loss", "%", 0.01]]) {
	const slider = byId(id), read = () => {
		added[id] = slider.valueAsNumber * factor;
		write(byId(id + "-shown"), slider.value + unit);
	};
	slider.addEventListener("input", read);
	slider.addEventListener("pointerup", () => slider.blur()); // or it would keep the arrow keys
	read();
}

export function toggle() {
	shown = !byId("network").classList.toggle("folded");
}

export function update(link, now) {
	frames++;
	if (last && now - last.now < PERIOD) return;
	const seconds = last ? (now - last.now) / 1000 : Infinity, rate = (field) => (link[field] - (last?.[field] ?? 0)) / seconds;
	const figures = {
		rtt: `${Math.round(link.rtt * 1000)} ms`,
		delay: `${Math.round(link.delay * 1000)} ms`,
		down: `${(rate("received") / 1000).toFixed(1)} kB/s`,
		up: `${(rate("sent") / 1000).toFixed(1)} kB/s`,
		corrections: link.corrections,
		replicas: link.replicas,
		fps: Math.round(frames / seconds),
	};
	for (const id in figures) write(byId(id), figures[id]);
	if (history.push(rate("received")) > BARS) history.shift();
	[last, frames] = [{ ...link, now }, 0];
	drawTraffic();
}

function drawTraffic() {
	const pen = byId("traffic").getContext("2d"), { width, height } = pen.canvas, most = Math.max(...history, 1000), step = width / BARS;
	pen.clearRect(0, 0, width, height);
	for (let i = 0; i < BARS; i++) {
		const bytes = history[history.length - BARS + i];
		pen.fillStyle = bytes === undefined ? "#28345a" : OWN + "a0";
		pen.fillRect(i * step, height, step - 2, -Math.max(height * (bytes ?? 0) / most, 2));
	}
}

/** Draws the relevancy circle. The server sends nothing about what is well outside it. */
export function drawSight(pen, me) {
	if (!shown) return;
	inArena(pen);
	// The dimmed part is the rest of the canvas.
	disc(pen, me.x, me.y, rules.sight);
	pen.rect(-camera.left / camera.scale, -camera.top / camera.scale, camera.width / camera.scale, camera.height / camera.scale);
	pen.fillStyle = "#06081280";
	pen.fill("evenodd");
	disc(pen, me.x, me.y, rules.sight);
	Object.assign(pen, { strokeStyle: OWN + "60", lineWidth: 1 / camera.scale }).stroke();
	at(pen, me.x + rules.sight + 0.8, me.y, Math.PI / 2);
	stamp(pen, label("relevancy circle", "#3fa9c4"));
}
