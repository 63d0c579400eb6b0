// Fetching as many of a story's posts as its page lists.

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

/** Searches these events' posts, one event after another. Gives `{ rows, hasMore, events }`, with each row's event. */
export async function findPosts(source, events, query, count) {
  let searched = events;
  if (events.length > 1) {
    const found = new Set((await source.search(query)).matches.map(([{ id }]) => id));
    searched = events.filter(({ id }) => found.has(id));
  }
  const [rows, owners] = [[], []];
  for (const event of searched) {
    let page = null;
    do {
      const answer = await source.searchPosts(event.id, query, page);
      rows.push(...answer.rows);
      owners.push(...answer.rows.map(() => event));
      page = answer.next;
    } while (page && rows.length <= count);
    if (rows.length > count) break;
  }
  return { rows: rows.slice(0, count), hasMore: rows.length > count, events: owners };
}
