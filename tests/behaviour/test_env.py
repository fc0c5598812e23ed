"""env: its types and templates, secretRef, and --env."""

import pytest

from scripted import Response

PLAN = """
    env: { $members }
    tasks:
      - name: t
        steps:
          - http: { method: POST, url: $url, json: "{{ env.a }}" }
            assert: [status == 200]
    """


@pytest.fixture
def run(vero, server):
    """Runs a plan that sends env.a as JSON."""
    def with_env(members, *overrides, env=None):
        flags = [part for override in overrides for part in ("--env", override)]
        return vero.run(PLAN, *flags, env=env, url=server.url, members=members)
    return with_env


@pytest.mark.parametrize("members, overrides, sent", [
    ("a: no", [], '"no"'),
    ("a: 1.10", [], "1.10"),
    ("a: 007", [], '"007"'),
    ("a: +4930123", [], '"+4930123"'),
    ("a: { z: [1, null, true], y: '{{ env.b }}' }, b: 2", [], '{"z":[1,null,true],"y":2}'),
    ("a: 'x-{{ env.b }}', b: '{{ env.c + 1 }}', c: 1", [], '"x-2"'),
    ("a: '{{ env.b }}', b: '{{ \"{{\" }} run.id }}'", [], '"{{ run.id }}"'),
    ("a: text", ["a=1"], '"1"'),
    ("a: text", ["a="], '""'),
    ("a: text", ["a=first", "a=x=y"], '"x=y"'),
    ("a: 1", ["a=2.50"], "2.50"),
    ("a: true", ["a=false"], "false"),
    ("a: [1]", ['a=["x", 2]'], '["x",2]'),
    ("a: { k: 1 }", ['a={"j": 2}'], '{"j":2}'),
    ("a: 'x-{{ env.b }}', b: 1", ["b=2"], '"x-2"'),
    ("a: text, b: 1", ["a=x-{{ env.b }}"], '"x-1"'),
    ("a: '{{ env.b }}', b: '{{ env.a }}'", ["b=ends"], '"ends"'),
    ("b: 1", ["a=undeclared"], '"undeclared"'),
    ("a: 1, unread: { secretRef: UNSET }", [], "1"),
    ("a: { secretRef: UNSET }", ["a=p{{w"], '"p{{w"'),
])
def test_a_value_reaches_the_server_with_its_type(run, server, members, overrides, sent):
    assert run(members, *overrides).status == 0
    assert server.requests[0].body.decode() == sent


@pytest.mark.parametrize("members, overrides, error", [
    ("a: 1", ["a=many"], ":1: env.a: the plan's value is a number, so --env must give one, such as "
     "8080"),
    ("a: true", ["a=yes"], ":1: env.a: the plan's value is a boolean, so --env must give true or "
     "false"),
    ("a: 1, baseUrl: x", ["BASE_URL=y"],
     ': --env BASE_URL: no plan declares or reads this name; did you mean "baseUrl"?'),
    ("b: 1", [], ':5: tasks.t.steps[0].http.json: unknown env name "a"; declare it under env, or '
     "pass --env a=VALUE"),
    ("a: '{{ env.hots }}', host: h", [],
     ':1: env.a: unknown env name "hots"; did you mean "host"?'),
    ("a: '{{ env.b }}', b: '{{ env.a }}'", [],
     ":1: env.a: env names read each other in a cycle: a -> b -> a"),
    ("a: '{{ status }}'", [], ":1: env.a: env is rendered before any task runs, so it can read "
     "only env and run, not status"),
    ("a: 'x{{ env.b }}', b: null", [], ":1: env.a: env.b is nil, which cannot be written as text"),
    ("a: { secretref: KEY }", [],
     ':1: env.a.secretref: unknown key "secretref"; did you mean "secretRef"?'),
    ("a: '{{ env.password }}', password: { secretRef: UNSET }", [],
     ":1: env.password: the environment variable UNSET is unset or empty; export it, or pass "
     "--env password=VALUE"),
    ("a: { secretRef: KEY }", ["a="], ":1: env.a: this is a secret, and --env gives it an empty "
     "value"),
])
def test_a_fault_in_env_stops_the_run(run, server, members, overrides, error):
    result = run(members, *overrides)
    assert result.stderr == f"plan.yaml{error}\nplan.yaml: 1 load error(s); nothing ran\n"
    assert (result.status, server.connections) == (2, 0)


def test_an_empty_secret_is_refused(run):
    assert "KEY is unset or empty" in run("a: { secretRef: KEY }", env={"KEY": ""}).stderr


def test_check_needs_no_secret(vero):
    result = vero.check(PLAN, url="'{{ env.a }}'",
                        members="a: '{{ lower(env.b) }}', b: { secretRef: UNSET }")
    assert (result.status, result.stderr) == (0, "")


@pytest.mark.parametrize("members, overrides, sent", [
    ("a: { secretRef: KEY }", [], '"s3cret"'),
    ("a: { secretRef: OTHER }", ["a=s3cret"], '"s3cret"'),
    ("a: { inner: { secretRef: KEY } }", [], '{"inner":"s3cret"}'),
])
def test_a_secret_is_sent_and_never_shown(run, server, members, overrides, sent):
    server.reply = Response(500, "no s3cret")
    result = run(members, *overrides, env={"KEY": "s3cret"})
    assert server.requests[0].body.decode() == sent
    assert "< no «secret a»" in result.stdout
    assert "s3cret" not in result.stdout


def test_a_load_error_quotes_no_secret(vero):
    result = vero.run(PLAN, env={"KEY": "s3cret"}, url="'h/{{ env.a }}'",
                      members="a: { secretRef: KEY }")
    assert result.stderr.splitlines()[0] == (
        'plan.yaml:5: tasks.t.steps[0].http.url: url "h/«secret a»" must be http or https with a '
        "host")


def test_env_can_read_the_id_of_the_run(vero, server):
    vero.run(PLAN, "--run-id", "r1", url=server.url, members="a: 'sku-{{ run.id }}'")
    assert server.requests[0].body == b'"sku-r1"'


def test_an_override_serves_every_plan_and_one_reader_is_enough(vero, server):
    for name, env in (("a", {"n": 1, "only": "x"}), ("b", {"n": "text"})):
        request = {"method": "PUT", "url": f"{server.url}/{name}", "json": "{{ env.n }}"}
        vero.write(f"{name}.json", {"env": env, "tasks": [
            {"name": "t", "steps": [{"http": request, "assert": ["status == 200"]}]}]})
    assert vero("run", "a.json", "b.json", "--env", "n=2", "--env", "only=y").status == 0
    assert {it.path: it.body for it in server.requests} == {"/a": b"2", "/b": b'"2"'}


def test_a_path_from_env_or_a_result_goes_under_the_base_url(vero, server):
    server.reply = Response(body="/next")
    result = vero.run("""
        env: { path: /first }
        defaults: { baseUrl: $url/v1/ }
        tasks:
          - name: t
            steps:
              - http: { url: "{{ env.path }}" }
                assert: [status == 200]
                results: { next: body }
              - http: { url: "{{ results.next }}" }
                assert: [status == 200]
        """, url=server.url)
    assert (result.status, server.targets) == (0, ["/v1/first", "/v1/next"])
