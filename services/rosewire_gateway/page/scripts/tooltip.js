// The card that follows the pointer over a plot.
import { fill, html } from "./dom.js";

const GAP = 14;

export function tooltip() {
  const element = html("div", { class: "tooltip", hidden: true });
  const hide = () => (element.hidden = true);
  const show = (x, y, ...content) => {
    fill(element, content).hidden = false;
    const room = element.parentElement.clientWidth - element.offsetWidth;
    element.style.left = `${Math.max(x + GAP <= room ? x + GAP : x - GAP - element.offsetWidth, 0)}px`;
    element.style.top = `${y + GAP}px`;
  };
  return { element, show, hide };
}

export function pointerPlace(pointer, element) {
  const { left, top } = element.getBoundingClientRect();
  return [pointer.clientX - left, pointer.clientY - top];
}
