"""Redirects are followed by hand, where the plan asks, and take no secret to another host."""

import pytest

from scripted import Response, in_turn

SECRET = {"KEY": "a-long-secret"}
PRIVATE = {"Authorization": "Bearer x", "Cookie": "a=1", "Host": "api.test", "X-Api-Key": "k",
           "X-Signed": "by {{ env.key }}"}


def moved(location, status=302):
    return Response(status, headers={"Location": location})


def follow(vero, url, *flags, checks=("status == 200",), **keys):
    step = {"http": {"url": url, "followRedirects": True, **keys}, "assert": list(checks)}
    plan = {"env": {"key": {"secretRef": "KEY"}}, "tasks": [{"name": "go", "steps": [step]}]}
    return vero.run(plan, *flags, env=SECRET)


def names(request):
    return [name for name, _ in request.headers]


def test_a_redirect_is_a_response_unless_the_plan_asks(vero, server):
    server.reply = moved("/next")
    result = follow(vero, server.url, followRedirects=False, checks=["status == 302"])
    assert (result.status, server.targets) == (0, ["/"])


def test_each_hop_is_listed_printed_and_counted(vero, server):
    server.reply = {"/a/b": moved("c?x=1", 301), "/a/c": moved("../d e#top", 307),
                    "/d%20e": Response()}
    result = follow(vero, f"{server.url}/a/b", "--verbose", checks=[
        f'url == "{server.url}/d%20e"',
        f'redirects == [{{"method": "GET", "url": "{server.url}/a/b", "status": 301}},'
        f' {{"method": "GET", "url": "{server.url}/a/c?x=1", "status": 307}}]'])
    assert result.status == 0
    assert result.lines("redirect") == ["GET http://127.0.0.1:PPPPP/a/b 301 c?x=1",
                                        "GET http://127.0.0.1:PPPPP/a/c?x=1 307 ../d e#top"]
    assert result.summary.endswith("; 3 requests")


@pytest.mark.parametrize("method, status, followed_with", [
    ("POST", 301, "GET"), ("POST", 302, "GET"), ("POST", 303, "GET"), ("PUT", 303, "GET"),
    ("PUT", 301, "PUT"), ("DELETE", 302, "DELETE"), ("POST", 307, "POST"), ("POST", 308, "POST"),
])
def test_the_status_decides_the_method_and_the_body(vero, server, method, status, followed_with):
    server.reply = {"/a": moved("/b", status), "/b": Response()}
    follow(vero, f"{server.url}/a", method=method, json=[1])
    first, second = server.requests
    assert second.method == followed_with
    if followed_with == "GET":
        assert names(second) == ["Host", "Accept-Encoding", "User-Agent"]
    else:
        assert (second.headers, second.body) == (first.headers, b"[1]")


def test_a_redirect_without_a_location_is_the_response(vero, server):
    server.reply = {"/a": moved("/b"), "/b": Response(302)}
    result = follow(vero, f"{server.url}/a", checks=["status == 302", "redirects count 1"])
    assert (result.status, server.targets) == (0, ["/a", "/b"])


def test_the_same_host_keeps_every_header(vero, server):
    server.reply = {"/a": moved(f"{server.url}/b"), "/b": Response()}
    follow(vero, f"{server.url}/a", headers=PRIVATE)
    assert server.requests[1].headers == server.requests[0].headers


def test_another_port_gets_no_credentials_and_they_do_not_come_back(vero, server, serve):
    other = serve(moved(f"{server.url}/back"))
    server.reply = {"/away": moved(other.url), "/back": Response()}
    assert follow(vero, f"{server.url}/away", headers={**PRIVATE, "X-Plain": "1"}).status == 0
    for request, host in (other.requests[0], other.address), (server.requests[1], server.address):
        assert request.headers == [("Host", host), ("Accept-Encoding", "gzip"),
                                   ("User-Agent", "vero"), ("X-Plain", "1")]


@pytest.mark.parametrize("body", [
    {"body": "{{ env.key }}"}, {"json": {"password": "literal"}}, {"form": {"token": "literal"}},
])
def test_a_body_with_a_secret_is_not_sent_to_another_host(vero, server, serve, body):
    other = serve()
    server.reply = moved(f"{other.url}/b", 307)
    result = follow(vero, f"{server.url}/a", method="POST", **body)
    assert result.lines("error") == [
        "redirect to another host with a secret in the body refused: "
        "POST http://127.0.0.1:PPPPP/a 307 to http://127.0.0.1:PPPPP/b"]
    assert (result.states, other.connections) == ({"go": "errored"}, 0)


def test_a_body_without_a_secret_is_sent_to_another_host(vero, server, serve):
    other = serve()
    server.reply = moved(other.url, 308)
    assert follow(vero, server.url, method="POST", json={"a": 1}).status == 0
    assert other.requests[0].body == b'{"a":1}'


def test_a_hop_from_https_to_http_is_refused(vero, server, serve, certificates):
    secure = serve(moved(f"{server.url}/y"), tls=certificates.server.context())
    result = follow(vero, f"{secure.url}/x", "--ca-cert", certificates.ca.cert)
    assert result.lines("error") == [
        "redirect from https to http refused: "
        "GET https://127.0.0.1:PPPPP/x 302 to http://127.0.0.1:PPPPP/y"]
    assert (result.states, server.connections) == ({"go": "errored"}, 0)


def test_a_location_that_is_not_http_is_refused(vero, server):
    server.reply = moved("app://done")
    assert follow(vero, f"{server.url}/x").lines("error") == [
        'redirect refused: GET http://127.0.0.1:PPPPP/x 302: '
        'url "app://done" must be http or https with a host']


def test_ten_hops_are_followed_and_an_eleventh_is_not(vero, server):
    server.reply = {"/11": Response(), **{f"/{n}": moved(f"/{n + 1}") for n in range(11)}}
    assert follow(vero, f"{server.url}/1").status == 0
    server.requests.clear()
    result = follow(vero, f"{server.url}/0")
    followed = " -> ".join(f"GET http://127.0.0.1:PPPPP/{n} 302" for n in range(10))
    assert result.lines("error") == [
        f"more than 10 redirects; followed {followed}, then 302 to http://127.0.0.1:PPPPP/11"]
    assert len(server.requests) == 11


@pytest.mark.parametrize("method, status", [("DELETE", 302), ("PUT", 301), ("PATCH", 302)])
def test_a_change_is_not_carried_to_the_list(vero, server, method, status):
    server.reply = {"/orders/7": moved("/orders", status)}
    result = follow(vero, f"{server.url}/orders/7", method=method)
    assert (result.states, server.targets) == ({"go": "errored"}, ["/orders/7"])
    assert result.lines("error") == [
        f"redirect of a {method} to a path above its own refused: {method} "
        f"http://127.0.0.1:PPPPP/orders/7 {status} to http://127.0.0.1:PPPPP/orders; "
        "to follow it with GET, write followRedirects: get"]


@pytest.mark.parametrize("own, location", [
    *(("/orders/7", above) for above in [
        "/orders/", "/", ".", "..", "/orders/7/..", "/orders/7/%2e%2E", "/orders//", "/Orders",
        "/%6Frders", "/orders?deleted=7", "/orders;jsessionid=1"]),
    ("/orders/7/", "/orders/"), ("/orders?id=7", "/orders"), ("/orders?id=7", "/orders/"),
    ("/orders?id=7&a=1", "?a=1"), ("/orders?id=7", "?id="), ("/orders?id=7", "/v2/orders"),
    ("/orders?id=7&id=8", "/orders/7"),
])
def test_a_delete_never_comes_to_take_in_more(vero, server, own, location):
    server.reply = moved(location)
    result = follow(vero, server.url + own, method="DELETE")
    assert (result.states, server.targets) == ({"go": "errored"}, [own])


@pytest.mark.parametrize("own, status, location", [
    ("/orders/7", 302, "/orders/7/"), ("/orders/7/", 301, "/orders/7"),
    ("/orders/7", 301, "/v2/orders/7"), ("/orders/77", 302, "/orders/7"),
    ("/orders?id=7", 302, "/orders/7"), ("/orders?a=1&b=x+y", 301, "/orders/?b=x%20y&a=1&c=2"),
    ("/orders/7", 307, "/orders"),
])
def test_a_delete_follows_what_has_moved(vero, server, own, status, location):
    server.reply = in_turn(moved(location, status), Response())
    assert follow(vero, server.url + own, method="DELETE").status == 0
    assert [(each.method, each.target) for each in server.requests] == [
        ("DELETE", own), ("DELETE", location)]


@pytest.mark.parametrize("status", [302, 307])
def test_a_detour_does_not_lead_a_delete_to_the_list(vero, server, status):
    server.reply = {"/orders/7": moved("/login", status), "/login": moved("/orders")}
    result = follow(vero, f"{server.url}/orders/7", method="DELETE")
    assert (result.states, server.targets) == ({"go": "errored"}, ["/orders/7", "/login"])


@pytest.mark.parametrize("method, status, followed_with", [
    ("DELETE", 302, "GET"), ("PUT", 301, "GET"), ("HEAD", 302, "HEAD"), ("PUT", 307, "PUT")])
def test_a_plan_may_ask_to_follow_with_get(vero, server, method, status, followed_with):
    server.reply = {"/orders/7": moved("/orders", status), "/orders": Response()}
    assert follow(vero, f"{server.url}/orders/7", method=method, followRedirects="get").status == 0
    assert [each.method for each in server.requests] == [method, followed_with]
