"""The manual's tables name what the program has, no more and no less, and its links resolve."""

import json
import re
from pathlib import Path

import pytest

from plans import plan, task

ROOT = Path(__file__).parents[2]
DOCS = sorted(ROOT.glob("docs/*.md"))
EXPLORER_PAGES = [ROOT / "docs" / name for name in ("explorer.md", "debugging.md", "workbench.md")]
PAGES = [*sorted(ROOT.glob("*.md")), *DOCS, ROOT / "bench/README.md"]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```$", "", page.read_text())


def tables(pages, heading):
    """The first column of each table whose first heading starts with that word."""
    found = (re.findall(r"(?m)^\|(.*?)(?<!\\)\|", table) for page in pages
             for table in re.findall(r"(?m)(?:^\|.*\n)+", prose(page)))
    return [column[2:] for column in found if re.match(rf" *{heading}\b", column[0], re.I)]


def named(pattern, columns):
    return {name for column in columns for cell in column for name in re.findall(pattern, cell)}


def test_commands(vero):
    commands = set(re.findall(r"(?m)^  ([a-z]+) ", vero("--help").stdout))
    assert named(r"`vero ([a-z]+)", tables([ROOT / "docs/commands.md"], "command")) == commands


def test_flags(vero):
    def flags_of(*command):
        lines = re.findall(r"(?m)^  (?:(-\w), )?(--\S+)", vero(*command, "--help").stdout)
        return {flag for line in lines for flag in line} - {"", "-h", "--help"}

    flag, page = r"`(--?[a-z][\w-]*)", ROOT / "docs/commands.md"
    every = set().union(*map(flags_of, re.findall(r"(?m)^  ([a-z]+) ", vero("--help").stdout)))
    assert flags_of("run") - named(flag, tables([page], "flag")) == set()
    assert every - set(re.findall(flag, prose(page))) == set()
    assert named(flag, tables(DOCS, "flag")) - every - {"-h", "--help"} == set()


def test_functions():
    table = (ROOT / "src/engine/expr/function.c").read_text()
    assert named(r"`(\w+)\(", tables(DOCS, "function")) \
        == set(re.findall(r'(?m)^    \{"(\w+)",', table))


def sections(schema, under=""):
    """The keys of each kind of map in a plan, with the key that the map stands under."""
    if isinstance(schema, list):
        for part in schema:
            yield from sections(part, under)
    elif isinstance(schema, dict):
        keys = schema.get("properties", {})
        if keys:
            yield under, frozenset(keys)
        for name, part in keys.items():
            yield from sections(part, name)
        yield from sections([part for word, part in schema.items() if word != "properties"], under)


def test_plan_keys(vero):
    known = set(sections(json.loads(vero("schema").stdout)))
    pages = [page for page in DOCS if page not in EXPLORER_PAGES]
    listed = [named(r"`(\w+)[`:]", [column]) for column in tables(pages, "key")]
    assert [table for table in listed if not any(table <= keys for _, keys in known)] == []

    # A small map needs no table, if one row, paragraph or example has all its keys.
    passages = [set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`", passage))))
                for page in pages for passage in re.split(r"\n\n|\n(?=\|)", page.read_text())]
    assert [(under, key) for under, keys in known
            if len(keys) > 5 or not any(keys | {under} <= words for words in passages)
            for key in keys.difference(*(table for table in listed if table <= keys))] == []


def test_explorer_keys(terminal, vero, server):
    term = terminal("explore", vero.write("plan.yaml", plan(task("t")), url=server.url),
                    size=(60, 150))
    term.wait_for("? help")
    term.press("?")
    listed = term.wait_for("Other glyphs").partition(" States\n")[0]
    keys = {key for column in re.findall(r"(?m)^  (\S.{8})", listed) for key in column.split()}
    # A key is a character in backticks, an arrow, or a name such as Enter or Ctrl-D.
    written = named(r"(?<=`)\S(?=`)|[←↑→↓]|\b[A-Z][\w-]+", tables(EXPLORER_PAGES, "key"))
    assert {key.lower() if len(key) > 1 else key for key in written} == keys


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = []
    for heading in re.findall(r"(?m)^#+ (.*)", prose(page)):
        slug = re.sub(r"[^\w -]", "", re.sub(r"\]\(.*?\)", "", heading)).lower().replace(" ", "-")
        yield f"{slug}-{seen.count(slug)}" if slug in seen else slug
        seen.append(slug)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert {page.name for page in DOCS} - linked == set()
