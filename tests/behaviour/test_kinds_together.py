"""What holds for every kind of step: a repeat's list, secrets, servers beside a failure, undo."""

import json

import pytest

from plans import plan, task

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
