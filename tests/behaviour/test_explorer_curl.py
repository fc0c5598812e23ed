"""The curl command that `y c` copies sends the bytes that vero sent."""

import os
import re
import subprocess

import pytest

from plans import plan, task

HOSTILE = "it's \"$(touch made)\" `touch made` \\n %s !! é"
REQUESTS = {
    "get": {},
    "head": {"method": "HEAD"},
    "delete": {"method": "DELETE"},
    "empty-post": {"method": "POST"},
    "get-with-body": {"method": "GET", "body": "a"},
    "dots-and-brackets": {"url": "$url/a/../b/./c?a[]={1,2}&b=[1-3]"},
    "lower-case-escapes": {"url": "$url/a%2fb/../c?d=%2f"},
    "headers": {"headers": {"x-b": [2, 1], "Empty": "", "Accept": "", "X-Hostile": HOSTILE,
                            "X-Control": "a\tb\x1b[31m\u202e", "Host": "api.test"}},
    "no-defaults": {"headers": {"User-Agent": None, "Accept-Encoding": None}},
    "own-expect": {"method": "PUT", "body": "a", "headers": {"Expect": "100-continue"}},
    "json": {"method": "POST", "json": {"text": HOSTILE}},
    "form": {"method": "PATCH", "form": {"a": "b c&d"}},
    "at-sign": {"method": "POST", "body": "@data.bin"},
    "lines": {"method": "POST", "body": f"-v\r\n\x001\x1b{HOSTILE}\n\n"},
    "long": {"method": "POST", "body": "x" * (1100 << 10)},
    "file": {"method": "PUT", "bodyFile": "data.bin"},
    "empty-file": {"method": "PUT", "bodyFile": "empty"},
    "multipart": {"method": "POST", "multipart": {
        "fields": {"note": HOSTILE}, "files": {"a": "data.bin", "b": "it's; empty"}}},
    "fields-only": {"method": "POST", "multipart": {"fields": {"a": "1"}}},
}


def sending(name, http):
    return task(name, {"http": {"url": "$url/x"} | http, "assert": ["status == 200"]})


def run_in(shell, command, folder, variables=()):
    environment = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH")
                   if name in os.environ}
    environment.update(variables)
    subprocess.run([shell], input=command, cwd=folder, env=environment | {"CURL_HOME": folder},
                   check=True, capture_output=True, timeout=20)


def test_each_kind_of_request_is_sent_again_byte_for_byte(terminal, vero, server):
    vero.write("-plans/data.bin", b"\0\xff\r\n\n")
    vero.write("-plans/empty", b"")
    vero.write("-plans/it's; empty", b"")
    vero.write("-plans/p.yaml", plan(*map(sending, REQUESTS, REQUESTS.values())), url=server.url)
    term = terminal("run", "--jobs", 1, "--", "-plans/p.yaml")
    term.wait_for(f"{len(REQUESTS)} passed")
    assert len(server.requests) == len(REQUESTS)
    for name, sent in zip(REQUESTS, list(server.requests)):
        command = term.copy("y", "c", "j")
        assert not re.search(r"[\0-\x1f\x7f\u202e]", command.decode()), name
        for shell in ("sh", "bash"):
            before = len(server.requests)
            run_in(shell, command, vero.folder)
            assert [request.raw for request in server.requests[before:]] == [sent.raw], name
    assert not (vero.folder / "made").exists()


def test_bytes_that_are_not_utf8_are_sent_again(explore, vero, server):
    server.reply = {"/bytes": b"HTTP/1.1 200 OK\r\nX: a\xff\xc3\r\nContent-Length: 0\r\n\r\n",
                    "/x": b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"}
    term = explore(plan(task(
        "echo",
        {"http": {"url": "$url/bytes"}, "assert": ["status == 200"], "results": {"x": "headers.x"}},
        {"http": {"method": "PUT", "url": "$url/x", "headers": {"X": "{{ results.x }}"},
                  "body": "{{ results.x }}"}, "assert": ["status == 200"]})), url=server.url)
    term.wait_for("1 passed")
    run_in("sh", term.copy("y", "c"), vero.folder)
    assert server.requests[1].body == b"a\xff\xc3"
    assert server.requests[2].raw == server.requests[1].raw


@pytest.mark.parametrize("keys", [[], ["S"]])
def test_a_usual_command_is_readable_and_holds_no_secret(explore, server, keys):
    http = {"method": "POST", "url": "$url/orders?token=query-secret",
            "headers": {"Authorization": "Bearer header-secret"},
            "json": {"sku": "A", "password": "body-secret"}}
    term = explore(plan(sending("order", http)), url=server.url)
    term.wait_for("1 passed")
    assert term.copy(*keys, "y", "c").decode() == (
        f"curl '{server.url}/orders?token='\"$TOKEN\" -H Accept: -H 'Accept-Encoding: gzip' "
        "-H 'Authorization: Bearer '\"$TOKEN_2\" -H 'Content-Type: application/json' "
        """-H 'User-Agent: vero' --compressed """
        """--data-raw '{"sku":"A","password":"'"$PASSWORD"'"}'""")
    term.wait_for("Copied the request as curl", "set TOKEN, TOKEN_2, PASSWORD")


def test_a_command_runs_with_the_variables_that_hold_its_secrets(explore, vero, server):
    secrets = {"SHOP_KEY": "it's $(a) key", "SHOP_PASSWORD": "hunter2 hunter2"}
    http = {"method": "POST", "body": "a\n{{ env.key }}\n", "headers": {"X-K": "{{ env.key }}"},
            "auth": {"basic": {"user": "ada", "password": "{{ env.pw }}"}}}
    env = {"key": {"secretRef": "SHOP_KEY"}, "pw": {"secretRef": "SHOP_PASSWORD"}}
    term = explore(plan(sending("t", http)) | {"env": env}, url=server.url, env=secrets)
    term.wait_for("1 passed")
    command = term.copy("y", "c")
    assert b"hunter2" not in command and b"$(a)" not in command
    run_in("sh", command, vero.folder, secrets)
    sent, again = (sorted(request.raw.splitlines()) for request in server.requests)
    assert again == sent


def test_a_command_from_a_log_has_variables_for_its_markers(terminal, vero, server):
    http = {"url": "$url/x?token=query-secret", "headers": {"X-Api-Key": "header-secret"}}
    vero.run(plan(sending("t", http)), "--events", "run.jsonl", url=server.url)
    term = terminal("open", "run.jsonl")
    term.wait_for("1 passed")
    command = term.copy("y", "c")
    run_in("sh", command, vero.folder, {"TOKEN": "query-secret", "X_API_KEY": "header-secret"})
    assert server.requests[1].raw == server.requests[0].raw
