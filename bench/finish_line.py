"""A socket that a plan's last task calls: it tells when a run ended, also where the process stays,
and receives a value that the run worked out."""

import socket
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote

import plans
from process import Invalid

PATIENCE = 300


@dataclass(frozen=True)
class Crossing:
    time: float  # of time.perf_counter
    value: str


class FinishLine:
    def __init__(self, listener: socket.socket, thread: ThreadPoolExecutor) -> None:
        self._listener = listener
        self._thread = thread

    def task(self, after: Iterable[int], value: str = "") -> str:
        host, port = self._listener.getsockname()
        return plans.task("finish", f"http://{host}:{port}/{value}", ["status == 204"],
                          keys=[plans.needs(after)])

    def expect(self) -> Future[Crossing]:
        return self._thread.submit(self._answer)

    def _answer(self) -> Crossing:
        try:
            connection, _ = self._listener.accept()
        except TimeoutError:
            raise Invalid("the run did not reach its last task") from None
        arrived = time.perf_counter()
        with connection:
            _method, target, _rest = connection.recv(4096).decode().split(" ", 2)
            connection.sendall(b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n")
        return Crossing(arrived, unquote(target[1:]))


@contextmanager
def finish_line() -> Iterator[FinishLine]:
    with ThreadPoolExecutor(1) as thread, socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        try:
            yield FinishLine(listener, thread)
        finally:
            listener.shutdown(socket.SHUT_RDWR)  # ends an accept that still waits
