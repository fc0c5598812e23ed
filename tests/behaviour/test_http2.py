"""HTTP/2: one connection for all, and a second start only for what the server never processed."""

from contextlib import ExitStack, closing

import pytest

from plans import plan, step, task
from scripted_h2 import H2Server, Stream

POST = {"http": {"method": "POST", "url": "$url/pay", "body": "5"}, "assert": ["status == 200"]}
WARM_THEN_POST = plan(task("pay", step("/warm"), POST))


@pytest.fixture
def run(vero, certificates):
    """Runs a plan against a new server, and returns the result and the server."""
    with ExitStack() as servers:
        def start(tasks, handler=Stream.respond, *flags, hasty=False):
            server = servers.enter_context(closing(H2Server(certificates.server, handler, hasty)))
            flags = ("--ca-cert", certificates.ca.cert, *flags)
            return vero.run(tasks, *flags, url=server.url), server
        yield start


def on_second(act):
    return lambda stream: act(stream) if stream.number == 1 else stream.respond()


def test_the_server_sees_the_plans_headers_and_no_others(run):
    result, server = run(plan(task("pay", POST | {"assert": ['proto == "HTTP/2.0"']})))
    assert result.status == 0
    [stream] = server.streams
    assert stream.body == b"5"
    assert sorted(stream.headers) == [
        (":authority", server.address), (":method", "POST"), (":path", "/pay"),
        (":scheme", "https"), ("accept-encoding", "gzip"), ("content-length", "1"),
        ("user-agent", "vero")]


def test_a_status_is_shown_with_its_standard_phrase(run):
    result, _ = run(plan(task("a")), lambda stream: stream.respond(503))
    assert "HTTP/2.0 503 Service Unavailable" in result.stdout


@pytest.fixture
def default_workers(monkeypatch):
    """Workers that are forced to share the work would each have a connection."""
    monkeypatch.delenv("VERO_TEST_WORKERS", raising=False)


@pytest.mark.parametrize("count", [8, 45])
def test_a_burst_shares_one_connection(run, default_workers, count):
    held = []

    def answer_together(stream):
        held.append(stream)
        for each in held if len(held) == count else []:
            each.respond()
    tasks = plan(*(task(f"t{i}") for i in range(count)))
    result, server = run(tasks, answer_together, "--jobs", str(count))
    assert (result.status, server.connections) == (0, 1)


def test_a_stream_that_has_ended_is_not_reset(run, default_workers):
    steps = [step(f"/{number}") for number in range(4)]
    result, server = run(plan(task("a", *steps)), lambda stream: stream.respond(body=b"whole"))
    assert (result.status, server.connections) == (0, 1)
    assert server.streams[-1].resets_so_far() == []


def test_a_stream_that_is_given_up_is_reset(run, default_workers):
    tasks = plan(task("a", step("/warm"), step("/stall", timeout="200ms")),
                 task("b", needs=["a"], always=True))
    _, server = run(tasks, lambda stream: stream.path == "/stall" or stream.respond())
    assert server.streams[2].resets_so_far() == [server.streams[1].id]


@pytest.mark.parametrize("act", [Stream.refuse, lambda stream: stream.go_away(processed=False)],
                         ids=["refused", "above-goaway"])
def test_an_unprocessed_stream_starts_again_and_counts_once(run, act):
    result, server = run(WARM_THEN_POST, on_second(act))
    assert result.summary.endswith("1 passed, 0 failed, 0 errored, 0 skipped; 2 requests")
    assert [stream.body for stream in server.streams] == [b"", b"5", b"5"]


def test_of_streams_side_by_side_only_the_refused_one_starts_again(run, default_workers):
    held = {}

    def handler(stream):
        held[stream.path] = stream
        if stream.number == 2:
            held["/refused"].refuse()
            held["/reset"].reset()
            held["/answered"].respond()
        elif stream.number > 2:
            stream.respond()
    result, server = run(plan(task("reset"), task("refused"), task("answered")), handler)
    assert result.states == {"reset": "errored", "refused": "passed", "answered": "passed"}
    assert [stream.path for stream in server.streams[3:]] == ["/refused"]


def test_a_server_that_refuses_every_stream_is_given_up(run):
    result, server = run(plan(task("pay", POST)), Stream.refuse)
    assert result.lines("error") == [
        "the server refused the request 11 times without processing it"]
    assert len(server.streams) == 11


def go_away_and_hang_up(stream):
    stream.go_away(processed=True)
    stream.hang_up()


@pytest.mark.parametrize("act", [Stream.reset, Stream.hang_up, go_away_and_hang_up,
                                 lambda stream: stream.reset(0)],
                         ids=["reset", "closed", "within-goaway", "no-error"])
def test_a_stream_that_may_have_been_processed_is_never_sent_again(run, act):
    result, server = run(WARM_THEN_POST, on_second(act))
    assert result.states == {"pay": "errored"}
    assert ([stream.path for stream in server.streams], server.connections) == (
        ["/warm", "/pay"], 1)


def test_a_response_after_a_goaway_counts_and_the_next_request_moves_on(run):
    def handler(stream):
        stream.go_away(processed=True)
        stream.respond()
    result, server = run(WARM_THEN_POST, handler)
    assert (result.status, [stream.connection for stream in server.streams]) == (0, [0, 1])


def test_a_goaway_and_a_close_after_each_response_cost_nothing(run):
    def handler(stream):
        if stream.id == 1:
            stream.respond()
            go_away_and_hang_up(stream)
    result, _ = run(plan(task("a", *[step("/")] * 6)), handler)
    assert result.summary.endswith("1 passed, 0 failed, 0 errored, 0 skipped; 6 requests")


def reset_without_error(stream):
    stream.reset(0)


@pytest.mark.parametrize("body, length", [(b"half", None), (b"half", "8"), (b"half", "4"),
                                          (b"", None), (b"", "0")])
@pytest.mark.parametrize("act, words", [
    (reset_without_error, "the server reset the HTTP/2 stream (NO_ERROR) before the end"),
    (Stream.reset, "the server reset the HTTP/2 stream (INTERNAL_ERROR) before the end"),
    (Stream.refuse, "the server reset the HTTP/2 stream (REFUSED_STREAM) before the end"),
    (Stream.hang_up, "the server closed the connection"),
    (go_away_and_hang_up, "the server closed the connection"),
], ids=["no-error", "reset", "refused", "closed", "goaway"])
def test_a_response_without_the_end_of_its_stream_errors(run, act, words, body, length):
    def handler(stream):
        stream.respond(200, body, [("content-length", length)] if length else [], end=False)
        act(stream)
    result, server = run(plan(task("a")), handler)
    assert (result.states, len(server.streams)) == ({"a": "errored"}, 1)
    assert words in result.lines("error")[0]


def upload(status=200, **keys):
    """Its body is larger than the window that a server starts with."""
    return {"http": {"method": "POST", "url": "$url/upload", "body": "x" * 100_000},
            "assert": [f"status == {status}", 'text == "hello"'], **keys}


@pytest.mark.parametrize("status", [200, 413])
@pytest.mark.parametrize("act", [reset_without_error, Stream.reset, go_away_and_hang_up])
def test_an_answer_that_overtakes_its_request_counts(run, act, status):
    def handler(stream):
        stream.respond(status, b"hello")
        act(stream)
    result, server = run(plan(task("a", upload(status))), handler, hasty=True)
    assert (result.states, len(server.streams)) == ({"a": "passed"}, 1)


@pytest.mark.parametrize("status", [200, 413])
def test_an_answer_counts_though_the_rest_of_its_request_is_never_read(run, status):
    result, _ = run(plan(task("a", upload(status, timeout="2s"))),
                    lambda stream: stream.respond(status, b"hello"), hasty=True)
    assert result.states == {"a": "passed"}


def test_interim_responses_and_trailers_stay_out_of_the_response(run):
    def handler(stream):
        stream.send_fields((":status", "103"), ("link", "early"))
        stream.respond(200, b"hello", [("link", "final")], end=False)
        stream.send_fields(("link", "late"), end=True)
    result, _ = run(plan(task("a", step("/", "status == 200", 'text == "hello"',
                                        'headers.link == "final"'))), handler)
    assert result.states == {"a": "passed"}


@pytest.mark.parametrize("method, status", [("HEAD", 200), ("GET", 204), ("GET", 304)])
def test_a_response_that_can_have_no_body_is_whole_at_its_headers(run, method, status):
    def handler(stream):
        stream.respond(status, end=False)
        reset_without_error(stream)
    request = {"http": {"method": method, "url": "$url"}, "assert": [f"status == {status}"]}
    assert run(plan(task("a", request)), handler)[0].states == {"a": "passed"}


def test_headers_past_the_limit_error(run):
    fields = [("x-long", "x" * 3000)] * 100
    result, _ = run(plan(task("a")), lambda stream: stream.respond(headers=fields))
    assert result.lines("error") == ["the response's headers are over the limit of 256 KiB"]


def test_a_body_shorter_than_its_length_errors(run):
    result, _ = run(plan(task("a")),
                    lambda stream: stream.respond(body=b"half", headers=[("content-length", "8")]))
    assert result.states == {"a": "errored"}


def test_a_deadline_ends_its_own_stream_alone(run):
    slow = task("slow", step("/", timeout="300ms"))
    result, server = run(plan(task("warm"), slow, task("after")),
                         on_second(lambda stream: None), "--jobs", 1)
    assert result.states == {"warm": "passed", "slow": "errored", "after": "passed"}
    assert result.lines("error") == ["deadline exceeded waiting for first byte"]
    assert len(server.streams) == 3


def test_a_body_past_the_cap_is_cut_and_its_connection_left(run):
    result, server = run(
        plan(task("a", step("/big", "truncated"), step("/next"))),
        lambda stream: stream.respond(body=b"x" * (9 << 20) if stream.path == "/big" else b""))
    assert (result.status, [stream.connection for stream in server.streams]) == (0, [0, 1])


def test_a_body_past_the_cap_spares_the_streams_beside_it(run):
    def handler(stream):
        stream.respond(body=b"x" * (9 << 20 if stream.path == "/big" else 8 << 20))
    result, server = run(
        plan(task("big", step("/big", "truncated")), task("full", step("/full", "!truncated"))),
        handler)
    assert (result.status, len(server.streams)) == (0, 2)


@pytest.mark.parametrize("jobs", [1, 16, 80])
def test_nginx_serves_each_request_once_through_its_goaways(vero, nginx, certificates, jobs):
    site = nginx("""
        listen $address ssl http2;
        ssl_certificate $pem;
        ssl_certificate_key $pem;
        keepalive_requests 50;
        location / { return 200 "hello"; }
        """, pem=certificates.server.both)
    repeated = step("/{{ repeat.index }}", "responses count 600",
                    'responses all (it.body == "hello")', repeat={"count": 600, "mode": "parallel"})
    result = vero.run(plan(task("many", repeated)), "--ca-cert", certificates.ca.cert,
                      "--jobs", jobs, url=site.url)
    assert result.summary.endswith("1 passed, 0 failed, 0 errored, 0 skipped; 600 requests")
    log = site.access_log()
    assert sorted(entry["request"] for entry in log) == sorted(
        f"GET /{i} HTTP/2.0" for i in range(600))
    assert len({entry["connection"] for entry in log}) >= 12


@pytest.mark.parametrize("count, size, jobs", [(5000, 3000, 64), (1200, 100_000, 16)])
def test_nginx_answers_posts_before_it_has_read_them(vero, nginx, certificates, count, size, jobs):
    site = nginx("""
        listen $address ssl http2;
        ssl_certificate $pem;
        ssl_certificate_key $pem;
        location / { return 200 $request_uri; }
        """, pem=certificates.server.both)
    post = {"http": {"method": "POST", "url": "$url/{{ row }}", "body": "x" * size},
            "assert": ["status == 200", 'text == "/" + string(row)']}
    result = vero.run(plan(task("many", post, each=list(range(count)))), "--jobs", jobs,
                      "--ca-cert", certificates.ca.cert, url=site.url)
    assert result.summary.endswith(
        f"{count} passed, 0 failed, 0 errored, 0 skipped; {count} requests")
    assert sorted(entry["request"] for entry in site.access_log()) == sorted(
        f"POST /{i} HTTP/2.0" for i in range(count))
