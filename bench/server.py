"""An nginx on loopback, which answers rightly or in one wrong way, and counts its requests."""

import enum
import http.client
import re
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import documents
from process import SOURCES, Command, Invalid

ECHO_MODULE = "usr/lib/nginx/modules/ngx_http_echo_module.so"
UNPACKED = SOURCES.parent / "build-servers"  # by scripts/install-packages
NGINX_ROOT = UNPACKED if (UNPACKED / ECHO_MODULE).exists() else Path("/")
NGINX = str(NGINX_ROOT / "usr/sbin/nginx")
HOSTS = [f"127.0.0.{number}" for number in range(1, 65)]
MANY_HEADERS = {f"X-Field-{number}": f"value-{number:030}" for number in range(50)}


class Answers(enum.Enum):
    RIGHT = enum.auto()
    WRONG_VALUE = enum.auto()
    WRONG_STATUS = enum.auto()


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path


def make_identity(folder: Path) -> Identity:
    identity = Identity(folder / "certificate.pem", folder / "key.pem")
    Command(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=bench", "-addext", f"subjectAltName=IP:{HOSTS[0]}",
             "-out", identity.certificate, "-keyout", identity.key]).output()
    return identity


class Server:
    def __init__(self, folder: Path, identity: Identity, answers: Answers) -> None:
        self.folder = folder
        self.identity = identity
        self._answers = answers
        self._qty = 0 if answers is Answers.WRONG_VALUE else documents.QTY
        with socket.create_server((HOSTS[0], 0)) as one, socket.create_server((HOSTS[0], 0)) as two:
            self._port, self._tls_port = one.getsockname()[1], two.getsockname()[1]

    def origin(self, tls: bool = False, host: str = HOSTS[0]) -> str:
        return f"https://{host}:{self._tls_port}" if tls else f"http://{host}:{self._port}"

    def publish(self, path: str) -> Path:
        """Writes the document that is served at this path, if there is one."""
        file = self.folder / path.lstrip("/")
        if path in documents.BY_PATH and not file.exists():
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(documents.BY_PATH[path](self._qty))
        return file

    @contextmanager
    def expecting(self, requests: int) -> Iterator[None]:
        before = self._requests()
        yield
        seen = self._requests() - before - 1
        if seen != requests:
            raise Invalid(f"the server saw {seen} requests, not {requests}")

    @contextmanager
    def running(self) -> Iterator["Server"]:
        self.folder.mkdir()
        (self.folder / "nginx.conf").write_text(self._configuration())
        command = [NGINX, "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as nginx:
            try:
                while not (self.folder / "nginx.pid").exists():
                    if nginx.poll() is not None:
                        raise Invalid("nginx did not start")
                    time.sleep(0.01)
                yield self
            finally:
                nginx.terminate()

    def _requests(self) -> int:
        """From a counter that nginx keeps anyway. This request is in it."""
        connection = http.client.HTTPConnection(HOSTS[0], self._port)
        connection.request("GET", "/count", headers={"Connection": "close"})
        _accepted, _handled, requests = connection.getresponse().read().splitlines()[2].split()
        return int(requests)

    def _configuration(self) -> str:
        small = documents.small(self._qty)
        addresses = [f"{host}:{self._port} backlog=4096" for host in HOSTS]
        addresses.append(f"{HOSTS[0]}:{self._tls_port} ssl http2")
        is_wrong = self._answers is Answers.WRONG_STATUS
        values = {
            "listen": "".join(f"listen {address};" for address in addresses),
            "certificate": self.identity.certificate,
            "key": self.identity.key,
            "status": f"return 500 '{small}';" if is_wrong else "",
            "headers": "".join(f"add_header {name} {text};" for name, text in MANY_HEADERS.items()),
            "small": small,
            "echo_module": NGINX_ROOT / ECHO_MODULE,
            "qty": self._qty,
        }
        template = (SOURCES / "nginx.conf").read_text()
        return re.sub(r"@(\w+)@", lambda name: str(values[name[1]]), template)
