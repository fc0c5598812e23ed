// The run, as html_report.c and html_step.c write it. A field that the JSON report has too means
// what docs/reports.md says.

/** @typedef {"passed" | "failed" | "errored" | "skipped" | "cancelled" | "unfinished"} State */
/** @typedef {(string | [string])[]} Line words, and values in lists of their own */
/** @typedef {(string | number)[]} Path */

/**
 * @typedef {object} Verdict
 * @property {string} kind
 * @property {number} line
 * @property {string} source
 * @property {"passed" | "failed" | "errored" | "n/a"} outcome
 * @property {Line[]} lines
 * @property {Path[]} [paths] in the response's body, of what it read
 */

/**
 * @typedef {object} Part
 * @property {"sent" | "received"} direction
 * @property {string | null} label
 * @property {number} atMs
 * @property {{name: string, value: string}[]} fields
 * @property {number} bodyBytes
 * @property {string} [body]
 * @property {boolean} [cut]
 * @property {string} [omitted] why the body is not there
 */

/**
 * @typedef {object} Call
 * @property {string} kind
 * @property {string} verb
 * @property {string} target
 * @property {number | null} code
 * @property {string | null} reason
 * @property {string} protocol
 * @property {string} [role]
 * @property {string} [error]
 * @property {string[]} [notes]
 * @property {boolean} [reusedConnection]
 * @property {Record<string, number | null>} timingMs
 * @property {(Part | number)[]} parts a number counts those that are left out
 */

/**
 * @typedef {object} CallTime
 * @property {number} atMs
 * @property {number[]} ms of each phase, or one length where it made no connection
 * @property {number} [code]
 * @property {string} [role]
 * @property {boolean} [broke]
 */

/** @typedef {Record<"p50Ms" | "p95Ms" | "p99Ms" | "maxMs", number | null>} Percentiles */
/** @typedef {Percentiles & {responses: number, unanswered: number}} Latency */
/** @typedef {Latency & {rate: number, intervalMs?: number, intervals?: Latency[]}} Figures */
/** @typedef {{fromMs: number, toMs: number, counts: number[]}} Histogram */

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {string} [written_as]
 * @property {string | null} name
 * @property {string} [title] as written, where it shows no call
 * @property {string} [flow] that has it
 * @property {string} [callsFlow]
 * @property {string} [file]
 * @property {number} line
 * @property {number} [errorLine]
 * @property {State} state
 * @property {string | null} error
 * @property {"single" | "serial" | "parallel" | "poll"} mode
 * @property {number} calls
 * @property {number} retries
 * @property {number} [cutBodies]
 * @property {number} [droppedCookies]
 * @property {{login: string, count: number}[]} [renewed]
 * @property {Verdict[]} verdicts
 * @property {Line[]} [results]
 * @property {Call[]} shown the attempts and redirects of one call, and last its answer
 * @property {Call[]} [background]
 * @property {CallTime[]} times
 * @property {number} [stride] of how many calls `times` has the slowest
 * @property {string} [statuses] of a repeat, as the text output has them
 * @property {Figures} [figures]
 * @property {Histogram} [histogram]
 */

/**
 * @typedef {object} Task
 * @property {string} name
 * @property {number} file
 * @property {number} line
 * @property {number} stepCount
 * @property {boolean} [join] it stands for the rows of an `each`, which it needs
 * @property {string} [rowFile]
 * @property {number} [rowLine]
 * @property {{task: number, results?: string}[]} needs
 * @property {string[]} tags
 * @property {string[]} holds
 * @property {State} state
 * @property {string | null} reason
 * @property {number} [because] the task that the reason names
 * @property {number} run
 * @property {boolean} stale
 * @property {number} requests
 * @property {number | null} readyMs
 * @property {number | null} claimedMs
 * @property {number | null} startMs
 * @property {number | null} endMs
 * @property {number | null} durationMs
 * @property {string} stepsJson this and the rest are added here
 * @property {Step[]} [steps]
 * @property {Task[]} [feeds] the tasks that need it
 * @property {Task} [cause] of a skipped task: the first in the chain of reasons
 * @property {Task[]} [victims] the tasks whose cause it is
 */

/**
 * @typedef {object} Operation
 * @property {string} contract
 * @property {string} operation
 * @property {number} requests
 * @property {string[]} tested
 * @property {string[]} untested
 */

/**
 * @typedef {object} Coverage
 * @property {number} operations
 * @property {number} testedOperations
 * @property {number} responses
 * @property {number} testedResponses
 * @property {number} unmatchedRequests
 * @property {Operation[]} byOperation
 * @property {{request: string, requests: number}[]} unmatched
 * @property {number} [knownDeviations]
 * @property {string[]} [goneDeviations]
 */

/**
 * @typedef {object} Run
 * @property {string} vero
 * @property {string} runId
 * @property {"passed" | "failed" | "interrupted" | "unfinished" | "not_run"} outcome
 * @property {string} [fault] of the run as a whole
 * @property {string} started
 * @property {number} durationMs
 * @property {Record<State | "tasks" | "requests", number>} summary
 * @property {Coverage | null} coverage
 * @property {[number, number]} [shard]
 * @property {string[]} files
 * @property {Task[]} nodes added here: the tasks with the joins, as `needs` counts them
 * @property {Task[]} tasks
 */

/** @type {State[]} the worst first */
export const STATES = ["failed", "errored", "cancelled", "unfinished", "skipped", "passed"];

/** @param {{state: State}} ended a task or a step */
export function isFault({ state }) {
  return state !== "passed" && state !== "skipped";
}

/** @param {Task[]} tasks */
export function faultsOf(tasks) {
  return tasks.filter(isFault).sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
}

/**
 * @param {Task} task
 * @returns {Step[]}
 */
export function stepsOf(task) {
  task.steps ??= /** @type {Step[]} */ (JSON.parse(task.stepsJson));
  return task.steps;
}

/**
 * Whether its steps have this JSON, which costs far less than to parse them. A quote in a string is
 * escaped, so no text can pass for a key.
 * @param {Task} task
 * @param {string} json
 */
export function mentions(task, json) {
  return task.stepsJson.includes(json);
}

/** @param {Step} step */
export function failedVerdicts(step) {
  return step.verdicts.filter((verdict) => verdict.outcome !== "passed");
}

/** @param {CallTime} time */
export function totalOf(time) {
  return time.ms.reduce((sum, length) => sum + length, 0);
}

/**
 * Of a repeat: each status as it is listed, such as "200" or "503×4", and what the list is.
 * @param {Step} step
 */
export function listedStatuses(step) {
  const [, list = "", remark = ""] = /^(.*?) *\((.*)\)$/.exec(step.statuses ?? "") ?? [];
  return { statuses: list.split(" ").filter(Boolean), remark };
}

/**
 * Follows each chain of skipped tasks only once, however long it is.
 * @param {Task} task
 * @param {Task[]} nodes
 */
function findCause(task, nodes) {
  const chain = new Set();
  let at = task;
  while (!at.cause && at.state === "skipped" && at.because !== undefined && !chain.has(at)) {
    chain.add(at);
    at = nodes[at.because];
  }
  const cause = at.cause ?? at;
  for (const link of chain) link.cause = cause;
}

/** @param {Task[]} nodes */
function connect(nodes) {
  for (const task of nodes) {
    for (const need of task.needs) {
      const needed = nodes[need.task];
      needed.feeds ??= [];
      needed.feeds.push(task);
    }
    if (task.because !== undefined) findCause(task, nodes);
    if (task.cause && task.cause !== task && !task.join) {
      task.cause.victims ??= [];
      task.cause.victims.push(task);
    }
  }
  for (const join of nodes.filter((task) => task.join)) {
    const states = new Set(join.needs.map((need) => nodes[need.task].state));
    join.state = STATES.find((state) => states.has(state)) ?? join.state;
  }
}

/** @returns {Run} */
export function readRun() {
  const lines = [...document.querySelectorAll('script[type="application/x-ndjson"]')].flatMap(
    (element) => {
      element.remove();
      return element.textContent.trim().split("\n");
    },
  );
  /** @type {Task[]} */
  const nodes = [];
  for (let index = 1; index < lines.length; index += 2) {
    const task = JSON.parse(lines[index]);
    task.stepsJson = lines[index + 1];
    nodes.push(task);
  }
  connect(nodes);
  return { ...JSON.parse(lines[0]), nodes, tasks: nodes.filter((task) => !task.join) };
}
