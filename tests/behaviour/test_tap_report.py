"""--tap, as two readers take it: Perl's TAP::Parser and Python's tap.py."""

import json
import signal
import subprocess

import pytest
from tap.parser import Parser

import logs
from plans import plan, step, task
from scripted import STALL, Response

PERL_READER = r"""
    use TAP::Parser; use JSON::PP;
    my $parser = TAP::Parser->new({tap => do { local $/; <STDIN> }});
    my @tests;
    while (my $line = $parser->next) {
        push @tests, {ok => $line->is_ok + 0, name => $line->description,
                      directive => $line->directive, reason => $line->explanation}
            if $line->is_test;
        $tests[-1]{yaml} = $line->data if $line->is_yaml;
        die $line->raw if $line->is_unknown;
    }
    print JSON::PP->new->latin1->encode({tests => \@tests, errors => [$parser->parse_errors]});
    """


def read_tap(vero):
    """The tests as Perl has them, once Python is seen to agree."""
    data = (vero.folder / "r.tap").read_bytes()
    read = json.loads(subprocess.check_output(["perl", "-e", PERL_READER], input=data))
    assert read["errors"] == []
    lines = list(Parser().parse_file(str(vero.folder / "r.tap")))
    assert "unknown" not in {line.category for line in lines}
    others = [line for line in lines if line.category == "test"]
    for test, other in zip(read["tests"], others, strict=True):
        assert (other.ok, other.skip) == (test["ok"], test["directive"] == "SKIP")
        assert not other.todo
        for key in "message", "output":
            assert (test.get("yaml", {}).get(key, "").removesuffix("\n")
                    == (other.yaml_block or {}).get(key, ""))
    return read["tests"]


def prove(vero):
    return subprocess.run(["prove", "--exec", "cat", "r.tap"], cwd=vero.folder,
                          capture_output=True).returncode


def test_each_task_is_a_test_and_a_failure_has_its_block(vero, server):
    server.reply = {"/ping": Response(), "/order": Response(503, "sold out\n...\n---\nok 9")}
    result = vero.run(plan(task("ping"), task("order"), task("pay", needs=["order"])),
                      "--tap", "r.tap", url=server.url)
    ping, order, pay = read_tap(vero)
    assert ping == {"ok": 1, "name": "- ping", "directive": "", "reason": ""}
    assert pay == {"ok": 1, "name": "- pay", "directive": "SKIP", "reason": "needs order"}
    facts = order["yaml"]
    assert (order["ok"], facts["state"], facts["file"]) == (0, "failed", "plan.yaml")
    assert facts["message"] == "status == 200: status = 503"
    assert "    < sold out\n" in facts["output"] and facts["output"] in result.stdout
    assert prove(vero) == 1


def test_a_run_that_passes_passes_and_counts_rows_but_not_their_join(vero, server):
    result = vero.run(plan(task("a", each=[{"n": 1}, {"n": 2}])), "--tap", "-", url=server.url)
    assert result.stdout.splitlines()[2:] == ["1..2", "ok 1 - a[1]", "ok 2 - a[2]"]
    vero.write("r.tap", result.stdout.encode())
    assert prove(vero) == 0


@pytest.mark.parametrize("name, written", [
    ("issue #7", r"issue \#7"),
    ("a # TODO later", r"a \x23 TODO later"),
    ("a\\#skip", r"a\\\x23skip"),
    ("a\nok 2 - b\r\nBail out!", r"a\\nok 2 - b\\r\\nBail out!"),
    ("ends in \\", r"ends in \\"),
    ("é\u2028\x1b", r"é\\u2028\\x1b"),
])
def test_no_name_makes_a_failure_pass_or_adds_a_line(vero, server, name, written):
    vero.run(plan(task("a", step("/", "status == 201")), task("b", needs=["a"])),
             "--events", "run.jsonl", url=server.url)
    lines = logs.read(vero)
    lines[0]["tasks"][0]["name"] = name
    assert vero("report", logs.write(vero, lines), "--tap", "r.tap").status == 1
    failed, skipped = read_tap(vero)
    assert (failed["ok"], failed["name"], failed["directive"]) == (0, f"- {written}", "")
    assert skipped["reason"].startswith("needs ")
    assert prove(vero) == 1


def test_any_text_of_a_server_is_yaml_and_no_secret_is(vero, server):
    server.reply = Response(json={"a": 'say "hi" \\ #'}, headers={"X-Odd": "\uffff\u2028\x85"})
    vero.run(plan(task("a", step("/", "body.a == 'x'"))), "--tap", "r.tap", url=server.url)
    assert read_tap(vero)[0]["yaml"]["message"].endswith(r'body.a = "say \"hi\" \\ #"')
    logs.record(vero, server, "--tap", "r.tap")
    assert len(read_tap(vero)) == 12
    text = (vero.folder / "r.tap").read_text()
    assert "«secret token»" in text and logs.TOKEN not in text


def test_an_interrupted_run_is_no_pass(vero, server):
    server.reply = {"/a": Response(), "/b": STALL}
    tasks = plan(task("a"), task("b", needs=["a"]), task("c", needs=["b"]))
    running = vero.start("run", vero.write("plan.yaml", tasks, url=server.url), "--tap", "r.tap")
    server.wait_for(2)
    running.signal(signal.SIGINT)
    assert running.wait().status == 130
    assert [(test["ok"], test.get("yaml", {}).get("state")) for test in read_tap(vero)] == [
        (1, None), (0, "cancelled"), (1, None)]
    assert prove(vero) == 1


@pytest.mark.parametrize("ending, state", [([], "unfinished"), ([{"signal": 2}], "interrupted")])
def test_a_run_that_broke_off_after_its_last_pass_gains_a_test_that_fails(vero, server, ending,
                                                                          state):
    vero.run(plan(task("a")), "--events", "run.jsonl", url=server.url)
    *lines, summary = logs.read(vero)
    vero("report", logs.write(vero, lines + [summary | it for it in ending]), "--tap", "r.tap")
    passed, run = read_tap(vero)
    assert (passed["ok"], run["ok"], run["name"]) == (1, 0, "- (vero) run")
    assert run["yaml"]["state"] == state
    assert prove(vero) == 1


def test_a_run_of_only_skips_is_no_pass(vero, server):
    assert vero.run(plan(task("a", when="1 == 2")), "--tap", "r.tap", url=server.url).status == 1
    assert read_tap(vero)[-1]["yaml"]["message"] == "no task passed"
