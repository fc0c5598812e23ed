"""A server that hangs up, lies or sends garbage errors its own task, in words."""

import pytest

from plans import plan, step, task
from scripted import CLOSE, RESET, Response, drip

OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
NOT_HTTP = "the server's answer is not HTTP; check the URL's port and scheme"
BAD_HEADER = "the response has a malformed header line"
BAD_LENGTH = "the response's Content-Length is not one valid number"
TOO_LARGE = "the response's headers are over the limit of 256 KiB"


def padding(kibibytes):
    return (b"X-Pad: " + b"x" * 1015 + b"\r\n") * kibibytes


BROKEN = {
    "close": (CLOSE, "the server closed the connection before answering"),
    "reset": (RESET, "the server reset the connection before answering"),
    "only-interim": ([b"HTTP/1.1 103 Early Hints\r\n\r\n", CLOSE],
                     "the server closed the connection before answering"),
    "half-a-head": ([OK + b"X-A: 1\r\n", CLOSE],
                    "the server closed the connection in the middle of the headers"),
    "short-body": ([OK + b"Content-Length: 10\r\n\r\nhalf", CLOSE],
                   "the body is shorter than its Content-Length: the server closed the connection "
                   "after 4 of 10 bytes"),
    "no-last-chunk": ([CHUNKED + b"4\r\nhalf\r\n", CLOSE],
                      "the server closed the connection before the last chunk, after 4 bytes"),
    "reset-without-length": ([OK + b"\r\nhalf", RESET], "the server reset the connection before "
                             "the end of the body, after 4 bytes"),
    "bad-chunk": (CHUNKED + b"zz\r\n", "the body's chunked encoding is malformed"),
    "ssh": (b"SSH-2.0-OpenSSH_9.2\r\n", NOT_HTTP),
    "binary": ([bytes(range(256)), CLOSE], NOT_HTTP),
    "no-status": (b"HTTP/1.1 abc\r\n\r\n", NOT_HTTP),
    "status-99": (b"HTTP/1.1 099 Low\r\n\r\n", NOT_HTTP),
    "version-7": (b"HTTP/7.0 200 OK\r\n\r\n", NOT_HTTP),
    "no-colon": (OK + b"nonsense\r\n\r\n", BAD_HEADER),
    "nul-in-header": (OK + b"X-A: a\0b\r\nContent-Length: 0\r\n\r\n", BAD_HEADER),
    "negative-length": (OK + b"Content-Length: -1\r\n\r\n", BAD_LENGTH),
    "huge-length": (OK + b"Content-Length: 99999999999999999999\r\n\r\n", BAD_LENGTH),
    "two-lengths": (OK + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", BAD_LENGTH),
    "many-headers": (OK + padding(257) + b"\r\n", TOO_LARGE),
    "many-interims": ((b"HTTP/1.1 103 Early Hints\r\n" + padding(1) + b"\r\n") * 300, TOO_LARGE),
    "long-header": (OK + b"X-A: " + b"x" * 110_000 + b"\r\n\r\n",
                    "the response's headers are over a limit: 100 KiB for one line, 256 KiB or "
                    "5000 lines in all"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_answer_errors_its_own_task(vero, server, name):
    reply, words = BROKEN[name]
    server.reply = {"/broken": reply, "/sound": Response()}
    result = vero.run(plan(task("broken"), task("sound")), "--jobs", 1, "--timeout", "5s",
                      url=server.url)
    assert result.lines("error") == [words]
    assert (result.status, result.states) == (1, {"broken": "errored", "sound": "passed"})
    assert server.targets == ["/broken", "/sound"]


UNUSUAL = {
    "interim": (b"HTTP/1.1 103 Early Hints\r\nX-A: early\r\n\r\n" + bytes(Response(body="hi")),
                'headers["X-A"] == nil'),
    "folded": (OK + b"X-A: one\r\n two\r\nContent-Length: 2\r\n\r\nhi",
               'headers["X-A"] == "one two"'),
    "trailer": (CHUNKED + b"2\r\nhi\r\n0\r\nX-A: late\r\n\r\n", 'headers["X-A"] == nil'),
    "bare-line-feeds": (b"HTTP/1.1 200 OK\nX-A: 1\nContent-Length: 2\n\nhi",
                        'headers["X-A"] == "1"'),
    "ended-by-close": ([b"HTTP/1.0 200 OK\r\n\r\nhi", CLOSE], 'proto == "HTTP/1.0"'),
    "dripped": (drip(Response(body="hi"), 0.001), 'proto == "HTTP/1.1"'),
    "large-headers": (OK + padding(255) + b"Content-Length: 2\r\n\r\nhi", "status == 200"),
}


@pytest.mark.parametrize("name", UNUSUAL)
def test_an_unusual_answer_is_read(vero, server, name):
    server.reply, assertion = UNUSUAL[name]
    checks = step("/", "status == 200", 'body == "hi"', assertion)
    assert vero.run(plan(task("a", checks)), url=server.url).status == 0


def test_a_short_body_is_shown_with_its_status_and_headers(vero, server):
    server.reply = BROKEN["short-body"][0]
    result = vero.run(plan(task("a")), url=server.url)
    assert "HTTP/1.1 200 OK" in result.stdout
    assert result.lines("<") == ["content-length: 10", "half"]


def test_an_endless_body_stops_at_the_cap(vero, server):
    server.reply = [CHUNKED, iter(lambda: b"10000\r\n" + b"x" * 65536 + b"\r\n", None)]
    cut = step("/", "truncated", "len(body) == 8388608")
    assert vero.run(plan(task("a", cut)), url=server.url).status == 0


def test_a_closed_port_is_named(vero, refusing_url):
    assert vero.run(plan(task("a")), url=refusing_url).lines("error") == [
        "connection refused: nothing is listening at 127.0.0.1:PPPPP"]
