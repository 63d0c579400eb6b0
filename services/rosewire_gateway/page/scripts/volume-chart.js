// One event's posts over time, with its developments marked by number.
import { countLines, linearScale, roundUp, timeAxis } from "./axis.js";
import { volumeEnd } from "./catalogue.js";
import { fill, html, onWidth, svg } from "./dom.js";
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

/** A mark is `{ number, position }`, and `onMark` is given the number of the one chosen. */
export function volumeChart(timed, onMark) {
  const drawing = svg("svg", { role: "group", "aria-label": "Posts over time" });
  const card = tooltip();
  const element = html("div", { class: "plot volume" }, drawing, card.element);
  let [volume, marks, x] = [null, [], null];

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
    fill(
      drawing,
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

  drawing.addEventListener("pointermove", (pointer) => {
    const [left, top] = pointerPlace(pointer, element);
    const index = x ? Math.floor((x.invert(left) - volume.start) / volume.step) : -1;
    if (volume?.counts[index] === undefined || pointer.target.closest(".mark")) return card.hide();
    const when = formatPosition(volume.start + index * volume.step, timed);
    card.show(
      left,
      top,
      html("b", {}, counted(volume.counts[index], "post")),
      html("span", {}, `from ${when}`),
    );
  });
  drawing.addEventListener("pointerleave", card.hide);
  onWidth(element, draw);
  return {
    element,
    show(newVolume, newMarks) {
      [volume, marks] = [newVolume, newMarks.filter(({ position }) => position !== null)];
      draw();
    },
  };
}

const markLabel = ({ first, last }) => (first === last ? formatNumber(first) : `${first}–${last}`);
const markWidth = (group) => Math.max(2 * MARK_RADIUS, 7 * markLabel(group).length + 10);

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
  const width = Math.max(markWidth(group), group.right - group.left + 4);
  const middle = (group.left + group.right) / 2;
  const choose = () => onMark(group.first);
  return svg(
    "g",
    {
      class: "mark",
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
