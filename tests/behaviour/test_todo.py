"""A step with a `todo` cannot pass, and a value that is missing must be given before a run."""

import json

import pytest

from plans import step, task
from test_watch import Watching

PLAN = """
    env:
      who:
        missingValue: the user to greet
      greeting: "hello {{ env.who }}"
      unread: { missingValue: nothing needs it }
    tasks:
      - name: greet
        steps:
          - http: { url: "$url/?to={{ env.greeting }}" }
            assert: status == 200
      - name: unfinished
        steps:
          - http: { url: $url/b }
            assert: status == 200
            todo:
              - check the {{total}}
              - keep the id
    """


def test_check_lists_what_is_left_and_passes(vero, server):
    result = vero.check(PLAN, "--strict", url=server.url)
    assert result.status == 0
    assert result.stderr.splitlines() == [
        "plan.yaml:2: todo: a value is missing (the user to greet); write it here, or pass "
        "--env who=VALUE",
        "plan.yaml:16: todo: this step fails until this is done and removed: check the {{total}}",
        "plan.yaml:17: todo: this step fails until this is done and removed: keep the id"]


def test_a_run_that_needs_a_missing_value_sends_nothing(vero, server):
    result = vero.run(PLAN, url=server.url)
    assert (result.status, server.targets) == (2, [])
    assert "--env who=VALUE" in result.stderr and "unread" not in result.stderr
    assert vero.run(PLAN, "--only", "unfinished", url=server.url).status == 1


def test_a_flag_or_a_file_gives_a_missing_value(vero, server):
    for flags in ("--env", "who=ada"), ("--env-file", vero.write("e.yaml", "who: ada")):
        assert vero.run(PLAN, "--only", "greet", *flags, url=server.url).status == 0
    assert server.targets == ["/?to=hello%20ada"] * 2


def test_each_output_shows_a_todo_with_its_cure(vero, server):
    result = vero.run(PLAN, "--env", "who=a", "--json", "r.json", "--junit", "r.xml",
                      "--events", "r.log", url=server.url)
    assert result.states == {"greet": "passed", "unfinished": "failed"}
    assert result.lines("todo") == ["check the {{total}}    failed", "keep the id    failed"]
    report = (vero.folder / "r.json").read_text()
    assert '"kind": "todo"' in json.dumps(json.loads(report))
    for text in (result.stdout, report, (vero.folder / "r.xml").read_text(),
                 vero("report", "r.log").stdout):
        assert "keep the id" in text and "remove it from todo" in text


@pytest.mark.parametrize("sending", [
    "http: { url: $url }",
    "http: { url: $url }, repeat: { count: 2, mode: parallel }, "
    "assert: responses all (it.status == 200)",
    "http: { url: $url }, repeat: { over: '[]' }, assert: responses count 0",
    "waitFor: { http: { url: $url }, until: status == 200 }",
])
def test_no_kind_of_step_passes_with_a_todo(vero, server, sending):
    plan = "tasks: [{ name: a, steps: [{ %s, todo: more }] }]" % sending
    assert vero.run(plan, url=server.url).states == {"a": "failed"}


def test_a_watched_step_passes_once_its_todo_is_removed(vero, server):
    run = Watching(vero, server, [task("a", step("/a") | {"todo": "more"})])
    assert run.settle() == ["/a"] and "0 passed, 1 failed" in run.stdout
    assert run.save(task("a", step("/a"))) == [] and "1 passed, 0 failed" in run.stdout
    assert run.save(task("a", step("/a") | {"todo": "again"})) == [] and "again" in run.stdout
    run.end()
