"""The completions, each in its real shell, and the manual page."""

import re
import subprocess
from contextlib import closing

import pytest

from terminal import Terminal

STARTS = {
    "bash": (["bash", "--norc"], "source vero.bash"),
    "zsh": (["zsh", "-f"], "fpath+=($PWD); autoload compinit; compinit -u -D"),
    "fish": (["fish", "--no-config", "--private"], "source vero.fish"),
}
COMPLETED = {
    "vero ch": "vero check",
    "vero --vers": "vero --version",
    "vero run --fail-f": "vero run --fail-fast",
    "vero run my-p": "vero run my-plan.yaml",
    "vero run a.yaml --strict my-p": "vero run a.yaml --strict my-plan.yaml",
    "vero run --junit my-p": "vero run --junit my-plan.yaml",
    "vero run --color al": "vero run --color always",
    "vero run --color=ne": "vero run --color=never",
    "vero check --graph m": "vero check --graph mermaid",
    "vero import po": "vero import postman",
    "vero import har my-p": "vero import har my-plan.yaml",
    "vero completion z": "vero completion zsh",
}
LEFT_ALONE = ["vero check --fail-fa", "vero run --jobs my-p", "vero run -j my-p",
              "vero schema my-p", "vero my-p"]


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_commands_flags_values_and_files(vero, shell):
    script = vero("completion", shell).stdout
    vero.write("_vero" if shell == "zsh" else f"vero.{shell}", script.encode())
    vero.write("my-plan.yaml", "")
    # A stand-in that notes its arguments.
    vero.write("bin/vero", '#!/bin/sh\necho vero "$@" >> lines\necho "ran $(wc -l < lines)."\n')
    (vero.folder / "bin/vero").chmod(0o755)
    # Without this folder, fish spends seconds reading every manual page.
    (vero.folder / "home/.local/share/fish/generated_completions").mkdir(parents=True)
    command, setup = STARTS[shell]
    env = {"HOME": str(vero.folder / "home"), "PATH": f"{vero.folder}/bin:/usr/bin:/bin"}
    with closing(Terminal(command, vero.folder, size=(120, 50), env=env)) as term:
        term.type(f"{setup}; vero\n")
        term.wait_for("ran 1.")
        for count, line in enumerate([*COMPLETED, *LEFT_ALONE], 2):
            term.type(f"{line}\t\n")
            term.wait_for(f"ran {count}.")
    assert (vero.folder / "lines").read_text().splitlines() == \
        ["vero", *COMPLETED.values(), *LEFT_ALONE]


def test_another_shell_is_refused(vero):
    result = vero("completion", "csh")
    assert (result.status, result.stdout, result.stderr) == \
        (2, "", 'vero: there are completions for bash, zsh and fish, not for "csh"\n')


def mandoc(page, *flags):
    return subprocess.run(["mandoc", *flags], input=page, text=True, capture_output=True)


def test_the_manual_is_clean_roff(vero):
    lint = mandoc(vero("manual").stdout, "-Tlint", "-Wwarning")
    assert (lint.returncode, lint.stdout, lint.stderr) == (0, "", "")


def test_the_manual_has_every_command_and_flag_of_the_help(vero):
    manual = re.sub(".\b", "", mandoc(vero("manual").stdout, "-Tascii").stdout)
    commands = re.findall(r"(?m)^  ([a-z]+) ", vero("--help").stdout)
    assert "run" in commands
    for command in commands:
        assert f"vero {command}" in manual
        for flag in re.findall(r"(?m)^  (?:-\w, )?(--\S+)", vero(command, "--help").stdout):
            assert re.search(rf" {flag}\s", manual)
