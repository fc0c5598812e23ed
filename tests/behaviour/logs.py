"""Reads and writes event logs, and holds a run with something of everything to record."""

import gzip
import json

from plans import plan, step, task
from scripted import CLOSE, STALL, Response, in_turn

PASSWORD, TOKEN = "hunter2 & <co>", "tok-0123456789abcdef"
SECRET_ENV = {"PASSWORD": PASSWORD}


def read(vero, name="run.jsonl"):
    return [json.loads(line) for line in (vero.folder / name).read_bytes().splitlines()]


def write(vero, lines, name="edited.jsonl"):
    return vero.write(name, "".join(json.dumps(line) + "\n" for line in lines).encode())


def of_type(lines, kind):
    return [line for line in lines if line["type"] == kind]


def post(path, *assertions, **http):
    return step(path, *assertions) | {"http": {"method": "POST", "url": f"$url{path}", **http}}


def medley(vero, server):
    """Sets the server up, and returns the plan."""
    vero.write("upload.bin", b"\0\1\2" * 100)
    server.reply = {
        "/login": Response(json={"token": TOKEN}, headers={"Set-Cookie": "sid=abcdefgh12; Path=/"}),
        "/order": Response(json={"order": {"total": 1999, "by": TOKEN, "lines": [1, 0]}}),
        "/flaky": in_turn(Response(503), Response()),
        "/hop": Response(302, headers={"Location": "/order?token=a%20b&page=2"}),
        "/many": Response(429, "slow down\r\n"),
        "/binary": Response(body=b"\0\xff" + PASSWORD.encode() + bytes(range(256))),
        "/gzip": Response(body=gzip.compress(b"line\n" * 1000),
                          headers={"Content-Encoding": "gzip"}),
        "/odd": b"HTTP/1.1 500 Caf\xe9\r\nX-Odd: \xff\x1b[31m\r\nContent-Type: text/plain\r\n"
                b"Content-Length: 15\r\n\r\nun caf\xe9 \x1b[2Jici",
        "/broken": [b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nthe start", CLOSE],
        "/stall": STALL,
        "/upload": Response(201),
    }
    bearer = {"Authorization": "Bearer {{ tasks.login.results.token }}"}
    files = {"file": "upload.bin"}
    return {"env": {"password": {"secretRef": "PASSWORD"}}} | plan(
        task("login", post("/login", json={"password": "{{ env.password }}"})
             | {"name": "sign in", "results": {"token": "body.token"}}),
        task("order", step("/login"),
             post("/order", "status == 200", "body.order.total == 2000", "body.order.by == 'ada'",
                  "body.order.lines count 2", "body.order.lines all (it > 0)", headers=bearer),
             holds=["db"]),
        task("after", needs=["order"]),
        task("flaky", step("/flaky", retry={"on": ["5xx"], "attempts": 2, "delay": "1ms"})),
        task("hop", step("/hop", "status == 404")
             | {"http": {"url": "$url/hop", "followRedirects": True}}, needs=["login"]),
        task("many", step("/many", "responses count 2", "responses all (it.status == 200)",
                          repeat={"count": 2})),
        task("binary", step("/binary", "status == 404")),
        task("gzip", step("/gzip", "status == 404")),
        task("odd", step("/odd", "headers['x-odd'] == 'even'")),
        task("broken", holds=["db"]),
        task("stall", step("/stall", timeout="20ms")),
        task("upload", post("/upload", multipart={"fields": {"password": "x"}, "files": files})),
    )


def record(vero, server, *flags):
    return vero.run(medley(vero, server), "--events", "run.jsonl", *flags, env=SECRET_ENV,
                    url=server.url)
