// All events on a time axis. Dragging across it zooms in on a period.
import { countLines, linearScale, timeAxis } from "./axis.js";
import { isTimed, positionOf } from "./catalogue.js";
import { html, svg } from "./dom.js";
import { dotKind, dotPlot } from "./dot-plot.js";
import { MINUTE } from "./format.js";
import { leadsAddress } from "./route.js";
import { pointerPlace } from "./tooltip.js";

const LEAST_DRAG = 8;
const CROWD = 600;
const LEFT = 36;
// The width beside the axis for the few events that lie far from the rest.
const SIDING = 54;
// The counts that get a line in each power of ten, by how many times the largest event exceeds the smallest.
const ROUND_FACTORS = [
  [200, [1]],
  [5, [1, 3]],
  [0, [1, 2, 3, 5, 7]],
];

/** Times and counts of posts cannot share an axis, so events with times take it if there are any. */
export function plottable(events) {
  return events.some(isTimed) ? events.filter(isTimed) : events;
}

export function timePlot(catalogue, onPeriod) {
  let [all, chosen, period] = [[], [], null];
  let x;

  function arrange(width, height) {
    const positions = new Map(all.map((event) => [event, positionOf(event)]));
    const shown = all.filter(
      (event) => !period || (period[0] <= positions.get(event) && positions.get(event) <= period[1]),
    );
    const times = Float64Array.from(shown, (event) => positions.get(event)).sort();
    const [first, last] = period ? boundedPeriod(period, times) : mainStretch(times);
    const margin = Math.max((last - first) * 0.03, MINUTE);
    const [hasEarlier, hasLater] = [times[0] < first, times.at(-1) > last];
    x = linearScale(first - margin, last + margin, LEFT + hasEarlier * SIDING, width - hasLater * SIDING);
    const across = (time) => (time < first ? LEFT + SIDING / 3 : time > last ? width - SIDING / 3 : x(time));
    const [smallest, largest] = extent(all.map(({ size }) => Math.max(size, 1)));
    const floor = height - 24;
    const level = linearScale(Math.log(smallest / 1.6), Math.log(largest * 1.25), floor, 14);
    const y = (size) => level(Math.log(Math.max(size, 1)));
    const shrink = (shown.length > CROWD ? 0.4 : 1) * (width < 600 ? 0.75 : 1);
    const isChosen = new Set(chosen.map(({ id }) => id));
    const dots = shown
      .sort((a, b) => b.score - a.score)
      .map((event) => ({
        event,
        href: leadsAddress(event),
        kind: isChosen.has(event.id) ? dotKind(catalogue.status(event)) : "faint",
        radius: shrink * (3 + 5 * Math.sqrt(event.size / largest)),
        x: across(positions.get(event)),
        y: y(event.size),
      }));
    const [, factors] = ROUND_FACTORS.find(([spread]) => largest / smallest > spread);
    const rounds = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((power) =>
      factors.map((factor) => factor * power),
    );
    const siding = (time, name) => svg("text", { class: "siding", x: across(time), y: floor + 19 }, name);
    const background = [
      countLines(
        rounds.filter((count) => y(count) > 6 && y(count) < floor - 6),
        { start: LEFT, end: width },
        y,
      ),
      timeAxis(x, floor, all.some(isTimed)),
      hasEarlier && siding(-Infinity, "earlier"),
      hasLater && siding(Infinity, "later"),
    ];
    return {
      background,
      dots,
      bounds: { left: LEFT, right: width, bottom: floor },
      mostLabels: Math.floor(width / 70),
    };
  }

  const plot = dotPlot("over-time", "All events over time", arrange);
  onDrag(plot.element, (left, right) => onPeriod([left, right].map((pixel) => Math.round(x.invert(pixel)))));
  return {
    element: plot.element,
    show(events, matching, chosenPeriod) {
      [all, chosen, period] = [plottable(events), matching, chosenPeriod];
      if (all.length) plot.draw();
    },
  };
}

/** A period that is open at its start begins with the first of the sorted times. */
function boundedPeriod([first, last], times) {
  return [Number.isFinite(first) ? first : (times[0] ?? last), last];
}

/** All of the sorted times, unless a few stragglers would squeeze the rest into a corner. */
function mainStretch(times) {
  const spared = Math.floor(times.length / 20);
  const [early, late] = [times[spared], times.at(-1 - spared)];
  const reach = (late - early) / 2;
  const near = times.filter((time) => early - reach <= time && time <= late + reach);
  const span = (some) => some.at(-1) - some[0];
  const kept = span(near) < span(times) / 3 ? near : times;
  return [kept[0], kept.at(-1)];
}

export function extent(values) {
  let [least, most] = [Infinity, -Infinity];
  for (const value of values) [least, most] = [Math.min(least, value), Math.max(most, value)];
  return [least, most];
}

function onDrag(element, done) {
  const band = html("div", { class: "band", hidden: true });
  element.append(band);
  let start = null;
  const ends = (pointer) => [start, pointerPlace(pointer, element)[0]].sort((a, b) => a - b);
  const finish = () => ([start, band.hidden] = [null, true]);
  element.addEventListener("pointerdown", (pointer) => ([start] = pointerPlace(pointer, element)));
  element.addEventListener("pointermove", (pointer) => {
    if (start === null || !pointer.buttons) return finish();
    const [left, right] = ends(pointer);
    if (right - left < LEAST_DRAG) return;
    // Captured only now, so that a plain click still reaches the dot under it.
    element.setPointerCapture(pointer.pointerId);
    band.hidden = false;
    Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
  });
  element.addEventListener("pointerup", (pointer) => {
    if (!band.hidden) done(...ends(pointer));
    finish();
  });
  element.addEventListener("pointercancel", finish);
}
