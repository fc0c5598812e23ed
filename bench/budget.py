"""A row in which one figure of vero's is held against a baseline or a fixed limit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lab import Lab
from markdown import milliseconds, times, verdict

COLUMNS = ["path", "vero", "baseline", "ratio", "target", "met"]


@dataclass(frozen=True)
class Budget:
    """vero may take `ratio` times the baseline, plus `allowance` seconds."""

    name: str
    title: str  # {count} stands for the size
    take: Callable[[Lab, int], Sequence[float]]  # of a size: vero's seconds, then any baseline's
    count: int
    target: str
    ratio: float = 1
    allowance: float = 0
    scales: bool = True

    def measure(self, lab: Lab) -> list[str]:
        count = lab.scaled(self.count) if self.scales else self.count
        vero, *baseline = self.take(lab, count)
        compared = [milliseconds(*baseline), times(vero / baseline[0])] if baseline else ["", ""]
        return [self.title.format(count=f"{count:,}"), milliseconds(vero), *compared, self.target,
                verdict(vero <= self.ratio * sum(baseline) + self.allowance)]
