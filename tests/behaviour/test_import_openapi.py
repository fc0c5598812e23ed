"""An imported OpenAPI document calls each operation, and holds the responses to the contract."""

import json
import re
import subprocess

import pytest

from imports import todos_in
from scripted import Response, in_turn

OK = {"200": {"description": "ok"}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def operation(*parameters, body=None, **parts):
    content = {"requestBody": {"content": body}} if body else {}
    return {"parameters": parameters, "responses": OK, **content, **parts}


def parameter(name, place, example=None, **parts):
    return {"name": name, "in": place, "required": True, "example": example, **parts}


def write_document(vero, server, paths, version="3.1.0", **parts):
    document = {"openapi": version, "info": {"title": "Shop", "version": "1"}, "paths": paths,
                "servers": [{"url": server.url + "/{v}/", "variables": {"v": {"default": "v1"}}}]}
    return vero.write("api/shop.json", json.dumps(document | parts).encode())


def import_document(vero, *arguments, **parts):
    result = vero("import", "openapi", write_document(vero, *arguments, **parts))
    assert result.status == 0
    assert vero("check", "--strict", vero.write("plan.yaml", result.stdout.encode())).status == 0
    return result.stdout


def run(vero, *flags, **env):
    return vero("run", "plan.yaml", "--jobs", 1, *flags, env=env)


def test_a_task_for_each_operation_with_the_contract_on(vero, server):
    pet = {"content": {"application/xml": {}, "application/json": {"schema": {"required": ["id"]}}}}
    paths = {"/pets/{id}": {
        "parameters": [parameter("id", "path", "a/b")],
        "delete": operation(responses={"2XX": {}}),
        "get": operation(operationId="getPet", responses={"404": {}, "200": pet})}}
    import_document(vero, server, paths)
    server.reply = in_turn(Response(json={"id": 1}), Response(204))
    assert run(vero).states == {"get-pet": "passed", "delete-pets-id": "passed"}
    assert [(each.method, each.target, each.header("Accept")) for each in server.requests] == [
        ("GET", "/v1/pets/a%2Fb", "application/json"), ("DELETE", "/v1/pets/a%2Fb", None)]
    for wrong in Response(json={}), Response(404):
        server.reply = wrong
        assert run(vero).states["get-pet"] == "failed"


def test_parameters_follow_their_styles(vero, server):
    color, pair = {"R": 1, "G": 2}, ["a", "b"]
    get = operation(
        parameter("m", "path", pair, style="matrix", explode=True), parameter("s", "path", color),
        parameter("a", "query", pair), parameter("b", "query", pair, explode=False),
        parameter("c", "query", color, style="deepObject"),
        parameter("d", "query", content={"application/json": {"example": [1]}}),
        parameter("e", "query", "{{ x }}", required=False),
        {"name": "optional", "in": "query", "schema": {"type": "string"}},
        parameter("X-L", "header", pair), parameter("Accept", "header", "no"),
        parameter("k", "cookie", examples={"one": {"value": 1}}))
    overridden = [parameter("a", "query", 0)]
    import_document(vero, server, {"/{m}/{s}": {"parameters": overridden, "get": get}})
    assert run(vero, K="1").status == 0
    sent, = server.requests
    assert sent.target == ("/v1/;m=a;m=b/R,1,G,2?a=a&a=b&b=a%2Cb&c%5BG%5D=2&c%5BR%5D=1&d=%5B1%5D"
                           "&e=%7B%7B+x+%7D%7D")
    assert [sent.header(name) for name in ("X-L", "Accept", "Cookie")] == ["a,b", None, "k=1"]


@pytest.mark.parametrize("version, above_five", [
    ("3.0.3", {"minimum": 5, "exclusiveMinimum": True}), ("3.1.0", {"exclusiveMinimum": 5})])
def test_a_schema_lays_out_a_body_and_suggests_its_values(vero, server, version, above_five):
    properties = {
        "id": {"type": "integer", "readOnly": True}, "age": {"type": "integer", **above_five},
        "share": {"type": "number", "minimum": 0.25, "maximum": 0.75},
        "born": {"type": "string", "format": "date"}, "size": {"enum": ["s", "m"]},
        "code": {"type": "string", "pattern": "^[A-Z]{3}$"}, "name": {"example": "Tom"},
        "kittens": {"type": "array", "items": ref("Cat")}}
    schemas = {
        "Pet": {"oneOf": [ref("Cat")], "discriminator": {"propertyName": "kind"}},
        "Cat": {"allOf": [{"properties": properties | {"optional": {"type": "string"}}},
                          {"required": list(properties), "properties": {"kind": {}}}]}}
    body = {"application/xml": {}, "application/vnd.pet+json": {"schema": ref("Pet")}}
    import_document(vero, server, {"/pets": {"post": operation(body=body)}}, version,
                    components={"schemas": schemas})
    suggested = re.findall(r"such as (\S+)\); .* --env (\w+)=", run(vero).stderr)
    assert run(vero, *(f"--env={name}={value}" for value, name in suggested)).status == 0
    assert server.requests[0].header("Content-Type") == "application/vnd.pet+json"
    assert json.loads(server.requests[0].body) == {
        "age": 6, "share": 0.5, "born": "2024-01-31", "size": "s", "code": "AAA", "name": "Tom",
        "kittens": [], "kind": "Cat"}


def test_other_bodies(vero, server):
    upload = {"properties": {"title": {"example": "t"}, "scan": {"format": "binary"}}}
    bodies = [{"application/x-www-form-urlencoded": {"example": {"a": [1, 2]}}},
              {"text/csv": {"example": "a,b"}},
              {"application/json": {"example": '{"{{k}}": 1}', "schema": {"type": "object"}}},
              {"multipart/form-data": {"schema": upload}}, {"image/png": {}}]
    plan = import_document(vero, server, {f"/{i}": {"put": operation(body=body)}
                                          for i, body in enumerate(bodies)})
    assert run(vero, "--env", "body=png").status == 2
    assert run(vero, "--env", "body=png", "--env", "scan=x").status == 1
    sent = [each.body for each in server.requests]
    assert sent[:3] == [b"a=1&a=2", b"a,b", b'{"{{k}}":1}'] and b'name="title"' in sent[3]
    assert sent[4] == b"png"
    assert todos_in(plan) == ["a file; put it under multipart.files, and delete the field that "
                              "reads this",
                              "the document has no example of this image/png body",
                              'add a file as "scan" under multipart.files']


def test_security_schemes_become_secrets(vero, server):
    schemes = {"oauth": {"type": "oauth2"}, "login": {"type": "http", "scheme": "Basic"},
               "tls": {"type": "mutualTLS"},
               **{place: {"type": "apiKey", "in": place, "name": "k"}
                  for place in ("header", "query", "cookie")}}
    paths = {"/a": {"get": operation()}, "/b": {"get": operation(security=[])},
             "/c": {"get": operation(security=[{"tls": []}, {"login": []}])},
             "/d": {"get": operation(security=[{"header": [], "query": [], "cookie": []}])}}
    import_document(vero, server, paths, security=[{"oauth": []}],
                    components={"securitySchemes": schemes})
    assert run(vero).status == 2
    assert run(vero, OAUTH_TOKEN="t", LOGIN_USER="u", LOGIN_PASSWORD="p", HEADER_KEY="h",
               QUERY_KEY="q", COOKIE_KEY="c").status == 0
    assert [each.header("Authorization") for each in server.requests] == [
        "Bearer t", None, "Basic dTpw", None]
    keys = server.requests[3]
    assert (keys.target, keys.header("k"), keys.header("Cookie")) == ("/v1/d?k=q", "h", "k=c")


def test_the_contract_is_found_from_where_the_plan_is_saved(vero, server):
    path = write_document(vero, server, {"/a": {"get": operation()}})
    with open(vero.folder / vero.write("plans/shop.yaml", b""), "wb") as plan:
        assert vero.start("import", "openapi", path, stdout=plan).wait().status == 0
    assert "openapi: ../api/shop.json\n" in (vero.folder / "plans/shop.yaml").read_text()
    assert vero("check", "plans/shop.yaml").status == 0


def test_a_piped_document_leaves_the_contract_as_a_todo(vero, server, program):
    path = vero.folder / write_document(vero, server, {"/a": {"get": operation()}})
    plan = subprocess.run([program, "import", "openapi", "-"], input=path.read_bytes(),
                          capture_output=True, check=True).stdout
    assert b"# TODO: save the document" in plan
    assert vero("check", vero.write("plan.yaml", plan)).status == 0


def test_a_contract_with_a_fault_is_kept_and_a_missing_host_is_a_todo(vero, server):
    broken = {"200": {"content": {"application/json": {"schema": ref("Gone")}}}}
    path = write_document(vero, server, {"/a": {"get": operation(responses=broken)}},
                          servers=[{"url": "/v2"}])
    plan = vero("import", "openapi", path).stdout
    checked = vero("check", vero.write("plan.yaml", plan.encode()))
    assert checked.status == 0 and "schemas/Gone, in GET /a" in checked.stderr
    assert todos_in(plan)[0] == "the document names no host; give your server's URL, ending in /v2"


@pytest.mark.parametrize("document, words", [
    ({"swaggerVersion": "1.2"}, "Swagger 1 document; convert it"),
    ({"openapi": "4.0.0"}, "this is OpenAPI 4.0.0"),
    ({"openapi": "3.0.0", "paths": []}, '"paths" must be'),
    ({"openapi": "3.0.0", "paths": {"/a": {"get": {"parameters": [{"$ref": "#/gone"}]}}}},
     'a.json:1: broken "$ref"'),
])
def test_a_bad_document_is_refused_with_its_cause(vero, document, words):
    result = vero("import", "openapi", vero.write("a.json", json.dumps(document).encode()))
    assert (result.status, result.stdout) == (2, "")
    assert words in result.stderr
