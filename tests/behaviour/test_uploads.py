"""`multipart.parts` and `maxBody`."""

import gzip

import pytest

from plans import plan, step, task
from scripted import Response

MIB = 1 << 20


def posting(step_keys=(), **http):
    return step("/", **dict(step_keys)) | {"http": {"method": "POST", "url": "$url/", **http}}


def parts(*listed, **others):
    return plan(task("a", posting(multipart={"parts": list(listed), **others})))


def test_parts_go_in_the_order_written(vero, server):
    vero.write("a.txt", b"file")
    server.reply = Response(500)
    result = vero.run(parts(
        {"name": "operations", "value": '{"n": {{ 1 + 1 }}}', "contentType": "application/json"},
        {"name": "0", "path": "a.txt"}, {"name": "map", "value": ""},
        {"name": "0", "value": "x,y", "filename": "b.csv"}), url=server.url)
    start = '--vero-boundary-0000000000000000\r\nContent-Disposition: form-data; name='
    assert server.requests[0].body.decode() == (
        f'{start}"operations"\r\nContent-Type: application/json\r\n\r\n{{"n": 2}}\r\n'
        f'{start}"0"; filename="a.txt"\r\nContent-Type: application/octet-stream\r\n\r\nfile\r\n'
        f'{start}"map"\r\n\r\n\r\n{start}"0"; filename="b.csv"\r\n\r\nx,y\r\n'
        '--vero-boundary-0000000000000000--\r\n')
    assert result.stdout.count("«file") == 1


def test_max_body_raises_the_limit_both_ways_also_from_an_include(vero, server):
    vero.write("big", b"x" * (9 * MIB))
    vero.write("base.yaml", {"defaults": {"maxBody": "10MiB"}})
    server.reply = lambda request: Response(body=request.body)
    echo = posting(bodyFile="big") | {"assert": f"len(text) == {9 * MIB}"}
    assert vero.run(plan(task("a", echo)) | {"include": "base.yaml"}, url=server.url).status == 0


def test_a_step_does_not_borrow_the_limit_of_another(vero):
    vero.write("big", b"x" * (9 * MIB))
    steps = posting({"maxBody": "1GiB"}, bodyFile="big"), posting(bodyFile="big")
    result = vero.check(plan(task("a", *steps)), url="http://127.0.0.1")
    assert "steps[1]" in result.stderr and "steps[0]" not in result.stderr
    assert "over the limit of 8 MiB" in result.stderr


@pytest.mark.parametrize("packed", [False, True])
def test_messages_name_the_real_limit(vero, server, packed):
    body = b"x" * (10 * MIB)
    server.reply = Response(body=gzip.compress(body), headers={"Content-Encoding": "gzip"}) \
        if packed else Response(body=body)
    many = step("/", 'responses any (it.text == "")', maxBody="9MiB", repeat={"count": 1})
    result = vero.run(plan(task("reads", step("/", 'text == ""', maxBody="9MiB")),
                           task("repeats", many), task("passes", step("/", maxBody="9MiB"))),
                      "--events", "log", url=server.url)
    assert result.stdout.count("the body was cut at the 9 MiB cap") == 2
    assert f"(truncated at the {9 * MIB} byte cap)" in result.stdout
    assert f"1 body was cut at the {9 * MIB} byte cap" in result.stdout
    assert vero("report", "log").stdout.count(f"{9 * MIB} byte cap") == 3


@pytest.mark.parametrize("faulty, words", [
    (parts(), "is empty; list at least one part"),
    (parts({"name": "a"}), "a part has exactly one of value"),
    (parts({"name": "a", "value": "b", "path": "plan.yaml"}), "a part has exactly one of value"),
    (parts({"value": "b"}), 'needs the key "name"'),
    (parts({"name": "a", "value": "b", "contentType": "a\nb"}), "has a CR, LF or NUL"),
    (parts({"name": "a", "value": "b"}, fields={"c": "d"}), "list those under parts too"),
    *[(plan(task("a", step("/", maxBody=size))), "must be a whole number of MiB from 1MiB to 1GiB")
      for size in (200, "200MB", "0MiB", "1025MiB")],
    (plan(task("a", {"sleep": "1s", "maxBody": "9MiB"})), "this sleep step has no body")])
def test_load_errors(vero, faulty, words):
    result = vero.check(faulty, url="http://127.0.0.1")
    assert result.status == 2 and words in result.stderr
