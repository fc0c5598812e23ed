"""`when`: a task that runs only where an expression holds."""

import pytest

import logs
import reports
from plans import plan, step, task
from runner import block
from scripted import Response

PROBE = task("probe", step("/probe", results={"flags": "body"}))


@pytest.fixture(autouse=True)
def flags(server):
    server.reply = Response(json={"beta": True, "legacy": False, "count": 3})


def test_a_false_when_skips_the_task_and_all_its_dependants(vero, server):
    result = vero.run(plan(
        PROBE,
        task("beta", when="tasks.probe.results.flags.beta"),
        task("legacy", when="tasks.probe.results.flags.legacy"),
        task("child", needs=["legacy"]),
        task("grandchild", needs=["child", "beta"]),
    ), "--events", "run.jsonl", *reports.FLAGS, url=server.url)
    assert result.status == 0
    assert server.targets == ["/probe", "/beta"]
    assert [line.split(None, 1) for line in result.lines("SKIP")] == [
        [name, "when is false in legacy"] for name in ("legacy", "child", "grandchild")]
    assert [line["cause"] for line in logs.read(vero) if line.get("state") == "skipped"] == [
        "when"] * 3
    assert reports.read_junit(vero)["plan", "child"].result[0].message == "when is false in legacy"
    assert vero("report", "run.jsonl").stdout == result.stdout


def test_when_reads_env_with_its_overrides(vero, server):
    tasks = {"env": {"slow": False}} | plan(task("quick"), task("slow", when="env.slow"))
    assert vero.run(tasks, url=server.url).states["slow"] == "skipped"
    assert vero.run(tasks, "--env", "slow=true", url=server.url).states["slow"] == "passed"
    assert sorted(server.targets) == ["/quick", "/quick", "/slow"]


def test_when_and_over_read_the_row(vero, server):
    rows = [{"on": True, "ids": [1, 2]}, {"on": False, "ids": [3]}]
    listing = step("/{{ repeat.item }}", "responses count 2", repeat={"over": "row.ids"})
    result = vero.run(plan(task("a", listing, each=rows, when="row.on")), url=server.url)
    assert (result.status, server.targets) == (0, ["/1", "/2"])


def test_a_run_in_which_every_task_was_skipped_fails(vero, server):
    result = vero.run(plan(task("a", when=False), task("b", needs=["a"])),
                      "--events", "run.jsonl", url=server.url)
    assert (result.status, server.targets) == (1, [])
    assert result.summary == "2 tasks: 0 passed, 0 failed, 0 errored, 2 skipped; 0 requests"
    assert vero("report", "run.jsonl").status == 1


def test_a_false_when_does_not_set_off_fail_fast_or_keep_a_hold(vero, server):
    result = vero.run(plan(task("a", when=False, holds=["db"]), task("b", holds=["db"])),
                      "--fail-fast", "--jobs", 1, url=server.url)
    assert (result.status, server.targets) == (0, ["/b"])


def test_an_unknown_when_errors_the_task_with_the_cause_and_the_line(vero, server):
    result = vero.run('''
        tasks:
          - name: probe
            steps:
              - { http: { url: $url/probe }, assert: status == 200, results: { flags: body } }
          - name: beta
            when: tasks.probe.results.flags.btea == true
            steps:
              - { http: { url: $url/beta }, assert: status == 200 }
        ''', "--events", "run.jsonl", *reports.FLAGS, url=server.url)
    assert (result.status, server.targets) == (1, ["/probe"])
    assert block('''
        ERROR beta › when                                                 plan.yaml:6

          error   when: tasks.probe.results.flags.btea is absent; tasks.probe.results.flags has beta, legacy, count; did you mean "beta"?
        ''') in result.stdout  # noqa: E501
    assert "btea is absent" in reports.read_junit(vero)["plan", "beta"].result[0].message
    assert vero("report", "run.jsonl").stdout == result.stdout


@pytest.mark.parametrize("when, cause", [
    ("env.count", "`env.count` must yield true or false, but its type is number"),
    ("env.none", "`env.none` must yield true or false, but its type is nil"),
    ("env.count != '3'", "number"),
])
def test_only_true_lets_it_run_and_nothing_is_cleaned_up_otherwise(vero, server, when, cause):
    result = vero.run({"env": {"count": 3, "none": None}} | plan(
        task("a", when=when), task("tidy", needs=["a"], always=True)), url=server.url)
    assert (result.states, server.targets) == ({"a": "errored", "tidy": "skipped"}, [])
    assert cause in result.lines("error")[0]


@pytest.mark.parametrize("when, message", [
    ("status == 200", "when is decided before the task's first step, so it cannot read status"),
    ("results.id == 1", "so it cannot read results"),
    ("'yes'", "must yield true or false, and `'yes'` never does"),
    ("tasks.a.results.id == 1", "a task cannot read itself"),
    ("tasks.probe.results.flag", 'task probe has no result "flag"; did you mean "flags"?'),
    ("env.missing", "missing"),
    ("{{ env.x }}", "{{"),
])
def test_a_when_that_cannot_work_is_a_load_error(vero, when, message):
    result = vero.check(plan(PROBE, task("a", when=when)), url="http://127.0.0.1")
    assert result.status == 2
    assert "tasks.a.when: " in result.stderr and message in result.stderr
