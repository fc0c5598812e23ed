"""What a SQL query costs. Seconds are as a Budget wants them."""

import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module

from budget import Budget
from lab import Lab
from process import SOURCES, VERO, Command, Invalid, medians

QUERY = "select {}::int as id, 'ABC' as sku"


def queries(lab: Lab, count: int) -> Sequence[float]:
    """One after another on one connection. vero binds the number and checks each row, and psql
    has it written out and prints the row."""
    # The tests know how to start a server as any user.
    sys.path.append(str(SOURCES.parent / "tests" / "behaviour"))
    databases = import_module("databases")
    with closing(databases.Postgres()) as server:
        script, plan = lab.folder / "queries.sql", lab.folder / "queries.yaml"
        script.write_text("".join(QUERY.format(number) + ";\n" for number in range(count)))
        plan.write_text(f"""\
tasks:
  - name: queries
    steps:
      - sql: {{ url: "{server.url}", query: "{QUERY.format("$1")}",
               params: ["{{{{ repeat.index }}}}"] }}
        repeat: {{ count: {count} }}
        assert:
          - responses count {count}
          - responses all (it.rows[0].sku == "ABC")
""")
        vero = Command([VERO, "run", plan])
        psql = Command([databases.find("usr/lib/postgresql/*/bin/psql"), "-XAt", "-v",
                        "ON_ERROR_STOP=1", "-o", "/dev/null", "-f", script, server.url])
        if f"; {count} requests;" not in vero.output().replace(",", ""):
            raise Invalid(f"vero did not send {count} queries")
        return medians(lab.runs, lambda: vero.cost().wall, lambda: psql.cost().wall)


ROWS = [
    Budget("sql", "{count} SQL queries on PostgreSQL", queries, 10_000,
           "within 1.5× of `psql -f`", ratio=1.5),
]
