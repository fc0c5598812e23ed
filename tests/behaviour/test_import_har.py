"""`vero import har`, and what the command does for every kind of file."""

import subprocess

import pytest

from imports import imported, refusal
from scripted import Response


def pairs(*items):
    return [{"name": name, "value": value} for name, value in items]


def entry(url, method="GET", headers=(), status=200, mime="application/json", more=None, **request):
    return {"startedDateTime": "2026-01-01T10:00:00.000+01:00",
            "request": {"method": method, "url": url, "headers": pairs(*headers), **request},
            "response": {"status": status, "content": {"mimeType": mime}}, **(more or {})}


def har(*entries):
    return {"log": {"version": "1.2", "entries": list(entries)}}


def test_pseudo_and_transport_headers_are_left_out(vero, server):
    headers = [(":authority", "a.test"), (":path", "/a"), ("Host", "a.test"), ("TE", "trailers"),
               ("Connection", "keep-alive"), ("accept-encoding", "gzip, br"), ("x-a", "{{ 007 }}"),
               ("content-length", "17"), ("cookie", "a=s3s"), ("cookie", "b=1d"),
               ("user-agent", "Browser")]
    server.reply = Response(201)
    result = imported(vero, "har", har(entry(
        f"{server.url}/a?b=%2f&a#c", "POST", headers, 201, queryString=pairs(("b", "/")),
        postData={"mimeType": "application/json", "text": '{"b":1.0,"a":"x"}'})))
    assert "status == 201" in result.text and "json:" in result.text and not result.todos
    assert vero("run", "plan.yaml", env={"A": "s3s", "B": "1d"}).status == 0
    [request] = server.requests
    assert (request.target, request.body) == ("/a?b=%2f&a", b'{"b":1.0,"a":"x"}')
    assert {name.lower(): value for name, value in request.headers} == {
        "host": server.address, "accept-encoding": "gzip", "content-length": "17",
        "content-type": "application/json", "cookie": "a=s3s; b=1d", "user-agent": "Browser",
        "x-a": "{{ 007 }}"}


def test_static_assets_are_left_out_and_counted(vero):
    result = imported(vero, "har", har(
        entry("http://a.test/bundle", more={"_resourceType": "script"}),
        entry("http://a.test/style", headers=[("Sec-Fetch-Dest", "style")], mime=""),
        entry("http://a.test/logo", mime="image/png"),
        entry("http://a.test/font.WOFF2?v=1", status=304, mime=""),
        entry("http://a.test/avatar", mime="image/png", more={"_resourceType": "fetch"}),
        entry("http://a.test/repos/next.js", more={"_resourceType": "xhr"}),
        entry("http://a.test/up.png", "PUT", mime="image/png"),
        entry("http://a.test/a", "OPTIONS", more={"_resourceType": "preflight"}),
        entry("wss://a.test/live", status=101), entry("data:text/plain,a")))
    assert result.stderr.splitlines() == [
        "vero: left out 4 static assets", "vero: left out 1 CORS preflight",
        "vero: left out 2 entries that are not HTTP, such as WebSockets",
        "vero: imported 3 tasks, with 0 TODOs"]
    assert "needs: [get-avatar, get-repos-next-js]" in result.text


def test_writes_keep_their_recorded_order(vero, server):
    def at(second, method, path):
        return entry(server.url + path, method,
                     more={"startedDateTime": f"2026-01-01T10:00:0{second}Z"})
    imported(vero, "har", har(at(3, "GET", "/a"), at(1, "POST", "/a"), at(2, "POST", "/a"),
                              at(4, "DELETE", "/a")))
    result = vero("run", "plan.yaml")
    assert list(result.states) == ["post-a", "post-a-2", "get-a", "delete-a"]
    assert [request.method for request in server.requests] == ["POST", "POST", "GET", "DELETE"]


def test_each_way_to_record_a_body(vero, server):
    form, parts = "application/x-www-form-urlencoded", "multipart/form-data; boundary=B"
    text = ('--B\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--B\r\nContent-Disposition'
            ': form-data; name="f"; filename="f.png"\r\nContent-Type: image/png\r\n\r\n\r\n'
            '--B--\r\n')
    recorded = [
        {"mimeType": form, "text": "b=1&a=%20", "params": pairs(("b", "1"), ("a", "%20"))},
        {"mimeType": form, "params": pairs(("a", "x y"), ("b", "007"))},
        {"mimeType": "a/b", "text": "AP8=", "encoding": "base64"},
        {"mimeType": parts, "text": text},
        {"mimeType": parts, "params": [*pairs(("a", "1")), {
            "name": "f", "fileName": "f.png", "contentType": "image/png"}]}]
    content = har(*(entry(server.url, "POST", postData=data) for data in recorded))
    assert len(imported(vero, "har", content).todos) == 4
    vero.write("f.png", b"PNG")
    assert imported(vero, "har", content).todos == []
    assert vero("run", "plan.yaml").status == 0
    bodies = [request.body for request in server.requests]
    assert bodies[:3] == [b"b=1&a=%20", b"a=x+y&b=007", b"\0\xff"]
    assert bodies[3] == bodies[4] and b"image/png\r\n\r\nPNG\r\n" in bodies[3]


def test_what_the_browser_did_not_record_is_a_todo(vero):
    result = imported(vero, "har", har(entry("http://a.test/", "POST", status=0, bodySize=9)))
    assert result.todos == ["the body was not recorded",
                            "no response was recorded; assert the right status"]


@pytest.mark.parametrize("recorded, todos", [
    ({"bodySize": 0}, ["the body was not recorded"]),
    ({"postData": {"text": "cut"}}, ["check the body: 5 bytes were sent, and 3 recorded"]),
    ({"postData": {"text": "café"}}, []),
])
def test_a_body_is_held_to_the_content_length_that_was_sent(vero, recorded, todos):
    sent = entry("http://a.test/", "POST", headers=[("content-length", "5")], **recorded)
    assert imported(vero, "har", har(sent)).todos == todos


def test_a_cached_response_is_asked_for_afresh(vero, server):
    imported(vero, "har", har(entry(server.url, headers=[("If-None-Match", '"a"')], status=304)))
    assert vero("run", "plan.yaml").status == 0
    assert server.requests[0].header("If-None-Match") is None


def test_a_credential_is_hidden_wherever_it_stands(vero):
    result = imported(vero, "har", har(
        entry("http://ada:urlpassword@a.test/reset/sesamesesame?q=c2VzYW1lc2VzYW1l"),
        entry("http://a.test/b", "P0ST", [("Referer", "http://a.test/?x=sesamesesame")]),
        entry("http://a.test/c", cookies=pairs(("sid", "sesamesesame")))))
    for secret in ("sesame", "urlpassword", "c2VzYW1l"):
        assert secret not in result.text
    assert 'url: "{{ env.url }}"\n' in result.text


def test_what_a_login_handed_out_is_hidden_under_any_name(vero):
    login = entry("http://a.test/login", "POST")
    login["response"] |= {"headers": pairs(("Set-Cookie", "csrf=from-cookie; Path=/")),
                          "content": {"text": '{"access_token": "from-body"}'}}
    result = imported(vero, "har", har(
        login, entry("http://a.test/?t=from-body", headers=[("X-Guard", "from-cookie")])))
    assert sorted(result.secrets) == ["ACCESS_TOKEN", "CSRF"] and "from-" not in result.text


def test_shared_headers_become_defaults(vero):
    result = imported(vero, "har", har(*(
        entry(f"http://a.test/{name}", headers=[("X-App", "1a"), ("X-Page", name)])
        for name in "ab")))
    assert "  headers:\n    X-App: 1a\ntasks:" in result.text
    assert (result.text.count("X-App"), result.text.count("X-Page")) == (1, 2)


def test_a_dash_reads_standard_input(program):
    result = subprocess.run([program, "import", "curl", "-"], input="curl a.test/b", text=True,
                            capture_output=True, check=True)
    assert "baseUrl: http://a.test\n" in result.stdout
    assert result.stderr == "vero: imported 1 task, with 0 TODOs\n"


@pytest.mark.parametrize("kind, content, message", [
    ("curl", har(), "this is a HAR file; use vero import har"),
    ("har", "curl -H 'a: b' a.test", "this is a curl command; use vero import curl"),
    ("har", "openapi: 3.1.0", "this is an OpenAPI document; use vero import openapi"),
    ("har", {"info": {}, "item": []}, "this is a Postman collection; use vero import postman"),
    ("har", {"swagger": "2.0"}, "this is an OpenAPI document; use vero import openapi"),
    ("postman", {"requests": [], "order": []}, "this is a Postman 1 collection; import it into"),
    ("curl", 'fetch("http://a.test");', "this is a JavaScript fetch call; use the browser's"),
    ("har", b"\x1f\x8b\x08", "this is a compressed file; unpack it first"),
    ("har", {"a": 1}, "this is not a HAR file: it has no log.entries"),
    ("har", '{"log":\n {"entries": [', "2"),
    ("har", {"log": {"version": "2.0", "entries": []}}, "this is HAR 2.0; save it as HAR 1.2"),
    ("har", har(), "it holds no request to import"),
    ("har", har({}), "log.entries[0] has no request.url"),
])
def test_another_kind_of_file_is_named(vero, kind, content, message):
    assert refusal(vero, kind, content).startswith(message)


def test_a_wrong_command_line_says_what_is_right(vero):
    assert 'did you mean "curl"' in vero("import", "crul", "a").stderr
    assert "usage: vero import curl|postman|har|openapi FILE" in vero("import", "a.har").stderr
    assert vero("import", "har", "a.har").stderr == "vero: a.har: no such file\n"


def test_a_status_written_with_a_fraction_is_asserted(vero):
    source = vero.write("a.json", har(entry("http://shop.test/a", status=201.0)))
    assert "- status == 201" in vero("import", "har", source).stdout
