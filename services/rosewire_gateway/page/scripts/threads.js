// The event's rose tree, as threads of conversation that open into finer ones.
import { html, quoted } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import { section } from "./parts.js";

export function threads(nodes) {
  const roots = [];
  const all = nodes.map(([parent, size, words]) => ({ parent, size, words, children: [] }));
  for (const node of all) (all[node.parent]?.children ?? roots).push(node);
  if (!roots.length) return null;
  const total = roots.reduce((sum, { size }) => sum + size, 0) || 1;
  const hint =
    all.length > 1
      ? "Posts grouped by the words they use. Open a group to see the threads within it."
      : "Its posts use much the same words, so they form a single thread.";
  return section("Threads of the conversation", hint, threadList(roots, total, true));
}

function threadList(nodes, total, isOpen) {
  const items = nodes
    .toSorted((a, b) => b.size - a.size)
    .map((node) => html("li", {}, thread(node, total, isOpen)));
  return html("ul", { class: "threads" }, items);
}

function thread(node, total, isOpen) {
  // A group with a single member would only say the same thing twice.
  while (node.children.length === 1) [node] = node.children;
  const label = [
    quoted("bdi", {}, node.words.join(", ") || "Other posts"),
    html("span", { class: "count", title: counted(node.size, "post") }, formatNumber(node.size)),
  ];
  const row = html(node.children.length ? "summary" : "div", { class: "thread" }, label);
  row.style.setProperty("--share", `${(100 * node.size) / total}%`);
  return node.children.length
    ? html("details", { open: isOpen }, row, threadList(node.children, total, false))
    : row;
}
