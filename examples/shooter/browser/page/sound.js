// Synthesised sounds. Each is a list of notes: wave, first and last pitch, length, volume and delay.
const SOUNDS = {
	gun: [["square", 620, 140, 0.08, 0.05]],
	beam: [["sawtooth", 1900, 90, 0.35, 0.09], ["sine", 160, 50, 0.3, 0.25]],
	dash: [["triangle", 180, 760, 0.15, 0.14]],
	tick: [["sine", 1500, 1300, 0.05, 0.14]],
	hurt: [["sawtooth", 170, 60, 0.14, 0.16]],
	death: [["sawtooth", 230, 28, 0.5, 0.16], ["square", 90, 24, 0.4, 0.12]],
	heal: [["sine", 520, 520, 0.1, 0.16], ["sine", 780, 780, 0.2, 0.16, 0.08]],
	kill: [["triangle", 880, 880, 0.1, 0.2], ["triangle", 1320, 1320, 0.25, 0.2, 0.08]],
	match: [523, 659, 784, 1047].map((pitch, i) => ["triangle", pitch, pitch, 0.35, 0.18, 0.12 * i]),
};
const MOST_VOICES = 24;

let audio, on = true, voices = 0;

// A browser allows sound only after a key or a click.
for (const gesture of ["keydown", "mousedown"]) {
	addEventListener(gesture, () => void (audio ??= new AudioContext()).resume());
}

/** Returns whether sound is now on. */
export function toggleSound() {
	return on = !on;
}

/** Plays a sound. Pan is from -1, on the left, to 1. */
export function play(name, loudness = 1, pan = 0) {
	if (!on || audio?.state !== "running" || loudness <= 0 || voices > MOST_VOICES) return;
	for (const [type, from, to, length, volume, delay = 0] of SOUNDS[name]) {
		const start = audio.currentTime + delay, end = start + length;
		const wave = new OscillatorNode(audio, { type }), gain = new GainNode(audio);
		wave.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
		gain.gain.setValueAtTime(volume * loudness, start).exponentialRampToValueAtTime(0.001, end);
		wave.connect(gain).connect(new StereoPannerNode(audio, { pan: Math.max(-1, Math.min(pan, 1)) })).connect(audio.destination);
		wave.onended = () => voices--;
		voices++;
		wave.start(start);
		wave.stop(end);
	}
}
