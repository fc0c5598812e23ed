"""A row in which vero, k6 and the floor send the same requests."""

import os
import shutil
from dataclasses import dataclass, replace
from functools import partial

from lab import Lab, floor, k6
from load import Load
from markdown import figure, times, verdict
from plans import Shape
from process import Command, Cost, interleave, median_cost
from server import Server

NEAR_FLOOR = 1.15
SHARE_OF_K6 = 0.5
TRIAL_COUNT = 3

COLUMNS = ["workload", "vero: seconds, CPU seconds, MB", "k6", "time over the floor's",
           "times as fast as k6", "the same on one core", "CPU and memory, of k6's", "target",
           "met"]


def on_one_core(command: Command) -> Command:
    core = max(os.sched_getaffinity(0))
    return replace(command, words=[shutil.which("taskset"), "--cpu-list", core, *command.words])


@dataclass(frozen=True)
class Race:
    name: str
    title: str  # {count} stands for the number of requests
    shape: Shape
    load: Load
    target: float | None  # k6's wall time over vero's; None where waiting bounds every tool
    script: str = "independent.js"
    memory_share: float = SHARE_OF_K6

    def measure(self, lab: Lab) -> list[str]:
        self._show_that_wrong_responses_fail(lab)
        load = replace(self.load, count=lab.scaled(self.load.count))
        commands = self._commands(lab, load, lab.server)
        takers = [partial(lab.counted, command, load.count)
                  for command in [*commands, *map(on_one_core, commands[:2])]]
        costs = map(median_cost, interleave(lab.runs, *takers))
        return [self.title.format(count=f"{load.count:,}"), *self._cells(*costs)]

    def _commands(self, lab: Lab, load: Load, server: Server) -> list[Command]:
        return [lab.vero(self.shape(load), load, server), k6(self.script, load, server),
                floor(load, server)]

    def _show_that_wrong_responses_fail(self, lab: Lab) -> None:
        trial = replace(self.load, count=min(self.load.count, TRIAL_COUNT))
        *read_bodies, _floor = self._commands(lab, trial, lab.wrong_value)
        for command in read_bodies + self._commands(lab, trial, lab.wrong_status):
            command.cost(fails=True)

    def _cells(self, vero: Cost, peer: Cost, bare: Cost, vero_alone: Cost,
               peer_alone: Cost) -> list[str]:
        lead, lag = peer.wall / vero.wall, vero.wall / bare.wall
        cpu, memory = vero.cpu / peer.cpu, vero.megabytes / peer.megabytes
        met = {"time": lead >= self.target if self.target else lag <= NEAR_FLOOR,
               "CPU": cpu < SHARE_OF_K6, "memory": memory < self.memory_share}
        missed = ", ".join(name for name, is_met in met.items() if not is_met)
        return [*(f"{figure(cost.wall)}, {figure(cost.cpu)}, {cost.megabytes:.0f}"
                  for cost in (vero, peer)),
                times(lag), times(lead), times(peer_alone.wall / vero_alone.wall),
                f"{cpu:.0%}, {memory:.0%}",
                f"{self.target:g}×" if self.target else f"{NEAR_FLOOR}× the floor",
                verdict(not missed) + (f": {missed}" if missed else "")]
