"""`d` in the explorer: an exchange against the same one of its task's previous run."""

import pytest

from plans import plan, step, task
from scripted import Response, in_turn


@pytest.fixture
def compare(explore, vero, server):
    def start(*replies, steps=(step("/", "status < 400"),)):
        server.reply = in_turn(*replies)
        term = explore(plan(task("check", *steps)), "--events", "log", url=server.url)
        term.wait_for("1 passed")
        term.press("d")
        term.wait_for("no earlier run")
        term.press("r")
        # The screen of the first run says "1 passed" too.
        term.until(lambda: (vero.folder / "log").read_text().count('"type":"summary"') == 2)
        term.press("d")
        return term
    return start


def test_status_headers_and_json_paths_are_compared(compare):
    term = compare(
        Response(json={"total": 1999, "old": [1], "token": "first", "note": "a" * 90 + "b"},
                 headers={"ETag": "1", "X-Gone": "yes"}),
        Response(201, json={"total": 2000, "token": "other", "note": "a" * 90 + "c", "new": None},
                 headers={"etag": "2"}))
    term.wait_for("run 1 ✓  →  run 2 ✓", "Timing", "ttfb", """
 ~ status                  200 OK  →  201 Created
 Response body             141 B  →  142 B
 ~ body.total              1999  →  2000
 - body.old                [1]
 ~ body.token              "«secret»"  →  another secret
 ~ body.note
   - …aaaaaaaaaaaaaaaab"
   + …aaaaaaaaaaaaaaaac"
 + body.new                null
""", " ~ etag                    1  →  2\n - X-Gone                  yes\n")
    assert b"first" not in term.output
    term.press("S")
    term.wait_for('"first"  →  "other"')
    term.press("Escape")
    term.wait_for("Assertions", without=["Timing"])


def test_text_is_compared_by_line_and_scrolls(compare):
    lines = [f"row {n}" for n in range(100)]
    changed = ["new", *lines[:2], *(line + "!" for line in lines[2:50]), *lines[51:]]
    term = compare(Response(body="\n".join(lines)), Response(body="\n".join(changed)))
    term.wait_for(" + line 1                  new\n ~ line 4                  row 2  →  row 2!\n",
                  without=["Timing"])
    term.press("G")
    term.wait_for(" - line 51                 row 50\n", "Timing")


def test_each_exchange_meets_the_one_of_its_own_step(compare):
    term = compare(Response(body=b"\0\1\2"), Response(body="same"),
                   Response(body=b"\0\1\3"), Response(body="same"), steps=(step("/a"), step("/b")))
    term.wait_for("exchange 2/2", "The same")
    term.press("{")
    term.wait_for("exchange 1/2", "different from offset 2 on")
