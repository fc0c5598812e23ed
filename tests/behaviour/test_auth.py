"""What `auth` sends, where it applies, and what it hides."""

import base64
import hashlib
from urllib.parse import parse_qsl

import pytest
from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from plans import plan, step, task
from scripted import Response, in_turn

KEYS = {"accessKey": "AKIDEXAMPLE", "secretKey": "an/example+secret", "region": "eu-west-1"}
# botocore would sign these too, had they been there when it signed.
ADDED_LATER = ("authorization", "accept-encoding", "content-length", "cookie")


def send(path="/", assertion="status == 200", **http):
    return {"http": {"url": f"$url{path}", **http}, "assert": [assertion]}


def aws(service="execute-api", **keys):
    return {"awsSigV4": {**KEYS, "service": service, **keys}}


def botocore_authorization(request, service, token=None):
    """What botocore makes of a request as it arrived."""
    copy = AWSRequest(request.method, f"http://{request.header('Host')}{request.path}",
                      data=request.body,
                      params=parse_qsl(request.target.partition("?")[2], keep_blank_values=True))
    for name, value in request.headers:
        if name.lower() not in ADDED_LATER:
            copy.headers[name] = value
    copy.context["timestamp"] = request.header("X-Amz-Date")
    signer = (S3SigV4Auth if service == "s3" else SigV4Auth)(
        Credentials(KEYS["accessKey"], KEYS["secretKey"], token), service, KEYS["region"])
    signer._modify_request_before_signing(copy)
    text = signer.string_to_sign(copy, signer.canonical_request(copy))
    signer._inject_signature_to_request(copy, signer.signature(text, copy))
    return copy.headers["Authorization"]


def authorizations(server):
    return {request.path: request.header("Authorization") for request in server.requests}


def test_bearer_and_basic_go_out_in_the_first_request(vero, server):
    result = vero.run(plan(task(
        "t", send("/bearer", auth={"bearer": "a.b"}),
        send("/basic", auth={"basic": {"user": "test", "password": "123£"}}),
        send("/empty", auth={"basic": {"user": "key", "password": ""}}))), url=server.url)
    assert (result.status, len(server.requests)) == (0, 3)
    assert authorizations(server) == {
        "/bearer": "Bearer a.b", "/basic": "Basic dGVzdDoxMjPCow==", "/empty": "Basic a2V5Og=="}


@pytest.mark.parametrize("default", [
    {"auth": {"bearer": "{{ tasks.login.results.key }}"}},
    {"headers": {"authorization": "Bearer {{ tasks.login.results.key }}"}}])
def test_a_default_spares_the_login_and_yields_to_a_step(vero, server, default):
    server.reply = Response(json={"key": "k1"})
    result = vero.run({"defaults": default, **plan(
        task("plain"), task("login", step("/login", results={"key": "body.key"})),
        task("none", send("/none", auth=None)),
        task("own", send("/own", auth={"bearer": "k2"})),
        task("header", send("/header", headers={"AUTHORIZATION": "Token k3"})))}, url=server.url)
    assert result.status == 0
    assert authorizations(server) == {"/login": None, "/plain": "Bearer k1", "/none": None,
                                      "/own": "Bearer k2", "/header": "Token k3"}


@pytest.mark.parametrize("http, message", [
    ({"auth": {}}, "auth takes exactly one of bearer, basic, digest and awsSigV4"),
    ({"auth": {"bearer": "a", **aws()}}, "auth takes exactly one of"),
    ({"auth": "none"},
     "must be a map (auth takes bearer, basic, digest and awsSigV4), but is text"),
    ({"auth": {"bearer": ""}}, "auth.bearer: the value is empty"),
    ({"auth": {"bearer": "a"}, "headers": {"authorization": "b"}}, "and so does headers"),
    ({"auth": {"basic": {"username": "a", "password": "b"}}}, 'did you mean "user"?'),
    ({"auth": {"basic": {"user": "a:b", "password": "c"}}}, "user: the value has a colon"),
    ({"auth": {"awsSigV4": KEYS}}, 'auth.awsSigV4 needs the key "service"'),
])
def test_a_faulty_auth_is_a_load_error(vero, http, message):
    result = vero.check(plan(task("t", send(**http))), url="http://127.0.0.1:1")
    assert result.status == 2 and message in result.stderr


def test_a_token_with_a_line_end_is_not_sent(vero, server):
    result = vero.run({"env": {"key": "a\nb"}, **plan(
        task("t", send(auth={"bearer": "{{ env.key }}"})))}, url=server.url)
    assert result.lines("error") == [
        "cannot render auth's bearer: the value has a CR, LF or NUL in it"]
    assert server.requests == []


def test_credentials_are_hidden_but_not_users_and_regions(vero, server):
    env = {"user": "ada-lovelace", "pw": "hidden-pw", "secret": "hidden-secret",
           "region": "eu-central-1"}
    server.reply = Response(json={**env, "key": "hidden-key", "session": "hidden-session"})
    result = vero.run({"env": env, **plan(
        task("login", step("/login", "status == 0", results={"key": "body.key"})),
        task("bearer", send(auth={"bearer": "{{ tasks.login.results.key }}"})),
        task("basic", send("/", "status == 0", auth={
            "basic": {"user": "{{ env.user }}", "password": "{{ env.pw }}"}})),
        task("aws", send("/", "status == 0", auth=aws(
            secretKey="{{ env.secret }}", region="{{ env.region }}",
            sessionToken="hidden-session"))))}, "--jobs", 1, url=server.url)
    assert list(result.states.values()).count("failed") == 3
    assert "hidden-" not in result.stdout
    assert base64.b64encode(b"ada-lovelace:hidden-pw").decode() not in result.stdout
    assert '{"user":"ada-lovelace","pw":"«secret pw»","secret":"«secret secret»",' \
           '"region":"eu-central-1","key":"«secret key»"' in result.stdout


@pytest.mark.parametrize("service", ["execute-api", "s3"])
@pytest.mark.parametrize("token", [None, "a/session+token=="])
def test_sigv4_agrees_with_botocore(vero, server, service, token):
    vero.write("data.bin", bytes(range(256)))
    paths = ["", "/", "//a//b/", "/a/./b/../c/..", "/a b/ü/%2F~", "/?b=2&a=2&a=1&a&c=&=d&a-b=1&A=0",
             "/?q=a+b%20c%2b&path=/x:y&%C3%BC=%7e"]
    paths += ["/a(1)+b=c:@$,;!*"] if service != "s3" else []
    requests = [{"url": f"$url{path}"} for path in paths] + [
        {"query": {"z": ["b c", "a&"], "é": ""}},
        {"headers": {"X-Many": ["b", "a"], "X-Gaps": " a   b\t c ", "X-Empty": "", "Cookie": "a=1",
                     "Host": "api.test"}},
        *({"method": "POST", **body} for body in (
            {}, {"json": {"a": "é"}}, {"form": {"a": "b c"}}, {"body": "text"},
            {"bodyFile": "data.bin"}, {"multipart": {"files": {"f": "data.bin"}}}))]
    auth = aws(service, **({"sessionToken": token} if token else {}))
    result = vero.run({"defaults": {"auth": auth}, **plan(
        task("t", *(send(**http) for http in requests)))}, url=server.url)
    assert (result.status, len(server.requests)) == (0, len(requests))
    for request in server.requests:
        assert request.header("Authorization") == botocore_authorization(request, service, token)
        assert request.header("X-Amz-Security-Token") == token
        assert request.header("X-Amz-Content-Sha256") == (
            hashlib.sha256(request.body).hexdigest() if service == "s3" else None)


def test_s3_signs_a_key_in_the_form_that_it_encodes_it(vero, server):
    vero.run(plan(task("t", send("/a(1)%7e", auth=aws("s3")))), url=server.url)
    request = server.requests[0]
    assert request.path == "/a(1)%7e"
    request.path = "/a%281%29~"
    assert request.header("Authorization") == botocore_authorization(request, "s3")


def test_a_plan_may_fix_the_date_and_the_payload_hash(vero, server):
    headers = {"x-amz-date": "20150830T123600Z", "x-amz-content-sha256": "UNSIGNED-PAYLOAD"}
    vero.run(plan(task("t", send(auth=aws(), headers=headers))), url=server.url)
    request = server.requests[0]
    assert {name: request.header(name) for name in headers} == headers
    assert request.header("Authorization") == botocore_authorization(request, "execute-api")


def test_retries_and_hops_are_signed_afresh_until_the_host_changes(vero, serve):
    home, away = serve(), serve()
    home.reply = {"/a": in_turn(Response(503), Response(303, headers={"Location": "/b?x=1"})),
                  "/b": Response(302, headers={"Location": f"{away.url}/c"}), "/d": Response()}
    away.reply = Response(302, headers={"Location": f"{home.url}/d"})
    first = send("/a", method="POST", json=[1], followRedirects=True,
                 auth=aws("s3", sessionToken="t"))
    result = vero.run(plan(task("t", {**first, "retry": {"on": "5xx", "attempts": 2,
                                                         "delay": "0ms"}})), url=home.url)
    assert (result.status, home.targets) == (0, ["/a", "/a", "/b?x=1", "/d"])
    for request in home.requests[:3]:
        assert request.header("Authorization") == botocore_authorization(request, "s3", "t")
    for request in (away.requests[0], home.requests[3]):
        assert [name for name, _ in request.headers] == ["Host", "Accept-Encoding", "User-Agent"]


def test_an_included_login_serves_the_plan_until_that_sets_its_own(vero, server):
    server.reply = Response(json={"key": "k1"})
    vero.write("auth.yaml", {"defaults": {"auth": {"bearer": "{{ tasks.login.results.key }}"}},
                             **plan(task("login", step("/login", results={"key": "body.key"})))},
               url=server.url)
    for name, defaults in {"a": {}, "b": {"auth": {"bearer": "k2"}}, "c": {"auth": None}}.items():
        vero.write(f"{name}.yaml", {"include": ["auth.yaml"], "defaults": defaults,
                                    **plan(task(name))}, url=server.url)
    assert vero("run", "a.yaml", "b.yaml", "c.yaml").status == 0
    assert authorizations(server) == {"/login": None, "/a": "Bearer k1", "/b": "Bearer k2",
                                      "/c": None}
