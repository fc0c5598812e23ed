"""A contract checks and counts each response of `over`, `while` and `each`."""

import pytest

from contracts import api
from plans import plan, step, task
from scripted import Response, in_turn

CASES = [
    (task("a", step("/orders/{{ repeat.item }}", "len(responses) == 3",
                    repeat={"over": "[1, 2, 3]", "mode": "serial"})), "responses[1]: "),
    (task("a", step("/orders/1", "len(responses) == 3",
                    repeat={"while": 'string(body.id) != "3"', "max": 5})), "responses[1]: "),
    (task("a", step("/orders/{{ row }}", "status == 200"), each=[1, 2, 3]), "  "),
]


@pytest.mark.parametrize("each_task, place", CASES)
def test_a_mismatch_among_good_responses_fails(vero, server, each_task, place):
    server.reply = in_turn(*(Response(json={"id": id}) for id in (1, "2", 3)))
    result = vero.run(plan(each_task), "--openapi", vero.write("api.json", api()), "--jobs", 1,
                      url=server.url)
    assert (result.status, list(result.states.values()).count("failed")) == (1, 1)
    assert place + 'body.id = "2": must be an integer' in result.stdout
    assert "coverage  1 of 1 operation; 1 of 1 response\n" in result.stdout


@pytest.mark.parametrize("each_task", [each_task for each_task, _ in CASES])
def test_the_explorer_jumps_to_the_value(explore, vero, server, each_task):
    server.reply = in_turn(*(Response(json={"a": 0, "id": id}) for id in (1, "2", 3)))
    term = explore(plan(each_task), "--openapi", vero.write("api.json", api()), "--jobs", "1",
                   url=server.url, size=(160, 48))
    term.wait_for("1 failed", "3 requests")
    term.press("]", "Enter")
    term.wait_for('>  id: "2"')
    assert term.quit() == 1
