"""The graph says why a task did not pass, and makes room for that."""

import re

from plans import plan, step, task
from scripted import Response

LONG = "body.customer.address.country == 'the country of the order that was placed'"


def test_a_failed_row_says_what_came_and_a_skipped_one_the_root(explore, server):
    server.reply = {"/login": Response(500), "/": Response(json={"items": [1]})}
    term = explore(plan(task("login"), task("order", needs=["login"]), task("pay", needs=["order"]),
                        task("list", step("/", "2 == len(body.items)"))), url=server.url)
    term.wait_for(*map(re.compile, [
        r"login +failed .* got 500 for status == 200\n",
        r"order +skipped +needs login, which failed\n",
        r"pay +skipped +needs login, which failed\n",
        r"list +failed .* body.items = \[1\] for 2 == len\(body.items\)\n"]))


def test_the_pane_moves_below_rather_than_cut_a_reason(explore, server):
    server.reply = Response(json={"customer": {"address": {"country": "x"}}})
    term = explore(plan(task("a", step("/", LONG))), url=server.url, size=(120, 36))
    term.wait_for(f'got "x" for {LONG}', "\n a  ")
    term.resize(200, 50)
    term.wait_for(f'got "x" for {LONG}', "│ a  ")


def test_a_failed_assertion_stays_in_sight_above_its_many_values(explore, server):
    wide = {f"k{i}": "v" * 90 for i in range(12)}
    server.reply = Response(json=wide)
    failing = " or ".join(f"body.{key} == 1" for key in wide)
    steps = [step("/")] * 20 + [step("/", failing)]
    term = explore(plan(task("a", *steps), *(task(f"t{i}") for i in range(30))), url=server.url)
    term.wait_for("31/31")
    term.press("g")
    term.wait_for("\n   ✗ body.k0 == 1 or", "body.k11 == 1\n", "body.k0 = ")
    term.press("Tab")
    term.wait_for("\n>  ✗ body.k0 == 1 or")


def test_either_pane_zooms(explore, server):
    term = explore(plan(task("first"), task("second")), url=server.url)
    term.wait_for("2 passed", "step 1")
    term.press("g", "Z")
    term.wait_for("second", without=["step 1"])
    term.press("Tab")
    term.wait_for("step 1", without=["second"])
    term.press("Escape")
    term.wait_for("step 1", "second")
