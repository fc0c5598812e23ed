"""Logs that a released vero wrote, with what it reported of them. The logs never change."""

import json
from pathlib import Path

import pytest

from reports import FLAGS, read_har, read_json

RECORDED = Path(__file__).with_name("recorded")
STATUSES = {"steps": 1, "shard": 1, "watch": 0, "stale": 0, "interrupted": 130, "fail-fast": 1,
            "kinds": 1}


def logs_of(name):
    return sorted(RECORDED.glob(f"{name}*.jsonl"))


def recorded(name):
    return (RECORDED / name).read_text()


@pytest.mark.parametrize("name", STATUSES)
def test_every_report_is_as_it_was(vero, name):
    result = vero("report", "--verbose", *logs_of(name), *FLAGS)
    assert (result.status, result.stdout) == (STATUSES[name], recorded(f"{name}.txt"))
    assert (vero.folder / "r.xml").read_text() == recorded(f"{name}.xml")
    assert read_json(vero) | {"vero": "0.1.0"} == json.loads(recorded(f"{name}.json"))
    assert read_har(vero)["entries"] == json.loads(recorded(f"{name}.har"))["log"]["entries"]


@pytest.mark.parametrize("name, task, shown", [
    ("steps", "secure", ["https://localhost"]), ("steps", "hop", ["302", "/order?token="]),
    ("steps", "gzip", ["cut at the log's cap"]), ("shard", "rows[2]", ["openapi", "/b"]),
    ("watch", "check", ["body.id == 7"]), ("stale", "b", ["status == 200"]),
    ("interrupted", "stall", ["/stall"]), ("fail-fast", "many", ["responses all"]),
    ("kinds", "ledger", ["rows count 2"]), ("kinds", "drift", ["body.gone"])])
def test_the_explorer_opens_them(terminal, name, task, shown):
    term = terminal("open", *logs_of(name), size=(160, 48))
    term.wait_for(task.split("[")[0])
    term.press("/")
    term.type(task)
    term.press("Enter", "Enter")
    term.wait_for(*shown)
    assert term.quit() == STATUSES[name]
