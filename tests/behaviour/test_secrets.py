"""Secrets reach the server, and never the output."""

import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from scripted import CLOSE, Response

PASSWORD = 'p@ss "wörd"/<&>+1'
TOKEN = "tok-0123456789abcdef"

SEND_PASSWORD = """
    env:
      password: { secretRef: PASSWORD }
    tasks:
      - name: send
        steps:
          - http: { method: POST, url: "$url/", body: "{{ env.password }}" }
            assert: [status == 201]
    """

LOGIN = """
    tasks:
      - name: login
        steps:
          - http: { url: "$url/login" }
            assert: [status == $status]
            results: { session: body.session }
      - name: use
        steps:
          - http:
              url: "$url/use"
              headers: { Authorization: "Bearer {{ tasks.login.results.session }}" }
            assert: [status == 201]
    """


def send_password(vero, server, *flags):
    return vero.run(SEND_PASSWORD, *flags, env={"PASSWORD": PASSWORD}, url=server.url)


def failing_step(http, *assertions):
    step = {"http": http, "assert": list(assertions) or ["status == 201"]}
    return {"tasks": [{"name": "send", "steps": [step]}]}


def test_the_server_gets_the_secret_and_the_output_its_name(vero, server):
    result = send_password(vero, server)
    assert server.requests[0].body == PASSWORD.encode()
    assert result.lines(">")[-1] == "«secret password»"


def test_show_secrets_prints_the_value(vero, server):
    assert send_password(vero, server, "--show-secrets").lines(">")[-1] == PASSWORD


def test_every_form_of_an_echoed_secret_is_hidden(vero, server):
    def in_json(text):
        return json.dumps(text)[1:-1]

    escapes = [str, in_json, quote, quote_plus, html.escape]
    forms = [outer(inner(PASSWORD)) for inner in escapes for outer in escapes]
    forms += [base64.b64encode(PASSWORD.encode()).decode(),
              base64.urlsafe_b64encode(PASSWORD.encode()).decode(),
              in_json(PASSWORD.encode().decode("latin-1"))]
    server.reply = Response(body="\n".join(f"({form})" for form in forms))
    assert send_password(vero, server).lines("<")[1:] == ["(«secret password»)"] * len(forms)


def test_a_secret_across_the_2_kib_cut_leaves_no_start(vero, server):
    server.reply = Response(body="." * 2040 + PASSWORD + "." * 100)
    assert send_password(vero, server).lines("<")[-1] == (
        f"{'.' * 2040}«secret password»… (cut at 2 KiB of {len(server.reply.body)} bytes)")


def test_a_body_that_breaks_off_in_a_secret_leaves_no_start(vero, server):
    server.reply = [bytes(Response(body=f"got {PASSWORD}"))[:-3], CLOSE]
    assert send_password(vero, server).lines("<")[-1] == "got «secret password»"


@pytest.mark.parametrize("status", [200, 201], ids=["passes", "fails"])
def test_a_token_is_hidden_in_the_login_that_carried_it(vero, server, status):
    server.reply = Response(json={"session": TOKEN})
    result = vero.run(LOGIN, "--verbose", url=server.url, status=status)
    assert result.lines("<")[2] == '{"session":"«secret session»"}'
    assert TOKEN not in result.stdout


def test_a_named_token_keeps_its_name_in_a_header(vero, server):
    server.reply = Response(json={"session": TOKEN})
    result = vero.run(LOGIN, url=server.url, status=200)
    assert server.requests[1].header("Authorization") == f"Bearer {TOKEN}"
    assert result.lines("> authorization:") == ["Bearer «secret session»"]


def test_a_short_declared_result_is_hidden_as_a_key_too(vero, server):
    server.reply = Response(json={"pin": "pin"})
    plan = failing_step({"url": server.url})
    plan["tasks"][0]["steps"][0]["results"] = {"code": {"secret": "body.pin"}}
    assert vero.run(plan).lines("<")[-1] == '{"«secret code»":"«secret code»"}'


def test_a_literal_credential_of_eight_bytes_is_hidden_elsewhere_too(vero, server):
    server.reply = Response(body="12345678 abcdefg")
    result = vero.run(failing_step(
        {"url": server.url, "headers": {"Cookie": "long=12345678; short=abcdefg"}}))
    assert result.lines("> cookie:") == ["long=«secret»; short=«secret»"]
    assert result.lines("<")[-1] == "«secret» abcdefg"


def test_places_are_hidden_with_nothing_declared(vero, server):
    server.reply = Response(json={"accessToken": "a", "user": "ada"}, headers={
        "Location": "https://ada:b@example.test/?id_token=c", "Set-Cookie": "sid=d; HttpOnly"})
    result = vero.run(failing_step({
        "method": "POST", "url": server.url + "/", "query": {"token": "e"},
        "form": {"client_secret": "f", "user": "ada"}}))
    assert result.lines("POST")[0].split()[0] == "http://127.0.0.1:PPPPP/?token=«secret»"
    assert result.lines(">")[-1] == "client_secret=«secret»&user=ada"
    assert result.lines("<")[2:] == [
        "location: https://ada:«secret»@example.test/?id_token=«secret»",
        "set-cookie: sid=«secret»; HttpOnly",
        '{"accessToken":"«secret»","user":"ada"}']


def test_a_multipart_password_is_hidden(vero, server):
    result = vero.run(failing_step(
        {"method": "POST", "url": server.url, "multipart": {"fields": {"password": "abc"}}}))
    assert result.lines(">")[-3:-1] == [
        'Content-Disposition: form-data; name="password"', "«secret»"]


def test_assertions_see_real_values_and_show_hidden_ones(vero, server):
    server.reply = Response(json={"token": TOKEN}, headers={"Set-Cookie": f"sid={TOKEN}"})
    result = vero.run(failing_step(
        {"url": server.url}, f"len(body.token) == {len(TOKEN)}", 'body.token == ""',
        'headers.set-cookie == ""', 'text == ""'))
    assert len(result.lines("assert")) == 3
    assert result.lines("body.token =") == ['"«secret»"']
    assert result.lines("headers.set-cookie =") == ['"sid=«secret»"']
    assert result.lines("text =") == [r'"{\"token\":\"«secret»\"}"']


def test_a_url_password_is_hidden_in_an_error(vero, server):
    server.reply = Response(302, headers={"Location": f"http://ada:hunter2@{server.address}/"})
    result = vero.run(failing_step({"url": server.url, "followRedirects": True}))
    assert result.lines("error")[0].startswith("more than 10 redirects")
    assert result.lines("redirect")[0].endswith(" 302 http://ada:«secret»@127.0.0.1:PPPPP/")
    assert "hunter2" not in result.stdout


def assert_hidden_everywhere(vero, plan, server, secret, env=None):
    files = {"--events": "e.jsonl", "--junit": "j.xml", "--json": "r.json", "--har": "r.har",
             "--html": "r.html", "--tap": "r.tap"}
    flags = [word for pair in files.items() for word in pair]
    result = vero.run(plan, "--verbose", *flags, env=env, url=server.url)
    assert result.status == 1 and "«secret" in result.stdout
    for text in [result.stdout, *((vero.folder / name).read_text() for name in files.values())]:
        assert secret not in text


def test_a_value_that_an_assertion_shows_hides_a_secret_under_two_escapes(vero, server):
    server.reply = Response(json={"data": json.dumps({"k": 'hunter"0123456789'})})
    plan = failing_step({"url": "$url/"}, 'text contains "other"')
    plan["env"] = {"key": {"secretRef": "KEY"}}
    assert_hidden_everywhere(vero, plan, server, "0123456789", {"KEY": 'hunter"0123456789'})


@pytest.mark.parametrize("prefix", ["Bearer ", "app.sid="])
def test_a_secret_that_was_captured_with_a_prefix_is_hidden_without_it(vero, server, prefix):
    server.reply = Response(json={"jwt": TOKEN})
    plan = failing_step({"url": "$url/"})
    plan["tasks"][0]["steps"][0]["results"] = {"auth": {"secret": f'"{prefix}" + body.jwt'}}
    assert_hidden_everywhere(vero, plan, server, TOKEN)


def test_the_strings_of_a_secret_in_json_are_hidden_by_themselves(vero, server):
    plan = failing_step({"method": "POST", "url": "$url/", "json": "{{ json(env.key) }}"},
                        'json(env.key).keys[0] == ""')
    plan["env"] = {"key": {"secretRef": "KEY"}}
    assert_hidden_everywhere(vero, plan, server, TOKEN, {"KEY": json.dumps({"keys": [TOKEN]})})


@pytest.mark.parametrize("name", ["X-Auth-Token", "X-Access-Token", "Api-Key", "PRIVATE-TOKEN"])
def test_other_headers_for_keys_are_credential_headers_too(vero, server, name):
    server.reply = Response(json={"echo": TOKEN})
    plan = failing_step({"url": "$url/", "headers": {name: TOKEN}})
    assert_hidden_everywhere(vero, plan, server, TOKEN)
