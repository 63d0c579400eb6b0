// Answers from the data inside report.html, in the same shapes as the gateway's.
import { ReportSearch } from "./report-search.js";
import { threadName } from "./threads.js";

export class ReportSource {
  #total;
  #held;
  #search;
  #byId = new Map();
  // The brief, the details and the held events of each story, by the id of its lead.
  #stories = new Map();

  constructor({ total, events, posts, index }) {
    this.#total = total;
    this.#held = events.map(([entry, details, brief, storyDetails], place) => {
      const { placed, whole } = posts[place];
      const held = { entry, details, placed, whole, rows: placed.map(([row]) => row) };
      if (brief) this.#stories.set(entry.lead, { brief, details: storyDetails, members: [] });
      this.#stories.get(entry.lead).members.push(held);
      for (const id of [entry.id, ...entry.formerIds]) this.#byId.set(id, held);
      return held;
    });
    this.#search = new ReportSearch(index, this.#held);
  }

  async events() {
    return { live: false, total: this.#total, events: this.#held.map(({ entry }) => entry) };
  }

  async story(subject) {
    const { asked, head, details, brief } = this.#scope(subject);
    return { asked: asked.entry, head: head.entry, details, brief };
  }

  async posts(subject, { order, thread, from, skip, count }) {
    const { members, details } = this.#scope(subject);
    const sign = order === "newest" ? -1 : 1;
    const number = details.threads.map(threadName).indexOf(thread);
    const positionOf = ([row, , position]) => position ?? row[3];
    const all = members.flatMap(({ placed }) => placed);
    const chosen = all
      .filter(
        (post) => (!thread || post[1] === number) && (from == null || sign * (positionOf(post) - from) >= 0),
      )
      .sort((a, b) => positionOf(a) - positionOf(b));
    if (sign < 0) chosen.reverse();
    const isWhole = members.length === details.eventCount && members.every(({ whole }) => whole);
    return {
      rows: chosen.slice(skip, skip + count).map(([row]) => row),
      total: chosen.length,
      held: isWhole ? null : all.length,
    };
  }

  search(query, stream, category) {
    return this.#search.events(query, stream, category);
  }

  searchPosts(id, query, page) {
    return this.#search.posts(this.#byId.get(id), query, page);
  }

  #scope({ scope, id, post }) {
    const asked = this.#happening(id, post);
    const { brief, details, members } = this.#stories.get(asked.entry.lead);
    // A story whose lead was too minor for the report has no headline, so only its events have pages.
    const lead = scope === "story" && details && this.#byId.get(asked.entry.lead);
    return lead
      ? { asked, head: lead, details, members, brief }
      : { asked, head: asked, details: asked.details, members: [asked], brief };
  }

  /** Finds the event that a link means: the one that has the anchor's post or, without an anchor, the id. */
  #happening(id, anchor) {
    const named = this.#byId.get(id);
    const postId = anchor?.slice(anchor.indexOf("-") + 1);
    const isAnchor = (row) => row[0] === postId && anchor === `${checksum(row[1])}-${postId}`;
    const hasAnchor = (held) =>
      held &&
      (held.entry.anchor === anchor || held.details.typical.some(isAnchor) || held.rows.some(isAnchor));
    const found = anchor ? [named, ...this.#held].find(hasAnchor) : named;
    if (!found) throw Object.assign(new Error("This report has no such event."), { status: 404 });
    return found;
  }
}

/** Gives a text's CRC-32 in hexadecimal, as in an anchor. Browsers have no function for it. */
function checksum(text) {
  let crc = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return (~crc >>> 0).toString(16).padStart(8, "0");
}
