// Events as dots that can be pointed at and opened, with names on those that have room.
import { isTimed, positionOf, titleOf } from "./catalogue.js";
import { html, onWidth, patch, quoted, setAttributes, svg } from "./dom.js";
import { counted, formatMoment } from "./format.js";
import { fold } from "./matching.js";
import { pointerPlace, tooltip } from "./tooltip.js";

const REACH = 14;
const LABEL_HEIGHT = 16;
// A name that ended nearer than this to another dot would seem to be that one's.
const LABEL_GAP = 12;
const LABEL_CHARACTERS = 24;
// Names keep clear of this many of the first dots, and may cover lesser ones.
const DOTS_AVOIDED = 250;
// Further down the ranks, a gap is better than a name.
const TRIES_A_LABEL = 5;
const ruler = document.createElement("canvas").getContext("2d");

/**
 * `arrange(width, height)` gives `{ background, dots, bounds, mostLabels }`. A dot is
 * `{ event, href, x, y, radius, kind }`, where kind is "fresh", "settled" or "faint". Earlier dots are named first.
 * Names stay within the bounds, `{ left, right, bottom }`.
 */
export function dotPlot(className, description, arrange) {
  const [picture, ring] = [svg("g"), svg("circle", { class: "ring" })];
  const drawing = svg("svg", { role: "group", "aria-label": description }, picture, ring);
  const card = tooltip();
  const element = html("div", { class: `plot ${className}` }, drawing, card.element);
  let [reachable, pointed] = [[], undefined];

  function draw() {
    const { clientWidth: width, clientHeight: height } = element;
    if (!width) return;
    const { background, dots, bounds, mostLabels } = arrange(width, height);
    reachable = dots.filter(({ kind }) => kind !== "faint");
    const layers = ["faint", "settled", "fresh"].map((kind) => dotLayer(dots, kind));
    ruler.font = `12px ${getComputedStyle(element).fontFamily}`;
    patch(picture, background, layers, dotLabels(reachable, bounds, mostLabels));
    point(reachable.find(({ event }) => event.id === pointed?.event.id));
  }

  function nearest(pointer) {
    const [x, y] = pointerPlace(pointer, element);
    let [best, least] = [undefined, REACH];
    for (const dot of reachable) {
      const distance = Math.hypot(dot.x - x, dot.y - y) - dot.radius;
      if (distance < least) [best, least] = [dot, distance];
    }
    return best;
  }

  function point(dot) {
    pointed = dot;
    element.classList.toggle("pointing", Boolean(dot));
    if (!dot) return card.hide();
    const { event, x, y, radius } = dot;
    setAttributes(ring, { cx: x, cy: y, r: radius + 2.5 });
    const since = isTimed(event) ? `, first report ${formatMoment(positionOf(event))}` : "";
    card.show(x, y, quoted("b", {}, titleOf(event)), html("span", {}, counted(event.size, "post") + since));
  }

  drawing.addEventListener("pointermove", (pointer) => point(pointer.buttons ? undefined : nearest(pointer)));
  drawing.addEventListener("pointerleave", () => point(undefined));
  drawing.addEventListener("click", (click) => {
    const dot = !click.target.closest("a") && nearest(click);
    if (dot) location.hash = dot.href;
  });
  onWidth(element, draw);
  return { element, draw };
}

// One path for thousands of dots draws much faster than a circle for each.
function dotLayer(dots, kind) {
  const outline = ({ x, y, radius }) =>
    `M${x.toFixed(1)},${(y - radius).toFixed(1)}a${radius},${radius} 0 1 1 -.01,0z`;
  const d = dots.filter((dot) => dot.kind === kind).map(outline);
  return svg("path", { class: `dots ${kind}`, d: d.join("") });
}

/** Gives the top keyword and the next one that is not `used`, so that the events of one story differ in name. */
function namingWords({ keywords: [first = "", ...others] }, used) {
  return [first, others.find((word) => !used.has(fold(word))) ?? ""];
}

/** Joins two words as the title does, if they stand side by side there: "Gary Cahill". */
function shortName([first, second], title) {
  if (!second || first.length + second.length >= LABEL_CHARACTERS)
    return [...first].slice(0, LABEL_CHARACTERS).join("");
  const phrases = [" ", ""].flatMap((space) => [first + space + second, second + space + first]);
  return phrases.find((phrase) => fold(title).includes(fold(phrase))) ?? `${first}, ${second}`;
}

function dotLabels(dots, bounds, most) {
  const tried = dots.slice(0, TRIES_A_LABEL * most);
  const taken = dots
    .slice(0, DOTS_AVOIDED)
    .map(({ x, y, radius }) => [x - radius, y - radius, 2 * radius, 2 * radius]);
  const isFree = ([x, y, width, height]) =>
    x >= bounds.left &&
    x + width <= bounds.right &&
    y >= 0 &&
    y + height <= bounds.bottom &&
    taken.every(
      ([left, top, across, down]) =>
        x > left + across || left > x + width || y > top + down || top > y + height,
    );
  const [labels, used] = [[], new Set()];
  for (const { event, href, x, y, radius } of tried) {
    const words = namingWords(event, used);
    const name = shortName(words, event.title);
    const width = ruler.measureText(name).width + 4;
    const centred = Math.min(Math.max(x - width / 2, bounds.left), bounds.right - width);
    // Each is a box to keep clear, and then where the name begins in it.
    const box = [
      [x + radius + 2, y - LABEL_HEIGHT / 2, width + LABEL_GAP, LABEL_HEIGHT, 0],
      [x - radius - 2 - width - LABEL_GAP, y - LABEL_HEIGHT / 2, width + LABEL_GAP, LABEL_HEIGHT, LABEL_GAP],
      [centred, y - radius - 1 - LABEL_HEIGHT, width, LABEL_HEIGHT, 0],
      [centred, y + radius + 1, width, LABEL_HEIGHT, 0],
    ].find(isFree);
    if (!box || !name) continue;
    taken.push(box);
    for (const word of words) used.add(fold(word));
    const [left, top, , , inset] = box;
    const text = svg("text", { x: left + inset + width / 2, y: top + 12, "text-anchor": "middle" }, name);
    if (labels.push(svg("a", { href, class: "label", "data-key": `dot ${event.id}` }, text)) >= most) break;
  }
  return labels;
}

export function dotKind(status) {
  return status === "new" || status === "active" ? "fresh" : "settled";
}
