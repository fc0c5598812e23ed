"""A log that is a file: its steps are written at once, and late secrets are taken out again."""

import base64
import hashlib
import json
import signal
import time

import pytest

import logs
from logs import TOKEN, of_type
from plans import plan, step, task
from scripted import PATIENCE, STALL, Response

EVENTS = ("--events", "run.jsonl")
LOGIN = task("login", step("/login", results={"key": {"secret": "body.key"}}), needs=["early"])
EARLY = task("early", step(f"/early?q={TOKEN}", "status == 200", "headers['x-seen'] != ''"))
BINARY = b"\0\xff" + TOKEN.encode()


@pytest.fixture(autouse=True)
def replies(server):
    server.reply = lambda request: (
        Response(json={"key": TOKEN}) if request.target == "/login"
        else STALL if request.target == "/stall"
        else Response(body=BINARY) if request.target == "/binary"
        else Response(body=f"seen {TOKEN} here", headers={"X-Seen": TOKEN}))


def text(vero):
    path = vero.folder / "run.jsonl"
    return path.read_text() if path.exists() else ""


def wait_for(vero, words, count=1):
    deadline = time.monotonic() + PATIENCE
    while text(vero).count(words) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def first_body(vero):
    return of_type(logs.read(vero), "exchange")[0]["response"]["body"]


def assert_hidden(vero):
    assert TOKEN not in text(vero)
    assert first_body(vero) == {"size": 30, "content": "seen «secret key» here", "altered": True}
    assert not list(vero.folder.glob(".vero*"))


def start(vero, server, *tasks, flags=EVENTS, **options):
    path = vero.write("plan.yaml", plan(*tasks), url=server.url)
    return vero.start("run", path, *flags, **options)


def test_a_late_secret_is_in_no_line(vero, server):
    (vero.folder / "run.jsonl").touch(0o640)
    assert start(vero, server, EARLY, LOGIN).wait().status == 0
    assert_hidden(vero)
    assert (vero.folder / "run.jsonl").stat().st_mode & 0o777 == 0o640
    report = vero("report", "run.jsonl", "--verbose")
    assert (report.status, report.states) == (0, {"early": "passed", "login": "passed"})
    assert '{"key":"«secret key»"}' in report.stdout


def test_standard_output_that_is_a_file_is_put_right_too(vero, server):
    with open(vero.folder / "run.jsonl", "wb") as file:
        running = start(vero, server, EARLY, LOGIN, flags=("--events", "-"), stdout=file)
        assert running.wait().status == 0
    assert_hidden(vero)


def test_a_binary_body_loses_it_and_keeps_its_digest(vero, server):
    start(vero, server, task("early", step("/binary")), LOGIN).wait()
    body = first_body(vero)
    assert base64.b64decode(body["content"]["base64"]) == b"\0\xff" + "«secret key»".encode()
    assert body["binary"] == {"size": len(BINARY), "sha256": hashlib.sha256(BINARY).hexdigest()}


def test_the_piece_that_the_cap_left_is_hidden(vero, server):
    start(vero, server, EARLY, LOGIN, flags=(*EVENTS, "--events-body-cap", 22)).wait()
    assert first_body(vero)["content"] == "seen «secret key»"


def test_a_secret_that_is_one_of_the_logs_own_words_spoils_nothing(vero, server):
    words = ["passed", "exchange", "early", "secret", "final"]
    server.reply = Response(json=words)
    results = {f"k{i}": {"secret": f"body[{i}]"} for i in range(len(words))}
    start(vero, server, task("early"), task("b", step("/b", results=results), needs=["early"]),
          task("c", step("/c"), needs=["b"])).wait()
    assert json.loads(first_body(vero)["content"]) == [f"«secret k{i}»" for i in range(len(words))]
    assert vero("report", "run.jsonl").states == dict.fromkeys(["early", "b", "c"], "passed")


def test_a_log_that_holds_none_stays_the_same_file(vero, server):
    server.reply = {"/early": Response(), "/login": Response(json={"key": TOKEN})}
    with open(vero.folder / "run.jsonl", "w+") as file:
        assert start(vero, server, task("early"), LOGIN).wait().status == 0
        assert '"summary"' in file.read()


def test_an_interrupted_run_hides_it(vero, server):
    running = start(vero, server, EARLY, LOGIN, task("stall", needs=["login"]))
    server.wait_for(3)
    running.signal(signal.SIGTERM)
    assert running.wait().status == 143
    assert_hidden(vero)


def test_each_round_of_a_watch_hides_it_and_the_log_goes_on(vero, server):
    running = start(vero, server, EARLY, LOGIN, flags=(*EVENTS, "--watch"))
    wait_for(vero, '"summary"')
    assert_hidden(vero)
    vero.write("plan.yaml", plan(EARLY, LOGIN, task("new")), url=server.url)
    wait_for(vero, '"summary"', 2)
    running.signal(signal.SIGINT)
    running.wait()
    assert_hidden(vero)
    assert set(vero("report", "run.jsonl").states) == {"early", "login", "new"}


def test_it_is_hidden_while_the_explorer_is_still_open(vero, server, explore):
    explore(plan(EARLY, LOGIN), *EVENTS, url=server.url)
    wait_for(vero, '"summary"')
    assert_hidden(vero)


def test_a_killed_run_leaves_the_finished_steps_of_a_running_task(vero, server):
    running = start(vero, server, task("a", LOGIN["steps"][0], step("/second"), step("/stall")))
    wait_for(vero, '{"type":"step"', 2)
    running.signal(signal.SIGKILL)
    running.wait()
    assert TOKEN not in text(vero)
    result = vero("report", "run.jsonl", "--verbose", "--har", "run.har")
    assert (result.status, result.states) == (1, {"a": "cancelled"})
    assert "/second" in result.stdout and "/second" in (vero.folder / "run.har").read_text()
