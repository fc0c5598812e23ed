"""A call that is not HTTP, as a log brings it to the text output and the reports."""

import pytest

import logs
from plans import plan, task
from reports import FLAGS, read_har, read_json, read_junit
from runner import block
from scripted import Response

COMMAND = {
    "kind": "exec", "verb": "exec", "target": "ls \x1b[2J",
    "outcome": {"code": 0, "protocol": "exit"}, "notes": [["dir", "out"]],
    "timing": {"started": 0, "total": 3_000_000},
    "parts": [{"direction": "sent", "label": "stdin", "fields": [["lang", "C"]]},
              {"direction": "received", "label": "stdout", "at": 2_000_000,
               "body": {"size": 4, "content": "a\nb\n"}}]}
SHOWN = block(r'''
      exec ls \x1b[2J                                                 exit 0  3.0ms
        (dir: out)
        > [stdin at 0.0ms]
        > lang: C
        < [stdout at 2.0ms]
        < a
        < b
    .''')[:-1]


@pytest.fixture
def result(vero, server):
    server.reply = Response(500)
    vero.run(plan(task("a")), "--events", "run.jsonl", url=server.url)
    lines = logs.read(vero)
    [exchange] = logs.of_type(lines, "exchange")
    del exchange["request"], exchange["response"]
    exchange.update(COMMAND)
    return vero("report", logs.write(vero, lines), *FLAGS)


def test_the_text_and_junit_show_it_without_connection_phases(vero, result):
    for text in result.stdout, read_junit(vero)["plan", "a"].result[0].text + "\n":
        assert SHOWN in text and "\n  timing  total 3.0ms\n" in text


def test_the_json_report_has_it_as_a_transcript(vero, result):
    [step] = read_json(vero)["tasks"][0]["steps"]
    assert step["exchange"] is None
    assert step["transcript"] == {
        "kind": "exec", "verb": "exec", "target": "ls \x1b[2J", "code": 0, "reason": None,
        "timingMs": {"total": 3}, "notes": [{"name": "dir", "value": "out"}],
        "parts": [{"direction": "sent", "label": "stdin", "atMs": 0,
                   "fields": [{"name": "lang", "value": "C"}], "bodyBytes": 0},
                  {"direction": "received", "label": "stdout", "atMs": 2, "fields": [],
                   "bodyBytes": 4}]}


def test_the_har_leaves_it_out(vero, result):
    assert read_har(vero)["entries"] == []
