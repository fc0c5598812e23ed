"""The explorer with flows and undo."""

import re

from plans import plan, step, task
from runner import until
from scripted import Response
from terminal import ASCII

MAKE = step("/make/{{ params.n }}", results={"id": "body.id"},
            undo=[step("/undo/{{ results.id }}")])
FLOWS = {"flows": {"make": {"params": {"n": None}, "steps": [MAKE]}}}


def test_an_undo_is_held_back_after_a_failure_and_runs_before_a_rerun(explore, server):
    server.reply = lambda request: Response(json={"id": len(server.requests)})
    term = explore(FLOWS | plan(task("t", {"call": "make", "with": {"n": "a"}},
                                     step("/check", "status == 201"))),
                   url=server.url, size=(120, 36), locale=ASCII)
    term.wait_for("1 failed", re.compile(r"t:undo-1\.1 .*held back"))
    assert server.targets == ["/make/a", "/check"]
    term.press("r")
    until(lambda: len(server.requests) == 5)
    assert server.targets[2:] == ["/undo/1", "/make/a", "/check"]
    term.wait_for("1 failed", re.compile(r"t:undo-1\.1 .*held back"))
    term.press("c")
    term.wait_for(re.compile(r"t:undo-1\.1 +passed"))
    assert server.targets[5:] == ["/undo/4"]


def test_the_undo_of_each_row_is_listed(explore, server):
    server.reply = Response(json={"id": 7})
    term = explore(FLOWS | plan(task("t", {"call": "make", "with": {"n": "{{ row }}"}},
                                     each=[1, 2])), url=server.url, size=(120, 36), locale=ASCII)
    term.wait_for(re.compile(r"t\[1\]:undo-1\.1 +passed"), re.compile(r"t\[2\]:undo-1\.1 +passed"))
