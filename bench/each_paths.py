"""What the rows of `each` cost. Seconds are as a Budget wants them."""

from collections.abc import Sequence

import plans
from budget import Budget
from documents import QTY
from lab import Lab
from load import Load
from process import medians


def csv_rows(lab: Lab, count: int) -> Sequence[float]:
    """Each request sends one cell and asserts on another. The repeat sends its index."""
    load, table = Load(count), lab.folder / "rows.csv"
    table.write_text("id,name,qty\n" + "".join(f'{row},"Item, no. {row}",{QTY}\n'
                                               for row in range(count)))
    url = plans.url(load.path)
    rows = lab.vero([plans.task("t0", url + "?id={{ row.id }}",
                                ["status == 200", "body.qty == number(row.qty)"],
                                keys=[f"each: {{ file: {table.name} }}"])], load, lab.server)
    repeat = lab.vero([plans.repeated("t0", url + "?id={{ repeat.index }}", load,
                                      load.assertions("it."))], load, lab.server)
    return medians(lab.runs, lambda: lab.counted(rows, count).wall,
                   lambda: lab.counted(repeat, count).wall)


ROWS = [
    Budget("each", "{count} rows of CSV, loading included", csv_rows, 100_000,
           "within 1.5× of a parallel repeat", ratio=1.5),
]
