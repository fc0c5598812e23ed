"""`waitFor`, by the server's count of polls."""

import pytest

from plans import plan, step, task
from runner import block
from scripted import CLOSE, RESET, STALL, Pause, Response, in_turn

RUNNING = Response(json={"state": "running", "id": "early"})
DONE = Response(json={"state": "done", "id": "final"})


def waiting(*until, interval="1ms", **keys):
    wait = {"http": {"url": "$url/job"}, "until": list(until or ['body.state == "done"'])}
    return {"waitFor": wait | ({"interval": interval} if interval else {}), **keys}


def run_wait(vero, url, wait, **task_keys):
    return vero.run(plan(task("job", wait, **task_keys)), url=url)


@pytest.mark.parametrize("polls", [1, 4])
def test_polling_stops_when_until_holds_and_every_poll_is_counted(vero, server, polls):
    server.reply = in_turn(*[RUNNING] * (polls - 1), DONE)
    result = run_wait(vero, server.url, waiting())
    assert (result.status, result.stderr, server.targets) == (0, "", ["/job"] * polls)
    assert f"0 skipped; {polls} request" in result.summary
    assert result.lines("retried") == []


def test_every_until_must_hold_of_one_response(vero, server):
    server.reply = in_turn(Response(202, json={"state": "done"}), RUNNING, DONE)
    wait = waiting("status == 200", 'body.state == "done"')
    assert run_wait(vero, server.url, wait).status == 0
    assert len(server.requests) == 3


@pytest.mark.parametrize("early", [
    RESET, CLOSE, Response(502, "Bad Gateway"), Response(json={}),
    Response(200, "{", {"Content-Type": "application/json"}),
], ids=["reset", "closed", "not JSON", "absent key", "broken JSON"])
def test_a_poll_that_cannot_be_judged_means_not_yet(vero, server, early):
    server.reply = in_turn(early, early, DONE)
    assert run_wait(vero, server.url, waiting()).status == 0
    assert len(server.requests) == 3


@pytest.mark.parametrize("interval, seconds", [(None, 0.25), ("400ms", 0.4)])
def test_polls_are_an_interval_apart(vero, server, interval, seconds):
    server.reply = in_turn(RUNNING, DONE)
    assert run_wait(vero, server.url, waiting(interval=interval)).status == 0
    first, second = server.requests
    assert second.arrived - first.arrived >= seconds


def test_the_deadline_fails_the_step_with_the_last_complete_exchange(vero, server):
    server.reply = in_turn(Response(json={"state": "queued"}), RUNNING, STALL)
    result = vero.run("""
        tasks:
          - name: job
            steps:
              - waitFor:
                  http: { url: $url/job }
                  until:
                    - status == 200
                    - body.state == "done"
                  interval: 1ms
                timeout: 700ms
        """, url=server.url)
    assert (result.status, len(server.requests)) == (1, 3)
    assert result.masked == block("""
        FAIL  job › step 1 › until #2                                     plan.yaml:8

          waitFor  3 polls; until did not hold within 700ms

          GET http://127.0.0.1:PPPPP/job                                  HTTP/1.1 200 OK  TIME
            > accept-encoding: gzip
            > user-agent: vero
            < content-length: 32
            < content-type: application/json
            < {"state":"running","id":"early"}

          until   body.state == "done"    failed
                  body.state = "running"
                  plan.yaml:8

          timing  dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)

        summary  1 task: 0 passed, 1 failed, 0 errored, 0 skipped; 3 requests; TIME
        """)


def test_an_interval_does_not_outlast_the_deadline(vero, server):
    server.reply = in_turn(RUNNING, DONE)
    result = run_wait(vero, server.url, waiting(interval="10m", timeout="300ms"))
    assert (result.states, len(server.requests)) == ({"job": "failed"}, 1)


def test_a_server_that_never_listens_fails_the_step_and_says_why(vero, refusing_url):
    result = run_wait(vero, refusing_url, waiting(interval="10m", timeout="300ms"))
    assert result.states == {"job": "failed"}
    assert result.lines("waitFor") == [
        "1 poll; until did not hold within 300ms, and no poll got a usable response: "
        "connection refused: nothing is listening at 127.0.0.1:PPPPP"]


def test_assert_and_results_apply_to_the_final_response(vero, server):
    server.reply = in_turn(RUNNING, DONE)
    wait = waiting(results={"id": "body.id"}, **{"assert": ['body.id == "final"']})
    result = vero.run(plan(task("job", wait, step("/{{ results.id }}"))), url=server.url)
    assert (result.status, server.targets) == (0, ["/job", "/job", "/final"])


def test_a_failed_assert_does_not_poll_again(vero, server):
    server.reply = in_turn(RUNNING, DONE)
    result = run_wait(vero, server.url, waiting(**{"assert": ['body.id == "other"']}))
    assert (result.states, len(server.requests)) == ({"job": "failed"}, 2)
    assert result.lines("body.id =") == ['"final"']


def test_polls_use_the_cookie_jar_of_the_task(vero, server):
    server.reply = in_turn(Response(json={}, headers={"Set-Cookie": "node=7"}), DONE)
    assert run_wait(vero, server.url, waiting(), cookies=True).status == 0
    assert [request.header("Cookie") for request in server.requests] == [None, "node=7"]


def test_time_spent_waiting_for_a_slot_is_not_in_the_deadline(vero, server):
    server.reply = {"/job": in_turn(RUNNING, DONE), "/busy": [Pause(1), Response()]}
    busy = step("/busy", "responses count 2", repeat={"count": 2, "mode": "parallel"})
    result = vero.run(plan(task("job", waiting(timeout="800ms")), task("busy", busy)),
                      "--jobs", 2, url=server.url)
    assert (result.status, server.targets) == (0, ["/job", "/busy", "/busy", "/job"])


@pytest.mark.parametrize("key, value", [("retry", "{ on: [5xx], attempts: 2 }"),
                                        ("repeat", "{ count: 2 }")])
def test_wait_for_takes_no_retry_or_repeat(vero, server, key, value):
    result = vero.run("""
        tasks:
          - name: job
            steps:
              - waitFor: { http: { url: $url/job }, until: [status == 200] }
                $key: $value
        """, url=server.url, key=key, value=value)
    assert (result.status, server.connections) == (2, 0)
    assert result.stderr == (
        f"plan.yaml:5: tasks.job.steps[0].{key}: a waitFor step takes no {key}: it already sends "
        "until its timeout\n"
        "plan.yaml: 1 load error(s); nothing ran\n")
