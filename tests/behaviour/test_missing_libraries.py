"""A library that is opened on first use is needed only by the steps that use it."""

import pytest

from plans import plan, task


@pytest.mark.parametrize("url, file, package", [
    ("postgres://127.0.0.1:1/shop", "libpq.so.5", "libpq5"),
    ("mysql://ada@127.0.0.1:1/shop", "libmariadb.so.3", "libmariadb3"),
    ("sqlite::memory:", "libsqlite3.so.0", "libsqlite3-0")])
def test_a_step_names_the_package_to_install(vero, tmp_path, url, file, package):
    (tmp_path / file).touch()  # the loader gives up at the first file of that name
    query = {"sql": {"url": url, "query": "select 1 as one"}}
    result = vero.run(plan(task("query", query)), env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert f"cannot open {file}; install {package}" in result.stdout
