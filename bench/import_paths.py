"""What `vero import` costs. Seconds are as a Budget wants them."""

import json
from collections.abc import Sequence

from budget import Budget
from lab import Lab
from process import VERO, Command, Invalid, medians

ENTRIES = 5400  # 50 MB
BROWSER = {":authority": "shop.example.test", ":scheme": "https", "accept": "application/json",
           "accept-encoding": "gzip, deflate, br, zstd", "accept-language": "en-GB,en;q=0.9",
           "authorization": "Bearer " + "t0ken" * 40, "sec-fetch-mode": "cors",
           "cookie": "sid=0123456789abcdef; theme=dark; seen=1; visitor=fedcba9876543210",
           "user-agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/130.0.0.0"}


def pairs(fields: dict[str, str]) -> object:
    return [{"name": name, "value": value} for name, value in fields.items()]


def entry(number: int) -> object:
    """Every other one is a script, and one in ten is a POST."""
    is_script = number % 2 == 1
    path = f"/static/{number}.js" if is_script else f"/api/orders/{number}?page=2"
    items = [{"id": item, "sku": f"SKU-{number}", "name": "A thing"} for item in range(100)]
    headers = BROWSER | {"referer": f"https://shop.example.test/page/{number // 50}"}
    request = {"method": "GET", "url": f"https://shop.example.test{path}",
               "headers": pairs(headers)}
    if number % 10 == 0:
        request |= {"method": "POST", "postData": {
            "mimeType": "application/json", "text": json.dumps(items[:3], separators=(",", ":"))}}
    return {"_resourceType": "script" if is_script else "fetch", "request": request,
            "startedDateTime": "2026-01-01T10:00:00.000Z",
            "response": {"status": 200, "content": {"text": json.dumps(items)},
                         "headers": pairs({f"x-header-{at}": "a value" for at in range(15)})}}


def har(lab: Lab, count: int) -> Sequence[float]:
    """The baseline reads and parses the file, and then refuses it as no Postman collection."""
    path = lab.folder / "session.har"
    path.write_text(json.dumps({"log": {"entries": list(map(entry, range(count)))}}, indent=2))
    importing = Command([VERO, "import", "har", path])
    parsing = Command([VERO, "import", "postman", path], failure=2)
    if importing.output().count("status == 200") != (count + 1) // 2:
        raise Invalid("the plan does not have a task for each request")
    return medians(lab.runs, lambda: importing.cost().wall, lambda: parsing.cost(fails=True).wall)


ROWS = [Budget("import-har", "`vero import har`, {count} entries of 9 KB", har, ENTRIES,
               "within 3× of parsing it", ratio=3)]
