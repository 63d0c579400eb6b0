// Building elements. Strings become text nodes and nothing is parsed as markup, so a post stays text.

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace the children. Arrays are flattened, and whatever is falsy is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Strangers' text, in its own direction. The language picks the right forms of Han characters. */
export function quoted(tag, attributes, text) {
  const lang = /[\u3041-\u30fa]/.test(text) ? "ja" : /\p{Script=Han}/u.test(text) ? "zh" : null;
  return html(tag, { dir: "auto", lang, ...attributes }, text);
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** A labelled menu. `choices` maps values to what is shown. */
export function menu(label, choices, chosen, onChoice) {
  const options = choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  return html("select", { "aria-label": label, onchange: ({ target }) => onChoice(target.value) }, options);
}

/** Call `draw` whenever the element gets a new width, which includes when it first appears. */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    if (element.clientWidth && element.clientWidth !== drawn) draw((drawn = element.clientWidth));
  }).observe(element);
}
