"""The rows of `each` in the explorer and under --watch."""

import pytest

from plans import step, task
from scripted import STALL, Response
from test_explorer_reruns import Debugging
from test_watch import Watching

AFTER = task("after", step("/after/{{ len(tasks.make.results.id) }}"))


def make(rows, *assertions):
    return task("make", step("/{{ row.id }}", *assertions, results={"id": "body.id"}), each=rows)


def rows(*ids):
    return [{"id": each} for each in ids]


@pytest.fixture(autouse=True)
def api(server):
    replies = {"/bad": Response(500), "/stall": STALL}
    server.reply = lambda request: replies.get(request.path, Response(json={"id": request.path}))


@pytest.fixture
def debug(explore, vero, server):
    return lambda *tasks: Debugging(explore, vero, server, tasks, ["--jobs", 1])


def test_a_saved_file_reruns_the_rows_that_changed(vero, server):
    vero.write("ids.csv", b"id\na\nbad\nc\n")
    run = Watching(vero, server, [make({"file": "ids.csv"}), AFTER], "--jobs", 1)
    assert run.settle() == ["/a", "/bad", "/c"]
    for text, sent in [(b"id\na\nb\nc\n", ["/b", "/after/3"]),
                       (b"id\r\na\r\nb\r\nc\r\nd\r\n", ["/d", "/after/4"]),
                       (b"id\na\nb\n", ["/after/2"])]:
        vero.write("ids.csv", text)
        assert run.settle() == sent
    assert "3 tasks: 3 passed" in run.stdout
    assert run.end() == 0


def test_a_fixed_assertion_checks_the_rows_again_with_nothing_sent(vero, server):
    run = Watching(vero, server, [make(rows("a", "b"), "body.id == row.id"), AFTER], "--jobs", 1)
    assert run.settle() == ["/a", "/b"]
    assert run.save(make(rows("a", "b"), 'body.id == "/" + row.id'), AFTER) == ["/after/2"]


def test_the_rows_fold_into_one_line_with_their_counts(debug):
    run = debug(make(rows("a", "bad", "c")), AFTER)
    run.sent(3, "4/4", "▾ make", "1 failed  2 passed", "✗ make[2]", "needs make")
    run.select("make[3]")
    run.term.wait_for("row    plan.yaml:")
    run.term.press("h")
    run.term.wait_for(">▸ make", "rows   1 failed  2 passed", without=["make[1]"])
    run.term.press("Enter")
    run.term.wait_for(">▾ make", "make[1]")


def test_many_rows_start_folded_and_open_for_a_failure(debug):
    run = debug(task("first"), make(rows(*range(20), "bad")))
    run.sent(22, "22/22", "▸ make")
    run.term.press("]")
    run.term.wait_for("✗ make[21]")


def test_r_reruns_all_rows_from_their_line_and_one_from_its_own(debug):
    run = debug(make(rows("a", "b")))
    run.sent(2, "2/2")
    run.term.press("g", "r")
    assert run.sent(2, "2/2") == ["/a", "/b"]
    run.term.press("G", "r")
    assert run.sent(1, "2/2") == ["/b"]
    assert run.term.quit() == 0


def test_cancelling_their_line_cancels_every_row(debug):
    run = debug(make(rows("stall", "b")), AFTER)
    run.sent(1, "1 running", without=())
    run.term.press("g", "x")
    assert run.sent(0, "2 cancelled", "1 skipped") == []


def test_the_prompt_reads_the_row_and_the_lists(debug):
    run = debug(make(rows("apple", "pear")), AFTER)
    run.sent(3, "3/3")
    run.select("make[2]")
    run.term.press(":")
    run.term.type("upper(row.id + tasks.make.results.id[0])")
    run.term.wait_for("PEAR/APPLE")
