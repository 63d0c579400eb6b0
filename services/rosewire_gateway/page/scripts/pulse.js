// The state of a live system: how fast posts come in, whether each step keeps up, and what is wrong.
import { fill, html } from "./dom.js";
import { formatClock, formatDate, formatMoment, formatNumber } from "./format.js";

const STEP_NAMES = {
  tokenizer: "Reading",
  lda: "Sifting",
  mvbrt: "Grouping",
  transr: "Comparing",
  clusterer: "Events",
  detector: "Developments",
  gateway: "This page",
  alerts: "Alerts",
};
const TROUBLES = { starting: "starting", stalled: "stuck", down: "stopped", refusing: "refusing input" };
const stepList = new Intl.ListFormat("en-GB");

export function sinceWhen(time) {
  return `since ${(formatDate(time) === formatDate(Date.now()) ? formatClock : formatMoment)(time)}`;
}

/** Says in sentences what keeps the system from working as it should. */
export function troublesIn({ services, cutOffSince }) {
  if (cutOffSince) {
    return [`Kafka has been out of reach ${sinceWhen(cutOffSince)}. No new posts or events are coming in.`];
  }
  return Object.keys(TROUBLES).flatMap((kind) => {
    const troubled = services.filter(([, health]) => health === kind);
    if (!troubled.length) return [];
    const names = stepList.format(troubled.map(([service]) => service));
    const [subject, is, has] = troubled.length > 1 ? ["services", "are", "have"] : ["service", "is", "has"];
    if (kind === "refusing") return `The ${names} ${subject} ${is} refusing input: ${troubled[0][3]}.`;
    const heard = troubled.map(([, , , , heardAt]) => heardAt).filter(Boolean);
    const state = { starting: `${is} starting`, stalled: `${is} stuck`, down: `${is} stopped or frozen` }[
      kind
    ];
    const silence = heard.length ? `, and ${has} done nothing ${sinceWhen(Math.min(...heard))}` : "";
    return `The ${names} ${subject} ${state}${silence}.`;
  });
}

export function drawPulse(strip, pulse) {
  strip.hidden = false;
  const content = pulse?.services.length
    ? [
        html("span", { class: "rate" }, inputRate(pulse.rate)),
        html("span", {}, "Batches waiting:"),
        pulse.services.map(stepState),
      ]
    : html("span", {}, "Waiting for word from the system…");
  fill(strip.firstElementChild, content);
}

function inputRate(rate) {
  if (rate === null) return "Counting posts…";
  if (rate === 0) return "No posts coming in";
  return rate < 2
    ? `About ${Math.ceil(rate * 60)} posts a minute`
    : `About ${formatNumber(Math.round(rate))} posts a second`;
}

function stepState([service, health, lag, reason]) {
  const trouble = TROUBLES[health] ? `, ${TROUBLES[health]}` : "";
  const title = `The ${service} service is ${health}${reason ? `: ${reason}` : ""}. Its lag is ${formatNumber(lag)} records.`;
  return html(
    "span",
    { class: `step ${health === "refusing" ? "stalled" : health}`, title },
    `${STEP_NAMES[service] ?? service} `,
    html("b", {}, formatNumber(lag) + trouble),
  );
}
