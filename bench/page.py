"""The places in the docs that hold figures: one for each table."""

import re
from pathlib import Path

from process import SOURCES, Invalid

FOR_USERS = SOURCES.parent / "docs" / "performance.md"
FOR_DEVELOPERS = SOURCES / "README.md"


def around_figures(page: Path, table: str) -> tuple[str, str]:
    """The page before and after the figures of that table."""
    opening, closing = f"<!-- figures of {table} -->\n", "<!-- end of figures -->"
    found = re.fullmatch(f"(.*?{re.escape(opening)}).*?({closing}.*)", page.read_text(), re.DOTALL)
    if not found:
        raise Invalid(f"{page} has no {opening.strip()} with a {closing} after it")
    return found[1], found[2]


def write(page: Path, table: str, figures: str) -> None:
    before, after = around_figures(page, table)
    page.write_text(f"{before}{figures}\n\n{after}")
