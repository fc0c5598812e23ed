"""What the HTML report costs to write and to open, in seconds as a Budget wants them."""

import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import plans
from lab import Lab
from load import Load
from process import Command, Invalid, medians

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--no-first-run", "--disable-sync",
                  "--disable-background-networking", "--disable-component-update",
                  "--host-resolver-rules=MAP * ~NOTFOUND"]


def commands(lab: Lab, count: int, report: Path) -> list[Command]:
    """A run that writes the report, and the same run without it."""
    run = lab.vero(plans.independent(Load(count)), Load(count), lab.server)
    return [replace(run, words=[*run.words, "--html", report]), run]


def writing(lab: Lab, count: int) -> Sequence[float]:
    def wall(command: Command) -> float:
        return lab.counted(command, count).wall
    runs = commands(lab, count, lab.folder / "report.html")
    return medians(lab.runs, *(partial(wall, command) for command in runs))


def shown(page: Path, words: str) -> float:
    """From the start of a browser until it has loaded the page, and the page has those words."""
    if not shutil.which("chromium"):
        raise Invalid("chromium is missing: run scripts/install-packages browser")
    # As root, Chromium starts only without its sandbox.
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as profile:
        start = time.perf_counter()
        text = Command(["chromium", *CHROMIUM_FLAGS, *sandbox, f"--user-data-dir={profile}",
                        "--dump-dom", page.as_uri()]).output()
        seconds = time.perf_counter() - start
    if words not in text:
        raise Invalid(f"{page.name} does not say {words!r}")
    return seconds


def opening(lab: Lab, count: int) -> Sequence[float]:
    report, empty = lab.folder / "report.html", lab.folder / "empty.html"
    empty.write_text("<!doctype html><title>empty</title>")
    lab.counted(commands(lab, count, report)[0], count)
    return medians(lab.runs, partial(shown, report, f"{count:,} tasks passed"),
                   partial(shown, empty, "empty"))
