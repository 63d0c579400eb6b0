// Moving a map by mouse, fingers and keys.
import { pointerPlace } from "./tooltip.js";

// A press that moves less than this is a click.
const WORLD_CLICK_PIXELS = 5;
const WORLD_KEY_PIXELS = 60;
// A wheel has no end to its turn, so a pause stands for one.
const WHEEL_PAUSE_MS = 250;
const WORLD_KEYS = new Map([
  ["ArrowLeft", (view) => view.dragged(WORLD_KEY_PIXELS, 0)],
  ["ArrowRight", (view) => view.dragged(-WORLD_KEY_PIXELS, 0)],
  ["ArrowUp", (view) => view.dragged(0, WORLD_KEY_PIXELS)],
  ["ArrowDown", (view) => view.dragged(0, -WORLD_KEY_PIXELS)],
  ["+", (view) => view.zoomed(2)],
  ["=", (view) => view.zoomed(2)],
  ["-", (view) => view.zoomed(1 / 2)],
  ["0", (view) => view.zoomed(0)],
]);

/** Calls `move` with a function from the view to the next one, and `settle` when a gesture is over. */
export function listenForGestures(surface, move, settle) {
  const pointers = new Map();
  let travelled = 0;
  let wheelTimer;

  surface.addEventListener("pointerdown", (pointer) => {
    if (pointer.button !== 0) return;
    if (pointer.isPrimary) pointers.clear();
    if (!pointers.size) travelled = 0;
    pointers.set(pointer.pointerId, pointerPlace(pointer, surface));
  });
  surface.addEventListener("pointermove", (pointer) => {
    if (!pointers.has(pointer.pointerId) || !pointer.buttons) return;
    const [[oldX, oldY], [x, y]] = [pointers.get(pointer.pointerId), pointerPlace(pointer, surface)];
    const other = [...pointers].find(([id]) => id !== pointer.pointerId)?.[1];
    pointers.set(pointer.pointerId, [x, y]);
    travelled += Math.hypot(x - oldX, y - oldY);
    if (travelled < WORLD_CLICK_PIXELS) return;
    // Captured only now, as a captured pointer clicks nothing inside the surface.
    surface.setPointerCapture(pointer.pointerId);
    if (!other) return move((view) => view.dragged(x - oldX, y - oldY));
    const apart = (fromX, fromY) => Math.hypot(fromX - other[0], fromY - other[1]) || 1;
    move((view) => view.zoomed(apart(x, y) / apart(oldX, oldY), ...other));
  });
  for (const ending of ["pointerup", "pointercancel"]) {
    surface.addEventListener(ending, ({ pointerId }) => {
      if (pointers.delete(pointerId) && !pointers.size && travelled >= WORLD_CLICK_PIXELS) settle();
    });
  }
  surface.addEventListener("dragstart", (drag) => drag.preventDefault());
  surface.addEventListener("dblclick", (click) => {
    move((view) => view.zoomed(2, ...pointerPlace(click, surface)));
    settle();
  });
  // A bare wheel scrolls the page. A pinch on a trackpad comes as a wheel with Ctrl.
  surface.addEventListener("wheel", (wheel) => {
    if (!wheel.ctrlKey && !wheel.metaKey) return;
    wheel.preventDefault();
    const factor = Math.exp(-Math.max(Math.min(wheel.deltaY, 40), -40) / 100);
    move((view) => view.zoomed(factor, ...pointerPlace(wheel, surface)));
    clearTimeout(wheelTimer);
    wheelTimer = setTimeout(settle, WHEEL_PAUSE_MS);
  });
  surface.addEventListener("keydown", (press) => {
    if (!WORLD_KEYS.has(press.key) || press.ctrlKey || press.metaKey || press.altKey) return;
    press.preventDefault();
    press.stopPropagation();
    move(WORLD_KEYS.get(press.key));
    settle();
  });
}
