// Following a live gateway, for as long as the page is in view.
import { fill } from "./dom.js";
import { MINUTE, formatClock } from "./format.js";
import { drawPulse } from "./pulse.js";

const POLL_MS = 2000;
// Deletes and expiry leave no news behind them, so this often the whole catalogue is fetched anew.
const WHOLE_EVERY = MINUTE;

export function showMode(kind, text) {
  const mode = document.getElementById("mode");
  mode.className = kind;
  if (mode.textContent !== text) fill(mode, text);
}

export async function follow(source, catalogue, onChange) {
  const showPulse = (pulse) => catalogue.hasPulse && drawPulse(document.getElementById("pulse"), pulse);
  let [wholeAt, heardAt] = [Date.now(), Date.now()];
  showMode("live", "Live");
  showPulse(null);
  for (;;) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (document.hidden) continue;
    try {
      const isWhole = Date.now() - wholeAt > WHOLE_EVERY;
      const [answer, pulse] = await Promise.all([
        source.events(isWhole ? null : catalogue.cursor),
        source.pulse(),
      ]);
      catalogue.take(answer, isWhole);
      heardAt = Date.now();
      if (isWhole) wholeAt = heardAt;
      showMode("live", "Live");
      showPulse(pulse);
    } catch (error) {
      // Whoever answers next may be another replica, with other cursors.
      wholeAt = 0;
      showMode(
        "lost",
        error.status === 401
          ? "The token has changed: reload"
          : `No connection since ${formatClock(heardAt)}. Retrying`,
      );
      showPulse(null);
      continue;
    }
    onChange();
  }
}
