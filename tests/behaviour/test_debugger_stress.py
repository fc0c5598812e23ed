"""Random keys and random saves while a slow server answers.

STRESS_SEEDS=0:40 STRESS_MOVES=300 makes it long. A seed fixes the moves, but not their timing.
"""

import json
import os
import random
import socket
import threading
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from reports import FLAGS, NAMES, read_har, read_json, read_junit
from scripted import Response

SEEDS = range(*map(int, os.environ.get("STRESS_SEEDS", "0:2").split(":")))
MOVES = int(os.environ.get("STRESS_MOVES", 50))
JOBS = 3
TOKEN = "tok-5f2a9c1e7b"
KEYS = [*"rrruuFFRbsscccxxadjjjjkkgGhl123[]{}fnS?t+-", "Space", "Space", "Enter", "Enter", "Tab",
        "Escape", "NPage"]
EXPRESSIONS = ["status == 200", "body.id", "body.token", "tasks", "responses map (it.item)", "row",
               "body.", "(("]
TRUE, FALSE = ["status == 200", "body.id == 7", "status < 300"], "status == 418"
LOAD_ERRORS = ["tasks: [", "", "tasks:\n  - name: a\n    needs: [nobody]\n"]


def is_open(request):
    try:
        return request.socket.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) != b""
    except BlockingIOError:
        return True
    except OSError:
        return False


class Referee:
    """Answers slowly. A request whose client has hung up is no longer in flight."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lock = threading.Lock()
        self.flying = set()
        self.faults = []

    def __call__(self, request):
        with self.lock:
            self.flying.add(request)
            targets = [other.target for other in self.flying if is_open(other)]
            holds = [hold for target in targets
                     for hold in parse_qs(urlsplit(target).query).get("hold", [])]
            if len(targets) > JOBS or len(holds) > len(set(holds)):
                self.faults.append(targets)
            delay = self.random.choice([0, 0.005, 0.02, 0.08])
        time.sleep(delay)
        with self.lock:
            self.flying.remove(request)
        return Response(json={"id": 7, "token": TOKEN})


class Author:
    """Keeps a plan that loads. A task may need only those that were made before it."""

    def __init__(self, chance, vero, url):
        self.chance, self.vero, self.url = chance, vero, url
        self.serial = 0
        self.tasks = []
        for _ in range(7):
            self.add()
        self.change_login()

    def fresh(self):
        self.serial += 1
        return self.serial

    def new_step(self):
        return {"path": self.fresh(), "check": self.chance.choice([*TRUE, *TRUE, FALSE]),
                "repeat": self.chance.choice([None, None, None, {"count": 3}, {"over": "[1, 2]"}])}

    def add(self):
        chance, number = self.chance, self.fresh()
        self.tasks.append({"id": number, "name": f"t{number}", "holds": [], "needs": [],
                           "steps": [self.new_step() for _ in range(chance.randint(1, 2))]})
        for change in self.change_holds, self.change_needs, self.change_kind:
            change(self.tasks[-1])

    def change_login(self, _=None):
        self.login = self.fresh()

    def change_holds(self, task):
        task["holds"] = self.chance.sample(["db", "queue"], self.chance.choice([0, 0, 1, 1, 2]))

    def change_needs(self, task):
        earlier = [other["id"] for other in self.tasks if other["id"] < task["id"]]
        task["needs"] = self.chance.sample(earlier, min(len(earlier), self.chance.randint(0, 2)))

    def change_kind(self, task):
        task["kind"] = self.chance.choice([
            {}, {}, {}, {"always": True}, {"each": [1, 2]}, {"each": [1, 2, 3]}, {"when": False},
            {"when": "tasks.login.results.id == 7"}, {"when": "tasks.login.results.id.x == 1"}])

    def change_check(self, task):
        self.chance.choice(task["steps"])["check"] = self.chance.choice([*TRUE, FALSE])

    def change_steps(self, task):
        task["steps"] = [*task["steps"][:self.chance.randint(0, 2)], self.new_step()]

    def rename(self, task):
        task["name"] = f"t{self.fresh()}"

    def remove_or_add(self, task):
        if len(self.tasks) > self.chance.randint(3, 10):
            self.tasks.remove(task)
        else:
            self.add()

    def reorder(self, _):
        self.chance.shuffle(self.tasks)

    def edit(self):
        self.chance.choice([
            self.change_login, self.change_holds, self.change_needs, self.change_kind,
            self.change_check, self.change_check, self.change_steps, self.rename,
            self.remove_or_add, self.remove_or_add, self.reorder])(self.chance.choice(self.tasks))

    def written(self, task):
        def written_step(step, repeat):
            holds = "&".join(f"hold={hold}" for hold in task["holds"])
            http = {"url": f"{self.url}/{step['path']}/{{{{ tasks.login.results.id }}}}?{holds}",
                    "auth": {"bearer": "{{ tasks.login.results.token }}"}}
            if not repeat:
                return {"http": http, "assert": [step["check"]], "results": {"id": "body.id"}}
            return {"http": http, "repeat": repeat,
                    "assert": [f"responses all (it.{step['check']})"]}
        names = {other["id"]: other["name"] for other in self.tasks
                 if "always" not in other["kind"]}
        return {"name": task["name"], "holds": task["holds"], **task["kind"],
                "needs": [names[need] for need in task["needs"] if need in names],
                "steps": [written_step(step, step is task["steps"][-1] and step["repeat"])
                          for step in task["steps"]]}

    def save(self):
        login = {"http": {"url": f"{self.url}/login/{self.login}"}, "assert": [TRUE[0]],
                 "results": {"id": "body.id", "token": {"secret": "body.token"}}}
        self.vero.write("base.yaml", {"tasks": [{"name": "login", "steps": [login]}]})
        self.vero.write("plan.yaml", {"include": ["base.yaml"],
                                      "tasks": [self.written(task) for task in self.tasks]})


def make_move(chance, term, author):
    roll = chance.random()
    if roll < 0.2:
        author.edit()
        author.save()
    elif roll < 0.22:
        author.vero.write("plan.yaml", chance.choice(LOAD_ERRORS))
    elif roll < 0.25:
        term.resize(chance.randint(10, 170), chance.randint(3, 50))
    elif roll < 0.3:
        term.press("Escape", ":", "C-u")
        term.type(chance.choice(EXPRESSIONS))
        term.press("Enter", "a", chance.choice(["Enter", "Escape"]))
    else:
        term.press(chance.choice(KEYS))
    time.sleep(chance.choice([0, 0, 0.01, 0.03]))


def load_last_plan(term, author):
    author.add()
    author.save()
    term.resize(100, 30)
    name = f'{author.tasks[-1]["name"]}'.encode()

    def has_loaded():
        term.press("Escape", "c", "1", "f", "G", "l", "G", "r")
        return name in (author.vero.folder / "log").read_bytes()
    term.until(has_loaded, "the last plan")


def check_passes(report, author, server):
    """Unless it is marked stale, a task that passed has sent and checked what the plan now says."""
    sent = {request.path.split("/")[1] for request in server.requests}
    planned = {task["name"]: task for task in author.tasks}
    for reported in report["tasks"]:
        task = planned.get(reported["name"].split("/")[-1].split("[")[0])
        assert task or reported["name"].endswith("login")
        if task and reported["state"] == "passed" and not reported["stale"]:
            assert [[verdict["source"] for verdict in step["verdicts"]]
                    for step in reported["steps"]] == [
                step["assert"] for step in author.written(task)["steps"]]
            assert task["kind"].get("when") is not False
            assert all(step["check"] != FALSE and str(step["path"]) in sent
                       for step in task["steps"])


@pytest.mark.parametrize("seed", SEEDS)
def test_random_keys_and_saves(terminal, vero, serve, seed):
    chance, referee = random.Random(seed), Referee(seed)
    server = serve(referee)
    author = Author(chance, vero, server.url)
    author.save()
    term = terminal("run", "plan.yaml", "--jobs", JOBS, "--events", "log", *FLAGS,
                    *["--watch"] * (seed % 2))
    term.until(lambda: server.requests, "a request")
    for _ in range(MOVES):
        make_move(chance, term, author)
    load_last_plan(term, author)
    term.press("Escape", "c")
    time.sleep(chance.choice([0, 0.3]))
    term.press("q", "y")
    status = term.wait()
    assert status in (0, 1, 130) and not referee.faults

    live, cases, archive = read_json(vero), list(read_junit(vero)), read_har(vero)
    assert live["passed"] == (status == 0) and live["summary"]["unfinished"] == 0
    assert len(archive["entries"]) == live["summary"]["requests"]
    check_passes(live, author, server)
    for name in *NAMES, "log", "plan.yaml", "base.yaml":
        assert TOKEN not in (vero.folder / name).read_text()
    assert vero("report", "log", *FLAGS).status == status
    assert json.dumps(read_json(vero), indent=1) == json.dumps(live, indent=1)
    assert (list(read_junit(vero)), read_har(vero)) == (cases, archive)
