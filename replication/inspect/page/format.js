// Numbers as people read them.

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const precise = new Intl.NumberFormat("en", { maximumFractionDigits: 2, useGrouping: false });

export const count = (n) => whole.format(n);
export const figure = (n) => rough.format(n);
export const coordinate = (n) => precise.format(n);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const millis = (ms) => `${ms.toFixed(ms < 1 ? 3 : ms < 100 ? 1 : 0)} ms`;
export const clock = (time) => new Date(time).toLocaleTimeString("en-GB");
export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function bytes(n) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  let unit = 0;
  for (; n >= 999.5 && unit < units.length - 1; unit++) n /= 1000;
  return `${figure(n)} ${units[unit]}`;
}

export const byteRate = (n) => `${bytes(n)}/s`;

/** Returns the least of 1, 2 and 5 times a power of ten that is at least n. */
export function roundUp(n) {
  const power = 10 ** Math.floor(Math.log10(n));
  return power * [1, 2, 5, 10].find((step) => step * power >= n);
}

/** Makes a sentence of a Go error's text. */
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";
