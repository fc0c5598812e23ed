"""Imports a file, and holds the result to what every import promises."""

import re
from dataclasses import dataclass


@dataclass
class Imported:
    text: str
    stderr: str

    @property
    def todos(self):
        return re.findall(r"(?m)^ *# TODO: (.*)", self.text)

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
