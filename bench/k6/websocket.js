// LOAD is JSON: url, sockets, trips (on each socket) and off (added to the number expected).
import { check } from 'k6';
import ws from 'k6/ws';

const load = JSON.parse(__ENV.LOAD);

export const options = {
  scenarios: { load: { executor: 'per-vu-iterations', vus: load.sockets, maxDuration: '1h' } },
  thresholds: { checks: ['rate==1'] },
  systemTags: [],
};

export default function () {
  let trips = 0;
  const checks = { n: (text) => JSON.parse(text).n === trips + load.off };
  ws.connect(load.url, (socket) => {
    const send = () => socket.send(JSON.stringify({ n: trips }));
    socket.on('open', send);
    socket.on('message', (text) => {
      check(text, checks);
      if (++trips < load.trips) send();
      else socket.close();
    });
  });
  check(trips, { all: (count) => count === load.trips });
}
