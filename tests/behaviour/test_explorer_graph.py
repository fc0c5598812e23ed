"""The explorer's first screen: lanes, states, waits and the side pane."""

import re

from plans import plan, step, task
from scripted import STALL, Response
from terminal import ASCII

DIAMOND = plan(task("login"), task("left", needs=["login"]), task("right", needs=["login"]),
               task("join", step("/join", "status == 200", "body.total == 2"),
                    needs=["left", "right", "login"]),
               task("after", needs=["join"]), task("alone"))


def lanes(term):
    """Each row of the list up to the task's name, without the cursor and the glyph."""
    rows = re.findall(r"(?m)^ (.*?) [ >]\S (\S+) +(?:passed|failed|skipped)", term.screen)
    return [f"{drawn} {name}" for drawn, name in rows]


def explore_diamond(explore, server, **options):
    server.reply = Response(json={"total": 1})
    term = explore(DIAMOND, url=server.url, **options)
    term.wait_for("6/6")
    return term


def test_lanes_show_a_diamond_and_leave_out_the_edge_that_it_implies(explore, server):
    term = explore_diamond(explore, server)
    assert lanes(term) == ["○     login", "├─●   left", "╰─│─● right", "●─┴─╯ join",
                           "┷     after", "○     alone"]


def test_ascii_stands_in_for_lanes(explore, server):
    term = explore_diamond(explore, server, locale=ASCII, size=(160, 48))
    assert term.screen.isascii()
    assert lanes(term) == ["o     login", "+-*   left", "`-|-* right", "*-'-' join",
                           "v     after", "o     alone"]


def test_a_task_whose_need_is_filtered_out_says_so_and_gets_no_edge(explore, server):
    term = explore_diamond(explore, server)
    term.press("f")
    term.wait_for("[only failed]")
    assert lanes(term) == ["◌ join"]


def test_past_the_cap_edges_are_left_out_and_the_pane_still_lists_them(explore, server):
    names = list("abcde")
    term = explore(plan(*map(task, names), task("join", needs=names)), url=server.url)
    term.wait_for("6/6")
    assert lanes(term) == ["○       a", "│ ○     b", "│ │ ○   c", "│ │ │ ○ d", "│ │ │ ○ e",
                           "╰─┴─┴─◌ join"]
    term.press("G")
    term.wait_for(re.compile(r"needs  ✓ a\s+✓ b\s+✓ c\s+✓ d\s+✓ e"))


def test_the_pane_keeps_the_failed_value_across_resizes(explore, server):
    term = explore_diamond(explore, server)
    term.press("]")
    term.wait_for("\n   ✗ body.total == 2\n       body.total = 1\n")
    term.resize(1, 1)
    term.wait_for(without=["vero"])
    term.resize(160, 48)
    term.wait_for("│   ✗ body.total == 2\n", "│       body.total = 1\n")
    assert term.quit() == 1


def test_a_click_on_a_neighbour_selects_it(explore, server):
    term = explore_diamond(explore, server)
    term.click_on("join")
    term.click_on("feeds  - after")
    term.wait_for(">- after", "skipped: needs join, which failed")
    assert term.copy("y", "v") == b"after"
    assert re.fullmatch(rb".*plan\.yaml:\d+", term.copy("y", "p"))


def test_each_row_says_what_its_task_waits_for(explore, server):
    server.reply = STALL
    term = explore(plan(task("owner", holds=["db"]), task("next", needs=["owner"]),
                        task("rival", holds=["db"]), task("spare")), "--jobs", 1, url=server.url)
    term.wait_for(*map(re.compile, [
        r"owner +running .* waiting for first byte", r"next +waiting +for owner",
        r"rival +waiting +for hold db \(held by owner\)", r"spare +waiting +for a job slot"]))


def test_a_plan_folds_into_its_sums(terminal, vero, server):
    paths = [vero.write(f"{name}.yaml", plan(task(f"{name}-1"), task(f"{name}-2")), url=server.url)
             for name in "ab"]
    term = terminal("run", *paths)
    term.wait_for("4/4")
    term.press("h")
    term.wait_for(re.compile(r">▸ a +2 passed"), "b-2", without=["a-1"])


def test_hostile_text_is_drawn_as_text(explore, server):
    server.reply = b"HTTP/1.1 500 \x1b[2J\xff\r\nContent-Length: 0\r\n\r\n"
    term = explore(plan(task("注文", step("/a", name="\x1b]0;x\a")), task("wide")), url=server.url)
    term.wait_for("2/2", "✗ 注文  failed", "✗ wide  failed", "]0;x")
    assert b"\x1b]0;x" not in term.output


def test_a_chain_is_joined_and_its_nodes_have_their_states_colours(explore, server):
    server.reply = {"/a": Response(), "/b": Response(500), "/d": Response()}
    term = explore(plan(task("a"), task("b", needs=["a"]), task("c", needs=["b"]), task("d")),
                   url=server.url)
    term.wait_for("4/4")
    assert lanes(term) == ["○ a", "┿ b", "┷ c", "○ d"]
    assert "\x1b[32m○" in term.styled and "\x1b[31m┿" in term.styled


def test_lanes_that_cannot_be_followed_give_way_to_those_of_the_selection(explore, server):
    tasks = [task(f"a{i}") for i in range(8)]
    tasks += [task(f"b{i}", needs=[f"a{i}", "a7"]) for i in range(7)]
    term = explore(plan(*tasks), url=server.url, size=(80, 40))
    term.wait_for("15/15")
    term.press("g", *"j" * 9)
    term.wait_for(">✓ b1")
    assert lanes(term)[:11] == ["    a0", "╭─● a1", *(f"│   a{i}" for i in range(2, 7)), "├─● a7",
                                "│   b0", "◉   b1", "    b2"]


def test_the_help_explains_each_glyph_of_the_graph(explore, server):
    term = explore_diamond(explore, server, size=(200, 50))
    glyphs = {glyph for row in lanes(term) for glyph in row if not glyph.isascii()} | set("✓✗▆█")
    term.press("?")
    assert glyphs <= set(term.wait_for("Keys and glyphs", without=["j more"]))
