"""The command line says how requests travel: by which protocol, proxy, socket and identity."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from h2.errors import ErrorCodes

from scripted import Request, Response, Server
from scripted_h2 import H2Server

PASSWORD = "VERO_CLIENT_KEY_PASSWORD"


def steps(url, *checks, count=1, **keys):
    step = {"http": {"url": url, **keys}, "assert": ["status == 200", *checks]}
    return {"tasks": [{"name": "a", "steps": [dict(step) for _ in range(count)]}]}


def offering_both(certificates):
    context = certificates.server.context()
    context.set_alpn_protocols(["h2", "http/1.1"])
    return context


def test_version_1_1_does_not_take_an_offer_of_http2(vero, serve, certificates):
    server = serve(tls=offering_both(certificates))
    result = vero.run(steps(server.url, 'proto == "HTTP/1.1"', count=2),
                      "--ca-cert", certificates.ca.cert, "--http-version", "1.1")
    assert (result.status, server.connections) == (0, 1)


def test_version_2_is_spoken_in_cleartext_on_one_connection(vero, certificates):
    with closing(H2Server(certificates.server)) as server:
        server._tls = None
        result = vero.run(steps(f"http://{server.address}", 'proto == "HTTP/2.0"', count=4),
                          "--http-version", "2")
        assert (result.status, [stream.connection for stream in server.streams]) == (0, [0] * 4)


def test_version_2_sends_nothing_to_a_server_without_it(vero, serve, certificates):
    server = serve(tls=certificates.server.context())
    result = vero.run(steps(server.url), "--ca-cert", certificates.ca.cert, "--http-version", "2")
    assert "the server does not offer HTTP/2" in result.stdout
    assert (result.states, server.requests) == ({"a": "errored"}, [])


class PrefersHttp1(H2Server):
    """Speaks whichever protocol the handshake settled on."""

    def _converse(self, peer, connection):
        speaker = H2Server if peer.selected_alpn_protocol() == "h2" else Server
        speaker._converse(self, peer, connection)


@pytest.mark.parametrize("frame", ["RST_STREAM", "GOAWAY"])
def test_http_1_1_required_leads_to_http_1_1(vero, certificates, frame):
    def turn_away(stream):
        if isinstance(stream, Request):
            return Response()
        if frame == "GOAWAY":
            stream.go_away(processed=False, code=ErrorCodes.HTTP_1_1_REQUIRED)
        else:
            stream.reset(ErrorCodes.HTTP_1_1_REQUIRED)

    with closing(PrefersHttp1(certificates.server, turn_away)) as server:
        server._tls = offering_both(certificates)
        result = vero.run(steps(server.url, 'proto == "HTTP/1.1"', count=2, method="POST",
                                body="x"), "--ca-cert", certificates.ca.cert)
        assert result.status == 0
        assert (len(server.streams), [it.body for it in server.requests]) == (1, [b"x", b"x"])


def test_the_proxy_flag_covers_loopback_and_no_proxy(vero, serve):
    proxy, target = serve(), serve()
    result = vero.run(steps(f"{target.url}/a"), "--proxy", proxy.url, env={"NO_PROXY": "*"})
    assert (result.status, proxy.targets, target.targets) == (0, [f"{target.url}/a"], [])


@pytest.mark.parametrize("flags, words", [
    (["--proxy", "ftp://localhost"], "--proxy takes the URL of an http, https or socks5 proxy"),
    (["--proxy", "localhost:1", "--unix-socket", "s"], "contradict each other"),
    (["--unix-socket", "s" * 108], "over the limit of 107 bytes"),
])
def test_an_unusable_route_is_refused_before_the_run(vero, server, flags, words):
    result = vero.run(steps(server.url), *flags)
    assert words in result.stderr
    assert server.requests == []


def test_a_unix_socket_gets_the_urls_host_and_path(vero, server, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("s") / "s")
    assert f"{path} (from --unix-socket)" in \
        vero.run(steps("http://app.test/"), "--unix-socket", path).stdout
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(path)
        listener.listen()
        listener.settimeout(20)

        def answer():
            with listener.accept()[0] as peer:
                head = peer.recv(4096)
                peer.sendall(bytes(Response()))
                return head.split(b"\r\n")[:2]

        heads = pool.submit(lambda: [answer(), answer()])
        result = vero.run(steps("http://app.test/a", count=2), "--unix-socket", path,
                          env={"HTTP_PROXY": server.url})
        assert heads.result() == [[b"GET /a HTTP/1.1", b"Host: app.test"]] * 2
    assert (result.status, server.requests) == (0, [])


def test_a_name_is_looked_up_again_after_a_second(vero, server):
    server.reply = Response(headers={"Connection": "close"})
    plan = steps(f"http://localhost:{server.port}", "duration.dns > 0ms", count=2)
    plan["tasks"][0]["steps"].insert(1, {"sleep": "1100ms"})
    assert vero.run(plan).status == 0


@pytest.mark.parametrize("command", ["pkey -aes256", "pkcs12 -export", "pkcs12 -export -legacy"])
def test_a_client_key_is_opened_with_the_password_from_the_environment(
        vero, serve, certificates, tmp_path, command):
    client, locked = certificates.client, tmp_path / "locked"
    subprocess.run(["openssl", *command.split(), "-in", client.both, "-out", locked,
                    "-passout", "pass:sesame"], check=True)
    identity = [client.cert, "--client-key", locked] if "pkey" in command else [locked]
    server = serve(tls=certificates.server.context(client_ca=certificates.ca))

    def run(env):
        return vero.run(steps(server.url), "--ca-cert", certificates.ca.cert,
                        "--client-cert", *identity, env=env)

    assert f"put its password in {PASSWORD}" in run({}).stderr
    assert f"the password in {PASSWORD} does not open it" in run({PASSWORD: "wrong"}).stderr
    assert (run({PASSWORD: "sesame"}).status, len(server.requests)) == (0, 1)


def test_requests_wait_for_room_in_a_unix_sockets_backlog(vero, tmp_path_factory):
    path, count = str(tmp_path_factory.mktemp("s") / "s"), 12
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(path)
        listener.listen(0)
        listener.settimeout(20)

        def answer():
            with listener.accept()[0] as peer:
                head = peer.recv(4096)
                peer.sendall(bytes(Response()))
                return head.split(b"\r\n")[0]

        lines = pool.submit(lambda: [answer() for _ in range(count)])
        burst = {"http": {"url": "http://app.test/a"},
                 "repeat": {"count": count, "mode": "parallel"},
                 "assert": [f"responses where (it.status == 200) count {count}"]}
        plan = {"tasks": [{"name": "t", "steps": [burst]}]}
        result = vero.run(plan, "--unix-socket", path, "--jobs", str(count))
        assert result.status == 0, result.stdout
        assert lines.result() == [b"GET /a HTTP/1.1"] * count
        burst["timeout"] = "200ms"
        unaccepted = vero.run(plan, "--unix-socket", path, "--jobs", str(count))
        assert unaccepted.status == 1 and "deadline exceeded" in unaccepted.stdout
    assert "connection refused" in vero.run(plan, "--unix-socket", path).stdout
