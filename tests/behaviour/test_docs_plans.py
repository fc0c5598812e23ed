"""The manual's whole plans pass, its parts of plans load, and the README's plan fails as shown."""

import re
from contextlib import closing
from pathlib import Path
from textwrap import indent

import pytest

from daemons import Daemon
from runner import mask

ROOT = Path(__file__).parents[2]
# The YAML of these pages is not a plan, or has a test of its own.
PAGES = [page for page in sorted(ROOT.glob("docs/*.md"))
         if page.name not in ("ci.md", "themes.md", "tutorial.md")]
BLOCKS = {f"{page.name}:{text.count(chr(10), 0, found.start(1)) + 1}": found[1]
          for page in PAGES for text in [page.read_text()]
          for found in re.finditer(r"(?ms)^```yaml\n(.*?)^```", text)}
WHOLE = [place for place, text in BLOCKS.items() if re.search(r"(?m)^tasks:", text)]
PARTS = [place for place in BLOCKS if place not in WHOLE
         and not BLOCKS[place].startswith('"')]  # a file of known deviations

# What the parts take for granted.
FILES = {
    "a.pdf": "a", "logo.png": "b", "1.png": "c", "2.png": "d",
    "schemas/order.json": {"type": "object"},
    "api.json": {"openapi": "3.1.0", "paths": {"/": {"get": {"responses": {"200": {}}}}}},
    "deviations.yaml": {},
    "api.yaml": {"components": {"schemas": {"User": {"type": "object"}}}},
}


def names(pattern, text):
    return sorted(set(re.findall(pattern, text)))


def step_that_captures(results):
    captures = ", ".join(f"{name}: body" for name in results)
    return f"{{ http: {{ url: / }}, assert: status == 200, results: {{ {captures} }} }}"


def surroundings(part):
    """The start of a plan, with the env and the tasks that the part reads or needs."""
    env = ", ".join(f"{name}: text" for name in names(r"\benv\.(\w+)", part))
    others = set(names(r"(?:tasks\.|needs: \[|from: )([\w-]+)", part)) \
        - set(names(r"- name: ([\w-]+)", part))
    step = step_that_captures(names(r"\.results\.(\w+)", part))
    return f"env: {{ {env} }}\ndefaults: {{ baseUrl: 'http://127.0.0.1:18080' }}\ntasks:\n" \
        + "".join(f"- {{ name: {name}, cookies: true, steps: [{step}] }}\n" for name in others)


def wrap(part):
    """The tasks around a part, which is tasks, steps, or keys of a task, a step or a request."""
    def has(keys):
        return re.search(rf"(?m)^(?:- |  )?(?:{keys}):", part)

    task = "- name: wrapper\n"
    steps = "  steps:\n  - " + step_that_captures(names(r"(?<!\.)results\.(\w+)", part)) + "\n"
    if part.startswith("openapi:"):
        return task + steps + part
    if part.startswith("- "):
        return part if has("steps") else task + steps + indent(part, "  ")
    if has("steps|when|each"):
        return task + indent(part, "  ") + ("" if has("steps") else steps)
    if has("assert|repeat|retry|results"):
        request = "" if has("http") else " http: { url: / }"
        return f"{task}{steps}  -{request}\n" + indent(part, "    ")
    return f"{task}{steps}  - http:\n      method: POST\n      url: /\n" + indent(part, "      ")


def test_there_are_plans_of_both_kinds():
    assert len(WHOLE) >= 3 and len(PARTS) >= 6


@pytest.mark.parametrize("place", WHOLE)
def test_a_whole_plan_passes_against_the_fixture(vero, fixture, place):
    plan = BLOCKS[place]
    assert names(r"https?://[\w.:-]+", plan) == ["http://127.0.0.1:18080"]
    secrets = dict.fromkeys(names(r"secretRef: (\w+)", plan), "any-secret")
    result = vero.run(plan.replace("http://127.0.0.1:18080", fixture.url).encode(), "--strict",
                      env=secrets)
    assert (result.status, result.stderr, set(result.states.values())) == (0, "", {"passed"})


@pytest.mark.parametrize("place", PARTS)
def test_a_part_of_a_plan_loads(vero, place):
    for name, content in FILES.items():
        vero.write(name, content)
    part = BLOCKS[place]
    assert vero.check((surroundings(part) + wrap(part)).encode()).status == 0


def test_the_readme_shows_what_its_plan_prints(vero, program):
    readme = (ROOT / "README.md").read_text()
    plan, output = re.findall(r"(?ms)^```(?:yaml|text)\n(.*?)^```", readme)
    # A server of its own, whose first order this is.
    with closing(Daemon(program.with_name("vero-fixture"), "--port", "0")) as shop:
        result = vero.run(plan.replace("http://127.0.0.1:18080", shop.url).encode(), "--workers", 1)
    assert result.masked == mask(output)
