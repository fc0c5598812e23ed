"""`vero report` writes the reports that the run wrote."""

from reports import FLAGS, NAMES, endings, read_har, read_json, read_junit
from scripted import Response, in_turn

PLAN = """
    env: { key: { secretRef: KEY } }
    tasks:
      - name: login
        cookies: true
        steps:
          - http:
              method: POST
              url: "$url/login?api_key={{ env.key }}"
              json: { password: "{{ env.key }}" }
            assert: [body.token != "", body.price == 1.50]
            results: { token: { secret: body.token } }
          - http:
              url: "$url/moved"
              followRedirects: true
              headers: { Authorization: "Bearer {{ results.token }}" }
            assert: [status == 200]
      - name: upload
        steps:
          - http: { method: PUT, url: "$url/flaky", bodyFile: body.txt }
            retry: { attempts: 2, on: [5xx], delay: 1ms }
            assert: [status == 200]
      - name: burst
        steps:
          - http: { url: "$url/binary" }
            repeat: { count: 3, mode: serial }
            assert: [responses all (it.status == 200)]
      - name: wrong
        steps:
          - http: { url: "$url/binary" }
            assert: [status == 201]
      - name: after
        needs: [wrong]
        steps:
          - http: { url: "$url/binary" }
            assert: [status == 200]
      - name: broken
        steps:
          - http: { url: "$refusing/" }
            assert: [status == 200]
    """
TWO = """
    tasks:
      - name: first
        steps: &steps
          - http: { url: "$url/" }
            assert: [status == 200]
      - name: second
        steps: *steps
    """


def take_reports(vero):
    texts = [(vero.folder / name).read_text() for name in NAMES]
    for name in NAMES:
        (vero.folder / name).unlink()
    return texts


def test_reports_from_a_log_equal_those_of_the_run(vero, server, refusing_url):
    server.reply = {
        "/login": Response(json={"token": "token-123456789", "price": 1.5},
                           headers={"Set-Cookie": "sid=cookie-123456; Path=/"}),
        "/moved": Response(302, headers={"Location": "/binary"}),
        "/binary": Response(200, b"\xff\x00key-123456789", {"X-Odd": "é"}),
        "/flaky": in_turn(Response(503), Response(200, "fine"))}
    vero.write("body.txt", b"hello")
    result = vero.run(PLAN, *FLAGS, "--events", "log", env={"KEY": "key-123456789"},
                      url=server.url, refusing=refusing_url)
    assert result.summary == "6 tasks: 3 passed, 1 failed, 1 errored, 1 skipped; 10 requests"
    live = take_reports(vero)
    assert vero("report", "log", *FLAGS).status == 1
    for replayed, original in zip(take_reports(vero), live):
        assert replayed.splitlines() == original.splitlines()


def test_a_log_that_was_cut_is_no_pass_in_any_report(vero, server):
    assert vero.run(TWO, "--events", "log", url=server.url).status == 0
    lines = (vero.folder / "log").read_bytes().splitlines(keepends=True)
    for count in range(1, len(lines)):
        assert vero("report", vero.write("cut", b"".join(lines[:count])), *FLAGS).status == 1
        assert endings(read_junit(vero))["run"] == ["Error"]
        assert read_json(vero)["outcome"] == read_har(vero)["_outcome"] == "unfinished"


def test_shards_pass_only_when_all_are_there(vero, server):
    for shard in (1, 2):
        vero.run(TWO, "--shard", f"{shard}/2", "--events", f"log{shard}", url=server.url)
    assert vero("report", "log1", *FLAGS).status == 1
    assert endings(read_junit(vero))["run"] == ["Error"]
    assert read_json(vero)["outcome"] == read_har(vero)["_outcome"] == "unfinished"
    assert vero("report", "log2", "log1", *FLAGS).status == 0
    assert endings(read_junit(vero)) == {"first": [], "second": []}
    assert (read_json(vero)["passed"], len(read_har(vero)["entries"])) == (True, 2)


def test_a_report_is_not_written_over_its_log(vero, server):
    vero.run(TWO, "--events", "log", url=server.url)
    result = vero("report", "log", "--json", "./log")
    assert result.stderr == "vero: cannot write --json ./log: it is the input log\n"
    assert result.status == 2
