"""Logins beside the other features: undo, shards, messages and scratch requests."""

import json
from contextlib import closing

import pytest

import plans
from runner import until
from scripted import Response
from test_logins import BEARER, Provider, get, login, suite, token, user
from test_watch import Watching
from websocket_server import WebSocketServer

OWN = {"auth": {"bearer": "{{ results.token }}"}}


@pytest.fixture
def provider(server):
    return Provider(server)


def paths(server):
    return [request.path for request in server.requests]


def signing_in(**keys):
    return login()["steps"][0] | keys


def with_logout():
    return user("login", signing_in(undo=[get("/out", OWN)]))


@pytest.mark.parametrize("in_flow", [False, True])
def test_a_renewal_leaves_out_what_has_an_undo(vero, server, provider, in_flow):
    provider.routes["/form"] = lambda _: Response(headers={"Set-Cookie": "csrf=c1; Path=/"})
    name = "{{ params.name }}" if in_flow else "{{ results.name }}"
    enter = signing_in(undo=[get("/out", OWN)])
    enter["http"]["body"] = name + " {{ results.id }}"
    steps = [get("/form", results={"name": "uuid()"}),
             get("/sign-up", {"query": {"name": name}}, results={"id": "uuid()"},
                 undo=[get("/leave", {"query": {"id": "{{ results.id }}"}})]),
             enter,
             get("/project", OWN, results={"project": "7"}, undo=[get("/drop", OWN)]),
             get("/fill", OWN)]
    flows = {"join": {"params": {"name": "{{ uuid() }}"}, "steps": steps}} if in_flow else {}
    called = {"call": "join", "results": {"token": "flow.token", "project": "flow.project"}}
    plan = suite(server, user("login", *([called] if in_flow else steps), cookies=True),
                 user("me", get("/me/{{ tasks.login.results.project }}")), flows=flows)
    assert vero.run(plan).status == 0
    assert paths(server) == ["/form", "/sign-up", "/oauth/token", "/project", "/fill",
                             "/oauth/token", "/me/7", "/drop", "/out", "/leave"]
    first, second = server.requests[2], server.requests[5]
    assert first.body == second.body and second.header("Cookie") == "csrf=c1"
    assert first.body.split()[1] in server.requests[-1].raw
    assert provider.used("/me/7") + provider.used("/drop") + provider.used("/out") == [2, 2, 2]


def test_a_flow_that_makes_something_is_left_out_as_a_whole(vero, server, provider):
    made = get("/make", {"auth": {"bearer": "{{ params.token }}"}},
               undo=[get("/remove", {"auth": {"bearer": "{{ params.token }}"}})])
    flows = {"make": {"params": {"token": None}, "steps": [get("/before"), made, get("/after")]}}
    task = user("login", signing_in(), {"call": "make", "with": {"token": "{{ results.token }}"}})
    assert vero.run(suite(server, task, user("me"), flows=flows)).status == 0
    assert paths(server) == ["/oauth/token", "/before", "/make", "/after", "/oauth/token", "/me",
                             "/remove"]
    assert provider.used("/remove") == [2]


def test_each_shard_logs_in_and_out_by_itself(vero, server, provider):
    provider.lifetimes = [3600]
    users = [user(name, get(f"/{name}", undo=[get(f"/un{name}")])) for name in "ab"]
    plan = suite(server, with_logout(), *users)
    for part in 1, 2:
        assert vero.run(plan, "--shard", f"{part}/2", "--events", f"{part}.jsonl").status == 0
    assert paths(server) == ["/oauth/token", "/a", "/una", "/out",
                             "/oauth/token", "/b", "/unb", "/out"]
    assert provider.used("/out") == [1, 2]
    merged = vero("report", "1.jsonl", "2.jsonl")
    assert merged.status == 0 and "6 tasks: 6 passed" in merged.stdout


def test_a_message_gets_a_token_that_is_renewed(vero, server, provider):
    with closing(WebSocketServer()) as echo:
        chat = user("chat", {"websocket": {"url": echo.url, "auth": None}, "open": "c"},
                    {"send": {"to": "c", "body": BEARER["bearer"]}},
                    {"receive": {"from": "c"}, "assert": f'text == "{token(2)}"'})
        result = vero.run(suite(server, login(), chat))
    assert (result.status, result.lines("renewed")) == (0, ["login (1 time)"])


def send_scratch(term, *keys):
    term.press(*keys, "o")
    term.wait_for("Scratch", "GET /me")
    term.press("Enter")
    term.wait_for("200 OK", "renewal")


def test_a_scratch_request_renews_a_login_for_the_run_too(explore, server, provider, tmp_path):
    provider.lifetimes = [0.000001, 0.000001, 3600]
    task = login()
    task["steps"][0]["http"]["body"] = '{{ default(tasks.login.results.refresh, "none") }}'
    task["steps"][0]["results"]["refresh"] = "body.refresh_token"
    me = user("me", get("/me", {"query": {"t": BEARER["bearer"]}, "auth": None}))
    term = explore(suite(server, task, me), "--events", "log", size=(120, 40))
    term.wait_for("2 passed")
    send_scratch(term, "G")
    term.press("Escape")
    term.wait_for("2 passed")
    term.press("r")
    until(lambda: len(provider.used("/me")) == 3)
    assert term.quit() == 0
    assert provider.used("/me") == [2, 3, 3]
    assert [request.body for request in server.requests if request.method == "POST"] == [
        b"none", b"refresh-number-1", b"refresh-number-2"]
    log = (tmp_path / "log").read_text()
    assert "token-number" not in log + term.output.decode()
    assert json.loads(log.splitlines()[-1])["requests"] == 2


def test_a_scratch_request_after_the_logout_logs_in_again(explore, server, provider):
    provider.lifetimes = [3600]
    term = explore(suite(server, with_logout(), user("me")), size=(120, 40))
    term.wait_for("3 passed")
    term.click_on(" me ")
    send_scratch(term)
    assert (provider.used("/out"), provider.used("/me")) == ([1], [1, 2])


def test_a_save_after_the_logout_logs_in_again_and_leaves_other_tasks_alone(vero, server, provider):
    def tasks(path):
        enter = signing_in(undo=[plans.step("/out")], http={"url": "$url/oauth/token"})
        return [user("login", enter), user("a", plans.step(path), needs=["login"]),
                user("b", plans.step("/b"), needs=["login"])]
    provider.lifetimes = [3600]
    run = Watching(vero, server, tasks("/a"))
    assert sorted(run.settle()) == ["/a", "/b", "/oauth/token", "/out"]
    assert run.save(*tasks("/changed")) == ["/oauth/token", "/changed", "/out"]


def test_a_rerun_goes_on_from_the_last_refresh_token(explore, vero, server, provider):
    def rotating(first):
        step = signing_in(results={"token": "body.access_token", "refresh": "body.refresh_token"})
        step["http"]["body"] = f'{{{{ default(tasks.login.results.refresh, "{first}") }}}}'
        return suite(server, user("login", step), user("me"))
    term = explore(rotating("first"))
    for uses, first in enumerate(["first", "first", "edited"], 1):
        until(lambda: len(provider.used("/me")) == uses)
        vero.write("plan.yaml", rotating(first))
        term.press("R")
    until(lambda: len(provider.used("/me")) == 4)
    assert [request.body for request in server.requests if request.method == "POST"] == [
        b"first", b"refresh-number-1", b"refresh-number-2", b"refresh-number-3", b"edited"]
