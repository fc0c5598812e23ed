"""A row in which vero and k6 make the same unary gRPC calls over TLS, to etcd."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import peers
from lab import K6_THRESHOLD_CROSSED, Lab
from process import SOURCES, VERO, Command, Invalid
from server import HOSTS, UNPACKED
from websocket_paths import against_k6

JOBS = 16
PROTOS = SOURCES.parent / "tests/behaviour/protos"


@contextmanager
def etcd(lab: Lab) -> Iterator[str]:
    program = shutil.which("etcd", path=f"{UNPACKED}/usr/bin:{os.environ['PATH']}")
    if not program:
        raise Invalid("etcd is missing: run scripts/install-packages bench")
    with socket.create_server((HOSTS[0], 0)) as one, socket.create_server((HOSTS[0], 0)) as two:
        address, peer = (f"{HOSTS[0]}:{it.getsockname()[1]}" for it in (one, two))
    identity = lab.server.identity
    command = Command([program, "--data-dir", lab.folder / "etcd",
                       "--cert-file", identity.certificate, "--key-file", identity.key,
                       "--listen-client-urls", f"https://{address}",
                       "--advertise-client-urls", f"https://{address}",
                       "--listen-peer-urls", f"http://{peer}"])
    with subprocess.Popen(command.arguments, stderr=subprocess.DEVNULL) as server:
        try:
            wait = "      - waitFor: {{ {call}, until: ['code == \"OK\"'], interval: 50ms }}\n"
            vero(lab, address, "ready", wait).output()
            yield address
        finally:
            server.kill()


def vero(lab: Lab, address: str, name: str, step: str, tasks: int = 1) -> Command:
    """`{call}` in the step stands for the call."""
    call = (f"grpc: {{ url: 'https://{address}', method: etcdserverpb.KV/Range, "
            f"proto: '{PROTOS}/etcd.proto', json: {{ key: aw== }} }}")
    plan = lab.folder / f"grpc-{name}.yaml"
    plan.write_text("tasks:\n" + "".join(f"  - name: t{number}\n    steps:\n"
                                         + step.format(call=call) for number in range(tasks)))
    return Command([VERO, "run", plan, "--jobs", JOBS,
                    "--ca-cert", lab.server.identity.certificate])


def commands(lab: Lab, address: str, each: int, found: int = 0) -> list[Command]:
    """Each expects a key that is not there to be found so many times."""
    step = (f"      - {{call}}\n        repeat: {{{{ count: {each} }}}}\n"
            f"        assert: [responses all (it.body.count == {found})]\n")
    load = {"address": address, "folder": str(PROTOS), "jobs": JOBS, "count": each * JOBS,
            "found": found}
    return [vero(lab, address, str(found), step, JOBS),
            Command([peers.k6(), "run", "--quiet", "--no-usage-report", "--address", "",
                     SOURCES / "k6" / "grpc.js"],
                    {"LOAD": json.dumps(load),
                     "SSL_CERT_FILE": str(lab.server.identity.certificate)}, K6_THRESHOLD_CROSSED)]


@dataclass(frozen=True)
class UnaryCalls:
    """Its cells are those of a Race, with no floor."""

    name: str
    count: int

    def measure(self, lab: Lab) -> list[str]:
        each = max(1, lab.scaled(self.count) // JOBS)
        with etcd(lab) as address:
            for command in commands(lab, address, 1, found=1):
                command.cost(fails=True)
            return against_k6(lab, f"gRPC: {each * JOBS:,} unary calls over TLS",
                              commands(lab, address, each))
