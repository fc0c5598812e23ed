"""The filter, the list of requests and the comparison read other kinds as the exchange does."""

import itertools
import re
from contextlib import closing

from plans import plan, task
from test_websocket import chat, receive, send
from websocket_server import WebSocketServer, echo


def test_an_exit_code_is_found_as_it_is_shown(explore):
    tasks = [task(name, {"exec": {"run": ["sh", "-c", f"exit {code}"]},
                         "assert": [f"exitCode == {code}"]})
             for name, code in [("zero", 0), ("three", 3), ("forty", 40)]]
    term = explore(plan(*tasks), "--allow-exec")
    term.wait_for("3 passed")
    for code, name in ("3", "three"), ("0", "zero"), ("4x", "forty"):
        term.type(f"/status:{code}")
        term.wait_for(f"/status:{code}", "1 of 3 tasks", re.compile(rf">\S {name}"))
        term.press("Escape")
        term.wait_for(without=["/status:"])


def test_the_list_counts_the_messages_that_it_shows(explore):
    with closing(WebSocketServer(echo)) as server:
        term = explore(chat(send(body="hi"), receive()), url=server.url)
        term.wait_for("1 passed")
        term.type("4/state:passed")
        term.wait_for("3 of 3 requests")


def test_messages_are_compared_by_path(explore):
    numbers = itertools.count(1)

    async def count(connection):
        await connection.send(f'{{"n": {next(numbers)}}}')
        await connection.wait_closed()

    with closing(WebSocketServer(count)) as server:
        term = explore(chat(receive()), url=server.url)
        term.wait_for("1 passed")
        term.press("2")
        term.wait_for("n: 1")
        term.press("r")
        term.wait_for("n: 2")
        term.press("d")
        term.wait_for(re.compile(r"~ body\.n +1  →  2"))


def test_a_comparison_shows_how_a_query_came_out(explore, vero):
    def asking(query):
        return plan(task("t", {"sql": {"url": "sqlite::memory:", "query": query},
                               "assert": ["rows[0].n == 1"]}))

    term = explore(asking("select 1 as n"))
    term.wait_for("1 passed", "1 row")
    vero.write("plan.yaml", asking("select 1 as n union all select 2"))
    term.press("r")
    term.wait_for("1 passed", "2 rows")
    term.press("d")
    term.wait_for(re.compile(r"~ status +1 row  →  2 rows"))
