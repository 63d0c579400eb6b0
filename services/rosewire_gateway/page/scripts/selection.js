// Which events the reader has asked for, and in what order. `choices` are the address's parameters.
import { firstPosition, isTimed, lastPosition, peakPosition } from "./catalogue.js";
import { HOUR, placeName } from "./format.js";
import { fold, matcher } from "./matching.js";
import { gatherStories } from "./stories.js";
import { plottable } from "./time-plot.js";

const plus = (a, b) => a + b;
const later = (a, b) => Math.max(a, b);
// Heats are logarithms.
const plusHeat = (a, b) => Math.max(a, b) + Math.log2(1 + 2 ** -Math.abs(a - b || 0));

// Each has a name, a measure of an event, and how the measures of a story's events combine.
export const ORDERS = new Map([
  ["now", ["Happening now", (event, catalogue) => catalogue.heat(event), plusHeat]],
  ["top", ["Most important", (event) => event.score, plus]],
  ["newest", ["Newest first", (event) => event.detectTime ?? firstPosition(event), later]],
  ["size", ["Most posts", (event) => event.size, plus]],
]);

export function orderOf(choices, catalogue) {
  return ORDERS.has(choices.order) ? choices.order : catalogue.live ? "now" : "top";
}

export function periodOf({ from, to }) {
  const period = [from, to].map((end) => Number.parseInt(end, 10));
  return period.every((end) => !Number.isNaN(new Date(end).getTime())) ? period : null;
}

/** `found` maps the ids that a search of the posts gave to `[entry, post]`. Gives `{ event, post }`, ranked. */
export function select(catalogue, choices, found) {
  const known = new Map([...Array.from(found, ([id, [entry]]) => [id, entry]), ...catalogue.events]);
  for (const { formerIds } of catalogue.events.values()) for (const id of formerIds) known.delete(id);
  const period = periodOf(choices);
  const events = period ? plottable([...known.values()]) : [...known.values()];
  const passes = (event) =>
    (!choices.stream || event.stream === choices.stream) &&
    (!choices.category || event.category === choices.category) &&
    (!choices.status || choices.status.split(",").includes(catalogue.status(event))) &&
    !(event.size < Number(choices.size)) &&
    (!choices.hours ||
      (isTimed(event) && catalogue.now(event) - lastPosition(event) <= choices.hours * HOUR)) &&
    (!period || (period[0] <= peakPosition(event) && peakPosition(event) <= period[1]));
  const [, measure] = ORDERS.get(orderOf(choices, catalogue));
  const matches = choices.q && matcher(choices.q);
  const results = [];
  for (const event of events.filter(passes)) {
    // Events about the words come before those that merely mention them.
    const isAbout = !matches || matches(fold(shownWords(event)));
    if (isAbout || found.has(event.id)) {
      results.push({
        event,
        isAbout,
        post: isAbout ? null : found.get(event.id)[1],
        rank: measure(event, catalogue),
      });
    }
  }
  return results.sort((a, b) => b.isAbout - a.isAbout || b.rank - a.rank || b.event.score - a.event.score);
}

/** Gathers what `select` gave into stories, in the order that the reader has chosen. */
export function storiesOf(results, catalogue, choices) {
  return gatherStories(results, catalogue, ORDERS.get(orderOf(choices, catalogue))[2]);
}

function shownWords({ title, keywords, names, place }) {
  return [title, ...keywords, ...names, place ? placeName(place) : ""].join(" ");
}
