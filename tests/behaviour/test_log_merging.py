"""`vero report` and `vero open` with the logs of several shards."""

import json

import pytest

import logs
from plans import plan, task
from scripted import Response, in_turn

SUITE = plan(task("login"), *(task(name, needs=["login"], holds=[name]) for name in "abcd"))


@pytest.fixture
def shard(vero, server):
    def run(part, *flags, suite=SUITE, log=None):
        log = log or f"{part.replace('/', 'of')}.jsonl"
        vero.run(suite, "--shard", part, "--events", log, *flags, url=server.url)
        return log
    return run


def test_a_task_in_several_shards_counts_once(vero, server, shard):
    parts = [shard("1/2"), shard("2/2")]
    assert server.targets.count("/login") == 2
    result = vero("report", *parts, "--json", "all.json")
    assert (result.status, result.stderr) == (0, "")
    assert result.summary == "5 tasks: 5 passed, 0 failed, 0 errored, 0 skipped; 5 requests"
    tasks = json.loads((vero.folder / "all.json").read_text())["tasks"]
    assert [(each["name"], each["needs"]) for each in tasks] == [
        ("login", []), *((name, ["login"]) for name in "abcd")]
    assert vero("report", *reversed(parts)) == result


def test_a_task_counts_with_its_worst_state(vero, server, shard):
    server.reply = lambda request, login=in_turn(Response(), Response(500)): (
        login if request.path == "/login" else Response())
    result = vero("report", shard("1/2"), shard("2/2"))
    assert result.status == 1
    assert result.summary == "5 tasks: 2 passed, 1 failed, 0 errored, 2 skipped; 3 requests"
    assert result.stdout.count("needs login") == 2 and "PASS  login" not in result.stdout


def test_an_empty_shard_is_merged(vero, shard):
    suite = plan(task("a"))
    result = vero("report", shard("1/2", suite=suite), shard("2/2", suite=suite))
    assert (result.status, result.states) == (0, {"a": "passed"})


@pytest.mark.parametrize("parts, words", [
    (["1/3", "3/3"], "shard 2/3 is missing"), (["2/3"], "shards 1/3 and 3/3 are missing")])
def test_a_run_with_a_missing_shard_did_not_finish(vero, shard, parts, words):
    result = vero("report", *map(shard, parts))
    assert (result.status, result.stderr) == (1, f"vero: {words}\n")
    assert result.stdout.endswith("the run did not finish\n")


def test_a_run_with_a_cut_shard_did_not_finish(vero, shard):
    result = vero("report", shard("1/2"), logs.write(vero, logs.read(vero, shard("2/2"))[:-1]))
    assert result.status == 1 and result.stdout.endswith("the run did not finish\n")


@pytest.mark.parametrize("second, flags, suite, words", [
    ("2/2", [], plan(task("other")), "are logs of different plans, or of different tasks"),
    ("2/2", ["--run-id", "two"], SUITE, 'are logs of different runs, "one" and "two"'),
    ("2/3", [], SUITE, "are logs of different runs, in 2 and in 3 shards"),
    ("1/2", [], SUITE, "are both shard 1/2")])
def test_logs_that_are_not_of_one_run_are_refused(vero, shard, second, flags, suite, words):
    result = vero("report", shard("1/2", "--run-id", "one", log="x"),
                  shard(second, *(flags or ["--run-id", "one"]), suite=suite, log="y"))
    assert (result.status, result.stdout, result.stderr) == (2, "", f"vero: x and y {words}\n")


def test_two_whole_runs_are_refused(vero, shard):
    result = vero("report", shard("1/1", log="x"), shard("1/1", log="y"))
    assert result.stderr == "vero: x and y are each a whole run; only shards can be merged\n"


def test_open_shows_the_whole_run(shard, terminal):
    term = terminal("open", shard("1/2"), shard("2/2"), size=(160, 48))
    term.wait_for("5/5", "5 passed")
    assert term.quit() == 0
