// What stands beside a story's timeline: its events, its names and words, typical posts and related stories.
import { positionOf } from "./catalogue.js";
import { button, html } from "./dom.js";
import { counted, formatNumber, languageName } from "./format.js";
import { eventItem, quotedAndMarked, section } from "./parts.js";
import { isMutedPost, postItem } from "./posts.js";
import { isMuted } from "./preferences.js";
import { choose, leadsAddress, overviewAddress } from "./route.js";
import { relatedEvents } from "./similarity.js";
import { eventsByStory, leadOf } from "./stories.js";

const EVENTS_SHOWN = 6;
const NAMES_SHOWN = 8;

/** Lists a story's events in order of time. They come the best first. `current` is the one whose page this is. */
export function eventsOfStory(events, current, details, choices) {
  if (events.length < 2) return null;
  const shown = choices.events === "all" ? events : events.slice(0, EVENTS_SHOWN);
  const items = shown
    .toSorted((a, b) => positionOf(a) - positionOf(b))
    .map((event) => eventItem(event, { isCurrent: event.id === current?.id }));
  const rest = events.slice(shown.length);
  const posts = rest.reduce((sum, { size }) => sum + size, 0);
  const showAll = () => choose({ events: "all" }, { amends: true });
  const missing = current ? 0 : details.eventCount - events.length;
  return section(
    "members",
    current ? "In the same story" : "Events in this story",
    "Each opens to its own posts.",
    html("ul", { class: "story-events" }, items),
    rest.length > 0 &&
      button(`${counted(rest.length, "more event")}, with ${counted(posts, "post")}`, showAll, {
        class: "plain",
      }),
    missing > 0 &&
      html("p", { class: "partial" }, `This page leaves out ${formatNumber(missing)} minor ones.`),
  );
}

export function particulars(head, events) {
  const firstOf = (field) =>
    [...new Set([head, ...events].flatMap((event) => event[field]))].slice(0, NAMES_SHOWN);
  const search = (word) => quotedAndMarked("a", { href: overviewAddress({ q: word }) }, word);
  const speakers = (code) => html("a", { href: overviewAddress({ language: code }) }, languageName(code));
  const group = (label, links) =>
    links.length > 0 &&
    html(
      "div",
      { class: label.toLowerCase() },
      html("dt", {}, label),
      html(
        "dd",
        {},
        html(
          "ul",
          { class: "words" },
          links.map((link) => html("li", {}, link)),
        ),
      ),
    );
  const groups = [
    group("Names", firstOf("names").map(search)),
    group("Keywords", head.keywords.map(search)),
    group("Languages", firstOf("languages").map(speakers)),
  ];
  return groups.some(Boolean) && html("dl", { class: "particulars" }, groups);
}

export function typicalPosts({ typical }) {
  const items = typical.filter((post) => !isMutedPost(post)).map((post) => postItem(post, "typical"));
  const list = html("ul", { class: "posts" }, items);
  return items.length > 0 && section("typical", "Typical posts", "These best sum up what people say.", list);
}

export function related(head, catalogue) {
  const stories = eventsByStory(catalogue);
  stories.delete(leadOf(head, catalogue));
  const others = [...stories.values()].filter((events) => !isMuted(events, catalogue)).flat();
  const items = relatedEvents(head, others).map((other) => eventItem(other, { href: leadsAddress(other) }));
  const hint = "Events of other stories that people describe in similar words.";
  return items.length > 0 && section("related", "Related", hint, html("ul", {}, items));
}
