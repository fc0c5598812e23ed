"""Scratch requests: changed, sent, compared and written into a plan in the explorer."""

import json

import pytest

from plans import plan, step, task
from runner import block
from scripted import STALL, Response, in_turn

TOKEN = "tok-4f9a1c77e2"
SHOP = """
    env:
      sku: ABC
    defaults:
      baseUrl: $url
      headers:
        Authorization: "Bearer {{ tasks.login.results.token }}"
    tasks:
      - name: login
        cookies: true
        steps:
          - http: { method: POST, url: /login }
            assert: [status == 200]
            results: { token: body.token }
      - name: order  # the one that matters
        cookies: { from: login }
        steps:
          - http: { method: POST, url: /orders, json: { sku: "{{ env.sku }}", qty: 1.50 } }
            assert: [status == 200]
            results: { id: body.id }
          - http: { url: "/orders/{{ results.id }}", headers: { X-Id: 007 } }
            assert: [status == 200]
    """


@pytest.fixture
def shop(server):
    def reply(request):
        if request.target == "/login":
            return Response(json={"token": TOKEN}, headers={"Set-Cookie": "sid=first-visit"})
        if request.target == "/logout":
            return Response(500, headers={"Set-Cookie": "sid=second-visit"})
        return Response(json={"id": 7, "path": request.target, "echo": TOKEN})
    server.reply = reply
    return server


def send(term, number, status="200 OK"):
    term.press("Enter")
    return term.wait_for(f"Scratch request {number} of {number}", status, "w write")


def retype(term, line):
    term.press("C-u")
    term.type(line)


def write(term):
    term.press("w")
    term.wait_for("Write it into")
    term.press("Enter")
    return term.wait_for("Wrote ")


def open_order(explore, shop, *flags, **options):
    term = explore(SHOP, *flags, url=shop.url, **options)
    term.wait_for("2 passed")
    term.press("G", "o")
    term.wait_for("GET /orders/{{ results.id }}", "X-Id: 007")
    return term


def plan_file(vero):
    return next(vero.folder.glob("*.yaml"))


def test_from_an_empty_folder_to_a_passing_plan(terminal, vero, shop):
    term = terminal("explore")
    term.press("o")
    term.wait_for("Scratch request")
    retype(term, f"POST {shop.url}/login")
    term.press("Tab", "Tab")
    term.type('{"user": "ada", "password": "hunter2-hunter2"}')
    send(term, 1)
    term.press(":")
    term.type("body.token")
    term.press("Enter", "A")
    term.wait_for("Capture it as token")
    term.press("Enter")
    term.wait_for("@result: token = body.token")
    term.press("w")
    term.wait_for("Write it into plan.yaml", "PASSWORD")
    term.press("Enter")
    term.wait_for("Wrote post-login to plan.yaml")
    term.press("C-n")
    term.type(f"{shop.url}/me\tAuthorization: Bearer {{{{ tasks.post-login.results.token }}}}")
    term.press("Enter")
    term.wait_for("Not sent: it reads from post-login")
    assert shop.targets == ["/login"]
    assert TOKEN not in send(term, 2)
    write(term)
    term.wait_for("get-me")
    term.press("r")
    term.wait_for("2 passed")
    assert term.quit() == 0
    assert (vero.folder / "plan.yaml").read_text() == block(f"""
        env:
          baseUrl: {shop.url}
          password: {{ secretRef: PASSWORD }}
        defaults:
          baseUrl: "{{{{ env.baseUrl }}}}"
        tasks:
          - name: post-login
            steps:
              - http:
                  method: POST
                  url: /login
                  json:
                    user: ada
                    password: "{{{{ env.password }}}}"
                assert:
                  - status == 200
                results:
                  token: body.token
          - name: get-me
            steps:
              - http:
                  url: /me
                  headers:
                    Authorization: "Bearer {{{{ tasks.post-login.results.token }}}}"
                assert:
                  - status == 200
        """)
    scratch_login, login, scratch_me, me = (request.raw for request in shop.requests)
    assert (scratch_login, scratch_me) == (login, me)
    assert b'{"user":"ada","password":"hunter2-hunter2"}' in login and TOKEN.encode() in me


def test_a_copy_sends_what_its_step_sent_and_the_cursor_is_at_the_end(explore, shop):
    term = open_order(explore, shop)
    assert TOKEN not in send(term, 1)
    assert shop.requests[-1].raw == shop.requests[-2].raw
    term.press("o")
    term.type("?page=2")
    send(term, 2)
    assert shop.targets[-1] == "/orders/7?page=2"
    term.press("d")
    term.wait_for("changes since scratch 1", '"/orders/7"  →  "/orders/7?page=2"')
    term.press("[")
    term.wait_for("Scratch request 1 of 2", without=["page=2"])
    term.press("d")
    term.wait_for("changes since order")
    assert TOKEN.encode() not in term.output


@pytest.mark.parametrize("http", [
    {"method": "POST", "json": {"a": ['{{ "x" }}', 1, None], "long": "y" * 70, "n": "{{ 1 }}"}},
    {"method": "POST", "body": '{"a":  1}\n'},
    {"method": "PUT", "form": {"a": ["b c", 2]}, "query": {"q": "{{ 1 }}"}},
    {"auth": {"basic": {"user": "ada", "password": "hunter2-hunter2"}}, "followRedirects": True},
    {"headers": {"User-Agent": None, "Empty": "", "Twice": [1, 2]}},
], ids=["json", "text", "form", "basic", "headers"])
def test_each_kind_of_request_is_copied_exactly(explore, server, http):
    term = explore(plan(task("t", step("/x") | {"http": {"url": "$url/x"} | http})), url=server.url)
    term.wait_for("1 passed")
    term.press("o")
    assert "hunter2" not in term.wait_for("Scratch request", "/x")
    send(term, 1)
    assert server.requests[1].raw == server.requests[0].raw


def test_a_row_is_copied_with_its_values(explore, server):
    term = explore(plan(task("t", step("/{{ row.id }}"), each=[{"id": "a/b"}])), url=server.url)
    term.wait_for("1 passed")
    term.press("G", "o")
    send(term, 1)
    assert server.targets == ["/a%2Fb"] * 2


def test_a_step_of_a_flow_is_copied_with_the_flows_results(explore, shop):
    flows = {"f": {"steps": [step("/a", results={"id": "body.id"}), step("/b/{{ results.id }}")]}}
    term = explore(plan(task("t", {"call": "f"})) | {"flows": flows}, url=shop.url)
    term.wait_for("1 passed")
    term.press("o")
    term.wait_for("Scratch request")
    send(term, 1)
    assert shop.targets == ["/a", "/b/7", "/b/7"]


def test_the_runs_tls_flags_apply(explore, serve, certificates):
    server = serve(tls=certificates.server.context())
    term = explore(plan(task("t")), "--ca-cert", certificates.ca.cert, url=server.url)
    term.wait_for("1 passed")
    term.press("o")
    send(term, 1)
    assert server.targets == ["/t", "/t"]


def test_it_changes_no_verdict_report_log_or_jar(explore, vero, shop):
    term = open_order(explore, shop, "--junit", "out.xml", "--events", "out.jsonl")
    retype(term, "GET /logout")
    send(term, 1, "500")
    term.press("o")
    retype(term, "GET /after")
    send(term, 2)
    assert b"sid=first-visit" in shop.requests[-1].raw
    assert term.quit() == 0
    assert "3 requests" in term.transcript
    for name in ("out.xml", "out.jsonl"):
        assert "/logout" not in (vero.folder / name).read_text()


def test_w_adds_only_the_task_and_no_secret_that_the_run_knows(explore, vero, shop):
    term = open_order(explore, shop)
    before = plan_file(vero).read_text()
    term.type(f"/{TOKEN}")
    term.wait_for("/" + "*" * len(TOKEN))
    send(term, 1)
    write(term)
    after = plan_file(vero).read_text()
    assert TOKEN not in after and "tasks.order.results.id" in after
    secret = next(line for line in after.splitlines(True) if "secretRef" in line)
    assert after.replace(secret, "").startswith(before)
    term.press("r")
    term.wait_for("3 passed")
    assert shop.requests[-1].raw == shop.requests[-2].raw


def test_a_variable_that_holds_something_else_is_not_used(terminal, vero, server):
    term = terminal("explore", env={"TOKEN": "somebody-elses"})
    term.press("o")
    term.wait_for("Scratch request")
    term.paste(f"curl {server.url}/a \\\n  -H 'Authorization: Bearer {TOKEN}' \\\n"
               "  -H \"X-Other: $TOKEN\" --json '{\"a\": 1}'\n")
    term.wait_for(f"POST {server.url}/a", "X-Other: {{ $TOKEN }}", '{"a": 1}')
    send(term, 1)
    write(term)
    term.wait_for("post-a")
    term.press("r")
    term.wait_for("1 passed")
    sent = server.requests[0].raw
    assert f"Bearer {TOKEN}".encode() in sent and b"somebody-elses" in sent
    assert sent.endswith(b'{"a": 1}') and server.requests[1].raw == sent
    assert TOKEN not in (vero.folder / "plan.yaml").read_text()


def test_w_takes_another_file_and_keeps_a_json_plan_json(explore, vero, server):
    term = explore(plan(task("t")), url=server.url)
    term.wait_for("1 passed")
    term.press("o")
    send(term, 1)
    write(term)
    assert json.loads(plan_file(vero).read_text())["tasks"][1]["name"] == "get-t"
    term.press("o")
    send(term, 2)
    term.press("w")
    term.wait_for("Write it into")
    retype(term, "more.yaml\r")
    term.wait_for("Wrote get-t-2 to more.yaml")
    term.press("R")
    term.wait_for("3 passed")


def test_tab_completes_inside_a_template(explore, shop):
    term = open_order(explore, shop)
    retype(term, "GET /{{ en\t.s\t }}/{{ tasks.o\t.r\t.\t }}")
    term.wait_for("GET /{{ env.sku }}/{{ tasks.order.results.id }}")
    send(term, 1)
    assert shop.targets[-1] == "/ABC/7"
    term.type(":tasks.order.results.id * 6")
    term.wait_for("= 42")


def test_tab_goes_on_from_a_whole_name_to_its_keys(explore, shop):
    term = open_order(explore, shop)
    retype(term, "GET /{{ ta\t\to\t\t\t\t\t\t\t }}")
    term.wait_for("GET /{{ tasks.order.results.id }}")


def test_only_a_url_under_the_base_url_is_written_as_a_path(explore, vero, server):
    term = explore(plan(task("t")) | {"defaults": {"baseUrl": "$url/v1/"}}, url=server.url)
    term.wait_for("1 passed")
    for number, path in enumerate(["/v1/a?b=1", "/v12/a", "/v1"], 1):
        term.press("C-n")
        term.type(server.url + path)
        send(term, number)
        write(term)
        assert server.targets[-1] == path
    tasks = json.loads(plan_file(vero).read_text())["tasks"][1:]
    assert [task["steps"][0]["http"]["url"] for task in tasks] \
        == ["/a?b=1", f"{server.url}/v12/a", f"{server.url}/v1"]


def test_a_first_request_goes_where_it_was_typed_whatever_the_env_file_says(terminal, vero, serve):
    typed, other = serve(), serve()
    term = terminal("explore", "--env-file", vero.write("a.env", f"baseUrl={other.url}"))
    term.press("o")
    term.type(f"{typed.url}/a")
    send(term, 1)
    write(term)
    term.press("r")
    term.wait_for("1 passed")
    assert (typed.targets, other.targets) == (["/a", "/a"], [])


def test_the_editor_changes_the_whole_request(explore, vero, shop):
    vero.write("edit", "#!/bin/sh\nprintf 'PUT /edited\\nX-A: 1\\n\\nhello\\n' > \"$2\"\n")
    term = open_order(explore, shop, env={"EDITOR": "sh edit"})
    term.press("C-o")
    term.wait_for("PUT /edited")
    send(term, 1)
    assert shop.requests[-1].raw.startswith(b"PUT /edited ")
    assert shop.requests[-1].raw.endswith(b"\r\n\r\nhello")


@pytest.mark.parametrize("typed, said", [
    ("GET", "type a URL"), ("GET /{{ env.nope }}", "nope"), ("GET /{{ env.sku", "needs an expr"),
    ("GET /\t\x15nocolon", "has no colon"), ("POST /\t\t{bad", "not JSON")])
def test_a_faulty_request_is_not_sent(explore, shop, typed, said):
    term = open_order(explore, shop)
    retype(term, typed + "\r")
    term.wait_for("Not sent", said)
    assert len(shop.requests) == 3


def test_a_request_that_hangs_can_be_cancelled_and_not_written(explore, server):
    server.reply = in_turn(Response(200), STALL, STALL)
    term = explore(plan(task("t")), url=server.url)
    term.wait_for("1 passed")
    term.press("o", "Enter")
    term.until(lambda: len(server.requests) == 2)
    term.press("x")
    term.wait_for("w write")
    term.press("w")
    term.wait_for("no status to assert")
    term.press("r")
    term.until(lambda: len(server.requests) == 3)
    assert term.quit() == 0


FAILING = """
    tasks:
      - name: t
        steps:
          - http: { url: $url }
            assert:
              - body.total == 2000  # in cents
              - status == 200
    """


def test_a_on_a_failed_comparison_replaces_it(explore, vero, server):
    server.reply = Response(json={"total": 1999})
    term = explore(FAILING, url=server.url)
    term.wait_for("1 failed")
    before = plan_file(vero).read_text()
    term.press("Enter", "a")
    term.wait_for("In place of body.total == 2000", "body.total == 1999")
    term.press("Enter")
    term.wait_for("Replaced")
    assert plan_file(vero).read_text() == before.replace("== 2000", "== 1999")


def test_capital_a_captures_the_value_under_the_cursor(explore, vero, server):
    server.reply = Response(json={"total": 1999})
    term = explore(FAILING, url=server.url)
    term.wait_for("1 failed")
    before = plan_file(vero).read_text()
    term.press("Enter", "A")
    term.wait_for("Capture it as total")
    term.type("Cents\r")
    term.wait_for("Added to")
    term.press("A")
    term.wait_for("Capture it as total")
    term.press("Enter")
    term.until(lambda: " total: " in plan_file(vero).read_text())
    assert plan_file(vero).read_text() == before + (
        "        results:\n          totalCents: body.total\n          total: body.total\n")


def test_the_end_of_a_large_answer_hides_what_only_the_run_has_seen(explore, server):
    large = "filler\n" * 400_000 + f"echo {TOKEN}\nthe end"
    server.reply = in_turn(Response(json={"token": TOKEN}), Response(body=large))
    term = explore(plan(task("t", step("/"))), url=server.url)
    term.wait_for("1 passed")
    term.press("o")
    term.wait_for("Scratch request")
    send(term, 1)
    term.press("Tab")
    term.wait_for(">filler")
    term.press("G")
    term.wait_for("the end")
    term.wait_for("echo «secret»")
