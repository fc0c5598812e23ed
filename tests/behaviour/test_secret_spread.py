"""What is secret in one place, or is computed from a secret, is hidden in every place."""

import gzip
import hashlib
import json

import pytest

from scripted import Response

SECRET = "Zq7-hush-0123456789"
FILES = {"--events": "e.jsonl", "--junit": "j.xml", "--json": "r.json", "--har": "r.har",
         "--html": "r.html", "--tap": "r.tap"}
PADDING = {"small": "", "large": "." * 20000}


def step(http=None, checks=("status == 201",), **keys):
    return {"http": {"url": "$url/", **(http or {})}, "assert": list(checks), **keys}


def passing(http=None, **keys):
    return step(http, ["status == 200"], **keys)


def plan(*steps, env=None, **keys):
    return {"env": env or {"unused": "x"}, "tasks": [{"name": "t", "steps": list(steps), **keys}]}


def run_hidden(vero, server, steps, *secrets, env=None):
    """Runs with every output and with none, and returns the latter, in which a step failed."""
    flags = [word for pair in FILES.items() for word in pair]
    full = vero.run(steps, "--verbose", *flags, env=env, url=server.url)
    texts = {name: (vero.folder / name).read_text() for name in FILES.values()}
    texts["replay"] = vero("report", "e.jsonl").stdout
    bare = vero.run(steps, env=env, url=server.url)
    assert (full.status, bare.status) == (1, 1), bare.stderr
    for name, text in {**texts, "verbose": full.stdout, "bare": bare.stdout}.items():
        assert text
        for secret in secrets:
            assert secret.lower() not in text.lower(), name
    return bare


def by_path(server, **replies):
    server.reply = lambda request: replies.get(request.target.strip("/"), Response(body="ok"))


@pytest.mark.parametrize("padding", PADDING.values(), ids=PADDING)
@pytest.mark.parametrize("member", [
    {"api_key": SECRET}, {"SecretAccessKey": SECRET}, {"token": {"value": SECRET}},
    {"apiKeys": [SECRET]}, {"next": f"/file?X-Amz-Signature={SECRET}"}], ids=lambda it: [*it][0])
def test_a_value_under_a_secret_name_is_hidden_beside_it_too(vero, server, member, padding):
    server.reply = Response(json={"echo": SECRET, "pageToken": "page-0002", "pad": padding,
                                  **member})
    result = run_hidden(vero, server, plan(step(checks=['body.echo == ""'])), SECRET)
    assert result.lines("<")[-1].startswith('{"echo":"«secret»","pageToken":"page-0002"')


@pytest.mark.parametrize("http", [
    {"headers": {"X-Goog-Api-Key": SECRET}}, {"query": {"access-token": SECRET}},
    {"method": "POST", "json": {"password": SECRET, "again": SECRET}},
    {"method": "POST", "form": {"user[password]": SECRET}},
    {"method": "POST", "multipart": {"fields": {"private_key": SECRET}}}],
    ids=lambda it: [*it][-1])
def test_what_a_passing_request_sent_is_hidden_in_a_later_response(vero, server, http):
    by_path(server, echo=Response(body=f"got {SECRET}"))
    result = run_hidden(vero, server, plan(passing(http), step({"url": "$url/echo"})), SECRET)
    assert result.lines("<")[-1] == "got «secret»"


@pytest.mark.parametrize("login", [
    Response(headers={"Set-Cookie": f"sid={SECRET}; Path=/"}),
    Response(headers={"X-Vault-Token": SECRET}), Response(json={"authToken": SECRET})],
    ids=["cookie", "header", "body"])
def test_what_a_passing_response_gave_is_hidden_in_a_later_one(vero, server, login):
    by_path(server, login=login, echo=Response(json={"session": SECRET}))
    steps = plan(passing({"url": "$url/login"}), step({"url": "$url/echo"}))
    assert run_hidden(vero, server, steps, SECRET).lines("<")[-1] == '{"session":"«secret»"}'


def test_a_numeric_password_leaves_valid_json(vero, server):
    server.reply = Response(json={"input": 73915824})
    steps = plan(step({"method": "POST", "json": {"password": 73915824}}))
    result = run_hidden(vero, server, steps, "73915824")
    assert json.loads(result.lines(">")[-1]) == {"password": "«secret»"}
    assert json.loads(result.lines("<")[-1]) == {"input": "«secret»"}


def test_a_password_of_a_csv_row_is_hidden_where_it_is_echoed(vero, server):
    (vero.folder / "users.csv").write_text(f"user,password\nada,{SECRET}\n")
    server.reply = Response(422, json={"input": SECRET, "errors": {"password": ["is too weak"]}})
    steps = plan(step({"method": "POST", "json": {"pw": "{{ row.password }}"}}),
                 each={"file": "users.csv"})
    assert run_hidden(vero, server, steps, SECRET).lines("<")[-1] == (
        '{"input":"«secret»","errors":{"password":["is too weak"]}}')


@pytest.mark.parametrize("first", [
    {"reply": Response(json={"pad": PADDING["large"] * 5, "api_key": SECRET})},
    {"reply": Response(body=f'{PADDING["large"]}<input name="csrf" value="{SECRET}">')},
    {"reply": Response(body=gzip.compress(f'{PADDING["large"]} db://a:{SECRET}@b'.encode()),
                       headers={"Content-Encoding": "gzip"})},
    {"http": {"method": "POST", "json": {"pad": PADDING["large"], "password": SECRET}}}],
    ids=["json", "html", "gzip", "sent"])
def test_a_secret_in_a_large_body_that_is_never_printed_is_hidden_later(vero, server, first):
    server.reply = lambda request: (Response(body=f"bad {SECRET}") if request.target == "/echo"
                                    else first.get("reply", Response(body="ok")))
    steps = plan(passing(first.get("http")), step({"url": "$url/echo"}))
    assert run_hidden(vero, server, steps, SECRET).lines("<")[-1] == "bad «secret»"


def test_a_plain_result_from_a_secret_name_in_a_large_body_is_a_secret(vero, server):
    by_path(server, login=Response(json={"access_token": SECRET, "pad": PADDING["large"]}))
    steps = plan(passing({"url": "$url/login"}, results={"t": "body.access_token"}),
                 step({"url": "$url/s/{{ results.t }}", "headers": {"X-T": "{{ results.t }}"}},
                      ['results.t == ""']))
    result = run_hidden(vero, server, steps, SECRET)
    assert server.requests[-1].target == f"/s/{SECRET}"
    assert result.lines("results.t =") == ['"«secret t»"']


def test_a_secret_is_hidden_as_a_key_a_header_name_and_python_bytes(vero, server):
    other = "pässwörd-4711"
    server.reply = Response(json={SECRET: repr(other.encode()), "ascii": ascii(other)},
                            headers={SECRET: "1"})
    steps = plan(step(checks=["body.absent == 1", "headers.absent == 1", "body == {}"]),
                 env={"a": {"secretRef": "A"}, "b": {"secretRef": "B"}})
    result = run_hidden(vero, server, steps, SECRET, "rd-4711", env={"A": SECRET, "B": other})
    assert result.lines("<")[-1] == '''{"«secret a»":"b'«secret b»'","ascii":"'«secret b»'"}'''


PIECE = 'split(env.creds, ":")[1]'
CREDS = {"creds": {"secretRef": "CREDS"}}


@pytest.mark.parametrize("steps", [
    plan(step({"url": "$url/{{ %s }}" % PIECE}), env=CREDS),
    plan(step({"url": "$url/{{ env.creds[4:11] }}"}), env=CREDS),
    plan(step({"url": "$url/{{ env.pw }}"}), env={**CREDS, "pw": "{{ %s }}" % PIECE}),
    plan(step({"url": '$url/{{ split(env.dsn, ":")[2] }}'}),
         env={**CREDS, "dsn": "db:{{ env.creds }}"}),
    plan(passing(results={"pw": PIECE}), step({"url": "$url/{{ results.pw }}"}), env=CREDS),
    plan(step({"url": "$url/{{ row.pw }}"}), env=CREDS, each=[{"pw": "{{ %s }}" % PIECE}]),
    plan(step({"url": "$url/{{ repeat.item }}"}, ["responses all (it.status == 201)"],
              repeat={"over": "[%s]" % PIECE}), env=CREDS),
], ids=["template", "slice", "env", "env-twice", "result", "row", "over"])
def test_a_piece_of_a_secret_is_a_secret(vero, server, steps):
    run_hidden(vero, server, steps, "hunter2", env={"CREDS": "ada:hunter2"})
    assert server.requests[-1].target == "/hunter2"


@pytest.mark.parametrize("source", ["env.key", "results.code", "results.t"])
def test_a_hash_of_a_secret_is_a_secret_and_one_of_other_text_is_not(vero, server, source):
    server.reply = Response(json={"code": SECRET + "c", "token": SECRET + "t"})
    steps = plan(passing({"auth": {"bearer": "{{ env.key }}"}},
                         results={"code": {"secret": "body.code"}, "t": "body.token"}),
                 step({"query": {"a": "{{ sha256(%s) }}" % source, "b": '{{ sha256("b") }}'}},
                      [f'hmacSha256("k", {source}) == ""']), env={"key": SECRET})
    hashes = [hashlib.sha256((SECRET + end).encode()).hexdigest() for end in ("", "c", "t")]
    result = run_hidden(vero, server, steps, *hashes)
    assert result.lines(f'hmacSha256("k", {source}) =') == ['"«secret»"']
    assert hashlib.sha256(b"b").hexdigest() in result.stdout


@pytest.mark.parametrize("keys", [
    {"checks": ["status == 200"], "results": {"s": {"secret": "body.sesion"}}},
    {"checks": ['body.pin == ""', "status == 201"], "results": {"s": {"secret": "body.sesion"}}},
    {"checks": ["responses all (it.status == 200)"], "repeat": {"count": 3},
     "results": {"s": {"secret": "responses[0].body.sesion"}}},
], ids=["errors", "fails", "repeats"])
def test_a_body_whose_secret_cannot_be_read_shows_only_its_shape(vero, server, keys):
    server.reply = Response(json={"session": SECRET, "pin": "xyzzy", "n": [1, True]})
    result = run_hidden(vero, server, plan(step(**keys)), SECRET, "xyzzy")
    if "repeat" not in keys:
        assert result.lines("<")[-1] == '{"session":"«secret»","pin":"«secret»","n":[1,true]}'


def test_text_whose_secret_cannot_be_read_is_hidden_whole(vero, server):
    server.reply = Response(body="code: xyzzy")
    steps = plan(passing(results={"s": {"secret": "capture(text, 'Code: (.+)')"}}))
    assert run_hidden(vero, server, steps, "xyzzy").lines("<")[-1] == "«secret»"


def test_a_header_whose_secret_cannot_be_read_is_hidden(vero, server):
    server.reply = Response(headers={"X-Ticket": SECRET})
    steps = plan(passing(results={"s": {"secret": "headers.x-tiket"}}))
    assert run_hidden(vero, server, steps, SECRET).lines("< x-ticket:") == ["«secret»"]


def test_a_short_claim_of_a_hidden_jwt_is_shown(vero, server):
    server.reply = Response(json={"token": "eyJhbGciOiJub25lIn0.eyJzdWIiOiJhZGEifQ.c2ln"})
    result = run_hidden(vero, server, plan(step(checks=['jwt(body.token).sub == "bob"'])), "eyJ")
    assert result.lines("jwt(body.token).sub =") == ['"ada"']


def test_the_explorer_hides_keys_and_what_is_below_a_secret_name(explore, server):
    server.reply = Response(json={"token": {"value": "xyzzy"}, "api_key": SECRET, SECRET: 1})
    term = explore(plan(step()), size=(160, 48), url=server.url)
    term.wait_for("1 failed")
    term.press("2")
    term.wait_for('value: "«secret»"', "«secret»: 1", without=["xyzzy", "hush"])


def test_the_explorer_shows_only_the_shape_of_a_body_whose_secret_is_lost(explore, server):
    server.reply = Response(json={"pin": "xyzzy"})
    steps = plan(passing(results={"s": {"secret": "body.pim"}}))
    term = explore(steps, size=(160, 48), url=server.url)
    term.wait_for("1 errored")
    term.press("2")
    term.wait_for('{"pin":"«secret»"}', without=["xyzzy"])
    term.type(":body.pin")
    term.wait_for("= hidden", without=["xyzzy"])


@pytest.mark.parametrize("text", [
    'join([env.key, "x"], "-")', 'string({"a": [env.key]})', "string(row)"])
def test_text_made_of_a_list_or_an_object_that_holds_a_secret_is_one_too(vero, server, text):
    (vero.folder / "rows.csv").write_text(f"user,password\nada,{SECRET}\n")
    http = {"auth": {"bearer": "{{ env.key }}"}, "query": {"q": "{{ upper(%s) }}" % text}}
    steps = plan(step(http), env={"key": SECRET}, each={"file": "rows.csv"})
    run_hidden(vero, server, steps, SECRET)
    assert SECRET.upper() in server.targets[0]


def test_a_template_that_holds_a_credential_passes_that_on_to_a_flow(vero, server):
    http = {"auth": {"bearer": "{{ env.key }}"}, "query": {"q": "{{ upper(params.text) }}"}}
    steps = plan({"call": "f", "with": {"text": "key-{{ env.key }}"}}, env={"key": SECRET})
    steps["flows"] = {"f": {"params": {"text": None}, "steps": [step(http)]}}
    run_hidden(vero, server, steps, SECRET)
    assert SECRET.upper() in server.targets[0]


@pytest.mark.parametrize("env, query", [
    ({"a": "e-{{ env.key }}"}, "{{ upper(env.a) }}"),
    ({"a": "{{ upper(env.key) }}"}, "{{ env.a }}"),
    ({"b": {"c": "{{ env.a }}!"}, "a": "{{ uuid() }}{{ env.key }}"}, "{{ upper(env.b.c) }}"),
    ({"a": "e-{{ env.key }}", "b": "{{ upper(env.a) }}"}, "{{ env.b }}")])
def test_what_env_computes_from_a_plain_credential_is_secret_too(vero, server, env, query):
    http = {"auth": {"bearer": "{{ env.key }}"}, "query": {"q": query, "n": "{{ env.plain }}"}}
    env = {**env, "key": SECRET, "plain": "{{ upper('stays-in-sight') }}"}
    result = run_hidden(vero, server, plan(step(http), env=env), SECRET)
    assert SECRET.upper() in server.targets[0] and "n=STAYS-IN-SIGHT" in result.stdout
