// A story's timeline: its posts over time, and each development with the post that first said it.
import { isTimed } from "./catalogue.js";
import { button, html, patch } from "./dom.js";
import { counted, formatNumber } from "./format.js";
import { postParts } from "./posts.js";
import { describeStep, volumeChart } from "./volume-chart.js";

// The end of a longer one is out of sight.
export const LONG_TIMELINE = 5;

export class StoryLine {
  /** The number of developments that have come since the list was drawn. */
  waiting = 0;
  // The ids of the posts of those that are listed.
  #listed = new Set();
  #head = html("header");
  #hint = html("p", { class: "hint" });
  #list = html("div");
  #chart;
  #posts;

  /** `posts` is the page's `PostList`, to which the timeline leads. */
  constructor(posts) {
    this.#posts = posts;
    this.#chart = volumeChart(focusDevelopment, (position) => posts.jump(position));
    this.element = html(
      "section",
      { class: "timeline" },
      this.#head,
      this.#hint,
      this.#chart.element,
      this.#list,
    );
  }

  /** Makes the next drawing list the developments that have been waiting. */
  takeNewer() {
    this.#listed.clear();
  }

  draw(head, { developments, developmentCount, volume }) {
    if (!this.#listed.size) this.#listed = new Set(developments.map(({ post }) => post[0]));
    // They are numbered from the first, also where only the latest are at hand.
    const skipped = developmentCount - developments.length;
    const listed = developments
      .filter(({ post }) => this.#listed.has(post[0]))
      .map((development, index) => ({ ...development, number: skipped + index + 1 }));
    this.waiting = developments.length - listed.length;
    patch(
      this.#head,
      html("h2", {}, "Timeline"),
      listed.length > LONG_TIMELINE && [
        button("To the latest", () => focusDevelopment(listed.at(-1).number), { class: "plain" }),
        button("To the posts", () => this.#posts.reveal(), { class: "plain" }),
      ],
    );
    patch(
      this.#hint,
      volume && describeStep(volume, isTimed(head)),
      volume && html("span", { class: "on-screen" }, " Choose one for its posts."),
      developmentCount ? " Numbers mark the developments below." : " No developments have been picked out.",
    );
    this.#chart.element.hidden = !volume;
    if (volume) this.#chart.show(volume, isTimed(head), listed);
    const partial = `Only the latest ${formatNumber(listed.length)} of ${counted(developmentCount, "development")} are shown.`;
    const items = listed.map((development) => this.#item(development));
    patch(
      this.#list,
      skipped > 0 && html("p", { class: "partial" }, partial),
      html("ol", { class: "story" }, items),
    );
  }

  #item({ number, post, support, position }) {
    const notes = support > 1 && html("span", {}, `said in ${formatNumber(support)}+ posts`);
    const actions = position !== null && button("Posts from here", () => this.#posts.jump(position));
    return html(
      "li",
      { id: `development-${number}`, "data-key": `development ${post[0]}`, tabindex: -1, "data-stop": true },
      html("span", { class: "number" }, formatNumber(number)),
      postParts(post, { notes, actions }),
    );
  }
}

function focusDevelopment(number) {
  document.getElementById(`development-${number}`).focus();
}
