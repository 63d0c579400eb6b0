// Answers from the data inside report.html, in the same shapes as the gateway's.
import { ReportSearch } from "./report-search.js";

const POSTS_A_PAGE = 30;

export class ReportSource {
  #total;
  #held;
  #search;
  #byId = new Map();

  constructor({ total, events, posts, index }) {
    this.#total = total;
    this.#held = events.map(([entry, story], place) => ({ entry, story, ...posts[place] }));
    this.#search = new ReportSearch(index, this.#held);
    for (const held of this.#held) {
      for (const id of [held.entry.id, ...held.entry.formerIds]) this.#byId.set(id, held);
    }
  }

  async events() {
    return { live: false, total: this.#total, events: this.#held.map(({ entry }) => entry) };
  }

  async story(id) {
    const held = this.#byId.get(id);
    if (!held) throw Object.assign(new Error("This report has no such event."), { status: 404 });
    return [held.entry, held.story];
  }

  async posts(id, order, page) {
    const { rows, whole } = this.#byId.get(id);
    const end = (page ?? 0) + POSTS_A_PAGE;
    return {
      rows: (order === "newest" ? rows.toReversed() : rows).slice(page ?? 0, end),
      next: end < rows.length ? end : null,
      held: whole ? null : rows.length,
    };
  }

  search(query, stream, category) {
    return this.#search.events(query, stream, category);
  }

  searchPosts(id, query, page) {
    return this.#search.posts(this.#byId.get(id), query, page);
  }
}
