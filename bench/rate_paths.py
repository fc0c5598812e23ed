"""Whether a step with `for` keeps a high rate, and what each response costs in memory."""

import json
from dataclasses import dataclass

import plans
from lab import Lab
from load import Load
from markdown import verdict
from process import Command, Cost

RATE = 20_000
SECONDS = 60  # in a much shorter run, the allocator's noise outweighs the responses
MOST_SECONDS = 480  # a step sends at most 10,000,000 requests
JOBS = 256
ASSERTIONS = ["len(responses where (it.status != 200)) < 10",
              "percentile(responses map (it.duration.total), 95) < 250ms"]


def sustain(lab: Lab, milliseconds: int) -> tuple[float, Cost]:
    """The rate by vero's own report, of requests that the server has counted."""
    load = Load(RATE * milliseconds // 1000, jobs=JOBS)
    # A run opens connections as its worst moment needs them, and they would pass for responses.
    burst = plans.task("t0", plans.url(load.path), ASSERTIONS[:1],
                       step_keys=[f"repeat: {{ count: {JOBS}, mode: parallel }}"])
    task = plans.task("t1", plans.url(load.path), ASSERTIONS, keys=[plans.needs([0])],
                      step_keys=[f"repeat: {{ for: {milliseconds}ms, rate: {RATE}/s }}"])
    report = lab.folder / "rate.json"
    words = lab.vero([burst, task], load, lab.server).words
    cost = lab.counted(Command([*words, "--json", report]), JOBS + load.count)
    return json.loads(report.read_text())["tasks"][1]["steps"][0]["figures"]["rate"], cost


@dataclass(frozen=True)
class SustainedRate:
    """The memory of a response is what a run takes over one a third as long."""

    name: str

    def measure(self, lab: Lab) -> list[str]:
        milliseconds = min(lab.scaled(SECONDS * 1000), MOST_SECONDS * 1000)
        _, short = sustain(lab, milliseconds // 3)
        rate, long = sustain(lab, milliseconds)
        more = RATE * (milliseconds - milliseconds // 3) / 1000
        each = (long.megabytes - short.megabytes) * 1e6 / more
        return [f"{RATE:,} requests a second for {milliseconds / 1000:g} s",
                f"{rate:,.0f}/s; {each:.0f} bytes a response", "", "",
                "the rate within 1%; under 32 bytes a response",
                verdict(abs(rate - RATE) <= RATE / 100 and each < 32)]


ROWS = [SustainedRate("rate")]
