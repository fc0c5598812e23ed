"""A contract's coverage and verdicts in each output, across shards, and under --watch."""

import json
from xml.etree import ElementTree

import pytest

from contracts import answer, api, get
from plans import plan, step, task
from runner import block
from scripted import Response, in_turn
from test_watch import Watching

API = api({"/a": get({"200": answer(), "404": {}}), "/b": get(),
           "/c": get({"2XX": {}, "default": {}})})


@pytest.fixture
def run(vero, server):
    server.reply = Response(json={"id": 7})
    vero.write("api.yaml", API)
    return lambda tasks, *flags: vero.run(plan(*tasks), "--openapi", "api.yaml", *flags,
                                          url=server.url)


def test_verbose_and_json_list_the_untested_and_the_unmatched(run, vero, server):
    result = run([task("a"), task("b"), task("x1", step("/x?n=1")), task("x2", step("/x?n=2"))],
                 "--verbose", "--json", "report.json")
    assert result.status == 0
    assert "  openapi GET /a 200 in api.yaml    passed\n" in result.stdout
    assert result.masked.endswith(block("""
        coverage  2 of 3 operations; 2 of 5 responses; 2 requests matched no operation
        unmatched GET http://127.0.0.1:PPPPP/x (2 requests)
        untested  GET /a 404
        untested  GET /c 2XX, default (never called)
        """))
    coverage = json.loads((vero.folder / "report.json").read_text())["coverage"]
    assert coverage == {
        "operations": 3, "testedOperations": 2, "responses": 5, "testedResponses": 2,
        "unmatchedRequests": 2, "unmatched": [{"request": f"GET {server.url}/x", "requests": 2}],
        "byOperation": [
            {"contract": "api.yaml", "operation": name, "requests": requests, "tested": tested,
             "untested": untested}
            for name, requests, tested, untested in [("GET /a", 1, ["200"], ["404"]),
                                                     ("GET /b", 1, ["200"], []),
                                                     ("GET /c", 0, [], ["2XX", "default"])]]}


def test_a_run_in_which_nothing_matched_fails_in_every_output(run, vero):
    result = run([task("x")], "--junit", "junit.xml", "--json", "report.json", "--events", "log")
    assert (result.status, result.states) == (1, {"x": "passed"})
    assert result.masked.endswith(
        "unmatched GET http://127.0.0.1:PPPPP/x\nno request matched an operation of the contract; "
        "a path must start with that of one of its servers\n")
    assert ElementTree.parse(vero.folder / "junit.xml").find(".//error").get("message") == \
        "no request matched an operation of the contract"
    assert json.loads((vero.folder / "report.json").read_text())["outcome"] == "failed"
    assert vero("report", "log").status == 1


def test_a_server_that_is_down_is_not_blamed_on_the_contract(vero, refusing_url):
    result = vero.run(plan(task("a")), "--openapi", vero.write("api.yaml", API), url=refusing_url)
    assert result.status == 1
    assert result.stdout.endswith("coverage  0 of 3 operations; 0 of 5 responses\n")


def test_unmatched_urls_are_named_up_to_a_limit_and_all_counted(run):
    many = step("/x/{{ repeat.index }}", "len(responses) == 105", repeat={"count": 105})
    result = run([task("a"), task("x", many)], "--verbose")
    assert result.lines("coverage")[0].endswith("; 105 requests matched no operation")
    assert result.lines("unmatched")[100:] == ["… and 5 more"]


def test_a_log_gives_the_same_text_and_reports(run, vero, server):
    server.reply = {"/a": Response(json={"id": "7"}), "/b": Response(json={"id": 7}),
                    "/x": Response()}
    live = run([task("a"), task("b"), task("x")], "--verbose", "--events", "log",
               "--json", "live.json", "--junit", "live.xml")
    replayed = vero("report", "log", "--verbose", "--json", "log.json", "--junit", "log.xml")
    assert (replayed.status, replayed.stdout) == (1, live.stdout)
    for kind in ("json", "xml"):
        assert (vero.folder / f"log.{kind}").read_text() == \
            (vero.folder / f"live.{kind}").read_text()
    assert ElementTree.parse(vero.folder / "live.xml").find(".//failure").get("message") == \
        'GET /a 200 in api.yaml: body.id = "7": must be an integer, not a string (type)'


def merged(run, vero, tasks):
    shards = [run(tasks, "--shard", f"{i}/3", "--events", f"{i}.log") for i in (1, 2, 3)]
    assert [shard.status for shard in shards] == [0, 0, 0]
    return vero("report", "1.log", "2.log", "3.log")


def test_coverage_merges_across_shards(run, vero):
    result = merged(run, vero, [task("a"), task("b"), task("x")])
    assert (result.status, result.lines("coverage")) == \
        (0, ["2 of 3 operations; 2 of 5 responses; 1 request matched no operation"])


def test_only_the_merged_shards_can_tell_that_nothing_matched(run, vero):
    assert merged(run, vero, [task("x"), task("y")]).status == 1


def test_plans_share_a_contract_or_have_their_own_or_none(vero, server):
    server.reply = Response(json={"id": 7})
    vero.write("api.yaml", API)
    vero.write("other.yaml", api({"/a": get()}))
    for name, keys in {"a": {"openapi": "../api.yaml"}, "b": {"openapi": "./../api.yaml"},
                       "c": {"openapi": "../other.yaml"}, "d": {}}.items():
        vero.write(f"plans/{name}.yaml", plan(task(name)) | keys, url=server.url)
    assert vero("run", "plans").lines("coverage") == \
        ["2 of 4 operations; 2 of 6 responses; 1 request matched no operation"]
    alone = vero("run", "plans", "--only", "d")
    assert (alone.status, alone.lines("coverage")) == (0, [])


def test_a_saved_contract_is_checked_again_with_nothing_sent(vero, server):
    server.reply = Response(json={"id": 7})
    vero.write("id.yaml", "type: integer")
    order = {"properties": {"id": {"$ref": "id.yaml"}}}
    vero.write("api.yaml", api({"/a": get({"200": answer(order)})}))
    watch = Watching(vero, server, [task("a")], "--openapi", "api.yaml")
    assert watch.settle() == ["/a"]
    vero.write("id.yaml", "type: string")
    assert watch.settle() == []
    assert "body.id = 7: must be a string" in watch.stdout
    vero.write("api.yaml", API)
    assert watch.settle() == []
    assert "1 passed" in watch.stdout and "1 of 3 operations; 1 of 5 responses\n" in watch.stdout
    assert watch.end() == 0


def test_only_the_latest_run_of_a_task_counts(vero, server):
    server.reply = Response(json={"id": 7})
    vero.write("api.yaml", API)
    watch = Watching(vero, server, [task("a"), task("t", step("/b")), task("x")],
                     "--openapi", "api.yaml", "--events", "log")
    watch.settle()
    assert watch.save(task("t", step("/c")), task("a")) == ["/c"]
    assert "coverage  2 of 3 operations; 2 of 5 responses\n" in watch.stdout
    watch.end()
    assert "untested  GET /b 200 (never called)\n" in vero("report", "log", "--verbose").stdout


def test_the_explorer_jumps_to_the_value_in_the_response_at_fault(explore, vero, server):
    def listing(last):
        return Response(json={"items": [{"id": n} for n in [*range(200), last]]})
    server.reply = in_turn(listing(1), listing("odd"), listing(2))
    schema = {"properties": {"items": {"items": {"properties": {"id": {"type": "integer"}}}}}}
    vero.write("api.yaml", api({"/a": get({"200": answer(schema)})}))
    term = explore(plan(task("a", step("/a", "len(responses) == 3", repeat={"count": 3}))),
                   "--openapi", "api.yaml", url=server.url, size=(160, 48))
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("openapi GET /a 200 in api.yaml  failed", '>      id: "odd"')
    assert term.quit() == 1


def test_the_explorer_says_when_nothing_matched(explore, vero, server):
    vero.write("api.yaml", API)
    term = explore(plan(task("x")), "--openapi", "api.yaml", url=server.url)
    term.wait_for("1 passed", "nothing matched the contract")
    assert term.quit() == 1
