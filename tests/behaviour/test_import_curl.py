"""A plan that was imported from curl commands sends what curl sends."""

import os
import re
import subprocess

import pytest

from imports import imported, refusal
from plans import plan, task
from runner import block
from scripted import Response

FILES = {"a.txt": b"one\r\ntwo\n", "b.bin": b"\0\xff\n", "c.json": b'{"a":1}', "d e.png": b"png",
         "headers": b"X-A: 1\r\nX-B: 2\n"}
COMMANDS = r"""
curl URL
curl -sSLo/dev/null -XDELETE --url URL/a?b=1#c
curl -I URL/a/../b/./c
curl --path-as-is URL/a/../b
curl -g 'URL/{{a}}/[1]?b={{c}}' --request-target '/{{a}}/[1]?{{{'
curl 'URL/a?b\[0\]=\{1\}&c[]=2'
curl -X GET -d a=1 URL
curl -X POST URL
curl -d '' URL
curl -d b=2 --data a=1 --data-raw @c --data-ascii 'd e' URL
curl -d 'a=007&b=x+y&b=1.10' URL
curl -d @a.txt URL
curl -d @c.json -H 'Content-Type: application/json' URL
curl --data-binary @b.bin URL
curl --data-binary @a.txt -d x URL
curl --data-urlencode 'a=b c&é' --data-urlencode '=x=y' --data-urlencode 'p q' URL
curl --data-urlencode n@a.txt --data-urlencode @a.txt URL
curl --json '{"a":"007","b":1.10,"c":[null,true,{},[],[[1e3]]],"<<":"{{ x }}","no":"~"}' URL
curl --json '{"a":' --json '007}' URL
curl --json '{"{{k}}":1,"secretRef":"a"}' URL
curl --json '{"secretRef":"a"}' -H 'accept: text/x' URL
curl --json $'{\n  "a": "it\'s \\u00e9 \u00e9"\n}' URL
curl --data-binary $'\xff\x01\t\r\n\e[0m' URL
curl -G -d a=1 --data-urlencode 'q=b c' 'URL/s?z=0'
curl -IG -d a=1 URL
curl --url-query 'a=b c' --url-query +d=%20 URL
curl -F a=1 -F 'b="x;y"' --form-string 'c=@d;e' -F f=@a.txt -F 'g=@d e.png' URL
curl -F 'a=<c.json' -F 'f=@b.bin;type=a/b;charset=c;filename="x y"' -F f=@c.json URL
curl -H 'X-A: 1' -H 'x-b:007' -H 'X-A: 2' -H 'X-Empty;' -H 'Accept:' -H 'X-C: {{ a }} #b: c' URL
curl -H @headers -A 'me/1' -e http://from.test/ -r 0-9 -H 'Host: api.test' URL
curl -T a.txt -H 'Content-Type: text/plain' -H Expect: URL/in/
curl "URL/a"b'c' -d "a\"\\\$\`\b"'\n'\ c
echo '{"a": 1}' | curl --json @- URL | cat
curl -d "$(cat c.json)" -m 2.5 URL > /dev/null 2>&1
ID=7; OPTS='-X PUT'; curl $OPTS "URL/a/$ID/${NONE:-b}" --json "{\"id\":$ID,\"s\":\"$ID\"}"
curl -d a=1 URL/first URL/second --next URL/third
""".strip().split("\n") + ["curl URL --data-binary @- <<EOF | cat\n {\n\t$ID \\$ \"\n}\nEOF",
                           "curl URL \\\n  -d 'a\n\n' \\\n  -d b # a comment"]


def seen(request):
    """All of a request but the order of its headers, its boundary, and the client's own name."""
    lowered = [(name.lower(), value) for name, value in request.headers]
    boundary = (request.header("Content-Type") or "").partition("boundary=")[2]
    headers = [(name, value.replace(boundary, "")) for name, value in lowered
               if not (name == "user-agent" and value.startswith(("curl/", "vero")))
               and (name, value) not in [("accept-encoding", "gzip"), ("content-length", "0")]
               and not (boundary and name == "content-length")]
    # Versions of curl differ in the case of the escapes in a query.
    target = re.sub("%[0-9a-f]{2}", lambda escape: escape[0].upper(), request.target)
    return (request.method, target, sorted(headers, key=lambda header: header[0]),
            request.body.replace(boundary.encode(), b""))


def sent_by_curl(vero, server, script, env):
    inherited = {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH")
                 if name in os.environ}
    subprocess.run(["bash", "-e", "-c", script], cwd=vero.folder, check=True, timeout=20,
                   env=inherited | env | {"CURL_HOME": vero.folder, "LC_ALL": "C.UTF-8"},
                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    return taken(server)


def sent_by_plan(vero, server, env=None):
    assert vero("run", "plan.yaml", "--jobs", 1, env=env).status == 0
    return taken(server)


def taken(server):
    requests, server.requests = server.requests, []
    return [seen(request) for request in requests]


def test_every_option_sends_what_curl_sends(vero, server):
    for name, content in FILES.items():
        vero.write(name, content)
    script = "\n".join(COMMANDS).replace("URL", server.url)
    assert imported(vero, "curl", script.encode()).todos == []
    expected = sent_by_curl(vero, server, script, {})
    assert len(expected) == len(COMMANDS) + 2
    for ours, curls in zip(sent_by_plan(vero, server), expected, strict=True):
        assert ours == curls


@pytest.mark.parametrize("options, secrets", [
    ("-u ada:pw:1", {"PASSWORD": "pw:1"}),
    ("-u sk_key1:", {"API_KEY": "sk_key1"}),
    ("-H 'Authorization: Basic YWRhOnB3MQ=='", {"PASSWORD": "pw1"}),
    ("-H 'authorization: Bearer t0k'", {"TOKEN": "t0k"}),
    ("--oauth2-bearer t0k", {"TOKEN": "t0k"}),
    ("-H 'Authorization: Token t0k'", {"AUTHORIZATION": "t0k"}),
    ("-H 'X-Api-Key: k3y' -H 'Private-Token: t0k'", {"API_KEY": "k3y", "PRIVATE_TOKEN": "t0k"}),
    ("-b 'sid=s3s; id=1d'", {"SID": "s3s", "ID": "1d"}),
    ("-b 'a=1; b=2; c=3; d=long-cookie' -H 'X-D: long-cookie'",
     {"COOKIE": "a=1; b=2; c=3; d=long-cookie", "D": "long-cookie"}),
    ("-G -d 'access_token=a%2Fb&api_key=c=d'", {"ACCESS_TOKEN": "a/b", "API_KEY": "c=d"}),
    ("-d 'password=p%26w&user=ada'", {"PASSWORD": "p&w"}),
    ("-d 'user=ada&Client_Secret=s3c'", {"CLIENT_SECRET": "s3c"}),
    ("-F password=pw1", {"PASSWORD": "pw1"}),
    ("""--json '{"a":[{"idToken":"t\\"0k"}]}'""", {"ID_TOKEN": 't"0k'}),
    ("""--json '{ "new_password" : "pw1" }'""", {"NEW_PASSWORD": "pw1"}),
    ("""--json '{"password":98765432,"again":98765432,"token":0}'""", {"PASSWORD": "98765432"}),
    ("""--json '{ "passcode": 987654, "auth": 1 }'""", {"PASSCODE": "987654"}),
    ("-d '<a><Password>pw1</Password></a>'", {"PASSWORD": "pw1"}),
    ("-e 'http://ada:pw1@a.test/?token=t0k'", {"SECRET": "pw1", "TOKEN": "t0k"}),
    ("-d x=long-token -H 'Authorization: Bearer long-token'", {"TOKEN": "long-token"}),
    ('-H "Authorization: Bearer $MY_TOKEN"', {"MY_TOKEN": "t0k"}),
    ('-u "$PAIR"', {"PAIR": "ada:pw1"}),
    ('--data-urlencode "q=$Q"', {"Q": "a&b c"}),
    ('-G -d "a=${A}" --data-urlencode "b=$B"', {"A": "x/y", "B": "p/q"}),
])
def test_credentials_and_variables_are_read_from_the_environment(vero, server, options, secrets):
    script = f"curl {server.url} {options}"
    result = imported(vero, "curl", script.encode())
    assert (sorted(result.secrets), result.todos) == (sorted(secrets), [])
    assert not [value for value in secrets.values() if value in result.text]
    assert sent_by_plan(vero, server, secrets) == sent_by_curl(vero, server, script, secrets)


def test_a_script_becomes_a_plan_to_keep(vero):
    assert imported(vero, "curl", r"""
        ```sh
        export TOKEN=abc123def456
        # Find it
        $ curl https://api.example.test/v1/orders/4711 \
            -H "Authorization: Bearer $TOKEN"
        $ curl https://api.example.test/v1/orders -H "Authorization: Bearer $TOKEN" \
            --json '{"sku":"007","items":[{"qty":2}]}'
        $ curl https://files.example.test/abc123def456 -H "Authorization: Bearer $TOKEN" | jq .
        ```
        """).text == block("""
        # Before a run, set these in the environment or in an --env-file:
        #   TOKEN
        env:
          token: { secretRef: TOKEN }
          baseUrl: https://api.example.test
          filesExampleUrl: https://files.example.test
        defaults:
          baseUrl: "{{ env.baseUrl }}"
          auth:
            bearer: "{{ env.token }}"
        tasks:
          # Find it
          - name: get-orders
            steps:
              - http:
                  url: /v1/orders/4711
                  headers:
                    Accept: "*/*"
                assert:
                  - status < 400

          - name: post-orders
            needs: [get-orders]
            steps:
              - http:
                  method: POST
                  url: /v1/orders
                  headers:
                    Accept: application/json
                  json:
                    sku: "007"
                    items:
                      - qty: 2
                assert:
                  - status < 400

          - name: get-root
            needs: [post-orders]
            steps:
              - http:
                  url: "{{ env.filesExampleUrl }}/{{ env.token }}"
                  headers:
                    Accept: "*/*"
                  auth:
                    bearer: "{{ env.token }}"
                assert:
                  - status < 400
        """)


BODY = '{"a":"50%AB é & \\"b\\"\\n",\n"c":"😀!"}'
COPIES = {
    "chrome": r"""curl 'URL/a?b=%C3%A9&c=1' \
  -H 'content-type: application/json' \
  --data-raw $'{"a":"50%AB \u00e9 & \\"b\\"\\n",\n"c":"\ud83d\ude00\u0021"}'""",
    "safari": r"""curl 'URL/a?b=%C3%A9&c=1' \
-X 'POST' \
-H 'Content-Type: application/json' \
--data-binary $'{"a":"50%AB é & \\"b\\"\\n",\n"c":"😀\041"}'""",
    "chrome-cmd": r"""curl ^"URL/a?b=^%^C3^%^A9^&c=1^" ^
  -H ^"content-type: application/json^" ^
  --data-raw ^"^{^\^"a^\^":^\^"50^%^AB ^é ^& ^\^\^\^"b^\^\^\^"^\^\n^\^",^

^\^"c^\^":^\^"^😀^!^\^"^}^"
""",
    "firefox-cmd": r"""curl.exe "URL/a?b=%C3%A9&c=1" -X POST ^
 -H "Content-Type: application/json" --data-raw "{""a"":""50%AB é & \\\"b\\\"\n"","^

"\"c\":\"😀!\"}"
""",
}
SAVED = {"plain": str.encode,
         "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
         "cr": lambda text: text.replace("\n", "\r").encode(),
         "utf-16": lambda text: text.encode("utf-16")}


@pytest.mark.parametrize("browser", COPIES)
def test_a_browsers_copy_sends_the_browsers_request(vero, server, browser):
    plans = [imported(vero, "curl", save(COPIES[browser].replace("URL", server.url)))
             for save in SAVED.values()]
    assert plans[0].todos == [] and all(other == plans[0] for other in plans)
    [(method, target, _, body)] = sent_by_plan(vero, server)
    assert (method, target, body.decode()) == ("POST", "/a?b=%C3%A9&c=1", BODY)


def test_veros_own_copy_comes_back_as_the_same_request(terminal, vero, server):
    requests = [
        {"url": "$url/a%2fb/../c?d[]={1}", "headers": {"Empty": "", "X-A": "a\tb\x1b'"}},
        {"method": "HEAD"}, {"method": "POST"}, {"method": "PUT", "bodyFile": "b.bin"},
        {"method": "POST", "json": {"a": "it's $(x)"}, "auth": {"bearer": "{{ env.key }}"}},
        {"method": "POST", "body": "-v\r\n\x001%s\n\n"},
        {"method": "POST", "multipart": {"fields": {"a": "1"}, "files": {"b": "b.bin"}}}]
    vero.write("b.bin", FILES["b.bin"])
    tasks = [task(f"t{number}", {"http": {"url": "$url/x"} | http, "assert": ["status == 200"]})
             for number, http in enumerate(requests)]
    vero.write("own.yaml", plan(*tasks) | {"env": {"key": {"secretRef": "KEY"}}}, url=server.url)
    term = terminal("run", "--jobs", 1, "own.yaml", env={"KEY": "hidden-key"})
    term.wait_for(f"{len(requests)} passed")
    result = imported(vero, "curl", b"\n".join(term.copy("y", "c", "j") for _ in requests))
    assert result.todos == []
    assert vero("run", "plan.yaml", "-j1", env={result.secrets[0]: "hidden-key"}).status == 0
    sent = [request.raw for request in server.requests]
    assert sent[len(requests):] == sent[:len(requests)]


def test_files_are_named_from_where_the_plan_is_saved(vero):
    vero.write("a.txt", b"a")
    script = vero.write("source", "curl a.test -T a.txt; curl a.test -F a=@a.txt")
    with open(vero.folder / vero.write("plans/p.yaml", ""), "w") as saved:
        assert vero.start("import", "curl", script, stdout=saved).wait().status == 0
    assert (vero.folder / "plans/p.yaml").read_text().count(" ../a.txt\n") == 2
    assert vero("check", "plans/p.yaml").status == 0


@pytest.mark.parametrize("script", [
    "curl -f URL/a || POST",
    "curl -f URL/a ||\n  # why\n  echo x | POST && POST",
    "curl -f URL/a || { echo; POST; }",
    "curl -f URL/a || {\n  POST\n}",
    "curl -f URL/a || (echo; POST)",
    "curl -f URL/a || X=$(POST)",
    "curl URL/a | is-down && POST",
    "curl URL/a; [ -n x ] && POST",
    "curl URL/a; if a; then if b; then POST; fi; POST; elif c; then POST; else POST; fi",
    "curl URL/a | while read id; do\n  POST\ndone",
    "curl URL/a; for i in 1 2; do POST; done",
    "curl URL/a; case x in\n  a) POST;;\n  (b) POST;;\nesac",
    "f() { POST; }; curl URL/a",
    "function clean-up {\n  POST\n}\ncurl URL/a",
    "f ()\n{\n  echo\n  POST\n}\ncurl URL/a",
    'curl ^"URL/a^" || POST',
    'curl ^"URL/a^"\nif errorlevel 1 (\n  POST\n) else (\n  POST\n)',
])
def test_a_command_that_may_not_run_is_a_todo(vero, server, script):
    whole = script.replace("POST", "curl -X POST URL/no") + "\ncurl URL/b && curl URL/c"
    result = imported(vero, "curl", whole.replace("URL", server.url).encode())
    assert sum("may not run" in todo for todo in result.todos) == script.count("POST")
    assert [request[1] for request in sent_by_plan(vero, server)] == ["/a", "/b", "/c"]


def test_nothing_is_sent_after_an_exit(vero, server):
    script = "curl URL/a || exit 1\ncurl URL/b\nexit\ncurl URL/no".replace("URL", server.url)
    assert "line 4 may not run" in imported(vero, "curl", script.encode()).text
    assert [request[1] for request in sent_by_plan(vero, server)] == ["/a", "/b"]


def test_a_variable_that_is_set_on_a_condition_is_a_todo(vero):
    result = imported(vero, "curl", b"ID=1; a || ID=2; curl -X DELETE a.test/$ID")
    assert (result.secrets, result.todos[-1]) == (
        ["ID"], "set ID; the script does so on a condition")


def test_location_follows_redirects(vero, server):
    server.reply = {"/a": Response(302, headers={"Location": "/b"}), "/b": Response()}
    script = f"curl {server.url}/a; curl -Ld x {server.url}/a"
    imported(vero, "curl", script.encode())
    sent = [request[:2] for request in sent_by_plan(vero, server)]
    assert sent == [("GET", "/a"), ("POST", "/a"), ("GET", "/b")]


@pytest.mark.parametrize("options, todo", [
    ("--frobnicate hunter2", "curl's --frobnicate is not translated"),
    ("-sWk", "curl's -W is not translated"),
    ("-k", "curl's -k is not translated; run with --insecure-skip-verify"),
    ("--pass hunter2", "curl's --pass is not translated"),
    ("-Uada:hunter2", "curl's -U is not translated"),
    ("--ntlm -u ada:hunter2", "sends the password as Basic"),
    ("--unix-socket app.sock", "run with --unix-socket"),
    ("-b jar.txt", "reads cookies from a file"),
    ("-d @missing.json", "the body's file was not found"),
    ("-F a=@missing.png", "a file; put it under multipart.files"),
    ("-F 'a=1;type=text/x'", "without its type"),
    ("-F '{{a}}=1'", "cannot write its name"),
    ("-d @-", "standard input"),
    ("-X get", "in upper case"),
    ("-X 'M 2'", "set the method"),
    ("-H 'Transfer-Encoding: chunked'", "cannot be set by a plan"),
    ("-H 'A b: hunter2'", "must be named with"),
    ("-H $'A: hunter2\\r\\nB: c'", "has a CR, LF or NUL"),
    ("-H User-Agent:", "vero always sends one"),
    ('-H "$HEADER"', "a name cannot be a template"),
    ('-H "A: $(login hunter2)"', "set SHELL_VALUE to the value of $(login …"),
    ("-d a -F b=c", "more than one of"),
    ('; KEY="$(login hunter2)"; curl a.test -d $KEY', "set KEY to the value of"),
    ("--aws-sigv4 aws:amz -u a:hunter2", "lacks a valid region"),
    ("'http://a.test/[1-3]'", "as patterns"),
    ("ftp://ada:hunter2@a.test/", "must be http or https"),
    ("http://b.test:x/$ID", "has a port that is not a number"),
    ("http://a.test/<id>", "has <id> in its place"),
    ("http://a.test/?a=1&b=2", "an unquoted &"),
    ("; login hunter2", "line 1 is no curl command"),
])
def test_what_is_not_translated_is_a_todo(vero, options, todo):
    result = imported(vero, "curl", f"curl http://a.test {options}".encode())
    assert todo in result.todos[0]
    assert "hunter2" not in result.text + result.stderr


@pytest.mark.parametrize("script, message", [
    ("\n", "it is empty"),
    ("ls -l", "it holds no curl command"),
    ("f() { curl a.test; }", "no curl command outside a condition, a loop or a function"),
    ("\ncurl -s", "2: this curl command has no URL"),
    ("curl a.test -H", "1: curl's -H needs a value"),
    ("curl a.test \\\n -d \"a\n\n", "2: a quote is never closed"),
    ("curl a.test -d ‘a’", "1: a shell does not read typographic quotes"),
    ("curl " + "$(" * 99, "1: its commands are nested over the limit of 32 deep"),
    ("A='a b c d'\n" + 'A="$A$A$A$A$A$A$A$A"\n' * 20, "over the limit of 64 MiB"),
])
def test_a_bad_script_is_refused_with_its_line(vero, script, message):
    assert message in refusal(vero, "curl", script.encode())
