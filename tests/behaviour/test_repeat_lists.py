"""`repeat` with `over` and `while`: captured lists and paged ones."""

import pytest

import reports
from plans import plan, step, task
from runner import block
from scripted import CLOSE, Pause, Response, in_turn, together

LIST = step("/list", results={"ids": "body.ids"})
PAGE = "/pages/{{ default(previous.body.next, 1) }}"


def over(*assertions, over="results.ids", path="/items/{{ repeat.item }}", **keys):
    return step(path, *assertions or ["responses count >= 1"], repeat={"over": over, **keys})


def items(server, ids, reply=lambda request: Response(json={"id": int(request.path[7:])})):
    server.reply = lambda request: (
        Response(json={"ids": ids}) if request.path == "/list" else reply(request))


def test_over_sends_one_request_for_each_element(vero, server):
    items(server, [5, 3, 9])
    result = vero.run(plan(task("t", LIST, over(
        "responses map (it.item) == [5, 3, 9]", "responses all (it.body.id == it.item)",
        "'item' in keys(responses[0])", path="/items/{{ repeat.item }}?at={{ repeat.index }}",
    ))), url=server.url)
    assert result.status == 0
    assert server.targets == ["/list", "/items/5?at=0", "/items/3?at=1", "/items/9?at=2"]


@pytest.mark.parametrize("assertion", ["responses all (it.body.id == it.item)",
                                       "responses where (it.body.id == it.item) count 3"])
def test_each_response_has_its_own_item_in_whatever_order_they_end(vero, server, assertion):
    items(server, [3, 2, 1], together(3, lambda request: [
        Pause(int(request.path[7:]) / 50), Response(json={"id": int(request.path[7:])})]))
    result = vero.run(plan(task("list", LIST), task("t", over(
        "responses count 3", assertion, over="tasks.list.results.ids", mode="parallel"))),
        url=server.url)
    assert (result.status, server.peak) == (0, 3)


def test_a_failure_shows_the_item(vero, server):
    items(server, [1, 2], lambda request: Response(json={"id": 1}))
    result = vero.run(plan(task("t", LIST, over(
        "responses count 2", "responses all (it.body.id == it.item)"))), url=server.url)
    assert result.states == {"t": "failed"}
    assert "item = 2" in result.stdout and "item = 1" not in result.stdout


def test_an_item_keeps_its_type_in_json(vero, server):
    sending = over(over='[{"n": 1.50}, nil]')
    sending["http"] = {"method": "POST", "url": "$url/", "json": {"row": "{{ repeat.item }}"}}
    assert vero.run(plan(task("t", sending)), url=server.url).status == 0
    assert [request.body for request in server.requests] == [b'{"row":{"n":1.50}}', b'{"row":null}']


def test_a_list_whose_items_are_credentials_is_secret(vero, server):
    items(server, ["tok-0123456789"], lambda request: Response())
    sending = over(path="/me")
    sending["http"]["auth"] = {"bearer": "{{ repeat.item }}"}
    result = vero.run(plan(task("t", LIST | {"assert": "status == 201"}, sending)), url=server.url)
    assert "«secret ids»" in result.stdout and "tok-0123456789" not in result.stdout


@pytest.mark.parametrize("ids, state, words", [
    ([], "failed", "`results.ids` is an empty list, so nothing was sent"),
    ("1,2", "errored", "`results.ids` must yield a list, but its type is string"),
    ([0] * 1_000_001, "errored", "`results.ids` has more elements than the limit of 1,000,000"),
], ids=["empty", "text", "long"])
def test_over_needs_a_list_with_elements(vero, server, ids, state, words):
    items(server, ids)
    result = vero.run(plan(task("t", LIST, over("responses count 0"))), "--events", "run.jsonl",
                      *reports.FLAGS, url=server.url)
    assert (result.status, result.states, server.targets) == (1, {"t": state}, ["/list"])
    assert result.lines("error") == [f"over: {words}"]
    assert words in reports.read_junit(vero)["plan", "t"].result[0].message
    assert vero("report", "run.jsonl").stdout == result.stdout


def pages(server, last, padding=0):
    def reply(request):
        page = int(request.path[7:])
        return Response(json={"items": [page, -page], "next": page + 1 if page < last else None,
                              "padding": "x" * padding})
    server.reply = reply


def walk(*assertions, condition="body.next != nil", path=PAGE, limit=3, **keys):
    return plan(task("t", step(path, *assertions or ["responses count >= 1"],
                               repeat={"while": condition, "max": limit}, **keys)))


@pytest.mark.parametrize("padding", [0, 100_000])
@pytest.mark.parametrize("assertion", [
    "flatten(responses map (it.body.items)) == [1, -1, 2, -2, 3, -3]",
    "responses all (len(it.body.items) == 2)", "responses all (it.status == 200)"])
def test_while_walks_the_pages_up_to_and_with_max(vero, server, assertion, padding):
    pages(server, 3, padding)
    assert vero.run(walk("responses count 3", assertion), url=server.url).status == 0
    assert server.targets == ["/pages/1", "/pages/2", "/pages/3"]


@pytest.mark.parametrize("condition, count", [
    ("false", 1), ("repeat.index < 1", 2), ("len(responses) < 3", 3),
    ("len(flatten(responses map (it.body.items))) < 4", 2),
    ("responses none (it.body.next == 3)", 2), ("responses all (it.status == 201)", 1),
    ("responses all (it.body.next == body.next)", 2), ("responses all (it.url == url)", 2)])
def test_while_reads_the_responses_so_far(vero, server, condition, count):
    pages(server, 9)
    result = vero.run(walk(f"responses count {count}", "responses all (it.body.next > 1)",
                           condition=condition), url=server.url)
    assert (result.status, len(server.requests)) == (0, count)


def test_a_206_with_the_whole_body_is_json_in_a_repeat_too(vero, server):
    server.reply = Response(206, '{"id":7}', {"Content-Type": "application/json",
                                              "Content-Range": "bytes 0-7/8"})
    result = vero.run(walk("responses[0].body.id == 7", condition="false"), url=server.url)
    assert result.states == {"t": "passed"}


def test_previous_is_nil_at_first_and_follows_a_link_header(vero, server):
    server.reply = in_turn(Response(headers={"Link": f'<{server.url}/b?p=2>; rel="next"'}),
                           Response())
    walking = walk(condition='link(default(headers.link, ""), "next") != nil')
    walking["tasks"][0]["steps"][0]["http"] = {
        "url": '{{ default(link(default(previous.headers.link, ""), "next"), "$url/a") }}',
        "headers": {"X-First": "{{ previous == nil }}"}}
    assert vero.run(walking, url=server.url).status == 0
    assert [(request.target, request.header("X-First")) for request in server.requests] == [
        ("/a", "true"), ("/b?p=2", "false")]


def test_still_holding_at_max_fails(vero, server):
    pages(server, 9)
    result = vero.run('''
        tasks:
          - name: t
            steps:
              - http: { url: "$url$page" }
                assert: responses count 2
                repeat:
                  while: body.next != nil
                  max: 2
        ''', url=server.url, page=PAGE)
    assert (result.status, server.targets) == (1, ["/pages/1", "/pages/2"])
    assert result.stdout.startswith(block('''
        FAIL  t › step 1                                                  plan.yaml:7

          responses  200 200  (serial, in send order, 2 sent)
        '''))
    assert result.lines("error") == [
        "while: `body.next != nil` still holds at max, after 2 requests"]


def test_a_misspelt_while_does_not_pass_on_the_first_page(vero, server):
    pages(server, 3)
    result = vero.run(walk(condition="body.nxet > 0"), url=server.url)
    assert (result.states, len(server.requests)) == ({"t": "errored"}, 1)
    assert result.lines("error") == [
        'while: body.nxet is absent; body has items, next, padding; did you mean "next"?']


@pytest.mark.parametrize("reply, state", [(CLOSE, "errored"), (Response(500, "no"), "failed")])
def test_a_broken_page_ends_the_walk_and_never_passes(vero, server, reply, state):
    server.reply = in_turn(Response(json={"next": 2}), reply)
    assertion = "responses count 2" if reply == CLOSE else "responses all (it.status == 200)"
    result = vero.run(walk("responses count 2", assertion), url=server.url)
    assert (result.states, len(server.requests)) == ({"t": state}, 2)


def test_a_retried_page_is_not_the_previous_one(vero, server):
    server.reply = in_turn(Response(json={"next": 2}), Response(503), Response(json={}))
    result = vero.run(walk("responses count 2", retry={"on": "5xx", "attempts": 2, "delay": "0ms"}),
                      url=server.url)
    assert (result.status, server.targets) == (0, ["/pages/1", "/pages/2", "/pages/2"])


@pytest.mark.parametrize("repeat, path, message", [
    ({}, "/", "repeat needs one of count, over, while and for"),
    ({"count": 2, "over": "[1]"}, "/", "repeat takes only one of count, over, while and for"),
    ({"while": True}, "/", "while needs max"),
    ({"count": 2, "max": 2}, "/", "repeat.max: goes only with while"),
    ({"while": True, "max": 1_000_001}, "/", "the limit of 1,000,000"),
    ({"while": True, "max": 2, "mode": "parallel"}, "/", "the mode cannot be parallel"),
    ({"while": "status", "max": 2}, "/", "must yield true or false"),
    ({"while": "previous != nil", "max": 2}, "/", "here, the last response is status"),
    ({"while": True, "max": 2}, "/{{ body.next }}", "the one before it is previous"),
    ({"over": [1, 2]}, "/{{ repeat.item }}", "is a YAML list; put it in quotes"),
    ({"over": "body.ids"}, "/", "body belongs to a response"),
    ({"over": "[1]"}, "/{{ repeat.itme }}", "write repeat.index or repeat.item"),
    ({"over": "[1]"}, "/{{ previous.url }}", "previous exists only"),
    ({"count": 2}, "/{{ repeat.item }}", "repeat.item exists only in a step that has repeat.over"),
])
def test_a_repeat_that_cannot_work_is_one_load_error(vero, repeat, path, message):
    result = vero.check(plan(task("t", step(path, "responses count 2", repeat=repeat))),
                        url="http://127.0.0.1")
    assert message in result.stderr and "1 load error(s)" in result.stderr
