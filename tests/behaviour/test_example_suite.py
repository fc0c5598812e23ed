"""examples/library, and the part of vero-fixture that it tests."""

import shutil
import xml.etree.ElementTree as ET

import pytest

ROWS = [f"validation/refuses[{row}]" for row in (1, 2, 3, 4)]
TASKS = ["auth/login", "auth/needs-a-token", "books/create", "books/read", "books/read-by-graphql",
         "books/update", "books/lend-only-once", "books/delete", "paging/fill", "paging/walk",
         "paging/empty", *ROWS, "website/sign-in", "website/account"]


@pytest.fixture
def suite(vero, program, fixture):
    """Runs a copy of the suite, as its first file says to."""
    shutil.copytree(program.parents[1] / "share/vero/examples/library", vero.folder / "library")
    return lambda *flags: vero("run", "library/", "--env-file", "library/local.env", "--strict",
                               "--env", f"baseUrl={fixture.url}", *flags)


def edit(vero, name, old, new):
    path = vero.folder / "library" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_it_passes_and_leaves_nothing_behind(suite):
    # With one run id, a book that was left on its shelf would fail the second run's paging.
    for _ in range(2):
        result = suite("--run-id", "whole")
        assert (result.status, result.stderr) == (0, "")
        assert result.states == dict.fromkeys(TASKS, "passed")


@pytest.mark.parametrize("name", ["library", "examples/library/"])
def test_the_demo_runs_it_by_name(vero, name):
    assert vero("demo", name).states == dict.fromkeys(TASKS, "passed")


def test_a_tag_brings_the_login_and_the_clean_up(suite):
    result = suite("--tag", "smoke")
    assert result.states == dict.fromkeys(
        ["auth/login", "auth/needs-a-token", "books/create", "books/read", "books/delete",
         "website/sign-in", "website/account"], "passed")


def test_its_shards_merge_into_one_report(vero, suite):
    parts = [suite("--shard", f"{part}/3", "--events", f"{part}.jsonl") for part in (1, 2, 3)]
    assert all(part.status == 0 and 0 < len(part.states) < len(TASKS) for part in parts)
    merged = vero("report", "1.jsonl", "2.jsonl", "3.jsonl", "--junit", "junit.xml")
    assert (merged.status, merged.states) == (0, dict.fromkeys(TASKS, "passed"))
    assert len(ET.parse(vero.folder / "junit.xml").findall(".//testcase")) == len(TASKS)


def test_no_output_holds_a_credential(vero, suite):
    result = suite("--verbose", "--events", "log", "--har", "har", "--json", "json")
    files = "".join((vero.folder / name).read_text() for name in ("log", "har", "json"))
    assert result.status == 0
    assert [secret for secret in ("local-client-secret", "local-password", "access-", "session-",
                                  "csrf-") if secret in result.stdout + files] == []


def test_it_cleans_up_after_a_failure(vero, suite):
    edit(vero, "paging.yaml", "[3, 3, 1]", "[7]")
    assert suite("--run-id", "broken", "--fail-fast", "--only", "walk").states == {
        "auth/login": "passed", "paging/fill": "passed", "paging/walk": "failed",
        "paging/empty": "passed"}


@pytest.mark.parametrize("name, old, new, task", [
    ("local.env", "=local-client-secret", "=wrong-secret", "auth/login"),
    ("local.env", "=local-password", "=wrong-password", "website/sign-in"),
    ("auth.yaml", "client_credentials", "password", "auth/login"),
    ("auth.yaml", ", auth: null", "", "auth/needs-a-token"),
    ("auth.yaml", "results.token }}", "results.token }}x", "books/create"),
    ("book.graphql", "year", "yaer", "books/read-by-graphql"),
    ("books.yaml", "If-Match", "If-None-Match", "books/update"),
    ("books.yaml", "method: DELETE", "method: GET", "books/delete"),
    ("paging.yaml", "default(previous.body.next, 0)", "0", "paging/walk"),
    ("bad-books.csv", "1449", "1450", "validation/refuses[3]"),
    ("website.yaml", "{{ results.csrf }}", "x{{ results.csrf }}", "website/sign-in"),
    ("website.yaml", "{ from: sign-in }", "true", "website/account"),
])
def test_the_fixture_notices_a_mistake(vero, suite, name, old, new, task):
    edit(vero, name, old, new)
    result = suite()
    assert (result.status, result.states[task]) == (1, "failed")
