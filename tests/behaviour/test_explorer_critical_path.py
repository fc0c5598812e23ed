"""The critical path as a filter, as a walk, and across reruns."""

import re

import pytest

from plans import plan, task
from scripted import Pause, Response

SLOW = [Pause(0.3), Response()]


@pytest.fixture
def term(explore, server):
    server.reply = {"/a": SLOW, "/b": SLOW, "/quick": Response()}
    term = explore(plan(task("a"), task("quick"), task("b", needs=["a"])), url=server.url,
                   size=(160, 48))
    term.wait_for("3 passed")
    return term


def sentence(screen):
    return re.search(r"The run took (\S+?),? .*because of (.*)", screen).groups()


def test_it_filters_both_lists(term):
    term.press("C")
    term.wait_for("[critical path]", "✓ a", "✓ b", without=["quick"])
    term.press("3")
    term.wait_for("The run took", without=["quick"])
    term.press("C")
    term.wait_for("quick", without=["[critical path]"])


def test_it_is_walked_in_the_order_of_time(term):
    term.press("G", ">")
    term.wait_for(">✓ a", "Task 1 of 2")
    term.press(">")
    term.wait_for(">✓ b", "Task 2 of 2")
    term.press(">")
    term.wait_for("ends here")
    term.press("<")
    term.wait_for(">✓ a", "Task 1 of 2")


@pytest.mark.parametrize("keys, path", [("G", "/quick"), ("gj", "/b")])
def test_a_rerun_of_one_task_leaves_it(term, server, keys, path):
    term.press("3")
    before = sentence(term.wait_for("The run took"))
    server.reply = Response(500)
    term.press(*keys, "r")
    screen = term.wait_for("1 failed", "without its reruns")
    assert server.targets[-1] == path
    assert sentence(screen) == before
    assert re.findall(r"(?m)^ [ >]\S (\S+) .* ◆ ", screen) == ["a", "b"]


def test_a_rerun_of_everything_has_its_own(term, server):
    server.reply = {"/a": Response(), "/b": Response(), "/quick": SLOW}
    term.press("3", "R")
    term.wait_for(re.compile(r"The run took \S+ because of 1 task .*: quick"))
