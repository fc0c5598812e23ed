"""Real PostgreSQL and MariaDB servers on loopback, and a relay that can stall or drop a connection.

A server's `url` logs in with PASSWORD, to a database in which that user may do anything.
"""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from urllib.parse import quote

from daemons import PATIENCE, UNPACKED, reserve_port

PASSWORD = "s3cret/of@the-db"


def find(pattern):
    for root in UNPACKED, Path("/"):
        if found := sorted(root.glob(pattern)):
            return found[-1]
    raise AssertionError(f"{pattern} is missing: run scripts/install-packages test")


class DatabaseServer:
    scheme = ""
    stop_signal = signal.SIGKILL

    def __init__(self, *options):
        self.folder = Path(tempfile.mkdtemp(prefix="vero-database-"))
        self.process = None
        try:
            with reserve_port() as reservation:
                self.port = reservation.getsockname()[1]
                self.start(*options)
        except BaseException:
            self.close()
            raise
        self.url = self.url_at(self.port)

    def url_at(self, port):
        return f"{self.scheme}://tester:{quote(PASSWORD, safe='')}@127.0.0.1:{port}/shop"

    def launch(self, command, ready, **options):
        log = self.folder / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output,
                                            stdin=subprocess.DEVNULL, cwd=self.folder, **options)
        deadline = time.monotonic() + 3 * PATIENCE
        while ready not in log.read_text():
            assert self.process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.01)

    def close(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()
        shutil.rmtree(self.folder)


class Postgres(DatabaseServer):
    scheme = "postgres"
    stop_signal = signal.SIGQUIT

    def start(self):
        programs = find("usr/lib/postgresql/*/bin/initdb").parent
        user = {"env": {"LC_ALL": "C"}}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root, and `nobody` may be unable to enter the checkout.
            nobody = pwd.getpwnam("nobody")
            user |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            if programs.is_relative_to(UNPACKED):
                for part in "usr/lib/postgresql", "usr/share/postgresql":
                    shutil.copytree(UNPACKED / part, self.folder / part, symlinks=True)
                programs = self.folder / programs.relative_to(UNPACKED)
        data = self.folder / "data"
        subprocess.run([programs / "initdb", "--no-sync", "--encoding=UTF8", "--username=admin",
                        "--auth=scram-sha-256", "--pwfile", self.write_password(), data],
                       cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **user)
        subprocess.run([programs / "postgres", "--single", "-F", "-D", data,
                        "-c", "log_checkpoints=off", "postgres"],
                       input=f"create user tester password '{PASSWORD}'\n"
                             "create database shop owner tester\n",
                       text=True, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **user)
        self.launch([programs / "postgres", "-F", "-D", data, "-h", "127.0.0.1", "-p", self.port,
                     "-k", "", "-c", "jit=off", "-c", "timezone=Asia/Kolkata",
                     "-c", "datestyle=German"], "ready to accept connections", **user)

    def write_password(self):
        path = self.folder / "password"
        path.write_text(os.urandom(16).hex())
        path.chmod(0o644)
        return path


class Mariadb(DatabaseServer):
    scheme = "mysql"

    def start(self, identity):
        program = find("usr/sbin/mariadbd")
        base = program.parents[1]
        share = next(base.glob("share/m*/english/errmsg.sys")).parents[1]
        data = self.folder / "data"
        data.mkdir()
        command = [program, "--no-defaults", f"--basedir={base}", f"--datadir={data}",
                   f"--lc-messages-dir={share}", f"--tmpdir={self.folder}",
                   "--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M",
                   "--innodb-flush-log-at-trx-commit=0", "--innodb-use-native-aio=0",
                   *(["--user=root"] if os.geteuid() == 0 else [])]
        tables = next(share.glob("m*_system_tables.sql")).read_text()
        subprocess.run([*command, "--bootstrap"], text=True, check=True, capture_output=True,
                       input=f"create database mysql;\nuse mysql;\n{tables}")
        setup = self.folder / "setup.sql"
        setup.write_text("create database shop character set utf8mb4;\n"
                         f"grant all on shop.* to tester@'%' identified by '{PASSWORD}';\n")
        self.launch([*command, "--bind-address=127.0.0.1", f"--port={self.port}",
                     f"--socket={self.folder}/socket", f"--init-file={setup}",
                     "--skip-name-resolve", "--default-time-zone=+05:30",
                     f"--ssl-cert={identity.cert}", f"--ssl-key={identity.key}"],
                    "ready for connections")


class Relay:
    """Passes bytes on to a port, until a client sends `stall_here` or `drop_here`."""

    def __init__(self, port):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.port = self._listener.getsockname()[1]
        self.drops = 0
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def _accept(self, port):
        with contextlib.suppress(OSError):
            while True:
                pair = [self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
                self._sockets += pair
                for ends in pair, pair[::-1]:
                    threading.Thread(target=self._copy, args=ends, daemon=True).start()

    def _copy(self, source, sink):
        with contextlib.suppress(OSError):
            while (data := source.recv(65536)) and b"drop_here" not in data:
                if b"stall_here" in data:
                    return
                sink.sendall(data)
            self.drops += bool(data)
        self._hang_up(source, sink)

    @staticmethod
    def _hang_up(*sockets):
        for each in sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._hang_up(*self._sockets)
        for each in self._sockets:
            each.close()
