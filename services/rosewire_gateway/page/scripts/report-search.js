// Searching a report, by the index that page/search_index.py wrote into it. What words mean is all in its table.
import { fold, isWordEdge, noteSpellings } from "./matching.js";

const FOUND_A_PAGE = 30;
const LONGEST_SPELLING = 64;
// The table has "U.S" only if a post does, but it must find "US" too.
const DOTTED = /(?<![\p{sc=Latin}\d./'’])(?:[a-z]\.)+[a-z](?![\p{sc=Latin}\d])/giu;

export class ReportSearch {
  #packed;
  #held;
  #opening;

  /** `held` has `{ entry, rows, whole }` for each event of the index, in its order. `rows` are its earliest posts. */
  constructor(packed, held) {
    [this.#packed, this.#held] = [packed, held];
  }

  async events(query, stream, category) {
    if (!this.#packed) return { matches: [], whole: false };
    const index = await this.#open();
    const { test, spellings } = index.lookUp(query);
    const matches = this.#held.flatMap(({ entry, rows }, place) => {
      if ((stream && entry.stream !== stream) || (category && entry.category !== category)) return [];
      const [mainWords, lines, posts] = index.events[place];
      const line = lines.findIndex(test);
      return line >= 0 || test(mainWords) ? [[entry, rows[posts.indexOf(line)] ?? null]] : [];
    });
    return noteSpellings(query, { matches, whole: index.whole, spellings });
  }

  /** `total` counts the matching posts that the report has no room for too, and `held` only those that it can show. */
  async posts(held, query, page) {
    if (!this.#packed) return { rows: [], next: null, total: 0, held: 0 };
    const index = await this.#open();
    const { test, spellings } = index.lookUp(query);
    const [, lines, posts] = index.events[this.#held.indexOf(held)];
    const isMatch = lines.map(test);
    const rows = held.rows.filter((_, place) => isMatch[posts[place]]);
    const [total, end] = [posts.filter((line) => isMatch[line]).length, (page ?? 0) + FOUND_A_PAGE];
    return noteSpellings(query, {
      rows: rows.slice(page ?? 0, end),
      next: end < rows.length ? end : null,
      total,
      held: rows.length < total ? rows.length : null,
      spellings,
    });
  }

  #open() {
    return (this.#opening ??= unpackIndex(this.#packed));
  }
}

async function unpackIndex(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length).map((_, place) => text.charCodeAt(place));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new ReportIndex(await new Response(stream).json());
}

class ReportIndex {
  #groups;
  #exact = new Map();
  #folded = new Map();
  #doubtful;
  #unspaced;
  #refusal;
  #nowhere;

  constructor({ events, whole, spellings, doubtful, unspaced, refusal, nowhere }) {
    [this.events, this.whole] = [events, whole];
    [this.#groups, this.#refusal, this.#nowhere] = [spellings, refusal, nowhere];
    this.#doubtful = new Set(doubtful);
    this.#unspaced = new RegExp(unspaced, "u");
    for (const [pieces, ...words] of spellings) {
      for (const word of words) {
        this.#exact.set(word, pieces);
        if (/[^ -~]/.test(word)) this.#folded.set(fold(word), word);
      }
    }
  }

  /** Gives a test for the lines that have the query's words, and the spellings of those. Refuses as the gateway does. */
  lookUp(query) {
    const isAllCapitals = query === query.toUpperCase() && /[A-Z]{5}/.test(query);
    const typed = (isAllCapitals ? query.toLowerCase() : query)
      .normalize("NFC")
      .replace(/\w+:\/\/\S*|\p{Variation_Selector}/gu, " ")
      .replace(DOTTED, (word) => (this.#listedAs(word) ? word : word.replaceAll(".", "").toUpperCase()));
    const words = this.#withWholeRuns(this.#cut(typed)).filter(({ pieces }) => pieces?.length !== 0);
    const certain = words.filter(({ word }) => !this.#doubtful.has(this.#listedAs(word)));
    const wanted = certain.length ? certain : words;
    if (!wanted.length) throw Object.assign(new Error(this.#refusal), { status: 400 });
    const all = wanted.flatMap(({ pieces }) => pieces ?? this.#nowhere);
    if (all.includes(this.#nowhere)) return { test: () => false, spellings: [] };
    const unspaced = all.filter((piece) => this.#unspaced.test(piece));
    const terms = all.filter((piece) => !unspaced.includes(piece));
    const isWanted = ([pieces]) => pieces.length && pieces.every((piece) => terms.includes(piece));
    return {
      test: (line) => all.every((piece) => line.includes(piece)),
      spellings: [...unspaced, ...this.#groups.filter(isWanted).flatMap(([, ...spellings]) => spellings)],
    };
  }

  /** Cuts a query into the longest spellings that the table has. A word that it lacks has no `pieces`. */
  #cut(query) {
    const found = [];
    for (let start = 0; start < query.length; start += found.at(-1).word.length) {
      let end = start + String.fromCodePoint(query.codePointAt(start)).length;
      while (!isWordEdge(query, end)) end++;
      const word = query.slice(start, end);
      found.push(
        this.#unspaced.test(word)
          ? (this.#longest(query, start, end + 1) ?? { word, pieces: [word], isLoose: true })
          : (this.#longest(query, start, end) ?? { word, pieces: /\p{L}.|\p{N}./u.test(word) ? null : [] }),
      );
    }
    return found;
  }

  /** A run without spaces that holds no word of the table is looked for as it stands. */
  #withWholeRuns(words) {
    const runs = [];
    for (const each of words) {
      const isUnspaced = ({ word }) => this.#unspaced.test(word);
      if (isUnspaced(each) && runs.at(-1)?.every(isUnspaced)) runs.at(-1).push(each);
      else runs.push([each]);
    }
    return runs.flatMap((run) => {
      const word = run.map((each) => each.word).join("");
      return run.every(({ isLoose }) => isLoose) ? { word, pieces: [word] } : run;
    });
  }

  #longest(query, start, leastEnd) {
    for (let end = Math.min(start + LONGEST_SPELLING, query.length); end >= leastEnd; end--) {
      const word = query.slice(start, end);
      const pieces = isWordEdge(query, end) && this.#exact.get(this.#listedAs(word));
      if (pieces) return { word, pieces };
    }
  }

  #listedAs(word) {
    const plain = fold(word);
    return [word, word.toLowerCase(), plain].find((each) => this.#exact.has(each)) ?? this.#folded.get(plain);
  }
}
