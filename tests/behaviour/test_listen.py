"""The listen step, with curl and raw sockets as its clients."""

import socket
import subprocess
from urllib.parse import urlsplit

import pytest

from plans import plan, task
from scripted import Response


@pytest.fixture
def hook(vero, server):
    """Runs a plan that tells `server` its URL. That calls `client` with it before it answers."""
    def run(client, *steps, listen=(), flags=(), **keys):
        def handler(request):
            client(request.header("X-Notify"))
            return Response()
        server.reply = handler
        opening = {"listen": dict(listen), "open": "hooks", "results": {"url": "url"}, **keys}
        trigger = {"http": {"url": server.url, "headers": {"X-Notify": "{{ results.url }}"}},
                   "assert": "status == 200"}
        return vero.run(plan(task("a", opening, trigger, *steps)), *flags)
    return run


def receive(*assertions, timeout="20s", **keys):
    return {"receive": {"from": "hooks", **keys}, "timeout": timeout,
            "assert": list(assertions or ['method != ""'])}


def curl(*arguments, given=b""):
    return subprocess.run(["curl", "-si", "--noproxy", "*", *arguments], input=given,
                          capture_output=True, timeout=20).stdout.decode()


def connect(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=20)


def test_a_request_is_a_message_and_gets_an_empty_200(hook):
    answers = []
    result = hook(lambda url: answers.append(curl(
        f"{url}/hooks/paid?id=7&tag=a%20b&tag=c", "-H", "X-Event: paid", "-H",
        "Transfer-Encoding: chunked", "-d", '{"total":12.50}')),
        receive('method == "POST"', 'path == "/hooks/paid"', 'query.id == "7"',
                'query.tag == ["a b", "c"]', 'headers.x-event == "paid"', "body.total == 12.5"))
    assert (result.status, result.stderr) == (0, "")
    assert answers[0].startswith("HTTP/1.1 200 OK\r\n")
    assert answers[0].endswith("Content-Length: 0\r\n\r\n")


@pytest.mark.parametrize("reply, ending", [
    ({"json": {"n": "{{ 1 + 1 }}"}},
     'Content-Type: application/json\r\nContent-Length: 7\r\n\r\n{"n":2}'),
    ({"body": "ok"}, "Content-Length: 2\r\n\r\nok"),
])
def test_a_reply_is_what_the_plan_says(hook, reply, ending):
    answers = []
    result = hook(lambda url: answers.append(curl(url)), receive(),
                  listen={"reply": {"status": 503, "headers": {"Retry-After": "1"}, **reply}})
    assert result.status == 0
    assert answers[0].startswith("HTTP/1.1 503 ")
    assert answers[0].endswith(f"Retry-After: 1\r\n{ending}")


def test_the_reply_leaves_although_the_task_ends_with_the_request(hook):
    clients = []

    def client(url):
        clients.append(subprocess.Popen(["curl", "-s", url], stdout=subprocess.PIPE))
    assert hook(client, receive(), listen={"reply": {"body": "thanks"}}).status == 0
    assert clients[0].communicate(timeout=20)[0] == b"thanks"


def test_a_flood_loses_none_and_keeps_their_order(hook):
    result = hook(lambda url: curl(f"{url}/[1-2000]"),
                  receive("messages count 2000", 'messages[0].path == "/1"',
                          'messages[1999].path == "/2000"', count=2000))
    assert result.status == 0


def test_a_client_that_stalls_holds_up_no_other(hook):
    stalled = []

    def client(url):
        stalled.append(connect(url))
        stalled[0].sendall(b"POST /slow HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nab")
        curl(f"{url}/quick")
    assert hook(client, receive('path == "/quick"')).status == 0
    stalled[0].close()


@pytest.mark.parametrize("sent, words", [
    (b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nab", "broke off or was malformed"),
    (b"GET / HTTP/1.1\r\nHo", "a request's headers broke off"),
    (b"GET / HTTP/1.1\r\nHost a\r\n\r\n", "a request's headers broke off, were malformed"),
])
def test_a_request_that_is_lost_does_not_pass_for_none(hook, sent, words):
    def client(url):
        with connect(url) as connection:
            connection.sendall(sent)
            connection.shutdown(socket.SHUT_WR)
            connection.makefile("rb").read()
    result = hook(client, receive("messages count 0", **{"for": "10s"}))
    assert result.states == {"a": "errored"}
    assert words in result.stdout


@pytest.mark.parametrize("size, state, status", [(1 << 20, "passed", 200),
                                                 ((1 << 20) + 1, "errored", 503)])
def test_a_body_over_the_limit_errors(hook, size, state, status):
    answers = []
    result = hook(lambda url: answers.append(curl(url, "--data-binary", "@-", given=bytes(size))),
                  receive(f"len(bytes) == {size}"), maxBody="1MiB")
    assert result.states == {"a": state}
    assert f"HTTP/1.1 {status} " in answers[0]
    assert ("over the limit of 1 MiB; raise maxBody" in result.stdout) == (state == "errored")


def test_credentials_in_a_webhook_are_hidden(vero, hook):
    result = hook(lambda url: curl(f"{url}/in?token=secret-1-query&id=7", "-u", "a:secret-2-basic",
                                   "-b", "session=secret-3-cookie", "-H", "X-Api-Key: secret-4-key",
                                   "-d", '{"password":"secret-5-body"}'),
                  receive('query.token == "x"', 'headers.authorization == "x"', 'text == "x"'),
                  flags=["--events", "log.jsonl", "--verbose"])
    assert result.states == {"a": "failed"}
    assert "id=7" in result.stdout
    shown = result.stdout + (vero.folder / "log.jsonl").read_text()
    assert "secret-" not in shown and "YTpzZWNyZXQ" not in shown


def test_it_listens_on_loopback_alone_and_only_until_the_task_ends(vero, server):
    urls, open_at = [], []

    def is_open(url):
        with socket.socket() as probe:
            return probe.connect_ex((urlsplit(url).hostname, urlsplit(url).port)) == 0

    def handler(request):
        urls.append(request.header("X-Notify"))
        open_at.append([is_open(urls[0]), is_open(urls[0].replace(".1:", ".2:"))])
        return Response()
    server.reply = handler
    assert vero.run("""
        tasks:
          - name: a
            steps:
              - { listen: {}, open: hooks, results: { url: url } }
              - http: { url: $url, headers: { X-Notify: "{{ results.url }}" } }
                assert: [status == 200]
          - name: b
            needs: [a]
            steps: [{ http: { url: $url }, assert: [status == 200] }]
        """, url=server.url).status == 0
    assert open_at == [[True, False], [False, False]]


def test_it_binds_the_address_and_port_that_it_is_told(hook, server):
    # The server holds this port on 127.0.0.1, so no other test can be given it.
    result = hook(curl, receive(), listen={"address": "127.0.0.2", "port": server.port},
                  **{"assert": [f'url == "http://127.0.0.2:{server.port}"',
                                f"port == {server.port}"]})
    assert result.status == 0


def test_a_port_in_use_errors_at_each_attempt(hook, server):
    result = hook(curl, listen={"port": server.port, "reply": {"body": "ok"}},
                  retry={"on": "connect", "attempts": 2, "delay": "1ms"})
    assert result.states == {"a": "errored"}
    assert "cannot listen: the port is in use; choose another" in result.stdout


@pytest.mark.parametrize("listen, words", [
    ({"address": "localhost"}, "must be an IP address"),
    ({"port": 70000}, "must be a number from 1 to 65535"),
    ({"reply": {"status": 101}}, "must be a status from 200 to 599"),
    ({"reply": {"json": 1, "body": "a"}}, "a reply has one body"),
    ({"reply": {"status": 204, "body": "a"}}, "a reply with status 204 has no body"),
    ({"reply": {"headers": {"Content-Length": "1"}}}, "cannot be set by a plan"),
])
def test_a_load_error_names_its_cause(vero, listen, words):
    result = vero.check(plan(task("a", {"listen": listen, "open": "hooks"})))
    assert result.status == 2
    assert words in result.stderr
