// How much of its OpenAPI contracts the run reached.
import { el, figure, nothing, stackedBar } from "./dom.js";
import { rowList } from "./lists.js";
import { counted, glyph, number } from "./words.js";

/**
 * @param {string} label
 * @param {number} tested
 * @param {number} all
 */
function meter(label, tested, all) {
  const view = figure(label, `${number(tested)} of ${number(all)}`);
  view.append(
    stackedBar([
      ["passed", tested],
      ["rest", all - tested],
    ]),
  );
  return view;
}

/** @param {import("./run.js").Operation} operation */
function operationRow({ operation, requests, tested, untested }) {
  const [method, ...path] = operation.split(" ");
  const mark = glyph(requests ? "passed" : "skipped");
  mark.ariaLabel = requests ? "called" : "never called";
  /** @param {string} status */
  const responseChip = (status) => {
    const title = tested.includes(status) ? "tested" : "untested";
    return el("span", { class: `status ${title}`, title }, title === "tested" && "✓ ", status);
  };
  return el(
    "div",
    { class: "row stop operation", tabindex: -1 },
    mark,
    el("code", { class: "name", title: operation }, el("b", "", method), " ", path.join(" ")),
    el("span", "note", [...tested, ...untested].sort().map(responseChip)),
    el("span", "time", requests ? counted(requests, "request") : "never called"),
  );
}

/**
 * @param {string} title
 * @param {string[]} lines
 */
function coverageCard(title, lines) {
  const items = lines.map((line) => el("div", "reading", line));
  return lines.length > 0 && el("section", "card", el("h2", "heading", title), items);
}

/**
 * @param {import("./run.js").Run} run
 * @param {unknown} _tasks
 * @param {string} filter its words narrow the operations
 */
export function coverageView({ coverage }, _tasks, filter) {
  if (!coverage) return [];
  const words = filter.toLowerCase().split(" ");
  const operations = coverage.byOperation.filter(({ operation }) =>
    words.every((word) => operation.toLowerCase().includes(word)),
  );
  const tables = [...new Set(operations.map(({ contract }) => contract))].flatMap((path) => [
    el("h2", "heading", path),
    el(
      "div",
      "table",
      rowList(
        operations.filter(({ contract }) => contract === path),
        operationRow,
      ),
    ),
  ]);
  return [
    el(
      "div",
      "card figures",
      meter("operations called", coverage.testedOperations, coverage.operations),
      meter("responses seen", coverage.testedResponses, coverage.responses),
      figure("requests that matched no operation", number(coverage.unmatchedRequests)),
      coverage.knownDeviations !== undefined &&
        figure("known deviations met", number(coverage.knownDeviations)),
    ),
    coverageCard(
      "Matched no operation",
      coverage.unmatched.map(
        ({ request, requests }) => `${request} (${counted(requests, "request")})`,
      ),
    ),
    coverageCard("Known deviations that are gone", coverage.goneDeviations ?? []),
    ...(tables.length ? tables : [nothing("No operation has these words.")]),
  ];
}
