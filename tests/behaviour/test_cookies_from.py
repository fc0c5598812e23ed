"""`cookies: { from: TASK }`: a private copy of another task's final jar."""

import pytest

from plans import plan, step, task
from scripted import Response

FROM_LOGIN = {"from": "login"}


@pytest.fixture(autouse=True)
def each_path_sets_its_cookie(server):
    server.reply = lambda request: Response(headers={"Set-Cookie": f"{request.path[1:]}=1"})


def cookies(server):
    return {request.path: request.header("Cookie") for request in server.requests}


def test_each_copy_is_private_and_can_be_copied_in_turn(vero, server):
    result = vero.run(plan(
        task("a", cookies=FROM_LOGIN), task("b", cookies=FROM_LOGIN, needs=["a"]),
        task("c", cookies={"from": "a"}), task("d", needs=["login"]),
        task("login", step("/form"), step("/login"), cookies=True),
    ), url=server.url)
    assert result.status == 0
    assert cookies(server) == {
        "/form": None, "/login": "form=1", "/a": "form=1; login=1", "/b": "form=1; login=1",
        "/c": "form=1; login=1; a=1", "/d": None}


def test_it_is_an_edge_through_an_include_and_a_selection(vero, server):
    vero.write("auth.yaml", plan(task("unused"), task("login", cookies=True)), url=server.url)
    vero.run({"include": "auth.yaml"} | plan(task("other"), task("a", cookies=FROM_LOGIN)),
             "--only", "a", url=server.url)
    assert cookies(server) == {"/login": None, "/a": "login=1"}


def test_each_row_has_a_copy_of_its_own(vero, server):
    vero.run(plan(task("login", cookies=True),
                  task("a", step("/{{ row.n }}"), cookies=FROM_LOGIN, each=[{"n": 1}, {"n": 2}])),
             "--jobs", 1, url=server.url)
    assert cookies(server) == {"/login": None, "/1": "login=1", "/2": "login=1"}


def test_only_a_clean_up_gets_the_jar_of_a_task_that_failed(vero, server):
    vero.run(plan(task("login", step("/login", "status == 201"), cookies=True),
                  task("a", cookies=FROM_LOGIN), task("logout", cookies=FROM_LOGIN, always=True)),
             url=server.url)
    assert cookies(server) == {"/login": None, "/logout": "login=1"}


@pytest.mark.parametrize("value, message", [
    ({"from": "plain"}, "tasks.a.cookies: task plain has no jar to copy; give it cookies: true"),
    ({"from": "rows"}, "task rows has a jar for each of its rows"),
    ({"from": "logn"}, 'unknown task "logn"; did you mean "login"?'),
    ({"from": "a"}, "cycle"),
    ({}, 'cookies needs the key "from"'),
    ("login", "must be true or false"),
])
def test_a_jar_that_cannot_be_copied_is_a_load_error(vero, value, message):
    result = vero.check(plan(task("a", cookies=value), task("login", cookies=True), task("plain"),
                             task("rows", cookies=True, each=[{"n": 1}])),
                        url="http://127.0.0.1")
    assert message in result.stderr and "1 load error(s)" in result.stderr
