"""What running commands costs. Seconds are as a Budget wants them."""

import shutil
from collections.abc import Sequence

from budget import Budget
from lab import Lab
from process import VERO, Command, medians

JOBS = 16


def commands(lab: Lab, count: int) -> Sequence[float]:
    """Each task runs `true` with one argument, and both tools run as many at once."""
    plan, numbers = lab.folder / "commands.yaml", lab.folder / "numbers.txt"
    plan.write_text("tasks:\n" + "".join(
        f'  - name: t{number}\n    steps:\n      - exec: {{ run: ["true", "{number}"] }}\n'
        for number in range(count)))
    numbers.write_text("".join(f"{number}\n" for number in range(count)))
    vero = Command([VERO, "run", plan, "--allow-exec", "--jobs", JOBS])
    xargs = Command([shutil.which("xargs"), "-a", numbers, "-n", 1, "-P", JOBS, "true"])
    return medians(lab.runs, lambda: vero.cost().wall, lambda: xargs.cost().wall)


ROWS = [
    Budget("commands", "{count} commands, loading included", commands, 2000,
           "within 1.5× of `xargs`", ratio=1.5),
]
