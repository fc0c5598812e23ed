"""`z`: a task's upstream and downstream as boxes, and the arrows that walk them."""

import re

from plans import plan, step, task
from scripted import Response
from terminal import ASCII

SHOP = plan(task("login", step("/login", results={"sid": "body.id"})),
            task("left", step("/left/{{ tasks.login.results.sid }}", results={"cart": "body.id"})),
            task("right", needs=["login"]),
            task("join", step("/join/{{ tasks.left.results.cart }}/{{ tasks.login.results.sid }}"),
                 needs=["right"]),
            task("alone"))


def start(explore, server, tasks, *keys, **options):
    server.reply = Response(json={"id": 7})
    term = explore(tasks, url=server.url, **options)
    term.wait_for(f"{len(tasks['tasks'])} passed")
    term.press(*keys)
    return term


def picture(screen):
    """What is between the title and the rule, without its margin."""
    lines = screen.splitlines()[2:]
    lines = [line for line in lines[:next(i for i, line in enumerate(lines)
                                          if re.fullmatch("[-─]{60,}", line))] if line]
    margin = min(len(line) - len(line.lstrip()) for line in lines)
    return [line[margin:] for line in lines]


def walk(term, *moves):
    for key, name in moves:
        term.press(key)
        term.wait_for(re.compile(rf"[│┃]>✓ {name} +[│┃]"))


def test_a_diamond_has_its_edges_and_their_results(explore, server):
    term = start(explore, server, SHOP, "G", "k", "z")
    assert picture(term.wait_for("join  3 upstream, 0 downstream", without=["alone"])) == [
        "                   ╭─────────╮",
        "                ╭─▶│ ✓ left  │─cart─╮",
        "╭─────────╮     │  ╰─────────╯      │  ┏━━━━━━━━━━━┓",
        "│ ✓ login │─sid─┤  ╭─────────╮      ├─▶┃>✓ join    ┃",
        "╰─────────╯     ╰─▶│ ✓ right │──────╯  ┗+login: sid┛",
        "                   ╰─────────╯"]


def test_it_is_drawn_in_ascii_too(explore, server):
    term = start(explore, server, SHOP, "z", locale=ASCII)
    assert term.wait_for("#>+ login #", "-sid->| + left  |", "-cart->| + join").isascii()


def test_the_arrows_walk_and_z_centres_and_then_closes(explore, server):
    term = start(explore, server, SHOP, "z")
    walk(term, ("Right", "left"), ("Down", "right"), ("Right", "join"), ("Left", "right"))
    term.press("z")
    term.wait_for("right  1 upstream, 1 downstream", without=["│ ✓ left"])
    term.press("z")
    term.wait_for(">✓ right", "alone")


def test_a_click_selects_a_box_and_a_second_opens_it(explore, server):
    term = start(explore, server, SHOP, "z")
    term.wait_for("3 downstream")
    term.click_on("│ ✓ right")
    term.click_on("│>✓ right")
    term.wait_for("right › step 1")


def test_the_boxes_outlast_a_rerun(explore, server):
    term = start(explore, server, SHOP, "z")
    walk(term, ("Right", "left"))
    server.reply = Response(500)
    term.press("r")
    term.wait_for("login  0 upstream, 3 downstream", "│>✗ left")


def test_a_wide_fan_scrolls_and_counts_the_failures_that_it_hides(explore, server):
    tasks = [task(f"t{i}", step("/", f"status == {500 if i == 99 else 200}"), needs=["root"])
             for i in range(100)]
    term = explore(plan(task("root"), *tasks), url=server.url)
    term.wait_for("101/101")
    term.press("g", "z")
    term.wait_for("100 downstream", "↓96 ✗1")
    term.press("l", "G")
    term.wait_for("│>✗ t99", "↑", without=["↓"])
    term.resize(1, 1)
    term.wait_for(without=["vero"])
    assert term.quit() == 1


def test_a_long_chain_shows_the_layers_around_the_cursor(explore, server):
    chain = plan(task("t0"), *(task(f"t{i}", needs=[f"t{i - 1}"]) for i in range(1, 60)))
    term = start(explore, server, chain, "g", "z")
    term.wait_for(re.compile(r"  layers 1-\d of 60 →"))
    walk(term, ("G", "t59"), ("h", "t58"))
    term.wait_for(re.compile(r"← layers 5\d-60 of 60\n"))


def test_an_edge_that_would_mislead_is_named_on_its_box_instead(explore, server):
    crossed = plan(task("root"), task("a", needs=["root"]), task("b", needs=["root"]),
                   task("c", needs=["root"]), task("d", needs=["root"]),
                   *(task(name, needs=list(name)) for name in ("abc", "abd", "acd", "bcd")))
    term = start(explore, server, crossed, "g", "z", size=(120, 36))
    term.wait_for("8 downstream", re.compile(r"╰\+[ab] \+2─*╯"))
