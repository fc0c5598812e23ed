"""Whom vero trusts, who it says it is, and what it says when a handshake fails."""

import ssl

import pytest

from plans import plan, step, task
from scripted import CLOSE

ONE = plan(task("a"))
FAILED = "TLS handshake failed: "
UNKNOWN = FAILED + "the certificate is signed by an unknown authority; pass its CA with --ca-cert"
ANYWAY = "; accept it anyway with --insecure-skip-verify"


def test_an_unknown_authority_is_sent_nothing(vero, serve, certificates):
    server = serve(tls=certificates.server.context())
    assert vero.run(ONE, url=server.url).lines("error") == [UNKNOWN]
    assert server.requests == []


@pytest.mark.parametrize("identity, host, fault", [
    ("wrong_host", "127.0.0.1", "is for another host, not 127.0.0.1"),
    ("wrong_host", "api.test", "is for another host, not api.test"),
    ("expired", "api.test", "has expired"),
])
def test_a_faulty_certificate_names_the_flag_that_accepts_it(vero, serve, certificates, identity,
                                                             host, fault):
    server = serve(tls=getattr(certificates, identity).context())
    flags = ("--ca-cert", certificates.ca.cert, "--resolve", f"api.test:{server.port}:127.0.0.1")
    url = f"https://{host}:{server.port}"
    assert vero.run(ONE, *flags, url=url).lines("error") == [
        f"{FAILED}the certificate {fault}{ANYWAY}"]
    assert server.requests == []
    assert vero.run(ONE, *flags, "--insecure-skip-verify", url=url).status == 0


def test_ca_cert_adds_to_the_systems_roots(vero, serve, certificates):
    result = vero.run(ONE, "--ca-cert", certificates.client.cert,
                      env={"SSL_CERT_FILE": str(certificates.ca.cert)},
                      url=serve(tls=certificates.server.context()).url)
    assert result.status == 0


def test_a_ca_file_may_hold_several_with_crlf_and_a_bom(vero, serve, certificates):
    text = certificates.ca.cert.read_bytes() + certificates.client.cert.read_bytes()
    saved = vero.write("ca.pem", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    url = serve(tls=certificates.server.context()).url
    assert vero.run(ONE, "--ca-cert", saved, url=url).status == 0


def test_a_port_that_speaks_plain_http_is_named(vero, nginx):
    site = nginx("listen $address;")
    assert vero.run(ONE, url=f"https://{site.address}").lines("error") == [
        FAILED + "the port speaks plain HTTP, not TLS; use http:// in the URL"]


def test_a_failed_handshake_errors_each_request_that_waited_for_it(vero, serve, certificates):
    result = vero.run(plan(*(task(f"t{i}") for i in range(4))),
                      url=serve(tls=certificates.server.context()).url)
    assert result.lines("error") == [UNKNOWN] * 4


def test_a_server_that_hangs_up_in_the_handshake(vero, serve):
    [words] = vero.run(ONE, url=f"https://{serve(on_accept=CLOSE).address}").lines("error")
    assert words.replace("reset", "closed") == (
        FAILED + "the server closed the connection; if the port speaks plain HTTP, use http:// in "
        "the URL")


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_server_that_wants_a_client_certificate(vero, serve, certificates, version):
    context = certificates.server.context(client_ca=certificates.ca)
    context.maximum_version = version
    server = serve(tls=context)
    trust = ("--ca-cert", certificates.ca.cert)
    assert vero.run(ONE, *trust, url=server.url).lines("error") == [
        FAILED + "the server requires a client certificate; pass one with --client-cert"]
    [words] = vero.run(ONE, *trust, "--client-cert", certificates.expired.both,
                       url=server.url).lines("error")
    assert "refused the client certificate" in words and words.endswith("check --client-cert")
    assert server.requests == []


@pytest.mark.parametrize("apart", [False, True], ids=["one-file", "two-files"])
def test_nginx_learns_the_client_from_its_certificate(vero, nginx, certificates, apart):
    site = nginx("""
        listen $address ssl http2;
        ssl_certificate $pem;
        ssl_certificate_key $pem;
        ssl_client_certificate $ca;
        ssl_verify_client on;
        location / { return 200 $ssl_client_s_dn; }
        """, pem=certificates.server.both, ca=certificates.ca.cert)
    client = certificates.client
    files = [client.cert, "--client-key", client.key] if apart else [client.both]
    who = step("/", 'body == "CN=vero test client"', 'proto == "HTTP/2.0"')
    assert vero.run(plan(task("a", who)), "--ca-cert", certificates.ca.cert,
                    "--client-cert", *files, url=site.url).status == 0


@pytest.mark.parametrize("flags, cause", [
    ("--ca-cert missing.pem", "--ca-cert missing.pem: "),
    ("--ca-cert client.key", "it holds no PEM certificate"),
    ("--client-cert client.crt", "it holds no PEM private key; pass the key's file with"),
    ("--client-cert client.crt --client-key server.key", "the key does not belong to the"),
    ("--client-key client.key", "--client-key needs --client-cert"),
])
def test_an_unusable_file_stops_the_run(vero, server, certificates, flags, cause):
    for path in (certificates.client.cert, certificates.client.key, certificates.server.key):
        vero.write(path.name, path.read_bytes())
    result = vero.run(ONE, *flags.split(), url=server.url)
    assert (result.status, server.connections) == (2, 0)
    assert cause in result.stderr
