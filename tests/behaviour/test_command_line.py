import re

import pytest

PLAN = """
    tasks:
      - name: ping
        steps:
          - http: { url: "$url/{{ run.id }}" }
            assert: [status == 200]
    """


def test_the_version_is_one_line(vero):
    result = vero("--version")
    assert result.status == 0
    assert re.fullmatch(r"vero \d+\.\d+\.\d+\n", result.stdout)


def test_help_names_the_commands_and_goes_to_standard_output(vero):
    result = vero("--help")
    assert (result.status, result.stderr) == (0, "")
    assert {"run", "check", "demo"} <= set(re.findall(r"(?m)^  (\w+) ", result.stdout))


def test_a_commands_help_lists_only_its_own_flags(vero):
    assert "--strict" in vero("check", "--help").stdout
    assert "--jobs" not in vero("check", "--help").stdout
    assert "-j, --jobs N" in vero("help", "run").stdout


def test_no_command_is_a_usage_error(vero):
    result = vero()
    assert (result.status, result.stdout) == (2, "")
    assert "Usage: vero COMMAND" in result.stderr


@pytest.mark.parametrize("flags, complaint", [
    (["--job", "2"], 'unknown flag --job; did you mean "--jobs"?'),
    (["-x"], "unknown flag -x"),
    (["--jobs"], "--jobs needs a value: N"),
    (["--run-id", "--quiet"], "--run-id needs a value: ID"),
    (["--jobs", "0"], '--jobs takes a whole number from 1 to 10000, not "0"'),
    (["-j10001"], '--jobs takes a whole number from 1 to 10000, not "10001"'),
    (["--timeout", "5"], '--timeout takes a duration above zero, such as 500ms or 10s, not "5"'),
    (["--color=yes"], '--color takes auto|always|never, not "yes"'),
    (["--quiet=no"], "--quiet takes no value"),
    (["--quiet", "--verbose"], "--verbose and --quiet contradict each other"),
    (["--run-id", "a", "--run-id", "b"], "--run-id is given twice"),
    (["--env", "hunter2"], "--env takes NAME=VALUE"),
    (["--\x1b[2J"], r"unknown flag --\x1b[2J"),
])
def test_a_bad_flag_is_named_and_nothing_is_sent(vero, server, flags, complaint):
    result = vero.run(PLAN, *flags, url=server.url)
    assert (result.status, result.stdout, result.stderr) == (2, "", f"vero: {complaint}\n")
    assert server.requests == []


def test_a_plan_in_place_of_a_command_points_to_run(vero):
    result = vero(vero.write("plan.yaml", PLAN))
    assert result.status == 2
    assert result.stderr.endswith("to run that plan: vero run plan.yaml\n")


def test_run_needs_a_plan(vero):
    assert vero("run").stderr == "vero: usage: vero run [FLAG...] PLAN...\n"


def test_a_plan_may_follow_two_dashes(vero, server):
    assert vero("run", "--", vero.write("-p.yaml", PLAN, url=server.url)).status == 0


def test_the_run_id_is_random_unless_it_is_given(vero, server):
    for flags in [], [], ["--run-id=mine"]:
        vero.run(PLAN, *flags, url=server.url)
    first, second, third = server.targets
    assert re.fullmatch(r"/[a-z0-9]{12}", first)
    assert first != second
    assert third == "/mine"


def test_check_sends_nothing(vero, server):
    result = vero.check(PLAN, url=server.url)
    assert (result.status, result.stdout) == (0, "plan.yaml: ok, 1 task\n")
    assert server.requests == []


def test_output_that_cannot_be_written_is_veros_own_fault(vero, server):
    with open("/dev/full", "wb") as full:
        result = vero.start("run", vero.write("plan.yaml", PLAN, url=server.url),
                            stdout=full).wait()
    assert result.status == 3
    assert result.stderr == "vero: cannot write to standard output: No space left on device\n"
