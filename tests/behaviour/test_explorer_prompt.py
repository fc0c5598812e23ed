"""The explorer's `:` prompt, and `a`, which writes an assertion into the plan."""

import os

import pytest

from scripted import Response, in_turn

PLAN = """\
    env:
      shop: north
      pin: { secretRef: PIN }
    tasks:
      - name: login
        steps:
          - http: { url: "$url/login" }
            results: { user: body.order.id }
      - name: check   # naïve
        needs: [login]
        steps:
          - http: { url: "$url/check" }
            results: { sum: body.order.total }
            assert:
              - body.order.total == 2000
    """
ONE_STEP = """\
    tasks:
      - name: check
        $task
        steps:
          - http: { url: "$url/" }
            $step
    """
PIN, PASSWORD = "48151623", "swordfish"
ORDER = {"order": {"id": 17, "total": 1999, "lines": [{"sku": "A-1"}, {"sku": "B-2"}], "a b": 5},
         "password": PASSWORD, "echo": f"pin {PIN}"}


def ask(term, expression, *wanted, without=()):
    """In a prompt that is open."""
    term.press("C-u")
    term.type(expression)
    return term.wait_for(f":{expression}".rstrip(), *wanted, without=("Working", *without))


def propose(term, expression, *wanted):
    term.press(":")
    ask(term, expression)
    term.press("Enter", "a")
    return term.wait_for(*wanted)


@pytest.fixture
def failure(explore, server):
    def start(*flags):
        server.reply = Response(json=ORDER, headers={"Set-Cookie": "sid=cookie-value"})
        term = explore(PLAN, *flags, url=server.url, env={"PIN": PIN})
        term.wait_for("1 failed", without=["running"])
        term.press("]", "Enter")
        return term
    return start


@pytest.fixture
def one_step(explore, server):
    def start(*flags, task="", step=""):
        term = explore(ONE_STEP, *flags, url=server.url, task=task, step=step)
        term.wait_for("passed", without=["running", "waiting"])
        term.press("2")
        return term
    return start


@pytest.fixture
def plan_file(vero):
    return vero.folder / "plan.yaml"


def test_every_name_is_evaluated_as_it_is_typed_and_nothing_is_sent(failure, server):
    term = failure("--run-id", "seven")
    term.press(":")
    ask(term, "body.order.total + 1", "= 2000\n")
    ask(term, "body.order.id == 18", "= false", "body.order.id = 17")
    ask(term, "body.order.lines", "a list with 2 elements", 'sku: "B-2"')
    ask(term, "upper(env.shop) + run.id", '= "NORTHseven"')
    ask(term, "tasks.login.results.user + results.sum", "= 2016")
    ask(term, "responses", "only a step that repeats")
    ask(term, "body.order.di", "body.order.di is absent; body.order has id")
    ask(term, "status == == 1", "column 11: ", "\n" + " " * 12 + "▾\n")
    ask(term, "status", "= 200")
    term.press("Enter")
    term.wait_for("= 200\n", "a assert")
    term.press("Escape")
    term.wait_for("Assertions", without=["= 200\n"])
    assert term.quit() == 1
    assert server.targets == ["/login", "/check"]


def test_tab_completes_and_the_arrows_go_through_the_history(failure):
    term = failure()
    term.press(":")
    for typed, completed in [("bod", "body"), ("body.order.t", "body.order.total"),
                             ("body.order.a", 'body.order["a b"]'), ("base64D", "base64Decode("),
                             ("headers.Content-T", "headers.content-type"),
                             ("text startsW", "text startsWith"),
                             ("body.order.lines all (it.s", "body.order.lines all (it.sku")]:
        ask(term, typed)
        term.press("Tab")
        term.wait_for(f":{completed}\n")
    ask(term, "body.order.", "tab  id  total  lines  a b")
    for kept in ("1 + 1", "2 + 2"):
        ask(term, kept)
        term.press("Enter", "Escape", ":")
    term.type("9")
    term.press("Up", "Up")
    term.wait_for(":1 + 1", "= 2\n")
    term.press("Down", "Down")
    term.wait_for(":9", "= 9\n")


def test_secrets_stay_hidden_however_they_are_reshaped(failure):
    term = failure()
    term.press(":")
    for plain in ("env.pin", "body.echo", "body.password", "cookies.sid.value", "body"):
        ask(term, plain, "«secret")
    ask(term, "default(body.none, body.password) == 'x'", "= false")
    for reshaped in ("env.pin[0:5]", "number(env.pin[0:5])", "upper(body.password)",
                     "[body.password]", "base64(text)", "json(text).password",
                     "default(body.none, body.password)", "number(env.pin) + 1", "values(body)",
                     "[body] map (it.password)", "upper(cookies.sid.value)"):
        ask(term, reshaped, "= hidden")
    for secret in (PIN[:5], PASSWORD, PASSWORD.upper(), "cookie-value", "COOKIE-VALUE"):
        assert secret.encode() not in term.output
    term.press("Enter", "S")
    term.wait_for('= "COOKIE-VALUE"')


def test_a_slow_expression_is_abandoned_for_the_next(one_step, server):
    server.reply = Response(json=list(range(200_000)))
    term = one_step()
    term.press(":")
    ask(term, "len(body)", "= 200000")
    term.press("C-u")
    term.type("body all (body[it:] all (it >= 0))")
    term.wait_for("Working", ">= 0))")
    ask(term, "body[7]", "= 7\n")
    term.press("Escape")
    assert term.quit() == 0


def test_a_log_says_what_it_lacks(vero, server, terminal):
    server.reply = {"/login": Response(json=ORDER | {"padding": "x" * (2 << 20)}),
                    "/check": Response(json=ORDER)}
    vero.run(PLAN, "--events", "run.jsonl", url=server.url, env={"PIN": PIN})
    term = terminal("open", "run.jsonl")
    term.wait_for("1 failed")
    term.press(":")
    ask(term, "text contains 'y'", "the log does not hold the whole body")
    term.press("Escape", "]", ":")
    ask(term, "body.order.total", "= 1999")
    ask(term, "env.shop == nil", "a log does not hold env")
    ask(term, "tasks.login.results.user", "a log does not hold tasks")
    ask(term, "len(body.password)", "the run saw other text")
    term.press("Enter", "a")
    term.wait_for("there is no plan")


def test_the_cursor_becomes_one_new_line_and_nothing_is_sent(failure, server, plan_file):
    term = failure()
    real = plan_file.rename(plan_file.with_name("real.yaml"))
    plan_file.symlink_to("real.yaml")
    real.chmod(0o640)
    before = real.read_text()
    term.press("Tab", "k", "a")
    term.wait_for("- body.order.id == 17", "plan.yaml:16", "It holds now")
    term.press("Escape")
    term.wait_for(without=["New assertion"])
    assert real.read_text() == before
    term.press("a")
    term.wait_for("It holds now")
    term.press("Enter")
    term.wait_for("Added to plan.yaml:16")
    assert real.read_text() == before + "          - body.order.id == 17\n"
    assert plan_file.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    term.press("1")
    term.wait_for("plan changed since")
    propose(term, "body.order.id > 0", "It holds now")
    term.press("Enter")
    term.wait_for("Added to plan.yaml:17")
    assert server.targets == ["/login", "/check"]


def test_no_assertion_is_added_to_a_step_that_now_sends_something_else(failure, plan_file):
    term = failure()
    plan_file.write_text(plan_file.read_text().replace("/check", "/other"))
    term.press("1", "g", "r", "j")
    term.wait_for("plan changed since")
    term.press("a")
    term.wait_for("Not added: the plan has changed this task")


def test_no_secret_is_written_even_while_revealed(failure, plan_file):
    term = failure()
    before = plan_file.read_text()
    term.press("S")
    for expression in ("env.pin", "body.password", "body", "env.pin[0:4]", "cookies.sid",
                       "upper(body.password)", f"body.password == '{PASSWORD}'",
                       f"text contains '{PIN}'", "env.pin[0:4] == '4815'"):
        propose(term, expression, "Not added: it would put a secret into the plan")
    assert plan_file.read_text() == before
    propose(term, "body.echo contains env.pin", "It holds now")


def test_a_changed_file_and_a_line_that_would_not_load_are_refused(failure, plan_file):
    term = failure()
    propose(term, "results.sum > 0", "Not added: the plan would not load")
    propose(term, "duration.total", "Not added: a time is never the same")
    propose(term, "status == 404", "It does not hold now")
    edited = plan_file.read_text() + "# mine\n"
    plan_file.write_text(edited)
    term.press("Enter")
    term.wait_for("Not added: the file has changed since it was loaded")
    assert plan_file.read_text() == edited
    assert os.listdir(plan_file.parent) == ["plan.yaml"]


def test_a_repeat_gets_a_quantifier_and_watch_checks_it_at_once(one_step, server, plan_file):
    server.reply = in_turn(*(Response(json={"n": n}) for n in (1, 2, 3)))
    term = one_step("--watch", step="repeat: { count: 3 }")
    term.press(":")
    ask(term, "sum(responses map (it.body.n))", "= 6")
    term.press("Escape")
    for expression, line in [("status", "responses all (it.status == 200)"),
                             ("body.n > 2", "responses any (it.body.n > 2)")]:
        propose(term, expression, line, "It holds now")
        term.press("Enter")
        term.wait_for(f"✓ {line[:28]}")
        assert line in plan_file.read_text()
    assert term.quit() == 0
    assert len(server.targets) == 3


def test_a_row_is_readable_and_adds_to_the_step_of_its_task(one_step, server, plan_file):
    server.reply = Response(json={"id": 7})
    term = one_step(task="each: [{ id: 7 }, { id: 8 }]", step="results: { id: row.id }")
    term.press("1", "G", "2", ":")
    ask(term, "tasks.check.results.id == [7, 8] and row.id == 8", "= true")
    term.press("Escape")
    propose(term, "body.id <= row.id", "Every row of the task")
    term.press("Enter")
    term.wait_for("Added to")
    assert "body.id <= row.id" in plan_file.read_text()


@pytest.mark.parametrize("flags", [[], ["--watch"]])
def test_the_cursor_stays_in_the_body_from_one_added_assertion_to_the_next(failure, plan_file,
                                                                           flags):
    term = failure(*flags)
    term.press("Tab", "k", "a")
    term.wait_for("body.order.id == 17", "It holds now")
    term.press("Enter")
    term.wait_for("Added to", "✓ body.order.id == 17" if flags else "before the plan changed")
    term.press("a")
    term.wait_for("Not added: the step has this assertion already")
    term.press("j", "a")
    term.wait_for("body.order.total == 1999", "It holds now")
    assert plan_file.read_text().count("body.order.id == 17") == 1
