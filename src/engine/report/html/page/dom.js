// Makes elements. Text becomes only text nodes and attribute values here, and never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | undefined>} Attributes */

// Control characters but line ends and tabs, and the marks that reorder text.
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/**
 * Spells out what would not show or would disguise other text, as the text output does.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    if (character === "\r") return "\\r";
    return (code < 0x80 ? "\\x" : "\\u") + code.toString(16).padStart(code < 0x80 ? 2 : 4, "0");
  });
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {string | Attributes} attributes or else its classes
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  const named = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (value !== undefined) element.setAttribute(name, visible(String(value)));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function el(tag, attributes = "", ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {string | Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = "", ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id of an element of page.html */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The text, with each «secret» set apart.
 * @param {string} text
 * @returns {Child[]}
 */
export function marked(text) {
  return text
    .split(/(«secret[^«»]*»)/)
    .map((part, index) => (index % 2 ? el("span", "secret", part) : part));
}

/**
 * A section that is made only once it is opened.
 * @param {string} classes
 * @param {Child[]} heading
 * @param {() => Child[]} content
 */
export function fold(classes, heading, content, isOpen = false) {
  const details = el("details", classes, el("summary", "", heading));
  const make = () => {
    if (details.open && details.children.length === 1) details.append(el("div", "", content()));
  };
  details.open = isOpen;
  details.addEventListener("toggle", make);
  make();
  return details;
}

/**
 * One bar, of parts in proportion.
 * @param {[string, number][]} parts the class and the size of each
 */
export function stackedBar(parts) {
  const bar = el("span", { class: "stack", "aria-hidden": "true" });
  const whole = parts.reduce((sum, [, size]) => sum + size, 0);
  for (const [name, size] of parts.filter(([, size]) => size > 0)) {
    bar.appendChild(el("span", name)).style.flexGrow = String((100 * size) / whole);
  }
  return bar;
}

/**
 * @param {string} label
 * @param {Child} value
 */
export function figure(label, value) {
  return el("div", "figure", el("span", "", label), el("b", "", value));
}

/** @param {string} words why there is nothing to show */
export function nothing(words) {
  return el("p", "nothing", words);
}
