"""Measures vero against k6, bare libcurl and its own budgets, and prints Markdown."""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

import lab
import markdown
import setting
from process import Invalid
from rows import TABLES, USUAL_TABLES


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def read_options() -> argparse.Namespace:
    names = "\n".join(f"  {table.name}: {' '.join(row.name for row in table.rows)}"
                      for table in TABLES)
    usual = [table.name for table in USUAL_TABLES]
    parser = argparse.ArgumentParser("bench/run", description=__doc__,
                                     epilog=f"tables and their rows:\n{names}",
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", default=usual,
                        help=f"a row or a table (default: {' '.join(usual)})")
    parser.add_argument("--runs", type=positive, default=5, metavar="N",
                        help="take the median of N runs (default: 5)")
    parser.add_argument("--scale", type=positive, default=1, metavar="N",
                        help="N times the requests, tasks and secrets")
    parser.add_argument("--keep", type=Path, metavar="FOLDER",
                        help="leave the plans, bodies and nginx's files in this new folder")
    options = parser.parse_args()
    known = {table.name for table in TABLES} | {row.name for table in TABLES for row in table.rows}
    if unknown := [name for name in options.rows if name not in known]:
        parser.error(f"unknown row {unknown[0]}; the tables and their rows are\n{names}")
    if options.keep and options.keep.exists():
        parser.error(f"--keep {options.keep}: it is already there")
    return options


def print_tables(bench: lab.Lab, wanted: list[str]) -> None:
    for table in TABLES:
        rows = [row for row in table.rows if table.name in wanted or row.name in wanted]
        if rows:
            print(markdown.head(table.title, table.columns), flush=True)
        for row in rows:
            try:
                print(markdown.row(row.measure(bench)), flush=True)
            except Invalid as fault:
                sys.exit(f"bench/run: {row.name}: {fault}")


def main() -> None:
    options = read_options()
    if options.keep:
        options.keep.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary).resolve()
        with lab.opened(folder, options.runs, options.scale) as bench:
            print_tables(bench, options.rows)
    print(f"\n- Command: `{shlex.join(['bench/run', *sys.argv[1:]])}`, medians of {options.runs}",
          f"- Versions: {setting.versions()}", f"- Hardware: {setting.hardware()}", sep="\n")


if __name__ == "__main__":
    try:
        main()
    except Invalid as fault:
        sys.exit(f"bench/run: {fault}")
