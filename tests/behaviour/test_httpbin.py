"""Plans against httpbin, which reads requests and writes responses in its own way."""

import base64

import pytest

from runner import block


@pytest.fixture
def passes(vero, httpbin):
    """Runs these steps as a task with a jar, and returns whether it passed."""
    def run(steps):
        indented = block(steps).replace("\n", "\n      ")
        plan = f"tasks:\n  - name: a\n    cookies: true\n    steps:\n      {indented}"
        return vero.run(plan, url=httpbin.url).states == {"a": "passed"}
    return run


def test_json_comes_back_exactly(passes):
    assert passes(r"""
        - http:
            method: PATCH
            url: $url/anything
            json: { id: 9007199254740993, name: "Zoë \"Z\"\n", tags: [true, null] }
          assert:
            - body.method == "PATCH"
            - body.json == request.body
            - body.json.id == 9007199254740993
            - body.json.name == "Zoë \"Z\"\n"
            - body.headers.Content-Type == "application/json"
        """)


def test_a_query_and_a_form_come_back_as_written(passes):
    assert passes("""
        - http:
            method: POST
            url: $url/post?own=a%26b
            query: { q: "é +&=%", n: [2, 007] }
            form: { note: "a b+c&d", empty: "" }
          assert:
            - 'body.args == {"own": "a&b", "q": "é +&=%", "n": ["2", "007"]}'
            - 'body.form == {"note": "a b+c&d", "empty": ""}'
        """)


def test_uploads_arrive_whole(vero, passes):
    content = bytes(range(256)) + b"\r\n--vero-boundary-0000000000000000--\r\n"
    vero.write("data.bin", content)
    encoded = base64.b64encode(content).decode()
    assert passes(f"""
        - http:
            method: POST
            url: $url/post
            multipart:
              fields: {{ title: Résumé }}
              files: {{ doc: {{ path: data.bin, contentType: application/pdf }} }}
          assert:
            - body.form.title == "Résumé"
            - body.files.doc == "data:application/pdf;base64,{encoded}"
        - http: {{ method: PUT, url: $url/put, bodyFile: data.bin }}
          assert:
            - body.data == "data:application/octet-stream;base64,{encoded}"
        """)


def test_gzip_is_decoded(passes):
    assert passes("""
        - http: { url: $url/gzip }
          assert:
            - body.gzipped
            - size.wire == number(headers.content-length)
            - size.decoded == len(bytes)
            - size.decoded != size.wire
        """)


def test_cookies_are_set_and_deleted_through_redirects(passes):
    assert passes("""
        - http: { url: "$url/cookies/set?a=1&b=2", followRedirects: true }
          assert: ['body.cookies == {"a": "1", "b": "2"}']
        - http: { url: "$url/cookies/delete?a", followRedirects: true }
          assert: ['body.cookies == {"b": "2"}']
        """)


def test_relative_absolute_and_body_keeping_redirects_are_followed(passes):
    assert passes("""
        - http: { url: $url/relative-redirect/3, followRedirects: true }
          assert: [redirects count 3, url == "$url/get"]
        - http: { url: $url/absolute-redirect/10, followRedirects: true }
          assert: [redirects count 10, url == "$url/get"]
        - http:
            method: POST
            url: $url/redirect-to
            query: { url: /post, status_code: 307 }
            json: { kept: true }
            followRedirects: true
          assert: [body.json.kept, redirects count 1]
        """)


def test_a_chunked_body_is_read_to_its_end(passes):
    assert passes("""
        - http: { url: "$url/bytes/50000?seed=1" }
          assert: [size.decoded == 50000]
          results: { whole: bytes }
        - http: { url: "$url/stream-bytes/50000?seed=1&chunk_size=777" }
          assert:
            - headers.transfer-encoding == "chunked"
            - size.wire == 50000
            - bytes == results.whole
        """)


def test_credentials_in_the_url_log_in(passes, httpbin):
    assert passes(f"""
        - http: {{ url: "http://me:p%40ss@127.0.0.1:{httpbin.port}/basic-auth/me/p@ss" }}
          assert: [body.authenticated]
        """)
