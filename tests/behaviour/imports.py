"""Imports a file, and holds the result to what every import promises."""

import json
import re
import textwrap
from dataclasses import dataclass


def scalar(written):
    if written.startswith("|"):
        return textwrap.dedent(written.split("\n", 1)[1]).strip()
    if written.startswith("'"):
        return written[1:-1].replace("''", "'")
    return json.loads(written) if written.startswith('"') else written


def todos_in(text):
    """The comments, then the missing values, and then each step's `todo`."""
    written = re.findall(r"(?m)^    missingValue: (.*(?:\n {6}.*)*)", text)
    for entries in re.findall(r"(?m)^ {8}todo:((?:\n {10}.*)+)", text):
        written += re.split(r"\n {10}- ", entries)[1:]
    return re.findall(r"(?m)^ *# TODO: (.*)", text) + [scalar(each) for each in written]


@dataclass
class Imported:
    text: str
    stderr: str

    @property
    def todos(self):
        return todos_in(self.text)

    @property
    def secrets(self):
        return re.findall(r"\{ secretRef: (\w+) \}", self.text)


def imported(vero, kind, content):
    """Leaves the plan in plan.yaml."""
    result = vero("import", kind, vero.write("source", content))
    assert result.status == 0
    plan = Imported(result.stdout, result.stderr)
    assert re.search(rf"with {len(plan.todos)} TODOs?\n$", plan.stderr)
    assert all(f"\n#   {name}\n" in plan.text for name in plan.secrets)
    assert vero("check", "--strict", vero.write("plan.yaml", plan.text.encode())).status == 0
    return plan


def refusal(vero, kind, content):
    result = vero("import", kind, vero.write("source", content))
    assert (result.status, result.stdout) == (2, "")
    return result.stderr.removeprefix("vero: source").strip(": \n")
