"""Finds the programs that vero is compared with, or installs them in the build folder."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from process import PROGRAMS, SOURCES, Command, Invalid

AJV_PACKAGE = "ajv@8"
NODE_MODULES = PROGRAMS / "node_modules"


@cache
def program(name: str, conda_package: str) -> Path:
    if found := shutil.which(name):
        return Path(found)
    prefix = PROGRAMS / conda_package
    if not (prefix / "bin" / name).exists():
        if not shutil.which("micromamba"):
            raise Invalid(f"put {name} on the PATH, or micromamba to install it from conda-forge")
        subprocess.run(["micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
                        "--channel", "conda-forge", conda_package], stdout=sys.stderr, check=True)
    return prefix / "bin" / name


def k6() -> Path:
    return program("k6", "k6")


def node() -> Path:
    return program("node", "nodejs")


def ajv(schema: Path, body: Path, count: int) -> Command:
    if not (NODE_MODULES / "ajv").exists():
        subprocess.run([node(), program("npm", "nodejs"), "install", "--silent", "--no-audit",
                        "--prefix", PROGRAMS, AJV_PACKAGE], stdout=sys.stderr, check=True)
    return Command([node(), SOURCES / "ajv" / "validate.js", schema, body, count],
                   {"NODE_PATH": str(NODE_MODULES)})
