"""`undo`: what was made is removed, last first, and nothing else is."""

import signal
import threading

import pytest

from plans import plan, step, task
from scripted import CLOSE, STALL, Response
from test_watch import Watching


def make(name, *assertions, **keys):
    return step(f"/{name}", *assertions, **{
        "results": {"id": "body.id"}, "undo": [step("/undo/{{ results.id }}")], **keys})


def reply(request):
    name = request.path[1:]
    return Response(409 if "taken" in name else 500 if name.endswith("undo/stuck") else 200,
                    json={} if name == "bare" else {"id": name})


@pytest.fixture(autouse=True)
def named(server):
    server.reply = reply


def undone(server):
    return [target.removeprefix("/undo/") for target in server.targets if "/undo/" in target]


def test_the_last_made_is_undone_first_after_all_dependants(vero, server):
    result = vero.run(plan(task("a", make("a1"), make("a2")), task("between", needs="a"),
                           task("b", make("b"), needs="between"),
                           task("slow", {"sleep": "50ms"}, step("/taken"), needs="b")),
                      "--events", "run.jsonl", url=server.url)
    assert server.targets == ["/a1", "/a2", "/between", "/b", "/taken",
                              "/undo/b", "/undo/a2", "/undo/a1"]
    assert list(result.states)[-3:] == ["b:undo-1", "a:undo-2", "a:undo-1"]
    assert vero("report", "run.jsonl").stdout == result.stdout


@pytest.mark.parametrize("second, expected", [
    (make("b", "status == 200 and body.id == 'other'"), ["b", "a"]),
    (make("taken"), ["a"]),
    (make("b", when="false"), ["a"]),
    (step("/b", "body.id == 'other'", undo=[step("/undo/by-name")]), ["by-name", "a"]),
    (step("/taken", undo=[step("/undo/by-name")]), ["a"]),
])
def test_it_runs_if_the_assertions_on_the_status_held(vero, server, second, expected):
    vero.run(plan(task("t", make("a"), second)), url=server.url)
    assert undone(server) == expected


def test_a_missing_result_is_reported_and_no_older_one_stands_in(vero, server):
    result = vero.run(plan(task("t", step("/theirs", results={"id": "body.id"}), make("bare"))),
                      url=server.url)
    assert (undone(server), result.states["t:undo-2"]) == ([], "errored")
    assert "results.id: it was never captured" in result.stdout


@pytest.mark.parametrize("flags", [[], ["--fail-fast"]])
def test_one_that_fails_fails_the_run_and_the_others_still_run(vero, server, flags):
    result = vero.run(plan(task("t", make("a"), make("stuck"))), *flags, url=server.url)
    assert (result.status, undone(server)) == (1, ["stuck", "a"])
    assert result.states == {"t": "passed", "t:undo-2": "failed", "t:undo-1": "passed"}


def test_in_flows_on_calls_and_in_rows(vero, server):
    flows = {"make": {"params": {"n": None}, "steps": [
                 make("{{ params.n }}", undo=[{"call": "drop", "with": {
                     "path": "{{ results.id }}-{{ params.n }}"}}])]},
             "drop": {"params": {"path": None}, "steps": [step("/undo/{{ params.path }}")]}}
    calling = {"call": "make", "with": {"n": "{{ row }}"}, "undo": [step("/undo/{{ row }}")]}
    result = vero.run({"flows": flows} | plan(task("t", calling, each=["x", "y"]),
                                              task("user", make("u"), needs="t")), url=server.url)
    order = undone(server)
    assert (result.status, order[0]) == (0, "u")
    assert [[it for it in order if row in it] for row in "xy"] == [["x", "x-x"], ["y", "y-y"]]
    assert "t[2]:undo-1.1" in result.states


def test_it_has_the_task_s_cookies_and_defaults_and_the_login_is_undone_last(vero, server):
    server.reply = lambda request: Response(json={"id": request.path[1:]},
                                            headers=[("Set-Cookie", "a=b")])
    vero.run({"defaults": {"headers": {"X-Of": "{{ tasks.login.results.id }}"}}} |
             plan(task("login", make("login")), task("t", make("a"), cookies=True)), url=server.url)
    assert undone(server) == ["a", "login"]
    assert (server.requests[2].header("Cookie"), server.requests[2].header("X-Of")) == \
        ("a=b", "login")


SUITE = plan(task("a", make("a")), task("use1", needs="a"), task("use2", needs="a"),
             task("b", make("b")), task("rows", make("r{{ row }}"), each=[1, 2]))


@pytest.mark.parametrize("name, sent", [("use1", ["/a", "/use1", "/undo/a"]),
                                        ("rows[2]", ["/r2", "/undo/r2"])])
def test_it_follows_its_task_into_a_selection(vero, server, name, sent):
    assert vero.run(SUITE, "--only", name, url=server.url).status == 0
    assert server.targets == sent


def test_a_task_its_dependants_and_its_undo_are_in_one_shard(vero, server):
    for part in "123":
        vero.run(SUITE, "--shard", f"{part}/3", "--events", f"{part}.jsonl", url=server.url)
    assert sorted(undone(server)) == ["a", "b", "r1", "r2"]
    assert server.targets.index("/undo/a") > max(map(server.targets.index, ["/use1", "/use2"]))
    merged = vero("report", "1.jsonl", "2.jsonl", "3.jsonl")
    assert (merged.status, len(merged.states)) == (0, 10)


def test_failed_takes_the_task_of_an_undo_that_failed(vero, server):
    vero.run(plan(task("t", make("stuck")), task("other")), "--events", "run.jsonl", url=server.url)
    vero("run", "plan.yaml", "--failed", "run.jsonl")
    assert server.targets[3:] == ["/stuck", "/undo/stuck"]


def late_once_the_stall_is_dropped(path):
    dropped = threading.Event()

    def answer(request):
        if request.path == "/stall":
            request.socket.recv(1)
            dropped.set()
            return CLOSE
        if request.path == path:
            dropped.wait(20)
        return reply(request)
    return answer


def test_a_signal_lets_a_create_finish_and_undoes_it(vero, server):
    server.reply = late_once_the_stall_is_dropped("/b")
    running = vero.start("run", vero.write("plan.yaml", {"flows": {"f": {"steps": [make("b")]}}} |
                         plan(task("stall"), task("t", make("a"), {"call": "f"}, make("c"))),
                         url=server.url), "--jobs", 2)
    server.wait_for(3)
    running.signal(signal.SIGINT)
    assert (running.wait().status, undone(server)) == (130, ["b", "a"])
    assert "/c" not in server.targets


@pytest.mark.parametrize("is_undo", [True, False])
def test_a_clean_up_with_nothing_to_remove_brings_no_task_into_a_rerun(vero, server, is_undo):
    def tasks(path, when="false"):
        maybe = make("b") if is_undo else step("/b", results={"id": "status"})
        tidy = task("tidy", step("/undo/b?id={{ tasks.a.results.id }}"), always=True)
        return [task("a", make("a"), maybe | {"when": when}), task("other", step(path)),
                *([] if is_undo else [tidy])]
    run = Watching(vero, server, tasks("/other"))
    assert sorted(run.settle()) == ["/a", "/other", "/undo/a"]
    assert run.save(*tasks("/anew")) == ["/anew"]
    assert sorted(path.split("?")[0] for path in run.save(*tasks("/anew", "true"))) == \
        ["/a", "/b", "/undo/a", "/undo/b"]


def test_watch_makes_again_what_was_undone(vero, server):
    run = Watching(vero, server, [task("a", make("a")), task("use", needs="a")])
    assert run.settle() == ["/a", "/use", "/undo/a"]
    assert run.save(task("a", make("a")), task("use", step("/anew"), needs="a")) == \
        ["/a", "/anew", "/undo/a"]


def create(url, undo):
    return {"http": {"method": "POST", "url": url}, "assert": ["status == 200"],
            "results": {"id": "body.id"}, "undo": [step(undo)]}


@pytest.mark.parametrize("silence, timeout", [(CLOSE, "30s"), (STALL, "500ms")])
def test_a_write_with_no_answer_is_undone_or_said_to_be_left(vero, server, silence, timeout):
    server.reply = lambda request: silence if request.method == "POST" else reply(request)
    result = vero.run(plan(*(
        task(name, create("$url/make", f"/undo/{undo}") | {"timeout": timeout})
        for name, undo in [("named", "by-name"), ("numbered", "{{ results.id }}")])),
        url=server.url)
    assert undone(server) == ["by-name"] and result.states["numbered:undo-1"] == "errored"
    assert "what the step made may be left on the server" in result.stdout


def test_a_write_that_reached_no_server_is_not_undone(vero, server, refusing_url):
    result = vero.run(plan(task("t", create(refusing_url, "/undo/by-name"))), url=server.url)
    assert result.states == {"t": "errored", "t:undo-1": "skipped"}


def test_a_save_lets_a_create_finish_and_undoes_it_before_the_next(vero, server):
    server.reply = late_once_the_stall_is_dropped("/old")
    run = Watching(vero, server, [task("stall"), task("t", make("old"))])
    server.wait_for(2)
    assert run.save(task("t", make("new")))[2:] == ["/undo/old", "/new", "/undo/new"]
