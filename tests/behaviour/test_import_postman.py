"""An imported Postman collection sends what Postman sends."""

import base64
import json
import re

import pytest

from postman import auth, import_collection, pairs, post, request, script, todos
from scripted import Response

OFF = {"key": "off", "value": "1", "disabled": True}


def run(vero, **env):
    assert vero("run", "plan.yaml", env=env).status == 0


def test_requests_keep_their_order_and_folders_become_tags(vero, server):
    inner = {"name": "Old orders", "item": [request("c")]}
    result = import_collection(vero, server, request("z"),
                               {"name": "Orders", "item": [request("b"), inner]}, request("b"))
    run(vero)
    assert server.targets == ["/z", "/b", "/c", "/b"]
    assert server.peak == 1
    assert "tags: [orders, old-orders]" in result.stdout


def test_a_url_is_made_of_its_parts(vero, server):
    url = {"raw": "http://127.0.0.1:1/stale", "host": ["{{base}}"],
           "path": ["u", ":id", "{{sub path}}", ":file.json"],
           "variable": pairs(id="{{id}}", file="f"),
           "query": [*pairs(z='x y&"%20', flag=None), OFF, *pairs(a="{{id}}")]}
    bare = {"name": "bare", "request": f"{server.address}/bare?x=1"}
    import_collection(vero, server, request("a", url), bare, variables={"id": 7, "sub path": "a/b"})
    run(vero)
    assert server.targets == ["/u/7/a/b/f.json?z=x%20y%26%22%20&flag&a=7", "/bare?x=1"]


def test_variables_nest_and_those_of_a_folder_are_ignored(vero, server):
    folder = {"name": "f", "variable": [*pairs(v="inner"), {**OFF, "key": "w"}],
              "item": [request("b/{{w}}")]}
    import_collection(vero, server, request("a/{{w}}"), folder, request("c/{{v}}"),
                      variables={"v": "outer", "w": "w-{{v}}"})
    run(vero)
    assert server.targets == ["/a/w-outer", "/b/w-outer", "/c/outer"]


@pytest.mark.parametrize("url", ["{{host}}/a", "{{scheme}}://{{host}}:{{port}}/a",
                                 "{{host}}{{path}}", "https://{{host}}/{{loop}}", "{{empty}}/a"])
def test_a_variable_with_no_value_must_be_given(vero, server, url):
    import_collection(vero, server, request("a", url), variables={"loop": "x{{loop}}", "empty": ""})
    refusal = vero("run", "plan.yaml").stderr
    assert set(re.findall(r"{{(\w+)}}", url)) == set(re.findall(r"--env (\w+)=", refusal))


def test_a_name_that_is_made_from_a_variable_is_a_todo(vero, server):
    result = import_collection(vero, server, request("{{a_{{stage}}}}"), variables={"stage": "a"})
    assert todos(result) == ["a plan cannot work out the name in {{a_{{stage}}}}"]


def test_dynamic_variables_are_drawn_for_each_request(vero, server):
    headers = pairs(Id="{{$guid}}", At="{{$timestamp}}", N="{{$randomInt}}", Via="{{mail}}")
    result = import_collection(vero, server, request("a", header=headers),
                               request("b/{{$randomCity}}", header=headers),
                               variables={"mail": "{{$guid}}@x"})
    assert vero("run", "plan.yaml", "--env", "randomCity=Rome").status == 0
    first, second = server.requests
    assert len(first.header("Id")) == 36 and first.header("Id") != second.header("Id")
    assert first.header("Via") != second.header("Via")
    assert abs(int(first.header("At")) - (vero.folder / "plan.yaml").stat().st_mtime) < 600
    assert 0 <= int(first.header("N")) <= 1000
    assert todos(result) == ["Postman makes up a value for $randomCity"]


def test_auth_is_inherited_and_never_in_clear(vero, server):
    version_2_0 = {"type": "basic", "basic": {"username": "ada", "password": "hidden-2"}}
    folder = {"name": "f", "auth": version_2_0, "item": [
        request("basic", auth=None), request("none", auth={"type": "noauth"}),
        request("key", auth=auth("apikey", key="X-K", value="hidden-3")),
        request("query", auth=auth("apikey", key="k", value="hidden-3", **{"in": "query"})),
        request("oauth", auth=auth("oauth2", accessToken="hidden-4", headerPrefix="Token")),
        request("aws", auth=auth("awsv4", accessKey="hidden-5", secretKey="hidden-6")),
        request("digest", auth=auth("digest", username="ada", password="hidden-2")),
        request("hawk", auth=auth("hawk", authKey="hidden-7"))]}
    result = import_collection(vero, server, request("bearer"), folder,
                               auth=auth("bearer", token="{{t}}"), variables={"t": "hidden-1"})
    assert "hidden-" not in result.stdout
    assert todos(result) == ["vero has no hawk auth, so this request is sent without it"]
    assert "digest: user: ada" in " ".join(result.stdout.split())
    states = vero("run", "plan.yaml", env=dict(
        T="t", PASSWORD="p", API_KEY="k1", ACCESS_TOKEN="a", AWS_ACCESS_KEY="AK",
        AWS_SECRET_KEY="s")).states
    assert [name for name in states if states[name] != "passed"] == ["hawk"]
    sent = [(each.header("Authorization") or "").partition("/")[0] for each in server.requests]
    assert sent == ["Bearer t", "Basic " + base64.b64encode(b"ada:p").decode(), "", "", "",
                    "Token a", "AWS4-HMAC-SHA256 Credential=AK", "", ""]
    assert (server.requests[3].header("X-K"), server.targets[4]) == ("k1", "/query?k=k1")


def test_variables_in_raw_json_keep_their_types(vero, server):
    raw = '{"a": {{n}}, /* c */ "b": "{{n}}", "c": [{{s}}, "{{s}}", "//{{s}}"], "d": {{o}}} // c'
    import_collection(vero, server, post("a", "raw", raw, "json"),
                      post("b", "raw", '{"{{s}}": 1{{s}}}', "json"),
                      variables={"n": 7, "s": "3", "o": '{"x":null}'})
    run(vero)
    assert [each.body for each in server.requests] == [
        b'{"a":7,"b":"7","c":[3,"3","//3"],"d":{"x":null}}', b'{"3": 13}']
    assert {each.header("Content-Type") for each in server.requests} == {"application/json"}


def test_escapes_in_a_variable_are_those_of_the_json_around_it(vero, server):
    graphql = {"query": '{ a(x: "{{v}}") }', "variables": '{"v": "{{v}}"}'}
    result = import_collection(
        vero, server, post("a", "raw", '{"a": "{{v}}", "b": "<{{w}}>", "c": "{{q}}"}', "json"),
        post("b", "graphql", graphql), variables={"v": r"1\n\"", "w": "{{v}}", "q": '"'})
    assert todos(result) == ["env.q is escaped in this JSON, but Postman sends it as it is"]
    run(vero)
    assert [json.loads(each.body) for each in server.requests] == [
        {"a": '1\n"', "b": '<1\n">', "c": '"'},
        {"query": r'{ a(x: "1\n\"") }', "variables": {"v": '1\n"'}}]


def test_every_body_mode(vero, server):
    vero.write("a.bin", b"\0\1")
    files = [{"key": "f", "type": "file", "src": name} for name in ("a.bin", "/no/such.png")]
    text = {"mode": "raw", "raw": "x"}
    result = import_collection(
        vero, server, post("text", "raw", "{{ {{v}}"), post("xml", "raw", "<a/>", "xml"),
        post("form", "urlencoded", [*pairs(a="{{v}}&"), OFF]),
        post("graphql", "graphql", {"query": '{ a(x: "{{v}}") }', "variables": '{"v": {{v}}}'}),
        post("file", "file", {"src": "a.bin"}), request("pruned", body=text),
        request("kept", body=text, settings={"disableBodyPruning": True}),
        request("disabled", method="POST", body={**text, "disabled": True}),
        post("parts", "formdata", [*pairs(a="{{v}}"), OFF, *files]), variables={"v": "1"})
    assert vero("run", "plan.yaml", "--env", "f=x").states["parts"] == "failed"
    *plain, parts = server.requests
    assert [(each.header("Content-Type"), each.body) for each in plain] == [
        ("text/plain", b"{{ 1"), ("application/xml", b"<a/>"),
        ("application/x-www-form-urlencoded", b"a=1%26"),
        ("application/json", rb'{"query":"{ a(x: \"1\") }","variables":{"v":1}}'),
        ("application/octet-stream", b"\0\1"), (None, b""), ("text/plain", b"x"), (None, b"")]
    assert re.findall(rb'; name="(\w+)"', parts.body) == [b"a", b"f", b"f"]
    assert len(todos(result)) == 2 and "/no/such.png" in result.stdout


def test_headers(vero, server):
    headers = [OFF, *pairs(**{"{{name}}": "1", "{{who}}": "2", "": ""})]
    result = import_collection(
        vero, server, request("b", header="X-A: 2\n// X-B: 3\n"),
        request("a", header=headers), variables={"name": "X-A"})
    assert vero("run", "plan.yaml").states == {"b": "passed", "a": "failed"}
    assert [[pair for pair in each.headers if pair[0] in ("X-A", "X-B", "off", "TODO")]
            for each in server.requests] == [[("X-A", "2")], [("X-A", "1")]]
    assert "the name {{who}} is left out, because it cannot be a template" in todos(result)


def test_redirects_are_followed_with_their_cookies_unless_switched_off(vero, server):
    server.reply = {"/a": Response(302, headers={"Location": "/b", "Set-Cookie": "s=1"}),
                    "/b": Response()}
    import_collection(vero, server, request("a"), request("a", settings={"followRedirects": False}))
    run(vero)
    assert server.targets == ["/a", "/b", "/a"]
    assert server.requests[1].header("Cookie") == "s=1"


def test_cookies_pass_from_request_to_request(vero, server):
    server.reply = lambda sent: Response(headers={"Set-Cookie": sent.path[1:] + "=1"})
    import_collection(vero, server, request("a"), request("b", settings={"disableCookies": True}),
                      request("c"), request("d"))
    run(vero)
    assert [each.header("Cookie") for each in server.requests] == [None, None, "a=1", "a=1; c=1"]


def test_a_login_token_becomes_an_edge(vero, server):
    server.reply = Response(json={"token": "issued-by-login"})
    login = request("login", method="POST", auth={"type": "noauth"}, test="""
        var jsonData = pm.response.json();
        pm.environment.set("token", jsonData.token);""")
    result = import_collection(vero, server, login, request("me", header=pairs(Via="{{via}}")),
                               auth=auth("bearer", token="{{token}}"),
                               variables={"token": "", "via": "v {{token}}"})
    assert "{{ tasks.login.results.token }}" in result.stdout and not todos(result)
    run(vero)
    assert server.requests[1].header("Authorization") == "Bearer issued-by-login"
    assert server.requests[1].header("Via") == "v issued-by-login"


@pytest.mark.parametrize("scopes, declared, sent", [
    ("globals", {"v": "declared"}, "declared"),
    ("globals", {}, "globals"),
    ("collectionVariables globals", {"v": "declared"}, "collectionVariables"),
    ("environment collectionVariables", {}, "environment"),
    ("variables environment", {}, "variables"),
])
def test_the_narrowest_scope_wins(vero, server, scopes, declared, sent):
    server.reply = Response(json={scope: scope for scope in scopes.split()})
    sets = "".join(f"pm.{each}.set('v', pm.response.json().{each});" for each in scopes.split())
    gets = "".join(f"pm.expect(pm.{each}.get('v')).to.eql('{each}');" for each in scopes.split())
    assert not todos(import_collection(vero, server, request("a", test=sets),
                                       request("b", "{{base}}/{{v}}", test=gets),
                                       variables=declared))
    run(vero)
    assert server.targets[1] == "/" + sent


def test_a_scope_that_the_collection_does_not_show_is_a_todo(vero, server):
    result = import_collection(vero, server, request("a", test="""
        pm.expect(pm.response.text()).to.eql(pm.environment.get('v'));
        if (odd) pm.globals.set('w', 1);"""), request("b/{{w}}"), variables={"v": "1"})
    assert "a script reads v from the environment" in todos(result)[0]
    assert "a script line that is not translated sets w" in todos(result)


def test_inherited_scripts_run_for_each_request(vero, server):
    server.reply = Response(json={"a": 1})
    folder = {"name": "f", "item": [request("b"), request("c")],
              "event": [script("test", "pm.expect(pm.response.json().a).to.eql(1)\nreport()")]}
    result = import_collection(vero, server, request("a"), folder,
                               event=[script("test", "pm.response.to.be.ok"),
                                      {**script("test", "off()"), "disabled": True}])
    assert (result.stdout.count("status == 200"), result.stdout.count(").a == 1")) == (3, 2)
    assert todos(result) == ["folder's script: report()",
                             "the folder's script runs here too; see the todo of b"]


def test_a_pre_request_script_draws_its_value_once(vero, server):
    before = """
        const id = pm.variables.replaceIn("{{$guid}}");
        pm.environment.set("ref", `r-${id}`);
        pm.environment.set("password", "hidden-in-script");"""
    result = import_collection(vero, server, request("a/{{ref}}", before=before),
                               request("a/{{ref}}", before="sign();"))
    assert vero("run", "plan.yaml").states == {"a-ref": "passed", "a-ref-2": "failed"}
    assert server.targets[0] == server.targets[1] and len(server.targets[0]) == len("/a/r-") + 36
    assert todos(result) == ["pre-request script: sign();"]
    assert "hidden-in-script" not in result.stdout


def import_environment(vero, values, scope="environment"):
    export = {"name": "Staging", "values": values, "_postman_variable_scope": scope}
    result = vero("import", "postman", vero.write("staging.json", json.dumps(export).encode()))
    assert result.status == 0
    vero.write("staging.yaml", result.stdout.encode())
    return result


def test_an_environment_becomes_an_env_file_for_the_collection(vero, server):
    headers = pairs(A="{{api_token}} {{pin}}", B="{{user id}} {{name}} {{off}} {{n}} {{ref}}")
    import_collection(vero, server, request("a", "{{base_url}}/a", header=headers,
                                            before="pm.environment.set('ref', 'new')"),
                      variables={"name": "ada", "off": "0", "n": 1})
    result = import_environment(vero, [
        *pairs(base_url="{{base}}/{{stage}}", stage="old", api_token="hidden-1", n="2", ref="old"),
        *pairs(stage="v2", **{"user id": "007"}), {"key": "off", "value": "1", "enabled": False},
        {"key": "pin", "value": "hidden-2", "type": "secret"}])
    assert "hidden-" not in result.stdout and "imported 7 variables, with 0 TODOs" in result.stderr
    assert vero("run", "plan.yaml", "--env-file", "staging.yaml",
                env={"API_TOKEN": "t", "PIN": "p"}).status == 0
    [sent] = server.requests
    assert (sent.target, sent.header("A"), sent.header("B")) == ("/v2/a", "t p", "007 ada 0 2 new")


def test_what_an_env_file_cannot_say_is_a_todo(vero):
    result = import_environment(vero, pairs(a_b="1", aB="2", id="{{$guid}}"), "globals")
    assert todos(result) == [
        "remove any name that the collection gives a value, since that wins in Postman",
        "aB and another name both make aB; see which is which in the plan",
        "Postman makes up a new $guid for each use"]


@pytest.mark.parametrize("document, words", [
    ({"id": "1", "name": "a", "order": [], "requests": []}, "Postman 1 collection; import it"),
    ({"name": "a", "values": [], "_postman_variable_scope": "environment"}, "no variable"),
    ({"info": {"schema": "https://schema.postman.com/json/collection/v3.0.0/"}, "item": []},
     "Postman 3.0.0 collection; export it"),
    ({"info": {}, "item": "a"}, '"item" must be a list'),
    ({"info": {}, "item": []}, "no request"),
])
def test_another_kind_of_file_is_named(vero, document, words):
    result = vero("import", "postman", vero.write("a.json", json.dumps(document).encode()))
    assert (result.status, result.stdout) == (2, "")
    assert words in result.stderr


@pytest.mark.parametrize("url, written", [("http://a b{{$guid}}/", "http://a b{{ uuid() }}/"),
                                          ("http://h:{{$guid}}/", "http://h:{{ uuid() }}/")])
def test_a_url_that_no_random_value_mends_is_a_todo(vero, server, url, written):
    result = import_collection(vero, server, request("bad", url),
                               request("good", "http://h/{{$guid}}"))
    assert todos(result) == [f'"{written}" does not make a URL']
