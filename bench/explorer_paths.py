"""What the explorer costs. Each function takes a size, and gives seconds as a Budget wants them."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from statistics import median

import plans
from documents import LARGEST_ITEMS
from finish_line import FinishLine, finish_line
from lab import Lab
from load import Load
from process import Command, medians
from terminal import Terminal, terminal

ENTER, TAB, PAGE_UP, PAGE_DOWN = "\r", "\t", "\033[5~", "\033[6~"
CLEAR = "\x15"
SCROLLING = [PAGE_DOWN, "j", "G", PAGE_UP, "k", "g"]


class Run:
    """Independent tasks, and then one that crosses the finish line."""

    def __init__(self, lab: Lab, load: Load, line: FinishLine) -> None:
        self._lab, self._load, self._line = lab, load, line
        tasks = [*plans.independent(load), line.task(range(load.count))]
        self._command: Command = lab.vero(tasks, load, lab.server)

    def plain_seconds(self) -> float:
        with self._lab.server.expecting(self._load.count):
            crossing, start = self._line.expect(), time.perf_counter()
            self._command.cost()
        return crossing.result().time - start

    def explorer_seconds(self, is_frozen: bool) -> float:
        with self.explored(is_frozen) as (_, seconds):
            return seconds

    @contextmanager
    def explored(self, is_frozen: bool = False) -> Iterator[tuple[Terminal, float]]:
        """The explorer once the run has ended, and how long that took."""
        with self._lab.server.expecting(self._load.count):
            crossing, start = self._line.expect(), time.perf_counter()
            with terminal(self._command) as screen:
                screen.freeze(is_frozen)
                screen.watch_until(crossing.done)
                screen.freeze(False)
                screen.settle()
                yield screen, crossing.result().time - start


def against_plain(lab: Lab, count: int, is_frozen: bool = False) -> Sequence[float]:
    with finish_line() as line:
        run = Run(lab, Load(count), line)
        return medians(lab.runs, lambda: run.explorer_seconds(is_frozen), run.plain_seconds)


def frozen(lab: Lab, count: int) -> Sequence[float]:
    return against_plain(lab, count, is_frozen=True)


def idle(lab: Lab, count: int) -> Sequence[float]:
    with finish_line() as line, Run(lab, Load(count), line).explored() as (screen, _):
        def cpu_in_a_second() -> float:
            before = screen.cpu_seconds()
            time.sleep(1)
            return screen.cpu_seconds() - before
        return medians(lab.runs, cpu_in_a_second)


def slowest_key(lab: Lab, load: Load, keys: Sequence[str],
                press: Callable[[Terminal, str], float] = Terminal.press) -> Sequence[float]:
    """Each round is a new process, so that what a key costs only the first time counts."""
    with finish_line() as line:
        run = Run(lab, load, line)
        rounds = []
        for _ in range(lab.runs):
            with run.explored() as (screen, _seconds):
                rounds.append([press(screen, key) for key in keys])
    return [max(median(presses) for presses in zip(*rounds))]


def keys_on_tasks(lab: Lab, count: int) -> Sequence[float]:
    return slowest_key(lab, Load(count), [*SCROLLING, "G", "2", "3", "g", *SCROLLING, "+", "1"])


def filter_on_tasks(lab: Lab, count: int) -> Sequence[float]:
    terms = [f"t{count - 1}", "status:2xx method:get", "body:zq"]
    typed = [key for term in terms for key in [*term, CLEAR]]
    requests = ["4", "O", "O", "G", "/", *"t12", ENTER, "O"]
    return slowest_key(lab, Load(count), ["/", *typed, ENTER, *requests], Terminal.first_frame)


def filter_on_body(lab: Lab, count: int) -> Sequence[float]:
    return slowest_key(lab, Load(count, path="/largest", items=LARGEST_ITEMS),
                       ["/", *f"body:SKU-{LARGEST_ITEMS - 1:06}x"], Terminal.first_frame)


def keys_on_body(lab: Lab, count: int) -> Sequence[float]:
    search = ["/", f"SKU-{LARGEST_ITEMS - 1:06}", ENTER]
    return slowest_key(lab, Load(count, path="/largest", items=LARGEST_ITEMS),
                       [ENTER, TAB, *SCROLLING, *search, "1"])
