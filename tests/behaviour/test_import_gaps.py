"""What an import lost keeps its step from passing, and what its source lacks is never made up."""

import json

import pytest

from imports import imported
from postman import import_collection, request, script
from scripted import Response


def assert_needs(vero, server, **values):
    refused = vero("run", "plan.yaml")
    assert (refused.status, server.requests) == (2, [])
    for listing in refused.stderr, vero("check", "plan.yaml").stderr:
        assert all(f"--env {name}=VALUE" in listing for name in values)
    return vero("run", "plan.yaml", *(f"--env={name}={value}" for name, value in values.items()))


def test_a_lost_check_and_a_missing_variable(vero, server):
    check = "pm.test('t', () => {\n  pm.expect(pm.response.json().a).to.be.closeTo(1, 2)\n})"
    import_collection(vero, server, request("a?who={{who}}", test=check))
    result = assert_needs(vero, server, who="ada")
    assert (result.status, server.targets) == (1, ["/a?who=ada"])
    assert "closeTo" in result.stdout
    plan = (vero.folder / "plan.yaml").read_text()
    vero.write("plan.yaml", plan[:plan.index("        todo:")].encode())
    assert vero("run", "plan.yaml", "--env", "who=ada").status == 0


def test_every_request_loses_an_inherited_check(vero, server):
    import_collection(vero, server, request("a"), request("b"), event=[script("test", "audit()")])
    listed = vero("check", "plan.yaml").stderr.splitlines()
    assert [line.split("removed: ")[1] for line in listed] == [
        "collection's script: audit()", "the collection's script runs here too; see the todo of a"]


def test_logging_is_no_loss(vero, server):
    logging = "console.log('got', pm.response.code, JSON.stringify(pm.response.text(), null, 2))"
    import_collection(vero, server, request("a", test=logging))
    assert vero("run", "plan.yaml").status == 0


def test_a_value_that_a_lost_line_sets_is_not_sent_stale(vero, server):
    import_collection(vero, server, request("{{id}}/:part", before="pm.variables.set('id', f())"),
                      variables={"id": "1"})
    assert_needs(vero, server, scriptId="7", part="x")
    assert server.targets == ["/7/x"]


@pytest.mark.parametrize("line, holds, fails", [
    ("pm.expect(json.a).to.equal(json.b)", {"a": 1, "b": 1}, {"a": {}, "b": {}}),
    ("tests['t'] = json.a === json.b", {"a": "x", "b": "x"}, {"a": [], "b": []}),
    ("pm.expect(json.a).to.include(json.b)", {"a": [1], "b": 1}, {"a": [{}], "b": {}}),
    ("tests['t'] = json.a.includes(json.b)", {"a": [1], "b": 1}, {"a": [[]], "b": []}),
    ("pm.expect(json.b).to.be.oneOf(json.a)", {"a": [1], "b": 1}, {"a": [{}], "b": {}}),
    ("pm.expect(json.a[json.i]).to.eql(1)", {"a": [1], "i": 0}, {"a": [1], "i": -1}),
    ("pm.expect(json.a[json.i]).to.eql(1)", {"a": {"k": 1}, "i": "k"}, {"a": [1], "i": -1}),
    ("pm.globals.set('x', json.a[Number(json.i)])", {"a": [1], "i": "0"}, {"a": [1], "i": "-1"}),
    ("pm.response.to.be.ok", {}, None),
    ("tests['t'] = responseCode.code === 200 || json.a === 1", {}, None),
    ("var id = json.data.id", {"data": {}}, {"other": 1}),
    ("var inner = JSON.parse(json.a)", {"a": "1"}, {"a": "{"}),
])
def test_a_script_fails_where_javascript_does(vero, server, line, holds, fails):
    import_collection(vero, server, request("a", test="var json = pm.response.json()\n" + line))
    page = Response(body=b"<p>Log in</p>", headers={"Content-Type": "text/html"})
    for reply, status in (Response(json=holds), 0), (Response(json=fails) if fails else page, 1):
        server.reply = reply
        assert vero("run", "plan.yaml").status == status


@pytest.mark.parametrize("settings, status, sent", [
    ({}, 0, [("DELETE", "/orders/7"), ("GET", "/orders")]),
    ({"followOriginalHttpMethod": True}, 1, [("DELETE", "/orders/7")]),
])
def test_a_redirect_is_followed_with_get_as_in_postman(vero, server, settings, status, sent):
    server.reply = {"/orders/7": Response(302, headers={"Location": "/orders"}),
                    "/orders": Response()}
    import_collection(vero, server, request("orders/7", method="DELETE", settings=settings))
    assert vero("run", "plan.yaml").status == status
    assert [(each.method, each.target) for each in server.requests] == sent


@pytest.mark.parametrize("url", ["%s/orders/<id>", "'%s/orders/<id>'", "'%s/orders/{id}'"])
def test_a_placeholder_in_a_curl_command_must_be_given(vero, server, url):
    imported(vero, "curl", "curl -X DELETE " + url % server.url)
    assert assert_needs(vero, server, id="7").status == 0
    assert server.targets == ["/orders/7"]


@pytest.mark.parametrize("command, name", [("curl -T gone.txt %s/a", "body"),
                                           ("date | curl -d @- %s/a", "input")])
def test_a_body_that_the_import_cannot_read_must_be_given(vero, server, command, name):
    imported(vero, "curl", command % server.url)
    assert assert_needs(vero, server, **{name: "hi"}).status == 0
    assert server.requests[0].body == b"hi"


def test_a_check_that_curl_is_piped_into_is_a_loss(vero, server):
    imported(vero, "curl", f"curl {server.url}/a | jq .\ncurl {server.url}/b | grep -q ok")
    assert vero("run", "plan.yaml").states == {"get-a": "passed", "get-b": "failed"}


def test_a_body_that_a_har_lacks_must_be_given(vero, server):
    sent = {"method": "PUT", "url": server.url + "/a", "bodySize": 2, "headers": []}
    entry = {"request": sent, "response": {"status": 200}}
    imported(vero, "har", json.dumps({"log": {"version": "1.2", "entries": [entry]}}).encode())
    assert assert_needs(vero, server, body="hi").status == 0
    assert server.requests[0].body == b"hi"


def test_what_an_openapi_document_has_no_example_of_must_be_given(vero, server):
    done = {"responses": {"200": {"description": "ok"}}}
    ident = [{"name": "id", "in": "path", "required": True, "schema": {"type": "integer"}}]
    shape = {"properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}
    body = {"requestBody": {"content": {"application/json": {"schema": shape}}}}
    paths = {"/pets/{id}": {"parameters": ident, "put": done | body},
             "/users/{id}": {"parameters": ident, "delete": done}}
    imported(vero, "openapi", json.dumps({"openapi": "3.1.0", "paths": paths}).encode())
    result = assert_needs(vero, server, baseUrl=server.url, id=7, id2=8, name="Tom", age=3)
    assert result.status == 0
    assert sorted((each.target, each.body) for each in server.requests) == [
        ("/pets/7", b'{"name":"Tom","age":3}'), ("/users/8", b"")]


def test_postmans_placeholders_are_missing_values(vero, server):
    item = request("a/<uuid>?n=<integer>")
    item["request"].update(method="POST", body={
        "mode": "raw", "options": {"raw": {"language": "json"}},
        "raw": '{"a": "<string>", "b": "<string>x</string>", "c": "<b>"}'})
    import_collection(vero, server, item)
    assert assert_needs(vero, server, uuid="u", integer=2, string="s").status == 0
    assert server.targets == ["/a/u?n=2"]
    assert json.loads(server.requests[0].body) == {"a": "s", "b": "<string>x</string>", "c": "<b>"}


@pytest.mark.parametrize("source", ["gone.png", []])
def test_a_multipart_request_is_not_sent_without_its_file(vero, server, source):
    item = request("a")
    item["request"].update(method="PUT", body={"mode": "formdata", "formdata": [
        {"key": "logo", "type": "file", "src": source}, {"key": "title", "value": "t"}]})
    import_collection(vero, server, item)
    assert assert_needs(vero, server, logo="text").status == 1
