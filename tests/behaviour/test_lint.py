"""Warnings about steps that may pass by accident, and --strict."""

import pytest

from plans import plan, step, task

PLAN = """
    tasks:
      - name: t
        steps:
          - http: { url: $url }
            $first
            $second
    """
NO_ASSERT = "step 1 of t has no assert, so it passes on a redirect; add one, such as status == 200"


def warnings(vero, first, second=""):
    result = vero.check(PLAN, url="http://127.0.0.1/", first=first, second=second)
    assert result.status == 0
    return result.stderr.splitlines()


@pytest.mark.parametrize("line", ["", "assert: []", "results: { id: body.id }"])
def test_a_step_with_no_assertion_draws_a_warning(vero, line):
    assert warnings(vero, line) == [f"plan.yaml:4: warning: {NO_ASSERT}"]


def test_an_all_over_responses_that_nothing_counts_draws_a_warning(vero):
    assert warnings(vero, "repeat: { count: 3 }", "assert: [responses all (it.status == 200)]") == [
        'plan.yaml:6: warning: "responses all (it.status == 200)" holds on an empty responses; '
        "add responses count N or a len() assertion on it in the same step"]


@pytest.mark.parametrize("assertions, count", [
    ("body.a none (it < 0)", 1),
    ("body.a all (it > 0), body.b count 2", 1),
    ("body.a all (it > 0), body.b all (it > 0)", 2),
    ("body.a any (it > 0)", 0),
    ("body.a all (it > 0), body.a count 2", 0),
    ("len(body.a) > 0, [body.a none (it < 0)]", 0),
])
def test_only_a_count_of_the_same_list_answers_the_warning(vero, assertions, count):
    assert len(warnings(vero, f"assert: [{assertions}]")) == count


@pytest.mark.parametrize("assertion", [
    'body.id != "{{ run.id }}"',
    'not (text contains "{{ name }} A-{{run.id}}")',
    'body.id in ["a", "{{ run.id }}"]',
])
def test_a_template_in_a_string_of_an_assertion_is_refused(vero, server, assertion):
    result = vero.run(plan(task("t", step("/", assertion))), url=server.url)
    assert (result.status, server.requests) == (2, [])
    assert result.stderr.splitlines()[0].endswith(
        "assert[0]: a string in an expression is not a template, so {{ run.id }} would stay "
        "as it is; write run.id outside the quotes, and join text to it with +")


@pytest.mark.parametrize("keys, step_keys", [
    ({"when": '"{{ run.id }}" != "local"'}, {}),
    ({}, {"results": {"id": '"A-{{ run.id }}"'}}),
    ({}, {"repeat": {"over": '["{{ run.id }}"]'}}),
    ({}, {"repeat": {"while": 'text != "{{ run.id }}"', "max": 2}}),
])
def test_a_template_in_a_string_of_any_other_expression_is_refused(vero, keys, step_keys):
    only = step("/", "responses count 1", **step_keys)
    result = vero.check(plan(task("t", only, **keys)), url="http://127.0.0.1")
    assert result.status == 2
    assert result.stderr.count("a string in an expression is not a template") == 1


@pytest.mark.parametrize("assertion, count", [
    ("status == 200 or 201", 1), ("status == 200 or 201 or status == 204", 1),
    ("status == 200 or body.ok", 0),
])
def test_a_bare_value_after_or_draws_a_warning(vero, assertion, count):
    found = warnings(vero, f"assert: [{assertion}]")
    assert ["`201` is never true or false" in line for line in found] == [True] * count


@pytest.mark.parametrize("template, count", [('file("a.json")', 1), ('json(file("a.json"))', 0)])
def test_a_json_file_that_is_sent_as_text_draws_a_warning(vero, template, count):
    vero.write("a.json", {"a": 1})
    http = {"method": "POST", "url": "http://127.0.0.1/", "json": "{{ " + template + " }}"}
    result = vero.check(plan(task("t", step("/") | {"http": http})))
    assert (result.status, result.stderr.count("warning: file() gives text")) == (0, count)


@pytest.mark.parametrize("json, count", [
    ('{"id": {{ run.id }} }', 1), ('[\n  {\n    "a": 1\n  }\n]\n', 1),
    ('{{ "a" }}', 0), ("[draft] {", 0), ({"inner": '{"a": 1}'}, 0),
])
def test_json_that_is_written_as_text_draws_a_warning(vero, json, count):
    post = step("/") | {"http": {"method": "POST", "url": "http://127.0.0.1/", "json": json}}
    result = vero.check(plan(task("t", post)))
    assert (result.status, result.stderr.count("warning: this json is text")) == (0, count)


@pytest.mark.parametrize("text", ['"Hello {{ name }}"', '"{{ run.id"', '"{{" + " run.id }}"'])
def test_other_braces_in_a_string_draw_no_warning(vero, text):
    assert warnings(vero, "assert:", f"  - text == {text}") == []


def test_until_counts_as_an_assertion(vero):
    result = vero.check("""
        tasks:
          - name: t
            steps:
              - waitFor: { http: { url: http://127.0.0.1/ }, until: [body.jobs count 2] }
              - waitFor: { http: { url: http://127.0.0.1/ }, until: [body.jobs count 2] }
                assert: [body.jobs all (it.done)]
        """)
    assert (result.status, result.stderr) == (0, "")


def test_a_warning_does_not_stop_the_run(vero, server):
    result = vero.run(PLAN, url=server.url, first="", second="")
    assert (result.status, result.states) == (0, {"t": "passed"})
    assert result.stderr == f"plan.yaml:4: warning: {NO_ASSERT}\n"


def test_strict_makes_a_warning_a_load_error(vero, server):
    result = vero.run(PLAN, "--strict", url=server.url, first="", second="")
    assert result.stderr.splitlines() == [f"plan.yaml:4: tasks.t.steps[0]: {NO_ASSERT}",
                                          "plan.yaml: 1 load error(s); nothing ran"]
    assert (result.status, server.connections) == (2, 0)
