"""Snapshots that a released vero wrote of these responses. The files never change."""

import shutil
from pathlib import Path

import pytest

from scripted import Response

RECORDED = Path(__file__).with_name("recorded") / "snapshots"
KINDS = ["json", "text", "bytes", "empty"]


def replies(run_id, total):
    order = {"id": len(run_id), "by": f"ada-{run_id}", "token": f"{run_id[::-1]}-0123456789",
             "note": "«as is»", "items": [{"etag": run_id, "sku": "tea"}], "total": total}
    return {"json": Response(json=order),
            "text": Response(body=f"order of {run_id}\r\ntotal {total}\n"),
            "bytes": Response(body=b"\x00\xff" * total),
            "empty": Response(202 + total)}


def run(vero, server, kinds, run_id, total, *flags):
    server.reply = lambda request: replies(run_id, total)[request.target[1:]]
    tasks = [{"name": kind, "steps": [{
        "http": {"url": f"{server.url}/{kind}"},
        "snapshot": {"ignore": ["id", "items[*].etag"]} if kind == "json" else True}]}
        for kind in kinds]
    return vero.run({"tasks": tasks}, "--run-id", run_id, *flags)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("total, status", [(2, 0), (1, 1)])
def test_they_match_the_same_response_of_another_run_and_no_other(vero, server, kind, total,
                                                                  status):
    shutil.copytree(RECORDED, vero.folder / "snapshots/plan")
    assert run(vero, server, [kind], "another-run-id", total).status == status
