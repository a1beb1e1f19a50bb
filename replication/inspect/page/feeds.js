// Polls what the view wants: one request of a kind at a time, and none while the tab is hidden.

import { ask, query } from "./api.js";

/** Milliseconds between an answer and the next request. */
const rests = { map: 150, actor: 300 };
const usualRest = 1000;

/** Rates are worked out over this many answers. */
const answersInARate = 5;

/** @type {Map<string, Feed>} */
const feeds = new Map();
let changed = () => {};

export let paused = false;

class Feed {
  /** The last good answer. It outlasts a failure. */
  data;
  /** @type {import("./api.js").Failure | undefined} */
  failure;
  /** The last few answers, oldest first, of a kind that has a clock. */
  recent = [];

  #request;
  #timer;

  constructor(kind, query) {
    this.kind = kind;
    this.query = query;
  }

  async poll() {
    this.stop();
    // A pause still lets a new question have one answer.
    if (document.hidden || (paused && (this.data || this.failure))) return;
    const { signal } = (this.#request = new AbortController());
    const began = performance.now();
    const { data, failure } = await ask(this.kind, this.query, signal);
    if (signal.aborted) return;
    this.failure = failure;
    if (data) this.#keep(data);
    // Resting in proportion keeps a huge room's map from taking over the room and this tab.
    const rest = Math.max((data && rests[this.kind]) || usualRest, Math.min(2 * (performance.now() - began), 3000));
    this.#timer = setTimeout(() => this.poll(), rest);
    changed();
  }

  #keep(data) {
    if ("seconds" in data) {
      const restarted = data.seconds < this.data?.seconds;
      this.recent = [...(restarted ? [] : this.recent.slice(-answersInARate)), data];
    }
    this.data = data;
  }

  stop() {
    this.#request?.abort();
    clearTimeout(this.#timer);
  }
}

const wanted = new Set();

/** Returns the feed for a question, and keeps it going for as long as each render asks for it. */
export function feed(kind, parameters = {}) {
  const asked = query(parameters);
  wanted.add(kind);
  if (feeds.get(kind)?.query !== asked) {
    feeds.get(kind)?.stop();
    feeds.set(kind, new Feed(kind, asked));
    feeds.get(kind).poll();
  }
  return feeds.get(kind);
}

/** Ends the feeds that nothing has asked for since the last call, and returns the others. */
export function sweep() {
  for (const [kind, unwanted] of feeds) {
    if (wanted.has(kind)) continue;
    unwanted.stop();
    feeds.delete(kind);
  }
  wanted.clear();
  return [...feeds.values()];
}

export function pollAll() {
  for (const f of feeds.values()) f.poll();
}

export function setPaused(value) {
  paused = value;
  pollAll();
  changed();
}

/** Calls back after each answer. */
export function watchFeeds(callback) {
  changed = callback;
  document.addEventListener("visibilitychange", pollAll);
}

/** Tells the page of something that was learnt outside a feed. */
export function notify() {
  changed();
}
