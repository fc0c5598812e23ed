"""What loading, failing, secrets, large bodies and schemas cost. Each function takes a size, and
gives seconds as a Budget wants them."""

import hashlib
from collections.abc import Sequence
from functools import partial

import peers
import plans
from documents import ITEMS
from finish_line import finish_line
from lab import Lab, floor
from load import Load
from process import PROGRAMS, SOURCES, VERO, Command, medians
from server import Server

TASKS_PER_SECRET = 10
SMALL_REQUESTS_PER_BODY = 50
SCHEMA = SOURCES / "ajv" / "items.schema.json"


def wall_seconds(command: Command) -> float:
    return command.cost().wall


def check(lab: Lab, count: int, shape: plans.Shape = plans.independent) -> Sequence[float]:
    """Each program's time on a plan of one task is its start-up, and is taken off."""
    commands = []
    for load in Load(count), Load(1):
        plan = lab.plan(shape(load), load, lab.server)
        commands += [Command([VERO, "check", plan]), Command([PROGRAMS / "yaml-floor", plan])]
    vero, libyaml, vero_start, libyaml_start = medians(
        lab.runs, *(partial(wall_seconds, command) for command in commands))
    return vero - vero_start, libyaml - libyaml_start


def check_chain(lab: Lab, count: int) -> Sequence[float]:
    """Each task has an expression of its own, where independent ones share theirs."""
    return check(lab, count, plans.chain)


def against_passing(lab: Lab, count: int, command: Command, server: Server,
                    passing: Command) -> Sequence[float]:
    def seconds() -> float:
        with server.expecting(count):
            return command.cost(fails=server is lab.wrong_value).wall
    return medians(lab.runs, seconds, lambda: lab.counted(passing, count).wall)


def failing(lab: Lab, count: int) -> Sequence[float]:
    load = Load(count)
    tasks = plans.independent(load)
    return against_passing(lab, count, lab.vero(tasks, load, lab.wrong_value), lab.wrong_value,
                           lab.vero(tasks, load, lab.server))


def with_secrets(lab: Lab, count: int, server: Server) -> Sequence[float]:
    """Each task sends one of the values. In the baseline they are not secret."""
    load = Load(count * TASKS_PER_SECRET)
    values = {f"KEY{number}": "k" + hashlib.sha1(b"%d" % number).hexdigest()
              for number in range(count)}
    tasks = [plans.task(f"t{number}", plans.url(load.path), load.assertions(),
                        http_keys=[f'headers: {{ X-Key: "{{{{ env.KEY{number % count} }}}}" }}'])
             for number in range(load.count)]
    secret = [f"{name}: {{ secretRef: {name} }}" for name in values]
    public = [f"{name}: {value}" for name, value in values.items()]
    return against_passing(lab, load.count, lab.vero(tasks, load, server, secret, values), server,
                           lab.vero(tasks, load, lab.server, public))


def secrets(lab: Lab, count: int) -> Sequence[float]:
    return with_secrets(lab, count, lab.server)


def failing_secrets(lab: Lab, count: int) -> Sequence[float]:
    return with_secrets(lab, count, lab.wrong_value)


def ttfb(lab: Lab, count: int) -> Sequence[float]:
    """The bodies come from another server, so that any delay is vero's."""
    small = Load(count * SMALL_REQUESTS_PER_BODY, jobs=1)
    large = Load(count, jobs=1, path="/items", items=ITEMS)
    lab.second_server.publish(large.path)
    result = "results: { ttfb: 'percentile(responses map (it.duration.ttfb), 50) / 1s' }"
    bodies = plans.repeated("bodies", lab.second_server.origin() + large.path, large,
                            large.assertions("it."))
    with finish_line() as line:
        tasks = [plans.repeated("t0", plans.url(small.path), small, small.assertions("it."),
                                [result]),
                 line.task([0], "{{ tasks.t0.results.ttfb }}")]

        def seconds(beside: list[str]) -> float:
            crossing = line.expect()
            with lab.second_server.expecting(count * len(beside)):
                lab.counted(lab.vero(beside + tasks, Load(small.count), lab.server), small.count)
            return float(crossing.result().value)
        return medians(lab.runs, lambda: seconds([bodies]), lambda: seconds([]))


def schema(lab: Lab, count: int) -> Sequence[float]:
    """For one body: vero's CPU time less the floor's, and Ajv's time with the body in memory."""
    load = Load(count, jobs=1, path="/items")
    tasks = [plans.task(f"t{number}", plans.url(load.path), [f'body matches schema "{SCHEMA}"'])
             for number in range(count)]
    lab.vero(tasks[:1], load, lab.wrong_value).cost(fails=True)
    peers.ajv(SCHEMA, lab.wrong_value.publish(load.path), 1).output(fails=True)

    vero, bare = lab.vero(tasks, load, lab.server), floor(load, lab.server)
    ajv = peers.ajv(SCHEMA, lab.server.publish(load.path), count)
    return medians(lab.runs,
                   lambda: (lab.counted(vero, count).cpu - lab.counted(bare, count).cpu) / count,
                   lambda: float(ajv.output()) / count)
