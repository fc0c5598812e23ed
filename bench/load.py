"""What a tool is asked to send and assert, in terms that vero, k6 and the floor all take."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from documents import QTY
from server import HOSTS, Server


@dataclass(frozen=True)
class Load:
    count: int
    jobs: int = 16
    path: str = "/small"
    items: int = 0  # in the body's list, each of which is asserted on; 0 for a small body
    tls: bool = False
    hosts: int = 1
    headers: Mapping[str, str] = field(default_factory=dict)

    def origins(self, server: Server) -> list[str]:
        return [server.origin(self.tls, host) for host in HOSTS[:self.hosts]]

    def assertions(self, response: str = "") -> list[str]:
        """vero's, on a response whose names start so."""
        body = f"{response}body"
        on_body = ([f"{body}.items count {self.items}", f"{body}.items all (it.qty == {QTY})"]
                   if self.items else [f"{body}.qty == {QTY}"])
        return [f"{response}status == 200", *on_body]

    def selection(self) -> dict[str, object]:
        """k6's assertion on the body."""
        if self.items:
            return {"selector": f"items.#(qty=={QTY})#.qty|#", "expected": self.items}
        return {"selector": "qty", "expected": QTY}
