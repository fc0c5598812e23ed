"""Builds OpenAPI documents as dicts."""

ORDER = {"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}}}


def answer(schema=ORDER, media="application/json", **keys):
    return {"description": "", "content": {media: {"schema": schema}}, **keys}


def get(responses=None, **keys):
    return {"get": {"responses": responses or {"200": answer()}, **keys}}


def api(paths=None, version="3.0.3", **keys):
    return {"openapi": version, "paths": paths or {"/orders/{id}": get()}, **keys}
