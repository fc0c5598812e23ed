"""--env-file, and secrets from files."""

import json

import pytest

from plans import plan, step, task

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
    def with_file(members, name, content, *flags, env=None):
        vero.write(name, content if isinstance(content, bytes) else content.encode())
        return vero.run(PLAN, "--env-file", name, *flags, env=env, url=server.url, members=members)
    return with_file


def sent(server):
    return json.loads(server.requests[-1].body)


@pytest.mark.parametrize("content, value", [
    ("a=x", "x"),
    ("# note\n\n  export a = x y  # note\nOTHER={{ broken\n", "x y"),
    ("a=", ""),
    ("a= # note", ""),
    ("a=#fff", "#fff"),
    ("a=x=y#z", "x=y#z"),
    ("a=first\na=last", "last"),
    (r"""a=' \n "$HOME" # ' # note""", r' \n "$HOME" # '),
    (r'a="\"\n\\ C:\dir"', '"\n\\ C:\\dir'),
    ('a="one\r\ntwo"\r\n', "one\ntwo"),
    ("a={{ env.b }}!\nb={{ env.c }}\nc=x", "x!"),
    ("\ufeffa=é\r\nb=2\r\n", "é"),
    ("b=2\ra=é\r", "é"),
    ("a=é\r\n".encode("utf-16"), "é"),
])
def test_dotenv_values(run, server, content, value):
    assert run("a: plan", ".env", content).status == 0
    assert sent(server) == value


@pytest.mark.parametrize("members, name, content, value", [
    ("a: 1", "x.env", "a=8080", 8080),
    ("a: false", "x.env", "a=True", True),
    ("a: [1]", "x.env", """a='["x"]'""", ["x"]),
    ("", "x.env", "a=1", "1"),
    ("a: text", "x.yaml", "a: 1.10", "1.10"),
    ("a: 1", "x.YML", "a: '2'", 2),
    ("a: { k: 1 }, b: 2", "x.yaml", "a: { j: ['{{ env.b }}'] }", {"j": [2]}),
    ("", "x.yaml", "a: [1, no]\nother: '{{ broken'", [1, "no"]),
    ("a: text", "x.json", '{"a": "x"}', "x"),
])
def test_a_value_takes_the_plans_type(run, server, members, name, content, value):
    assert run(members, name, content).status == 0
    assert sent(server) == value


def test_later_files_win_and_env_wins_over_all(run, vero, server):
    vero.write("second.yaml", "b: second\nc: second")
    run("a: '{{ env.x }} {{ env.b }} {{ env.c }}', b: plan", "first.env", "x=first\nb=first",
        "--env", "c=flag", "--env-file", "second.yaml")
    assert sent(server) == "first second flag"


@pytest.mark.parametrize("members, name, content, message", [
    ("a: x", ".env", "a=1\r\nhunter2 b\r\n",
     ".env:2: a line must be NAME=VALUE, a # comment or empty"),
    ("a: x", ".env", "a: hunter2",
     ".env:1: write NAME=VALUE here, or give a YAML file a name that ends in .yaml"),
    ("", ".env", 'b="1\n2"\na="hunter2\n',
     ".env:3: the quote that opens this value is never closed"),
    ("a: x", ".env", 'a="hunter"2',
     ".env:1: there is more after the value's closing quote; inside double quotes, write \\\""),
    ("a: x", ".env", b"a=caf\xe9",
     ".env:1: this line is not UTF-8; save the file in that encoding"),
    ("a: x, b: y", ".env", "b=1\na\u00a0=2", ".env:2: a name is made of letters, digits, _, - and "
     "dots; look for an invisible character"),
    ("a: { secretRef: A }", "x.yaml", "A: !hunter2 x",
     "x.yaml:1: A: YAML reads a leading ! as a tag and drops it; put the whole value in quotes"),
    ("a: { secretRef: A }", "x.yaml", "A: *hunter2",
     "x.yaml:1: column 4: this alias has no anchor before it; quote a value that starts with *"),
    ("a: x", ".env", "OTHER=1",
     ".env: this env file sets nothing: no plan declares or reads any name in it"),
    ("a: x", "x.yaml", "",
     "x.yaml: this env file sets nothing: no plan declares or reads any name in it"),
    ("a: x, baseUrl: y", ".env", "a=1\nBASE_URL=z",
     ".env:2: no plan reads BASE_URL, so baseUrl would keep its value; write it as baseUrl"),
    ("a: x, baseUrl: y", ".env", "a=1\nbaseUlr=z",
     ".env:2: no plan reads baseUlr, so baseUrl would keep its value; write it as baseUrl"),
    ("a: 1", ".env", "\na=one",
     ".env:2: a: the plan's value is a number, so this file must give one, such as 8080"),
    ("a: x", "x.yaml", "a:", "x.yaml:1: a: must be text, as the plan's value is, but is empty"),
    ("a: x", "x.yaml", "a: [1]",
     "x.yaml:1: a: must be text, as the plan's value is, but is a list"),
    ("a: x", "x.yaml", "a=1",
     'x.yaml:1: must be a map, with "name: value" on each line, but is text'),
    ("a: { secretRef: A }", ".env", "A=",
     "plan.yaml:1: env.a: the secret A is empty in .env, on line 1"),
    ("a: { secretRef: A }", ".env", "a=", ".env:1: a: this is a secret, and it is empty"),
])
def test_a_fault_is_a_load_error_with_its_line(run, server, members, name, content, message):
    result = run(members, name, content)
    assert (result.status, result.stderr.splitlines()[:-1], server.requests) == (2, [message], [])


def test_a_file_may_set_both_spellings(run):
    assert run("a: x, baseUrl: y", ".env", "BASE_URL=z\nbaseUrl=z").status == 0


def test_a_name_that_is_short_or_differs_in_a_digit_is_no_typo(run):
    result = run("a: x, port: 1, tenant1: y", ".env", "a=1\nports=2\ntenant2=z")
    assert (result.status, result.stderr) == (0, "")


def test_a_missing_file_is_the_only_error(vero):
    result = vero.run(PLAN, "--env-file", "gone.env", url="http://127.0.0.1", members="")
    assert result.stderr.splitlines()[:-1] == ["gone.env: cannot read the env file: no such file"]


@pytest.mark.parametrize("members, name, content, value", [
    ("a: { secretRef: A }", ".env", "A={{ hunter2", "{{ hunter2"),
    ("a: { secretRef: A }", "x.yaml", "A: hunter2", "hunter2"),
    ("a: { secretRef: UNSET }", ".env", "a=hunter2", "hunter2"),
    ("a: { secretRef: A }, b: 1", ".env", "b=2", "of-the-process"),
    ("a: plain", "x.yaml", "a: { secretRef: A }", "of-the-process"),
    ("a: plain", "keys/x.yaml", "a: { secretRef: { file: key } }", "of-the-file"),
])
def test_a_secret_is_sent_and_hidden(run, vero, server, members, name, content, value):
    vero.write("keys/key", "of-the-file")
    result = run(members, name, content, "--verbose", env={"A": "of-the-process"})
    assert sent(server) == value
    assert '> "«secret a»"' in result.stdout


@pytest.mark.parametrize("content, value", [
    (b"key\n", "key"), (b"\xef\xbb\xbfkey\r\n", "key"), (b" a\nb\n\n", " a\nb\n")])
def test_a_secret_file_loses_only_its_last_newline(vero, server, content, value):
    vero.write("suite/key", content)
    vero.write("suite/plan.yaml", PLAN, url=server.url, members="a: { secretRef: { file: key } }")
    assert '> "«secret a»"' in vero("run", "suite/plan.yaml", "--verbose").stdout
    assert sent(server) == value


@pytest.mark.parametrize("reference, cause", [
    ("UNSET", "the environment variable UNSET is unset or empty"),
    ({"file": "gone"}, 'cannot read a secret from "gone": no such file'),
    ({"file": "empty"}, 'cannot read a secret from "empty": it is empty'),
])
def test_a_secret_is_needed_only_where_a_selected_task_reads_it(vero, server, reference, cause):
    vero.write("empty", b"\n")
    vero.write("base.yaml", {"env": {"key": {"secretRef": reference}, "header": "{{ env.key }}"},
                             "defaults": {"headers": {"X-Key": "{{ env.header }}"}}})
    public = step("/public")
    public["http"]["headers"] = {"X-Key": None}
    suite = plan(task("public", public), task("private")) | {"include": "base.yaml"}
    assert vero.check(suite, url=server.url).status == 0
    assert vero.run(suite, "--only", "public", url=server.url).status == 0
    for flags in (), ("--only", "private"):
        result = vero.run(suite, *flags, url=server.url)
        assert result.status == 2
        assert f"env.key: {cause}" in result.stderr
    assert server.targets == ["/public"]


@pytest.mark.parametrize("scope", [{}, {"_postman_variable_scope": "environment"}])
def test_a_postman_environment_is_refused(run, server, scope):
    export = {"name": "Staging", "values": [{"key": "a", "value": "1"}], **scope}
    result = run("name: ada, a: '{{ env.name }}'", "staging.json", json.dumps(export))
    assert (result.status, server.requests) == (2, [])
    assert "make an env file of it with vero import postman" in result.stderr
