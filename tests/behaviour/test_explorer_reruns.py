"""Reruns, breakpoints and --watch in the explorer. The measure is what the server was sent."""

import json
import re
import threading

import pytest

from plans import plan, step, task
from scripted import STALL, Pause, Response, in_turn

OK = Response(json={"id": 7, "total": 1999})
LOGIN = task("login", step("/login", results={"id": "body.id"}))
ORDER = task("order", step("/order/{{ tasks.login.results.id }}"))
REFUND = task("refund", needs=["check"])


def check(total):
    return task("check", step("/check/{{ tasks.login.results.id }}", f"body.total == {total}"),
                needs=["order"])


class Debugging:
    def __init__(self, explore, vero, server, tasks, flags):
        self.vero, self.server = vero, server
        self.heard = 0
        self.term = explore(plan(*tasks), "--events", "log", *flags, url=server.url)

    def save(self, *tasks):
        self.vero.write("plan.yaml", plan(*tasks), url=self.server.url)

    def select(self, name):
        self.term.press("1", "g", "/")
        self.term.type(name)
        self.term.press("Enter", "Escape")

    def has_ended(self):
        """The screen cannot tell, for it is the same before a rerun as after it."""
        lines = (self.vero.folder / "log").read_text().split("\n")[:-1]
        types = [json.loads(line)["type"] for line in lines]
        return types[-1:] == ["summary"] and types.count("exchange") >= len(self.server.requests)

    def sent(self, count, *texts, without=("running",)):
        """The requests since the last call, once there are `count` and the screen has the texts.
        Unless `without` is empty, it also waits for the end of the round that sent them."""
        self.server.wait_for(self.heard + count)
        if count and without:
            self.term.until(self.has_ended, "the end of the round")
        self.term.wait_for(*texts, without=without)
        paths, self.heard = self.server.targets[self.heard:], len(self.server.targets)
        return paths


@pytest.fixture
def debug(explore, vero, server):
    server.reply = OK
    return lambda *tasks, flags=(): Debugging(explore, vero, server, tasks, flags)


@pytest.fixture
def red(debug):
    run = debug(LOGIN, ORDER, check(2000), REFUND, task("other"))
    assert len(run.sent(4, "1 failed", "1 skipped")) == 4
    run.term.press("]")
    return run


def test_r_keeps_upstream_results_and_runs_what_was_skipped(red):
    red.save(LOGIN, ORDER, check(1999), REFUND, task("other"))
    red.term.press("r")
    assert red.sent(2, "5 passed") == ["/check/7", "/refund"]
    assert red.term.quit() == 0
    text = red.term.transcript
    assert "FAIL" not in text and "SKIP" not in text and text.count("summary") == 1
    assert "5 tasks: 5 passed, 0 failed, 0 errored, 0 skipped; 5 requests" in text


def test_r_leaves_dependants_that_ran(red):
    red.select("login")
    red.term.press("r")
    assert red.sent(1, "1 failed") == ["/login"]
    assert red.term.quit() == 1
    assert red.sent(0) == []


def test_u_reruns_the_upstream_tasks_too(red):
    red.term.press("u")
    assert red.sent(3, "1 failed", "1 skipped") == ["/login", "/order/7", "/check/7"]


def test_capital_f_reruns_what_failed(red):
    red.server.reply = Response(json={"total": 2000})
    red.term.press("g", "F")
    assert red.sent(2, "5 passed") == ["/check/7", "/refund"]
    red.term.press("F")
    red.term.wait_for("No task failed")


def test_only_capital_r_draws_a_new_run_id(debug):
    run = debug(task("a", step("/{{ run.id }}")))
    first = run.sent(1, "1 passed")
    run.term.press("r")
    assert run.sent(1, "1 passed") == first
    run.term.press("R")
    assert run.sent(1, "1 passed") != first


def test_r_runs_a_new_need_and_one_that_lacks_a_result(debug):
    run = debug(LOGIN, ORDER)
    run.sent(2, "2 passed")
    login = task("login", step("/login", results={"id": "body.id", "sum": "body.total"}))
    order = task("order", step("/order/{{ tasks.login.results.sum }}"), needs=["seed"])
    run.save(task("unasked"), task("seed", needs=["login"]), login, order)
    run.term.press("j", "r")
    assert run.sent(3, "3 passed", "1 not run") == ["/login", "/seed", "/order/1999"]


def test_a_task_that_has_changed_since_it_ran_says_so(debug):
    run = debug(task("a"), task("b"))
    run.sent(2, "2 passed")
    run.save(task("a"), task("b", step("/b"), step("/more")))
    run.term.press("r")
    assert run.sent(1, "[plan changed since]") == ["/a"]
    run.term.press("j", "Enter")
    run.term.wait_for("b › step 1", "passed, before the plan changed")


def test_a_load_error_is_shown_over_the_last_good_run(red):
    red.save(LOGIN, ORDER, check("=="), REFUND)
    red.term.press("r")
    assert red.sent(0, "The plan did not load", "plan.yaml:", "1 failed", "other") == []
    red.save(LOGIN, ORDER, check(1999), REFUND)
    red.term.press("r")
    assert red.sent(2, "4 passed", without=["did not load", "other"]) == ["/check/7", "/refund"]


def test_a_save_is_checked_at_once_under_watch(debug):
    run = debug(LOGIN, ORDER, check(2000), flags=["--watch"])
    run.sent(3, "1 failed", "watching")
    run.term.press("]", "Enter")
    run.save(LOGIN, ORDER, check(1999))
    assert run.sent(0, "✓ body.total == 1999", "total: 1999") == []
    assert run.term.quit() == 0


def test_jobs_bind_during_a_rerun(debug, server):
    answer = threading.Event()
    server.reply = {"/a": OK, "/b": lambda request: answer.wait() and OK}
    run = debug(task("a"), task("b"), flags=["--jobs", 1])
    run.sent(2, "1 running", without=())
    run.term.press("r")
    assert run.sent(0, "for a job slot", without=()) == []
    answer.set()
    assert run.sent(1, "2 passed") == ["/a"]
    assert server.peak == 1


def test_x_cancels_and_r_runs_it_again(debug, server):
    server.reply = in_turn(STALL, OK)
    run = debug(task("a"), task("b", needs=["a"]))
    run.sent(1, "1 running", without=())
    run.term.press("x")
    run.sent(0, "cancelled by hand", "needs a")
    run.term.press("r")
    assert run.sent(2, "2 passed") == ["/a", "/b"]


def test_a_breakpoint_shows_each_request_before_it_goes(debug, server):
    post = {**step("/1/{{ uuid() }}"), "timeout": "2s"}
    post["http"] |= {"method": "POST", "json": {"n": "{{ tasks.login.results.id }}"}}
    run = debug(LOGIN, task("a", post, step("/2"), step("/3"), step("/4")), flags=["--break", "a"])
    assert run.sent(1, "a › step 1", "not sent yet", "n: 7", without=()) == ["/login"]
    shown = run.term.copy("y", "c").decode()
    run.term.press("s")
    [path] = run.sent(1, "a › step 2", "not sent yet", without=())
    assert path in shown
    run.term.press("s")
    assert run.sent(1, "a › step 3", "not sent yet", without=()) == ["/2"]
    run.term.press("c", "1")
    assert run.sent(2, "2 passed", "[breakpoint]") == ["/3", "/4"]
    run.term.press("b", "r")
    assert len(run.sent(4, "2 passed", without=["breakpoint", "running"])) == 4


def test_no_deadline_runs_while_stopped(debug, server):
    server.reply = {"/a": OK, "/clock": STALL}
    run = debug(task("a", step("/a", timeout="2s")), task("clock", step("/clock", timeout="2.2s")),
                flags=["--break", "a"])
    run.term.wait_for("not sent yet")
    run.term.press("1")
    assert run.sent(1, "1 errored", without=()) == ["/clock"]
    run.term.press("c", "1")
    assert run.sent(1, "1 passed") == ["/a"]


def test_a_pause_holds_back_steps_and_hops(debug, server):
    paused = threading.Event()
    redirect = Response(302, headers={"Location": "/to"})
    server.reply = {"/hop": lambda request: paused.wait() and redirect,
                    "/1": lambda request: paused.wait() and OK, "/to": OK, "/2": OK}
    hop = step("/hop")
    hop["http"]["followRedirects"] = True
    run = debug(task("a", hop), task("b", step("/1"), step("/2")))
    run.sent(2, "2 running", without=())
    run.term.press("Space")
    run.term.wait_for("Paused")
    paused.set()
    run.term.until(lambda: run.term.screen.count("paused") >= 2)
    assert run.sent(0, without=()) == []
    run.term.press("Space")
    assert sorted(run.sent(2, "2 passed")) == ["/2", "/to"]


def test_quitting_at_a_breakpoint_sends_nothing(debug):
    run = debug(task("a"), flags=["--break", "a"])
    run.term.wait_for("not sent yet")
    run.term.press("q", "y")
    assert run.term.wait() == 130
    assert run.server.requests == []


def test_the_log_and_the_reports_describe_the_latest_runs(debug, vero):
    run = debug(LOGIN, ORDER, check(2000), REFUND, flags=["--json", "live.json"])
    run.sent(3, "1 failed")
    run.save(task("new"), LOGIN, ORDER, check(1999), REFUND)
    run.term.press("]", "r")
    run.sent(2, "4 passed")
    assert run.term.quit() == 0
    report = vero("report", "log", "--json", "again.json")
    assert report.status == 0
    live, again = (json.loads((vero.folder / name).read_text())
                   for name in ("live.json", "again.json"))
    assert live == again
    assert [each["state"] for each in live["tasks"]] == ["skipped"] + ["passed"] * 4
    assert vero("report", "log").stdout.strip() == run.term.transcript.strip()


def test_a_log_sends_nothing(vero, server, terminal):
    vero.run(plan(task("a")), "--events", "log", url=server.url)
    term = terminal("open", "log")
    term.wait_for("1 passed", without=["rerun"])
    term.press("r")
    term.wait_for("This is a log: nothing can be sent")
    assert len(server.requests) == 1


def test_running_everything_again_stops_at_a_breakpoint_on_the_clean_up(debug):
    clean = task("clean", always=True, needs=["check"])
    run = debug(LOGIN, ORDER, check(2000), clean, flags=["--break", "clean"])
    assert len(run.sent(3, "1 failed")) == 3
    run.term.press("R")
    assert run.sent(0, "clean › step 1", "not sent yet", without=()) == []
    run.term.press("c", "1")
    assert run.sent(4, "1 failed") == ["/clean", "/login", "/order/7", "/check/7"]


def test_a_task_that_is_renamed_at_its_breakpoint_stops_again(debug):
    run = debug(task("old"), flags=["--break", "old", "--watch"])
    run.term.wait_for("not sent yet")
    run.save(task("new"))
    assert run.sent(0, "new › step 1", "not sent yet", without=()) == []


def test_the_timeline_counts_a_rerun_from_when_it_was_asked_for(debug, server):
    server.reply = {"/a": OK, "/b": in_turn([Pause(1), OK], OK)}
    run = debug(task("a"), task("b", needs=["a"]))
    run.sent(2, "2 passed")
    run.term.press("j", "r")
    run.sent(1, "2 passed")
    run.term.press("3")
    screen = run.term.wait_for("without its reruns")
    assert not re.search(r"waited [\d.]+s", screen)
    assert "··" not in screen


def test_a_step_that_passed_says_that_its_task_is_still_running(debug, server):
    server.reply = {"/1": OK, "/2": STALL}
    run = debug(task("a", step("/1"), step("/2")))
    run.sent(2, without=())
    run.term.press("Enter")
    run.term.wait_for("a › step 2", "waiting for first byte")
    run.term.press("{")
    run.term.wait_for("passed, task still running")
