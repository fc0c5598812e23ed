"""Runs the binary under test, which the VERO environment variable names.

    def test_a_plan_passes(vero, server):
        result = vero.run('''
            tasks:
              - name: ping
                steps:
                  - http: { url: "$url/ping" }
                    assert: [status == 200]
            ''', "--jobs", 1, url=server.url)
        assert result.status == 0
        assert result.masked == block('''
            PASS  ping                                                        TIME

            summary  1 task: 1 passed, 0 failed, 0 errored, 0 skipped; 1 request; TIME
            ''')

A plan is YAML text, whose first line is the one after the quotes, or a dict. It is written to
plan.yaml in the test's own folder, where vero runs. `$name` in it stands for the keyword argument
of that name. Any other command line is `vero("check", "a.yaml")`, after `vero.write("a.yaml", …)`.
`vero.start(…)` returns while vero still runs, so that a test can signal it.
"""

import contextlib
import json
import os
import re
import subprocess
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT = 30
INHERITED = ("PATH", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL): \w+Sanitizer|:\d+: runtime error: ")
TIME = r"\d+(?:\.\d+)?m?s\b"
STATES = {"PASS": "passed", "FAIL": "failed", "ERROR": "errored", "SKIP": "skipped",
          "CANCEL": "cancelled"}


def with_workers(arguments):
    """VERO_TEST_WORKERS=N makes every run share its work among N workers, on any machine."""
    words = list(map(str, arguments))
    count = os.environ.get("VERO_TEST_WORKERS")
    if count and words[:1] == ["run"] and "--workers" not in words:
        words[1:1] = ["--workers", count]
    return words


def block(text):
    """An indented triple-quoted string, less its indentation and its first line end."""
    return textwrap.dedent(text).removeprefix("\n")


def mask(text):
    """Hides what differs between runs: measured times (TIME), HTTP dates (DATE) and loopback ports
    (PPPPP, as wide as the port, so that columns stay where they are)."""
    text = re.sub(r"(?m)^  timing  .*", lambda line: re.sub(TIME, "TIME", line[0]), text)
    text = re.sub(rf"(?m)(  |; ){TIME}$", r"\1TIME", text)
    text = re.sub(r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT", "DATE", text)
    return re.sub(r"(127\.0\.0\.\d+|localhost|\.test|\[::1\]):\d{5}\b", r"\1:PPPPP", text)


def until(condition):
    """Gives up before a step's default timeout could end the wait."""
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def masked(self):
        return mask(self.stdout)

    @property
    def states(self):
        """Each task's state by its name, in the order of the output."""
        headlines = re.findall(rf"(?m)^({'|'.join(STATES)}) +(\S+)", self.stdout)
        return {name: STATES[word] for word, name in headlines}

    @property
    def summary(self):
        """The summary line, less its label and its time."""
        return re.search(r"(?m)^summary  (.*); \S+$", self.stdout)[1]

    def lines(self, label):
        """What follows the label on each line that starts with it, such as "error"."""
        return re.findall(rf"(?m)^ *{re.escape(label)} +(.*)", self.masked)


class Running:
    """A vero that has been started. `process` is its Popen."""

    def __init__(self, process):
        self.process = process
        self._was_signalled = False

    def wait_until_idle(self, threads="*"):
        """Returns once those threads are asleep, or the process has ended."""
        def is_busy(thread):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                return (thread / "stat").read_text().rpartition(") ")[2][0] in "RD"
        until(lambda: not any(map(is_busy, Path(f"/proc/{self.process.pid}/task").glob(threads))))

    def signal_until_it_ends(self, number):
        """A signal that follows the first too soon is taken for its echo. Returns the status."""
        def has_ended():
            self.signal(number)
            return self.process.poll() is not None
        until(has_ended)
        return self.process.returncode

    def signal(self, number):
        # gcc's ThreadSanitizer loses a signal that comes as the main thread enters its first wait.
        if not self._was_signalled and b"tsan_init" in Path(self.process.args[0]).read_bytes():
            self.wait_until_idle(str(self.process.pid))
        self._was_signalled = True
        self.process.send_signal(number)

    def wait(self, timeout=TIME_LIMIT):
        outputs = self.process.communicate(timeout=timeout)
        stdout, stderr = ((data or b"").decode(errors="surrogateescape") for data in outputs)
        assert not SANITIZER_REPORT.search(stderr), stderr
        # pytest shows this where the test fails.
        print(f"{stdout}{stderr}exit status {self.process.returncode}"
              .encode(errors="backslashreplace").decode()[-20000:])
        return Result(self.process.returncode, stdout, stderr)


class Vero:
    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self._started = []

    def write(self, name, content, **values):
        """Writes bytes, a dict as JSON, or indented text to a file, and returns its name."""
        if not isinstance(content, bytes):
            text = block(content) if isinstance(content, str) else json.dumps(content, indent=1)
            content = re.sub(r"\$(\w+)", lambda m: str(values.get(m[1], m[0])), text).encode()
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return name

    def start(self, *arguments, env=None, stdout=subprocess.PIPE):
        """Starts vero with no environment but `env` and what it needs to load."""
        inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
        process = subprocess.Popen(
            [self.program, *with_workers(arguments)], cwd=self.folder, env=inherited | (env or {}),
            stdin=subprocess.DEVNULL, stdout=stdout, stderr=subprocess.PIPE)
        self._started.append(process)
        return Running(process)

    def __call__(self, *arguments, env=None):
        return self.start(*arguments, env=env).wait()

    def run(self, plan, *flags, env=None, **values):
        return self("run", self.write("plan.yaml", plan, **values), *flags, env=env)

    def check(self, plan, *flags, env=None, **values):
        return self("check", self.write("plan.yaml", plan, **values), *flags, env=env)

    def close(self):
        for process in self._started:
            with process:
                process.kill()
