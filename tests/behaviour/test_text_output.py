"""What `vero run` prints."""

import gzip
import hashlib
import signal
from pathlib import Path

from runner import block, mask
from scripted import RESET, STALL, Response, in_turn

EXAMPLES = Path(__file__).parents[2] / "examples"

GET = """
    tasks:
      - name: get
        steps:
          - http: { url: "$url/" }
            assert: [status == 201]
    """

THREE_TASKS = """
    tasks:
      - name: login
        steps:
          - name: sign in
            http: { url: "$url/" }
            assert: [status == 200]
      - name: ping
        needs: [login]
        steps:
          - http: { url: "$url/" }
            assert:
              - status == 200
              - status == 201
      - name: after-ping
        needs: [ping]
        steps:
          - http: { url: "$url/" }
            assert: [status == 200]
    """

PING_FAILS = block("""
    FAIL  ping › step 1 › assert #2                                   plan.yaml:13

      GET http://127.0.0.1:PPPPP/                                     HTTP/1.1 200 OK  TIME
        > accept-encoding: gzip
        > user-agent: vero
        < content-length: 0

      assert  status == 201    failed
              status = 200
              plan.yaml:13

      timing  dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)

    """)
SUMMARY = "summary  3 tasks: 1 passed, 1 failed, 0 errored, 1 skipped; 2 requests; TIME\n"


def test_the_failing_example_prints_its_two_blocks(vero, fixture):
    vero.write("fail-http.yaml", (EXAMPLES / "fail-http.yaml").read_bytes())
    result = vero("run", "fail-http.yaml", "--jobs", 1, "--env", f"baseUrl={fixture.url}")
    assert result.status == 1
    answer = "HTTP/1.1 503 Service Unavailable  TIME"
    assert result.masked == block(f"""
        FAIL  health › step 1 › assert #1                                 fail-http.yaml:11

          GET http://127.0.0.1:PPPPP/fixtures/status?code=503             {answer}
            > accept-encoding: gzip
            > user-agent: vero
            < content-length: 17
            < content-type: application/json
            < date: DATE
            < {{"status":"503"}}

          assert  status == 200    failed
                  status = 503
                  fail-http.yaml:11

          timing  dns n/a  connect TIME  tls n/a  ttfb TIME  total TIME  (new connection)

        FAIL  three-tries › step 1 › assert #1                            fail-http.yaml:17

          responses  503 503 503  (serial, in send order, 3 sent)

          GET http://127.0.0.1:PPPPP/fixtures/status?code=503             {answer}
            > accept-encoding: gzip
            > user-agent: vero
            < content-length: 17
            < content-type: application/json
            < date: DATE
            < {{"status":"503"}}

          assert  responses all (it.status == 200)    failed
                  responses = [503 503 503] (3 responses, by status)
                  responses element 0 fails: it.status = 503
                  responses element 1 fails: it.status = 503
                  responses element 2 fails: it.status = 503
                  fail-http.yaml:17

          timing  dns n/a  connect n/a  tls n/a  ttfb TIME  total TIME  (reused connection)

        summary  2 tasks: 0 passed, 2 failed, 0 errored, 0 skipped; 4 requests; TIME
        """)


def test_each_task_has_a_line_or_a_block(vero, server):
    assert vero.run(THREE_TASKS, url=server.url).masked == (
        f"{'PASS  login':66}TIME\n{PING_FAILS}{'SKIP  after-ping':66}needs ping\n\n{SUMMARY}")


def test_quiet_prints_failures_and_the_summary(vero, server):
    assert vero.run(THREE_TASKS, "--quiet", url=server.url).masked == PING_FAILS + SUMMARY


def test_verbose_prints_passing_steps_and_assertions(vero, server):
    result = vero.run(THREE_TASKS, "--verbose", url=server.url)
    assert result.masked.partition("FAIL")[0] == block("""
        STEP  login › step 1 sign in                                      plan.yaml:4

          GET http://127.0.0.1:PPPPP/                                     HTTP/1.1 200 OK  TIME
            > accept-encoding: gzip
            > user-agent: vero
            < content-length: 0

          assert  status == 200    passed
                  status = 200

          timing  dns n/a  connect TIME  tls n/a  ttfb TIME  total TIME  (new connection)

        PASS  login                                                       TIME
        """)
    assert result.lines("assert")[1:] == ["status == 200    passed", "status == 201    failed"]


def test_colour_changes_nothing_else(vero, server):
    coloured = vero.run(THREE_TASKS, "--color", "always", url=server.url).stdout
    assert coloured.startswith("\x1b[32mPASS\x1b[0m")
    plain = "".join(part.partition("m")[2] for part in ("m" + coloured).split("\x1b"))
    assert mask(plain) == vero.run(THREE_TASKS, url=server.url).masked


def test_a_long_left_side_is_followed_by_two_spaces(vero, server):
    result = vero.run(GET, url=f"{server.url}/{'a' * 60}")
    assert result.lines("GET") == [f"http://127.0.0.1:PPPPP/{'a' * 60}/  HTTP/1.1 200 OK  TIME"]


def test_each_verdict_has_its_word(vero, server):
    server.reply = Response(json={"a": "x" * 500})
    result = vero.run("""
        tasks:
          - name: get
            steps:
              - http: { url: "$url/" }
                assert: [duration.tls < 1s, body.a.b == 1, status == 1]
        """, url=server.url)
    assert result.lines("assert") == [
        "duration.tls < 1s    n/a", "body.a.b == 1    errored", "status == 1    failed"]
    assert result.lines("body.a =") == [f'"{"x" * 119}…']


def test_a_deadline_ends_the_timing_line(vero, server):
    server.reply = STALL
    result = vero.run(GET, "--timeout", "300ms", url=server.url)
    assert result.masked.partition("  timing")[0] == block("""
        ERROR get › step 1                                                plan.yaml:4

          GET http://127.0.0.1:PPPPP/                                     no response
            > accept-encoding: gzip
            > user-agent: vero

          error   deadline exceeded waiting for first byte

        """)
    assert result.lines("timing") == ["dns n/a  connect TIME  tls n/a  ttfb n/a  total TIME  "
                                      "(new connection)  deadline hit waiting for first byte"]


def test_hops_and_retries_come_before_the_last_exchange(vero, server):
    server.reply = {"/a": Response(302, headers={"Location": "/b"}), "/b": Response(503)}
    result = vero.run("""
        tasks:
          - name: get
            steps:
              - http: { url: "$url/a", followRedirects: true }
                retry: { on: [5xx], attempts: 3, delay: 1ms }
                assert: [status == 200]
        """, url=server.url)
    assert result.masked.splitlines()[2:5] == [
        "  redirect GET http://127.0.0.1:PPPPP/a 302 /b",
        "  retried GET http://127.0.0.1:PPPPP/b 503 Service Unavailable",
        "  retried GET http://127.0.0.1:PPPPP/b 503 Service Unavailable"]
    assert result.stdout.endswith("\nretried  get › step 1 (2 retries)\n")


def test_a_request_with_no_response_is_three_dashes(vero, server):
    server.reply = in_turn(Response(), RESET)
    result = vero.run("""
        tasks:
          - name: get
            steps:
              - http: { url: "$url/" }
                repeat: { count: 3 }
                assert: [responses count 3]
        """, url=server.url)
    assert result.lines("responses")[0] == "200 ---  (serial, in send order, 2 sent)"


def test_a_wait_that_runs_out_shows_its_polls(vero, server):
    result = vero.run("""
        tasks:
          - name: wait
            steps:
              - waitFor: { http: { url: "$url/" }, until: [status == 201], interval: 1h }
                timeout: 300ms
        """, url=server.url)
    assert result.lines("FAIL") == [f"{'wait › step 1 › until #1':60}plan.yaml:4"]
    assert result.lines("waitFor") == ["1 poll; until did not hold within 300ms"]
    assert result.lines("until") == ["status == 201    failed"]


def test_a_long_gzip_body_is_cut_and_has_both_sizes(vero, server):
    packed = gzip.compress(b"a" + "é".encode() * 2500)
    server.reply = Response(body=packed, headers={"Content-Encoding": "gzip"})
    assert (f"    < a{'é' * 1023}… (cut at 2 KiB of 5001 bytes)\n"
            f"    (gzip: {len(packed)} bytes on the wire, 5001 decoded)\n"
            ) in vero.run(GET, url=server.url).stdout


def test_a_body_of_exactly_2_kib_is_whole(vero, server):
    server.reply = Response(body="a" * 2048)
    assert vero.run(GET, url=server.url).lines("<")[-1] == "a" * 2048


def test_a_server_cannot_write_to_the_terminal(vero, server):
    server.reply = Response(body="\x1b[2J\rPASS\u202e\x9b", headers={"X-Title": "\x1b]0;x\x07"})
    assert vero.run(GET, url=server.url).lines("<")[1:] == [
        r"x-title: \x1b]0;x\x07", r"\x1b[2J\rPASS\u202e\u009b"]


def test_files_and_binary_bodies_are_a_size_and_a_hash(vero, server):
    data = bytes(range(256))
    server.reply = Response(body=data)
    vero.write("all.bin", data)
    result = vero.run("""
        tasks:
          - name: put
            steps:
              - http: { method: PUT, url: "$url/", bodyFile: all.bin }
                assert: [status == 201]
        """, url=server.url)
    digest = hashlib.sha256(data).hexdigest()
    assert result.lines(">")[-1] == f"«file all.bin, 256 bytes, sha256 {digest}»"
    assert result.lines("<")[-1] == f"«binary, 256 bytes, sha256 {digest}»"


def test_an_interrupted_task_is_cancelled(vero, server):
    server.reply = STALL
    running = vero.start("run", vero.write("plan.yaml", GET, url=server.url))
    server.wait_for(1)
    running.signal(signal.SIGINT)
    assert running.wait().masked == block("""
        CANCEL get                                                        interrupted

        summary  1 task: 0 passed, 0 failed, 0 errored, 0 skipped, 1 cancelled; 1 request; TIME
        """)
