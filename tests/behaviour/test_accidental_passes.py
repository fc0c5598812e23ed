"""Expressions that would hold for the wrong reason: a typo, an empty value, a node left unread."""

import pytest

from plans import plan, step, task
from scripted import Response

SOAP = """<s:Envelope xmlns:s="urn:s" xmlns="urn:d" xmlns:x="urn:x"><s:Body>
    <s:Fault x:code="7" xml:lang="en">bad</s:Fault><Key>a</Key><x:Key>x</x:Key>
    <div>6</div><and>2</and></s:Body></s:Envelope>"""


@pytest.fixture
def run(vero, server):
    def run(reply, *assertions, **keys):
        server.reply = reply
        return vero.run(plan(task("t", step("/", *assertions, **keys))), url=server.url)
    return run


def test_a_misspelt_key_is_not_nil(run):
    result = run(Response(json={"errors": ["no"]}), "body.erors == nil")
    assert result.states == {"t": "failed"}
    assert ('body.erors is absent; body has errors; did you mean "errors"? '
            'If not, test has(body, "erors") first') in result.stdout


def test_a_misspelt_key_is_not_nil_in_responses_that_are_tried_as_they_arrive(run):
    result = run(Response(json={"errors": ["no"]}), "responses count 2",
                 "responses all (it.body.erors == nil)", repeat={"count": 2})
    assert result.states == {"t": "failed"}
    assert 'did you mean "errors"?' in result.stdout


def test_a_misspelt_key_does_not_end_a_walk(run):
    result = run(Response(json={"next": 2}), "responses count >= 1",
                 repeat={"while": "body.nxet != nil", "max": 5})
    assert result.states == {"t": "errored"}
    assert 'while: body.nxet is absent; body has next; did you mean "next"?' in result.stdout


def test_a_misspelt_key_sends_no_default(vero, server):
    server.reply = Response(json={"next": 2})
    result = vero.run(plan(task("t", step(
        "/{{ default(previous.body.nxet, 1) }}", "responses count >= 1",
        repeat={"while": "body.next != nil", "max": 5}))), url=server.url)
    assert (result.states, server.targets) == ({"t": "errored"}, ["/1"])


def test_an_absent_key_does_not_equal_a_null_result(vero, server):
    server.reply = lambda request: Response(json={"owner": None} if request.path == "/a" else {})
    result = vero.run(plan(task("t", step("/a", results={"owner": "body.owner"}),
                                step("/b", "body.owner == results.owner"))), url=server.url)
    assert result.states == {"t": "failed"}
    assert "write default(body.owner, nil)" in result.stdout


@pytest.mark.parametrize("part", ["body.version", 'file("empty.txt")'])
def test_an_empty_part_is_not_found_in_a_text(vero, run, part):
    vero.write("empty.txt", "")
    result = run(Response(json={"version": ""}), f"text contains {part}")
    assert result.states == {"t": "failed"}
    assert f"{part} is empty, so it would match anything" in result.stdout


@pytest.mark.parametrize("path", ["//Key", "string(//Key)", 'contains(//Key, "x")'])
def test_several_nodes_are_an_error(run, path):
    result = run(Response(body=SOAP), f"xpath(text, '{path}') != nil")
    assert result.states == {"t": "errored"}
    assert "2 nodes match; use xpathAll" in result.stdout


def test_xpath_all_gives_every_node(run):
    assert run(Response(body=SOAP), """xpathAll(text, '//Key') == ["a", "x"]""",
               "xpathAll(text, '//None') == []").states == {"t": "passed"}
    assert "use xpath" in run(Response(body=SOAP), "xpathAll(text, 'count(/*)') == [1]").stdout


def test_a_name_with_no_prefix_matches_in_any_namespace(run):
    result = run(Response(body=SOAP), *(f"xpath(text, '{path}') == {value}" for path, value in {
        "//Fault": '"bad"', "/Envelope/child::Body/s:Fault/@code": '"7"', "//@lang": '"en"',
        "//Key[2]": '"x"', "//x:Key": '"x"', "//x:*": '"x"', "//s:Key": "nil",
        '//Key[namespace-uri() = "urn:d"]': '"a"', "name(//Fault)": '"s:Fault"',
        "//div div //and * 1e1": "30", "//Body[div and and]/div/text ()": '"6"',
        'concat("Key ", //Fault)': '"Key bad"', 'count(//Body[contains(Key, "a")])': "1",
    }.items()), "xpath('<r><u:Fault>bad</u:Fault></r>', '//Fault') == 'bad'")
    assert (result.status, result.lines("assert")) == (0, [])


def warnings(vero, *assertions):
    result = vero.check(plan(task("t", step("/", *assertions))), url="http://127.0.0.1")
    assert result.status == 0
    return result.stderr


@pytest.mark.parametrize("assertion", [
    "body.a where (it < 0) count 0", "body.a where (it < 0) count < 1",
    "body.a where (it < 0) map (it) count <= 2", "len(body.a where (it < 0)) == 0",
    "1 > len(body.a where (it < 0))", "not (body.a where (it < 0) count > 0)",
    "body.a where (it < 0) == []", "(body.a where (it < 0))[0] == nil",
    "not (body.a any (it < 0))", "(body.a any (it < 0)) == false",
    "true != (body.a any (it < 0))", "not (body.a map (it.id) contains 7)",
])
def test_whatever_says_none_of_a_list_draws_the_warning_of_all(vero, assertion):
    assert f'"{assertion}" holds on an empty body.a; add' in warnings(vero, assertion)
    assert warnings(vero, assertion, "0 < len(body.a)") == ""


@pytest.mark.parametrize("assertion", [
    "body.a count 0", "body.a == []", "body.a where (it < 0) count 1",
    "not (body.a where (it < 0) count 0)", "body.a where (it < 0) != []",
    "(body.a all (it < 0)) == false", "(body.a any (it < 0)) == true", 'not (text contains "a")',
])
def test_what_fails_on_an_empty_list_or_asks_for_one_draws_none(vero, assertion):
    assert warnings(vero, assertion) == ""
