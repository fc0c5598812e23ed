#!/usr/bin/env python3
"""Checks that each folder of src includes only those above it in docs/architecture.md's table."""
import re
import sys
from collections.abc import Iterator
from pathlib import Path

TABLE = Path("docs/architecture.md")
ROW = re.compile(r"(?m)^\| `(src/[\w/]+)` \|")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
INCLUDE_PATH = (Path("src/engine"), Path("src"))


def folder_of(path: Path, folders: list[Path]) -> Path | None:
    return next((parent for parent in path.parents if parent in folders), None)


def find_header(name: str, source: Path) -> Path | None:
    """As the compiler does. None for a library's header."""
    for start in (source.parent, *INCLUDE_PATH):
        if (start / name).is_file():
            return (start / name).resolve().relative_to(Path.cwd())
    return None


def find_faults(source: Path, folders: list[Path]) -> Iterator[str]:
    own = folder_of(source, folders)
    if not own:
        yield f"{source}: its folder has no row in {TABLE}"
        return
    for number, line in enumerate(source.read_text(encoding="utf-8").splitlines(), 1):
        include = INCLUDE.match(line)
        header = find_header(include[1], source) if include else None
        if header and folder_of(header, folders) not in folders[:folders.index(own) + 1]:
            yield f"{source}:{number}: {header} is not above {own} in {TABLE}"


def main() -> None:
    folders = [Path(name) for name in ROW.findall(TABLE.read_text(encoding="utf-8"))]
    faults = [f"{TABLE}: there is no {folder}" for folder in folders if not folder.is_dir()]
    for source in sorted(Path("src").rglob("*.[ch]")):
        faults += find_faults(source, folders)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
