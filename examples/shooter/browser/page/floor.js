// The arena, which never changes, so it is painted once for each size of window.
import { camera } from "./camera.js";
import { disc, halo } from "./sprites.js";

const MARGIN = 3, TILE = 4, VOID = "#060812", NEON = "#5b7cff";
let picture, paintedScale;

export function draw(pen, rules) {
	const margin = Math.round(MARGIN * camera.scale);
	if (paintedScale !== camera.scale) {
		const side = Math.ceil(rules.size * camera.scale) + 2 * margin, canvas = new OffscreenCanvas(side, side);
		const painter = canvas.getContext("2d", { alpha: false });
		painter.fillStyle = VOID;
		painter.fillRect(0, 0, side, side);
		painter.setTransform(camera.scale, 0, 0, camera.scale, margin, margin);
		for (const paint of [walls, tiles, markings, pillars]) paint(painter, rules);
		[picture, paintedScale] = [canvas.transferToImageBitmap(), camera.scale];
	}
	pen.resetTransform();
	pen.fillStyle = VOID;
	pen.fillRect(0, 0, camera.width, camera.height);
	pen.drawImage(picture, camera.left - margin, camera.top - margin);
}

function walls(pen, { size }) {
	for (let width = 5; width > 0.5; width -= 0.25) {
		Object.assign(pen, { strokeStyle: NEON + "07", lineWidth: width, lineJoin: "round" }).strokeRect(0, 0, size, size);
	}
	Object.assign(pen, { strokeStyle: "#8fa6ff", lineWidth: 0.36 }).strokeRect(0, 0, size, size);
}

function tiles(pen, { size }) {
	pen.fillStyle = "#1a2344";
	pen.fillRect(0, 0, size, size);
	for (let x = 0; x < size; x += TILE) {
		for (let y = 0; y < size; y += TILE) {
			const grain = Math.abs(Math.sin(x * 12.9898 + y * 78.233) * 43758.5453) % 1;
			pen.fillStyle = `hsl(227 45% ${10.5 + 2.2 * grain}%)`;
			pen.fillRect(x + 0.04, y + 0.04, TILE - 0.08, TILE - 0.08);
			pen.fillStyle = "#34447c";
			if (x && y) pen.fillRect(x - 0.08, y - 0.08, 0.16, 0.16);
		}
	}
}

// Each corner has its own tint, so that a player knows where it is.
function markings(pen, { size }) {
	const middle = size / 2;
	pen.save();
	pen.beginPath();
	pen.rect(0, 0, size, size);
	pen.clip();
	halo(pen, middle, middle, 24, NEON + "38", NEON + "00");
	["#ff4f9a", "#27d9c0", "#ff9d3c", "#9b5cff"].forEach((tint, i) => halo(pen, size * (i & 1), size * (i >> 1), 30, tint + "2c", tint + "00"));
	pen.strokeStyle = NEON + "30";
	for (const [radius, width, dashes] of [[7, 0.1, []], [8, 0.7, [0.25, 0.7975]], [25, 0.1, []]]) {
		disc(pen, middle, middle, radius);
		pen.lineWidth = width;
		pen.setLineDash(dashes);
		pen.stroke();
	}
	pen.restore();
}

function pillars(pen, rules) {
	for (const { x, y, radius } of rules.pillars) {
		halo(pen, x + 0.5, y + 0.8, radius * 1.5, "#000000", "#000000", "#00000090", "#00000000");
		const side = pen.fillStyle = pen.createLinearGradient(x - radius, y - radius, x + radius, y + radius);
		side.addColorStop(0, "#44558f");
		side.addColorStop(1, "#171f40");
		disc(pen, x, y, radius - 0.05);
		pen.fill();
		Object.assign(pen, { strokeStyle: "#8098f0", lineWidth: 0.1 }).stroke();
		disc(pen, x, y, radius * 0.7);
		Object.assign(pen, { fillStyle: "#141b38" }).fill();
		halo(pen, x, y, radius * 0.7, NEON + "90", NEON + "20", NEON + "00");
		Object.assign(pen, { strokeStyle: "#7690f5", lineWidth: radius * 0.07 });
		for (let i = 0; i < 3; i++) {
			pen.beginPath();
			pen.arc(x, y, radius * 0.48, x + i * 2.094, x + i * 2.094 + 1.5);
			pen.stroke();
		}
	}
}
