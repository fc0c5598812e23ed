"""What holds on every screen of the explorer: help, quitting, other programs, themes, signals."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from plans import plan, step, task
from runner import block, mask
from scripted import PATIENCE, STALL, Response
from terminal import ASCII

PLAN = """
    tasks:
      - name: login
        steps:
          - http: { url: "$url/login", headers: { Authorization: Bearer the-real-token } }
            assert: [status == 200]
      - name: check
        needs: [login]
        steps:
          - http: { url: "$url/order" }
            assert:
              - status == 200
              - body.total == 2000
    """
THEMES = sorted(path.stem for path in (Path(__file__).parents[2] / "themes").glob("*.yaml"))
COLOR = re.compile(r"\033\[(?:\d+;)*(?:[349][0-8]|10[0-7])[;m]")
ALTERNATE_SCREEN = b"\033[?1049h"


@pytest.fixture
def shop(server):
    server.reply = {"/login": Response(), "/order": Response(json={"total": 1999})}
    return server


@pytest.fixture
def ended(explore, shop):
    """The explorer on a run that has ended, with one task passed and one failed."""
    def start(*flags, **options):
        term = explore(PLAN, *flags, url=shop.url, **options)
        term.wait_for("1 failed")
        return term
    return start


@pytest.fixture
def stalled(explore, server):
    """The explorer on a run whose first request is never answered."""
    server.reply = STALL
    term = explore(plan(task("slow"), task("next", needs=["slow"])), url=server.url)
    server.wait_for(1)
    term.wait_for("1 running")
    return term


def modes(term):
    line = subprocess.check_output(["stty", "-a", "-F", term.variable("pane_tty")], text=True)
    flags = ("alternate_on", "mouse_any_flag", "keypad_cursor_flag", "cursor_flag")
    return ([word for word in line.split() if word in ("echo", "icanon", "icrnl", "onlcr")],
            [flag for flag in flags if term.variable(flag) == "1"])


def wait_until_restored(term):
    usual = (["icrnl", "onlcr", "icanon", "echo"], ["cursor_flag"])
    term.until(lambda: modes(term) == usual, lambda: f"the usual modes, not {modes(term)}")


def wait_until_taken(term):
    taken = ([], ["alternate_on", "mouse_any_flag", "keypad_cursor_flag"])
    term.until(lambda: modes(term) == taken, lambda: f"the explorer's modes, not {modes(term)}")


def test_help_lists_every_key_and_any_other_key_closes_it(ended):
    term = ended(size=(200, 50))
    term.press("?")
    screen = term.wait_for("Keys", "esc back", without=["j more"])
    for group in "Move", "Screens", "Find", "Take away", "Debug", "Other":
        assert re.search(rf"(?m)(^| ) {group}( |$)", screen), group
    for key in [*"][/nNf}{123-evSt?qruFRbscx", "k ↑", "j ↓", "h ←", "l →", "pgup", "pgdn", "g home",
                "G end", "enter", "esc", "tab", "space", "+ =", "y v", "y p", "y b", "y c"]:
        assert re.search(rf"  {re.escape(key)}  +[A-Z]\w* ?", screen), key
    term.press("q")
    term.wait_for("1 failed")


def test_help_scrolls_in_a_small_window(ended):
    term = ended(size=(60, 12), locale=ASCII)
    term.press("?")
    term.wait_for("k up", "j more", without=["Quit"])
    term.press(*["NPage"] * 24)
    term.wait_for("Other glyphs", without=["j more"])


def test_quitting_prints_the_text_output_and_ends_with_the_runs_status(ended, vero, shop):
    term = ended()
    assert term.quit() == 1
    term.wait_for("summary")
    assert mask(term.transcript) == vero("run", "plan.yaml").masked
    wait_until_restored(term)


def test_quitting_a_run_that_passed_ends_with_0(explore, server):
    term = explore(plan(task("ping")), url=server.url)
    term.wait_for("1 passed")
    assert term.quit() == 0


def test_quitting_asks_first_while_tasks_run(stalled):
    stalled.press("q")
    stalled.wait_for("Tasks are still running. Cancel them and quit?  y yes  n no")
    stalled.press("n")
    stalled.wait_for("1 running", without=["quit?"])
    stalled.press("q", "y")
    assert stalled.wait() == 130
    stalled.wait_for("CANCEL", "2 tasks: 0 passed, 0 failed, 0 errored, 1 skipped, 1 cancelled")


def test_the_question_follows_a_run_that_ends_meanwhile(explore, server):
    asked = threading.Event()
    server.reply = lambda request: asked.wait(PATIENCE) and Response()
    term = explore(plan(task("ping")), url=server.url)
    term.wait_for("1 running")
    term.press("q")
    term.wait_for("still running")
    asked.set()
    term.wait_for("The run has ended. Quit?")
    term.press("y")
    assert term.wait() == 0


def test_ctrl_c_cancels_the_run_and_prints_it(stalled):
    stalled.press("C-c")
    assert stalled.wait() == 130
    stalled.wait_for("1 cancelled;")
    wait_until_restored(stalled)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT])
def test_a_signal_ends_it_and_restores_the_terminal(stalled, number):
    wait_until_taken(stalled)
    os.kill(stalled.pid, number)
    assert stalled.wait() == 128 + number
    wait_until_restored(stalled)


def test_it_ends_when_its_terminal_goes(stalled):
    stalled.hang_up()
    assert stalled.wait() == 130


def test_ctrl_z_gives_the_terminal_back_until_fg(terminal, vero, shop):
    vero.write("plan.yaml", PLAN, url=shop.url)
    term = terminal(shell=True)
    term.type("vero run plan.yaml --events log\n")
    term.wait_for("1 failed")
    # The screen to come back to is one drawn whole, after the run's clock has stopped.
    term.until(lambda: '"type":"summary"' in (vero.folder / "log").read_text())
    term.press("?")
    term.wait_for("Keys")
    term.press("Escape")
    screen = term.wait_for("1 failed", "? help")
    term.press("C-z")
    term.wait_for("Stopped")
    wait_until_restored(term)
    term.type("fg; echo status $?\n")
    term.until(lambda: term.screen == screen)
    wait_until_taken(term)
    term.until(lambda: re.findall(rb"\[\?2004(.)", term.output)[-1] == b"h")
    term.press("q")
    term.wait_for("status 1")
    wait_until_restored(term)


def test_the_editor_opens_at_the_failed_assertion_on_a_restored_terminal(ended, vero):
    vero.write("editor", 'echo "editing $*"; read -r line')
    term = ended(env={"EDITOR": "sh editor --wait"})
    term.press("]", "e")
    term.wait_for("editing --wait +12 plan.yaml")
    wait_until_restored(term)
    term.resize(100, 30)
    term.press("Enter")
    term.until(lambda: "? help" in term.screen.splitlines()[29][90:])
    wait_until_taken(term)


def test_a_plans_name_is_only_a_name_to_the_editor(terminal, vero, shop):
    name = vero.write("-c $(touch made) 'a'.yaml", PLAN, url=shop.url)
    vero.write("editor", 'printf "[%s]" "$@"; read -r line')
    term = terminal("run", "--", name, env={"EDITOR": "sh editor"})
    term.wait_for("1 failed")
    term.press("e")
    term.wait_for(f"[+2][./{name}]")


def test_an_editor_that_fails_is_reported(ended):
    term = ended(env={"EDITOR": "no-such-editor"})
    term.press("e")
    term.wait_for("$EDITOR ended with status 127")


def test_the_pager_gets_the_body_as_text(explore, vero, server):
    server.reply = Response(body=b"a\tb\r\n\x1b]0;title\x07\xff\n",
                            headers={"Content-Type": "text/plain"})
    term = explore(plan(task("ping")), url=server.url, env={"PAGER": "cat > part; mv part paged"})
    term.wait_for("1 passed")
    term.press("v")
    term.until((vero.folder / "paged").exists)
    assert (vero.folder / "paged").read_bytes() == b"a\tb\n\\x1b]0;title\\x07\\xff\n"


def test_ctrl_c_in_the_pager_is_the_pagers_alone(ended, vero):
    vero.write("pager", "trap '' INT; echo paging; read -r line </dev/tty; echo $line > typed")
    term = ended(env={"PAGER": "sh pager"})
    term.press("]", "v")
    term.wait_for("paging")
    term.press("C-c", "x", "Enter")
    term.wait_for("1 failed")
    assert (vero.folder / "typed").read_text() == "x\n"
    assert term.quit() == 1


def test_y_offers_its_second_keys_and_b_copies_the_body(ended):
    term = ended()
    term.press("]", "y")
    term.wait_for("copy  v value  p path  b body  c curl")
    assert term.copy("b") == b'{"total":1999}'
    term.wait_for("Copied the body")


def test_secrets_are_shown_only_while_asked_for(ended):
    term = ended(size=(160, 48))
    term.press("Enter")
    term.wait_for("Bearer «secret»")
    assert b"the-real-token" not in term.output
    term.press("S")
    term.wait_for("Bearer the-real-token", "secrets shown")
    term.press("S")
    term.wait_for("Bearer «secret»", without=["secrets shown"])


def test_t_goes_round_the_themes_and_each_looks_different(ended):
    term = ended()
    start = THEMES.index("default") + 1
    looks = set()
    for name in THEMES[start:] + THEMES[:start]:
        term.press("t")
        term.wait_for(f"Theme: {name}")
        looks.add(tuple(term.styled.splitlines()[:-1]))
    assert len(looks) == len(THEMES) >= 6


def test_the_default_theme_keeps_to_eight_colours_and_the_terminals_background(ended):
    colors = set(COLOR.findall(ended().styled))
    assert {"\033[31m", "\033[32m"} <= colors <= {f"\033[3{index}m" for index in range(1, 7)}


@pytest.mark.parametrize("flags, env", [([], {"NO_COLOR": "1"}), (["--color", "never"], {})])
def test_colour_can_be_turned_off(ended, flags, env):
    term = ended("--theme", "light", *flags, env=env)
    term.press("t")
    term.wait_for("Colour is off")
    term.quit()
    term.wait_for("summary")
    assert not COLOR.search(term.output.decode())


@pytest.mark.parametrize("path, name, env", [
    ("mine.yaml", "mine.yaml", {}),
    ("config/vero/themes/mine.yaml", "mine", {"XDG_CONFIG_HOME": "config"}),
    ("home/.config/vero/themes/light.yaml", "light", {"HOME": "home"}),
])
def test_a_theme_is_found_and_takes_other_roles_from_the_default(ended, vero, path, name, env):
    vero.write(path, 'failed: "#ff8700"')
    colors = COLOR.findall(ended("--theme", name, env=env).styled)
    assert "\033[38;" in colors and "\033[32m" in colors and "\033[31m" not in colors


@pytest.mark.parametrize("text, message", [
    ("text: red\nfaild: red", 'bad.yaml:2: unknown role "faild"; did you mean "failed"?'),
    ("\npassed: gren", 'bad.yaml:2: "gren" is no colour or emphasis; did you mean "green"?'),
    ("passed: #00ff00", "bad.yaml:1: passed needs a look such as bold red; quote one that holds"),
    ("passed: red blue", 'bad.yaml:1: two colours; put "on" before the background'),
    ("passed: red on", 'bad.yaml:1: "on" needs a colour after it'),
    ("- red", "bad.yaml:1: a theme maps roles to looks"),
    ("text: red\n  passed: red", "bad.yaml:2: "),
])
def test_a_broken_theme_is_named_before_the_screen_opens(explore, vero, shop, text, message):
    vero.write("bad.yaml", text.encode())
    term = explore(PLAN, "--theme", "bad.yaml", url=shop.url, size=(160, 24))
    assert term.wait() == 2
    term.wait_for(f"vero: {message}")
    assert (ALTERNATE_SCREEN in term.output, shop.requests) == (False, [])


def test_an_unknown_theme_is_an_error_that_lists_the_others(vero):
    result = vero.run(plan(task("ping")), "--theme", "ligt", url="http://127.0.0.1")
    assert (result.status, result.stderr) == \
        (2, f'vero: no theme is named "ligt"; there are {", ".join(THEMES)}\n')


def test_without_its_themes_it_opens_without_colour(terminal, vero, program, shop):
    vero.write("plan.yaml", PLAN, url=shop.url)
    (vero.folder / "bin").mkdir()
    shutil.copy(program, vero.folder / "bin")
    term = terminal(shell=True)
    term.type("bin/vero run plan.yaml\n")
    term.wait_for("1 failed", "? help")
    assert not COLOR.search(term.styled)


def test_load_errors_come_before_the_screen_opens(explore):
    term = explore("tasks: 3")
    assert term.wait() == 2
    term.wait_for("plan.yaml:1:", "nothing ran")
    assert ALTERNATE_SCREEN not in term.output


def on_terminal(kind):
    """ncurses leaks a block where it finds no description, and libgpm one on the Linux console."""
    leaks = kind in ("no-such-terminal", "linux")
    return {"TERM": kind} | ({"LSAN_OPTIONS": "detect_leaks=0"} if leaks else {})


@pytest.mark.parametrize("flags, kind", [
    (["--plain"], "tmux-256color"), ([], "dumb"), ([], "no-such-terminal"), ([], "")])
def test_text_is_written_where_the_explorer_cannot_be(explore, vero, shop, flags, kind):
    term = explore(PLAN, *flags, url=shop.url, env=on_terminal(kind))
    assert term.wait() == 1
    term.wait_for("summary")
    assert mask(term.transcript) == vero("run", "plan.yaml").masked


def test_without_ncurses_it_names_the_package_and_writes_text(explore, shop, tmp_path):
    (tmp_path / "libncursesw.so.6").touch()
    term = explore(PLAN, url=shop.url, env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert term.wait() == 1
    term.wait_for("summary")
    assert "no explorer: cannot open libncursesw.so.6; install libncursesw6" in term.transcript


@pytest.mark.parametrize("kind", ["vt100", "linux", "xterm"])
def test_it_works_on_older_terminals(ended, kind):
    term = ended("--theme", "light", env=on_terminal(kind))
    term.press("]", "Enter")
    term.wait_for("body.total = 1999")
    assert term.quit() == 1


def test_it_sleeps_once_the_run_has_ended(ended):
    term = ended()
    threads = Path(f"/proc/{term.pid}/task")
    if "libtsan" in (threads.parent / "maps").read_text():
        pytest.skip("ThreadSanitizer has a thread of its own, which never sleeps for long")

    def activity():
        return [re.findall(r"(?m)^(?:State|\w+_switches):.*", status.read_text())
                for status in threads.glob("*/status")]

    def stays_asleep():
        before = activity()
        time.sleep(0.3)  # several frames of a busy run
        return activity() == before and before[0][0] == "State:\tS (sleeping)"
    term.until(stays_asleep, "every thread to stay asleep")


def test_a_frozen_terminal_holds_up_no_request(explore, server):
    frozen = threading.Event()
    server.reply = lambda request: frozen.wait(PATIENCE) and Response()
    many = step("/", "responses count 3000", repeat={"count": 3000, "mode": "serial"})
    term = explore(plan(task("many", many), task("last", needs=["many"])), url=server.url)
    term.wait_for("1 running")
    term.press("C-s", "3")
    frozen.set()
    server.wait_for(3001)
    assert "2 passed" not in term.screen
    term.press("C-q")
    term.wait_for("2 passed")


def test_the_screen_says_when_bodies_have_been_dropped(explore, server):
    server.reply = bytes(Response(body=bytes(8 << 20)))
    many = step("/", "responses count 33", repeat={"count": 33, "mode": "serial"})
    explore(plan(task("many", many)), url=server.url).wait_for("1 passed", "old bodies dropped")


def test_the_demo_has_one_failure_and_edits_its_own_file(terminal, vero, program):
    vero.write("editor", 'printf "%s\\n" "$@" > part; mv part edited')
    term = terminal("demo", size=(160, 48), env={"EDITOR": "sh editor"})
    term.wait_for("1 failed")
    term.press("]")
    term.wait_for("invoice-fails-on-purpose", "body.invoice.total = 1999", " shop.yaml:34")
    term.press("e")
    term.until((vero.folder / "edited").exists)
    assert (vero.folder / "edited").read_text() == block(f"""
        +42
        {program.parents[1]}/share/vero/examples/shop.yaml
        """)
    term.wait_for("10 passed")
    assert term.quit() == 1
    term.wait_for("12 tasks: 10 passed, 1 failed, 0 errored, 1 skipped", "retried  shipping-rates")


def test_pasted_text_is_never_taken_for_keys(ended, shop):
    term = ended(env={"EDITOR": "true"})
    term.press("]", "Enter", "e")
    term.until(lambda: term.output.count(b"\033[?2004h") == 2)
    term.paste("Request\n")
    term.wait_for("To paste text, press : or / first")
    term.press(":")
    term.paste("status == 200\nor\ttrue\n")
    term.wait_for(":status == 200 or true", "= true")
    term.press("Escape")
    assert term.quit() == 1
    assert shop.targets == ["/login", "/order"]
    term.until(lambda: term.output.count(b"\033[?2004l") == 2)


def test_a_sequence_that_the_terminal_does_not_describe_is_no_key(ended, shop):
    term = ended(env={"TERM": "screen"})
    term.type("\033[1;5F\033[1;2R\033O2R\033[114;5u\033[[R?")
    term.wait_for("Keys")
    term.type("\033")
    term.wait_for("? help")
    term.press("]", "Enter")
    term.wait_for("check › step 1")
    assert term.quit() == 1
    assert shop.targets == ["/login", "/order"]
