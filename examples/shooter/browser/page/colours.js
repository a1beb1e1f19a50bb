// Who has which colour. Each page's own player is cyan, and nobody else is.

export const OWN = "#4de3ff", HEAL = "#58f0a0", HURT = "#ff5470", GOLD = "#ffd166", WHITE = "#ffffff";

const others = ["#ff5d7d", "#ffa23e", "#b98aff", "#c8f04a", "#ff7be5", "#ffe14d", "#7f9bff", "#ff7a55"];
let ownName;

export function setOwnName(name) {
	ownName = name;
}

/** A name ends in its connection's number, so those who join in a row differ. */
export function colourOf(name) {
	if (name === undefined) return "#b9c5e8"; // a shooter who is out of view
	return name === ownName ? OWN : others[(/\d{0,6}$/.exec(name)[0] | 0) % others.length];
}
