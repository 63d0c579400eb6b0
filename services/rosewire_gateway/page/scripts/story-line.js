// How the story developed: its first post, then each development with the post that first said it.
import { html } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import { byline, postText, section, wordList } from "./parts.js";

/** Developments are numbered from the event's first, also where only the latest are at hand. */
export function numbered(event, story) {
  const skipped = Math.max(event.developments - story.developments.length, 0);
  return story.developments.map((development, index) => ({ ...development, number: skipped + index + 1 }));
}

export function storyLine(event, story) {
  const developments = numbered(event, story);
  const opening = story.firstPost && !developments.some(({ post }) => post[0] === story.firstPost[0]);
  const isPartial = developments.length < event.developments;
  return section(
    "How it developed",
    event.developments
      ? "Each time something new came up, the post that said it first."
      : "No separate developments have been picked out.",
    isPartial &&
      html(
        "p",
        { class: "partial" },
        `Only the latest ${formatNumber(developments.length)} of ${counted(event.developments, "development")} are shown.`,
      ),
    html(
      "ol",
      { class: "story" },
      opening &&
        html(
          "li",
          { class: "opening" },
          html("span", { class: "number" }),
          byline(story.firstPost, html("span", {}, "Earliest post")),
          postText(story.firstPost[1]),
        ),
      developments.map(developmentItem),
    ),
  );
}

function developmentItem({ number, post, keywords, support }) {
  return html(
    "li",
    { id: `development-${number}`, tabindex: -1, "data-stop": true },
    html("span", { class: "number" }, formatNumber(number)),
    byline(post, support > 1 && html("span", {}, `Said in at least ${counted(support, "post")}`)),
    postText(post[1]),
    keywords.length > 0 &&
      html("div", { class: "fresh-words" }, html("span", {}, "New here"), wordList(keywords)),
  );
}
