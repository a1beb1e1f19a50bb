// Unpacks what scene.go packs.

/** The game package's constants. */
export const rules = {};
/** The names of the players in view, by actor id. */
export const names = new Map();

let layouts = [];

export function learn(given, constants) {
	layouts = given.map((line) => line.split(" ")).map(([kind, ...fields]) => ({ kind, fields }));
	Object.assign(rules, constants);
}

/** Returns a list of records for each kind, and the own player as "me" once there is one. */
export function unpack(bytes, length) {
	const numbers = new Float64Array(bytes.buffer, 0, length / 8), scene = {};
	for (const { kind } of layouts) scene[kind] = [];
	for (let i = 0; i < numbers.length;) {
		const { kind, fields } = layouts[numbers[i++]], record = {};
		for (const field of fields) record[field] = numbers[i++];
		scene[kind].push(record);
	}
	for (const player of scene.player) {
		player.name = names.get(player.id) ?? "";
		if (player.id === scene.self[0]?.id) scene.me = Object.assign(player, scene.self[0]);
	}
	return scene;
}
