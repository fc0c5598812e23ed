"""A file of known deviations that several plans share keeps whatever any of them needs."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from contracts import answer, api, get
from plans import task
from scripted import Response

USER = {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}}
NAME, AGE = "GET /user 200: body.name (type)", "GET /user 200: body.age (type)"


class Project:
    """Plans that each ask for a user of their own, who is sound unless `users` says otherwise."""

    def __init__(self, vero, server):
        self.vero, self.server, self.users = vero, server, {}
        server.reply = self.reply
        self.write("api/api.json", api({"/user": get({"200": answer(USER)})}))

    def reply(self, request):
        return Response(json=self.users.get(request.target.split("=")[1], {}))

    def write(self, path, content):
        (self.vero.folder / path).parent.mkdir(parents=True, exist_ok=True)
        self.vero.write(path, content)

    def contract(self, path):
        up = "../" * path.count("/")
        return {"openapi": {"file": up + "api/api.json", "known": up + "api/known.yaml"}}

    def step(self, who):
        return {"http": {"url": f"{self.server.url}/user?who={who}"}, "assert": ["status == 200"]}

    def add(self, path, who, keys=None):
        self.write(path, (keys or self.contract(path)) | {"tasks": [task(who, self.step(who))]})

    def update(self, *arguments):
        result = self.vero("run", "--plain", "--update-snapshots", *arguments)
        assert result.status == 0, result.stdout + result.stderr
        return result.lines("gone")

    def known(self):
        return (self.vero.folder / "api/known.yaml").read_text()


@pytest.fixture
def project(vero, server):
    return Project(vero, server)


@pytest.mark.parametrize("ours, theirs", [
    ("api/a.yaml", "api/b.yaml"), ("api/a.yaml", "api/deep/b.json"), ("one/a.yaml", "one/b.yaml"),
    ("one/a.yaml", "two/b.yaml"), ("api/a.yaml", "two/deep/b.yaml")])
def test_one_plan_keeps_what_another_meets_on_the_same_response(project, ours, theirs):
    project.add(ours, "a")
    project.add(theirs, "b")
    project.users = {"a": {"age": "1"}, "b": {"name": 1}}
    assert (project.update(theirs), project.update(ours)) == ([], [])
    assert "body.name" in project.known() and "body.age" in project.known()
    del project.users["a"]
    assert project.update(ours, theirs) == [AGE]
    assert "body.name" in project.known() and "body.age" not in project.known()


@pytest.mark.parametrize("theirs", ["inherits", "broken"])
def test_a_plan_that_never_wrote_the_file_counts_too(project, theirs):
    project.add("a.yaml", "a")
    project.users = {"a": {"name": 1}}
    project.update("a.yaml")
    project.write("base.yaml", project.contract("base.yaml"))
    if theirs == "inherits":
        project.add("b.yaml", "b", {"include": ["base.yaml"]})
    else:
        project.write("b.yaml", "openapi: {known: api/known.yaml}\ntasks: [\n")
    project.users = {}
    assert project.update("a.yaml") == []
    project.add("b.yaml", "b", {"include": ["base.yaml"], "openapi": "api/api.json"})
    assert project.update("a.yaml") == [NAME]


def test_a_skipped_step_may_need_a_deviation(project):
    steps = [project.step("a"), project.step("b") | {"when": 'env.all == "yes"'}]
    project.write("a.yaml", project.contract("a.yaml")
                  | {"env": {"all": "yes"}, "tasks": [task("t", *steps)]})
    project.users = {"b": {"name": 1}}
    project.update("a.yaml")
    assert project.update("a.yaml", "--env", "all=no", "--events", "run.log") == []
    assert "body.name" in project.known()
    assert project.vero("report", "run.log").lines("gone") == []


def test_runs_at_the_same_time_both_add_their_deviations(project):
    both_loaded = threading.Barrier(2)

    def reply(request):
        both_loaded.wait(60)
        return project.reply(request)
    project.server.reply = reply
    project.add("a.yaml", "a")
    project.add("b.yaml", "b")
    project.users = {"a": {"age": "1"}, "b": {"name": 1}}
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(project.update, ["a.yaml", "b.yaml"])) == [[], []]
    assert "body.name" in project.known() and "body.age" in project.known()
