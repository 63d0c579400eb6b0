// A story's posts over time, with its developments marked by number. A bar leads to its posts.
import { countLines, linearScale, roundUp, timeAxis } from "./axis.js";
import { volumeEnd } from "./catalogue.js";
import { html, onWidth, patch, setAttributes, svg } from "./dom.js";
import { ONE_POST, counted, formatDuration, formatNumber, formatPosition } from "./format.js";
import { pointerPlace, tooltip } from "./tooltip.js";

const MARK_RADIUS = 10;
// So that an event of one step is not one bar across the page.
const LEAST_STEPS = 24;

export function describeStep({ step }, timed) {
  return timed
    ? `Each bar is ${formatDuration(step)}.`
    : `There are no times, so each bar spans ${counted(step / ONE_POST, "post")} of the feed.`;
}

/**
 * A mark is `{ number, position }`. `onMark` is given the number of the one chosen, and `onBar` the position
 * at which the chosen bar starts.
 */
export function volumeChart(onMark, onBar) {
  const [picture, cursor] = [svg("g"), svg("rect", { class: "cursor" })];
  const surface = svg("rect", {
    class: "surface",
    role: "slider",
    tabindex: 0,
    "aria-label": "Time. Enter shows the posts from then on.",
    "aria-valuemin": 0,
    onpointermove: (pointer) => point(barAt(pointer)),
    onpointerleave: leave,
    onfocus: () => point(pointed),
    onblur: leave,
    onclick: (click) => onBar(startOf(barAt(click))),
    onkeydown(press) {
      const last = volume.counts.length - 1;
      const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, Home: -last, End: last };
      if (press.key === "Enter") onBar(startOf(pointed));
      else if (press.key in steps) point(pointed + steps[press.key]);
      else return;
      press.preventDefault();
    },
  });
  const drawing = svg("svg", { role: "group", "aria-label": "Posts over time" }, cursor, surface, picture);
  const card = tooltip();
  const element = html("div", { class: "plot volume" }, drawing, card.element);
  let [volume, timed, marks, x, pointed] = [null, true, [], null, 0];

  const within = (index) => Math.min(Math.max(index, 0), volume.counts.length - 1);
  const startOf = (index) => volume.start + within(index) * volume.step;
  const barAt = (pointer) =>
    Math.floor((x.invert(pointerPlace(pointer, element)[0]) - volume.start) / volume.step);
  const barWords = () => [
    counted(volume.counts[within(pointed)], "post"),
    `from ${formatPosition(startOf(pointed), timed)}`,
  ];

  function describe() {
    const [left, right] = [x(startOf(pointed)), x(startOf(pointed) + volume.step)];
    setAttributes(cursor, { x: left, width: right - left });
    setAttributes(surface, {
      "aria-valuemax": volume.counts.length - 1,
      "aria-valuenow": within(pointed),
      "aria-valuetext": barWords().join(" "),
    });
  }

  function point(index) {
    pointed = within(index);
    describe();
    element.classList.add("pointing");
    const [posts, when] = barWords();
    card.show(x(startOf(pointed)), 3 * MARK_RADIUS, html("b", {}, posts), html("span", {}, when));
  }

  function leave() {
    element.classList.remove("pointing");
    card.hide();
  }

  function draw() {
    const { clientWidth: width, clientHeight: height } = element;
    if (!width || !volume) return;
    const { start, step, counts } = volume;
    const margin = step * Math.max((LEAST_STEPS - counts.length) / 2, counts.length / 60);
    x = linearScale(start - margin, volumeEnd(volume) + margin, 36, width);
    const peak = Math.max(...counts);
    const y = linearScale(0, peak, height - 24, 3 * MARK_RADIUS + 4);
    const across = x(start + step) - x(start);
    const bar = across > 4 ? across - 1.5 : across;
    const bars = counts.map((count, index) =>
      count ? `M${x(start + index * step)},${y(0)}V${Math.min(y(count), y(0) - 1.5)}h${bar}V${y(0)}z` : "",
    );
    const line = roundUp(peak / 5);
    // So that the chart shrinks to fit a sheet of paper, for which it is not drawn again.
    setAttributes(drawing, { viewBox: `0 0 ${width} ${height}` });
    const band = { y: y(peak), height: y(0) - y(peak) };
    setAttributes(cursor, band);
    setAttributes(surface, { ...band, x: x.start, width: x.end - x.start });
    describe();
    patch(
      picture,
      countLines(
        [1, 2, 3, 4, 5].map((times) => times * line).filter((count) => count <= peak),
        x,
        y,
      ),
      svg("path", {
        class: "stems",
        d: marks.map(({ position }) => `M${x(position)},${2 * MARK_RADIUS + 4}V${y(0)}`).join(""),
      }),
      svg("path", { class: "bars", d: bars.join("") }),
      timeAxis(x, y(0), timed),
      gather(marks, x).map((group) => markButton(group, onMark)),
    );
  }

  onWidth(element, draw);
  return {
    element,
    show(newVolume, isTimed, newMarks) {
      [volume, timed, marks] = [newVolume, isTimed, newMarks.filter(({ position }) => position !== null)];
      draw();
    },
  };
}

const markLabel = ({ first, last }) => (first === last ? formatNumber(first) : `${first}–${last}`);
const markWidth = (group) =>
  Math.max(2 * MARK_RADIUS, 7 * markLabel(group).length + 10, group.right - group.left + 4);

/** Marks that would overlap become one, such as "3–5". */
function gather(marks, x) {
  const groups = [];
  for (const { number, position } of marks) {
    let group = { first: number, last: number, left: x(position), right: x(position) };
    const edge = (each, side) => (each.left + each.right + side * (markWidth(each) + 2)) / 2;
    while (groups.length && edge(groups.at(-1), 1) > edge(group, -1)) {
      const { first, left } = groups.pop();
      group = { ...group, first, left };
    }
    groups.push(group);
  }
  return groups;
}

function markButton(group, onMark) {
  const width = markWidth(group);
  const middle = (group.left + group.right) / 2;
  const choose = () => onMark(group.first);
  return svg(
    "g",
    {
      class: "mark",
      "data-key": `mark ${group.first}`,
      role: "button",
      tabindex: 0,
      "aria-label": `Go to development ${group.first}`,
      onclick: choose,
      onkeydown: ({ key }) => key === "Enter" && choose(),
    },
    svg("rect", { x: middle - width / 2, y: 4, width, height: 2 * MARK_RADIUS, rx: MARK_RADIUS }),
    svg("text", { x: middle, y: MARK_RADIUS + 8, "text-anchor": "middle" }, markLabel(group)),
  );
}
