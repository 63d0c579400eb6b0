// How alike two events are in wording: the cosine of their embeddings.
import { fold } from "./matching.js";

// Unrelated events have cosines of about ±0.1, so a low one counts only if they also share a keyword.
const SURE_COSINE = 0.45;
const LIKELY_COSINE = 0.18;
const MOST_RELATED = 5;
const unitVectors = new WeakMap();

function unitVector(event) {
  if (!unitVectors.has(event)) {
    const bytes = atob(event.direction);
    const vector = new Float32Array(bytes.length);
    for (let index = 0; index < bytes.length; index++) vector[index] = (bytes.charCodeAt(index) << 24) >> 24;
    const length = Math.hypot(...vector) || 1;
    unitVectors.set(
      event,
      vector.map((value) => value / length),
    );
  }
  return unitVectors.get(event);
}

function cosineOf(first, second) {
  const [a, b] = [unitVector(first), unitVector(second)];
  let sum = 0;
  if (a.length === b.length) for (let index = 0; index < a.length; index++) sum += a[index] * b[index];
  return sum;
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
