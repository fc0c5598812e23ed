"""`retry`, by the server's count of requests."""

import pytest

from plans import plan, step, task
from runner import block
from scripted import CLOSE, RESET, STALL, Pause, Response, in_turn

OK, UNAVAILABLE = Response(), Response(503)


def retrying(*assertions, on=("connect", "5xx"), attempts=3, delay="1ms", **keys):
    retry = {"on": on, "attempts": attempts, "delay": delay}
    return plan(task("flaky", step("/", *assertions, retry=retry, **keys)))


def gaps(server):
    times = [request.arrived for request in server.requests]
    return [later - earlier for earlier, later in zip(times, times[1:])]


@pytest.mark.parametrize("reply", [UNAVAILABLE, RESET, CLOSE], ids=["503", "reset", "close"])
def test_nothing_is_retried_unless_the_plan_asks(vero, server, reply):
    server.reply = in_turn(reply, OK)
    assert vero.run(plan(task("once")), url=server.url).status == 1
    assert len(server.requests) == 1


def test_a_step_that_passed_after_retries_is_named_under_the_summary(vero, server):
    server.reply = in_turn(UNAVAILABLE, UNAVAILABLE, OK)
    result = vero.run(retrying(attempts=5), url=server.url)
    assert (result.status, len(server.requests)) == (0, 3)
    assert result.masked == block("""
        PASS  flaky                                                       TIME

        summary  1 task: 1 passed, 0 failed, 0 errored, 0 skipped; 3 requests; TIME
        retried  flaky › step 1 (2 retries)
        """)


def test_a_failure_shows_each_retried_attempt_and_then_the_last(vero, server):
    server.reply = in_turn(RESET, UNAVAILABLE, Response(410))
    result = vero.run("""
        tasks:
          - name: flaky
            steps:
              - http: { url: $url/ }
                retry: { on: [connect, 5xx], attempts: 3, delay: 1ms }
                assert: [status == 200]
        """, url=server.url)
    assert (result.status, len(server.requests)) == (1, 3)
    assert result.masked == block("""
        FAIL  flaky › step 1 › assert #1                                  plan.yaml:6

          retried GET http://127.0.0.1:PPPPP/ the server reset the connection before answering
          retried GET http://127.0.0.1:PPPPP/ 503 Service Unavailable
          GET http://127.0.0.1:PPPPP/                                     HTTP/1.1 410 Gone  TIME
            > accept-encoding: gzip
            > user-agent: vero
            < content-length: 0

          assert  status == 200    failed
                  status = 410
                  plan.yaml:6

          timing  dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)

        summary  1 task: 0 passed, 1 failed, 0 errored, 0 skipped; 3 requests; TIME
        retried  flaky › step 1 (2 retries)
        """)


@pytest.mark.parametrize("attempts", [2, 4])
def test_attempts_counts_the_first(vero, server, attempts):
    server.reply = UNAVAILABLE
    assert vero.run(retrying(attempts=attempts), url=server.url).states == {"flaky": "failed"}
    assert len(server.requests) == attempts


@pytest.mark.parametrize("status, sent", [(404, 1), (429, 1), (499, 1), (500, 3), (599, 3),
                                          (600, 1)])
def test_5xx_covers_500_to_599(vero, server, status, sent):
    server.reply = Response(status)
    vero.run(retrying(), url=server.url)
    assert len(server.requests) == sent


@pytest.mark.parametrize("on, reply, sent", [
    ("connect", RESET, 3), ("connect", CLOSE, 3), ("connect", UNAVAILABLE, 1), ("5xx", RESET, 1),
    ("connect", [Response(200, "whole").head(), b"wh", CLOSE], 1),
], ids=["reset", "closed", "not a 503", "not under 5xx", "not after a status"])
def test_connect_covers_an_attempt_that_got_no_status(vero, server, on, reply, sent):
    server.reply = reply
    assert vero.run(retrying(on=[on]), url=server.url).status == 1
    assert len(server.requests) == sent


def test_connect_covers_a_refused_connection(vero, refusing_url):
    result = vero.run(retrying(on=["connect"]), url=refusing_url)
    assert result.summary == "1 task: 0 passed, 0 failed, 1 errored, 0 skipped; 3 requests"


def test_an_attempt_that_timed_out_is_not_retried(vero, server):
    server.reply = in_turn(STALL, OK)
    result = vero.run(retrying(timeout="300ms"), url=server.url)
    assert result.lines("error") == ["deadline exceeded waiting for first byte"]
    assert len(server.requests) == 1


def test_a_failed_assertion_is_not_retried(vero, server):
    server.reply = in_turn(Response(json={"ready": False}), Response(json={"ready": True}))
    assert vero.run(retrying("body.ready"), url=server.url).states == {"flaky": "failed"}
    assert len(server.requests) == 1


def test_the_delay_starts_at_100ms_and_doubles(vero, server):
    server.reply = UNAVAILABLE
    vero.run(plan(task("flaky", step("/", retry={"on": ["5xx"], "attempts": 4}))), url=server.url)
    first, second, third = gaps(server)
    assert first >= 0.1 and second >= 0.2 and third >= 0.4


def test_no_retry_is_made_past_the_deadline(vero, server):
    server.reply = in_turn(UNAVAILABLE, OK)
    result = vero.run(retrying(delay="10m", timeout="5m"), url=server.url)
    assert result.lines("status =") == ["503"]
    assert len(server.requests) == 1


def test_one_timeout_covers_all_attempts(vero, server):
    server.reply = in_turn([Pause(0.6), UNAVAILABLE], [Pause(0.6), OK])
    result = vero.run(retrying(timeout="1100ms"), url=server.url)
    assert result.lines("error") == ["deadline exceeded waiting for first byte"]
    assert len(server.requests) == 2


def test_every_attempt_sends_the_same_bytes(vero, server):
    server.reply = in_turn(UNAVAILABLE, RESET, OK)
    posting = retrying(http={"method": "POST", "url": "$url/", "json": {"id": "{{ run.id }}"}})
    assert vero.run(posting, "--run-id", "r1", url=server.url).status == 0
    first = server.requests[0]
    assert first.body == b'{"id":"r1"}'
    assert [request.raw for request in server.requests] == [first.raw] * 3


def test_each_request_of_a_repeat_has_its_own_attempts_and_one_place_in_responses(vero, server):
    server.reply = in_turn(UNAVAILABLE, OK, UNAVAILABLE, Response(201), Response(202))
    result = vero.run(
        retrying("responses map (it.status) == [200, 201, 202]", attempts=2, repeat={"count": 3},
                 http={"url": "$url/{{ repeat.index }}"}), url=server.url)
    assert result.summary == "1 task: 1 passed, 0 failed, 0 errored, 0 skipped; 5 requests"
    assert result.lines("retried") == ["flaky › step 1 (2 retries)"]
    assert server.targets == ["/0", "/0", "/1", "/1", "/2"]


def test_retry_is_refused_in_a_task_that_holds_a_resource(vero, server):
    result = vero.run("""
        tasks:
          - name: counted
            holds: [budget]
            steps:
              - http: { url: $url/ }
                retry: { on: [5xx], attempts: 2 }
                assert: [status == 200]
        """, url=server.url)
    assert (result.status, server.connections) == (2, 0)
    assert result.stderr == (
        "plan.yaml:6: tasks.counted.steps[0].retry: retry is refused in a task that holds a "
        "resource: a retry adds requests not explicitly listed in the plan while a shared "
        "resource is claimed\n"
        "plan.yaml: 1 load error(s); nothing ran\n")
