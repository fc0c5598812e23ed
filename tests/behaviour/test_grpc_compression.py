"""gRPC messages that the server compresses."""

import gzip
from contextlib import closing

import grpc
import pytest

from grpc_servers import Lab
from scripted_h2 import H2Server
from test_grpc import call, error_of, expect, plan, protos  # noqa: F401

PACKED = gzip.compress(b"\x0a\x02hi")


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_calls_streams_and_reflection_are_decompressed(vero, compression):
    order = {"number": 2, "paddingSize": 100000}
    with closing(Lab(compression=compression)) as lab:
        result = vero.run(plan(
            call(lab, proto=None, json=order) | expect("len(body.text) == 100000"),
            call(lab, "Count", json=order) | {"open": "s"},
            {"receive": {"from": "s", "end": "normal"}}
            | expect("messages map (len(it.body.text)) == [100000, 100000]")))
    assert result.states == {"t": "passed"}


@pytest.mark.parametrize("message, words", [
    (PACKED, None),
    (PACKED[:-4], "message as gzip, deflate or zstd: it ends too soon"),
    (b"\xff\x06\x00\x00sNaPpY", "cannot decompress the server's message"),
    (gzip.compress(bytes(9 << 20)), "a message expands past the limit of 8 MiB; raise maxBody"),
], ids=["whole", "cut", "unknown", "too large"])
def test_a_message_must_expand_whole_and_within_the_limit(vero, certificates, message, words):
    def handler(stream):
        stream.respond(body=b"\x01" + len(message).to_bytes(4, "big") + message,
                       headers=[("content-type", "application/grpc")], end=False)
        stream.send_fields(("grpc-status", "0"), end=True)

    with closing(H2Server(certificates.server, handler)) as server:
        result = vero.run(plan(call(server) | expect('body.text == "hi"')),
                          "--ca-cert", certificates.ca.cert)
    assert words in error_of(result) if words else result.states == {"t": "passed"}
