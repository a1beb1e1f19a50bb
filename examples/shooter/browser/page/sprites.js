// Pictures that are painted once and then copied, since gradients, blurs and text are slow without a GPU.
import { camera } from "./camera.js";
import { HEAL } from "./colours.js";

const MOST = 2000; // names come and go
const cache = new Map();
let cachedScale;

/** Returns a picture of a size in units, which paint draws in units from its middle. */
function sprite(key, width, height, paint) {
	if (cachedScale !== camera.scale || cache.size > MOST) cache.clear();
	cachedScale = camera.scale;
	let picture = cache.get(key);
	if (!picture) {
		const canvas = new OffscreenCanvas(Math.ceil(width * camera.scale), Math.ceil(height * camera.scale)), pen = canvas.getContext("2d");
		pen.setTransform(camera.scale, 0, 0, camera.scale, canvas.width / 2, canvas.height / 2);
		paint(pen);
		cache.set(key, picture = canvas.transferToImageBitmap());
	}
	return picture;
}

/** Draws a picture around the pen's origin. */
export function stamp(pen, picture, size = 1) {
	const width = picture.width * size, height = picture.height * size;
	pen.drawImage(picture, -width / 2, -height / 2, width, height);
}

export function disc(pen, x, y, radius) {
	pen.beginPath();
	pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export function halo(pen, x, y, radius, ...stops) {
	const gradient = pen.fillStyle = pen.createRadialGradient(x, y, 0, x, y, radius);
	stops.forEach((colour, i) => gradient.addColorStop(i / (stops.length - 1), colour));
	pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

export const glow = (colour) => sprite("glow" + colour, 4, 4, (pen) => halo(pen, 0, 0, 2, "#ffffff", colour + "b0", colour + "38", colour + "00"));

export const scorch = () => sprite("scorch", 6, 6, (pen) => halo(pen, 0, 0, 3, "#000000d0", "#00000090", "#00000000"));

export const tank = (colour) => sprite("tank" + colour, 3.2, 3.2, (pen) => {
	halo(pen, 0, 0, 1.6, colour + "c0", colour + "70", colour + "00");
	pen.fillStyle = "#eef3ff";
	pen.fillRect(0.3, -0.17, 1.15, 0.34);
	pen.fillStyle = colour;
	pen.fillRect(1.25, -0.23, 0.25, 0.46);
	disc(pen, 0, 0, 0.86);
	pen.fillStyle = "#0b1024";
	pen.fill();
	pen.strokeStyle = colour;
	pen.lineWidth = 0.24;
	for (const side of [1, -1]) {
		pen.beginPath();
		pen.arc(0, 0, 0.8, side * 0.4, side * 2.95, side < 0);
		pen.stroke();
	}
	pen.fillStyle = "#eef3ff";
	pen.fillRect(0, -0.17, 1, 0.34);
	disc(pen, 0, 0, 0.42);
	pen.fill();
	disc(pen, 0, 0, 0.26);
	pen.fillStyle = colour;
	pen.fill();
});

export const tracer = (colour) => sprite("tracer" + colour, 3.2, 1, (pen) => {
	const tail = pen.fillStyle = pen.createLinearGradient(-1.6, 0, 1.1, 0);
	tail.addColorStop(0, colour + "00");
	tail.addColorStop(1, colour);
	pen.fill(new Path2D("M-1.6 -.04 L1.1 -.2 V.2 L-1.6 .04Z"));
	halo(pen, 1.1, 0, 0.5, "#ffffff", colour + "c0", colour + "00");
	pen.fillStyle = "#ffffff";
	pen.fill(new Path2D("M0 0 L1.2 -.1 L1.3 0 L1.2 .1Z"));
});

export const flash = (colour) => sprite("flash" + colour, 4, 4, (pen) => {
	halo(pen, 0, 0, 2, colour + "b0", colour + "30", colour + "00");
	pen.fillStyle = "#ffffff";
	pen.fill(new Path2D("M-.2 0 L.1 -.2 L.5 -.65 L.45 -.17 L1.5 0 L.45 .17 L.5 .65 L.1 .2Z"));
});

export const medkit = () => sprite("medkit", 4, 4, (pen) => {
	halo(pen, 0, 0, 2, HEAL + "90", HEAL + "38", HEAL + "00");
	pen.roundRect(-0.7, -0.7, 1.4, 1.4, 0.3);
	Object.assign(pen, { fillStyle: "#0a2a20", strokeStyle: HEAL, lineWidth: 0.12 });
	pen.fill();
	pen.stroke();
	pen.fillStyle = "#d8ffe9";
	pen.fillRect(-0.42, -0.13, 0.84, 0.26);
	pen.fillRect(-0.13, -0.42, 0.26, 0.84);
});

export const label = (text, colour, size = 0.66) => sprite(`label${colour}${size} ${text}`, size * (0.7 * text.length + 1), size * 1.5, (pen) => {
	pen.scale(size / 20, size / 20); // a font under a pixel is not hinted well
	Object.assign(pen, { font: "bold 20px system-ui", textAlign: "center", textBaseline: "middle", lineJoin: "round" });
	Object.assign(pen, { fillStyle: colour, strokeStyle: "#060812", lineWidth: 4 });
	pen.strokeText(text, 0, 0);
	pen.fillText(text, 0, 0);
});
