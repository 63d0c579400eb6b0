// The posts of a story or an event: all of them, one thread's, those from some moment on, or those with some words.
import { isTimed, titleOf } from "./catalogue.js";
import { button, html, menu, patch, quoted } from "./dom.js";
import { counted, formatNumber, formatPosition } from "./format.js";
import { explanation } from "./notices.js";
import { chip, searchBox } from "./parts.js";
import { findPosts, listPosts } from "./post-queries.js";
import { isMutedPost, postItem } from "./posts.js";
import { choose, countIn, eventAddress, overviewAddress } from "./route.js";
import { threadLabel, threadList, threadName } from "./threads.js";

const POSTS_A_PAGE = 30;
// More make the page slow to redraw.
const MOST_LISTED = 3000;
const WHOLE_LIST = { find: "", thread: "", from: "", shown: "" };
const POST_ORDERS = [
  ["", "Oldest first"],
  ["newest", "Newest first"],
];

function startOf({ from }) {
  const start = Number.parseInt(from, 10);
  return Number.isNaN(new Date(start).getTime()) ? null : start;
}

export class PostList {
  /** The latest position listed. Later posts wait until the reader asks. */
  until = null;
  #source;
  #search = searchBox("Search these posts", {}, (find, amends) =>
    choose({ ...WHOLE_LIST, find }, { amends }),
  );
  #heading = html("h2", { tabindex: -1 }, "Posts");
  #order = html("div");
  #body = html("div");
  #threads = html("aside", { "aria-label": "Threads" });
  #listed = { rows: [] };
  #problem = "";

  constructor(source) {
    this.#source = source;
    const header = html("header", {}, this.#heading, this.#search.element, this.#order);
    const list = html("section", { class: "all-posts" }, header, this.#body);
    this.element = html("div", { class: "columns conversation" }, list, this.#threads);
  }

  get newer() {
    return this.#listed.newer ?? 0;
  }

  /** Fetches what the choices ask for. Gives the function that takes it, for a caller that still wants it. */
  async fetch(subject, events, choices) {
    const count = countIn(choices.shown, POSTS_A_PAGE, MOST_LISTED);
    const wanted = {
      order: choices.order,
      thread: choices.thread,
      from: startOf(choices),
      until: this.until,
    };
    const asked = JSON.stringify([choices.find, wanted.order, wanted.thread, wanted.from]);
    try {
      const listed = await (choices.find
        ? findPosts(this.#source, events, choices.find, count)
        : listPosts(this.#source, subject, wanted, count));
      return () => {
        [this.#listed, this.#problem] = [{ ...listed, asked }, ""];
        this.until = listed.until ?? null;
      };
    } catch (error) {
      return () => {
        if (this.#listed.asked !== asked) this.#listed = { rows: [] };
        this.#problem = explanation(error);
      };
    }
  }

  get hasFailed() {
    return Boolean(this.#problem);
  }

  /** Lists the posts that have been waiting, and keeps those that the reader has loaded. */
  takeNewer({ order, shown }) {
    const count = countIn(shown, POSTS_A_PAGE, MOST_LISTED);
    const isAdded = order === "newest" || !this.#listed.hasMore;
    this.until = null;
    return choose({ shown: isAdded ? Math.min(count + this.newer, MOST_LISTED) : shown }, { amends: true });
  }

  /** Lists the posts from a position on, and takes the reader there. */
  async jump(position) {
    await choose({ ...WHOLE_LIST, from: `${position}`, order: "" });
    this.reveal();
  }

  reveal() {
    this.#heading.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }

  draw(head, details, choices) {
    const { rows, hasMore, held } = this.#listed;
    const muted = rows.filter(isMutedPost).length;
    const showMore = () => choose({ shown: rows.length + POSTS_A_PAGE }, { amends: true });
    const reorder = (order) => choose({ order, shown: "" });
    const openThread = async (thread) => {
      await choose({ ...WHOLE_LIST, thread });
      this.element.scrollIntoView();
    };
    this.#search.show(choices.find);
    patch(this.#order, !choices.find && menu("Order of posts", POST_ORDERS, choices.order, reorder));
    patch(this.#threads, threadList(details, choices.thread, openThread));
    patch(
      this.#body,
      html("p", { class: "tally", role: "status" }, this.#tally(head, details, choices)),
      held != null && partialNotice(held, details),
      html("ol", { class: "posts" }, this.#items(details, choices)),
      muted > 0 &&
        html(
          "p",
          { class: "hint muted-count" },
          `Hidden: ${counted(muted, "post")} by `,
          html("a", { href: overviewAddress({ panel: "watchlist" }) }, "muted authors"),
          ".",
        ),
      this.#problem && html("p", { class: "problem", role: "alert" }, this.#problem),
      hasMore &&
        (rows.length < MOST_LISTED
          ? button("Show more posts", showMore, { class: "more" })
          : html("p", { class: "partial" }, "To read on, choose a moment in the chart, or search.")),
    );
  }

  #items(details, { find }) {
    const { rows, events } = this.#listed;
    return rows.map((post, index) => {
      const event = details.eventCount > 1 && events?.[index];
      const link = event && quoted("a", { href: eventAddress(event, { find }) }, titleOf(event));
      const actions = find && post[3] !== null && button("Posts from here", () => this.jump(post[3]));
      return [
        event && event !== events[index - 1] && html("li", { class: "owner" }, "In ", link),
        !isMutedPost(post) && postItem(post, "post", { query: find, actions }),
      ];
    });
  }

  #tally(head, details, choices) {
    const { rows, total, unshown } = this.#listed;
    if (this.#problem) return null;
    if (choices.find) {
      const found = total === null ? `over ${counted(rows.length, "post")}` : counted(total, "post");
      const order = details.eventCount > 1 && rows.length > 1 ? ", event by event" : "";
      const left = unshown > 0 ? ` This report has no room for the text of ${formatNumber(unshown)}.` : "";
      return `Found ${found}${order}.${left}`;
    }
    const undo = (name, label) => chip(label, `${label}: remove`, () => choose({ [name]: "", shown: "" }));
    const thread = details.threads.find((each) => threadName(each) === choices.thread);
    const start = startOf(choices);
    const limits = [
      choices.thread &&
        undo("thread", thread ? `Thread: ${threadLabel(thread)}` : "A thread that is no longer here"),
      start !== null &&
        undo(
          "from",
          `${choices.order === "newest" ? "Up to" : "From"} ${formatPosition(start, isTimed(head))}`,
        ),
    ];
    const isBare = !total && !limits.some(Boolean) && this.#listed.held == null;
    const none = "None of its posts is stored. They may have been deleted, or be too old to keep.";
    return [html("span", {}, isBare ? none : counted(total, "post")), limits];
  }
}

function partialNotice(held, { size, eventCount }) {
  const which =
    eventCount > 1
      ? `${formatNumber(held)} of this story's ${counted(size, "post")}, the first of each event`
      : `the first ${formatNumber(held)} of this event's ${counted(size, "post")}`;
  const command = html("code", {}, "rosewire serve");
  return html(
    "p",
    { class: "partial" },
    `To stay small, this report holds only ${which}. `,
    command,
    " shows them all.",
  );
}
