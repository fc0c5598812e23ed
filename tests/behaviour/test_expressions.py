"""What an assertion's verdict is, and what stands under it when it does not hold."""

import re
from email.utils import formatdate
from pathlib import Path

import pytest

from runner import block
from scripted import CLOSE, Response, in_turn

MANUAL, FUNCTIONS = ((Path(__file__).parents[2] / "docs" / page).read_text()
                     for page in ("expressions.md", "functions.md"))
ORDER = {"order": {"id": 7, "status": "pending", "total": 2000}}


@pytest.fixture
def check(vero, server):
    """Runs one step with these assertions against a reply."""
    def run(reply, *assertions, **keys):
        server.reply = reply
        step = {"http": {"url": server.url}, "assert": assertions, **keys}
        return vero.run({"tasks": [{"name": "t", "steps": [step]}]})
    return run


def verdicts(result):
    """Each assertion that did not hold, with the lines between it and its place in the plan."""
    found = re.findall(r"(?ms)^  assert  (.*?)^ +plan\.yaml:\d+$", result.stdout)
    return "".join(re.sub(r"(?m)^ {10}", "  ", verdict) for verdict in found)


def test_every_assertion_that_fails_shows_what_it_read(check):
    result = check(Response(503, json=ORDER), "status == 200", "body.order.id == 7",
                   'body.order.statsu != "failed"', 'body.order.total != "0"',
                   'body.order == {"id": 8, "status": "pending"}')
    assert (result.status, result.states) == (1, {"t": "failed"})
    assert verdicts(result) == block("""
        status == 200    failed
          status = 503
        body.order.statsu != "failed"    failed
          body.order.statsu is absent; body.order has id, status, total; did you mean "status"?
        body.order.total != "0"    failed
          body.order.total = 2000
          cannot compare a number with a string; convert one with number() or string()
        body.order == {"id": 8, "status": "pending"}    failed
          body.order = {"id":7,"status":"pending","total":2000}
          body.order.id differs: 7 vs 8
          body.order.total differs: 2000 vs absent
        """)


def test_numbers_keep_their_digits(check):
    reply = Response(body='{"id":9007199254740993,"price":1.10}',
                     headers={"Content-Type": "application/json"})
    result = check(reply, "body.id == 9007199254740992", "body.price * 3 != 3.3")
    assert re.findall(r"body\.\w+ = (.*)", verdicts(result)) == ["9007199254740993", "1.10"]


def test_a_phase_that_did_not_happen_fails_the_task(check):
    result = check(Response(), "not (duration.tls > 1s)")
    assert result.states == {"t": "failed"}
    assert verdicts(result) == "not (duration.tls > 1s)    n/a\n  duration.tls = n/a\n"


@pytest.mark.parametrize("assertion, keys", [
    ("body.id == 1", {}),
    ("responses[1].body.id == 1", {"repeat": {"count": 2}}),
    ("responses any (it.body.id == 1)", {"repeat": {"count": 2}}),
])
def test_a_field_of_a_body_that_is_not_json_errors(check, assertion, keys):
    result = check(Response(body='{"id":1}', headers={"Content-Type": "text/plain"}),
                   assertion, **keys)
    assert result.states == {"t": "errored"}
    assert verdicts(result).endswith(
        ' the response body was not JSON (Content-Type "text/plain"), so body has no fields\n')


def test_a_quantifier_names_each_response_that_fails(check):
    replies = in_turn(Response(200), Response(503), CLOSE)
    result = check(replies, "responses all (it.status == 200)", repeat={"count": 3})
    assert verdicts(result) == block("""
        responses all (it.status == 200)    failed
          responses = [200 503 ---] (3 responses, by status)
          responses element 1 fails: it.status = 503
          responses element 2 fails: it.status is absent; it got no response
        """)


def test_a_quantifier_names_twenty_elements_and_counts_the_rest(check):
    result = check(Response(json=list(range(100000))), "body all (it < 10)")
    assert verdicts(result).splitlines()[2:] == [
        *(f"  body element {n} fails: it = {n}" for n in range(10, 30)),
        "  … and 99970 more elements"]


def test_a_schema_shows_each_violation_with_its_path_and_keyword(vero, check):
    vero.write("order.yaml", """
        properties:
          order: { required: [sku], properties: { total: { type: string } } }
        """)
    result = check(Response(json=ORDER), 'body matches schema "order.yaml"')
    assert verdicts(result).splitlines()[2:] == [
        '  body.order: lacks the key "sku" (required)',
        "  body.order.total = 2000: must be a string, not a number (type)"]


@pytest.mark.parametrize("assertion", [
    'upper(body.user.password) == ""',
    'body.user.password[1:] == ""',
    'split(body.user.password, "-") all (it == "")',
    'values(body.user) == []',
    '[body.user] map (it.password) == [""]',
    'default(body.other, body.user.password) == ""',
    """capture(text, ':"([a-z-]+)') == "" """,
])
def test_no_part_of_a_secret_is_shown(check, assertion):
    result = check(Response(json={"user": {"password": "open-sesame"}}), assertion)
    assert result.states == {"t": "failed"}
    assert "sesame" not in result.stdout.lower()


def test_a_slip_is_a_load_error_with_its_column_and_cure(check, server):
    result = check(Response(), "status = 200")
    assert (result.status, server.requests) == (2, [])
    assert 'column 8 of `status = 200`: "=" does not compare; write ==\n' in result.stderr


def test_the_manual_gives_the_true_verdicts(check):
    body = re.search(r"With the body `(.*)`:", MANUAL)[1]
    examples = re.findall(r"(?m)^\| `(.*?)` \| (holds|failed|errored|n/a) \|", MANUAL)
    result = check(Response(body=body, headers={"Content-Type": "application/json"}),
                   *(assertion for assertion, _ in examples))
    assert len(examples) >= 10
    assert result.lines("assert") == [
        f"{assertion}    {verdict}" for assertion, verdict in examples if verdict != "holds"]


def test_the_examples_of_the_manual_hold(vero, serve, certificates):
    order = {"items": [{"sku": "a", "qty": 2, "price": 0.1}, {"sku": "b", "qty": 0, "price": 5},
                       {"sku": "c", "qty": 1, "price": 0.1}], "total": 0.3}
    headers = {"Date": formatdate(usegmt=True), "Set-Cookie": "session=1; HttpOnly; SameSite=Lax"}
    server = serve(Response(json=order, headers=headers), tls=certificates.server.context())
    vero.write("order.json", order)
    vero.write("schemas/order.json", {"required": ["total"]})
    opening = re.findall(r"(?m)^  - (.*)", MANUAL)
    of_functions = re.findall(r"(?m)^\| `\w+\(.* \| .* \| `(.*)` \|$", FUNCTIONS)
    in_prose = re.findall(r"`([^`]*)`(?=(?:(?:,| and)\s`[^`]*`)* (?:all hold|holds)\.)", MANUAL)
    assert len(opening) >= 8 and len(of_functions) >= 35 and len(in_prose) >= 4
    step = {"http": {"url": server.url}, "assert": opening + of_functions + in_prose}
    result = vero.run({"tasks": [{"name": "t", "steps": [step]}]},
                      "--ca-cert", certificates.ca.cert)
    assert (result.status, result.lines("assert")) == (0, [])
