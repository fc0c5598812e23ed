"""A test of every item of a long list reads each item's own field, wherever that stands."""

import re

import pytest

from plans import plan, step, task
from scripted import Response


@pytest.mark.parametrize("flags", [[], ["--verbose"]], ids=["untraced", "traced"])
@pytest.mark.parametrize("odd, status", [
    ({"qty": 2, "id": 3}, 0), ({"id": 0, "x": 3, "qty": 2}, 0), ({"qty": 2}, 0),
    ({"id": 2, "qty": 3}, 1), ({"qty": 3, "id": 2}, 1), ({"id": 2, "qtx": 2}, 1),
    ({"id": 2, "qt": 2}, 1), ({"id": 2}, 1), ({}, 1), ([2, 2], 1), ({"id": 2, "qty": "2"}, 1)])
def test_one_odd_item_among_many_alike(vero, server, odd, status, flags):
    alike = [{"id": 2, "qty": 2}] * 50
    server.reply = Response(json=[*alike, odd, *alike])
    check = step("/", "status == 200", "body count 101", "body all (it.qty == 2)")
    result = vero.run(plan(task("a", check)), *flags, url=server.url)
    assert result.status == status
    assert bool(re.search(r"body(\[| element )50\b", result.stdout)) == bool(status)
