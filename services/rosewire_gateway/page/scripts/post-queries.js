// Fetching as many of a story's posts as its page lists.
import { positionOf } from "./catalogue.js";

// The most that a source gives at once.
const LARGEST_PAGE = 200;

/** Gives `{ rows, hasMore, total, until, newer, held }`. Posts after `until` are only counted, as `newer`. */
export async function listPosts(source, subject, wanted, count) {
  const rows = [];
  let [page, until] = [null, wanted.until];
  do {
    const asked = { ...wanted, until, skip: rows.length, count: Math.min(count - rows.length, LARGEST_PAGE) };
    page = await source.posts(subject, asked);
    until = page.until;
    rows.push(...page.rows);
  } while (page.rows.length && rows.length < Math.min(count, page.total));
  return { ...page, rows, hasMore: rows.length < page.total };
}

/**
 * Searches these events' posts, one event after another. Gives `{ rows, events, hasMore, total, unshown }`, with each
 * row's event. `total` is null until the last event is reached. A report lacks the text of the `unshown` posts.
 */
export async function findPosts(source, events, query, count) {
  let waiting = [...events];
  if (events.length > 1) {
    const found = new Set((await source.search(query)).matches.map(([{ id }]) => id));
    waiting = events.filter(({ id }) => found.has(id)).sort((a, b) => positionOf(a) - positionOf(b));
  }
  const [rows, owners] = [[], []];
  let [total, unshown] = [0, 0];
  while (waiting.length && rows.length <= count) {
    const event = waiting.shift();
    let answer = { next: null };
    do {
      answer = await source.searchPosts(event.id, query, answer.next);
      rows.push(...answer.rows);
      owners.push(...answer.rows.map(() => event));
    } while (answer.next && rows.length <= count);
    total += answer.total;
    unshown += answer.total - (answer.held ?? answer.total);
  }
  const hasMore = rows.length > count;
  return {
    rows: rows.slice(0, count),
    events: owners,
    hasMore,
    total: waiting.length ? null : total,
    unshown,
  };
}
