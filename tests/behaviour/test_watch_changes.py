"""Which edits make --watch send a task again."""

import pytest

from plans import plan, step, task
from test_watch import Watching


def post(body, **keys):
    return task("t", {"http": {"method": "POST", "url": "$url/t", **body},
                      "assert": ["status == 200"], **keys})


@pytest.mark.parametrize("before, after, sent", [
    (post({"json": {"a": 1, "b": 2}}), post({"json": {"b": 2, "a": 1}}), ["/t"]),
    (post({"json": {"a": 1}}), post({"json": {"a": "1"}}), ["/t"]),
    (post({"json": {"name": "a"}}), post({"json": {"name": "b"}}), ["/t"]),
    (post({"body": "a", "query": {}}), post({"query": {}, "body": "a"}), []),
    (post({}, name="old"), post({}, name="new"), []),
])
def test_only_an_edit_with_a_meaning_counts(vero, server, before, after, sent):
    run = Watching(vero, server, [before])
    run.settle()
    assert run.save(after) == sent


def test_a_default_or_an_env_value_counts_only_where_it_is_read(vero, server):
    def save(header="{{ env.tenant }}", **changed):
        own = task("own", {**step("/own", "env.limit > 0"),
                           "http": {"url": "$url/own", "headers": {"X-Tenant": "mine"}}})
        vero.write("plan.yaml", {"env": {"tenant": "a", "limit": 1, **changed},
                                 "defaults": {"headers": {"X-Tenant": header}},
                                 **plan(own, task("served"))}, url=server.url)
    save()
    run = Watching(vero, server, [])
    run.settle()
    save(tenant="b")
    assert run.settle() == ["/served"]
    save(tenant="b", limit=0)
    assert run.settle() == []
    assert "env.limit > 0" in run.stdout
    save("{{ env.tenant }}-2", tenant="b", limit=0)
    assert run.settle() == ["/served"]


def test_a_file_counts_for_every_task_that_sends_it(vero, server):
    vero.write("body.txt", "one")
    first = post({"bodyFile": "body.txt"})
    run = Watching(vero, server, [first, {**first, "name": "u"}, task("other")])
    run.settle()
    vero.write("body.txt", "two")
    assert run.settle() == ["/t", "/t"]
