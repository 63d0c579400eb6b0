// What the reader watches and has muted. It stays in this browser, and holds nothing of a post but its author.
import { storedList } from "./storage.js";

let changed = () => {};

class Choices {
  #stored;
  #items;

  constructor(key) {
    this.#stored = storedList("localStorage", key);
    this.#load();
    // Another tab has changed them.
    addEventListener("storage", (change) => {
      if (change.key !== key && change.key !== null) return;
      this.#load();
      changed();
    });
  }

  #load() {
    this.#items = new Set(this.#stored.read().filter((item) => typeof item === "string"));
  }

  /** The set is replaced at each change, so it can stand for this state of the choices. */
  get all() {
    return this.#items;
  }

  has(item) {
    return this.#items.has(item);
  }

  add(...items) {
    this.#save([...this.#items, ...items]);
  }

  remove(...items) {
    this.#save([...this.#items].filter((item) => !items.includes(item)));
  }

  #save(items) {
    this.#stored.write(items);
    this.#load();
    changed();
  }
}

export const watched = new Choices("rosewire-watchlist");
export const mutedAuthors = new Choices("rosewire-muted-authors");
const mutedEvents = new Choices("rosewire-muted-stories");

export function onPreferences(redraw) {
  changed = redraw;
}

// Every run has an event "e1", so an id alone would mute a story of some other run too.
function muteKey({ id, detectTime, anchor }, { live }) {
  return `${id} ${detectTime ?? (live ? "" : anchor)}`;
}

/** A story stays muted when another of its events takes the lead. */
export function isMuted(events, catalogue) {
  return mutedEvents.all.size > 0 && events.some((event) => mutedEvents.has(muteKey(event, catalogue)));
}

export function muteStory(lead, catalogue) {
  mutedEvents.add(muteKey(lead, catalogue));
}

export function unmuteStory(events, catalogue) {
  mutedEvents.remove(...events.map((event) => muteKey(event, catalogue)));
}
