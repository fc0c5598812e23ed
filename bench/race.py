"""A row in which vero, k6 and the floor send the same requests."""

from dataclasses import dataclass, replace
from functools import partial

from lab import Lab, floor, k6
from load import Load
from markdown import figure, times, verdict
from plans import Shape
from process import Command, Cost, interleave, median_cost
from server import Server

NEAR_FLOOR = 1.2
SHARE_OF_K6 = 0.5
TRIAL_COUNT = 3

COLUMNS = ["workload", "vero: wall s, CPU s, MB", "k6", "floor", "k6's wall over vero's",
           "vero's over the floor's", "vero's CPU, memory over k6's", "target", "met"]


@dataclass(frozen=True)
class Race:
    name: str
    title: str  # {count} stands for the number of requests
    shape: Shape
    load: Load
    target: float  # k6's wall time over vero's
    script: str = "independent.js"

    def measure(self, lab: Lab) -> list[str]:
        self._show_that_wrong_responses_fail(lab)
        load = replace(self.load, count=lab.scaled(self.load.count))
        takers = [partial(lab.counted, command, load.count)
                  for command in self._commands(lab, load, lab.server)]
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

    def _cells(self, vero: Cost, peer: Cost, bare: Cost) -> list[str]:
        lead, lag = peer.wall / vero.wall, vero.wall / bare.wall
        cpu, memory = vero.cpu / peer.cpu, vero.megabytes / peer.megabytes
        is_in_reach = max(lead, peer.wall / bare.wall) >= self.target
        met = {"wall": lead >= self.target if is_in_reach else lag <= NEAR_FLOOR,
               "CPU": cpu < SHARE_OF_K6, "memory": memory < SHARE_OF_K6}
        missed = ", ".join(name for name, is_met in met.items() if not is_met)
        return [*(f"{figure(cost.wall)}, {figure(cost.cpu)}, {cost.megabytes:.0f}"
                  for cost in (vero, peer, bare)),
                times(lead), times(lag), f"{cpu:.0%}, {memory:.0%}",
                f"{self.target:g}×" if is_in_reach else f"{NEAR_FLOOR}× the floor",
                verdict(not missed) + (f": {missed}" if missed else "")]
