"""The response bodies. Each is made from its last `qty`, which is QTY in a right response."""

import gzip
import json
from collections.abc import Callable
from functools import partial

QTY = 2
ITEMS = 42_000  # 5 MB
PAGE_ITEMS = 180  # 20 KB
LARGEST_ITEMS = 69_500  # just under the 8 MiB that vero reads


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def item(number: int, qty: int) -> dict[str, object]:
    return {"id": number, "sku": f"SKU-{number:06}", "name": f"Product no. {number}",
            "price": number % 9000 / 100, "qty": qty, "tags": ["new", "sale"],
            "active": number % 3 > 0}


def small(qty: int) -> str:
    return compact(item(17, qty))


def listing(count: int, make: Callable[[int, int], object], last_qty: int) -> bytes:
    items = [make(number, QTY if number < count - 1 else last_qty) for number in range(count)]
    return compact({"items": items}).encode()


def deep_item(number: int, qty: int) -> object:
    nested: object = number
    for _ in range(100):
        nested = {"child": [nested]}
    return {"tree": nested, "qty": qty}


def escaped_item(number: int, qty: int) -> object:
    return {"text": f'Line {number} of "a log":\tC:\\temp\\café — done\n' * 800, "qty": qty}


DEEP_ITEMS = 4000
ESCAPED_ITEMS = 100

BY_PATH: dict[str, Callable[[int], bytes]] = {
    "/page": partial(listing, PAGE_ITEMS, item),
    "/items": partial(listing, ITEMS, item),
    "/chunked/items": partial(listing, ITEMS, item),
    "/largest": partial(listing, LARGEST_ITEMS, item),
    "/deep": partial(listing, DEEP_ITEMS, deep_item),
    "/escapes": partial(listing, ESCAPED_ITEMS, escaped_item),
    "/gzip/items": lambda qty: gzip.compress(listing(ITEMS, item, qty)),
}
