"""What --junit, --har and --json hold."""

import base64
import gzip
import signal
import time
from datetime import datetime

import pytest

from reports import FLAGS, NAMES, endings, read_har, read_json, read_junit
from scripted import CLOSE, STALL, Response, in_turn

MIXED = """
    name: shop
    tasks:
      - name: good
        steps:
          - name: ask
            http: { url: "$url/ok" }
            assert: [body.id == 12345678901234567890]
      - name: bad
        steps:
          - http: { url: "$url/ok" }
            assert: [status == 200, body.name == "b"]
      - name: broken
        steps:
          - http: { url: "$refusing/" }
            assert: [status == 200]
      - name: after
        needs: [bad]
        steps:
          - http: { url: "$url/ok" }
            assert: [status == 200]
    """
ONE = """
    tasks:
      - name: one
        steps:
          - http: { url: "$url/" }
            assert: [status == 418]
    """
SECRET = "s3cr3t-Value/+42"


@pytest.fixture
def mixed(vero, server, refusing_url):
    server.reply = Response(json={"id": 12345678901234567890, "name": "<a&>"})
    result = vero.run(MIXED, *FLAGS, "--color", "never", url=server.url, refusing=refusing_url)
    assert result.status == 1
    return result


def test_junit_has_a_case_for_each_task_with_its_block(vero, mixed):
    cases = read_junit(vero)
    assert endings(cases) == {
        "good": [], "bad": ["Failure"], "broken": ["Error"], "after": ["Skipped"]}
    bad = cases["shop", "bad"]
    assert [bad._elem.get(key) for key in ("classname", "file", "line")] == [
        "shop", "plan.yaml", "8"]
    assert bad.result[0].message == 'body.name == "b": body.name = "<a&>"'
    assert bad.result[0].text.startswith("FAIL  bad › step 1 › assert #2")
    assert bad.result[0].text + "\n\n" in mixed.stdout
    assert "refused" in cases["shop", "broken"].result[0].message
    assert cases["shop", "after"].result[0].message == "needs bad"


def test_junit_has_a_suite_for_each_plan(vero, server):
    plans = [vero.write(name, ONE, url=server.url) for name in ("a.yaml", "b<&\".yaml")]
    vero("run", *plans, "--color", "always", *FLAGS)
    cases = read_junit(vero)
    assert list(cases) == [("a", "one"), ("b<&\"", "one")]
    assert "x1b" not in cases["a", "one"].result[0].text


def test_json_has_the_summary_steps_and_values(vero, server, mixed):
    report = read_json(vero)
    assert (report["format"], report["passed"], report["outcome"]) == (1, False, "failed")
    assert report["summary"] == {"tasks": 4, "passed": 1, "failed": 1, "errored": 1, "skipped": 1,
                                 "cancelled": 0, "unfinished": 0, "requests": 3}
    good, bad, broken, after = report["tasks"]
    step = good["steps"][0]
    assert (step["name"], step["line"], step["state"], step["calls"]) == ("ask", 5, "passed", 1)
    assert (step["exchange"]["url"], step["exchange"]["status"]) == (server.url + "/ok", 200)
    assert step["exchange"]["timingMs"]["tls"] is None
    assert 0 < step["exchange"]["timingMs"]["total"] <= good["durationMs"] <= report["durationMs"]
    assert step["verdicts"][0]["explanation"][0]["values"] == [12345678901234567890]
    assert bad["steps"][0]["verdicts"][1] == {
        "kind": "assert", "number": 2, "line": 11, "source": 'body.name == "b"',
        "outcome": "failed", "explanation": [{"text": 'body.name = "<a&>"', "values": ["<a&>"]}]}
    assert broken["steps"][0]["exchange"]["status"] is None
    assert after == {
        "name": "after", "plan": "shop", "file": "plan.yaml", "line": 16, "needs": ["bad"],
        "state": "skipped", "reason": "needs bad", "run": 1, "stale": False, "requests": 0,
        "startMs": None, "durationMs": None, "steps": []}


def test_har_has_an_entry_for_a_request_with_no_answer(vero, mixed):
    log = read_har(vero)
    [entry] = [entry for entry in log["entries"] if entry["_task"] == "broken"]
    assert (log["_outcome"], entry["response"]["status"]) == ("failed", 0)
    assert "refused" in entry["_error"]


def test_har_has_every_attempt_and_hop_with_timings_that_add_up(vero, serve, certificates):
    server = serve(in_turn(
        Response(503), Response(307, headers={"Location": "/next"}),
        Response(200, gzip.compress(b"a" * 500), {"Content-Encoding": "gzip"})),
        tls=certificates.server.context())
    began = time.time()
    result = vero.run("""
        tasks:
          - name: post
            steps:
              - http:
                  method: PUT
                  url: "$url/a?k[]=x%20y&e"
                  json: { n: 1 }
                  followRedirects: true
                retry: { attempts: 2, on: [5xx], delay: 1ms }
                assert: [status == 200]
        """, *FLAGS, "--insecure-skip-verify", url=server.url)
    assert result.status == 0
    first, hop, last = entries = read_har(vero)["entries"]
    assert [entry["_role"] for entry in entries] == ["retried", "redirect", "final"]
    assert first["request"]["_url"] == server.url + server.targets[0]
    assert first["request"]["queryString"] == [
        {"name": "k[]", "value": "x y"}, {"name": "e", "value": ""}]
    assert first["request"]["postData"] == {"mimeType": "application/json", "text": '{"n":1}'}
    assert hop["response"]["redirectURL"] == "/next"
    content = last["response"]["content"]
    assert content["text"] == "a" * 500
    assert content["compression"] == 500 - last["response"]["bodySize"] > 0
    assert first["timings"]["connect"] >= first["timings"]["ssl"] > 0
    assert last["timings"]["connect"] == last["timings"]["ssl"] == -1
    for entry in entries:
        parts = [max(time, 0) for phase, time in entry["timings"].items() if phase != "ssl"]
        assert entry["time"] == pytest.approx(sum(parts))
        started = datetime.fromisoformat(entry["startedDateTime"].replace("Z", "+00:00"))
        assert began - 1 < started.timestamp() < time.time() + 1


@pytest.mark.parametrize("body", [
    bytes(range(256)), b"]]>&<\x00\x1b[2J\r\n\xef\xbf\xbe\xef\xbf\xbf text text text text",
    b"\xed\xa0\x80\xf4\x90\x80\x80\xc0 and then a long stretch of ordinary text \xe2\x82"])
def test_any_bytes_leave_the_reports_well_formed(vero, server, body):
    server.reply = [b"HTTP/1.1 200 \xff<\x01\r\nContent-Type: text/plain\r\n"
                    b"X-Odd: \xfe\"\x7f\xef\xbf\xbf\r\n\r\n" + body, CLOSE]
    vero.run(r"""
        tasks:
          - name: one
            steps:
              - name: "\0\e\uFFFE]]>\"\n"
                http: { url: "$url/%zz|" }
                assert: ['headers["x-odd"] == "<"']
        """, *FLAGS, url=server.url)
    assert endings(read_junit(vero)) == {"one": ["Failure"]}
    assert read_json(vero)["tasks"][0]["steps"][0]["name"] == "\0\x1b\ufffe]]>\"\n"
    content = read_har(vero)["entries"][0]["response"]["content"]
    text = content["text"].encode()
    assert (base64.b64decode(text) if "encoding" in content else text) == body


def test_no_report_holds_a_secret_even_one_known_only_later(vero, server):
    late = "late-token-123456"
    server.reply = {
        "/early": Response(200, b"\xff\x00" + f"{late} {SECRET}".encode(),
                           {"Set-Cookie": "sid=cookie-value-1; Path=/"}),
        "/utf16": Response(200, SECRET.encode("utf-16")),
        "/login": Response(json={"t": late, "echo": SECRET})}
    result = vero.run("""
        env:
          key: { secretRef: KEY }
          base: { secretRef: BASE }
        tasks:
          - name: login
            steps:
              - http: { url: "{{ env.base }}/early", query: { k: "{{ env.key }}" } }
                assert: [status == 200]
              - http: { url: "$url/utf16" }
                assert: [status == 200]
              - http: { url: "$url/login" }
                assert: [body.t != ""]
                results: { t: { secret: body.t } }
              - http: { method: POST, url: "$url/login", form: { k: "{{ env.key }}" } }
                assert: [body.echo == body.t]
        """, *FLAGS, "--show-secrets", env={"KEY": SECRET, "BASE": server.url}, url=server.url)
    assert SECRET in result.stdout
    for name in NAMES:
        text = (vero.folder / name).read_text()
        assert "«secret key»" in text
        assert not [word for word in ("s3cr3t", late, "cookie-value") if word in text]
    early, utf16, *_ = (entry["response"]["content"] for entry in read_har(vero)["entries"])
    assert base64.b64decode(early["text"]) == b"\xff\x00" + "«secret t» «secret key»".encode()
    assert "text" not in utf16


def test_an_interrupted_run_is_no_pass(vero, server):
    server.reply = STALL
    running = vero.start("run", vero.write("plan.yaml", ONE, url=server.url), *FLAGS)
    server.wait_for(1)
    running.signal(signal.SIGTERM)
    assert running.wait().status == 143
    assert endings(read_junit(vero)) == {"one": ["Error"]}
    report = read_json(vero)
    assert (report["passed"], report["outcome"]) == (False, "interrupted")
    assert report["tasks"][0]["state"] == "cancelled"
    assert read_har(vero)["_outcome"] == "interrupted"


def test_a_large_archive_goes_through_a_temporary_file(vero, server):
    bodies = [letter * 1_500_000 for letter in "abcd"]
    server.reply = lambda request: Response(200, bodies[(len(server.requests) - 1) % 4])
    plan = {"tasks": [{"name": "big", "steps": [
        {"http": {"url": server.url}, "assert": ["status == 200"]}] * 4}]}
    assert vero.run(plan, "--har", "r.har", env={"TMPDIR": str(vero.folder)}).status == 0
    assert [entry["response"]["content"]["text"] for entry in read_har(vero)["entries"]] == bodies
    assert sorted(path.name for path in vero.folder.iterdir()) == ["plan.yaml", "r.har"]

    result = vero.run(plan, "--har", "new.har", env={"TMPDIR": "missing"})
    assert (result.status, "TMPDIR" in result.stderr) == (3, True)
    assert sorted(path.name for path in vero.folder.iterdir()) == ["plan.yaml", "r.har"]
