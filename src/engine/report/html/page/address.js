// The part of the address after "#" says what is shown, so that any of it can be sent as a link.
import { el } from "./dom.js";
import { glyph } from "./words.js";

/** @typedef {{view?: string, filter?: string, task?: string}} Address */

/** @param {Address} address */
export function hashOf(address) {
  return `#${new URLSearchParams(Object.entries(address).filter(([, value]) => value))}`;
}

/** @returns {Address} */
export function currentAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {import("./run.js").Task} task */
export function taskHash(task) {
  return hashOf({ task: task.name });
}

/**
 * Links to the first few of the tasks.
 * @param {import("./run.js").Task[]} tasks
 */
export function taskLinks(tasks, most = 12) {
  return [
    ...tasks
      .slice(0, most)
      .map((task) =>
        el("a", { class: "chip", href: taskHash(task) }, glyph(task.state), task.name),
      ),
    tasks.length > most &&
      el("span", "muted", `and ${(tasks.length - most).toLocaleString("en")} more`),
  ];
}
