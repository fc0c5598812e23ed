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
    "json.forEach(x => { if (x) return; pm.expect(x).to.eql(0) })",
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
