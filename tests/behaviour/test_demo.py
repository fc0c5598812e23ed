"""`vero demo`, the examples, and vero-fixture."""

import http.client
import json
import re
import signal
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from daemons import Daemon
from runner import block, mask

EXAMPLES = Path(__file__).parents[2] / "examples"
PASSING = sorted(path.stem for path in EXAMPLES.glob("*.yaml")
                 if not path.stem.startswith("fail-") and path.stem not in ("load-errors", "shop"))


@pytest.fixture
def examples(vero, program):
    """Makes vero run in the folder of its own examples."""
    vero.folder = program.parents[1] / "share/vero/examples"


@pytest.fixture
def fixture_program(program):
    return program.with_name("vero-fixture")


def call(fixture, method, path, body=None, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with closing(http.client.HTTPConnection("127.0.0.1", fixture.port, timeout=20)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


def log_in(fixture):
    return call(fixture, "POST", "/login", '{"user":"a","password":"b"}')[1]["token"]


def test_the_demo_runs_every_example_that_is_meant_to_pass(vero):
    result = vero("demo", "--strict")
    assert (result.status, result.stderr) == (0, "")
    assert sorted({name.partition("/")[0] for name in result.states}) == \
        sorted(PASSING + [path.stem for path in EXAMPLES.glob("library/*.yaml")])


def test_the_demo_runs_an_example_by_name_with_the_flags_of_run(vero):
    result = vero("demo", "orders", "--verbose", "--run-id", "r1")
    assert result.states == {"login": "passed", "create-order": "passed", "check-order": "passed"}
    assert '> {"sku":"ABC-r1","qty":2}\n' in result.stdout


def test_the_demo_stops_its_fixture(vero):
    result = vero("demo", "fail-http")
    assert result.status == 1
    port = int(re.search(r"127\.0\.0\.1:(\d+)", result.stdout)[1])
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_an_unknown_example_is_a_usage_error_that_lists_the_others(vero):
    result = vero("demo", "order")
    examples = sorted([EXAMPLES / "library", *EXAMPLES.glob("*.yaml")])
    known = ", ".join(path.stem for path in examples)
    assert (result.status, result.stderr) == \
        (2, f'vero: no example is named "order"; there are {known}\n')


@pytest.mark.parametrize("name", PASSING)
def test_an_example_passes_twice_against_one_fixture(vero, examples, fixture, name):
    assert "\n  baseUrl: http://127.0.0.1:18080\n" in (vero.folder / f"{name}.yaml").read_text()
    for _ in range(2):
        result = vero("run", f"{name}.yaml", "--env", f"baseUrl={fixture.url}", "--run-id", "same",
                      "--allow-exec")
        assert (result.status, result.stderr) == (0, "")


def test_fail_http_shows_both_failure_blocks(vero, examples, fixture):
    result = vero("run", "fail-http.yaml", "--env", f"baseUrl={fixture.url}", "--jobs", 1)
    assert result.stderr == (
        'fail-http.yaml:17: warning: "responses all (it.status == 200)" holds on an empty '
        "responses; add responses count N or a len() assertion on it in the same step\n")
    exchange = (
        "  GET http://127.0.0.1:PPPPP/fixtures/status?code=503             "
        "HTTP/1.1 503 Service Unavailable  TIME\n"
        "    > accept-encoding: gzip\n"
        "    > user-agent: vero\n"
        "    < content-length: 17\n"
        "    < content-type: application/json\n"
        "    < date: DATE\n"
        '    < {"status":"503"}')
    assert result.masked == block("""
        FAIL  health › step 1 › assert #1                                 fail-http.yaml:11

        {exchange}

          assert  status == 200    failed
                  status = 503
                  fail-http.yaml:11

          timing  dns n/a  connect TIME  tls n/a  ttfb TIME  total TIME  (new connection)

        FAIL  three-tries › step 1 › assert #1                            fail-http.yaml:17

          responses  503 503 503  (serial, in send order, 3 sent)

        {exchange}

          assert  responses all (it.status == 200)    failed
                  responses = [503 503 503] (3 responses, by status)
                  responses element 0 fails: it.status = 503
                  responses element 1 fails: it.status = 503
                  responses element 2 fails: it.status = 503
                  fail-http.yaml:17

          timing  dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)

        summary  2 tasks: 0 passed, 2 failed, 0 errored, 0 skipped; 4 requests; TIME
        """).format(exchange=exchange)


def test_load_errors_shows_both_errors(vero, examples):
    result = vero("run", "load-errors.yaml")
    assert (result.status, result.stdout) == (2, "")
    assert result.stderr == (
        'load-errors.yaml:9: tasks.two-bodies.steps[0].http.method: method "post" must be an upper '
        "case HTTP method such as GET or POST\n"
        "load-errors.yaml:9: tasks.two-bodies.steps[0].http: an http step sends one body; this one "
        "sets form and json\n"
        "load-errors.yaml: 2 load error(s); nothing ran\n")


def test_the_secrets_example_prints_none_of_its_secrets(vero):
    result = vero("demo", "secrets", "--verbose")
    assert result.status == 0
    assert re.findall("not-a-real-key|demo-password|tok-", result.stdout) == []


def test_each_token_has_a_budget_of_three_and_orders_of_its_own(fixture):
    first, second = log_in(fixture), log_in(fixture)
    order = call(fixture, "POST", "/orders", '{"sku":"A","qty":1}', first)[1]["order"]
    assert [call(fixture, "GET", "/orders", token=first) for _ in range(4)] == \
        [(200, {"orders": [order]})] * 3 + [(429, {"error": "the budget is spent"})]
    assert call(fixture, "GET", "/orders", token=second) == (200, {"orders": []})
    assert call(fixture, "GET", f"/orders/{order['id']}", token=second)[0] == 404
    assert call(fixture, "GET", "/orders", token="unknown")[0] == 401


@pytest.mark.parametrize("method, path, body, status", [
    ("GET", "/nowhere", None, 404),
    ("GET", "/orders/x", None, 404),
    ("GET", "/orders/99999999999999999999", None, 404),
    ("GET", "/login", None, 405),
    ("POST", "/login", "{", 400),
    ("POST", "/orders", '{"sku":"A"}', 400),
    ("POST", "/orders", '{"sku":"A","qty":1.5}', 400),
    ("GET", "/fixtures/status", None, 400),
    ("GET", "/fixtures/status?code=99", None, 400),
    ("GET", "/fixtures/delay?ms=-1", None, 400),
    pytest.param("PUT", "/fixtures/echo", bytes((16 << 20) + 1), 413, id="too large"),
])
def test_the_fixture_answers_a_bad_request_with_an_error(fixture, method, path, body, status):
    answered, reply = call(fixture, method, path, body, log_in(fixture))
    assert (answered, list(reply)) == (status, ["error"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_delay_holds_up_neither_other_requests_nor_the_end(fixture_program, number):
    with closing(Daemon(fixture_program, "--port", "0")) as fixture, \
            socket.create_connection(("127.0.0.1", fixture.port)) as delayed:
        delayed.sendall(b"GET /fixtures/delay?ms=60000 HTTP/1.1\r\nHost: a\r\n\r\n")
        assert call(fixture, "GET", "/fixtures/delay?ms=20") == (200, {"status": "200"})
        fixture.process.send_signal(number)
        assert fixture.process.wait(timeout=20) == 0


def test_the_fixture_listens_on_one_address_only(fixture):
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", fixture.port))


def test_a_busy_port_is_a_clear_error(fixture_program, fixture):
    second = subprocess.run([fixture_program, "--port", str(fixture.port)], capture_output=True,
                            text=True, timeout=20)
    assert (second.returncode, second.stdout, mask(second.stderr)) == (
        1, "", "vero-fixture: cannot listen on 127.0.0.1:PPPPP: Address already in use; "
        "try another --port\n")


@pytest.mark.parametrize("port", ["65536", "-1", "http", ""])
def test_a_bad_port_is_a_usage_error(fixture_program, port):
    refused = subprocess.run([fixture_program, "--port", port], capture_output=True, text=True,
                             timeout=20)
    assert (refused.returncode, refused.stderr.splitlines()[0]) == \
        (2, "vero-fixture: --port takes a number from 0 to 65535")
