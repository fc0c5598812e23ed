"""Logins beside the other features: undo, shards, messages and scratch requests."""

import json
from contextlib import closing

import pytest

import plans
from runner import until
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
