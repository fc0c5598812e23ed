"""`/` on the explorer's lists, and the list of requests."""

import re
import threading

import pytest

from plans import plan, step, task
from scripted import PATIENCE, STALL, Pause, Response

TOKEN = "kq7-hidden-zebra-19"


def post(path, body, *assertions, **keys):
    sent = step(path, *assertions, **keys)
    sent["http"] |= {"method": "POST", "json": body}
    return sent


SHOP = plan(
    task("login", post("/session", {"user": "ann"}, results={"token": "body.token"}),
         tags=["smoke"]),
    task("browse", step("/shelf/{{ 3 + 4 }}"), tags=["smoke-slow"]),
    task("buy", step("/shelf/7"), post("/basket", {"sku": "pear"}, "status == 201")),
    task("sum", step("/total", "body.total == 2")),
    task("refund", post("/refunds/{{ run.id }}", {}), needs=["buy"], tags=["money"]))
REPLIES = {"/session": Response(json={"token": TOKEN, "hello": "visible giraffe"}),
           "/shelf/7": Response(json={"items": ["apple"] * 50}),
           "/basket": [Pause(0.3), Response(503, json={"why": "sold out"})],
           "/total": Response(json={"total": 1999})}


def names(screen):
    return re.findall(r"[^\w\s,] (\w+)  +(?:passed|failed|skipped|running|waiting)\b", screen)


def typed(term, text, count):
    """The screen once the filter is this text, and has this count."""
    term.press("C-u")
    term.type(text)
    return term.wait_for(re.compile(rf"(?m)^ /{re.escape(text)} +{count}$"))


@pytest.fixture(params=["run", "log"])
def shop(request, explore, terminal, vero, server):
    server.reply = REPLIES
    if request.param == "run":
        term = explore(SHOP, url=server.url, size=(100, 40))
    else:
        vero.run(SHOP, "--events", "run.jsonl", url=server.url)
        term = terminal("open", "run.jsonl", size=(100, 40))
    term.wait_for("5/5")
    return term


def test_each_term_narrows_the_list_and_terms_combine(shop):
    shop.press("/")
    for text, wanted in [
            ("BROW", []), ("brow", ["browse"]), ("money", ["refund"]),
            ("shelf/7", ["browse", "buy"]), ("refunds/{{", ["refund"]),
            ("total = 1999", ["sum"]), ("==", ["buy", "sum"]),
            ("tag:sm", ["login", "browse"]), ("tag:smoke", ["login"]),
            ("tag:smoke,money", ["login", "refund"]),
            ("state:f", ["buy", "sum"]), ("state:skipped", ["refund"]),
            ("status:5xx", ["buy"]), ("status:503", ["buy"]), ("status:404", []),
            ("method:post", ["login", "buy", "refund"]),
            ("method:post status:200", ["login"]), ("state:failed method:post", ["buy"]),
            ('body:"sold out"', ["buy"]), ("body:pear", ["buy"]), ('body:"total":1999', ["sum"]),
            ("body:apple body:pear", [])]:
        assert names(typed(shop, text, f"{len(wanted)} of 5 tasks")) == wanted, text


def test_a_term_that_can_never_match_says_what_to_write(shop):
    shop.press("/")
    assert "write a status as 404 or 5xx" in typed(shop, "status:ok", "0 of 5 tasks")
    assert "try waiting, running, passed" in typed(shop, "state:red", "0 of 5 tasks")


def test_enter_keeps_the_filter_and_escape_clears_it_but_not_the_selection(shop):
    shop.press("/")
    typed(shop, "state:failed", "2 of 5 tasks")
    shop.press("Down", "Enter")
    shop.wait_for("2 of 5 tasks  esc clears", ">✗ sum")
    shop.press("Escape")
    assert len(names(shop.wait_for(">✗ sum", "login", without=["of 5 tasks"]))) == 5


def test_hidden_text_never_matches_until_it_is_shown(explore, server):
    server.reply = {"/session": Response(body=" " * 200_000 + f'{{"password":"{TOKEN}"}} giraffe'),
                    "/q": Response(json={"seen": TOKEN}),
                    "/both": Response(json={"a": TOKEN, "b": "zebra"})}
    term = explore(plan(task("login", step("/session")),
                        task("ask", step(f"/q?api_key={TOKEN}", "body.seen == 1"), needs=["login"]),
                        task("both", needs=["login"])), url=server.url)
    term.wait_for("3/3")
    term.press("/")
    assert names(typed(term, "body:giraffe", "1 of 3 tasks")) == ["login"]
    typed(term, "body:hidden", "0 of 3 tasks")
    assert names(typed(term, "body:zebra", "1 of 3 tasks")) == ["both"]
    typed(term, "zebra", "0 of 3 tasks")
    term.press("Enter", "S")
    assert names(term.wait_for("1 of 3 tasks")) == ["ask"]
    term.press("S")
    term.wait_for("0 of 3 tasks")


def test_the_filter_keeps_up_with_a_run_and_knows_tasks_that_have_not_run(explore, server):
    released = threading.Event()
    server.reply = {"/first": lambda request: released.wait(PATIENCE) and Response(),
                    "/later": Response(500)}
    term = explore(plan(task("first"), task("next", post("/later", {}), needs=["first"])),
                   url=server.url)
    term.wait_for("1 running")
    term.press("/")
    assert names(typed(term, "method:post later", "1 of 2 tasks")) == ["next"]
    typed(term, "status:500", "0 of 2 tasks")
    released.set()
    assert names(term.wait_for("1 of 2 tasks", "1 failed")) == ["next"]


def test_matching_rows_of_a_folded_each_are_listed(explore, server):
    term = explore(plan(task("get", step("/item/{{ row }}x"), each=list(range(30)))),
                   url=server.url)
    term.wait_for("30/30", without=["get[1]"])
    term.press("/")
    assert ">✓ get[18]" in typed(term, "item/17x", "1 of 30 tasks").replace(">  ✓", ">✓")


def requests(screen):
    return re.findall(r"(?m)(?:GET|POST) +(/\S+) +\d{3}", screen)


def test_requests_are_sorted_filtered_and_opened(shop):
    shop.press("4")
    listed = requests(shop.wait_for("▴ start", "/basket"))
    assert sorted(listed) == ["/basket", "/session", "/shelf/7", "/shelf/7", "/total"]
    assert listed.index("/basket") > listed.index("/shelf/7")
    shop.press("O")
    durations = re.findall(r" \d{3} +([\d.]+)ms", shop.wait_for("▾ duration"))
    assert len(durations) == 5 and durations == sorted(durations, key=float, reverse=True)
    shop.click_on("size")
    assert requests(shop.wait_for("▾ size"))[:2] == ["/shelf/7"] * 2
    shop.press("/")
    assert requests(typed(shop, "buy method:get", "1 of 5 requests")) == ["/shelf/7"]
    shop.press("Enter", "Enter")
    shop.wait_for("buy › step 1", "exchange 1/2", "apple")
    shop.press("Escape")
    shop.wait_for("▾ size", "1 of 5 requests")


def test_a_request_joins_the_list_when_it_ends(explore, server):
    released = threading.Event()
    server.reply = {"/a": Response(), "/c": STALL,
                    "/b": lambda request: released.wait(PATIENCE) and Response()}
    term = explore(plan(task("t", step("/a"), step("/b"), step("/c"))), url=server.url)
    term.wait_for("1 running")
    term.press("4")
    assert requests(term.wait_for("▴ start", "/a")) == ["/a"]
    released.set()
    assert requests(term.wait_for(re.compile(r"(?m)^ >.*/b"))) == ["/a", "/b"]


def test_the_log_has_a_step_as_written_without_its_secret(vero, server):
    vero.run(plan(task("a", step("/a", "status == 500")),
                  task("b", step(f"/b?api_key={TOKEN}&n=1"), needs=["a"])),
             "--events", "run.jsonl", url=server.url)
    log = (vero.folder / "run.jsonl").read_text()
    assert f'"title":"GET {server.url}/b?api_key=«secret»&n=1"' in log
    assert TOKEN not in log


def test_capital_r_runs_what_the_filter_shows_and_a_rerun_keeps_its_row(terminal, vero, server):
    server.reply = REPLIES
    term = terminal("explore", vero.write("plan.yaml", SHOP, url=server.url), size=(100, 40))
    term.wait_for("refund")
    term.press("/")
    typed(term, "total", "1 of 5 tasks")
    term.press("Enter", "R")
    term.wait_for("1 failed")
    assert server.targets == ["/total"]
    term.press("/")
    typed(term, "state:failed", "1 of 5 tasks")
    server.reply = Response(json={"total": 2})
    term.press("Enter", "r")
    term.wait_for("0 of 5 tasks", re.compile(">✓ sum +passed"))
