// Which stories the reader has asked for, and in what order. `choices` are the address's parameters.
import { isTimed, lastPosition, positionOf } from "./catalogue.js";
import { HOUR } from "./format.js";
import { fold, matcher } from "./matching.js";
import { isMuted } from "./preferences.js";
import { eventsByStory, gatherStories } from "./stories.js";
import { plottable } from "./time-plot.js";
import { shownWords, watchedIn } from "./watching.js";
import { insideArea } from "./world-view.js";

export const FILTERS = [
  ...["q", "category", "country", "language", "status", "hours", "size", "stream"],
  ...["day", "until", "from", "to", "area", "muted"],
];
const SIDES = ["west", "south", "east", "north"];

const plus = (a, b) => a + b;
// Heats are logarithms.
const plusHeat = (a, b) => Math.max(a, b) + Math.log2(1 + 2 ** -Math.abs(a - b || 0));

// Each has a name, a measure of an event, and how the measures of a story's events combine.
export const ORDERS = new Map([
  ["now", ["Happening now", (event, catalogue) => catalogue.heat(event), plusHeat]],
  ["top", ["Most important", (event) => event.score, plus]],
  ["newest", ["Newest first", positionOf, (first) => first]],
  ["size", ["Most posts", (event) => event.size, plus]],
]);

export function orderOf(choices, catalogue) {
  return ORDERS.has(choices.order) ? choices.order : catalogue.live ? "now" : "top";
}

/** Gives the first and last moment of the dragged period or of the chosen days, or null. The first may be open. */
export function periodOf({ from, to, day, until }) {
  const dragged = [from, to].map((end) => new Date(Number.parseInt(end, 10)).getTime());
  if (!dragged.some(Number.isNaN)) return dragged;
  const first = day ? Date.parse(`${day}T00:00`) : -Infinity;
  const days = [first, Date.parse(`${until || day}T23:59:59.999`)];
  return days.some(Number.isNaN) ? null : days;
}

export function areaOf({ area = "" }) {
  const edges = area.split(",").map(Number.parseFloat);
  const isWhole = edges.length === SIDES.length && edges.every(Number.isFinite);
  return isWhole ? Object.fromEntries(SIDES.map((side, index) => [side, edges[index]])) : null;
}

export function spellArea(area) {
  return area ? SIDES.map((side) => Number(area[side].toFixed(3))).join(",") : "";
}

/**
 * Gives the ranked `stories`, those that would be there `anywhere` on the map, and how many are `muted`.
 * A story has the `results` that match, all its `events`, and the watchlist's items that it is about.
 * `found` maps the ids that a search of the posts gave to `[entry, post]`.
 */
export function select(catalogue, choices, found) {
  const [, , combine] = ORDERS.get(orderOf(choices, catalogue));
  const members = eventsByStory(catalogue);
  const matching = gatherStories(matchingEvents(catalogue, choices, found), catalogue, combine);
  for (const story of matching) {
    const shown = story.results.map(({ event }) => event);
    story.events = members.get(story.lead) ?? shown;
    story.watched = watchedIn(shown);
    story.isMuted = isMuted(story.events, catalogue);
  }
  const anywhere = matching
    .filter((story) => story.isMuted === Boolean(choices.muted))
    .sort((a, b) => (b.watched.length > 0) - (a.watched.length > 0));
  const area = areaOf(choices);
  const isInside = ({ results: [{ event }] }) => event.place && insideArea(area, ...event.place.slice(2));
  const stories = area ? anywhere.filter(isInside) : anywhere;
  return { stories, anywhere, muted: matching.filter((story) => story.isMuted).length };
}

/** Gives `{ event, post, isAbout, rank }` for each event that passes the filters, the best first. */
function matchingEvents(catalogue, choices, found) {
  // A search also reaches events that are too minor for the catalogue.
  const unlisted = Array.from(found.values(), ([entry]) => entry).filter(({ id }) => !catalogue.entry(id));
  const known = [...catalogue.events.values(), ...unlisted];
  const period = periodOf(choices);
  const passes = (event) =>
    (!choices.stream || event.stream === choices.stream) &&
    (!choices.category || event.category === choices.category) &&
    (!choices.country || event.place?.[1] === choices.country) &&
    (!choices.language || event.languages.includes(choices.language)) &&
    (!choices.status || choices.status.split(",").includes(catalogue.status(event))) &&
    (!choices.size || event.size >= Number(choices.size)) &&
    (!choices.hours ||
      (isTimed(event) && catalogue.now(event) - lastPosition(event) <= choices.hours * HOUR)) &&
    (!period || (period[0] <= positionOf(event) && positionOf(event) <= period[1]));
  const [, measure] = ORDERS.get(orderOf(choices, catalogue));
  const matches = choices.q && matcher(choices.q);
  const results = [];
  for (const event of (period ? plottable(known) : known).filter(passes)) {
    // Events about the words come before those that merely mention them.
    const isAbout = !matches || matches(fold(shownWords(event)));
    if (isAbout || found.has(event.id)) {
      const post = isAbout ? null : found.get(event.id)[1];
      results.push({ event, isAbout, post, rank: measure(event, catalogue) });
    }
  }
  return results.sort((a, b) => b.isAbout - a.isAbout || b.rank - a.rank || b.event.score - a.event.score);
}
