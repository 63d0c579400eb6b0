// Searching text in the browser: all words must occur, whatever their case and accents.

const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });

export function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u064b-\u0652]/g, "")
    .toLowerCase();
}

/** A test for folded text. A word matches the start of a longer one: "flood" finds "flooding". */
export function matcher(query) {
  const segments = [...segmenter.segment(fold(query))].filter(({ isWordLike }) => isWordLike);
  const patterns = segments.map(({ segment }) => {
    const literal = segment.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return new RegExp(UNSPACED.test(segment) ? literal : `(?<![a-z0-9\\u0400-\\u04ff])${literal}`);
  });
  return (folded) => patterns.length > 0 && patterns.every((pattern) => pattern.test(folded));
}

const foundSpellings = new Map();

/** Keeps for `marks` the spellings of the query's words that a search's answer lists. Gives the answer. */
export function noteSpellings(query, answer) {
  foundSpellings.set(query, new Set([...(foundSpellings.get(query) ?? []), ...(answer.spellings ?? [])]));
  return answer;
}

/** The `[start, end]` ranges of the text, in order and apart, that have the query's words. */
export function marks(query, text) {
  const words = [query, ...(foundSpellings.get(query) ?? [])].flatMap((each) => [...segmenter.segment(each)]);
  const wanted = words.filter(({ isWordLike }) => isWordLike).map(({ segment }) => fold(segment));
  return [...segmenter.segment(text)]
    .filter(({ segment }) => wanted.some((word) => fold(segment).startsWith(word)))
    .map(({ index, segment }) => [index, index + segment.length]);
}
