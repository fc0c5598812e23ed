"""Where reports are written, and what happens when they cannot be."""

import json
import os
import resource
import subprocess

import pytest

from reports import read_json

PLAN = """
    tasks:
      - name: one
        steps:
          - http: { method: POST, url: "$url/", bodyFile: body.txt }
            assert: [status == 200]
    """
FOREIGN = ("it holds something that this flag did not write; name another file after the flag, or "
           "delete this one")


@pytest.fixture
def plan(vero, server):
    vero.write("body.txt", b"hello")
    return vero.write("plan.yaml", PLAN, url=server.url)


def contents(vero):
    return {path.name: path.is_file() and path.read_bytes() for path in vero.folder.iterdir()}


@pytest.mark.parametrize("flags, cause", [
    (["--junit", "no/r.xml"], "its folder does not exist"),
    (["--junit", "new/"], "its folder does not exist"),
    (["--junit", "sub"], "it is a directory"),
    (["--junit", "plan.yaml/r.xml"], "Not a directory"),
    (["--junit", "loop"], "Too many levels of symbolic links"),
    (["--junit", "r", "--json", "sub/../r"], "--junit writes there too"),
    (["--junit", "r", "--json", "dangling"], "--junit writes there too"),
    (["--har", "-", "--json", "/dev/stdout"], "--har writes there too"),
    (["--har", "./sub/../plan.yaml"], "it is the input plan.yaml"),
    (["--har", "soft"], "it is the input plan.yaml"),
    (["--har", "hard"], "it is the input plan.yaml"),
    (["--har", "body.txt"], "it is the input body.txt"),
    (["--json", "other.yml"], FOREIGN),
    (["--json", "LOUD.YAML"], FOREIGN),
    (["--ca-cert", "ca.pem", "--har", "ca.pem"], "it is the input ca.pem"),
])
def test_a_bad_path_is_refused_before_anything_is_sent(vero, server, plan, flags, cause):
    vero.write("ca.pem", b"pem")
    vero.write("other.yml", PLAN)
    vero.write("LOUD.YAML", PLAN)
    (vero.folder / "sub").mkdir()
    for link, target in {"soft": plan, "loop": "loop", "dangling": "r"}.items():
        (vero.folder / link).symlink_to(target)
    os.link(vero.folder / plan, vero.folder / "hard")
    before = contents(vero)
    result = vero("run", plan, *flags)
    assert result.stderr == f"vero: cannot write {flags[-2]} {flags[-1]}: {cause}\n"
    assert (result.status, server.requests, contents(vero)) == (2, [], before)


def test_a_link_stays_a_link_and_a_file_keeps_its_mode(vero, plan):
    (vero.folder / "sub").mkdir()
    (vero.folder / "sub/link").symlink_to("../r.json")
    assert vero("run", plan, "--json", "sub/link", "--run-id", "first").status == 0
    (vero.folder / "r.json").chmod(0o600)
    assert vero("run", plan, "--json", "sub/link", "--run-id", "second").status == 0
    assert (vero.folder / "sub/link").is_symlink()
    assert read_json(vero)["runId"] == "second"
    assert (vero.folder / "r.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("path", ["-", "/dev/stdout"])
def test_a_report_has_standard_output_to_itself(vero, plan, path):
    result = vero("run", plan, "--json", path)
    assert json.loads(result.stdout)["passed"] is True
    assert "PASS  one" in result.stderr


def test_standard_output_that_is_a_file_is_added_to(vero, plan):
    with open(vero.folder / vero.write("all", b"{}\n"), "ab") as file:
        assert vero.start("run", plan, "--json", "/dev/stdout", stdout=file).wait().status == 0
    assert (vero.folder / "all").read_text().startswith('{}\n{"format":1,')


def test_a_named_pipe_is_written_to(vero, plan):
    os.mkfifo(vero.folder / "pipe")
    with open(os.open(vero.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        assert vero("run", plan, "--json", "pipe").status == 0
        assert json.load(pipe)["passed"] is True


def test_a_full_disk_is_status_3_and_spares_the_other_reports(vero, plan):
    result = vero("run", plan, "--junit", "/dev/full", "--json", "r.json")
    assert result.stderr == "vero: cannot write --junit /dev/full: No space left on device\n"
    assert (result.status, read_json(vero)["passed"]) == (3, True)


def test_a_closed_pipe_is_status_3(vero, plan):
    reader, writer = os.pipe()
    os.close(reader)
    result = vero.start("run", plan, "--har", "-", stdout=writer).wait()
    os.close(writer)
    assert result.status == 3
    assert result.stderr.endswith("vero: cannot write --har -: Broken pipe\n")


def test_a_report_that_does_not_fit_leaves_nothing(vero, plan):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    before = contents(vero)
    assert vero("run", plan, "--json", "r.json").status == 0
    result = subprocess.run([vero.program, "run", plan, "--json", "r.json"], cwd=vero.folder,
                            capture_output=True, text=True, preexec_fn=limit_files, timeout=30)
    assert result.stderr == "vero: cannot write --json r.json: File too large\n"
    assert (result.returncode, contents(vero)) == (3, before)


ALL_FILES = ["--events", "e.jsonl", "--junit", "j.xml", "--json", "r.json", "--har", "r.har",
             "--html", "r.html", "--tap", "r.tap"]


@pytest.mark.parametrize("fault", [["--env", "unknown=1"], ["--ca-cert", "missing.pem"]])
def test_a_run_that_cannot_start_leaves_no_earlier_result(vero, plan, fault):
    assert vero("run", plan, *ALL_FILES).status == 0
    assert vero("run", plan, *ALL_FILES, *fault).status == 2
    assert set(contents(vero)) == {"body.txt", "plan.yaml"}


def test_a_run_that_cannot_start_spares_all_other_files(vero, plan):
    assert vero("run", plan, *ALL_FILES).status == 0
    before = contents(vero)
    for flags in (["--junit", "body.txt", "--json", plan, "--har", "e.jsonl", "--events", "j.xml"],
                  ["--failed", "e.jsonl", "--events", "e.jsonl"]):
        assert vero("run", plan, "--env", "unknown=1", *flags).status == 2
    assert contents(vero) == before
