"""The five phases, and deadlines that say what the request was doing."""

import os
import re
import socket

import pytest

from plans import plan, step, task
from scripted import STALL, Pause, Response, drip

# Too long for a DNS label, so that no query for it can leave the machine.
UNSENDABLE_NAME = "x" * 64


def failing(*before):
    return plan(task("a", *before, step("/", "status == 0")))


def test_an_address_over_http_has_no_dns_and_no_tls(vero, server):
    assert vero.run(failing(), url=server.url).lines("timing") == [
        "dns n/a  connect TIME  tls n/a  ttfb TIME  total TIME  (new connection)"]


@pytest.mark.parametrize("before, line", [
    ([], "dns TIME  connect TIME  tls TIME  ttfb TIME  total TIME  (new connection)"),
    ([step("/")], "dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)"),
], ids=["new", "reused"])
def test_only_a_new_connection_has_all_five_phases(vero, serve, certificates, before, line):
    server = serve(tls=certificates.server.context())
    result = vero.run(failing(*before), "--ca-cert", certificates.ca.cert,
                      "--resolve", f"api.test:{server.port}:127.0.0.1",
                      url=f"https://api.test:{server.port}")
    assert result.lines("timing") == [line]


@pytest.mark.parametrize("assertion", ["duration.connect < 1h", "!(duration.tls > 1h)"])
def test_comparing_a_phase_that_did_not_happen_fails(vero, server, assertion):
    result = vero.run(plan(task("a", step("/"), step("/", assertion))), url=server.url)
    assert result.states == {"a": "failed"}
    assert result.lines("assert") == [f"{assertion}    n/a"]


def test_each_wait_lands_in_its_own_phase(vero, serve, certificates):
    response = Response(body="late")
    server = serve([Pause(0.1), response.head(), Pause(0.1), response.body],
                   tls=certificates.server.context(), on_accept=Pause(0.1))
    phases = step("/", "duration.connect + duration.tls >= 100ms", "duration.ttfb >= 100ms",
                  "duration.total >= 300ms",
                  "duration.total >= duration.connect + duration.tls + duration.ttfb")
    result = vero.run(plan(task("a", phases)), "--ca-cert", certificates.ca.cert, url=server.url)
    assert result.status == 0


def assert_deadline(result, doing, **others):
    assert result.states == {"a": "errored", **others}
    assert result.lines("error") == [f"deadline exceeded {doing}"]
    assert re.search(f"deadline hit {doing}$", result.lines("timing")[0])


def test_a_deadline_resolving_does_not_wait_for_the_resolver(vero):
    # The C library reads this file before it asks a name server, and nothing ever writes to it.
    os.mkfifo(vero.folder / "host.conf")
    result = vero.run(plan(task("a")), "--timeout", "200ms", url=f"http://{UNSENDABLE_NAME}",
                      env={"RESOLV_HOST_CONF": "host.conf"})
    assert_deadline(result, "resolving the host name")


def test_a_name_that_does_not_resolve_is_named(vero):
    assert vero.run(plan(task("a")), url=f"http://{UNSENDABLE_NAME}").lines("error") == [
        f"unknown host: the name {UNSENDABLE_NAME} does not resolve"]


def test_a_deadline_connecting_spares_the_next_connection(vero, server):
    server.reply = [Pause(0.05), Response()]
    after = task("b", step("/", timeout="10s") | {"http": {"url": server.url}})
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full:
        with socket.create_connection(full.getsockname()):
            result = vero.run(plan(task("a"), after), "--timeout", "200ms", "--jobs", 1,
                              url=f"http://127.0.0.1:{full.getsockname()[1]}")
    assert_deadline(result, "connecting", b="passed")


def test_a_deadline_in_the_handshake(vero, serve):
    result = vero.run(plan(task("a")), "--timeout", "500ms",
                      url=f"https://{serve(on_accept=STALL).address}")
    assert_deadline(result, "in the TLS handshake")


def test_a_deadline_writing(vero, serve):
    upload = {"method": "PUT", "url": "$url/", "bodyFile": vero.write("big", b"x" * (8 << 20))}
    result = vero.run(plan(task("a", step("/") | {"http": upload})), "--timeout", "300ms",
                      url=serve(on_accept=STALL).url)
    assert_deadline(result, "writing the request")


@pytest.mark.parametrize("reply, doing", [
    (STALL, "waiting for first byte"),
    ([Response(body="never").head(), STALL], "reading body"),
    ([Response(body="x" * 999).head(), drip(b"x" * 999, 0.05)], "reading body"),
], ids=["silent", "head-only", "dripping"])
def test_a_deadline_after_the_request_left(vero, server, reply, doing):
    server.reply = reply
    assert_deadline(vero.run(plan(task("a")), "--timeout", "300ms", url=server.url), doing)
    assert len(server.requests) == 1


def test_a_late_answer_never_reaches_the_next_request(vero, server):
    def late(request):
        server.wait_for(2)
        return Response(500)
    server.reply = {"/slow": late, "/next": Response()}
    result = vero.run(plan(task("slow", step("/slow", timeout="300ms")), task("next")),
                      "--jobs", 1, url=server.url)
    assert result.states == {"slow": "errored", "next": "passed"}
    assert server.connections == 2
