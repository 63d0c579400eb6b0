// The front page: a summary, the stories in time and on the map, and their list.
import { titleOf } from "./catalogue.js";
import { controls, narrow } from "./controls.js";
import { html, patch, setAttributes } from "./dom.js";
import { counted } from "./format.js";
import { explanation, newsButton, notice } from "./notices.js";
import { mapHint, noEvents, plotHint, summary, tally } from "./overview-words.js";
import { watched } from "./preferences.js";
import { leadsAddress } from "./route.js";
import { FILTERS, areaOf, periodOf, select, spellArea } from "./selection.js";
import { storyList } from "./story-list.js";
import { timePlot } from "./time-plot.js";
import { watchlistPanel } from "./watchlist.js";
import { WorldMap } from "./world-map.js";

// A change of order further down is not worth offering.
const WATCHED_ROWS = 10;
const NO_SEARCH = { asked: "", found: new Map(), remark: "" };

export class Overview {
  #source;
  #catalogue;
  #choices = {};
  #search = NO_SEARCH;
  #searches = 0;
  #isWaiting = false;
  // The row of each event when the list was last ordered, and the choices for which that was.
  #rows = new Map();
  #orderedFor = "";
  #summary = html("header", { class: "summary" });
  #plotHint = html("p", { class: "hint" });
  #mapHint = html("p", { class: "hint" });
  #tally = html("p", { class: "tally", role: "status" });
  #body = html("div", { class: "results" });
  #watchlist = watchlistPanel();
  #map = new WorldMap({ onArea: (area) => this.#chooseArea(area) });
  #mapPanel = html("div", { class: "map-panel" }, this.#map.element, this.#mapHint);
  #news = newsButton(() => {
    this.#orderedFor = "";
    this.draw();
    scrollTo(0, 0);
  });
  #plot;
  #controls;
  #tools;

  constructor(source, catalogue) {
    [this.#source, this.#catalogue] = [source, catalogue];
    this.#plot = timePlot(catalogue, ([from, to]) =>
      narrow({ from: `${from}`, to: `${to}`, day: "", until: "" }),
    );
    this.#controls = controls(catalogue);
    const plotPanel = html("div", { class: "chart-panel" }, this.#plot.element, this.#plotHint);
    this.#tools = html(
      "div",
      { class: "tools", hidden: true },
      this.#controls.searchRow,
      this.#watchlist.element,
      this.#controls.filterRow,
      html("div", { class: "pictures" }, plotPanel, this.#mapPanel),
      this.#tally,
    );
    this.element = html(
      "div",
      { class: "overview" },
      this.#summary,
      this.#tools,
      this.#news.element,
      this.#body,
    );
  }

  async show(choices) {
    this.#choices = choices;
    // On a live system, an earlier answer may quote a post that has since been deleted.
    if (this.#catalogue.live || this.#search.asked !== searchFor(choices)) await this.refresh();
    else this.#finish(this.#search, ++this.#searches);
  }

  async refresh() {
    const turn = ++this.#searches;
    this.#isWaiting = this.#search.asked !== searchFor(this.#choices);
    setAttributes(this.#body, { "aria-busy": `${this.#isWaiting}` });
    this.#finish(this.#choices.q ? await this.#searchPosts(this.#choices) : NO_SEARCH, turn);
  }

  #finish(search, turn) {
    // An answer to the present choices is as good as the latest one, if none has come yet.
    if (turn !== this.#searches && !(this.#isWaiting && search.asked === searchFor(this.#choices))) return;
    [this.#search, this.#isWaiting] = [search, false];
    setAttributes(this.#body, { "aria-busy": "false" });
    this.draw();
  }

  async #searchPosts(choices) {
    const asked = searchFor(choices);
    try {
      const { matches, whole } = await this.#source.search(choices.q, choices.stream, choices.category);
      const found = new Map(matches.map((match) => [match[0].id, match]));
      return { asked, found, remark: whole ? "" : "Not every post was searched." };
    } catch (error) {
      const reason =
        error.status === 400
          ? "Very common words, links and emoji cannot be looked up in posts."
          : explanation(error);
      return { asked, found: new Map(), remark: `Only titles and keywords were searched. ${reason}` };
    }
  }

  // A bout of zooming is one step in the history.
  #chooseArea(area) {
    narrow({ area: spellArea(area) }, { amends: Boolean(area && this.#choices.area) });
  }

  draw() {
    if (this.#isWaiting) return;
    const [catalogue, choices] = [this.#catalogue, this.#choices];
    const selection = select(catalogue, choices, this.#search.found);
    const listed = this.#keepOrder(selection.stories);
    const isEmpty = (this.#tools.hidden = this.#summary.hidden = !catalogue.events.size);
    if (isEmpty) return patch(this.#body, noEvents(catalogue));
    const hasPlaces = catalogue.countries.length > 0;
    this.element.dataset.panel = choices.panel ?? "";
    patch(this.#summary, summary(catalogue));
    this.#controls.show(choices, hasPlaces);
    this.#watchlist.draw();
    patch(this.#tally, tally(selection, catalogue, choices, this.#search.remark));
    const advice = html("p", {}, "Try fewer words, or clear the filters.");
    patch(
      this.#body,
      listed.length ? storyList(listed, catalogue, choices) : notice("No events match", advice),
    );
    this.#mapPanel.hidden = !hasPlaces;
    this.#drawPictures(selection);
  }

  /** Gives the stories that were listed, in the order they had, and offers the others. */
  #keepOrder(stories) {
    const orderedFor = JSON.stringify([
      ["order", ...FILTERS].map((name) => this.#choices[name]),
      [...watched.all],
    ]);
    const rowOf = ({ results }) =>
      results
        .flatMap(({ event }) => [event.id, ...event.formerIds])
        .reduce((first, id) => Math.min(first, this.#rows.get(id) ?? Infinity), Infinity);
    const placed = stories.map((story) => [rowOf(story), story]).filter(([row]) => row < Infinity);
    if (orderedFor !== this.#orderedFor || !placed.length || !this.#catalogue.live) {
      const rows = stories.flatMap(({ results }, row) => results.map(({ event }) => [event.id, row]));
      [this.#rows, this.#orderedFor] = [new Map(rows), orderedFor];
      this.#news.offer(null);
      return stories;
    }
    const listed = placed.sort((a, b) => a[0] - b[0]).map(([, story]) => story);
    const waiting = stories.length - listed.length;
    const hasMoved = listed.slice(0, WATCHED_ROWS).some((story, row) => story !== stories[row]);
    this.#news.offer(waiting ? `Show ${counted(waiting, "new story")}` : hasMoved && "Show the latest order");
    return listed;
  }

  #drawPictures({ stories, anywhere }) {
    const matching = stories.flatMap(({ results }) => results.map(({ event }) => event));
    this.#plot.show([...this.#catalogue.events.values()], matching, periodOf(this.#choices));
    patch(this.#plotHint, plotHint(this.#catalogue));
    const points = anywhere.filter(({ results }) => results[0].event.place).map(pointOf);
    this.#map.draw(points, areaOf(this.#choices));
    patch(this.#mapHint, mapHint(anywhere.length, points.length));
  }
}

function searchFor({ q, stream, category }) {
  return q ? JSON.stringify([q, stream, category]) : "";
}

function pointOf({ results }) {
  const [{ event }] = results;
  const [, , lat, lon] = event.place;
  const size = results.reduce((sum, result) => sum + result.event.size, 0);
  return { id: event.id, title: titleOf(event), lat, lon, size, href: leadsAddress(event) };
}
