"""Past each limit vero refuses in words that name it, and needs under 512 MiB to do so."""

import gzip
import itertools
import json

import pytest

from contracts import answer, api, get
from plans import plan, step, task
from scripted import Response

MIB = 1 << 20
JSON = {"Content-Type": "application/json"}
ONE_TASK = "tasks: [{name: a, steps: [{http: {url: 'http://a.test'}, assert: status == 200}]}]\n"
TOO_MANY_VALUES = "over the limit of 10 million values"


@pytest.fixture
def capped(vero, program):
    """A vero with 512 MiB of address space."""
    if b"san_init" in program.read_bytes():
        pytest.skip("a sanitizer reserves terabytes of address space")
    vero.program = vero.folder / vero.write("capped", f"""
        #!/bin/sh
        ulimit -v 524288 && exec '{program}' "$@"
        """)
    vero.program.chmod(0o700)
    return vero


def assert_on(vero, server, assertion, **keys):
    return vero.run(plan(task("a", step("/", assertion))) | keys, url=server.url)


def assert_load_error(result, words):
    assert result.status == 2
    assert words in result.stderr


def assert_errored(result, words):
    assert (result.status, result.states) == (1, {"a": "errored"})
    assert words in result.stdout


def aliases(leaf, levels):
    return f"x-0: &a0 {leaf}\n" + "".join(
        f"x-{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]\n" for i in range(levels))


@pytest.mark.parametrize("make, words", [
    (lambda: aliases("x", 12), TOO_MANY_VALUES),
    (lambda: aliases("x" * 10000, 5), "over the limit of 256 MiB of text"),
    (lambda: aliases("x", 6) + "x-a: [" + "1," * (20 * MIB) + "]\n", TOO_MANY_VALUES),
    (lambda: "x-a: " + "[" * MIB, "nesting is over the limit of 256 levels"),
    (lambda: "x-a:\n" + "- " * MIB, "nesting is over the limit of 256 levels"),
], ids=["values", "text", "written out", "flow", "block"])
def test_yaml_past_a_limit_is_a_load_error(capped, make, words):
    assert_load_error(capped.check((make() + ONE_TASK).encode()), words)


def test_a_plan_may_have_64_mib_and_not_a_byte_more(capped):
    text = ONE_TASK.encode().ljust(64 * MIB, b"#")
    assert capped.check(text).status == 0
    assert_load_error(capped.check(text + b"#"), "over the limit of 64 MiB")


def test_a_file_without_end_is_a_load_error(capped):
    assert_load_error(capped("check", "/dev/zero"), "over the limit of 64 MiB")


def test_includes_nest_64_deep(capped):
    for i in range(100):
        capped.write(f"{i}.yaml", f"include: {i + 1}.yaml")
    assert_load_error(capped.check("include: 0.yaml\n" + ONE_TASK), "the limit of 64")


def test_a_file_that_is_included_by_many_paths_is_read_once(capped):
    for i, side in itertools.product(range(50), "ab"):
        capped.write(f"{side}{i}.yaml",
                     f"include: [a{i + 1}.yaml, b{i + 1}.yaml]" if i < 49 else "env: {a: 1}")
    assert capped.check("include: a0.yaml\n" + ONE_TASK).status == 0


@pytest.mark.parametrize("keys", [{"repeat": {"count": 1000001}},
                                  {"retry": {"on": ["5xx"], "attempts": 1000001}}])
def test_a_step_sends_a_million_requests_at_most(capped, keys):
    result = capped.check(plan(task("a", step("/", **keys))), url="http://a.test")
    assert_load_error(result, "the limit of 1,000,000")


@pytest.mark.parametrize("text, words", [
    (b"a\n" + b"1\n" * 1000001, "the limit of 1,000,000"),
    (b"a" + b"," * MIB + b"\n1\n", "the limit of 16,384 cells"),
], ids=["rows", "cells"])
def test_a_data_file_past_a_limit_is_a_load_error(capped, text, words):
    each = {"file": capped.write("rows.csv", text)}
    checks = step("/", "row.a == '1'")
    assert_load_error(capped.check(plan(task("a", checks, each=each)), url="http://a.test"), words)


def test_an_upload_has_8_mib_at_most(capped):
    http = {"method": "PUT", "url": "http://a.test",
            "bodyFile": capped.write("big", bytes(8 * MIB + 1))}
    assert_load_error(capped.check(plan(task("a", step("/", http=http)))), "the limit of 8 MiB")


@pytest.mark.parametrize("opening", ["(", "[", "not ", "-", "len("])
def test_an_expression_nests_256_deep(capped, server, opening):
    assert_load_error(assert_on(capped, server, opening * 100000), "256")


@pytest.mark.parametrize("assertion, words", [
    ("1e999999999999 + 1 == 1", "the limit of 10000 digits"),
    ("sum([1e999999999, 1e-999999999]) == 1", "the limit of 10000 digits"),
    (f"'{'a' * 50}!' matches '^(a+)+$'", "match limit"),
    ("['a']" + " map (it + it)" * 60 + " count 1", "over the limit of 64 MiB"),
    ("[1]" + " map ([it, it])" * 60 + " count 1", TOO_MANY_VALUES),
    ("[1]" + " map ([it])" * 3000 + " count 1", "over the limit of 2,000 levels"),
], ids=["exponent", "sum", "pattern", "text", "values", "depth"])
def test_an_expression_that_runs_away_errors(capped, server, assertion, words):
    assert_errored(assert_on(capped, server, assertion), words)


def test_comparing_has_no_limit(capped, server):
    assert assert_on(capped, server, "1e99999999999999999999 > 9e99999999999999999998").status == 0


@pytest.mark.parametrize("double, words", [
    (lambda name: name * 2, "over the limit of 64 MiB"),
    (lambda name: [name, name], "over the limit of 256 MiB of text"),
], ids=["text", "list"])
def test_env_values_that_double_are_a_load_error(capped, server, double, words):
    env = {"a0": "x" * 1000} | {f"a{i + 1}": double(f"{{{{ env.a{i} }}}}") for i in range(60)}
    assert_load_error(assert_on(capped, server, "env.a60 != env.a59", env=env), words)


def test_a_result_that_multiplies_a_body_errors(capped, server):
    server.reply = Response(json={"text": "x" * 100000, "list": [0] * 100000})
    capture = step("/", results={"all": "body.list map (body.text)"})
    assert_errored(capped.run(plan(task("a", capture)), url=server.url), "256 MiB of text")


def test_json_nests_1000_deep(capped, server):
    server.reply = Response(body="[" * 1000 + "]" * 1000, headers=JSON)
    assert assert_on(capped, server, "body count 1").status == 0
    server.reply = Response(body="[" * MIB, headers=JSON)
    assert_errored(assert_on(capped, server, "body count 1"), "over the limit of 1000 levels")


@pytest.mark.parametrize("body, words", [
    ("<r>" * 100000 + "</r>" * 100000, "past a limit"),
    ("<html>" + "<div>" * 100000, "the limit of 256 levels"),
    ("<r" + "".join(f" a{i}=''" for i in range(100000)) + "/>", "the limit of 1,000 attributes"),
    ("<!DOCTYPE r [<!ENTITY a0 'x'>"
     + "".join(f"<!ENTITY a{i + 1} '{f'&a{i};' * 10}'>" for i in range(12))
     + "]><r>&a12;</r>", "past a limit"),
], ids=["xml", "html", "attributes", "entities"])
def test_markup_past_a_limit_errors(capped, server, body, words):
    server.reply = Response(body=body)
    assert_errored(assert_on(capped, server, "xpath(text, 'count(/*)') == 1"), words)


def test_a_gzip_bomb_is_cut_at_8_mib(capped, server):
    bomb = gzip.compress(b" " * MIB) * 2048
    server.reply = Response(body=bomb, headers=JSON | {"Content-Encoding": "gzip"})
    assert_errored(assert_on(capped, server, "body == nil"), "8388608 byte cap")


@pytest.mark.parametrize("start, piece", [
    (b"HTTP/1.1 200 OK\r\n", b"X-Name: " + b"v" * 100 + b"\r\n"),
    (b"HTTP/1.1 200 OK\r\nX-Name: ", b"value"),
    (b"", b"HTTP/1.1 103 Early Hints\r\n\r\n"),
    (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n",
     b"X-Name: " + b"v" * 100 + b"\r\n"),
], ids=["headers", "one header", "interim", "trailers"])
def test_headers_without_end_error(capped, server, start, piece):
    server.reply = [start] + [piece * 1000] * 10000
    assert_errored(assert_on(capped, server, "status == 200"), "256 KiB")


def doubling(prefix):
    return {f"a{i}": {"allOf": [{"$ref": f"{prefix}/a{i + 1}"}] * 2} for i in range(60)} | {
        "a60": {"type": "integer"}}


@pytest.mark.parametrize("schema", [
    {"$ref": "#"},
    {"not": {"$ref": "#"}},
    {"$ref": "#/$defs/a0", "$defs": doubling("#/$defs")},
], ids=["itself", "its opposite", "doubling"])
def test_a_schema_without_end_errors(capped, server, schema):
    server.reply = Response(json=1)
    capped.write("s.json", json.dumps(schema).encode())
    assert_errored(assert_on(capped, server, "body matches schema 's.json'"), "reached a limit")


@pytest.mark.parametrize("make, words", [
    (lambda: b'{"not":' * 100000, "over the limit of 1000 levels"),
    (lambda: b'{"enum":[' + b"1," * (20 * MIB) + b"1]}", TOO_MANY_VALUES),
], ids=["depth", "values"])
def test_a_schema_past_a_limit_is_a_load_error(capped, server, make, words):
    capped.write("s.json", make())
    assert_load_error(assert_on(capped, server, "body matches schema 's.json'"), words)


def test_a_contract_without_end_never_passes(capped, server):
    server.reply = Response(json=1)
    responses = {"200": answer({"$ref": "#/components/schemas/a0"})}
    capped.write("api.json", api({"/": get(responses)},
                                 components={"schemas": doubling("#/components/schemas")}))
    assert_errored(assert_on(capped, server, "status == 200", openapi="api.json"), "gave up")


def test_16_jobs_each_read_8_mib_of_the_densest_json(capped, server):
    count = 4 * MIB - 1
    server.reply = bytes(Response(body=b"[" + b"1," * (count - 1) + b"1]", headers=JSON))
    tasks = [task(f"t{i}", step("/", f"body count {count}")) for i in range(16)]
    assert capped.run(plan(*tasks), "--jobs", 16, url=server.url).status == 0


def hold_300_large_bodies(vero, server):
    body = gzip.compress(b"x" * (8 * MIB), 1)
    server.reply = bytes(Response(body=body, headers={"Content-Encoding": "gzip"}))
    holding = step("/", "responses[0].text == responses[-1].text", repeat={"count": 300})
    return vero.run(plan(task("a", holding)), url=server.url)


def test_without_memory_vero_says_so(capped, server):
    result = hold_300_large_bodies(capped, server)
    assert (result.status, result.states) == (3, {})
    assert "out of memory" in result.stderr


def test_without_memory_for_xml_vero_does_not_blame_the_document(capped, server):
    server.reply = Response(body="<r>" + "<a/>x" * 1600000 + "</r>")
    result = assert_on(capped, server, "xpath(replace(text, 'x', 'x<a/>x<a/>x'), '/r/a') == ''")
    assert (result.status, result.states) == (3, {})
    assert "out of memory" in result.stderr


def test_loops_within_loops_end(capped, server):
    server.reply = Response(json=[None] * 100_000)
    result = assert_on(capped, server, "body all (default(it, body) all (it == nil))")
    assert_errored(result, "the loops are over the limit of 50 million turns")


def test_costly_calls_end_loops_sooner(capped, server):
    server.reply = Response(json=[None] * 1200)
    result = assert_on(capped, server, "body all (body all (uuid() != ''))")
    assert_errored(result, "the loops are over the limit of 50 million turns")
