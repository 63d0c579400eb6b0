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
