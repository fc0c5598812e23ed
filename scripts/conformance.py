#!/usr/bin/env python3
"""Runs the JSON Schema Test Suite and JSONTestSuite's parsing files through vero itself.

FOLDER holds json-schema-suite/tests/DRAFT/*.json and json-parsing/[yn]_*.json. A server on
loopback gives each case as a response. The exit status is 1 if vero gets any of them wrong.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

DRAFTS = {
    "draft2020-12": "https://json-schema.org/draft/2020-12/schema",
    "draft7": "http://json-schema.org/draft-07/schema#",
    "draft4": "http://json-schema.org/draft-04/schema#",
}
ASSERTED_FORMATS = "date-time date time uuid email uri ipv4 ipv6".split()
# The suite's own documents are at localhost:1234, and the meta-schemas at json-schema.org.
ELSEWHERE = re.compile(r"localhost:1234|\$ref\": \"https?://json-schema\.org")
NOT_FETCHED = re.compile(r"never fetched|cannot read the schema|dialect \"http://localhost:1234")

RIGHT, WRONG = "right", "wrong"
NEEDS_DOCUMENT = "need another document"
IGNORES_FORMAT = "expect format to be ignored"
KEY_TWICE = "have a key twice, which vero refuses"
EMPTY = "are empty, which is a body of nil"


class Number(str):
    """A number as it was written, which a float would round."""


def to_json(value: Any) -> str:
    if isinstance(value, Number):
        return value
    if isinstance(value, list):
        return "[" + ", ".join(map(to_json, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)}: {to_json(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)


@dataclass
class Case:
    name: str
    body: bytes
    assertion: str
    expected: str  # the state of its task
    excuse: str = WRONG  # why another state is right too


class Runner:
    def __init__(self, vero: str, folder: Path) -> None:
        self.vero, self.folder = vero, folder
        self.cases: list[Case] = []
        runner = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            wbufsize = -1

            def do_GET(self) -> None:
                body = runner.cases[int(self.path[1:])].body
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def call(self, cases: list[Case], *arguments: str) -> "subprocess.CompletedProcess[str]":
        self.cases = cases
        url = f"http://127.0.0.1:{self.server.server_port}"
        tasks = [{"name": f"case-{i}",
                  "steps": [{"http": {"url": f"{url}/{i}"}, "assert": [case.assertion]}]}
                 for i, case in enumerate(cases)]
        (self.folder / "plan.yaml").write_text(json.dumps({"tasks": tasks}))
        return subprocess.run([self.vero, *arguments, "plan.yaml"], cwd=self.folder, text=True,
                              capture_output=True, errors="replace")

    def load_error(self, case: Case) -> str:
        checked = self.call([case], "check")
        return checked.stderr if checked.returncode else ""

    def judge(self, cases: list[Case]) -> "Counter[str]":
        ran = self.call(cases, "run", "--plain", "--jobs", "2", "--json", "report.json")
        if ran.returncode > 1:
            sys.exit(ran.stderr)
        tasks = json.loads((self.folder / "report.json").read_text())["tasks"]
        counts: Counter[str] = Counter()
        for case, task in zip(cases, tasks, strict=True):
            outcome = RIGHT if task["state"] == case.expected else case.excuse
            counts[outcome] += 1
            if outcome == WRONG:
                print(f"{case.name}: {task['state']}, not {case.expected}")
        return counts


def schema_cases(group: Any, file: str, title: str) -> list[Case]:
    schema = group["schema"]
    asserts_format = isinstance(schema, dict) and schema.get("format") in ASSERTED_FORMATS
    return [Case(f"{title}: {group['description']}: {test['description']}",
                 to_json(test["data"]).encode(), f'body matches schema "{file}"',
                 "passed" if test["valid"] else "failed",
                 IGNORES_FORMAT if asserts_format and "annotation" in test["description"]
                 else WRONG)
            for test in group["tests"]]


def run_draft(runner: Runner, folder: Path) -> "Counter[str]":
    cases: list[Case] = []
    counts: Counter[str] = Counter()
    for path in sorted(folder.glob("*.json")):
        for i, group in enumerate(json.loads(path.read_bytes(), parse_float=Number)):
            schema, file = group["schema"], f"{path.stem}-{i}.json"
            if isinstance(schema, dict):
                schema = {"$schema": DRAFTS[folder.name], **schema}
            text = to_json(schema)
            (runner.folder / file).write_text(text)
            found = schema_cases(group, file, f"{folder.name}/{path.name}")
            if ELSEWHERE.search(text) and NOT_FETCHED.search(runner.load_error(found[0])):
                counts[NEEDS_DOCUMENT] += len(found)
            else:
                cases += found
    return runner.judge(cases) + counts


def parsing_case(path: Path) -> Case:
    body = path.read_bytes()
    excuse = EMPTY if not body else KEY_TWICE if "duplicated_key" in path.name else WRONG
    return Case(path.name, body, "body == body", "passed" if path.name[0] == "y" else "errored",
                excuse)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--vero", type=Path, default=Path(__file__).parents[1] / "build/bin/vero")
    arguments = parser.parse_args()
    suite, parsing = arguments.folder / "json-schema-suite/tests", arguments.folder / "json-parsing"
    for needed in [arguments.vero, parsing, *(suite / draft for draft in DRAFTS)]:
        if not needed.exists():
            parser.error(f"there is no {needed}")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(str(arguments.vero.resolve()), Path(scratch))
        results = {draft: run_draft(runner, suite / draft) for draft in DRAFTS}
        results["parsing"] = runner.judge(
            [parsing_case(path) for path in sorted(parsing.glob("[yn]_*.json"))])
    for name, counts in results.items():
        print(f"{name}: {counts.total()} cases: "
              + ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common()))
    return int(any(counts[WRONG] for counts in results.values()))


if __name__ == "__main__":
    sys.exit(main())
