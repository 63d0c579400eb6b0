// Following a live gateway, for as long as the page is in view. It is called live only while that is known to be so.
import { fill, html } from "./dom.js";
import { MINUTE } from "./format.js";
import { drawPulse, sinceWhen, troublesIn } from "./pulse.js";

const POLL_MS = 2000;
// A server that takes longer than this to answer is said to be away, although the page goes on waiting.
const OVERDUE_MS = 8000;
// The first word of the services takes a moment. After this long without any, the page says so.
const UNKNOWN_FOR_MS = 20_000;
// Deletes and expiry leave no news behind them, so this often the whole catalogue is fetched anew.
const WHOLE_EVERY = MINUTE;

export function showMode(kind, text, troubles = []) {
  const [mode, health] = ["mode", "health"].map((id) => document.getElementById(id));
  mode.className = kind;
  // Screen readers speak each change of these.
  if (mode.textContent !== text) fill(mode, text);
  const said = troubles.join(" ");
  if (health.textContent !== said) fill(health, said && html("p", { class: "column" }, said));
}

export async function follow(source, catalogue, onChange) {
  let [wholeAt, heardAt, knownAt] = [Date.now(), Date.now(), Date.now()];

  function showHeard(pulse) {
    if (!catalogue.hasPulse) return showMode("live", "Live");
    drawPulse(document.getElementById("pulse"), pulse);
    if (pulse) {
      knownAt = Date.now();
      const troubles = troublesIn(pulse);
      showMode(...(troubles.length ? ["lost", "Needs attention", troubles] : ["live", "Live"]));
    } else if (Date.now() - knownAt < UNKNOWN_FOR_MS) showMode("", "Checking…");
    else showMode("lost", "State unknown", [`The services could not be checked ${sinceWhen(knownAt)}.`]);
  }

  function showAway(error) {
    if (catalogue.hasPulse) drawPulse(document.getElementById("pulse"), null);
    const trouble =
      error?.status === 401
        ? "The access token has changed. Reload the page to give the new one."
        : `The server has not answered ${sinceWhen(heardAt)}, so this page may be out of date. It keeps trying.`;
    showMode("lost", "No connection", [trouble]);
  }

  showHeard(null);
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (document.hidden) {
      knownAt = Date.now();
      showMode("", "Checking…");
      continue;
    }
    const overdue = setTimeout(showAway, OVERDUE_MS);
    try {
      const isWhole = Date.now() - wholeAt > WHOLE_EVERY;
      const [answer, pulse] = await Promise.all([
        source.events(isWhole ? null : catalogue.cursor),
        source.pulse(),
      ]);
      catalogue.take(answer, isWhole);
      heardAt = Date.now();
      if (isWhole) wholeAt = heardAt;
      showHeard(pulse);
    } catch (error) {
      // Whoever answers next may be another replica, with other cursors.
      [wholeAt, knownAt] = [0, Date.now()];
      showAway(error);
      continue;
    } finally {
      clearTimeout(overdue);
    }
    onChange();
  }
}
