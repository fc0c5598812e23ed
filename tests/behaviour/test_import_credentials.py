"""An import hides credentials under the names and in the shapes that real requests have."""

import json
from urllib.parse import parse_qs

import pytest

from imports import imported
from postman import auth, import_collection, request, script, todos
from scripted import Response

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.c2ln-bmVk"


def request_with(vero, server, options, value):
    """The request of an import that has one secret, which is given this value."""
    result = imported(vero, "curl", f"curl {server.url} {options}".encode())
    [name] = result.secrets
    assert value not in result.text
    assert vero("run", "plan.yaml", env={name: value}).status == 0
    return server.requests[0]


@pytest.mark.parametrize("name", ["X-Auth", "X-Master-Key", "X-Session-Id", "DD-APPLICATION-KEY",
                                  "X-Forwarded-Authorization"])
def test_a_header_is_hidden(vero, server, name):
    assert request_with(vero, server, f"-H '{name}: s3s'", "s3s").header(name) == "s3s"


@pytest.mark.parametrize("body, value", [
    ("log=ada&pwd=s3s", "s3s"),
    ("z=1&pass=s3s", "s3s"),
    ("z=1&adminPass=s3s", "s3s"),
    ("z=1&smtpPass2=s3s", "s3s"),
    ("z=1&SMTP_PASS=s3s", "s3s"),
    ('{ "FTPPass": "s3s" }', "s3s"),
    ("z=1&password1=s3s", "s3s"),
    ("z=1&user[password]=s3s&a=1", "s3s"),
    ("z=1&user%5Bpassword%5D=s3s", "s3s"),
    ("user%5Bpassword%5D=s3s", "s3s"),
    ('<wsse:Password Type="a#b">s3s</wsse:Password>', "s3s"),
    (r'{ "query": "{ login(password: \"s3s\") }" }', "s3s"),
    (r'{ "text": "{\"apiKey\":\"s3s\"}" }', "s3s"),
    (f"z=1&t={JWT}.json", JWT),
    ("z=1&key=AIza" + "x" * 35, "AIza" + "x" * 35),
])
def test_a_part_of_a_body_is_hidden(vero, server, body, value):
    assert request_with(vero, server, f"-d '{body}'", value).body == body.encode()


def test_data_under_a_similar_name_stays(vero):
    assert imported(vero, "curl", b"""
        curl 'http://a.test/?bypass=1&key=name&max_tokens=9&author=ada&design=a' \\
            -d 'compass=1&COMPASS=1&boardingPass=1&boarding_pass=1&passCount=1' \\
            -H 'Idempotency-Key: 1' -d '<Token id="1"/>text<a>the token is > 1</a>'
        """).secrets == []


@pytest.mark.parametrize("options, password_in", [
    ("""--json '{ "password": "o\\"ld" }'""", lambda body: json.loads(body)["password"]),
    ("-d 'z=1&password=o%26ld'", lambda body: parse_qs(body)["password"][0]),
])
def test_a_secret_is_escaped_in_a_text_body_and_stays_hidden(vero, server, options, password_in):
    value = 'sesame"\\ &+=é-sesame'
    sent = request_with(vero, server, options, value)
    assert password_in(sent.body.decode()) == value
    shown = vero("run", "plan.yaml", "--verbose", env={"PASSWORD": value}).stdout
    assert "password" in shown and "sesame" not in shown


GUARDED = "if (pm.response.code === 200) { pm.environment.set('t', pm.response.json().t); }"


def test_a_token_that_is_set_on_success_reaches_inherited_auth(vero, server):
    result = import_collection(vero, server, request("login", test=GUARDED, auth=auth("noauth")),
                               request("me"), auth=auth("bearer", token="{{t}}"))
    server.reply = Response(json={"t": "t0k"})
    assert (todos(result), vero("run", "plan.yaml").status) == ([], 0)
    assert server.requests[1].header("Authorization") == "Bearer t0k"
    server.reply = Response(202, json={"t": "t0k"})
    assert vero("run", "plan.yaml").states == {"login": "passed", "me": "errored"}
    assert server.targets[2:] == ["/login"]


def test_an_inherited_guard_need_not_hold(vero, server):
    server.reply = Response(401)
    result = import_collection(vero, server, request("a", test="pm.response.to.have.status(401)"),
                               event=[script("test", GUARDED)])
    assert (todos(result), vero("run", "plan.yaml").status) == ([], 0)


@pytest.mark.parametrize("url", ["https://{{$guid}}.a.test/b", "{{$guid}}/b", "{{host}}/b"])
def test_a_host_that_is_drawn_at_random_passes_check(vero, server, url):
    result = import_collection(vero, server, request("a", url), variables={"host": "{{$guid}}"})
    assert "uuid()" in result.stdout
