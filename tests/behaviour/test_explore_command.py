"""`vero explore`: nothing is sent until it is picked. The measure is what the server was sent."""

import itertools
import json
import re

import pytest

from plans import plan, step, task
from scripted import Response


def write(method, path, **keys):
    return step(path, **keys) | {"http": {"method": method, "url": f"$url{path}"}}


ID = "{{ tasks.create.results.id }}"
LOGIN = task("login")
CREATE = task("create", write("POST", "/create", results={"id": "body.id"}), needs=["login"])
READ = task("read", step(f"/read/{ID}"))
REMOVE = task("remove", write("DELETE", f"/remove/{ID}"), needs=["read"], always=True)
SHOP = (LOGIN, CREATE, READ, REMOVE, task("other"))


class Browsing:
    def __init__(self, terminal, vero, server):
        self.terminal, self.vero, self.server = terminal, vero, server
        self.heard = 0
        self.failing = set()
        ids = itertools.count(1)
        server.reply = lambda request: Response(
            500 if request.target in self.failing else 200,
            json={"id": next(ids) if request.target.endswith("/create") else 0})

    def save(self, *tasks, name="plan.yaml", **keys):
        self.vero.write(name, plan(*tasks) | keys, url=self.server.url)

    def open(self, *arguments, command="explore", **options):
        self.term = self.terminal(command, "--events", "log", *arguments, **options)
        self.term.wait_for("? help")
        return self.term

    def select(self, name):
        self.term.press("1", "g")
        self.term.wait_for(re.compile(r"(?m)^ vero .*\n.*>"))
        for _ in range(20):
            rows = self.term.wait_for(">").splitlines()
            row = next(row for row in rows if ">" in row)
            if name in row.split(">")[1].split()[:3]:
                return
            self.term.press("j")
            self.term.wait_for(without=[row])
        pytest.fail(f"no row for {name}")

    def has_ended(self):
        lines = (self.vero.folder / "log").read_text().split("\n")[:-1]
        types = [json.loads(line)["type"] for line in lines]
        return types[-1:] == ["summary"] and types.count("exchange") >= len(self.server.requests)

    def sent(self, count, *texts):
        """The requests since the last call, once there are `count` and their round has ended."""
        self.server.wait_for(self.heard + count)
        self.term.until(self.has_ended, "the end of the round")
        self.term.wait_for(*texts, without=["running"])
        paths, self.heard = self.server.targets[self.heard:], len(self.server.targets)
        return paths

    def run(self, name, count, *texts):
        self.select(name)
        self.term.press("r")
        return self.sent(count, *texts)

    def quit(self):
        """The exit status, and the requests since the last look."""
        return self.term.quit(), self.server.targets[self.heard:]


@pytest.fixture
def suite(terminal, vero, server):
    return Browsing(terminal, vero, server)


@pytest.fixture
def shop(suite):
    suite.save(*SHOP)
    suite.open()
    return suite


def test_it_opens_and_quits_with_nothing_sent(suite, vero):
    suite.save(*SHOP)
    suite.open("--json", "report.json", "--junit", "report.xml")
    suite.term.wait_for("5 not run", "0/5", without=["skipped"])
    assert suite.quit() == (0, [])
    assert "5 tasks: 0 passed, 0 failed, 0 errored, 0 skipped, 5 not run" in suite.term.transcript
    assert "SKIP" not in suite.term.transcript
    report = json.loads((vero.folder / "report.json").read_text())
    assert (report["passed"], report["outcome"]) == (False, "not_run")
    assert (vero.folder / "report.xml").read_text().count('message="not run yet"') == 5


def test_r_takes_the_upstream_tasks_that_have_not_passed(shop):
    assert shop.run("create", 2, "2 passed", "held back") == ["/login", "/create"]
    assert shop.run("read", 1, "3 passed") == ["/read/1"]
    assert shop.quit() == (0, ["/remove/1"])


def test_quitting_cleans_up_only_what_was_made(shop):
    assert shop.run("other", 1, "1 passed") == ["/other"]
    assert shop.quit() == (0, [])


def test_a_clean_up_gets_its_own_login(suite):
    remove = write("DELETE", f"/remove/{ID}")
    remove["http"]["headers"] = {"Authorization": "Bearer {{ tasks.admin.results.token }}"}
    suite.save(LOGIN, CREATE, task("admin", step("/admin", results={"token": "body.id"})),
               task("remove", remove, always=True))
    suite.open()
    assert sorted(suite.run("create", 3, "3 passed")) == ["/admin", "/create", "/login"]
    assert suite.quit() == (0, ["/remove/1"])


def test_a_task_that_creates_is_cleaned_up_before_it_runs_again(shop):
    shop.run("create", 2)
    assert shop.run("create", 2, "held back") == ["/remove/1", "/create"]
    assert shop.quit() == (0, ["/remove/2"])


def test_so_it_is_after_a_failure_under_run(suite):
    suite.failing.add("/read/1")
    suite.save(*SHOP)
    suite.open("plan.yaml", command="run")
    suite.sent(4, "1 failed", "held back")
    assert suite.run("create", 2, "held back") == ["/remove/1", "/create"]
    assert suite.quit() == (1, ["/remove/2"])


def test_what_a_clean_up_has_removed_is_made_again(shop):
    shop.term.press("R")
    assert [it for it in shop.sent(5, "5 passed") if it != "/other"][-1] == "/remove/1"
    assert shop.run("read", 2, "held back") == ["/create", "/read/2"]
    assert shop.quit() == (0, ["/remove/2"])


def test_r_on_a_skipped_task_says_why_and_runs_the_need_that_failed(shop):
    shop.failing.add("/login")
    assert shop.run("read", 1, "1 failed") == ["/login"]
    shop.failing.clear()
    shop.term.press("r")
    assert shop.sent(3, "3 passed", "It was skipped (needs") == ["/login", "/create", "/read/1"]


def test_marks_are_run_together(shop):
    for name in ("login", "other"):
        shop.select(name)
        shop.term.press("m")
    shop.term.wait_for("2 marked")
    shop.term.press("r")
    assert sorted(shop.sent(2, "2 passed")) == ["/login", "/other"]
    shop.term.press("r")
    assert shop.sent(1) == ["/other"]


def test_a_plan_and_a_folder_can_be_run(suite):
    suite.save(task("a1"), task("a2"), name="one/first.yaml")
    suite.save(task("b"), name="one/second.yaml")
    suite.save(task("c"), name="one-more/third.yaml")
    suite.open()
    assert sorted(suite.run("first", 2, "2 passed")) == ["/a1", "/a2"]
    suite.term.press("D")
    assert sorted(suite.sent(3, "3 passed")) == ["/a1", "/a2", "/b"]


def test_capital_r_runs_what_the_filter_shows(shop):
    shop.term.press("/")
    shop.term.type("other")
    shop.term.press("Enter", "R")
    assert shop.sent(1, "1 passed") == ["/other"]


def test_one_row_runs_alone(suite):
    suite.save(task("get", step("/{{ row.n }}"), each=[{"n": 1}, {"n": 2}]))
    suite.open()
    assert suite.run("get[2]", 1, "1 passed") == ["/2"]
    assert suite.quit() == (0, [])


def test_saves_are_loaded_and_send_nothing(suite, vero):
    suite.open().wait_for("No tasks yet", "o  opens a request")
    suite.term.press("r", "2", "3", "]", ":", "e", "f", "Enter")
    suite.term.wait_for("There is no task yet")
    suite.save(task("first"))
    suite.term.wait_for("first", "1 not run")
    suite.run("first", 1, "1 passed")
    suite.save(task("first", step("/changed")), task("second"))
    suite.term.wait_for("second", "[plan changed since]")
    vero.write("plan.yaml", "tasks: [")
    suite.term.wait_for("The plan did not load", "second")
    (vero.folder / "plan.yaml").unlink()
    suite.term.wait_for("No tasks yet", without=["did not load"])
    assert suite.quit() == (0, [])


def test_the_log_of_an_explorer_that_began_empty_can_be_read(suite, vero):
    suite.open().wait_for("No tasks yet")
    suite.save(LOGIN, task("other"))
    suite.term.wait_for("2 not run")
    suite.run("login", 1)
    suite.quit()
    report = vero("report", "log")
    assert report.status == 0
    assert "PASS  login" in report.stdout and "not run yet" in report.stdout


def test_a_plan_that_does_not_load_at_the_start_can_be_mended(suite):
    suite.save(task("first", needs=["nobody"]))
    suite.open().wait_for("The plan did not load", "nobody")
    suite.save(task("first"))
    suite.term.wait_for("1 not run", without=["did not load"])


def test_watch_reruns_only_what_has_run(suite):
    suite.save(LOGIN, task("next", needs=["login"]))
    suite.open("--watch")
    suite.run("login", 1)
    suite.save(task("login", step("/changed")), task("next", needs=["login"]), task("new"))
    assert suite.sent(1, "2 not run") == ["/changed"]


def test_a_switch_of_env_cleans_up_against_the_old_one(suite, vero):
    def under_base(task):
        return json.loads(json.dumps(task).replace("$url", ""))
    suite.save(*map(under_base, SHOP), env={"stage": "none"},
               defaults={"baseUrl": "$url/{{ env.stage }}"})
    vero.write("dev.env", "stage=dev")
    vero.write("env/prod.yaml", "stage: prod")
    vero.write(".env.example", "stage=example")
    suite.open("--env-file", "dev.env").wait_for("dev.env", f"{suite.server.url}/dev")
    suite.run("create", 2)
    suite.term.press("E")
    suite.term.wait_for("dev.env  in use", "env/prod.yaml", "no env file", without=["example"])
    suite.term.press("j", "Enter")
    assert suite.sent(1, "5 not run", f"{suite.server.url}/prod") == ["/dev/remove/1"]
    assert suite.run("create", 2) == ["/prod/login", "/prod/create"]
    assert suite.quit() == (0, ["/prod/remove/2"])


def test_a_missing_secret_stops_only_the_tasks_that_need_it(suite):
    suite.save(task("open"), task("locked", step("/{{ env.key }}")),
               env={"key": {"secretRef": "SHOP_KEY"}})
    suite.open()
    suite.select("locked")
    suite.term.wait_for("SHOP_KEY")
    suite.term.press("R")
    assert suite.sent(1, "1 passed", "1 errored") == ["/open"]
    assert suite.quit() == (1, [])


def test_a_task_shows_its_tags_and_steps_without_secrets(suite):
    suite.vero.write("plan.yaml", """
        tasks:
          - name: login
            steps: [{http: {url: "$url/in"}, assert: [status == 200]}]
          - name: change
            tags: [smoke, slow]
            needs: [login]
            steps:
              - http:
                  method: PUT
                  url: "$url/me?api_key=first-word"
                  auth: {basic: {user: ann, password: second}}
                  json: {password: third, colour: "{{ run.id }}"}
                assert: [status == 204]
        """, url=suite.server.url)
    suite.open(size=(120, 36))
    suite.select("change")
    suite.term.wait_for("smoke, slow", "method: PUT", "{{ run.id }}", "status == 204", "«secret»",
                        without=["first-word", "second", "third"])


def test_an_edit_at_a_breakpoint_is_what_is_sent(suite):
    suite.save(task("a", step("/before")))
    suite.open("plan.yaml", "--break", "a", command="run").wait_for("/before")
    suite.save(task("a", step("/after")))
    suite.term.wait_for("/after", "stopped at a breakpoint")
    suite.term.press("s")
    assert suite.sent(1) == ["/after"]


def test_time_at_a_breakpoint_is_not_the_tasks(suite, vero):
    suite.save(task("a"), task("clock", {"sleep": "1s"}))
    suite.open("plan.yaml", "--break", "a", "--json", "run.json", command="run")
    suite.term.wait_for("stopped at a breakpoint")
    suite.term.press("1")
    suite.term.wait_for("1 passed")
    suite.term.press("c")
    suite.sent(1, "2 passed")
    assert suite.quit() == (0, [])
    vero("report", "log", "--json", "log.json")
    for name in ("run.json", "log.json"):
        report = json.loads((vero.folder / name).read_text())
        stopped = report["tasks"][0]
        assert stopped["startMs"] + stopped["durationMs"] < report["durationMs"] - 500


def test_alt_and_a_letter_is_no_key(shop):
    shop.term.press("M-r", "?")
    shop.term.wait_for("Keys")
    shop.term.press("Escape")
    shop.term.wait_for("5 not run")
    assert shop.quit() == (0, [])


def test_a_log_offers_no_key_that_it_refuses(shop, terminal):
    shop.run("login", 1)
    shop.quit()
    term = terminal("open", "log", size=(200, 50))
    term.press("2")
    term.wait_for(": evaluate", without=["a assert", "r rerun"])
    term.press("?")
    term.wait_for("Evaluate an expression", without=["Add an assertion", "Breakpoint"])


def test_it_needs_a_terminal(vero):
    result = vero("explore")
    assert "explore needs a terminal" in result.stderr
    assert result.status == 2
