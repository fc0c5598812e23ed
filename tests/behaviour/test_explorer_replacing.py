"""Which failed assertions `a` replaces. One that checks something else too must stay."""

import pytest

from plans import plan, step, task
from scripted import Response


@pytest.mark.parametrize("failed, is_replaced", [
    ("body.total == 2000 && status == 200", False),
    ("body.total == 2000 || status == 201", False),
    ("body.total == 2000 and(status == 200)", False),
    ("body.total == 2000\nand status == 200", False),
    ("body.total == 'this and that'", True),
])
def test_only_a_single_comparison_is_replaced(explore, server, failed, is_replaced):
    server.reply = Response(json={"total": 1999})
    term = explore(plan(task("t", step("/t", failed))), url=server.url)
    term.wait_for("1 failed")
    term.press("Enter", "Tab", "a")
    assert ("In place of" in term.wait_for("It holds now")) == is_replaced
