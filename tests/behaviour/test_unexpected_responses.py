"""A status that a step did not ask for and a body that was cut neither pass nor feed a clean-up."""

import gzip
import json

import pytest

from contracts import api, get
from plans import plan, step, task
from runner import block
from scripted import Response, in_turn

CAP = 8 << 20
CUT_WORDS = "the body was cut at the 8 MiB cap; to check only its start, also assert truncated"
CUT = Response(200, gzip.compress(b"ok,1\n" * (CAP // 5 + 1) + b"ERROR"),
               {"Content-Encoding": "gzip", "Content-Type": "text/csv"})
THRICE = {"repeat": {"count": 3}}


def bare(**keys):
    return {"http": {"url": "$url/make"}, **keys}


def poll(*until, **keys):
    return {"waitFor": {"http": {"url": "$url/make"}, "until": list(until), "interval": "10ms"},
            **keys}


def made(status, name):
    return Response(status, json={"id": name})


@pytest.mark.parametrize("one, status, state", [
    (bare(), 302, "passed"),
    (bare(), 400, "failed"),
    (bare(), 503, "failed"),
    (bare(results={"id": "body.id"}), 404, "failed"),
    (bare(results={"code": "status"}), 503, "passed"),
    (step("/", "duration.total < 1m"), 399, "passed"),
    (step("/", "duration.total < 1m"), 400, "failed"),
    (step("/", 'body.id == "a"'), 499, "passed"),
    (step("/", 'headers.content-type contains "json"'), 401, "passed"),
    (step("/", 'responses any (it.body.id == "a")', **THRICE), 404, "passed"),
    (step("/", "duration.total < 1m"), 500, "failed"),
    (step("/", "body.status == nil"), 500, "failed"),
    (step("/", 'response.body.id == "a"'), 500, "failed"),
    (step("/", "status == 500"), 500, "passed"),
    (step("/", 'response["status"] == 500'), 500, "passed"),
    (step("/", 'response contains {"status": 500}'), 500, "passed"),
    (bare(**THRICE), 404, "failed"),
    (step("/", "responses count 3", **THRICE), 404, "failed"),
    (step("/", "responses count 3", **THRICE), 502, "failed"),
    (step("/", "responses any (it.status == 502)", **THRICE), 502, "passed"),
    (poll('body.id == "a"'), 500, "failed"),
    (poll("status == 500"), 500, "passed"),
])
def test_a_status_that_nothing_reads(vero, server, one, status, state):
    server.reply = made(status, "a")
    assert vero.run(plan(task("t", one)), url=server.url).states == {"t": state}


def test_the_implied_check_names_its_cause_and_cure_in_a_run_and_from_its_log(vero, server):
    server.reply = in_turn(Response(200), Response(500), Response(503))
    result = vero.run(plan(task("t", step("/", "responses count 3", **THRICE))),
                      "--events", "log.jsonl", "--json", "report.json", url=server.url)
    words = ("  implied responses all (it.status < 400)    failed\n"
             "          responses[1].status = 500\n"
             "          … and 1 more response\n"
             "          a step that asserts no status, header or body fails on a 4xx or a 5xx; "
             "if it is expected, assert responses any (it.status == 500)\n")
    assert words in result.stdout and words in vero("report", "log.jsonl").stdout
    reported = json.loads((vero.folder / "report.json").read_text())["tasks"][0]["steps"][0]
    assert [it["kind"] for it in reported["verdicts"]] == ["implied", "assert"]


def test_a_poll_puts_up_with_a_5xx_before_its_last_response(vero, server):
    server.reply = in_turn(Response(503), made(200, "a"))
    assert vero.run(plan(task("t", poll('body.id == "a"'))), url=server.url).status == 0


def test_a_contract_that_declares_a_status_does_not_expect_it(vero, server):
    server.reply = Response(404)
    contract = vero.write("api.json", api({"/make": get({"404": {"description": ""}})}))
    result = vero.run(plan(task("t", bare())), "--openapi", contract, url=server.url)
    assert result.lines("implied") == ["status < 400    failed"]


def removed(vero, server, create, *replies):
    """What the clean-up was sent for the result `id`, which may be a list."""
    answers = in_turn(*replies)
    server.reply = lambda request: answers if request.path == "/make" else Response()
    clean = {"http": {"url": "$url/remove", "query": {"id": "{{ tasks.make.results.id }}"}},
             "assert": ["status == 200"]}
    result = vero.run(plan(task("make", create), task("clean", clean, always=True)), url=server.url)
    assert result.states["make"] != "passed"
    return [target.removeprefix("/remove?") for target in server.targets if "remove" in target]


ID = {"results": {"id": "body.id"}}
BROKEN = {"headers": {"Content-Type": "application/json", "Location": "a"}, "body": "{"}
LOCATION = {"results": {"id": "headers.location"}}


@pytest.mark.parametrize("create, reply, is_removed", [
    (step("/make", "status == 201", **ID), made(409, "a"), False),
    (step("/make", "status == 201", **ID), made(200, "a"), False),
    (step("/make", "status == 201", "body.ok == true", **ID), made(201, "a"), True),
    (step("/make", "status == 201 and body.ok == true", **ID), made(201, "a"), True),
    (step("/make", "body.ok == true and (status == 201 and true)", **ID), made(201, "a"), True),
    (step("/make", "body.ok == true and status == 201", **ID), made(200, "a"), False),
    (step("/make", "status == 201 or body.ok == true", **ID), made(200, "a"), False),
    (step("/make", "body.ok == true", **ID), made(201, "a"), True),
    (step("/make", "body.ok == true", **ID), made(409, "a"), False),
    (bare(**ID), made(409, "a"), False),
    (step("/make", "status == 201", **LOCATION), Response(201, **BROKEN), True),
    (step("/make", "status == 201", **LOCATION), Response(409, **BROKEN), False),
    (poll("status == 200", "body.ok == true", timeout="300ms", **ID), made(200, "a"), True),
    (poll("status == 200", timeout="300ms", **ID), made(409, "a"), False),
])
def test_a_step_that_fails_captures_only_on_an_expected_status(vero, server, create, reply,
                                                               is_removed):
    assert removed(vero, server, create, reply) == ["id=a"] * is_removed


ALL, EACH_ID = "responses all (it.status == 201)", "responses map (it.body.id)"


@pytest.mark.parametrize("assertion, result, sent", [
    (ALL, EACH_ID, ["id=a&id=d"]),
    ("responses count 9", EACH_ID, ["id=a&id=c&id=d"]),
    ("responses where (it.status == 201) count 4", EACH_ID, ["id=a&id=d"]),
    ("responses where (it.status == 201) count 4",
     "responses where (it.status == 201) map (it.body.id)", ["id=a&id=d"]),
    (ALL, "responses[1].body.id", []),
    (ALL, '["a", "b", "c", "d"]', []),
])
def test_a_repeat_captures_only_what_it_made(vero, server, assertion, result, sent):
    create = step("/make", assertion, repeat={"count": 4}, results={"id": result})
    assert removed(vero, server, create, made(201, "a"), made(409, "b"), made(200, "c"),
                   made(201, "d")) == sent


@pytest.mark.parametrize("one", [
    step("/make", "status == 201", results={"key": {"secret": "body.id"}}),
    step("/make", ALL, results={"key": {"secret": EACH_ID}}, **THRICE),
    poll("status == 201", timeout="300ms", results={"key": {"secret": "body.id"}}),
])
def test_a_secret_that_is_not_captured_is_still_hidden(vero, server, one):
    server.reply = made(409, "hunter2-hunter2")
    result = vero.run(plan(task("t", one)), url=server.url)
    assert '{"id":"«secret' in result.stdout and "hunter2" not in result.stdout


NO_ERROR = 'not (text contains "ERROR")'
PAGES = {"while": "repeat.index < 1", "max": 3}


@pytest.mark.parametrize("one", [
    step("/", NO_ERROR),
    step("/", 'default(body, "") != "x"'),
    step("/", "len(bytes) > 0"),
    step("/", 'sha256(response.bytes) != ""'),
    step("/", "size.decoded < 9000000"),
    step("/", 'not (response contains {"text": "x"})'),
    step("/", results={"all": "text"}),
    step("/", 'responses none (it.text contains "ERROR")', **THRICE),
    step("/", "responses count 1", repeat={"while": 'text contains "more"', "max": 3}),
    step("/?{{ default(previous.text, 'abc')[0:2] }}", "responses count 2", repeat=PAGES),
    poll(NO_ERROR),
])
def test_reading_a_cut_body_errors(vero, server, one):
    server.reply = CUT
    result = vero.run(plan(task("t", one)), url=server.url)
    assert result.states == {"t": "errored"} and CUT_WORDS in result.stdout


@pytest.mark.parametrize("one, count", [
    (step("/"), "1 body was"),
    (step("/", NO_ERROR, "truncated"), "1 body was"),
    (poll(NO_ERROR, **{"assert": ["truncated"]}), "1 body was"),
    (step("/", 'responses all (it.truncated and it.text != "")', **THRICE), "3 bodies were"),
])
def test_a_pass_says_that_a_body_was_cut(vero, server, one, count):
    server.reply = CUT
    expected = block(f"""
        PASS  t                                                           TIME
              t › step 1: {count} cut at the {CAP} byte cap
        """)
    assert vero.run(plan(task("t", one)), url=server.url).masked.startswith(expected)
    vero.run(plan(task("t", one)), "--events", "log.jsonl", url=server.url)
    assert vero("report", "log.jsonl").masked.startswith(expected)
