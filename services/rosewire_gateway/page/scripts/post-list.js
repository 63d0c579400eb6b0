// All of an event's posts, a page at a time.
import { button, fill, html, menu } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import { explanation } from "./notices.js";
import { postItem } from "./parts.js";

export function postList(source, event) {
  const list = html("ol", { class: "posts" });
  const [partial, problem] = [
    html("p", { class: "partial" }),
    html("p", { class: "problem", role: "alert" }),
  ];
  const more = button("Show more posts", () => load(), { class: "more", hidden: true });
  let place = { order: "oldest", page: null };

  async function load() {
    const asked = (place = { ...place });
    try {
      const { rows, next, held } = await source.posts(event.id, asked.order, asked.page);
      if (asked !== place) return;
      if (asked.page === null) fill(list);
      list.append(...rows.map(postItem));
      place.page = next;
      more.hidden = !next;
      fill(problem);
      if (held != null) {
        fill(
          partial,
          `To stay small, this report holds only the first ${formatNumber(held)} of this event's ${counted(event.size, "post")}. `,
          html("code", {}, "rosewire serve"),
          " shows them all.",
        );
      } else {
        fill(
          partial,
          !list.children.length &&
            "None of its posts is stored. They may have been deleted, or be too old to keep.",
        );
      }
    } catch (error) {
      fill(problem, explanation(error));
      more.hidden = false;
    }
  }

  function reorder(order) {
    place = { order, page: null };
    load();
  }

  load();
  const orders = menu(
    "Order of posts",
    [
      ["oldest", "Oldest first"],
      ["newest", "Newest first"],
    ],
    "oldest",
    reorder,
  );
  return html(
    "section",
    { class: "all-posts" },
    html("header", {}, html("h2", {}, "All posts"), orders),
    partial,
    list,
    problem,
    more,
  );
}
