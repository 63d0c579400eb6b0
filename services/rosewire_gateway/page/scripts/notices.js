// What is shown where there is nothing else to show.
import { button, html } from "./dom.js";
import { hasToken, rememberToken } from "./gateway-source.js";

export function notice(heading, ...content) {
  return html("div", { class: "notice" }, html("h2", { tabindex: -1 }, heading), content);
}

export function explanation(error) {
  return error.status ? `The server says: ${error.message}` : "The server is not answering.";
}

export function failure(error, retry) {
  if (error.status === 401) return tokenForm(retry);
  return notice("This could not be loaded", html("p", {}, explanation(error)), button("Try again", retry));
}

function tokenForm(retry) {
  const input = html("input", {
    type: "password",
    "aria-label": "Access token",
    autocomplete: "current-password",
    pattern: "[ -~]+",
    required: true,
  });
  const onsubmit = (submission) => {
    submission.preventDefault();
    rememberToken(input.value.trim());
    retry();
  };
  queueMicrotask(() => input.focus());
  return notice(
    "This dashboard needs its access token",
    html("p", {}, "Whoever runs it can give you the token. It is kept until you close this tab."),
    html("form", { onsubmit }, input, html("button", { class: "primary" }, "Open")),
    hasToken() && html("p", { class: "problem", role: "alert" }, "That token was not accepted."),
  );
}

/** A button that floats over the page and offers the rows that have come since a list was drawn. */
export function newsButton(onclick) {
  const element = button("", onclick, { class: "primary news", hidden: true });
  const offer = (text) => {
    element.hidden = !text;
    element.textContent = text || "";
  };
  return { element: html("div", { "aria-live": "polite" }, element), offer };
}
