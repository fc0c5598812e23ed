"""Which line of a CSV file is its header."""

import json

import pytest

from plans import plan, step, task


def reading(*columns):
    return plan(task("a", step("".join(f"/{{{{ row.{name} }}}}" for name in columns)),
                     each={"file": "c.csv"}))


@pytest.mark.parametrize("content, column, hint", [
    ("field\nemail\nname\ncity\n", "name", "line 3 looks like the header, but only a line with"),
    ("id,usr\n1,user\n2,admin\n", "user", 'did you mean "usr"?'),
    ("id,usr,\n1,user,x\n2,admin,y\n", "user", 'did you mean "usr"?'),
    ("id;role;;\n1;user;x;\n2;admin;y;\n", "user", "line 2 looks like the header"),
    ("id,role\n1,user\n2,admin\n", "user", "line 2 looks like the header"),
    (",role\n1,user\n2,admin\n", "user", "line 2 looks like the header"),
    ("id,roles\n1,admin;user\n2,a;b\n", "user", "line 2 looks like the header"),
    ("id;a;b\n1;USER;\n2;admin;\n", "user", "line 2 looks like the header"),
])
def test_a_row_of_data_is_never_taken_for_the_header(vero, server, content, column, hint):
    vero.write("c.csv", content.encode())
    result = vero.run(reading(column), url=server.url)
    assert f'the rows at c.csv:1 have no column "{column}"; {hint}' in result.stderr
    assert (result.status, server.requests) == (2, [])


@pytest.mark.parametrize("title", ["Users\n", "Users,,\n,,\n", "Users\nas of,May\n", "user\n"])
def test_a_line_with_fewer_cells_is_a_title(vero, server, title):
    vero.write("c.csv", f"{title}id,user,note\n1,user,\n2,bob,\n".encode())
    assert vero.run(reading("user"), "--jobs", 1, url=server.url).status == 0
    assert server.targets == ["/user", "/bob"]


@pytest.mark.parametrize("content, cause", [
    (b"user\n\x81\n", "in neither UTF-8 nor Windows-1252"),
    ("user\n".encode("utf-16-le").join([b"\xff\xfe", b"\x00\xdc"]), "not valid UTF-16"),
])
def test_bytes_that_are_no_character_are_never_sent(vero, server, content, cause):
    vero.write("c.csv", content)
    result = vero.run(reading("user"), url=server.url)
    assert "c.csv" in result.stderr and cause in result.stderr
    assert (result.status, server.requests) == (2, [])


def test_every_cell_of_a_wide_table_goes_by_its_name(vero, server):
    columns = range(16000)
    lines = [",".join(f"{start}{i}" for i in columns) for start in "Cv"]
    vero.write("c.csv", "\n".join(lines).encode())
    sending = {"http": {"method": "POST", "url": "$url/{{ row.c15999 }}", "json": "{{ row }}"},
               "assert": ["status == 200"]}
    assert vero.run(plan(task("a", sending, each={"file": "c.csv"})), url=server.url).status == 0
    assert server.targets == ["/v15999"]
    assert json.loads(server.requests[0].body) == {
        f"{'c' if i == 15999 else 'C'}{i}": f"v{i}" for i in columns}
