// How alike two events are: the cosine of their embeddings.
import { fold } from "./matching.js";

// Unrelated events have cosines of about ±0.1, so a low one counts only if they also share a keyword.
const SURE_COSINE = 0.45;
const LIKELY_COSINE = 0.18;
const MOST_RELATED = 5;
const vectors = new WeakMap();

function vectorOf(event) {
  if (!vectors.has(event)) {
    const bytes = atob(event.direction);
    const vector = new Int8Array(2 * bytes.length);
    for (let axis = 0; axis < vector.length; axis++) {
      vector[axis] = (bytes.charCodeAt(axis >> 1) << (axis % 2 ? 28 : 24)) >> 28;
    }
    vectors.set(event, vector);
  }
  return vectors.get(event);
}

// An event from version 0.1.0 has only the first axes, so it is compared on those alone.
function cosineOf(first, second) {
  const [a, b] = [vectorOf(first), vectorOf(second)];
  let [product, squareA, squareB] = [0, 0, 0];
  for (let axis = Math.min(a.length, b.length) - 1; axis >= 0; axis--) {
    product += a[axis] * b[axis];
    squareA += a[axis] * a[axis];
    squareB += b[axis] * b[axis];
  }
  return product / (Math.sqrt(squareA * squareB) || 1);
}

/** Their cosine if they are related, or else 0. */
export function relatedness(first, second) {
  const cosine = first.id === second.id ? 0 : cosineOf(first, second);
  if (cosine < LIKELY_COSINE) return 0;
  const words = new Set(first.keywords.map(fold));
  return cosine >= SURE_COSINE || second.keywords.some((word) => words.has(fold(word))) ? cosine : 0;
}

export function relatedEvents(event, others) {
  return Array.from(others, (other) => [other, relatedness(event, other)])
    .filter(([, cosine]) => cosine > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_RELATED)
    .map(([other]) => other);
}
