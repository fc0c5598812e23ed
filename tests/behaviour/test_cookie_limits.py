"""A jar has a limit, and says when it drops a cookie."""

from scripted import Response


def test_a_full_jar_says_what_it_drops_and_its_copy_leaves_it_whole(vero, server):
    def setting(*numbers):
        return Response(headers=[("Set-Cookie", f"c{number}=v") for number in numbers])

    def task(name, cookies, *paths, **keys):
        steps = [{"http": {"url": server.url + path}, "assert": "status == 200"} for path in paths]
        return {"name": name, "cookies": cookies, "steps": steps, **keys}

    server.reply = {"/fill": setting(*range(1000)), "/add": setting(1000, 1001), "/": Response()}
    plan = {"tasks": [task("fill", True, "/fill"), task("add", {"from": "fill"}, "/add", "/"),
                      task("other", {"from": "fill"}, "/", needs="add")]}
    result = vero.run(plan, "--events", "run.log")
    assert result.status == 0
    for text in result.stdout, vero("report", "run.log").stdout:
        assert text.count("the jar is full") == 1 and "dropped 2 old cookies" in text
    assert [each.header("Cookie") for each in server.requests[2:]] == [
        "; ".join(f"c{number}=v" for number in range(first, first + 1000)) for first in (2, 0)]
