"""`vero schema`, judged by an independent validator, and `vero init`."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

YAML_1_2 = YAML(typ="safe", pure=True)
YAML_1_2.constructor.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
EXAMPLES = Path(__file__).parents[2] / "examples"
# Beside the plans there are YAML files of other kinds, such as data and OpenAPI documents.
PLANS = [path for path in sorted(EXAMPLES.rglob("*.yaml"))
         if re.search(r"(?m)^(tasks|include|env|defaults):", path.read_text())]


@pytest.fixture(scope="module")
def schema(program):
    return json.loads(subprocess.check_output([program, "schema"]))


def faults(schema, text):
    return [fault.message for fault in Draft7Validator(schema).iter_errors(YAML_1_2.load(text))]


def plan(top="", task="", step="", http=""):
    return (f"{top}\ntasks:\n- {{ name: a, steps: [{{ http: {{ url: 'http://127.0.0.1:1/', "
            f"method: POST, {http} }}, {step} }}], {task} }}\n")


def test_the_schema_is_valid_and_describes_every_key(schema):
    def keys(node):
        if isinstance(node, dict):
            yield from node.get("properties", {}).items()
            for child in node.values():
                yield from keys(child)
    Draft7Validator.check_schema(schema)
    assert {"tasks", "secretRef", "contentType", "until"} <= {name for name, _ in keys(schema)}
    assert all(key["description"].endswith(".") for _, key in keys(schema))


@pytest.mark.parametrize("path", PLANS, ids=lambda path: str(path.relative_to(EXAMPLES)))
def test_an_example_is_valid(schema, path):
    assert faults(schema, path) == []


@pytest.mark.parametrize("text", [
    plan(top="x-shared: &shared { timeout: 1m30s }", step="<<: *shared"),
    plan(top="name: 2027"),
    plan(top="env: { a: [1, { b: null }], secret: { c: 1 }, d: { secretRef: D } }"),
    plan(top="env: { d: { secretRef: { file: plan.yaml } } }"),
    plan(top="defaults: { auth: null, baseUrl: 'http://{{ run.id }}.test' }"),
    plan(task="holds: one, tags: [a, 2], cookies: True"),
    plan(task="cookies: { from: b }")
    + "- { name: b, cookies: true, steps: [http: { url: 'http://b.test' }] }",
    plan(step="assert: status == 200"),
    plan(step="assert: [[status == 200], true]"),
    plan(step="results: { a: body.a, b: { secret: body.b } }"),
    plan(step="retry: { on: 5xx, attempts: '3', delay: 0s }"),
    plan(step="retry: { on: [connect, 5xx], attempts: 1000000, delay: 1d1h1m1.5s1ms1us1ns }"),
    plan(http="auth: null, headers: { A: null, B: [1, b], C: '{{ run.id }}' }"),
    plan(http="auth: { basic: { user: a, password: 123 } }, json: null"),
    plan(http="multipart: { files: { a: plan.yaml, b: [plan.yaml, { path: plan.yaml }] } }"),
])
def test_what_loads_is_valid(vero, schema, text):
    assert vero.check(text).status == 0
    assert faults(schema, text) == []


@pytest.mark.parametrize("text", [
    plan(top="default: {}"),
    plan(top="env: { d: { secretRef: { path: a } } }"),
    plan(top="env: { d: { secretRef: D, other: 1 } }"),
    plan(top="name: '{{ run.id }}'"),
    plan(task="need: b"),
    plan(task="cookies: { form: b }"),
    plan(task="x-note: only at the top"),
    plan(task="holds: [[a]]"),
    plan(step="asserts: [status == 200]"),
    plan(step="assert: [{ a: b }]"),
    plan(step="timeout: 5"),
    plan(step="timeout: 5sec"),
    plan(step="timeout: 0s"),
    plan(step="results: { b: { secrt: body.b } }"),
    plan(step="retry: { on: 4xx, attempts: 2 }"),
    plan(step="retry: { on: [], attempts: 2 }"),
    plan(step="retry: { on: 5xx }"),
    plan(step="repeat: { count: 0 }"),
    plan(step="repeat: { count: 1000001 }"),
    plan(step="repeat: { count: 2, mode: fast }"),
    plan(http="header: {}"),
    plan(http="followRedirects: yes"),
    plan(http="auth: { baerer: a }"),
    plan(http="query: { a: { b: c } }"),
    plan(http="multipart: { files: { a: [{ path: plan.yaml, fileName: a }] } }"),
    "tasks: []",
])
def test_what_the_loader_refuses_is_flagged(vero, schema, text):
    assert vero.check(text).status == 2
    assert faults(schema, text) != []


def test_init_writes_a_plan_that_passes_and_links_to_its_schema(vero, schema, fixture):
    result = vero("init")
    assert (result.status, result.stderr) == (0, "")
    text = (vero.folder / "plan.yaml").read_text()
    assert text.startswith("# yaml-language-server: $schema=./vero.schema.json\n")
    assert json.loads((vero.folder / "vero.schema.json").read_text()) == schema
    assert faults(schema, text) == []
    assert vero("run", ".", "--strict", "--env", f"baseUrl={fixture.url}").status == 0


def test_init_keeps_a_schema_that_is_there(vero):
    vero.write("my tests/vero.schema.json", "mine")
    result = vero("init", "my tests/a.yml")
    assert result.stdout.startswith("Wrote my tests/a.yml, and kept my tests/vero.schema.json.\n")
    assert result.stdout.endswith("vero run 'my tests/a.yml'\n")
    assert (vero.folder / "my tests/vero.schema.json").read_text() == "mine"


@pytest.mark.parametrize("arguments, status, complaint", [
    (["init"], 2, "plan.yaml exists; name a new file, as in: vero init other.yaml"),
    (["init", "link.yaml"], 2, "link.yaml exists; name a new file, as in: vero init other.yaml"),
    (["init", "a"], 2, 'a new plan\'s name must end in .yaml or .yml, and "a" does not'),
    (["init", "no/a.yaml"], 3, "cannot write no/a.yaml: No such file or directory"),
    (["init", "a.yaml", "b.yaml"], 2, "usage: vero init [PLAN]"),
    (["schema", "plan.yaml"], 2, "usage: vero schema"),
])
def test_a_refusal_changes_no_file(vero, arguments, status, complaint):
    vero.write("plan.yaml", "mine")
    (vero.folder / "link.yaml").symlink_to("nowhere")
    result = vero(*arguments)
    assert (result.status, result.stdout, result.stderr) == (status, "", f"vero: {complaint}\n")
    assert sorted(path.name for path in vero.folder.iterdir()) == ["link.yaml", "plan.yaml"]
    assert (vero.folder / "plan.yaml").read_text() == "mine"
