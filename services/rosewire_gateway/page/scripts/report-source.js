// Answers from the data inside report.html, in the same shapes as the gateway's.
import { fold, matcher } from "./matching.js";

const POSTS_A_PAGE = 30;

export class ReportSource {
  #total;
  #held;
  #byId = new Map();

  constructor({ total, events, posts }) {
    this.#total = total;
    this.#held = events.map(([entry, story], index) => ({ entry, story, ...posts[index] }));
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

  async search(query) {
    const matches = matcher(query);
    const found = this.#held.flatMap((held) => {
      held.folded ??= held.rows.map(([, text]) => fold(text));
      const index = held.folded.findIndex(matches);
      return index < 0 ? [] : [[held.entry, held.rows[index]]];
    });
    return { matches: found, whole: this.#held.every(({ whole }) => whole) };
  }
}
