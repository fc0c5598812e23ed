"""An http step with `open`, and `receive`."""

import gzip
import json
import queue
import re
import signal
import zlib
from contextlib import closing

import pytest

from plans import plan, step, task
from runner import until
from scripted import CLOSE, PATIENCE, RESET, STALL, Response, drip, in_turn
from scripted_h2 import H2Server
from terminal import ASCII

OPEN = step("/events", open="events")


def head(kind="text/event-stream", more=""):
    return f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n{more}\r\n".encode()


def events(*values):
    return b"".join(b"data: %s\n\n" % json.dumps(value).encode() for value in values)


def receive(*assertions, keys=None, **options):
    options = {name.rstrip("_"): value for name, value in options.items()}
    asserts = {"assert": list(assertions)} if assertions else {}
    return {"receive": {"from": "events", **options}, **asserts, **(keys or {})}


@pytest.fixture
def run(vero, server):
    """Opens a stream that plays the reply, and then runs the steps."""
    def start(reply, *steps, flags=(), opening=OPEN):
        server.reply = reply
        return vero.run(plan(task("a", opening, *steps)), *flags, url=server.url)
    return start


def relay():
    """A server that sends the target of each other request as an event."""
    said = queue.Queue()

    def stream():
        yield head()
        while (target := said.get(timeout=PATIENCE)) != "/end":
            yield events(target)
        yield CLOSE

    def reply(request):
        if request.path == "/events":
            return stream()
        said.put(request.target)
        return Response()
    return reply


@pytest.mark.parametrize("size", [1, 1000])
def test_events_are_read_by_the_standards_rules(run, size):
    stream = (b"\xef\xbb\xbfdata: one\r\ndata:  two\r\n\r\n: comment\nretry: 5\n\n"
              b"event: said\rid: 7\rdata:{\"n\":1}\r\r"
              b"event: no data\n\nid: a\0b\ndata\n\nid\nDATA: no\ndata: last\n\n")
    result = run([head(), drip(stream, 0.001, size), STALL],
                 receive(r'text == "one\n two"', 'event == "message"', 'id == ""'),
                 receive("body.n == 1", 'event == "said"', 'id == "7"', "len(bytes) == 7"),
                 receive('text == ""', 'event == "message"', 'id == "7"'),
                 receive('text == "last"', 'id == ""'))
    assert result.status == 0


@pytest.mark.parametrize("kind, texts", [("application/x-ndjson", '["1", "2", "3"]'),
                                         ("text/plain", '["1", "", "2", "3"]')])
def test_other_types_are_read_by_lines(run, kind, texts):
    result = run([head(kind), b"1\r\n\n2\n3", CLOSE],
                 receive(f"messages map (it.text) == {texts}", count=len(json.loads(texts))))
    assert result.status == 0


def test_a_gzip_stream_is_read_as_it_comes(run):
    packer = zlib.compressobj(wbits=31)
    packed = packer.compress(events("x" * 100000, 2)) + packer.flush(zlib.Z_SYNC_FLUSH)
    result = run([head(more="Content-Encoding: gzip\r\n"), gzip.compress(events(1)), packed, STALL],
                 receive("messages[0].body == 1", "len(messages[1].body) == 100000",
                         "messages[2].body == 2", count=3))
    assert result.status == 0


def test_an_open_stream_holds_no_slot_and_misses_nothing(run):
    result = run(relay(), step("/one"), step("/two"), step("/end"),
                 receive('messages map (it.body) == ["/one", "/two"]', count=2),
                 flags=["--jobs", 1])
    assert result.status == 0


def test_many_streams_starve_no_request(vero, server):
    server.reply = {"/events": [head(), events(1), STALL], "/ping": Response()}
    rows = task("a", OPEN, step("/ping"), receive("body == 1"), step("/ping"), each=[*range(40)])
    assert vero.run(plan(rows), "--jobs", 2, "--workers", 3, url=server.url).status == 0


def test_where_reads_results_and_leaves_the_others(run):
    result = run([head(), b"data: ping\n\n", events({"n": 1}, {"n": 2}, {"n": 3}), STALL],
                 receive(where="body.n == 2", keys={"results": {"n": "body.n"}}),
                 receive("body.n == 3", where="body.n > results.n"),
                 receive('text == "ping"'), receive("body.n == 1"),
                 receive("messages count 0", for_="20ms"))
    assert result.status == 0


def test_a_repeat_takes_one_message_each_time(run):
    result = run([head(), events(1, 2, 3), STALL],
                 receive("responses map (it.body) == [3, 1]", where="body == repeat.item",
                         keys={"repeat": {"over": "[3, 1]"}}))
    assert result.status == 0
    result = run([head(), events(1), STALL],
                 receive("responses map (len(it.messages)) == [1, 0]", for_="20ms",
                         keys={"repeat": {"count": 2}}))
    assert result.status == 0


def test_a_timeout_fails_and_shows_what_came(run):
    result = run([head(), events("tick", "tock"), STALL], receive(where='body == "tock"'),
                 receive(where='body == "tock"', keys={"timeout": "50ms"}))
    assert result.states == {"a": "failed"}
    assert "no matching message (1 other came, for which where did not hold)" in result.stdout
    assert '< "tick"' in result.stdout


@pytest.mark.parametrize("end, words", [
    ([CLOSE], "events closed with 1 of 2 messages (1 other came, for which where did not hold): "
              "the server ended the stream\n"),
    ([b"data: 3\n", CLOSE], "the server ended the stream, in the middle of a message")])
def test_a_close_fails_and_shows_what_came(run, end, words):
    result = run([head(), events("first", 2), end], receive(count=2, where='text != "2"'))
    assert result.states == {"a": "failed"}
    assert words in result.stdout and '< "first"' in result.stdout and "< 2" in result.stdout


@pytest.mark.parametrize("end", [CLOSE, RESET])
def test_a_dropped_connection_fails_a_wait_for_silence(run, end):
    result = run([head("text/plain", "Transfer-Encoding: chunked\r\n"), b"4\r\nhalf\r\n", end],
                 receive("messages count 0", for_="10m"))
    assert result.states == {"a": "failed"}
    assert "closed before 10m had passed: the server" in result.stdout


def test_an_unknown_where_passes_nothing(run):
    reply = [head(), events({"type": "error"})]
    result = run([reply, STALL],
                 receive("messages count 0", where='body.kind == "error"', for_="9s"))
    assert result.states == {"a": "failed"}
    assert "where is unknown for the last message shown: body.kind is absent" in result.stdout
    result = run([reply, CLOSE], receive(where='not (body.kind == "fine")'))
    assert result.states == {"a": "failed"}
    assert "(where was unknown: body.kind is absent" in result.stdout


def test_text_has_no_body_that_could_lack_a_key(run):
    result = run([head(), b"data: oops\n\n", STALL], receive("body.error == nil"))
    assert result.states == {"a": "failed"}
    assert "not JSON" in result.stdout


def flood(piece):
    yield head()
    while True:
        yield piece


@pytest.mark.parametrize("piece, words", [
    (events(0) * 1000, "passed the limit of 100,000 or 64 MiB"),
    (events("x" * 1000000), "passed the limit of 100,000 or 64 MiB"),
    (b"x" * 100000, "a message is over the limit of 8 MiB; raise maxBody")],
    ids=["many", "large", "endless"])
def test_a_flood_errors_the_step(run, piece, words):
    result = run(flood(piece), receive(where='event == "never"'))
    assert result.states == {"a": "errored"}
    assert words in result.stdout and len(result.stdout) < 60000


def test_a_failure_among_many_messages_is_short(run):
    result = run([head(), events(*range(5000)), STALL],
                 receive("messages all (it.body != 4000)", "messages count 5000", count=5000))
    assert result.states == {"a": "failed"}
    assert "(4980 more)" in result.stdout and "< 4999" in result.stdout


def test_a_stream_without_open_names_it(run):
    result = run([head(), STALL], opening=step("/events", timeout="1s"))
    assert result.states == {"a": "errored"}
    assert "give the step open: NAME" in result.stdout


def test_it_opens_after_a_retry_and_a_redirect(run, server):
    opening = OPEN | {"http": {"url": "$url/old", "followRedirects": True},
                      "retry": {"on": "5xx", "attempts": 2, "delay": "0s"}}
    result = run(in_turn(Response(503, "data: no\n\n"), Response(302, "", {"Location": "/new"}),
                         [head(), events(1), STALL]), receive("body == 1"), opening=opening)
    assert (result.status, server.targets) == (0, ["/old", "/old", "/new"])


def test_a_refusal_is_no_stream(run):
    result = run(Response(404, "gone\n"), receive(),
                 opening=step("/events", "status == 404", open="events"))
    assert result.states == {"a": "failed"}
    assert "the server answered 404" in result.stdout


def test_a_skipped_open_is_an_error(run):
    result = run(Response(), receive(), opening=OPEN | {"when": "1 == 2"})
    assert result.states == {"a": "errored"}
    assert "the step that opens events was skipped" in result.stdout


@pytest.mark.parametrize("holds", ["true", "false"])
def test_it_is_closed_before_dependants_start(vero, server, holds):
    def after(request):
        until(lambda: server.open_connections == 1)
        return Response()
    server.reply = {"/events": [head(), events(1), STALL], "/after": after}
    result = vero.run(plan(task("a", OPEN, receive(f"(body == 1) == {holds}")),
                           task("after", needs=["a"], always=True)), url=server.url)
    assert result.states["after"] == "passed"


def test_a_signal_ends_a_wait(vero, server):
    server.reply = [head(), STALL]
    running = vero.start("run", vero.write("plan.yaml", plan(task("a", OPEN, receive())),
                                           url=server.url))
    server.wait_for(1)
    running.signal(signal.SIGTERM)
    assert running.wait().states == {"a": "cancelled"}


def test_a_flow_opens_anew_at_each_call(vero, server):
    server.reply = in_turn([head(), events(1, 1), STALL], [head(), events(2, 3), STALL])
    flows = {"watch": {"params": {"n": None}, "steps": [OPEN, receive(where="body == params.n")]}}
    calls = [{"call": "watch", "with": {"n": n}} for n in (1, 2)]
    result = vero.run(plan(task("a", *calls, receive("body == 3"))) | {"flows": flows},
                      url=server.url)
    assert result.status == 0


@pytest.mark.parametrize("end, words", [
    (lambda stream: stream.send_fields(("x", "y"), end=True), "the server ended the stream"),
    (lambda stream: stream.reset(), "the server reset the HTTP/2 stream"),
    (lambda stream: stream.hang_up(), "the server closed the connection")])
def test_over_http2_it_shares_its_connection(vero, certificates, end, words):
    def handler(stream):
        if stream.path == "/events":
            stream.respond(200, events(1), [("content-type", "text/event-stream")], end=False)
            return
        stream.respond()
        if stream.path == "/end":
            end(server.streams[-2])
    with closing(H2Server(certificates.server, handler)) as server:
        result = vero.run(plan(task("left", OPEN, receive("body == 1")),
                               task("a", OPEN, step("/end"), receive("body == 1"), receive(),
                                    needs=["left"])),
                          "--ca-cert", certificates.ca.cert, "--jobs", 1, url=server.url)
        assert server.streams[-1].connection == server.streams[-2].connection
    assert result.states == {"left": "passed", "a": "failed"}
    assert f"events closed with no message: {words}" in result.stdout


def test_httpbins_stream(vero, httpbin):
    result = vero.run(plan(task("a", step("/stream/30", open="events"),
                                receive("body.id == 29", where="body.id > 28"),
                                receive("messages[28].body.id == 28", count=29))), url=httpbin.url)
    assert result.status == 0


def test_a_contract_checks_its_type_but_not_its_body(vero, server):
    content = {"application/json": {"schema": {"type": "object"}}}
    vero.write("api.json", {"openapi": "3.0.0", "info": {"title": "a", "version": "1"}, "paths": {
        "/events": {"get": {"responses": {"200": {"description": "", "content": content}}}}}})
    for kind, status in ("application/json", 0), ("text/plain", 1):
        server.reply = [head(kind), STALL]
        result = vero.run(plan(task("a", OPEN)) | {"openapi": "api.json"}, url=server.url)
        assert result.status == status


def test_the_log_and_the_reports_have_it_less_its_secrets(run, vero):
    outputs = ["log", "junit", "json", "har"]
    result = run([head(), events({"access_token": "tok-4f9a8b7c6d5e", "note": "seen"}), CLOSE],
                 receive(count=2),
                 flags=["--events", "log", "--junit", "junit", "--json", "json", "--har", "har"])
    texts = [result.stdout, *((vero.folder / name).read_text() for name in outputs)]
    assert all("tok-4f9a8b7c6d5e" not in text for text in texts)
    assert all("1 of 2 messages" in text for text in texts[:4])
    assert all("seen" in text for text in texts[:3])
    assert vero("report", "log").stdout == result.stdout


def test_a_secret_result_is_hidden_in_messages_that_were_not_taken(run):
    result = run([head(), events({"pin": "zq81-kd73-aa"}), CLOSE],
                 receive(where='event == "other"', keys={"results": {"p": {"secret": "body.pin"}}}))
    assert result.states == {"a": "failed"}
    assert "pin" in result.stdout and "zq81" not in result.stdout


def test_a_message_has_a_snapshot(run):
    def compare(word, *flags):
        return run([head(), b"data: %s\n\n" % word, STALL], receive(keys={"snapshot": True}),
                   flags=flags)
    compare(b"before", "--update-snapshots")
    assert compare(b"before").status == 0
    changed = compare(b"after")
    assert changed.states == {"a": "failed"} and "before" in changed.stdout


def test_the_explorer_shows_messages_as_they_come(explore, server):
    said = queue.Queue()
    server.reply = [head(), (said.get(timeout=PATIENCE) for _ in range(3)), STALL]
    term = explore(plan(task("a", OPEN, receive(count=3))), "--workers", 3, url=server.url,
                   size=(120, 40), locale=ASCII)
    term.wait_for("waiting for a message")
    term.press("2")
    term.wait_for("No message has come.")
    for word in "alpha", "beta":
        said.put(events(word))
        term.wait_for(word, "waiting for a message")
    said.put(events("gamma"))
    term.wait_for("gamma", re.compile("receive events +3 messages"))


@pytest.mark.parametrize("steps, words", [
    ([receive()], 'no earlier step of this task opens "events"'),
    ([OPEN, {"receive": {"from": "event"}}], 'did you mean "events"?'),
    ([OPEN, OPEN], 'has opened "events" already'),
    ([{"sleep": "1s", "open": "a"}], "this sleep step leaves nothing open"),
    ([OPEN | {"repeat": {"count": 2}}], "a step with repeat cannot open"),
    ([{"waitFor": {"http": OPEN["http"], "until": ["status == 200"]}, "open": "a"}],
     "a step with waitFor cannot open"),
    ([OPEN | {"undo": [receive()]}], 'no earlier step of this undo opens "events"'),
    ([step("/events", 'text == ""', open="a")], "ends before its body comes"),
    ([OPEN | {"snapshot": True}], "move snapshot to a receive step"),
    ([OPEN, {"send": {"to": "events", "body": "a"}}], "nothing can be sent to what http opens"),
    ([OPEN, {"send": {"to": "events"}}], "exactly one of json, body and bodyFile"),
    ([OPEN, receive(count=2, for_="1s")], "count or for, not both"),
    ([OPEN, receive(count=2, keys={"snapshot": True})], "has no body to compare"),
    ([OPEN, receive(count=100001)], "over the limit of 100,000"),
    ([OPEN, receive("body == 1", count=2)], "this one has duration and messages"),
    ([OPEN, receive("messages count 1")], "messages belongs to"),
    ([OPEN, receive(where="status == 200")], "status belongs to"),
    ([OPEN, receive(keys={"repeat": {"count": 2, "mode": "parallel"}})], "one after another"),
    ([OPEN, receive(keys={"retry": {"on": "5xx", "attempts": 2}})], "takes no retry"),
    ([OPEN, {"waitFor": {"receive": {"from": "events"}, "until": ["1 == 1"]}}], '"receive"'),
])
def test_load_errors(vero, steps, words):
    result = vero.check(plan(task("a", *steps)), url="http://127.0.0.1")
    assert result.status == 2
    assert words in result.stderr
