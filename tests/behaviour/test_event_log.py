"""--events, and `vero report` of one log."""

import base64
import gzip
import json
import os
import signal
import threading
import time

import pytest

import logs
from logs import PASSWORD, SECRET_ENV, TOKEN, of_type, post
from plans import plan, step, task
from scripted import PATIENCE, STALL, Response, in_turn

EVENTS = ("--events", "run.jsonl")


def sending_secret(assertion):
    sending = task("a", post("/a", assertion, body="{{ env.password }}"))
    return {"env": {"password": {"secretRef": "PASSWORD"}}} | plan(sending)


def assert_repeats(vero, live, *flags):
    assert vero("report", "run.jsonl", *flags) == live


def response_bodies(vero):
    return [line["response"]["body"] for line in of_type(logs.read(vero), "exchange")]


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("flags", [[], ["--verbose"], ["--quiet"], ["--color", "always"]])
def test_the_report_is_the_live_text_byte_for_byte(vero, server, flags):
    live = logs.record(vero, server, *flags)
    assert (live.status, live.stderr) == (1, "")
    assert "12 tasks" in live.stdout and "retried  flaky" in live.stdout
    (vero.folder / "plan.yaml").unlink()
    assert_repeats(vero, live, *flags)


def test_a_log_does_not_change_the_text(vero, server):
    texts = [vero.run(plan(task("a")), "--verbose", *flags, url=server.url).masked
             for flags in ([], EVENTS)]
    assert texts[0] == texts[1]


def test_the_reports_of_a_log_are_those_of_its_run(vero, server):
    logs.record(vero, server, "--junit", "live.xml", "--json", "live.json")
    vero("report", "run.jsonl", "--junit", "again.xml", "--json", "again.json")
    for kind in ("xml", "json"):
        live, again = ((vero.folder / f"{name}.{kind}").read_text() for name in ("live", "again"))
        assert again == live


def test_the_lines_of_a_run(vero, server):
    server.reply = Response(json={"id": 7})
    assert vero.run(plan(task("a", step("/a", "body.id == 7"))), *EVENTS, "--run-id", "r1",
                    url=server.url).status == 0
    first, running, exchange, assertion, ended, passed, summary = logs.read(vero)
    assert (vero.folder / "run.jsonl").read_text().startswith('{"type":"run","format":1,')
    assert (first["run_id"], first["tasks"][0]["name"]) == ("r1", "a")
    assert [line["state"] for line in (running, ended, passed)] == ["running", "passed", "passed"]
    assert exchange["request"]["url"] == f"{server.url}/a"
    assert exchange["response"]["body"] == {"size": 8, "content": '{"id":7}'}
    assert assertion["explanation"] == [
        {"pieces": [{"words": "body.id = "}, {"value": "7"}], "path": ["id"]}]
    assert (summary["type"], summary["passed"], summary["requests"]) == ("summary", 1, 1)


def test_a_task_that_outgrows_what_is_held_shows_the_same_call(vero, server):
    server.reply = lambda request: Response(body=f"answer {len(server.requests)}")
    many = step("/a", "responses count 65", repeat={"count": 65})
    live = vero.run(plan(task("a", step("/first"), many)), *EVENTS, "--verbose", url=server.url)
    lines = logs.read(vero)
    assert (len(of_type(lines, "exchange")), len(of_type(lines, "shown"))) == (66, 1)
    assert_repeats(vero, live, "--verbose")


def test_retried_steps_keep_their_order_when_their_tasks_end_in_another(vero, server):
    released, retry = threading.Event(), {"on": ["5xx"], "attempts": 2, "delay": "1ms"}

    def after(condition, reply):
        return lambda request: until(condition) or reply
    server.reply = {"/a": in_turn(Response(503), Response()),
                    "/wait": after(released.is_set, Response()),
                    "/b": in_turn(after(lambda: "/wait" in server.targets, Response(503)),
                                  Response()),
                    "/c": lambda request: released.set() or Response()}
    live = vero.run(plan(task("a", step("/a", retry=retry), step("/wait")),
                         task("b", step("/b", retry=retry)), task("c", needs=["b"])),
                    *EVENTS, url=server.url)
    assert [line[0] for line in live.lines("retried")] == ["a", "b"]
    assert_repeats(vero, live)


def test_no_secret_is_logged_even_with_show_secrets(vero, server):
    assert TOKEN in logs.record(vero, server, "--show-secrets").stdout
    decoded = []

    def decode(fields):
        decoded.extend([base64.b64decode(fields["base64"])] if "base64" in fields else [])
        return fields
    text = (vero.folder / "run.jsonl").read_bytes()
    for line in text.splitlines():
        json.loads(line, object_hook=decode)
    assert any("«secret password»".encode() in content for content in decoded)
    for secret in (PASSWORD, TOKEN, "abcdefgh12"):
        assert secret.encode() not in b"".join([text, *decoded])


def test_a_secret_that_a_later_step_reveals_is_hidden_in_an_earlier_one(vero, server):
    server.reply = Response(body=f"session {TOKEN}", headers={"Set-Cookie": f"sid={TOKEN}"})
    live = vero.run(plan(task("a", step("/in"), step("/on"), cookies=True)), *EVENTS, "--verbose",
                    url=server.url)
    assert TOKEN not in (vero.folder / "run.jsonl").read_text()
    assert_repeats(vero, live, "--verbose")


def test_a_captured_secret_is_hidden_in_every_exchange_of_a_long_step(vero, server):
    server.reply = Response(json={"key": TOKEN})
    many = step("/a", "responses count 70", repeat={"count": 70},
                results={"key": {"secret": "responses[0].body.key"}})
    assert vero.run(plan(task("a", many)), *EVENTS, url=server.url).status == 0
    assert {body["content"] for body in response_bodies(vero)} == {'{"key":"«secret key»"}'}


@pytest.mark.parametrize("secret", ['"', "1", "e", "\\"])
def test_a_short_secret_does_not_break_the_log(vero, server, secret):
    server.reply = Response(json={"one": 1, "path": "a\\b"})
    live = vero.run(sending_secret("body.one == 2"), *EVENTS, env={"PASSWORD": secret},
                    url=server.url)
    assert_repeats(vero, live)


def test_a_secret_is_hidden_before_the_cap_cuts(vero, server):
    server.reply = Response(body=f"0123456789{PASSWORD} and more")
    live = vero.run(sending_secret("status == 404"), *EVENTS, "--events-body-cap", 16,
                    env=SECRET_ENV, url=server.url)
    assert response_bodies(vero) == [
        {"size": 33, "content": "0123456789«secret password»", "cut": True, "altered": True}]
    assert "and more" in live.stdout
    assert ("< 0123456789«secret password»… (cut at the log's cap of 33 bytes)\n"
            in vero("report", "run.jsonl").stdout)


def test_a_cap_of_nothing_leaves_bodies_out(vero, server):
    server.reply = Response(500, "private")
    vero.run(plan(task("a")), *EVENTS, "--events-body-cap", 0, url=server.url)
    assert "private" not in (vero.folder / "run.jsonl").read_text()
    assert "< … (cut at the log's cap of 7 bytes)\n" in vero("report", "run.jsonl").stdout


@pytest.mark.parametrize("body", ["é" * 50000, b"\0\xff" * 50000])
def test_a_body_past_the_cap_is_reported_as_it_was(vero, server, body):
    server.reply = Response(500, body)
    live = vero.run(plan(task("a")), *EVENTS, "--events-body-cap", 65536, url=server.url)
    [logged] = response_bodies(vero)
    assert (logged["size"], logged["cut"]) == (100000, True)
    assert_repeats(vero, live)


@pytest.mark.parametrize("reply", [
    Response(500, gzip.compress(PASSWORD.encode())[:-4], {"Content-Encoding": "gzip"}),
    Response(500, PASSWORD.encode("utf-16"))])
def test_a_body_that_the_scrubber_cannot_read_is_left_out(vero, server, reply):
    server.reply = reply
    live = vero.run(plan(task("a")), *EVENTS, url=server.url)
    assert response_bodies(vero)[0]["content"] == ""
    assert_repeats(vero, live)


def test_a_killed_run_leaves_its_finished_tasks(vero, server):
    server.reply = {"/a": Response(), "/b": STALL}
    path = vero.write("plan.yaml", plan(task("a"), task("b", needs=["a"]), task("c", needs=["b"])),
                      url=server.url)
    running = vero.start("run", path, *EVENTS)
    server.wait_for(2)
    until(lambda: '"name":"b","run":1' in (vero.folder / "run.jsonl").read_text())
    running.signal(signal.SIGKILL)
    running.wait()
    result = vero("report", "run.jsonl", "--junit", "run.xml")
    assert (result.status, result.states) == (1, {"a": "passed", "b": "cancelled", "c": "skipped"})
    assert result.stdout.endswith("\nthe run did not finish\n")
    assert "the run did not finish" in (vero.folder / "run.xml").read_text()


def test_an_interrupted_run_is_reported_with_its_status(vero, server):
    server.reply = STALL
    running = vero.start("run", vero.write("plan.yaml", plan(task("a")), url=server.url), *EVENTS)
    server.wait_for(1)
    running.signal(signal.SIGTERM)
    live = running.wait()
    assert live.status == 143
    assert_repeats(vero, live)


def test_a_task_keeps_running_through_a_change_of_the_graph(vero, server):
    released = threading.Event()
    server.reply = {"/first": Response(), "/new": Response(),
                    "/slow": lambda request: until(released.is_set) or Response()}
    slow = task("slow", step("/first"), step("/slow", "status == 404"))
    running = vero.start("run", vero.write("plan.yaml", plan(slow), url=server.url), "--watch",
                         *EVENTS)
    server.wait_for(2)
    vero.write("plan.yaml", plan(task("new"), slow), url=server.url)
    server.wait_for(3)
    released.set()
    until(lambda: '"summary"' in (vero.folder / "run.jsonl").read_text())
    running.signal(signal.SIGINT)
    live = running.wait()
    assert live.summary == "2 tasks: 1 passed, 1 failed, 0 errored, 0 skipped; 3 requests"
    assert vero("report", "run.jsonl").stdout == live.stdout


def test_a_full_disk_is_status_3(vero, server):
    result = vero.run(plan(task("a")), "--events", "/dev/full", url=server.url)
    assert (result.status, result.states) == (3, {"a": "passed"})
    assert result.stderr == "vero: cannot write --events /dev/full: No space left on device\n"


@pytest.fixture
def piped(vero, server):
    """A run whose log, of 64 MiB, goes into a pipe; and that pipe."""
    server.reply = Response(body=b"x" * (256 << 10))
    os.mkfifo(vero.folder / "pipe")
    many = step("/a", "responses count 256", repeat={"count": 256})
    running = vero.start("run", vero.write("plan.yaml", plan(task("a", many)), url=server.url),
                         "--events", "pipe", "--events-body-cap", 1 << 20)
    with open(vero.folder / "pipe", "rb") as pipe:
        yield running, pipe


def test_a_closed_pipe_is_status_3(piped, server):
    running, pipe = piped
    server.wait_for(64)
    pipe.close()
    result = running.wait()
    assert (result.status, result.stderr) == (3, "vero: cannot write --events pipe: Broken pipe\n")


def test_a_pipe_that_nobody_reads_holds_requests_back(piped, server):
    running, pipe = piped
    server.wait_for(64)
    sent = 0
    while sent != len(server.requests):
        sent = len(server.requests)
        time.sleep(0.3)
    assert sent < 256
    assert pipe.read().count(b'{"type":"exchange"') == 256
    assert running.wait().status == 0


@pytest.mark.parametrize("flags, words", [
    (["--events", "plan.yaml"], "cannot write --events plan.yaml: it is the input plan.yaml"),
    (["--events", "no/log"], "cannot write --events no/log: its folder does not exist"),
    (["--events", "a", "--json", "a"], "cannot write --json a: --events writes there too"),
    (["--events-body-cap", 1], "--events-body-cap needs --events")])
def test_a_log_that_cannot_be_written_is_refused_before_the_run(vero, server, flags, words):
    result = vero.run(plan(task("a")), *flags, url=server.url)
    assert (result.status, result.stderr, server.requests) == (2, f"vero: {words}\n", [])


def test_a_report_is_not_written_over_its_log(vero, server):
    live = vero.run(plan(task("a")), *EVENTS, url=server.url)
    assert vero("report", "run.jsonl", "--junit", "run.jsonl").status == 2
    assert_repeats(vero, live)
