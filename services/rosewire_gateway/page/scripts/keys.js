// Keyboard shortcuts.

export function onShortcut(press) {
  if (press.ctrlKey || press.metaKey || press.altKey || press.isComposing) return;
  const isTyping = press.target.matches("input, select");
  if (press.target.id === "search" && press.key === "Enter") moveFocus(1);
  else if (isTyping) return;
  else if (press.key === "j" || press.key === "k") moveFocus(press.key === "j" ? 1 : -1);
  else if (press.key === "/" && document.getElementById("search")) document.getElementById("search").select();
  else if (press.key === "Escape") document.getElementById("back")?.click();
  else return;
  press.preventDefault();
}

function moveFocus(by) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  stops[Math.max(stops.indexOf(document.activeElement) + by, 0)]?.focus();
}
