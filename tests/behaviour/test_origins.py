"""The credentials in `defaults` go only to the origins that they belong to."""

import json

import pytest

from imports import imported
from scripted import Response

TOKEN = "t0ken-of-the-api"
BEARER = f"Bearer {TOKEN}"
AUTH = {"auth": {"bearer": TOKEN}}
NOTE = "default Authorization not sent to this origin; list it in defaults.origins to allow that"


@pytest.fixture
def other(serve):
    return serve()


def get(url, expected=200, **http):
    return {"http": {"url": url, **http}, "assert": f"status == {expected}"}


def plan_of(defaults, *steps, env=None, **keys):
    return {"env": env or {}, "defaults": defaults,
            "tasks": [{"name": "t", "steps": list(steps), **keys}]}


def following(server, link, defaults, url="{{ results.link }}", expected=200, env=None, **http):
    """A plan that requests the link which `server` hands out."""
    server.reply = Response(json={"link": link})
    first = {**get(f"{server.url}/first"), "results": {"link": "body.link"}}
    return plan_of(defaults, first, get(url, expected, **http), env=env)


def sent(server, name="Authorization"):
    return [request.header(name) for request in server.requests]


@pytest.mark.parametrize("has_base", [True, False])
def test_an_origin_from_a_response_gets_none(vero, server, other, has_base):
    defaults = {**AUTH, "headers": {"X-Api-Key": "k", "Cookie": "a=b", "Accept": "text/csv"},
                **({"baseUrl": server.url} if has_base else {})}
    assert vero.run(following(server, f"{other.url}/x", defaults)).status == 0
    assert [sent(other, name) for name in ("Authorization", "X-Api-Key", "Cookie", "Accept")] == [
        [None], [None], [None], ["text/csv"]]
    assert vero.run(following(server, f"{server.url}/x", defaults)).status == 0
    assert sent(server) == [BEARER] * 3


def test_every_output_says_what_was_withheld(vero, terminal, server, other):
    result = vero.run(following(server, other.url, AUTH, expected=201), "--events", "log")
    assert f"    ({NOTE})\n" in result.stdout
    assert '"withheld":"Authorization"' in (vero.folder / "log").read_text()
    assert f"    ({NOTE})\n" in vero("report", "log").stdout
    screen = terminal("open", "log", size=(240, 50))
    screen.wait_for("failed")
    screen.press("Enter")
    screen.wait_for("default Authorization not sent")


@pytest.mark.parametrize("has_base", [True, False])
def test_a_listed_origin_gets_them(vero, server, other, has_base):
    defaults = {**AUTH, "origins": ["{{ env.files }}"],
                **({"baseUrl": server.url} if has_base else {})}
    plan = following(server, f"{other.url}/x", defaults, env={"files": other.url})
    assert vero.run(plan).status == 0
    assert sent(other) == [BEARER]


def test_a_steps_own_credential_goes_anywhere(vero, server, other):
    assert vero.run(following(server, other.url, AUTH, auth={"bearer": "own"})).status == 0
    assert sent(other) == ["Bearer own"]


@pytest.mark.parametrize("url", ["$other/x", "{{ env.other }}/{{ results.link }}"])
def test_another_origin_that_is_known_is_a_load_error(vero, server, other, url):
    def run(defaults, **http):
        return vero.run(following(server, "x", defaults, url, env={"other": other.url}, **http),
                        other=other.url)
    result = run({**AUTH, "baseUrl": server.url})
    assert (result.status, server.targets) == (2, [])
    assert ("tasks.t.steps[1].http.url: the default Authorization belongs to the origin of "
            f"defaults.baseUrl, not to {other.url}; add that to defaults.origins, or give the step "
            "auth: null\n") in result.stderr
    assert run({**AUTH, "baseUrl": server.url}, auth=None).status == 0
    assert run({**AUTH, "baseUrl": server.url, "origins": other.url}).status == 0
    assert run(AUTH).status == 0
    assert sent(other) == [None, BEARER, BEARER]


@pytest.mark.parametrize("url, status", [
    ("HTTPS://API.Example.test:443/x", 0), ("https://u:p@api.example.test:0443?x", 0),
    ("http://api.example.test/", 2), ("https://api.example.test:8443/", 2),
    ("https://api.example.test@b.test/", 2), ("https://api.example.test.b.test/", 2),
    ("https://b.test#@api.example.test/", 2)])
def test_origins_are_compared_as_they_are_requested(vero, url, status):
    defaults = {**AUTH, "baseUrl": "https://api.example.test/v1"}
    assert vero.check(plan_of(defaults, get(url))).status == status


@pytest.mark.parametrize("has_base", [True, False])
def test_a_response_cannot_turn_the_host_into_a_user(vero, server, other, has_base):
    defaults = {**AUTH, **({"baseUrl": server.url} if has_base else {})}
    plan = following(server, f"@{other.address}/x", defaults, "{{ env.api }}{{ results.link }}",
                     env={"api": server.url})
    assert vero.run(plan).status == 0
    assert other.targets == ["/x"] and BEARER not in sent(other)


def test_nothing_is_signed_for_another_origin(vero, server, other):
    keys = {"accessKey": "AKID", "secretKey": "s", "sessionToken": "t", "region": "r",
            "service": "s3"}
    assert vero.run(following(server, other.url, {"auth": {"awsSigV4": keys}})).status == 0
    assert sent(server, "X-Amz-Security-Token") == ["t"]
    assert sent(other) == sent(other, "X-Amz-Security-Token") == [None]


def test_a_header_that_holds_a_secret_is_a_credential(vero, server, other):
    env = {"s": {"secretRef": "S"}, "made": "{{ sha256(env.s) }}", "plain": TOKEN}
    headers = {"X-A": "{{ env.s }}", "X-B": "{{ env.made }}", "X-C": "{{ env.plain }}"}
    defaults = {"baseUrl": server.url, "headers": headers, "auth": {"bearer": "{{ env.plain }}"}}
    assert vero.run(following(server, other.url, defaults, env=env), env={"S": "s3"}).status == 0
    assert [sent(other, name) for name in headers] == [[None]] * 3
    result = vero.check(plan_of(defaults, get(other.url, auth=None), env=env))
    assert "give the step headers: { X-A: null }" in result.stderr


def test_rows_are_known_at_load_unless_a_task_fills_them(vero, server, other, serve):
    stranger = serve()
    server.reply = Response(json={"link": stranger.url})
    rows = [{"host": "{{ tasks.find.results.link }}", "n": 1},
            {"host": "{{ env.other }}", "n": "{{ tasks.find.results.link }}"}]
    plan = plan_of(AUTH, get("{{ row.host }}/x"), env={"other": other.url}, each=rows)
    plan["tasks"].append(
        {"name": "find", "steps": [{**get(server.url), "results": {"link": "body.link"}}]})
    assert vero.run(plan).status == 0
    assert (sent(other), sent(stranger)) == ([BEARER], [None])
    result = vero.run({**plan, "defaults": {**AUTH, "baseUrl": server.url}})
    assert result.status == 2 and "row 2: the default Authorization belongs" in result.stderr


def test_the_items_of_a_list_in_env_are_known_at_load(vero, server, other):
    step = {"http": {"url": "{{ repeat.item }}/x"}, "repeat": {"over": "env.hosts"},
            "assert": "responses where (it.status == 200) count 2"}
    env = {"hosts": [server.url, other.url]}
    assert vero.run(plan_of(AUTH, step, env=env)).status == 0
    assert sent(server) == sent(other) == [BEARER]
    assert vero.run(plan_of({**AUTH, "baseUrl": server.url}, step, env=env)).status == 2


def test_pages_get_them_until_one_is_elsewhere(vero, server, other):
    server.reply = {"/1": Response(json={"next": f"{server.url}/2"}),
                    "/2": Response(json={"next": f"{other.url}/3"})}
    other.reply = Response(json={"next": None})
    step = {"http": {"url": "{{ default(previous.body.next, env.api + '/1') }}"},
            "repeat": {"while": "body.next != nil", "max": 5},
            "assert": "responses where (it.status == 200) count 3"}
    assert vero.run(plan_of(AUTH, step, env={"api": server.url})).status == 0
    assert (sent(server), sent(other)) == ([BEARER] * 2, [None])


def test_a_base_url_from_a_task_has_them_and_no_other_origin(vero, server, other, serve):
    stranger = serve()
    server.reply = Response(json={"api": other.url, "links": [other.url, stranger.url]})
    find = {**get(server.url, auth=None), "results": {"api": "body.api", "links": "body.links"}}
    plan = plan_of({**AUTH, "baseUrl": "{{ tasks.find.results.api }}"}, get("/x"),
                   *(get("{{ tasks.find.results.links[%d] }}" % i) for i in (0, 1)))
    plan["tasks"].append({"name": "find", "steps": [find]})
    assert vero.run(plan).status == 0
    assert (sent(other), sent(stranger)) == ([BEARER] * 2, [None])


def test_origins_are_inherited_and_read_the_plans_env(vero, server, other):
    vero.write("common.yaml", {"env": {"files": server.url}, "defaults": {
        **AUTH, "baseUrl": server.url, "origins": "{{ env.files }}"}})
    plan = {**plan_of({}, get(other.url)), "include": "common.yaml"}
    assert vero.run(plan).status == 2
    assert vero.run({**plan, "env": {"files": other.url}}).status == 0
    assert sent(other) == [BEARER]


def test_without_a_base_url_an_included_plans_origins_count(vero, server):
    server.reply = Response(json={"link": f"{server.url}/x"})
    vero.write("find.yaml", {"tasks": [
        {"name": "find", "steps": [{**get(server.url), "results": {"link": "body.link"}}]}]})
    plan = {**plan_of(AUTH, get("{{ tasks.find.results.link }}")), "include": "find.yaml"}
    assert vero.run(plan).status == 0
    assert sent(server) == [None, BEARER]


def test_a_redirect_does_not_bring_them_back(vero, server, other):
    other.reply = {"/a": Response(302, headers={"Location": "/b"}), "/b": Response()}
    result = vero.run(following(server, f"{other.url}/a", AUTH, expected=201, followRedirects=True))
    assert sent(other) == [None, None]
    assert NOTE in result.stdout


@pytest.mark.parametrize("origin, words", [
    ("files.test", "must be http or https with a host"), ("https://a.test/v1", "remove the path")])
def test_an_origin_is_checked_at_load(vero, origin, words):
    result = vero.check(plan_of({"origins": [origin]}, get("https://a.test/")))
    assert result.status == 2
    assert "defaults.origins[0]: " in result.stderr and words in result.stderr


def test_watch_reruns_what_a_new_origin_changes(vero, terminal, server, other):
    vero.write("plan.yaml", following(server, other.url, AUTH))
    screen = terminal("run", "plan.yaml", "--watch")
    screen.wait_for("1 passed")
    vero.write("plan.yaml", following(server, other.url, {**AUTH, "origins": other.url}))
    other.wait_for(2)
    assert sent(other) == [None, BEARER]


def test_an_import_for_several_hosts_sends_what_its_source_sent(vero, server, other):
    headers = [{"key": "Authorization", "value": BEARER}, {"key": "X-Api-Key", "value": TOKEN}]
    items = [{"name": f"r{i}", "request": {"method": "GET", "url": f"{url}/x", "header": headers}}
             for i, url in enumerate([server.url, server.url, other.url])]
    schema = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"
    plan = imported(vero, "postman",
                    json.dumps({"info": {"name": "c", "schema": schema}, "item": items}))
    assert vero("run", "plan.yaml", env=dict.fromkeys(plan.secrets, TOKEN)).status == 0
    assert sent(server) == [BEARER] * 2
    assert (sent(other), sent(other, "X-Api-Key")) == ([BEARER], [TOKEN])


def test_a_faulty_row_is_reported_once(vero):
    result = vero.check(plan_of(AUTH, get("{{ row.host }}/x"), each=[{"host": "{{ env.nope }}"}]))
    assert result.status == 2 and "1 load error(s)" in result.stderr


def test_a_redirect_to_another_origin_drops_a_header_made_of_a_secret(vero, server, other):
    server.reply = Response(302, headers={"Location": other.url})
    defaults = {"baseUrl": server.url, "headers": {"X-A": "{{ sha256(env.s) }}"}}
    plan = plan_of(defaults, get("/", followRedirects=True), env={"s": {"secretRef": "S"}})
    assert vero.run(plan, env={"S": TOKEN}).status == 0
    assert sent(server, "X-A") != [None] and sent(other, "X-A") == [None]
