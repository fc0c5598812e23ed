"""`auth.digest`, against httpbin and against a server that works the answer out for itself."""

import hashlib
import json
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from plans import plan, task
from scripted import Response, in_turn

HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}


def digest_step(path, password="open-sesame", step=(), **http):
    auth = {"digest": {"user": "ada", "password": password}}
    return plan(task("a", {"http": {"url": f"$url{path}", "auth": auth, **http},
                           "assert": "status == 200", **dict(step)}))


def challenge(parameters='qop="auth"'):
    return Response(401, headers={"WWW-Authenticate": f'Digest realm="r", nonce="n", {parameters}'})


def answer_of(request):
    return parse_keqv_list(parse_http_list(request.header("Authorization").partition(" ")[2]))


@pytest.mark.parametrize("algorithm", ["MD5", "SHA-256"])
@pytest.mark.parametrize("password, state", [("open-sesame", "passed"), ("wrong-one", "failed")])
def test_httpbin(vero, httpbin, algorithm, password, state):
    result = vero.run(digest_step(f"/digest-auth/auth/ada/open-sesame/{algorithm}", password),
                      url=httpbin.url)
    assert result.states == {"a": state} and result.summary.endswith("2 requests")


@pytest.mark.parametrize("suffix", ["", "-sess"])
@pytest.mark.parametrize("algorithm", HASHES)
def test_the_first_challenge_that_can_be_met_is_answered(vero, server, algorithm, suffix):
    def hashed(*parts):
        return hashlib.new(HASHES[algorithm], ":".join(parts).encode()).hexdigest()
    offers = ['Negotiate YQ==, Basic realm="Digest, x", Digest realm=x, nonce=x, algorithm=SHA-1',
              f'Digest realm="a \\"b\\", c", qop="auth-int, auth", algorithm={algorithm}{suffix}, '
              'nonce="n/1=", opaque="o", Basic realm="z"']
    server.reply = in_turn(Response(401, headers=[("WWW-Authenticate", it) for it in offers]),
                           Response())
    assert vero.run(digest_step("/x?y=1", method="PUT", body="hi"), url=server.url).status == 0
    first, second = server.requests
    assert (first.header("Authorization"), first.body, second.body) == (None, b"hi", b"hi")
    answer = answer_of(second)
    key = hashed("ada", 'a "b", c', "open-sesame")
    key = hashed(key, "n/1=", answer["cnonce"]) if suffix else key
    assert answer == {
        "username": "ada", "realm": 'a "b", c', "uri": "/x?y=1", "algorithm": algorithm + suffix,
        "nonce": "n/1=", "nc": "00000001", "cnonce": answer["cnonce"], "qop": "auth", "opaque": "o",
        "response": hashed(key, "n/1=", "00000001", answer["cnonce"], "auth",
                           hashed("PUT", "/x?y=1"))}


def test_the_challenge_is_an_exchange_of_its_own_and_is_answered_once(vero, server):
    server.reply = challenge()
    result = vero.run(digest_step("/x"), "--har", "har", "--events", "log", url=server.url)
    har = (vero.folder / "har").read_text()
    assert [entry["_role"] for entry in json.loads(har)["log"]["entries"]] == ["challenge", "final"]
    assert result.lines("challenge")[0].endswith("/x 401 Unauthorized")
    assert answer_of(server.requests[1])["response"] not in result.stdout + har
    assert vero("report", "log").stdout == result.stdout


def test_a_retry_and_a_hop_draw_their_own_challenges_but_not_on_another_host(vero, server, serve):
    other = serve(challenge())
    server.reply = in_turn(challenge(), Response(503), challenge(),
                           Response(302, headers={"Location": "/y"}), challenge(),
                           Response(302, headers={"Location": other.url}))
    vero.run(digest_step("/x", step={"retry": {"on": "5xx", "attempts": 2}}, followRedirects=True),
             url=server.url)
    assert [request.header("Authorization") and answer_of(request)["uri"]
            for request in server.requests + other.requests] \
        == [None, "/x", None, "/x", None, "/y", None]


@pytest.mark.parametrize("parameters, words", [
    ("algorithm=SHA-1", "asks for the algorithm SHA-1"), ("qop=auth-int", "does not offer qop")])
def test_a_challenge_that_cannot_be_met_errors_the_step(vero, server, parameters, words):
    server.reply = challenge(parameters)
    result = vero.run(digest_step("/x"), url=server.url)
    assert (result.states, len(server.requests)) == ({"a": "errored"}, 1)
    assert result.lines("error")[0].startswith(f"the server's digest challenge {words}")


def test_a_401_for_another_scheme_is_the_response(vero, server):
    server.reply = Response(401, headers={"WWW-Authenticate": 'Basic realm="r"'})
    assert vero.run(digest_step("/x"), url=server.url).states == {"a": "failed"}
    assert len(server.requests) == 1


def test_the_password_is_required(vero):
    result = vero.check(digest_step("/x", auth={"digest": {"user": "ada"}}), url="http://127.0.0.1")
    assert 'auth.digest needs the key "password"' in result.stderr
