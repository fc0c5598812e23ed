"""A row in which vero and k6 make the same round trips over WebSockets, to vero-fixture."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import peers
from lab import K6_THRESHOLD_CROSSED, Lab
from markdown import figure, times, verdict
from process import SOURCES, VERO, Command, interleave, median_cost
from race import SHARE_OF_K6

SOCKETS = 16
TARGET = 2


@contextmanager
def echo_server() -> Iterator[str]:
    with subprocess.Popen([VERO.with_name("vero-fixture"), "--port", "0"], text=True,
                          stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1].replace("http", "ws") + "/fixtures/chat"
        finally:
            server.terminate()


def commands(lab: Lab, url: str, trips: int, off: int = 0) -> list[Command]:
    """Each expects back the number that it sent, plus `off`."""
    plan = lab.folder / f"websocket-{trips}-{off}.yaml"
    rows = json.dumps([{"socket": number} for number in range(SOCKETS)])
    plan.write_text(
        f"tasks:\n  - name: chat\n    each: {rows}\n    steps:\n"
        f"      - websocket: {{ url: '{url}' }}\n        open: chat\n"
        + "".join(f"      - send: {{ to: chat, json: {{ n: {trip} }} }}\n"
                  f"      - receive: {{ from: chat }}\n        assert: [body.n == {trip + off}]\n"
                  for trip in range(trips)))
    load = {"url": url, "sockets": SOCKETS, "trips": trips, "off": off}
    return [Command([VERO, "run", plan]),
            Command([peers.k6(), "run", "--quiet", "--no-usage-report", "--address", "",
                     SOURCES / "k6" / "websocket.js"], {"LOAD": json.dumps(load)},
                    K6_THRESHOLD_CROSSED)]


def against_k6(lab: Lab, title: str, both: list[Command]) -> list[str]:
    """The cells of a Race that has no floor, from vero's command and then k6's."""
    vero, peer = map(median_cost, interleave(lab.runs, *(command.cost for command in both)))
    lead, cpu = peer.wall / vero.wall, vero.cpu / peer.cpu
    return [title,
            *(f"{figure(cost.wall)}, {figure(cost.cpu)}, {cost.megabytes:.0f}"
              for cost in (vero, peer)),
            "", times(lead), "", f"{cpu:.0%}, {vero.megabytes / peer.megabytes:.0%}",
            f"{TARGET}×, or half its CPU", verdict(lead >= TARGET or cpu <= SHARE_OF_K6)]


@dataclass(frozen=True)
class RoundTrips:
    """Its cells are those of a Race. Debian's libcurl has no WebSocket, so there is no floor."""

    name: str
    count: int

    def measure(self, lab: Lab) -> list[str]:
        trips = max(1, lab.scaled(self.count) // SOCKETS)
        with echo_server() as url:
            for command in commands(lab, url, 2, off=1):
                command.cost(fails=True)
            title = f"WebSocket: {trips * SOCKETS:,} round trips on {SOCKETS} sockets"
            return against_k6(lab, title, commands(lab, url, trips))
