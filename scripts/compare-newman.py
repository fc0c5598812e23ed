#!/usr/bin/env python3
"""Runs Postman collections under Newman and, imported, under vero, and compares the two.

Both talk to a small Conduit API on the loopback address, first sound and then with one fault at a
time. Each stops at its first failure, so they agree if they send the same requests and end alike.
Every URL must start with a variable, which is pointed at that server. Newman is installed from npm
under the build folder. The exit status is 1 if they differ, unless vero only fails sooner.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

BUILD = Path(__file__).resolve().parent.parent / "build"
ACCOUNT = {"EMAIL": "ada@example.com", "PASSWORD": "correct-horse", "USERNAME": "ada"}
STAMP = "2024-05-31T09:30:00.000Z"
TIMES = {"createdAt": STAMP, "updatedAt": STAMP}
COMPARED_HEADERS = ("Accept", "Authorization", "Content-Type", "Cookie")
DROPPED = object()


@dataclass(frozen=True)
class Reply:
    status: int
    body: Any
    content_type: str = "application/json"


Fault = Callable[[Reply], Reply]


class Conduit:
    """One user, who has at most one article with at most one comment."""

    def __init__(self) -> None:
        self.profile = {"username": "ada", "bio": None, "image": None, "following": False}
        self.articles: list[dict[str, Any]] = []
        self.comments: list[dict[str, Any]] = []

    def answer(self, method: str, target: str, sent: Any) -> Reply:
        url = urlsplit(target)
        match method, url.path.split("/")[1:]:
            case _, ["user" | "users", *_]:
                return Reply(200, {"user": {"email": ACCOUNT["EMAIL"], "username": "ada",
                                            "bio": None, "image": None, "token": "issued-token"}})
            case _, ["profiles", *_]:
                return Reply(200, {"profile": self.profile | {"following": method == "POST"}})
            case "GET", ["tags"]:
                return Reply(200, {"tags": ["dragons", "training"]})
            case "GET", ["articles"] | ["articles", "feed"]:
                author = parse_qs(url.query).get("author", ["ada"])
                found = self.articles if author == ["ada"] else []
                return Reply(200, {"articles": found, "articlesCount": len(found)})
            case "POST", ["articles"]:
                self.articles = [sent["article"] | TIMES | {
                    "slug": "dragon", "tagList": sorted(sent["article"]["tagList"]),
                    "author": self.profile, "favorited": False, "favoritesCount": 0}]
                return Reply(201, {"article": self.articles[0]})
            case "POST", ["articles", _, "comments"]:
                self.comments = [sent["comment"] | TIMES | {"id": 1, "author": self.profile}]
                return Reply(200, {"comment": self.comments[0]})
            case _, ["articles", _, "comments", *_]:
                return Reply(200, {"comments": self.comments})
            case _, ["articles", *rest] if self.articles:
                if rest[-1:] == ["favorite"]:
                    is_on = method == "POST"
                    self.articles[0] |= {"favorited": is_on, "favoritesCount": int(is_on)}
                return Reply(200, {"article": self.articles[0]})
        return Reply(404, {"errors": {"path": ["not found"]}})


class Server(ThreadingHTTPServer):
    def start_over(self, fault: Fault) -> None:
        self.api, self.fault = Conduit(), fault
        self.requests: list[object] = []


class Handler(BaseHTTPRequestHandler):
    server: Server

    def serve(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            sent = json.loads(raw)
        except ValueError:
            sent = raw
        headers = {name: self.headers[name] for name in COMPARED_HEADERS}
        self.server.requests.append((self.command, self.path, headers, sent))
        reply = self.server.fault(self.server.api.answer(self.command, self.path, sent))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass


def with_key(key: str, value: object) -> Fault:
    def change(part: Any) -> Any:
        if isinstance(part, list):
            return [change(each) for each in part]
        if not isinstance(part, dict):
            return part
        return {name: value if name == key else change(each) for name, each in part.items()
                if name != key or value is not DROPPED}
    return lambda reply: replace(reply, body=change(reply.body))


def faults() -> Iterator[tuple[str, Fault]]:
    yield "sound", lambda reply: reply
    yield "JSON as text", lambda reply: replace(reply, content_type="text/plain")
    yield "a page", lambda reply: Reply(200, b"<p>Log in</p>", "text/html")
    yield "lists get 202", lambda reply: replace(
        reply, status=202 if "articles" in reply.body else reply.status)
    changes: dict[str, list[object]] = {
        "slug": ["a%3Db/c", ["a", 1], None, 1.0, {}, DROPPED], "id": [2.50, DROPPED],
        "user": [None, "ada"], "token": [DROPPED], "bio": [DROPPED], "comments": [[], None],
        "articles": [[], {}, [None]], "articlesCount": ["0", 1], "createdAt": [STAMP + "\n", 7],
        "tagList": [["training", "dragons"], "dragons"], "favorited": [False, 1],
        "favoritesCount": [0, 1.5], "following": [True], "profile": [DROPPED], "tags": [{}]}
    for key, values in changes.items():
        for value in values:
            shown = "missing" if value is DROPPED else json.dumps(value)
            yield f"{key} is {shown}", with_key(key, value)


def origin_variables(item: Any) -> set[str]:
    if "item" in item:
        return {name for each in item["item"] for name in origin_variables(each)}
    url = item["request"] if isinstance(item["request"], str) else item["request"]["url"]
    text = url if isinstance(url, str) else url.get("protocol", "") + ".".join(url["host"])
    start = re.match(r"{{(\w+)}}(/|$)", text)
    if not start:
        sys.exit(f"{text} cannot be pointed at the server; start it with a variable")
    return {start[1]}


def install_newman() -> Path:
    program = BUILD / "newman/node_modules/.bin/newman"
    if not program.exists():
        subprocess.run(["npm", "install", "--prefix", BUILD / "newman", "newman@6"], check=True)
    return program


def compare(collection: Path, vero: Path, server: Server, only: str, folder: Path) -> Counter[str]:
    origin = f"http://127.0.0.1:{server.server_port}"
    values = ACCOUNT | dict.fromkeys(origin_variables(json.loads(collection.read_bytes())), origin)
    export = {"name": "loopback", "values": [{"key": k, "value": v} for k, v in values.items()]}
    (folder / "env.json").write_text(json.dumps(export))
    for source, target in (collection, "plan.yaml"), (folder / "env.json", "env.yaml"):
        (folder / target).write_bytes(subprocess.check_output([vero, "import", "postman", source]))
    # As a proxy, the server also gets what a script would send elsewhere.
    env = {"PATH": os.environ["PATH"], "http_proxy": origin, "https_proxy": origin,
           "no_proxy": "127.0.0.1"} | values

    def run(fault: Fault, *command: str | Path) -> tuple[bool, list[object]]:
        server.start_over(fault)
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode > 1 or not server.requests:
            sys.exit(f"{command[0]} did not run:\n{done.stderr}")
        return done.returncode == 0, server.requests

    counts: Counter[str] = Counter()
    for name, fault in faults():
        if not re.search(only, name):
            continue
        passed, wanted = run(fault, install_newman(), "run", collection, "-e", "env.json",
                             "--bail", "--silent")
        passes, sent = run(fault, vero, "run", "plan.yaml", "--plain", "--env-file", "env.yaml")
        verdict = ("agree" if (passes, sent) == (passed, wanted) else
                   "stricter" if not passes and sent == wanted[:len(sent)] else "DIFFER")
        counts[verdict] += 1
        print(f"{verdict:9}{name:44}Newman {'passes' if passed else 'fails'} after {len(wanted)}, "
              f"vero {'passes' if passes else 'fails'} after {len(sent)}", flush=True)
        for theirs, ours in [pair for pair in zip(wanted, sent) if pair[0] != pair[1]][:1]:
            print(f"  Newman sent {theirs}\n  vero sent   {ours}")
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--vero", type=Path, default=BUILD / "installed/bin/vero")
    parser.add_argument("--only", default="", help="a pattern for the names of the faults to try")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for collection in options.collections:
            counts += compare(collection.resolve(), options.vero.resolve(), server, options.only,
                              Path(folder))
        server.shutdown()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return int("DIFFER" in counts)


if __name__ == "__main__":
    sys.exit(main())
