"""Runs the programs under comparison, and takes what they cost."""

import os
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import TypeVar

SOURCES = Path(__file__).resolve().parent
BUILD = SOURCES.parent / "build"
PROGRAMS = BUILD / "bench"
VERO = BUILD / "bin" / "vero"

Sample = TypeVar("Sample")


class Invalid(Exception):
    """The measurement cannot be made, or would not mean what it says."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float


@dataclass(frozen=True)
class Command:
    words: Sequence[object]
    variables: Mapping[str, str] = field(default_factory=dict)
    failure: int = 1  # the exit status that says a response was wrong

    @property
    def arguments(self) -> list[str]:
        return [str(word) for word in self.words]

    @property
    def environment(self) -> dict[str, str]:
        """Next to nothing is inherited, so that no proxy or setting favours a tool."""
        inherited = {name: os.environ[name] for name in ("PATH", "HOME", "LD_LIBRARY_PATH")
                     if name in os.environ}
        return {**inherited, "LC_ALL": "C.UTF-8", "TERM": "xterm-256color", **self.variables}

    def output(self, fails: bool = False) -> str:
        result = subprocess.run(self.arguments, env=self.environment, stdin=subprocess.DEVNULL,
                                capture_output=True, text=True)
        wanted = self.failure if fails else 0
        if result.returncode != wanted:
            raise Invalid(f"status {result.returncode}, not {wanted}, from "
                          f"{shlex.join(self.arguments)[:500]}\n{result.stderr[:2000]}")
        return result.stdout

    def cost(self, fails: bool = False) -> Cost:
        timed = Command([PROGRAMS / "stopwatch", *self.words], self.variables, self.failure)
        wall, cpu, kibibytes = map(float, timed.output(fails).split())
        return Cost(wall, cpu, kibibytes * 1024 / 1e6)


def interleave(runs: int, *takers: Callable[[], Sample]) -> list[list[Sample]]:
    """The samples of each taker. They take turns, so that a drift of the machine reaches all."""
    rounds = [[take() for take in takers] for _ in range(runs)]
    return [list(samples) for samples in zip(*rounds)]


def medians(runs: int, *takers: Callable[[], float]) -> list[float]:
    return [median(samples) for samples in interleave(runs, *takers)]


def median_cost(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.wall for cost in costs), median(cost.cpu for cost in costs),
                median(cost.megabytes for cost in costs))
