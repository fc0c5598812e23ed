"""A long run against a server that misbehaves at random, by a seed.

VERO_SOAK_REQUESTS (default 800) and VERO_SOAK_SEED change it; pytest -s prints the figures:

    VERO_SOAK_REQUESTS=100000 /usr/bin/python3 -m pytest -s tests/behaviour/test_soak.py
"""

import os
import random
import re
import select
import socket
import threading
from collections import Counter
from pathlib import Path

import pytest

from plans import plan, step, task
from scripted import CLOSE, RESET, STALL, Response, drip

REQUESTS = int(os.environ.get("VERO_SOAK_REQUESTS", 800))
SEED = os.environ.get("VERO_SOAK_SEED", "1")
JOBS = 40
PER_TASK = 20
SAMPLES = 10
# The record of a run keeps every exchange, so this much growth is no leak.
BYTES_PER_REQUEST = 1024

FATES = {"answer": 900, "drip": 20, "announced close": 20, "idle close": 30,
         "reset": 8, "close": 8, "cut": 8, "stall": 2}
LOST = {"reset", "close", "cut", "stall"}


def fate_of(path):
    return random.Random(SEED + path).choices(list(FATES), FATES.values())[0]


class Chaos:
    """A reply that knows which requests got a whole answer, and measures vero as they arrive."""

    def __init__(self):
        self.arrivals = Counter()
        self.answered = set()
        self.closed_idle = set()
        self.samples = []
        self.pid = None
        self._lock = threading.Lock()

    def __call__(self, request):
        with self._lock:
            self.arrivals[request.path] += 1
            if self.pid and len(self.arrivals) % (REQUESTS // SAMPLES) == 0:
                self._sample()
        fate = fate_of(request.path)
        if fate not in LOST and request.connection not in self.closed_idle:
            self.answered.add(request.path)
        whole = Response(body=request.path)
        return {"answer": whole,
                "drip": drip(whole, 0.001, size=9),
                "announced close": [Response(200, request.path, {"Connection": "close"}), CLOSE],
                "idle close": [whole, self._close_unless_spoken_to],
                "reset": RESET, "close": CLOSE, "cut": [bytes(whole)[:-1], CLOSE],
                "stall": STALL}[fate]

    def _close_unless_spoken_to(self, request):
        """Goes on reading, so that a request which crosses the close is counted all the same."""
        if not select.select([request.socket], [], [], random.random() / 1000)[0]:
            self.closed_idle.add(request.connection)
            socket.socket.shutdown(request.socket, socket.SHUT_WR)
        return []

    def _sample(self):
        process = Path(f"/proc/{self.pid}")
        resident = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) * 1024
        self.samples.append((resident, len(os.listdir(process / "fd"))))


def paths_of(name):
    return [f"/{name}/{index}" for index in range(PER_TASK)]


def soak_task(name):
    # Only a task that cannot pass is short of time, so that a slow machine changes no outcome.
    stalls = any(fate_of(path) == "stall" for path in paths_of(name))
    return task(name, step(
        f"/{name}/{{{{ repeat.index }}}}", f"responses count {PER_TASK}",
        f'responses all (it.body startsWith "/{name}/")',
        repeat={"count": PER_TASK, "mode": "parallel"}, timeout="100ms" if stalls else "30s"))


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_count_holds_against_a_server_that_misbehaves(vero, serve, certificates, scheme):
    chaos = Chaos()
    server = serve(chaos, tls=certificates.server.context() if scheme == "https" else None)
    names = [f"t{i}" for i in range(REQUESTS // PER_TASK)]
    path = vero.write("plan.yaml", plan(*map(soak_task, names)), url=server.url)
    running = vero.start("run", path, "--jobs", JOBS, "--ca-cert", certificates.ca.cert)
    chaos.pid = running.process.pid
    result = running.wait(timeout=60 + REQUESTS / 100)

    attempts = len(names) * PER_TASK
    passed = [name for name, state in result.states.items() if state == "passed"]
    print(f"{scheme}: {len(chaos.arrivals)} of {attempts} arrived on {server.connections} "
          f"connections, {len(chaos.closed_idle)} closed idle; {len(passed)} of {len(names)} tasks "
          f"passed; (resident bytes, descriptors): {chaos.samples}")
    assert result.summary.endswith(f"; {attempts} requests")
    assert max(chaos.arrivals.values()) == 1
    assert sorted(result.states) == sorted(names) and 0 < len(passed) < len(names)
    assert set(passed) == {name for name in names if chaos.answered.issuperset(paths_of(name))}

    memory, descriptors = zip(*chaos.samples)
    assert max(descriptors) <= 2 * JOBS + 16
    # A sanitizer holds on to what is freed.
    if not re.search(rb"__[at]san_init", vero.program.read_bytes()):
        assert memory[-1] - memory[0] <= (4 << 20) + attempts * BYTES_PER_REQUEST
