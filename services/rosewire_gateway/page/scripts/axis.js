// Scales and their ticks.
import { svg } from "./dom.js";
import {
  DAY,
  HOUR,
  MINUTE,
  ONE_POST,
  formatClock,
  formatDate,
  formatDay,
  formatNumber,
  formatSecond,
} from "./format.js";

const TICK_SPACING = 90;
const TIME_STEPS = [
  ...[1000, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((count) => count * unit)),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14].map((count) => count * DAY),
];

export function linearScale(from, to, start, end) {
  const slope = (end - start) / (to - from || 1);
  const scale = (value) => start + (value - from) * slope;
  return Object.assign(scale, { from, to, start, end, invert: (pixel) => from + (pixel - start) / slope });
}

/** The smallest of 1, 2, 5, 10, 20 and so on that is at least this much. */
export function roundUp(least) {
  const power = 10 ** Math.max(Math.floor(Math.log10(least)), 0);
  return [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
}

function timeTicks(from, to, most) {
  const least = (to - from) / most;
  const step = TIME_STEPS.find((each) => each >= least) ?? roundUp(least / DAY) * DAY;
  const offset = (time) => new Date(time).getTimezoneOffset() * MINUTE;
  const ticks = [];
  // Counted on the reader's wall clock, so that ticks fall on their round hours.
  for (let wall = Math.ceil((from - offset(from)) / step) * step; wall + offset(wall) <= to; wall += step) {
    const time = wall + offset(wall + offset(wall));
    const byDay = step > 14 * DAY ? formatDate : formatDay;
    ticks.push([time, (wall % DAY === 0 ? byDay : step < MINUTE ? formatSecond : formatClock)(time)]);
  }
  return ticks;
}

function postTicks(from, to, most) {
  const step = roundUp((to - from) / ONE_POST / most) * ONE_POST;
  const ticks = [];
  for (let place = Math.max(Math.ceil(from / step), 0) * step; place <= to; place += step) {
    ticks.push([place, `post ${formatNumber(place / ONE_POST)}`]);
  }
  return ticks;
}

export function timeAxis(x, y, timed) {
  const ticks = (timed ? timeTicks : postTicks)(
    x.from,
    x.to,
    Math.max((x.end - x.start) / TICK_SPACING, 3.5),
  );
  const anchor = (pixel) => (pixel > x.end - 20 ? "end" : "middle");
  return svg(
    "g",
    { class: "axis" },
    svg("path", { d: `M${x.start},${y}H${x.end}${ticks.map(([at]) => `M${x(at)},${y}v5`).join("")}` }),
    ticks.map(([at, label]) => svg("text", { x: x(at), y: y + 19, "text-anchor": anchor(x(at)) }, label)),
  );
}

export function countLines(counts, x, y) {
  const short = new Intl.NumberFormat("en", { notation: "compact" }).format;
  return svg(
    "g",
    { class: "grid" },
    counts.map((count) => [
      svg("path", { d: `M${x.start},${y(count)}H${x.end}` }),
      svg("text", { x: x.start - 8, y: y(count) + 4, "text-anchor": "end" }, short(count)),
    ]),
  );
}
