"""Folders of plans, and include."""

import pytest

from plans import plan, step, task
from runner import block
from scripted import Pause, Response

AUTH = """
    env: { baseUrl: $url, tenant: acme }
    defaults:
      baseUrl: "{{ env.baseUrl }}"
      auth: { bearer: "{{ tasks.login.results.token }}" }
      headers: { X-Tenant: "{{ env.tenant }}" }
    tasks:
      - name: login
        steps:
          - http: { url: /login }
            assert: [status == 200]
            results: { token: body.token }
    """
NOWHERE = "http://127.0.0.1"


def get(name, path=None):
    return task(name, {"http": {"url": path or f"/{name}"}, "assert": "status == 200"})


def including(paths, *tasks, **keys):
    return {"include": paths, **keys} | (plan(*tasks) if tasks else {})


@pytest.fixture
def api(vero, server):
    server.reply = Response(json={"token": "token-of-login"})
    vero.write("suite/auth.yaml", AUTH, url=server.url)
    return server


def header_by_path(server, name):
    return {request.path: request.header(name) for request in server.requests}


@pytest.mark.parametrize("operands", [
    "suite", "suite/", "./suite/users.yml suite/orders/create.yaml suite/auth.yaml"])
def test_one_login_serves_every_plan(vero, api, operands):
    vero.write("suite/orders/create.yaml", including("../auth.yaml", get("create")))
    vero.write("suite/users.yml", including(["link.yaml", "./auth.yaml"], get("users")))
    (vero.folder / "suite/link.yaml").symlink_to("auth.yaml")
    result = vero("run", *operands.split(), "--verbose")
    assert result.status == 0
    assert len(api.requests) == 3
    assert {"create/create", "users/users"} < set(result.states)
    assert header_by_path(api, "Authorization") == {
        "/login": None, "/create": "Bearer token-of-login", "/users": "Bearer token-of-login"}
    assert "token-of-login" not in result.stdout


def test_a_plans_own_env_and_defaults_win_for_its_own_tasks(vero, api):
    vero.write("suite/a.yaml", including("auth.yaml", get("a"), env={"tenant": "own"}))
    vero.write("suite/b.yaml",
               including("auth.yaml", get("b"), defaults={"headers": {"x-tenant": "fixed"}}))
    vero.write("suite/c.yaml", including("auth.yaml", get("c", "/c-{{ env.tenant }}")))
    assert vero("run", "suite").status == 0
    assert header_by_path(api, "X-Tenant") == {
        "/login": "acme", "/a": "own", "/b": "fixed", "/c-acme": "acme"}


def test_a_plan_that_opts_out_of_the_login_does_not_need_it(vero, api):
    vero.write("suite/a.yaml", including("auth.yaml", get("a"), defaults={"auth": None}))
    assert vero("run", "suite", "--only", "a").states == {"a/a": "passed"}
    assert header_by_path(api, "Authorization") == {"/a": None}


def test_overrides_reach_an_included_file(vero, api, serve):
    other = serve(api.reply)
    vero.write("suite/a.yaml", including("auth.yaml", get("a")))
    assert vero("run", "suite/a.yaml", "--env", f"baseUrl={other.url}").status == 0
    assert (api.targets, other.targets) == ([], ["/login", "/a"])


def test_a_later_include_wins_and_a_shared_one_does_not_undo_it(vero, server):
    vero.write("base.yaml", {"env": {"x": "base", "y": "base"}, "defaults": {"timeout": "5s"}})
    vero.write("left.yaml", including("base.yaml", env={"x": "left", "y": "left"}))
    vero.write("right.yaml", including("base.yaml", env={"y": "right"}))
    result = vero.run(including(["left.yaml", "right.yaml"],
                                task("t", step("/{{ env.x }}/{{ env.y }}"))), url=server.url)
    assert (result.states, server.targets) == ({"t": "passed"}, ["/left/right"])


def test_the_timeout_is_inherited(vero, server):
    server.reply = [Pause(10), Response()]
    vero.write("base.yaml", {"defaults": {"timeout": "20ms"}})
    result = vero.run(including("base.yaml", task("t")), url=server.url)
    assert result.states == {"t": "errored"}


def test_a_plans_own_value_in_an_inherited_credential_is_a_secret(vero, server):
    vero.write("base.yaml",
               {"env": {"key": "x"}, "defaults": {"headers": {"X-Api-Key": "{{ env.key }}"}}})
    result = vero.run(including("base.yaml", task("t"), env={"key": "the-own-key"}), "--verbose",
                      url=server.url)
    assert server.requests[0].header("X-Api-Key") == "the-own-key"
    assert "x-api-key: «secret key»" in result.stdout


def test_a_file_of_includes_alone_runs_them(vero, api):
    vero.write("all.yaml", including("suite/auth.yaml"))
    assert vero("run", "all.yaml").states == {"login": "passed"}


def test_files_are_found_from_the_file_that_names_them(vero, server):
    vero.write("lib/body.txt", "inner")
    upload = {"http": {"method": "PUT", "url": server.url, "bodyFile": "body.txt"},
              "assert": "status == 200"}
    vero.write("lib/upload.yaml", plan(task("upload", upload)))
    vero.run(including("lib/upload.yaml"))
    assert server.requests[0].body == b"inner"


@pytest.mark.parametrize("files, message", [
    ({"a": "include: b.yaml", "b": "name: b\ninclude: [c.yaml]", "c": "\n\ninclude: ./b.yaml"},
     "c.yaml:3: include: files include each other in a cycle: b.yaml -> c.yaml -> b.yaml"),
    ({"a": "include: a.yaml"},
     "a.yaml:1: include: files include each other in a cycle: a.yaml -> a.yaml"),
    ({"a": "include: [gone.yaml]\ntasks: [{ name: t, needs: x, steps: $steps }]"},
     'a.yaml:1: include[0]: cannot read "gone.yaml": no such file'),
    ({"a": "include: b.yaml\n$t", "b": "$t"},
     'a.yaml:2: tasks.t.name: there is already a task "t", in the included b.yaml:1'),
    ({"a": "include: [b.yaml, c.yaml]", "b": "$t", "c": "$t"},
     'a.yaml:1: include[1]: two included files have a task "t": b.yaml:1 and c.yaml:1'),
    ({"a": "include: b.yaml\n$t", "b": "tasks: [{ name: u, needs: t, steps: $steps }]"},
     'b.yaml:1: tasks.u.needs: unknown task "t"'),
    ({"a": "include: b.yaml", "b": "env: { x: 1 }"}, "a.yaml:1: the plan has no tasks"),
    ({"a": "include: 0.yaml"} | {n: f"include: {n + 1}.yaml" for n in range(70)},
     "63.yaml:1: include: includes nest deeper than the limit of 64"),
])
def test_a_fault_is_reported_once_with_its_file_and_line(vero, files, message):
    steps = f"[{{ http: {{ url: '{NOWHERE}' }}, assert: status == 200 }}]"
    for name, text in files.items():
        text = text.replace("$t", "tasks: [{ name: t, steps: $steps }]").replace("$steps", steps)
        vero.write(f"{name}.yaml", text.encode())
    result = vero("check", "a.yaml")
    assert (result.status, result.stderr.splitlines()[:-1]) == (2, [message])


def test_a_folder_stands_for_its_plans_in_a_fixed_order(vero):
    for name in "b.yaml", "a/z.YML", "B.yaml", ".git/x.yaml", "node_modules/x.yaml", "x.json":
        vero.write(f"suite/{name}", plan(task("t")), url=NOWHERE)
    vero.write("suite/openapi.yaml", "openapi: 3.1.0\ntags: [{ name: orders }]")
    vero.write("suite/rows.yaml", "- { id: 1 }")
    vero.write("suite/empty.yaml", "")
    (vero.folder / "suite/a/loop").symlink_to("..")
    assert vero("check", "suite").stdout == block("""
        suite/B.yaml: ok, 1 task
        suite/a/z.YML: ok, 1 task
        suite/b.yaml: ok, 1 task
        suite/x.json: ok, 1 task
        """)


@pytest.mark.parametrize("text, message", [
    ("tasks: [", "suite/bad.yaml:"),
    ("taks: []", 'unknown key "taks"; did you mean "tasks"?'),
    ("Tasks: []", 'unknown key "Tasks"; did you mean "tasks"?'),
    ("tests: [{ name: t, steps: [{ http: {} }] }]", 'unknown key "tests"; did you mean "tasks"?'),
    ("- { name: t, steps: [{ http: {} }] }", "must be a map"),
    ("steps: [{ http: {} }]", 'key "steps" belongs in a task'),
    ("env:\n  tasks: [{ name: t, steps: [{ http: {} }] }]", "tasks is indented under env"),
])
def test_a_broken_plan_in_a_folder_is_never_passed_over(vero, server, text, message):
    vero.write("suite/good.yaml", plan(task("t")), url=server.url)
    vero.write("suite/bad.yaml", text)
    result = vero("run", "suite")
    assert (result.status, server.requests) == (2, [])
    assert message in result.stderr


def test_a_folder_without_plans_is_an_error(vero):
    vero.write("suite/notes.yaml", "a: 1")
    result = vero("run", "suite")
    assert result.status == 2
    assert 'suite: no .yaml or .yml file in this folder has the key "tasks"' in result.stderr


@pytest.mark.parametrize("path", ["suite/auth.yaml", "suite/schema.json", "a.env"])
def test_a_report_does_not_replace_what_the_load_read(vero, api, path):
    vero.write("suite/schema.json", "true")
    vero.write("a.env", "tenant=x")
    vero.write("suite/a.yaml", including(
        "auth.yaml", task("a", step("/a", 'body matches schema "schema.json"'))), url=api.url)
    before = (vero.folder / path).read_bytes()
    assert vero("run", "suite/a.yaml", "--env-file", "a.env", "--json", path).status == 2
    assert (vero.folder / path).read_bytes() == before
