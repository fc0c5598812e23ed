"""gRPC servers on loopback: etcd, and protos/lab.proto on grpcio.

    with closing(Lab()) as lab:
        vero.run(PLAN, url=lab.url)
        assert lab.calls == ["ServerReflectionInfo", "ServerReflectionInfo", "Do"]

As a program, this file is a Lab for a Daemon, which an order can then end.
"""

import functools
import os
import shutil
import subprocess
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from daemons import UNPACKED, reserve_port
from runner import until

PROTOS = Path(__file__).with_name("protos")
CODES = {code.value[0]: code for code in grpc.StatusCode}
POOL = descriptor_pool.DescriptorPool()


@functools.cache
def descriptor_set():
    data = subprocess.check_output(["protoc", "--include_imports", "-o/dev/stdout", "lab.proto"],
                                   cwd=PROTOS)
    files = descriptor_pb2.FileDescriptorSet.FromString(data)
    for file in files.file:
        POOL.Add(file)
    return files


@functools.cache
def message_class(name):
    descriptor_set()
    descriptor = POOL.FindMessageTypeByName(name)
    if hasattr(message_factory, "GetMessageClass"):
        return message_factory.GetMessageClass(descriptor)
    return message_factory.MessageFactory(POOL).GetPrototype(descriptor)


def field(number, data):
    """A field of bytes on the wire."""
    size, length = len(data), b""
    while size > 127:
        size, length = size >> 7, length + bytes([size & 127 | 128])
    return bytes([number << 3 | 2]) + length + bytes([size]) + data


class Lab:
    """`calls` has the name of each method that was called, `metadata` what came with the last, and
    `mirrored` the bytes that Mirror got. It answers with the next of `mirror_with`, or with those.
    Its reflection sends one file for each question."""

    def __init__(self, reflection="v1", identity=None, compression=None):
        self.calls, self.mirrored, self.mirror_with, self.metadata = [], [], [], {}
        self._reply = message_class("lab.Reply")
        wire = message_class("lab.Order").FromString, self._reply.SerializeToString
        handlers = [grpc.method_handlers_generic_handler("lab.Lab", {
            "Do": grpc.unary_unary_rpc_method_handler(self._do, *wire),
            "Mirror": grpc.unary_unary_rpc_method_handler(self._mirror),
            "Count": grpc.unary_stream_rpc_method_handler(self._count, *wire),
            "Sum": grpc.stream_unary_rpc_method_handler(self._sum, *wire),
            "Chat": grpc.stream_stream_rpc_method_handler(self._chat, *wire),
        }), grpc.method_handlers_generic_handler(f"grpc.reflection.{reflection}.ServerReflection", {
            "ServerReflectionInfo": grpc.stream_stream_rpc_method_handler(self._reflect),
        })]
        self._server = grpc.server(ThreadPoolExecutor(16), handlers, compression=compression)
        if identity:
            self.port = self._server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials(
                [(identity.key.read_bytes(), identity.cert.read_bytes())]))
        else:
            self.port = self._server.add_insecure_port("127.0.0.1:0")
        self.url = f"{'https' if identity else 'http'}://127.0.0.1:{self.port}"
        self._server.start()

    def close(self):
        self._server.stop(0).wait()

    def _reflect(self, questions, context):
        self.calls.append("ServerReflectionInfo")
        files = {file.name.encode(): file for file in descriptor_set().file}
        files[b"lab.Lab"] = files[b"lab.proto"]
        for question in questions:
            if question[0] >> 3 == 7:
                yield field(6, field(1, field(1, b"lab.Lab")))
            elif question[2:] in files:
                yield field(4, field(1, files[question[2:]].SerializeToString()))
            else:
                yield field(7, b"\x08\x05")

    def _obey(self, order, context):
        self.metadata = dict(context.invocation_metadata())
        if order.exits:
            os._exit(0)
        if order.stalls:
            ended = threading.Event()
            if context.add_callback(ended.set):
                ended.wait()
        if order.code:
            context.abort(CODES[order.code], order.text)
        if order.fails_first and len(self.calls) <= order.fails_first:
            context.abort(grpc.StatusCode.UNAVAILABLE, "not yet")
        return self._reply(text=order.text + "x" * order.padding_size, number=order.number,
                           call_count=len(self.calls), access_token=order.password[::-1])

    def _do(self, order, context):
        self.calls.append("Do")
        if not order.code:
            context.send_initial_metadata([("x-first", "1")])
        context.set_trailing_metadata([("x-last", "2")])
        return self._obey(order, context)

    def _mirror(self, data, context):
        self.mirrored.append(data)
        return self.mirror_with.pop(0) if self.mirror_with else data

    def _count(self, order, context):
        for number in range(order.number):
            yield self._reply(number=number + 1, text="x" * order.padding_size)
        self._obey(order, context)

    def _sum(self, orders, context):
        context.set_trailing_metadata([("x-last", "2")])
        replies = [self._obey(order, context) for order in orders]
        return self._reply(number=sum(reply.number + len(reply.text) for reply in replies))

    def _chat(self, orders, context):
        for order in orders:
            yield self._obey(order, context)


class Etcd:
    def __init__(self, folder):
        program = shutil.which("etcd", path=f"{UNPACKED}/usr/bin:{os.environ['PATH']}")
        assert program, "etcd is missing: run scripts/install-packages test"
        with reserve_port() as clients, reserve_port() as peers:
            self.url, peer = (f"http://127.0.0.1:{it.getsockname()[1]}" for it in (clients, peers))
            self.process = subprocess.Popen(
                [program, "--data-dir", folder / "etcd", "--listen-client-urls", self.url,
                 "--advertise-client-urls", self.url, "--listen-peer-urls", peer,
                 "--initial-advertise-peer-urls", peer, "--initial-cluster", f"default={peer}"])
            try:
                until(self._is_healthy)
            except AssertionError:
                self.close()
                raise

    def _is_healthy(self):
        assert self.process.poll() is None, "etcd did not start"
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{self.url}/health") as response:
                return b"true" in response.read()
        except OSError:
            return False

    def close(self):
        self.process.kill()
        self.process.wait()


if __name__ == "__main__":
    lab = Lab()
    print(f"listening on {lab.url}", flush=True)
    threading.Event().wait()
