"""What the explorer shows of a URL whose query follows its host at once."""

from plans import plan, step, task
from scripted import STALL, Response, in_turn

QUERY = "?ticket=k7Qz91xw&next=/home"


def test_a_list_shows_all_that_follows_the_origin(explore, server):
    term = explore(plan(task("t", step(QUERY))), url=server.url)
    term.wait_for("1 passed")
    term.press("4")
    term.wait_for("duration", QUERY)


def test_it_is_held_back_like_any_other(explore, server):
    server.reply = in_turn(Response(), STALL)
    late = step("/late", results={"key": {"secret": "body.key"}})
    term = explore(plan(task("t", step("?ticket=k7Qz91xw"), late)), url=server.url)
    server.wait_for(2)
    term.press("2")
    term.wait_for("exchange 2/2")
    term.press("{")
    screen = term.wait_for("step 1  passed", "Held back")
    assert "k7Qz" not in screen
    assert "step 2   in flight" in screen
