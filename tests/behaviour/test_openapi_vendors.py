"""Documents as vendors write them, and servers that drift from them."""

import json

import pytest

from contracts import answer, api, get
from plans import plan, step, task
from scripted import Response


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


@pytest.fixture
def judge(vero, server):
    """Holds each body against the document's GET /a, and returns which passed, and the output."""
    def judge(document, *bodies):
        server.reply = lambda request: Response(
            body=json.dumps(bodies[int(request.target.split("=")[1])]),
            headers={"Content-Type": "application/json"})
        tasks = [task(f"t{n}", step(f"/a?n={n}", "status == 200")) for n in range(len(bodies))]
        vero.write("api.yaml", document)
        result = vero.run(plan(*tasks), "--openapi", "api.yaml", url=server.url)
        states = [result.states.get(f"t{n}") for n in range(len(bodies))]
        assert set(states) <= {"passed", "failed"}, result.stdout + result.stderr
        return [state == "passed" for state in states], result.stdout
    return judge


def with_schema(schema, version="3.0.3", **schemas):
    return api({"/a": get({"200": answer(schema)})}, version, components={"schemas": schemas})


@pytest.mark.parametrize("schema, version, good, bad", [
    ({"pattern": r"^[\w-.]+$"}, "3.0.3", ["a-b.c"], ["a,b"]),
    ({"pattern": r"^[+-\d]+$"}, "3.0.3", ["+1-"], [","]),
    ({"pattern": r"^[\s-a]\i$"}, "3.0.3", ["-i", " i"], ["!i"]),
    ({"pattern": "^.{0,262144}$"}, "3.0.3", ["", "é" * 70000, "x" * 262144], ["x" * 262145]),
    ({"pattern": r"^\u0078{70000,}$"}, "3.0.3", ["x" * 70000, "x" * 70001], ["x" * 69999]),
    ({"pattern": "^[a-z]{1,2147483647}$"}, "3.0.3", ["abc"], ["", "A"]),
    ({"pattern": r"^\p{IsLetter}[\p{Alnum}_]\P{Print}$"}, "3.0.3", ["é1\t"], ["11\t", "é1a"]),
    ({"minimum": 1, "exclusiveMinimum": True}, "3.1.0", [2], [1]),
    ({"maximum": 1, "exclusiveMaximum": False}, "3.1.0", [1], [2]),
    ({"minimum": 0, "exclusiveMinimum": 1}, "3.1.0", [2], [1]),
    ({"properties": {"$ref": "#/components/schemas/A/properties"}}, "3.0.3", [{"id": 1}],
     [{"id": "1"}]),
    ({"properties": {"$ref": {"type": "string"}}}, "3.0.3", [{"$ref": "a"}], [{"$ref": 1}]),
    ({"nullable": True, "allOf": [ref("A")]}, "3.0.3", [None, {}], [1]),
    ({"nullable": True, **ref("A")}, "3.0.3", [None, {}], [1]),
    ({"nullable": False, "allOf": [ref("A")]}, "3.0.3", [{}], [None]),
])
def test_a_schema_means_what_its_author_meant(judge, schema, version, good, bad):
    document = with_schema(schema, version,
                           A={"type": "object", "properties": {"id": {"type": "integer"}}})
    assert judge(document, *good, *bad)[0] == [True] * len(good) + [False] * len(bad)


YAML = """
openapi: 3.0.3
paths:
  /a:
    get:
      responses:
        200:
          content:
            application/json:
              schema: """


def test_a_number_that_json_lacks_is_a_string(judge, vero):
    vero.write("part.yaml", "enum: [02894, .inf]")
    document = YAML + "{$ref: part.yaml}\nx-example: {postalCode: 02894}"
    assert judge(document, "02894", ".inf", 2894)[0] == [True, True, False]


def test_a_key_that_is_no_media_type_is_passed_over(judge):
    document = with_schema({"type": "integer"})
    document["paths"]["/a"]["get"]["responses"]["200"]["content"]["_links"] = 1
    assert judge(document, 1, "1")[0] == [True, False]


def test_a_surrogate_pair_is_a_character_only_in_double_quotes(judge):
    pair = r"\uD83D\uDE00"
    document = YAML + f"""{{enum: ["é{pair}", 'a{pair}']}}"""
    assert judge(document, "é\U0001f600", "a" + pair, "a\U0001f600")[0] == [True, True, False]


CAT = {"required": ["lives"]}
DOG = {"properties": {"bark": {"type": "string"}}}
KIND = {"propertyName": "kind", "mapping": {"puppy": "Dog"}}


def test_a_discriminator_chooses_the_alternative(judge):
    document = with_schema({"oneOf": [ref("Cat"), ref("Dog")], "discriminator": KIND},
                           Cat=CAT, Dog=DOG)
    passed, text = judge(document, {"kind": "Cat", "lives": 9}, {"kind": "puppy", "lives": 1},
                         {"kind": "Cat"}, {"kind": "fish"}, {})
    assert passed == [True, True, False, False, False]
    assert 'body.kind = "fish": must be one of ["puppy","Cat","Dog"] (discriminator)' in text


def test_alternatives_that_list_their_own_tags_need_no_mapping(judge):
    document = with_schema({"oneOf": [ref("Cat")], "discriminator": {"propertyName": "kind"}},
                           Cat={"properties": {"kind": {"enum": ["cat"]}}})
    assert judge(document, {"kind": "cat"}, {"kind": "dog"})[0] == [True, False]


@pytest.mark.parametrize("alternatives", [{}, {"oneOf": [ref("Cat"), ref("Dog")]}])
def test_a_discriminator_chooses_among_heirs(judge, alternatives):
    pet = {"required": ["name"], "properties": {"friend": ref("Pet")}, "discriminator": KIND}
    document = with_schema(ref("Pet"), Pet=pet | alternatives, Cat={"allOf": [ref("Pet"), CAT]},
                           Dog={"allOf": [ref("Pet"), DOG]})
    dog = {"kind": "puppy", "name": "a"}
    passed, text = judge(document, dog, dog | {"friend": {"kind": "Cat", "name": "b"}},
                         {"kind": "Dog"})
    assert passed == [True, False, False]
    assert 'body.friend: lacks the key "lives"' in text
    assert text.count('lacks the key "name"') == 1


def test_a_last_name_takes_several_segments_where_nothing_else_matches(vero, server):
    server.reply = Response(json={"id": 7})
    number = [{"name": "id", "in": "path", "schema": {"type": "integer"}}]
    vero.write("api.json", api({"/raw/{filepath}": get(), "/raw/{a}/meta": get(),
                                "/raw/{a}/lock": {"post": {}}, "/n/{id}": get(parameters=number)}))
    steps = [step(url, "status == 200") for url in ["/raw/a/b/c", "/raw/a/lock", "/n/1/2"]]
    result = vero.run(plan(task("t", *steps)), "--openapi", "api.json", "--verbose",
                      url=server.url)
    assert [line.split("/", 3)[3] for line in result.lines("unmatched")] == ["n/1/2", "raw/a/lock"]
    assert result.lines("untested")[0] == "GET /raw/{a}/meta 200 (never called)"


def test_a_fault_errors_only_the_steps_that_reach_it(vero, server):
    server.reply = Response(json={"id": 7})
    shared = get({"200": answer({"items": ref("Bad")})})
    vero.write("api.json", api(
        {"/good": get(), "/a": shared, "/b": shared, "/c": get({"ok": {}}), "/d": {"$ref": "#/x"}},
        components={"schemas": {"Bad": {"type": "strng"}}}))
    tasks = [task(name, step(f"/{name}", "status == 200")) for name in ["good", *"abcd"]]
    result = vero.run(plan(*tasks), "--openapi", "api.json", url=server.url)
    assert result.states == {"good": "passed"} | dict.fromkeys("abcd", "errored")
    checked = vero("check", "plan.yaml", "--openapi", "api.json")
    assert checked.status == 0
    assert sorted(line.split(", in ")[1] for line in checked.stderr.splitlines()) == [
        "* /d", "GET /a", "GET /b", "GET /c"]
    assert vero("check", "plan.yaml", "--openapi", "api.json", "--strict").status == 2


def swagger(host):
    return {
        "swagger": "2.0", "host": host, "schemes": ["http"], "basePath": "/v1",
        "produces": ["application/json"], "security": [{"login": []}],
        "securityDefinitions": {"login": {"type": "basic"}},
        "parameters": {"ids": {"name": "ids", "in": "query", "required": True, "type": "array",
                               "items": {"type": "integer"}, "default": [1, 2]}},
        "responses": {"Pet": {"schema": {"$ref": "#/definitions/Pet"},
                              "headers": {"X-Left": {"type": "integer"}}}},
        "definitions": {"Pet": {"required": ["name"], "properties": {
            "name": {"type": "string", "example": "Rex", "x-nullable": True}}}},
        "paths": {"/pets": {
            "get": {"parameters": [{"$ref": "#/parameters/ids"}],
                    "responses": {"200": {"$ref": "#/responses/Pet"}}},
            "post": {"parameters": [{"name": "pet", "in": "body",
                                     "schema": {"$ref": "#/definitions/Pet"}}],
                     "responses": {"200": {"schema": {"type": "file"}}}},
            "put": {"parameters": [{"name": "age", "in": "formData", "type": "integer",
                                    "required": True, "default": 3}],
                    "responses": {"200": {"description": ""}}}}}}


def test_swagger_is_imported_and_is_the_contract(vero, server):
    vero.write("api.json", swagger(server.url.removeprefix("http://")))
    vero.write("pets.yaml", vero("import", "openapi", "api.json").stdout)

    def run(reply):
        server.reply = reply
        return vero("run", "pets.yaml", "--jobs", 1,
                    env={"LOGIN_USER": "ada", "LOGIN_PASSWORD": "lovelace"})
    result = run(Response(json={"name": None}))
    assert result.lines("coverage") == ["3 of 3 operations; 3 of 3 responses"], result.stderr
    assert result.status == 0
    sent = {request.method: request for request in server.requests}
    assert sent["GET"].target.replace("%2C", ",") == "/v1/pets?ids=1,2"
    assert (json.loads(sent["POST"].body), sent["PUT"].body) == ({"name": "Rex"}, b"age=3")
    text = run(Response(json={"name": 1}, headers={"X-Left": "many"})).stdout
    assert "body.name = 1: must be" in text and 'headers["X-Left"] = "many": must be' in text


USER = {"required": ["id", "name"],
        "properties": {"emails": {"items": {"format": "email"}}, "age": {"type": "integer"}}}
DRIFTED = {"id": 1, "emails": [""] * 30}
EMAILS, NAME = "body.emails[*] (format)", "body.name (required)"


@pytest.fixture
def drift(vero, server):
    vero.write("api.json", api({"/user": get({"200": answer(USER)})}))

    def drift(body, *flags, status=200):
        server.reply = Response(json=body, status=status)
        tasks = [task(name, step("/user", "status == 200")) for name in "ab"]
        return vero.run({"openapi": {"file": "api.json", "known": "known.yaml"}} | plan(*tasks),
                        *flags, url=server.url)
    return drift


def known(vero):
    return (vero.folder / "known.yaml").read_text().splitlines()[1:]


def test_known_deviations_pass_and_new_ones_fail(drift, vero):
    assert drift(DRIFTED).status == 1
    assert drift(DRIFTED, "--update-snapshots").status == 0
    assert known(vero) == ['"GET /user 200":', f'  - "{EMAILS}"', f'  - "{NAME}"']
    result = drift(DRIFTED)
    assert (result.status, result.lines("known")) == (0, ["2 deviations from api.json"])
    result = drift({"emails": [""] * 30, "age": "1"})
    assert result.status == 1 and "(format)" not in result.stdout
    assert 'lacks the key "id"' in result.stdout and "body.age" in result.stdout


def test_a_step_that_fails_otherwise_adds_no_deviation(drift, vero):
    assert drift(DRIFTED, "--update-snapshots", status=500).status == 1
    assert not (vero.folder / "known.yaml").exists()


def test_only_a_whole_run_finds_a_deviation_gone(drift, vero):
    drift(DRIFTED, "--update-snapshots")
    mended = DRIFTED | {"name": "Ada"}
    for part in [("--only", "a"), ("--shard", "1/2")]:
        result = drift(mended, "--update-snapshots", *part)
        assert (result.status, result.lines("gone"), len(known(vero))) == (0, [], 3)
    gone = [f"GET /user 200: {NAME}"]
    assert drift(mended, "--json", "report.json").lines("gone") == gone
    coverage = json.loads((vero.folder / "report.json").read_text())["coverage"]
    assert (coverage["knownDeviations"], coverage["goneDeviations"]) == (1, gone)
    drift(mended, "--update-snapshots")
    assert known(vero) == ['"GET /user 200":', f'  - "{EMAILS}"']


@pytest.mark.parametrize("declared", ["404", "4XX", "default"])
def test_updating_one_plan_keeps_the_deviations_of_another(vero, server, declared):
    vero.write("api.json", api({"/user": get({"200": answer(USER), declared: answer(USER)})}))

    def update(status, body):
        server.reply = Response(json=body, status=status)
        result = vero.run({"openapi": {"file": "api.json", "known": "known.yaml"}}
                          | plan(task("t", step("/user", f"status == {status}"))),
                          "--update-snapshots", url=server.url)
        assert result.status == 0
        return result.lines("gone")
    update(404, DRIFTED)
    theirs = ['"GET /user 404":', f'  - "{EMAILS}"', f'  - "{NAME}"']
    for status in [200] if declared == "404" else [200, 400]:
        assert (update(status, {"id": 1, "name": "Ada"}), known(vero)) == ([], theirs)
    assert update(404, DRIFTED | {"name": "Ada"}) == [f"GET /user 404: {NAME}"]
    assert known(vero) == theirs[:2]


def test_a_bad_list_of_deviations_is_refused_at_its_line(drift, vero):
    vero.write("known.yaml", "GET /user 200: []\nGET /user: [body]\n")
    result = drift(DRIFTED)
    assert result.status == 2 and result.stderr.startswith("known.yaml:2: known deviations are")


def test_merged_shards_find_a_deviation_gone(drift, vero):
    drift(DRIFTED, "--update-snapshots")
    for part in "12":
        drift(DRIFTED | {"name": "Ada"}, "--shard", f"{part}/2", "--events", f"{part}.log")
    result = vero("report", "1.log", "2.log")
    assert result.lines("known") == ["1 deviation from api.json"]
    assert result.lines("gone") == [f"GET /user 200: {NAME}"]
