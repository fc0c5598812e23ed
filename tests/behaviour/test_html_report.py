"""What the file of --html holds. browser/test_page.py tests what a browser makes of it."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser

import pytest

import logs
from plans import plan, step, task
from runner import until
from scripted import Response, in_turn

MARKUP = '</script><!--<script><img src=x onerror="alert(1)">'


class Report(HTMLParser):
    def __init__(self, vero, name="r.html"):
        super().__init__()
        self.text = (vero.folder / name).read_bytes().decode()
        self.elements = []
        self.feed(self.text)
        self.run, *lines = [json.loads(line) for data in self.contents("application/x-ndjson")
                            for line in data.strip("\n").split("\n")]
        self.tasks = {described["name"]: described | {"steps": steps}
                      for described, steps in zip(lines[::2], lines[1::2], strict=True)}

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, "text": "", **dict(attrs)})

    def handle_data(self, data):
        if self.cdata_elem:
            self.elements[-1]["text"] += data

    def contents(self, kind):
        return [it["text"] for it in self.elements if it.get("type", it["tag"]) == kind]

    def response(self, name, number=-1):
        return self.tasks[name]["steps"][number]["shown"][-1]["parts"][-1]


def test_the_policy_allows_only_the_page_s_own_script_and_style(vero, server):
    vero.run(plan(task("a")), "--html", "r.html", url=server.url)
    report = Report(vero)
    script, style = (base64.b64encode(hashlib.sha256(*map(str.encode, report.contents(kind)))
                                      .digest()).decode() for kind in ("module", "style"))
    policy, = (it["content"] for it in report.elements if "http-equiv" in it)
    assert policy.split("; ") == [
        "default-src 'none'", f"style-src 'sha256-{style}'", f"script-src 'sha256-{script}'",
        "base-uri 'none'", "form-action 'none'", "require-trusted-types-for 'script'"]
    assert not [it for it in report.elements if {"src", "href"} & set(it)]


def test_no_text_adds_an_element(vero, server):
    vero.run(plan(task("a")), "--html", "plain.html", url=server.url)
    server.reply = Response(500, MARKUP.encode() + b"\xff\0\r\n" + "\u2028".encode(),
                            {"Content-Type": "text/html", "X-Odd": MARKUP})
    vero.run(plan(task("a", step("/", f"text == '{MARKUP}'", name=MARKUP))), "--html", "r.html",
             url=server.url)
    report = Report(vero)
    assert [it["tag"] for it in report.elements] == [
        it["tag"] for it in Report(vero, "plain.html").elements]
    assert "<" not in "".join(report.contents("application/x-ndjson"))
    assert report.response("a")["body"] == MARKUP + "\\xff\0\r\n\u2028"
    assert report.tasks["a"]["steps"][0]["name"] == MARKUP


def test_a_log_gives_the_report_of_its_run(vero, server):
    logs.record(vero, server, "--html", "live.html")
    assert vero("report", "run.jsonl", "--html", "r.html").status == 1
    live, replayed = Report(vero, "live.html"), Report(vero)
    # A log has no time for a message with no label, and the page shows none.
    unshown = re.compile(r'"label":null,"atMs":[\d.]+')
    assert unshown.sub("", live.text) == unshown.sub("", replayed.text)
    assert logs.TOKEN not in live.text and logs.PASSWORD not in live.text
    assert live.response("binary")["omitted"] == "it is binary"


@pytest.mark.parametrize("secret", ["opensesame-4711", 'open"sesame< & é\\4711', 904711123456])
def test_a_secret_is_hidden_in_what_came_before_its_capture(vero, server, secret):
    server.reply = {
        "/json": Response(json={"x": secret, str(secret): [0]}, headers={"X-Echo": secret}),
        "/cut": Response(body=". " * 1020 + str(secret) + " ." * 100),
        "/wide": Response(body=str(secret).encode("utf-16")),
        "/next": Response(), "/login": Response(json={"x": secret})}
    key = json.dumps(str(secret), ensure_ascii=False)
    early = task("early", step("/cut"), step("/wide"), step("/json", results={"x": "body.x"}),
                 step("/next?q={{ results.x }}"),
                 step("/json", "body.x == nil", f"body[{key}][0] == 1"), holds=["turn"])
    login = task("login", step("/login", results={"key": {"secret": "body.x"}}), holds=["turn"])
    vero.run(plan(early, login), "--html", "r.html", "--tap", "r.tap", url=server.url)
    assert server.targets[-1] == "/login"
    report = Report(vero)
    assert report.response("early", 0)["body"].endswith(". «secret key»…")
    assert "body" not in report.response("early", 1)
    assert "«secret key»" in report.response("early")["body"]
    for text in json.dumps(report.tasks), (vero.folder / "r.tap").read_text():
        assert "secret key" in text and "sesame" not in text and "90471112" not in text


def test_a_failure_keeps_more_of_a_body_than_a_pass(vero, server):
    server.reply = Response(body="word " * 20_000)
    vero.run(plan(task("good"), task("bad", step("/", "status == 201"))), "--html", "r.html",
             url=server.url)
    shown = [Report(vero).response(name) for name in ("good", "bad")]
    assert [(len(it["body"]), it["cut"], it["bodyBytes"]) for it in shown] == [
        (2048 + 1, True, 100_000), (65536 + 1, True, 100_000)]


def test_a_long_repeat_has_a_sample_of_times_and_a_histogram_of_all(vero, server):
    server.reply = in_turn(Response(503), Response())
    repeat = step("/", "responses count 1000", "responses all (it.status == 200)",
                  repeat={"count": 1000, "mode": "serial"},
                  retry={"on": ["5xx"], "attempts": 2, "delay": "1ms"})
    assert vero.run(plan(task("a", repeat)), "--html", "r.html", url=server.url).status == 0
    shown, = Report(vero).tasks["a"]["steps"]
    assert (shown["stride"], len(shown["times"])) == (3, 334)
    assert sum(shown["histogram"]["counts"]) == 1000
    slowest = shown["figures"]["maxMs"]
    assert shown["histogram"]["toMs"] == pytest.approx(slowest, abs=0.002)
    assert max(sum(time["ms"]) for time in shown["times"]) >= slowest - 0.01


def test_each_round_of_a_watch_replaces_both_reports(vero, server):
    def save(status):
        return vero.write("plan.yaml", plan(task("a", step("/", f"status == {status}")), task("b")),
                          url=server.url)

    def says(name, words):
        return (vero.folder / name).exists() and words in (vero.folder / name).read_text()
    vero.start("run", save(201), "--watch", "--html", "r.html", "--tap", "r.tap")
    until(lambda: says("r.html", '"outcome":"failed"') and says("r.tap", "\nnot ok 1"))
    save(200)
    until(lambda: says("r.html", '"passed":true') and says("r.tap", "\nok 1"))
    tasks = Report(vero).tasks
    assert [(it["run"], len(it["steps"][0]["times"])) for it in tasks.values()] == [(2, 1), (1, 1)]


def test_a_large_run_drops_the_exchanges_of_late_passes_but_not_of_a_failure(vero, fixture):
    echo = logs.post("/fixtures/echo", json={"text": "word " * 400})
    vero.run(plan(task("rows", echo, each=[{"n": n} for n in range(2000)]),
                  task("last", echo | {"assert": ["status == 201"]}, needs=["rows"])),
             "--html", "r.html", url=fixture.url)
    report = Report(vero)
    assert "body" in report.response("rows[1]") and "body" in report.response("last")
    assert report.response("rows[2000]") == 2
