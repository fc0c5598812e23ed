"""usage: seeds.py FOLDER

Derives each fuzz target's seeds from the examples, the docs and the tests, and its dictionary from
the strings in the code that it covers. It also lays out the folder that the targets may read.
"""
import ast
import hashlib
import json
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
C_STRING = r'"((?:[^"\\\n]|\\.)*)"'
MAX_SEED = 32 << 10


def paths(*globs):
    return [path for glob in globs for path in sorted(ROOT.glob(glob))]


def files(*globs):
    return [path.read_bytes() for path in paths(*globs)]


def found(pattern, texts):
    return [match for text in texts for match in re.findall(pattern, text)]


def unescape(text):
    """C's escapes are those of Python's bytes, but for \\u and \\?."""
    text = re.sub(r"\\(u....|U.{8}|.)", lambda escape: (
        chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else escape[0].replace("\\?", "?")), text)
    return text.encode().decode("unicode_escape").encode("latin-1")


def c_strings(path):
    runs = re.finditer(rf"'\\?.'|(?:{C_STRING}\s*)+", path.read_text())
    for run in runs:
        parts = re.findall(C_STRING, run[0])
        yield b"".join(map(unescape, parts))


def python_strings(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield textwrap.dedent(node.value).replace("$url", "http://h").encode(errors="replace")


def strings(*globs):
    return [text for path in paths(*globs)
            for text in (c_strings if path.suffix == ".c" else python_strings)(path)]


def having(pattern, texts):
    return [text for text in texts if re.search(pattern, text)]


def in_plans(fragments):
    """The tests' pieces of YAML, each under `http`, a step, a task and the top level in turn."""
    start = b"tasks:\n- name: t\n  steps:\n  - assert: size > 0\n    http:\n      url: http://h\n"
    return [start + re.sub(rb"(?m)^", b" " * depth, fragment)
            for fragment in fragments for depth in (0, 2, 4, 6)]


def in_contracts(schemas):
    form = (b'{"openapi":"3.%d.0","servers":[{"url":"/v1"}],"paths":{"/a/{id}":{"get":{"responses":'
            b'{"200":{"content":{"application/json":{"schema":%s}}}}}}}}')
    return [form % (number % 2, schema) for number, schema in enumerate(schemas)]


def in_collections(scripts):
    def item(script):
        event = {"listen": "test", "script": {"exec": script.decode()}}
        return {"request": "http://h/{{a}}", "event": [event]}
    return [json.dumps({"item": [item(script), item(b"")]}).encode() for script in scripts]


def protobuf_messages():
    """Each after a frame with the descriptors of its type."""
    def protoc(*flags, text=""):
        return subprocess.check_output(["protoc", *flags, "lab.proto"], input=text.encode(),
                                       cwd=ROOT / "tests/behaviour/protos")
    types = protoc("--include_imports", "-o/dev/stdout")
    texts = ['a_double: 0.1 a_float: 2 an_sint64: -3 a_string: "a" some_bytes: "b" colour: RED',
             'child { child { id: 1 } } numbers: [1, -2] by_name { key: "k" value { number: 1 } }',
             'any { type_url: "x/lab.Reply" value: "\\020\\001" } duration { seconds: -1 }',
             'time { nanos: 1 } mask { paths: "a_b" } list { values { bool_value: true } }',
             'older { loose: 1 tight: 2 Line { words: "a" } } wrapped_number { value: 1 }']
    return [b"\0" + len(types).to_bytes(4, "big") + types
            + protoc("--encode=lab.Everything", text=text) for text in texts]


def targets():
    """Each target's seeds, and the sources of its dictionary."""
    docs = files("docs/*.md", "README.md")
    plans = (files("examples/**/*.yaml") + found(rb"(?s)```yaml\n(.*?)```", docs)
             + having(rb"(?m)^(tasks|env|defaults):",
                      strings("tests/behaviour/test_*.py", "tests/unit/loader_test.c")))
    expressions = (found(rb"(?m)^ +- (\S+ [^\n]+)", files("examples/*.yaml"))
                   + found(rb"`([^`\n]+)`", files("docs/expressions.md", "docs/functions.md"))
                   + strings("tests/unit/expr*_test.c", "tests/behaviour/test_functions.py"))
    templates = found(rb"[^\s\"']*\{\{.*\}\}[^\s\"']*", plans + expressions)
    fragments = having(rb"\A[a-zA-Z]+:(\n | [\[{'\"0-9])", strings("tests/behaviour/test_*.py"))
    schemas = [text.replace(b"'", b'"')
               for text in having(rb"^\{", strings("tests/unit/schema*_test.c"))]
    imported = strings("tests/behaviour/test_import*.py")
    return {
        "json": (files("examples/**/*.json") + strings("tests/unit/json_test.c"),
                 ["value/json*.c"]),
        "dotenv": (having(b"=", strings("tests/unit/dotenv_test.c",
                                        "tests/behaviour/test_env_file.py")), ["plan/env/*.c"]),
        "csv": (files("examples/**/*.csv")
                + having(rb"[,;\t].*\n", strings("tests/behaviour/test_each_files.py")),
                ["value/csv*.c"]),
        "stream": (having(rb"data|\n", strings("tests/behaviour/test_streams.py")),
                   ["value/stream_parser.c"]),
        "sql_url": (found(rb"(?:postgres|mysql|mariadb|sqlite)\w*:[^\s`\"']+",
                          docs + strings("tests/behaviour/test_sql.py")), ["kinds/sql/*.c"]),
        "expr": (expressions, ["expr/*.c", "kinds/http/response_value.c"]),
        "template": (templates + [b"/a/{{ %s }}" % text for text in expressions[::8]],
                     ["expr/*.c"]),
        "plan": (plans + in_plans(fragments),
                 ["plan/**/*.c", "kinds/**/*_kind.c", "value/yaml*.c"]),
        "schema": (files("examples/schemas/*", "tests/fuzz/imports/openapi.json")
                   + schemas + in_contracts(schemas),
                   ["schema/*.c", "openapi/*.c"]),
        "import": (files("tests/fuzz/imports/*", "examples/schemas/*.yaml")
                   + files("tests/fuzz/imports/curl.txt")[0].split(b"\n")
                   + having(rb"^curl |^openapi:", imported)
                   + [line.replace(b"URL", b"http://h") for line in found(rb"curl .+", imported)]
                   + in_collections(having(rb"pm\.|tests\[", imported)),
                   ["import/**/*.c"]),
        "handshake": ([text for path in paths("tests/behaviour/test_websocket.py",
                                              "tests/behaviour/test_broken_servers.py")
                       for node in ast.walk(ast.parse(path.read_text()))
                       if isinstance(text := getattr(node, "value", None), bytes)],
                      ["kinds/websocket/handshake.c", "kinds/http/incoming.c"]),
        "protobuf": (protobuf_messages(), ["kinds/grpc/descriptor.c"]),
        "log": (files("tests/behaviour/recorded/*.jsonl"), ["log/*.c"]),
    }


def dictionary(sources):
    words = having(rb"\A[!-~]{2,24}\Z", strings(*(f"src/engine/{glob}" for glob in sources)))
    return "".join('"%s"\n' % "".join(f"\\x{byte:02x}" for byte in word)
                   for word in sorted(set(words)) if not word.endswith(b".h"))


def main(folder):
    shutil.copytree(ROOT / "examples", folder / "scratch", dirs_exist_ok=True)
    shutil.rmtree(folder / "seeds", ignore_errors=True)
    for name, (seeds, sources) in targets().items():
        place = folder / "seeds" / f"{name}_fuzz"
        place.mkdir(parents=True)
        for seed in set(seeds):
            if len(seed) <= MAX_SEED:
                (place / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        place.with_suffix(".dict").write_text(dictionary(sources))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
