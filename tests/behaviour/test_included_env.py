"""Which included file an env name comes from, however many files and names there are."""

import pytest

from plans import plan, step, task


@pytest.mark.parametrize("names", ["x", "zx", "abzyx"])
def test_a_later_include_wins_whatever_was_read_before(vero, server, names):
    vero.write("base.yaml", {"env": dict.fromkeys("abxyz", "base")})
    vero.write("one.yaml", {"include": "base.yaml", "env": {"x": "one", "y": "one"}})
    vero.write("two.yaml", {"include": "base.yaml", "env": {"y": "two-{{ env.x }}"}})
    path = "".join(f"/{{{{ env.{name} }}}}" for name in names)
    vero.run({"include": ["one.yaml", "two.yaml"]} | plan(task("a", step(path))), url=server.url)
    values = {"x": "one", "y": "two-base"}
    assert server.targets == ["".join(f"/{values.get(name, 'base')}" for name in names)]


def test_the_prompt_has_names_that_the_plan_does_not_read(vero, server, explore):
    vero.write("base.yaml", {"env": {"shop": "north", "city": "Oslo"}})
    vero.write("one.yaml", {"include": "base.yaml", "env": {"shop": "south"}})
    term = explore({"include": "one.yaml"} | plan(task("a")), url=server.url)
    term.wait_for("1 passed", without=["running"])
    term.press("2", ":")
    term.type("[env.shop, env.city]")
    term.wait_for('"south"', '"Oslo"')
