"""Choices, digests, tokens, times and paths, against their RFCs, Python and the openssl command."""

import base64
import hashlib
import hmac
import json
import subprocess

import pytest

from scripted import Response


@pytest.fixture
def check(vero, server):
    def run(*assertions, body=None, url="", **plan):
        server.reply = Response(json=body or {})
        step = {"http": {"url": server.url + url}, "assert": assertions}
        return vero.run({**plan, "tasks": [{"name": "t", "steps": [step]}]})
    return run


def passes(result):
    assert result.states == {"t": "passed"}, result.stdout + result.stderr


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def unsigned(claims, **header):
    return ".".join(encode(json.dumps(part).encode()) for part in (header, claims))


def hs256(claims, key=b"key", **header):
    text = unsigned(claims, **{"alg": "HS256", **header})
    return text + "." + encode(hmac.digest(key, text.encode(), "sha256"))


def openssl(*arguments, text=b""):
    return subprocess.run(["openssl", *map(str, arguments)], input=text, check=True,
                          capture_output=True).stdout


def test_digests_and_hmacs_agree_with_python(check):
    passes(check(*(assertion for name in ("md5", "sha1", "sha256", "sha512")
                   for data in (b"", b"\xff\x00abc" * 50) for assertion in (
        f'{name}(hexDecode("{data.hex()}")) == "{hashlib.new(name, data).hexdigest()}"',
        f'hmac{name.title()}(hexDecode("{data.hex()}"), "Zoë")'
        f' == "{hmac.digest(data, "Zoë".encode(), name).hex()}"'))))


def test_the_challenge_of_rfc_7636(check):
    passes(check('base64Url(hexDecode(sha256("dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk")))'
                 ' == "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"'))


def test_times_in_a_format(check):
    passes(check(
        'time("2024-05-31 11:30:00.25 +0200", "%F %T.%f %z") == time("2024-05-31T09:30:00.25Z")',
        'formatTime(time("0987-02-03T04:05:06.789Z"), "%Y %B %e %T.%L %z %%")'
        ' == "0987 February  3 04:05:06.789 +0000 %"',
        'fromUnix(-0.75) == time("1969-12-31T23:59:59.25Z")'))


def test_random_integers_reach_both_ends_and_no_further(check):
    passes(check("sorted(unique(body.xs map (randomInt(-1, 1)))) == [-1, 0, 1]",
                 body={"xs": [0] * 200}))


def test_if_evaluates_one_branch_for_each_element(check):
    passes(check("body.xs map (if(it == 0, 0, 6 / it)) == [0, 3]",
                 "body.xs all (if(it < 9, true, 1 / 0 == 1))", body={"xs": [0, 2]}))


@pytest.mark.parametrize("assertion, state, words", [
    ("if(body.gone == 1, true, true)", "failed", "body.gone is absent"),
    ("if(body.gone, 1, 2) != 3", "failed", "body.gone is absent"),
    ("if(1, true, true)", "errored", "not true or false"),
    ('hexDecode("abc") != ""', "errored", "pairs of hex digits"),
    ('time("30.2.2024", "%d.%m.%Y") < now()', "errored", "no such day"),
    ('time("2024 x", "%Y") < now()', "errored", "does not fit"),
    ('formatTime(now(), "%Z") != ""', "errored", "a format may have"),
    ("fromUnix(1717147800000) > now()", "errored", "divide milliseconds"),
    ("randomInt(2, 1) > 0", "errored", "the smaller first"),
    ('jwtSign({}, "key", "none") != ""', "errored", "the algorithm must be"),
    ('jwtSign({}, "", "HS256") != ""', "errored", "the key is empty"),
    ('not jwtVerify("junk", "key", "HS256")', "errored", "three parts"),
])
def test_what_has_no_meaning_does_not_pass(check, assertion, state, words):
    result = check(assertion)
    assert result.states == {"t": state} and words in result.stdout


def test_path_keeps_slashes_and_encodes_once(check, server):
    passes(check("status == 200", url='/a/{{ path("dir/100%.txt") }}/{{ if(true, env.p, 1) }}',
                 env={"p": '{{ path("x y/?#") }}'}))
    assert server.requests[0].target == "/a/dir/100%25.txt/x%20y/%3F%23"


@pytest.mark.parametrize("path", ["", "a//b", "/a", "a/", "a/../b", "."])
def test_path_refuses_empty_and_dot_segments(check, server, path):
    result = check("status == 200", url='/a/{{ path("%s") }}' % path)
    assert result.status and "a segment is empty" in result.stdout + result.stderr
    assert not server.requests


@pytest.mark.parametrize("token, words", [
    (hs256({}, b"other"), "not that of this key"),
    (hs256({})[:-1] + chr(ord(hs256({})[-1]) + 1), "not that of this key"),
    (unsigned({}, alg="HS256") + ".", "not that of this key"),
    (unsigned({}, alg="none") + ".", "another algorithm"),
    (hs256({}, crit=["b64"]), "crit"),
    (hs256({"exp": 1000}), "has expired"),
    (hs256({"exp": "never"}), "not a number"),
    (hs256({"nbf": 9e10}), "not valid yet"),
])
def test_a_token_that_does_not_verify_says_why(check, token, words):
    good = hs256({"exp": 9e10, "nbf": 1000})
    result = check('jwtVerify(body.good, "key", "HS256")', 'jwtVerify(body.bad, "key", "HS256")',
                   body={"good": good, "bad": token})
    assert result.states == {"t": "failed"} and words in result.stdout
    assert "assert #2" in result.stdout


def der_of(pair):
    numbers = [int.from_bytes(half, "big") for half in (pair[:32], pair[32:])]
    parts = [number.to_bytes(number.bit_length() // 8 + 1, "big") for number in numbers]
    content = b"".join(bytes([2, len(part)]) + part for part in parts)
    return bytes([0x30, len(content)]) + content


def pair_of(der):
    parts = der[4:4 + der[3]], der[6 + der[3]:]
    return b"".join(part.rjust(32, b"\0")[-32:] for part in parts)


@pytest.mark.parametrize("algorithm, kind", [
    ("RS256", ["RSA"]), ("ES256", ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"])])
def test_signatures_agree_with_the_openssl_command(check, server, tmp_path, algorithm, kind):
    private, public, signature = (tmp_path / name for name in ("key.pem", "public.pem", "sig"))
    openssl("genpkey", "-algorithm", *kind, "-out", private)
    openssl("pkey", "-in", private, "-pubout", "-out", public)
    text = unsigned({"sub": "ada"}, alg=algorithm)
    theirs = openssl("dgst", "-sha256", "-sign", private, text=text.encode())
    theirs = encode(pair_of(theirs) if algorithm == "ES256" else theirs)
    body = {"good": f"{text}.{theirs}", "forged": f"{unsigned({}, alg=algorithm)}.{theirs}",
            "confused": hs256({}, public.read_bytes())}
    key = f'file("{public}"), "{algorithm}"'
    passes(check(f"jwtVerify(body.good, {key})", f"not jwtVerify(body.forged, {key})",
                 f"not jwtVerify(body.confused, {key})", body=body,
                 url='/{{ jwtSign({"a": 1}, file("%s"), "%s") }}' % (private, algorithm)))
    text, ours = server.requests[0].target[1:].rsplit(".", 1)
    signature.write_bytes(der_of(decode(ours)) if algorithm == "ES256" else decode(ours))
    openssl("dgst", "-sha256", "-verify", public, "-signature", signature, text=text.encode())
    result = check(f'jwtVerify(body.confused, file("{public}"), "HS256")', body=body)
    assert result.states == {"t": "errored"}


@pytest.mark.parametrize("expression", [
    "hex(env.key)", "base64Url(hexDecode(sha256(env.key)))", "md5(env.key)", "sha512(env.key)",
    'hmacSha1(env.key, "a")', 'hmacMd5("a", env.key)', "upper(if(true, env.key, 1))",
    "hex(urlDecode(env.key))", "hex(path(env.key))", 'jwtSign({"a": 1}, env.key, "HS256")',
])
def test_what_is_computed_from_a_secret_is_hidden(check, server, tmp_path, expression):
    (tmp_path / "key").write_text("correct-horse")
    result = check(f'{expression} == "x"', url="/{{ %s }}" % expression,
                   env={"key": {"secretRef": {"file": str(tmp_path / "key")}}})
    assert result.states == {"t": "failed"}
    assert server.requests[0].target[1:] not in result.stdout


@pytest.mark.parametrize("text, events", [
    ("\ufeffdata: a\r\ndata:b\r\r: note\nevent: up\nid: 1\ndata\n\n",
     [("message", None, "a\nb"), ("up", "1", "")]),
    ("id: 1\nevent: lost\n\ndata: a\n\ndata: b\n\nid\ndata: c\n\nid: 2\nid: \0\ndata: d\n\n",
     [("message", "1", "a"), ("message", "1", "b"), ("message", None, "c"), ("message", "2", "d")]),
    ("data: a\n\ndata: unfinished\n", [("message", None, "a")])])
def test_sse_reads_whole_events_and_carries_the_id_over(check, text, events):
    expected = [dict(zip(("event", "id", "data"), event)) for event in events]
    passes(check("sse(body.text) == body.events", body={"text": text, "events": expected}))
