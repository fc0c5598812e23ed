"""The loader shares what steps and tasks repeat, and each still means what it says."""

ASSERT = "assert: [status == 200]"


def test_a_url_that_suits_a_get_is_still_refused_for_a_delete(vero, server):
    step = "{http: {method: %s, url: '/items?owner={{ env.owner }}'}, " + ASSERT + "}"
    result = vero.run(f"env: {{owner: ''}}\ndefaults: {{baseUrl: '{server.url}'}}\ntasks:\n"
                      f"- {{name: read, steps: [{step % 'GET'}]}}\n"
                      f"- {{name: remove, steps: [{step % 'DELETE'}]}}\n")
    assert ":5: tasks.remove.steps[0].http.url: {{ env.owner }} leaves a field" in result.stderr
    assert "tasks.read" not in result.stderr
    assert server.requests == []


def test_each_path_without_a_base_url_is_reported(vero):
    errors = vero.run("tasks:\n" + "".join(
        f"- {{name: t{i}, steps: [{{http: {{url: /a}}, {ASSERT}}}]}}\n" for i in range(3))).stderr
    assert errors.count("needs defaults.baseUrl") == 3


def test_steps_that_differ_in_one_part_send_that_part(vero, server):
    parts = ["", "headers: {X-A: b}", "headers: {X-A: c}", "query: {q: 1}", "query: {r: 1}",
             "json: {a: 1}", "json: {a: 2}", ""]
    steps = ", ".join(f"{{http: {{method: POST, url: /a, {part}}}, {ASSERT}}}" for part in parts)
    assert vero.run(f"defaults: {{baseUrl: '{server.url}'}}\n"
                    f"tasks: [{{name: t, steps: [{steps}]}}]\n").status == 0
    assert [(it.target, it.header("X-A"), it.body) for it in server.requests] == [
        ("/a", None, b""), ("/a", "b", b""), ("/a", "c", b""), ("/a?q=1", None, b""),
        ("/a?r=1", None, b""), ("/a", None, b'{"a":1}'), ("/a", None, b'{"a":2}'),
        ("/a", None, b"")]
