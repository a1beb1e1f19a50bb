// Things that are drawn for a moment. Each has a lifetime, and a function of how much of that is left, from 1 to 0.
import { at, camera, inArena } from "./camera.js";
import * as sprites from "./sprites.js";

const MOST = 600;
const marks = [], lights = [], texts = []; // under the actors, added to them, and over all

function add(layer, life, paint) {
	if (layer.length < MOST) layer.push({ life, age: 0, paint });
}

function run(pen, layer, dt) {
	let kept = 0;
	for (const p of layer) {
		p.paint(pen, pen.globalAlpha = 1 - p.age / p.life);
		if ((p.age += dt) < p.life) layer[kept++] = p;
	}
	layer.length = kept;
	pen.globalAlpha = 1;
}

export function drawMarks(pen, dt) {
	run(pen, marks, dt);
}

export function draw(pen, dt) {
	pen.globalCompositeOperation = "lighter";
	run(pen, lights, dt);
	pen.globalCompositeOperation = "source-over";
	run(pen, texts, dt);
}

function line(pen, x, y, toX, toY, colour, width) {
	inArena(pen);
	pen.strokeStyle = colour;
	pen.lineWidth = width;
	pen.beginPath();
	pen.moveTo(x, y);
	pen.lineTo(toX, toY);
	pen.stroke();
}

export function sparks({ x, y }, colour, count, reach, angle = 0, spread = Math.PI) {
	for (let i = 0; i < count; i++) {
		const way = angle + spread * (2 * Math.random() - 1), far = reach * (0.3 + 0.7 * Math.random());
		const dx = far * Math.cos(way), dy = far * Math.sin(way);
		add(lights, 0.2 + 0.1 * reach * Math.random(), (pen, left) => {
			const head = 1 - 0.9 * left ** 3, tail = Math.max(head - 0.25 * left, 0);
			line(pen, x + dx * tail, y + dy * tail, x + dx * head, y + dy * head, colour, 0.13);
		});
	}
}

export function light({ x, y }, picture, size, life, angle = 0) {
	add(lights, life, (pen) => {
		at(pen, x, y, angle);
		sprites.stamp(pen, picture, size);
	});
}

export function ring({ x, y }, colour, from, to, life) {
	add(lights, life, (pen, left) => {
		inArena(pen);
		sprites.disc(pen, x, y, to + (from - to) * left ** 3);
		Object.assign(pen, { strokeStyle: colour, lineWidth: 0.05 + 0.3 * left }).stroke();
	});
}

export function beam(from, to, colour) {
	add(lights, 0.4, (pen, left) => {
		for (const [stroke, width] of [[colour + "28", 1.5], [colour + "90", 0.65], ["#ffffff", 0.22]]) {
			line(pen, from.x, from.y, to.x, to.y, stroke, width * (0.2 + 0.8 * left));
		}
	});
}

export function ghost({ x, y, aim }, colour) {
	add(marks, 0.3, (pen, left) => {
		pen.globalAlpha = 0.4 * left;
		at(pen, x, y, aim);
		sprites.stamp(pen, sprites.tank(colour), 0.5 + 0.5 * left);
	});
}

export function scorch({ x, y }) {
	add(marks, 10, (pen) => {
		at(pen, x, y);
		sprites.stamp(pen, sprites.scorch());
	});
}

export function text({ x, y }, words, colour, size) {
	const drift = 3 * Math.random() - 1.5;
	add(texts, 0.8, (pen, left) => {
		const gone = 1 - left ** 2;
		pen.globalAlpha = Math.min(3 * left, 1);
		at(pen, x + drift * (0.5 + gone), y - 2.6 - 1.8 * gone);
		sprites.stamp(pen, sprites.label(words, colour, size));
	});
}

/** Reddens the canvas's edge. It is a few strokes, since a gradient over all of it would be slow. */
export function wound() {
	add(texts, 0.35, (pen) => {
		pen.resetTransform();
		pen.strokeStyle = "#ff305014";
		for (let width = 0.5; width <= 2.5; width += 0.5) {
			pen.lineWidth = width * camera.scale;
			pen.strokeRect(0, 0, camera.width, camera.height);
		}
	});
}
