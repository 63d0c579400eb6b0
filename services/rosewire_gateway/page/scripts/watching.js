// Finding the watchlist's names, places and phrases in a text. Each must stand whole, whatever its accents.
import { placeName } from "./format.js";
import { fold } from "./matching.js";
import { watched } from "./preferences.js";

const SPACED_LETTER = String.raw`[^\P{L}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]|\d`;
const IS_SPACED = new RegExp(SPACED_LETTER, "u");
const states = new WeakMap();

function stateOf(phrases) {
  if (!states.has(phrases))
    states.set(phrases, { tests: Array.from(phrases, testFor), found: new WeakMap() });
  return states.get(phrases);
}

function testFor(phrase) {
  const letters = [...fold(phrase)];
  const literal = letters.join("").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const before = IS_SPACED.test(letters[0] ?? "") ? `(?<!${SPACED_LETTER})` : "";
  const after = IS_SPACED.test(letters.at(-1) ?? "") ? `(?!${SPACED_LETTER})` : "";
  return {
    phrase,
    pattern: new RegExp(before + (literal.replace(/ +/g, "[ -]+") || "(?!)") + after, "gu"),
    // "WHO" and "US" are not "who" and "us".
    needsCapitals: /^[\p{Lu}.]{2,5}$/u.test(phrase),
  };
}

/** Gives `[start, end, phrase]` for each place in the text that has something on the watchlist. */
export function watchedRanges(text) {
  if (!watched.all.size) return [];
  const whole = fold(text);
  const tests = stateOf(watched.all).tests.filter(({ pattern }) => whole.search(pattern) >= 0);
  if (!tests.length) return [];
  // Folding changes lengths, so each folded unit is traced to where its character began.
  let [folded, origins] = ["", []];
  for (const { 0: character, index } of text.matchAll(/[^]/gu)) {
    folded += fold(character);
    while (origins.length < folded.length) origins.push(index);
  }
  origins.push(text.length);
  return tests.flatMap(({ phrase, pattern, needsCapitals }) =>
    Array.from(folded.matchAll(pattern), (found) => [
      origins[found.index],
      origins[found.index + found[0].length],
      phrase,
    ]).filter(([start, end]) => !needsCapitals || !/\p{Ll}/u.test(text.slice(start, end))),
  );
}

/** Gives the words that say what an event is about, with each name or keyword on a line of its own. */
export function shownWords({ title, keywords, names, place }) {
  return [title, ...keywords, ...names, place ? placeName(place) : ""].join("\n");
}

/** Gives the watchlist's items that any of these events is about. */
export function watchedIn(events) {
  if (!watched.all.size) return [];
  const { found } = stateOf(watched.all);
  for (const event of events) if (!found.has(event)) found.set(event, watchedRanges(shownWords(event)));
  return [...new Set(events.flatMap((event) => found.get(event).map(([, , phrase]) => phrase)))];
}
