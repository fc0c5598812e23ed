"""The pool, and that no request reaches a server twice, by the server's own count."""

import resource
import socket
import subprocess
import threading

import pytest

from plans import plan, step, task
from runner import Running
from scripted import CLOSE, RESET, STALL, Response, in_turn, together


@pytest.fixture(params=["http", "https"])
def site(request, serve, certificates):
    return serve(tls=certificates.server.context() if request.param == "https" else None)


@pytest.fixture
def run(vero, site, certificates):
    return lambda tasks, *flags, **values: vero.run(
        tasks, "--ca-cert", certificates.ca.cert, *flags, url=site.url, **values)


def test_a_target_owes_nothing_to_the_one_before(run, site):
    paths = ["/a?x=1", "", "/b%2f", "?y=2", "/", "/c/../d?", "//e"]
    assert run(plan(task("a", *map(step, paths)))).status == 0
    assert site.targets == ["/a?x=1", "/", "/b%2f", "/?y=2", "/", "/c/../d?", "//e"]


def test_steps_and_tasks_share_a_connection(run, site):
    result = run(plan(task("a", step("/1"), step("/2")), task("b", needs=["a"])))
    assert (result.status, len(site.requests), site.connections) == (0, 3, 1)


def test_the_pool_keeps_a_connection_for_each_job(run, site):
    site.reply = together(8)
    burst = step("/", "responses count 40", repeat={"count": 40, "mode": "parallel"})
    result = run(plan(task("a", burst)), "--jobs", 8)
    assert (result.status, site.peak, site.connections) == (0, 8, 8)


def test_connections_that_were_announced_closed_are_replaced_together(run, site):
    site.reply = together(4, [Response(headers={"Connection": "close"}), CLOSE])
    burst = step("/", "responses count 12", repeat={"count": 12, "mode": "parallel"})
    assert (run(plan(task("a", burst)), "--jobs", 4).status, site.connections) == (0, 12)


def test_each_origin_keeps_its_own_connection(vero, serve):
    servers = [serve() for _ in range(6)]
    steps = [{"http": {"url": each.url}, "assert": ["status == 200"]} for each in servers * 2]
    assert vero.run(plan(task("a", *steps)), "--jobs", 1).status == 0
    assert [(each.connections, len(each.requests)) for each in servers] == [(1, 2)] * 6


@pytest.mark.parametrize("http", [{}, {"method": "POST", "body": "5"}], ids=["GET", "POST"])
@pytest.mark.parametrize("end", [CLOSE, RESET])
def test_a_request_lost_on_a_reused_connection_is_not_sent_again(run, site, http, end):
    site.reply = in_turn(Response(), end, Response())
    lost = step("/lost") | {"http": {"url": "$url/lost", **http}}
    result = run(plan(task("a", step("/warm"), lost)))
    assert (site.targets, site.connections) == (["/warm", "/lost"], 1)
    assert result.lines("error") == [
        f"the server {'closed' if end == CLOSE else 'reset'} the connection before answering; "
        "it may have acted on the request"]
    assert result.summary.endswith("1 errored, 0 skipped; 2 requests")


def test_a_lost_request_does_not_move_to_another_idle_connection(run, site):
    site.reply = {"/warm": together(4), "/lost": CLOSE}
    warm = step("/warm", "responses count 4", repeat={"count": 4, "mode": "parallel"})
    result = run(plan(task("warm", warm), task("lost", needs=["warm"])))
    assert result.states == {"warm": "passed", "lost": "errored"}
    assert site.targets.count("/lost") == 1


def test_a_retried_line_does_not_deny_the_retry(vero, server):
    server.reply = in_turn(Response(), CLOSE, Response(410))
    retried = step("/", retry={"on": ["connect"], "attempts": 2, "delay": "1ms"})
    result = vero.run(plan(task("a", step("/"), retried)), url=server.url)
    assert result.lines("retried")[0] == (
        "GET http://127.0.0.1:PPPPP/ the server closed the connection before answering; "
        "it may have acted on the request")


def say_goodbye(peer):
    """Over TLS, a close_notify and no wait for the client's."""
    if hasattr(peer, "unwrap"):
        peer.setblocking(False)
        with pytest.raises(OSError):
            peer.unwrap()
    socket.socket.shutdown(peer, socket.SHUT_WR)


@pytest.mark.parametrize("farewell", [
    lambda peer: socket.socket.shutdown(peer, socket.SHUT_WR),
    say_goodbye,
    lambda peer: (peer.sendall(bytes(Response(408))), say_goodbye(peer)),
    lambda peer: peer.sendall(bytes(Response(408))),
], ids=["fin", "close-notify", "408-and-close", "408"])
def test_a_connection_that_ended_while_idle_costs_nothing(run, site, serve, farewell):
    idle, ended = threading.Event(), threading.Event()

    def answer_then_end(request):
        yield Response()
        assert idle.wait(20)
        farewell(request.socket)
        ended.set()
        request.socket.setblocking(True)
        yield STALL

    def wait_for_the_end(request):
        idle.set()
        assert ended.wait(20)
        return Response()
    site.reply = in_turn(answer_then_end, Response())
    pause = {"http": {"url": serve(wait_for_the_end).url}, "assert": ["status == 200"]}
    result = run(plan(task("a", step("/1"), pause, step("/2"))))
    assert result.summary.endswith("1 passed, 0 failed, 0 errored, 0 skipped; 3 requests")
    assert [(each.target, each.connection) for each in site.requests] == [("/1", 0), ("/2", 1)]


@pytest.mark.parametrize("status", [401, 407, 417, 421])
def test_no_status_makes_the_request_go_again(vero, server, status):
    server.reply = Response(status, headers={"WWW-Authenticate": 'Basic realm="a"'})
    http = {"method": "PUT", "url": "$url/", "body": "x", "headers": {"Expect": "100-continue"}}
    result = vero.run(plan(task("a", {"http": http, "assert": [f"status == {status}"]})),
                      url=server.url)
    assert (result.status, len(server.requests)) == (0, 1)


def test_bytes_after_a_response_never_answer_the_next_request(run, site):
    site.reply = in_turn(bytes(Response(body="one")) + bytes(Response(body="stale")),
                         Response(body="two"))
    steps = step("/1", 'body == "one"'), step("/2", 'body == "two"')
    assert run(plan(task("a", *steps))).status == 0


@pytest.mark.parametrize("extra, connections", [(0, 1), (1, 2)])
def test_a_body_is_cut_past_8_mib_and_its_connection_closed(run, site, extra, connections):
    site.reply = in_turn(Response(body=b"x" * ((8 << 20) + extra)), Response())
    big = step("/big", "len(body) == 8388608", "truncated" if extra else "!truncated")
    assert (run(plan(task("a", big, step("/next")))).status, site.connections) == (0, connections)


def test_resolve_sends_a_name_to_an_address(vero, server):
    result = vero.run(plan(task("a")), "--resolve", f"other.test:{server.port}:127.0.0.1",
                      "--resolve", f"API.test:{server.port}:127.0.0.1",
                      url=f"http://api.test:{server.port}")
    assert (result.status, server.requests[0].header("Host")) == (0, f"api.test:{server.port}")


@pytest.mark.parametrize("value, cause", [
    ("api.test:80", "expected HOST:PORT:ADDRESS"),
    ("api.test:http:127.0.0.1", "the port must be a number from 1 to 65535"),
    ("api.test:80:localhost", '"localhost" is not an IP address'),
])
def test_a_bad_resolve_is_refused(vero, server, value, cause):
    result = vero.run(plan(task("a")), "--resolve", value, url=server.url)
    assert (result.status, server.requests) == (2, [])
    assert f"--resolve {value}: {cause}" in result.stderr


def run_with_descriptors(vero, server, soft, hard):
    server.reply = together(100)
    burst = step("/", "responses count 100", repeat={"count": 100, "mode": "parallel"})
    path = vero.write("plan.yaml", plan(task("a", burst)), url=server.url)
    limited = f'ulimit -Sn {soft} && ulimit -Hn {hard} && exec "$@"'
    return Running(subprocess.Popen(
        ["sh", "-c", limited, "sh", vero.program, "run", path, "--jobs", "100"],
        cwd=vero.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE)).wait()


@pytest.mark.parametrize("hard", [132, resource.getrlimit(resource.RLIMIT_NOFILE)[1]],
                         ids=["just-enough", "ample"])
def test_jobs_above_the_soft_descriptor_limit_raise_it(vero, server, hard):
    assert (run_with_descriptors(vero, server, 64, hard).status, server.peak) == (0, 100)


def test_jobs_above_the_hard_descriptor_limit_are_refused(vero, server):
    result = run_with_descriptors(vero, server, 64, 131)
    assert (result.status, server.connections) == (2, 0)
    assert ("--jobs 100 needs 132 open files, and the limit is 131; lower --jobs or raise "
            "ulimit -n") in result.stderr
