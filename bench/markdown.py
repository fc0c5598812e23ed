"""How figures and tables are written."""

from collections.abc import Iterable


def figure(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.2f}"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1}f} ms"


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def head(title: str, columns: list[str]) -> str:
    return f"\n### {title}\n\n{row(columns)}\n{row('---' for _ in columns)}"
