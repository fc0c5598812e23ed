"""What every row works with: the servers, a folder, the options, and each tool's command line."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import peers
import plans
from load import Load
from process import PROGRAMS, SOURCES, VERO, Command, Cost
from server import Answers, Server, make_identity

K6_THRESHOLD_CROSSED = 99
VERO_HEADERS = {"Accept-Encoding": "gzip", "User-Agent": "vero"}


@dataclass(frozen=True)
class Lab:
    folder: Path
    runs: int
    scale: float
    server: Server
    second_server: Server  # for traffic that must not queue behind the first one's
    wrong_value: Server
    wrong_status: Server
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def scaled(self, count: int) -> int:
        """A row of one request stays one."""
        return max(2, round(count * self.scale)) if count > 1 else 1

    def plan(self, tasks: Iterable[str], load: Load, server: Server,
             env: Iterable[str] = ()) -> Path:
        server.publish(load.path)
        path = self.folder / f"plan-{next(self._numbers)}.yaml"
        path.write_text(plans.document(tasks, load, load.origins(server), env))
        return path

    def vero(self, tasks: Iterable[str], load: Load, server: Server, env: Iterable[str] = (),
             variables: Mapping[str, str] | None = None) -> Command:
        """Without a terminal, it runs as with --plain."""
        trust = ["--ca-cert", server.identity.certificate] if load.tls else []
        return Command([VERO, "run", self.plan(tasks, load, server, env), "--jobs", load.jobs,
                        *trust], variables or {})

    def counted(self, command: Command, requests: int) -> Cost:
        with self.server.expecting(requests):
            return command.cost()


def urls(load: Load, server: Server) -> list[str]:
    server.publish(load.path)
    return [origin + load.path for origin in load.origins(server)]


def k6(script: str, load: Load, server: Server) -> Command:
    described = {"count": load.count, "jobs": min(load.jobs, load.count),
                 "urls": urls(load, server), "headers": {**VERO_HEADERS, **load.headers},
                 **load.selection()}
    return Command([peers.k6(), "run", "--quiet", "--no-usage-report", "--address", "",
                    SOURCES / "k6" / script],
                   {"LOAD": json.dumps(described),
                    "SSL_CERT_FILE": str(server.identity.certificate)}, K6_THRESHOLD_CROSSED)


def floor(load: Load, server: Server) -> Command:
    headers = {**VERO_HEADERS, "Accept": "", **load.headers}
    trust = ["-c", server.identity.certificate] if load.tls else []
    return Command([PROGRAMS / "curl-floor", "-n", load.count, "-j", load.jobs, *trust,
                    *(f"-H{name}: {value}" for name, value in headers.items()),
                    *urls(load, server)])


@contextmanager
def opened(folder: Path, runs: int, scale: float) -> Iterator[Lab]:
    identity = make_identity(folder)
    with ExitStack() as stack:
        def start(name: str, answers: Answers) -> Server:
            return stack.enter_context(Server(folder / name, identity, answers).running())
        yield Lab(folder, runs, scale, start("right", Answers.RIGHT),
                  start("second", Answers.RIGHT), start("wrong-value", Answers.WRONG_VALUE),
                  start("wrong-status", Answers.WRONG_STATUS))
