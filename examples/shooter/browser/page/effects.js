// Decides what each of the game's events looks and sounds like.
import { shake } from "./camera.js";
import { colourOf, GOLD, HEAL, HURT, WHITE } from "./colours.js";
import * as particles from "./particles.js";
import { names, rules } from "./scene.js";
import { play } from "./sound.js";
import { flash, glow } from "./sprites.js";

const MUZZLE = 1.5, TRAIL_TIME = 0.25;
const dashing = new Map(); // actor id to the time that its trail has left

const ahead = ({ x, y }, angle) => ({ x: x + MUZZLE * Math.cos(angle), y: y + MUZZLE * Math.sin(angle) });

// Each gets the event, its player's colour, the own player, and a function that plays a sound from there.
const reactions = {
	fired(e, colour, me, sound) {
		particles.light(ahead(e, e.aim), flash(colour), 1, 0.07, e.aim);
		sound("gun");
	},
	zapped(e, colour, me, sound) {
		const to = { x: e.toX, y: e.toY }, aim = Math.atan2(to.y - e.y, to.x - e.x), from = ahead(e, aim);
		particles.beam(from, to, colour);
		particles.light(from, flash(colour), 1.6, 0.2, aim);
		particles.light(to, glow(colour), 1.1, 0.3);
		particles.sparks(to, colour, 12, 3.5, aim + Math.PI, 1.3);
		sound("beam");
		if (e.id === me.id) shake(0.25);
	},
	dashed(e, colour, me, sound) {
		dashing.set(e.id, TRAIL_TIME);
		particles.ring(e, colour, 0.9, 2.2, 0.3);
		sound("dash");
	},
	impact(e, colour) {
		particles.sparks(e, colour, 4, 1.5, e.aim + Math.PI, 1.1);
	},
	hit(e, colour, me, sound) {
		const taken = e.id === me.id, dealt = e.by === me.id;
		particles.light(e, glow(colour), 0.9, 0.12);
		particles.sparks(e, colour, 4 + e.damage / 3, 3.5, e.from, 0.7);
		particles.text(e, String(e.damage), taken ? HURT : dealt ? GOLD : "#b9c5e8", taken || dealt ? 0.9 + e.damage / 70 : 0.7);
		if (dealt) play("tick");
		if (taken) {
			particles.wound();
			shake(0.15 + e.damage / 150);
			sound("hurt");
		}
	},
	health(e, colour, me, sound) {
		if (e.hp === 0) {
			particles.scorch(e);
			particles.light(e, glow(colour), 2.6, 0.4);
			particles.ring(e, colour, 1, 6, 0.55);
			particles.sparks(e, colour, 36, 8);
			particles.sparks(e, WHITE, 12, 4.5);
			shake(e.id === me.id ? 0.7 : 0.15);
			sound("death");
		} else if (e.old === 0) {
			particles.ring(e, colour, 5, 1, 0.6);
		} else if (e.hp > e.old) {
			particles.ring(e, HEAL, 1, 3, 0.5);
			particles.text(e, `+${e.hp - e.old}`, HEAL, 1);
			sound("heal");
		}
	},
};

export function react(scene, dt) {
	const { me } = scene;
	for (const kind in reactions) {
		for (const e of scene[kind]) {
			const far = Math.hypot(e.x - me.x, e.y - me.y) / rules.sight;
			const sound = (name) => play(name, e.id === me.id ? 1 : 0.55 - 0.45 * far, (e.x - me.x) / rules.sight);
			reactions[kind](e, colourOf(names.get(e.id ?? e.shooter)), me, sound);
		}
	}
	for (const [id, left] of dashing) {
		const player = scene.player.find((p) => p.id === id);
		if (player && left > 0) {
			particles.ghost(player, colourOf(player.name));
			dashing.set(id, left - dt);
		} else {
			dashing.delete(id);
		}
	}
}
