"""A clean-up runs if and only if what it removes was made."""

import pytest

from plans import plan, step, task
from scripted import Response


def send(method, path, *assertions, **keys):
    return step(path, *assertions, **keys) | {"http": {"method": method, "url": f"$url{path}"}}


TOKEN = "0123456789"
LOGIN = task("login", send("POST", "/login", results={"token": "body.token"}))
AUTH = {"defaults": {"auth": {"bearer": "{{ tasks.login.results.token }}"}}}


def create(name, **keys):
    return task(name, send("POST", f"/{name}", results={"id": "body.id"}), **keys)


def delete(name):
    return send("DELETE", f"/{name}/{{{{ tasks.{name}.results.id }}}}")


def sweep(**keys):
    """A clean-up that reads no result."""
    return task("sweep", send("DELETE", "/by-name"), always=True, **keys)


def answer(server, **statuses):
    server.reply = lambda request: Response(statuses.get(request.path[1:], 200),
                                            json={"id": 7, "token": TOKEN})


def deleted(server):
    return [request.path for request in server.requests if request.method == "DELETE"]


@pytest.fixture(autouse=True)
def made(server):
    answer(server)


@pytest.mark.parametrize("clean_up", [
    task("tidy", delete("order"), always=True), sweep(needs=["order"]), sweep(),
    sweep(needs=["login"]), sweep(needs=["login", "order"]),
], ids=["reads", "needs", "alone", "login", "both"])
def test_a_login_in_defaults_brings_no_other_file_s_clean_up_along(vero, server, clean_up):
    vero.write("suite/auth.yaml", AUTH | plan(LOGIN), url=server.url)
    vero.write("suite/users.yaml", {"include": "auth.yaml"} | plan(task("read-users")),
               url=server.url)
    vero.write("suite/orders.yaml", {"include": "auth.yaml"} | plan(create("order"), clean_up),
               url=server.url)
    assert vero("run", "suite", "--only", "read-users").status == 0
    assert server.targets == ["/login", "/read-users"]
    assert vero("run", "suite", "--only", "order").status == 0
    assert len(deleted(server)) == 1


def test_a_default_that_is_no_credential_does_not_count_either(vero, server):
    suite = {"defaults": {"headers": {"X-Tenant": "{{ tasks.tenant.results.id }}"}}} | plan(
        create("tenant"), task("read"), create("order"), sweep(needs=["order"]))
    assert vero.run(suite, "--only", "read", url=server.url).status == 0
    assert server.targets == ["/tenant", "/read"]


def test_it_brings_the_login_that_only_it_needs(vero, server):
    removal = delete("order")
    removal["http"]["auth"] = AUTH["defaults"]["auth"]
    vero.run(plan(LOGIN, create("order"), task("tidy", removal, always=True)), "--only", "order",
             url=server.url)
    assert sorted(server.targets) == ["/login", "/order", "/order/7"]


@pytest.mark.parametrize("clean_up, path", [
    (task("tidy", delete("order"), always=True, needs=["use"]), "/order/7"),
    (sweep(needs=["use"]), "/by-name"),
])
@pytest.mark.parametrize("keys, flags", [
    ({"when": False}, []), ({"tags": "slow"}, ["--skip-tag", "slow"]), ({}, ["--only", "order"]),
], ids=["when", "tag", "only"])
def test_a_task_between_that_does_not_run_leaves_nothing_behind(vero, server, clean_up, path, keys,
                                                                flags):
    result = vero.run(plan(create("order"), task("use", needs=["order"], **keys), clean_up),
                      *flags, url=server.url)
    assert (result.status, server.targets) == (0, ["/order", path])


@pytest.mark.parametrize("statuses, keys", [
    ({"order": 409}, {}), ({"order": 422}, {}), ({}, {"when": False}),
    ({"order": 409}, {"needs": ["seed"]}), ({}, {"when": False, "needs": ["seed"]}),
])
def test_nothing_is_removed_by_name_where_the_create_made_nothing(vero, server, statuses, keys):
    answer(server, **statuses)
    result = vero.run(AUTH | plan(LOGIN, create("seed"), create("order", **keys),
                                  sweep(needs=["order"])), "--events", "run.jsonl", url=server.url)
    assert deleted(server) == []
    assert result.lines("SKIP")[-1].split(None, 1) == ["sweep", "what it removes was not made"]
    assert vero("report", "run.jsonl").stdout == result.stdout


def test_it_is_removed_by_name_after_a_later_write_fails(vero, server):
    answer(server, pay=500)
    vero.run(plan(create("order"), create("pay", needs=["order"]), sweep(needs=["pay"])),
             url=server.url)
    assert deleted(server) == ["/by-name"]


def test_a_conflict_that_a_step_asks_for_keeps_no_clean_up_back(vero, server):
    answer(server, again=409)
    again = task("again", send("POST", "/again", "status == 409"), needs=["order"])
    result = vero.run(plan(create("order"), again, sweep(needs=["again"])), url=server.url)
    assert (result.status, deleted(server)) == (0, ["/by-name"])


@pytest.mark.parametrize("refused, kept, number", [("a", "b", 1), ("b", "a", 2)])
def test_of_two_things_the_one_that_was_made_is_removed(vero, server, refused, kept, number):
    answer(server, **{refused: 409})
    suite = plan(create("a"), create("b"), task("tidy", delete("a"), delete("b"), always=True))
    result = vero.run(suite, "--events", "run.jsonl", url=server.url)
    assert deleted(server) == [f"/{kept}/7"]
    assert result.lines("SKIP")[0].split() == \
        f"tidy › step {number} id was never captured by {refused}".split()
    assert result.lines("PASS")[-1].startswith("tidy")
    assert vero("report", "run.jsonl").stdout == result.stdout

    server.requests.clear()
    assert vero.run(suite, "--only", kept, url=server.url).status == 0
    assert server.targets == [f"/{kept}", f"/{kept}/7"]


def test_each_row_of_a_clean_up_goes_by_what_it_reads(vero, server):
    answer(server, a=409)
    rows = [f"{name}-{{{{ tasks.{name}.results.id }}}}" for name in "ab"]
    result = vero.run(plan(create("a"), create("b"),
                           task("tidy", send("DELETE", "/{{ row }}"), always=True,
                                each=rows)), url=server.url)
    assert (deleted(server), result.states["tidy[1]"]) == (["/b-7"], "skipped")


def test_a_step_that_reads_what_a_skipped_step_would_capture_is_skipped(vero, server):
    answer(server, a=409)
    find = step("/find/{{ tasks.a.results.id }}", results={"part": "body.id"})
    remove = send("DELETE", "/{{ results.part }}/{{ tasks.b.results.id }}")
    result = vero.run(plan(create("a"), create("b"), task("tidy", find, remove, always=True),
                           task("tidy-too", find, remove, delete("b"), always=True)),
                      url=server.url)
    assert (deleted(server), result.states["tidy"]) == (["/b/7"], "skipped")


def test_a_step_that_fails_still_ends_the_clean_up(vero, server):
    answer(server, **{"a/7": 500})
    result = vero.run(plan(create("a"), create("b"),
                           task("tidy", delete("a"), delete("b"), always=True)), url=server.url)
    assert (deleted(server), result.states["tidy"]) == (["/a/7"], "failed")
