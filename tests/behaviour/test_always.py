"""`always`: clean-up through failures, interrupts, selections and shards."""

import signal
import threading

import pytest

import logs
import reports
from plans import plan, step, task
from scripted import CLOSE, PATIENCE, STALL, Response

MADE = Response(json={"id": 7})
MAKE = step("/create", results={"id": "body.id"})
CREATE = task("create", MAKE)


def tidy(path="/delete/{{ tasks.create.results.id }}", name="tidy", **keys):
    return task(name, step(path), always=True, **keys)


def answer(server, **replies):
    server.reply = lambda request: replies.get(request.path.split("/")[1], MADE)


@pytest.fixture(autouse=True)
def made(server):
    server.reply = MADE


@pytest.mark.parametrize("flags", [(), ("--fail-fast",)])
def test_it_runs_last_however_its_upstream_ended(vero, server, flags):
    answer(server, check=Response(500))
    result = vero.run(plan(tidy(needs=["after"]), CREATE, task("check", needs=["create"]),
                           task("after", needs=["check"])), *flags, url=server.url)
    assert server.targets == ["/create", "/check", "/delete/7"]
    assert (result.status, result.states["after"], result.states["tidy"]) == (
        1, "skipped", "passed")


def test_a_clean_up_that_fails_fails_the_run_and_the_next_still_runs(vero, server):
    answer(server, delete=Response(500))
    result = vero.run(plan(CREATE, tidy(), tidy("/logout", "logout", needs=["tidy"])),
                      "--fail-fast", url=server.url)
    assert (result.status, server.targets) == (1, ["/create", "/delete/7", "/logout"])


BY_HEADER = {"results": {"id": "headers.x-id", "other": "body.absent"}}
BROKEN = [b"HTTP/1.1 200 OK\r\nX-Id: 7\r\nContent-Length: 99\r\n\r\nthe start", CLOSE]


@pytest.mark.parametrize("reply, creating", [
    (Response(headers={"X-Id": "7"}), step("/create", "status == 200", "reused", **BY_HEADER)),
    (Response(headers={"X-Id": "7"}, json={}), step("/create", **BY_HEADER)),
    (BROKEN, step("/create", **BY_HEADER)),
    (MADE, {"waitFor": {"http": {"url": "$url/create"}, "until": "body.id == 8",
                        "interval": "1h"}, "timeout": "500ms", "results": {"id": "body.id"}}),
    (MADE, step("/create", "responses count 2", repeat={"count": 1},
                results={"id": "responses[0].body.id"})),
], ids=["assertion", "result", "body", "poll", "repeat"])
def test_it_sees_what_a_failed_step_could_capture(vero, server, reply, creating):
    answer(server, create=reply)
    result = vero.run(plan(task("create", creating), tidy()), url=server.url)
    assert (result.status, server.targets) == (1, ["/create", "/delete/7"])


def test_it_is_skipped_without_its_result_or_a_started_upstream(vero, server):
    answer(server, create=Response(500, json={}), broken=Response(500))
    result = vero.run(plan(
        task("broken", step("/broken"), step("/never")), task("late"),
        tidy("/late", "after-late", needs=["late"]), CREATE, tidy(),
    ), "--only", "tidy", "--events", "run.jsonl", url=server.url)
    assert result.lines("SKIP")[0].endswith("a result was never captured by create")
    assert [line["cause"] for line in logs.read(vero) if "cause" in line] == ["no_result"]

    result = vero.run(plan(
        task("broken", step("/broken"), step("/never")) | {"name": "first"},
        task("second", needs=["first"]), task("third", needs=["second"]),
        task("late"), tidy("/late", needs=["late"]),
    ), "--fail-fast", "--jobs", 1, "--events", "run.jsonl", url=server.url)
    assert result.lines("SKIP")[-1].endswith("no upstream task started")
    assert [line["cause"] for line in logs.read(vero) if "cause" in line][-1] == "no_upstream"
    assert server.targets == ["/create", "/broken"]


class Interrupting:
    """Holds /create back until vero has acted on a signal, which it shows by dropping /stall."""

    def __init__(self, vero, server):
        self.vero, self.server = vero, server
        self.dropped = threading.Event()

    def stall(self, request):
        request.socket.recv(1)
        self.dropped.set()
        return CLOSE

    def start(self, *tasks, reply=MADE, in_flight=1):
        answer(self.server, stall=self.stall,
               create=lambda request: self.dropped.wait(PATIENCE) and reply)
        path = self.vero.write("plan.yaml", plan(task("stall"), *tasks), url=self.server.url)
        running = self.vero.start("run", path, "--jobs", 3, "--events", "run.jsonl",
                                  *reports.FLAGS)
        self.server.wait_for(1 + in_flight)
        return running

    def run(self, *tasks, number=signal.SIGINT, **options):
        running = self.start(*tasks, **options)
        running.signal(number)
        return running.wait()

    @property
    def sent(self):
        return [target for target in self.server.targets if target != "/stall"]


@pytest.fixture
def interrupt(vero, server):
    return Interrupting(vero, server)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_first_signal_lets_the_request_finish_and_cleans_up(interrupt, vero, number):
    result = interrupt.run(CREATE, task("use", needs=["create"]), tidy(needs=["use", "stall"]),
                           number=number)
    assert (result.status, interrupt.sent) == (128 + number, ["/create", "/delete/7"])
    assert result.states == {"stall": "cancelled", "use": "skipped", "create": "passed",
                             "tidy": "passed"}
    assert not reports.read_junit(vero)["plan", "tidy"].result
    assert vero("report", "run.jsonl").stdout == result.stdout


@pytest.mark.parametrize("steps", [
    [MAKE, step("/more")],
    [step("/create", "responses count 3", repeat={"count": 3},
          results={"id": "responses[0].body.id"})],
    [step("/create", "responses count 3", repeat={"while": True, "max": 3},
          results={"id": "responses[0].body.id"})],
    [{"waitFor": {"http": {"url": "$url/create"}, "until": "body.id == 8", "interval": "1h"},
      "timeout": "2h", "results": {"id": "body.id"}}],
], ids=["step", "count", "while", "poll"])
def test_nothing_more_is_sent_after_that_request(interrupt, steps):
    result = interrupt.run(task("create", *steps), tidy())
    assert interrupt.sent == ["/create", "/delete/7"]
    assert result.states["create"] == "cancelled"


def test_that_request_is_not_retried(interrupt):
    retry = {"on": "5xx", "attempts": 3, "delay": "0ms"}
    result = interrupt.run(task("create", MAKE | {"retry": retry}), tidy(),
                           reply=Response(503, json={"id": 7}))
    assert (interrupt.sent, result.states["create"]) == (["/create"], "failed")


def test_all_that_a_parallel_repeat_has_made_is_cleaned_up(interrupt):
    interrupt.run(
        task("create", step("/create", "responses count 9", repeat={"count": 9, "mode": "parallel"},
                            results={"ids": "responses map (it.body.id)"})),
        task("tidy", step("/delete/{{ repeat.item }}", "responses count >= 1",
                          repeat={"over": "tasks.create.results.ids"}), always=True),
        in_flight=2)
    assert interrupt.sent.count("/create") == interrupt.sent.count("/delete/7") < 9


def test_a_request_whose_result_no_clean_up_reads_is_cancelled(vero, server):
    answer(server, stall=STALL)
    creating = task("create", MAKE, step("/stall", results={"unread": "status"}))
    running = vero.start("run", vero.write("plan.yaml", plan(creating, tidy()), url=server.url))
    server.wait_for(2)
    running.signal(signal.SIGINT)
    assert running.wait().states == {"create": "cancelled", "tidy": "passed"}
    assert server.targets == ["/create", "/stall", "/delete/7"]


def test_a_running_clean_up_is_left_to_finish(interrupt):
    result = interrupt.run(task("tidy", step("/create"), step("/more"), always=True))
    assert (interrupt.sent, result.states["tidy"]) == (["/create", "/more"], "passed")


def test_two_signals_that_come_together_are_one_interruption(interrupt):
    running = interrupt.start(CREATE, tidy())
    # Stopped, it gets both at one moment, however busy the machine is.
    for number in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
        running.signal(number)
    assert running.wait().states["tidy"] == "passed"


def test_a_second_signal_ends_at_once(interrupt):
    running = interrupt.start(CREATE, tidy(), reply=STALL)
    running.signal(signal.SIGINT)
    assert interrupt.dropped.wait(PATIENCE)
    running.signal_until_it_ends(signal.SIGINT)
    assert (running.wait().status, interrupt.sent) == (130, ["/create"])


ROWS = [{"n": 1}, {"n": 2}]
TIDY_ALL = task("tidy", step("/delete/{{ repeat.item }}", "responses count >= 1",
                             repeat={"over": "tasks.create.results.id"}), always=True)


def test_the_requests_of_all_rows_finish_and_are_cleaned_up(interrupt):
    interrupt.run(CREATE | {"each": ROWS}, TIDY_ALL, in_flight=2)
    assert interrupt.sent == ["/create"] * 2 + ["/delete/7"] * 2


def test_rows_that_are_cleaned_up_after_run_once_in_all_shards(vero, server):
    for part in (1, 2, 3):
        vero.run(plan(CREATE | {"each": ROWS}, TIDY_ALL), "--shard", f"{part}/3", url=server.url)
    assert server.targets == ["/create"] * 2 + ["/delete/7"] * 2


def test_rows_that_clean_up_come_along_and_share_a_shard(vero, server):
    suite = plan(CREATE, task("use", needs=["create"]), task("other"),
                 tidy("/delete/{{ tasks.create.results.id }}/{{ row.n }}", each=ROWS,
                      needs=["use"]))
    result = vero.run(suite, "--only", "create", "--jobs", 1, url=server.url)
    assert (result.status, server.targets) == (0, ["/create", "/delete/7/1", "/delete/7/2"])
    server.requests.clear()
    for part in (1, 2, 3):
        vero.run(suite, "--shard", f"{part}/3", url=server.url)
    assert sorted(server.targets) == ["/create", "/delete/7/1", "/delete/7/2", "/other", "/use"]


SUITE = plan(
    CREATE, task("read", needs=["create"]), task("update", needs=["read"], tags=["slow"]),
    tidy(needs=["update"], tags=["tidy"]), task("other"),
    tidy("/sweep", "sweep", needs=["other", "update"]),
)


@pytest.mark.parametrize("flags, sent", [
    (["--only", "read"], ["/create", "/read", "/delete/7"]),
    (["--only", "other"], ["/other"]),
    (["--only", "tidy"], ["/create", "/read", "/update", "/delete/7"]),
    (["--only", "read", "--skip-tag", "tidy"], ["/create", "/read"]),
    (["--skip-tag", "slow"], ["/create", "/read", "/delete/7", "/other"]),
    (["--only", "update", "--only", "other"],
     ["/create", "/read", "/update", "/other", "/delete/7", "/sweep"]),
])
def test_it_comes_along_with_what_it_reads_or_else_needs(vero, server, flags, sent):
    assert vero.run(SUITE, "--jobs", 1, *flags, url=server.url).status == 0
    assert sorted(server.targets) == sorted(sent)


def test_it_still_waits_for_what_is_selected_upstream_of_a_need_that_is_not(vero, server):
    vero.run(plan(SUITE["tasks"][3], *SUITE["tasks"][:3]), "--only", "read", "--jobs", 1,
             url=server.url)
    assert server.targets == ["/create", "/read", "/delete/7"]


def test_it_brings_the_task_whose_jar_it_copies(vero, server):
    vero.run(plan(CREATE, task("admin", cookies=True), tidy(cookies={"from": "admin"}),
                  tidy("/logout", "logout", needs=["admin"])), "--only", "create", url=server.url)
    assert sorted(server.targets) == ["/admin", "/create", "/delete/7", "/logout"]


def test_a_clean_up_alone_is_no_selection(vero, server):
    result = vero.run(plan(CREATE, tidy("/sweep")), "--only", "nothing", url=server.url)
    assert (result.status, server.targets) == (2, [])


def test_what_it_cleans_up_after_runs_in_one_shard_and_a_login_in_each(vero, server):
    answer(server, login=Response(json={"token": "0123456789"}))
    tasks = [task("login", step("/login", results={"token": "body.token"}))]
    for name in "ab":
        tasks += [task(name, step(f"/{name}", results={"id": "body.id"})),
                  *(task(f"{name}{n}", needs=[name]) for n in range(4)),
                  tidy(f"/{name}/{{{{ tasks.{name}.results.id }}}}", f"tidy-{name}",
                       needs=[f"{name}0"])]
    suite = {"defaults": {"auth": {"bearer": "{{ tasks.login.results.token }}"}}} | plan(*tasks)
    for part, name in enumerate("ab", 1):
        server.requests.clear()
        vero.run(suite, "--shard", f"{part}/2", "--events", f"{part}.jsonl", url=server.url)
        assert sorted(server.targets) == [
            f"/{name}", f"/{name}/7", *(f"/{name}{n}" for n in range(4)), "/login"]
    merged = vero("report", "1.jsonl", "2.jsonl")
    assert merged.status == 0 and merged.summary.startswith("13 tasks: 13 passed")


def test_a_login_that_is_logged_out_runs_in_one_shard(vero, server):
    suite = plan(task("login", cookies=True), *(task(name, needs=["login"]) for name in "abcd"),
                 tidy("/logout", cookies={"from": "login"}))
    for part in (1, 2):
        assert vero.run(suite, "--shard", f"{part}/2", url=server.url).status == 0
    assert sorted(server.targets) == ["/a", "/b", "/c", "/d", "/login", "/logout"]
