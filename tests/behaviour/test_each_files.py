"""The files that `each` reads, as people and their programs save them."""

import json

import pytest

from plans import plan, step, task

PLAN = """
    tasks:
      - name: send
        each: { file: $file }
        steps:
          - http:
              method: POST
              url: $url/
              json: { name: "{{ row.name }}", note: "{{ row.note }}" }
            assert: [status == 200]
    """
ROWS = [{"name": "Zoë", "note": 'a, b; "c"\n€5'}, {"name": "007", "note": "{{ env.x }}"}]
CLEAN = 'name,note\nZoë,"a, b; ""c""\n€5"\n007,{{ env.x }}\n'


def separated(separator):
    return CLEAN.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


def sent(vero, server, content, file="cases.csv"):
    vero.write(file, content if isinstance(content, bytes) else content.encode())
    assert vero.run(PLAN, "--jobs", 1, url=server.url, file=file).status == 0
    return [json.loads(request.body) for request in server.requests]


SAVED = {
    "clean": CLEAN,
    "semicolons": separated(";"),
    "tabs in UTF-16": separated("\t").encode("utf-16"),
    "UTF-16BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "sep line": "sep=|\n" + separated("|"),
    "empty rows": "\n,\n" + CLEAN.replace("007", ",\n \n007") + ",\n\n",
    "title": "Cases, as of May;\n;\n" + separated(";"),
    "title like a column": "Name,\n" + CLEAN,
    "letter case": CLEAN.replace("name,note", "NAME,Note "),
    "typed with spaces": 'name, note\nZoë, "a, b; ""c""\n€5"\n007 , {{ env.x }}\n',
    "columns with no name": ',name,note,\n0,Zoë,"a, b; ""c""\n€5",\n1,007,{{ env.x }},\n',
}


@pytest.mark.parametrize("form", SAVED)
def test_csv_gives_the_same_rows_however_it_was_saved(vero, server, form):
    assert sent(vero, server, SAVED[form]) == ROWS


def test_a_file_without_a_header_is_not_quoted(vero):
    vero.write("c.csv", b"ann,password-of-ann\nbob,password-of-bob\n")
    result = vero.check(PLAN, url="http://127.0.0.1", file="c.csv")
    assert 'no column "name"; the file must start with a row of column names' in result.stderr
    assert "password" not in result.stderr


def test_a_cell_keeps_its_spaces_and_may_be_empty(vero, server):
    assert sent(vero, server, "name,note\n x ,\n") == [{"name": " x ", "note": ""}]


@pytest.mark.parametrize("file, content", [
    ("cases.JSON", json.dumps(ROWS, indent="\t")),
    ("cases.yml", '- {name: Zoë, note: "a, b; \\"c\\"\\n€5"}\n- {name: 007, note: "{{ env.x }}"}')])
def test_json_and_yaml_are_data_without_templates(vero, server, file, content):
    assert sent(vero, server, content, file) == ROWS


@pytest.mark.parametrize("file, content, words", [
    ("c.csv", b'name,note\r\n"a\r\nb",c\r\nd\r\n',
     "c.csv:4: this row has 1 cell, but the header on line 1 has 2"),
    ("c.csv", b"name,note\na,1,5\n", "c.csv:2: this row has 3 cells, but the header"),
    ("c.csv", b"name,note,\na,1,5\n", "c.csv:2: this row has text in column 3, which the header"),
    ("c.csv", b"name,note\n1,5,\n", "c.csv:2: this row has 3 cells, but the header"),
    ("c.csv", b'name,note\na,b\nc,"d\ne,f\n', "c.csv:3: a quote in this row is never closed"),
    ("c.csv", b'name,note\na,"5" disk\n', "c.csv:2: this row has a stray quote"),
    ("c.csv", b"name,note,note\na,b,c\n", 'c.csv:1: the header has the column "note" twice'),
    ("c.csv", b"\nname,remark\na,b\n", 'plan.yaml:5: tasks.send.each: the rows at c.csv:2 have no '
     'column "note"; there is name and remark'),
    ("c.csv", b"name,Note,NOTE\na,b,c\n", 'have no column "note"; did you mean'),
    ("c.csv", b"name,note\n,\n", "c.csv:1: there are no rows"),
    ("c.csv", b"", "c.csv:1: there are no rows"),
    ("c.csv", b"name,note\n" + b"a,b\n" * 1_000_001,
     "c.csv:1000002: there are more rows than the limit of 1,000,000"),
    ("c.xlsx", b"PK\x03\x04\x14\0\0\0", "c.xlsx:1: the file holds a NUL or other bytes"),
    ("c.json", b"[]", "c.json:1: there are no rows"),
    ("c.json", b'{"rows": []}', "c.json:1: the file must be a list"),
    ("c.json", b'[\n{"name": 1}]', 'the rows at c.json:2 have no column "note"'),
    ("c.yaml", b"- name: a\n  note: b\n-\n", "c.yaml:3: [1]: this row is empty"),
    ("c.csv", None, 'plan.yaml:3: tasks.send.each.file: cannot read "c.csv": no such file'),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_file_is_a_load_error_with_its_place(vero, file, content, words):
    if content is not None:
        vero.write(file, content)
    result = vero.check(PLAN, url="http://127.0.0.1", file=file)
    assert words in result.stderr and ": 1 load error" in result.stderr
    assert result.status == 2


def test_a_separator_outside_ascii_splits_no_character(vero, server):
    vero.write("rows.csv", "sep=é\nname,id\nZoë,1\n".encode())
    rows = task("a", step("/{{ row.name }}"), each={"file": "rows.csv"})
    assert vero.run(plan(rows), url=server.url).status == 0
    assert server.targets == ["/Zo%C3%AB"]
