#!/usr/bin/env python3
"""Runs Postman collections under Newman and, imported, under vero, and compares the two.

Both talk to a small Conduit API on the loopback address, first sound and then with one fault at a
time. Each stops at its first failure, so they agree if they send the same requests and end alike.
Every URL must start with a variable, which is pointed at that server. Newman is installed from npm
under the build folder. The exit status is 1 if they differ, unless vero only fails sooner.

With --scripts, each line of newman-scripts.txt is the script of a request, and meets many
responses. A line may become a `todo`, and vero may fail where Newman passes. Nothing else may
differ.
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
from hashlib import sha256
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
    headers: tuple[tuple[str, str], ...] = ()


Fault = Callable[[Reply], Reply]


VALUES = ['null', 'true', 'false', '0', '1', '1.50', '-1', '""', '"a"', '"1"', '"a\\r"', '"é"',
          '"a\\u00a0"', '"😀"', '[]', '[1, 2]', '["a"]', '[{"a": 1}, {"a": 2}]',
          '[{"a": 1}, {"b": 2}]', '{}', '{"a": 1}', '{"a": {"b": null}, "length": 1}']
COOKIES = ["x=1", "c=new", "c=new; Secure; HttpOnly", "c=; Max-Age=0", "c=new; Path=/elsewhere",
           "c=new; Path=/", "c=x; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "c=new; Domain=a.test"]
# Differences that docs/import.md names: a response, and a word of the script.
DOCUMENTED = [('"😀"', "length"), ("1.50", "stringify")]
RESPONSES = {
    "missing": Reply(200, {"theId": 7}, headers=(("X-Twice", "1"), ("X-Twice", "2"))),
    "a page": Reply(200, b"<p>a-b</p>", "text/html"),
    "JSON as text": Reply(200, {"v": 1}, "text/plain"),
    "no body": Reply(200, b""),
    **{text: Reply(200, f'{{"v": {text}, "theId": 7}}'.encode()) for text in VALUES},
    **{text: Reply(200, {}, headers=(("Set-Cookie", text),)) for text in COOKIES}}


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


class Echo:
    """Answers /CASE/N with the Nth response, and keeps what is posted to /CASE/out."""

    def __init__(self) -> None:
        self.posted: dict[str, Any] = {}

    def answer(self, method: str, target: str, sent: Any) -> Reply:
        case, part = target.split("/")[1:3]
        if part == "out":
            self.posted[case] = sent
        if part == "login":
            cookies = ("Set-Cookie", "old=1"), ("Set-Cookie", "c=first")
            return Reply(200, {}, headers=cookies)
        return Reply(200, {}) if part == "out" else list(RESPONSES.values())[int(part)]


class Server(ThreadingHTTPServer):
    def start_over(self, api: Conduit | Echo, fault: Fault = lambda reply: reply) -> None:
        self.api, self.fault = api, fault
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
        for name, value in reply.headers:
            self.send_header(name, value)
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
        server.start_over(Conduit(), fault)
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


def script_items(script: str, case: str, response: int, origin: str) -> list[dict[str, Any]]:
    """The request with the script, after one that fills the jar and before one that sends "out"."""
    listen = "prerequest" if script.startswith("before:") else "test"
    code = script.removeprefix("before:").replace('"out"', f'"out{case}"')
    if re.search(r"\bj\b", code):
        code = "const j = pm.response.json(); " + code
    items: list[dict[str, Any]] = [
        {"name": f"{case}-test", "request": f"{origin}/{case}/{response}",
         "event": [{"listen": listen, "script": {"exec": [code]}}]}]
    if "cookies" in script:
        items.insert(0, {"name": f"{case}-login", "request": f"{origin}/{case}/login"})
    if '"out"' in script:
        items.append({"name": f"{case}-out", "request": {
            "method": "POST", "url": f"{origin}/{case}/out",
            "body": {"mode": "raw", "raw": f"is {{{{out{case}}}}}"}}})
    return items


def responses_for(script: str) -> list[str]:
    if "cookies" in script:
        return COOKIES
    return [name for name in RESPONSES if name not in COOKIES] if re.search(
        r"\bj\b|[jJ]son|Body|body", script) else ["missing"]


def compare_script(script: str, vero: Path, server: Server, folder: Path) -> Counter[str]:
    origin = f"http://127.0.0.1:{server.server_port}"
    cases = {f"c{list(RESPONSES).index(name)}": name for name in responses_for(script)}
    groups = {case: script_items(script, case, int(case[1:]), origin) for case in cases}

    def write(items: list[dict[str, Any]]) -> None:
        (folder / "c.json").write_text(json.dumps({"info": {"name": "c"}, "item": items}))

    def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=folder, env={"PATH": os.environ["PATH"]},
                              capture_output=True, text=True)

    def under_newman(chosen: list[str]) -> dict[str, list[Any]]:
        server.start_over(echo := Echo())
        write([item for case in chosen for item in groups[case]])
        run(install_newman(), "run", "c.json", "-r", "json", "--reporter-json-export", "r.json")
        failures = json.loads((folder / "r.json").read_text())["run"]["failures"]
        failed = {each["source"]["name"].split("-")[0] for each in failures}
        return {case: [case not in failed, repr(echo.posted.get(case))] for case in chosen}

    # Newman is slow, and does not change. Its jar is one for a whole run.
    saved = BUILD / "newman" / sha256(repr((script, RESPONSES)).encode()).hexdigest()
    if not saved.exists():
        runs = [[case] for case in cases] if "cookies" in script else [list(cases)]
        saved.write_text(json.dumps({k: v for each in runs for k, v in under_newman(each).items()}))
    found: dict[str, list[str]] = {}
    for case, (passed, wanted) in json.loads(saved.read_text()).items():
        if any(cases[case] == value and word in script for value, word in DOCUMENTED):
            continue
        server.start_over(echo := Echo())
        write(groups[case])
        plan = run(vero, "import", "postman", "c.json").stdout
        (folder / "plan.yaml").write_text(plan)
        passes = run(vero, "run", "plan.yaml", "--plain").returncode == 0
        is_same = passes == passed and (not passes or repr(echo.posted.get(case)) == wanted)
        verdict = ("todo" if re.search(r"todo:|missingValue", plan) else "agree" if is_same else
                   "DIFFER" if passes else "stricter")
        found.setdefault(verdict, []).append(cases[case])
    for verdict in sorted(found.keys() - {"agree"}):
        where = "" if verdict == "todo" else "    on " + " | ".join(found[verdict])
        print(f"{verdict:9}{script}{where}", flush=True)
    return Counter({verdict: len(names) for verdict, names in found.items()})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", type=Path)
    parser.add_argument("--scripts", action="store_true", help="compare the listed scripts")
    parser.add_argument("--vero", type=Path, default=BUILD / "installed/bin/vero")
    parser.add_argument("--only", default="", help="a pattern for the faults or scripts to try")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with Server(("127.0.0.1", 0), Handler) as server, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for collection in options.collections:
            counts += compare(collection.resolve(), options.vero.resolve(), server, options.only,
                              Path(folder))
        scripts = Path(__file__).with_name("newman-scripts.txt").read_text().splitlines()
        for script in scripts if options.scripts else []:
            if not script.startswith("#") and re.search(options.only, script):
                counts += compare_script(script, options.vero.resolve(), server, Path(folder))
        server.shutdown()
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.items()))
    return int("DIFFER" in counts)


if __name__ == "__main__":
    sys.exit(main())
