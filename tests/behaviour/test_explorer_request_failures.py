"""`]` and `[` in the list of requests."""

import re

from plans import plan, step, task
from scripted import Response


def test_they_go_round_the_requests_that_failed_their_tasks(explore, server):
    server.reply = lambda request: Response(500 if request.target in ("/a2", "/b") else 200)
    repeated = step("/a{{ repeat.index }}", "responses all (it.status == 200)", repeat={"count": 5})
    term = explore(plan(task("a", repeated), task("b"), task("c")), "--jobs", "1", url=server.url)
    term.wait_for("1 passed", "2 failed")
    term.press("4")
    term.wait_for("/a4", "/c")
    for key, path in ("]", "/a2"), ("]", "/b"), ("]", "/a2"), ("[", "/b"):
        term.press(key)
        term.wait_for(re.compile(rf"(?m)^ >.* {path} "))
