// Gathering events into their stories.
import { volumeEnd } from "./catalogue.js";

const SUMMED_STEPS = 48;

/** Gives the id of the event's present lead. An entry can be older than its lead's, so the leads are followed. */
export function leadOf(event, catalogue) {
  const passed = new Set();
  let id = event.lead;
  while (!passed.has(id)) {
    passed.add(id);
    id = catalogue.entry(id)?.lead ?? id;
  }
  return id;
}

/** Gives the events of this one's story: the lead, and then the best first. */
export function storyEvents(event, catalogue) {
  const lead = leadOf(event, catalogue);
  return [...catalogue.events.values()]
    .filter((other) => leadOf(other, catalogue) === lead)
    .sort((a, b) => (b.id === lead) - (a.id === lead) || b.score - a.score);
}

/**
 * Gathers ranked results into ranked stories. Each has only the given results, and `combine` makes its rank of theirs.
 * Its first result speaks for it: the lead, unless that is missing or fits a search less well than another.
 */
export function gatherStories(results, catalogue, combine) {
  const groups = new Map();
  for (const result of results) {
    const lead = leadOf(result.event, catalogue);
    if (!groups.has(lead)) groups.set(lead, []);
    const group = groups.get(lead);
    if (result.event.id === lead && (result.isAbout || !group[0]?.isAbout)) group.unshift(result);
    else group.push(result);
  }
  return Array.from(groups, ([lead, own]) => ({
    lead,
    results: own,
    rank: own.map(({ rank }) => rank).reduce(combine),
  })).sort((a, b) => b.results[0].isAbout - a.results[0].isAbout || b.rank - a.rank);
}

/** Gives the events of each story, by the id of its lead. */
export function eventsByStory(catalogue) {
  const groups = new Map();
  for (const event of catalogue.events.values()) {
    const lead = leadOf(event, catalogue);
    if (!groups.get(lead)?.push(event)) groups.set(lead, [event]);
  }
  return groups;
}

/** Adds up events' volumes, in no more steps than a sparkline can show. */
export function summedVolume(events) {
  const volumes = events.map(({ volume }) => volume).filter(Boolean);
  if (volumes.length < 2) return volumes[0];
  const start = Math.min(...volumes.map((volume) => volume.start));
  const end = Math.max(...volumes.map(volumeEnd));
  const step = Math.max((end - start) / SUMMED_STEPS, ...volumes.map((volume) => volume.step));
  const counts = new Array(Math.ceil((end - start) / step)).fill(0);
  for (const volume of volumes) {
    volume.counts.forEach((count, index) => {
      // A count may straddle two of the new steps, which share it.
      const from = (volume.start + volume.step * index - start) / step;
      const first = Math.floor(from);
      const share = Math.min(((first + 1 - from) * step) / volume.step, 1);
      counts[first] += count * share;
      counts[Math.min(first + 1, counts.length - 1)] += count * (1 - share);
    });
  }
  return { start, step, counts };
}
