"""Reads the three reports as other programs do, and checks their form on the way."""

import json
from functools import cache
from pathlib import Path

import jsonschema
import junitparser

FLAGS = ("--junit", "r.xml", "--har", "r.har", "--json", "r.json")
NAMES = FLAGS[1::2]
HAR_SCHEMAS = Path("/usr/share/nodejs/har-schema/lib")  # of the package node-har-schema


@cache
def har_validator():
    schemas = {path.name: json.loads(path.read_text()) for path in HAR_SCHEMAS.glob("*.json")}
    formats = jsonschema.FormatChecker()
    assert "uri" in formats.checkers, "python3-rfc3987 is missing"
    resolver = jsonschema.RefResolver("", schemas["har.json"], store=schemas)
    return jsonschema.Draft6Validator(schemas["har.json"], resolver, formats)


def read_json(vero, name="r.json"):
    return json.loads((vero.folder / name).read_bytes().decode())


def read_har(vero):
    archive = read_json(vero, "r.har")
    har_validator().validate(archive)
    return archive["log"]


def read_junit(vero):
    """Each case by (suite, name), once the counts are seen to be those of the cases."""
    report = junitparser.JUnitXml.fromfile(str(vero.folder / "r.xml"))

    def counts():
        return [(part.tests, part.failures, part.errors, part.skipped)
                for part in (report, *report)]
    stated = counts()
    report.update_statistics()
    assert counts() == stated
    return {(suite.name, case.name): case for suite in report for case in suite}


def endings(cases):
    return {name: [type(ending).__name__ for ending in case.result]
            for (_, name), case in cases.items()}
