"""A long list of tasks is freed while it is read, and what later tasks need of it stays."""


def fillers(prefix):
    steps = "[{http: {url: /}, assert: [status == 200]}]"
    return "".join(f"- {{name: {prefix}{i}, steps: {steps}}}\n" for i in range(6000))


def test_anchors_and_flows_outlast_the_tasks_around_them(vero, server):
    text = (f"defaults: {{baseUrl: '{server.url}'}}\ntasks:\n" + fillers("a")
            + "- name: first\n"
              "  steps: [&step {http: {url: /shared, headers: {X-A: b}}, assert: status == 200}]\n"
            + fillers("b") + "- {name: last, steps: [*step, {call: ping}]}\n"
            + "flows: {ping: {steps: [{http: {url: /flow}, assert: [status == 200]}]}}\n")
    assert vero.run(text, "--only", "last").status == 0
    assert [(request.path, request.header("X-A")) for request in server.requests] == [
        ("/shared", "b"), ("/flow", None)]


def test_a_fault_that_shows_only_at_the_end_has_its_place(vero):
    text = ("defaults: {baseUrl: 'http://localhost'}\ntasks:\n" + fillers("a")
            + "- name: early\n"
              "  cookies: {from: b5999}\n"
              "  steps: [{http: {url: '/{{ tasks.b5999.results.id }}'}, assert: [status == 200]}]\n"
            + fillers("b"))
    errors = vero.run(text).stderr
    assert ":6004: tasks.early.cookies: task b5999 has no jar to copy" in errors
    assert ':6005: tasks.early.steps[0].http.url: task b5999 has no result "id"' in errors
