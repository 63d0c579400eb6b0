// Addresses. They hold all that the reader has chosen, after the #, so they work in a report opened from disk too.

const SCOPES = { "#/story": "story", "#/event": "event" };

export function addressOf(scope, choices = {}) {
  const query = `${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`;
  return `#/${scope}${query && "?"}${query}`;
}

export function overviewAddress(choices) {
  return addressOf("", choices);
}

// With the id goes one of the event's posts, which still finds the happening after a run that numbers events anew.
export function eventAddress({ id, anchor }, choices) {
  return addressOf("event", { id, post: anchor, ...choices });
}

export function storyAddress({ id, anchor }, choices) {
  return addressOf("story", { id, post: anchor, ...choices });
}

/** Gives the address of the event's story if it leads that, and otherwise its own. */
export function leadsAddress(event) {
  return (event.lead === event.id ? storyAddress : eventAddress)(event);
}

/** The scope is "story", "event" or, for the overview, empty. */
export function currentRoute() {
  const [path, ...query] = location.hash.split("?");
  return { scope: SCOPES[path] ?? "", choices: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

/** Changes some choices of the present view. Back undoes that, unless it `amends` the last step. */
export function choose(changed, { amends = false } = {}) {
  const { scope, choices } = currentRoute();
  const address = addressOf(scope, { ...choices, ...changed });
  const isStep = !amends && address !== addressOf(scope, choices);
  history[isStep ? "pushState" : "replaceState"](history.state, "", address);
  return chosen();
}

let chosen = async () => {};

/** Names the function that draws the view after `choose`, which gives its promise. */
export function onChoice(draw) {
  chosen = draw;
}

/** Reads a choice that counts rows. A mistyped address gives the least. */
export function countIn(choice, least, most) {
  return Math.min(Math.max(Number.parseInt(choice, 10) || 0, least), most);
}
