"""What snapshots cost. Seconds are as a Budget wants them."""

import json
from collections.abc import Sequence

import plans
from budget import Budget
from lab import Lab
from load import Load
from process import VERO, Command, medians


def snapshots(lab: Lab, count: int) -> Sequence[float]:
    """Each task has a file of its own. The baseline asserts each key that the file holds."""
    load = Load(count)
    url = plans.url(load.path)
    plan = lab.plan((f'  - name: t{number}\n    steps:\n      - http:\n          url: "{url}"\n'
                     "        snapshot: true\n" for number in range(count)), load, lab.server)
    Command([VERO, "run", plan, "--update-snapshots"]).output()
    body = json.loads((plan.parent / "snapshots" / plan.stem / "t0.snap").read_text())["body"]
    assertions = ["status == 200", f"len(body) == {len(body)}",
                  *(f"'body.{key} == {json.dumps(value)}'" for key, value in body.items())]
    compared = Command([VERO, "run", plan, "--jobs", load.jobs])
    written = lab.vero((plans.task(f"t{number}", url, assertions) for number in range(count)),
                       load, lab.server)
    return medians(lab.runs, lambda: lab.counted(compared, count).wall,
                   lambda: lab.counted(written, count).wall)


ROWS = [
    Budget("snapshots", "{count} snapshots, loading included", snapshots, 10_000,
           "within 1.3× of the assertions written out", ratio=1.3),
]
