"""What a contract checks, and which responses it checks."""

import json

import pytest

from contracts import ORDER, answer, api, get
from plans import plan, step, task
from runner import block
from scripted import Response, in_turn

GOOD, BAD = Response(json={"id": 7}), Response(json={"id": "7"})
WRONG_ID = 'body.id = "7": must be an integer, not a string (type)'


@pytest.fixture
def run(vero, server):
    def run(document, *steps, flags=()):
        tasks = [task(f"t{number}", each if isinstance(each, dict) else step(each, "status > 0"))
                 for number, each in enumerate(steps or ["/orders/7"])]
        return vero.run(plan(*tasks), "--openapi", vero.write("api.json", document), "--jobs", 1,
                        "--json", "report.json", *flags, url=server.url)
    return run


def verdicts(vero):
    """For each task, the source and the lines of its contract's verdicts."""
    tasks = json.loads((vero.folder / "report.json").read_text())["tasks"]
    return [[text.removesuffix(" in api.json") for verdict in each["steps"][0]["verdicts"]
             if verdict["kind"] == "openapi"
             for text in [verdict["source"], *(line["text"] for line in verdict["explanation"])]]
            for each in tasks]


def test_a_mismatch_fails_the_step_and_skips_what_needs_it(vero, server):
    server.reply = BAD
    vero.write("api.yaml", api())
    result = vero.run("""
        openapi: api.yaml
        tasks:
          - name: order
            steps:
              - http: { url: "$url/orders/7?full=1" }
                assert: status == 200
          - name: after
            needs: order
            steps:
              - http: { url: "$url/orders/8" }
                assert: status == 200
        """, url=server.url)
    assert result.status == 1
    assert result.masked.startswith("FAIL  order › step 1 › openapi #1".ljust(66) + "plan.yaml:5\n")
    assert f"""
  openapi GET /orders/{{id}} 200 in api.yaml    failed
          {WRONG_ID}
          plan.yaml:5
""" in result.stdout
    assert result.masked.endswith(block("""
        summary  2 tasks: 0 passed, 1 failed, 0 errored, 1 skipped; 1 request; TIME
        coverage  1 of 1 operation; 1 of 1 response
        """))


@pytest.mark.parametrize("reply, fault", [
    (Response(500), "status = 500: is not declared; the contract has 200, 204, 404, 4XX"),
    (Response(json={"id": 7}), 'headers: lacks "ETag" (required)'),
    (Response(headers={"etag": "1"}),
     'headers: lacks "Content-Type"; the contract has application/json'),
    (Response(headers={"ETag": "1", "Content-Type": "text/html"}),
     'headers["content-type"] = "text/html": is not declared; the contract has application/json'),
    (Response(headers={"ETag": "1", "Content-Type": "Application/JSON; charset=utf-8"}),
     "body: is empty, and the contract has a schema for it"),
    (Response(400, json={}), 'body: lacks the key "id" (required)'),
    (Response(404, json={}), None),
    (Response(204), None),
    (Response(json={"id": 7}, headers={"ETag": ""}), None),
])
def test_status_headers_type_and_body_are_checked(run, vero, server, reply, fault):
    server.reply = reply
    headers = {"ETag": {"$ref": "#/components/headers/ETag"}, "Age": {}}
    responses = {"200": answer(headers=headers), "204": answer(), "404": {}, "4XX": answer()}
    result = run(api({"/orders/{id}": get(responses)},
                     components={"headers": {"ETag": {"required": True}}}))
    assert (result.status, verdicts(vero)[0][1:]) == ((1, [fault]) if fault else (0, []))


def test_a_status_wins_over_its_range_and_that_over_default(run, server):
    server.reply = lambda request: Response(int(request.target[1:]), json=request.target[1:])
    responses = {"default": answer({"enum": ["500"]}), "2xx": answer({"enum": ["201"]}),
                 "200": answer({"enum": ["200"]}), "x-note": 1}
    result = run(api({"/{status}": get(responses)}), "/200", "/201", "/500")
    assert (result.status, result.lines("coverage")) == (0, ["1 of 1 operation; 3 of 3 responses"])


def test_the_most_specific_media_type_gives_the_schema(run, vero, server):
    chosen = {"text/csv": "text/*", "text/plain": "text/plain", "a/b+json": "*/*",
              "application/problem+json": "application/*+json",
              "application/json": "application/json", "application/json;V=\"2\"": "v2"}
    types = list(chosen)
    server.reply = lambda request: Response(body=b'"x"', headers={
        "Content-Type": types[int(request.target[1:])]})
    content = {name.replace("v2", "application/json; v=2"):
               {"schema": {"type": "string", "enum": [name]}} for name in chosen.values()}
    run(api({"/{n}": get({"200": {"content": content}})}), *(f"/{n}" for n in range(len(types))))
    assert [lines[1].split("must be ")[1] for lines in verdicts(vero)] == \
        [f'"{name}" (enum)' for name in chosen.values()]


def test_a_body_that_is_neither_json_nor_a_string_meets_no_schema(run, server):
    server.reply = Response(body=b"<order/>", headers={"Content-Type": "text/xml"})
    assert run(api({"/orders/7": get({"200": answer(media="text/xml")})})).status == 0


def test_a_literal_path_wins_and_a_name_is_one_segment(run, vero, server):
    routes = {"/a/mine": "/a/mine", "/a/m%69ne": "/a/mine", "/a/7": "/a/{id}",
              "/a/x%2Fy": "/a/{id}", "/a/7.json": "/a/{id}.json", "/a/.json": "/a/{id}",
              "/a/mine/b": "/a/{id}/b",
              "/c/1-2": "/c/{x}-{y}", "/c/1-": None, "/a/": None, "/a/7/": "/a/{id}",
              "/A/7": None,
              "/a/posted": "/a/{id}", "/": "/"}
    paths = {path: get() for path in sorted(set(routes.values()) - {None}, reverse=True)}
    run(api(paths | {"/a/posted": {"post": {}}}), *routes)
    assert [lines[0].split()[1] if lines else None for lines in verdicts(vero)] == \
        list(routes.values())


def test_operations_lie_under_the_paths_of_their_servers(run, vero):
    servers = [{"url": "https://{region}.example.test:{port}/api/{version}/",
                "variables": {"region": {"default": "eu"}, "port": {"default": 443},
                              "version": {"default": "v1", "enum": ["v1", "v2"]}}},
               {"url": "/t/{tenant}", "variables": {"tenant": {"default": "a/b"}}},
               {"url": "{base}", "variables": {"base": {"default": "http://example.test/whole"}}}]
    paths = {"/a": get(), "/b": get() | {"servers": [{"url": "item"}]},
             "/c": get(servers=[{"url": "//example.test"}])}
    matching = ["/api/v1/a", "/api/v2/a", "/t/any/a", "/t/a/b/a", "/whole/a", "/item/b", "/c"]
    others = ["/a", "/api/v3/a", "/api/v1/b", "/api/v1/c"]
    run(api(paths, servers=servers), *matching, *others)
    assert [bool(lines) for lines in verdicts(vero)] == [True] * 7 + [False] * 4


def test_each_response_of_a_repeat_counts_and_the_first_bad_one_is_shown(run, vero, server):
    server.reply = in_turn(GOOD, BAD, Response(json={}), Response(503), GOOD)
    result = run(api(), step("/orders/7", "len(responses) == 5", repeat={"count": 5}))
    assert verdicts(vero) == [[
        "GET /orders/{id} 200", f"responses[1]: {WRONG_ID}", "… and 1 more response",
        "GET /orders/{id} 503",
        "responses[3]: status = 503: is not declared; the contract has 200"]]
    assert '< {"id":"7"}' in result.stdout


def test_a_hop_counts(run, vero, server):
    server.reply = in_turn(Response(302, headers={"Location": "/orders/8"}), GOOD)
    followed = step("/orders/7")
    followed["http"]["followRedirects"] = True
    assert run(api(), followed).status == 1
    assert verdicts(vero) == [["GET /orders/{id} 302",
                               "status = 302: is not declared; the contract has 200",
                               "GET /orders/{id} 200"]]


@pytest.mark.parametrize("last, status", [(GOOD, 0), (BAD, 1)])
@pytest.mark.parametrize("patient", [
    step("/orders/7", retry={"on": "5xx", "attempts": 2, "delay": "1ms"}),
    {"waitFor": {"http": {"url": "$url/orders/7"}, "until": "status == 200", "interval": "1ms"}}])
def test_only_the_last_attempt_or_poll_counts(run, server, patient, last, status):
    server.reply = in_turn(Response(503), last)
    result = run(api(), patient)
    assert (result.status, "is not declared" in result.stdout) == (status, False)


def test_a_step_may_opt_out(run, server):
    server.reply = in_turn(GOOD, BAD, BAD)
    result = run(api(), "/orders/1", step("/orders/2", openapi=False), step("/x", openapi=False))
    assert (result.status, result.lines("coverage")) == (0, ["1 of 1 operation; 1 of 1 response"])


def test_a_response_to_head_needs_no_content(run, server):
    head = step("/a")
    head["http"]["method"] = "HEAD"
    assert run(api({"/a": {"head": get()["get"]}}), head).status == 0


def test_references_cross_files_and_keep_the_dialect(run, vero, server):
    server.reply = Response(json={"id": None, "total": 0})
    vero.write("paths/order.yaml", get({"200": {"$ref": "../parts.yaml#/Found"}}))
    vero.write("parts.yaml", {"Found": answer({"$ref": "schemas/order.yaml"})})
    vero.write("schemas/order.yaml", {"properties": {
        "id": {"type": "integer", "nullable": True},
        "total": {"minimum": 0, "exclusiveMinimum": True}}})
    run(api({"/orders/{id}": {"$ref": "paths/order.yaml"}}))
    assert verdicts(vero)[0][1:] == ["body.total = 0: must be above 0 (exclusiveMinimum)"]


def test_an_include_lends_its_contract_and_the_flag_replaces_it(vero, server):
    server.reply = BAD
    vero.write("shared/base.yaml", {"openapi": "api.yaml"})
    vero.write("shared/api.yaml", api())
    orders = plan(task("t", step("/orders/7"))) | {"include": "shared/base.yaml"}
    assert "200 in shared/api.yaml    failed" in vero.run(orders, url=server.url).stdout
    lax = vero.write("lax.yaml", api({"/orders/{id}": get({"200": {}})}))
    assert vero.run(orders, "--openapi", lax, url=server.url).status == 0


def test_no_output_holds_a_secret(vero, server):
    server.reply = Response(json={"id": "hunter2-key", "password": "swordfish"})
    schema = {"properties": ORDER["properties"] | {"password": {"maxLength": 1}}}
    vero.write("api.yaml", api({"/a": get({"200": answer(schema)})}))
    secretive = plan(task("a"), task("b", step("/b/{{ env.key }}"))) | {
        "openapi": "api.yaml", "env": {"key": {"secretRef": "KEY"}}}
    result = vero.run(secretive, "--verbose", "--json", "j", "--junit", "x", "--events", "e",
                      env={"KEY": "hunter2-key"}, url=server.url)
    assert result.lines("unmatched") == ["GET http://127.0.0.1:PPPPP/b/«secret key»"]
    for text in [result.stdout, *((vero.folder / name).read_text() for name in "jxe")]:
        assert "maxLength" in text and "hunter2" not in text and "swordfish" not in text


RESPONSE = "openapi: 3.1.0\npaths:\n  /a:\n    get:\n      responses:\n        "


@pytest.mark.parametrize("text, fault", [
    ("info: {}\nswagger: '1.2'", "2: of Swagger, vero reads only 2.0"),
    ("openapi: 4.0.0", "1: this is OpenAPI 4.0.0, and vero reads 3.0 and 3.1"),
    ("type: object", "1: this is not an OpenAPI document"),
    ("openapi: 3.0", '1: the document has no operations under "paths"'),
    ("openapi: 3.0.0\npaths: []", '2: "paths" must be an object, not an array'),
    ("openapi: 3.0.0\nservers:\n  - https://example.test", '3: a server needs a "url"'),
])
def test_a_bad_document_is_refused_at_its_line(vero, server, text, fault):
    vero.write("api.yaml", text)
    result = vero.run(plan(task("a")), "--openapi", "api.yaml", url=server.url)
    assert (result.status, server.requests) == (2, [])
    assert result.stderr.startswith(f"api.yaml:{fault}")


@pytest.mark.parametrize("text, fault", [
    (RESPONSE + "ok: {}", '6: "ok" is not a status, a range such as 2XX, or default'),
    (RESPONSE + "200: {$ref: '#/path'}",
     '6: broken "$ref": api.yaml has nothing at #/path; did you mean "paths"?'),
    (RESPONSE + "200: {$ref: gone.yaml}", '6: broken "$ref": cannot read gone.yaml: no such file'),
    (RESPONSE + "200: {$ref: '#/paths/~1a/get/responses/200'}",
     '6: this "$ref" leads only to other references'),
    (RESPONSE + "200: {schema: {}}", "6: a response's \"schema\" goes under \"content\""),
    (RESPONSE + "200: {content: {json: {}}}", '6: "json" is not a media type'),
    (RESPONSE + "200: {content: {a/b: {schema: {type: strng}}}}", '6: unknown type "strng"'),
    (RESPONSE.replace("openapi: 3.1.0", "swagger: '2.0'") + "200: {schema: {type: strng}}",
     '6: unknown type "strng"'),
])
def test_check_lists_a_bad_operation_at_its_line(vero, text, fault):
    vero.write("api.yaml", text)
    result = vero.check(plan(task("a")), "--openapi", "api.yaml", url="http://localhost")
    assert result.status == 0
    assert result.stderr.replace("warning: ", "").startswith(f"api.yaml:{fault}")


def test_a_fault_has_its_line_in_json_that_is_not_yaml(vero):
    paths = {"/a": get({"200": answer({"allOf": [{}, {"type": "strng"}]})})}
    vero.write("api.json", api(paths, info={"title": "\U0001f600", "k" * 2000: 1}))
    lines = (vero.folder / "api.json").read_text().splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "strng" in text)
    result = vero.check(plan(task("a")), "--openapi", "api.json", url="http://localhost")
    assert result.stderr.startswith(f'api.json:{line}: warning: unknown type "strng"')


def test_a_missing_document_is_blamed_on_what_names_it(vero):
    named = vero.check({"openapi": "gone.yaml"} | plan(task("a")), url="http://localhost")
    assert named.stderr.startswith("plan.yaml:2: openapi: cannot read gone.yaml: no such file\n")
    assert vero("check", "plan.yaml", "--openapi", "lost.yaml").stderr == \
        "vero: --openapi: cannot read lost.yaml: no such file\n"


@pytest.mark.parametrize("name", ["api.json", "API.JSON", "api.yml"])
def test_a_document_saved_on_windows_is_the_same(vero, server, name):
    server.reply = BAD
    vero.write(name, ("\ufeff" + json.dumps(api(), indent="\t").replace("\n", "\r\n")).encode())
    result = vero.run(plan(task("t", step("/orders/7"))), "--openapi", name, url=server.url)
    assert WRONG_ID in result.stdout


def test_a_large_json_document_is_compiled_on_use_and_wholly_by_check(run, vero, server):
    server.reply = BAD
    paths = {"/orders/{id}": get(), "/broken": get({"200": answer({"type": "strng"})})}
    result = run(api(paths, info={"description": "x" * (2 << 20)}), "/orders/7", "/broken")
    assert result.states == {"t0": "failed", "t1": "errored"}
    checked = vero("check", "plan.yaml", "--openapi", "api.json")
    assert checked.stderr.replace("warning: ", "") == verdicts(vero)[1][1] + ", in GET /broken\n"


def test_large_bodies_are_checked_while_other_responses_are_compiled(run, server):
    server.reply = Response(json=[{"id": number} for number in range(5000)])
    paths = {f"/{number}": get({"200": answer({"items": {"$ref": "#/x-order"}})})
             for number in range(8)}
    result = run(api(paths, info={"description": "x" * (2 << 20)}, **{"x-order": ORDER}),
                 *paths, *paths, flags=["--jobs", 16])
    assert (result.status, result.lines("coverage")) == (0, ["8 of 8 operations; 8 of 8 responses"])
