"""What a step with `for` keeps of each response is enough for whatever its assertions read."""

import itertools

import pytest

from plans import plan, step, task
from scripted import Pause, Response


def run(vero, server, *assertions):
    load = step("/{{ repeat.index }}", *assertions, repeat={"for": "300ms", "concurrency": 1})
    return vero.run(plan(task("load", load)), url=server.url)


@pytest.mark.parametrize("reading", [
    "it.duration.total", "it.duration.ttfb", 'it.duration["ttfb"]', 'it["duration"].ttfb',
    "default(it.duration, nil).ttfb", "[it][0].duration.ttfb"])
def test_each_way_to_a_time_finds_that_of_its_own_response(vero, server, reading):
    server.reply = lambda request: ([Pause(0.05), Response(201)] if request.target == "/0"
                                    else Response())
    result = run(vero, server, f"min(responses where (it.status == 201) map ({reading})) >= 50ms",
                 f"min(responses map ({reading})) > 0ms")
    assert result.status == 0, result.stdout


def test_the_connection_phases_are_kept_where_they_are_read(vero, server):
    result = run(vero, server, "responses any (it.status == 200 and it.duration.connect > 0ms)")
    assert result.status == 0, result.stdout


def test_statuses_that_come_in_streaks_stay_with_their_responses(vero, server):
    statuses = itertools.cycle([200, 200, 200, 201, 202, 202, 200, 201])
    sent = []

    def reply(_):
        sent.append(next(statuses))
        return Response(sent[-1])
    server.reply = reply
    load = step("/", "responses all (it.status < 300)", repeat={"for": "300ms", "concurrency": 1},
                results={"statuses": "responses map (it.status)"})
    echo = {"http": {"method": "POST", "url": "$url/", "json": "{{ tasks.load.results.statuses }}"},
            "assert": ["status < 300"]}
    assert vero.run(plan(task("load", load), task("echo", echo)), url=server.url).status == 0
    assert server.requests[-1].body == str(sent[:-1]).replace(" ", "").encode()
