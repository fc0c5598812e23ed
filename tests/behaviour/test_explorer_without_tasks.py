"""The last plan of `vero explore` goes away while something is open that is about a task."""

import pytest

from plans import plan, task
from scripted import Response


@pytest.mark.parametrize("keys, shown", [
    ([":", "1"], "= 1"),
    ([":", "1", "Enter"], ": edit"),
    (["2", "Tab", "a"], "It holds now"),
], ids=["typed", "kept", "proposed"])
def test_the_prompt_closes_with_the_last_task(terminal, vero, server, keys, shown):
    server.reply = Response(json={"id": 1})
    vero.write("plan.yaml", plan(task("only")), url=server.url)
    term = terminal("explore")
    term.wait_for("1 not run")
    term.press("r")
    term.wait_for("1 passed")
    term.press(*keys)
    term.wait_for(shown)
    (vero.folder / "plan.yaml").unlink()
    term.wait_for("No tasks yet", "? help", without=[shown])
    assert term.quit() == 0
