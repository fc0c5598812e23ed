"""An HTTP/2 server on loopback, over TLS, that does what a test says with each stream.

    def handler(stream):
        stream.refuse() if stream.number == 0 else stream.respond()

    with closing(H2Server(certificates.server, handler)) as server:
        vero.run(PLAN, "--ca-cert", certificates.ca.cert, url=server.url)
        assert [stream.connection for stream in server.streams] == [0, 0]

The handler is called on the connection's thread, once the request is whole. A server that is
`hasty` calls it at the request's headers, and leaves the window for the body to run out.
"""

import contextlib
import socket

import h2.config
import h2.connection
import h2.events
import h2.exceptions
from h2.errors import ErrorCodes
from hyperframe.frame import Frame, GoAwayFrame, RstStreamFrame

from scripted import Server

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
FRAME_HEAD = 9


class Stream:
    """`number` counts from 0 over the whole server, and so does `connection`."""

    def __init__(self, session, event):
        self._session = session
        self.id = event.stream_id
        self.connection = session.connection
        self.headers = event.headers
        self.path = dict(event.headers)[":path"]
        self.body = b""
        self.number = None

    def respond(self, status=200, body=b"", headers=(), end=True):
        self._session.h2.send_headers(self.id, [(":status", str(status)), *headers])
        self._session.unsent[self.id] = (memoryview(body), end)
        self._session.flush()

    def send_fields(self, *fields, end=False):
        """An interim response, or trailers."""
        self._session.h2.send_headers(self.id, fields, end_stream=end)

    def reset(self, code=ErrorCodes.INTERNAL_ERROR):
        self._session.h2.reset_stream(self.id, code)

    def refuse(self):
        self.reset(ErrorCodes.REFUSED_STREAM)

    def go_away(self, processed, code=ErrorCodes.NO_ERROR):
        """Sends a GOAWAY whose last stream is this one, or else the one before it."""
        last = self.id if processed else max(self.id - 2, 0)
        self._session.flush()
        self._session.peer.sendall(GoAwayFrame(last_stream_id=last, error_code=code).serialize())

    def resets_so_far(self):
        """The streams of its connection that the client has reset, even once they were closed."""
        resets, rest = [], self._session.received[len(PREFACE):]
        while len(rest) >= FRAME_HEAD:
            frame, length = Frame.parse_frame_header(memoryview(rest[:FRAME_HEAD]))
            if isinstance(frame, RstStreamFrame):
                resets.append(frame.stream_id)
            del rest[:FRAME_HEAD + length]
        return resets

    def hang_up(self):
        self._session.flush()
        socket.socket.shutdown(self._session.peer, socket.SHUT_WR)


class Session:
    def __init__(self, peer, connection):
        self.peer = peer
        self.connection = connection
        self.unsent = {}
        self.received = bytearray()
        self._arriving = {}
        self.h2 = h2.connection.H2Connection(
            h2.config.H2Configuration(client_side=False, header_encoding="utf-8"))
        self.h2.initiate_connection()

    def requests(self, hasty):
        while data := self.peer.recv(65536):
            self.received += data
            for event in self.h2.receive_data(data):
                if isinstance(event, h2.events.RequestReceived):
                    self._arriving[event.stream_id] = Stream(self, event)
                    if hasty:
                        yield self._arriving.pop(event.stream_id)
                elif hasty:
                    continue
                elif isinstance(event, h2.events.DataReceived):
                    self._arriving[event.stream_id].body += event.data
                    self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif isinstance(event, h2.events.StreamEnded):
                    yield self._arriving.pop(event.stream_id)
                elif isinstance(event, h2.events.StreamReset):
                    self.unsent.pop(event.stream_id, None)
            self.flush()

    def flush(self):
        """Sends as much of each body as the client's windows allow."""
        for stream, (body, end) in list(self.unsent.items()):
            while size := min(len(body), self.h2.local_flow_control_window(stream),
                              self.h2.max_outbound_frame_size):
                self.h2.send_data(stream, bytes(body[:size]))
                body = body[size:]
            self.unsent[stream] = (body, end)
            if not body:
                del self.unsent[stream]
                if end:
                    self.h2.end_stream(stream)
        self.peer.sendall(self.h2.data_to_send())


class H2Server(Server):
    def __init__(self, identity, handler=Stream.respond, hasty=False):
        self._hasty = hasty
        self.streams = []
        context = identity.context()
        context.set_alpn_protocols(["h2"])
        super().__init__(handler, tls=context)

    def _converse(self, peer, connection):
        # The library raises this at whatever follows the client's GOAWAY.
        with contextlib.suppress(h2.exceptions.ProtocolError):
            for stream in Session(peer, connection).requests(self._hasty):
                with self._changed:
                    stream.number = len(self.streams)
                    self.streams.append(stream)
                self.reply(stream)
