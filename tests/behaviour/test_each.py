"""`each`: one task for each row, and one for all of them to the rest of the plan."""

import json
from xml.etree import ElementTree

import pytest

from plans import plan, step, task
from runner import block
from scripted import Response

IDS = [{"id": "a"}, {"id": "b"}, {"id": "c"}]


def make(rows=IDS, **keys):
    return task("make", step("/make/{{ row.id }}", results={"id": "body.id"}), each=rows, **keys)


def reader(name, **keys):
    http = {"method": "POST", "url": f"$url/{name}", "json": "{{ tasks.make.results.id }}"}
    return task(name, {"http": http, "assert": "status == 200"}, **keys)


@pytest.fixture
def api(server):
    """Answers with the last part of the path as an id, or with a 500 if that is `bad`."""
    def reply(request):
        last = request.path.rpartition("/")[2]
        return Response(500, json={}) if last == "bad" else Response(json={"id": f"id-of-{last}"})
    server.reply = reply
    return server


def paths(server):
    return sorted(request.path for request in server.requests)


def body_of(server, path):
    return json.loads(next(request.body for request in server.requests if request.path == path))


def test_each_row_is_a_task_and_a_result_is_a_list_in_row_order(vero, api):
    result = vero.run(plan(reader("after"), make()), url=api.url)
    assert result.states == dict.fromkeys(["make[1]", "make[2]", "make[3]", "after"], "passed")
    assert result.summary == "4 tasks: 4 passed, 0 failed, 0 errored, 0 skipped; 4 requests"
    assert body_of(api, "/after") == ["id-of-a", "id-of-b", "id-of-c"]
    assert result.status == 0
    assert vero("check", "plan.yaml").stdout == "plan.yaml: ok, 4 tasks\n"


def test_a_row_that_fails_skips_dependants_but_not_the_clean_up(vero, api):
    rows = [{"id": "a"}, {"id": "bad"}, {"id": "c"}]
    result = vero.run(plan(make(rows), reader("after"), reader("sweep", always=True)), url=api.url)
    assert result.summary == "5 tasks: 3 passed, 1 failed, 0 errored, 1 skipped; 4 requests"
    assert result.lines("SKIP")[0].split() == ["after", "needs", "make"]
    assert body_of(api, "/sweep") == ["id-of-a", "id-of-c"]
    assert result.status == 1


def test_a_failure_shows_where_its_row_is_and_what_was_read_of_it(vero, api):
    vero.write("data/cases.csv", b"id,expected\na,id-of-a\n\nb,another\n")
    checked = task("get", step("/{{ row.id }}", "body.id == row.expected"),
                   each={"file": "data/cases.csv"})
    result = vero.run(plan(checked), url=api.url)
    assert result.states == {"get[1]": "passed", "get[2]": "failed"}
    assert result.lines("row") == ["data/cases.csv:4"]
    assert '"another"' in result.stdout


def test_rows_keep_their_types_and_may_hold_templates(vero, api):
    result = vero.run("""
        env: { size: 3 }
        tasks:
          - name: send
            each:
              - n: 1.50
                zip: 007
                tags: [x, "{{ env.size }}"]
                user: "u-{{ tasks.login.results.id }}"
              - plain
            steps:
              - http: { method: POST, url: $url/send, json: "{{ row }}" }
                assert: [status == 200]
          - name: login
            steps:
              - { http: { url: $url/login }, assert: [status == 200], results: { id: body.id } }
        """, "--jobs", 1, url=api.url)
    assert result.status == 0
    assert [request.body for request in api.requests[1:]] == [
        b'{"n":1.50,"zip":"007","tags":["x",3],"user":"u-id-of-login"}', b'"plain"']


def test_a_template_of_a_row_has_one_value_however_often_it_is_read(vero, api):
    twice = step("/{{ row.id }}", 'body.id == "id-of-" + row.id')
    result = vero.run(plan(task("t", twice, twice, each=[{"id": "{{ uuid() }}"}] * 2)), url=api.url)
    assert result.status == 0
    assert len(set(paths(api))) == 2


def test_a_row_that_cannot_be_rendered_errors_alone(vero, api):
    rows = [{"id": "a"}, {"id": "{{ env.user.nope }}"}]
    result = vero.run({"env": {"user": {"name": "x"}}} | plan(make(rows)), url=api.url)
    assert result.states == {"make[1]": "passed", "make[2]": "errored"}
    assert "env.user.nope is absent" in result.stdout


@pytest.mark.parametrize("condition, sent", [
    ('row.id != "b"', ["/make/a", "/make/c", "/sweep"]), ('row.id == "z"', [])])
def test_when_is_decided_for_each_row(vero, api, condition, sent):
    result = vero.run(plan(task("first"), make(when=condition), task("after", needs=["make"]),
                           task("sweep", needs=["make"], always=True)), url=api.url)
    assert paths(api) == ["/first", *sent]
    assert result.status == 0


def test_a_value_that_reaches_a_credential_is_a_secret(vero, server):
    server.reply = Response(500, json={"seen": ["password-of-ann", "from-the-env", "public-name"]})
    vero.write("users.csv", b"user,pass\npublic-name,password-of-ann\n")

    def login(name, rows):
        auth = {"basic": {"user": "{{ row.user }}", "password": "{{ row.pass }}"}}
        return task(name, {"http": {"url": "$url/", "auth": auth}, "assert": "status == 200"},
                    each=rows)
    inline = [{"user": "{{ env.user }}", "pass": "{{ env.key }}"}]
    result = vero.run({"env": {"key": "from-the-env", "user": "public-name"}} |
                      plan(login("a", {"file": "users.csv"}), login("b", inline)),
                      "--events", "log", url=server.url)
    for output in result.stdout, (vero.folder / "log").read_text():
        assert "«secret pass»" in output and "«secret key»" in output and "public-name" in output
        assert "password-of-ann" not in output and "from-the-env" not in output


@pytest.mark.parametrize("flags, sent", [
    ("--only make", ["a", "b", "c"]), ("--only plan/make", ["a", "b", "c"]),
    ("--only make[2]", ["b"]), ("--tag rows", ["a", "b", "c"])])
def test_a_selection_takes_rows_by_their_name_or_their_tasks(vero, api, flags, sent):
    result = vero.run(plan(task("other"), make(tags=["rows"]), reader("sweep", always=True)),
                      *flags.split(), url=api.url)
    assert paths(api) == [*(f"/make/{name}" for name in sent), "/sweep"]
    assert body_of(api, "/sweep") == [f"id-of-{name}" for name in sent]
    assert result.status == 0


def test_failed_takes_only_the_rows_that_did_not_pass(vero, api):
    vero.run(plan(task("other"), make([{"id": "a"}, {"id": "bad"}])), "--events", "log",
             url=api.url)
    assert vero("run", "plan.yaml", "--failed", "log").states == {"make[2]": "failed"}


def test_reports_and_logs_count_the_rows_alone(vero, api):
    run = vero.run(plan(make([{"id": "a"}, {"id": "bad"}]), reader("after")), "--events", "log",
                   "--junit", "out.xml", "--json", "out.json", url=api.url)
    names = ["make[1]", "make[2]", "after"]
    suites = ElementTree.parse(vero.folder / "out.xml").getroot()
    assert [case.get("name") for case in suites.iter("testcase")] == names
    assert (suites.get("tests"), suites.get("skipped")) == ("3", "1")
    report = json.loads((vero.folder / "out.json").read_text())
    assert [each["name"] for each in report["tasks"]] == names
    assert (report["summary"]["tasks"], report["tasks"][1]["rowFile"]) == (3, "plan.yaml")
    assert vero("report", "log").stdout == run.stdout


def test_a_log_whose_join_lacks_its_rows_is_refused(vero, api):
    vero.run(plan(make()), "--events", "log", url=api.url)
    log = vero.folder / "log"
    log.write_text(log.read_text().replace('"row_line"', '"other"', 1))
    assert vero("report", "log").status == 2


def run_shards(vero, api, *tasks):
    vero.write("plan.yaml", plan(*tasks), url=api.url)
    return [vero("run", "plan.yaml", "--shard", f"{part}/3", "--events", f"{part}.log").states
            for part in (1, 2, 3)]


def test_rows_spread_over_shards_and_merge_again(vero, api):
    rows = [{"id": number} for number in range(9)]
    shards = run_shards(vero, api, task("login"), make(rows, needs=["login"]))
    assert [len(states) for states in shards] == [4, 4, 4]
    merged = vero("report", "1.log", "2.log", "3.log")
    assert sorted(merged.states) == ["login", *(f"make[{row}]" for row in range(1, 10))]
    assert merged.status == 0


def test_rows_stay_with_a_task_that_needs_them_all(vero, api):
    assert sorted(map(len, run_shards(vero, api, make(), reader("after")))) == [0, 0, 4]


def test_shards_that_had_other_rows_do_not_merge(vero, api):
    for part, last in (1, b"b"), (2, b"c"):
        vero.write("ids.csv", b"id\na\n" + last)
        vero.run(plan(make({"file": "ids.csv"})), "--shard", f"{part}/2", "--events",
                 f"{part}.log", url=api.url)
    assert "different plans" in vero("report", "1.log", "2.log").stderr


def test_a_diagram_has_one_node_for_the_rows(vero):
    result = vero.check(plan(task("login"), make(needs=["login"]), reader("after")),
                        "--graph", "mermaid", url="http://127.0.0.1")
    assert result.stdout == block("""
        flowchart LR
          t0["login"]
          t1["make<br>3 rows"]
          t5["after"]
          t0 --> t1
          t1 -->|"id"| t5
        """)


@pytest.mark.parametrize("tasks, words", [
    ([make([])], "tasks.make.each: there are no rows"),
    ([make("cases.csv")], "must be a list of rows, or a map such as { file: cases.csv }"),
    ([make([{"idd": 1}])], 'have no column "id"; there is idd'),
    ([make([{"id": "{{ row.id }}"}])], "a row can read only env, run and tasks, not row"),
    ([make([{"id": "{{ tasks.make.results.id }}"}])], "a task cannot read itself"),
    ([make([{"id": {"secretRef": "X"}}])], "secretRef belongs in env"),
    ([task("t", step("/{{ row.id }}"))], "row exists only in a task that has each"),
    ([make(cookies=True), task("t", cookies={"from": "make"})], "a jar for each of its rows"),
])
def test_a_fault_is_one_load_error(vero, tasks, words):
    result = vero.check(plan(*tasks), url="http://127.0.0.1")
    assert words in result.stderr and ": 1 load error" in result.stderr
    assert result.status == 2
