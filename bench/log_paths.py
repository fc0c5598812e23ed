"""What the event log costs to write and to read. Each function gives seconds as a Budget wants."""

import time
from collections.abc import Sequence
from dataclasses import replace

import plans
from lab import Lab
from load import Load
from process import VERO, Command, medians
from terminal import terminal


class Recorded:
    """One load, run with or without a log, and the commands that read that log."""

    def __init__(self, lab: Lab, shape: plans.Shape, count: int) -> None:
        self._lab, self._count, self._log = lab, count, lab.folder / "events.jsonl"
        self._command = lab.vero(shape(Load(count)), Load(count), lab.server)

    def without_log(self) -> float:
        return self._lab.counted(self._command, self._count).wall

    def with_log(self) -> float:
        self._log.unlink(missing_ok=True)
        logging = replace(self._command, words=[*self._command.words, "--events", self._log])
        return self._lab.counted(logging, self._count).wall

    def report(self) -> float:
        return Command([VERO, "report", self._log]).cost().wall

    def first_screen(self) -> float:
        start = time.perf_counter()
        with terminal(Command([VERO, "open", self._log])) as screen:
            screen.watch_for(b" passed")
            return time.perf_counter() - start


def writing(shape: plans.Shape, lab: Lab, count: int) -> Sequence[float]:
    run = Recorded(lab, shape, count)
    return medians(lab.runs, run.with_log, run.without_log)


def reporting(shape: plans.Shape, lab: Lab, count: int) -> Sequence[float]:
    run = Recorded(lab, shape, count)
    return medians(lab.runs, run.with_log, run.report)[::-1]


def opening(shape: plans.Shape, lab: Lab, count: int) -> Sequence[float]:
    run = Recorded(lab, shape, count)
    return medians(lab.runs, run.with_log, run.first_screen)[::-1]


def first_screen(shape: plans.Shape, lab: Lab, count: int) -> Sequence[float]:
    run = Recorded(lab, shape, count)
    run.with_log()
    return medians(lab.runs, run.first_screen)
