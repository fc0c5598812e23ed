"""The websocket step, against the `websockets` library and against servers that misbehave."""

import base64
import hashlib
import itertools
import json
import signal
from contextlib import ExitStack, closing

import pytest

from plans import plan, step, task
from runner import until
from scripted import CLOSE, RESET, STALL, Response, drip, in_turn
from test_proxies import tunnel_to
from websocket_server import WebSocketServer, echo


@pytest.fixture
def sockets():
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(
            closing(WebSocketServer(*args, **options)))


@pytest.fixture(params=["plain", "tls"])
def converse(request, vero, sockets, certificates):
    """Runs steps after an `open` of a server with this handler, and gives the server too."""
    def run(handler, *steps, **keys):
        tls = {"ssl": certificates.server.context()} if request.param == "tls" else {}
        server = sockets(handler, **tls)
        return vero.run(chat(*steps, **keys), "--ca-cert", certificates.ca.cert,
                        url=server.url), server
    return run


def opening(websocket=(), **keys):
    return {"websocket": {"url": "$url/chat", **dict(websocket)}, "open": "chat", **keys}


def chat(*steps, **keys):
    return plan(task("a", opening(**keys), *steps))


def send(**keys):
    return {"send": {"to": "chat", **keys}}


def receive(*assertions, timeout="20s", **keys):
    return {"receive": {"from": "chat", **keys}, "timeout": timeout,
            "assert": list(assertions or ['text != ""'])}


ROUND_TRIP = send(body="hi"), receive('text == "hi"')


def accept(*frames, **changes):
    """A scripted 101, with the frames in the same packet."""
    def reply(request):
        digest = hashlib.sha1(request.header("Sec-WebSocket-Key").encode()
                              + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest()
        headers = {"Upgrade": "websocket", "Connection": "Upgrade",
                   "Sec_WebSocket_Accept": base64.b64encode(digest).decode(), **changes}
        lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        return b"HTTP/1.1 101 Switching Protocols\r\n" + lines.encode() + b"\r\n" + b"".join(frames)
    return reply


def test_text_json_and_binary_go_both_ways_and_the_task_closes_cleanly(vero, converse):
    vero.write("blob", b"\xff\x00\x01")
    seen = []

    async def handler(connection):
        async for message in connection:
            seen.append(message)
            await connection.send(message)
    result, server = converse(handler, send(json={"n": "{{ 1 + 1 }}"}), send(body="é"),
                              send(body=""), send(bodyFile="blob"), receive("body.n == 2"),
                              receive('text == "é"'), receive('text == ""'),
                              receive('base64(bytes) == "/wAB"'))
    assert (result.status, result.stderr, seen) == (0, "", ['{"n":2}', "é", "", b"\xff\x00\x01"])
    until(lambda: server.connections[0].close_code)
    assert server.connections[0].close_code == 1000


def test_a_message_larger_than_the_sockets_buffers_arrives_whole(vero, converse):
    vero.write("blob", content := bytes(range(256)) * 28000)
    result, _ = converse(echo, send(bodyFile="blob"),
                         receive(f'sha256(bytes) == "{hashlib.sha256(content).hexdigest()}"'))
    assert result.status == 0


def test_fragments_are_joined_and_a_ping_between_them_is_answered(converse):
    async def handler(connection):
        async def fragments():
            yield "one "
            await (await connection.ping(b"there?"))
            yield "two"
        await connection.send(fragments())
        await connection.wait_closed()
    assert converse(handler, receive('text == "one two"'))[0].status == 0


def test_a_close_shows_its_code_and_its_reason_as_text(converse):
    async def handler(connection):
        await connection.send("last")
        await connection.close(1008, "no \x1b[2J")
    result, _ = converse(handler, receive('text == "last"'), receive())
    assert result.states == {"a": "failed"}
    assert "step 3" in result.stdout
    assert "the server closed it with code 1008 (policy violation): no \\x1b[2J" in result.stdout


def test_end_sends_a_close_after_the_last_message(converse):
    seen = []

    async def handler(connection):
        seen.extend([message async for message in connection])
    result, _ = converse(handler, send(body="bye", end=True), receive())
    assert "the server closed it with code 1000 (normal)" in result.stdout
    until(lambda: seen == ["bye"])


def test_a_dropped_connection_is_code_1006(converse):
    async def handler(connection):
        await connection.recv()
        connection.transport.abort()
    result, _ = converse(handler, send(body="hi"), receive())
    assert result.states == {"a": "failed"}
    assert "dropped the connection, with no close frame (code 1006)" in result.stdout


def test_a_silent_server_fails_the_step_and_shows_what_came(converse):
    result, _ = converse(echo, send(body="other"), send(body="hi"),
                         receive(where='text == "hi"'),
                         receive(where='text == "x"', timeout="50ms"))
    assert result.states == {"a": "failed"}
    assert "other" in result.stdout


def test_a_message_over_the_limit_errors(converse):
    async def handler(connection):
        await connection.send([bytes(1 << 19)] * 2)
        await connection.send([bytes(1 << 19)] * 2 + [b"x"])
        await connection.wait_closed()
    result, _ = converse(handler, receive(where="len(bytes) != 1048576"), maxBody="1MiB")
    assert result.states == {"a": "errored"}
    assert "a message is over the limit of 1 MiB; raise maxBody" in result.stdout


def test_a_flood_ends_at_the_backlogs_limit(converse):
    async def handler(connection):
        while True:
            await connection.send(bytes(1 << 20))
    result, _ = converse(handler, receive(where="len(bytes) == 1"))
    assert result.states == {"a": "errored"}
    assert "passed the limit of 100,000 or 64 MiB" in result.stdout


def test_a_flood_of_pings_from_a_server_that_never_reads_keeps_the_deadline(vero, server):
    server.reply = [accept(), itertools.repeat((b"\x89\x7d" + bytes(125)) * 500)]
    assert vero.run(chat(receive(timeout="300ms")), url=server.url).states == {"a": "failed"}


def test_a_send_to_a_server_that_never_reads_keeps_the_deadline(vero, sockets):
    async def handler(connection):
        connection.transport.pause_reading()
        await connection.wait_closed()
    vero.write("blob", bytes(8 << 20))
    result = vero.run(chat(*[send(bodyFile="blob") | {"timeout": "300ms"}] * 8),
                      url=sockets(handler).url)
    assert result.status == 1
    assert "deadline exceeded" in result.stdout


def test_the_handshake_is_exactly_what_the_transcript_shows(vero, server):
    server.reply = [accept(b"\x81\x02hi", Sec_WebSocket_Protocol="b"), STALL]
    result = vero.run(chat(receive('text == "hi"'), websocket={
        "url": "ws://$address/a b?c=1", "headers": {"Origin": "http://app"},
        "auth": {"bearer": "secret-token-1"}, "protocols": ["a", "{{ 'b' }}"]},
        **{"assert": ["status == 101", 'headers.sec-websocket-protocol == "b"']}),
        "--verbose", address=server.address)
    key = server.requests[0].header("Sec-WebSocket-Key")
    assert server.requests[0].raw.decode() == (
        f"GET /a%20b?c=1 HTTP/1.1\r\nHost: {server.address}\r\nAccept-Encoding: gzip\r\n"
        "Authorization: Bearer secret-token-1\r\nConnection: Upgrade\r\nOrigin: http://app\r\n"
        f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Protocol: a, b\r\nSec-WebSocket-Version: 13\r\n"
        "Upgrade: websocket\r\nUser-Agent: vero\r\n\r\n")
    assert result.status == 0
    assert "GET ws://127.0.0.1:PPPPP/a%20b?c=1" in result.masked
    assert "secret-token-1" not in result.stdout


@pytest.mark.parametrize("changes, offer, words", [
    ({"Upgrade": "h2c"}, {}, "lacks the header Upgrade: websocket"),
    ({"Connection": "close"}, {}, "lacks the header Connection: Upgrade"),
    ({"Sec_WebSocket_Accept": "AAAA"}, {}, "does not answer the key"),
    ({"Sec_WebSocket_Extensions": "permessage-deflate"}, {}, "chose an extension"),
    ({"Sec_WebSocket_Protocol": "ab"}, {"protocols": ["a", "b"]}, "was not offered"),
    ({}, {"protocols": "a"}, "chose none of the protocols"),
])
def test_a_101_that_does_not_accept_the_handshake_errors(vero, server, changes, offer, words):
    server.reply = [accept(**changes), STALL]
    result = vero.run(chat(websocket=offer, **{"assert": "status == 101"}), url=server.url)
    assert result.states == {"a": "errored"}
    assert words in result.stdout


@pytest.mark.parametrize("keys", [{}, {"assert": 'proto != ""'}])
@pytest.mark.parametrize("reply", [
    Response(403, "who are you"),
    Response(200, "who are you"),
    [b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 400 Bad\r\n\r\nwho are you", CLOSE],
    b"HTTP/1.1 401 No\r\nTransfer-Encoding: chunked\r\n\r\n"
    b"4;a\r\nwho \r\n7\r\nare you\r\n0\r\n\r\n",
], ids=["counted", "200", "to the close", "chunked"])
def test_a_refused_handshake_fails_and_shows_its_response(vero, server, reply, keys):
    server.reply = reply
    result = vero.run(chat(**keys), url=server.url)
    assert result.states == {"a": "failed"}
    assert "< who are you" in result.stdout


def test_a_refusal_can_be_asserted_and_leaves_the_channel_closed(vero, server):
    server.reply = drip(bytes(Response(401, json={"error": "log in"})), 0.001, size=9)
    result = vero.run(chat(send(body="hi"), **{"assert": ["status == 401", 'body.error != ""']}),
                      url=server.url)
    assert "step 2" in result.stdout
    assert "the server refused the handshake with status 401" in result.stdout


@pytest.mark.parametrize("reply, words", [
    (STALL, "deadline exceeded waiting for first byte"),
    ([b"HTTP/1.1 403 No\r\nContent-Length: 9\r\n\r\nab", STALL], "deadline exceeded reading body"),
    (CLOSE, "the server closed the connection before answering"),
    (RESET, "the server reset the connection before answering"),
    ([b"HTTP/1.1 101 OK\r\nUpg", CLOSE], "in the middle of the headers"),
    (b"SSH-2.0\r\n", "the server's answer is not HTTP"),
    (b"HTTP/1.1 101 OK\r\nA: " + b"a" * 300_000, "headers are over the limit of 256 KiB"),
    (b"HTTP/1.1 403 No\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n",
     "chunked encoding is malformed"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_broken_handshake_says_why(vero, server, reply, words):
    server.reply = reply
    result = vero.run(chat(timeout="1s" if "deadline" in words else "20s"), url=server.url)
    assert result.states == {"a": "errored"}
    assert words in result.stdout


@pytest.mark.parametrize("frame, words", [
    (b"\x81\x01\xff", "text that is not UTF-8"),
    (b"\x83\x00", "a frame that RFC 6455 forbids"),
    (b"\x81\x81\x00\x00\x00\x00a", "a frame that RFC 6455 forbids"),
    (b"\x80\x01a", "a frame that RFC 6455 forbids"),
    (b"\x82\x7f\x7f" + bytes(8), "a message of 2 GiB or more"),
])
def test_a_forbidden_frame_errors(vero, server, frame, words):
    server.reply = [accept(frame), STALL]
    result = vero.run(chat(receive()), url=server.url)
    assert result.states == {"a": "errored"}
    assert words in result.stdout


def test_a_retry_has_a_new_key_and_a_new_channel(vero, server):
    server.reply = in_turn(CLOSE, Response(503), [accept(b"\x81\x02hi"), STALL])
    result = vero.run(chat(receive('text == "hi"'),
                           retry={"on": ["connect", "5xx"], "attempts": 3, "delay": "1ms"}),
                      url=server.url)
    assert result.status == 0
    assert len({request.header("Sec-WebSocket-Key") for request in server.requests}) == 3


def test_a_digest_challenge_is_met(vero, server):
    challenge = {"WWW-Authenticate": 'Digest realm="r", nonce="n"'}
    server.reply = in_turn(Response(401, headers=challenge), [accept(), STALL])
    result = vero.run(chat(websocket={"auth": {"digest": {"user": "u", "password": "p"}}}),
                      url=server.url)
    assert result.status == 0
    assert 'uri="/chat"' in server.requests[1].header("Authorization")


def test_tls_is_verified_and_a_client_certificate_is_presented(vero, sockets, certificates):
    context = certificates.server.context(client_ca=certificates.ca)
    context.set_alpn_protocols(["h2", "http/1.1"])
    url = sockets(ssl=context).url
    tasks = chat(*ROUND_TRIP, **{"assert": 'certificate.subject == "CN=vero test server"'})
    assert "signed by an unknown authority" in vero.run(tasks, url=url).stdout
    trust = "--ca-cert", certificates.ca.cert
    assert "requires a client certificate" in vero.run(tasks, *trust, url=url).stdout
    assert vero.run(tasks, *trust, "--client-cert", certificates.client.both, url=url).status == 0


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "HTTPS_PROXY"])
def test_a_proxy_tunnels_it_and_sees_no_credentials(vero, sockets, server, certificates, variable):
    target = sockets(**({"ssl": certificates.server.context()} if "S" in variable else {}))
    server.reply = tunnel_to(target)
    result = vero.run(chat(*ROUND_TRIP, websocket={"auth": {"bearer": "secret-token-1"}}),
                      "--ca-cert", certificates.ca.cert, env={variable: server.url},
                      url=target.url.replace("127.0.0.1", "api.test"))
    assert (result.status, server.targets) == (0, [f"api.test:{target.port}"])
    assert b"secret-token-1" not in server.requests[0].raw


def test_resolve_applies(vero, sockets):
    server = sockets()
    assert vero.run(chat(*ROUND_TRIP), "--resolve", f"api.test:{server.port}:127.0.0.1",
                    url=f"ws://api.test:{server.port}").status == 0
    assert server.connections[0].request_headers["Host"] == f"api.test:{server.port}"


def test_the_tasks_cookies_go_with_the_handshake_and_come_from_it(vero, sockets, server):
    server.reply = Response(headers={"Set-Cookie": "a=1"})
    target = sockets(extra_headers={"Set-Cookie": "b=2"})
    tasks = plan(task("a", step("/"), opening({"url": target.url}), step("/"), cookies=True))
    assert vero.run(tasks, url=server.url).status == 0
    assert target.connections[0].request_headers["Cookie"] == "a=1"
    assert server.requests[1].header("Cookie") == "a=1; b=2"


def test_default_credentials_keep_to_their_origin(vero, sockets, server):
    own, other = sockets(), sockets()
    defaults = {"defaults": {"baseUrl": f"http://127.0.0.1:{own.port}",
                             "auth": {"bearer": "secret-token-1"}}}
    server.reply = Response(json={"url": other.url})
    ask = {"http": {"url": server.url, "auth": None}, "assert": "status == 200",
           "results": {"url": "body.url"}}
    tasks = plan(task("path", opening({"url": "/chat"})), task("whole", opening({"url": own.url})),
                 task("told", ask, opening({"url": "{{ results.url }}"})))
    assert vero.run(defaults | tasks).status == 0
    assert [connection.request_headers.get("Authorization")
            for connection in own.connections + other.connections] == \
        ["Bearer secret-token-1"] * 2 + [None]
    refused = vero.check(defaults | chat(), url=other.url)
    assert "the default Authorization belongs to the origin of defaults.baseUrl" in refused.stderr


def test_more_sockets_than_jobs_stay_open_beside_requests(vero, sockets, server):
    target = sockets()
    steps = [opening({"url": target.url}, open=f"s{number}") for number in range(5)]
    steps.append(step("/"))
    for number in range(5):
        steps += [{"send": {"to": f"s{number}", "body": f"n{number}"}},
                  {"receive": {"from": f"s{number}"}, "assert": f'text == "n{number}"'}]
    tasks = plan(*(task(f"t{number}", *steps) for number in range(8)))
    assert vero.run(tasks, "--jobs", 2, url=server.url).status == 0


def test_an_interrupt_cancels_a_handshake(vero, server):
    server.reply = STALL
    running = vero.start("run", vero.write("plan.yaml", chat(), url=server.url))
    server.wait_for(1)
    running.signal(signal.SIGINT)
    assert running.wait().states == {"a": "cancelled"}


def test_the_log_gives_the_same_report_and_hides_secrets(vero, sockets):
    result = vero.run(chat(send(json={"password": "secret-word-1"}), receive("body.n == 1")),
                      "--events", "log.jsonl", "--json", "run.json", url=sockets().url)
    assert result.states == {"a": "failed"}
    assert vero("report", "log.jsonl").stdout == result.stdout
    assert json.loads((vero.folder / "run.json").read_text())
    assert "secret-word-1" not in result.stdout + (vero.folder / "log.jsonl").read_text()


@pytest.mark.parametrize("written, words", [
    ({"websocket": {"url": "ws://h"}}, "this websocket step needs open: NAME"),
    (opening({"url": "ftp://h"}), 'url "ftp://h" must be ws or wss with a host'),
    (opening({"url": "ws://h", "headers": {"upgrade": "x"}}), "vero decides the header upgrade"),
    ({"http": {"url": "wss://h"}}, "must be http or https"),
])
def test_a_load_error_names_its_cause(vero, written, words):
    result = vero.check(plan(task("a", written)))
    assert result.status == 2
    assert words in result.stderr
