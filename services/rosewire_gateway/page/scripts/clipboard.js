// Copying for the reader, and saying what was done.
import { button, fill, html } from "./dom.js";

const TOAST_MS = 5000;
let fading;

/** Says something briefly at the foot of the window. */
export function toast(...content) {
  const element = fill(document.getElementById("toast"), content);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), TOAST_MS);
}

/** Browsers offer the clipboard only to pages from disk, loopback or HTTPS. Elsewhere the reader is given the text. */
export async function copy(name, text) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`${name} copied`);
  } catch {
    const box = html("textarea", { readonly: true, rows: 10, "aria-label": name }, text);
    const dialog = html(
      "dialog",
      { "aria-label": `${name} to copy`, onclose: () => dialog.remove() },
      html("p", {}, "The browser does not let this page copy. The text is selected for you."),
      box,
      button("Close", () => dialog.close()),
    );
    document.body.append(dialog);
    dialog.showModal();
    box.select();
  }
}
