"""The plans that the README and the manual show: whole ones pass, and parts of one load."""

import re
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# The YAML of these pages is not a plan.
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
         if page.name not in ("ci.md", "themes.md")]
BLOCKS = {f"{page.name}:{text.count(chr(10), 0, found.start(1)) + 1}": found[1]
          for page in PAGES for text in [page.read_text()]
          for found in re.finditer(r"(?ms)^```yaml\n(.*?)^```", text)}
WHOLE = [place for place, text in BLOCKS.items() if re.search(r"(?m)^tasks:", text)]
PARTS = [place for place in BLOCKS if place not in WHOLE]

# What the parts take for granted.
FILES = {
    "a.pdf": "a", "logo.png": "b", "1.png": "c", "2.png": "d",
    "schemas/order.json": {"type": "object"},
    "api.yaml": {"components": {"schemas": {"User": {"type": "object"}}}},
}
START = """\
defaults: { baseUrl: "http://127.0.0.1:18080" }
tasks:
- name: login
  cookies: true
  steps:
  - { http: { url: / }, assert: status == 200, results: { token: body.token } }
"""
TASK = """\
- name: wrapper
  steps:
  - { http: { url: / }, assert: status == 200, results: { id: body.id, ids: body.ids } }
"""


def wrap(part):
    """A plan around tasks, steps, or some keys of a step or of a request."""
    def has(keys):
        return re.search(rf"(?m)^(?:- |  )?(?:{keys}):", part)

    if has("steps"):
        return START + part
    if part.startswith("- "):
        return START + TASK + textwrap.indent(part, "  ")
    if has("assert|repeat|retry|results"):
        return START + TASK + "  - http: { url: / }\n" + textwrap.indent(part, "    ")
    return START + TASK + "  - http:\n      method: POST\n      url: /\n" \
        + textwrap.indent(part, "      ")


def test_there_are_plans_of_both_kinds():
    assert len(WHOLE) >= 3 and len(PARTS) >= 6


@pytest.mark.parametrize("place", WHOLE)
def test_a_whole_plan_passes_against_the_fixture(vero, fixture, place):
    plan = BLOCKS[place].replace("http://127.0.0.1:18080", fixture.url)
    result = vero.run(plan.encode(), "--strict", env={"ORDERS_PASSWORD": "any password"})
    assert (result.status, result.stderr, set(result.states.values())) == (0, "", {"passed"})


@pytest.mark.parametrize("place", PARTS)
def test_a_part_of_a_plan_loads(vero, place):
    for name, content in FILES.items():
        vero.write(name, content)
    assert vero.check(wrap(BLOCKS[place]).encode()).status == 0
