// A map of the world with a mark for each story that has a place. It needs no tiles and no network.
import { button, html, onWidth, patch, quoted, svg } from "./dom.js";
import { formatNumber } from "./format.js";
import { pointerPlace, tooltip } from "./tooltip.js";
import { listenForGestures } from "./world-gestures.js";
import { WORLD_BORDERS, WORLD_LAND } from "./world-outline.js";
import { WorldView } from "./world-view.js";

const OUTLINE_STEPS_PER_DEGREE = 10;
// Places nearer than this share a mark, so that each mark can be hit with a finger.
const MARK_PIXELS = 28;
// Tab reaches only the largest marks, as the list beside the map has every story.
const MARKS_IN_TAB_ORDER = 8;
const TITLES_IN_TIP = 3;

export class WorldMap {
  #onArea;
  #points = [];
  #area = null;
  #view = null;
  #isMoving = false;
  #tip = tooltip();
  #tipped = [];
  #outline = svg(
    "g",
    { "aria-hidden": "true" },
    svg("path", { class: "land", d: WORLD_LAND }),
    svg("path", { class: "borders", d: WORLD_BORDERS }),
  );
  #marks = svg("g");
  #surface = html(
    "div",
    {
      class: "world-surface",
      tabindex: 0,
      role: "group",
      "aria-label": "World map. Arrow keys move it, plus and minus zoom, and 0 shows the world.",
    },
    svg("svg", {}, this.#outline, this.#marks),
  );
  #whole = button("Whole world", () => this.#step((view) => view.zoomed(0)));

  constructor({ onArea }) {
    this.#onArea = onArea;
    const zoom = (sign, label, factor) =>
      button(sign, () => this.#step((view) => view.zoomed(factor, ...this.#middlemostMark(view))), {
        "aria-label": label,
      });
    const buttons = [zoom("+", "Zoom in", 2), zoom("−", "Zoom out", 1 / 2), this.#whole];
    this.element = html(
      "div",
      { class: "world" },
      this.#surface,
      html("div", { class: "world-buttons" }, buttons),
      this.#tip.element,
    );
    listenForGestures(
      this.#surface,
      (change) => this.#move(change),
      () => this.#settle(),
    );
    onWidth(this.#surface, () => this.draw(this.#points, this.#area));
  }

  /** Each point is {id, title, lat, lon, size, href}. The area is {west, south, east, north}, or null. */
  draw(points, area) {
    this.#points = points.toSorted((a, b) => b.size - a.size);
    this.#area = area;
    const { clientWidth, clientHeight } = this.#surface;
    if (!clientWidth) return;
    // A live update must not pull the map from under a finger.
    if (!this.#isMoving) this.#view = WorldView.of(area, clientWidth, clientHeight);
    this.#paint();
  }

  // The buttons zoom about this pixel, as the middle of the map may be empty sea.
  #middlemostMark(view) {
    const distance = ({ x, y }) => Math.hypot(x - view.width / 2, y - view.height / 2);
    const [nearest] = pilesOf(this.#points, view).sort((a, b) => distance(a) - distance(b));
    return nearest ? [nearest.x, nearest.y] : [];
  }

  #move(change) {
    this.#isMoving = true;
    this.#tip.hide();
    this.#view = change(this.#view);
    this.#paint();
  }

  #settle() {
    this.#isMoving = false;
    if (this.#area || this.#view.area) this.#onArea((this.#area = this.#view.area));
  }

  #step(change) {
    this.#move(change);
    this.#settle();
  }

  #paint() {
    const view = this.#view;
    const [x, y] = view.pixelOf(0, 0);
    const scale = view.scale / OUTLINE_STEPS_PER_DEGREE;
    this.#outline.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.element.classList.toggle("zoomed", !view.isWhole);
    const focused = this.element.contains(document.activeElement) ? document.activeElement : null;
    this.#whole.hidden = view.isWhole;
    const piles = pilesOf(this.#points, view);
    const marks = piles.map((pile, rank) => this.#mark(pile, rank, this.#points[0].size));
    patch(this.#marks, marks);
    // A tip stays through news while its titles are on the map. One that has gone may quote a deleted post.
    const titles = new Set(piles.flatMap(({ points }) => points.map(({ title }) => title)));
    if (!this.#tipped.every((title) => titles.has(title))) this.#tip.hide();
    if (focused && (!focused.isConnected || focused.hidden)) {
      const same = [...this.#marks.children].find(({ dataset }) => dataset.key === focused.dataset.key);
      (same ?? this.#surface).focus({ preventScroll: true });
    }
  }

  #mark({ x, y, points }, rank, largest) {
    const [lead] = points;
    const open = () => this.#step((view) => viewAround(points, view));
    const isPile = points.length > 1;
    const radius = isPile ? MARK_PIXELS / 2 - 3 : 4 + 6 * Math.sqrt(lead.size / (largest || 1));
    const behaviour = isPile
      ? {
          role: "button",
          "aria-label": `${formatNumber(points.length)} stories. The largest: ${lead.title}`,
          onclick: open,
          onkeydown: (press) => ["Enter", " "].includes(press.key) && (press.preventDefault(), open()),
        }
      : { href: lead.href, "aria-label": lead.title };
    const showTip = ([left, top]) => {
      this.#tipped = points.slice(0, TITLES_IN_TIP).map(({ title }) => title);
      const titles = this.#tipped.map((title) => quoted("p", {}, title));
      const more = points.length - titles.length;
      this.#tip.show(left, top, titles, more > 0 && html("p", {}, `and ${formatNumber(more)} more`));
    };
    return svg(
      isPile ? "g" : "a",
      {
        class: "world-mark",
        transform: `translate(${x} ${y})`,
        tabindex: rank < MARKS_IN_TAB_ORDER ? 0 : -1,
        "data-key": lead.id,
        onpointerenter: (pointer) => pointer.buttons || showTip(pointerPlace(pointer, this.element)),
        onpointerleave: this.#tip.hide,
        onfocus: () => showTip([x, y]),
        onblur: this.#tip.hide,
        ...behaviour,
      },
      svg("circle", { class: "reach", r: MARK_PIXELS / 2 }),
      svg("circle", { class: "disc", r: radius }),
      isPile && svg("text", { "aria-hidden": "true" }, points.length > 99 ? "99+" : String(points.length)),
    );
  }
}

/** Puts each point in view with the first larger one that lies near it. The points come largest first. */
function pilesOf(points, view) {
  const piles = [];
  for (const point of points) {
    const [x, y] = view.pixelOf(point.lat, point.lon);
    if (x < 0 || y < 0 || x > view.width || y > view.height) continue;
    const near = piles.find((pile) => (pile.x - x) ** 2 + (pile.y - y) ** 2 < MARK_PIXELS ** 2);
    if (near) near.points.push(point);
    else piles.push({ x, y, points: [point] });
  }
  return piles;
}

function viewAround(points, { width, height }) {
  const [lats, lons] = [points.map(({ lat }) => lat), points.map(({ lon }) => lon)];
  const [west, east] = [Math.min(...lons), Math.max(...lons)];
  const [south, north] = [Math.min(...lats), Math.max(...lats)];
  // The margin keeps the outermost marks off the edge.
  const margin = Math.max(east - west, north - south, 1) / 4;
  const area = { west: west - margin, east: east + margin, south: south - margin, north: north + margin };
  return WorldView.of(area, width, height);
}
