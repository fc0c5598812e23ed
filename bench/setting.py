"""The versions and the hardware that a set of figures belongs to."""

import os
import platform
import re
import subprocess
from pathlib import Path

import peers
from process import VERO
from server import NGINX


def version(*command: str | Path) -> str:
    said = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    found = re.search(r"\d+(\.\d+)+", said.stdout)
    return found[0] if found else "unknown"


def versions() -> str:
    known = {"vero": version(VERO, "--version"),
             **{name: version("pkg-config", "--modversion", package) for name, package in
                [("libcurl", "libcurl"), ("OpenSSL", "openssl"), ("libyaml", "yaml-0.1")]},
             "k6": version(peers.k6(), "version"), "nginx": version(NGINX, "-v")}
    ajv = peers.NODE_MODULES / "ajv" / "package.json"
    if ajv.exists():
        known |= {"Ajv": version(peers.node(), "--print", f"require({str(ajv)!r}).version"),
                  "Node.js": version(peers.node(), "--version")}
    return ", ".join(f"{name} {number}" for name, number in known.items())


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
            f"{memory / 2**30:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}")
