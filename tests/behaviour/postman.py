"""Builds Postman collections, and imports them."""

import json
import re

from imports import todos_in
from runner import block


def pairs(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def script(listen, source):
    return {"listen": listen, "script": {"exec": block(source).split("\n")}}


def request(name, url=None, test="", before="", settings=None, **parts):
    return {"name": name, "request": {"method": "GET", "url": url or "{{base}}/" + name, **parts},
            "event": [script("prerequest", before), script("test", test)],
            "protocolProfileBehavior": settings or {}}


def post(name, mode, content, language=None, **parts):
    body = {"mode": mode, mode: content, "options": {"raw": {"language": language}}}
    return request(name, **{"method": "POST", "body": body, **parts})


def auth(kind, **settings):
    return {"type": kind, kind: pairs(**settings)}


def import_collection(vero, server, *items, variables=None, **parts):
    """Leaves a plan that passes `vero check` in plan.yaml, and returns the import's result."""
    collection = {"info": {"name": "Shop"}, "item": items,
                  "variable": pairs(base=server.url, **variables or {}), **parts}
    result = vero("import", "postman", vero.write("shop.json", json.dumps(collection).encode()))
    assert result.status == 0
    assert vero("check", vero.write("plan.yaml", result.stdout.encode())).status == 0
    assert re.search(rf"\b{len(todos(result))} TODO", result.stderr)
    return result


def todos(result):
    return todos_in(result.stdout)
