// The overview's search box, order and filters, and the buttons that open its panels.
import { isTimed, positionOf } from "./catalogue.js";
import { button, html, menu, patch } from "./dom.js";
import { capitalised, countryName, isoDay, languageName } from "./format.js";
import { searchBox } from "./parts.js";
import { watched } from "./preferences.js";
import { choose } from "./route.js";
import { ORDERS, orderOf } from "./selection.js";
import { extent } from "./time-plot.js";

const STATUS_NAMES = { "new,active": "New or active", quiet: "Quiet", ended: "Ended" };
// A year that is still being typed is a smaller one.
const WHOLE_DATE = /^[1-9]\d{3}-/;

/** Narrows or orders the list, which then starts again from its first rows. */
export function narrow(changed, options) {
  return choose({ ...changed, rows: "", open: "" }, options);
}

export function controls(catalogue) {
  let enters = 0;
  // The first Enter goes to the first result, and the second opens it, also if it comes before the results do.
  async function onEnter(searched) {
    const own = ++enters;
    await searched;
    if (own !== enters) return;
    const first = document.querySelector("[data-stop]");
    if (document.activeElement === search.element) first?.[enters > 1 ? "click" : "focus"]();
    enters = 0;
  }
  const find = (q, amends) => narrow({ q }, { amends });
  const search = searchBox(
    "Search stories and posts",
    { id: "search", placeholder: "Search" },
    find,
    onEnter,
  );
  search.element.addEventListener("input", () => (enters = 0));
  const days = [dayField("day", "Day"), dayField("until", "until")];
  const [buttons, menus] = [html("div", { class: "buttons" }), html("div", { class: "menus" })];
  const dates = html("div", { class: "dates" }, ...days.map(({ element }) => element));

  function show(choices, hasPlaces) {
    const times = [...catalogue.events.values()].filter(isTimed).map(positionOf);
    const timed = times.length > 0;
    search.show(choices.q);
    if (timed) days.forEach((field) => field.show(choices, extent(times).map(isoDay)));
    dates.hidden = !timed;
    const orders = Array.from(ORDERS, ([order, [label]]) => [order, label]);
    const panel = (name, label, className) =>
      button(label, () => choose({ panel: choices.panel === name ? "" : name }, { amends: true }), {
        class: className,
        "data-key": name,
        "aria-expanded": `${choices.panel === name}`,
      });
    patch(
      buttons,
      menu("Order", orders, orderOf(choices, catalogue), (order) => narrow({ order })),
      panel("filters", "Filters", "when-narrow"),
      panel("chart", "Chart", "when-narrow"),
      hasPlaces && panel("map", "Map", "when-narrow"),
      panel("watchlist", watched.all.size ? `Watchlist (${watched.all.size})` : "Watchlist"),
    );
    patch(menus, filterMenus(choices, catalogue, timed));
  }

  return {
    searchRow: html("div", { class: "controls", role: "search" }, search.element, buttons),
    filterRow: html("div", { class: "filters", role: "group", "aria-label": "Filters" }, menus, dates),
    show,
  };
}

function dayField(name, label) {
  let amends = false;
  function onchange() {
    if (input.value && !WHOLE_DATE.test(input.value)) return;
    narrow({ [name]: input.value, from: "", to: "" }, { amends });
    amends = true;
  }
  const input = html("input", { type: "date", onchange, onfocus: () => (amends = false) });
  let shown;
  // Only a change is written, so that news does not wipe out half a date.
  function show({ [name]: chosen = "" }, [min, max]) {
    // The bounds make the calendar open on the events' days.
    if (min !== input.min || max !== input.max) Object.assign(input, { min, max });
    if (chosen !== shown && input.value !== chosen) input.value = chosen;
    input.classList.toggle("chosen", Boolean((shown = chosen)));
  }
  return { element: html("label", {}, label, input), show };
}

function filterMenus(choices, catalogue, timed) {
  // The chosen value stays on offer even if no event has it, so that the menu says what is filtered.
  function filter(name, label, any, values, nameOf, isWorthIt = values.length > 1) {
    const chosen = choices[name];
    const options = [...new Set([...values, chosen])].filter(Boolean).map((value) => [value, nameOf(value)]);
    const onChoice = (value) => narrow({ [name]: value });
    return (
      (isWorthIt || chosen) &&
      menu(label, [["", any], ...options], chosen, onChoice, { class: chosen && "chosen" })
    );
  }
  const byName = (codes, nameOf) => codes.toSorted((a, b) => nameOf(a).localeCompare(nameOf(b), "en"));
  const { categories, countries, languages, streams } = catalogue;
  const hoursName = (hours) => (hours === "1" ? "Post in the last hour" : `Post in the last ${hours} hours`);
  return [
    filter("category", "Category", "Any category", categories, capitalised),
    filter(
      "country",
      "Country",
      "Any country",
      byName(countries, countryName),
      countryName,
      countries.length > 0,
    ),
    filter("language", "Language", "Any language", byName(languages, languageName), languageName),
    filter("stream", "Feed", "All feeds", streams, String),
    filter("size", "Size", "Any size", ["10", "50", "100", "1000"], (size) => `${size}+ posts`),
    filter("status", "Status", "Any status", Object.keys(STATUS_NAMES), (each) => STATUS_NAMES[each] ?? each),
    filter("hours", "Latest post", "Any time", ["1", "6", "24"], hoursName, timed && catalogue.live),
  ];
}
