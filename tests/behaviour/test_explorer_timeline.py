"""The explorer's third screen: the waterfall, the critical path and the histogram."""

import re

import pytest

from plans import plan, step, task
from scripted import STALL, Pause, Response, in_turn
from terminal import ASCII

SLOW = [Pause(0.1), Response()]


def timeline(explore, server, *tasks, flags=(), **options):
    term = explore(plan(*tasks), *flags, url=server.url, **options)
    term.press("3")
    term.wait_for("The run took")
    return term


def critical(term):
    return re.findall(r"(?m)^ [ >]✓ (\S+) .* ◆ ", term.screen)


def test_the_critical_path_runs_through_needs_and_holds(explore, server):
    server.reply = {"/a": SLOW, "/b": [Pause(0.3), Response()], "/c": SLOW, "/quick": Response()}
    term = timeline(explore, server, task("a", holds=["db"]), task("b", holds=["db"]),
                    task("c", needs=["a", "b"]), task("quick"), size=(160, 48))
    assert critical(term) == ["a", "b", "c"]
    assert re.search(r"because of 3 tasks in a row \(◆ critical path\)\. The longest is b, \S+, "
                     r"mostly waiting for first byte\. For \S+ of the path, a task was queued for "
                     r"the hold db\.", " ".join(term.screen.split()))


def test_the_critical_path_runs_through_job_slots(explore, server):
    server.reply = SLOW
    term = timeline(explore, server, task("a"), task("b"), flags=["--jobs", 1])
    assert critical(term) == ["a", "b"]
    term.wait_for(re.compile(r"✓ b .* ◆ ─*░+─*▆+\n"), "(--jobs)")


def test_pauses_between_retries_and_polls_are_told_apart(explore, server):
    server.reply = {path: in_turn(Response(503), Response()) for path in ("/retry", "/poll")}
    poll = {"waitFor": {"http": {"url": "$url/poll"}, "until": ["status == 200"],
                        "interval": "200ms"}}
    retry = step("/retry", retry={"on": ["5xx"], "attempts": 2, "delay": "200ms"})
    term = timeline(explore, server, task("retry", retry), task("poll", poll), locale=ASCII)
    term.wait_for(re.compile(r"retry +passed .*[c=#]~{10,}[=#]"),
                  re.compile(r"poll +passed .*[c=#]:{10,}[=#]"))


def test_percentiles_are_by_nearest_rank(explore, server):
    server.reply = in_turn([Pause(0.3), Response()], Response())
    term = timeline(explore, server, task("many", step("/", "len(responses) == 20",
                                                       repeat={"count": 20})))
    p95, p99, most = re.search(r"20 responses +p50 \S+ +p95 (\S+)ms +p99 (\S+)ms +max (\S+)ms",
                               term.screen).groups()
    assert float(p95) < float(p99) == float(most) >= 300


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_keys_and_the_wheel_zoom(explore, server, size):
    server.reply = SLOW
    term = timeline(explore, server, task("a"), size=size)
    term.press("+")
    axis = term.wait_for("zoomed to").splitlines()[1]
    term.press("l")
    term.wait_for("zoomed to", without=[axis])
    term.press("-")
    term.wait_for("▏0 ", without=["zoomed to"])
    term.wheel(60, 2, -1)
    term.wait_for("zoomed to")
    term.resize(1, 1)
    term.wait_for(without=["vero"])
    assert term.quit() == 0


def test_it_follows_a_run_that_goes_on(explore, server):
    server.reply = STALL
    term = explore(plan(task("a"), task("b", needs=["a"])), url=server.url)
    term.press("3")
    term.wait_for("The run has taken", re.compile(r"a +running .*»»»"),
                  re.compile(r"b +waiting +···"))
