// The top of a story's page: what is known now.
import { isTimed, positionOf, titleOf } from "./catalogue.js";
import { html } from "./dom.js";
import { capitalised, formatFullMoment, formatMoment, formatNumber, zoneName } from "./format.js";
import { kickerTags, quotedAndMarked, section, sourceCount, sourcesOf, timeLabel } from "./parts.js";
import { isMutedPost, postItem, postParts } from "./posts.js";
import { LONG_TIMELINE } from "./story-line.js";

/** `events` are those that the page is about. */
export function headline(head, events, details, catalogue) {
  const sources = sourceCount(events);
  const fact = (name, value, attributes) =>
    html("div", attributes, html("dt", {}, name), html("dd", {}, value));
  const moment = (name, time) => fact(name, formatFullMoment(time), { class: "moment" });
  const facts = [
    isTimed(head) && moment(timeLabel(head), positionOf(head)),
    details.lastTime !== null && moment("Latest post", details.lastTime),
    fact("Posts", formatNumber(details.size)),
    sources && fact("Sources", sources, { title: "Independent voices that report it" }),
    details.eventCount > 1 && fact("Events", formatNumber(details.eventCount)),
  ];
  return [
    html(
      "p",
      { class: "kicker" },
      kickerTags(head, events, catalogue),
      isTimed(head) && html("span", { class: "zone" }, capitalised(zoneName())),
    ),
    quotedAndMarked("h1", { tabindex: -1 }, titleOf(head)),
    html("dl", { class: "facts" }, facts),
  ];
}

export function reportedFigures({ figures }) {
  const list = html("ul", { class: "ledger" }, figures.map(figureItem));
  return (
    figures.length > 0 &&
    section("reported", "Reported figures", "What posts say now. It may be wrong.", list)
  );
}

function figureItem({ kind, value, sources, post, earlier }) {
  const replaced = ([before, voices, time]) =>
    html(
      "li",
      {},
      html("b", {}, formatNumber(before)),
      html("span", {}, ` ${sourcesOf(voices)}`),
      time !== null && html("span", {}, ` ${formatMoment(time)}`),
    );
  return html(
    "li",
    { "data-key": `figure ${kind}`, class: sources < 2 && "unconfirmed" },
    html(
      "p",
      { class: "value" },
      html("b", {}, formatNumber(value)),
      html("span", {}, ` ${kind} `),
      html("small", {}, sourcesOf(sources)),
    ),
    html(
      "div",
      { class: "evidence" },
      post && postParts(post),
      earlier.length > 0 &&
        html(
          "div",
          { class: "earlier" },
          html("p", {}, "Reported before"),
          html("ol", {}, earlier.map(replaced)),
        ),
    ),
  );
}

export function firstReport({ firstReport: report, firstPost }) {
  const post = report ?? firstPost;
  const [heading, hint] = report
    ? ["First report", "The first post that says what happened."]
    : ["Earliest post", "No post that says what happened has been picked out."];
  return post && featured("first-report", heading, hint, post);
}

/** A headline can be older than the news, so the end of a long timeline is also shown at the top. */
export function latestDevelopment({ developments }) {
  const latest = developments.findLast(({ post }) => post[1] && !isMutedPost(post));
  const isWanted = latest && developments.length > LONG_TIMELINE;
  return isWanted && featured("latest", "Latest development", "From the end of the timeline.", latest.post);
}

function featured(name, heading, hint, post) {
  return section(`${name} featured`, heading, hint, html("ul", { class: "posts" }, postItem(post, name)));
}
