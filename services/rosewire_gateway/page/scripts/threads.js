// An event's threads. Each post is in one, and each opens to its posts.
import { button, html, quoted } from "./dom.js";
import { formatNumber } from "./format.js";
import { section } from "./parts.js";

const OTHER_POSTS = "*";

export const threadName = ([words]) => words[0] ?? OTHER_POSTS;
export const threadLabel = ([words]) => words.join(", ") || "Other posts";

export function threadList({ threads, size }, chosen, onChoice) {
  if (!threads.length) return null;
  const line = (label, count) => [
    quoted("bdi", {}, label),
    html("span", { class: "count" }, formatNumber(count)),
  ];
  function item(thread) {
    const isChosen = threadName(thread) === chosen;
    const onclick = () => onChoice(isChosen ? "" : threadName(thread));
    const row = button(line(threadLabel(thread), thread[1]), onclick, {
      class: "thread",
      "aria-pressed": `${isChosen}`,
    });
    row.style.setProperty("--share", `${(100 * thread[1]) / size}%`);
    return html("li", { "data-key": `thread ${threadName(thread)}` }, row);
  }
  const absent = size - threads.reduce((sum, [, count]) => sum + count, 0);
  const list = html(
    "ul",
    {},
    threads.filter(([, count]) => count > 0).map(item),
    absent > 0 && html("li", { class: "thread absent" }, line("Deleted or not stored", absent)),
  );
  return section(
    "threads",
    "Threads",
    "Posts grouped by a word that they use. Each is in one thread only.",
    list,
  );
}
