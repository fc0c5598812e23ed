"""--workers: what is promised of a run holds with any number of threads."""

import random
import threading
from collections import Counter
from pathlib import Path

import pytest

from plans import plan, step, task
from runner import until
from scripted import PATIENCE, STALL, Response, together


def count_workers(running):
    threads = Path(f"/proc/{running.process.pid}/task").iterdir()
    return sum((thread / "comm").read_text() == "worker\n" for thread in threads)


def parallel(path, count, *assertions):
    return step(path, f"responses count {count}", "responses all (it.status == 200)", *assertions,
                repeat={"count": count, "mode": "parallel"})


@pytest.mark.parametrize("tasks", [[task(f"t{n}") for n in range(8)],
                                   [task("many", parallel("/", 100))]], ids=["tasks", "repeat"])
@pytest.mark.parametrize("flags, workers", [([], 1), (["--workers=1"], 1), (["--workers=4"], 4),
                                            (["--workers=99"], 8)])
def test_only_a_flag_spreads_a_suite_that_waits(vero, server, monkeypatch, tasks, flags, workers):
    monkeypatch.delenv("VERO_TEST_WORKERS", raising=False)
    server.reply = STALL
    path = vero.write("plan.yaml", plan(*tasks), url=server.url)
    running = vero.start("run", path, "--jobs", 8, *flags)
    server.wait_for(8)
    assert count_workers(running) == workers


class Holders:
    """A reply that fails the tasks it is told to, and notes any two that share a hold."""

    def __init__(self):
        self.held = Counter()
        self.clashes = []
        self._lock = threading.Lock()

    def __call__(self, request):
        _, edge, status, *holds = request.path.split("/")
        with self._lock:
            for hold in holds:
                self.held[hold] += 1 if edge == "take" else -1
                self.clashes += [hold] * (self.held[hold] > 1)
        return Response(int(status), json={"path": request.path})


def random_suite(seed):
    dice = random.Random(seed)
    tasks = []
    for number in range(80):
        holds = dice.sample("abcdef", dice.randrange(3))
        needs = [each["name"] for each in dice.sample(tasks, min(len(tasks), dice.randrange(3)))]
        path = "/".join([dice.choices(["200", "500"], [15, 1])[0], *holds])
        reads = "".join(f"&{need}={{{{ tasks.{need}.results.path }}}}" for need in needs)
        tasks.append(task(f"t{number}", step("/".join(["/take/200", *holds])),
                          step(f"/drop/{path}?task={number}{reads}", results={"path": "body.path"}),
                          holds=holds))
    return plan(*tasks)


@pytest.mark.parametrize("seed", [1, 2])
def test_any_number_gives_the_same_verdicts_and_requests(vero, serve, seed):
    outcomes = []
    for workers in (1, 2, 5):
        server = serve(Holders())
        result = vero.run(random_suite(seed), "--workers", workers, "--jobs", 5, url=server.url)
        assert server.reply.clashes == [] and server.peak <= 5 and server.connections <= 5
        outcomes.append((result.states, result.summary, sorted(server.targets)))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert set(outcomes[0][0].values()) == {"passed", "failed", "skipped"}


def test_a_spread_repeat_sends_each_index_once(vero, server):
    result = vero.run(plan(task("many", parallel("/{{ repeat.index }}", 600))), "--workers", 4,
                      url=server.url)
    assert result.status == 0
    assert sorted(server.targets) == sorted(f"/{index}" for index in range(600))


def test_a_spread_repeat_with_a_jar_keeps_every_cookie(vero, server):
    server.reply = lambda request: Response(headers={"Set-Cookie": f"c{request.path[1:]}=1"})
    result = vero.run(plan(task("many", parallel("/{{ repeat.index }}", 50), cookies=True),
                           task("after", cookies={"from": "many"})), "--workers", 4, url=server.url)
    assert (result.status, server.requests[-1].header("Cookie").count("=")) == (0, 50)


def test_a_race_takes_the_place_of_other_workers_connections(vero, server):
    warm, race, ended = together(4), together(4), threading.Event()
    server.reply = lambda request: {
        "/race": race, "/end": lambda _: ended.wait(PATIENCE) and Response(),
    }.get(request.path, warm)
    names = ["a", "b", "c", "d"]
    path = vero.write("plan.yaml", plan(*map(task, names),
                                        task("race", parallel("/race", 4), needs=names),
                                        task("end", needs=["race"])), url=server.url)
    running = vero.start("run", path, "--jobs", 4, "--workers", 4)
    server.wait_for(9)
    until(lambda: server.open_connections == 4)
    ended.set()
    assert (running.wait().status, server.connections) == (0, 7)
