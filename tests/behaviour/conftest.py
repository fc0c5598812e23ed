"""Fixtures of the behaviour tests. Each module that they come from shows their use.

ctest runs every test_*.py against an installed vero. To run some by hand against build/bin/vero,
or the binary that VERO names, use a Python that has the system's packages:

    /usr/bin/python3 -m pytest tests/behaviour/test_retry.py -k deadline
"""

import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from daemons import Daemon, Nginx, reserve_port, start_httpbin
from runner import Vero, with_workers
from scripted import Server
from terminal import UTF8, Terminal


@pytest.fixture(scope="session")
def program():
    """The path of the vero under test."""
    return Path(os.environ.get("VERO", Path(__file__).parents[2] / "build/bin/vero")).resolve()


@pytest.fixture
def vero(program, tmp_path):
    with closing(Vero(program, tmp_path)) as runner:
        yield runner


@pytest.fixture
def terminal(program, tmp_path):
    with ExitStack() as terminals:
        def start(*arguments, shell=False, env=None, **options):
            command = ["sh", "-i"] if shell else [program, *with_workers(arguments)]
            if shell:
                env = {"PATH": f"{program.parent}:{os.environ['PATH']}", "PS1": "$ "} | (env or {})
            return terminals.enter_context(closing(Terminal(command, tmp_path, env=env, **options)))
        yield start


@pytest.fixture
def explore(terminal, vero):
    def start(plan, *flags, size=(80, 24), locale=UTF8, env=None, **values):
        path = vero.write("plan.yaml", plan, **values)
        return terminal("run", path, *flags, size=size, locale=locale, env=env)
    return start


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(closing(Server(*args, **options)))


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def refusing_url():
    """The URL of a loopback port that nothing listens on."""
    with reserve_port() as reservation:
        yield f"http://127.0.0.1:{reservation.getsockname()[1]}"


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    # Imported here because it is slow to load, and most test files do without it.
    from certificates import Certificates
    return Certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def httpbin():
    with closing(start_httpbin()) as daemon:
        yield daemon


@pytest.fixture(scope="session")
def fixture(program):
    with closing(Daemon(program.with_name("vero-fixture"), "--port", "0")) as daemon:
        yield daemon
    assert daemon.process.returncode == 0, "vero-fixture crashed, or a sanitizer found a fault"


@pytest.fixture
def nginx(tmp_path_factory):
    with ExitStack() as sites:
        yield lambda server_block, **values: sites.enter_context(
            closing(Nginx(tmp_path_factory.mktemp("nginx"), server_block, **values)))
