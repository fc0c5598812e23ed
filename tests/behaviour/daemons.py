"""Servers that are programs of their own: httpbin, vero-fixture and nginx.

The `httpbin` and `fixture` fixtures last for the session, and have `url` and `port`. The `nginx`
fixture starts one nginx for each call, from the inside of a server block:

    site = nginx('''
        listen $address ssl http2;
        ssl_certificate $pem;
        ssl_certificate_key $pem;
        location / { return 200 "hello"; }
        ''', pem=certificates.server.both)
    vero.run(PLAN, "--ca-cert", certificates.ca.cert, url=site.url)
    assert [entry["request"] for entry in site.access_log()] == ["GET / HTTP/2.0"]
"""

import json
import os
import re
import shutil
import socket
import string
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 20
UNPACKED = Path(__file__).parents[2] / "build-servers"  # by scripts/install-packages

HTTPBIN = """
import logging, httpbin, werkzeug.serving
logging.disable(logging.INFO)
server = werkzeug.serving.make_server("127.0.0.1", 0, httpbin.app, threaded=True)
print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
"""

# One process, so that nginx keeps the user who started it and can read the test's files.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1000; }
http {
    log_format entry escape=json '{"request":"$request","status":$status,"connection":$connection}';
    access_log access.log entry;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    server { %s }
}
"""


def reserve_port():
    """A socket bound to a free port. Until a server listens there, connections are refused."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation


class Daemon:
    """A server that says where it listens in its first line."""

    def __init__(self, *command):
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        line = self.process.stdout.readline()
        ready = re.fullmatch(r"listening on (http://127\.0\.0\.1:(\d+))\n", line)
        if not ready:
            self.close()
            raise RuntimeError(f"{command[0]} did not start: {line!r}")
        self.url, self.port = ready[1], int(ready[2])

    def close(self):
        with self.process:
            self.process.terminate()


def start_httpbin():
    return Daemon(sys.executable, "-c", HTTPBIN)


class Nginx:
    """`$address` in the server block is a free loopback address; other values are passed in."""

    def __init__(self, folder, server_block, **values):
        self.folder = folder
        with reserve_port() as reservation:
            self.port = reservation.getsockname()[1]
            self.address = f"127.0.0.1:{self.port}"
            inside = string.Template(server_block).safe_substitute(values, address=self.address)
            (folder / "nginx.conf").write_text(NGINX % inside)
            self._start()
        scheme = "https" if re.search(r"listen [^;]*\bssl\b", inside) else "http"
        self.url = f"{scheme}://{self.address}"

    def _start(self):
        program = shutil.which("nginx", path=f"{UNPACKED}/usr/sbin:{os.environ['PATH']}:/usr/sbin")
        assert program, "nginx is missing: run scripts/install-packages test"
        self.process = subprocess.Popen(
            [program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        deadline = time.monotonic() + PATIENCE
        # nginx writes this file once it listens.
        while not (self.folder / "nginx.pid").exists():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.close()
                raise RuntimeError("nginx did not start")
            time.sleep(0.005)

    def access_log(self):
        """Stops nginx, so that the log is whole, and returns a dict for each request it served,
        with `request`, `status` and `connection`."""
        self.close()
        return [json.loads(line) for line in (self.folder / "access.log").read_text().splitlines()]

    def close(self):
        self.process.terminate()
        self.process.wait()
