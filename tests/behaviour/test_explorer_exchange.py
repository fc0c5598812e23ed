"""The explorer's exchange screen."""

import re
import threading
from pathlib import Path

import pytest

from scripted import STALL, Response, in_turn
from terminal import ASCII, UTF8, mask_screen

ORDER = {"order": {"id": 17, "total": 1999, "lines": [{"n": 1}, {"n": 0}]}}
CHECK = """
    tasks:
      - name: check
        steps:
          - http:
              method: POST
              url: $url/orders
              headers: { Authorization: Bearer abcdefghijklmnop }
              json: { qty: 2 }
            assert:
              - status == 200
              - body.order.total == 2000
              - body.order.lines all (it.n > 0)
    """
TOKEN = "tok-0123456789abcdef"


def one_step(url, asserts, **step):
    return {"tasks": [{"name": "t", "steps": [{"http": {"url": url}, "assert": asserts, **step}]}]}


def masked(screen):
    """In ASCII, a phase's bar is the letters before its time."""
    return mask_screen(screen, bars=r"[\u2580-\u259f]+|(?<= )[dcs=#]+(?= [\d.]+m?s)")


def open_failure(term):
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("exchange ", "timing")
    return term


@pytest.fixture
def check(explore, server):
    server.reply = Response(json=ORDER)
    return lambda **options: open_failure(explore(CHECK, url=server.url, **options))


def test_two_keys_show_the_failure_and_its_value_across_a_resize(check):
    term = check()
    term.expect("""
         ✗ check › step 1  failed                                          exchange 1/1
         POST http://127.0.0.1:PPPPP/orders                             HTTP/1.1 200 OK
        ────────────────────────────────────────────────────────────────────────────────
         Assertions  2 failed  1 passed           │ Request body   json   9 B
           ✓ status == 200                        │    qty: 2
               status = 200                       │
          >✗ body.order.total == 2000  failed     │ Response body   json   58 B
               body.order.total = 1999            │  ▾ order
           ✗ body.order.lines all (it.n > 0)      │      id: 17
             failed                               │ >    total: 1999    body.order.total
               body.order.lines =                 │    ▾ lines  [2]
                 [{"n":1},{"n":0}]                │      ▾ 0
               body.order.lines element 1 fails:  │          n: 1
                 it.n = 0                         │      ▾ 1
         Request headers                          │          n: 0
           accept-encoding: gzip                  │
           authorization: Bearer «secret»         │
           content-type: application/json         │
           user-agent: vero                       │
         Response headers                         │
           content-length: 58                    ↓│
         timing  (new connection)
         dns n/a  connect TIME tls n/a  ttfb TIME total TIME
         1 graph  2 exch  3 time  4 reqs   tab pane  esc back  e edit  r rerun   ? help
        """, masked)
    term.resize(160, 48)
    term.expect((Path(__file__).parent / "screens/exchange-160x48.txt").read_text("utf-8"), masked)


def test_ascii_stands_in_for_every_symbol(check):
    check(locale=ASCII).expect("""
         x check > step 1  failed                                          exchange 1/1
         POST http://127.0.0.1:PPPPP/orders                             HTTP/1.1 200 OK
        --------------------------------------------------------------------------------
         Assertions  2 failed  1 passed           | Request body   json   9 B
           + status == 200                        |    qty: 2
               status = 200                       |
          >x body.order.total == 2000  failed     | Response body   json   58 B
               body.order.total = 1999            |  - order
           x body.order.lines all (it.n > 0)      |      id: 17
             failed                               | >    total: 1999    body.order.total
               body.order.lines =                 |    - lines  [2]
                 [{"n":1},{"n":0}]                |      - 0
               body.order.lines element 1 fails:  |          n: 1
                 it.n = 0                         |      - 1
         Request headers                          |          n: 0
           accept-encoding: gzip                  |
           authorization: Bearer <secret>         |
           content-type: application/json         |
           user-agent: vero                       |
         Response headers                         |
           content-length: 58                    v|
         timing  (new connection)
         dns n/a  connect TIME tls n/a  ttfb TIME total TIME
         1 graph  2 exch  3 time  4 reqs   tab pane  esc back  e edit  r rerun   ? help
        """, masked)


def test_the_body_follows_the_selected_assertion(check):
    term = check()
    term.press("j", "j")
    term.wait_for(re.compile(r"> +n: 0 +body.order.lines\[1\].n"))
    term.click_on("body.order.total = 1999")
    term.wait_for(re.compile(r"> +total: 1999 +body.order.total"))
    term.click_on("id: 17")
    assert term.copy("y", "p") == b"body.order.id"


def test_the_wheel_scrolls_the_details_and_leaves_the_cursor(check):
    term = check()
    term.wheel(10, 10, 1)
    term.wait_for("↑", without=["↓", "Assertions"])
    assert term.copy("y", "v") == b"1999"


def test_tab_goes_round_the_panes_and_copies_come_from_the_active_one(check):
    term = check()
    assert term.copy("y", "v") == b"1999"
    assert term.copy("y", "p") == b"body.order.total"
    assert term.copy("Tab", "k", "y", "p") == b"body.order.id"
    assert term.copy("Tab", "y", "b") == b'{"qty":2}'
    assert term.copy("Tab", "G", "y", "p") == b'headers["content-type"]'
    assert term.copy("y", "v") == b"application/json"
    assert term.copy("y", "b").startswith(b'{"order":{"id":17,')


def test_a_revealed_credential_is_still_copied_scrubbed(check):
    term = check()
    term.press("/", "authoriz", "Enter", "S")
    term.wait_for("abcdefghijklmnop")
    assert term.copy("y", "v").decode() == "Bearer «secret»"
    assert term.copy("y", "p") == b'request.headers["authorization"]'
    term.press("S")
    term.wait_for("Bearer «secret»", without=["abcdefghijklmnop"])


def test_search_goes_through_every_pane_and_round(check):
    term = check()
    assert term.copy("/", "qty", "Enter", "y", "p") == b"request.body.qty"
    assert term.copy("/", "17", "Enter", "y", "p") == b"body.order.id"
    assert term.copy("/", "agent", "Enter", "n", "y", "v") == b"vero"


def test_the_editor_opens_at_the_selected_assertion(check, tmp_path):
    term = check(env={"EDITOR": "echo >> edits"})
    edits = tmp_path / "edits"
    term.press("k", "e")
    term.until(lambda: edits.exists() and edits.read_text() == "+10 plan.yaml\n")


def test_a_long_failure_behind_fifty_passes_opens_whole(explore, server):
    server.reply = Response(json={key: f"<{key * 100}>" for key in "ABCDEF"})
    failing = " or ".join(f"body.{key} == 'other'" for key in "ABCDEF")
    term = open_failure(explore(one_step(server.url, ["status == 200"] * 50 + [failing])))
    shown = re.sub(r"[\s↑↓]", "", term.screen)
    assert failing.replace(" ", "") + "failed" in shown
    assert all(f'body.{key}="<{key * 100}>"' in shown for key in "ABCDEF")


def test_retries_and_hops_are_named_and_lead_to_the_verdicts(explore, server):
    server.reply = in_turn(Response(503), Response(302, headers={"Location": "/b"}), Response())
    plan = one_step(server.url + "/a", ["status == 201"],
                    retry={"on": ["5xx"], "attempts": 2, "delay": "1ms"})
    plan["tasks"][0]["steps"][0]["http"]["followRedirects"] = True
    term = open_failure(explore(plan))
    term.press("{")
    term.expect("""
         ✗ t › step 1  failed                                redirect hop  exchange 2/3
         GET http://127.0.0.1:PPPPP/a                                HTTP/1.1 302 Found
        ────────────────────────────────────────────────────────────────────────────────
         Exchanges  ✗→·
           1  step 1   retried       GET /a                                 503 TIME
          >2  step 1   redirect hop  GET /a                                 302 TIME
           3  step 1                 GET /b                                 200 TIME
        ────────────────────────────────────────────────────────────────────────────────
         Assertions  1 failed                  │ Response body   empty
          >Checked on a different exchange.   ↵│
         Request headers                       │
           accept-encoding: gzip               │
           user-agent: vero                    │
         Response headers                      │
           content-length: 0                   │
           location: /b                        │
                                               │
                                               │
                                               │
                                               │
                                               │
         timing  (reused connection)
         dns n/a  connect n/a  tls n/a  ttfb TIME total TIME
         1 graph  2 exch  3 time  4 reqs   tab pane  esc back  e edit  r rerun   ? help
        """, masked)
    term.click_on("retried")
    term.wait_for("retried  exchange 1/3", "503 Service Unavailable")
    term.press("Enter")
    term.wait_for("exchange 3/3", "status = 200")


def test_a_line_about_one_response_opens_it(explore, server):
    good, bad = Response(json={"ok": True}), Response(429, json={"why": "x", "ok": False})
    server.reply = in_turn(*[good] * 4, bad, good)
    term = open_failure(explore(one_step(
        server.url, ["responses any (it.status == 429)", "responses all (it.body.ok)"],
        repeat={"count": 9, "mode": "serial"}), size=(80, 32)))
    term.wait_for("repeat 5/9  exchange 5/9", "Exchanges  ····✗····")
    term.press("}")
    term.wait_for("repeat 6/9  exchange 6/9")
    term.press("j", "j", "Enter")
    term.wait_for("repeat 5/9  exchange 5/9", re.compile(r"> +ok: false"))
    term.wait_for("200 200 200 200 429 200 200 200 200")
    term.press("Tab", "Tab", "l")
    term.wait_for("exchange 6/9")
    term.press("h")
    term.wait_for("exchange 5/9")
    term.click(len(" Exchanges  ·"), 3)
    term.wait_for("exchange 2/9")


def test_a_poll_that_gave_up_says_so(explore, server):
    term = open_failure(explore({"tasks": [{"name": "t", "steps": [{
        "waitFor": {"http": {"url": server.url}, "until": ["status == 204"], "interval": "1m"},
        "timeout": "300ms"}]}]}))
    term.wait_for("poll 1/1", "until did not hold within 300ms", ">✗ until status == 204  failed")


def test_a_task_with_nothing_to_open_says_why(explore, server):
    server.reply = {"/": Response(json={}), "/slow": STALL}
    term = explore("""
        tasks:
          - name: first
            steps: [{ http: { url: $url/ }, assert: [status == 200], results: { n: body }}]
          - name: unsent
            steps:
              - http: { url: "$url/{{ tasks.first.results.n.id }}" }
                assert: [status == 200]
          - name: skipped
            needs: [unsent]
            steps: [{ http: { url: $url/ }, assert: [status == 200] }]
          - name: slow
            steps: [{ http: { url: $url/slow }, assert: [status == 200] }]
          - name: last
            needs: [slow]
            steps: [{ http: { url: $url/ }, assert: [status == 200] }]
        """, url=server.url)
    term.wait_for("1 errored")
    term.press("]", "Enter")
    term.wait_for("unsent › step 1  errored", "tasks.first.results.n.id", "Nothing was sent.")
    for words in ("Nothing was sent: needs unsent.",
                  "now     waiting for first byte",
                  "Nothing has been sent yet: it waits for slow to end."):
        term.press("1", "j", "Enter")
        term.wait_for(words)


def test_a_token_is_held_back_until_it_is_known(explore, server):
    released = threading.Event()
    server.reply = {
        "/login": Response(302, headers={"Location": f"/hop/{TOKEN}"}),
        f"/hop/{TOKEN}": Response(json={"t": TOKEN}, headers={"X-T": TOKEN}),
        "/late": lambda request: released.wait(20) and Response(json={"t": TOKEN})}
    term = explore("""
        tasks:
          - name: login
            steps:
              - http: { url: $url/login, followRedirects: true }
                assert: [body.t is string]
              - http: { url: $url/late }
                assert: [status == 200]
                results: { key: { secret: body.t } }
        """, url=server.url)
    term.wait_for("step 2/2, waiting for first byte")
    term.press("Enter", "{")
    term.wait_for("exchange 2/2", "Held back until the task ends", "x-t: …", "✓ body.t is string")
    term.press("j", "y", "b")
    term.wait_for("Not until the task ends")
    released.set()
    term.wait_for("exchange 2/3", "x-t: «secret key»", 't: "«secret key»"')
    assert TOKEN.encode() not in term.output


@pytest.mark.parametrize("locale, wide", [(UTF8, "日本"), (ASCII, r"\u65e5\u672c")])
def test_hostile_text_stays_text_at_any_size(explore, server, locale, wide):
    server.reply = (b"HTTP/1.1 200 \x1b[2JOK\r\nX-A: \x1b]0;t\x07\xff\r\nX-B: "
                    + "日本".encode() * 20 + b"\r\nContent-Length: 0\r\n\r\n")
    term = open_failure(explore(one_step(server.url, ["status == 201"]), locale=locale))
    screen = term.wait_for(r"200 \x1b[2JOK", r"x-a: \x1b]0;t\x07\xff", wide)
    assert b"\x1b]0;t" not in term.output
    rows = [row for row in screen.splitlines() if wide in row]
    assert {re.sub("[日本]", "..", row).replace("│", "|").index("|") for row in rows} == {46}
    for size in (40, 10), (12, 5), (3, 3), (1, 1):
        term.resize(*size)
        term.press("j", "Tab", "G", "Tab")
    term.resize(80, 24)
    term.press("]")
    term.wait_for("status == 201  failed", "status = 200")
