"""The explorer with steps that are not HTTP."""

import re

from plans import plan, step, task
from terminal import ASCII


def test_a_sleep_shows_on_each_screen(explore, server):
    term = explore(plan(task("nap", step("/a"), {"sleep": "300ms"})), url=server.url,
                   size=(120, 36), locale=ASCII)
    term.wait_for("1 passed", re.compile(r"step 2  sleep 300ms +ok  \S+s"))
    term.press("2")
    term.wait_for(re.compile(r"sleep 300ms +ok"), "It sends and receives nothing.",
                  re.compile(r"timing  total \S+s"), re.compile(r"step 1 +GET /a +200 OK"),
                  without=["no response", "Response body", "ttfb"])
    term.press("y", "c")
    term.wait_for("There is no whole request here")
    term.press("3")
    term.wait_for(re.compile(r"nap +passed .*oo"), "o local")


def test_a_sleep_that_goes_on_is_no_request_in_flight(explore):
    term = explore(plan(task("nap", {"sleep": "10m"})), size=(160, 36), locale=ASCII)
    term.press("3")
    term.wait_for("mostly in steps that make no connection", "o local")
