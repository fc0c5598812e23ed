"""--watch with --plain. The measure is what the server was sent."""

import json
import os
import selectors
import signal
import threading

import pytest

from plans import plan, step, task
from runner import TIME_LIMIT
from scripted import STALL, Response, in_turn

RESTING = "waiting for a save"


class Watching:
    def __init__(self, vero, server, tasks, *flags, path="plan.yaml"):
        self.vero, self.server = vero, server
        self.heard = 0
        if tasks:
            self.write(*tasks)
        self.running = vero.start("run", path, "--watch", *flags)

    def write(self, *tasks, name="plan.yaml"):
        self.vero.write(name, plan(*tasks), url=self.server.url)

    def settle(self):
        """Returns the paths that were requested, and keeps what was printed, since the last."""
        process = self.running.process
        printed = {process.stdout: b"", process.stderr: b""}
        with selectors.DefaultSelector() as streams:
            for stream in printed:
                streams.register(stream, selectors.EVENT_READ)
            while ready := streams.select(0 if RESTING.encode() in printed[process.stderr]
                                          else TIME_LIMIT):
                for key, _ in ready:
                    data = os.read(key.fd, 65536)
                    assert data, printed
                    printed[key.fileobj] += data
        self.stdout, self.stderr = (text.decode() for text in printed.values())
        assert RESTING in self.stderr
        sent, self.heard = self.server.targets[self.heard:], len(self.server.targets)
        return sent

    def save(self, *tasks):
        self.write(*tasks)
        return self.settle()

    def end(self):
        self.running.signal(signal.SIGINT)
        return self.running.wait().status


@pytest.fixture
def watch(vero, server):
    server.reply = Response(json={"id": 7, "total": 1999})
    return lambda *tasks, flags=(), **options: Watching(vero, server, tasks, *flags, **options)


LOGIN = task("login", step("/login", results={"id": "body.id"}))
REFUND = task("refund", needs=["check"])


def check(total, path="/check/{{ tasks.login.results.id }}"):
    return task("check", step(path, f"body.total == {total}"))


def test_a_fixed_assertion_on_the_status_captures_what_was_withheld(watch):
    def login(*assertions):
        return task("login", step("/login", *assertions, results={"id": "body.id"}))
    run = watch(login("status == 201"), check(1999))
    assert run.settle() == ["/login"]
    assert run.save(login("status == 200"), check(1999)) == ["/check/7"]


def test_a_step_that_stops_reading_its_status_is_checked_again_for_a_5xx(watch, server):
    server.reply = Response(500)
    run = watch(task("t", step("/t", "status == 500")))
    assert run.settle() == ["/t"]
    assert run.save(task("t", step("/t", "len(text) == 0"))) == []
    assert "implied status < 500    failed" in run.stdout


def test_a_fixed_assertion_sends_only_what_it_had_caused_to_be_skipped(watch):
    run = watch(LOGIN, check(2000), REFUND)
    assert run.settle() == ["/login", "/check/7"]
    assert run.save(LOGIN, check(1999), REFUND) == ["/refund"]
    assert "checked again, nothing sent" in run.stdout
    assert "3 tasks: 3 passed, 0 failed, 0 errored, 0 skipped; 3 requests" in run.stdout
    assert run.end() == 0


def test_a_broken_assertion_fails_with_its_block_and_nothing_sent(watch):
    run = watch(LOGIN, check(1999), REFUND)
    run.settle()
    assert run.save(LOGIN, check(5), REFUND) == []
    assert "body.total = 1999" in run.stdout and '< {"id":7,"total":1999}' in run.stdout
    assert run.end() == 1


def test_a_changed_request_reruns_its_task_and_dependants_with_upstream_kept(watch):
    run = watch(LOGIN, check(1999), REFUND, task("other"))
    run.settle()
    changed = check(1999, "/v2/{{ tasks.login.results.id }}")
    assert run.save(LOGIN, changed, REFUND, task("other")) == ["/v2/7", "/refund"]


def test_a_changed_result_reruns_its_task(watch):
    run = watch(LOGIN, check(1999))
    run.settle()
    login = task("login", step("/login", results={"id": "body.total"}))
    assert run.save(login, check(1999)) == ["/login", "/check/1999"]


def test_a_task_with_steps_that_never_ran_is_sent_again(watch):
    run = watch(task("a", step("/1", "status == 500"), step("/2")))
    assert run.settle() == ["/1"]
    assert run.save(task("a", step("/1"), step("/2"))) == ["/1", "/2"]
    assert run.save(task("a", step("/1", "body.id == 8"), step("/2"))) == []
    assert run.save(task("a", step("/1", "body.id == 7"), step("/2"))) == []
    assert run.end() == 0


def test_tasks_may_move_come_and_go(watch):
    run = watch(LOGIN, task("old", step("/old", "status == 500")))
    run.settle()
    assert run.save(check(1999), LOGIN) == ["/check/7"]
    assert "2 tasks: 2 passed" in run.stdout
    assert run.save(LOGIN, check(1999)) == []
    assert run.end() == 0


def test_repeats_polls_and_redirects_are_checked_again(watch, server):
    server.reply = {"/hop": Response(302, headers={"Location": "/n"}),
                    "/n": Response(json={"n": 1})}

    def tasks(n):
        hop = step("/hop", f"body.n == {n}", "redirects count 1")
        hop["http"]["followRedirects"] = True
        poll = {"waitFor": {"http": {"url": "$url/n"}, "until": ["status == 200"]},
                "assert": [f"body.n == {n}"]}
        many = step("/n", "responses count 3", f"responses all (it.body.n == {n})",
                    repeat={"count": 3, "mode": "parallel"})
        return task("hop", hop), task("poll", poll), task("many", many)

    run = watch(*tasks(1))
    assert len(run.settle()) == 6
    assert run.save(*tasks(2)) == []
    assert "0 passed, 3 failed" in run.stdout
    assert run.save(*tasks(1)) == []
    assert "3 passed, 0 failed, 0 errored, 0 skipped; 6 requests" in run.stdout


def test_an_assertion_sees_the_results_as_they_were_at_its_step(watch):
    def steps(*more):
        return task("a", step("/1", results={"x": "1"}),
                    step("/2", "results.x == 1", *more, results={"x": "2"}))
    run = watch(steps())
    run.settle()
    assert run.save(steps("status == 200")) == []
    assert run.end() == 0


def test_only_the_readers_of_a_changed_env_value_rerun(watch, vero, server):
    def write(value):
        tasks = plan(task("a", step("/a/{{ env.x }}")), task("b", step("/b/{{ env.y }}")))
        vero.write("plan.yaml", {"env": {"x": value, "y": "{{ run.id }}"}, **tasks}, url=server.url)
    write(1)
    run = watch()
    run.settle()
    write(2)
    assert run.settle() == ["/a/2"]


def test_env_keeps_its_ids_and_its_time_from_load_to_load(watch, vero, server):
    def write(*more):
        env = {"ids": "{{ uuid() }}.{{ uuid() }}", "id": "{{ uuid() }}",
               "at": "{{ string(now()) }}"}
        tasks = [task(name, step("/{{ env.ids }}.{{ env.id }}/{{ env.at }}")) for name in more]
        vero.write("plan.yaml", {"env": env, **plan(*tasks)}, url=server.url)
    write("a")
    run = watch()
    [path] = run.settle()
    assert len(set(path.split("/")[1].split("."))) == 3
    write("a", "b")
    assert run.settle() == [path]


def test_a_saved_schema_is_checked_and_a_saved_query_is_sent(watch, vero, server):
    vero.write("schema.json", {"required": ["id"]})
    vero.write("name.txt", b"one")
    run = watch(task("a", step("/a", 'body matches schema "schema.json"')),
                task("b", step('/{{ file("name.txt") }}')))
    run.settle()
    vero.write("schema.json", {"required": ["nope"]})
    assert run.settle() == []
    assert "1 passed, 1 failed" in run.stdout
    vero.write("name.txt", b"two")
    assert run.settle() == ["/two"]


def test_changed_credentials_are_sent(watch, server):
    def signed_in(user):
        request = step("/a")
        request["http"]["auth"] = {"basic": {"user": user, "password": "p"}}
        return task("a", request)
    run = watch(signed_in("x"))
    run.settle()
    assert run.save(signed_in("y")) == ["/a"]


def test_a_folder_is_watched_for_new_plans(watch, vero, server):
    vero.write("suite/a.yaml", plan(task("a")), url=server.url)
    run = watch(path="suite", flags=["--json", "suite/report.json"])
    run.settle()
    run.write(task("b"), name="suite/b.yaml")
    assert run.settle() == ["/b"]
    run.write(task("c"), name="suite/C.YML")
    assert run.settle() == ["/c"]


def test_failed_keeps_its_selection_while_its_log_is_rewritten(watch, vero, server):
    vero.run(plan(task("a"), task("b", step("/b", "status == 5"))),
             "--events", "log", url=server.url)
    run = watch(flags=["--failed", "log", "--events", "log"])
    run.heard = 2
    assert run.settle() == ["/b"]
    assert run.save(task("a"), task("b", step("/b"))) == []
    assert run.save(task("a"), task("b", step("/b2"))) == ["/b2"]


def test_a_saved_body_file_is_sent(watch, vero, server):
    vero.write("data/body.txt", b"one")
    upload = step("/up")
    upload["http"] |= {"method": "POST", "bodyFile": "data/body.txt"}
    run = watch(task("up", upload), task("other"))
    run.settle()
    vero.write("data/body.txt", b"two")
    assert run.settle() == ["/up"]
    assert server.requests[-1].body == b"two"


def test_a_load_error_leaves_the_last_run_standing(watch, vero):
    run = watch(LOGIN, check(1999))
    run.settle()
    assert run.save(LOGIN, check("== ==")) == []
    assert "plan.yaml:" in run.stderr and "the last run stands" in run.stderr
    assert run.save(LOGIN, check(1999), task("new")) == ["/new"]
    assert run.end() == 0


def test_it_outlives_a_rename_and_a_deletion(watch, vero):
    run = watch(task("a"))
    run.settle()
    run.write(task("a"), task("b"), name="swap")
    (vero.folder / "swap").rename(vero.folder / "plan.yaml")
    assert run.settle() == ["/b"]
    (vero.folder / "plan.yaml").unlink()
    assert run.settle() == []
    assert "no such file" in run.stderr
    assert run.save(task("a"), task("b"), task("c")) == ["/c"]


def test_it_follows_a_link_to_another_folder(watch, vero, server):
    vero.write("real/plan.yaml", plan(task("a")), url=server.url)
    (vero.folder / "plan.yaml").symlink_to("real/plan.yaml")
    run = watch()
    run.settle()
    run.write(task("a"), task("b"), name="real/plan.yaml")
    assert run.settle() == ["/b"]


def test_a_save_cancels_a_running_request_that_it_changes(watch, server):
    server.reply = {"/slow": STALL, "/quick": Response(), "/after": Response()}
    run = watch(task("a", step("/slow")), task("after", needs=["a"]))
    server.wait_for(1)
    assert run.save(task("a", step("/quick")), task("after", needs=["a"])) == \
        ["/slow", "/quick", "/after"]
    assert run.end() == 0


def test_a_running_task_is_judged_by_the_assertions_saved_meanwhile(watch, server):
    saved = threading.Event()
    server.reply = {"/a": lambda request: saved.wait() and Response(201),
                    "/new": lambda request: saved.set() or Response(), "/after": Response()}
    run = watch(task("a"), task("after", needs=["a"]))
    server.wait_for(1)
    assert run.save(task("new"), task("a", step("/a", "status == 201")),
                    task("after", needs=["a"])) == ["/a", "/new", "/after"]
    assert run.end() == 0


def test_a_hold_binds_across_a_save(watch, server):
    released = threading.Event()
    order = []

    def hold(request):
        released.wait()
        order.append("a answered")
        return Response()

    server.reply = {"/a": hold, "/free": lambda request: released.set() or Response(),
                    "/b": lambda request: order.append("b sent") or Response()}
    run = watch(task("a", holds=["db"]))
    server.wait_for(1)
    run.save(task("b", holds=["db"]), task("a", holds=["db"]), task("free"))
    assert order == ["a answered", "b sent"]


def test_reports_follow_each_round(watch, vero, server):
    server.reply = in_turn(Response(500), Response())
    run = watch(task("a"), flags=["--json", "report.json"])
    run.settle()

    def states():
        report = json.loads((vero.folder / "report.json").read_text())
        return [each["state"] for each in report["tasks"]]

    assert states() == ["failed"]
    run.save(task("a", step("/again")))
    assert states() == ["passed"]


def test_ctrl_c_during_a_round_is_an_interruption(watch, server):
    server.reply = STALL
    run = watch(task("a"))
    server.wait_for(1)
    assert run.end() == 130


def test_a_breakpoint_needs_the_explorer_and_a_task(vero, server):
    for glob, words in ("a", "needs the explorer"), ("z*", "no task has this name"):
        result = vero.run(plan(task("a")), "--break", glob, url=server.url)
        assert result.status == 2 and words in result.stderr
    assert server.requests == []
