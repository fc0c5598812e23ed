"""The names and functions that follow a standard, each against that standard's own cases."""

import datetime
import gzip
import hashlib
import hmac
import re
import time
import uuid
import zlib

import pytest
from cryptography import x509

from plans import plan, step, task
from scripted import Response


@pytest.fixture
def run(vero, server):
    def run(reply, *assertions, **keys):
        server.reply = reply
        return vero.run(plan(task("t", step("/", *assertions, **keys))), url=server.url)
    return run


@pytest.fixture
def hold(run):
    def hold(reply, *assertions, **keys):
        result = run(reply, *assertions, **keys)
        assert (result.status, result.lines("assert"), result.stderr) == (0, [], "")
    return hold


@pytest.fixture
def refuse(run):
    """Each assertion errors, with these words."""
    def refuse(words, *assertions, reply=Response()):
        result = run(reply, *assertions)
        assert result.lines("assert") == [f"{assertion}    errored" for assertion in assertions]
        assert (result.stdout.count(words), result.stderr) == (len(assertions), "")
    return refuse


def typed(body, content_type):
    return Response(body=body, headers={"Content-Type": content_type})


@pytest.mark.parametrize("charset, codec, text", [
    ("ISO-8859-1", "latin-1", "café"), ('"windows-1252"', "cp1252", "5 €"),
    ("Shift_JIS", "cp932", "日本~"), ("iso-2022-jp", "iso2022_jp", "日本"),
    ("utf-16", "utf-16", "a😀"), ("UTF-16BE", "utf-16-be", "é"), ("koi8-r", "koi8-r", "да" * 9000),
    ("windows-1258", "cp1258", "éa"), ("utf-8", "utf-8-sig", "é"), ("made-up", "ascii", "plain"),
], ids=lambda value: value[:12])
def test_text_is_converted_from_its_charset(hold, charset, codec, text):
    body = text.encode(codec)
    reply = typed(body, f"text/plain; charset={charset}")
    hold(reply, f"text == '{text}'", "body == text", f"len(bytes) == {len(body)}")
    hold(reply, "responses count 2", f"responses map (it.text) == ['{text}', '{text}']",
         repeat={"count": 2})


def test_text_that_cannot_be_converted(run, hold):
    hold(typed(b"a\x81b", "text/plain; charset=windows-1252"), r'text == "a\ufffdb"')
    result = run(typed(b"\xe9", "text/plain; charset=made-up"), 'text != "x"')
    assert "text is absent; its Content-Type names an unknown charset" in result.stdout
    assert result.status == 1


def coded(body, coding):
    return Response(body=body, headers={"Content-Type": "text/plain; charset=latin1",
                                        "Content-Encoding": coding})


@pytest.mark.parametrize("assertion, keys", [
    ('not (text contains "error")', {}),
    ('not (body contains "error")', {}),
    ('responses none (it.text contains "error")', {"repeat": {"count": 2}}),
    ('(responses where (it.text contains "error")) count 0', {"repeat": {"count": 2}}),
])
def test_a_body_that_is_still_compressed_is_no_text(run, assertion, keys):
    result = run(coded(zlib.compress(b"error " * 9), "deflate"), assertion, **keys)
    assert result.states == {"t": "failed"}
    assert "is absent" in result.stdout


def test_text_under_a_content_encoding_that_is_undone_or_is_none(hold):
    packed = coded(gzip.compress(b"caf\xe9"), "gzip")
    hold(packed, 'text == "café"')
    hold(packed, 'responses map (it.text + it.headers.content-encoding) == ["cafégzip"]',
         repeat={"count": 1})
    hold(coded(b"plain", "UTF-8"), 'text == "plain"')


COOKIES = {
    "/": Response(302, headers=[("Location", "/end"), ("Set-Cookie", "hop=1"),
                                ("Set-Cookie", "sid=old")]),
    "/end": Response(headers={"set-cookie": "sid=hidden==; Path=/a; domain=.api.test; SECURE; "
                              "HttpOnly; SameSite=Lax; Max-Age=60; "
                              "Expires=Wed, 09-Jun-21 10:18:14 GMT"})}
FOLLOW = {"url": "$url/", "followRedirects": True}


def test_cookies_are_those_of_the_response_and_its_hops(hold):
    hold(COOKIES, 'keys(cookies) == ["hop", "sid"]',
         'cookies.sid == {"value": "hidden==", "path": "/a", "domain": "api.test", "secure": true, '
         '"httpOnly": true, "sameSite": "Lax", "maxAge": 60, '
         '"expires": time("2021-06-09T10:18:14Z")}',
         'values(cookies.hop) == ["1", nil, nil, false, false, nil, nil, nil]', http=FOLLOW)
    hold(COOKIES, 'responses map (it.cookies.hop.value) == ["1", "1"]', http=FOLLOW,
         repeat={"count": 2})


def test_a_failure_shows_no_cookie_value(run):
    result = run(COOKIES, 'cookies.sid.value == "x"', "cookies == {}", "cookies.sid == nil",
                 'cookies.sid == {"value": "x"}', 'values(cookies) all (it.value == "x")',
                 'default(response.cookies["sid"].value, "") == "x"', "cookies.sid.maxAge == 1",
                 http=FOLLOW)
    assert len(result.lines("assert")) == 7 and "hidden" not in result.stdout
    assert 'cookies.sid.value = "«secret»"' in result.stdout
    assert "cookies.sid.maxAge = 60" in result.stdout


def test_the_certificate_is_there_on_a_reused_connection_too(vero, serve, certificates, hold):
    server = serve(tls=certificates.server.context())
    expires = x509.load_pem_x509_certificate(certificates.server.cert.read_bytes()).not_valid_after
    wanted = ('{"subject": "CN=vero test server", "issuer": "CN=vero test ca", '
              f'"expires": time("{expires.isoformat()}Z")}}')
    result = vero.run(
        plan(task("new", step("/", f"certificate == {wanted}")),
             task("reused", step("/"), step("/", "reused", f"certificate == {wanted}"),
                  step("/", f"responses map (it.certificate) == [{wanted}]", repeat={"count": 1}))),
        "--ca-cert", certificates.ca.cert, url=server.url)
    assert result.status == 0
    hold(Response(), "certificate == nil")


def test_times_are_read_as_rfc_3339_and_rfc_9110_write_them(hold, refuse):
    hold(Response(), *(f'unix(time("{text}")) == 784111777' for text in (
        "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994", "1994-11-06t08:49:37.999z", "1994-11-06 03:19:37-05:30")),
        'string(time("1937-01-01T12:00:27.87+00:20")) == "1937-01-01T11:40:27.870Z"',
        'time("1990-12-31T15:59:60-08:00") == time("1991-01-01T00:00:00Z")',
        'time("0001-01-01T00:00:00Z") < time("9999-12-31T23:59:59.999999999Z")',
        'time("2024-03-01T00:00:00.25Z") - 1d - 500ms == time("2024-02-28T23:59:59.75Z")',
        'time("2024-01-01T00:00:00.9Z") - time("2024-01-01T00:00:02.1Z") == -1.2s',
        "max([now(), 1s + now()]) - now() == 1s", "unique([now(), now(), now() + 1ns]) count 2")
    refuse("is neither a time with its zone", *(f'time("{text}") < now()' for text in (
        "2024-05-31", "2024-05-31T09:30:00", "2023-02-29T00:00:00Z", "2024-13-01T00:00:00Z",
        "2024-05-31T24:00:00Z", "2024-05-31T09:30:00.Z", "2024-05-31T09:30:00Zx", "",
        "Sun, 06 Nov 1994 08:49:37 +0200")))
    refuse("cannot add a time and a", "now() + now() == 1", "now() + 1 == 1")
    refuse("292 years", 'now() - time("0001-01-01T00:00:00Z") > 1s')
    refuse("the years 0 to 9999", 'time("9999-12-31T23:59:59Z") + 1s > now()')


def test_a_request_has_one_now_and_many_uuids(vero, server):
    http = {"method": "POST", "url": "$url", "headers": {
        "At": "{{ now() }}", "Mac": '{{ hmacSha256("k", string(now())) }}',
        "Id": ["{{ uuid() }}", "{{ uuid() }}"]},
        "json": "{{ [1, 2] map ([1, 2] map (uuid())) }}"}
    before = time.time()
    vero.run(plan(task("t", step("", "responses count 2", http=http, repeat={"count": 2}))),
             url=server.url)
    ids = set()
    for request in server.requests:
        at = request.header("At")
        assert before <= datetime.datetime.fromisoformat(at[:-1] + "+00:00").timestamp() \
            <= time.time()
        assert request.header("Mac") == hmac.new(b"k", at.encode(), hashlib.sha256).hexdigest()
        ids |= {uuid.UUID(id) for id in re.findall(r"[-0-9a-f]{36}(?!\w)", request.header("Id")
                                                   + request.body.decode())}
    assert len(ids) == 12 and {id.version for id in ids} == {4}


def test_a_failure_is_explained_with_the_uuid_that_failed(run):
    result = run(Response(), *['[1, 2] all (uuid() < "8")'] * 40)
    verdicts = result.stdout.split("  assert  ")[1:]
    assert verdicts and all(re.search(r'fails: uuid\(\) = "[89a-f]', text) for text in verdicts)
    assert not re.search(r'fails: uuid\(\) = "[0-7]', result.stdout)


def test_encodings_and_digests(hold, refuse):
    hold(Response(body=b"\xfb\xff\x00"),
         '["", "f", "fo", "foobar"] map (base64(it)) == ["", "Zg==", "Zm8=", "Zm9vYmFy"]',
         r'base64Decode("Zm9v\r\nYg") == "foob"', 'base64Decode("-_8A") == bytes',
         'base64(bytes) == "+/8A"',
         f'sha256(bytes) == "{hashlib.sha256(bytes([251, 255, 0])).hexdigest()}"',
         f'hmacSha256("", "") == "{hmac.new(b"", b"", hashlib.sha256).hexdigest()}"',
         'hmacSha256("Jefe", "what do ya want for nothing?") startsWith "5bdcc146bf60754e6a0424"')
    refuse("is not base64", 'base64Decode("a") == ""', 'base64Decode("a?b=") == ""')
    refuse("has three parts", 'jwt("e30.e30") == {}', 'jwt("e30.e30.a.b.c") == {}')
    refuse("not a JSON object", 'jwt("e30.W10.") == {}', 'jwt("www.example.com") == {}')


def test_streams(hold, refuse):
    hold(Response(body='\ufeff{"a":1.10}\r\n\n  \n[2]\nnull'),
         'ndjson(text) == [{"a": 1.1}, [2], nil]', 'ndjson("") == []')
    refuse("line 3 of text is not valid JSON", "ndjson(text) == []", reply=Response(body="1\n\n{"))
    hold(Response(body="\ufeff: hello\ndata:a\ndata\ndata:  b:c\n\n"
                       "event: add\r\nid: 7\r\ndata: x\r\n\r\n"
                       "event: lost\n\nretry: 1\rdata\r\rid\ndata: y\n\ndata: unfinished\n"),
         r'sse(text) map (values(it)) == [["message", nil, "a\n\n b:c"], ["add", "7", "x"], '
         '["message", "7", ""], ["message", nil, "y"]]')


def test_link(hold, refuse, run):
    header = (r'</a,b;c>; title="x, \"; rel=next"; rel=prev, ,<http://h/2>;REL = "last Next";'
              'rel=first, </3>; rel=next')
    hold(Response(headers={"Link": header}), 'link(headers.link, "next") == "http://h/2"',
         'link(headers.link, "prev") == "/a,b;c"', 'link(headers.link, "first") == nil',
         'link(headers.other, "next") == nil')
    refuse("is not a Link header", 'link("/2; rel=next", "next") == nil')
    assert run(Response(json={}), 'link(body.a.b, "next") == nil').states == {"t": "failed"}


def test_xpath_on_xml(hold, refuse):
    feed = typed('''<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE feed [<!ENTITY co "Co">]>
        <feed xmlns="urn:a"><title>Café &co;</title><entry Id="1"><m:n xmlns:m="urn:m">0.1</m:n>
        </entry><entry Id="2"><![CDATA[<b>]]><n>0.2</n></entry></feed>'''.encode("latin-1"),
                 "application/atom+xml; charset=iso-8859-1")
    hold(feed, *(f"xpath(text, '{path}') == {value}" for path, value in {
        "/feed/title": '"Café Co"', "//entry[1]/@Id": '"1"', "//m:n": '"0.1"', "//none": "nil",
        "feed/entry[2]/text()": '"<b>"', "count(//entry)": "2", "sum(//m:n | //n)": "0.3",
        "//n > 0": "true", "namespace-uri(/*)": '"urn:a"', "number(//title)": "nil",
        "(//n/ancestor::*/@Id | //title)[1]": '"Café Co"'}.items()),
        "xpath(bytes, '//title') == 'Café Co'")
    refuse("a prefix that the document does not declare", "xpath(text, '//x:n') == nil", reply=feed)
    refuse("a function that XPath 1.0", "xpath(text, 'lower-case(/)') == nil", reply=feed)
    refuse("is not well-formed XML", "xpath('<order><id>1</id>', '//id') == '1'")
    refuse("neither XML nor HTML", "xpath('{}', '//a') == nil", "xpath('', '//a') == nil")


def test_xpath_tells_apart_texts_of_one_length_in_one_step(hold):
    hold(Response(json=[f"<n>{digit}</n>" for digit in "1213"]),
         """body map (xpath(lower(it), '/n')) == ["1", "2", "1", "3"]""",
         "xpath(body[1], '/n') == '2'")


def test_xpath_on_html(hold, refuse):
    page = "<!doctype html><meta charset=latin1><TITLE>é&nbsp;</TITLE><main><input name=c value=7>"
    hold(Response(body=page), r"""xpath(text, '//title') == "é\u00a0" """,
         """xpath(text, '//main/input[@name="c"]/@value') == "7" """,
         "xpath('<ul><li>a<li>b</ul>', '//li[2]') == 'b'")
    refuse("the limit of 256 levels", "xpath(text, '//p') == nil",
           reply=Response(body=f"<html>{'<div>' * 300}<p>"))


def test_xpath_reads_nothing_else_and_bounds_entities(vero, server, hold, refuse):
    vero.write("other.txt", "other")
    hold(Response(body=f'<!DOCTYPE r SYSTEM "{server.url}/dtd" [<!ENTITY f SYSTEM "other.txt">'
                       f'<!ENTITY u SYSTEM "{server.url}/u">]><r>[&f;&u;]</r>'),
         "xpath(text, '/r') == '[]'")
    assert server.targets == ["/"]
    if b"tsan_init" in vero.program.read_bytes():
        pytest.skip("ThreadSanitizer takes half a minute to reach the limit")
    refuse("is past a limit", "xpath(text, '/r') == ''", reply=Response(
        body=f'<!DOCTYPE r [<!ENTITY e "{"x" * 20000}">]><r>{"&e;" * 20000}</r>'))


def test_a_file_is_read_beside_its_plan_and_never_rendered(vero, server):
    vero.write("in/q.graphql", "\ufeff{{ a }}\r\n".encode())
    vero.write("in/a.bin", b"\xff\x00")
    server.reply = Response(body=b"\xff\x00")
    http = {"method": "POST", "url": "$url", "json": ['{{ file("q.graphql") }}']}
    vero.write("in/p.yaml", plan(task("t", step("", 'bytes == file("a.bin")', http=http))),
               url=server.url)
    assert vero("run", "in/p.yaml").status == 0
    assert server.requests[0].body == br'["{{ a }}\r\n"]'
    assert vero("run", "in/p.yaml", "--json", "in/a.bin").status == 2


@pytest.mark.parametrize("assertion, message", [
    ('text == file("gone")', 'column 14 of `text == file("gone")`: cannot read "gone": no such'),
    ("text == file(url)", "its path must be written out"),
    ("xpath(text, '//a[') == nil", "the path is not valid XPath 1.0"),
    ("now(1) == nil", "now is given 1 argument; write now()"),
])
def test_what_is_wrong_in_a_call_is_found_at_load(run, server, assertion, message):
    result = run(Response(), assertion)
    assert (result.status, server.requests) == (2, []) and message in result.stderr


def test_the_event_log_keeps_the_certificate_and_no_cookie_value(vero, serve, certificates):
    server = serve(COOKIES, tls=certificates.server.context())
    result = vero.run(plan(task("t", step("/end", 'cookies.sid.value == "x"'))), "--events", "log",
                      "--ca-cert", certificates.ca.cert, url=server.url)
    log = (vero.folder / "log").read_text()
    assert '"certificate":{"subject":"CN=vero test server","issuer":"CN=vero test ca",' in log
    assert "hidden" not in log and vero("report", "log").stdout == result.stdout
