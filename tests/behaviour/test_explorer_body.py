"""The bodies on the explorer's exchange screen."""

import gzip
import re

import pytest

from scripted import Response
from terminal import ASCII

PLAN = """
    env:
      pin: { secretRef: PIN }
    tasks:
      - name: check
        steps:
          - http: { url: "$url/" }
            assert: ["$check"]
    """
UPLOAD = """
    tasks:
      - name: upload
        steps:
          - http: { method: POST, url: "$url/", $body }
            assert: [status == 201]
    """
ORDER = {"order": {"id": 17, "total": 1999, "note": "日本語 \033[2J " + "ring twice, " * 4,
                   "lines": [{"sku": "A-1", "price": 1.5}], "token": "opaque"}}
JSON, TEXT = {"Content-Type": "application/json"}, {"Content-Type": "text/plain"}
LARGE = (8 << 20) - 4096


def pane(screen):
    """The response body's part of a screen."""
    found = re.search(r"(?m)^(.*)(Response body(?s:.*?))^ timing", screen)
    if not found:
        return screen
    first, *rest = found[2].splitlines()
    return "".join(line.rstrip() + "\n" for line in
                   [first, *(line[len(found[1]):] for line in rest)])


@pytest.fixture
def open_body(explore, server):
    def start(reply, check="status == 201", **options):
        server.reply = reply
        term = explore(PLAN, url=server.url, check=check, env={"PIN": "48151623"}, **options)
        term.press("2")
        term.wait_for("Response body", re.compile("failed|errored"))
        term.click_on("Response body")
        return term
    return start


def test_the_tree_opens_at_the_value_that_was_read_and_follows_a_resize(open_body):
    term = open_body(Response(json=ORDER), "body.order.total == 2000")
    term.expect(r"""
        Response body   application/json   172 B
         ▾ order
             id: 17
        >    total: 1999        body.order.total
           ▸ note: "日本語 \u001b[2J ring twice…
           ▾ lines  [1]
             ▾ 0
                 sku: "A-1"
                 price: 1.5
             token: "«secret»"
        """, pane)
    term.press("j", "l")
    term.resize(160, 48)
    term.expect(r"""
    Response body   application/json   172 B
     ▾ order
         id: 17
         total: 1999
    >  ▾ note:                                                                      body.order.note
           日本語 \x1b[2J ring twice, ring twice, ring twice, ring twice,
       ▾ lines  [1]
         ▾ 0
             sku: "A-1"
             price: 1.5
         token: "«secret»"
    """, pane)
    term.resize(1, 1)
    term.press("G", "h", "h")
    term.resize(80, 24)
    term.expect("""
        Response body                 body.order
        >▸ order  {5}  id: 17, total: 1999, not…
        """, pane)


def test_without_utf8_a_long_string_unfolds_in_ascii(open_body):
    term = open_body(Response(json=ORDER), "body.order.note == nil", locale=ASCII)
    term.press("Enter")
    term.expect(r"""
        Response body   json   172 B
         - order
             id: 17
             total: 1999
        >  - note:              body.order.note
               \u65e5\u672c\u8a9e \x1b[2J ring
               twice, ring twice, ring twice,
               ring twice,
           - lines  [1]
             - 0
                 sku: "A-1"
                 price: 1.5
             token: "<secret>"
        """, pane)


def test_a_click_selects_a_row_and_another_folds_it(open_body):
    term = open_body(Response(json=ORDER), size=(160, 48))
    term.click_on("lines  [1]")
    term.wait_for("body.order.lines", "price: 1.5")
    term.click_on("lines  [1]")
    term.wait_for("▸ lines  [1]  {…}", without=["price: 1.5"])


def test_search_reaches_into_folds_and_the_match_is_copied(open_body):
    items = [{"id": n, "name": f'say "{n}"'} for n in range(500)]
    term = open_body(Response(json={"all items": items}))
    term.type('/"321\r')
    term.wait_for('[321].name')
    assert term.copy("y", "v") == b'say "321"'
    assert term.copy("y", "p") == b'body["all items"][321].name'
    assert term.copy("h", "y", "v") == rb'{"id":321,"name":"say \"321\""}'
    assert term.copy("y", "b") == Response(json={"all items": items}).body


def test_a_search_that_failed_finds_a_shorter_text_or_a_revealed_secret(open_body):
    term = open_body(Response(json=[{"id": n, "note": f"note {n}"} for n in range(300)]
                              + [{"echo": "pin 48151623"}]))
    term.type("/note 299x")
    term.wait_for("/note 299x", "No match")
    term.type("\x7f\r")
    term.wait_for("body[299].note", without=["No match"])
    term.type("/note 7\r")
    term.wait_for("body[7].note")
    term.type("/481516\r")
    term.wait_for("No match")
    term.press("S", "n")
    term.wait_for("body[300].echo", without=["No match"])


def test_text_wraps_with_its_secrets_hidden_until_they_are_revealed(open_body):
    body = b"\033]0;x\a\xff\r\n" + "日".encode() * 3 + b"." * 36 + b" 48151623\n"
    term = open_body(Response(200, body, TEXT))
    term.expect(r"""
        Response body   text/plain   64 B
        >\x1b]0;x\x07\xff
         日日日....................................
         «secret pin»
        """, pane)
    term.type("/481516\r")
    term.wait_for("No match")
    term.press("S", "n")
    term.wait_for("4815", without=["No match", "«secret"])
    assert term.copy("y", "b") == body.replace(b"48151623", "«secret pin»".encode())


def test_binary_is_hex_as_wide_as_fits(open_body):
    wire = gzip.compress(b"\x89PNG\0\0" + b"48151623" + bytes(range(6)), compresslevel=0)
    term = open_body(Response(200, wire, {"Content-Encoding": "gzip"}), size=(160, 48))
    term.expect("""
        Response body   20 B (gzip 43 B)
        >000000  89 50 4e 47 00 00 ** **  ** ** ** ** ** ** 00 01  .PNG..********..
         000010  02 03 04 05                                       ....
        """, pane)
    term.resize(80, 24)
    term.expect("""
        Response body   20 B (gzip 43 B)
        >000000  89 50 4e 47 00 00 ** **  .PNG..**
         000008  ** ** ** ** ** ** 00 01  ******..
         000010  02 03 04 05              ....
        """, pane)


def test_a_request_shows_its_paths_and_its_files(explore, server, tmp_path):
    (tmp_path / "a.json").write_text("[1]")
    term = explore(UPLOAD, url=server.url, body="json: { qty: 2 }")
    term.press("2")
    term.click_on("qty: 2")
    term.wait_for("request.body.qty")
    term = explore(UPLOAD, url=server.url, body="bodyFile: a.json", size=(160, 48))
    term.press("2")
    term.wait_for("«file a.json, 3 bytes, sha256 ")


@pytest.mark.parametrize("headers, start, unit, count, end", [
    (TEXT, "", "x", LARGE, "\nthe end"),
    (TEXT, "", "x\n", LARGE // 2, "the end"),
    (JSON, "[", "1234567,", 1000000, '"the end"]'),
    (JSON, "[" * 1000, "1,", 1000, '"the end"' + "]" * 1000),
], ids=["one line", "many lines", "many items", "deep"])
def test_search_finds_the_end_of_a_huge_body(open_body, headers, start, unit, count, end):
    term = open_body(Response(200, start + unit * count + end, headers))
    term.type("/the e\r")
    term.wait_for(re.compile(">.*the end"))
    term.press("g")
    term.wait_for(without=["the end"])
    term.press("G")
    term.wait_for(re.compile(">.*the end"))
