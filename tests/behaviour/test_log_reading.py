"""Logs as they reach `vero report` and `vero open`: old, cut, edited or damaged."""

import copy
import random
from pathlib import Path

import pytest

import logs
from plans import plan, task

# A run in two rounds. Every release must read it, so it never changes; the text beside it may.
FORMAT_1 = Path(__file__).with_name("recorded") / "format-1.jsonl"


@pytest.fixture
def lines(vero):
    return logs.read(vero, FORMAT_1)


def assert_reads_as_format_1(result):
    assert (result.status, result.stderr) == (1, "")
    assert result.stdout == FORMAT_1.with_suffix(".txt").read_text()


def test_format_1_is_read(vero):
    assert_reads_as_format_1(vero("report", "--verbose", FORMAT_1))


def test_open_writes_text_where_there_is_no_terminal(vero):
    assert_reads_as_format_1(vero("open", "--verbose", FORMAT_1))


def test_open_shows_a_failure_with_no_plan_or_server(terminal):
    term = terminal("open", FORMAT_1, size=(160, 48))
    term.wait_for("12/12", "7 failed")
    term.press("/")
    term.type("order")
    term.press("Enter", "Enter")
    term.wait_for("body.order.total == 2000", 'by: "«secret token»"', "Bearer «secret token»")
    term.press("3")
    term.wait_for("The run took")
    assert term.quit() == 1


def test_open_copies_a_curl_command_that_names_the_uploaded_file(terminal):
    term = terminal("open", FORMAT_1, size=(160, 48))
    term.wait_for("12/12")
    term.press("G", "Enter")
    term.wait_for("/upload")
    command = term.copy("y", "c")
    assert b"; cat upload.bin; " in command and b"sha256" not in command


def test_open_says_where_the_cap_cut_a_body(vero, server, terminal):
    logs.record(vero, server, "--only", "gzip", "--events-body-cap", 20)
    term = terminal("open", "run.jsonl", size=(160, 48))
    term.wait_for("1 failed")
    term.press("Enter")
    term.wait_for("cut at the log's cap", "line")


def test_unknown_fields_and_lines_are_skipped(vero, lines):
    grown = [new for line in lines for new in (line | {"later": [{}]}, {"type": "later"})]
    assert_reads_as_format_1(vero("report", "--verbose", logs.write(vero, grown)))


def test_a_log_as_an_editor_saves_it(vero):
    saved = b"\xef\xbb\xbf" + FORMAT_1.read_bytes().rstrip().replace(b"\n", b"\r\n\r\n")
    assert_reads_as_format_1(vero("report", "--verbose", vero.write("saved.jsonl", saved)))


def test_a_log_cut_anywhere_has_its_finished_tasks_and_does_not_pass(vero, server):
    vero.run(plan(task("a"), task("b", needs=["a"])), "--events", "run.jsonl", url=server.url)
    first, *rest = (vero.folder / "run.jsonl").read_bytes().splitlines(keepends=True)
    for size in (1, 14, len(first) - 2):
        result = vero("report", vero.write("cut.jsonl", first[:size]))
        assert result.status == 1 and "the run did not finish" in result.stderr
    kept = first
    for line in rest:
        finished = [name for name in "ab" if f'"{name}","run":1,"state":"passed"'.encode() in kept]
        for size in (0, 1, len(line) // 2, len(line) - 2):
            result = vero("report", vero.write("cut.jsonl", kept + line[:size]))
            assert result.status == 1 and result.stdout.endswith("the run did not finish\n")
            assert [name for name, state in result.states.items() if state == "passed"] == finished
        kept += line
    assert finished == ["a", "b"]


def test_a_log_cut_in_a_later_round_did_not_finish(vero, lines):
    second = [line["type"] for line in lines].index("summary") + 1
    for count in range(second + 1, len(lines)):
        result = vero("report", "--quiet", logs.write(vero, lines[:count]))
        assert result.status == 1 and result.stdout.endswith("the run did not finish\n")


NO_LOG = "not an event log; `vero run --events FILE` writes one"


@pytest.mark.parametrize("content, words", [
    (b"", "not an event log: the file is empty"),
    (b"tasks: []\n", NO_LOG), (b"\0" * 100, NO_LOG), (b'{\n "log": {}\n}\n', NO_LOG),
    (b'{"format":1,"passed":true}\n', NO_LOG),
    (b'{"type":"run","format":2}\n',
     "the log has format 2, and this vero reads up to format 1; use a newer one")])
def test_what_is_no_log_of_this_format_is_refused(vero, content, words):
    result = vero("report", vero.write("x", content))
    assert (result.status, result.stdout, result.stderr) == (2, "", f"vero: x: {words}\n")


def test_a_file_that_cannot_be_read_is_refused(vero):
    assert vero("open", "x").stderr == "vero: x: cannot read the log: No such file or directory\n"
    assert vero("report", ".").stderr == "vero: .: cannot read the log: Is a directory\n"


def test_damage_is_refused_with_its_line(vero, lines):
    def refusal(edited):
        result = vero("report", logs.write(vero, edited, "x"))
        assert (result.status, result.stdout) == (2, "")
        return result.stderr
    assert refusal([lines[0], lines[1] | {"task": 12}]) == (
        'vero: x:2: the log is damaged: "task" is wrong here\n')
    assert refusal(lines + lines) == (
        f"vero: x:{len(lines) + 1}: the log is damaged: this line is out of place\n")
    lines[0]["tasks"][0]["needs"] = [{"task": 1}]
    assert refusal(lines) == 'vero: x:1: the log is damaged: "tasks" is wrong here\n'


def places(value):
    """Each (container, key) in a JSON value."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


def damage(lines, chance):
    lines = copy.deepcopy(lines)
    line = chance.choice(lines)
    if chance.random() < 0.3:
        lines.insert(chance.randrange(1, len(lines)), line)
        del lines[chance.randrange(1, len(lines))]
    else:
        container, key = chance.choice(list(places(line)))
        container[key] = chance.choice([0, 1, 2, 12, 999, 2**31 - 1, 2**56, 2**64, -1, "", "passed",
                                        "running", None, True, [], {}, [[]], {"base64": "/w=="}])
    return lines


def test_no_damage_crashes_the_reader(vero, lines):
    chance = random.Random(1)
    statuses = {vero("report", "--verbose", "--har", "/dev/null", "--junit", "/dev/null", "--json",
                     "/dev/null", logs.write(vero, damage(lines, chance))).status
                for _ in range(60)}
    assert statuses == {1, 2}


def test_open_does_not_say_that_an_unfinished_task_sent_nothing(vero, server, terminal):
    vero.run(plan(task("a")), "--events", "run.jsonl", url=server.url)
    first = (vero.folder / "run.jsonl").read_bytes().splitlines(keepends=True)[:2]
    term = terminal("open", vero.write("cut.jsonl", b"".join(first)))
    term.wait_for("the log ends here")
    term.press("Enter")
    term.wait_for("what it sent is not known")
