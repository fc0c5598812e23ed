"""What a report must not let a reader believe, or see."""

import base64
import json
import signal
from pathlib import Path

import pytest

from plans import plan, step, task
from reports import FLAGS, NAMES, endings, read_har, read_json, read_junit
from scripted import STALL, Response


@pytest.mark.parametrize("other_runs, status", [(True, 0), (False, 1)])
def test_only_the_merged_report_judges_that_all_was_skipped(vero, server, other_runs, status):
    both = plan(task("a", when=False), task("b", when=other_runs))
    for part in 1, 2:
        result = vero.run(both, "--shard", f"{part}/2", "--events", f"{part}.jsonl", *FLAGS,
                          url=server.url)
        assert (result.status, len(read_junit(vero))) == (0, 1)
    assert vero("report", "1.jsonl", "2.jsonl").status == status


def test_a_killed_run_leaves_no_earlier_report(vero, server):
    assert vero.run(plan(task("a")), *FLAGS, url=server.url).status == 0
    server.reply = STALL
    running = vero.start("run", "plan.yaml", *FLAGS)
    server.wait_for(2)
    running.signal(signal.SIGKILL)
    running.wait()
    assert [path.name for path in vero.folder.iterdir()] == ["plan.yaml"]


def test_a_log_that_cannot_be_read_leaves_no_earlier_report(vero, server):
    assert vero.run(plan(task("a")), *FLAGS, url=server.url).status == 0
    assert vero("report", vero.write("log", b""), *FLAGS).status != 0
    assert not any((vero.folder / name).exists() for name in NAMES)


def test_a_report_does_not_replace_a_log(vero, server):
    for part in 1, 2:
        vero.run(plan(task("a")), "--shard", f"{part}/2", "--events", part, url=server.url)
    result = vero("report", "--json", 1, 2)
    assert result.status == 2 and "--json 1: it holds something that this" in result.stderr
    assert vero("report", 1, 2).status == 0


@pytest.mark.parametrize("secret", ["opensesame-4711", 'open"ses<ame & é\\4711', 904711123456])
def test_a_secret_is_hidden_in_what_came_before_its_capture(vero, server, secret):
    raw = str(secret).encode()
    server.reply = {
        "/json": Response(json={"x": secret, "in": [{"y": secret}]}, headers={"X-Echo": secret}),
        "/binary": Response(body=b"\x80\x81\x82" + raw), "/next": Response(),
        "/login": Response(json={"x": secret})}
    early = task("early", step("/binary"), step("/json", results={"x": "body.x"}),
                 step("/next?q={{ results.x }}"), step("/json", "body.x == nil", "body == nil"),
                 holds=["turn"])
    login = task("login", step("/login", results={"key": {"secret": "body.x"}}), holds=["turn"])
    assert vero.run(plan(early, login), *FLAGS, url=server.url).status == 1
    assert server.targets[-1] == "/login"
    binary, echoed, *_ = (entry["response"]["content"] for entry in read_har(vero)["entries"])
    assert base64.b64decode(binary["text"]) == b"\x80\x81\x82" + "«secret key»".encode()
    assert "«secret key»" in echoed["text"]
    verdict = read_json(vero)["tasks"][0]["steps"][-1]["verdicts"][0]
    assert verdict["explanation"][0]["values"] == ["«secret key»"]
    assert "«secret key»" in read_junit(vero)["plan", "early"].result[0].message
    for name in NAMES:
        text = (vero.folder / name).read_text()
        assert "sesame" not in text and "open" not in text and "904711123456" not in text


def test_a_late_secret_spares_the_words_of_a_report(vero, server):
    server.reply = Response(json={"x": "passed"})
    login = task("login", step("/login", results={"key": {"secret": "body.x"}}), needs=["early"])
    vero.run(plan(task("early"), login), *FLAGS, url=server.url)
    assert read_json(vero)["tasks"][0]["steps"][0]["state"] == "passed"


def test_a_when_that_errors_is_no_step(explore, vero, server):
    term = explore(plan(task("a", when="1 + 1 == '2'")), *FLAGS, url=server.url)
    term.wait_for("1 errored", "when: ", "not run")
    assert term.quit() == 1
    assert "ERROR a › when" in term.transcript
    assert [(it["number"], it["name"]) for it in read_json(vero)["tasks"][0]["steps"]] == [
        (0, "when")]


def test_a_pass_on_assertions_that_have_changed_says_so(explore, vero, server):
    term = explore(plan(task("a"), task("b")), *FLAGS, "--events", "log", url=server.url)
    term.wait_for("2 passed")
    vero.write("plan.yaml", plan(task("a"), task("b", step("/b", "status == 201"))), url=server.url)
    term.press("r")
    server.wait_for(3)
    term.wait_for("plan changed since", "2 passed")
    term.quit()
    words = "the plan has changed this task since it ran"
    assert f"stale    b ({words})" in term.transcript
    assert [case.system_out for case in read_junit(vero).values()] == [None, words]
    assert f"stale    b ({words})" in vero("report", "log", *FLAGS).stdout
    assert endings(read_junit(vero)) == {"a": [], "b": []}
    assert [case.system_out for case in read_junit(vero).values()] == [None, words]


def test_reruns_do_not_fill_the_temporary_file(explore, vero, server):
    size = 2 << 20
    server.reply = lambda request: Response(body="x " * (size // 2 if "big" in request.path else 2))
    term = explore(plan(task("big"), task("small")), "--har", "r.har", "--events", "log",
                   url=server.url, env={"TMPDIR": vero.folder})
    for runs in range(1, 9):
        term.until(lambda: (vero.folder / "log").exists()
                   and (vero.folder / "log").read_text().count('"type":"summary"') == runs)
        if runs < 8:
            term.press("r")
    held = [path.stat().st_size for path in Path(f"/proc/{term.pid}/fd").iterdir()
            if str(path.readlink()).startswith(f"{vero.folder}/vero-")]
    assert sum(held) < 3 * size
    assert term.quit() == 0
    entries = json.loads((vero.folder / "r.har").read_text())["log"]["entries"]
    assert [len(entry["response"]["content"]["text"]) for entry in entries] == [4, size]


def test_the_prompt_reads_the_items_of_a_repeat(explore, terminal, vero, server):
    def over(status):
        return plan(task("a", step("/{{ repeat.item }}", f"responses all (it.status == {status})",
                                   repeat={"over": "['ab', 'cd']"})))

    def ask(term, wanted):
        term.press(":", "C-u")
        term.type("responses any (it.item == 'cd')")
        term.wait_for(wanted)
        term.press("Escape")
    term = explore(over(201), "--watch", "--events", "log", url=server.url)
    term.wait_for("1 failed")
    ask(term, "= true")
    vero.write("plan.yaml", over(200), url=server.url)
    term.wait_for("1 passed", without=["= true"])
    ask(term, "= true")
    assert (term.quit(), len(server.requests)) == (0, 2)
    opened = terminal("open", "log")
    opened.wait_for("1 passed")
    ask(opened, "a log does not hold the items")


def test_old_exchanges_are_not_judged_by_newer_results(explore, vero, server):
    def orders(comparison):
        return plan(task("make", step("/make", results={"id": "body.id"})),
                    task("read", step("/read/{{ tasks.make.results.id }}", comparison)))
    made = iter(range(1, 9))
    server.reply = lambda request: Response(
        json={"id": next(made) if request.path == "/make" else int(request.path[-1])})
    term = explore(orders("status == 200"), "--watch", url=server.url)
    term.wait_for("2 passed")
    term.press("r")
    server.wait_for(3)
    term.wait_for("2 passed")
    vero.write("plan.yaml", orders("body.id != tasks.make.results.id"), url=server.url)
    term.wait_for("1 failed")
    assert server.targets == ["/make", "/read/1", "/make", "/read/2"]


@pytest.mark.parametrize("rows, names", [(([1], None), ["a", "b"]), ((None, [1]), ["a", "b[1]"])])
def test_a_task_that_gains_or_loses_rows_is_a_new_one(explore, vero, server, rows, names):
    before, after = (plan(task("a"), task("b", **{"each": it} if it else {})) for it in rows)
    term = explore(before, "--events", "log", *FLAGS, url=server.url)
    term.wait_for("2 passed")
    vero.write("plan.yaml", after, url=server.url)
    term.press("r")
    term.wait_for("1 not run", "1 passed")
    term.press("G", "Enter", "3")
    assert term.quit() == 0
    live = read_json(vero)
    assert [(it["name"], it["state"]) for it in live["tasks"]] == list(
        zip(names, ["passed", "skipped"]))
    assert len(read_har(vero)["entries"]) == 1
    assert (vero("report", "log", *FLAGS).status, read_json(vero)) == (0, live)


def test_the_timeline_forgets_runs_that_are_gone(explore, vero, server):
    term = explore(plan(task("a"), task("b", needs=["a"]), task("c", needs=["b"])), "--watch",
                   url=server.url)
    term.press("3")
    term.wait_for("3 passed", "because of 3 tasks")
    vero.write("plan.yaml", plan(task("b", when=False), task("a")), url=server.url)
    term.wait_for("1 skipped", "because of 1 task (", "): a, ")
    assert term.quit() == 0
