"""`retry.on` with statuses, Retry-After, and `failIf` on `waitFor`."""

import pytest

from plans import plan, step, task
from scripted import Response, in_turn


def retrying(on, **keys):
    return plan(task("a", step("/", retry={"on": on, "attempts": 3, "delay": "1ms"}, **keys)))


def waiting(fail_if, until='body.state == "done"', **keys):
    wait = {"http": {"url": "$url/"}, "until": until, "failIf": fail_if, "interval": "1ms"}
    return plan(task("a", {"waitFor": wait, **keys}))


@pytest.mark.parametrize("on, status, requests", [
    (429, 429, 3), ([429, "5xx"], 502, 3), ([429, 503], 500, 1), ("5xx", 429, 1)])
def test_only_the_statuses_that_are_named_are_retried(vero, server, on, status, requests):
    server.reply = Response(status)
    vero.run(retrying(on), url=server.url)
    assert len(server.requests) == requests


@pytest.mark.parametrize("headers", [
    {"Retry-After": "1"},
    {"Retry-After": "Sun, 06 Nov 1994 08:49:38 GMT", "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}])
def test_a_retry_waits_as_long_as_the_server_asks(vero, server, headers):
    server.reply = in_turn(Response(429, headers=headers), Response())
    assert vero.run(retrying(429), url=server.url).status == 0
    assert server.requests[1].arrived - server.requests[0].arrived >= 1


@pytest.mark.parametrize("value", ["60", "9" * 19, "Fri, 31 Dec 9999 23:59:59 GMT"])
def test_a_wait_past_the_timeout_is_not_begun(vero, server, value):
    server.reply = Response(429, headers={"Retry-After": value})
    result = vero.run(retrying(429), url=server.url)
    assert (result.states, len(server.requests)) == ({"a": "failed"}, 1)
    assert "(not retried: Retry-After is past the step's timeout)" in result.stdout


@pytest.mark.parametrize("value", ["soon", "-5", "Sun, 06 Nov 1994 08:49:37 GMT"])
def test_a_retry_after_that_asks_for_nothing_leaves_the_delay(vero, server, value):
    server.reply = in_turn(Response(429, headers={"Retry-After": value}), Response())
    assert vero.run(retrying(429), url=server.url).status == 0


def test_fail_if_ends_the_wait_and_shows_what_it_read(vero, server):
    server.reply = in_turn(Response(202), Response(json={"state": "failed"}))
    result = vero.run(waiting(["status == 404", 'body.state == "failed"']), "--events", "log",
                      url=server.url)
    assert (result.states, len(server.requests)) == ({"a": "failed"}, 2)
    assert "a › step 1 › failIf #2" in result.stdout and 'body.state = "failed"' in result.stdout
    assert result.lines("failIf") == ['body.state == "failed"    held']
    assert vero("report", "log").stdout == result.stdout


@pytest.mark.parametrize("errors, state", [(0, "passed"), (1, "failed")])
def test_fail_if_comes_before_until(vero, server, errors, state):
    server.reply = Response(json={"state": "done", "errors": errors})
    assert vero.run(waiting("body.errors > 0"), url=server.url).states == {"a": state}


def test_fail_if_accepts_no_status_by_reading_it(vero, server):
    server.reply = Response(500, json={"state": "done"})
    assert vero.run(waiting("status == 404"), url=server.url).states == {"a": "failed"}


@pytest.mark.parametrize("faulty, words", [
    (retrying(401), "a request is never sent again because of a 401"),
    (retrying([200]), 'must be connect, 5xx or a status from 400 to 599, not "200"'),
    (waiting([]), "failIf: is empty"), (waiting("status + 1"), "must yield true or false")])
def test_load_errors(vero, faulty, words):
    result = vero.check(faulty, url="http://127.0.0.1")
    assert result.status == 2 and words in result.stderr
