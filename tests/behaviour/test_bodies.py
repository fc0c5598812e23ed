"""How the bytes of a response become `body`: gzip, JSON and the cap."""

import gzip
import random

import pytest

from scripted import Response

CAP = 8 << 20
JSON = {"Content-Type": "application/json"}
GZIP = {"Content-Encoding": "gzip"}
CUT = "response 1: the JSON body was cut at the 8388608 byte cap and cannot be decoded"
PACKED = gzip.compress(b'{"a":1}')


@pytest.fixture
def read(vero, server):
    """Runs one step against a server that gives this body and these headers."""
    def run(body, headers, *checks, method="GET"):
        server.reply = Response(200, body, headers)
        step = {"http": {"method": method, "url": server.url}, "assert": list(checks)}
        return vero.run({"tasks": [{"name": "read", "steps": [step]}]})
    return run


@pytest.mark.parametrize("body, headers, check", [
    ('{"n":9007199254740993}', JSON, "body.n == 9007199254740993 and body.n != 9007199254740992"),
    ('{"a":1}', {"content-type": "Application/Problem+JSON; charset=UTF-8"}, "body.a == 1"),
    ('{"a":1}', {"Content-Type": "application/json;charset=ISO-8859-1"}, "body.a == 1"),
    ('\ufeff{"a":1}', JSON, "body.a == 1"),
    ("", JSON, "body == nil"),
    ("", JSON | GZIP, "body == nil and size.wire == 0"),
    ("", GZIP, 'body == ""'),
    ('{"a":1}', {}, """body == '{"a":1}' and text == body and bytes == body"""),
    (PACKED, JSON | GZIP, f"body.a == 1 and size.wire == {len(PACKED)} and size.decoded == 7"),
    (gzip.compress(b"one ") + gzip.compress(b"two"), GZIP, 'body == "one two"'),
])
def test_a_body_is_read_as_its_headers_say(read, body, headers, check):
    assert read(body, headers, check).states == {"read": "passed"}


def test_the_answer_to_head_is_empty_whatever_its_headers_say(read):
    assert read(PACKED, JSON | GZIP, "body == nil", method="HEAD").states == {"read": "passed"}


def test_a_field_of_a_body_that_is_not_json_errors(read):
    result = read('{"a":1}', {"Content-Type": "text/plain"}, "body.a == 1")
    assert result.states == {"read": "errored"}
    assert ('the response body was not JSON (Content-Type "text/plain"), so body has no fields'
            in result.stdout)


@pytest.mark.parametrize("body, headers, words", [
    ('{"a":1,"a":2}', JSON, 'response 1 is not valid JSON: duplicate key "a" at $'),
    ("plain", GZIP, "response 1: the gzip body is broken: incorrect header check"),
    (PACKED[:-3], GZIP, "response 1: the gzip body is broken: it ends too soon"),
    ("1", JSON | {"Content-Encoding": "dcb"},
     'response 1: the JSON body has Content-Encoding "dcb", which vero does not decode'),
    ("1".encode("utf-16"), {"Content-Type": "application/json; charset=klingon"},
     'response 1: the JSON body has charset "klingon", which vero does not decode'),
])
def test_an_unreadable_body_errors_even_where_nothing_reads_it(read, body, headers, words):
    result = read(body, headers, "status == 200")
    assert (result.states, result.lines("error")) == ({"read": "errored"}, [words])
    assert "HTTP/1.1 200 OK" in result.stdout
    assert result.lines("< content-length:") == [str(len(body))]


def test_a_failure_shows_both_sizes_of_a_gzip_body(read):
    result = read(PACKED, JSON | GZIP, "status == 201")
    assert f'    < {{"a":1}}\n    (gzip: {len(PACKED)} bytes on the wire, 7 decoded)\n' \
        in result.stdout


@pytest.mark.parametrize("pack, headers", [(bytes, {}), (gzip.compress, GZIP)])
def test_the_cap_cuts_one_byte_past_it_and_not_at_it(read, pack, headers):
    whole, long = pack(b"1" * CAP), pack(b"1" * (CAP + 1))
    assert read(whole, headers, "not truncated", f"size.decoded == {CAP}").status == 0
    assert read(long, headers, "truncated", f"size.decoded == {CAP}").status == 0
    assert read(long, headers | JSON, "status == 200").lines("error") == [CUT]


def test_gzip_that_the_cap_cut_is_not_decompressed(read):
    body = gzip.compress(random.Random(1).randbytes(CAP), compresslevel=0)
    assert read(body, GZIP, "truncated", f"size.wire == {CAP}", f"len(bytes) == {CAP}").status == 0
    assert read(body, GZIP | JSON, "status == 200").lines("error") == [CUT]


def test_repeated_headers_are_joined_and_can_be_listed(read):
    result = read("", [("X-Id", "1"), ("x-id", "2")],
                  'headers["X-ID"] == "1, 2"', 'headerValues("x-Id") == ["1", "2"]')
    assert result.states == {"read": "passed"}
