"""What a snapshot's file holds, when it is written, and what differs from it."""

import json

import pytest

from runner import block
from scripted import Response
from test_watch import Watching

UPDATE = "--update-snapshots"
ORDER = {"total": 2000, "id": 7, "items": [{"etag": "a", "sku": "x"}], "note": None}


class Suite:
    def __init__(self, vero, server, folder):
        self.vero, self.server, self.folder = vero, server, folder / "snapshots/plan"
        self.file = self.folder / "t.snap"

    def step(self, snapshot=True, **keys):
        return {"http": {"url": self.server.url}, "snapshot": snapshot, **keys}

    def run(self, reply, *flags, tasks=None, env=None, **keys):
        self.server.reply = reply if isinstance(reply, Response) else Response(json=reply)
        tasks = tasks or [{"name": "t", "steps": [self.step(**keys)]}]
        return self.vero.run({"env": env or {}, "tasks": tasks}, *flags)

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())


@pytest.fixture
def suite(vero, server):
    return Suite(vero, server, vero.folder)


def differences(result):
    assert result.status == 1
    lines = result.stdout.split("t.snap    failed\n")[1].split("plan.yaml:")[0].splitlines()
    return [line.strip() for line in lines[:-2]]


def test_a_missing_snapshot_fails_and_only_the_flag_writes_it(suite):
    assert differences(suite.run(ORDER)) == ["the file does not exist"]
    assert not suite.folder.exists()
    result = suite.run(ORDER, UPDATE, snapshot={"ignore": ["id", "items[*].etag"]})
    assert (result.status, result.stderr) == (0, "vero: wrote snapshots/plan/t.snap\n")
    assert suite.file.read_text() == block("""
        {
          "status": 200,
          "body": {
            "id": "«any number»",
            "items": [
              {
                "etag": "«any string»",
                "sku": "x"
              }
            ],
            "note": null,
            "total": 2000
          }
        }
        """)
    assert suite.run(ORDER, UPDATE, snapshot={"ignore": ["id", "*tag"]}).stderr == ""
    assert len(differences(suite.run(ORDER))) == 3


def test_each_difference_has_its_path_and_the_suggestion_covers_changed_values(suite):
    suite.run(ORDER, UPDATE)
    varied = {**ORDER, "id": 8, "items": [{"etag": "b", "sku": "x"}]}
    changed = {**varied, "a b": 1}
    del changed["note"]
    lines = differences(suite.run(Response(201, json=changed)))
    assert lines == [
        "status changed from 200 to 201",
        "body.id changed from 7 to 8",
        'body.items[0].etag changed from "a" to "b"',
        "body.note is gone; it was null",
        'body["a b"] is new: 1',
        'for values that vary, write snapshot: { ignore: ["body.id", "body.items[*].etag"] }']
    ignore = json.loads(lines[-1].split("ignore: ")[1][:-2])
    assert suite.run(varied, snapshot={"ignore": ignore}).status == 0


@pytest.mark.parametrize("body, words", [
    ({"id": "7"}, "must keep its type"), ({"id": None}, "must keep its type"),
    ({}, "body.id is gone")])
def test_an_ignored_key_must_be_there_with_its_type(suite, body, words):
    suite.run({"id": 7}, UPDATE, snapshot={"ignore": "id"})
    line, = differences(suite.run(body, snapshot={"ignore": "id"}))
    assert words in line


@pytest.mark.parametrize("pattern, blanks", [
    ("id", 4), ("body.id", 1), ("a.id", 1), ("xs[1].id", 1), ("xs[*].*", 2), ("i*d*", 4),
    ('body["a"]["id"]', 1), ("xs", 1), ("d", 0)])
def test_what_a_pattern_names(suite, pattern, blanks):
    suite.run({"id": 1, "a": {"id": 2}, "xs": [{"id": 3}, {"id": 4}]}, UPDATE,
              snapshot={"ignore": [pattern]})
    assert suite.file.read_text().count("«any") == blanks


@pytest.mark.parametrize("reply, keys", [
    (ORDER, {"assert": ["body.id == 8"]}), (ORDER, {"results": {"x": "body.gone"}}),
    (ORDER, {"todo": "finish"}), (Response(404, json={}), {})])
def test_a_step_with_another_fault_writes_nothing(suite, reply, keys):
    assert suite.run(reply, UPDATE, **keys).status == 1
    assert not suite.folder.exists()


def test_no_secret_and_no_run_id_is_written(suite):
    def run(run_id, key, *flags, token="t0ken"):
        suite.vero.write("key", key)
        body = {f"ada-{run_id}": run_id.upper(), "echo": f"<{key}>", "token": token, key: 1,
                "password": 123456, "code": key[::-1], "words": "«secret» «run.id»"}
        return suite.run(body, "--run-id", run_id, *flags, env={"key": {"secretRef": {
            "file": "key"}}}, results={"code": {"secret": "body.code"}},
            **{"assert": ["env.key != nil"]})

    assert run("first-run", "pw-first-run-1", UPDATE).status == 0
    assert json.loads(suite.file.read_text())["body"] == {
        "ada-«run.id»": "«RUN.ID»", "echo": "<«secret»>", "token": "«secret»", "«secret»": 1,
        "password": "«secret number»", "code": "«secret»", "words": "««secret» ««run.id»"}
    assert run("second-run", "another-key").status == 0
    assert "body.token changed" in run("second-run", "another-key", token="").stdout


def test_a_secret_that_a_later_task_reveals_is_not_written(suite):
    later = {"http": {"url": suite.server.url}, "assert": "status == 200",
             "results": {"code": {"secret": "body.code"}}}
    suite.run({"code": "open-sesame"}, UPDATE, tasks=[
        {"name": "t", "steps": [suite.step()]}, {"name": "u", "needs": "t", "steps": [later]}])
    assert json.loads(suite.file.read_text())["body"] == {"code": "«secret»"}


@pytest.mark.parametrize("first, kept, second, words", [
    ("a\r\nb\n", {"text": ["a\r", "b", ""]}, "a\r\nc\n", r'2 on was "b\n", and is now "c\n"'),
    ("a", {"text": ["a"]}, "a\n", 'line 2 on was absent, and is now ""'),
    (b"\xff", {"bytes": "1 bytes with SHA-256 a8100ae6aa1940d0b663bb31cd466142ebbdbd5187131b92d9"
                        "3818987832eb89"}, b"\xfe", "bytes changed"),
    ("", {}, "a", "was empty, and is now text")])
def test_bodies_that_are_not_json(suite, first, kept, second, words):
    suite.run(Response(body=first), UPDATE)
    assert json.loads(suite.file.read_text()) == {"status": 200, **kept}
    assert suite.run(Response(body=first)).status == 0
    assert words in differences(suite.run(Response(body=second)))[0]


def test_a_secret_of_several_lines_is_neither_written_nor_shown(suite):
    suite.vero.write("key", b"first-half\nsecond-half")
    keys = {"env": {"key": {"secretRef": {"file": "key"}}}, "assert": ["text contains env.key"]}
    suite.run(Response(body="a\nfirst-half\nsecond-half\nb"), UPDATE, **keys)
    assert json.loads(suite.file.read_text())["text"] == ["a", "«secret»", "b"]
    for body, status in (("a\n%s\nb", 0), ("a\n%s\nc", 1), ("%s\nb", 1)):
        result = suite.run(Response(body=body % "first-half\nsecond-half"), **keys)
        assert result.status == status and "half" not in result.stdout


def test_a_file_as_an_editor_or_a_merge_leaves_it(suite):
    suite.run(ORDER, UPDATE)
    suite.file.write_bytes(b"\xef\xbb\xbf" + suite.file.read_bytes().replace(b"\n", b"\r\n"))
    assert suite.run(ORDER).status == 0
    for text, words in (("{\n<<<<<<<", "not valid JSON, at line 2"), ("[]", "must hold status")):
        suite.file.write_text(text)
        assert words in differences(suite.run(ORDER))[0]
    assert suite.run(ORDER, UPDATE).status == suite.run(ORDER).status == 0


def test_names_are_safe_and_distinct_and_unused_files_are_listed(suite):
    tasks = [{"name": "t", "steps": [suite.step(), suite.step(), suite.step(name="../a b"),
                                     suite.step(name="a/b")]},
             {"name": "T", "steps": [suite.step()]},
             {"name": "rows", "each": [1, 2], "steps": [suite.step()]}]
    suite.run(ORDER, UPDATE, tasks=tasks)
    assert suite.names() == ["T+3.snap", "rows@1.snap", "rows@2.snap", "t+2.snap",
                             "t.a-b+2.snap", "t.a-b.snap", "t.snap"]
    for flags in (("--only", "rows[2]"), ("--shard", "2/2")):
        result = suite.run(ORDER, *flags, tasks=tasks)
        assert (result.status, result.stderr) == (0, "")
    suite.vero.write("snapshots/gone/a.snap", "")
    result = suite.run(ORDER, tasks=tasks[:2])
    assert result.status == 0
    assert result.stderr.splitlines() == [
        f"snapshots/{name}.snap: warning: no step uses this snapshot; delete it"
        for name in ("gone/a", "plan/rows@1", "plan/rows@2")]
    assert suite.vero("check", ".", "--strict").status == 2


def test_each_call_of_a_flow_has_its_own(suite):
    suite.server.reply = lambda request: Response(json={"path": request.target})
    flow = {"params": {"n": None}, "steps": [suite.step(
        http={"url": suite.server.url + "/{{ params.n }}"}, results={"p": "body.path"})]}
    calls = [{"call": "read", "with": {"n": n}} for n in (1, 2, 3)]
    calls[2]["name"] = "third"
    plan = {"flows": {"read": flow}, "tasks": [{"name": "t", "steps": calls}]}
    assert suite.vero.run(plan, UPDATE).status == 0
    assert {name: json.loads((suite.folder / name).read_text())["body"]["path"]
            for name in suite.names()} == {"t.snap": "/1", "t+2.snap": "/2", "t.third.snap": "/3"}
    result = suite.vero.run(plan, "--verbose")
    assert (result.status, result.lines("result")) == (0, ['p = "/1"', 'p = "/2"', 'p = "/3"'])


def test_a_file_that_cannot_be_written_is_no_pass(suite):
    suite.vero.write("snapshots", "")
    result = suite.run(ORDER, UPDATE)
    assert result.status == 3 and "cannot write snapshots/plan/t.snap" in result.stderr


@pytest.mark.parametrize("keys, words", [
    ({"repeat": {"count": 2}}, "this step repeats"),
    ({"undo": [{"http": {"url": "http://a.test"}, "snapshot": True}]}, "an undo takes no"),
    ({"snapshot": {"ignore": ["a..b"]}}, "neither a key nor a path"),
    ({"snapshot": {"ignore": ["a[x]"]}}, "neither a key nor a path"),
    ({"snapshot": {"ingore": ["a"]}}, 'did you mean "ignore"'),
    ({"tasks": [{"name": "t", "steps": [{"sleep": "1ms", "snapshot": True}]}]}, "no body")])
def test_load_errors(suite, keys, words):
    result = suite.run(ORDER, **keys)
    assert result.status == 2 and words in result.stderr


def test_the_log_and_the_reports_have_the_verdict(suite):
    suite.run(ORDER, UPDATE)
    result = suite.run({**ORDER, "id": 8}, "--events", "log", "--json", "json", "--junit", "xml")
    assert suite.vero("report", "log").stdout == result.stdout
    for name in ("json", "xml"):
        assert "body.id changed from 7 to 8" in (suite.folder.parents[1] / name).read_text()


def test_saving_a_snapshot_checks_again_and_sends_nothing(suite):
    suite.run(ORDER, UPDATE)
    watching = Watching(suite.vero, suite.server, ())
    watching.settle()
    suite.file.write_text(suite.file.read_text().replace("2000", "1"))
    assert watching.settle() == []
    assert "body.total changed from 1 to 2000" in watching.stdout
    watching.end()


@pytest.mark.parametrize("flags, words, status", [
    (["--watch"], "1 passed", 0), ([], "t.snap; r runs the task again", 1)])
def test_a_key_writes_the_snapshot_and_sends_nothing(suite, explore, flags, words, status):
    suite.run({**ORDER, "token": "t0ken"}, UPDATE)
    suite.server.reply = Response(json={**ORDER, "token": "t0ken", "total": 2100})
    term = explore({"tasks": [{"name": "t", "steps": [suite.step()]}]}, *flags)
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("body.total changed from 2000")
    term.press("S", "U")
    term.wait_for(words)
    assert json.loads(suite.file.read_text())["body"] == {
        **ORDER, "token": "«secret»", "total": 2100}
    assert (term.quit(), len(suite.server.requests)) == (status, 2)
