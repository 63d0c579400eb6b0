// Where the reader was at each address, to come back to after Back, Esc or a reload.
import { storedList } from "./storage.js";

const PLACES_KEPT = 50;
const places = storedList("sessionStorage", "rosewire-places");
const ROWS = "main li[data-key]";

const rowWith = (key) => [...document.querySelectorAll(ROWS)].find(({ dataset }) => dataset.key === key);

/** `held` is what the view needs to list the same rows again. */
export function rememberPlace(address, held) {
  // A row marks the place better than a distance, as what is above it may have changed by then.
  const row = [...document.querySelectorAll(ROWS)].find((each) => {
    const { top, height } = each.getBoundingClientRect();
    return height > 0 && top >= 0 && top < innerHeight && !each.closest("aside");
  });
  const place = {
    address,
    held,
    top: scrollY,
    row: row && scrollY > 0 && [row.dataset.key, row.getBoundingClientRect().top],
    focused: document.activeElement.closest(ROWS)?.dataset.key,
  };
  places.write([place, ...places.read().filter((each) => each.address !== address)].slice(0, PLACES_KEPT));
}

export function placeAt(address) {
  return places.read().find((each) => each.address === address);
}

export function returnTo({ top, row, focused }) {
  const marker = row && rowWith(row[0]);
  scrollTo(0, marker ? scrollY + marker.getBoundingClientRect().top - row[1] : top);
  rowWith(focused)?.querySelector("a")?.focus({ preventScroll: true });
}
