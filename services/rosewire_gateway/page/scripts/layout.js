// Placing points on a plane so that related ones lie together: all repel, and links are springs.

const ROUNDS = 300;
const SEPARATING_ROUNDS = 12;
// Stiffer springs make tighter groups, with more room between them.
const STIFFNESS = 5;
// Keeps loners from drifting off, and with them the scale of the whole map.
const GRAVITY = 0.15;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** `links` are `[first, second, strength]`. The same input gives the same `[xs, ys]`. */
export function layOut(count, links) {
  const spiral = (turn) =>
    Float64Array.from({ length: count }, (_, i) => Math.sqrt(i + 1) * turn(i * GOLDEN_ANGLE));
  const [xs, ys] = [spiral(Math.cos), spiral(Math.sin)];
  const [forcesX, forcesY] = [new Float64Array(count), new Float64Array(count)];

  function push(i, j, force) {
    const dx = (xs[i] - xs[j]) * force;
    const dy = (ys[i] - ys[j]) * force;
    forcesX[i] += dx;
    forcesY[i] += dy;
    forcesX[j] -= dx;
    forcesY[j] -= dy;
  }

  for (let round = 0; round < ROUNDS; round++) {
    for (const [i, j, strength] of links) push(i, j, -STIFFNESS * strength);
    // Softened at close range, so that groups can pass through one another on their way.
    for (let i = 0; i < count; i++) {
      for (let j = 0; j < i; j++) push(i, j, 1 / (1 + (xs[i] - xs[j]) ** 2 + (ys[i] - ys[j]) ** 2));
    }
    const longestStep = 3 * (1 - round / ROUNDS) ** 2;
    for (let i = 0; i < count; i++) {
      const [dx, dy] = [forcesX[i] - GRAVITY * xs[i], forcesY[i] - GRAVITY * ys[i]];
      const pace = Math.min(longestStep / Math.hypot(dx, dy), 0.5);
      xs[i] += pace * dx;
      ys[i] += pace * dy;
    }
    forcesX.fill(0);
    forcesY.fill(0);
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
