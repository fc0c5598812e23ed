"""The places in docs/performance.md that hold figures: one for each scale."""

import re

from process import SOURCES, Invalid

PAGE = SOURCES.parent / "docs" / "performance.md"


def around_figures(scale: float) -> tuple[str, str]:
    """The page before and after the figures of that scale."""
    opening, closing = f"<!-- figures at scale {scale:g} -->\n", "<!-- end of figures -->"
    found = re.fullmatch(f"(.*?{re.escape(opening)}).*?({closing}.*)", PAGE.read_text(), re.DOTALL)
    if not found:
        raise Invalid(f"{PAGE} has no {opening.strip()} with a {closing} after it")
    return found[1], found[2]


def write(scale: float, figures: str) -> None:
    before, after = around_figures(scale)
    PAGE.write_text(f"{before}{figures}\n\n{after}")
