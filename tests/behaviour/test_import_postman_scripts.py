"""A Postman script becomes assertions that pass and fail where its own would, or TODOs."""

import pytest

from postman import import_collection, request, todos
from scripted import Response

BODY = {"id": 7, "name": "Ada", "none": None, "ok": True, "a b": 1, "items": [{"n": 1}, {"n": 2}]}
# Each holds with its first choice in place of the %s, and not with its second.
LINES = [
    ("pm.response.to.have.status(%s);", "200", "201"),
    ("pm.response.to.have.status(%s)", "'OK'", "'Created'"),
    ("pm.response.to.%s", "be.success", "not.be.ok"),
    ("pm.response.to.have.header(%s)", "'x-id'", "'X-No'"),
    ("pm.response.to.have.header('X-Id', %s)", "'a1'", "'a2'"),
    ("pm.response.to.have.jsonBody('items[1].n', %s)", "2", "1"),
    ("pm.expect(pm.response.code).to.be.oneOf([%s, 202])", "200", "201"),
    ("pm.expect(pm.response.status).to.eql(%s)", "'OK'", "'Gone'"),
    ("pm.expect(pm.response.responseTime).to.be.%s(600000)", "below", "above"),
    ("pm.expect(pm.response.text()).to.include(%s)", "'Ada'", "'Bob'"),
    ("pm.expect(pm.response.headers.get('X-Id')).to.match(/^A\\d$/%s)", "i", ""),
    ("pm.expect(json.id, 'why').to.equal(%s)", "7", "'7'"),
    ("pm.expect(json['a b']).to.not.eql(%s)", "2", "1"),
    ("pm.expect(json.items).to.deep.equal([{n: 1}, {'n': %s}])", "2", "3"),
    ("pm.expect(json.items[0].n).to.be.within(%s, 5)", "-1", "2"),
    ("pm.expect(json.items.length).to.be.at.least(%s)", "2", "3"),
    ("pm.expect(json.name).to.have.lengthOf(%s)", "3", "4"),
    ("pm.expect(json.items[json.items.length - 1].n).to.eql(%s)", "2", "1"),
    ("pm.expect(json.%s).to.eql(json.none)", "none", "missing"),
    ("pm.expect(json.none).to.eql(json.%s)", "none", "missing"),
    ("pm.expect(json.%s).to.be.oneOf([null, 1])", "none", "missing"),
    ("pm.expect(json.%s).to.include({n: 1})", "items[0]", "items"),
    ("pm.expect(json.items).to.%sinclude({n: 1})", "deep.", ""),
    ("pm.expect(json.items).to.have.length.above(%s)", "1", "2"),
    ("pm.expect(json.items)\n  .to.be.an('array').that.is%s.empty", ".not", ""),
    ("pm.expect(json.%s).to.exist", "id", "none"),
    ("pm.expect(json.%s).to.be.null", "none", "missing"),
    ("pm.expect(json.%s).to.not.be.null", "id", "none"),
    ("pm.expect(json.%s).to.be.undefined", "missing", "none"),
    ("pm.expect(json.ok).to.be.%s", "true", "false"),
    ("pm.expect(json).to.have.property('name').that.is.a(%s)", "'string'", "'number'"),
    ("pm.expect(json).to.not.have.property(%s)", "'missing'", "'none'"),
    ("pm.expect(json).to.have.nested.property('items[0].n', %s)", "1", "2"),
    ("pm.expect(json).to.%s.all.keys('id', 'name')", "include", "have"),
    ("pm.expect(`${json.name}-${json.id + 1}`).to.eql(%s)", "'Ada-8'", "'Ada-71'"),
    ("pm.expect(json.name).to.eql(pm.collectionVariables.get(%s))", "'who'", "'base'"),
    ("const { id: n } = json, m = n * 2; pm.expect(m).to.eql(%s)", "14", "7"),
    ("pm.test('t', () => pm.expect(json.id).to.eql(%s))", "7", "8"),
    ("pm.test('t', function () { const json = 1 })\npm.expect(json.id).to.eql(%s)", "7", "1"),
    ("tests['t'] = responseCode.code === 500 || responseCode.code === %s;", "200", "201"),
    ("tests['t'] = responseBody.has(%s);", "'Ada'", "'Bob'"),
    ("tests['t'] = JSON.parse(responseBody).id %s 7", "==", "!=="),
    ("tests['t'] = postman.getResponseHeader(%s)", "'X-Id'", "'X-No'"),
]


@pytest.mark.parametrize("line, holds, fails", LINES, ids=[line[0] for line in LINES])
def test_a_line_passes_and_fails_as_in_postman(vero, server, line, holds, fails):
    server.reply = Response(json=BODY, headers={"X-Id": "a1"})
    items = [request(name, test="var json = pm.response.json(); // it\r\n" + line % choice)
             for name, choice in (("holds", holds), ("fails", fails))]
    assert not todos(import_collection(vero, server, *items, variables={"who": "Ada"}))
    assert vero("run", "plan.yaml").states == {"holds": "passed", "fails": "failed"}


@pytest.mark.parametrize("source", [
    "if (a) pm.response.to.have.status(418)\nelse\npm.response.to.have.status(418)",
    "if (a)\npm.test('t', () => {\npm.response.to.have.status(418)\n})",
    "for (const a of b) {\npm.response.to.have.status(418);\n}",
    "while (a) pm.response.to.have.status(418)",
    "a.forEach(function (b) {\npm.response.to.have.status(418);\n});",
    "try {\npm.response.to.have.status(418);\n}\ncatch (e) {}\nfinally {}",
    "function unused() {\npm.response.to.have.status(418);\n}",
    "a &&\npm.response.to.have.status(418)",
    "if (a) { return; }\npm.response.to.have.status(418);",
    "pm.test.skip('t', () => {\npm.response.to.have.status(418);\n});",
    "pm.test('named', function () {\npm.response.to.have.jsonSchema(schema);\n});",
    "pm.expect(pm.response.code).to.be.a('number').and.be.closeTo(418, 1)",
    "pm.expect(pm.response.code)",
    "pm.expect(pm.cookies.has('s', 'v')).to.be.false",
    "pm.expect(pm.response.text()).to.be.above('a')",
    "pm.expect(pm.response.json().a[-1]).to.eql(1)",
    "pm.expect(pm.response.json()).to.equal([1])",
    "pm.expect(pm.response.json()).to.have.property('a', {})",
    "pm.expect(pm.response.json()).to.deep.include({a: {b: 1}})",
    "pm.expect(pm.response.json()).to.be.oneOf([[1]])",
    "tests['t'] = pm.response.json() === []",
    "tests['t'] = pm.response.json().includes({})",
    "pm.expect(pm.response.text()).to.match(/(/)",
    "pm.response.to.have.status(418);\nopen('",
])
def test_every_other_line_is_a_todo(vero, server, source):
    assert todos(import_collection(vero, server, request("a", test=source))) == [source]
    result = vero("run", "plan.yaml")
    assert (result.status, result.lines("assert"), len(result.lines("todo"))) == (1, [], 1)


@pytest.mark.parametrize("check", [".length).to.be.above(0)", ").to.have.lengthOf(1)",
                                   "[0]).to.not.be.undefined"])
def test_an_object_has_no_length(vero, server, check):
    import_collection(vero, server, request("a", test="pm.expect(pm.response.json()" + check))
    for status, body, exit_status in (200, ["x"], 0), (401, {"error": "x"}, 1):
        server.reply = Response(status, json=body)
        assert vero("run", "plan.yaml").status == exit_status


@pytest.mark.parametrize("check", [".to.not.be.empty", ".to.exist", ".to.have.length.above(0)",
                                   ".to.not.be.an('object')", ".to.not.have.property('a')"])
@pytest.mark.parametrize("body, kind", [(b"<p>Log in</p>", "text/html"), (b"", "application/json")])
def test_a_check_of_the_json_fails_where_there_is_none(vero, server, check, body, kind):
    server.reply = Response(body=body, headers={"Content-Type": kind})
    import_collection(vero, server, request("a", test="pm.expect(pm.response.json())" + check))
    assert vero("run", "plan.yaml").status == 1


def test_what_a_todo_changes_is_unknown(vero, server):
    result = import_collection(vero, server, request("a", test="""
        let want = 200;
        pm.test("mixed", function () {
            pm.response.to.be.ok;
            if (odd) { want = 201; pm.environment.set("id", 1); }
            pm.response.to.have.header("X-Id");
        });
        pm.response.to.have.status(want);"""), request("b/{{id}}"), variables={"id": "0"})
    assert '- status == 200 - has(headers, "x-id") todo:' in " ".join(result.stdout.split())
    assert todos(result) == ["a script line that is not translated sets id",
                             'if (odd) { want = 201; pm.environment.set("id", 1); }',
                             "pm.response.to.have.status(want);"]


def test_a_script_that_ignores_the_status_does_not_pass_a_server_error(vero, server):
    server.reply = Response(500)
    import_collection(vero, server, request("a", test="tests['t'] = responseTime < 600000"))
    assert vero("run", "plan.yaml").states == {"a": "failed"}


def test_variables_that_double_on_every_line_stay_small(vero, server):
    source = "let a = pm.response.text();\n" + "a = a + a;\n" * 60 + "pm.globals.set('a', a)"
    doubling = {f"v{i}": f"{{{{v{i + 1}}}}}" * 8 for i in range(18)} | {"v18": "{{$guid}}"}
    result = import_collection(vero, server, request("{{v0}}", test=source), variables=doubling)
    assert todos(result)[-1] == "pm.globals.set('a', a)" and len(result.stdout) < 100_000
