"""A channel that ends with an error fails its task, whether or not a step is reading it."""

import shutil
import threading
from contextlib import closing

import pytest

from grpc_servers import PROTOS, Lab
from plans import plan, step, task
from runner import until
from scripted import CLOSE, PATIENCE, STALL, Response
from websocket_server import WebSocketServer

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\na\n\r\n2\r\nb\n\r\n"
LAST_CHUNK = b"0\r\n\r\n"
STREAM = step("/stream", open="it")
# The server answers this only once the channel has ended.
AFTER = step("/after")


def receive(*assertions, **keys):
    asserts = {"assert": list(assertions)} if assertions else {}
    return {"receive": {"from": "it", **keys}, **asserts}


def answer_after(ended):
    return lambda request: Response(200 if ended.wait(PATIENCE) else 500)


@pytest.fixture
def stream(vero, server):
    """Runs the steps after opening an HTTP stream of two lines, which `ending` ends."""
    def run(ending, *steps, flags=(), **keys):
        def after(request):
            until(lambda: server.open_connections == 1)
            return Response()
        server.reply = {"/stream": [CHUNKED, *ending], "/after": after}
        return vero.run(plan(task("a", STREAM, *steps)) | keys, *flags, url=server.url)
    return run


@pytest.fixture
def websocket(vero, server):
    """The same for a WebSocket that sends one message, and closes with `code` or else drops."""
    def run(code, *steps):
        ended = threading.Event()

        async def handler(connection):
            await connection.send("a")
            if code:
                await connection.close(code, "why")
            else:
                connection.transport.close()
                await connection.wait_closed()
            ended.set()

        server.reply = answer_after(ended)
        with closing(WebSocketServer(handler)) as peer:
            opening = {"websocket": {"url": peer.url}, "open": "it"}
            return vero.run(plan(task("a", opening, *steps)), url=server.url)
    return run


@pytest.mark.parametrize("last", [[], [{"sleep": "1ms", "when": "false"}], [{"call": "pause"}]],
                         ids=["request", "skipped", "flow"])
def test_a_stream_that_breaks_off_errors_the_last_step(vero, stream, last):
    result = stream([CLOSE], receive('text == "a"'), AFTER, *last, flags=["--events", "log"],
                    flows={"pause": {"steps": [{"sleep": "1ms"}]}})
    assert (result.status, result.states) == (1, {"a": "errored"})
    assert f"a › step {3 + len(last)}" in result.stdout
    assert "the channel it ended with an error, and no step read that: " in result.stdout
    assert vero("report", "log").stdout == result.stdout


def test_a_stream_that_ends_in_order_needs_no_reader(stream):
    assert stream([LAST_CHUNK, CLOSE], AFTER).states == {"a": "passed"}


@pytest.mark.parametrize("code, words", [
    (1000, None), (1011, "code 1011 (internal error): why"), (None, "dropped the connection")])
def test_a_websocket_must_close_normally(websocket, code, words):
    result = websocket(code, receive('text == "a"'), AFTER)
    assert result.states == {"a": "errored" if words else "passed"}
    assert not words or words in result.lines("error")[0]


@pytest.mark.parametrize("code, end, state", [
    (1008, 1008, "passed"), (1000, "normal", "passed"), (None, "dropped", "passed"),
    (1011, 1008, "failed"), (1011, "normal", "failed"), (1000, "dropped", "failed")])
def test_end_says_how_a_websocket_must_close(websocket, code, end, state):
    assert websocket(code, receive("messages count 1", end=end), AFTER).states == {"a": state}


@pytest.mark.parametrize("ending, end, state", [
    ([LAST_CHUNK], "normal", "passed"), ([CLOSE], "dropped", "passed"),
    ([CLOSE], "normal", "failed")])
def test_end_takes_all_that_a_stream_has_left(stream, ending, end, state):
    result = stream(ending, receive('messages map (it.text) == ["a", "b"]', end=end))
    assert (result.states, result.stderr) == ({"a": state}, "")


def test_end_fails_on_a_stream_that_stays_open(stream):
    result = stream([STALL], receive(end="normal") | {"timeout": "50ms"})
    assert (result.states, result.stderr) == ({"a": "failed"}, "")
    assert "timed out before the channel ended" in result.stdout


@pytest.mark.parametrize("opening, keys, words", [
    (STREAM, {"end": 1008}, "only a WebSocket has close codes"),
    (STREAM, {"end": True}, "write normal, dropped, or a WebSocket close code"),
    (STREAM, {"end": "normal", "count": 2}, "only one of count, for and end"),
    ({"listen": {}, "open": "it"}, {"end": "normal"}, "what listen opens never ends"),
])
def test_an_end_that_cannot_come_is_a_load_error(vero, opening, keys, words):
    result = vero.check(plan(task("a", opening, receive(**keys))), url="http://127.0.0.1")
    assert result.status == 2 and words in result.stderr


class WatchedLab(Lab):
    def __init__(self):
        self.ended = threading.Event()
        super().__init__()

    def _count(self, order, context):
        context.add_callback(self.ended.set)
        return super()._count(order, context)


def grpc(url, method, **json):
    return {"grpc": {"url": url, "method": f"lab.Lab/{method}", "proto": "lab.proto", "json": json}}


@pytest.mark.parametrize("code, last, state", [
    (0, [], "passed"), (13, [], "errored"),
    (13, [{"grpcEnd": "it", "assert": 'code == "INTERNAL"'}], "passed")])
def test_a_grpc_error_must_be_read(vero, server, tmp_path, code, last, state):
    shutil.copytree(PROTOS, tmp_path, dirs_exist_ok=True)
    with closing(WatchedLab()) as lab:
        server.reply = answer_after(lab.ended)
        result = vero.run(plan(task(
            "a", grpc(lab.url, "Count", number=1, code=code, text="disk") | {"open": "it"},
            receive("body.number == 1"), AFTER, grpc(lab.url, "Do"), *last)), url=server.url)
    assert result.states == {"a": state}
    assert ("ended the call with INTERNAL: disk" in result.stdout) == (state == "errored")


@pytest.mark.parametrize("in_flow", [False, True])
def test_a_grpc_stream_that_no_step_reads_is_a_load_error(vero, in_flow):
    steps = [{"grpc": {"url": "http://127.0.0.1:1", "method": "lab.Lab/Sum"}, "open": "it"},
             {"send": {"to": "it", "json": {}}}]
    flows = {"flows": {"upload": {"steps": steps}}} if in_flow else {}
    first = [{"call": "upload"}] if in_flow else steps
    result = vero.check(plan(task("a", *first)) | flows)
    assert result.status == 2
    assert 'tasks.a.steps[0]: no later step reads the stream "it"' in result.stderr
    assert vero.check(plan(task("a", *first, {"grpcEnd": "it"})) | flows).status == 0
