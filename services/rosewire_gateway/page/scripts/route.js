// Addresses. They live after the #, so they work in a report opened from disk too.

export function eventAddress(id) {
  return `#/event?${new URLSearchParams({ id })}`;
}

export function overviewAddress(choices = {}) {
  const query = new URLSearchParams(Object.entries(choices).filter(([, value]) => value));
  return query.size ? `#/?${query}` : "#/";
}

export function currentRoute() {
  const [path, ...query] = location.hash.split("?");
  return { isEvent: path === "#/event", choices: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}
