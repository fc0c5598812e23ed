"""What a failed repeat did make is cleaned up, and nothing else is."""

import pytest

from scripted import Response


@pytest.mark.parametrize("checks, removed", [
    (["responses where (it.status == 201) count 4"], "ad"),
    (["len(responses where (it.status == 201)) >= 3"], "ad"),
    (["responses where (it.status == 201) count 1",
      "responses where (it.status == 409) count 3"], "ad"),
    (["responses any (it.status == 201)", "responses any (it.status == 429)"], "ad"),
    (["responses where (it.status < 300) count 4",
      "responses where (it.status == 200) count 0"], "ad"),
    (["responses where (it.status == 202) count 4"], ""),
])
def test_a_counted_status_is_an_expected_one(vero, server, checks, removed):
    statuses = {"a": 201, "b": 409, "c": 200, "d": 201}
    server.reply = lambda request: Response(
        status=statuses.get(request.target[1:], 204), json={"id": request.target[1:]})
    make = {"http": {"method": "PUT", "url": "$url/{{ repeat.item }}"}, "assert": checks,
            "repeat": {"over": '["a", "b", "c", "d"]'},
            "results": {"ids": "responses map (it.body.id)"}}
    remove = {"http": {"method": "DELETE", "url": "$url/made/{{ repeat.item }}"},
              "repeat": {"over": "tasks.make.results.ids"}, "assert": "responses count >= 1"}
    result = vero.run({"tasks": [{"name": "make", "steps": [make]},
                                 {"name": "remove", "always": True, "steps": [remove]}]},
                      url=server.url)
    assert result.status == 1
    assert server.targets[4:] == [f"/made/{name}" for name in removed]
