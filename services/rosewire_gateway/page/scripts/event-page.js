// The page of one event. As news comes, its figures and chart follow; its text waits to be asked.
import { isTimed, peakPosition } from "./catalogue.js";
import { button, fill, html, quoted } from "./dom.js";
import { counted, formatDate, formatDuration, formatMoment, formatNumber, zoneName } from "./format.js";
import { failure, newsButton, notice } from "./notices.js";
import {
  categoryName,
  categoryTag,
  eventItem,
  particulars,
  postItem,
  section,
  statusBadge,
  streamTag,
  titleOf,
  wordList,
} from "./parts.js";
import { postList } from "./post-list.js";
import { eventAddress } from "./route.js";
import { relatedEvents } from "./similarity.js";
import { leadOf, storyMates } from "./stories.js";
import { numbered, storyLine } from "./story-line.js";
import { threads } from "./threads.js";
import { describeStep, volumeChart } from "./volume-chart.js";

const MATES_SHOWN = 5;

export class EventPage {
  element = html("article", { class: "event" });
  #source;
  #catalogue;
  #id;
  #back;
  #shown = null;
  #fetchedAs = "";
  #badge = html("span", { class: "badge" });
  #facts = html("dl", { class: "facts" });
  #chartHint = html("span");
  #news = newsButton(() => this.load());
  #chart;

  constructor(source, catalogue, id, backAddress) {
    [this.#source, this.#catalogue, this.#id] = [source, catalogue, id];
    this.#back = html("a", { id: "back", href: backAddress }, "← All events");
  }

  async load() {
    try {
      this.#draw(...(await this.#source.story(this.#id)));
    } catch (error) {
      const missing = notice(
        "This event is not here",
        html(
          "p",
          {},
          "The link may be mistyped or belong to other results, or the event may have been left out as too old or too minor.",
        ),
      );
      fill(
        this.element,
        html("nav", {}, this.#back),
        error.status === 404 || !this.#id ? missing : failure(error, () => this.load()),
      );
    }
  }

  async refresh() {
    const listed = this.#catalogue.events.get(this.#shown?.event.id ?? this.#id);
    if (!this.#shown) return listed && this.load();
    if (listed) fill(this.#badge, statusBadge(this.#catalogue.status(listed), true));
    if (listed && JSON.stringify(listed) === this.#fetchedAs) return;
    const [event, story] = await this.#source.story(this.#id).catch(() => []);
    if (!event) return;
    const before = this.#shown.event;
    if (event.id !== before.id) return this.#news.offer("This event has joined another. Show both as one");
    this.#drawFigures(event, story);
    const [developments, posts] = [event.developments - before.developments, event.size - before.size];
    const isRetold = ["title", "category", "place", "lead"].some(
      (field) => `${event[field]}` !== `${before[field]}`,
    );
    if (developments > 0) this.#news.offer(`Show ${counted(developments, "new development")}`);
    else if (posts > 0) this.#news.offer(`Show ${counted(posts, "new post")}`);
    else this.#news.offer(isRetold && "Show the latest");
  }

  #draw(event, story) {
    const catalogue = this.#catalogue;
    this.#shown = { event, marks: numbered(event, story) };
    this.#chart = volumeChart(isTimed(event), (number) =>
      document.getElementById(`development-${number}`).focus(),
    );
    this.#news.offer(null);
    if (this.element.isConnected) document.title = `${titleOf(event)} · Rosewire`;
    const dated = isTimed(event) && html("span", {}, `${formatDate(peakPosition(event))} · ${zoneName()}`);
    fill(
      this.element,
      html("nav", {}, this.#back, copyButton(event.id)),
      event.id !== this.#id &&
        html(
          "p",
          { class: "partial" },
          "The event you asked for turned out to be part of this one, so they are shown together.",
        ),
      html("p", { class: "kicker" }, this.#badge, categoryTag(event), dated, streamTag(event, catalogue)),
      quoted("h1", { tabindex: -1 }, titleOf(event)),
      wordList(event.keywords, true),
      particulars(event),
      this.#facts,
      story.volume && [this.#chart.element, html("p", { class: "hint" }, this.#chartHint)],
      this.#news.element,
      html(
        "div",
        { class: "columns" },
        html("div", { class: "lead" }, firstReport(story), storyLine(event, story), typicalPosts(story)),
        html("aside", {}, restOfStory(event, catalogue), related(event, catalogue), threads(story.tree)),
        postList(this.#source, event),
      ),
    );
    this.#drawFigures(event, story);
  }

  #drawFigures(event, story) {
    const { marks } = this.#shown;
    this.#fetchedAs = JSON.stringify(event);
    fill(this.#badge, statusBadge(this.#catalogue.status(event), this.#catalogue.live));
    fill(
      this.#facts,
      [...facts(event), ...reportedFacts(story)].map(([name, value, title]) =>
        html("div", { title }, html("dt", {}, name), html("dd", {}, value)),
      ),
    );
    if (!story.volume) return;
    this.#chart.show(story.volume, marks);
    fill(
      this.#chartHint,
      `Posts over time. ${describeStep(story.volume, isTimed(event))}`,
      marks.length > 0 && " Numbers mark the developments below.",
    );
  }
}

function facts({ size, developments, firstTime, detectTime, lastTime }) {
  const delay = `${formatDuration(Math.max(detectTime - firstTime, 0))} after the earliest post`;
  const times = [
    ["Earliest post", firstTime],
    ["Spotted", detectTime, delay],
    ["Latest post", lastTime],
  ];
  return [
    ["Posts", formatNumber(size)],
    ["Developments", formatNumber(developments)],
    ...times
      .filter(([, time]) => time !== null)
      .map(([name, time, title]) => [name, formatMoment(time), title]),
  ];
}

function reportedFacts({ sources, figures }) {
  const fact = ({ kind, value, sources, earlier }) => [
    `${categoryName(kind)}, as reported`,
    `${formatNumber(value)} (${sources > 1 ? counted(sources, "source") : "one source only"})`,
    earlier.length ? `Reported earlier: ${earlier.map(formatNumber).join("; ")}` : undefined,
  ];
  const voices = ["Sources", formatNumber(sources), "Independent voices that report it"];
  return [...(sources ? [voices] : []), ...figures.map(fact)];
}

function firstReport(story) {
  const post = story.firstReport && html("ul", { class: "posts first-report" }, postItem(story.firstReport));
  return post && section("First report", "The first post that says what happened.", post);
}

function typicalPosts({ typical }) {
  const posts = html("ul", { class: "posts typical" }, typical.map(postItem));
  return typical.length > 0 && section("Typical posts", "These best sum up what people are saying.", posts);
}

function restOfStory(event, catalogue) {
  const items = storyMates(event, catalogue).map((other) => eventItem(other, catalogue));
  const list = (some) => html("ul", { class: "story-events" }, some);
  const more = html("summary", {}, counted(items.length - MATES_SHOWN, "more event"));
  return (
    items.length > 0 &&
    section(
      "In the same story",
      "A news desk would file these with it.",
      list(items.slice(0, MATES_SHOWN)),
      items.length > MATES_SHOWN && html("details", { class: "rest" }, more, list(items.slice(MATES_SHOWN))),
    )
  );
}

function related(event, catalogue) {
  const lead = leadOf(event, catalogue);
  const others = [...catalogue.events.values()].filter((other) => leadOf(other, catalogue) !== lead);
  const items = relatedEvents(event, others).map((other) => eventItem(other, catalogue));
  const hint = items.length
    ? "People describe these in similar words."
    : "No event of another story is described in similar words.";
  return section("Related events", hint, html("ul", { class: "related" }, items));
}

// Browsers offer the clipboard only to pages from disk, loopback or HTTPS.
function copyButton(id) {
  const copy = ({ target }) =>
    navigator.clipboard.writeText(new URL(eventAddress(id), location).href).then(
      () => fill(target, "Link copied"),
      () => fill(target, "Copy it from the address bar"),
    );
  return navigator.clipboard && button("Copy link", copy);
}
