// Small pieces that several views show.
import { html, quoted, svg } from "./dom.js";
import { counted, formatMoment, formatNumber, languageName, placeName } from "./format.js";
import { eventAddress, overviewAddress } from "./route.js";

export const STATUSES = {
  new: ["New", "Spotted in the last half hour"],
  active: ["Active", "People are still posting about it"],
  quiet: ["Quiet", "Nobody has posted about it lately"],
  ended: ["Ended", "Quiet for so long that it is no longer followed"],
};
const LONG_POST = 700;

export function statusBadge(status, isLive) {
  const [label, meaning] = STATUSES[status];
  const title = isLive ? meaning : `${meaning}, as of the last post read`;
  return html("span", { class: `status ${status}`, title }, label);
}

export function titleOf(event) {
  return event.title || event.keywords.join(", ") || "Untitled event";
}

export function categoryName(category) {
  return category[0].toUpperCase() + category.slice(1);
}

// "Other" tells a reader nothing, so it gets no label.
export function categoryTag({ category }) {
  return category !== "other" && html("span", { class: "category" }, categoryName(category));
}

export function streamTag(event, catalogue) {
  const isOneOfMany = catalogue.streams.length > 1;
  return isOneOfMany && quoted("bdi", { class: "stream", title: "The feed it was found in" }, event.stream);
}

function timeElement(time, meaning) {
  const exact = new Date(time).toISOString();
  return html("time", { datetime: exact, title: `${meaning} at ${exact}` }, formatMoment(time));
}

// Not the earliest post's time, as a stray post can come days before the news.
export function spottedTime({ detectTime }) {
  return detectTime !== null && timeElement(detectTime, "Spotted");
}

export function wordList(words, areLinks = false) {
  const chip = (word) =>
    areLinks ? quoted("a", { href: overviewAddress({ q: word }) }, word) : quoted("bdi", {}, word);
  return html(
    "ul",
    { class: "words" },
    words.map((word) => html("li", {}, chip(word))),
  );
}

/** Says where it happened, whom it names and in which languages, as far as those are known. */
export function particulars({ place, names, languages }) {
  const listed = (texts) => texts.map((text, index) => [index > 0 && ", ", quoted("bdi", {}, text)]);
  const items = [
    ["Place", place ? [placeName(place)] : []],
    ["Names", names],
    ["Languages", languages.map(languageName)],
  ].filter(([, texts]) => texts.length);
  const item = ([label, texts]) =>
    html("div", { class: label.toLowerCase() }, html("dt", {}, label), html("dd", {}, listed(texts)));
  return items.length > 0 && html("dl", { class: "particulars" }, items.map(item));
}

/** Makes a list's item that links to an event. */
export function eventItem(event, catalogue) {
  return html(
    "li",
    {},
    quoted("a", { href: eventAddress(event.id) }, titleOf(event)),
    html(
      "p",
      { class: "byline" },
      html("span", {}, counted(event.size, "post")),
      spottedTime(event),
      event.place && quoted("bdi", {}, placeName(event.place)),
      event.languages.length > 0 && html("span", {}, languageName(event.languages[0])),
      streamTag(event, catalogue),
    ),
  );
}

export function sparkline(volume) {
  const [width, height] = [132, 36];
  const drawing = svg("svg", {
    class: "sparkline",
    viewBox: `0 0 ${width} ${height}`,
    "aria-hidden": "true",
  });
  if (!volume) return drawing;
  const counts = [0, ...volume.counts, 0];
  const peak = Math.max(...counts);
  const points = counts.map(
    (count, index) =>
      `${(index * width) / (counts.length - 1)},${height - 1 - (count / peak) * (height - 3)}`,
  );
  drawing.append(svg("path", { d: `M${points.join("L")}` }));
  return drawing;
}

export function figure(count, noun) {
  return html(
    "span",
    { class: "figure" },
    html("b", {}, formatNumber(count)),
    ` ${noun}${count === 1 ? "" : "s"}`,
  );
}

export function postText(text) {
  if (!text) return html("p", { class: "text deleted" }, "This post has been deleted.");
  if (text.length <= LONG_POST) return quoted("p", { class: "text" }, text);
  return html(
    "details",
    { class: "long" },
    html("summary", {}, quoted("span", { class: "text" }, `${text.slice(0, LONG_POST).toWellFormed()}…`)),
    quoted("p", { class: "text" }, text),
  );
}

/** Links to a post where it was published, if its address is a web page's. The link shows where it leads. */
function postLink(url) {
  const address = /^https?:\/\//i.test(url ?? "") && URL.canParse(url) && new URL(url);
  const attributes = { class: "original", href: address.href, target: "_blank", rel: "noopener noreferrer" };
  return address && html("a", attributes, `Open on ${address.host}`);
}

export function byline([id, , author, time, url], ...more) {
  return html(
    "p",
    { class: "byline", title: `Post ${id}` },
    time !== null && timeElement(time, "Posted"),
    author && quoted("bdi", { class: "author" }, author),
    more,
    postLink(url),
  );
}

export function postItem(post) {
  return html("li", { class: "post" }, byline(post), postText(post[1]));
}

export function section(heading, hint, ...content) {
  return html("section", {}, html("h2", {}, heading), hint && html("p", { class: "hint" }, hint), content);
}
