"""The sleep step: it waits, and is no request."""

import json
import re
import signal

import pytest

from plans import plan, step, task
from runner import until
from scripted import Response
from test_watch import Watching

FOREVER = {"sleep": "1h"}
MOMENT = {"sleep": "10ms"}


def test_it_waits_between_two_requests_and_counts_as_none(vero, server):
    first = step("/a", results={"before": "now()"})
    second = step("/b", "now() - results.before >= 200ms")
    run = vero.run(plan(task("t", first, {"sleep": "0.2s"}, second)), "--strict", url=server.url)
    assert (run.status, run.stderr) == (0, "")
    assert server.targets == ["/a", "/b"]
    assert "2 requests" in run.summary


def test_it_takes_no_request_slot_and_a_signal_ends_it_at_once(vero, server):
    needs_both_slots = step("/race", "responses count 2", repeat={"count": 2, "mode": "parallel"})
    vero.write("plan.yaml", plan(task("nap", FOREVER), task("race", MOMENT, needs_both_slots)),
               url=server.url)
    running = vero.start("run", "plan.yaml", "--jobs", 2)
    until(lambda: server.targets == ["/race", "/race"])
    running.signal(signal.SIGINT)
    run = running.wait()
    assert (run.status, run.states["nap"]) == (130, "cancelled")


def test_a_signal_does_not_wait_for_a_sleep_whose_result_a_clean_up_reads(vero, server):
    nap = task("nap", step("/start"), {**FOREVER, "results": {"id": "run.id"}})
    clean = task("clean", step("/clean/{{ tasks.nap.results.id }}"), always=True)
    vero.write("plan.yaml", plan(nap, clean), url=server.url)
    running = vero.start("run", "plan.yaml")
    until(lambda: server.targets == ["/start"])
    running.wait_until_idle()
    running.signal(signal.SIGINT)
    assert running.wait().status == 130


def test_only_its_own_timeout_applies(vero):
    tasks = task("long", {"sleep": "50ms"}), task("cut", {**FOREVER, "timeout": "20ms"})
    run = vero.run({"defaults": {"timeout": "1ms"}, **plan(*tasks)}, "--timeout", "1ms")
    assert run.states == {"long": "passed", "cut": "errored"}
    assert "sleep 1h" in run.stdout and "deadline exceeded while sleeping" in run.stdout


@pytest.mark.parametrize("mode", ["serial", "parallel"])
def test_it_repeats(vero, mode):
    nap = {**MOMENT, "repeat": {"count": 3, "mode": mode},
           "assert": ["responses where (it.duration.total >= 10ms) count 3"]}
    run = vero.run(plan(task("t", nap)), "--jobs", 1, "--verbose")
    assert run.status == 0
    assert "0 requests" in run.summary
    assert not re.search(r"[1-9] requests?", run.stdout)


@pytest.mark.parametrize("written, error", [
    ({"sleep": 5}, "sleep: a duration needs a unit: write 5ms or 5s"),
    ({"sleep": "{{ env.pause }}"}, "written out: it cannot be a template"),
    ({"slep": "1s"}, 'unknown key "slep"; did you mean "sleep"?'),
    ({"name": "idle"}, "a step needs http, sleep, "),
    ({**MOMENT, "http": {"url": "http://h/"}},
     "a step has one of http and sleep, and this one has both; give each a step of its own"),
    ({"waitFor": {**MOMENT, "until": ["true"]}}, 'key "sleep" belongs in a step, not in waitFor'),
    ({**MOMENT, "retry": {"on": "5xx", "attempts": 2}}, "this sleep step takes no retry"),
    ({**MOMENT, "assert": ["status == 200"]},
     "status belongs to another kind of step; this one has duration"),
])
def test_load_errors(vero, written, error):
    run = vero.check(plan(task("t", written)))
    assert run.status == 2
    assert error in run.stderr and "1 load error" in run.stderr


def test_the_editors_schema_has_it(vero):
    keys = json.loads(vero("schema").stdout)["definitions"]["step"]["properties"]
    assert keys["sleep"]["allOf"] == [{"$ref": "#/definitions/duration"}]
    assert "sleep" not in keys["waitFor"]["properties"]


def test_a_contract_has_nothing_to_say_of_it(vero, server):
    vero.write("api.json", {"openapi": "3.0.3", "info": {"title": "t", "version": "1"},
                            "paths": {"/a": {"get": {"responses": {"200": {"description": ""}}}}}})
    run = vero.run(plan(task("t", MOMENT, step("/a"))), "--openapi", "api.json", url=server.url)
    assert run.status == 0
    assert "sleep" not in run.stdout


def test_the_log_and_the_reports_have_it_but_as_no_request(vero, server):
    tasks = task("t", MOMENT, step("/a")), task("cut", {**FOREVER, "timeout": "10ms"})
    live = vero.run(plan(*tasks), "--events", "log", "--har", "live.har", "--json", "live.json",
                    "--junit", "live.xml", url=server.url)
    replayed = vero("report", "log", "--har", "log.har", "--json", "log.json")
    assert (live.status, replayed.status) == (1, 1)
    for name in ("live", "log"):
        entries = json.loads((vero.folder / f"{name}.har").read_text())["log"]["entries"]
        assert [entry["request"]["url"] for entry in entries] == [f"{server.url}/a"]
        assert "while sleeping" in (vero.folder / f"{name}.json").read_text()
    assert "sleep 1h" in (vero.folder / "live.xml").read_text()
    shown = vero("report", "log")
    assert "sleep 1h" in shown.stdout and "1 request" in shown.summary


def test_watch_checks_again_without_sleeping_and_reruns_for_another_length(vero, server):
    def order(length, total):
        return task("t", {"sleep": length}, step("/a", f"body.total == {total}"))
    server.reply = Response(json={"total": 7})
    run = Watching(vero, server, [order("10ms", 8)])
    assert run.settle() == ["/a"]
    assert run.save(order("10ms", 7)) == []
    assert "checked again, nothing sent" in run.stdout and "2 requests" not in run.stdout
    assert run.save(order("20ms", 7)) == ["/a"]
    assert run.end() == 0


def test_the_explorer_stops_before_it_shows_it_and_runs_it_again(explore, server):
    term = explore(plan(task("t", {"sleep": "300ms"}, step("/a"))), "--break", "t",
                   url=server.url, size=(120, 30))
    term.wait_for("sleep 300ms", "t › step 1")
    term.press("c", "3")
    term.wait_for("1 passed", "1 request", "local")
    term.press("b", "r")
    until(lambda: server.targets == ["/a", "/a"])


def test_the_explorer_says_that_it_is_sleeping(explore):
    term = explore(plan(task("t", FOREVER)), size=(120, 30))
    term.wait_for("sleeping")
    term.press("q", "y")
    assert term.wait() == 130
