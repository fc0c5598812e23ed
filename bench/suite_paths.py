"""What a suite of many files costs to load. Seconds are as a Budget wants them."""

from collections.abc import Sequence
from pathlib import Path

import plans
from lab import Lab
from process import VERO, Command, Invalid, medians

TASKS_PER_FILE = 10
FILES_PER_FOLDER = 50
PREAMBLE = """\
env: { origin0: "http://127.0.0.1" }
defaults:
  headers: { Authorization: "Bearer {{ tasks.login.results.token }}" }
tasks:
"""
LOGIN = plans.task("login", plans.url("/login"), ["status == 200"],
                   step_keys=["results: { token: body.token }"])


def tasks_of(file: int) -> str:
    return "".join(plans.task(f"t{file}-{number}", plans.url(f"/items/{file}/{number}"),
                              ["status == 200", f"body.id == {number}"])
                   for number in range(TASKS_PER_FILE))


def write_suite(folder: Path, count: int) -> None:
    for file in range(count):
        path = folder / f"area-{file // FILES_PER_FOLDER}" / f"plan-{file}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("include: ../auth.yaml\ntasks:\n" + tasks_of(file))
    (folder / "auth.yaml").write_text(PREAMBLE + LOGIN)


def many_files(lab: Lab, count: int) -> Sequence[float]:
    """Each file includes one login. The baseline has the same tasks in a single file."""
    folder, single = lab.folder / "suite", lab.folder / "suite-in-one.yaml"
    write_suite(folder, count)
    single.write_text(PREAMBLE + LOGIN + "".join(map(tasks_of, range(count))))
    suite, baseline = Command([VERO, "check", folder]), Command([VERO, "check", single])
    if suite.output().count(f": ok, {TASKS_PER_FILE} tasks") != count:
        raise Invalid("vero did not load every file")
    return medians(lab.runs, lambda: suite.cost().wall, lambda: baseline.cost().wall)
