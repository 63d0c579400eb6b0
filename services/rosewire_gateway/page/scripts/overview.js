// The front page: a summary, the time axis, and the events as a list or a map.
import { isTimed } from "./catalogue.js";
import { controls } from "./controls.js";
import { button, fill, html } from "./dom.js";
import { eventList } from "./event-list.js";
import { eventMap } from "./event-map.js";
import { counted, formatNumber, formatPosition, formatSpan, zoneName } from "./format.js";
import { explanation, newsButton, notice } from "./notices.js";
import { overviewAddress } from "./route.js";
import { periodOf, select, storiesOf } from "./selection.js";
import { leadOf } from "./stories.js";
import { extent, timePlot } from "./time-plot.js";

// A change of order further down is not worth offering.
const WATCHED_ROWS = 10;
const FILTERS = ["q", "category", "status", "hours", "size", "stream", "from", "to"];

export class Overview {
  #source;
  #catalogue;
  #choices = {};
  #search = { found: new Map(), remark: "" };
  #shown = [];
  #top = "";
  #list = null;
  #summary = html("header", { class: "summary" });
  #plotHint = html("p", { class: "hint" });
  #tally = html("p", { class: "tally", role: "status" });
  #body = html("div", { class: "results" });
  #news = newsButton(() => {
    this.#choose({});
    scrollTo(0, 0);
  });
  #plot;
  #controls;
  #tools;

  constructor(source, catalogue) {
    [this.#source, this.#catalogue] = [source, catalogue];
    this.#plot = timePlot(catalogue, ([from, to]) => this.#choose({ from: `${from}`, to: `${to}` }));
    this.#controls = controls(catalogue, (changed) => this.#choose(changed));
    this.#tools = html("div", {}, this.#plot.element, this.#plotHint, this.#controls.element, this.#tally);
    this.element = html(
      "div",
      { class: "overview" },
      this.#summary,
      this.#tools,
      this.#news.element,
      this.#body,
    );
  }

  get address() {
    return overviewAddress(this.#choices);
  }

  async show(choices) {
    this.#choices = choices;
    const search = await this.#searchPosts(choices);
    if (this.#choices !== choices) return;
    this.#search = search;
    this.#draw();
  }

  /** The catalogue has changed. */
  refresh() {
    if (!this.#shown.length) return this.#draw();
    const results = select(this.#catalogue, this.#choices, this.#search.found);
    this.#list?.refresh();
    if (!this.#plot.element.matches(":hover, :focus-within")) this.#drawPlot(results);
    const seen = new Set(this.#shown.map(({ event }) => event.id));
    const arrived = results.filter(({ event }) => !seen.has(event.id)).length;
    const hasChanged = results.length !== this.#shown.length || this.#topOf(results) !== this.#top;
    this.#news.offer(arrived ? `Show ${counted(arrived, "new event")}` : hasChanged && "Show the latest");
  }

  /** Sums up what the first rows would say. */
  #topOf(results) {
    const stories = storiesOf(results, this.#catalogue, this.#choices).slice(0, WATCHED_ROWS);
    const said = ({ id, title, category, place }) => [id, title, category, place];
    return JSON.stringify(stories.map((story) => [said(story.results[0].event), story.results.length]));
  }

  #choose(changed) {
    const choices = { ...this.#choices, ...changed };
    if (this.element.isConnected) history.replaceState(null, "", overviewAddress(choices));
    this.show(choices);
  }

  async #searchPosts({ q, stream, category }) {
    if (!q) return { found: new Map(), remark: "" };
    try {
      const { matches, whole } = await this.#source.search(q, stream, category);
      const found = new Map(matches.map((match) => [match[0].id, match]));
      return { found, remark: whole ? "" : "Not every post was searched." };
    } catch (error) {
      const reason =
        error.status === 400
          ? "Very common words, links and emoji cannot be looked up in posts."
          : explanation(error);
      return { found: new Map(), remark: `Only titles and keywords were searched. ${reason}` };
    }
  }

  #draw() {
    const [catalogue, choices] = [this.#catalogue, this.#choices];
    const results = (this.#shown = select(catalogue, choices, this.#search.found));
    const isEmpty = (this.#tools.hidden = this.#summary.hidden = !catalogue.events.size);
    this.#top = this.#topOf(results);
    this.#news.offer(null);
    this.#list = null;
    if (isEmpty) return fill(this.#body, noEvents(catalogue));
    fill(this.#summary, summary(catalogue));
    this.#drawPlot(results);
    this.#explainPlot();
    this.#controls.show(choices);
    this.#drawTally(results);
    if (!results.length) {
      fill(this.#body, notice("No events match", html("p", {}, "Try fewer words, or clear the filters.")));
    } else if (choices.view === "map") {
      fill(
        this.#body,
        eventMap(
          results.map(({ event }) => event),
          catalogue,
        ),
      );
    } else {
      this.#list = eventList(storiesOf(results, catalogue, choices), catalogue);
      fill(this.#body, this.#list.elements);
    }
  }

  #drawPlot(results) {
    const events = [...this.#catalogue.events.values()];
    this.#plot.show(
      events,
      results.map(({ event }) => event),
      periodOf(this.#choices),
    );
  }

  #explainPlot() {
    const events = [...this.#catalogue.events.values()];
    const untimed = events.filter((event) => !isTimed(event)).length;
    const place =
      untimed === events.length
        ? "These posts have no times, so the axis counts posts. Each dot is an event where it"
        : "Each dot is an event at the time it";
    const left =
      untimed && untimed < events.length ? ` Not shown: ${counted(untimed, "event")} without times.` : "";
    fill(
      this.#plotHint,
      `${place} peaked: the higher, the more posts. Active ones are red. Drag across to zoom in.${left}`,
    );
  }

  #drawTally(results) {
    const period = periodOf(this.#choices);
    const timed = [...this.#catalogue.events.values()].some(isTimed);
    const peaked = period
      ? ` that peaked between ${period.map((end) => formatPosition(end, timed)).join(" and ")}`
      : "";
    const clear = () => this.#choose(Object.fromEntries(FILTERS.map((name) => [name, ""])));
    const text = `Found ${counted(results.length, "event")}${peaked}. ${this.#search.remark} `;
    fill(
      this.#tally,
      FILTERS.some((name) => this.#choices[name]) && [
        text,
        button("Clear filters", clear, { class: "plain" }),
      ],
    );
  }
}

function summary(catalogue) {
  const { events, total, live } = catalogue;
  const all = [...events.values()];
  const stories = new Set(all.map((event) => leadOf(event, catalogue))).size;
  const times = all.filter(isTimed).flatMap((event) => [event.firstTime ?? event.lastTime, event.lastTime]);
  const posts = all.reduce((sum, { size }) => sum + size, 0);
  const facts = [
    stories < all.length && `in ${formatNumber(stories)} ${stories === 1 ? "story" : "stories"}`,
    times.length && formatSpan(...extent(times)),
    `${counted(posts, "post")} about them`,
    times.length && zoneName(),
  ];
  const which = live ? "most recently active" : "most important";
  return [
    html("h1", { tabindex: -1 }, counted(total, "event")),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    total > all.length &&
      html("p", { class: "partial" }, `This page holds only the ${formatNumber(all.length)} ${which}.`),
  ];
}

function noEvents({ live }) {
  const reason =
    "An event shows up when several people start posting about the same thing, more than they usually do.";
  return live
    ? notice("No events yet", html("p", {}, `${reason} This page will update by itself.`))
    : notice(
        "No events were found",
        html(
          "p",
          {},
          `${reason} Nothing in these posts stood out in that way. A larger file, or a longer period, may help.`,
        ),
      );
}
