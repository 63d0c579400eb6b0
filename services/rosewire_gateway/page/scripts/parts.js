// Small pieces that several views show.
import { isTimed, positionOf, titleOf } from "./catalogue.js";
import { button, html, quoted, svg } from "./dom.js";
import {
  capitalised,
  counted,
  formatFullMoment,
  formatMoment,
  formatNumber,
  placeName,
  zoneName,
} from "./format.js";
import { marks } from "./matching.js";
import { eventAddress } from "./route.js";
import { watchedRanges } from "./watching.js";

// The liveliest comes first.
const STATUSES = {
  new: "Spotted in the last half hour",
  active: "People are still posting about it",
  quiet: "Nobody has posted about it lately",
  ended: "Quiet for so long that it is no longer followed",
};
const TYPING_PAUSE_MS = 250;
const MAX_QUERY_CHARACTERS = 500;

/** Shows the status of the liveliest of these events. A new event makes an old story active, and not new. */
export function statusBadge(events, catalogue) {
  const statuses = new Set(events.map((event) => catalogue.status(event)));
  if (statuses.size > 1 && statuses.delete("new")) statuses.add("active");
  const status = Object.keys(STATUSES).find((each) => statuses.has(each));
  const title = catalogue.live ? STATUSES[status] : `${STATUSES[status]}, as of the last post read`;
  return html("span", { class: `status ${status}`, title }, capitalised(status));
}

/** Gives a text as nodes, with the query's words and the watchlist's marked. */
export function marked(text, query) {
  const ranges = [...(query ? marks(query, text) : []), ...watchedRanges(text)].sort((a, b) => a[0] - b[0]);
  const nodes = [];
  let done = 0;
  for (const [start, end, phrase] of ranges) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    nodes.push(text.slice(done, from), html("mark", { class: phrase && "watched" }, text.slice(from, end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}

export function quotedAndMarked(tag, attributes, text, query) {
  return quoted(tag, attributes, text, marked(text, query));
}

/** Says how an event stands, what kind it is, and where. "Other" tells a reader nothing, so it gets no label. */
export function kickerTags(event, events, catalogue, query) {
  const { category, place, stream } = event;
  return [
    statusBadge(events, catalogue),
    category !== "other" && html("span", { class: "category" }, capitalised(category)),
    place && quotedAndMarked("bdi", { class: "place" }, placeName(place), query),
    catalogue.streams.length > 1 &&
      quoted("bdi", { class: "stream", title: "The feed it was found in" }, stream),
  ];
}

export function timeElement(time) {
  const title = `${formatFullMoment(time)}, ${zoneName()}`;
  return html("time", { datetime: new Date(time).toISOString(), title }, formatMoment(time));
}

/** An event from before there were first reports, or whose first report was deleted, has its earliest post's time. */
export function timeLabel(event) {
  return event.reportTime === null ? "Earliest post" : "First report";
}

export function labelledTime(event, label = timeLabel(event)) {
  return isTimed(event) && html("span", { class: "when" }, `${label} `, timeElement(positionOf(event)));
}

/** Spells how many voices report these events, if any. One may report several, so the counts cannot be added up. */
export function sourceCount(events) {
  const most = events.reduce((count, { sources }) => Math.max(count, sources), 0);
  return most > 0 && formatNumber(most) + (events.length > 1 ? "+" : "");
}

export function sourcesOf(count) {
  return count > 1 ? counted(count, "source") : "one source only";
}

/** Makes a list's item that links to an event. */
export function eventItem(event, { href = eventAddress(event), query, isCurrent } = {}) {
  return html(
    "li",
    { "data-key": `event ${event.id}` },
    quotedAndMarked("a", { href, "aria-current": isCurrent && "page" }, titleOf(event), query),
    html(
      "p",
      { class: "byline" },
      labelledTime(event, "From"),
      html("span", { class: "count" }, counted(event.size, "post")),
      event.place && quoted("bdi", {}, placeName(event.place)),
    ),
  );
}

export function sparkline(volume) {
  const [width, height] = [132, 36];
  const counts = [0, ...(volume?.counts ?? []), 0];
  const peak = Math.max(...counts, 1);
  const points = counts.map(
    (count, index) =>
      `${((index * width) / (counts.length - 1)).toFixed(1)},${(height - 1 - (count / peak) * (height - 3)).toFixed(1)}`,
  );
  return svg(
    "svg",
    { class: "sparkline", viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
    volume && svg("path", { d: `M${points.join("L")}` }),
  );
}

/** Makes a button that shows one choice, and takes it back. */
export function chip(content, action, onclick) {
  return button(content, onclick, { class: "chip", "aria-label": action });
}

/**
 * Makes a search box that calls `search(words, amends)` when typing pauses. All of one bout of typing is one step in
 * the history. `onEnter` is given the promise of the search for what was in the box at that moment.
 */
export function searchBox(label, attributes, search, onEnter) {
  let [pause, isTyping, amends] = [null, false, false];
  function submit() {
    clearTimeout(pause);
    isTyping = false;
    const done = search(element.value.trim(), amends);
    amends = true;
    return done;
  }
  const element = html("input", {
    type: "search",
    dir: "auto",
    placeholder: label,
    "aria-label": label,
    maxlength: MAX_QUERY_CHARACTERS,
    ...attributes,
    onfocus: () => (amends = false),
    // A pause that ended after the reader had moved on would change the next view's address.
    onblur: () => isTyping && element.isConnected && submit(),
    oninput() {
      clearTimeout(pause);
      isTyping = true;
      pause = setTimeout(() => element.isConnected && submit(), TYPING_PAUSE_MS);
    },
    onkeydown(press) {
      if (press.key !== "Enter" || press.isComposing) return;
      press.preventDefault();
      const done = submit();
      onEnter?.(done);
    },
  });
  function show(words = "") {
    if (isTyping || element.value.trim() === words) return;
    element.value = words;
    amends = false;
  }
  return { element, show };
}

export function section(className, heading, hint, ...content) {
  const title = html("h2", {}, heading);
  return html("section", { class: className }, title, hint && html("p", { class: "hint" }, hint), content);
}
