// The ticks view: where a room's time goes.

import { h } from "./dom.js";
import { feed } from "./feeds.js";
import { count, figure, millis, percent, roundUp, sum } from "./format.js";
import { empty, hue, meter, section, swatch, tile, waiting } from "./parts.js";

export function ticksView(_server, room) {
  const ticks = feed("ticks", { room: room.name });
  if (!ticks.data) return waiting(ticks);
  const { stages, samples, intervalMillis: interval } = ticks.data;
  if (!samples.length) return empty("Timing…", "The first figures come after a second’s worth of ticks.");

  const last = samples.at(-1).meanMillis;
  const means = stages.map((_, i) => sum(samples.map((s) => s.meanMillis[i])) / samples.length);
  const over = samples.filter((s) => s.worstMillis > interval).length;
  const about = (s) => [`Up to tick ${count(s.tick)}`, ...stages.map((name, i) => `${name} ${millis(s.meanMillis[i])}`), `worst ${millis(s.worstMillis)}`].join(" · ");
  const plot = (series) => chart(samples, series, interval, about);

  return h("div.sheet", { "data-key": `ticks ${room.name}` },
    h("div.tiles",
      tile("Mean tick", millis(sum(last)), `${percent(sum(last) / interval)} of the interval`),
      tile("Worst tick", millis(Math.max(...samples.map((s) => s.worstMillis))), `in the last ${samples.length} s`),
      tile("Interval", millis(interval), `${room.tickRate} ticks a second`),
      tile("Seconds with an overrun", count(over), `of the last ${samples.length}`)),
    h("div.ticks",
      h("div",
        section("Mean tick, by stage", plot(stages.map((_, i) => ({ colour: hue(i), value: (s) => s.meanMillis[i] })))),
        section("Worst tick of each second", plot([
          { colour: "--muted", value: (s) => Math.min(s.worstMillis, interval) },
          { colour: "--bad", value: (s) => Math.max(s.worstMillis - interval, 0) },
        ]))),
      section("Stages", h("table.figures.stages",
        h("thead", h("tr", h("th", "Stage"), h("th.number", "Now"), h("th.number", "Mean"), h("th"))),
        h("tbody", stages.map((name, i) => h("tr",
          h("td", swatch(i), name), h("td.number", millis(last[i])), h("td.number", millis(means[i])), h("td.share", meter(means[i] / sum(means), hue(i))))))))));
}

/**
 * Plots a bar for each sample, the newest on the right.
 * @param {Array<{colour: string, value: (sample: object) => number}>} series from the bottom of the stack up
 */
function chart(samples, series, interval, about) {
  const slots = Math.max(60, Math.ceil(samples.length / 60) * 60);
  const tallest = Math.max(...samples.map((s) => sum(series.map(({ value }) => value(s)))), 0.001);
  const step = roundUp(tallest / 5);
  const steps = Math.ceil(tallest / step);
  const share = (ms) => ms / (step * steps);
  const first = slots - samples.length;
  const floors = samples.map(() => 0);
  const bars = series.map(({ colour, value }) => {
    const d = samples.map((s, i) => {
      const height = 100 * share(value(s));
      floors[i] += height;
      return `M${first + i + 0.1} ${(100 - floors[i]).toFixed(2)}h.8v${height.toFixed(2)}h-.8z`;
    });
    return h("path", { d: d.join(""), style: { fill: `var(${colour})` } });
  });
  const level = (spec, ms, text) => h(spec, { style: { bottom: `${100 * share(ms)}%` } }, h("span", text));
  return h("div.chart",
    h("div.plot",
      h("div", Array.from({ length: steps + 1 }, (_, i) => level("div.level", i * step, `${figure(i * step)} ms`))),
      h("svg", { viewBox: `0 0 ${slots} 100`, preserveAspectRatio: "none", role: "img", "aria-label": `Up to ${millis(tallest)}` },
        bars, samples.map((s, i) => h("rect", { x: first + i, width: 1, height: 100 }, h("title", about(s))))),
      share(interval) <= 1 && level("div.level.limit", interval, "the interval")),
    h("div.axis", h("span", `${slots} s ago`), h("span", `${slots / 2} s ago`), h("span", "now")));
}
