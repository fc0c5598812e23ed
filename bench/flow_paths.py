"""What calling a flow costs. Seconds are as a Budget wants them."""

from collections.abc import Sequence

import plans
from budget import Budget
from documents import QTY
from lab import Lab
from load import Load
from process import medians


def calls(lab: Lab, count: int) -> Sequence[float]:
    """Each task sends one value of its own and asserts on another."""
    load = Load(count)
    url = plans.url(load.path)
    flow = ("flows:\n  read:\n    params: { id: null, qty: null }\n    steps:\n"
            f'      - http: {{ url: "{url}?id={{{{ params.id }}}}" }}\n'
            "        assert: [status == 200, body.qty == params.qty]\n")
    callers = [f"  - name: t{number}\n    steps:\n      - call: read\n"
               f"        with: {{ id: {number}, qty: {QTY} }}\n" for number in range(count)]
    called = lab.vero([*callers, flow], load, lab.server)
    written = lab.vero([plans.task(f"t{number}", f"{url}?id={number}",
                                   ["status == 200", f"body.qty == {QTY}"])
                        for number in range(count)], load, lab.server)
    return medians(lab.runs, lambda: lab.counted(called, count).wall,
                   lambda: lab.counted(written, count).wall)


ROWS = [
    Budget("flows", "A flow called {count} times, loading included", calls, 10_000,
           "within 1.3× of its steps written out", ratio=1.3),
]
