"""Which tasks run and when: edges, holds, --jobs, --fail-fast, exit statuses and signals."""

import re
import select
import signal
import threading

import pytest

from plans import plan, step, task
from runner import block, until
from scripted import PATIENCE, RESET, STALL, Pause, Response, in_turn, together

OK, BROKEN = Response(), Response(500)
SLOW = [Pause(0.02), OK]


def replying(default=OK, **by_task):
    return lambda request: by_task.get(request.path[1:], default)


def announcing(reply, event):
    def handler(request):
        yield reply
        event.set()
    return handler


def test_a_task_starts_once_all_that_it_needs_has_passed(vero, server):
    server.reply = replying(slow=[Pause(0.1), OK])
    diamond = plan(task("last", needs=["slow", "quick"]), task("slow", needs=["first"]),
                   task("quick", needs=["first"]), task("first"))
    assert vero.run(diamond, url=server.url).status == 0
    arrived = {request.path: request.arrived for request in server.requests}
    assert (server.targets[0], server.targets[3:]) == ("/first", ["/last"])
    assert arrived["/last"] - arrived["/slow"] >= 0.1


@pytest.mark.parametrize("keys", [
    {"http": {"url": "$url/reader?id={{ tasks.source.results.id }}"}},
    {"http": {"url": "$url/reader", "headers": {"X-Id": "{{ tasks.source.results.id }}"}}},
    {"http": {"url": "$url/reader", "query": {"id": "{{ tasks.source.results.id }}"}}},
    {"http": {"method": "PUT", "url": "$url/reader", "json": ["{{ tasks.source.results.id }}"]}},
    {"assert": ["tasks.source.results.id == 7"]},
    {"results": {"copy": "tasks.source.results.id"}},
], ids=["url", "header", "query", "json", "assert", "results"])
def test_reading_a_result_anywhere_makes_an_edge(vero, server, keys):
    server.reply = [Pause(0.02), Response(json={"id": 7})]
    tasks = plan(task("reader", step("/reader", **keys)),
                 task("source", step("/source", results={"id": "body.id"})))
    assert vero.run(tasks, url=server.url).status == 0
    assert ([request.path for request in server.requests], server.peak) == \
        (["/source", "/reader"], 1)


def test_a_result_keeps_its_type_and_its_digits(vero, server):
    item = b'{"id":9007199254740993,"price":1.10,"tags":["a",null]}'
    server.reply = Response(200, item, {"Content-Type": "application/json"})
    put = {"method": "PUT", "url": "$url/", "json": "{{ tasks.source.results.item }}"}
    tasks = plan(task("source", step("/", results={"item": "body"})),
                 task("reader", step("/", http=put)))
    assert vero.run(tasks, url=server.url).status == 0
    assert server.requests[1].body == item


def test_an_absent_result_errors_its_step_and_skips_its_readers(vero, server):
    server.reply = Response(json={})
    tasks = plan(task("source", step("/source", results={"id": "body.id"})),
                 task("reader", step("/{{ tasks.source.results.id }}")))
    assert vero.run(tasks, url=server.url).states == {"source": "errored", "reader": "skipped"}
    assert server.targets == ["/source"]


@pytest.mark.parametrize("reply, state", [(BROKEN, "failed"), (RESET, "errored")])
def test_the_first_step_that_does_not_pass_ends_its_task(vero, server, reply, state):
    server.reply = replying(two=reply)
    result = vero.run(plan(task("steps", step("/one"), step("/two"), step("/three"))),
                      url=server.url)
    assert (result.status, result.states) == (1, {"steps": state})
    assert server.targets == ["/one", "/two"]


@pytest.mark.parametrize("reply", [BROKEN, RESET], ids=["failed", "errored"])
def test_dependants_are_skipped_with_the_reason_and_other_tasks_go_on(vero, server, reply):
    server.reply = replying(root=reply)
    tasks = plan(task("root"), task("child", needs=["root"]), task("grandchild", needs=["child"]),
                 task("other"))
    result = vero.run(tasks, "--jobs", 1, url=server.url)
    assert (result.status, server.targets) == (1, ["/root", "/other"])
    assert [line.split() for line in result.lines("SKIP")] == \
        [["child", "needs", "root"], ["grandchild", "needs", "child"]]


def test_a_task_with_two_failed_needs_is_skipped_once(vero, server):
    server.reply = BROKEN
    result = vero.run(plan(task("a"), task("b"), task("both", needs=["a", "b"])), url=server.url)
    assert result.summary == "3 tasks: 0 passed, 2 failed, 0 errored, 1 skipped; 2 requests"


@pytest.mark.parametrize("flags, jobs", [([], 16), (["--jobs", 1], 1), (["-j", 5], 5),
                                         (["--jobs", 40], 40)])
def test_jobs_tasks_run_at_once_and_no_more(vero, server, flags, jobs):
    server.reply = together(jobs, SLOW)
    tasks = [task(f"t{number}") for number in range(3 * jobs)]
    assert vero.run(plan(*tasks), *flags, url=server.url).status == 0
    assert (len(server.requests), server.peak, server.connections) == (3 * jobs, jobs, jobs)


def test_a_task_keeps_its_job_between_steps(vero, server):
    tasks = [task(name, step(f"/{name}1"), step(f"/{name}2")) for name in "ab"]
    vero.run(plan(*tasks), "--jobs", 1, url=server.url)
    assert server.targets == ["/a1", "/a2", "/b1", "/b2"]


def test_time_spent_waiting_for_a_job_is_in_no_phase_and_no_deadline(vero, server):
    server.reply = replying(slow=[Pause(0.7), OK])
    quick = task("quick", step("/quick", "duration.total < 600ms", timeout="600ms"))
    assert vero.run(plan(task("slow"), quick), "--jobs", 1, url=server.url).status == 0
    assert server.targets == ["/slow", "/quick"]


def test_the_longest_remaining_chain_starts_first_and_then_plan_order(vero, server):
    tasks = plan(task("z"), task("b1"), task("b2", needs=["b1"]), task("a1"),
                 task("a2", needs=["a1"]), task("a3", needs=["a2"]), task("y"))
    vero.run(tasks, "--jobs", 1, url=server.url)
    assert server.targets == ["/a1", "/b1", "/a2", "/z", "/b2", "/a3", "/y"]


def test_a_hold_lasts_from_the_first_step_to_the_last(vero, server):
    server.reply = SLOW
    tasks = [task(name, step(f"/{name}1"), step(f"/{name}2"), holds=["db"]) for name in "abc"]
    assert vero.run(plan(*tasks), url=server.url).status == 0
    assert (server.targets, server.peak) == (["/a1", "/a2", "/b1", "/b2", "/c1", "/c2"], 1)


def test_tasks_that_hold_different_resources_run_together(vero, server):
    server.reply = together(3)
    tasks = plan(task("a", holds=["db"]), task("b", holds=["queue"]), task("c"))
    assert (vero.run(tasks, url=server.url).status, server.peak) == (0, 3)


def test_waiting_for_a_hold_takes_no_job(vero, server):
    both = together(2)
    server.reply = replying(holder=both, free=both)
    tasks = plan(task("holder", holds=["db"]), task("waiter", holds=["db"]), task("free"))
    assert vero.run(tasks, "--jobs", 2, url=server.url).status == 0
    assert server.targets[2:] == ["/waiter"]


def test_holds_named_in_opposite_orders_do_not_deadlock(vero, server):
    server.reply = SLOW
    tasks = plan(task("ab", holds=["a", "b"]), task("bc", holds=["b", "c"]),
                 task("ca", holds=["c", "a"]), task("ba", holds=["b", "a"]))
    assert (vero.run(tasks, url=server.url).status, server.peak) == (0, 1)


def test_a_task_that_wants_two_holds_is_not_starved_by_those_that_want_one(vero, server):
    server.reply = replying(b=[Pause(0.1), OK])
    later = [task(f"a{number}", holds=["a"]) for number in range(3)]
    tasks = plan(task("b", holds=["b"]), task("both", holds=["a", "b"]), *later)
    assert vero.run(tasks, url=server.url).status == 0
    assert server.targets == ["/b", "/both", "/a0", "/a1", "/a2"]


@pytest.mark.parametrize("reply", [BROKEN, RESET], ids=["failed", "errored"])
def test_a_task_that_did_not_pass_releases_its_holds(vero, server, reply):
    server.reply = replying(first=reply)
    result = vero.run(plan(task("first", holds=["db"]), task("next", holds=["db"])), url=server.url)
    assert result.states["next"] == "passed"


def test_a_hold_is_shared_by_all_plans_of_a_run(vero, server):
    server.reply = SLOW
    files = [vero.write(name, plan(task("use", holds=["db"])), url=server.url)
             for name in ("one.yaml", "two.yaml")]
    assert vero("run", *files).states == {"one/use": "passed", "two/use": "passed"}
    assert server.peak == 1


@pytest.mark.parametrize("reply", [BROKEN, RESET], ids=["failed", "errored"])
def test_fail_fast_lets_running_tasks_finish_and_starts_no_other(vero, server, reply):
    failed = threading.Event()
    server.reply = replying(bad=reply, slow=lambda request: failed.wait(PATIENCE) and OK)
    tasks = plan(task("bad"), task("running", step("/slow"), step("/rest")), task("later"))
    running = vero.start("run", vero.write("plan.yaml", tasks, url=server.url), "--fail-fast",
                         "--jobs", 2, "--events", "log")
    server.wait_for(2)
    until(lambda: re.search(r'"state":"(failed|errored)"', (vero.folder / "log").read_text()))
    failed.set()
    result = running.wait()
    assert (result.status, result.states["running"]) == (1, "passed")
    assert [line.split() for line in result.lines("SKIP")] == \
        [["later", "--fail-fast", "after", "bad"]]
    assert sorted(server.targets) == ["/bad", "/rest", "/slow"]


def test_fail_fast_changes_nothing_where_all_pass(vero, server):
    result = vero.run(plan(task("a"), task("b")), "--fail-fast", "--jobs", 1, url=server.url)
    assert (result.status, server.targets) == (0, ["/a", "/b"])


def test_the_timeout_flag_is_the_default_of_steps_that_set_none(vero, server):
    server.reply = [Pause(0.4), OK]
    tasks = plan(task("default"), task("own", step("/own", timeout="20s")))
    result = vero.run(tasks, "--timeout", "100ms", url=server.url)
    assert result.states == {"default": "errored", "own": "passed"}


def test_a_load_error_in_one_plan_exits_2_and_nothing_is_sent_from_any(vero, server):
    good = vero.write("good.yaml", plan(task("good")), url=server.url)
    bad = vero.write("bad.yaml", plan(task("bad", needs=["nothing"])), url=server.url)
    result = vero("run", good, bad)
    assert (result.status, result.stdout, server.connections) == (2, "", 0)


def test_output_that_cannot_be_written_exits_3(vero, server):
    name = vero.write("plan.yaml", plan(task("ping")), url=server.url)
    with open("/dev/full", "wb") as full:
        result = vero.start("run", name, stdout=full).wait()
    assert (result.status, result.stderr) == \
        (3, "vero: cannot write to standard output: No space left on device\n")


def test_a_task_is_printed_when_it_ends_while_others_still_run(vero, server):
    server.reply = replying(stuck=STALL)
    name = vero.write("plan.yaml", plan(task("stuck"), task("quick")), url=server.url)
    assert vero.start("run", name).process.stdout.readline().split()[:2] == [b"PASS", b"quick"]


@pytest.mark.parametrize("number, status", [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_cancels_what_is_in_flight_and_skips_the_rest(vero, server, number, status):
    server.reply = replying(stuck=STALL)
    tasks = plan(task("done"), task("stuck", step("/stuck"), step("/never"), needs=["done"]),
                 task("after", needs=["stuck"]))
    running = vero.start("run", vero.write("plan.yaml", tasks, url=server.url))
    server.wait_for(2)
    running.signal(number)
    result = running.wait()
    assert (result.status, server.targets) == (status, ["/done", "/stuck"])
    assert result.masked == block("""
        PASS  done                                                        TIME
        CANCEL stuck                                                      interrupted
        SKIP  after                                                       interrupted

        summary  3 tasks: 1 passed, 0 failed, 0 errored, 1 skipped, 1 cancelled; 2 requests; TIME
        """)


@pytest.mark.parametrize("waiting, reply, sent", [
    (step("/", retry={"on": ["5xx"], "attempts": 2, "delay": "10m"}, timeout="1h"), BROKEN, 1),
    ({"waitFor": {"http": {"url": "$url/"}, "until": ["status == 200"], "interval": "10m"},
      "timeout": "1h"}, BROKEN, 1),
    (step("/", "responses count 9", repeat={"count": 9}), in_turn(OK, STALL), 2),
    (step("/", "responses count 9", repeat={"count": 9, "mode": "parallel"}), STALL, 3),
], ids=["retry delay", "poll interval", "serial repeat", "parallel repeat"])
def test_a_signal_ends_every_kind_of_step(vero, server, waiting, reply, sent):
    answered = threading.Event()
    server.reply = announcing(reply, answered)
    name = vero.write("plan.yaml", plan(task("long", waiting)), url=server.url)
    running = vero.start("run", name, "--jobs", 3)
    server.wait_for(sent)
    assert reply is not BROKEN or answered.wait(PATIENCE)
    running.wait_until_idle()
    running.signal(signal.SIGINT)
    result = running.wait()
    assert (result.status, result.states, len(server.requests)) == \
        (130, {"long": "cancelled"}, sent)


def test_a_signal_ends_tasks_that_wait_for_a_hold_or_for_slots(vero, server):
    server.reply = STALL
    race = step("/race", "responses count 3", repeat={"count": 3, "mode": "parallel"})
    tasks = plan(task("holder", holds=["db"]), task("waiter", holds=["db"]), task("race", race))
    running = vero.start("run", vero.write("plan.yaml", tasks, url=server.url), "--jobs", 3)
    server.wait_for(1)
    running.signal(signal.SIGINT)
    assert running.wait().states == \
        {"holder": "cancelled", "waiter": "skipped", "race": "cancelled"}
    assert server.targets == ["/holder"]


def test_a_second_signal_ends_a_run_that_cannot_finish_its_output(vero, server):
    server.reply = STALL
    # Their lines overfill a pipe that nobody reads.
    skipped = [task(f"t{number}", needs=["stuck"]) for number in range(2000)]
    name = vero.write("plan.yaml", plan(task("stuck"), *skipped), url=server.url)
    # Ending at once joins no thread.
    running = vero.start("run", name, env={"TSAN_OPTIONS": "report_thread_leaks=0"})
    server.wait_for(1)
    running.signal(signal.SIGINT)
    assert select.select([running.process.stdout], [], [], 20)[0]
    assert running.signal_until_it_ends(signal.SIGINT) == 130
    assert "summary" not in running.wait().stdout
