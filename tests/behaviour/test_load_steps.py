"""`repeat` with `for`: its schedule, its figures, and what the outputs keep of it."""

import itertools
import re
import signal
import threading

import pytest

import logs
from plans import plan, step, task
from reports import read_json
from runner import until
from scripted import PATIENCE, RESET, STALL, Pause, Response, in_turn, together

OK = Response()
ALL_OK = "responses all (it.status == 200)"
FIGURES = r"(\d+) requests? at [\d.]+/s  p50 \S+  p95 \S+  p99 \S+  max \S+"


def load(length, *assertions, task_keys=None, **keys):
    repeat = {"for": length, **keys}
    return task("load", step("/{{ repeat.index }}", *(assertions or [ALL_OK]), repeat=repeat),
                **(task_keys or {}))


def run(vero, server, *tasks, flags=()):
    result = vero.run(plan(*tasks), "--json", "r.json", *flags, url=server.url)
    return result, read_json(vero)["tasks"][-1]["steps"][0]


def run_at_rate(vero, server, *tasks, flags=()):
    """A machine that stops vero for longer than the tolerance proves nothing about the rest."""
    result, reported = run(vero, server, *tasks, flags=flags)
    if "too little CPU time" in result.stdout:
        assert result.status == 1 and reported["figures"]["lateMs"] >= 100
        pytest.skip("the machine is too busy to keep a rate")
    return result, reported


def test_requests_leave_on_schedule_though_none_is_answered(vero, server):
    server.reply = together(10)
    result, reported = run_at_rate(vero, server, load("500ms", "responses count 10", rate="20/s"))
    assert result.status == 0
    line = re.search(rf"(?m)^PASS  load .*\n      load › step 1: {FIGURES}$", result.stdout)
    assert line[1] == "10"
    assert sorted(server.targets) == [f"/{index}" for index in range(10)]
    # The first waited for the last, which may not leave before 450ms.
    assert reported["figures"]["maxMs"] >= 300
    assert reported["figures"]["rate"] <= 20


def test_a_rate_that_jobs_cannot_keep_fails_and_says_what_to_raise(vero, server):
    server.reply = [Pause(1), OK]
    result, reported = run_at_rate(vero, server, load("1s", rate="100/s"), flags=["--jobs", 2])
    assert (result.status, reported["state"], len(server.requests)) == (1, "failed", 2)
    assert "rate: not kept, so the step stopped after 2 of 100 requests" in result.stdout
    assert "(the limit is 100" in result.stdout and "raise --jobs" in result.stdout
    assert re.search(rf"  load +{FIGURES}\n", result.stdout)


@pytest.mark.parametrize("phase", ["total", "ttfb"])
def test_a_stall_counts_in_the_requests_that_it_held_up(vero, server, phase):
    server.reply = lambda request: [Pause(0.06), OK] if request.path == "/0" else OK
    # The next three were due 10, 20 and 30ms into the stall.
    slow = f"len(responses where (it.duration.{phase} >= 25ms)) >= 4"
    result, _ = run(vero, server, load("100ms", slow, rate="100/s"), flags=["--jobs", "1"])
    if "not kept" in result.stdout:
        pytest.skip("the machine is too busy to keep a rate")
    assert result.states == {"load": "passed"}


def test_a_hold_allows_one_request_at_a_time_and_is_named(vero, server):
    server.reply = [Pause(1), OK]
    result, _ = run_at_rate(vero, server, load("1s", rate="100/s", task_keys={"holds": ["db"]}))
    assert (result.status, len(server.requests)) == (1, 1)
    assert "a task with holds sends one request at a time" in result.stdout


def test_a_process_that_was_stopped_does_not_pass(vero, server):
    running = vero.start("run", vero.write("plan.yaml", plan(load("10s", rate="20/s")),
                                           url=server.url))
    until(lambda: server.requests)
    running.process.send_signal(signal.SIGSTOP)
    threading.Event().wait(0.5)
    running.process.send_signal(signal.SIGCONT)
    result = running.wait()
    assert result.status == 1 and "rate: not kept" in result.stdout


def test_concurrency_keeps_so_many_in_flight(vero, server):
    first = together(3)
    server.reply = lambda request: first(request) if int(request.path[1:]) < 3 else OK
    result, reported = run(vero, server, load("300ms", concurrency=3))
    assert (result.status, server.peak) == (0, 3)
    assert reported["calls"] == reported["figures"]["responses"] == len(server.requests)
    assert sum(each["responses"] for each in reported["figures"]["intervals"]) == reported["calls"]


def test_concurrency_over_jobs_sends_nothing(vero, server):
    result, _ = run(vero, server, load("1s", concurrency=17))
    assert (result.status, server.requests) == (1, [])
    assert "17 requests at once need --jobs 17 or more, and it is 16" in result.stdout


def test_a_request_without_a_response_is_counted_and_shown(vero, server):
    first = together(4)

    def reply(request):
        if int(request.path[1:]) < 4:
            first(request)
        return RESET if request.path == "/2" else OK
    server.reply = reply
    result, reported = run(vero, server, load("200ms", "len(responses) > 0", concurrency=4))
    assert (result.status, reported["state"]) == (1, "errored")
    assert "  1 got no response\n" in result.stdout and " ---×1 200×" in result.stdout
    assert reported["exchange"]["url"].endswith("/2")
    assert reported["figures"]["statuses"][0] == {"status": None, "count": 1}


def test_figures_are_those_of_the_exchanges_and_of_percentile(vero, server):
    server.reply = in_turn([Pause(0.3), OK], *[[Pause(0.05), OK]] * 9, OK)
    repeat = step("/", "percentile(responses map (it.duration.total), 95) >= 50ms",
                  repeat={"count": 100})
    result, reported = run(vero, server, task("many", repeat), flags=["--events", "run.jsonl"])
    totals = sorted(line["timing"]["total"] for line in logs.of_type(logs.read(vero), "exchange"))
    figures = reported["figures"]
    assert result.status == 0 and figures["p95Ms"] >= 50 and figures["maxMs"] >= 300
    for name, rank in [("p50Ms", 50), ("p95Ms", 95), ("p99Ms", 99), ("maxMs", 100)]:
        assert figures[name] == pytest.approx(totals[rank - 1] / 1e6, abs=0.002)


def test_a_stall_shows_in_its_interval_and_fails_a_percentile(vero, server):
    server.reply = in_turn([Pause(0.6), OK], OK)
    slowest = "percentile(responses where (it.status == 200) map (it.duration.total), 100) < 500ms"
    result, reported = run(vero, server, load("200ms", slowest, concurrency=1))
    figures = reported["figures"]
    assert (result.status, reported["state"], reported["calls"]) == (1, "failed", 1)
    assert [each["responses"] for each in figures["intervals"]][:2] == [0, 0]
    assert figures["intervals"][-1]["maxMs"] == figures["maxMs"] >= 600


def test_a_failure_names_the_place_of_a_response_after_a_where(vero, server):
    server.reply = in_turn(Response(201), Response(500))
    check = "responses where (it.status != 201) all (it.status == 200)"
    result, _ = run_at_rate(vero, server, load("1s", check, "responses count 2", rate="2/s"))
    assert result.status == 1 and "responses count 2    failed" not in result.stdout
    assert "it.status = 500" in result.stdout


def test_the_log_keeps_each_failure_and_a_sample_and_gives_the_same_reports(vero, server):
    numbers, enough = itertools.count(), threading.Event()

    def reply(request):
        number = next(numbers)
        if number == 903:
            enough.set()
        if number >= 900:
            return STALL
        return Response(503) if number % 100 == 50 else OK
    server.reply = reply
    running = vero.start("run", vero.write("plan.yaml", plan(load("1h", concurrency=4)),
                                           url=server.url),
                         "--events", "run.jsonl", "--json", "r.json")
    assert enough.wait(PATIENCE)
    running.signal(signal.SIGINT)
    result = running.wait()
    reported = read_json(vero)["tasks"][0]["steps"][0]
    assert reported["state"] == "cancelled" and reported["calls"] == 904
    assert re.search(FIGURES, result.stdout)
    exchanges = logs.of_type(logs.read(vero), "exchange")
    assert {"status": 503, "count": 9} in reported["figures"]["statuses"]
    assert sum(line.get("response", {}).get("status") == 503 for line in exchanges) == 9
    assert len(exchanges) == reported["figures"]["kept"] < 250
    again = vero("report", "run.jsonl", "--json", "again.json")
    assert read_json(vero, "again.json")["tasks"] == read_json(vero)["tasks"]
    assert re.search(FIGURES, again.stdout)[0] == re.search(FIGURES, result.stdout)[0]


def test_a_signal_between_two_requests_ends_it_at_once(vero, server):
    running = vero.start("run", vero.write("plan.yaml", plan(load("1h", rate="1/m")),
                                           url=server.url))
    until(lambda: server.requests)
    running.wait_until_idle()
    running.signal(signal.SIGINT)
    assert running.wait().states == {"load": "cancelled"}
    assert len(server.requests) == 1


def test_the_schedule_stands_still_while_a_login_is_renewed(vero, server):
    grants = in_turn(Response(json={"token": "first-token", "life": 0.3}),
                     [Pause(0.5), Response(json={"token": "second-token", "life": 3600})])
    server.reply = {"/login": grants, "/": OK}
    login = step("/login", "status == 200", results={"token": "body.token"},
                 validFor="body.life * 1s")
    use = step("/", ALL_OK, "responses count 10", repeat={"for": "1s", "rate": "10/s"})
    use["http"]["auth"] = {"bearer": "{{ tasks.login.results.token }}"}
    result, _ = run_at_rate(vero, server, task("login", login), task("load", use))
    assert result.status == 0 and "renewed  login (1 time)" in result.stdout
    assert server.requests[-1].header("Authorization") == "Bearer second-token"


@pytest.mark.parametrize("repeat, words", [
    ({"for": "1s"}, "for needs a rate, as in rate: 200/s, or a concurrency"),
    ({"rate": "5/s"}, "rate goes only with for"),
    ({"count": 5, "concurrency": 2}, "concurrency goes only with for"),
    ({"for": "1s", "rate": "5/s", "concurrency": 2}, "rate or concurrency, not both"),
    ({"for": "1s", "rate": "5/s", "count": 2}, "only one of count, over, while and for"),
    ({"for": "1s", "rate": "5/s", "mode": "serial"}, "does not go with for"),
    ({"for": 30, "rate": "5/s"}, "a duration needs a unit"),
    ({"for": "1h", "rate": "20000/s"}, "over the limit of 10,000,000 requests"),
    *[({"for": "1s", "rate": rate}, "is not a rate")
      for rate in (200, "0/s", "1.5/s", "/s", "5/h")],
])
def test_load_errors(vero, repeat, words):
    result = vero.check(plan(task("load", step("/", ALL_OK, repeat=repeat))), url="http://a.test")
    assert result.status == 2 and words in result.stderr


def test_responses_is_never_empty_so_it_draws_no_warning(vero):
    few_errors = "len(responses where (it.status != 200)) < 10"
    result = vero.check(plan(load("30s", few_errors, ALL_OK, rate="200/s")), "--strict",
                        url="http://a.test")
    assert (result.status, result.stderr) == (0, "")


def test_holds_refuse_a_concurrency(vero):
    result = vero.check(plan(load("1s", concurrency=2, task_keys={"holds": ["db"]})),
                        url="http://a.test")
    assert result.status == 2 and "a task with holds sends one request at a time" in result.stderr


def test_the_explorer_draws_the_figures_while_it_runs(explore, server):
    server.reply = [Pause(0.01), OK]
    term = explore(plan(load("15s", concurrency=2)), url=server.url, size=(100, 40))
    term.press("3")
    term.wait_for(re.compile(r"step 1, now [\d.]+/s  p50 \S+  p95 \S+  p99 \S+  max \S+"),
                  *(re.compile(rf"{name} +[ ▁-█]*█[ ▁-█]* up to \d")
                    for name in ("rate", "p50", "p95", "p99", "max")))


def test_a_pause_stops_the_schedule(explore, server):
    server.reply = OK
    term = explore(plan(load("1m", rate="1/s")), url=server.url, size=(100, 40))
    until(lambda: server.requests)
    term.press(" ")
    term.wait_for(re.compile(r"sent, paused [2-9]s"))
    sent = len(server.requests)
    term.press(" ")
    until(lambda: len(server.requests) > sent)
