"""A faulty plan gets every error at once, each with its place and cause, and nothing is sent."""

import textwrap

import pytest

from runner import block

STEP = "tasks.t.steps[0]"
PING = {"http": {"url": "http://127.0.0.1/"}, "assert": ["status == 200"]}


def plan_with(step):
    """A plan whose one step starts on line 4."""
    return "tasks:\n  - name: t\n    steps:\n      - " + textwrap.indent(step, " " * 8).lstrip()


def errors(vero, plan):
    """The errors of a plan that must not load, less the file's name and the closing count."""
    result = vero.check(plan)
    *lines, closing = result.stderr.splitlines()
    assert (result.status, result.stdout) == (2, "")
    assert closing == f"plan.yaml: {len(lines)} load error(s); nothing ran"
    return [line.removeprefix("plan.yaml:") for line in lines]


def messages(vero, plan):
    return [line.split(": ", 1)[1] for line in errors(vero, plan)]


def test_every_error_is_listed_by_line_and_nothing_is_sent(vero, server):
    result = vero.run("""
        tasks:
          - name: sound
            steps:
              - http: { url: $url }
                assert: [status == 200]
          - name: two-bodies
            needs: [suond]
            steps:
              - http:
                  method: post
                  url: $url
                  form: { a: 1 }
                  json: { a: 1 }
                assert:
                  - status = 200
        colour: red
        """, url=server.url)
    assert result.stderr.splitlines() == [
        'plan.yaml:7: tasks.two-bodies.needs[0]: unknown task "suond"; did you mean "sound"?',
        'plan.yaml:9: tasks.two-bodies.steps[0].http.method: method "post" must be an upper case '
        "HTTP method such as GET or POST",
        "plan.yaml:9: tasks.two-bodies.steps[0].http: an http step sends one body; this one sets "
        "form and json",
        "plan.yaml:15: tasks.two-bodies.steps[0].assert[0]: column 8 of `status = 200`: "
        '"=" does not compare; write ==',
        'plan.yaml:16: colour: unknown key "colour"; the top level takes name, include, env, '
        "defaults, openapi, flows and tasks",
        "plan.yaml: 5 load error(s); nothing ran",
    ]
    assert (result.status, result.stdout, server.connections) == (2, "", 0)


@pytest.mark.parametrize("lines, error", [
    ("header: {}", '.header: unknown key "header"; did you mean "headers"?'),
    ("params: {}", '.params: unknown key "params"; did you mean "query"?'),
    ("timeout: 1s", '.timeout: key "timeout" belongs in a step or defaults, not in http'),
    ("followRedirects: yes", '.followRedirects: must be true, false or get, not "yes"'),
    ("method: '{{ env.m }}'", ".method: must be text, written out: it cannot be a template"),
    ("json: 1", ": a request with a body needs a method; add one, such as method: POST"),
    ("method: PUT\njson: { zip: 007 }",
     ".json.zip: the number 007 has a leading zero; quote it to make it a string"),
    ("method: PUT\nbody: { a: 1 }",
     ".body: body takes text; write json to send this as JSON, or form to send it as a form"),
    ("method: PUT\nbodyFile: none.bin", '.bodyFile: cannot read "none.bin": no such file'),
    ("method: PUT\nmultipart: { files: { a: . } }",
     '.multipart.files.a: cannot read ".": it is a directory'),
    ("method: PUT\nmultipart: { fields: { a: b } }\nheaders: { content-type: a/b }",
     ".headers: vero sets the Content-Type of a multipart body, with its boundary; remove this "
     "header"),
    ("headers: { A: x, a: y }",
     ".headers: A and a are the same header; write it once, with a list of values to repeat it"),
    ('headers: { A: "x\\r\\nB: y" }', '.headers.A: header "A" has a CR, LF or NUL in its value'),
    ("headers: { Content-Length: '{{ 1 }}' }",
     '.headers.Content-Length: header "Content-Length" cannot be set by a plan: vero sends the '
     "body's own length"),
    ("headers: { A: { secretRef: KEY } }",
     ".headers.A: secretRef belongs in env; give it a name there, and read it here as "
     "{{ env.NAME }}"),
    ("query: { a: null }",
     '.query.a: has no value; write "" to send it empty, or "null" in quotes for that word'),
    ("query: { '{{ run.id }}': a }",
     '.query: the key "{{ run.id }}" cannot be a template; only values are rendered'),
    ("query: { a: '{{token}}' }",
     '.query.a: unknown name "token"; a variable is read through its source, as in '
     "{{ env.token }}"),
    ("query: { a: '{{ body.id }}' }",
     ".query.a: body belongs to a response, and a request has none yet; capture the value under "
     "results in an earlier step, and read results.NAME"),
    ("query: { a: '{{ repeat.index }}' }",
     ".query.a: repeat.index exists only in the request of a step that has repeat"),
])
def test_a_fault_in_a_request_has_the_line_of_its_step(vero, lines, error):
    step = "assert: [status == 200]\nhttp:\n  url: http://127.0.0.1/\n"
    assert errors(vero, plan_with(step + textwrap.indent(lines, "  "))) == [
        f"4: {STEP}.http{error}"]


@pytest.mark.parametrize("url, message", [
    ("ftp://h/a", 'url "ftp://h/a" must be http or https with a host'),
    ("{{ env.host }}/a", 'url "localhost:80/a" must be http or https with a host'),
    ("/a", "a url that starts with / needs defaults.baseUrl; set that, or write the whole URL"),
])
def test_a_url_is_checked_where_it_is_known(vero, url, message):
    plan = {"env": {"host": "localhost:80"},
            "tasks": [{"name": "t", "steps": [PING | {"http": {"url": url}}]}]}
    assert messages(vero, plan) == [f"{STEP}.http.url: {message}"]


@pytest.mark.parametrize("line, error", [
    ("timeout: 5", "timeout: a duration needs a unit: write 5ms or 5s"),
    ("timeout: 0s", "timeout: must be more than zero"),
    ("timeout: soon", 'timeout: "soon" is not a duration; write one such as 250ms, 1.5s or 2m'),
    ("retry: 3", "retry: must be a map (retry takes on, attempts and delay), but is a number"),
    ("retry: { attempts: 2 }", 'retry: retry needs the key "on"'),
    ("retry: { on: [4xx], attempts: 2 }",
     'retry.on[0]: must be connect, 5xx or a status from 400 to 599, not "4xx"'),
    ("repeat: { count: 1000001 }",
     "repeat.count: must be a whole number from 1 to the limit of 1,000,000, not 1000001"),
    ("repeat: { count: 2, mode: race }", 'repeat.mode: must be serial or parallel, not "race"'),
    ("assert: [status]", "assert[0]: an assertion must yield true or false, and `status` never "
     "does; compare it, as in status == 200"),
    ("assert: [responses count 1]", "assert[0]: responses exists only in a step that has repeat; "
     "this one has a single response, with status, headers and body"),
    ("assert: [run.name == 1]", "assert[0]: run has one field; write run.id"),
    ("results: { a: body.a, b: results.a }",
     'results.b: no earlier step of this task captures the result "a"'),
    ("results: { a: tasks.t.results.b }\nassert: status == 200", "results.a: "
     "a task cannot read itself through tasks; "
     "read an earlier step's result as results.b"),
    ("results: { a: 'tasks[body.a].results.b' }",
     "results.a: a task is read as tasks.TASK.results.NAME, with both names written out, so that "
     "the graph is known before anything runs"),
])
def test_a_fault_outside_the_request_has_its_own_line(vero, line, error):
    assert errors(vero, plan_with(f"http: {{ url: http://127.0.0.1/ }}\n{line}")) == [
        f"5: {STEP}.{error}"]


SPLIT = "YAML splits unquoted text at a comma; put the expression in quotes"
BRACKET = "YAML ends unquoted text at a bracket or a comma; put the expression in quotes"
BANG = "YAML reads a leading ! as a tag and drops it; write not in its place"
BRACES = "YAML reads an unquoted {{ as the start of a map; put the whole value in quotes"


@pytest.mark.parametrize("lines, words", [
    ('assert:\n- body.a == "x: y"', 'YAML reads unquoted text that holds ": " as a map'),
    ('results:\n  a: body.a == "x: y"', 'YAML reads unquoted text that holds ": " as a map'),
    ('assert:\n- body.a == "x #y"', 'YAML reads " #" as the start of a comment'),
    ("assert:\n- !body.ok", BANG),
    ("assert:\n- ! body.ok", BANG),
    ("assert:\n- !body.a[0]", BANG),
    ('assert:\n- "a" in body.tags', "this value starts with a quoted string"),
    ("assert:\n- [1, 2] contains status", "this value starts with a bracket"),
    ("assert:\n- body.a == 5\n  - 1", "the next item is indented further"),
    ("assert: [round(body.a, 2) == 1, status == 200]", SPLIT),
    ('assert: [body.a == "x, y"]', SPLIT),
    ("assert: [body.a[0] == 1]", BRACKET),
    ("results: { id: round(body.a, 2) }", SPLIT),
    ("results: { id: { secret: round(body.a, 2) } }", SPLIT),
    ("results: { id: body.a[0] }", BRACKET),
    ("  query:\n    a: {{ run.id }}", BRACES),
    ("  query:\n    a: {{ run.id }}/x", BRACES),
    ("  query: { a: x {{ run.id }} }", BRACES),
    ("  json: [{{ run.id }}]", BRACES),
    ("  json: { note: hello, world }", "put text that holds a comma in quotes"),
    ("  json:\n    color: #fff", "YAML reads a value that starts with # as a comment"),
    ("  form:\n    password: !x1", "YAML reads a leading ! as a tag"),
    ("  headers: { Cache-Control: no-cache, no-store }", "put text that holds a comma in quotes"),
    ("  headers:\n    Accept: */*", "unquoted text cannot start with *"),
    ("  query:\n\ta: 1", "YAML does not allow a tab in indentation; indent with spaces"),
    ("timeout:\u00a05s\nname: a", "there is a no-break space (U+00A0) here"),
])
def test_a_yaml_trap_is_one_error_that_names_its_cause(vero, lines, words):
    [error] = errors(vero, plan_with(f"http:\n  method: PUT\n  url: http://127.0.0.1/\n{lines}"))
    assert words in error


@pytest.mark.parametrize("text", ["", "# later\n", "name: a\n", "tasks:\n", "tasks: []\n"])
def test_a_plan_with_no_tasks_is_refused(vero, text):
    [error] = errors(vero, text.encode())
    assert error.endswith(": the plan has no tasks")


def test_a_key_twice_is_refused(vero):
    plan = plan_with("http: { url: http://127.0.0.1/ }\nassert: true\nassert: false")
    assert errors(vero, plan) == ['6: duplicate key "assert"; it is first set on line 5']


def test_task_names_are_words_of_any_script_and_unique(vero):
    tasks = [{"name": name, "steps": [PING]} for name in ("हिन्दी-1", "注文_2", "a b", "x", "x")]
    first, second = messages(vero, {"tasks": tasks})
    assert first == ('tasks["a b"].name: task name "a b" must be made of letters, digits, - and _; '
                     "a step's name may be any text")
    assert second.startswith('tasks.x.name: there is already a task "x", on line ')


def test_retry_and_repeat_are_refused_where_they_would_mislead(vero):
    assert errors(vero, """
        x-http: &http { url: http://127.0.0.1/ }
        tasks:
          - name: t
            holds: [budget]
            steps:
              - http: *http
                retry: { on: [5xx], attempts: 2 }
                repeat: { count: 2, mode: parallel }
                assert:
                  - status == 200
                  - responses[3].status == 429
              - waitFor: { http: *http, until: status == 200 }
                repeat: { count: 2 }
        """) == [
        f"7: {STEP}.retry: retry is refused in a task that holds a resource: a retry adds requests "
        "not explicitly listed in the plan while a shared resource is claimed",
        f"8: {STEP}.repeat: only a task's last step may repeat; move the steps after it to a task "
        "that needs this one",
        f"10: {STEP}.assert[0]: status belongs to a single response, and this step repeats; read "
        "it through responses, as in responses all (it.status ...)",
        f"11: {STEP}.assert[1]: a parallel repeat collects responses in completion order: index 3 "
        "has no meaning in a set; assert on the set instead, as in responses where "
        "(it.status == 429) count 1",
        "13: tasks.t.steps[1].repeat: a waitFor step takes no repeat: it already sends until its "
        "timeout",
    ]


def test_a_cycle_is_printed_and_an_unknown_result_is_matched(vero):
    assert errors(vero, """
        x-ping: &ping { http: { url: http://127.0.0.1/ }, assert: [status == 200] }
        tasks:
          - name: a
            steps:
              - <<: *ping
                results: { id: tasks.b.results.token, other: tasks.b.results.tokn }
          - name: b
            needs: [c]
            steps: [{ <<: *ping, results: { token: body } }]
          - { name: c, needs: [a], steps: [*ping] }
          - { name: d, needs: [d], steps: [*ping] }
        """) == [
        '6: tasks.a.steps[0].results.other: task b has no result "tokn"; did you mean "token"?',
        "6: tasks.a: tasks wait for each other in a cycle: a -> b -> c -> a",
        "11: tasks.d: tasks wait for each other in a cycle: d -> d",
    ]


def test_what_follows_from_a_misspelt_key_is_not_reported(vero):
    assert [error.split(": ")[1] for error in errors(vero, """
        variables: { host: h }
        defaults: { baseURL: http://127.0.0.1 }
        tasks:
          - name: a
            steps:
              - http: { url: "/{{ env.host }}" }
                asserts: [status == 200]
                result: { id: body.id }
              - http: { url: "/{{ results.id }}/{{ repeat.index }}", repeat: { count: 2 } }
                assert: [responses count 2]
          - name: b
            steps:
              - http: { url: "/{{ tasks.a.results.id }}" }
                assert: [status == 200]
        """)] == ["variables", "defaults.baseURL", "tasks.a.steps[0].asserts",
                  "tasks.a.steps[0].result", "tasks.a.steps[1].http.repeat"]


def test_a_fault_in_an_anchor_is_reported_once(vero):
    assert errors(vero, """
        x-steps: &steps
          - http: { url: http://127.0.0.1/ }
            assert: [statsu == 200]
        tasks: [{ name: a, steps: *steps }, { name: b, steps: *steps }]
        """) == ["3: tasks.a.steps[0].assert[0]: column 1 of `statsu == 200`: "
                 'unknown name "statsu"; did you mean "status"?']


def test_a_base_url_from_a_task_cannot_serve_that_task(vero):
    step = PING | {"http": {"url": "/where"}, "results": {"url": "body"}}
    assert messages(vero, {"defaults": {"baseUrl": "{{ tasks.t.results.url }}"},
                           "tasks": [{"name": "t", "steps": [step]}]}) == [
        f"{STEP}.http.url: defaults.baseUrl reads this task or one that needs it, so it does not "
        "apply here; write the whole URL"]


def test_an_upload_over_the_limit_is_refused(vero):
    vero.write("big.bin", bytes(8 * 2**20 + 1))
    plan = plan_with("http: { method: PUT, url: http://127.0.0.1/, bodyFile: big.bin }")
    assert errors(vero, plan) == [
        f'4: {STEP}.http.bodyFile: cannot read "big.bin": it is over the limit of 8 MiB']


def test_text_from_a_plan_cannot_act_on_the_terminal(vero):
    [error] = errors(vero, {"tasks": [{"name": "t", "needs": ["\x1b[2J"], "steps": [PING]}]})
    assert error.endswith(r'unknown task "\x1b[2J"')


def test_each_file_has_its_own_tasks_and_its_own_count(vero):
    vero.write("a.json", {"tasks": [{"name": "login", "steps": [PING]}]})
    vero.write("b.yaml", """
        tasks:
          - name: use
            needs: [login]
            steps: [{ http: { url: http://127.0.0.1/ }, assert: [status == 200] }]
        """)
    assert vero("check", "a.json", "b.yaml", "none.yaml").stderr == block("""
        b.yaml:3: tasks.use.needs[0]: unknown task "login"
        b.yaml: 1 load error(s); nothing ran
        none.yaml: cannot read the plan: no such file
        none.yaml: 1 load error(s); nothing ran
        """)


def test_a_file_loads_once_and_plans_of_one_name_stay_apart(vero, server):
    step = PING | {"http": {"url": server.url}}
    for path in ("a/smoke.json", "b/smoke.json"):
        vero.write(path, {"tasks": [{"name": "t", "steps": [step]}]})
    result = vero("run", "a/smoke.json", "b/smoke.json", "./a/../a/smoke.json")
    assert result.states == {"smoke/t": "passed", "b/smoke/t": "passed"}
    assert len(server.requests) == 2


def test_every_error_of_a_large_plan_is_reported(vero):
    tasks = [{"name": f"task{i}", "needs": [f"tsk{i}"], "steps": [PING]} for i in range(5000)]
    found = messages(vero, {"tasks": tasks})
    assert len(found) == 5000
    assert found[0] == 'tasks.task0.needs[0]: unknown task "tsk0"; did you mean "task0"?'


@pytest.mark.parametrize("number", ["+4930123456", "0x00ff00", "0o17"])
def test_a_number_that_json_would_spell_otherwise_must_be_quoted(vero, number):
    step = f"http: {{ method: POST, url: 'http://127.0.0.1/', json: [{number}] }}\nassert: [true]"
    [message] = messages(vero, plan_with(step))
    assert message.endswith(f"JSON has no number {number}; quote it to make it a string")


def asserting(assertion):
    return {"tasks": [{"name": "t", "steps": [PING | {"assert": [assertion]}]}]}


@pytest.mark.parametrize("assertion", [r'not (text matches "\berror\b")', "text matches '\ba'",
                                       r'capture(text, "\b(a)") == "a"'])
def test_a_backspace_in_a_regular_expression_is_refused(vero, assertion):
    [message] = messages(vero, asserting(assertion))
    assert r"between double quotes \b is a backspace" in message


@pytest.mark.parametrize("base", ["http://127.0.0.1/v1?key=1", "http://127.0.0.1/#/app"])
def test_a_base_url_has_no_query_or_fragment(vero, base):
    [message] = messages(vero, asserting("true") | {"defaults": {"baseUrl": base}})
    assert "a base URL cannot have a ? or a #" in message


API = {"openapi": "3.1.0",
       "components": {"schemas": {"User": {"type": "object", "require": ["id"]}},
                      "responses": {"User": {"description": "A user", "content": {}}}}}


@pytest.mark.parametrize("document, pointer, words", [
    (API, "", 'any value would match this: it has "openapi"'),
    (API, "#/components/schemas", 'it has "User"'),
    (API, "#/components/responses/User", 'it has "content"'),
    ({"id": 1, "title": "A sample"}, "", 'it has "id"'),
    ({"title": "Parts", "$defs": {"a": {"type": "string"}}}, "", 'it has "$defs"'),
    ({"type": "object", "require": ["id"]}, "", 'did you mean "required"?'),
    ({"items": {"minlength": 1}}, "", 'did you mean "minLength"?'),
    (API, "#/components/schemas/User", None),
    ({"title": "Anything"}, "", None),
    ({"type": "object", "note": "", "x-type": "", "nullable": True}, "", None),
])
def test_a_slip_that_would_let_any_value_match_a_schema_is_refused(vero, document, pointer, words):
    vero.write("s.json", document)
    result = vero.check(asserting(f'body matches schema "s.json{pointer}"'))
    assert result.status == (2 if words else 0)
    assert not words or words in result.stderr


def test_reading_from_a_task_whose_steps_did_not_load_adds_no_error(vero):
    result = vero.check("""
        tasks:
          - name: first
            steps: false
          - name: second
            steps:
              - http: { url: "http://h/{{ tasks.first.results.id }}" }
                assert: [status == 200]
        """)
    assert result.status == 2
    assert "steps" in result.stderr and "second" not in result.stderr
