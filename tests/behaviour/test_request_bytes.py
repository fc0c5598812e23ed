"""The server sees what the plan says, byte for byte, and nothing else."""

import hashlib

import pytest

DEFAULTS = ["Accept-Encoding: gzip", "User-Agent: vero"]
BOUNDARY = "vero-boundary-0000000000000000"
FILE = b"\x00\xff\r\n{{ not a template }}"


@pytest.fixture
def send(vero, server):
    """Runs one step whose `http` has these keys."""
    def run(keys, url="$url/x", *flags):
        return vero.run(f"""
            env: {{ key: {{ secretRef: KEY }} }}
            tasks:
              - name: send
                steps:
                  - http: {{ url: "{url}", {keys} }}
                    assert: [status == 200]
            """, *flags, env={"KEY": " padded-secret "},
                        url=server.url, address=server.address, port=server.port)
    return run


def assert_received(server, start, headers, body=None):
    length = [] if body is None else [f"Content-Length: {len(body)}"]
    lines = [f"{start} HTTP/1.1", f"Host: {server.address}", *headers, *length, "", ""]
    assert [request.raw for request in server.requests] == [
        "\r\n".join(lines).encode() + (body or b"")]


def typed(content_type):
    return [DEFAULTS[0], f"Content-Type: {content_type}", DEFAULTS[1]]


def test_a_bare_request_has_only_the_two_default_headers(send, server):
    assert send("").status == 0
    assert_received(server, "GET /x", DEFAULTS)


def test_headers_go_out_sorted_without_case_and_as_typed(send, server):
    send('headers: { x-b: [2, 1], X-A: 007, b: "", Accept: 1.10 }')
    assert_received(server, "GET /x", [
        "Accept: 1.10", DEFAULTS[0], "b:", DEFAULTS[1], "X-A: 007", "x-b: 2", "x-b: 1"])


def test_a_plan_replaces_and_removes_default_headers(send, server):
    send("method: PUT, json: 1, "
         "headers: { user-agent: mine, accept-encoding: null, content-type: text/x }")
    assert_received(server, "PUT /x", ["content-type: text/x", "user-agent: mine"], b"1")


def test_a_plans_host_header_is_the_only_one(send, server):
    send("headers: { Host: api.test }")
    assert server.requests[0].header("Host") == "api.test"


@pytest.mark.parametrize("keys, headers, body", [
    ('json: { z: 1.10, a: [9007199254740993, "é\\n", null] }', typed("application/json"),
     '{"z":1.10,"a":[9007199254740993,"é\\n",null]}'.encode()),
    ("json: null", typed("application/json"), b"null"),
    ('form: { z: "a b&c=é", a: [2, 1], e: "" }', typed("application/x-www-form-urlencoded"),
     b"a=2&a=1&e=&z=a+b%26c%3D%C3%A9"),
    ('body: "a\\0b\\r\\n"', DEFAULTS, b"a\0b\r\n"),
    ('body: ""', DEFAULTS, b""),
    ("", DEFAULTS, b""),
    ("bodyFile: data.bin", typed("application/octet-stream"), FILE),
])
def test_each_kind_of_body_has_its_bytes_and_its_type(vero, send, server, keys, headers, body):
    vero.write("data.bin", FILE)
    assert send(f"method: POST, {keys}").status == 0
    assert_received(server, "POST /x", headers, body)


def test_a_large_body_is_sent_without_asking_first(vero, send, server):
    body = bytes(range(256)) * 8192
    vero.write("large.bin", body)
    send("method: POST, bodyFile: large.bin")
    assert_received(server, "POST /x", typed("application/octet-stream"), body)


def test_multipart_sends_fields_and_then_files_and_prints_no_file(vero, send, server):
    vero.write("files/data.bin", FILE)
    result = send("method: POST, multipart: { fields: { z: 1, b: é }, files: { "
                  "y: files/data.bin, "
                  "a: { path: files/data.bin, filename: 'ü\".pdf', contentType: a/b } } }",
                  "$url/x", "--verbose")
    parts = [
        'name="b"\r\n\r\né'.encode(),
        b'name="z"\r\n\r\n1',
        'name="a"; filename="ü%22.pdf"\r\nContent-Type: a/b\r\n\r\n'.encode() + FILE,
        b'name="y"; filename="data.bin"\r\nContent-Type: application/octet-stream\r\n\r\n' + FILE,
    ]
    opening = f"--{BOUNDARY}\r\nContent-Disposition: form-data; ".encode()
    body = b"".join(opening + part + b"\r\n" for part in parts) + f"--{BOUNDARY}--\r\n".encode()
    assert_received(server, "POST /x", typed(f"multipart/form-data; boundary={BOUNDARY}"), body)
    digest = hashlib.sha256(FILE).hexdigest()
    assert result.stdout.count(f"«file files/data.bin, {len(FILE)} bytes, sha256 {digest}»") == 2
    assert "not a template" not in result.stdout


@pytest.mark.parametrize("url, keys, target", [
    ("$url", "", "/"),
    ("$url?a=1", "", "/?a=1"),
    ("$url/a b/é?q=ü x#part", "", "/a%20b/%C3%A9?q=%C3%BC%20x"),
    ("$url/a/../b/./%2f//?z=1&a[]={2}&flag", "", "/a/../b/./%2f//?z=1&a[]={2}&flag"),
    ("$url/?z=%2f&b=1", 'query: { b: [0, 2], a: "x y+" }', "/?a=x+y%2B&b=1&b=0&b=2&z=%2F"),
])
def test_the_target_is_encoded_only_where_it_must_be(send, server, url, keys, target):
    send(keys, url)
    assert_received(server, f"GET {target}", DEFAULTS)


ESCAPED_AND_PLAIN = """
    tasks:
      - name: send
        steps:
          - { http: { url: "$url/a%2fb?c=%2f" }, assert: [status == 200] }
          - { http: { url: "$url/plain" }, assert: [status == 200] }
    """


def test_escapes_keep_their_case_through_a_proxy(vero, server):
    vero.run(ESCAPED_AND_PLAIN, env={"HTTP_PROXY": server.url}, url="http://api.test")
    assert server.targets == ["http://api.test/a%2fb?c=%2f", "http://api.test/plain"]


def test_escapes_keep_their_case_over_http2(vero, nginx, certificates):
    site = nginx("""
        listen $address ssl http2;
        ssl_certificate $pem;
        ssl_certificate_key $pem;
        return 200;
        """, pem=certificates.server.both)
    vero.run(ESCAPED_AND_PLAIN, "--ca-cert", certificates.ca.cert, url=site.url)
    assert [entry["request"] for entry in site.access_log()] == [
        "GET /a%2fb?c=%2f HTTP/2.0", "GET /plain HTTP/2.0"]


def test_a_host_that_is_not_ascii_goes_out_as_punycode(send, server):
    send("", "http://bücher.test:$port/", "--resolve",
         f"xn--bcher-kva.test:{server.port}:127.0.0.1")
    assert server.requests[0].header("Host") == f"xn--bcher-kva.test:{server.port}"


def test_credentials_in_the_url_become_a_header_that_is_shown_but_not_told(send, server):
    result = send("", "http://me:p%40ssword1@$address/x", "--verbose")
    assert_received(server, "GET /x",
                    [DEFAULTS[0], "Authorization: Basic bWU6cEBzc3dvcmQx", DEFAULTS[1]])
    assert result.lines("> authorization:") == ["Basic «secret»"]
    assert "ssword1" not in result.stdout


def test_a_secret_stays_hidden_when_a_header_drops_the_space_around_it(send, server):
    result = send('headers: { X-Key: "{{ env.key }}" }', "$url/x", "--verbose")
    assert_received(server, "GET /x", [*DEFAULTS, "X-Key: padded-secret"])
    assert result.lines("> x-key:") == ["«secret key»"]


@pytest.mark.parametrize("escape", [r"\r", r"\n", r"\u0000"])
def test_a_rendered_line_end_in_a_header_errors_and_nothing_is_sent(send, server, escape):
    result = send(f"headers: {{ X-Id: '{{{{ \"a{escape}\" + run.id }}}}' }}")
    assert result.lines("error") == ['header "X-Id" has a CR, LF or NUL in its value']
    assert (result.states, server.connections) == ({"send": "errored"}, 0)


@pytest.mark.parametrize("name", ["content-length", "TRANSFER-ENCODING"])
def test_a_header_that_frames_the_body_is_a_load_error(send, server, name):
    result = send(f"method: POST, body: x, headers: {{ {name}: 1 }}")
    assert f'header "{name}" cannot be set by a plan' in result.stderr
    assert (result.status, server.connections) == (2, 0)


def test_a_list_from_a_template_repeats_the_name(send, server):
    fields = """{ A: "{{ [1, 'x y', ''] }}", B: "{{ raw([]) }}", C: "{{ string([1]) }}" }"""
    assert send(f"method: POST, query: {fields}, form: {fields}, headers: {fields}").status == 0
    pairs = "A=1&A=x+y&A=&C=%5B1%5D"
    assert_received(server, f"POST /x?{pairs}",
                    ["A: 1", "A: x y", "A:", DEFAULTS[0], "C: [1]",
                     "Content-Type: application/x-www-form-urlencoded", DEFAULTS[1]],
                    pairs.encode())


def test_nil_in_a_list_from_a_template_is_never_sent(send, server):
    result = send('query: { a: "{{ [1, nil] }}" }')
    assert "an element of [1, nil] is nil" in result.stdout
    assert server.requests == []


def test_a_base_url_that_turns_out_to_have_a_query_sends_nothing(vero, server):
    result = vero.run("""
        defaults: { baseUrl: "{{ tasks.first.results.base }}" }
        tasks:
          - name: first
            steps:
              - http: { url: "$url/first" }
                assert: [status == 200]
                results: { base: '"$url/v1?key=1"' }
          - name: second
            steps: [{ http: { url: /orders }, assert: [status == 200] }]
        """, url=server.url)
    assert "a base URL cannot have a ? or a #" in result.stdout
    assert len(server.requests) == 1
