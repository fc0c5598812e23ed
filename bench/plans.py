"""vero's plans, as a person would lay them out. A shape gives the tasks that make up a load."""

import json
from collections.abc import Callable, Iterable, Sequence

from load import Load

Shape = Callable[[Load], list[str]]

CHAIN_PATH = "/next?after="
FIRST_TOKEN = "0" * 32
LAYER_WIDTH = 100
RESOURCES = 64


def task(name: str, url: str, assertions: Iterable[str], *, keys: Sequence[str] = (),
         http_keys: Sequence[str] = (), step_keys: Sequence[str] = ()) -> str:
    lines = [f"  - name: {name}",
             *(f"    {key}" for key in keys),
             "    steps:",
             "      - http:",
             f'          url: "{url}"',
             *(f"          {key}" for key in http_keys),
             *(f"        {key}" for key in step_keys),
             "        assert:",
             *(f"          - {assertion}" for assertion in assertions)]
    return "\n".join(lines) + "\n"


def document(tasks: Iterable[str], load: Load, origins: Sequence[str],
             env: Iterable[str] = ()) -> str:
    values = [*(f"origin{index}: {origin}" for index, origin in enumerate(origins)), *env]
    defaults = f"defaults:\n  headers: {json.dumps(load.headers)}\n" if load.headers else ""
    return "".join(["env:\n", *(f"  {value}\n" for value in values), defaults, "tasks:\n", *tasks])


def url(path: str, origin: int = 0) -> str:
    return f"{{{{ env.origin{origin} }}}}{path}"


def needs(numbers: Iterable[int]) -> str:
    return f"needs: [{', '.join(f't{number}' for number in numbers)}]"


def graph(load: Load, keys: Callable[[int], list[str]]) -> list[str]:
    return [task(f"t{number}", url(load.path, number % load.hosts), load.assertions(),
                 keys=keys(number)) for number in range(load.count)]


def independent(load: Load) -> list[str]:
    return graph(load, lambda _: [])


def wide(load: Load) -> list[str]:
    """One task, then all but one, then one that needs them all."""
    last = load.count - 1
    return graph(load, lambda number: [needs(range(1, last) if number == last else [0])]
                 if number else [])


def layered(load: Load) -> list[str]:
    """Each task needs five of the layer before."""
    def keys(number: int) -> list[str]:
        start = (number // LAYER_WIDTH - 1) * LAYER_WIDTH
        above = (start + (number + 17 * edge) % LAYER_WIDTH for edge in range(5))
        return [needs(above)] if start >= 0 else []
    return graph(load, keys)


def contested(load: Load) -> list[str]:
    """Each task holds two of a few resources."""
    return graph(load, lambda number: [
        f"holds: [a{number % RESOURCES}, b{number // RESOURCES % RESOURCES}]"])


def chain(load: Load) -> list[str]:
    tokens = [FIRST_TOKEN, *(f"{{{{ tasks.t{number}.results.token }}}}"
                             for number in range(load.count - 1))]
    return [task(f"t{number}", url(CHAIN_PATH + token), load.assertions(),
                 step_keys=["results: { token: body.token }"])
            for number, token in enumerate(tokens)]


def repeated(name: str, address: str, load: Load, conditions: Iterable[str],
             step_keys: Sequence[str] = ()) -> str:
    mode = "parallel" if load.jobs > 1 else "serial"
    assertions = [f"responses count {load.count}",
                  *(f"responses all ({condition})" for condition in conditions)]
    return task(name, address, assertions,
                step_keys=[f"repeat: {{ count: {load.count}, mode: {mode} }}", *step_keys])


def repeat(load: Load) -> list[str]:
    return [repeated("t0", url(load.path), load, load.assertions("it."))]
