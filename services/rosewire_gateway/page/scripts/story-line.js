// How the story developed: each development, with the post that first said it.
import { button, html } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import { postParts } from "./posts.js";

/** Developments are numbered from the first, also where only the latest are at hand. */
export function numbered(developments, skipped) {
  return developments.map((development, index) => ({ ...development, number: skipped + index + 1 }));
}

/** `onJump` is given the position of a development whose posts the reader wants. */
export function storyLine(developments, skipped, onJump) {
  const all = counted(developments.length + skipped, "development");
  return [
    skipped > 0 &&
      html(
        "p",
        { class: "partial" },
        `Only the latest ${formatNumber(developments.length)} of ${all} are shown.`,
      ),
    html(
      "ol",
      { class: "story" },
      developments.map((development) => developmentItem(development, onJump)),
    ),
  ];
}

export function focusDevelopment(number) {
  document.getElementById(`development-${number}`).focus();
}

function developmentItem({ number, post, support, position }, onJump) {
  const notes = support > 1 && html("span", {}, `said in ${formatNumber(support)}+ posts`);
  const actions = position !== null && button("Posts from here", () => onJump(position));
  return html(
    "li",
    { id: `development-${number}`, "data-key": `development ${post[0]}`, tabindex: -1, "data-stop": true },
    html("span", { class: "number" }, formatNumber(number)),
    postParts(post, { notes, actions }),
  );
}
