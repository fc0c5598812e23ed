"""A pseudo-terminal in which the explorer runs. What it draws is timed and thrown away."""

import os
import pty
import select
import subprocess
import termios
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from process import Command, Invalid

ROWS, COLUMNS = 48, 160
BETWEEN_FRAMES = 0.3  # longer than the explorer stays silent during a run
WITHIN_FRAME = 0.05  # longer than it stays silent within a frame
SLOWEST_ANSWER = 2


class Terminal:
    def __init__(self, outside: int, inside: int, process: subprocess.Popen[bytes]) -> None:
        self._outside = outside
        self._inside = inside
        self._process = process
        self._latest = b""

    def freeze(self, is_frozen: bool) -> None:
        """As Ctrl-S and Ctrl-Q do, once the run has begun, which its threads show."""
        if is_frozen:
            self.watch_until(lambda: len(self._threads()) > 1, patience=0.001)
        termios.tcflow(self._inside, termios.TCOOFF if is_frozen else termios.TCOON)

    def watch_until(self, has_happened: Callable[[], bool], patience: float = WITHIN_FRAME) -> None:
        while not has_happened():
            if self._process.poll() is not None:
                raise Invalid(f"the explorer ended with status {self._process.returncode}")
            self._read(patience)

    def watch_for(self, text: bytes) -> None:
        self.watch_until(lambda: text in self._latest, patience=0.001)

    def settle(self) -> None:
        while self._read(BETWEEN_FRAMES):
            pass

    def send(self, key: str) -> None:
        os.write(self._outside, key.encode())

    def press(self, key: str) -> float:
        """The seconds to the last byte of the frame that answers the key."""
        start = time.perf_counter()
        self.send(key)
        if not self._read(SLOWEST_ANSWER):
            raise Invalid(f"the key {key!r} drew nothing in {SLOWEST_ANSWER} s")
        while True:
            end = time.perf_counter()
            if not self._read(WITHIN_FRAME):
                return end - start

    def first_frame(self, key: str) -> float:
        """The seconds to the frame that answers a key, whose work goes on in later frames."""
        start = time.perf_counter()
        self.send(key)
        if not self._read(SLOWEST_ANSWER):
            raise Invalid(f"the key {key!r} drew nothing in {SLOWEST_ANSWER} s")
        seconds = time.perf_counter() - start
        self.settle()
        return seconds

    def cpu_seconds(self) -> float:
        return sum(int((thread / "schedstat").read_text().split()[0])
                   for thread in self._threads()) / 1e9

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self._process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _threads(self) -> list[Path]:
        return list(Path(f"/proc/{self._process.pid}/task").iterdir())

    def _read(self, patience: float) -> bool:
        ready, _, _ = select.select([self._outside], [], [], patience)
        drawn = os.read(self._outside, 1 << 16) if ready else b""
        self._latest = self._latest[-100:] + drawn
        return bool(drawn)


@contextmanager
def terminal(command: Command) -> Iterator[Terminal]:
    outside, inside = pty.openpty()
    termios.tcsetwinsize(inside, (ROWS, COLUMNS))
    with subprocess.Popen(command.arguments, env=command.environment, stdin=inside, stdout=inside,
                          start_new_session=True) as process:
        try:
            yield Terminal(outside, inside, process)
        finally:
            process.kill()
            os.close(inside)
            os.close(outside)
