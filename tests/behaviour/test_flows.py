"""Flows, and `when` on a step."""

import json

import pytest

from plans import plan, step, task
from scripted import Response
from test_watch import Watching


def post(path, body, **keys):
    return step(path, **keys) | {"http": {"method": "POST", "url": f"$url{path}", "json": body}}


def call(name, given=None, **keys):
    return {"call": name, **({"with": given} if given else {}), **keys}


def flows(**each):
    return {"flows": each}


def flow(*steps, **params):
    return {"params": params, "steps": list(steps)}


MAKE = flow(post("/users", {"name": "{{ params.name }}", "age": "{{ params.age }}"},
                 results={"id": "body.id"}), name=None, age=30)


@pytest.fixture(autouse=True)
def numbered(server):
    server.reply = lambda request: Response(500 if "broken" in request.path else 200,
                                            json={"id": len(server.requests)})


def bodies(server):
    return [json.loads(request.body) for request in server.requests if request.body]


def test_parameters_keep_their_types_and_each_call_has_its_own_results(vero, server):
    result = vero.run(flows(make=MAKE) | plan(task(
        "t", step("/own", results={"id": "body.id"}),
        call("make", {"name": ["a", {"b": "{{ results.id }}"}]}, results={"a": "flow.id"}),
        call("make", {"name": None, "age": True}, results={"b": "flow.id"},
             **{"assert": "flow.id > results.a"}),
        step("/{{ results.id }}/{{ results.a }}/{{ results.b }}"))), "--strict", url=server.url)
    assert (result.status, result.summary) == (0, vero.run(
        plan(task("t", *[step("/")] * 4)), url=server.url).summary)
    assert bodies(server) == [{"name": ["a", {"b": 1}], "age": 30}, {"name": None, "age": True}]
    assert server.targets[3] == "/1/2/3"


def test_a_parameter_is_evaluated_once_for_each_call(vero, server):
    twice = flow(step("/{{ params.key }}"), step("/{{ params.copy }}"),
                 key="{{ uuid() }}", copy="{{ params.key }}")
    vero.run(flows(twice=twice) | plan(task("t", call("twice"), call("twice"))), url=server.url)
    a, b, c, d = server.targets
    assert a == b != c == d


def test_a_failure_names_each_call_and_the_line_in_the_flow_s_file(vero, server):
    vero.write("lib/users.yaml", """
        flows:
          inner:
            steps:
              - http: { method: POST, url: /broken, bodyFile: a.txt, headers: { X-B: '{{ file("a.txt") }}' } }
                assert:
                  - status == 201
          outer:
            steps:
              - sleep: 0s
              - call: inner
        """)  # noqa: E501
    vero.write("lib/a.txt", b"beside the flow")
    result = vero.run("""
        include: lib/users.yaml
        defaults: { baseUrl: "$url" }
        tasks:
          - name: t
            steps:
              - sleep: 0s
              - call: outer
        """, "--events", "run.jsonl", url=server.url)
    assert result.stdout.splitlines()[0].split() == \
        "FAIL t › step 2.2.1 › assert #1 lib/users.yaml:6".split()
    assert result.lines("call") == ["inner at lib/users.yaml:10", "outer at plan.yaml:7"]
    assert server.requests[0].body == server.requests[0].header("X-B").encode() == \
        b"beside the flow"
    assert vero("report", "run.jsonl").stdout == result.stdout


@pytest.mark.parametrize("declared, use", [
    ({"secret": None}, {"X-Note": "{{ params.word }}"}),
    (None, {"Authorization": "Custom {{ params.word }}"}),
])
def test_a_secret_parameter_is_in_no_output(vero, server, declared, use):
    sending = step("/broken")
    sending["http"]["headers"] = use
    shown = step("/?q={{ params.word }}")
    result = vero.run(flows(f=flow(shown, sending, word=declared)) | plan(
        task("t", call("f", {"word": "open-sesame-1234"}))), "--verbose", "--events", "run.jsonl",
        url=server.url)
    assert (result.status, server.targets[0]) == (1, "/?q=open-sesame-1234")
    assert "sesame" not in result.stdout + (vero.folder / "run.jsonl").read_text()


def test_rows_call_a_flow_and_a_flow_s_reads_make_edges(vero, server):
    reads = flow(step("/{{ tasks.first.results.id }}/{{ params.n }}", results={"n": "params.n"}),
                 n=None)
    vero.run(flows(reads=reads) | plan(
        task("last", post("/last", "{{ tasks.rows.results.n }}")),
        task("rows", call("reads", {"n": "{{ row }}"}, results={"n": "flow.n"}), each=[5, 6]),
        task("first", step("/first", results={"id": "body.id"}))), "--jobs", 1, url=server.url)
    assert (server.targets, bodies(server)) == (["/first", "/1/5", "/1/6", "/last"], [[5, 6]])


def test_a_clean_up_gets_what_a_flow_made_before_it_failed(vero, server):
    half = flow(step("/make", results={"id": "body.id"}), step("/broken"))
    drop = flow(step("/drop/{{ params.id }}"), id=None)
    vero.run(flows(half=half, drop=drop) | plan(
        task("t", call("half", results={"id": "flow.id"}), step("/no", results={"x": "status"})),
        task("tidy", call("drop", {"id": "{{ tasks.t.results.x }}"}),
             call("drop", {"id": "{{ tasks.t.results.id }}"}), always=True)), url=server.url)
    assert server.targets == ["/make", "/broken", "/drop/1"]


def test_a_parameter_that_cannot_be_rendered_sends_nothing(vero, server):
    result = vero.run(flows(make=MAKE) | plan(task("t", call("make", {"name": "{{ 1 / 0 }}"}))),
                      url=server.url)
    assert (result.states, server.targets) == ({"t": "errored"}, [])
    assert result.lines("error")[0].startswith("parameter name, in the call of make: ")


def test_a_false_when_skips_a_step_or_a_whole_call(vero, server):
    maybe = flow(step("/always"), step("/sometimes", when="params.more"), more=False)
    result = vero.run(flows(maybe=maybe) | plan(task(
        "t", step("/no", when="1 > 2"), call("maybe"), call("maybe", when="false"),
        call("maybe", {"more": True}, when="true"))), url=server.url)
    assert (result.status, server.targets) == (0, ["/always", "/always", "/sometimes"])
    assert [" ".join(line.split()) for line in result.lines("SKIP")] == [
        "t › step 1 when is false: 1 > 2", "t › step 2.2 when is false: params.more",
        "t › step 3 maybe when is false: false"]


def test_a_task_whose_steps_were_all_skipped_has_not_passed(vero, server):
    result = vero.run(plan(task("t", step("/no", when="false")), task("after", needs="t"),
                           task("other")), url=server.url)
    assert result.states == {"t": "skipped", "after": "skipped", "other": "passed"}


SKIPPED = [step("/old", results={"id": "body.id"}),
           step("/new", when="false", results={"id": "body.id"})]


@pytest.mark.parametrize("tasks", [
    [task("reader", *SKIPPED, step("/read", "results.id == nil"))],
    [task("reader", *SKIPPED, step("/read/{{ results.id }}"))],
    [task("reader", call("f", **{"assert": "flow.id == nil"}))],
    [task("t", *SKIPPED), task("reader", step("/read", "tasks.t.results.id == nil"))],
])
def test_a_step_that_reads_a_skipped_step_s_result_errors(vero, server, tasks):
    result = vero.run(flows(f=flow(*SKIPPED)) | plan(*tasks), url=server.url)
    assert (result.states["reader"], server.targets) == ("errored", ["/old"])
    assert "the step that captures it was skipped" in result.stdout


def test_default_and_when_may_read_it(vero, server):
    result = vero.run(plan(task("t", *SKIPPED, step("/{{ default(results.id, 0) }}"),
                                step("/{{ results.id }}", when="results.id != nil"))),
                      url=server.url)
    assert (result.status, server.targets) == (0, ["/old", "/0"])


def test_a_when_that_is_no_boolean_errors(vero, server):
    result = vero.run(plan(task("t", SKIPPED[0], step("/no", when="results.id"))), url=server.url)
    assert (result.states, server.targets) == ({"t": "errored"}, ["/old"])


def test_editing_a_flow_reruns_its_callers(vero, server):
    def save(path):
        vero.write("lib.yaml", flows(outer=flow(call("inner")), inner=flow(step(path))),
                   url=server.url)
    save("/a")
    vero.write("plan.yaml", {"include": "lib.yaml"} | plan(task("t", call("outer")), task("other")),
               url=server.url)
    run = Watching(vero, server, [])
    assert sorted(run.settle()) == ["/a", "/other"]
    save("/b")
    assert run.settle() == ["/b"]


def test_each_call_has_a_snapshot_of_its_own(vero, server):
    suite = flows(f=flow(step("/", snapshot=True))) | plan(task("t", call("f"), call("f")))
    assert vero.run(suite, "--update-snapshots", url=server.url).status == 0
    assert len({path.read_text() for path in vero.folder.glob("snapshots/plan/*")}) == 2


def doubling(depth):
    return {f"f{i}": flow(call(f"f{i + 1}"), call(f"f{i + 1}")) for i in range(depth)} | \
        {f"f{depth}": flow(step("/"))}


@pytest.mark.parametrize("declared, written, words", [
    ({}, call("mkae"), 'unknown flow "mkae"; did you mean "make"?'),
    ({}, call("make"), 'flow make needs the parameter "name"'),
    ({}, call("make", {"nmae": 1}), 'no parameter "nmae"; did you mean "name"?'),
    ({}, call("make", {"name": 1}, results={"a": "flow.key"}), 'captures the result "key"'),
    ({}, call("make", {"name": 1}, results={"a": "body.id"}), "a call has none"),
    ({}, call("make", {"name": 1}, timeout="1s"), "move timeout to a step of the flow"),
    ({}, step("/", **{"with": {"a": 1}}), "goes only with call"),
    ({}, step("/{{ params.a }}"), "params exists only in the steps of a flow"),
    ({}, step("/", "flow.a == 1"), "flow exists only in"),
    ({}, step("/", when="status == 200"), "status belongs to a response"),
    ({"f": flow(step("/{{ params.a }}"))}, call("f"), 'flow f has no parameter "a"'),
    ({"f": flow(step("/{{ results.a }}"))}, call("f"), "no earlier step of this flow"),
    ({"f": flow(step("/{{ row }}"))}, call("f"), "cannot read its caller's row"),
    ({"f": flow(step("/", asert=1))}, step("/"), 'unknown key "asert"'),
    ({"f": {"steps": []}}, call("f"), "the flow has no steps"),
    ({"a": flow(call("b")), "b": flow(step("/", undo=[call("a")]))}, call("a"),
     "in a cycle: a -> b -> a"),
    (doubling(19), call("f0"), "more steps than the limit of 1,000,000"),
    ({f"f{i}": flow(call(f"f{i + 1}")) for i in range(33)} | {"f33": MAKE}, call("f0"),
     "deeper than the limit of 32"),
    ({}, step("/", undo=[step("/", undo=[step("/")])]), "itself part of an undo"),
    ({}, step("/", undo=[step("/", snapshot=True)]), "an undo takes no snapshot"),
    ({}, step("/", undo=[step("/{{ results.id }}")]), 'captures the result "id"'),
])
def test_load_errors(vero, declared, written, words):
    result = vero.check(flows(make=MAKE, **declared) | plan(task("t", written)), url="http://h")
    assert result.status == 2
    assert words in result.stderr.splitlines()[0]


def test_a_flow_s_name_is_unique_among_the_includes(vero):
    for name in "ab":
        vero.write(f"{name}.yaml", flows(make=MAKE), url="http://h")
    both = vero.check({"include": ["a.yaml", "b.yaml"]} | plan(task("t")), url="http://h")
    own = vero.check({"include": "a.yaml"} | flows(make=MAKE) | plan(task("t")), url="http://h")
    assert 'two included files have a flow "make"' in both.stderr
    assert 'there is already a flow "make"' in own.stderr
