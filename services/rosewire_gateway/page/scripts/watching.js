// Finding the watchlist's names, places and phrases in a text. Each must stand whole, whatever its accents.
import { placeName } from "./format.js";
import { fold, foldedWithPlaces, isWordEdge } from "./matching.js";
import { watched } from "./preferences.js";

// "WHO" and "US" are not "who" and "us".
const CAPITALS = /^[\p{Lu}.]{2,4}$/u;
const states = new WeakMap();

/** Gives the folded phrases, and what has been found of them in events, for the watchlist as it is now. */
function presentState() {
  const phrases = watched.all;
  if (!states.has(phrases)) {
    states.set(phrases, {
      words: Array.from(phrases, (phrase) => [phrase, fold(phrase)]),
      found: new WeakMap(),
    });
  }
  return states.get(phrases);
}

/** Gives `[start, end, phrase]` for each place in the text that has something on the watchlist. */
export function watchedRanges(text) {
  if (!watched.all.size) return [];
  const folded = fold(text);
  const present = presentState().words.filter(([, word]) => folded.includes(word));
  if (!present.length) return [];
  const { rangesOf } = foldedWithPlaces(text);
  return present.flatMap(([phrase, word]) =>
    rangesOf(word)
      .filter((range) => range.every((place) => isWordEdge(text, place)))
      .filter((range) => !CAPITALS.test(phrase) || CAPITALS.test(text.slice(...range)))
      .map((range) => [...range, phrase]),
  );
}

/** Gives the words that say what an event is about, with each name or keyword on a line of its own. */
export function shownWords({ title, keywords, names, place }) {
  return [title, ...keywords, ...names, place ? placeName(place) : ""].join("\n");
}

/** Gives the watchlist's items that any of these events is about. */
export function watchedIn(events) {
  if (!watched.all.size) return [];
  const { found } = presentState();
  for (const event of events) if (!found.has(event)) found.set(event, watchedRanges(shownWords(event)));
  return [...new Set(events.flatMap((event) => found.get(event).map(([, , phrase]) => phrase)))];
}
