// Placing points on a plane so that alike ones lie together: the gradient of t-SNE (van der Maaten and
// Hinton), with affinities straight from the cosines, so that an event like no other is pulled by none.

const ROUNDS = 250;
const SEPARATING_ROUNDS = 12;
// Higher keeps only the closest pairs together.
const SHARPNESS = 2;
// Keeps loners from drifting off, and with them the scale of the whole map.
const GRAVITY = 0.02;
const MOMENTUM = 0.8;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** `links` are `[first, second, cosine]`. The same input gives the same `[xs, ys]`. */
export function layOut(count, links) {
  const spiral = (turn) =>
    Float64Array.from({ length: count }, (_, i) => 0.1 * Math.sqrt(i + 1) * turn(i * GOLDEN_ANGLE));
  const [xs, ys] = [spiral(Math.cos), spiral(Math.sin)];
  const [speedsX, speedsY] = [new Float64Array(count), new Float64Array(count)];
  const totals = new Float64Array(count);
  for (const [i, j, cosine] of links) for (const end of [i, j]) totals[end] += cosine ** SHARPNESS;

  function push(i, j, force) {
    const [dx, dy] = [(xs[i] - xs[j]) * force, (ys[i] - ys[j]) * force];
    speedsX[i] += dx;
    speedsY[i] += dy;
    speedsX[j] -= dx;
    speedsY[j] -= dy;
  }
  const nearness = (i, j) => 1 / (1 + (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2);

  for (let round = 0; round < ROUNDS; round++) {
    // Groups gather first, while nothing stands in their way.
    const repulsion = Math.min((2 * round) / ROUNDS, 1) * 0.5;
    for (const [i, j, cosine] of links) {
      push(i, j, (-0.5 * nearness(i, j) * cosine ** SHARPNESS) / Math.max(totals[i], totals[j], 0.1));
    }
    for (let i = 0; i < count; i++) for (let j = 0; j < i; j++) push(i, j, repulsion * nearness(i, j) ** 2);
    const pace = 0.5 * (1 - round / ROUNDS);
    for (let i = 0; i < count; i++) {
      speedsX[i] = MOMENTUM * (speedsX[i] - GRAVITY * repulsion * xs[i]);
      speedsY[i] = MOMENTUM * (speedsY[i] - GRAVITY * repulsion * ys[i]);
      xs[i] += pace * speedsX[i];
      ys[i] += pace * speedsY[i];
    }
  }
  return [xs, ys];
}

/** Nudge dots, each `{ x, y, radius }`, until about `gap` lies between any two. */
export function separate(dots, gap) {
  for (let round = 0; round < SEPARATING_ROUNDS; round++) {
    dots.forEach((a, i) => {
      for (let j = 0; j < i; j++) {
        const b = dots[j];
        // Dots in the very same place still need a direction to part in.
        const [dx, dy] = [a.x - b.x + 0.01 * Math.cos(i), a.y - b.y + 0.01 * Math.sin(i)];
        const share = ((a.radius + b.radius + gap) / Math.sqrt(dx * dx + dy * dy) - 1) / 2;
        if (share > 0)
          [a.x, a.y, b.x, b.y] = [a.x + share * dx, a.y + share * dy, b.x - share * dx, b.y - share * dy];
      }
    });
  }
}
