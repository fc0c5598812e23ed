"""Which requests go through a proxy, and what the proxy and the server then see."""

import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from plans import plan, step, task
from scripted import CLOSE, PATIENCE, Response

ONE = plan(task("a"))


@pytest.fixture
def proxy(serve):
    return serve()


@pytest.fixture
def fetch(vero, server):
    """Runs a plan against `server` under a name."""
    def run(env, *flags, host="api.test", to=server, tasks=ONE):
        return vero.run(tasks, "--resolve", f"{host}:{to.port}:127.0.0.1", *flags, env=env,
                        url=to.url.replace("127.0.0.1", host))
    return run


def relay(client, port):
    with socket.create_connection(("127.0.0.1", port)) as upstream:
        while True:
            source = select.select([client, upstream], [], [])[0][0]
            if not (data := source.recv(65536)):
                return CLOSE
            (upstream if source is client else client).sendall(data)


def tunnel_to(server):
    return [b"HTTP/1.1 200 Connected\r\nX-Proxy: 1\r\n\r\n",
            lambda request: relay(request.socket, server.port)]


def test_a_proxy_gets_the_whole_url_and_no_extra_header(fetch, proxy, server):
    assert fetch({"HTTP_PROXY": proxy.url}, tasks=plan(task("a", step("/a%2fb?c=1")))).status == 0
    address = f"api.test:{server.port}"
    assert [request.raw.decode() for request in proxy.requests] == [
        f"GET http://{address}/a%2fb?c=1 HTTP/1.1\r\nHost: {address}\r\n"
        "Accept-Encoding: gzip\r\nUser-Agent: vero\r\n\r\n"]


@pytest.mark.parametrize("env, proxied", [
    ({"http_proxy": "{url}"}, True),
    ({"HTTP_PROXY": "{address}"}, True),
    ({"HTTP_PROXY": "{url}", "http_proxy": "{closed}"}, True),
    ({"HTTP_PROXY": "", "http_proxy": "{url}"}, True),
    ({"HTTP_PROXY": "{url}", "NO_PROXY": "other.test", "no_proxy": "*"}, True),
    ({"HTTP_PROXY": "{url}", "no_proxy": "*"}, False),
    ({"HTTPS_PROXY": "{url}"}, False),
    ({"ALL_PROXY": "{url}", "all_proxy": "{url}"}, False),
], ids=str)
def test_which_variable_counts(fetch, proxy, server, refusing_url, env, proxied):
    fetch({name: value.format(url=proxy.url, address=proxy.address, closed=refusing_url)
           for name, value in env.items()})
    assert (len(proxy.requests), len(server.requests)) == (proxied, not proxied)


@pytest.mark.parametrize("exceptions, host, proxied", [
    ("api.test", "api.test", False),
    ("api.test", "eu.api.test", False),
    ("api.test", "myapi.test", True),
    (".api.test", "api.test", True),
    (".api.test", "eu.api.test", False),
    ("*.api.test", "api.test", True),
    ("*.api.test", "eu.api.test", False),
    ("a.test, API.test ,", "api.test", False),
    ("api.test:{port}", "api.test", False),
    ("api.test:1", "api.test", True),
    ("127.0.0.0/8", "api.test", True),
    ("", "localhost", False),
    ("", "127.0.0.1", False),
])
def test_no_proxy(fetch, proxy, server, exceptions, host, proxied):
    fetch({"HTTP_PROXY": proxy.url, "NO_PROXY": exceptions.format(port=server.port)}, host=host)
    assert (len(proxy.requests), len(server.requests)) == (proxied, not proxied)


@pytest.mark.parametrize("secure", [False, True], ids=["http-proxy", "https-proxy"])
def test_https_goes_through_one_tunnel(fetch, serve, certificates, secure):
    site = serve(Response(201), tls=certificates.server.context())
    proxy = serve(tunnel_to(site), tls=certificates.server.context() if secure else None)
    checks = step("/a", "status == 201", 'headers["X-Proxy"] == nil')
    result = fetch({"HTTPS_PROXY": proxy.url.replace("//", "//ann:p%40ss@")},
                   "--ca-cert", certificates.ca.cert, to=site,
                   tasks=plan(task("a", checks, checks)))
    assert (result.status, proxy.targets) == (0, [f"api.test:{site.port}"])
    assert proxy.requests[0].header("Proxy-Authorization") == "Basic YW5uOnBAc3M="
    assert [request.header("Proxy-Authorization") for request in site.requests] == [None, None]


@pytest.mark.parametrize("secure", [False, True], ids=["http-proxy", "https-proxy"])
def test_a_tunnel_does_not_excuse_a_certificate(fetch, serve, certificates, secure):
    site = serve(tls=certificates.wrong_host.context())
    proxy = serve(tunnel_to(site), tls=certificates.server.context() if secure else None)
    [words] = fetch({"HTTPS_PROXY": proxy.url}, "--ca-cert", certificates.ca.cert,
                    to=site).lines("error")
    assert "the certificate is for another host, not api.test" in words


@pytest.mark.parametrize("reply, words", [
    (Response(407), "the proxy 127.0.0.1:PPPPP (from HTTPS_PROXY) refused a tunnel to "
                    "api.test:PPPPP with status 407"),
    (CLOSE, "cannot connect to the proxy 127.0.0.1:PPPPP (from HTTPS_PROXY): "),
], ids=["407", "close"])
def test_a_proxy_that_opens_no_tunnel_is_named(fetch, serve, certificates, reply, words):
    proxy = serve(reply)
    [error] = fetch({"HTTPS_PROXY": proxy.url},
                    to=serve(tls=certificates.server.context())).lines("error")
    assert error.startswith(words) and len(proxy.requests) == 1


def test_a_socks_proxy_is_given_the_name(fetch, server):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        listener.settimeout(PATIENCE)

        def serve_one():
            with listener.accept()[0] as client:
                client.recv(100)
                client.sendall(b"\5\0")
                wanted = client.recv(100)
                client.sendall(b"\5\0\0\1" + bytes(6))
                relay(client, server.port)
            return wanted
        served = threads.submit(serve_one)
        result = fetch({"HTTP_PROXY": f"socks5://127.0.0.1:{listener.getsockname()[1]}"})
    assert served.result() == b"\5\1\0\3\10api.test" + server.port.to_bytes(2, "big")
    assert (result.status, server.targets) == (0, ["/a"])


def test_a_proxy_that_is_down_is_named_without_its_password(fetch, server, refusing_url):
    result = fetch({"http_proxy": refusing_url.replace("//", "//ann:hunter2@")})
    assert result.lines("error") == [
        "connection refused: nothing is listening at the proxy 127.0.0.1:PPPPP (from http_proxy)"]
    assert "hunter2" not in result.stdout + result.stderr and server.requests == []


def test_an_unusable_proxy_is_not_bypassed(fetch, proxy, server):
    assert fetch({"HTTP_PROXY": f"ftp://{proxy.address}"}).lines("error") == [
        "HTTP_PROXY is not the URL of an http, https or socks5 proxy"]
    assert (proxy.connections, server.connections) == (0, 0)


def test_a_request_that_a_proxy_lost_is_not_sent_again(fetch, proxy):
    proxy.reply = lambda request: CLOSE if request.path.endswith("/lost") else Response()
    result = fetch({"HTTP_PROXY": proxy.url}, tasks=plan(task("a", step("/warm"), step("/lost"))))
    assert (result.states, len(proxy.requests)) == ({"a": "errored"}, 2)
