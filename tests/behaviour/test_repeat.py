"""Serial and parallel `repeat`, by the server's count of requests."""

import threading

import pytest

from plans import plan, step, task
from runner import block
from scripted import PATIENCE, RESET, STALL, Pause, Response, in_turn, together

OK = Response()
SLOW = [Pause(0.02), OK]
CLOSING = {"Connection": "close"}


def repeated(mode, count, *assertions, **keys):
    return step("/{{ repeat.index }}", *(assertions or [f"responses count {count}"]),
                repeat={"count": count, "mode": mode}, **keys)


def run_repeat(vero, server, repeat, *flags, **task_keys):
    return vero.run(plan(task("many", repeat, **task_keys)), *flags, url=server.url)


def test_a_repeat_is_serial_by_default_on_one_connection(vero, server):
    server.reply = SLOW
    repeat = step("/{{ repeat.index }}", "responses count 4", repeat={"count": 4})
    result = run_repeat(vero, server, repeat)
    assert result.summary == "1 task: 1 passed, 0 failed, 0 errored, 0 skipped; 4 requests"
    assert server.targets == ["/0", "/1", "/2", "/3"]
    assert (server.peak, server.connections) == (1, 1)


def test_serial_responses_are_in_send_order(vero, server):
    server.reply = lambda request: Response(json={"path": request.path})
    repeat = repeated("serial", 3, 'responses map (it.body.path) == ["/0", "/1", "/2"]',
                      'responses[-1].body.path == "/2"')
    assert run_repeat(vero, server, repeat).status == 0


def test_serial_goes_on_after_an_error_status(vero, server):
    server.reply = in_turn(OK, Response(500), OK)
    repeat = repeated("serial", 3, "responses map (it.status) == [200, 500, 200]")
    assert run_repeat(vero, server, repeat).status == 0


def test_serial_stops_at_the_first_transport_failure_and_shows_it_last(vero, server):
    server.reply = in_turn(OK, Response(201, headers=CLOSING), RESET, OK)
    result = vero.run("""
        tasks:
          - name: many
            steps:
              - http: { url: "$url/{{ repeat.index }}" }
                repeat: { count: 5, mode: serial }
                assert: [responses count 5]
        """, url=server.url)
    assert server.targets == ["/0", "/1", "/2"]
    assert result.masked == block("""
        FAIL  many › step 1 › assert #1                                   plan.yaml:6

          responses  200 201 ---  (serial, in send order, 3 sent)

          GET http://127.0.0.1:PPPPP/2                                    no response
            > accept-encoding: gzip
            > user-agent: vero

          error   the server reset the connection before answering

          assert  responses count 5    failed
                  responses = [200 201 ---] (3 responses, by status)
                  plan.yaml:6

          timing  dns n/a  connect TIME  tls n/a  ttfb n/a  total TIME  (new connection)

        summary  1 task: 0 passed, 1 failed, 0 errored, 0 skipped; 3 requests; TIME
        """)


def test_a_count_does_not_pass_where_the_last_request_got_no_response(vero, server):
    server.reply = in_turn(OK, OK, RESET)
    assert run_repeat(vero, server, repeated("serial", 3)).status == 1
    assert len(server.requests) == 3


@pytest.mark.parametrize("mode, sent", [("serial", 2), ("parallel", 4)])
def test_a_repeat_with_a_lost_request_errors_where_its_assertions_hold(vero, server, mode, sent):
    server.reply = lambda request: RESET if request.path == "/1" else Response(headers=CLOSING)
    result = run_repeat(vero, server, repeated(mode, 4, "responses any (it.status == 200)"))
    assert result.states == {"many": "errored"}
    assert result.lines("error") == ["the server reset the connection before answering"]
    assert len(server.requests) == sent


def test_each_request_has_its_own_timeout(vero, server):
    server.reply = [Pause(0.1), OK]
    assert run_repeat(vero, server, repeated("serial", 8, timeout="700ms")).status == 0


def test_a_request_that_times_out_ends_a_serial_repeat(vero, server):
    server.reply = in_turn(OK, STALL, OK)
    result = run_repeat(vero, server, repeated("serial", 3, timeout="500ms"))
    assert result.lines("error") == ["deadline exceeded waiting for first byte"]
    assert server.targets == ["/0", "/1"]


def test_the_steps_before_a_repeat_run_once(vero, server):
    server.reply = Response(json={"id": "a"})
    steps = [step("/first", results={"id": "body.id"}), step("/second"),
             step("/{{ results.id }}", "responses count 2", repeat={"count": 2})]
    assert vero.run(plan(task("many", *steps)), url=server.url).status == 0
    assert server.targets == ["/first", "/second", "/a", "/a"]


def test_a_repeat_yields_results(vero, server):
    server.reply = lambda request: Response(json={"size": 7})
    repeat = repeated("parallel", 3, results={"total": "sum(responses map (it.body.size))"})
    reader = task("reader", step("/{{ tasks.many.results.total }}"))
    assert vero.run(plan(task("many", repeat), reader), url=server.url).status == 0
    assert server.targets[3:] == ["/21"]


def test_parallel_sends_each_request_once_and_all_together(vero, server):
    server.reply = together(8)
    assert run_repeat(vero, server, repeated("parallel", 8)).status == 0
    assert sorted(server.targets) == [f"/{index}" for index in range(8)]
    assert server.peak == 8


def test_parallel_keeps_jobs_in_flight_and_no_more(vero, server):
    server.reply = together(3, SLOW)
    assert run_repeat(vero, server, repeated("parallel", 12), "--jobs", 3).status == 0
    assert (len(server.requests), server.peak, server.connections) == (12, 3, 3)


def test_parallel_repeats_share_the_jobs_of_the_run(vero, server):
    server.reply = together(4, SLOW)
    tasks = [task(name, repeated("parallel", 8)) for name in "abc"]
    assert vero.run(plan(*tasks), "--jobs", 4, url=server.url).status == 0
    assert (len(server.requests), server.peak) == (24, 4)


def test_parallel_sends_one_at_a_time_in_a_task_that_holds_a_resource(vero, server):
    server.reply = SLOW
    assert run_repeat(vero, server, repeated("parallel", 5), holds=["budget"]).status == 0
    assert (len(server.requests), server.peak) == (5, 1)


def test_parallel_waits_until_all_can_go_at_once_and_the_wait_is_not_timed(vero, server):
    slow_has_ended = threading.Event()
    left_early = []

    def reply(request):
        if request.path == "/slow":
            yield Pause(0.8)
            slow_has_ended.set()
        elif not slow_has_ended.is_set():
            left_early.append(request.path)
        yield OK

    server.reply = reply
    race = repeated("parallel", 4, "responses count 4", "responses all (it.duration.total < 700ms)",
                    timeout="700ms")
    result = vero.run(plan(task("slow"), task("race", race)), "--jobs", 4, url=server.url)
    assert (result.status, len(server.requests), left_early) == (0, 5, [])


def test_parallel_responses_are_collected_in_completion_order(vero, server):
    taken = threading.Event()

    def first(request):
        yield Response(202, headers={"Connection": "close"})
        request.socket.recv(1)  # vero hangs up once it has the answer
        taken.set()
    server.reply = {"/0": lambda request: taken.wait(PATIENCE) and Response(201), "/1": first}
    result = run_repeat(vero, server, repeated("parallel", 2, "responses any (it.status == 200)"))
    assert result.lines("responses")[0] == "202 201  (parallel, in completion order, 2 sent)"


def test_a_long_repeat_sends_exactly_its_count(vero, nginx):
    site = nginx("listen $address; location / { return 200; }")
    repeat = repeated("parallel", 3000, "responses where (it.status == 200) count 3000")
    assert run_repeat(vero, site, repeat).status == 0
    assert sorted(entry["request"] for entry in site.access_log()) == \
        sorted(f"GET /{index} HTTP/1.1" for index in range(3000))


def test_a_parallel_repeat_cannot_be_indexed(vero, server):
    result = vero.run("""
        tasks:
          - name: many
            steps:
              - http: { url: $url/ }
                repeat: { count: 4, mode: parallel }
                assert: ["responses[3].status == 429"]
        """, url=server.url)
    assert (result.status, server.connections) == (2, 0)
    assert result.stderr == (
        "plan.yaml:6: tasks.many.steps[0].assert[0]: a parallel repeat collects responses in "
        "completion order: index 3 has no meaning in a set; assert on the set instead, as in "
        "responses where (it.status == 429) count 1\n"
        "plan.yaml: 1 load error(s); nothing ran\n")


def test_only_the_last_step_may_repeat(vero, server):
    result = vero.run("""
        tasks:
          - name: many
            steps:
              - { http: { url: $url/ }, repeat: { count: 2 }, assert: [responses count 2] }
              - { http: { url: $url/ }, assert: [status == 200] }
        """, url=server.url)
    assert (result.status, server.connections) == (2, 0)
    assert result.stderr == (
        "plan.yaml:4: tasks.many.steps[0].repeat: only a task's last step may repeat; move the "
        "steps after it to a task that needs this one\n"
        "plan.yaml: 1 load error(s); nothing ran\n")


@pytest.mark.parametrize("assertion, lines", [
    ("responses all (it.body.n != 2)", ["element 2 fails: it.body.n = 2"]),
    ("responses none (it.body.n > 2)", ["element 3 matches: it.body.n = 3"]),
    ("not (responses all (it.body.n < 9))", []),
    ("responses all (it.body.n >= 0) and responses all (it.body.n > 0)",
     ["element 0 fails: it.body.n = 0"]),
    ("responses all (it.body.n >= 0) and responses[1].body.n == 7", []),
    ("responses all (it.body.n < len(responses) - 1)", ["element 3 fails: it.body.n = 3"]),
])
def test_a_body_that_passed_as_it_arrived_changes_no_verdict(vero, server, assertion, lines):
    server.reply = lambda request: Response(json={"n": int(request.path[1:])})
    result = run_repeat(vero, server, repeated("serial", 4, "responses count 4", assertion))
    assert result.states == {"many": "failed"}
    assert [line for line in result.lines("responses") if line.startswith("element")] == lines


def test_a_body_stays_for_a_result_that_reads_it(vero, server):
    server.reply = lambda request: Response(json={"path": request.path})
    repeat = repeated("serial", 2, "responses count 2", "responses all (it.body.path != nil)",
                      results={"last": "responses[1].body.path"})
    reader = task("next", step("/next{{ raw(tasks.many.results.last) }}"))
    assert vero.run(plan(task("many", repeat), reader), url=server.url).status == 0
    assert server.targets == ["/0", "/1", "/next/1"]
