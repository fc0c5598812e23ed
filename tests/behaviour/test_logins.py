"""`validFor`, against a server whose tokens really expire."""

import base64
import hashlib
import json
import re
import signal
import threading
import time
from pathlib import Path
from textwrap import indent
from urllib.parse import parse_qsl, quote

import pytest

import logs
from runner import until
from scripted import STALL, Response

MANUAL = re.findall(r"(?ms)^```yaml\n(.*?)^```",
                    (Path(__file__).parents[2] / "docs/logins.md").read_text())
CLIENT_CREDENTIALS, SESSION, ROTATING, PKCE = MANUAL
BEARER = {"bearer": "{{ tasks.login.results.token }}"}


def token(number):
    return f"token-number-{number:04}"


class Provider:
    """Each login gives the next token. The first is due at once, and the rest last an hour, unless
    `lifetimes` says otherwise. Any other path answers with the number of the token that it got."""

    def __init__(self, server):
        self.server = server
        self.lifetimes = [0.000001, 3600]
        self.issued = 0
        self.refuses = set()
        self.routes = {}
        self.lock = threading.Lock()
        server.reply = self.reply

    def grant(self):
        with self.lock:
            self.issued += 1
            number = self.issued
        if number in self.refuses:
            return Response(403, json={"error": "locked"})
        lifetime = self.lifetimes[min(number, len(self.lifetimes)) - 1]
        return Response(json={"access_token": token(number), "expires_in": lifetime,
                              "refresh_token": f"refresh-number-{number}"},
                        headers={"Set-Cookie": f"session={token(number)}; Path=/"})

    def reply(self, request):
        if request.path in self.routes:
            return self.routes[request.path](request)
        if request.path == "/oauth/token":
            return self.grant()
        return Response(json={"number": self.number(request)})

    @staticmethod
    def number(request):
        found = re.search(rb"token-number-(\d+)", request.raw)
        return int(found[1]) if found else None

    def used(self, path):
        return [self.number(request) for request in self.server.requests if request.path == path]


@pytest.fixture
def provider(server):
    return Provider(server)


def login(name="login", **keys):
    return {"name": name, **keys, "steps": [{
        "http": {"method": "POST", "url": "/oauth/token"}, "assert": "status == 200",
        "results": {"token": "body.access_token"}, "validFor": "body.expires_in * 1s"}]}


def get(path, http=(), **keys):
    return {"http": {"url": path, **dict(http)}, "assert": "status == 200", **keys}


def user(name, *steps, **keys):
    return {"name": name, "steps": list(steps or [get(f"/{name}")]), **keys}


def suite(server, *tasks, auth=BEARER, **keys):
    return {"defaults": {"baseUrl": server.url, "auth": auth}, "tasks": list(tasks), **keys}


def poll(number, **keys):
    return {"waitFor": {"http": {"url": "/job"}, "until": f"body.number >= {number}",
                        "interval": "5ms"}, **keys}


@pytest.mark.parametrize("jobs", ["1", "2", "16"])
def test_a_login_is_renewed_once_however_many_wait(vero, server, provider, jobs):
    users = [user(f"u{i}", get("/me")) for i in range(20)]
    result = vero.run(suite(server, login(), *users), "--jobs", jobs)
    assert (result.status, provider.issued, provider.used("/me")) == (0, 2, [2] * 20)
    assert result.summary.endswith("22 requests")
    assert result.lines("renewed") == ["login (1 time)"]


def test_a_token_that_lasts_is_not_renewed(vero, server, provider):
    provider.lifetimes = [3600]
    result = vero.run(suite(server, login(), user("me")))
    assert (provider.used("/me"), result.lines("renewed")) == ([1], [])


def test_a_request_that_does_not_use_the_login_renews_nothing(vero, server, provider):
    steps = get("/open", {"auth": None}), {"sleep": "1ms"}, get("/me")
    assert vero.run(suite(server, login(), user("me", *steps))).status == 0
    assert server.targets == ["/oauth/token", "/open", "/oauth/token", "/me"]


def test_a_login_that_is_always_due_runs_once_for_each_request(vero, server, provider):
    provider.lifetimes = [0.000001]
    serial = {"http": {"url": "/me"}, "repeat": {"count": 3}, "assert": "responses count 3"}
    assert vero.run(suite(server, login(), user("me", serial))).status == 0
    assert provider.used("/me") == [2, 3, 4]


@pytest.mark.parametrize("jobs", ["1", "4", "64"])
def test_a_parallel_repeat_and_holds_do_not_keep_a_renewal_out(vero, server, provider, jobs):
    provider.lifetimes = [0.000001, 0.004]
    burst = {"http": {"url": "/me"}, "repeat": {"count": 40, "mode": "parallel"},
             "assert": "responses count 40"}
    tasks = login(holds="a"), user("held", burst, holds="a"), user("free", burst)
    assert vero.run(suite(server, *tasks), "--jobs", jobs).status == 0
    assert len(provider.used("/me")) == 80 and min(provider.used("/me")) > 1


def test_a_poll_outlives_its_tokens(vero, server, provider):
    provider.lifetimes = [0.1, 0.1, 0.1, 3600]
    result = vero.run(suite(server, login(), user("me", poll(4))), "--jobs", "1")
    assert (result.status, result.lines("renewed")) == (0, ["login (3 times)"])
    assert provider.used("/job") == sorted(provider.used("/job"))


@pytest.mark.parametrize("retries", [False, True])
def test_the_wait_counts_to_no_timeout(vero, server, provider, retries):
    def grant(request):
        time.sleep(1.6 if provider.issued == 1 + retries else 0)
        return provider.grant()
    provider.lifetimes = [0.000001] * (1 + retries) + [3600]
    provider.routes = {"/oauth/token": grant, "/me": lambda request: Response(
        200 if provider.number(request) == 2 + retries else 503)}
    step = get("/me", timeout="1.5s", retry={"on": "5xx", "attempts": 2, "delay": "1ms"})
    assert vero.run(suite(server, login(), user("me", step))).status == 0


def test_a_retry_differs_only_in_its_token(vero, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/me"] = lambda request: Response(503 if provider.number(request) < 4 else 200)
    step = get("/me", {"headers": {"Request-Id": "{{ uuid() }} {{ uuid() }} {{ now() }}"}},
               retry={"on": "5xx", "attempts": 3, "delay": "1ms"})
    assert vero.run(suite(server, login(), user("me", step)), "--jobs", "1").status == 0
    assert provider.used("/me") == [2, 3, 4]
    ids = {request.header("Request-Id") for request in server.requests if request.path == "/me"}
    assert len(ids) == 1 and len(set(ids.pop().split())) == 3


def test_an_assertion_reads_the_token_that_was_sent(vero, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/me"] = lambda request: Response(body=request.header("Authorization"))
    step = get("/me") | {"assert": 'text == "Bearer " + tasks.login.results.token'}
    users = [user(f"u{i}", step, step) for i in range(12)]
    assert vero.run(suite(server, login(), *users), "--jobs", "5").status == 0


def test_a_401_sends_nothing_again(vero, server, provider):
    provider.lifetimes = [3600]
    provider.routes["/me"] = lambda request: Response(401)
    assert vero.run(suite(server, login(), user("me"))).states["me"] == "failed"
    assert server.targets == ["/oauth/token", "/me"]


@pytest.mark.parametrize("step", [
    get("/me"), poll(2), {"http": {"url": "/me"}, "repeat": {"count": 2}, "assert": "true"}])
def test_a_renewal_that_fails_errors_its_waiter_and_the_next_tries_again(
        vero, server, provider, step):
    provider.refuses = {2}
    after = user("after", always=True, needs="me")
    result = vero.run(suite(server, login(), user("me", step), after), "--events", "run.jsonl")
    assert result.states == {"login": "passed", "me": "errored", "after": "passed"}
    assert re.fullmatch(r"the renewal of login failed at plan.yaml:\d+: `status == 200` did not "
                        "hold", result.lines("error")[0])
    assert '{"error":"locked"}' in result.stdout
    assert server.targets == ["/oauth/token"] * 3 + ["/after"]
    assert vero("report", "run.jsonl").stdout == result.stdout


def test_a_renewal_that_fails_before_a_retry_ends_the_step(vero, server, provider):
    provider.lifetimes, provider.refuses = [0.000001], {3}
    provider.routes["/me"] = lambda request: Response(503)
    step = get("/me", retry={"on": "5xx", "attempts": 3, "delay": "1ms"})
    result = vero.run(suite(server, login(), user("me", step)))
    assert (result.states["me"], provider.used("/me")) == ("errored", [2])
    assert "the renewal of login failed" in result.stdout


def test_cookies_are_renewed_in_copies_of_copies_which_keep_their_own(vero, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/shop"] = lambda request: Response(headers={"Set-Cookie": "cart=7"})
    tasks = (login(cookies=True), user("shop", cookies={"from": "login"}),
             user("pay", cookies={"from": "shop"}))
    assert vero.run(suite(server, *tasks, auth=None)).status == 0
    assert [request.header("Cookie") for request in server.requests] == [
        None, None, f"session={token(2)}", None, f"session={token(3)}; cart=7"]


def test_a_login_renews_the_one_that_it_reads_first(vero, server, provider):
    provider.lifetimes = [0.000001]
    inner, outer = login("inner"), login()
    outer["steps"][0]["http"]["auth"] = {"bearer": "{{ tasks.inner.results.token }}"}
    result = vero.run(suite(server, inner, outer, user("me")), "--jobs", "1", "--events", "e")
    assert [provider.number(request) for request in server.requests] == [None, None, 2, None, 4, 5]
    assert result.lines("renewed") == ["inner (2 times)", "login (1 time)"]
    assert result.summary.endswith("6 requests")
    assert vero("report", "e").stdout == result.stdout


def test_a_token_that_is_passed_to_a_flow_is_renewed_also_in_its_undo(vero, server, provider):
    provider.lifetimes = [0.000001]
    auth = {"auth": {"bearer": "{{ params.token }}"}}
    flows = {"make": {"params": {"token": None},
                      "steps": [get("/make", auth, undo=[get("/remove", auth)])]}}
    call = {"call": "make", "with": {"token": BEARER["bearer"]}}
    assert vero.run(suite(server, login(), user("me", call), auth=None, flows=flows)).status == 0
    assert (provider.used("/make"), provider.used("/remove")) == ([2], [3])


@pytest.mark.parametrize("lifetimes, last", [([3600], 1), ([0.000001, 3600], 2), ([0.000001], 3)])
def test_the_undo_of_a_login_ends_its_latest_session(vero, server, provider, lifetimes, last):
    provider.lifetimes = lifetimes
    task = login()
    task["steps"][0]["undo"] = [get("/out", {"auth": {"bearer": "{{ results.token }}"}},
                                    results={"token": '"its-own"'}),
                                get("/then/{{ results.token }}")]
    assert vero.run(suite(server, task, user("me"))).status == 0
    assert (provider.used("/out"), provider.issued) == ([last], last)
    assert [request.path for request in server.requests[-2:]] == ["/out", "/then/its-own"]


def test_the_undo_of_a_login_has_its_latest_parameters_and_cookies(vero, server, provider):
    step = login()["steps"][0] | {"undo": [get("/out", {"query": {"key": "{{ params.key }}"}})]}
    step["http"]["body"] = "{{ params.key }}"
    flows = {"enter": {"params": {"key": "{{ uuid() }}"}, "steps": [step]}}
    plan = suite(server, user("login", {"call": "enter"}, cookies=True),
                 user("me", cookies={"from": "login"}), auth=None, flows=flows)
    assert vero.run(plan).status == 0
    first, second, _, out = server.requests
    assert (provider.number(out), second.body in out.raw, first.body in out.raw) == (2, True, False)


def test_an_undo_that_each_renewal_would_need_again_is_refused(vero, server):
    [step] = login()["steps"]
    between = user("login", step, get("/make", undo=[get("/remove")]), step)
    around = user("login", {"call": "enter", "undo": [get("/remove")]})
    for task in between, around:
        result = vero.check(suite(server, task, flows={"enter": {"steps": [step]}}, auth=None))
        assert result.status == 2 and "make more than its one undo removes" in result.stderr


TOKEN = "tasks.login.results.token"
SENDS = {"send": {"params": {"it": None},
                  "steps": [get("/me", {"headers": {"Authorization": "{{ params.it }}"}})]},
         "show": {"params": {"it": None},
                  "steps": [get("/me", {"query": {"q": "{{ params.it }}"}})]},
         "keep": {"params": {"it": None}, "steps": [get("/me", results={"kept": "params.it"})]}}


def calls(flow, value):
    return user("me", {"call": flow, "with": {"it": value}})


@pytest.mark.parametrize("task, cure", [
    (user("me", get("/me", results={"copy": TOKEN})), "read the login's result"),
    (user("me", get("/a", results={"copy": f'"Bearer " + {TOKEN}'}),
          get("/b", {"headers": {"Authorization": "{{ results.copy }}"}})), "read the login's"),
    (user("me", get("/me", results={"copy": "row.t"}), each=[{"t": BEARER["bearer"]}]), "read the"),
    (calls("keep", BEARER["bearer"]), "read the login's result"),
    (calls("send", "Bearer " + BEARER["bearer"]), "pass it alone"),
    (calls("send", "{{ base64(%s) }}" % TOKEN), "pass it alone"),
    (calls("show", [BEARER["bearer"]]), "pass it alone")])
def test_a_copy_of_a_token_that_would_expire_is_refused(vero, server, task, cure):
    result = vero.check(suite(server, login(), task, auth=None, flows=SENDS))
    assert result.status == 2
    assert f"{TOKEN} is renewed, but this copy of it would expire; {cure}" in result.stderr
    lasting = login()
    del lasting["steps"][0]["validFor"]
    assert vero.check(suite(server, lasting, task, auth=None, flows=SENDS)).status == 0


@pytest.mark.parametrize("task", [
    user("me", get("/me", results={"who": "tasks.login.results.who", "size": f"len({TOKEN})"})),
    user("me", get("/me", results={"key": {"secret": f"body.keys[{TOKEN}]"}})),
    calls("show", "user {{ len(%s) }}" % TOKEN), calls("send", BEARER["bearer"])])
def test_what_outlasts_a_token_may_be_copied(vero, server, task):
    source = login()
    source["steps"][0]["results"]["who"] = "body.user"
    result = vero.check(suite(server, source, task, flows=SENDS))
    assert (result.status, result.stderr) == (0, "")


def test_clean_ups_get_fresh_tokens_after_an_interrupt(vero, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/slow"] = lambda request: STALL
    work = user("work", get("/make", undo=[get("/undo")]), get("/slow"))
    plan = suite(server, login(), work, user("tidy", always=True, needs="work"))
    running = vero.start("run", vero.write("plan.yaml", plan))
    until(lambda: provider.used("/slow"))
    running.signal(signal.SIGINT)
    assert running.wait().states["tidy"] == "passed"
    assert min(provider.used("/undo") + provider.used("/tidy")) > provider.used("/slow")[0]
    assert len(provider.used("/undo")) == 1


def test_an_interrupt_cancels_a_renewal_that_nobody_needs(vero, server, provider):
    provider.routes["/oauth/token"] = lambda request: STALL if provider.issued else provider.grant()
    running = vero.start("run", vero.write("plan.yaml", suite(server, login(), *map(user, "ab"))))
    server.wait_for(2)
    running.signal(signal.SIGINT)
    assert running.wait(10).states == {"login": "passed", "a": "cancelled", "b": "cancelled"}


def test_every_output_has_the_renewal_and_none_its_token(vero, server, provider):
    provider.routes["/me"] = lambda request: Response(500, request.header("Authorization"))
    result = vero.run(suite(server, login(), user("me")), "--events", "run.jsonl", "--har", "har",
                      "--json", "json", "--junit", "junit")
    files = {name: (vero.folder / name).read_text()
             for name in ("run.jsonl", "har", "json", "junit")}
    assert provider.used("/me") == [2]
    assert "token-number" not in result.stdout + "".join(files.values())
    assert [(line["name"], line["role"]) for line in logs.of_type(logs.read(vero), "exchange")] \
        == [("login", "final"), ("me", "renewal"), ("me", "final")]
    assert [entry["_role"] for entry in json.loads(files["har"])["log"]["entries"]] \
        == ["final", "renewal", "final"]
    assert json.loads(files["json"])["tasks"][1]["steps"][0]["renewed"] \
        == [{"login": "login", "count": 1}]
    assert vero("report", "run.jsonl").stdout == result.stdout


def test_a_secret_that_a_renewal_could_not_find_is_not_shown(vero, server, provider):
    provider.routes["/oauth/token"] = lambda request: \
        Response(json={"moved": "hush-hush-hush", "expires_in": 9}) if provider.issued \
        else provider.grant()
    task = login()
    task["steps"][0]["results"] = {"token": {"secret": "body.access_token"}}
    result = vero.run(suite(server, task, user("me")), "--events", "log", "--har", "har")
    assert result.states["me"] == "errored"
    assert "hush" not in result.stdout + (vero.folder / "log").read_text() \
        + (vero.folder / "har").read_text()


def test_the_explorer_shows_the_wait_and_the_renewal(explore, server, provider):
    released = threading.Event()
    provider.routes["/oauth/token"] = lambda request: \
        (provider.issued and released.wait(20), provider.grant())[1]
    provider.routes["/me"] = lambda request: Response(500)
    term = explore(suite(server, login(), user("me")), size=(120, 30))
    term.wait_for("waiting for a login")
    released.set()
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("renewal")
    assert re.search(r"renewal +POST /oauth/token +200 OK", term.screen)


def test_a_scratch_request_gets_the_latest_token_and_cookies(explore, server, provider):
    term = explore(suite(server, login(cookies=True), user("me", cookies={"from": "login"})))
    term.wait_for("2 passed")
    term.press("G", "o")
    term.wait_for("Scratch")
    term.press("Enter")
    server.wait_for(4)
    assert server.requests[3].header("Authorization") == f"Bearer {token(2)}"
    assert server.requests[3].header("Cookie") == f"session={token(2)}"


def from_the_manual(vero, server, login_task, auth=json.dumps(BEARER), cookies="false"):
    result = vero.run(f"""
env: {{ clientId: app, clientSecret: hush-hush, password: hush-hush, refreshToken: from-the-env,
       callback: "http://127.0.0.1/back" }}
defaults: {{ baseUrl: "{server.url}", auth: {auth} }}
tasks:
{indent(login_task, "  ")}
  - {{ name: me, cookies: {cookies}, steps: [{json.dumps(poll(3))}] }}
""".encode(), "--strict")
    assert (result.status, result.lines("renewed")) == (0, ["login (2 times)"])
    return [dict(parse_qsl(request.body.decode())) for request in server.requests
            if request.path == "/oauth/token"]


def test_client_credentials(vero, server, provider):
    provider.lifetimes = [0.000001]
    assert from_the_manual(vero, server, CLIENT_CREDENTIALS) \
        == [{"grant_type": "client_credentials"}] * 3
    assert server.requests[-2].header("Authorization") == "Basic YXBwOmh1c2gtaHVzaA=="


def test_a_session_cookie(vero, server, provider):
    provider.routes["/session"] = lambda request: Response(204, headers=provider.grant().headers)
    from_the_manual(vero, server, SESSION.replace("30m", "1us"), "null", "{ from: login }")


def test_a_refresh_token_that_rotates(vero, server, provider):
    provider.lifetimes = [0.000001]
    assert [form["refresh_token"] for form in from_the_manual(vero, server, ROTATING)] \
        == ["from-the-env", "refresh-number-1", "refresh-number-2"]


def test_the_first_refresh_token_may_come_from_a_task_that_runs_once(vero, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/sign-in"] = lambda request: Response(json={"refresh": "from-the-sign-in"})
    sign_in = user("sign-in", get("/sign-in", results={"refresh": "body.refresh"}))
    tasks = ROTATING.replace("env.refreshToken", "tasks.sign-in.results.refresh") \
        + f"- {json.dumps(sign_in)}"
    assert [form["refresh_token"] for form in from_the_manual(vero, server, tasks)] \
        == ["from-the-sign-in", "refresh-number-1", "refresh-number-2"]
    assert server.targets.count("/sign-in") == 1


def test_an_interrupt_lets_a_renewal_spend_its_refresh_token_for_the_clean_up(
        vero, server, provider):
    released = threading.Event()
    provider.routes["/oauth/token"] = lambda request: \
        (provider.issued and released.wait(20), provider.grant())[1]
    task = login()
    task["steps"][0]["http"]["body"] = '{{ default(tasks.login.results.token, "") }}'
    work = user("work", get("/make", {"auth": None}, undo=[get("/undo")]), get("/me"))
    running = vero.start("run", vero.write("plan.yaml", suite(server, task, work)))
    server.wait_for(3)
    running.signal(signal.SIGINT)
    running.wait_until_idle()
    released.set()
    running.wait()
    assert (provider.used("/oauth/token"), provider.used("/undo")) == ([None, 1], [2])


def test_a_rerun_goes_on_from_the_latest_renewal(explore, server, provider):
    provider.lifetimes = [0.000001]
    provider.routes["/me"] = lambda request: Response(500 if provider.issued < 3 else 200)
    task = login()
    task["steps"][0]["http"]["body"] = '{{ default(tasks.login.results.token, "") }}'
    term = explore(suite(server, task, user("me")))
    term.wait_for("1 failed")
    term.press("]", "r")
    term.wait_for("2 passed")
    assert (provider.used("/oauth/token"), provider.used("/me")) == ([None, 1, 2], [2, 3])
    assert term.quit() == 0


def test_the_code_flow_with_pkce(vero, server, provider):
    def authorize(request):
        challenge = dict(parse_qsl(request.target.partition("?")[2]))["code_challenge"]
        return Response(302, headers={"Location": f"/back?code={quote('for ' + challenge)}&a=1"})
    provider.lifetimes = [0.000001]
    provider.routes["/oauth/authorize"] = authorize
    forms = from_the_manual(vero, server, PKCE)
    for form in forms:
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        assert form["code"] == "for " + base64.urlsafe_b64encode(digest).decode().rstrip("=")
    assert len({form["code_verifier"] for form in forms}) == 3


@pytest.mark.parametrize("expression, words", [
    ("body.expires_in", "must yield a duration, as body.expires_in * 1s does, but its type is "),
    ("body.expires_in * 0s", "must be more than zero"), ("body.lifetime * 1s", "body.lifetime")])
def test_a_time_that_is_none_errors_the_login(vero, server, provider, expression, words):
    task = login()
    task["steps"][0]["validFor"] = expression
    result = vero.run(suite(server, task, user("me")))
    assert result.states == {"login": "errored", "me": "skipped"}
    assert result.lines("error")[0].startswith("validFor: ") and words in result.stdout


@pytest.mark.parametrize("task_keys, step_keys, words", [
    ({}, {"validFor": 300}, "a duration needs a unit: write 300s or 300m"),
    ({}, {"validFor": "0s"}, "must be more than zero"),
    ({}, {"results": None}, "nothing here can expire"),
    ({}, {"repeat": {"count": 2}}, "a step that repeats has no one response to expire"),
    ({"each": [1]}, {}, "a task with each is not renewed"),
    ({"always": True}, {}, "a clean-up task is not renewed"),
    ({}, {"validFor": None, "assert": "tasks.login.results.token != 1"}, "cannot read itself")])
def test_load_errors(vero, server, task_keys, step_keys, words):
    task = login(**task_keys)
    task["steps"] = [{key: value for key, value in (task["steps"][0] | step_keys).items()
                      if value is not None}]
    result = vero.check(suite(server, task, auth=None))
    assert result.status == 2 and words in result.stderr
