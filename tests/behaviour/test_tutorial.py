"""Follows docs/tutorial.md in a real terminal, taking every command, key and file from the page.

| on the page                      | the test                                              |
| a `sh` block                     | types its lines at the shell                          |
| a `text` or `yaml` block         | waits until the last command has shown these lines    |
| a block after "save this as `X`" | writes it to the file X                               |
| a row that starts Press or Type  | does so, and waits for each `text` in its second cell |
"""

import re
from pathlib import Path
from xml.etree import ElementTree

from ruamel.yaml import YAML

from runner import mask

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()
ADDRESS = "http://127.0.0.1:18080"
PARTS = re.compile(r"(?ms)^```(?P<language>\w+)\n(?P<block>.*?)^```"
                   r"|^\| (?P<verb>Press|Type) (?P<what>.*?) \|(?P<seen>[^\n]*)\|$"
                   r"|[Ss]ave this as `(?P<file>.*?)`")
PROMPT = re.compile(r"^\$\s*\Z", re.M)


class Reader:
    def __init__(self, term, vero):
        self.term, self.vero = term, vero
        self.folder, self.file, self.earlier = Path(), None, 0

    def shown(self):
        """The explorer's screen, or what the shell has shown since its last command."""
        if self.term.variable("alternate_on") == "1":
            return self.term.screen
        return self.term.transcript[self.earlier:]

    def run(self, command):
        self.term.until(lambda: PROMPT.search(self.shown()), "the prompt")
        self.earlier = len(self.term.transcript)
        self.term.type(command + "\r")
        if moved := re.search(r"\bcd (\S+)", command):
            self.folder /= moved[1]
        if command.startswith("vero") and "--plain" not in command:
            self.term.wait_for("? help")

    def read_block(self, language, text):
        if self.file:
            self.vero.write(self.folder / self.file, text.encode())
            self.file = None
        elif language == "sh":
            for command in text.splitlines():
                self.run(command)
        else:
            self.term.until(lambda: mask(text).strip() in mask(self.shown()), text)

    def quit(self):
        """A test may press `q` between a task's last step and the end of the run."""
        self.term.press("q")
        question = "The run has ended. Quit?"
        self.term.until(lambda: question in self.shown() or PROMPT.search(self.shown()), "the end")
        if question in self.shown():
            self.term.press("y")

    def read_row(self, verb, what, seen):
        texts = re.findall(r"`(.*?)`", seen)
        before = self.term.screen
        assert not texts or not all(text in before for text in texts), f"{texts} tell nothing new"
        if verb == "Type":
            self.term.type(what.strip("`"))
            self.term.wait_for(what.strip("`")[:20])
        elif what == "`q`":
            self.quit()
        else:
            self.term.press(*(re.sub(r"Ctrl-(.)", lambda key: "C-" + key[1].lower(), key).strip("`")
                              for key in what.split(", ")))
        self.term.wait_for(*texts)
        assert "stale" not in self.shown() and "[plan changed" not in self.shown()


def test_the_tutorial_does_what_it_says(terminal, vero, fixture):
    start, greeting, *parts = PARTS.finditer(PAGE.replace(ADDRESS, fixture.url))
    # The first terminal's part, which the fixture has played on a free port.
    assert (start["block"], greeting["block"]) \
        == ("vero-fixture\n", f"listening on {fixture.url}\n")
    reader = Reader(terminal(shell=True), vero)
    for part in parts:
        if part["file"]:
            reader.file = part["file"]
        elif part["verb"]:
            reader.read_row(part["verb"], part["what"], part["seen"])
        else:
            reader.read_block(part["language"], part["block"])
    reader.run("echo status $?")
    reader.term.wait_for("status 0")

    folder = vero.folder / reader.folder
    assert ElementTree.parse(folder / "junit.xml").getroot().get("tests") == "6"
    assert not [path for path in folder.iterdir()
                if path.is_file() and "demo-password" in path.read_text()]
    # What the reader tried is what the job runs.
    workflow = YAML(typ="safe").load(folder / ".github/workflows/api.yml")
    job, = (step for step in workflow["jobs"]["test"]["steps"] if "run" in step)
    assert f"\n{job['run']} --plain\n" in PAGE
    assert set(job["env"]) == set(re.findall(r"(?m)^export (\w+)=", PAGE))
