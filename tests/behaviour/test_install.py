"""An installed vero finds its fixture and its examples from where it is."""

import shutil

import pytest


@pytest.fixture
def moved(vero, program, tmp_path):
    """A copy of the installed tree, from which `vero` then runs."""
    prefix = tmp_path / "moved here"
    for folder in ("bin", "share"):
        shutil.copytree(program.parents[1] / folder, prefix / folder)
    vero.program = prefix / "bin/vero"
    return prefix


def test_a_moved_tree_runs_the_demo(vero, moved):
    result = vero("demo")
    assert (result.status, result.stderr) == (0, "")


def test_a_moved_tree_reads_its_own_examples(vero, moved):
    (moved / "share/vero/examples/orders.yaml").rename(moved / "share/vero/examples/renamed.yaml")
    assert vero("demo", "renamed").status == 0


def test_a_link_to_vero_finds_the_tree(vero, moved, tmp_path):
    link = tmp_path / "vero"
    link.symlink_to(vero.program)
    vero.program = link
    assert vero("demo", "orders").status == 0


def test_a_missing_fixture_is_named(vero, moved):
    (moved / "bin/vero-fixture").unlink()
    result = vero("demo")
    assert (result.status, result.stderr) == \
        (3, f"vero: cannot start {moved}/bin/vero-fixture: No such file or directory\n")


def test_missing_examples_are_named(vero, moved):
    shutil.rmtree(moved / "share")
    result = vero("demo")
    assert result.stderr == f"vero: there are no examples in {moved}/share/vero/examples\n"
    assert result.status == 2
