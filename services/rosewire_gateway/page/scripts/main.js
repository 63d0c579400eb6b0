// Starting up, and keeping the page in step with its address, the reader's preferences and the news.
//
// A view draws itself from those three alone. One rule says what news may redraw: all that is on the page is brought
// up to date in place, or goes if it is no longer true, while new rows and a new order wait behind a button.
import { Catalogue } from "./catalogue.js";
import { fill, html } from "./dom.js";
import { gatewaySource } from "./gateway-source.js";
import { onShortcut } from "./keys.js";
import { follow, showMode } from "./live.js";
import { failure } from "./notices.js";
import { Overview } from "./overview.js";
import { placeAt, rememberPlace, returnTo } from "./places.js";
import { onPreferences } from "./preferences.js";
import { ReportSource } from "./report-source.js";
import { currentRoute, onChoice } from "./route.js";
import { StoryPage } from "./story-page.js";

// After a refresh, the page rests this many times as long as that took, so that a slow query cannot hog the server.
const REST_RATIO = 2;
const LONGEST_REST_MS = 10_000;

const main = document.querySelector("main");
const report = JSON.parse(document.getElementById("report").textContent);
const source = report ? new ReportSource(report) : gatewaySource;
const catalogue = new Catalogue();
const overview = new Overview(source, catalogue);
let view = null;
let shownAddress = null;
let lastOverview = "#/";
let restUntil = 0;

function leave() {
  if (view) rememberPlace(shownAddress, view.held);
  shownAddress = location.href;
}

async function navigate() {
  const [isFirst, wasStory] = [view === null, view !== overview];
  leave();
  const route = currentRoute();
  // An entry of the history that has a state has been seen before.
  const isReturn = history.state !== null || (wasStory && !isFirst && location.hash === lastOverview);
  const place = isReturn && placeAt(location.href);
  lastOverview = route.scope ? (history.state?.overview ?? lastOverview) : location.hash || "#/";
  history.replaceState({ overview: lastOverview }, "");
  const before = view;
  if (!route.scope) view = overview;
  else if (view === overview || !view?.isAbout(route))
    view = new StoryPage(source, catalogue, route, lastOverview);
  const opened = view;
  if (view !== before) {
    document.title = "Rosewire";
    fill(main, view.element);
  }
  await view.show(route.choices, place?.held);
  if (view !== opened) return;
  shownAddress = location.href;
  if (view !== before && !isFirst) main.querySelector("h1")?.focus({ preventScroll: true });
  if (place) returnTo(place);
  else if (!view.reveal?.()) scrollTo(0, 0);
}

function showChoices() {
  leave();
  if (view === overview) lastOverview = location.hash;
  return view.show(currentRoute().choices);
}

async function showNews() {
  if (Date.now() < restUntil) return;
  const started = Date.now();
  restUntil = Infinity;
  try {
    await view.refresh();
  } finally {
    restUntil = Date.now() + Math.min(REST_RATIO * (Date.now() - started), LONGEST_REST_MS);
  }
}

async function start() {
  fill(main, html("p", { class: "notice" }, "Loading…"));
  try {
    catalogue.take(await source.events(), true);
  } catch (error) {
    return fill(main, failure(error, start));
  }
  if (catalogue.live) follow(source, catalogue, showNews);
  else showMode("saved", report ? "Saved report" : "Finished run");
  addEventListener("hashchange", navigate);
  addEventListener("pagehide", leave);
  onChoice(showChoices);
  onPreferences(() => view.draw());
  navigate();
}

history.scrollRestoration = "manual";
addEventListener("keydown", onShortcut);
start();
