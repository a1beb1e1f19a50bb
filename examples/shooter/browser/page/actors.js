// Draws what is in the scene: medkits, bullets and players.
import { at, camera } from "./camera.js";
import { colourOf, HEAL, HURT, OWN } from "./colours.js";
import { names, rules } from "./scene.js";
import * as sprites from "./sprites.js";

const { stamp } = sprites;

export function draw(pen, scene, time) {
	const { me } = scene;
	// A replica stays until a tenth beyond the circle, so it fades out over that.
	const fade = ({ x, y }) => Math.min(Math.max((1.1 - Math.hypot(x - me.x, y - me.y) / rules.sight) * 10, 0), 1);
	for (const kit of scene.medkit) {
		pen.globalAlpha = fade(kit);
		at(pen, kit.x, kit.y);
		stamp(pen, sprites.medkit(), 1 + 0.07 * Math.sin(4 * time));
	}
	for (const bullet of scene.bullet) {
		const picture = sprites.tracer(colourOf(names.get(bullet.shooter))), length = picture.width * Math.min(bullet.flown / 3.2, 1);
		pen.globalAlpha = fade(bullet);
		at(pen, bullet.x, bullet.y, bullet.aim);
		pen.drawImage(picture, camera.scale / 2 - length, -picture.height / 2, length, picture.height);
	}
	const others = scene.player.filter((p) => p.hp > 0 && p !== me);
	for (const p of others) {
		const colour = colourOf(p.name);
		pen.globalAlpha = fade(p);
		at(pen, p.x, p.y, p.aim);
		stamp(pen, sprites.tank(colour));
		drawTag(pen, p, colour);
	}
	pen.globalAlpha = 1;
	if (me.hp > 0) drawOwn(pen, me);
}

// In whole pixels, which keeps the text sharp and the copy quick.
function drawTag(pen, p, colour) {
	const { scale } = camera, x = Math.round(camera.left + p.x * scale), y = Math.round(camera.top + (p.y - 1.75) * scale);
	const name = sprites.label(p.name, colour), half = Math.round(scale), height = Math.ceil(scale / 6);
	pen.resetTransform();
	pen.drawImage(name, x - (name.width >> 1), y - name.height);
	pen.fillStyle = "#060812";
	pen.fillRect(x - half - 1, y - 1, 2 * half + 2, height + 2);
	pen.fillStyle = p.hp > rules.maxHP / 3 ? HEAL : HURT;
	pen.fillRect(x - half, y, Math.ceil(2 * half * p.hp / rules.maxHP), height);
}

// The cooldowns are also here, where the eyes are: a line of sight while the beam is ready, and an arc while the dash is not.
function drawOwn(pen, me) {
	const { scale } = camera;
	at(pen, me.x, me.y, me.aim);
	pen.fillStyle = me.charge === 0 ? "#e08cff" : OWN;
	for (let i = 0, dots = me.charge === 0 ? 9 : 3; i < dots; i++) {
		pen.globalAlpha = 0.7 * (1 - i / dots);
		pen.fillRect((2.2 + 0.8 * i) * scale, -0.05 * scale, 0.35 * scale, 0.1 * scale);
	}
	pen.globalAlpha = 1;
	stamp(pen, sprites.tank(OWN));
	at(pen, me.x, me.y, Math.PI / 2);
	arc(pen, 1.75 * scale, me.hp / rules.maxHP, me.hp > rules.maxHP / 3 ? HEAL : HURT);
	if (me.breath > 0) arc(pen, 2.1 * scale, me.breath, "#ffd16690");
}

function arc(pen, radius, part, colour) {
	pen.beginPath();
	pen.arc(0, 0, radius, -0.9 * part, 0.9 * part);
	Object.assign(pen, { strokeStyle: colour, lineWidth: 0.15 * camera.scale }).stroke();
}
