"""What holds for every kind of step: a repeat's list, secrets, servers beside a failure, undo."""

import json
import re
import sys
from contextlib import closing

import pytest

from contracts import api, get
from plans import plan, step, task
from websocket_server import WebSocketServer

ALLOW = "--allow-exec"
MEMORY = "sqlite::memory:"


def sh(script, **keys):
    return {"exec": {"run": ["sh", "-c", script], **keys}}


def steps_of(path):
    return json.loads(path.read_text())["tasks"][-1]["steps"]


@pytest.mark.parametrize("written, listed, statuses", [
    ({"sleep": "1ms"}, "ok ok", ["ok", "ok"]),
    ({"sql": {"url": MEMORY, "query": "select 1"}}, "ok ok", ["ok", "ok"]),
    ({"sql": {"url": MEMORY, "query": "select json(?)",
              "params": ["{{ repeat.index }}{{ repeat.index }}x"]}}, "error", ["error"]),
    (sh("exit {{ repeat.index }}"), "0 1", [0, 1]),
    (sh("test {{ repeat.index }} = 0 || kill -9 $$"), "0 ---", [0, None]),
])
def test_a_repeat_lists_only_a_missing_response_as_missing(vero, tmp_path, written, listed,
                                                           statuses):
    repeated = {**written, "repeat": {"count": 2}, "assert": ["responses count 9"]}
    run = vero.run(plan(task("t", repeated)), ALLOW, "--json", "r.json", "--events", "log")
    for result in run, vero("open", "log", "--plain"):
        assert result.lines("responses")[0].startswith(listed + "  (serial")
        assert ("---" in result.stdout) == (None in statuses)
    assert steps_of(tmp_path / "r.json")[0]["statuses"] == statuses


@pytest.mark.parametrize("url", ["postgres://u:zq%2F7@127.0.0.1:{}/d",
                                 "postgres://u@127.0.0.1:{}/d?password=zq%2F7"])
def test_a_short_database_password_is_hidden_even_before_its_step(vero, server, url):
    written = plan(task("t", sh("echo is zq/7; exit 1"),
                        {"sql": {"url": "{{ env.db }}", "query": "select 1"}}))
    result = vero.run({"env": {"db": url.format(server.port)}, **written}, ALLOW)
    assert "< is «secret»" in result.stdout and "zq/7" not in result.stdout


def server_and_failure():
    wait = {"waitFor": {**sh("test -e up"), "until": ["exitCode == 0"], "interval": "10ms"}}
    # More than a pipe holds, so vero has read the first lines by the time that the file is there.
    script = "yes 4201 {{ env.key }} | head -n 20000; touch up; sleep 600"
    return {"env": {"key": {"secretRef": {"file": "key"}}},
            **plan(task("t", sh(script.replace("4201", "$((4200 + 1))"), background=True), wait,
                        sh("exit 3")))}


def test_the_json_report_has_a_servers_output_beside_a_failure(vero, tmp_path):
    (tmp_path / "key").write_text("hush-hush")
    assert vero.run(server_and_failure(), ALLOW, "--json", "r.json").status == 1
    _, passed, failed = steps_of(tmp_path / "r.json")
    assert "background" not in passed and failed["transcript"]["code"] == 3
    [command] = failed["background"]
    assert "4201 «secret key»\n" in command["output"] and "hush-hush" not in command["output"]


def test_the_explorer_has_a_servers_output_beside_a_failure(explore, tmp_path):
    (tmp_path / "key").write_text("hush-hush")
    term = explore(server_and_failure(), ALLOW, size=(120, 40))
    term.wait_for("1 failed")
    term.press("2")
    term.wait_for("exit 3", "In the background", "4201 «secret key»")


def test_the_explorer_shows_an_exit_code_of_zero(explore):
    term = explore(plan(task("t", sh("true"))), ALLOW)
    term.wait_for("1 passed")
    term.press("2")
    term.wait_for("exit 0")


def test_an_undo_cannot_be_selected_alone(vero):
    written = plan(task("t", {"sleep": "1ms", "undo": [{"sleep": "1ms"}]}))
    result = vero.run(written, "--only", "t:undo-1")
    assert result.status == 2 and "select its task, with --only 't'" in result.stderr
    assert "no task has such a name" not in result.stderr


@pytest.mark.parametrize("wait, check, warns", [
    ({"for": "1s"}, 'messages none (it.text == "bad")', False),
    ({"count": 2}, 'messages all (it.text == "good")', False),
    ({"for": "1s"}, 'messages all (it.text == "good")', True),
])
def test_no_messages_are_warned_of_only_where_they_would_pass_by_accident(vero, wait, check, warns):
    result = vero.check(plan(task("t", {"listen": {}, "open": "h"},
                                  {"receive": {"from": "h", **wait}, "assert": [check]})))
    assert result.status == 0 and ("holds on an empty" in result.stderr) == warns


@pytest.fixture
def echo():
    with closing(WebSocketServer()) as server:
        yield server


def test_a_flow_with_a_channel_stops_at_a_breakpoint_in_a_shard_and_is_read_from_its_log(
        vero, explore, terminal, server, echo):
    flow = {"params": {"word": None}, "steps": [
        {"websocket": {"url": echo.url}, "open": "chat"},
        {"send": {"to": "chat", "json": {"say": "{{ params.word }}", "password": "hush-hush"}}},
        {"receive": {"from": "chat"}, "assert": ["body.say == params.word"],
         "results": {"heard": "body.say"}, "undo": [step("/forget/{{ results.heard }}")]}]}
    talk = task("talk", {"call": "say", "with": {"word": "hello"},
                         "results": {"word": "flow.heard"}})
    written = {"flows": {"say": flow},
               **plan(talk, task("use", step("/use/{{ tasks.talk.results.word }}")), task("other"))}
    term = explore(written, "--break", "talk", "--shard", "1/2", "--events", "1.jsonl",
                   url=server.url, size=(120, 40))
    term.wait_for("step 1.1", "not sent yet")
    assert not echo.connections
    term.press("s")
    term.wait_for(re.compile("send chat +not sent yet"), 'say: "hello"', without=["at 0.0ms"])
    term.press("s")
    term.wait_for(re.compile("receive chat +not sent yet"), "Messages wait in the channel")
    term.press("c", "1")
    term.wait_for("3 passed  3 requests")
    assert term.quit() == 0 and b"hush-hush" not in term.output
    assert [request.path for request in server.requests] == ["/use/hello", "/forget/hello"]

    assert vero("run", "plan.yaml", "--shard", "2/2", "--events", "2.jsonl").status == 0
    term = terminal("open", "2.jsonl", "1.jsonl", size=(120, 40))
    term.wait_for("4 passed  4 requests", 'heard = "hello"', 'word = "hello"')
    term.press("2")
    term.wait_for("receive chat", "Results", 'say: "hello"', 'password: "«secret')
    assert term.copy("Tab", "y", "p") == b"body.say"
    term.press("1")
    term.click_on(" use ")
    term.wait_for('talk (word = "hello")')
    assert term.quit() == 0 and b"hush-hush" not in term.output


@pytest.mark.parametrize("declared, status", [("101", 0), ("426", 1)])
def test_a_contract_covers_a_websockets_handshake(vero, echo, declared, status):
    vero.write("api.json", json.dumps(api({"/chat": get({declared: {"description": ""}})})))
    result = vero.run(plan(task("t", {"websocket": {"url": f"{echo.url}/chat"}, "open": "c"})),
                      "--openapi", "api.json")
    assert result.status == status and "1 of 1 operation" in result.stdout
    assert ("status = 101: is not declared" in result.stdout) == bool(status)


CRASHES = """
import os, socket, time
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], file=open("new", "w"), end="", flush=True)
os.rename("new", "port")
connection, _ = listener.accept()
connection.recv(1000)
connection.close()
time.sleep(0.01)
os._exit(3)
"""


def test_a_server_that_the_last_request_crashes_is_named(vero):
    start = {"exec": {"run": [sys.executable, "-Sc", CRASHES], "background": True}}
    wait = {"waitFor": {**sh("cat port"), "until": ["exitCode == 0"], "interval": "10ms"},
            "results": {"port": "stdout"}}
    ask = {"http": {"url": "http://127.0.0.1:{{ tasks.server.results.port }}/"}}
    result = vero.run(plan(task("server", start, wait), task("ask", ask)), ALLOW)
    assert "the background command exited with code 3" in result.stdout
    assert "its last output may say why" in result.stdout


def test_long_names_keep_the_ends_that_tell_them_apart(explore, server):
    names = [f"check-that-an-order-can-be-read-{end}" for end in ("once", "twice")]
    term = explore(plan(*map(task, names)), url=server.url)
    term.wait_for("2 passed")
    for key, heading in ("1", "passed"), ("3", "critical path"), ("4", "duration"):
        term.press(key)
        term.wait_for(heading, re.compile(r"check?\S*…\S*nce "), re.compile(r"…\S*ice "))
