import { check } from 'k6';
import http from 'k6/http';
import { load, params } from './load.js';

export { options } from './load.js';

const { selector, expected } = load;
const [address, firstToken] = load.urls[0].split('=');
let token = firstToken;

const checks = {
  status: (r) => r.status === 200,
  body: (r) => r.json(selector) === expected,
};

export default function () {
  const response = http.get(`${address}=${token}`, params);
  check(response, checks);
  token = response.json('token');
}
