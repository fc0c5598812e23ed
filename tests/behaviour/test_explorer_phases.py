"""A bar shows the phase in which the time went, with or without colour."""

import re

import pytest

from plans import plan, step, task
from scripted import STALL, Pause, Response
from terminal import ASCII


def own_bar(term):
    """The selected task's run, which the timeline draws across the whole screen."""
    term.press("3")
    lines = term.wait_for("The run took").splitlines()
    return lines[next(i for i, line in enumerate(lines) if ", 1 exchange" in line) + 1].strip()


@pytest.mark.parametrize("reply", [STALL, [Pause(0.2), b""]], ids=["timed out", "closed"])
def test_a_request_that_got_no_byte_waited_for_the_first(explore, terminal, vero, server, reply):
    server.reply = reply
    log = vero.write("events.jsonl", "")
    term = explore(plan(task("a", step("/", timeout="500ms"))), "--events", log, url=server.url,
                   locale=ASCII)
    assert re.fullmatch(r"-*c*=+-*", own_bar(term))
    assert term.quit() == 1
    assert re.fullmatch(r"-*c*=+-*", own_bar(terminal("open", log, locale=ASCII)))


def test_a_refused_request_was_connecting(explore, refusing_url):
    term = explore(plan(task("a")), url=refusing_url, locale=ASCII)
    assert re.fullmatch(r"-*c+-*", own_bar(term))


@pytest.mark.parametrize("env, legend", [
    ({}, "▆ dns  ▆ connect  ▆ tls  ▆ ttfb  ▆ transfer"),
    ({"NO_COLOR": "1"}, "d dns  c connect  s tls  = ttfb  # transfer")])
def test_without_colour_each_phase_has_its_own_glyph(explore, server, env, legend):
    server.reply = Response()
    term = explore(plan(task("a")), url=server.url, env=env)
    term.press("3")
    term.wait_for(legend)
