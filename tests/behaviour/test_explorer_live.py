"""What the explorer shows of a task while it runs, and of the results that it captured."""

import re
import threading

import pytest

from plans import plan, step, task
from scripted import PATIENCE, STALL, Response, in_turn

TOKEN = "kq7-hidden-zebra-19"


def test_a_request_in_flight_shows_what_was_sent_and_what_has_come(explore, server):
    head, rest = threading.Event(), threading.Event()

    def reply(request):
        head.wait(PATIENCE)
        yield b"HTTP/1.1 200 OK\r\nX-Early: yes\r\nContent-Length: 18\r\n\r\nfirst half"
        rest.wait(PATIENCE)
        yield b", second"
    server.reply = reply
    sent = step("/slow/{{ 1 + 1 }}", timeout="50s")
    sent["http"] |= {"method": "PUT", "json": {"qty": 3}, "headers": {"X-Mine": "here"}}
    term = explore(plan(task("slow", sent)), url=server.url, size=(120, 36))
    term.wait_for("waiting for first byte")
    term.press("Enter")
    term.wait_for(f"PUT {server.url}/slow/2", "in flight", "x-mine: here", "qty",
                  "nothing has arrived yet",
                  re.compile(r"waiting for first byte +\S+ so far +deadline in [34]\d(\.\d)?s"))
    head.set()
    term.wait_for("200 OK", "x-early: yes", "first half", "still arriving")
    rest.set()
    term.wait_for("first half, second", "passed", without=["so far", "still arriving"])


def test_a_login_in_flight_shows_its_request_but_not_what_may_be_a_secret(explore, server):
    head = threading.Event()

    def reply(request):
        head.wait(PATIENCE)
        yield f"HTTP/1.1 200 OK\r\nX-T: {TOKEN}\r\nContent-Length: 99\r\n\r\n{TOKEN}".encode()
        yield STALL
    server.reply = reply
    login = step("/login", results={"t": {"secret": "text"}})
    term = explore(plan(task("login", login)), url=server.url)
    term.wait_for("waiting for first byte")
    term.press("Enter")
    term.wait_for(f"GET {server.url}/login", "in flight")
    head.set()
    term.wait_for("200 OK", "Held back")
    assert TOKEN.encode() not in term.output


def test_a_poll_shows_which_until_is_still_false(explore, server):
    job = {"state": "queued", "parts": 1}
    server.reply = lambda request: Response(json=job)
    wait = {"http": {"url": "$url/job"}, "interval": "100ms",
            "until": ["body.parts == 1", 'body.state == "done"']}
    term = explore(plan(task("job", {"waitFor": wait, "timeout": "50s"})), url=server.url,
                   size=(120, 36))
    term.wait_for('until body.state == "done"', 'body.state = "queued"')
    term.press("Enter")
    term.wait_for("body.parts == 1  holds", 'body.state == "done"  not yet', "gives up in")
    job["state"] = "busy"
    term.wait_for('body.state = "busy"')
    job["state"] = "done"
    term.wait_for("passed", without=["not yet", "gives up in"])


def test_the_list_follows_the_activity_until_the_user_moves(explore, server):
    gates = {"/t40": threading.Event(), "/t80": threading.Event()}
    server.reply = lambda request: (request.path not in gates or
                                    gates[request.path].wait(PATIENCE)) and Response()
    chain = [task(f"t{i}", needs=[f"t{i - 1}"] if i else []) for i in range(90)]
    term = explore(plan(*chain), url=server.url)
    term.wait_for(re.compile(r">\S t40 +running"))
    term.press("k")
    term.wait_for(">✓ t39")
    gates["/t40"].set()
    term.wait_for("80/90", ">✓ t39")


def test_a_step_shows_its_results_and_an_edge_its_values(explore, server):
    server.reply = Response(json={"id": 17, "token": TOKEN})
    use = step("/{{ tasks.make.results.id }}")
    use["http"]["headers"] = {"Authorization": "Bearer {{ tasks.make.results.token }}"}
    make = step("/make", results={"id": "body.id", "token": "body.token"})
    term = explore(plan(task("make", make), task("use", use)), url=server.url, size=(160, 40))
    term.wait_for("2/2", re.compile(r"(?m) id = 17$"), 'token = "«secret token»"')
    term.press("j")
    term.wait_for(re.compile(r'needs +✓ make \(id = 17, token = "«secret token»"\)'))
    term.press("k", "Enter")
    term.wait_for("Results", "id = 17", 'token = "«secret token»"')
    assert TOKEN.encode() not in term.output


@pytest.mark.parametrize("assertion", [
    "responses all (it.status == 200)", "responses all (it.body.ok == true)",
    "responses where (it.status == 200) count 4", "responses count 4"])
def test_a_failed_repeat_opens_on_the_response_at_fault(explore, server, assertion):
    good = Response(json={"ok": True})
    server.reply = in_turn(good, Response(500, json={"ok": False}), good)
    many = step("/", assertion, repeat={"count": 4, "mode": "serial"})
    term = explore(plan(task("many", many)), url=server.url)
    term.wait_for("1 failed")
    term.press("]", "Enter")
    term.wait_for("repeat 2/4", "500 Internal")
