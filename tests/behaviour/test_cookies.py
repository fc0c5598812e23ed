"""A jar belongs to one run of one task, and only where the plan asks for it."""

from scripted import Response, in_turn


def setting(*cookies, status=200, **headers):
    return Response(status, headers=[*(("Set-Cookie", c) for c in cookies), *headers.items()])


def visit(*paths, **keys):
    return [{"http": {"url": f"$url{path}", **keys}, "assert": ["status == 200"]} for path in paths]


def run_with_jar(vero, server, steps):
    result = vero.run({"tasks": [{"name": "a", "cookies": True, "steps": steps}]}, url=server.url)
    assert result.status == 0
    return cookies_sent(server)


def cookies_sent(server):
    return [request.header("Cookie") for request in server.requests]


def test_no_cookie_is_kept_without_a_jar_or_beyond_its_task(vero, server):
    server.reply = setting("id=1")
    vero.run({"tasks": [
        {"name": "none", "steps": visit("/", "/")},
        {"name": "first", "needs": ["none"], "cookies": True, "steps": visit("/", "/")},
        {"name": "second", "needs": ["first"], "cookies": True, "steps": visit("/")},
    ]}, url=server.url)
    assert cookies_sent(server) == [None, None, None, "id=1", None]


def test_the_jar_joins_the_plans_cookie_in_one_sorted_header(vero, server):
    server.reply = setting("a=1", "b=2")
    run_with_jar(vero, server, visit("/", "/", headers={"Cookie": "own=0", "Date": "x", "B": "y"}))
    assert server.requests[1].headers[1:] == [
        ("Accept-Encoding", "gzip"), ("B", "y"), ("Cookie", "own=0; a=1; b=2"), ("Date", "x"),
        ("User-Agent", "vero")]


def test_path_and_domain_decide_what_is_sent(vero, server):
    server.reply = in_turn(setting("root=1; Path=/", "api=1", "tls=1; Path=/; Secure",
                                   "far=1; Path=/; Domain=other.test"), Response())
    assert run_with_jar(vero, server, visit("/api/login", "/api/me", "/apiary")) == [
        None, "api=1; root=1; tls=1", "root=1; tls=1"]


def test_a_server_replaces_and_deletes_cookies(vero, server):
    server.reply = in_turn(
        setting("a=1", "b=1", "c=1"),
        setting("a=2", "b=; Max-Age=0", "c=; Expires=Thu, 01 Jan 1970 00:00:00 GMT"))
    assert run_with_jar(vero, server, visit("/", "/", "/")) == [None, "a=1; b=1; c=1", "a=2"]


def test_a_redirect_hop_stores_and_sends_cookies(vero, server):
    server.reply = {"/login": setting("id=7", status=302, Location="/home"), "/home": Response()}
    assert run_with_jar(vero, server, visit("/login", followRedirects=True)) == [None, "id=7"]


def test_a_retry_sends_what_the_failed_attempt_set(vero, server):
    server.reply = in_turn(setting("node=1", status=503), setting("node=2", status=503), Response())
    [step] = visit("/", headers={"Cookie": "own=0"})
    step["retry"] = {"on": ["5xx"], "attempts": 3, "delay": "1ms"}
    assert run_with_jar(vero, server, [step]) == ["own=0", "own=0; node=1", "own=0; node=2"]


def test_polls_send_and_store_cookies(vero, server):
    server.reply = in_turn(setting("job=1", status=202), setting("job=2"))
    poll = {"waitFor": {"http": {"url": "$url/"}, "until": ["status == 200"], "interval": "1ms"}}
    assert run_with_jar(vero, server, [poll, *visit("/")]) == [None, "job=1", "job=2"]
