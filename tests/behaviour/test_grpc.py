"""The grpc step, against grpcio and etcd."""

import shutil
import sys
from contextlib import closing

import pytest

import grpc_servers
from daemons import Daemon
from grpc_servers import PROTOS, Etcd, Lab, descriptor_set
from runner import until
from test_proxies import tunnel_to


@pytest.fixture(autouse=True)
def protos(tmp_path):
    shutil.copytree(PROTOS, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def lab():
    with closing(Lab()) as server:
        yield server


@pytest.fixture(params=["cleartext", "tls"])
def either(request, certificates):
    with closing(Lab(identity=certificates.server if request.param == "tls" else None)) as server:
        server.flags = "--ca-cert", certificates.ca.cert
        yield server


def call(server, method="Do", proto="lab.proto", **keys):
    keys |= {"url": server.url, "method": f"lab.Lab/{method}"}
    return {"grpc": keys | ({"proto": proto} if proto else {})}


def plan(*steps):
    return {"tasks": [{"name": "t", "steps": list(steps)}]}


def expect(*assertions):
    return {"assert": list(assertions)}


def error_of(result):
    assert result.states == {"t": "errored"}
    return "\n".join(result.lines("error"))


def test_a_call_gives_its_code_body_headers_and_trailers(vero, either):
    result = vero.run(plan(
        call(either, json={"text": "é", "number": 2**63 - 1}, headers={"X-Id": "7"},
             auth={"bearer": "{{ 'abcd' + 'efgh' }}"})
        | expect('code == "OK"', 'message == ""', 'headers["x-first"] == "1"',
                 'trailers == {"x-last": "2"}', 'body.text == "é"', 'body.accessToken == ""',
                 "body.number == 9223372036854775807", "body.number != 9223372036854775806"),
    ), *either.flags)
    assert result.status == 0
    assert either.metadata == {"x-id": "7", "authorization": "Bearer abcdefgh",
                               "user-agent": "vero", "content-length": "19"}


def test_a_code_that_is_not_read_must_be_ok(vero, lab):
    missing = call(lab, json={"code": 5, "text": "no such thing: 100% é"})
    assert vero.run(plan(missing | expect(
        'code == "NOT_FOUND"', 'message == "no such thing: 100% é"', "body == nil",
        'trailers["x-last"] == "2"'))).status == 0
    for step in missing, missing | expect('message != ""'):
        result = vero.run(plan(step))
        assert result.states == {"t": "failed"}
        assert 'if it is expected, assert code == "NOT_FOUND"' in result.stdout
        assert "(message: no such thing: 100% é)" in result.stdout


def test_a_failure_shows_both_messages_as_json_without_secrets(vero, lab):
    result = vero.run(plan(call(lab, json={"number": 3, "password": "correct-horse"})
                           | expect("body.number == 4")), "--events", "log.jsonl")
    assert '> {"number":3,"password":' in result.stdout
    assert '< {"text":"","number":3,"callCount":1,"accessToken":' in result.stdout
    for secret in "correct-horse", "correct-horse"[::-1]:
        assert secret not in result.stdout + (vero.folder / "log.jsonl").read_text()


@pytest.mark.parametrize("version", ["v1", "v1alpha"])
def test_reflection_is_asked_once_and_is_shown_but_not_counted(vero, version):
    with closing(Lab(version)) as lab:
        result = vero.run(plan(
            call(lab, proto=None) | {"repeat": {"count": 8, "mode": "parallel"}}
            | expect("responses all (it.body.callCount > 0)")), "--workers", 3, "--jobs", 8)
        assert result.status == 0 and result.summary.endswith("; 8 requests")
        assert lab.calls == ["ServerReflectionInfo"] * 2 + ["Do"] * 8
        result = vero.run(plan(call(lab, proto=None) | expect("body.number == 1")))
        assert f"(server reflection: {version} gave 9 files in " in result.stdout


@pytest.mark.parametrize("step, words", [
    ({"json": {"numbr": 1}}, 'lab.Order has no field "numbr"; did you mean "number"?'),
    ({"json": {"code": 2**31}}, "the number is outside the range of int32"),
    ({"json": {"text": 5}}, "expected a string, not this number"),
    ({"json": {"paddingSize": 1, "padding_size": 2}}, "only one of paddingSize and padding_size"),
    ({"method": "Mirror", "json": {"name": "a", "id": 1}}, "takes only one of name and id"),
    ({"method": "Mirror", "json": {"colours": ["RAD"]}}, 'did you mean "RED"?'),
    ({"method": "Mirror", "json": {"someBytes": "a b"}}, "bytes are written in base64"),
    ({"method": "Mirror", "json": {"aUint64": -1}}, "outside the range of uint64"),
    ({"method": "Mirror", "json": {"child": {"time": "noon"}}}, "expected a time such as"),
    ({"method": "Miror"}, 'there is no method lab.Lab/Miror; did you mean "lab.Lab/Mirror"?'),
    ({"method": "Chat"}, "lab.Lab/Chat is a stream; give the step open: NAME"),
])
def test_a_mistake_is_found_at_load_with_proto_and_else_before_sending(vero, lab, step, words):
    result = vero.check(plan(call(lab, **step)))
    assert result.status == 2 and words in result.stderr + result.stdout
    assert words in error_of(vero.run(plan(call(lab, proto=None, **step))))
    assert set(lab.calls) == {"ServerReflectionInfo"} and not lab.mirrored


def test_a_load_error_names_the_place_and_passes_over_templates(vero):
    result = vero.check("""
        tasks:
          - name: t
            steps:
              - grpc:
                  url: http://127.0.0.1:1
                  method: lab.Lab/Mirror
                  proto: lab.proto
                  json:
                    child: "{{ json('{}') }}"
                    replies:
                      - number: "{{ 1 + 1 }}"
                      - txt: "{{ 1 + 1 }}"
        """)
    assert 'grpc.json.replies[1].txt: lab.Reply has no field "txt"; did you mean' in result.stderr
    assert "1 load error" in result.stderr


def test_an_unknown_service_suggests_one(vero, lab):
    result = vero.run(plan({"grpc": {"url": lab.url, "method": "Lab/Do"}}))
    assert 'the server has no service Lab; did you mean "lab.Lab"?' in error_of(result)


def test_types_come_from_a_descriptor_set_or_from_other_folders(vero, lab):
    vero.write("lab.binpb", descriptor_set().SerializeToString())
    assert vero.run(plan(call(lab, proto="lab.binpb")), env={"PATH": "/nowhere"}).status == 0
    assert "cannot run protoc" in vero.check(plan(call(lab)), env={"PATH": "/nowhere"}).stderr
    odd = "-a; $(touch b)"
    (vero.folder / odd).mkdir()
    (vero.folder / "lab.proto").rename(vero.folder / odd / "lab.proto")
    assert "importPaths" in vero.check(plan(call(lab, proto=f"{odd}/lab.proto"))).stderr
    assert vero.run(plan(call(lab, proto=f"{odd}/lab.proto", importPaths=[odd, "."]))).status == 0
    assert "not a descriptor set" in vero.check(plan(call(lab, proto="plan.yaml"))).stderr


def test_retry_wait_for_and_repeat(vero, either):
    result = vero.run(plan(
        call(either, json={"failsFirst": 2})
        | {"retry": {"on": ["5xx"], "attempts": 3, "delay": "1ms"}} | expect("body.callCount == 3"),
        {"waitFor": call(either) | {"until": ["body.callCount == 6"], "interval": "1ms"}},
        call(either, json={"number": "{{ repeat.index }}"}) | {"repeat": {"count": 3}}
        | expect('responses all (it.code == "OK" and it.trailers["x-last"] == "2")',
                 "responses[2].body.number == 2"),
    ), *either.flags)
    assert result.status == 0 and len(either.calls) == 9


def test_calls_share_a_connection(vero, either):
    result = vero.run(plan(call(either), call(either), call(either) | expect("body.number == 1")),
                      *either.flags)
    assert "(reused connection)" in result.stdout


def test_tls_is_verified_and_resolve_is_heeded(vero, certificates):
    with closing(Lab(identity=certificates.server)) as lab:
        assert "certificate" in error_of(vero.run(plan(call(lab))))
        lab.url = f"https://api.test:{lab.port}"
        assert vero.run(plan(call(lab, proto=None)), "--ca-cert", certificates.ca.cert,
                        "--resolve", f"api.test:{lab.port}:127.0.0.1").status == 0


def test_a_proxy_opens_a_tunnel(vero, serve, either):
    proxy = serve(tunnel_to(either))
    either.url = either.url.replace("127.0.0.1", "api.test")
    result = vero.run(plan(call(either), call(either)), *either.flags,
                      "--resolve", f"api.test:{either.port}:127.0.0.1",
                      env={"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url})
    assert (result.status, proxy.targets) == (0, [f"api.test:{either.port}"])


def test_a_stall_and_a_large_response_are_errors(vero, lab):
    stalls = call(lab, json={"stalls": True}) | {"timeout": "200ms"}
    assert "deadline exceeded" in error_of(vero.run(plan(stalls)))
    large = call(lab, json={"paddingSize": 3 << 20})
    assert "over the limit of 1 MiB" in error_of(vero.run(plan(large | {"maxBody": "1MiB"})))
    assert vero.run(plan(large | expect(f"len(body.text) == {3 << 20}"))).status == 0


def test_a_signal_cancels_a_call(vero, lab):
    running = vero.start("run", vero.write("plan.yaml", plan(call(lab, json={"stalls": True}))))
    until(lambda: lab.calls)
    assert running.signal_until_it_ends(15) != 0
    assert lab.calls == ["Do"]


@pytest.mark.parametrize("data, words", [
    (b"\x4a\x05ab", "lab.Everything is malformed"),
    (b"\x4a\x01\xff", "a_string is a string, but not UTF-8"),
    (b"\x48\x01", "the field a_string of lab.Everything is no string"),
])
def test_a_message_that_cannot_be_read_is_an_error(vero, lab, data, words):
    lab.mirror_with = [data]
    assert words in error_of(vero.run(plan(call(lab, "Mirror"))))


def test_a_server_that_is_not_grpc_is_an_error(vero, serve, certificates):
    server = serve(tls=certificates.server.context())
    result = vero.run(plan(call(server)), "--ca-cert", certificates.ca.cert)
    assert "the answer is not gRPC, but HTTP/1.1 200" in error_of(result)


def opens(server, method, **keys):
    return call(server, method, **keys) | {"open": "s"}


def send(**json):
    return {"send": {"to": "s", "json": json}}


RECEIVE = {"receive": {"from": "s"}}
END = {"grpcEnd": "s"}


def test_streams_in_each_direction(vero, either):
    tasks = {
        "down": [opens(either, "Count", json={"number": 3, "code": 10, "text": "enough"}),
                 {"receive": {"from": "s", "count": 3}} | expect("messages[2].body.number == 3"),
                 END | expect('code == "ABORTED"', 'message == "enough"')],
        "up": [opens(either, "Sum", json={"number": 1}), send(number=20),
               send(text="x" * 300_000),
               END | expect("body.number == 300021", 'trailers["x-last"] == "2"')],
        "both": [opens(either, "Chat", proto=None),
                 send(text="a"), RECEIVE | expect('body.text == "a"'),
                 send(text="b"), {"send": {"to": "s", "end": True}},
                 RECEIVE | expect('body.text == "b"'), END],
        "empty": [opens(either, "Sum"), END | expect("body.number == 0")],
        "left": [opens(either, "Chat"), send(text="a"), RECEIVE, send(stalls=True)],
    }
    result = vero.run({"tasks": [{"name": name, "steps": steps} for name, steps in tasks.items()]},
                      *either.flags)
    assert result.states == dict.fromkeys(tasks, "passed")


def test_a_stream_that_ends_badly_does_not_pass(vero, lab):
    for last, words in (RECEIVE, "PERMISSION_DENIED: no"), (END, 'code = "PERMISSION_DENIED"'):
        result = vero.run(plan(opens(lab, "Chat"), send(code=7, text="no"), last))
        assert result.states == {"t": "failed"} and words in result.stdout
    result = vero.run(plan(opens(lab, "Chat") | expect('code == "OK"'), END))
    assert result.status == 1 and "the stream has only been opened" in result.stdout
    assert 'did you mean "text"?' in error_of(
        vero.run(plan(opens(lab, "Chat", proto=None), send(txt="a"), END)))
    assert 'did you mean "text"?' in vero.check(plan(opens(lab, "Chat"), send(txt="a"))).stderr
    assert "takes one message" in error_of(
        vero.run(plan(opens(lab, "Count", proto=None, json={"stalls": True}), send(text="a"),
                      END)))


def test_a_stream_that_stalls_or_floods(vero, lab):
    stalls = opens(lab, "Count", json={"stalls": True})
    assert "deadline exceeded" in error_of(vero.run(plan(stalls, END | {"timeout": "100ms"})))
    floods = opens(lab, "Count", json={"number": 10**9, "paddingSize": 1 << 20})
    for steps, words in [((floods, END), "passed the limit"),
                         ((floods | {"maxBody": "1MiB"}, RECEIVE), "over the limit of 1 MiB")]:
        # A sanitizer takes long over a flood.
        path = vero.write("plan.yaml", plan(steps[0], steps[1] | {"timeout": "5m"}))
        assert words in error_of(vero.start("run", path).wait(timeout=300))


@pytest.mark.parametrize("streams", [False, True])
def test_a_server_that_dies(vero, streams):
    with closing(Daemon(sys.executable, grpc_servers.__file__)) as lab:
        steps = ([opens(lab, "Chat"), send(exits=True), END] if streams
                 else [call(lab, json={"exits": True})])
        assert "connection" in error_of(vero.run(plan(*steps)))


def test_a_stream_cannot_open_where_nothing_listens(vero, refusing_url):
    step = {"grpc": {"url": refusing_url, "method": "lab.Lab/Chat", "proto": "lab.proto"}}
    assert "refused" in error_of(vero.run(plan(step | {"open": "s"}, END)))


def test_the_explorer_shows_a_message_as_a_tree(explore, lab):
    term = explore(plan(call(lab, json={"text": "hello"})), size=(120, 40))
    term.wait_for("1 passed")
    term.press("2")
    term.wait_for("0 OK", 'text: "hello"', '"callCount":1', "x-last: 2")


def test_a_log_gives_the_same_report(vero, lab):
    result = vero.run(plan(call(lab, json={"code": 5, "text": "gone"})), "--events", "log.jsonl")
    assert "gRPC 5 NOT_FOUND" in result.stdout
    assert vero("report", "log.jsonl").stdout == result.stdout


def test_etcd(vero, tmp_path):
    with closing(Etcd(tmp_path)) as etcd:
        result = vero.run("""
            tasks:
              - name: t
                steps:
                  - grpc:
                      url: $url
                      method: etcdserverpb.Watch/Watch
                      proto: etcd.proto
                      json: { createRequest: { key: "{{ base64('k') }}" } }
                    open: watch
                  - receive: { from: watch }
                    assert: [body.created]
                  - grpc:
                      url: $url
                      method: etcdserverpb.KV/Put
                      proto: etcd.proto
                      json: { key: "{{ base64('k') }}", value: "{{ base64('v') }}" }
                    assert: [body.header.revision == 2]
                  - receive: { from: watch }
                    assert:
                      - body.events[0].type == "PUT"
                      - base64Decode(body.events[0].kv.value) == "v"
                  - grpc: { url: $url, method: etcdserverpb.KV/Range, proto: etcd.proto,
                            json: { key: bm8= } }
                    assert: [body.count == 0, "body.kvs == []"]
                  - grpc: { url: $url, method: etcdserverpb.KV/Put, proto: etcd.proto }
                    assert: ['code == "INVALID_ARGUMENT"', 'message contains "key is not provided"']
            """, url=etcd.url)
        assert result.status == 0
        result = vero.run(plan({"grpc": {"url": etcd.url, "method": "etcdserverpb.KV/Put"}}))
        assert "does not offer it; give the step its types with proto" in error_of(result)
