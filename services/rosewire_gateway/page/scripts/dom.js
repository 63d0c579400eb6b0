// Building and updating elements. Strings become text nodes and nothing is parsed as markup, so a post stays text.

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}\p{Script=Syriac}\p{Script=Thaana}]/gu;
// These are in Latin letters whatever the language around them.
const NOT_PROSE = /\bRT\b|[@#][\w.-]+|https?:\/\/\S+/g;
// Kept beside the elements, so that `patch` can hand them over.
const listeners = new WeakMap();

function dispatch(event) {
  listeners.get(event.currentTarget)[event.type]?.(event);
}

function listen(element, byType) {
  listeners.set(element, byType);
  for (const type of Object.keys(byType)) element.addEventListener(type, dispatch);
}

/** Sets attributes. `true` gives an empty one, and `false` or nothing removes it. */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : value);
  }
}

function furnish(element, properties, children) {
  const [attributes, byType] = [{}, {}];
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) byType[name.slice(2)] = value;
    else attributes[name] = value;
  }
  setAttributes(element, attributes);
  listen(element, byType);
  return fill(element, children);
}

function nodesOf(children) {
  const present = children.flat(Infinity).filter(Boolean);
  return present.map((child) => (child instanceof Node ? child : new Text(child)));
}

/** Replaces the children. Arrays are flattened, and whatever is falsy is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
  return element;
}

/**
 * Makes the children like these new ones, but keeps each old node that has a counterpart: one with the same
 * `data-key` or else of the same kind. So the focus, a selection, an open menu and the reader's place all last.
 */
export function patch(element, ...children) {
  const kindOf = (node) => `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0]}`;
  const spare = new Map();
  for (const node of [...element.childNodes].reverse()) {
    if (!spare.get(kindOf(node))?.push(node)) spare.set(kindOf(node), [node]);
  }
  const nodes = nodesOf(children).map((fresh) => {
    const old = spare.get(kindOf(fresh))?.pop();
    return old ? update(old, fresh) : fresh;
  });
  for (const unused of spare.values()) unused.forEach((node) => node.remove());
  let next = element.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else element.insertBefore(node, next);
  }
}

function update(old, fresh) {
  if (old instanceof Text) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    // What is unfolded is the reader's choice.
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    // The page's policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else setAttributes(old, { [name]: fresh.getAttribute(name) });
  }
  listen(old, listeners.get(fresh));
  const chosen = fresh.value;
  patch(old, [...fresh.childNodes]);
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
  return old;
}

export function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Gives the direction of most of a text's letters. The browser would go by the first, which may be a mention's. */
function directionOf(text) {
  if (text.search(RIGHT_TO_LEFT) < 0) return "ltr";
  const letters = text.replace(NOT_PROSE, "").replace(/\P{L}/gu, "");
  return letters.replace(RIGHT_TO_LEFT, "").length <= letters.length / 2 ? "rtl" : "ltr";
}

/**
 * Holds strangers' text, in its own direction. The language picks the right forms of Han characters.
 * `content` is what to show, if that is more than the bare text.
 */
export function quoted(tag, attributes, text, content = text) {
  const lang = /[\u3041-\u30fa]/.test(text) ? "ja" : /\p{Script=Han}/u.test(text) ? "zh" : null;
  return html(tag, { dir: directionOf(text), lang, ...attributes }, content);
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** A labelled menu. `choices` maps values to what is shown. */
export function menu(label, choices, chosen, onChoice, attributes = {}) {
  const options = choices.map(([value, text]) => html("option", { value, selected: value === chosen }, text));
  const onchange = ({ target }) => onChoice(target.value);
  return html("select", { "aria-label": label, "data-key": label, onchange, ...attributes }, options);
}

/** Calls `draw` whenever the element gets a new width, which includes when it first appears. */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    if (element.clientWidth !== drawn && (drawn = element.clientWidth)) draw(drawn);
  }).observe(element);
}
