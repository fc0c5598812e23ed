"""The log keeps the bodies of failed steps whole."""

import json

import pytest

from scripted import Response


def body_of(size):
    return {"pad": "x" * size, "password": "opaque", "last": 7}


def task(name, url, status, **step):
    return {"name": name,
            "steps": [{"http": {"url": url}, "assert": [f"status == {status}"], **step}]}


def whole(vero, *tasks, flags=()):
    """The task of each response that is not cut."""
    vero.run({"tasks": tasks}, "--events", "log", *flags)
    text = (vero.folder / "log").read_text("utf-8")
    assert "opaque" not in text
    lines = map(json.loads, text.splitlines())
    return [line["name"] for line in lines
            if line["type"] == "exchange" and '\\"last\\"' in json.dumps(line)]


@pytest.mark.parametrize("size", [100 << 10, 2 << 20])
def test_only_a_failed_steps_bodies_are_whole(vero, server, size):
    server.reply = Response(json=body_of(size))
    thrice = task("thrice", server.url, 201, repeat={"count": 3})
    thrice["steps"][0]["assert"] = ["responses count 2"]
    names = whole(vero, task("good", server.url, 200), task("bad", server.url, 201), thrice)
    assert sorted(names) == ["bad", "thrice", "thrice", "thrice"]


def test_a_cap_that_is_given_rules(vero, server):
    server.reply = Response(json=body_of(100 << 10))
    assert whole(vero, task("bad", server.url, 201), flags=("--events-body-cap", 65536)) == []


def test_many_failures_share_a_budget(vero, server):
    server.reply = Response(json=body_of(7 << 20))
    tasks = [task(f"t{n}", server.url, 201) for n in range(12)]
    assert len(whole(vero, *tasks, flags=("--jobs", 1))) == 9


def test_open_has_the_tree_of_a_large_body_that_failed(vero, server, terminal):
    server.reply = Response(json=body_of(2 << 20))
    whole(vero, task("bad", server.url, 201))
    term = terminal("open", "log")
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("last: 7", 'password: "«secret»"')
