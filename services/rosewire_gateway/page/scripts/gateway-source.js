// Answers from the gateway. A failure is an Error with the HTTP status, or with none if nothing answered.
import { noteSpellings } from "./matching.js";

const TOKEN_KEY = "rosewire-token";
const PATIENCE_MS = 20_000;

export function rememberToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function hasToken() {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

async function ask(name, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));
  const response = await fetch(`api/${name}?${query}`, {
    headers: hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(TOKEN_KEY)}` } : {},
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

export const gatewaySource = {
  events: (since) => ask("events", { since }),
  story: (subject) => ask("story", subject),
  posts: (subject, wanted) => ask("posts", { ...subject, ...wanted }),
  search: async (q, stream, category) => noteSpellings(q, await ask("search", { q, stream, category })),
  searchPosts: async (id, q, page) => noteSpellings(q, await ask("search-posts", { id, q, page })),
  pulse: () => ask("pulse"),
};
