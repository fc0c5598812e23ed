"""What an OpenAPI contract costs to load and to check. Seconds are as a Budget wants them."""

import json
from collections.abc import Sequence
from pathlib import Path

import plans
from budget import Budget
from documents import QTY
from lab import Lab
from load import Load
from process import Command, medians

OPERATIONS = 3700  # 10 MB as indented JSON
YAML_OPERATIONS = 5600  # 10 MB
WORDS = "What the field holds, as the reference of an API would put it."
ITEM = {"type": "object", "required": ["id", "sku", "qty"], "additionalProperties": False,
        "properties": {"id": {"type": "integer", "format": "int64"},
                       "sku": {"type": "string", "pattern": "^SKU-[0-9]{6}$"},
                       "name": {"type": "string"}, "price": {"type": "number", "minimum": 0},
                       "qty": {"enum": [QTY]}, "active": {"type": "boolean"},
                       "tags": {"type": "array", "items": {"type": "string"}}}}


def reference(kind: str, name: str) -> object:
    return {"$ref": f"#/components/{kind}/{name}"}


def answer(schema: str) -> object:
    return {"description": WORDS,
            "content": {"application/json": {"schema": reference("schemas", schema)}}}


def operation(number: int) -> object:
    return {"operationId": f"get{number}", "summary": WORDS,
            "parameters": [{"name": "id", "in": "path", "required": True,
                            "schema": {"type": "string"}}],
            "responses": {"200": answer(f"Thing{number}"), "404": reference("responses", "Error"),
                          "default": reference("responses", "Error")}}


def thing(number: int) -> object:
    field: object = {"type": "string", "maxLength": 80, "description": WORDS}
    fields = {f"field{index}": field for index in range(8)}
    return {"type": "object", "required": ["field0"],
            "properties": {**fields, "parent": reference("schemas", f"Thing{number // 2}")}}


def document(operations: int) -> object:
    paths: dict[str, object] = {
        f"/area{number % 50}/things{number}/{{id}}": {"get": operation(number)}
        for number in range(operations - 1)}
    schemas = {f"Thing{number}": thing(number) for number in range(operations - 1)}
    paths["/{size}"] = {"get": {"responses": {"200": answer("Item")}}}
    schemas["Item"] = ITEM
    return {"openapi": "3.0.3", "paths": paths,
            "components": {"schemas": schemas, "responses": {"Error": answer("Item")}}}


def block_yaml(value: object, indent: str = "") -> str:
    if not isinstance(value, dict):
        return f" {json.dumps(value)}"
    return "".join(f"\n{indent}{key}:{block_yaml(part, indent + '  ')}"
                   for key, part in value.items())


def write(lab: Lab, operations: int, kind: str = "json") -> Path:
    path, content = lab.folder / f"api-{operations}.{kind}", document(operations)
    path.write_text(json.dumps(content, indent=2) if kind == "json" else block_yaml(content))
    return path


def held_to(contract: Path, command: Command) -> Command:
    return Command([*command.words, "--openapi", contract])


def prove_checking(lab: Lab, contract: Path) -> None:
    """Only the contract can fail this plan."""
    task = plans.task("t0", plans.url("/small"), ["status == 200"])
    held_to(contract, lab.vero([task], Load(1), lab.wrong_value)).cost(fails=True)


def loading(lab: Lab, operations: int, kind: str = "json") -> Sequence[float]:
    """A run of one request. The baseline parses the file only to take one small schema from it."""
    contract, load = write(lab, operations, kind), Load(1)
    prove_checking(lab, contract)
    parsing = plans.task("t0", plans.url(load.path),
                         [f'body matches schema "{contract}#/components/schemas/Item"'])
    held = held_to(contract, lab.vero(plans.independent(load), load, lab.server))
    baseline = lab.vero([parsing], load, lab.server)
    return medians(lab.runs, lambda: lab.counted(held, 1).wall,
                   lambda: lab.counted(baseline, 1).wall)


def loading_yaml(lab: Lab, operations: int) -> Sequence[float]:
    return loading(lab, operations, "yaml")


def checking(lab: Lab, count: int, shape: plans.Shape = plans.repeat,
             operations: int = OPERATIONS) -> Sequence[float]:
    contract, load = write(lab, operations), Load(count)
    prove_checking(lab, contract)
    free = lab.vero(shape(load), load, lab.server)
    return medians(lab.runs, lambda: lab.counted(held_to(contract, free), count).wall,
                   lambda: lab.counted(free, count).wall)


def checking_tasks(lab: Lab, count: int) -> Sequence[float]:
    return checking(lab, count, plans.independent, 20)


ROWS = [
    Budget("openapi-json", "Loading 10 MB of OpenAPI in JSON, {count} operations", loading,
           OPERATIONS, "within 2× of parsing it", ratio=2, scales=False),
    Budget("openapi-yaml", "Loading 10 MB of OpenAPI in YAML, {count} operations", loading_yaml,
           YAML_OPERATIONS, "within 2× of parsing it", ratio=2, scales=False),
    Budget("openapi-repeat", f"A repeat of {{count}} under a contract of {OPERATIONS:,} operations",
           checking, 100_000, "within 20% of a run without it, loading included", ratio=1.2),
    Budget("openapi-tasks", "{count} tasks under a contract of 20 operations", checking_tasks,
           10_000, "within 20% of a run without it", ratio=1.2),
]
