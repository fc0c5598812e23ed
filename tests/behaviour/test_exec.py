"""exec steps: what a command gets and gives, and that none outlives its step or the run."""

import json
import re
import signal
from pathlib import Path

import pytest

from plans import plan, step, task
from runner import until

ALLOW = "--allow-exec"
# Leaves a child that ignores SIGTERM and a daemon, both holding the pipes, and notes all three ids.
FAMILY = ("trap '' TERM; sleep 600 & a=$!; setsid sh -c 'sleep 600 & echo $!' > daemon; "
          "echo $$ $a $(cat daemon) > ids.new; mv ids.new ids; ")
SERVER = "echo $$ >> servers; echo listening; touch up; "


def run(*words, check=None, background=False, **keys):
    command = {"run": list(words), **({"background": True} if background else {})}
    return {"exec": command, **({"assert": check} if check else {}), **keys}


def sh(script, **keys):
    return run("sh", "-c", script, **keys)


def wait_for_file(name):
    return {"waitFor": {**run("test", "-e", name), "until": ["exitCode == 0"], "interval": "10ms"}}


def alive(path):
    return [pid for pid in path.read_text().split() if Path("/proc", pid).exists()]


def test_a_command_gets_its_arguments_input_variables_and_folder(vero):
    vero.write("sub/here", "found")
    result = vero.run(r'''
        env: { odd: "a b; $(c) *" }
        tasks:
          - name: t
            steps:
              - exec: { run: [printf, "<%s>", "{{ env.odd }}", "", 007] }
                assert: ['stdout == "<" + env.odd + "><><007>"', stderr == ""]
              - exec:
                  run: [sh, -c, 'cat - here; echo "$A$B" >&2; exit 3']
                  stdin: "in\0"
                  env: { A: new }
                  dir: sub
                assert: [exitCode == 3, 'stdout == "in\u0000found"', 'stderr == "newkept\n"']
        ''', ALLOW, env={"A": "old", "B": "kept"})
    assert result.status == 0


def test_a_command_inherits_no_signal_state_descriptor_or_terminal(vero):
    assert vero.run(plan(task(
        "t", run("grep", "-cE", r"^Sig(Blk|Ign):\s0+$", "/proc/self/status",
                 check=['stdout == "2\\n"']),
        run("ls", "/proc/self/fd", check=['stdout == "0\\n1\\n2\\n3\\n"']),
        sh("read a b c d e session rest < /proc/$$/stat; test $session = $$"))), ALLOW).status == 0


def test_only_a_run_needs_the_flag_wherever_the_step_is(vero, tmp_path):
    touch = run("touch", "ran")
    for written in [plan(task("t", touch)),
                    {"flows": {"f": {"steps": [touch]}}, **plan(task("t", {"call": "f"}))},
                    plan(task("t", {"sleep": "1ms", "undo": [touch]}))]:
        result = vero.run(written)
        assert result.status == 2 and "pass --allow-exec" in result.stderr
        assert vero.check(written).status == 0
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("written, words", [
    ({"exec": {"run": "ls -l"}}, "write [sh, -c,"),
    (run(), "must be a list"),
    (run("echo", "a\0"), "holds a NUL"),
    ({"exec": {"run": ["ls"], "env": {"A=B": "c"}}}, "a variable's name"),
    (run("ls", background=True, repeat={"count": 2}), "starts once"),
    (run("ls", background=True, check=["exitCode == 0"]), "has not ended"),
    (run("ls", background=True, results={"a": "1"}, validFor="1m"), "a task of its own"),
    (run("ls", retry={"on": [503], "attempts": 2}), "no status to retry on"),
])
def test_load_errors(vero, written, words):
    result = vero.check(plan(task("t", written)))
    assert result.status == 2 and words in result.stderr


@pytest.mark.parametrize("written, state, words", [
    (sh("echo why >&2; exit 3", check=['stdout == ""']), "failed", "exitCode = 3"),
    (sh("kill -KILL $$", check=["exitCode != 1"]), "errored", "was killed by SIGKILL"),
    (run("no-such-program", check=["exitCode != 0"]), "errored", "not on PATH"),
    (run("no-such-program", background=True), "errored", "not on PATH"),
    ({"exec": {"run": ["ls"], "dir": "gone"}}, "errored", "cannot enter the dir"),
    (run("echo", '{{ "a\\u0000" }}'), "errored", "run[1] holds a NUL"),
    (sh("exit {{ repeat.index }}", repeat={"count": 3}), "failed", "responses  0 1 2"),
    (run("yes", timeout="200ms"), "errored", "deadline exceeded"),
    (sh("echo; yes | head -c 2000000 >&2", maxBody="1MiB", check=['stderr != ""']), "errored",
     "cut at the 1 MiB cap"),
])
def test_what_does_not_pass(vero, written, state, words):
    result = vero.run(plan(task("t", written)), ALLOW)
    assert result.states == {"t": state} and words in result.stdout


def test_output_past_the_cap_is_dropped_and_unread_input_blocks_nothing(vero):
    flood = sh("yes | head -c 3000000", maxBody="1MiB",
               check=["truncated", "len(stdout) == 1048576"])
    flood["exec"]["stdin"] = "x" * 500_000
    assert vero.run(plan(task("t", flood)), ALLOW).status == 0


def test_retry_repeat_and_undo(vero, tmp_path):
    third = sh("cat >> tries; test $(wc -l < tries) = 3",
               retry={"on": ["5xx"], "attempts": 3, "delay": "1ms"}, undo=[run("touch", "undone")])
    third["exec"]["stdin"] = "line\n"
    echo = run("echo", "{{ repeat.index }}", repeat={"count": 5, "mode": "parallel"},
               check=['responses where (it.stdout == "3\\n") count 1'])
    assert vero.run(plan(task("a", third), task("b", echo)), ALLOW).status == 0
    assert (tmp_path / "undone").exists()


def test_secrets_and_escapes_reach_no_output(vero, tmp_path):
    result = vero.run(r'''
        env: { key: { secretRef: KEY } }
        tasks:
          - name: t
            steps:
              - exec:
                  run: [sh, -c, 'printf "%s\n" "$@" "$DB_PASSWORD"; printf "\033[2J"; false',
                        sh, "a {{ env.key }}", --password, hunter2-flag, --token=hunter2-equals,
                        "Authorization: Bearer hunter2-header", "pg://u:hunter2-url@db/x"]
                  env: { DB_PASSWORD: hunter2 in env }
        ''', ALLOW, "--events", "log", "--junit", "junit", "--json", "json",
                      env={"KEY": "it's \"hunter2\""})
    assert result.states == {"t": "failed"} and r"\x1b[2J" in result.stdout
    files = [(tmp_path / name).read_text() for name in ("log", "junit", "json")]
    for text in [result.stdout, *files]:
        assert "hunter2" not in text and "\x1b" not in text


@pytest.mark.parametrize("ending, keys, state", [
    ("exit 0", {}, "passed"), ("wait", {"timeout": "1s"}, "errored"),
    ("wait", {"background": True}, "passed")])
def test_no_process_outlives_its_command_a_timeout_or_the_run(vero, tmp_path, ending, keys, state):
    result = vero.run(plan(task("t", sh(FAMILY + ending, **keys), wait_for_file("ids"))), ALLOW)
    assert result.states == {"t": state}
    assert len((tmp_path / "ids").read_text().split()) == 3 and not alive(tmp_path / "ids")


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_a_killed_vero(vero, tmp_path, number, background):
    written = plan(task("t", sh(FAMILY + "wait", background=background), {"sleep": "10m"}))
    running = vero.start("run", vero.write("plan.yaml", written), ALLOW)
    until((tmp_path / "ids").exists)
    running.signal_until_it_ends(number)
    until(lambda: not alive(tmp_path / "ids"))


def test_a_server_outlasts_the_clean_ups_and_is_shown_beside_a_failure(vero, tmp_path, server):
    result = vero.run(plan(
        task("server", sh("trap 'touch stopped; exit' TERM; seq 100000; " + SERVER
                          + "sleep 600 & wait", background=True), wait_for_file("up")),
        task("check", step("/a", "status == 500"), needs=["server"]),
        task("clean", sh("kill -0 $(cat servers)"), needs=["check"], always=True)),
        ALLOW, "--events", "log", url=server.url)
    assert result.states == {"server": "passed", "check": "failed", "clean": "passed"}
    assert re.search(r"in the background(.|\n)*< 100000\n +< listening\n", result.stdout)
    assert vero("report", "log").masked == result.masked
    assert (tmp_path / "stopped").exists()


def test_a_server_that_dies_ends_the_wait_for_it(vero):
    result = vero.run(plan(task("server", sh("echo port in use; exit 3", background=True),
                                {"sleep": "10m"})), ALLOW)
    assert result.states == {"server": "errored"}
    assert "exited with code 3" in result.stdout and "< port in use" in result.stdout


def test_a_server_that_dies_after_its_task_has_passed_fails_the_run(vero, tmp_path):
    script = SERVER + "until test -e die; do sleep 0.01; done; echo bye"
    result = vero.run(plan(
        task("server", run("true"), sh(script, background=True)),
        task("killer", run("touch", "die"),
             sh("until grep -q 'mus[t] stay' log; do sleep 0.01; done"), needs=["server"])),
        ALLOW, "--events", "log", "--json", "json")
    assert result.status == 1 and result.states == {"server": "errored", "killer": "passed"}
    assert "exited with code 0 before the run ended" in result.stdout and "< bye" in result.stdout
    assert vero("report", "log").status == 1
    tasks = json.loads((tmp_path / "json").read_text())["tasks"]
    assert [it["state"] for it in tasks] == ["errored", "passed"]


def test_the_explorer_shows_a_server_live_and_replaces_it_on_a_rerun(explore, tmp_path):
    script = ("mkdir port || exit; trap 'sleep 0.2; rmdir port; exit' TERM; " + SERVER
              + "until test -e more; do sleep 0.01; done; expr 4200 + $(wc -l < servers); "
              "until test -e die; do sleep 0.01; done")
    term = explore(plan(task("server", sh(script, background=True))), ALLOW, size=(120, 36))
    term.wait_for("1 passed")
    term.press("2")
    term.wait_for("still arriving")
    (tmp_path / "more").touch()
    term.wait_for("4201")
    term.press("r")
    term.wait_for("4202")
    assert len(alive(tmp_path / "servers")) == 1
    (tmp_path / "die").touch()
    term.wait_for("errored", "exited with code 0")
    assert term.quit() == 1
