"""An import hides credentials under the names and in the shapes that real requests have."""

import pytest

from imports import imported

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
            -H 'Idempotency-Key: 1' -d '<Token id="1"/>text<a>the token is > 1</a>'
        """).secrets == []
