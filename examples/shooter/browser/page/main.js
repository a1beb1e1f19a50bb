// What the Go program calls. It finds this as the global "page".
import * as actors from "./actors.js";
import { follow, resize } from "./camera.js";
import { react } from "./effects.js";
import * as floor from "./floor.js";
import * as hud from "./hud.js";
import * as input from "./input.js";
import * as overlay from "./overlay.js";
import * as particles from "./particles.js";
import { learn, names, rules, unpack } from "./scene.js";
import { toggleSound } from "./sound.js";

const canvas = document.getElementById("arena"), pen = canvas.getContext("2d", { alpha: false });
const wish = new Float64Array(8), wishBytes = new Uint8Array(wish.buffer);
let drawnAt = performance.now();

input.listen(canvas, { KeyH: hud.toggleHelp, KeyN: overlay.toggle, KeyM: () => hud.showSound(toggleSound()) });

globalThis.page = {
	scene: null, // the last one drawn

	start(layouts, given) {
		learn(layouts, given);
		hud.start();
	},
	enter: (id, name) => void names.set(id, name),
	leave: (id) => void names.delete(id),
	kill: hud.kill,
	scores: hud.scores,

	// The order is that of input.go.
	poll() {
		const { x, y, aim, fire, zap, dash } = input.take(page.scene);
		wish.set([x, y, aim, fire, zap, dash, overlay.added.lag, overlay.added.loss]);
		return wishBytes;
	},

	draw(bytes, length) {
		const scene = page.scene = unpack(bytes, length), now = performance.now(), dt = Math.min(now - drawnAt, 100) / 1000;
		drawnAt = now;
		overlay.update(scene.link[0], now);
		if (!scene.me) return;
		hud.update(scene, now);
		if (document.hidden) return;

		resize(canvas);
		react(scene, dt);
		follow(scene.me, dt);
		floor.draw(pen, rules);
		particles.drawMarks(pen, dt);
		overlay.drawSight(pen, scene.me);
		actors.draw(pen, scene, now / 1000);
		particles.draw(pen, dt);
	},
};
