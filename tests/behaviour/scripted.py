r"""An HTTP/1.1 server on loopback that does what a test says, and records what it was sent.

    def test_a_503_is_retried(vero, server):
        server.reply = in_turn(Response(503), Response(json={"id": 7}))
        vero.run(PLAN, url=server.url)
        assert server.targets == ["/orders", "/orders"]
        assert server.requests[0].raw == b"GET /orders HTTP/1.1\r\nHost: …"

A reply is one of:

    Response(404, "no", {"X-Id": "1"})   a well-formed response
    b"HTTP/1.1 200 OK\r\n…"              these bytes
    Pause(0.1)                           nothing, for so many seconds
    STALL                                nothing more, until the client hangs up
    CLOSE, RESET                         the end of the connection, by FIN or by RST
    [head, Pause(0.1), body, CLOSE]      a list or generator of replies, one after another
    {"/a": reply, "/b": reply}           the reply for the request's path, or else a 404
    lambda request: reply                a handler, called on the connection's own thread
    in_turn(…), drip(…), together(…)     see below

The connection is kept alive unless the reply ends it. The `server` fixture is a Server; the
`serve` fixture takes Server's arguments and starts more.
"""

import contextlib
import http
import json as jsonlib
import socket
import struct
import threading
import time
from dataclasses import dataclass

PATIENCE = 20
STALL, CLOSE, RESET = "stall", "close", "reset"


@dataclass
class Pause:
    seconds: float


class Response:
    """`headers` is a dict or a list of pairs. Content-Length is added, and with `json` so is
    Content-Type. `bytes(response)` is what goes on the wire."""

    def __init__(self, status=200, body=b"", headers=(), json=None):
        self.status = status
        self.headers = list(headers.items() if isinstance(headers, dict) else headers)
        if json is not None:
            body = jsonlib.dumps(json, separators=(",", ":"))
            self.headers.append(("Content-Type", "application/json"))
        self.body = body.encode() if isinstance(body, str) else body

    def head(self):
        phrase = next((known.phrase for known in http.HTTPStatus if known == self.status), "")
        fields = [*self.headers, ("Content-Length", len(self.body))]
        lines = "".join(f"{name}: {value}\r\n" for name, value in fields)
        return f"HTTP/1.1 {self.status} {phrase}\r\n{lines}\r\n".encode()

    def __bytes__(self):
        return self.head() + self.body


class Request:
    """`connection` counts from 0 in the order accepted; `arrived` is a time.monotonic()."""

    def __init__(self, head, connection, peer):
        self.head = head
        self.body = b""
        self.connection = connection
        self.socket = peer
        self.arrived = time.monotonic()
        first, *lines = head.decode(errors="surrogateescape").split("\r\n")[:-2]
        self.method, self.target, _ = first.split(" ")
        self.path = self.target.partition("?")[0]
        self.headers = [(name, value.strip()) for name, _, value in
                        (line.partition(":") for line in lines)]

    @property
    def raw(self):
        return self.head + self.body

    def header(self, name):
        """The values of a header joined by commas, or None."""
        values = [value for key, value in self.headers if key.lower() == name.lower()]
        return ", ".join(values) if values else None


def in_turn(*replies):
    """Each reply for one request, and the last for all that follow."""
    remaining = iter(replies)
    return lambda request: next(remaining, replies[-1])


def drip(data, interval, size=1):
    """Sends the bytes `size` at a time, with a pause before each piece."""
    data = bytes(data)
    return [part for at in range(0, len(data), size)
            for part in (Pause(interval), data[at:at + size])]


def together(count, reply=Response()):
    """Holds requests back until `count` of them are in flight, each time."""
    barrier = threading.Barrier(count, timeout=PATIENCE)

    def handler(request):
        barrier.wait()
        return reply
    return handler


class Server:
    """`tls` is an ssl.SSLContext, such as `certificates.server.context()`. `on_accept` is a reply
    that is played before the handshake and before anything is read.

    `requests` lists what arrived, `connections` counts those accepted, and `peak` is the most
    requests that were waiting for their first byte at one time."""

    def __init__(self, reply=Response(), tls=None, on_accept=(), host="127.0.0.1"):
        self.reply = reply
        self.requests = []
        self.connections = 0
        self.peak = 0
        self._tls = tls
        self._on_accept = on_accept
        self._unanswered = set()
        self._peers = set()
        self._faults = []
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._listener = socket.create_server((host, 0), backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.address = f"{host}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        threading.Thread(target=self._accept, daemon=True).start()

    @property
    def targets(self):
        return [request.target for request in self.requests]

    @property
    def open_connections(self):
        return len(self._peers)

    def wait_for(self, count):
        """Returns once `count` requests have arrived."""
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.requests) >= count, PATIENCE), \
                f"{len(self.requests)} of {count} requests arrived"

    def close(self):
        """Stops the server, and raises what a handler raised."""
        self._stopped.set()
        for peer in [self._listener, *self._peers]:
            with contextlib.suppress(OSError):
                socket.socket.shutdown(peer, socket.SHUT_RDWR)
        if self._faults:
            raise self._faults[0]

    def _accept(self):
        with self._listener, contextlib.suppress(OSError):
            while True:
                peer, _ = self._listener.accept()
                self.connections += 1
                threading.Thread(target=self._serve, args=(peer, self.connections - 1),
                                 daemon=True).start()

    def _serve(self, peer, connection):
        try:
            peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._play(self._on_accept, None, peer):
                if self._tls:
                    peer = self._tls.wrap_socket(peer, server_side=True)
                self._peers.add(peer)
                self._converse(peer, connection)
        except OSError:
            pass  # A client may hang up at any time.
        except Exception as fault:
            self._faults.append(fault)
        finally:
            self._peers.discard(peer)
            peer.close()

    def _converse(self, peer, connection):
        with peer.makefile("rb") as reader:
            while request := self._read(reader, connection, peer):
                with self._changed:
                    self.requests.append(request)
                    self._unanswered.add(request)
                    self.peak = max(self.peak, len(self._unanswered))
                    self._changed.notify_all()
                try:
                    if not self._play(self.reply, request, peer):
                        return
                finally:
                    self._unanswered.discard(request)

    @staticmethod
    def _read(reader, connection, peer):
        head = b""
        while not head.endswith(b"\r\n\r\n"):
            if not (line := reader.readline()):
                return None
            head += line
        request = Request(head, connection, peer)
        request.body = reader.read(int(request.header("Content-Length") or 0))
        return request

    def _play(self, reply, request, peer):
        """Returns whether the connection stays open."""
        if callable(reply):
            return self._play(reply(request), request, peer)
        if isinstance(reply, dict):
            return self._play(reply.get(request.path, Response(404)), request, peer)
        if isinstance(reply, Pause):
            return not self._stopped.wait(reply.seconds)
        if isinstance(reply, str):
            self._end(reply, request, peer)
            return False
        if isinstance(reply, (Response, bytes)):
            # Before sending, or the client's next request could be counted with this one.
            self._unanswered.discard(request)
            is_head = isinstance(reply, Response) and request and request.method == "HEAD"
            peer.sendall(reply.head() if is_head else bytes(reply))
            return True
        return all(self._play(part, request, peer) for part in reply)

    def _end(self, how, request, peer):
        assert how in (STALL, CLOSE, RESET), f"{how!r} is not a reply"
        if how == RESET:
            peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        elif how == STALL and request:
            while peer.recv(65536):
                pass
        elif how == STALL:
            self._stopped.wait()
