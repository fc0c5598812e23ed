"""Clean-up, `when`, copied jars, `over` and `while` in the explorer and under --watch."""

import pytest

from plans import step, task
from scripted import STALL, Response, in_turn
from test_explorer_reruns import Debugging
from test_watch import Watching

MADE = Response(json={"id": 7, "ids": [7, 8]}, headers={"Set-Cookie": "sid=1"})
CREATE = task("create", step("/create", results={"id": "body.id", "ids": "body.ids"}))
TIDY = task("tidy", step("/delete/{{ tasks.create.results.id }}"), needs=["check"], always=True)
HELD = "1 clean-up task is held back"


def check(status):
    return task("check", step("/check", f"status == {status}"), needs=["create"])


def over(assertion, items="tasks.create.results.ids"):
    return task("each", step("/item/{{ repeat.item }}", "responses count >= 1", assertion,
                             repeat={"over": items}))


def walk(condition="repeat.index < 1", limit=2, assertion="responses count 2"):
    return task("walk", step("/page/{{ default(previous.body.id, 0) }}", assertion,
                             repeat={"while": condition, "max": limit}))


@pytest.fixture
def debug(explore, vero, server):
    server.reply = MADE
    return lambda *tasks, flags=(): Debugging(explore, vero, server, tasks, flags)


@pytest.fixture
def watch(vero, server):
    server.reply = MADE
    return lambda *tasks: Watching(vero, server, tasks)


@pytest.fixture
def held(debug):
    run = debug(CREATE, check(201), TIDY)
    assert run.sent(2, HELD, "held back until c, R or quit") == ["/create", "/check"]
    return run


def test_a_clean_up_is_held_back_through_a_rerun_until_c(held):
    held.save(CREATE, check(200), TIDY)
    held.term.press("]", "r", "1")
    assert held.sent(1, "2 passed", HELD) == ["/check"]
    held.term.press("c")
    assert held.sent(1, "3 passed", without=[HELD]) == ["/delete/7"]
    assert held.term.quit() == 0


def test_rerunning_everything_cleans_up_the_old_run_first(held, server):
    server.reply = Response(json={"id": 8, "ids": []})
    held.save(CREATE, check(200), TIDY)
    held.term.press("R")
    assert held.sent(4, "3 passed") == ["/delete/7", "/create", "/check", "/delete/8"]


def test_quitting_cleans_up(held, server):
    assert held.term.quit() == 1
    assert server.targets == ["/create", "/check", "/delete/7"]
    text = held.term.transcript
    assert "running the clean-up that was held back" in text
    assert "2 passed, 1 failed" in text and text.count("summary") == 1


def test_nothing_is_held_back_while_all_passes(debug):
    assert debug(CREATE, check(200), TIDY).sent(3, "3 passed")[-1] == "/delete/7"


def test_ctrl_c_cleans_up_and_a_second_does_not_wait_for_that(debug, server):
    server.reply = in_turn(MADE, STALL)
    run = debug(CREATE, check(200), TIDY, flags=["--timeout", "1h"])
    run.sent(2, "running", without=())
    run.term.press("C-c")
    assert run.sent(1, "Stopping the run", "1 cancelled", without=()) == ["/delete/7"]
    run.term.press("C-c")
    assert run.term.wait() == 130


def test_a_breakpoint_shows_the_first_request_of_a_list(debug):
    run = debug(CREATE, over("responses[1].item == 8"), walk() | {"needs": ["each"]},
                flags=["--break", "each", "--break", "walk"])
    assert run.sent(1, "/item/7", without=()) == ["/create"]
    run.term.press("s")
    assert run.sent(2, "/page/0", without=()) == ["/item/7", "/item/8"]
    run.term.press("c", "1")
    assert run.sent(2, "3 passed") == ["/page/0", "/page/7"]


def test_an_unknown_when_opens_with_its_cause(debug):
    run = debug(CREATE, task("maybe", when="tasks.create.results.id"))
    run.sent(1, "1 errored")
    run.term.press("]")
    run.term.wait_for("when: `tasks.create.results.id` must yield")


def test_r_copies_the_jar_again_and_logs_in_only_if_there_is_none(debug, server):
    run = debug(task("login"), task("me", needs=["login"]))
    run.sent(2, "2 passed")
    run.save(task("login", cookies=True), task("me", cookies={"from": "login"}))
    run.select("me")
    run.term.press("r")
    assert run.sent(2, "2 passed") == ["/login", "/me"]
    run.term.press("r")
    assert run.sent(1, "2 passed") == ["/me"]
    assert [request.header("Cookie") for request in server.requests[-2:]] == ["sid=1"] * 2


def test_a_changed_when_takes_the_task_and_its_dependants(watch):
    def tasks(when):
        return CREATE, task("a", when=when), task("b", needs=["a"])
    run = watch(*tasks("tasks.create.results.id == 8"))
    assert run.settle() == ["/create"]
    assert run.save(*tasks("tasks.create.results.id == 7")) == ["/a", "/b"]
    assert run.save(*tasks("tasks.create.results.id == 9")) == []
    assert "2 skipped" in run.stdout


def test_a_task_that_becomes_a_clean_up_runs(watch):
    run = watch(CREATE, check(201), TIDY | {"always": False})
    assert run.settle() == ["/create", "/check"]
    assert run.save(CREATE, check(201), TIDY) == ["/delete/7"]


def test_a_change_after_the_clean_up_makes_the_data_again_but_no_new_login(watch, server):
    server.reply = Response(json={"id": 7, "ids": [], "token": "a-long-token"})
    login = task("login", step("/login", results={"token": {"secret": "body.token"}}))
    tidy = TIDY | {"steps": [step("/delete/{{ tasks.create.results.id }}"
                                  "?as={{ tasks.login.results.token }}")]}
    run = watch(login, CREATE, check(200), tidy)
    run.settle()
    assert run.save(login, CREATE, task("check", step("/other"), needs=["create"]), tidy) == \
        ["/create", "/other", "/delete/7?as=a-long-token"]


def test_a_change_after_the_clean_up_makes_the_data_of_each_row_again(watch):
    rows = CREATE | {"each": [{"n": 1}, {"n": 2}]}
    tidy = TIDY | {"steps": [step("/delete/{{ len(tasks.create.results.id) }}")]}
    run = watch(rows, check(200), tidy)
    run.settle()
    assert run.save(rows, task("check", step("/other"), needs=["create"]), tidy) == \
        ["/create", "/create", "/other", "/delete/2"]


def test_mending_a_clean_up_that_failed_makes_nothing_again(watch):
    run = watch(CREATE, check(200), TIDY | {"steps": [step("/wrong", "status == 204")]})
    run.settle()
    assert run.save(CREATE, check(200), TIDY) == ["/delete/7"]


def test_what_a_rerun_makes_is_cleaned_up_too(debug, server):
    run = debug(CREATE, check(200), TIDY)
    run.sent(3, "3 passed")
    server.reply = Response(json={"id": 8, "ids": []})
    run.select("check")
    run.term.press("u")
    assert run.sent(3, "3 passed") == ["/create", "/check", "/delete/8"]


def test_a_changed_source_of_cookies_sends_again(watch):
    logins = task("a", cookies=True), task("b", cookies=True)
    run = watch(*logins, task("me", cookies={"from": "a"}))
    run.settle()
    assert run.save(*logins, task("me", cookies={"from": "b"})) == ["/me"]


def test_changed_assertions_see_the_items_that_were_sent(watch):
    items = "[uuid(), uuid()]"
    run = watch(over("responses count 1", items))
    assert len(run.settle()) == 2
    assert run.save(over("responses all (it.url endsWith it.item)", items)) == []
    assert "1 passed" in run.stdout
    assert run.save(over("responses count 1", "[]")) == []
    assert run.save(over("responses count 0", "[]")) == []
    assert "is an empty list" in run.stdout
    assert run.save(over("responses count 0", "[3]")) == ["/item/3"]
    assert run.end() == 1


def test_no_edit_of_an_assertion_passes_a_walk_that_hit_max(watch):
    run = watch(walk("true"))
    assert len(run.settle()) == 2
    run.save(walk("true", assertion="responses count > 1"))
    assert "still holds at max" in run.stdout
    assert len(run.save(walk("true", 3))) == 3
    assert len(run.save(walk(limit=3))) == 2
    assert run.save(walk(limit=3, assertion="responses count > 1")) == []
    assert run.end() == 0
