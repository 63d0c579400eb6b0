// What the overview says about its stories as a whole.
import { isTimed } from "./catalogue.js";
import { narrow } from "./controls.js";
import { button, html } from "./dom.js";
import { counted, formatDate, formatNumber, formatPosition, formatSpan, zoneName } from "./format.js";
import { notice } from "./notices.js";
import { FILTERS, areaOf, periodOf } from "./selection.js";
import { eventsByStory } from "./stories.js";
import { extent } from "./time-plot.js";

const WHAT_MAKES_AN_EVENT =
  "An event shows up when several people start posting about the same thing, more than they usually do.";

export function summary(catalogue) {
  const { events, total, live } = catalogue;
  const all = [...events.values()];
  const times = all.filter(isTimed).flatMap((event) => [event.firstTime ?? event.lastTime, event.lastTime]);
  const posts = all.reduce((sum, { size }) => sum + size, 0);
  const facts = [
    counted(all.length, "event"),
    counted(posts, "post"),
    times.length && formatSpan(...extent(times)),
    times.length && zoneName(),
  ];
  const which = `${formatNumber(all.length)} ${live ? "most recently active" : "most important"}`;
  return [
    html("h1", { tabindex: -1 }, counted(eventsByStory(catalogue).size, "story")),
    html("p", {}, facts.filter(Boolean).join(" · ")),
    total > all.length &&
      html("p", { class: "partial" }, `This page holds only the ${which} of ${counted(total, "event")}.`),
  ];
}

export function plotHint(catalogue) {
  const all = [...catalogue.events.values()];
  const untimed = all.filter((event) => !isTimed(event)).length;
  const axis = untimed === all.length ? "where they begin in the feed, which has no times," : "first report";
  const left =
    untimed && untimed < all.length ? ` Not shown: ${counted(untimed, "event")} without times.` : "";
  return `Events by ${axis} and number of posts. Active ones are red. Drag to choose a period.${left}`;
}

export function mapHint(stories, placed) {
  const left = stories > placed ? ` Not shown: ${counted(stories - placed, "story")} without a place.` : "";
  return `Zoom to choose an area.${left}`;
}

function periodWords(choices, timed) {
  const period = periodOf(choices);
  if (!period) return "";
  const verb = timed ? "first reported" : "beginning";
  if (choices.from)
    return ` ${verb} between ${period.map((end) => formatPosition(end, timed)).join(" and ")}`;
  const last = formatDate(period[1]);
  if (!choices.day) return ` ${verb} up to ${last}`;
  const first = formatDate(period[0]);
  return first === last ? ` ${verb} on ${last}` : ` ${verb} from ${first} to ${last}`;
}

/** Says what the filters have found, and what muting hides. */
export function tally({ stories, muted }, catalogue, choices, remark) {
  const events = stories.reduce((sum, { results }) => sum + results.length, 0);
  const found = [
    `Found ${counted(stories.length, choices.muted ? "muted story" : "story")}`,
    events > stories.length ? `, with ${counted(events, "event")}` : "",
    periodWords(choices, [...catalogue.events.values()].some(isTimed)),
    areaOf(choices) ? " in this part of the map" : "",
  ];
  const clear = () => narrow(Object.fromEntries(FILTERS.map((name) => [name, ""])));
  const showMuted = () => narrow({ muted: "only" });
  return [
    FILTERS.some((name) => choices[name]) &&
      html("span", {}, `${found.join("")}. ${remark} `, button("Clear filters", clear, { class: "plain" })),
    muted > 0 &&
      !choices.muted &&
      html(
        "span",
        { class: "hidden-count" },
        button(`${counted(muted, "muted story")}`, showMuted, { class: "plain" }),
      ),
  ];
}

export function noEvents({ live }) {
  const say = (...content) => html("p", {}, content);
  const command = (words) => html("code", { class: "command" }, words);
  if (!live) {
    const advice =
      "Nothing in these posts stood out in that way. A larger file, or a longer period, may help.";
    return notice("No events were found", say(`${WHAT_MAKES_AN_EVENT} ${advice}`));
  }
  return notice(
    "No events yet",
    say(WHAT_MAKES_AN_EVENT),
    say("To send it posts from a file, run this in another terminal:", command("rosewire publish FILE")),
    say("Or, for Bluesky's public feed:", command("rosewire publish --bluesky")),
  );
}
