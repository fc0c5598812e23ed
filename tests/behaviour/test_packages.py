"""The .deb and the .tar.gz that cpack builds, or those in the folder that VERO_PACKAGES names."""

import os
import subprocess
from pathlib import Path

import pytest

THEMES = sorted(path.stem for path in (Path(__file__).parents[2] / "themes").glob("*.yaml"))


def output(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture(scope="module")
def packages(program, tmp_path_factory):
    if "VERO_PACKAGES" in os.environ:
        return Path(os.environ["VERO_PACKAGES"])
    folder = tmp_path_factory.mktemp("packages")
    build = next(parent for parent in program.parents if (parent / "CPackConfig.cmake").exists())
    output("cpack", "--config", build / "CPackConfig.cmake", "-B", folder)
    return folder


@pytest.fixture(scope="module", params=["deb", "tar.gz"])
def unpacked(request, packages, tmp_path_factory):
    [package] = packages.glob(f"vero*.{request.param}")
    folder = tmp_path_factory.mktemp("unpacked") / "déballé ici"
    folder.mkdir()
    if request.param == "deb":
        output("dpkg-deb", "--extract", package, folder)
    else:
        output("tar", "-xf", package, "-C", folder)
    [prefix] = folder.iterdir()
    return prefix


def test_the_demo_runs_from_any_path(vero, unpacked):
    vero.program = unpacked / "bin/vero"
    result = vero("demo", "orders", "bodies")
    assert (result.status, result.stderr) == (0, "")


def test_the_themes_are_found(vero, unpacked):
    vero.program = unpacked / "bin/vero"
    assert sorted(path.stem for path in (unpacked / "share/vero/themes").iterdir()) == THEMES
    assert vero("demo", "orders", "--theme", "gruvbox").status == 0
    assert vero("demo", "orders", "--theme", "missing").status == 2


def test_nothing_links_to_the_source_tree(unpacked):
    assert [path for path in unpacked.rglob("*") if path.is_symlink()] == []


@pytest.mark.parametrize("path, command", [
    ("man/man1/vero.1", "manual"),
    ("bash-completion/completions/vero.bash", "completion bash"),
    ("zsh/site-functions/_vero", "completion zsh"),
    ("zsh/vendor-completions/_vero", "completion zsh"),
    ("fish/vendor_completions.d/vero.fish", "completion fish"),
])
def test_the_manual_and_the_completions_are_in_place(vero, unpacked, path, command):
    vero.program = unpacked / "bin/vero"
    assert (unpacked / "share" / path).read_text() == vero(*command.split()).stdout != ""


def test_the_deb_depends_on_what_is_linked_and_on_what_is_opened_later(packages):
    [package] = packages.glob("vero*.deb")
    depends = output("dpkg-deb", "--field", package, "Depends")
    for name in ("libcurl", "libyaml", "libncursesw", "libcjson", "libxml2", "ca-certificates"):
        assert name in depends
