"""What ordinary servers send and people save: other codings and charsets, parts, strict cookies."""

import ctypes
import gzip
import zlib

import pytest

from imports import imported
from scripted import Response, in_turn

JSON = {"Content-Type": "application/json"}


def brotli(data):
    out = ctypes.create_string_buffer(len(data) + 1024)
    size = ctypes.c_size_t(len(out))
    assert ctypes.CDLL("libbrotlienc.so.1").BrotliEncoderCompress(
        4, 22, 0, ctypes.c_size_t(len(data)), data, ctypes.byref(size), out)
    return out.raw[:size.value]


def zstd(data):
    out = ctypes.create_string_buffer(len(data) + 1024)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(
        out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)), 3)
    return out.raw[:size]


CODINGS = pytest.mark.parametrize("name, pack", [
    ("br", brotli), ("zstd", zstd), ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data)[2:-4])])


@pytest.fixture
def read(vero, server):
    def run(reply, *checks):
        server.reply = reply
        step = {"http": {"url": server.url}, "assert": list(checks)}
        return vero.run({"tasks": [{"name": "a", "steps": [step]}]})
    return run


@CODINGS
def test_a_coding_is_decoded_and_a_cut_one_is_broken(read, name, pack):
    headers, packed = JSON | {"Content-Encoding": name}, pack(b'{"a":1}')
    assert read(Response(200, packed, headers), "body.a == 1",
                f"size.wire == {len(packed)}").status == 0
    assert f"({name}: {len(packed)} bytes on the wire, 7 decoded)" in \
        read(Response(200, packed, headers), "status == 201").stdout
    assert read(Response(200, packed[:-2], headers), "status == 200").lines("error") == [
        f"response 1: the {name} body is broken: it ends too soon"]


@CODINGS
def test_the_cap_holds_for_what_a_coding_expands_to(read, name, pack):
    cap = 8 << 20
    for size, check in [(cap, "not truncated"), (cap + 1, "truncated")]:
        reply = Response(200, pack(b"1" * size), {"Content-Encoding": name})
        assert read(reply, check, f"size.decoded == {cap}").status == 0


def test_headers_that_say_nothing_new_are_accepted(read):
    head = b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Encoding: none\r\n"
    assert read(head + b'Content-Length: 7, 7\r\n\r\n{"a":1}', "body.a == 1").status == 0
    assert read(head + b'Content-Length: 7, 8\r\n\r\n{"a":1}', "body.a == 1").lines("error") == [
        "the response's Content-Length is not one valid number"]


@pytest.mark.parametrize("label, codec, text", [
    ("ISO-8859-1", "cp1252", "é€"), ("us-ascii", "cp1252", "é"), ("gb2312", "gbk", "镕中"),
    ("Shift_JIS", "cp932", "表①"), ("euc-kr", "cp949", "똠"), ("utf-16", "utf-16", "é"),
    ("latin5", "cp1254", "ğ€"),
])
def test_json_is_read_in_the_charset_that_a_browser_would_take(read, label, codec, text):
    reply = Response(200, f'{{"a":"{text}"}}'.encode(codec),
                     {"Content-Type": f"application/json; charset={label}"})
    assert read(reply, f'body.a == "{text}"').status == 0
    assert read(reply, "status == 200").status == 0


def test_a_206_is_a_part_unless_it_has_everything(read):
    def part(body, total, **headers):
        return Response(206, body, JSON | headers | {
            "Content-Range": f"bytes 0-{len(body) - 1}/{total}"})

    assert read(part(b'{"a"', 7), """text == '{"a"'""").status == 0
    assert read(part(b"12", 3), 'body == "12"').status == 0
    assert read(part(b'{"a":1}', 7), "body.a == 1").status == 0
    assert read(part(gzip.compress(b"1")[:9], 21, **{"Content-Encoding": "gzip"}),
                "len(bytes) == 9").status == 0


def visit_twice(vero, server, host, *cookies):
    server.reply = in_turn(Response(headers=[("Set-Cookie", it) for it in cookies]), Response())
    steps = [{"http": {"url": f"http://{host}:{server.port}/"}, "assert": ["status == 200"]}
             for _ in range(2)]
    result = vero.run({"tasks": [{"name": "a", "cookies": True, "steps": steps}]}, "--verbose",
                      "--resolve", f"{host}:{server.port}:127.0.0.1")
    return server.requests[1].header("Cookie"), result.stdout


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_secure_cookies_go_back_to_loopback_if_they_keep_their_names_rules(vero, server, host):
    sent, shown = visit_twice(vero, server, host, "a=1; Secure", "__Host-b=1; Secure; Path=/",
                              "__Host-c=1; Secure", "__Secure-d=1")
    assert sent == "a=1; __Host-b=1"
    assert ("(cookies refused: __Host-c needs Secure, Path=/ and no Domain; "
            "__Secure-d needs Secure)") in shown


def test_the_exchange_says_why_a_cookie_did_not_come_back(vero, server):
    sent, shown = visit_twice(vero, server, "shop.co.uk", "a=1; Secure", "b=1; Domain=co.uk",
                              "c=1; Path=/x", "__Secure-d=1; Secure")
    assert sent is None
    assert ("(cookies refused: b has a public suffix as its Domain; "
            "__Secure-d must be set over https)") in shown
    assert "(cookies held back: a is Secure, and this is not https; c is for another path)" in shown


def test_a_quote_within_a_plain_csv_cell_is_text(vero, server):
    vero.write("rows.csv", 'item,note\n27" monitor,a "b" c\n"5"" disk",9"\n')
    step = {"http": {"method": "POST", "url": server.url, "body": "{{ row.item }}|{{ row.note }}"},
            "assert": ["status == 200"]}
    vero.run({"tasks": [{"name": "a", "each": {"file": "rows.csv"}, "steps": [step]}]})
    assert sorted(it.body for it in server.requests) == [b'27" monitor|a "b" c', b'5" disk|9"']


def test_a_name_alone_in_a_dotenv_file_takes_the_environments_value(vero, server):
    step = {"http": {"url": server.url + "/{{ env.A }}/{{ env.B }}"}, "assert": ["status == 200"]}
    vero.run({"env": {"A": "a", "B": "b"}, "tasks": [{"name": "a", "steps": [step]}]},
             "--env-file", vero.write(".env", "export A # from outside\nB"), env={"A": "outer"})
    assert server.targets == ["/outer/b"]


def run_imported(vero, server, command):
    plan = imported(vero, "curl", command.replace("HOST", server.address).encode())
    assert plan.todos == []
    assert vero("run", "plan.yaml", env={"PASSWORD": "pw"}).status == 0
    return server.requests


@pytest.mark.parametrize("command, target, body", [
    ("curl -T a.txt 'http://HOST/dir/?x=1'", "/dir/a.txt?x=1", b"one"),
    ("curl http:/HOST/a", "/a", b""),
    ('curl http://HOST/ `\n -d "{`"a`": `"b\\c`$`"}" `\n -H "A: `"b`""', "/", b'{"a": "b\\c$"}'),
])
def test_an_imported_command_sends_what_it_meant(vero, server, command, target, body):
    vero.write("a.txt", "one")
    assert [(it.target, it.body) for it in run_imported(vero, server, command)] == [(target, body)]


def test_an_empty_cookie_file_gives_an_imported_command_a_jar(vero, server):
    server.reply = Response(headers={"Set-Cookie": "id=1"})
    requests = run_imported(vero, server, "curl -b '' http://HOST/a http://HOST/b")
    assert [it.header("Cookie") for it in requests] == [None, "id=1"]


def test_an_imported_digest_login_waits_for_its_challenge(vero, server):
    server.reply = in_turn(Response(401, headers={
        "WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth"'}), Response())
    first, second = run_imported(vero, server, "curl --digest -u ada:pw http://HOST/")
    assert first.header("Authorization") is None
    assert second.header("Authorization").startswith('Digest username="ada"')


@pytest.mark.parametrize("label, codec", [("iso-8859-1", "cp1252"), ("shift_jis", "cp932"),
                                          ("gbk", "gbk"), ("utf-16", "utf-16")])
def test_a_token_in_json_of_another_charset_stays_hidden(read, label, codec):
    name = "é" if codec == "cp1252" else "表"
    reply = Response(200, f'{{"name":"{name}","token":"s3cr3t-v4lue"}}'.encode(codec),
                     {"Content-Type": f"application/json; charset={label}"})
    result = read(reply, "status == 201", 'body.token == "x"', "body == nil")
    assert result.states == {"a": "failed"}
    assert "s3cr3t" not in result.stdout.replace("\\x00", "")


@CODINGS
def test_a_stream_is_decoded_as_it_comes(vero, server, name, pack):
    server.reply = Response(200, pack(b"data: " + b"x" * 50000 + b"\n\n"),
                            {"Content-Encoding": name, "Content-Type": "text/event-stream"})
    steps = [{"http": {"url": server.url}, "open": "feed", "assert": ["status == 200"]},
             {"receive": {"from": "feed"}, "assert": ["len(text) == 50000"]}]
    assert vero.run({"tasks": [{"name": "a", "steps": steps}]}).status == 0
