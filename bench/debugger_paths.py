"""What --watch and reruns cost."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import plans
from finish_line import finish_line
from lab import Lab
from load import Load
from markdown import times, verdict
from process import medians
from terminal import terminal

WARM_UP_SHARE = 10  # one rerun in so many comes before the baseline
GROWTH_ALLOWED = 1.1


def save_to_verdict(lab: Lab, count: int, broken: int) -> Sequence[float]:
    """From a save that breaks so many assertions until the explorer shows a failure."""
    load = Load(count)

    def once() -> float:
        command = lab.vero(plans.independent(load), load, lab.server)
        path = Path(command.arguments[2])
        edited = path.read_text().replace("status == 200", "status == 201", broken)
        with (lab.server.expecting(count),
              terminal(replace(command, words=[*command.words, "--watch"])) as screen):
            screen.watch_for(b"watching")
            screen.settle()
            start = time.perf_counter()
            path.write_text(edited)
            screen.watch_for(b"failed")
            return time.perf_counter() - start
    return medians(lab.runs, once)


def save_one(lab: Lab, count: int) -> Sequence[float]:
    return save_to_verdict(lab, count, 1)


def save_all(lab: Lab, count: int) -> Sequence[float]:
    return save_to_verdict(lab, count, count)


@dataclass(frozen=True)
class RerunMemory:
    name: str
    reruns: int
    tasks: int

    def measure(self, lab: Lab) -> list[str]:
        reruns, load, sizes = lab.scaled(self.reruns), Load(self.tasks), []
        with finish_line() as line, lab.server.expecting(self.tasks * (reruns + 1)):
            command = lab.vero([*plans.independent(load), line.task(range(self.tasks))], load,
                               lab.server)
            crossing = line.expect()
            with terminal(command) as screen:
                for _ in range(reruns):
                    screen.watch_until(crossing.done, patience=0.001)
                    crossing = line.expect()
                    sizes.append(screen.megabytes())
                    screen.send("R")
                screen.watch_until(crossing.done)
        early, late = sizes[reruns // WARM_UP_SHARE], sizes[-1]
        return [f"Memory after {reruns:,} reruns of {self.tasks} tasks", f"{late:.1f} MB",
                f"{early:.1f} MB", times(late / early), "as after a tenth of them, within 10%",
                verdict(late <= GROWTH_ALLOWED * early)]
