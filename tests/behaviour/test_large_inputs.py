"""Inputs of many times the usual size give the right result."""

import json

from plans import plan, step, task
from scripted import Response


def run(vero, server, *tasks, flags=(), **keys):
    text = json.dumps(plan(*tasks) | keys).replace("$url", server.url)
    return vero.run(text.encode(), *flags)


def test_a_chain_of_100000_tasks_is_skipped_to_its_end(vero, server):
    server.reply = Response(500)
    links = "".join(f"- {{name: t{i + 1}, needs: t{i}, steps: *s}}\n" for i in range(99999))
    first = f"tasks:\n- {{name: t0, steps: &s [{json.dumps(step('/'))}]}}\n"
    result = vero.run((first.replace("$url", server.url) + links).encode(), "--quiet")
    assert result.summary == "100000 tasks: 0 passed, 1 failed, 0 errored, 99999 skipped; 1 request"


def test_objects_of_300000_keys_compare(vero, server):
    keys = [f"{i:x}" for i in range(300000)]
    server.reply = Response(json={"a": dict.fromkeys(keys, 1),
                                  "b": dict.fromkeys(reversed(keys), 1) | {"7": 2}})
    result = run(vero, server, task("a", step("/", "keys(body.a) all (has(body.b, it))",
                                              "keys(body.a) count 300000", "body.a == body.b")))
    assert result.lines("assert")[-1] == "body.a == body.b    failed"
    assert (result.stdout.count("  failed\n"), result.stdout.count("differs: 1 vs 2")) == (1, 1)


def test_lists_of_300000_items_are_searched_and_sorted(vero, server):
    server.reply = Response(json=[*range(299999, 0, -1), 7])
    vero.write("unique.json", {"uniqueItems": True})
    checks = step("/", "unique(body) count 299999", "sorted(body)[7] == 7", "body count 300000",
                  "body all (it in body)", "body[:-1] matches schema 'unique.json'",
                  "not (body matches schema 'unique.json')")
    assert run(vero, server, task("a", checks)).status == 0


def test_20000_results_are_read_and_the_latest_of_a_name_counts(vero, server):
    count = 20000
    first = task("a", step("/", results={f"r{i}": str(i) for i in range(count)}),
                 step("/", results={"r0": "results.r19999"}))
    reads = [f"tasks.a.results.r{i} == {i or count - 1}" for i in range(count)]
    result = run(vero, server, first, task("b", step("/", *reads)), flags=["--events", "log"])
    assert result.states == {"a": "passed", "b": "passed"}


def test_a_header_is_found_among_4000_in_any_case(vero, server):
    server.reply = Response(headers={f"X-{name}{i}": i for i in range(2000) for name in "a_"})
    checks = step("/", "keys(headers) count 4001", "keys(headers) all (has(headers, upper(it)))",
                  "headers.X-A1999 == '1999'", "headers['x-_0'] == '0'", "headers.x-b == nil")
    assert run(vero, server, task("a", checks)).status == 0


def test_5000_headers_replace_their_defaults(vero, server):
    request = step("/")
    request["http"]["headers"] = {f"X-{i}": "own" for i in range(5000)}
    defaults = {"headers": {f"x-{i}": "default" for i in range(1, 5001)}}
    assert run(vero, server, task("a", request), defaults=defaults).status == 0
    values = [value for _, value in server.requests[0].headers]
    assert (values.count("own"), values.count("default")) == (5000, 1)


def test_two_tasks_share_10000_holds(vero, server):
    holds = [f"h{i}" for i in range(10000)]
    result = run(vero, server, task("a", holds=holds), task("b", holds=holds[::-1]))
    assert (result.status, server.targets) == (0, ["/a", "/b"])


def test_100000_load_errors_are_all_reported(vero, server):
    result = run(vero, server, task("a", step("/", *(f"env.n{i} == 1" for i in range(100000)))))
    assert result.stderr.endswith("plan.yaml: 100000 load error(s); nothing ran\n")


def test_every_fault_of_a_large_schema_is_reported(vero, server):
    vero.write("s.json", {f"s{i}": {"type": "text"} for i in range(5000)})
    checks = (f"body matches schema 's.json#/s{i}'" for i in range(5000))
    assert run(vero, server, task("a", step("/", *checks))).stderr.count("unknown type") == 5000


def test_an_absent_key_of_a_large_object_counts_the_others(vero, server):
    server.reply = Response(json={f"key{i}": i for i in range(50000)})
    result = run(vero, server, task("a", step("/", "body.Key_30 == 30")))
    assert 'key19 and 49980 more; did you mean "key30"?' in result.stdout


def test_a_row_has_5000_columns(vero, server):
    numbers = range(5000)
    vero.write("rows.csv", "\n".join(",".join(f"{c}{i}" for i in numbers) for c in "cv"))
    checks = step("/", *(f"row.c{i} == 'v{i}'" for i in numbers))
    assert run(vero, server, task("a", checks, each={"file": "rows.csv"})).status == 0


def test_the_explorer_reaches_the_last_of_300000_keys(explore, server):
    server.reply = Response(json={f"k{i}": 0 for i in range(300000)})
    term = explore(plan(task("a", step("/", "status == 201"))), url=server.url)
    term.press("2")
    term.wait_for("Response body", "failed")
    term.click_on("Response body")
    term.press("G")
    term.wait_for("k299999")
