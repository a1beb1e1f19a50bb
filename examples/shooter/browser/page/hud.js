// Health, cooldowns, scores, the kill feed and notices.
import { colourOf, GOLD, HURT, setOwnName } from "./colours.js";
import { byId, make, write } from "./dom.js";
import { rules } from "./scene.js";
import { play } from "./sound.js";

const MOST_ROWS = 10, MOST_KILLS = 5, KILL_SHOWN = 5000, CHEER_SHOWN = 1400;
let ownName, rows = [], winner = "", killer = "", diedAt = null, streak = 0, cheer = { until: 0 };

export function start() {
	write(byId("goal"), `First to ${rules.killsToWin}`);
	write(byId("loading").lastElementChild, "Joining…");
}

export const toggleHelp = () => byId("help").classList.toggle("folded");
export const showSound = (on) => write(byId("sound"), on ? "on" : "off");

export function scores(given, won) {
	if (won && !winner) play("match");
	rows = given.sort((a, b) => b.kills - a.kills || a.deaths - b.deaths || a.name.localeCompare(b.name));
	winner = won;
	showScores();
}

function showScores() {
	byId("scores").replaceChildren(...rows.filter(({ name }, i) => i < MOST_ROWS || name === ownName).map(({ name, kills, deaths }) => {
		const row = make("li", [make("b", [name]), make("span", [kills]), make("span", [deaths])], colourOf(name));
		row.classList.toggle("own", name === ownName);
		row.style.setProperty("--progress", kills / rules.killsToWin);
		return row;
	}));
}

export function kill(by, victim) {
	const feed = byId("feed"), line = make("li", [make("b", [by], colourOf(by)), " shot ", make("b", [victim], colourOf(victim))]);
	feed.prepend(line);
	feed.children[MOST_KILLS]?.remove();
	setTimeout(() => line.remove(), KILL_SHOWN);
	if (victim === ownName) {
		[killer, streak] = [by, 0];
	} else if (by === ownName) {
		cheer = { until: performance.now() + CHEER_SHOWN, notice: [`You shot ${victim}`, ++streak > 1 ? `${streak} in a row` : "", GOLD] };
		play("kill");
	}
}

export function update({ me, link: [link] }, now) {
	if (me.name !== ownName) {
		setOwnName(ownName = me.name);
		write(byId("name"), ownName);
		showScores();
		byId("loading").hidden = true;
		byId("hud").hidden = false;
	}
	write(byId("hp"), me.hp);
	fill("health", me.hp / rules.maxHP).toggle("low", me.hp <= rules.maxHP / 3);
	for (const id of ["reload", "charge", "breath"]) fill(id, Math.max(1 - me[id], 0)).toggle("ready", me[id] === 0);

	diedAt = me.hp > 0 ? null : diedAt ?? now;
	const box = byId("notice"), [title, detail, colour] = notice(link, now) ?? [];
	if (box.hidden !== !title) box.hidden = !title;
	if (title) {
		write(box.firstChild, title);
		write(box.lastChild, detail);
		box.style.color = colour;
		box.classList.toggle("slight", title === cheer.notice?.[0]);
	}
}

function fill(id, part) {
	const meter = byId(id);
	meter.style.setProperty("--full", part.toFixed(2));
	return meter.classList;
}

function notice(link, now) {
	if (link.away) return ["Reconnecting…", "The link is lost. Your place is kept for a while.", GOLD];
	if (winner) return [winner === ownName ? "You win" : `${winner} wins`, "The next match starts in a moment.", colourOf(winner)];
	if (diedAt !== null) {
		return [killer ? `Shot by ${killer}` : "Shot", `Back in ${Math.max(Math.ceil(rules.respawnTime - (now - diedAt) / 1000), 1)}…`, HURT];
	}
	return now < cheer.until ? cheer.notice : null;
}
