"""Builds plans as dicts, for tests in which the graph matters and the lines do not.

    vero.run(plan(task("login"), task("order", needs=["login"])), url=server.url)

Unless it is given steps, a task sends GET $url/NAME and asserts a 200.
"""


def step(path, *assertions, **keys):
    return {"http": {"url": f"$url{path}"}, "assert": list(assertions or ["status == 200"]), **keys}


def task(name, *steps, **keys):
    return {"name": name, "steps": list(steps or [step(f"/{name}")]), **keys}


def plan(*tasks):
    return {"tasks": list(tasks)}
