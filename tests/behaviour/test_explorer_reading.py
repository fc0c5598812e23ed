"""Reading an exchange: markup, long strings, folds, the size of the panes and the reason."""

import re

import pytest

from scripted import Response

XML = {"Content-Type": "application/xml"}
ORDERS = {"orders": [{"id": n,
                      "lines": [{"qty": -1 if (n, k) == (217, 2) else 1} for k in range(3)]}
                     for n in range(300)]}
NESTED = "body.orders all (it.lines all (it.qty > 0))"


def plan(url, *asserts, **step):
    return {"env": {"pin": {"secretRef": "PIN"}},
            "tasks": [{"name": "t", "steps": [{"http": {"url": url}, "assert": asserts, **step}]}]}


@pytest.fixture
def read(explore, server):
    def start(reply, *asserts, env=None, **options):
        server.reply = reply
        term = explore(plan(server.url, *(asserts or ["status == 201"])),
                       env={"PIN": "48151623"} | (env or {}), **options)
        term.wait_for("1 failed")
        term.press("]", "Enter")
        term.wait_for("Response body", "timing")
        return term
    return start


def zoom_body(term):
    term.press("Tab", "Z")
    term.wait_for("zoomed", "Response body", without=["Assertions"])
    return term


def colour_of(term, text):
    return re.findall(r"\033\[(?:38[\d;]+|[39]\d)m", term.styled.rpartition(text)[0])[-1]


def test_cut_xml_is_indented_and_coloured_with_its_secrets_hidden(read):
    term = zoom_body(read(Response(200, '<o id="o-7"><pin>48151623</pin><password>opaque</password>'
                                        '<l><n>two</n></l><cut a="b', XML)))
    term.wait_for('>' '<o id="o-7">\n'
                  '   <pin>«secret pin»</pin>\n'
                  '   <password>«secret»</password>\n'
                  '   <l>\n'
                  '     <n>two</n>\n'
                  '   </l>\n'
                  '   <cut a="b\n')
    assert len({colour_of(term, text) for text in ("<cut", '"b', "two")}) == 3
    term.type("/two</n></l>\r")
    term.wait_for(">    <n>two</n>")
    term.type("/481516\r")
    term.wait_for("No match")
    term.press("S")
    term.wait_for("<pin>48151623</pin>")


def test_the_end_of_a_huge_page_is_indented(read):
    rows = "<tr><td>1<td><a href=x>2</a>" * 200000
    term = zoom_body(read(Response(200, f"<html><table>{rows}</table><b>end</b></html>",
                                   {"Content-Type": "text/html"})))
    term.press("G")
    term.wait_for("\n         <a href=x>2</a>\n   </table>\n   <b>end</b>\n></html>\n")


def test_a_string_unfolds_into_its_lines(read):
    term = zoom_body(read(Response(json={"trace": 'No "pin" 48151623\n  at a()\n  at b()'})))
    term.press("l")
    term.wait_for('\n     No "pin" «secret pin»\n       at a()\n       at b()\n')
    term.press("h")
    term.wait_for(r'No \"pin\"')
    term.type("/at b\r")
    term.wait_for(re.compile(r"(?m)^> +at b\(\)"))


def test_all_folds_and_unfolds_and_the_cursor_moves_by_half_a_page(read):
    term = zoom_body(read(Response(json=ORDERS)))
    term.press("C-d")
    half = int(term.wait_for(re.compile(r"body.orders\[")).split("body.orders[")[1].split("]")[0])
    assert 6 <= half <= 9
    term.press("C-d", "C-u", "j")
    term.wait_for(f"body.orders[{half + 1}]")
    term.press("L", "G")
    term.wait_for("body.orders[299].lines[2].qty")
    term.press("H")
    term.wait_for(">▸ orders  [300]", without=["qty"])


def test_the_pager_gets_indented_json(read, tmp_path):
    body = '{"n":[12345678901234567890.10],"pin":"48151623"}'
    term = read(Response(200, body, {"Content-Type": "application/json"}),
                env={"PAGER": f"cat >> {tmp_path}/paged", "PATH": "/usr/bin:/bin"})
    expected = '{\n  "n": [\n    12345678901234567890.10\n  ],\n  "pin": "«secret pin»"\n}\n'
    paged = tmp_path / "paged"
    term.press("S", "v")
    term.until(lambda: paged.exists() and paged.read_text("utf-8") == expected)
    term.wait_for("Assertions")
    term.press("1", "v")
    term.until(lambda: paged.read_text("utf-8") == expected * 2)


def test_a_nested_all_leads_with_the_leaf_and_the_cursor_goes_there(read):
    term = read(Response(json=ORDERS), NESTED, size=(120, 36))
    term.wait_for(re.compile(r"> 0\)\)  failed .*\n +body.orders\[217\].lines\[2\].qty = -1 "),
                  re.compile(r"> +qty: -1 +body.orders\[217\].lines\[2\].qty"))
    assert term.copy("y", "p") == b"body.orders[217].lines[2].qty"


@pytest.mark.parametrize("check, step, leaf", [
    (NESTED, {}, "body"),
    ("body.orders where (it.id > 9) all (it.lines[1:] all (it.qty > 0))", {}, "body"),
    ("responses[1:] all (it.body.orders all (it.lines none (it.qty < 0)))",
     {"repeat": {"count": 2, "mode": "serial"}}, "responses[1].body"),
])
def test_the_text_output_leads_with_the_leaf(vero, server, check, step, leaf):
    server.reply = Response(json=ORDERS)
    result = vero.run(plan(server.url, check, **step), env={"PIN": "48151623"})
    assert f"    failed\n          {leaf}.orders[217].lines[2].qty = -1\n" in result.stdout


def test_a_small_body_leaves_its_room_to_the_reason(read):
    check = 'body.error == "an expression that needs well over half of the window"'
    term = read(Response(json={"error": "no"}), check, size=(120, 36))
    term.wait_for(f"{check}  failed", 'error: "no"')


def test_short_details_leave_their_room_to_the_body(read):
    line = "a line that is much wider than half of the window, and yet is not wrapped"
    read(Response(200, line, {"Content-Type": "text/plain"}), size=(130, 36)).wait_for(line)


def test_the_failure_stays_in_sight(read):
    passing = [f"status != {n}" for n in range(500, 530)]
    term = read(Response(json={"n": 1}), *passing[:15], "body.n == 2", *passing[15:])
    reason = re.compile(r"✗ body.n == 2  failed.*\n +body.n = 1\b")
    term.wait_for(reason)
    term.press("G")
    term.wait_for(reason, re.compile(r">date: |>server: |>content-type: "))
    term.press("g")
    term.wait_for(reason, ">✓ status != 500")
    term.click_on("body.n == 2")
    term.wait_for(">✗ body.n == 2")
    zoom_body(term).wait_for(reason)
    term.press("Escape")
    term.wait_for(reason, "│", without=["zoomed"])


def test_the_prompts_result_is_a_tree(read):
    term = read(Response(json=ORDERS))
    term.type(":body.orders where (it.id > 215)\r")
    term.wait_for("= a list with 84 elements", "▸ 1  {2}  id: 217", "Z zoom  tab leave")
    term.press("Z", "L")
    term.type("/-1\r")
    term.wait_for(re.compile(r"> +qty: -1 "), without=["Assertions"])
    assert term.copy("y", "p") == b"(body.orders where (it.id > 215))[1].lines[2].qty"
    assert term.copy("h", "y", "v") == b'{"qty":-1}'
    term.press("Tab", "j")
    term.wait_for("Assertions", re.compile("> +status = 200"), without=["tab leave"])


def test_the_prompts_tree_hides_secrets(read):
    term = read(Response(json={"token": ["ab-12"], "user": {"password": "short", "n": "48151623"}}))
    term.type(":body\r")
    term.wait_for("= an object with 2 keys", "tab leave")
    assert term.copy("j", "j", "y", "v") == '{"password":"«secret»","n":"«secret pin»"}'.encode()
    term.press("Escape")
    term.wait_for(without=["tab leave"])
    term.type(":body.token\r")
    term.wait_for("= a list with 1 element", "tab leave")
    assert not re.search(b"48151623|short|ab-12", term.output)
    term.press("S")
    term.wait_for(re.compile('>  0: "ab-12"'))


def test_a_large_body_opens_at_the_value_that_was_read(read):
    term = read(Response(json={"items": [{"n": n} for n in range(400000)]}),
                "body.items[399998].n == 0", size=(120, 36))
    term.wait_for(re.compile(r"> +n: 399998 +body.items\[399998\].n"))


def test_a_large_text_keeps_its_secrets_hidden_to_its_end(read):
    term = zoom_body(read(Response(200, "<a>" + "<b>1</b>" * 400000 + "<c>48151623</c></a>", XML)))
    term.press("G")
    term.wait_for("  <c>«secret pin»</c>")
    term.press("g", "S", "S", "S", "G")
    term.wait_for("  <c>48151623</c>")
    term.press("S")
    term.wait_for("  <c>«secret pin»</c>")
