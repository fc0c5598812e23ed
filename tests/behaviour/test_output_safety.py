"""What an output may replace, and what outlives a run that cannot start."""

import pytest

from plans import plan, task
from scripted import Response

KINDS = {"--events": "e.jsonl", "--junit": "j.xml", "--json": "r.json", "--har": "r.har",
         "--html": "r.html", "--tap": "r.tap"}
FOREIGN = {
    "staging.env": b"TOKEN=abc\n",
    "a.json": b'{"tasks":[]}',
    "data.json": b'{"format":1,"rows":[]}',
    "browser.har": b'{"log":{"version":"1.2","creator":{"name":"Firefox","version":"128"}}}',
    "pytest.xml": b'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="pytest"/>',
    "index.html": b"<!doctype html>\n<title>Mine</title>",
    "perl.tap": b"TAP version 13\n1..1\nok 1\n",
}


@pytest.mark.parametrize("flag", KINDS)
def test_an_output_replaces_only_an_empty_file_or_its_own_kind(vero, server, flag):
    outputs = [word for pair in KINDS.items() for word in pair]
    assert vero.run(plan(task("a")), *outputs, url=server.url).status == 0
    vero.write("log.jsonl", (vero.folder / "e.jsonl").read_bytes())
    others = [vero.write(*file) for file in FOREIGN.items()]
    others += [name for other, name in KINDS.items() if other != flag]
    for command in [("run", "plan.yaml")] + [("report", "log.jsonl")] * (flag != "--events"):
        for name in others:
            before = (vero.folder / name).read_bytes()
            result = vero(*command, flag, name)
            assert f"{flag} {name}: it holds something that this flag did not" in result.stderr
            assert (result.status, (vero.folder / name).read_bytes()) == (2, before)
        for name in (KINDS[flag], vero.write("empty", b"")):
            assert vero(*command, flag, name).status == 0
            assert (vero.folder / name).read_bytes()


def test_a_log_with_failures_outlives_a_run_that_cannot_start(vero, server):
    server.reply = {"/a": Response(), "/b": Response(500)}
    outputs = ("--events", "e.jsonl", "--junit", "j.xml")
    assert vero.run(plan(task("a"), task("b")), *outputs, url=server.url).status == 1
    for fault in (["--env", "unknown=1"], ["--ca-cert", "missing.pem"]):
        for flags in ([], ["--failed", "e.jsonl"]):
            assert vero("run", "plan.yaml", *outputs, *fault, *flags).status == 2
    assert not (vero.folder / "j.xml").exists()
    assert vero("run", "plan.yaml", "--failed", "e.jsonl").states == {"b": "failed"}
