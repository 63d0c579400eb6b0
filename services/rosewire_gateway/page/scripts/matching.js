// Finding and marking words in the text on show, whatever their case and accents.

const UNSPACED = /^[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
const ABBREVIATION = /^[A-Z]{2,4}$/;
const foundSpellings = new Map();

export function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u0640\u064b-\u0652]/g, "")
    .toUpperCase()
    .toLowerCase()
    .replace(/[’‘ʼ]/g, "'")
    .replaceAll("ς", "σ");
}

function wordsOf(query) {
  return [...segmenter.segment(query)].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment);
}

/** A test for folded text. A word matches the start of a longer one: "flood" finds "flooding", but "US" not "user". */
export function matcher(query) {
  // Folded text cannot tell WHO from "who". The search can, and lists the lower case only if it is the same word.
  const needsCapitals = (word) =>
    ABBREVIATION.test(word) && foundSpellings.get(query)?.has(fold(word)) === false;
  if (wordsOf(query).some(needsCapitals)) return () => false;
  const patterns = wordsOf(query).map((word) => {
    const literal = fold(word).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const end = ABBREVIATION.test(word) ? "(?![a-z0-9])" : "";
    return new RegExp(UNSPACED.test(word) ? literal : `(?<![a-z0-9\\u0400-\\u04ff])${literal}${end}`);
  });
  return (folded) => patterns.length > 0 && patterns.every((pattern) => pattern.test(folded));
}

const SPACED_LETTER =
  /[\p{L}\p{N}\p{M}](?<![\p{sc=Han}\p{scx=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])/uy;
// Where the parts of a hashtag meet: #ChileQuake, #NYCFlood, #Paris2024.
const JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/uy;

function holdsAt(pattern, text, place) {
  pattern.lastIndex = place;
  return place >= 0 && pattern.test(text);
}

/** Says whether a word may start or end here. In a script without spaces, one may anywhere. */
export function isWordEdge(text, place) {
  return !holdsAt(SPACED_LETTER, text, place - 1) || !holdsAt(SPACED_LETTER, text, place);
}

/** Keeps for `marks` the spellings of the query's words that a search's answer lists. Gives the answer. */
export function noteSpellings(query, answer) {
  foundSpellings.set(query, new Set([...(foundSpellings.get(query) ?? []), ...(answer.spellings ?? [])]));
  return answer;
}

/** Folds a text. `rangesOf` gives the `[start, end]` ranges of the text itself at which a folded word stands. */
export function foldedWithPlaces(text) {
  // `places` has the place in the text of each unit of the folded text.
  const places = [];
  let folded = "";
  for (const { 0: character, index } of text.matchAll(/.\p{M}*/gsu)) {
    folded += fold(character);
    while (places.length < folded.length) places.push(index);
  }
  const rangesOf = (word) => {
    const ranges = [];
    for (let at = folded.indexOf(word); word && at >= 0; at = folded.indexOf(word, at + 1)) {
      ranges.push([places[at], places[at + word.length] ?? text.length]);
    }
    return ranges;
  };
  return { folded, rangesOf };
}

/**
 * Gives the `[start, end]` ranges of the text that have the query's words, in order and apart.
 * They are the spellings that searches for the query have listed, or else the words by which `matcher` accepts the text.
 */
export function marks(query, text) {
  const { folded, rangesOf } = foldedWithPlaces(text);
  const isEdge = (place) => isWordEdge(text, place) || holdsAt(JOINT, text, place);
  const spelt = [...(foundSpellings.get(query) ?? [])].flatMap((spelling) =>
    rangesOf(fold(spelling)).filter(
      (range) => range.every(isEdge) && (!ABBREVIATION.test(spelling) || text.slice(...range) === spelling),
    ),
  );
  if (spelt.length || !matcher(query)(folded)) return joined(spelt);
  return joined(wordsOf(query).flatMap((word) => rangesOf(fold(word)).filter(([start]) => isEdge(start))));
}

function joined(ranges) {
  const apart = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = apart.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else apart.push([start, end]);
  }
  return apart;
}
