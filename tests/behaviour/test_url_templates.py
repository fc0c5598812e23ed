"""A template never makes a URL name more than its author meant."""

import pytest

from scripted import Response

EMPTY, DOTS = "leaves a path segment empty", "makes a path segment of . or .."
FILTER, FRAGMENT = "would lose a filter", "has a # that is not encoded as %23"


def send(vero, server, value, url, method="DELETE", results=None, **http):
    """Sends the request with `value` as results.v, which a response gave."""
    server.reply = Response(json={"v": value})
    steps = [{"http": {"url": "/first"}, "assert": "status == 200",
              "results": {"v": "body.v", **(results or {})}},
             {"http": {"method": method, "url": url, **http}, "assert": "status == 200"}]
    return vero.run({"env": {"base": "$url", "orders": "$url/orders/"},
                     "defaults": {"baseUrl": "$url"},
                     "tasks": [{"name": "t", "steps": steps}]}, url=server.url)


def one_step(method, url, env, query=None, **keys):
    http = {"method": method, "url": url, **({"query": query} if query else {})}
    return {"env": env, "tasks": [
        {"name": "t", "steps": [{"http": http, "assert": "status == 200"}], **keys}]}


@pytest.mark.parametrize("method", ["GET", "DELETE"])
@pytest.mark.parametrize("url, value, words", [
    ("/orders/{{ results.v }}", "", EMPTY),
    ("/orders/{{ results.v }}/items", "", EMPTY),
    ("/orders/{{ results.v }}?force=1", "", EMPTY),
    ("/orders/{{ results.v }}{{ results.v }}", "", EMPTY),
    ("/{{ results.v }}", "", EMPTY),
    ("/orders/{{ results.v }}.json", "", EMPTY),
    ("/orders/{{ results.v }};v=1", "", EMPTY),
    ("{{ '/orders/' + results.v + ':cancel' }}", "", EMPTY),
    ("{{ split('/orders/' + results.v + '?a=1', '?')[0] }}", "", EMPTY),
    ("{{ ('x/orders/' + results.v)[1:] }}", "", EMPTY),
    ("{{ capture('x/orders/' + results.v, 'x(.*)') }}", "", EMPTY),
    ("{{ env.orders }}{{ results.v }}", "", EMPTY),
    ("{{ '/orders/' + results.v }}", "", EMPTY),
    ("{{ env.orders + results.v }}", "", EMPTY),
    ("{{ env.base }}{{ '/orders/' + results.v + '/items' }}", "", EMPTY),
    ("{{ '/orders/' + results.v }}", "#42", EMPTY),
    ("{{ '/orders/' + results.v }}", "?all", EMPTY),
    ("{{ join(['/orders', results.v], '/') }}", "", EMPTY),
    ("{{ replace('/orders/:id', ':id', results.v) }}", "", EMPTY),
    ("{{ replace('/v1/' + results.v, 'v1', 'v2') }}", "", EMPTY),
    ("{{ lower(trim(string('/orders/' + results.v))) }}", "", EMPTY),
    ("/orders/{{ results.v }}", ".", DOTS),
    ("/orders/{{ results.v }}/items", "..", DOTS),
    ("/orders/{{ results.v }}{{ results.v }}", ".", DOTS),
    ("/orders/%2E{{ results.v }}", ".", DOTS),
    ("{{ '/orders/' + results.v }}", "%2e%2E", DOTS),
    ("{{ '/orders/' + results.v }}", "7/../..", DOTS),
])
def test_a_template_is_never_an_empty_or_dot_segment(vero, server, method, url, value, words):
    result = send(vero, server, value, url, method)
    assert (result.states, server.targets) == ({"t": "errored"}, ["/first"])
    assert words in result.stdout


LOSSES = [
    ("/orders?id={{ results.v }}", "", {}, FILTER, "/orders?id="),
    ("/orders?id={{ results.v }}&a=1", "", {}, FILTER, "/orders?id=&a=1"),
    ("/orders?{{ results.v }}", "", {}, FILTER, "/orders?"),
    ("{{ '/orders?id=' + results.v }}", "", {}, FILTER, "/orders?id="),
    ("/orders", [], {"query": {"id": "{{ results.v }}"}}, FILTER, "/orders"),
    ("/orders", "", {"query": {"id": "{{ results.v }}"}}, FILTER, "/orders?id="),
    ("{{ results.v }}", "/orders/#42", {}, FRAGMENT, "/orders/"),
    ("{{ '/orders/' + results.v }}", "4#2", {}, FRAGMENT, "/orders/4"),
    ("/orders/#{{ results.v }}", "42", {}, "write %23", "/orders/"),
    ("{{ results.v }}", "/orders/7/..", {}, "a path segment of . or ..", "/orders/7/.."),
]


@pytest.mark.parametrize("url, value, http, words, target", LOSSES)
def test_only_a_request_that_reads_may_lose_a_part(vero, server, url, value, http, words, target):
    result = send(vero, server, value, url, **http)
    assert (result.states, server.targets) == ({"t": "errored"}, ["/first"])
    assert words in result.stdout
    assert send(vero, server, value, url, "GET", **http).status == 0
    assert server.targets[-1] == target


@pytest.mark.parametrize("url, value, http, target", [
    ("/orders/{{ raw(results.v) }}", "", {}, "/orders/"),
    ("/orders/{{ raw(results.v) }}", "..", {}, "/orders/.."),
    ("/orders/{{ raw(results.v) }}", "#42", {}, "/orders/"),
    ("{{ '/orders/' + raw(results.v) }}", "", {}, "/orders/"),
    ("{{ raw('/orders/' + results.v) }}", "", {}, "/orders/"),
    ("/orders?id={{ raw(results.v) }}", "", {}, "/orders?id="),
    ("/orders", [], {"query": {"id": "{{ raw(results.v) }}", "a": ""}}, "/orders?a="),
    ("/orders/{{ results.v }}", "#42", {}, "/orders/%2342"),
    ("/orders/{{ results.v }}", "%2e%2e", {}, "/orders/%252e%252e"),
    ("/orders/{{ results.v }}", "...", {}, "/orders/..."),
    ("/orders/{{ results.v }}7/", "", {}, "/orders/7/"),
    ("/orders{{ results.v }}", "", {}, "/orders"),
    ("{{ replace(results.v, 'v1/', '') }}", "/v1/orders/", {}, "/orders/"),
    ("{{ join(['', 'orders', results.v], '/') }}", 7, {}, "/orders/7"),
    ("/a/../{{ results.v }}//?b=", 0, {}, "/a/../0//?b="),
    ("/orders?dir=/{{ results.v }}", "..", {}, "/orders?dir=/.."),
    ("{{ env.base }}{{ results.v }}/orders", "", {}, "/orders"),
    ("{{ results.v }}", "/orders/?a=", {}, "/orders/?a="),
])
def test_what_is_meant_is_sent(vero, server, url, value, http, target):
    assert send(vero, server, value, url, **http).status == 0
    assert server.targets == ["/first", target]


def test_a_url_that_a_result_joined_is_judged_where_it_is_requested(vero, server):
    result = send(vero, server, "", "{{ results.u }}", results={"u": "'/orders/' + body.v"})
    assert result.lines("error") == [
        "cannot render the url: {{ results.u }} leaves a path segment empty, so the DELETE would "
        "reach another resource; correct the value, or write {{ raw(results.u) }} if that is meant"]
    assert server.targets == ["/first"]


def test_only_the_row_with_the_empty_id_errors(vero, server):
    rows = [{"url": "$url/orders/{{ env.%s }}" % name} for name in ("some", "none")]
    result = vero.run(one_step("DELETE", "{{ row.url }}", {"some": 7, "none": ""}, each=rows),
                      url=server.url)
    assert (result.states["t[1]"], result.states["t[2]"]) == ("passed", "errored")
    assert server.targets == ["/orders/7"]


@pytest.mark.parametrize("url, value, query, words", [
    ("$url/orders/{{ env.id }}", "", None, EMPTY),
    ("{{ env.order }}", "..", None, DOTS),
    ("{{ env.order }}", "#42", None, EMPTY),
    ("{{ env.order }}/items", "4#2", None, FRAGMENT),
    ("$url/orders/#42", "", None, "write %23"),
    ("$url/orders", [], {"id": "{{ env.id }}"}, "query.id: {{ env.id }} is an empty list"),
])
def test_what_env_shows_is_a_load_error(vero, server, url, value, query, words):
    env = {"id": value, "order": "$url/orders/{{ env.id }}"}
    result = vero.run(one_step("DELETE", url, env, query), url=server.url)
    assert (result.status, server.targets) == (2, [])
    assert words in result.stderr


def test_raw_in_env_opts_out(vero, server):
    env = {"id": "", "order": "$url/orders/{{ raw(env.id) }}"}
    assert vero.run(one_step("DELETE", "{{ env.order }}", env), url=server.url).status == 0
    assert server.targets == ["/orders/"]


@pytest.mark.parametrize("when, state", [("env.id != ''", "skipped"), ("env.id == ''", "errored")])
def test_a_task_with_when_is_judged_only_if_it_runs(vero, server, when, state):
    result = vero.run(one_step("DELETE", "$url/orders/{{ env.id }}", {"id": ""}, when=when),
                      url=server.url)
    assert (result.states, server.targets) == ({"t": state}, [])


def test_a_base_url_has_no_empty_segment(vero, server):
    plan = one_step("GET", "/orders", {"tenant": ""})
    result = vero.run({**plan, "defaults": {"baseUrl": "$url/{{ env.tenant }}"}}, url=server.url)
    assert (result.status, server.targets) == (2, [])
    assert "defaults.baseUrl: {{ env.tenant }} " + EMPTY in result.stderr


@pytest.mark.parametrize("url", ["/orders/{{id}}", "/orders?id={{id}}", "{{order}}"])
def test_an_import_asks_for_the_value_that_its_source_leaves_empty(vero, server, url):
    schema = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"
    variables = {"base": server.url, "id": "", "order": "/orders/{{id}}"}
    source = vero.write("c.json", {
        "info": {"name": "c", "schema": schema},
        "variable": [{"key": key, "value": value} for key, value in variables.items()],
        "item": [{"name": "d", "request": {"method": "DELETE", "url": "{{base}}" + url}}]})
    vero.write("plan.yaml", vero("import", "postman", source).stdout.encode())
    assert vero("check", "plan.yaml").status == 0
    assert (vero("run", "plan.yaml").status, server.targets) == (2, [])
    given = "order=/orders/7" if url == "{{order}}" else "id=7"
    assert vero("run", "plan.yaml", "--env", given).status == 0
    assert server.targets == ["/orders?id=7" if "?" in url else "/orders/7"]
