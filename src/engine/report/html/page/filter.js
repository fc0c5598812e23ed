// The explorer's filter: words, tag:, state:, status:, method: and body:.
import { failedVerdicts, listedStatuses, stepsOf } from "./run.js";

/** @typedef {import("./run.js").Task} Task */
/** @typedef {import("./run.js").Step} Step */
/** @typedef {(task: Task, step: Step | null) => boolean} Term */

/**
 * It ignores case unless the words have a capital.
 * @param {string} words
 * @returns {(text: string | null | undefined) => boolean}
 */
function finder(words) {
  const minds = words !== words.toLowerCase();
  return (text) => !!text && (minds ? text : text.toLowerCase()).includes(words);
}

/** @param {string} list of choices, with commas between them */
function choicesOf(list) {
  return list.toLowerCase().split(",").filter(Boolean);
}

/**
 * @param {string} list
 * @returns {(word: string) => boolean}
 */
function starter(list) {
  const choices = choicesOf(list);
  return (word) => choices.some((choice) => word.toLowerCase().startsWith(choice));
}

/** @param {Step} step */
function textsOf(step) {
  return [
    step.name,
    step.title,
    step.error,
    ...step.shown.map((call) => call.target),
    ...failedVerdicts(step).flatMap(({ source, lines }) => [
      source,
      ...lines.map((line) => line.join("")),
    ]),
  ];
}

/** @param {Step} step */
function statusesOf(step) {
  const listed = listedStatuses(step).statuses.map((status) => status.split("×")[0]);
  return [...listed, ...[...step.shown, ...step.times].map(({ code }) => String(code ?? ""))];
}

/** @type {Record<string, (value: string) => Term>} */
const TERMS = {
  word(value) {
    const finds = finder(value);
    return (task, step) =>
      finds(task.name) || task.tags.some(finds) || (!!step && textsOf(step).some(finds));
  },
  tag(value) {
    const starts = starter(value);
    return (task) => task.tags.some(starts);
  },
  state(value) {
    const starts = starter(value);
    return (task) => starts(task.state);
  },
  method(value) {
    const starts = starter(value);
    return (_, step) => !!step?.shown.some((call) => starts(call.verb));
  },
  status(value) {
    const choices = choicesOf(value);
    /** @param {string} status */
    const fits = (status) =>
      choices.some((choice) =>
        [...choice].every((digit, at) => (digit === "x" ? status[at] : digit === status[at])),
      );
    return (_, step) => !!step && statusesOf(step).some(fits);
  },
  body(value) {
    const finds = finder(value);
    return (_, step) =>
      !!step?.shown.some((call) =>
        call.parts.some((part) => typeof part !== "number" && finds(part.body)),
      );
  },
};

/**
 * The tasks in which all terms hold for one step, or without any.
 * @param {Task[]} tasks
 * @param {string} filter
 */
export function filterTasks(tasks, filter) {
  const typed = [
    ...filter.matchAll(/(?:(tag|state|status|method|body):|(?=\S))(?:"([^"]*)"?|(\S*))/g),
  ]
    .map(([, key = "word", quoted, bare]) => ({ key, value: quoted ?? bare }))
    .filter(({ value }) => value);
  const terms = typed.map(({ key, value }) => TERMS[key](value));
  // These two read no step, so a task that they refuse need not be parsed.
  const ofTask = terms.filter((_, index) => ["tag", "state"].includes(typed[index].key));
  return tasks.filter((task) => {
    /** @param {Step | null} step */
    const holds = (step) => terms.every((term) => term(task, step));
    return ofTask.every((term) => term(task, null)) && (holds(null) || stepsOf(task).some(holds));
  });
}
