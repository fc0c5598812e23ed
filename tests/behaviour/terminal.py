"""Runs vero in a tmux of its own, and reads its screen.

    def test_a_failure_opens(explore, server):
        term = explore(PLAN, "--jobs", 1, url=server.url, size=(160, 48), locale=ASCII)
        term.wait_for("1 failed")
        term.press("]", "Enter")
        term.expect('''
             check › step 1   GET http://127.0.0.1:PPPPP/orders   TIME
            …
            ''')
        assert term.quit() == 1

`explore` takes a plan as `vero.run` does. `terminal("demo", size=…)` takes any command line, and
`terminal(shell=True)` gives an interactive shell, with job control, that has vero on its PATH.
Keys have tmux's names: Enter, Escape, Tab, Up, PPage, NPage, BSpace, Space, C-c, M-r.

Whatever waits shows the screen when it gives up.
"""

import base64
import contextlib
import difflib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from runner import INHERITED, TIME, block, mask

UTF8, ASCII = "C.UTF-8", "C"
PATIENCE = 30
SANITIZERS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
BARS = r"[\u2580-\u259f]+|(?<!\S)[#=~:.-]*#[#=~:.-]*(?!\S)"
CONFIGURATION = """
set -g status off
set -g escape-time 0
set -g history-limit 10000
set -g default-shell /bin/sh
"""
# The shell outlives vero, to note its status and to keep its last screen.
SUPERVISOR = """
trap : INT QUIT HUP
sh -c 'echo $$ > "$0/pid"; exec "$@"' "$0" "$@"
echo $? > "$0/status.new"; mv "$0/status.new" "$0/status"
exec cat
"""


def mask_screen(screen, bars=BARS):
    """Masks ports and dates, blanks bars, and writes TIME for each time. A time's width varies, so
    one space is left on each side of it, and two of any longer gap further along its line."""
    def mask_line(line):
        line = re.sub(bars, lambda bar: " " * len(bar[0]), mask(line))
        line = re.sub(rf" *\b(?:{TIME}|TIME\b) *", " TIME ", line)
        before, found, after = line.partition("TIME")
        return (before + found + re.sub(r"  +", "  ", after)).rstrip()
    return "".join(mask_line(line) + "\n" for line in screen.splitlines())


class Terminal:
    """A terminal in which `command` runs, in `folder`, with no environment but `env` and what it
    needs to load. Closing it fails the test if a sanitizer has reported anything."""

    def __init__(self, command, folder, size=(80, 24), locale=UTF8, env=None):
        # A socket's path must be short, which that of a test's own folder is not.
        self._files = Path(tempfile.mkdtemp(prefix="vero-tmux-"))
        (self._files / "tmux.conf").write_text(CONFIGURATION)
        (self._files / "output").touch()
        variables = {name: os.environ[name] for name in INHERITED if name in os.environ}
        for name in SANITIZERS:
            variables[name] = f"{variables.get(name, '')}:log_path={self._files}/report"
        # ncurses' handler of Ctrl-Z changes errno, which nothing reads after it.
        (self._files / "suppressions").write_text("signal:libncursesw.so\n")
        variables["TSAN_OPTIONS"] += f":suppressions={self._files}/suppressions"
        variables |= {"TERM": "tmux-256color", "LC_ALL": locale} | (env or {})
        supervised = ["sh", "-c", SUPERVISOR, self._files, "env", "-i",
                      *(f"{name}={value}" for name, value in variables.items()), *command]
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "-c", folder,
                  "exec " + shlex.join(map(str, supervised)), ";",
                  "pipe-pane", f"cat >> {self._files}/output")

    @property
    def socket(self):
        return self._files / "socket"

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, "-f", self._files / "tmux.conf", *arguments]
        return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE,
                              stdin=subprocess.DEVNULL, encoding="utf-8",
                              env={"PATH": os.environ["PATH"], "LC_ALL": UTF8}).stdout

    def variable(self, name):
        """One of tmux's facts about the pane, such as alternate_on or cursor_x."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def press(self, *keys):
        for key in keys:
            if key == "Escape":
                # With the next key it would read as Alt, so a sequence that is no key parts them.
                self.type("\033\033[0~")
            else:
                self.tmux("send-keys", "--", key.replace(";", r"\;"))

    def type(self, text):
        self._send(text.encode())

    def paste(self, text):
        """As a terminal does: between marks, if the program has asked for them."""
        self.tmux("set-buffer", "--", text, ";", "paste-buffer", "-p")

    def _send(self, data):
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in data))

    def _mouse(self, button, x, y, is_down=True):
        """A report in the encoding that was asked for, which depends on the terminfo entry."""
        if self.variable("mouse_sgr_flag") == "1":
            return f"\033[<{button};{x + 1};{y + 1}{'M' if is_down else 'm'}".encode()
        return b"\033[M" + bytes([32 + (button if is_down else 3), 33 + x, 33 + y])

    def click(self, x, y):
        """Columns and rows count from 0."""
        self._send(self._mouse(0, x, y) + self._mouse(0, x, y, is_down=False))

    def click_on(self, text):
        y, line = next(row for row in enumerate(self.wait_for(text).splitlines()) if text in row[1])
        self.click(line.index(text), y)

    def wheel(self, x, y, notches):
        """Down, or up where `notches` is negative."""
        self._send(self._mouse(65 if notches > 0 else 64, x, y) * abs(notches))

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p")

    def _whole_screen(self):
        """None halfway through a frame, which vero ends by parking a hidden cursor at the top."""
        state, _, screen = self.tmux(
            "display-message", "-p", "#{alternate_on} #{cursor_flag} #{cursor_x} #{cursor_y}", ";",
            "capture-pane", "-p").partition("\n")
        return None if state.startswith("1 0 ") and state != "1 0 0 0" else screen

    @property
    def styled(self):
        """The screen with the sequences that colour it."""
        return self.tmux("capture-pane", "-p", "-e")

    @property
    def transcript(self):
        """The screen and what has scrolled off it, with wrapped lines joined."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-").rstrip() + "\n"

    @property
    def output(self):
        """Every byte that was written to the terminal."""
        return (self._files / "output").read_bytes()

    @property
    def pid(self):
        path = self._files / "pid"
        return int(self.until(lambda: path.exists() and path.read_text(), "a process"))

    def until(self, condition, wanted="a condition"):
        """Returns the first true result of `condition()`. `wanted` is text, or gives it."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, \
                f"gave up waiting for {wanted() if callable(wanted) else wanted}\n{self.screen}"
            time.sleep(0.005)
        return result

    def wait_for(self, *texts, without=()):
        """Returns the screen once it has each text or compiled pattern, and none of `without`."""
        def has(screen, text):
            return text in screen if isinstance(text, str) else text.search(screen)

        def ready():
            screen = self._whole_screen()
            return (screen and all(has(screen, text) for text in texts)
                    and not any(has(screen, text) for text in without) and screen)
        return self.until(ready, f"{texts} without {without}")

    def expect(self, expected, masked=mask_screen):
        """Waits until the whole screen, masked, is this indented block. A line that is only ⋮
        stands for one or more empty ones."""
        def fold(text):
            return re.sub(r"(?m)^\n+", "⋮\n", text) if "⋮" in expected else text

        def shown():
            return fold(masked(self.screen).rstrip() + "\n")

        def difference():
            lines = difflib.unified_diff(wanted.splitlines(), shown().splitlines(), lineterm="")
            return "another screen\n" + "\n".join(lines) + f"\nmasked:\n{shown()}"
        wanted = fold(block(expected).rstrip() + "\n")
        self.until(lambda: shown() == wanted, difference)

    def copy(self, *keys):
        """Presses the keys, and returns the bytes that they put on the clipboard."""
        start = len(self.output)
        self.press(*keys)
        sequence = re.compile(rb"\033\]52;c;([^\a]*)\a")
        found = self.until(lambda: sequence.search(self.output, start), "a copy")
        return base64.b64decode(found[1])

    def wait(self):
        """Returns the exit status, once the command has ended."""
        path = self._files / "status"
        return int(self.until(lambda: path.exists() and path.read_text(), "the end"))

    def quit(self):
        """A rerun leaves the screen as it was, so `q` may come before its end, and be asked about.
        Only a question whose run has ended since is answered."""
        self.press("q")
        path = self._files / "status"
        self.until(lambda: path.exists() or "The run has ended. Quit?" in self.screen, "the end")
        if not path.exists():
            self.press("y")
        return self.wait()

    def hang_up(self):
        self.tmux("kill-server")

    def close(self):
        if not (self._files / "status").exists():
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
        with contextlib.suppress(subprocess.CalledProcessError):
            self.hang_up()
        reports = "".join(path.read_text(errors="replace") for path in self._files.glob("report*"))
        shutil.rmtree(self._files, ignore_errors=True)
        assert not reports, reports
