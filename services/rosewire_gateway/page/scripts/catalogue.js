// Every event the page knows of, and how each stands now.
import { DAY, HOUR, MINUTE, setPresent } from "./format.js";

// A post's weight in "happening now" halves in this long. Shorter favours the newest over the largest.
const HALF_LIFE = 15 * MINUTE;
const NEW_FOR = 30 * MINUTE;
const ACTIVE_FOR = HOUR;

export const isTimed = (event) => event.lastTime !== null;
export const volumeEnd = ({ start, step, counts }) => start + step * counts.length;
export const firstPosition = (event) => event.firstTime ?? event.volume?.start ?? 0;
export const lastPosition = (event) => event.lastTime ?? (event.volume ? volumeEnd(event.volume) : 0);

/** The one time by which an event is shown, plotted, ordered and filtered: that of its first report. */
export const positionOf = (event) => event.reportTime ?? firstPosition(event);

export function titleOf(event) {
  return event.title || event.keywords.join(", ") || "Untitled event";
}

export class Catalogue {
  events = new Map();
  streams = [];
  categories = [];
  countries = [];
  languages = [];
  // Streams with times share one clock, under the key null. Each of the others counts its own posts.
  #clocks = new Map();
  #survivors = new Map();

  /** Take an answer of `source.events`: the whole catalogue, or only what has changed. */
  take({ events, ...facts }, isWhole) {
    Object.assign(this, facts);
    if (isWhole) [this.events, this.#survivors].forEach((known) => known.clear());
    for (const event of events) {
      for (const id of event.formerIds) {
        this.events.delete(id);
        this.#survivors.set(id, event.id);
      }
      this.events.set(event.id, event);
    }
    const all = [...this.events.values()];
    const distinct = (valuesOf) => [...new Set(all.flatMap(valuesOf))].filter(Boolean).sort();
    this.streams = distinct(({ stream }) => stream);
    this.categories = distinct(({ category }) => category);
    this.countries = distinct(({ place }) => place?.[1]);
    this.languages = distinct(({ languages }) => languages);
    this.#clocks.clear();
    for (const event of all) {
      const key = isTimed(event) ? null : event.stream;
      this.#clocks.set(key, Math.max(this.#clocks.get(key) ?? -Infinity, lastPosition(event)));
    }
    // A live system may also be replaying old posts, and then "now" is as far as the replay has come.
    if (this.live && Date.now() - this.#clocks.get(null) < DAY) this.#clocks.set(null, Date.now());
    setPresent(this.#clocks.get(null));
  }

  /** Gives an event by its id, or by that of one which has merged into it. */
  entry(id) {
    return this.events.get(this.#survivors.get(id) ?? id);
  }

  now(event) {
    return this.#clocks.get(isTimed(event) ? null : event.stream) ?? lastPosition(event);
  }

  status(event) {
    if (event.ended) return "ended";
    if (this.now(event) - lastPosition(event) > ACTIVE_FOR) return "quiet";
    return event.detectTime !== null && this.now(event) - event.detectTime < NEW_FOR ? "new" : "active";
  }

  /**
   * Ranks an event for "happening now": by its score, with each post counting for less as it ages.
   * It gives the logarithm, as a week of halvings would otherwise round every old event to nothing.
   */
  heat(event) {
    const halvings = (this.now(event) - lastPosition(event)) / HALF_LIFE;
    return Math.log2(event.score * freshShare(event)) - halvings;
  }
}

/** Gives the mean weight of an event's posts at the moment of its last one, from 0 to 1. */
function freshShare(event) {
  if (!event.volume) return 1;
  const { start, step, counts } = event.volume;
  const last = lastPosition(event);
  const decay = (position) => (Math.LN2 * Math.max(last - position, 0)) / HALF_LIFE;
  let [fresh, all] = [0, 0];
  counts.forEach((count, index) => {
    // A step can be many half-lives long, so its posts are taken to be spread evenly over it.
    const early = decay(Math.max(start + step * index, firstPosition(event)));
    const late = decay(start + step * (index + 1));
    fresh += count * (early > late ? (Math.exp(-late) - Math.exp(-early)) / (early - late) : Math.exp(-late));
    all += count;
  });
  return fresh / all;
}
