// The ranked list of stories. Once drawn, its rows keep their place and their words; only the figures follow the news.
import { button, fill, html, quoted } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import {
  categoryTag,
  eventItem,
  figure,
  particulars,
  sparkline,
  spottedTime,
  STATUSES,
  statusBadge,
  streamTag,
  titleOf,
  wordList,
} from "./parts.js";
import { eventAddress } from "./route.js";
import { summedVolume } from "./stories.js";

const ROWS_A_PAGE = 40;
const KEYWORDS_SHOWN = 6;
const NAMES_SHOWN = 3;
const LANGUAGES_SHOWN = 4;

export function eventList(stories, catalogue) {
  const list = html("ol", { class: "events" });
  const rows = [];
  const more = button("", () => extend().link.focus(), { class: "more" });

  function extend() {
    const added = stories
      .slice(rows.length, rows.length + ROWS_A_PAGE)
      .map(({ results }) => storyRow(results, catalogue));
    rows.push(...added);
    list.append(...added.map(({ element }) => element));
    more.hidden = rows.length === stories.length;
    more.textContent = `Show more (${formatNumber(stories.length - rows.length)} left)`;
    return added[0];
  }

  extend();
  return { elements: [list, more], refresh: () => rows.forEach(({ refresh }) => refresh()) };
}

function storyRow(results, catalogue) {
  const [{ event, post }] = results;
  const events = results.map((result) => result.event);
  const link = quoted("a", { href: eventAddress(event.id), dir: null, "data-stop": true }, titleOf(event));
  const [badge, figures] = [html("span", { class: "badge" }), html("div", { class: "figures" })];
  function refresh() {
    const current = events.map((each) => catalogue.events.get(each.id) ?? each);
    const statuses = new Set(current.map((each) => catalogue.status(each)));
    const liveliest = Object.keys(STATUSES).find((status) => statuses.has(status));
    fill(badge, statusBadge(liveliest, catalogue.live));
    const total = (field) => current.reduce((sum, each) => sum + each[field], 0);
    const counts = [
      figure(total("size"), "post"),
      total("developments") > 0 && figure(total("developments"), "development"),
    ];
    fill(figures, sparkline(summedVolume(current)), html("div", {}, counts));
  }
  refresh();
  const element = html(
    "li",
    {},
    html(
      "div",
      { class: "when" },
      badge,
      spottedTime(event),
      categoryTag(event),
      streamTag(event, catalogue),
    ),
    html(
      "div",
      { class: "what" },
      html("h2", { dir: "auto" }, link),
      wordList(event.keywords.slice(0, KEYWORDS_SHOWN)),
      particulars({
        place: event.place,
        names: firstOf(events, "names", NAMES_SHOWN),
        languages: firstOf(events, "languages", LANGUAGES_SHOWN),
      }),
      post && quoted("p", { class: "mention" }, post[1]),
      events.length > 1 && foldedEvents(events, catalogue),
    ),
    figures,
  );
  return { element, link, refresh };
}

function firstOf(events, field, count) {
  return [...new Set(events.flatMap((event) => event[field]))].slice(0, count);
}

// A story can have thousands of events, so they are drawn only once it is opened.
function foldedEvents(events, catalogue) {
  const list = html("ul", { class: "story-events" });
  const items = () => events.map((event) => eventItem(event, catalogue));
  const attributes = { class: "rest", ontoggle: () => list.children.length || fill(list, items()) };
  return html("details", attributes, html("summary", {}, counted(events.length, "event")), list);
}
