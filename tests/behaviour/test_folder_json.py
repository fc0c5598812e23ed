"""The JSON files of a folder of plans."""

import json
import signal

import pytest

from plans import plan, step, task

OUTPUTS = ("--json", "suite/report.json", "--har", "suite/har.json", "--events", "suite/log.json")


@pytest.fixture
def suite(vero, server):
    vero.write("suite/a.yaml", plan(task("a")), url=server.url)
    return "suite"


@pytest.mark.parametrize("name, encoding", [
    ("b.json", "utf-8"), ("deep/B.JSON", "utf-8-sig"), ("b.json", "utf-16")])
def test_a_plan_in_json_runs(vero, server, suite, name, encoding):
    text = json.dumps(plan(task("b"))).replace("$url", server.url)
    vero.write(f"suite/{name}", text.encode(encoding))
    assert vero("run", suite).status == 0
    assert sorted(server.targets) == ["/a", "/b"]


def test_other_json_is_neither_run_nor_an_error(vero, server, suite):
    for name, content in {
        "package.json": {"name": "x", "scripts": {"test": "vero run ."}},
        "deno.json": {"tasks": {"test": "x"}, "imports": {"http": "jsr:@std/http"}},
        "body.json": {"tasks": [{"name": "shop", "steps": [{"name": "pay"}]}]},
        "rows.json": b'[{"task": "a", "steps": 2, "http": true}]',
        "comments.json": b'// mine\n{"tasks": [}',
        "empty.json": b"",
        "vero.schema.json": vero("schema").stdout.encode(),
    }.items():
        vero.write(f"suite/{name}", content)
    (vero.folder / "suite/latest.json").symlink_to("gone")
    for _ in range(2):
        result = vero("run", suite, *OUTPUTS)
        assert (result.status, result.stderr, result.states) == (0, "", {"a": "passed"})


@pytest.mark.parametrize("right, wrong", [
    ('"tasks"', '"taks"'), ('"tasks"', '"cases"'), ('"steps"', '"step"'), ('"http"', '"htp"'),
    ("]}]}", "]}]")])
def test_a_plan_with_a_slip_is_a_load_error(vero, server, suite, right, wrong):
    text = json.dumps(plan(task("b", {"http": step("/b")["http"]}))).replace("$url", server.url)
    vero.write("suite/b.json", text.replace(right, wrong).encode())
    result = vero("run", suite)
    assert "suite/b.json:" in result.stderr
    assert (result.status, server.requests) == (2, [])


def test_watch_runs_a_new_plan_and_ignores_its_own_reports(vero, server, suite):
    running = vero.start("run", suite, "--watch", *OUTPUTS)
    assert b"waiting for a save" in running.process.stderr.readline()
    vero.write("suite/b.json", plan(task("b")), url=server.url)
    assert running.process.stderr.readline() == b"\n"
    assert b"waiting for a save" in running.process.stderr.readline()
    running.signal(signal.SIGINT)
    assert running.wait().stdout.count("summary") == 2
    assert server.targets == ["/a", "/b"]
