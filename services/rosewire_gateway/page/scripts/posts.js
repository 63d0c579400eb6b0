// One post: its text, who wrote it and when, its original, and its citation.
import { copy, toast } from "./clipboard.js";
import { button, html, quoted } from "./dom.js";
import { formatCitedMoment } from "./format.js";
import { quotedAndMarked, timeElement } from "./parts.js";
import { mutedAuthors } from "./preferences.js";
import { addressOf, currentRoute } from "./route.js";

const LONG_POST = 700;
const MOST_LINES = 8;

export function isMutedPost([, , author]) {
  return mutedAuthors.has(author);
}

function postText(written, query) {
  const text = written.trim().replace(/\n\s*\n/g, "\n\n");
  const opening = text.slice(0, LONG_POST).split("\n", MOST_LINES).join("\n");
  const whole = quotedAndMarked("p", { class: "text" }, text, query);
  if (opening === text) return whole;
  const short = quotedAndMarked("span", { class: "text" }, `${opening.toWellFormed()}…`, query);
  return html("details", { class: "long" }, html("summary", {}, short), whole);
}

/** Gives a post's address if that is a web page's. */
function originalOf(url) {
  return /^https?:\/\//i.test(url ?? "") && URL.canParse(url) ? new URL(url) : null;
}

/** Gives a link to where this page lists the posts from that time on. */
function linkToMoment(time) {
  const { scope, choices } = currentRoute();
  return new URL(addressOf(scope, { id: choices.id, post: choices.post, from: time }), location).href;
}

function citation([id, text, author, time, url, isRepost]) {
  const source = `${isRepost ? "seen in repost" : "post"} ${id}`;
  const credit = [author, time !== null && formatCitedMoment(time), source].filter(Boolean).join(", ");
  return `“${text.trim().replace(/\s+/g, " ")}” — ${credit}. ${originalOf(url)?.href ?? linkToMoment(time)}`;
}

function mute(author) {
  mutedAuthors.add(author);
  const undo = () => {
    mutedAuthors.remove(author);
    toast();
  };
  toast(quoted("bdi", {}, author), " is muted. ", button("Undo", undo, { class: "plain" }));
}

/** Gives a post's byline and text. `notes` join the byline, and `actions` its buttons. */
export function postParts(post, { query, notes, actions } = {}) {
  const [id, text, author, time, url] = post;
  const when = time !== null && timeElement(time);
  if (!text || isMutedPost(post)) {
    const reason = text ? "This post is by an author whom you have muted." : "This post has been deleted.";
    return [html("p", { class: "byline" }, when), html("p", { class: "text deleted" }, reason)];
  }
  const original = originalOf(url);
  const attributes = {
    class: "original",
    href: original?.href,
    target: "_blank",
    rel: "noopener noreferrer",
  };
  return [
    html("p", { class: "byline" }, when, author && quoted("bdi", { class: "author" }, author), notes),
    html(
      "p",
      { class: "actions" },
      actions,
      original && html("a", attributes, `Open on ${original.host}`),
      button("Cite", () => copy("Citation", citation(post)), { title: `Copy a citation of post ${id}` }),
      author && button("Mute", () => mute(author), { "aria-label": `Mute ${author}` }),
    ),
    postText(text, query),
  ];
}

export function postItem(post, list, options) {
  return html("li", { class: "post", "data-key": `${list} ${post[0]}` }, postParts(post, options));
}
