// The panel in which the reader keeps the watchlist, and lets muted authors speak again.
import { html, patch, quoted } from "./dom.js";
import { chip } from "./parts.js";
import { mutedAuthors, watched } from "./preferences.js";

const MOST_WATCHED = 200;
const LONGEST_PHRASE = 100;

export function watchlistPanel() {
  const input = html("input", {
    dir: "auto",
    placeholder: "A name, place or phrase",
    "aria-label": "A name, place or phrase to watch",
    maxlength: LONGEST_PHRASE,
    required: true,
    oninput: () => input.setCustomValidity(""),
  });
  function onsubmit(submission) {
    submission.preventDefault();
    if (watched.all.size >= MOST_WATCHED) {
      input.setCustomValidity(`The watchlist holds ${MOST_WATCHED} at most. Remove one first.`);
      return input.reportValidity();
    }
    const phrase = input.value.trim().replace(/\s+/g, " ");
    input.value = "";
    if (phrase) watched.add(phrase);
  }
  const [phrases, authors] = [html("ul", { class: "chips" }), html("div", { class: "muted-authors" })];
  const element = html(
    "section",
    { class: "watchlist", "aria-label": "Watchlist" },
    html("form", { onsubmit }, input, html("button", { class: "primary" }, "Watch")),
    phrases,
    html(
      "p",
      { class: "hint" },
      "Stories that have one of these in their headline, keywords, names or place come first. The list stays in this browser.",
    ),
    authors,
  );

  function items(choices, verb) {
    const remove = (item) => {
      input.focus();
      choices.remove(item);
    };
    return Array.from(choices.all, (item) =>
      html(
        "li",
        {},
        chip(quoted("bdi", {}, item), `${verb} ${item}`, () => remove(item)),
      ),
    );
  }

  function draw() {
    patch(phrases, items(watched, "Stop watching"));
    patch(
      authors,
      mutedAuthors.all.size > 0 && [
        html("p", { class: "hint" }, "Muted authors"),
        html("ul", { class: "chips" }, items(mutedAuthors, "Unmute")),
      ],
    );
  }

  return { element, draw };
}
