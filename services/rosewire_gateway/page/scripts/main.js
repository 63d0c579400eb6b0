// Starting up, and showing the view that the address names.
import { Catalogue } from "./catalogue.js";
import { fill, html } from "./dom.js";
import { EventPage } from "./event-page.js";
import { gatewaySource } from "./gateway-source.js";
import { onShortcut } from "./keys.js";
import { follow, showMode } from "./live.js";
import { failure } from "./notices.js";
import { Overview } from "./overview.js";
import { ReportSource } from "./report-source.js";
import { currentRoute, overviewAddress } from "./route.js";

const main = document.querySelector("main");
const report = JSON.parse(document.getElementById("report").textContent);
const pageSource = report ? new ReportSource(report) : gatewaySource;
const pageCatalogue = new Catalogue();
const overview = new Overview(pageSource, pageCatalogue);
let currentView = null;
// Where the reader was in the overview, to come back to.
let leftAt = null;

async function navigate() {
  const { isEvent, choices } = currentRoute();
  if (currentView === overview) leftAt = { top: scrollY, focused: document.activeElement };
  const view = isEvent ? new EventPage(pageSource, pageCatalogue, choices.id, overview.address) : overview;
  const isReturn = view === overview && leftAt && overview.address === overviewAddress(choices);
  const isFirst = currentView === null;
  currentView = view;
  document.title = "Rosewire";
  fill(main, view.element);
  if (isReturn) {
    if (pageCatalogue.live) overview.refresh();
    leftAt.focused.focus({ preventScroll: true });
    return scrollTo(0, leftAt.top);
  }
  scrollTo(0, 0);
  await (isEvent ? view.load() : view.show(choices));
  if (!isFirst && currentView === view) main.querySelector("h1")?.focus({ preventScroll: true });
}

async function start() {
  fill(main, html("p", { class: "notice" }, "Loading…"));
  try {
    pageCatalogue.take(await pageSource.events(), true);
  } catch (error) {
    return fill(main, failure(error, start));
  }
  if (pageCatalogue.live) follow(pageSource, pageCatalogue, () => currentView.refresh());
  else showMode("saved", report ? "Saved report" : "Finished run");
  addEventListener("hashchange", navigate);
  navigate();
}

history.scrollRestoration = "manual";
addEventListener("keydown", onShortcut);
start();
