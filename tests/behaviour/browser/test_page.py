"""The HTML report in Chromium. scripts/test-browser runs these, and ctest does not."""

import json
import shutil
import signal
from contextlib import closing

import pytest
from selenium.webdriver.common.keys import Keys

import logs
from chromium import PHONE, Page
from contracts import api, get
from grpc_servers import PROTOS, Lab
from plans import plan, step, task
from scripted import STALL, Response, in_turn

MARKUP = '</script><!--<script><img src=x onerror="alert(1)">&lt;'
VIEWS = "failures", "tasks", "graph", "waterfall", "latency", "coverage", "snapshots"


@pytest.fixture(scope="session")
def browser():
    with closing(Page()) as page:
        yield page


@pytest.fixture
def page(browser):
    yield browser
    browser.close_report()


@pytest.fixture
def show(vero, server, page):
    def run_and_open(tasks, *flags, address="", url=server.url):
        result = vero.run(tasks, "--html", "r.html", *flags, url=url)
        assert result.status < 2, result.stderr
        page.open(vero.folder / "r.html", address)
    return run_and_open


@pytest.fixture
def shop(vero, server):
    """Writes a report that has every view, and returns its path."""
    server.reply = {
        "/login": Response(json={"token": logs.TOKEN}),
        "/order": Response(json={"lines": [{"n": 1}, {"n": 2**63 - 1}], "note": "wide " * 99}),
        "/stock": in_turn(Response(json={"a": 1, "b": 2}), Response(json={"a": 5, "c": "new"})),
        "/search": Response(), "/gone": Response(404)}
    vero.write("api.json", api({"/search": get({"200": {}, "404": {}}), "/never": get()}))
    tasks = plan(
        task("login", step("/login", results={"token": {"secret": "body.token"}}), tags=["smoke"]),
        task("order", logs.post("/order", "status == 200", "body.lines[1].n == 2",
                                json={"by": "{{ tasks.login.results.token }}"})),
        task("pay", needs=["order", "login"]),
        task("ship", needs=["pay"]),
        task("stock", step("/stock", snapshot=True)),
        task("search", step("/search", "responses count 30", repeat={"count": 30})),
        task("gone", step("/gone", "status == 404")))
    vero.run(tasks, "--only", "stock", "--update-snapshots", url=server.url)
    result = vero.run(tasks, "--html", "r.html", "--openapi", "api.json", url=server.url)
    assert result.status == 1
    return vero.folder / "r.html"


def test_it_opens_on_the_failure_with_its_values_and_its_exchange(page, shop):
    page.open(shop)
    assert page.texts("h1") == ["✕2 of 7 tasks failed"]
    assert page.texts("article h2 a") == ["order", "stock"]
    assert page.texts(".claim code")[0] == "body.lines[1].n == 2"
    assert page.texts(".reading")[0] == "body.lines[1].n = 9223372036854775807"
    assert page.texts(".at-fault")[0].strip() == '"n": 9223372036854775807'
    sent, received, *_ = map(json.loads, page.texts(".body"))
    assert (sent, received["lines"][0]) == ({"by": "«secret token»"}, {"n": 1})
    assert page.texts("article .chip") == ["–pay", "–ship"]
    assert page.boxes(".at-fault")[0]["bottom"] < 800


def test_a_link_opens_a_task_and_a_skipped_one_shows_its_root_cause(page, shop):
    page.open(shop, "#task=ship")
    assert page.texts(".facts dd")[:2] == ["needs pay, and so order, which failed", "✕order"]
    assert page.texts("#task .claim code") == ["body.lines[1].n == 2"]
    page.click(".facts a")
    page.wait_for("#task h2", "order")
    assert page.driver.current_url.endswith("#task=order")
    page.go("#task=nobody")
    assert page.texts(".nothing") == ["This run has no task named nobody."]


@pytest.mark.parametrize("words, names", [
    ("state:fail,skip", ["order", "pay", "ship", "stock"]), ("tag:smoke", ["login"]),
    ("status:4xx", ["gone"]), ("method:post /order", ["order"]), ("method:post /login", []),
    ('body:"wide wide"', ["order"]), ("lines[1]", ["order"]), ("SHIP", []), ("shi", ["ship"]),
])
def test_the_filter_narrows_the_tasks(page, shop, words, names):
    page.open(shop, "#view=tasks")
    page.press("/", words)
    page.until(lambda: page.evaluate("new URLSearchParams(location.hash).get('filter')") == words
               and page.texts(".row .name") == names)
    assert page.texts("#matches") == [f"{len(names)} of 7 tasks match."]


def test_keys_reach_a_task_and_return_to_its_row(page, shop):
    page.open(shop)
    page.press("2")
    page.wait_for(".row", "login")
    page.press("j", "j", "j", "k", Keys.ENTER)
    page.wait_for("#task h2", "order")
    page.press("]")
    page.wait_for("#task h2", "stock")
    page.press(Keys.ESCAPE)
    page.until(lambda: page.focused().startswith("✕order"))
    page.press(Keys.TAB)
    assert page.focused().startswith("–pay")
    page.press("?")
    assert page.texts("dialog h2") == ["Keys", "Filter"]
    page.press(Keys.ESCAPE)
    page.until(lambda: not page.texts("dialog h2"))


def test_it_follows_the_system_s_theme_until_told_otherwise(page, shop):
    def is_dark():
        color = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return int(color.removeprefix("rgb(").split(",")[0]) < 128
    page.open(shop)
    assert not is_dark()
    page.open(shop, scheme="dark")
    assert is_dark()
    page.press("t")
    assert not is_dark()


def test_nothing_is_wider_than_a_phone(page, shop):
    page.open(shop, size=PHONE)
    for address in [*(f"#view={view}" for view in VIEWS), "#task=order", "#task=search"]:
        page.go(address)
        assert page.texts("[aria-current]") or "task=" in address
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0], address


def test_the_graph_puts_a_task_to_the_right_of_its_needs_and_rows_in_one_box(page, show):
    show(plan(task("d", needs=["a", "b", "rows"]), task("b", needs=["a"]), task("a"), task("alone"),
              task("rows", step("/", "row.n == 1"), each=[{"n": 1}, {"n": 2}], needs=["a"])),
         address="#view=graph")
    boxes = dict(zip(page.texts(".box .name"), page.boxes(".box")))
    assert sorted(boxes) == ["a", "alone", "b", "d", "rows"]
    assert boxes["a"]["right"] < boxes["b"]["left"] == boxes["rows"]["left"] < boxes["d"]["left"]
    assert abs(boxes["b"]["top"] - boxes["rows"]["top"]) > boxes["b"]["height"]
    assert (len(page.boxes(".edge")), len(page.boxes(".edge.broken"))) == (4, 1)
    assert page.texts(".box.failed .muted") == ["failed · 2 rows"]
    page.click(".box.failed")
    page.wait_for("#task .row.failed", "rows[2]")


def test_the_waterfall_has_phases_and_waits_in_order_of_time(page, show):
    show(plan(task("a", {"sleep": "50ms"}, holds=["db"]), task("b", holds=["db"])),
         address="#view=waterfall")
    (sleep,), (held,), (first_byte,) = map(page.boxes, ("path.local", "path.hold", "path.ttfb"))
    assert held["left"] < sleep["right"] <= first_byte["left"] + 1
    assert page.boxes("path.connect")[0]["left"] <= first_byte["left"]


def test_a_repeat_and_a_load_step_have_plots(page, show, server):
    server.reply = in_turn(Response(503), Response())
    show(plan(task("repeat", step("/", "responses count 30", "responses any (it.status == 200)",
                                  repeat={"count": 30, "mode": "serial"})),
              task("load", step("/", "responses count > 0",
                                repeat={"for": "600ms", "concurrency": 2}),
                   needs=["repeat"])), address="#view=latency")
    assert page.texts("article:first-child .status") == ["503", "200 × 29"]
    assert (len(page.boxes("circle")), len(page.boxes("circle.failed"))) == (30, 1)

    def responses(selector):
        titles = page.evaluate("[...document.querySelectorAll(arguments[0])]"
                               ".map(e => e.textContent)", selector)
        return sum(int(title.split()[0].replace(",", "")) for title in titles)
    assert responses("rect.ttfb") == 30
    assert responses("rect.answered") == len(server.requests) - 30
    assert page.boxes("article:last-child path.p95")[0]["width"] > 0


def test_coverage_lists_what_was_tested_and_what_was_not(page, shop):
    page.open(shop, "#view=coverage")
    assert page.texts(".figure b")[:2] == ["1 of 2", "1 of 3"]
    assert page.texts(".operation") == ["✓GET /search✓ 20040430 requests",
                                        "–GET /never200never called"]
    assert any("/login" in line for line in page.texts(".reading"))


def test_a_snapshot_s_differences_are_a_diff(page, shop):
    page.open(shop, "#view=snapshots")
    assert page.texts(".difference > :first-child") == ["body.a", "body.b", "body.c"]
    assert (page.texts("del"), page.texts("ins")) == (["1", "2"], ["5", '"new"'])


def test_a_snapshot_of_text_shows_the_lines_that_differ(vero, page, show, server):
    server.reply = in_turn(Response(body="a\nb\nc\nd"), Response(body="a\nB\nB2\nc\nd"))
    tasks = plan(task("a", step("/", snapshot=True)))
    vero.run(tasks, "--update-snapshots", url=server.url)
    show(tasks)
    assert (page.texts("del"), page.texts("ins")) == (["b"], ["B", "B2"])


def test_text_stays_text_in_every_view(vero, page, server):
    odd = MARKUP + "\u2028\u202e\x1b\0"
    shown = MARKUP + r"\u2028\u202e\x1b\x00"
    server.reply = {
        "/text": Response(500, odd.encode() + b"\xff",
                          {"Content-Type": "text/html", "X-Odd": MARKUP}),
        "/json": Response(json={odd: odd})}
    vero.run(plan(task("a", step("/text", name=MARKUP)), task("b", step("/json", "body == nil")),
                  task("c", needs=["a"])), "--events", "run.jsonl", url=server.url)
    lines = logs.read(vero)
    lines[0]["tasks"][0] |= {"name": odd, "tags": [odd]}
    lines[0]["files"][0]["path"] = lines[0]["run_id"] = odd
    assert vero("report", logs.write(vero, lines), "--html", "r.html").status == 1
    page.open(vero.folder / "r.html")
    assert page.texts("article h2 a") == [shown, "b"]
    text, value = page.texts(".body")
    assert (text, json.loads(value)) == (shown + r"\xff", {odd: odd})
    assert MARKUP in page.texts(".fields dd")
    for view in VIEWS[1:4]:
        page.go(f"#view={view}")
        assert shown in page.texts(".name")
        assert not set(page.evaluate("document.body.innerHTML + document.title")) & set(odd[-4:])
    page.go("#view=tasks")
    page.click(".row")
    page.wait_for("#task h2", shown)
    assert page.evaluate("document.querySelectorAll('img, script').length") == 1


def test_the_policy_stops_a_request_and_markup(page, shop, server):
    page.open(shop)
    before = len(server.requests)
    assert page.evaluate("fetch(arguments[0]).then(() => 'sent', () => 'refused')",
                         server.url) == "refused"
    assert len(server.requests) == before
    assert page.evaluate("(() => { try { document.body.innerHTML = '<b>' } "
                         "catch (error) { return error.name } })()") == "TypeError"
    assert "Content Security Policy" in page.errors()[0]


def test_every_kind_of_step_shows_its_messages(vero, page, show, fixture):
    shutil.copytree(PROTOS, vero.folder, dirs_exist_ok=True)
    wrong = {"assert": ["1 == 2"]}
    with closing(Lab()) as lab:
        show({"flows": {"ask": {"steps": [{"http": {"url": "$url/shop/rates"}} | wrong]}}} | plan(
            task("exec", {"exec": {"run": ["sh", "-c", "echo $((6 * 7)) >&2; exit 3"]}}),
            task("sql", {"sql": {"url": "sqlite::memory:", "query": "select 6 * 7 as n"}} | wrong),
            task("grpc", {"grpc": {"url": lab.url, "method": "lab.Lab/Do", "proto": "lab.proto",
                                   "json": {"number": 42}}} | wrong),
            task("websocket", {"websocket": {"url": "$url/fixtures/chat"}, "open": "chat"},
                 {"send": {"to": "chat", "body": "hello"}}, {"receive": {"from": "chat"}} | wrong),
            task("stream", step("/fixtures/events", open="events"),
                 {"receive": {"from": "events"}} | wrong),
            task("flow", {"call": "ask"})), "--allow-exec", url=fixture.url)
    for name, words in {"exec": "42", "sql": '"n": 42', "grpc": '"callCount": 1',
                        "websocket": "hello", "stream": "hello"}.items():
        page.go(f"#task={name}")
        assert words in page.texts(".part")[-1] + "".join(page.texts(".body")), name
    page.go("#task=flow")
    assert "step 1.1 in ask" in page.texts("h3")[0]


def test_an_interrupted_run_says_so(vero, page, server):
    server.reply = {"/a": Response(), "/b": STALL}
    tasks = plan(task("a"), task("b", needs=["a"]))
    running = vero.start("run", vero.write("plan.yaml", tasks, url=server.url), "--html", "r.html")
    server.wait_for(2)
    running.signal(signal.SIGINT)
    running.wait()
    page.open(vero.folder / "r.html")
    assert page.texts("h1") == ["⊘The run was interrupted"]
    assert page.texts("article .badge") == ["cancelled"]


def test_merged_shards_are_one_run_and_a_missing_one_is_no_pass(vero, page, server):
    for part in 1, 2:
        vero.run(plan(*(task(name) for name in "abcd")), "--shard", f"{part}/2",
                 "--events", f"{part}.jsonl", url=server.url)
    vero("report", "1.jsonl", "2.jsonl", "--html", "r.html")
    page.open(vero.folder / "r.html", "#view=waterfall")
    assert (page.texts("h1"), len(page.boxes("path.ttfb"))) == (["✓4 tasks passed"], 4)
    vero("report", "1.jsonl", "--html", "part.html")
    page.open(vero.folder / "part.html")
    assert page.texts("h1") == ["⊘The run did not finish"]


def test_a_file_that_breaks_off_shows_no_result(page, shop):
    text = shop.read_text()
    shop.write_text(text[:text.index('{"name":"order"')])
    page.open(shop)
    assert page.texts("h1") == [] and "not whole" in page.texts("#waiting")[0]


def test_a_large_run_draws_only_what_is_near_and_reaches_its_end(page, show, fixture):
    show(plan(*(task(f"t{n}", step("/fixtures/products", f"status == {200 + n % 2}"))
                for n in range(2400))), url=fixture.url)
    assert page.texts(".causes a") == ["1,200 ×status == 201"]
    first = len(page.texts("article"))
    assert first < 50
    page.evaluate("scrollTo(0, 1e9)")
    page.until(lambda: len(page.texts("article")) > first)
    page.go("#view=tasks")
    page.evaluate("scrollTo(0, 0)")
    page.wait_for(".row .name", "t0")
    page.press("j" * 100)
    assert page.focused().startswith("✕t99")
    page.evaluate("scrollTo(0, 1e9)")
    page.wait_for(".row .name", "t2399")
    assert len(page.texts(".row")) < 100
    page.go("#view=graph")
    assert len(page.texts(".box.failed")) == len(page.texts(".box")) == 300


def test_a_cut_body_is_indented_only_if_it_is_json(page, show, server):
    server.reply = {"/a": Response(json=[{"n": "x y"}] * 999),
                    "/b": Response(body="[1] a b\n" * 999)}
    show(plan(task("a"), task("b")), address="#task=a")
    assert page.texts(".line")[:3] == ["[", "  {", '    "n": "x y"']
    page.go("#task=b")
    assert page.texts(".body")[0].startswith("[1] a b\n[1] a b\n")
    assert page.texts(".part .remark") == ["This is only the start of the body."]


def test_a_long_task_shows_its_failure_first(page, show):
    show(plan(task("a", *[step("/")] * 200, step("/", "status == 201"))), address="#task=a")
    assert page.texts("h3")[0].startswith("✕step 201") and len(page.texts("h3")) < 50
