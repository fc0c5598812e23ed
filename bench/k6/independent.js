import { check } from 'k6';
import execution from 'k6/execution';
import http from 'k6/http';
import { load, params } from './load.js';

export { options } from './load.js';

const { urls, selector, expected } = load;

// A selector is evaluated in Go, which spares building the body's objects in JavaScript.
const checks = {
  status: (r) => r.status === 200,
  body: (r) => r.json(selector) === expected,
};

export default function () {
  const url = urls.length === 1 ? urls[0] : urls[execution.scenario.iterationInTest % urls.length];
  check(http.get(url, params), checks);
}
