// A body. JSON is indented token by token, so that numbers and escapes stay as they were sent.
import { el, marked } from "./dom.js";

/** @typedef {import("./run.js").Path} Path */

const TOKEN = /"(?:[^"\\]|\\.)*(?:"|\\?$)|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const MAX_INDENT = 24;

/** @param {string} text */
export function parseOrNothing(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Other text would lose its spaces to the indenting, and a log may start with "[" too.
 * @param {string} text which is cut
 */
function isStartOfJson(text) {
  /** @param {string} token */
  const isValid = (token) => /^[{}[\],:]/.test(token) || parseOrNothing(token) !== undefined;
  return /^\s*[{[]/.test(text) && !!text.match(TOKEN)?.slice(0, -1).every(isValid);
}

/**
 * @param {string} text
 * @param {Path[]} paths of the values to mark
 */
function jsonLines(text, paths) {
  const wanted = new Set(paths.map((path) => JSON.stringify(path)));
  const tokens = text.match(TOKEN) ?? [];
  /** @type {Path} */
  const path = [];
  let line = el("span", "line");
  const lines = [line];
  const breakLine = () => {
    line = el("span", "line", "  ".repeat(Math.min(path.length, MAX_INDENT)));
    lines.push(line);
  };
  tokens.forEach((token, index) => {
    const last = path.at(-1);
    if (token === ",") {
      line.append(token);
      if (typeof last === "number") path[path.length - 1] = last + 1;
      breakLine();
    } else if (token === ":") {
      line.append(": ");
    } else if (token === "}" || token === "]") {
      path.pop();
      breakLine();
      line.append(token);
    } else if (tokens[index + 1] === ":" && typeof last === "string") {
      path[path.length - 1] = String(parseOrNothing(token));
      line.append(el("span", "key", marked(token)));
    } else {
      if (index && !path.length) breakLine();
      if (wanted.size && wanted.has(JSON.stringify(path))) line.classList.add("at-fault");
      const kind = token[0] === '"' ? "string" : /^[{[]/.test(token) ? "" : "literal";
      line.append(el("span", kind, marked(token)));
      if (token !== "{" && token !== "[") return;
      path.push(token === "[" ? 0 : "");
      breakLine();
    }
  });
  return lines;
}

/**
 * It opens at the first of the values that it marks.
 * @param {import("./run.js").Part} part
 * @param {Path[]} paths
 */
export function bodyView({ body = "", cut }, paths) {
  const isJson = cut ? isStartOfJson(body) : parseOrNothing(body) instanceof Object;
  const content = isJson ? jsonLines(body, paths) : marked(body.replaceAll("\r\n", "\n"));
  const view = el("pre", "body", content);
  const mark = view.querySelector(".at-fault");
  if (mark instanceof HTMLElement) {
    requestAnimationFrame(() => view.scrollTo(0, mark.offsetTop - view.clientHeight / 2));
  }
  return view;
}
