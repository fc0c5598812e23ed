"""Measures vero against k6, bare libcurl and its own budgets, and prints Markdown."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import lab
import markdown
import page
import setting
from process import Invalid
from rows import TABLES, Table

LARGEST_SCALE = 10  # a repeat has at most a million requests


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def factor(text: str) -> float:
    if not 0 < float(text) <= LARGEST_SCALE:
        raise ValueError(text)
    return float(text)


def read_options() -> argparse.Namespace:
    names = "\n".join(f"  {table.name}: {' '.join(row.name for row in table.rows)}"
                      for table in TABLES)
    parser = argparse.ArgumentParser("bench/run", description=__doc__,
                                     epilog=f"tables and their rows:\n{names}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", default=[table.name for table in TABLES],
                        help="a row or a table (default: all)")
    parser.add_argument("--runs", type=positive, default=5, metavar="N",
                        help="take the median of N runs (default: 5)")
    parser.add_argument("--scale", type=factor, default=1, metavar="X",
                        help="X times the requests, tasks and secrets, such as 0.1; at most "
                        f"{LARGEST_SCALE}")
    parser.add_argument("--write", action="store_true",
                        help="replace the figures of these tables in the docs")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave the plans, bodies and nginx's files in this new folder")
    options = parser.parse_args()
    known = {table.name for table in TABLES} | {row.name for table in TABLES for row in table.rows}
    if unknown := [name for name in options.rows if name not in known]:
        parser.error(f"unknown row {unknown[0]}; the tables and their rows are\n{names}")
    if options.keep and options.keep.exists():
        parser.error(f"--keep {options.keep}: it is already there")
    if options.write and (options.scale != 1 or set(options.rows) - {each.name for each in TABLES}):
        parser.error("--write takes whole tables at their usual size")
    return options


def measure(table: Table, bench: lab.Lab, wanted: list[str], invalid: list[str]) -> Iterator[str]:
    """A row that cannot be measured says so, and is added to `invalid`."""
    rows = [row for row in table.rows if table.name in wanted or row.name in wanted]
    if rows:
        yield markdown.head(table.title, table.columns)
    for row in rows:
        try:
            yield markdown.row(row.measure(bench))
        except Invalid as fault:
            print(f"bench/run: {row.name}: {fault}", file=sys.stderr)
            invalid.append(row.name)
            yield markdown.row([row.name, *[""] * (len(table.columns) - 2), "**not measured**"])


def describe_setting(table: Table, runs: int) -> str:
    return (f"\nMedians of {runs}, by `bench/run --runs {runs} {table.name}`, on "
            f"{setting.hardware()}.\nVersions: {setting.versions()}.")


def report(table: Table, bench: lab.Lab, options: argparse.Namespace, invalid: list[str]) -> None:
    lines = []
    for line in measure(table, bench, options.rows, invalid):
        print(line, flush=True)
        lines.append(line)
    if not lines:
        return
    lines.append(describe_setting(table, options.runs))
    print(lines[-1], flush=True)
    if options.write:
        page.write(table.page, table.name, "\n".join(lines))


def main() -> None:
    options = read_options()
    for table in TABLES if options.write else []:
        page.around_figures(table.page, table.name)  # refuses now rather than after the run
    if options.keep:
        options.keep.mkdir(parents=True)
    invalid: list[str] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary).resolve()
        with lab.opened(folder, options.runs, options.scale) as bench:
            for table in TABLES:
                report(table, bench, options, invalid)
    if invalid:
        raise Invalid(f"not measured: {' '.join(invalid)}")


if __name__ == "__main__":
    try:
        main()
    except Invalid as fault:
        sys.exit(f"bench/run: {fault}")
