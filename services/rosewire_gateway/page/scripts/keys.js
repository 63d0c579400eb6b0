// Keyboard shortcuts.

export function onShortcut(press) {
  if (press.ctrlKey || press.metaKey || press.altKey || press.isComposing) return;
  if (press.target.closest("input, select, dialog")) return;
  const search = document.querySelector("main [type=search]");
  if (press.key === "j" || press.key === "k") moveFocus(press.key === "j" ? 1 : -1);
  else if (press.key === "/" && search) search.select();
  else if (press.key === "Escape") document.getElementById("back")?.click();
  else return;
  press.preventDefault();
}

function moveFocus(by) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  stops[Math.max(stops.indexOf(document.activeElement) + by, 0)]?.focus();
}
