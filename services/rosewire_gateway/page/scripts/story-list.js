// The overview's list of stories.
import { positionOf, titleOf } from "./catalogue.js";
import { toast } from "./clipboard.js";
import { button, html, quoted } from "./dom.js";
import { counted, formatNumber, nounFor } from "./format.js";
import { fold, marks } from "./matching.js";
import {
  eventItem,
  kickerTags,
  labelledTime,
  marked,
  quotedAndMarked,
  sourceCount,
  sourcesOf,
  sparkline,
} from "./parts.js";
import { isMutedPost } from "./posts.js";
import { muteStory, unmuteStory } from "./preferences.js";
import { choose, countIn, eventAddress, storyAddress } from "./route.js";
import { summedVolume } from "./stories.js";

const ROWS_A_PAGE = 40;
const WORDS_SHOWN = 6;
const NAMES_SHOWN = 3;
const MENTION_CHARACTERS = 300;
// A story can have thousands of events. Its own page lists them all.
const EVENTS_SHOWN = 12;

export function storyList(stories, catalogue, choices) {
  const count = countIn(choices.rows, ROWS_A_PAGE, Infinity);
  const rows = stories
    .slice(0, count)
    .map((story) => storyRow(story, catalogue, choices, stories.length === 1));
  async function showMore() {
    await choose({ rows: count + ROWS_A_PAGE }, { amends: true });
    document.querySelectorAll("[data-stop]")[count]?.focus();
  }
  return [
    html("ol", { class: "events" }, rows),
    stories.length > count &&
      button(`Show more (${formatNumber(stories.length - count)} left)`, showMore, { class: "more" }),
  ];
}

function storyRow(story, catalogue, choices, isAlone) {
  const [{ event, post }] = story.results;
  const events = story.results.map((result) => result.event);
  const title = titleOf(event);
  const addressWith = (more) => (event.id === story.lead ? storyAddress : eventAddress)(event, more);
  const mention =
    post &&
    !isMutedPost(post) &&
    quotedAndMarked(
      "a",
      { class: "mention", href: addressWith({ find: choices.q }) },
      excerpt(post[1], choices.q),
      choices.q,
    );
  const unfolding = story.events.length > 1 && storyFold(story, events, choices, isAlone);
  return html(
    "li",
    { "data-key": `story ${story.lead}`, class: story.watched.length > 0 && "lifted" },
    html(
      "div",
      { class: "what" },
      html(
        "p",
        { class: "kicker" },
        kickerTags(event, events, catalogue, choices.q),
        labelledTime(event),
        story.watched.length > 0 &&
          quoted("bdi", { class: "watching" }, `Watching ${story.watched.join(", ")}`),
      ),
      quoted(
        "h2",
        {},
        title,
        html("a", { href: addressWith({}), "data-stop": true }, marked(title, choices.q)),
      ),
      html("ul", { class: "tolls" }, event.figures.map(toll)),
      mention,
      html(
        "p",
        { class: "about" },
        unfolding?.toggle,
        topWords(event, choices.q),
        muteButton(story, catalogue),
      ),
    ),
    html("div", { class: "figures" }, sparkline(summedVolume(events)), html("div", {}, supportOf(events))),
    unfolding?.list,
  );
}

/** Cuts a long post down to the part around the query's first word. */
function excerpt(text, query) {
  if (text.length <= MENTION_CHARACTERS) return text;
  const start = Math.max((marks(query, text)[0]?.[0] ?? 0) - MENTION_CHARACTERS / 3, 0);
  const end = start + MENTION_CHARACTERS;
  return `${start > 0 ? "…" : ""}${text.slice(start, end).toWellFormed()}${end < text.length ? "…" : ""}`;
}

function toll([kind, value, sources]) {
  const number = html("b", {}, formatNumber(value));
  const said = kind === "magnitude" ? ["Magnitude ", number] : [number, ` ${kind}`];
  return html(
    "li",
    { class: sources < 2 && "unconfirmed" },
    said,
    html("small", {}, ` ${sourcesOf(sources)}`),
  );
}

/** Lists the words that a search has matched, then names, then keywords. None is part of an earlier one. */
function topWords({ names, keywords }, query) {
  const matched = query ? [...names, ...keywords].filter((word) => marks(query, word).length > 0) : [];
  const all = [...matched, ...names.slice(0, NAMES_SHOWN), ...keywords];
  const isFirst = (word, place) => all.findIndex((other) => fold(other).includes(fold(word))) === place;
  const words = all.filter(isFirst).slice(0, WORDS_SHOWN);
  const items = words.map((word) => html("span", {}, quotedAndMarked("bdi", {}, word, query)));
  return html("span", { class: "top-words" }, items);
}

function supportOf(events) {
  const [posts, sources] = [events.reduce((sum, { size }) => sum + size, 0), sourceCount(events)];
  const figure = (count, noun) =>
    html("span", { class: "figure" }, html("b", {}, count), ` ${nounFor(Number(count), noun)}`);
  return [figure(formatNumber(posts), "post"), sources && figure(sources, "source")];
}

function muteButton({ results: [{ event }], events, isMuted }, catalogue) {
  const unmute = () => {
    unmuteStory(events, catalogue);
    toast();
  };
  const mute = () => {
    muteStory(event, catalogue);
    toast("The story is muted. ", button("Undo", unmute, { class: "plain" }));
  };
  const verb = isMuted ? "Unmute" : "Mute";
  return button(verb, isMuted ? unmute : mute, { class: "mute", "aria-label": `${verb}: ${titleOf(event)}` });
}

/** The address lists the stories that the reader has opened or, for one that stands alone and so is open, closed. */
function storyFold({ lead, events: all }, matching, choices, isAlone) {
  const toggled = new Set(choices.open ? choices.open.split(",") : []);
  const key = encodeURIComponent(lead);
  const isOpen = toggled.has(key) !== isAlone;
  if (!toggled.delete(key)) toggled.add(key);
  const some = matching.length < all.length ? `${formatNumber(matching.length)} of ` : "";
  const toggle = button(
    some + counted(all.length, "event"),
    () => choose({ open: [...toggled].join(",") }, { amends: true }),
    { class: "plain fold", "aria-expanded": `${isOpen}` },
  );
  if (!isOpen) return { toggle };
  const shown = matching.slice(0, EVENTS_SHOWN).sort((a, b) => positionOf(a) - positionOf(b));
  const whole = storyAddress(matching[0], { events: "all" });
  const list = html(
    "ul",
    { class: "story-events" },
    shown.map((event) => eventItem(event, { query: choices.q })),
    shown.length < all.length &&
      html(
        "li",
        { class: "rest" },
        html("a", { href: whole }, `The whole story, with its ${counted(all.length, "event")}`),
      ),
  );
  return { toggle, list };
}
