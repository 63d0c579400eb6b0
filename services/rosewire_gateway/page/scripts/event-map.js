// A map on which events that are worded alike lie together.
import { linearScale } from "./axis.js";
import { html, svg } from "./dom.js";
import { dotKind, dotPlot } from "./dot-plot.js";
import { formatNumber } from "./format.js";
import { layOut, separate } from "./layout.js";
import { relatedness } from "./similarity.js";
import { extent } from "./time-plot.js";

// More leave no room for names, and the layout's time grows with their square.
const MOST_MAPPED = 150;
const LINKS_EACH = 4;

export function eventMap(ranked, catalogue) {
  const events = ranked.slice(0, MOST_MAPPED);
  const links = closestPairs(events);
  const [xs, ys] = layOut(events.length, links);
  const [, largest] = extent(events.map(({ size }) => size));

  function arrange(width, height) {
    const fit = (values, length, margin) => {
      const [least, most] = extent(values);
      return linearScale(least - 1, most + 1, margin, length - margin);
    };
    const [x, y] = [fit(xs, width, width / 14), fit(ys, height, 28)];
    const dots = events.map((event, index) => ({
      event,
      x: x(xs[index]),
      y: y(ys[index]),
      radius: 3 + (width < 600 ? 7 : 12) * Math.sqrt(event.size / (largest || 1)),
      kind: dotKind(catalogue.status(event)),
    }));
    separate(dots, width / 70);
    const d = links.map(([i, j]) => `M${dots[i].x},${dots[i].y}L${dots[j].x},${dots[j].y}`).join("");
    return {
      background: svg("path", { class: "links", d }),
      dots,
      bounds: { left: 4, right: width - 4, bottom: height },
      mostLabels: Math.floor(width / 11),
    };
  }

  const limit =
    events.length < ranked.length ? ` Only the first ${formatNumber(events.length)} are shown.` : "";
  const hint = `Lines join events that people describe in similar words. Larger dots have more posts. This is not a map of places.${limit}`;
  return [html("p", { class: "hint" }, hint), dotPlot("map", "Map of related events", arrange).element];
}

function closestPairs(events) {
  const pairs = new Map();
  events.forEach((event, i) => {
    const near = events
      .map((other, j) => [Math.min(i, j), Math.max(i, j), relatedness(event, other)])
      .filter(([, , cosine]) => cosine > 0)
      .sort((a, b) => b[2] - a[2]);
    for (const link of near.slice(0, LINKS_EACH)) pairs.set(`${link[0]} ${link[1]}`, link);
  });
  return [...pairs.values()];
}
