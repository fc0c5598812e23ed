"""Responses that a schema or a contract could let pass without having looked at them."""

import gzip

import pytest

from contracts import ORDER, answer, api, get
from plans import plan, step, task
from scripted import Response, in_turn

UNTYPED = {"required": ["id"]}
BAD = Response(json={"id": "7"})


def typed(media, body):
    return Response(body=body, headers={"Content-Type": media})


HTML = typed("text/html", "<p>Sign in</p>")


@pytest.mark.parametrize("schema, reply, state", [
    (UNTYPED, HTML, "failed"),
    ({"anyOf": [UNTYPED, {"items": UNTYPED}]}, HTML, "failed"),
    (UNTYPED, Response(), "failed"),
    (UNTYPED, typed("application/json", ""), "failed"),
    ({"type": ["object", "null"]}, typed("application/json", ""), "failed"),
    ({"type": ["object", "null"]}, typed("application/json", "null"), "passed"),
    ({"type": "string"}, HTML, "passed"),
    ({"allOf": [{"pattern": "Sign"}]}, HTML, "passed"),
])
@pytest.mark.parametrize("one", [
    step("/", 'body matches schema "s.json"'),
    step("/", 'responses all (it.body matches schema "s.json")', repeat={"count": 2})])
def test_a_body_that_is_not_json_matches_only_a_schema_for_text(vero, server, one, schema, reply,
                                                                state):
    server.reply = reply
    vero.write("s.json", schema)
    assert vero.run(plan(task("t", one)), url=server.url).states == {"t": state}


def test_the_text_of_a_json_body_does_not_match_a_schema_for_an_object(vero, server):
    server.reply = Response(json={})
    vero.write("s.json", UNTYPED)
    result = vero.run(plan(task("t", step("/", 'text matches schema "s.json"'))), url=server.url)
    assert result.lines("text:") == ["is text, and the schema is not one for a string"]


@pytest.fixture
def hold(vero, server):
    def hold(paths, reply, one=step("/a")):
        server.reply = reply
        return vero.run(plan(task("t", one)), "--openapi", vero.write("api.json", api(paths)),
                        url=server.url)
    return hold


@pytest.mark.parametrize("key, schema, reply, status", [
    ("*/*", ORDER, HTML, 1),
    ("*/*", UNTYPED, HTML, 1),
    ("text/html", ORDER, HTML, 1),
    ("*/*", ORDER, typed("image/png", ""), 1),
    ("application/*", ORDER, typed("application/xml", "<a/>"), 1),
    ("*/*", ORDER, typed("text/plain", '{"id": 7}'), 0),
    ("*/*", {}, HTML, 0),
    ("*/*", {"type": "string", "format": "binary"}, typed("image/png", b"\x89PNG"), 0),
    ("text/plain", {"type": "integer"}, typed("text/plain", "7"), 0),
    ("text/plain", {"type": "integer"}, typed("text/plain", "seven"), 1),
    ("text/plain", {"enum": ["ok"]}, typed("text/plain", "down"), 1),
])
def test_a_contract_checks_a_body_that_is_not_json(hold, key, schema, reply, status):
    assert hold({"/a": get({"200": answer(schema, key)})}, reply).status == status


@pytest.mark.parametrize("assertion, state", [("status == 200", "errored"),
                                              ("truncated", "passed")])
def test_a_contract_cannot_check_a_cut_body(hold, assertion, state):
    cut = Response(body=gzip.compress(b"a" * (9 << 20)),
                   headers={"Content-Type": "text/plain", "Content-Encoding": "gzip"})
    paths = {"/a": get({"200": answer({"type": "string"}, "text/plain")})}
    assert hold(paths, cut, step("/a", assertion)).states == {"t": state}


@pytest.mark.parametrize("declared, called", [("/orders/", "/orders"), ("/orders", "/orders/?a=1"),
                                              ("/orders/{id}/", "/orders/7")])
def test_a_final_slash_does_not_escape_the_contract(hold, declared, called):
    assert hold({declared: get()}, BAD, step(called)).lines("openapi") == \
        [f"GET {declared} 200 in api.json    failed"]


def test_the_path_as_written_wins(hold):
    paths = {"/a": get(), "/a/": get({"200": {}})}
    assert [hold(paths, BAD, step(path)).status for path in paths] == [1, 0]


def test_a_redirect_that_adds_the_slash_is_not_the_answer_of_the_operation(hold):
    followed = step("/a")
    followed["http"]["followRedirects"] = True
    replies = in_turn(Response(301, headers={"Location": "/a/"}), Response(json={"id": 7}))
    assert hold({"/a/": get()}, replies, followed).status == 0


INTEGERS = {"type": "array", "items": {"type": "integer"}, "maxItems": 3}


@pytest.mark.parametrize("header, good, bad", [
    ({"schema": {"type": "integer"}}, ["7"], ["seven"]),
    ({"schema": {"minimum": 1}}, ["1"], ["0"]),
    ({"schema": {"type": "integer"}}, [], ["7", ""]),
    ({"schema": {"type": "boolean"}}, ["true"], ["1"]),
    ({"schema": {"type": "string", "maxLength": 2}}, ["12"], ["123"]),
    ({"schema": {"enum": ["1", 2]}}, ["1", "2"], ["3"]),
    ({"schema": {"type": "string", "format": "uuid"}}, [], ["x"]),
    ({"schema": INTEGERS}, ["1, 2", "3"], ["1, 2", "3,4"]),
    ({"schema": INTEGERS}, ["1"], ["1,x"]),
    ({"schema": ORDER}, ["id,7,a,b"], ["id,7,id"]),
    ({"schema": ORDER, "explode": True}, ["id=7, a=b"], ["id=x"]),
    ({"content": {"application/json": {"schema": ORDER}}}, ['{"id": 7}'], ['{"id": "7"}']),
])
def test_a_header_must_meet_its_schema(hold, header, good, bad):
    paths = {"/a": get({"200": {"headers": {"X-N": header}}})}
    results = [hold(paths, Response(headers=[("x-n", line) for line in lines]))
               for lines in (good, bad)]
    assert [result.states["t"] for result in results] == ["passed", "failed"]
    assert '          headers["X-N"]' in results[1].stdout


@pytest.mark.parametrize("schema", [{"maxLength": 3}, INTEGERS])
def test_a_credential_that_breaks_its_schema_stays_hidden(hold, schema):
    paths = {"/a": get({"200": {"headers": {"Set-Cookie": {"schema": schema}}}})}
    result = hold(paths, Response(headers={"Set-Cookie": "sid=hunter2-hunter2"}))
    assert result.status == 1 and "hunter2" not in result.stdout


def test_each_contract_that_was_used_must_match_a_request(vero, server):
    server.reply = Response(json={"id": 7})
    for name, path in {"a": "/a", "b": "/v2/b"}.items():
        vero.write(f"{name}.json", api({path: get()}))
        vero.write(f"plans/{name}.yaml", plan(task(name)) | {"openapi": f"../{name}.json"},
                   url=server.url)
    result = vero("run", "plans", "--events", "log")
    assert (result.status, vero("report", "log").status) == (1, 1)
    assert result.lines("no request matched an operation of the contract") == \
        ["plans/../b.json; a path must start with that of one of its servers"]
    assert vero("run", "plans", "--only", "a").status == 0


DRAFT_04 = {"$schema": "http://json-schema.org/draft-04/schema#", "type": "object"}
DRAFT_07 = {"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}


@pytest.mark.parametrize("schema, words", [
    (DRAFT_04 | {"const": 1}, 'draft has no "const", so it would check nothing'),
    (DRAFT_07 | {"unevaluatedProperties": False}, 'draft has no "unevaluatedProperties"'),
    (DRAFT_07 | {"$defs": {}, "const": 1}, None),
    ({"format": "dateTime"}, 'would check nothing; did you mean "date-time"?'),
    ({"format": "UUID"}, 'did you mean "uuid"?'),
    ({"format": "iri"}, None),
])
def test_a_rule_that_would_be_ignored_by_mistake_is_a_load_error(vero, schema, words):
    vero.write("s.json", schema)
    result = vero.check(plan(task("t", step("/", 'body matches schema "s.json"'))), url="http://a")
    assert result.status == (2 if words else 0) and (words or "") in result.stderr
