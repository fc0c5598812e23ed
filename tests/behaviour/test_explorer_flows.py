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


def test_steps_go_by_their_written_numbers_and_open_in_their_own_file(explore, vero, server):
    vero.write("lib/flows.yaml", """
        flows:
          read:
            steps:
              - http: { url: "$url/a" }
                when: "false"
                assert: status == 200
              - http: { url: "$url/b" }
                assert: status == 201
        """, url=server.url)
    term = explore({"include": "lib/flows.yaml"} | plan(task("t", {"call": "read"})),
                   size=(120, 36), locale=ASCII, env={"EDITOR": "echo >> edits"})
    term.wait_for("1 failed", re.compile(r"step 1\.1  in read  GET \S+/a +skipped"),
                  re.compile(r"step 1\.2  in read  GET /b"), re.compile(r"step 1  call read"))
    term.press("e")
    edits = vero.folder / "edits"
    term.until(lambda: edits.exists() and edits.read_text() == "+8 lib/flows.yaml\n")


def test_an_assertion_is_added_to_the_step_as_written(explore, vero, server):
    server.reply = Response(json={"id": 7})
    term = explore("""
        flows:
          read:
            steps: [{ http: { url: "$url/a" }, assert: status == 200 }]
        tasks:
          - name: t
            steps:
              - call: read
              - http: { url: "$url/b" }
                assert:
                  - status == 201
              - http: { url: "$url/c" }
                assert:
                  - status == 200
        """, url=server.url, size=(120, 36), locale=ASCII)
    term.wait_for("1 failed")
    term.press("2", ":", "body.id == 7", "Enter", "a")
    term.wait_for("for step 2 of t, at plan.yaml:11")
    term.press("Escape")
    term.wait_for(without=["for step 2"])
    term.press("{", ":", "C-u", "body.id == 7", "Enter", "a")
    term.wait_for("this step is in a flow or an undo")


def test_the_prompt_reads_a_call_s_parameters(explore, server):
    term = explore(FLOWS | plan(task("t", {"call": "make", "with": {"n": 21}})), url=server.url,
                   size=(120, 36), locale=ASCII)
    term.wait_for("1 errored")
    term.press("2", ":", "params.n * 2", "Enter")
    term.wait_for("= 42")
