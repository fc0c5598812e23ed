"""--shard and --failed, and the recipes of docs/ci.md."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest

from plans import plan, step, task
from scripted import Response

RECIPES = (Path(__file__).parents[2] / "docs/ci.md").read_text()
LOGIN = task("login")
READERS = [task(f"read-{number}", needs="login") for number in range(8)]


@pytest.fixture
def suite(vero, server):
    """Nine tasks in tests/, of which read-5 fails."""
    server.reply = lambda request: Response(500 if request.path == "/read-5" else 200)
    vero.write("tests/api.yaml", plan(LOGIN, *READERS), url=server.url)


def shell(vero, script, **variables):
    path = f"{vero.program.parent}:{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "HOME": str(vero.folder)} | variables
    return subprocess.run(["sh", "-c", script], cwd=vero.folder, env=env, capture_output=True,
                          stdin=subprocess.DEVNULL, text=True, timeout=60)


def parts(vero, count, *arguments):
    return [set(vero("run", *arguments, "--shard", f"{part}/{count}").states)
            for part in range(1, count + 1)]


def assert_merged(vero, server):
    assert Counter(server.targets) == {"/login": 4} | {f"/read-{n}": 1 for n in range(8)}
    cases = ElementTree.parse(vero.folder / "junit.xml").findall(".//testcase")
    assert [case.get("name") for case in cases] == ["login", *(it["name"] for it in READERS)]
    assert [case.get("name") for case in cases if case.find("failure") is not None] == ["read-5"]


def test_gnu_parallel_runs_the_shards_and_report_merges_them(vero, server, suite):
    result = shell(vero, re.search(r"(?ms)^parallel .*?(?=```)", RECIPES)[0])
    assert result.returncode == 1
    assert_merged(vero, server)
    assert vero("report", *(f"shard-{part}.jsonl" for part in (4, 2, 3, 1))).summary \
        .startswith("9 tasks: 8 passed, 1 failed, 0 errored, 0 skipped")


@pytest.mark.parametrize("command, variables", [
    (r'vero run .*"\$PART/.*', lambda part: {"PART": part + 1, "PARTS": 4}),
    (r"vero run .*CI_NODE.*", lambda part: {"CI_NODE_INDEX": part + 1, "CI_NODE_TOTAL": 4}),
    (r"part=.*\n.*", lambda part: {"JOB_COMPLETION_INDEX": part}),
], ids=["github", "gitlab", "kubernetes"])
def test_a_recipes_command_covers_the_suite(vero, server, suite, command, variables):
    script = re.search(command, RECIPES)[0].replace("/logs/", "")
    for part in range(4):
        shell(vero, script, **{name: str(value) for name, value in variables(part).items()})
    assert shell(vero, "vero report shard-*.jsonl --junit junit.xml").returncode == 1
    assert_merged(vero, server)


def test_parts_are_balanced_by_requests(vero, server):
    heavy = task("heavy", step("/heavy", "responses count 6", repeat={"count": 6}))
    vero.write("plan.yaml", plan(*map(task, "abc"), heavy, *map(task, "def")), url=server.url)
    assert parts(vero, 2, "plan.yaml") == [{"heavy"}, set("abcdef")]


def test_holders_of_a_resource_stay_together_across_plans(vero, server):
    vero.write("a.yaml", plan(LOGIN, task("x", needs="login", holds="db"), task("y", needs="x"),
                              task("z", needs="x"), task("free", needs="login")), url=server.url)
    vero.write("b.yaml", plan(task("w", holds=["db", "other"])), url=server.url)
    assert parts(vero, 3, "a.yaml", "b.yaml") == [
        {"a/login", "a/x", "a/y", "a/z", "b/w"}, {"a/login", "a/free"}, set()]


def test_a_small_family_of_tasks_is_not_spread_over_the_parts(vero):
    families = [[task(f"create-{n}", needs="login"),
                 *(task(f"{verb}-{n}", needs=["login", f"create-{n}"]) for verb in "abc")]
                for n in range(100)]
    vero.write("plan.yaml", plan(LOGIN, *sum(families, [])), url="http://127.0.0.1")
    sizes = [int(vero("check", "plan.yaml", "--shard", f"{part}/4").stdout.split()[-2])
             for part in (1, 2, 3, 4)]
    # Dealt out one by one, they would make parts of 151.
    assert all(97 <= size <= 105 for size in sizes), sizes


def test_the_selection_is_what_is_split(vero, suite):
    assert parts(vero, 2, "tests", "--only", "read-[04]") == [
        {"login", "read-0"}, {"login", "read-4"}]


def test_an_empty_part_passes_and_its_log_merges(vero, server):
    statuses = [vero.run(plan(LOGIN), "--shard", f"{part}/2", "--events", f"{part}.jsonl",
                         url=server.url).status for part in (1, 2)]
    merged = vero("report", "1.jsonl", "2.jsonl")
    assert (statuses, merged.status, merged.states) == ([0, 0], 0, {"login": "passed"})
    assert vero("report", "1.jsonl").status == 1


def test_shards_merge_whatever_their_checkout_and_env(vero, server):
    env = {"key": {"secretRef": "KEY"}, "n": 0}
    text = json.dumps(plan(task("a"), task("b")) | {"env": env}, indent=1)
    text = text.replace("$url", server.url)
    for part, ending in (1, "\n"), (2, "\r\n"):
        vero.write(f"checkout-{part}/plan.yaml", text.replace("\n", ending).encode())
        vero("run", vero.folder / f"checkout-{part}", "--shard", f"{part}/2", "--env", f"n={part}",
             "--events", f"{part}.jsonl", env={"KEY": f"key-{part}"})
    assert vero("report", "1.jsonl", "2.jsonl").states == {"a": "passed", "b": "passed"}


def test_shards_of_different_selections_do_not_merge(vero, suite):
    vero("run", "tests", "--shard", "1/2", "--only", "read-[01]", "--events", "1.jsonl")
    vero("run", "tests", "--shard", "2/2", "--only", "read-[23]", "--events", "2.jsonl")
    assert vero("report", "1.jsonl", "2.jsonl").status == 2


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/0", "a/b", "1/2/3", "1/10001"])
def test_a_bad_shard_is_a_usage_error(vero, suite, shard):
    result = vero("run", "tests", "--shard", shard)
    assert (result.status, result.stderr) == (
        2, f'vero: --shard takes I/N, with I from 1 to N and N up to 10000, not "{shard}"\n')


def test_failed_runs_what_did_not_pass_and_may_write_its_own_log(vero, server):
    server.reply = {"/login": Response(), "/fine": Response()}
    tasks = plan(LOGIN, task("broken", needs="login"), task("after", needs="broken"), task("fine"))
    vero.run(tasks, "--events", "run.jsonl", url=server.url)
    server.reply = Response()
    again = ("run", "./plan.yaml", "--failed", "run.jsonl", "--events", "run.jsonl")
    assert vero(*again).states == {"login": "passed", "broken": "passed", "after": "passed"}
    result = vero(*again)
    assert (result.status, result.stderr) == (
        2, "vero: --failed selects no task: every task of the log passed\n")
    assert vero("report", "run.jsonl").status == 0


def test_failed_tells_apart_tasks_of_one_name_and_warns_of_those_that_are_gone(vero, server):
    server.reply = {"/good": Response()}
    vero.write("a.yaml", plan(task("t", step("/good"))), url=server.url)
    vero.write("b.yaml", plan(task("t"), task("old")), url=server.url)
    vero("run", "a.yaml", "b.yaml", "--events", "run.jsonl")
    vero.write("b.yaml", plan(task("new"), task("t")), url=server.url)
    result = vero("run", "b.yaml", "a.yaml", "--failed", "run.jsonl")
    assert result.states == {"b/t": "failed"}
    assert result.stderr == \
        "vero: warning: --failed: these plans do not have old, which did not pass\n"


def test_one_shards_failures_are_not_split_again(vero, suite):
    for part in 1, 2:
        vero("run", "tests", "--shard", f"{part}/2", "--events", f"{part}.jsonl")
    result = vero("run", "tests", "--failed", "2.jsonl", "--shard", "2/2")
    assert result.status == 2
    assert "2.jsonl is the log of shard 2/2 alone" in result.stderr
    assert parts(vero, 2, "tests", "--failed", "1.jsonl", "--failed", "2.jsonl") == [
        {"login", "read-5"}, set()]


def test_a_report_does_not_replace_the_log_that_failed_reads(vero, suite):
    vero("run", "tests", "--events", "run.jsonl")
    assert vero("run", "tests", "--failed", "run.jsonl", "--json", "run.jsonl").status == 2
    assert vero("report", "run.jsonl").states["read-5"] == "failed"


def test_failed_refuses_a_file_that_is_no_log(vero, server, suite):
    result = vero("run", "tests", "--failed", "tests/api.yaml")
    assert (result.status, server.requests) == (2, [])
    assert result.stderr.startswith("vero: tests/api.yaml")
