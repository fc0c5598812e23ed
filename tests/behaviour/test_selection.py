"""tags, --only, --tag, --skip-tag, --failed and check --graph."""

import subprocess
from xml.etree import ElementTree

import pytest

from plans import plan, step, task
from runner import block
from scripted import Response

SHOP = plan(
    task("login", step("/login", results={"token": "status"})),
    task("list-orders", needs="login", tags=["smoke", "orders"]),
    task("create-order", step("/create-order?t={{ tasks.login.results.token }}"), tags="orders"),
    task("cancel-order", needs="create-order", holds="stock", tags=["orders", "slow"]),
    task("health", tags="smoke"))


@pytest.mark.parametrize("flags, ran", [
    ("--only health", "health"),
    ("--only cancel-order", "cancel-order create-order login"),
    ("--only c*-order", "cancel-order create-order login"),
    ("--only health --only login", "health login"),
    ("--only plan/h*", "health"),
    ("--tag smoke", "health list-orders login"),
    ("--tag smoke --tag slow", "cancel-order create-order health list-orders login"),
    ("--skip-tag orders", "health login"),
    ("--tag orders --skip-tag slow", "create-order list-orders login"),
    ("--skip-tag smoke,slow", "create-order login"),
    ("--tag smoke,slow", "cancel-order create-order health list-orders login"),
    ("--tag smoke --only l*", "list-orders login"),
    ("--tag slow --only *order --skip-tag smoke", "cancel-order create-order login"),
])
def test_selected_tasks_run_with_all_that_they_need(vero, server, flags, ran):
    result = vero.run(SHOP, *flags.split(), url=server.url)
    assert (result.status, result.stderr) == (0, "")
    assert sorted(result.states) == ran.split()
    assert sorted(request.path[1:] for request in server.requests) == ran.split()


def test_results_still_come_from_the_right_task(vero, server):
    server.reply = lambda request: Response(json={"path": request.path[1:]})
    captures = [task(name, step(f"/{name}", results={"path": "body.path"})) for name in "abc"]
    vero.run(plan(*captures, task("d", step("/d-{{ tasks.c.results.path }}"))), "--only", "d",
             url=server.url)
    assert server.targets == ["/c", "/d-c"]


def test_a_skipped_tag_never_runs_and_its_dependants_are_skipped(vero, server):
    seed = task("seed", step("/{{ env.key }}"), tags="slow", needs="prepare")
    suite = {"env": {"key": {"secretRef": "UNSET_KEY"}}} | plan(
        task("prepare"), seed, task("read", needs="seed"), task("more", needs="read"))
    result = vero.run(suite, "--skip-tag", "slow", "--events", "run.jsonl", url=server.url)
    assert (result.status, server.targets) == (0, ["/prepare"])
    assert [line.split(None, 1) for line in result.lines("SKIP")] == [
        [name, "--skip-tag leaves out seed"] for name in ("seed", "read", "more")]
    assert vero("report", "run.jsonl").stdout == result.stdout


def test_the_rows_of_a_skipped_tag_never_run(vero, server):
    result = vero.run(plan(task("seed", tags="slow", each=[1, 2]), task("read", needs="seed"),
                           task("other")), "--skip-tag", "slow", url=server.url)
    assert (result.status, result.states["read"], server.targets) == (0, "skipped", ["/other"])


@pytest.mark.parametrize("word", ["slwo", "smoke,slwo"])
def test_a_skipped_tag_that_no_task_has_is_a_usage_error(vero, server, word):
    result = vero.run(SHOP, "--skip-tag", word, url=server.url)
    assert (result.status, server.requests) == (2, [])
    assert result.stderr == 'vero: --skip-tag slwo: no task has this tag; did you mean "slow"?\n'


def test_selecting_nothing_is_a_usage_error(vero, server):
    result = vero.run(SHOP, "--tag", "slow", "--only", "health", url=server.url)
    assert (result.status, result.stdout, server.requests) == (2, "", [])
    assert result.stderr == "vero: no task is selected; nothing ran\n"


@pytest.mark.parametrize("flags, words", [
    ("--only health --only logni", '--only logni: no task has such a name; did you mean "login"?'),
    ("--tag smoke,slwo", '--tag slwo: no task has this tag; did you mean "slow"?'),
])
def test_a_word_that_fits_no_task_is_a_usage_error(vero, server, flags, words):
    result = vero.run(SHOP, *flags.split(), url=server.url)
    assert (result.status, server.requests, result.stderr) == (2, [], f"vero: {words}\n")


def test_tags_on_one_line_are_not_taken_for_one_tag(vero):
    result = vero.check(plan(task("a", tags="smoke, slow")), url="http://127.0.0.1")
    assert result.status == 2
    assert "tasks.a.tags: a tag is one word; write several as a list" in result.stderr


def test_the_graph_in_mermaid(vero):
    result = vero.check(SHOP, "--graph", "mermaid", "--tag", "slow", url="http://127.0.0.1")
    assert result.stdout == block("""
        flowchart LR
          t0["login"]
          t1["create-order"]
          t2["cancel-order<br>holds stock"]
          t0 -->|"token"| t1
          t1 --> t2
        """)


def test_graphviz_draws_any_name_as_it_is(vero):
    hold = r'a"b \N &amp; <i> é'
    result = vero.check(plan(task("node", holds=hold), task("edge", needs="node")),
                        "--graph", "dot", url="http://127.0.0.1")
    drawing = subprocess.run(["dot", "-Tsvg"], input=result.stdout.encode(), check=True,
                             capture_output=True).stdout
    tree = ElementTree.fromstring(drawing)
    assert [text.text for text in tree.findall(".//{*}text")] == ["node", f"holds {hold}", "edge"]
    assert "t0->t1" in [title.text for title in tree.findall(".//{*}title")]
