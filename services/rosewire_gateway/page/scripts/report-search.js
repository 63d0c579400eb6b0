// Searching a report.
import { fold, matcher } from "./matching.js";

const FOUND_A_PAGE = 30;

export class ReportSearch {
  #held;

  /** `held` has `{ entry, rows, whole }` for each event of the index, in its order. `rows` are its earliest posts. */
  constructor(index, held) {
    this.#held = held;
  }

  async events(query) {
    const found = this.#held.flatMap((held) => {
      const [row] = matchingRows(held, query);
      return row ? [[held.entry, row]] : [];
    });
    return { matches: found, whole: this.#held.every(({ whole }) => whole) };
  }

  async posts(held, query, page) {
    const rows = matchingRows(held, query).reverse();
    const end = (page ?? 0) + FOUND_A_PAGE;
    return { rows: rows.slice(page ?? 0, end), next: end < rows.length ? end : null };
  }
}

function matchingRows(held, query) {
  const matches = matcher(query);
  held.folded ??= held.rows.map(([, text]) => fold(text));
  return held.rows.filter((_, place) => matches(held.folded[place]));
}
