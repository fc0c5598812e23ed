// Long lists, of which the browser gets only as much as the reader comes to.
import { el } from "./dom.js";
import { number } from "./words.js";

const SPARE_ROWS = 15;
const CARDS_AT_A_TIME = 10;

/**
 * Rows of the height `--row`. Only those near the window exist, and they stay while they are near
 * it, so that one can have the focus.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} makeRow
 */
export function rowList(items, makeRow) {
  const list = el("div", "rows");
  let first = 0;
  let end = 0;
  const draw = () => {
    const height = Number.parseFloat(getComputedStyle(document.body).getPropertyValue("--row"));
    const above = Math.floor(-list.getBoundingClientRect().top / height);
    /** @param {number} index */
    const within = (index) => Math.max(0, Math.min(items.length, index));
    const from = within(above - SPARE_ROWS);
    const to = within(above + Math.ceil(innerHeight / height) + SPARE_ROWS);
    if (from >= end || to <= first) {
      list.replaceChildren();
      first = end = from;
    }
    for (; first < from; first++) list.firstChild?.remove();
    for (; end > to; end--) list.lastChild?.remove();
    while (first > from) list.prepend(makeRow(items[--first]));
    while (end < to) list.append(makeRow(items[end++]));
    list.style.paddingTop = `${first * height}px`;
    list.style.height = `${items.length * height}px`;
  };
  const listening = new AbortController();
  for (const type of ["scroll", "resize", "focusin"]) {
    const follow = () => {
      if (!list.isConnected) listening.abort();
      else if (list.offsetParent) draw();
    };
    addEventListener(type, follow, { signal: listening.signal });
  }
  draw();
  return list;
}

/**
 * Cards of any height. More are added as the last comes near the window.
 * @template T
 * @param {T[]} items
 * @param {(item: T, index: number) => HTMLElement} makeCard
 */
export function cardList(items, makeCard) {
  const more = el("button", { type: "button", class: "more" });
  const list = el("div", "cards", more);
  const watcher = new IntersectionObserver(
    (entries) => entries.some((entry) => entry.isIntersecting) && add(),
    { rootMargin: "600px" },
  );
  let made = 0;
  function add() {
    const end = Math.min(items.length, made + CARDS_AT_A_TIME);
    for (; made < end; made++) more.before(makeCard(items[made], made));
    more.textContent = `${number(items.length - made)} more`;
    // Observing afresh reports a button that is still in view.
    watcher.disconnect();
    if (made < items.length) watcher.observe(more);
    else more.remove();
  }
  more.addEventListener("click", add);
  add();
  return list;
}
