"""A Postman script's variables, branches and loops keep the meaning that JavaScript gives them."""

import pytest

from postman import import_collection, pairs, post, request, todos
from scripted import Response

PARSE = "var json = pm.response.json();\n"
CASES = [
    ("var u = json.user || {}; tests['t'] = u.hasOwnProperty('id')",
     [{"user": {"id": 1}}], [{}, {"user": None}, {"user": {}}]),
    ("tests['t'] = (json.a || json.b) === 2", [{"a": 2}, {"a": 0, "b": 2}], [{"a": 1, "b": 2}]),
    ("tests['t'] = json.a", [{"a": "0"}, {"a": []}, {"a": {}}, {"a": 0.5}],
     [{}, {"a": 0.0}, {"a": ""}, {"a": None}, {"a": False}]),
    ("if (json.a === 1 || json.b) tests['t'] = json.c === 1", [{"b": 1, "c": 1}, {"a": 2}],
     [{"b": 1, "c": 2}, {"a": 1}]),
    ("tests['t'] = !json.a || json.a.b === 1", [{}, {"a": {"b": 1}}], [{"a": {"b": 2}}]),
    ("var big = json.n > 9; if (big) { tests['t'] = json.a.b === 1 } else if (json.n > 5)\n"
     "tests['u'] = json.c === 2; else { tests['v'] = json.n === 0 }",
     [{"n": 10, "a": {"b": 1}}, {"n": 6, "c": 2}, {"n": 0}],
     [{"n": 10, "c": 2}, {"n": 6, "c": 1}, {"n": 1}]),
    ("var w; if (json.a) { w = 1 } else { w = 2 } pm.expect(json.n).to.eql(w)",
     [{"a": 1, "n": 1}, {"n": 2}], [{"a": 1, "n": 2}, {"n": 1}]),
    ("var v = 1, w = 1; if (json.a) { var v = 2; let w = 2 } tests['t'] = json.n === v * 10 + w",
     [{"a": 1, "n": 21}, {"n": 11}], [{"a": 1, "n": 22}, {"n": 21}]),
    ("tests['a'] = json.a === 1; tests['b'] = tests['a'] && json.b === 1",
     [{"a": 1, "b": 1}], [{"a": 1, "b": 2}]),
    ("json.forEach(x => { if (x.on) x.ys.forEach(function (y) { pm.expect(y).to.eql(1) }) })",
     [[], [{"on": 1, "ys": [1]}, {"ys": [2]}]], [[{"on": 1, "ys": [1, 2]}], [None], {"a": 1}]),
    ("tests['t'] = json.every(function (x) { return x.n > 0; })", [[{"n": 1}]],
     [[{"n": 1}, {"n": 0}], [{"m": 1}]]),
    ("tests['t'] = json.some(x => x > 1)", [[1, 2]], [[1], []]),
    ("tests['t'] = parseInt(json.a) === 12", [{"a": "12.9"}, {"a": 12.9}], [{"a": "1.2"}]),
    ("tests['t'] = json.length === 2", [{"length": 2}, [0, 0]], [{"a": 1, "b": 2}]),
    ("tests['t'] = json.a == 7", [{"a": "7.0"}, {"a": 7}], [{"a": "8"}, {"a": None}]),
    ("tests['t'] = json.a != json.b", [{"a": "7.0", "b": "7"}], [{"a": "7", "b": 7}]),
    (r"tests['t'] = /^[$]\$a$/.test(json.a)", [{"a": "$$a"}], [{"a": "$$a\n"}]),
    ("tests['t'] = /^a.$/im.test(json.a)", [{"a": "x\nAb"}], [{"a": "a\r"}]),
    ("pm.expect(json.userId || json.user_id).to.eql(1)", [{"user_id": 1}], [{"user_id": 2}]),
    ("pm.expect(json.data || json).to.eql([1])", [[1], {"data": [1]}], [[2]]),
    ("pm.expect(json.a).to.not.eql('x')", [{"a": 1}, {}], [{"a": "x"}]),
    ("pm.expect(json.a ? json.b : json.c).to.eql(1)", [{"a": 1, "b": 1}, {"c": 1}], [{"b": 1}]),
    ("tests['t'] = 'a' in json && _.has(json, 'b.c')", [{"a": None, "b": {"c": None}}],
     [{"b": {"c": 1}}, {"a": 1, "b": {}}]),
    ("tests['t'] = typeof json.a === 'object'", [{"a": None}, {"a": []}], [{"a": ""}, {}]),
    ("var a; try { a = json.a.b; tests['t'] = true } catch (e) { tests['t'] = false }",
     [{"a": {}}], [{}]),
    ("const {b} = json.a; pm.response.to.be.ok", [{"a": {}}], [{}]),
    ("json.forEach(x => { if (x) return; pm.expect(x).to.eql(0) })", [[1, 0]], [[1, ""]]),
    ("if (json.a !== 1) throw new Error('no')", [{"a": 1}], [{"a": 2}, {}]),
    ("for (const x of json) pm.expect(x).to.be.above(0)", [[1, 2]], [[1, 0]]),
    ("pm.expect(json.find(x => x.n === 2).m).to.eql(1)", [[{}, {"n": 2, "m": 1}]],
     [[{"n": 2, "m": 2}], [{"n": 1, "m": 1}]]),
    ("pm.expect(json.filter(x => x.n !== 1).map(x => x.m)).to.eql([5])",
     [[{"n": 1}, {"m": 5}]], [[{"n": 1, "m": 5}]]),
    ("tests['t'] = String(json.a) + json.b === '1,21.5'", [{"a": [1, 2], "b": 1.5}],
     [{"a": "[1,2]", "b": 1.5}]),
    ("tests['t'] = JSON.stringify(json.a) === '\"x\"'", [{"a": "x"}], [{"a": '"x"'}]),
    ("tests['t'] = Math.floor(json.a) === -1", [{"a": -1}, {"a": -0.1}], [{"a": 0}, {"a": -1.1}]),
    ("pm.expect(json.a).to.have.string('x')", [{"a": "axb"}], [{"a": ["x"]}]),
]


@pytest.mark.parametrize("source, passing, failing", CASES, ids=[case[0] for case in CASES])
def test_a_script_passes_and_fails_as_in_postman(vero, server, source, passing, failing):
    assert not todos(import_collection(vero, server, request("a", test=PARSE + source)))
    for body in passing + failing:
        server.reply = Response(json=body)
        assert vero("run", "plan.yaml").status == int(body in failing), body


@pytest.mark.parametrize("source", [
    "json.forEach(x => x.ys.forEach(y => pm.expect(y).to.eql(x.n)))",
    "json.forEach(x => { pm.expect(x).to.be.above(last); last = x })",
    "json.forEach(x => pm.globals.set('x', x))",
    "json.forEach((x, i) => pm.expect(x).to.eql(i))",
    "for (const x of json) { if (x) return; pm.expect(x).to.eql(0) }",
    "tests['t'] = json.every(x => { x > 0 })",
    "if (json.a) { pm.response.to.be.ok; audit() }",
])
def test_what_a_plan_cannot_say_is_quoted_whole(vero, server, source):
    item = request("a", test=PARSE + "var last = 0;\n" + source)
    assert todos(import_collection(vero, server, item)) == [source]


def test_a_condition_may_read_a_variable_that_is_not_given(vero, server):
    import_collection(vero, server, request("a", test="""
        if (!environment.quick) tests['t'] = responseBody.has('Ada')"""))
    assert vero("run", "plan.yaml").status == 1
    assert vero("run", "plan.yaml", "--env", "quick=yes").status == 0


@pytest.mark.parametrize("variables, body, state, sent", [
    ({"id": "old"}, {"id": "new"}, "passed", [b'{"a":"new"}']),
    ({"id": "old"}, {}, "passed", [b'{"a":"old"}']),
    ({}, {"id": "new"}, "passed", [b'{"a":"new"}']), ({}, {}, "errored", []),
])
def test_a_capture_in_a_branch(vero, server, variables, body, state, sent):
    server.reply = Response(json=body)
    import_collection(vero, server,
                      request("a", test=PARSE + "if (json.id) pm.environment.set('id', json.id)"),
                      post("b", "raw", '{"a": "{{id}}"}', "json"), variables=variables)
    assert vero("run", "plan.yaml").states == {"a": "passed", "b": state}
    assert [each.body for each in server.requests[1:]] == sent


@pytest.mark.parametrize("value, text", [('"ab%3D/c"', "ab%3D/c"), ('["a", 1]', "a,1"),
                                         ("1.50", "1.5"), ("null", "null")])
def test_a_value_captured_from_plain_text_is_sent_as_postman_writes_it(vero, server, value, text):
    server.reply = Response(body=b'{"v": %s}' % value.encode(),
                            headers={"Content-Type": "text/plain"})
    import_collection(vero, server, request("a", test=PARSE + "pm.globals.set('v', json.v)"),
                      request("b/{{v}}", header=pairs(V="{{v}}", accept="a/b")))
    assert vero("run", "plan.yaml").status == 0
    assert (server.targets[1], server.requests[1].header("V")) == ("/b/" + text, text)
    assert [each.header("Accept") for each in server.requests] == ["*/*", "a/b"]


@pytest.mark.parametrize("second, check, holds", [
    ("other=1", "get('s')).to.eql('a=1')", True), ("other=1", "has('x')).to.be.true", False),
    ("s=b", "toObject()).to.have.property('s', 'b')", True),
    ("s=b", "get('s')).to.eql('a=1')", False), ("s=; Max-Age=0", "has('s')).to.be.false", True),
    ("s=b; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "get('s')).to.be.undefined", True),
    ("n=1; Path=/elsewhere", "has('n')).to.be.true", False)])
def test_pm_cookies_reads_the_jar(vero, server, second, check, holds):
    server.reply = lambda sent: Response(
        headers={"Set-Cookie": "s=a=1" if sent.target == "/a" else second})
    items = request("a"), request("b", test="pm.expect(pm.cookies." + check)
    assert not todos(import_collection(vero, server, *items))
    assert vero("run", "plan.yaml").states == {"a": "passed", "b": "passed" if holds else "failed"}


def test_the_last_of_a_repeated_header_is_read(vero, server):
    server.reply = Response(headers=[("X-A", "1"), ("X-A", "2")])
    import_collection(vero, server, request("a", test="pm.response.to.have.header('X-A', '2')"))
    assert vero("run", "plan.yaml").status == 0


def test_a_value_that_is_given_later_is_not_encoded_again(vero, server):
    import_collection(vero, server, request("a", "{{base}}/{{dir}}?q={{q}}"), variables={"q": "1"})
    assert vero("run", "plan.yaml", "--env", "dir=a/b c", "--env", "q=x%3D").status == 0
    assert server.targets == ["/a/b%20c?q=x%3D"]


def test_each_request_has_a_time_of_its_own(vero, server):
    before = "pm.variables.set('who', `user${Date.now()}`)"
    import_collection(vero, server, *[request(name, "{{base}}/{{who}}", before=before)
                                      for name in "ab"])
    assert vero("run", "plan.yaml").status == 0
    assert len(set(server.targets)) == 2


def test_a_variable_that_is_unset_is_not_sent_with_its_old_value(vero, server):
    result = import_collection(
        vero, server, request("a", test="pm.globals.set('id', 1); pm.globals.unset('id')"),
        request("b/{{id}}"))
    assert "missingValue" in result.stdout and vero("run", "plan.yaml").status == 2


def test_a_form_has_its_own_content_type(vero, server):
    import_collection(vero, server, post("a", "urlencoded", pairs(a="1"),
                                         header=pairs(**{"Content-Type": "application/json"})))
    assert vero("run", "plan.yaml").status == 0
    assert server.requests[0].header("Content-Type") == "application/x-www-form-urlencoded"
