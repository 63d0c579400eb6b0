// The page of a story, or of one of its events: what is known now, then the timeline, then the posts.
import { titleOf } from "./catalogue.js";
import { copy } from "./clipboard.js";
import { button, html, patch, quoted } from "./dom.js";
import { counted } from "./format.js";
import { failure, newsButton, notice } from "./notices.js";
import { PostList } from "./post-list.js";
import { isMuted, muteStory, unmuteStory } from "./preferences.js";
import { addressOf, leadsAddress, storyAddress } from "./route.js";
import { storyEvents } from "./stories.js";
import { firstReport, headline, latestDevelopment, reportedFigures } from "./story-head.js";
import { StoryLine } from "./story-line.js";
import { eventsOfStory, particulars, related, typicalPosts } from "./story-side.js";

export class StoryPage {
  #source;
  #catalogue;
  #route;
  #backAddress;
  #choices = {};
  // What the sources are asked for. It follows the answers, as an event's id and its typical post can both change.
  #subject;
  #answer = null;
  #error = null;
  #hasJoined = false;
  // The catalogue's entries for the story when it was fetched. The catalogue replaces an entry that may have changed.
  #fetchedFor = [];
  #loads = 0;
  #isLoading = false;
  #posts;
  #line;
  #top = html("header");
  #known = html("div");
  #side = html("aside", { "aria-label": "About it" });
  #content;
  #news = newsButton(() => this.#takeNews());

  constructor(source, catalogue, route, backAddress) {
    [this.#source, this.#catalogue, this.#route, this.#backAddress] = [source, catalogue, route, backAddress];
    this.#subject = { scope: route.scope, id: route.choices.id ?? "", post: route.choices.post };
    this.#posts = new PostList(source);
    this.#line = new StoryLine(this.#posts);
    const lead = html("div", { class: "lead" }, this.#known, this.#line.element);
    const columns = html("div", { class: "columns" }, lead, this.#side);
    this.#content = html("div", { hidden: true }, columns, this.#posts.element);
    this.element = html("article", { class: "event" }, this.#top, this.#news.element, this.#content);
  }

  isAbout({ scope, choices }) {
    const own = this.#route;
    return scope === own.scope && choices.id === own.choices.id && choices.post === own.choices.post;
  }

  get held() {
    return { until: this.#posts.until };
  }

  /** Takes a reader who has followed a link to some of the posts there. Says whether it did. */
  reveal() {
    const isAsked = Boolean(this.#answer && ["find", "from", "thread"].some((name) => this.#choices[name]));
    if (isAsked) this.#posts.reveal();
    return isAsked;
  }

  show(choices, held) {
    const isSameList = ["order", "thread", "from", "find"].every(
      (name) => choices[name] === this.#choices[name],
    );
    if (held || !isSameList) this.#posts.until = (this.#catalogue.live && held?.until) || null;
    this.#choices = choices;
    return this.#load(!this.#answer || this.#isStale());
  }

  async refresh() {
    if (this.#isLoading) return;
    if (this.#error || this.#posts.hasFailed || this.#isStale()) await this.#load(true);
    else this.draw();
  }

  #isStale() {
    const now = storyEvents(this.#answer.asked, this.#catalogue);
    const before = this.#fetchedFor;
    if (!now.length) return this.#catalogue.live;
    return now.length !== before.length || now.some((event, index) => event !== before[index]);
  }

  async #load(isWhole) {
    const turn = ++this.#loads;
    this.#isLoading = true;
    let settle;
    try {
      settle = await this.#fetch(isWhole);
    } catch (error) {
      settle = () => ([this.#answer, this.#error] = [null, error]);
    }
    if (turn !== this.#loads) return;
    this.#isLoading = false;
    settle();
    this.draw();
  }

  /** Fetches what the page shows. Gives the function that takes it, unless a later load has begun by then. */
  async #fetch(isWhole) {
    const [source, catalogue] = [this.#source, this.#catalogue];
    const fetchedFor = this.#answer && storyEvents(this.#answer.asked, catalogue);
    let [answer, failed] = [this.#answer, null];
    try {
      if (isWhole) answer = await source.story(this.#subject);
    } catch (error) {
      // While the server is away, what it last said stays on the page.
      if (!answer || error.status === 404) throw error;
      failed = error;
    }
    const { asked } = answer;
    // A folder that is served may have had another run since the catalogue was fetched.
    if (
      isWhole &&
      !failed &&
      !catalogue.live &&
      JSON.stringify(catalogue.entry(asked.id)) !== JSON.stringify(asked)
    ) {
      catalogue.take(await source.events(), true);
    }
    const subject = { scope: this.#subject.scope, id: asked.id, post: asked.anchor };
    const takePosts = await this.#posts.fetch(subject, this.#eventsOf(answer), this.#choices);
    return () => {
      this.#hasJoined ||= asked.formerIds.includes(this.#subject.id);
      this.#fetchedFor = fetchedFor ?? (catalogue.live ? [] : storyEvents(asked, catalogue));
      [this.#answer, this.#subject, this.#error] = [answer, subject, failed];
      takePosts();
      this.#anchorAddress();
    };
  }

  /** Adds a post to an address that has only an id, so that what is copied from the address bar lasts. */
  #anchorAddress() {
    const { scope, choices } = this.#route;
    if (choices.post || !this.#subject.post || !this.element.isConnected) return;
    this.#route = { scope, choices: { ...choices, post: this.#subject.post } };
    history.replaceState(history.state, "", addressOf(scope, { ...this.#choices, post: this.#subject.post }));
  }

  #eventsOf({ head, details }) {
    const events = details.eventCount > 1 ? storyEvents(head, this.#catalogue) : [];
    return events.length ? events : [head];
  }

  #takeNews() {
    this.#line.takeNewer();
    return this.#posts.takeNewer(this.#choices);
  }

  draw() {
    const back = html("a", { id: "back", href: this.#backAddress }, "← All stories");
    this.#content.hidden = !this.#answer;
    if (!this.#answer) {
      this.#news.offer(null);
      return patch(this.#top, html("nav", {}, back), this.#error && this.#explainAbsence());
    }
    const [catalogue, { head, details }] = [this.#catalogue, this.#answer];
    const [events, story] = [this.#eventsOf(this.#answer), storyEvents(head, catalogue)];
    const isPart = details.eventCount === 1 && story.length > 1;
    if (this.element.isConnected) document.title = `${titleOf(head)} · Rosewire`;
    patch(
      this.#top,
      html("nav", {}, back, this.#actions(story.length ? story : [head])),
      this.#hasJoined &&
        html(
          "p",
          { class: "partial" },
          "The event you asked for turned out to be part of this one, so they are shown together.",
        ),
      isPart && partOf(story, head),
      headline(head, events, details, catalogue),
    );
    patch(this.#known, reportedFigures(details), firstReport(details), latestDevelopment(details));
    patch(
      this.#side,
      particulars(head, events),
      eventsOfStory(story, isPart ? head : null, details, this.#choices),
      typicalPosts(details),
      related(head, catalogue),
    );
    this.#line.draw(head, details);
    this.#posts.draw(head, details, this.#choices);
    const [{ waiting }, { newer }] = [this.#line, this.#posts];
    const news = [waiting && counted(waiting, "new development"), newer && counted(newer, "new post")].filter(
      Boolean,
    );
    this.#news.offer(news.length > 0 && `Show ${news.join(" and ")}`);
  }

  #actions(story) {
    const [catalogue, { brief }] = [this.#catalogue, this.#answer];
    const { scope, id, post } = this.#subject;
    const link = new URL(addressOf(scope, { ...this.#choices, id, post, shown: "" }), location).href;
    return html(
      "div",
      { class: "buttons" },
      button("Copy briefing", () => copy("Briefing", brief), { title: "The whole story, in Markdown" }),
      button("Copy link", () => copy("Link", link)),
      button("Print", () => print(), { class: "when-wide" }),
      isMuted(story, catalogue)
        ? button("Unmute story", () => unmuteStory(story, catalogue))
        : button("Mute story", () => muteStory(story[0], catalogue)),
    );
  }

  #explainAbsence() {
    const { id, post } = this.#subject;
    if (this.#error.status !== 404 && id) return failure(this.#error, () => this.#load(true));
    const other = post && this.#catalogue.entry(id);
    const reason = other
      ? "The link was made from other results. Here its number belongs to an event that may be another: "
      : "The link may be mistyped or belong to other results, or the event may have been left out as too old or too minor.";
    const link = other && quoted("a", { href: leadsAddress(other) }, titleOf(other));
    return notice("This event is not here", html("p", {}, reason, link));
  }
}

function partOf(story, event) {
  const [lead] = story;
  const words = `a story of ${counted(story.length, "event")}`;
  const link = (text) => quoted("a", { href: storyAddress(event) }, text);
  const content =
    lead.id === event.id ? ["This event leads ", link(words)] : [`Part of ${words}: `, link(titleOf(lead))];
  return html("p", { class: "part-of" }, content);
}
