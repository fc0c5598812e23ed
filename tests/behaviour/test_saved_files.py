"""Files run the same however an editor or a shell has saved them, and under any locale."""

import json
import shutil
import subprocess
import unicodedata

import pytest

import logs
from contracts import answer, api, get
from runner import block
from scripted import Response

SAVERS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}
SCHEMA = {"required": ["größe"], "properties": {"größe": {"maximum": 1.25}}}
FILES = {
    "plan.yaml": """
        include: shared.yaml
        openapi: api.json
        env:
          key: { secretRef: { file: key.txt } }
        tasks:
          - name: größe
            each: { file: rows.csv }
            steps:
              - http:
                  method: POST
                  url: "{{ env.url }}/"
                  headers: { X-Id: "{{ 0.5 + 1 }}" }
                  body: |
                    {{ env.key }} {{ env.grüße }} {{ env.shared }}
                    {{ env.yaml }} {{ env.json }} {{ row.città }} {{ upper("ii") }}
                assert:
                  - headers.x-id == "I" and xpath("<r/>", "3 div 2") == 1.5
                  - body matches schema "schema.json"
                  - body matches schema "schema.yaml"
        """,
    "shared.yaml": "env:\n  shared: é\n",
    "key.txt": "clé-secrète\n",
    "a.env": "# Comment\ngrüße=\"a\nb😀\"\n",
    "b.yaml": "yaml: ñ\n",
    "c.json": '{"json": 2.50}\n',
    "rows.csv": "città\nForlì\n",
    "schema.json": json.dumps(SCHEMA, indent=1, ensure_ascii=False),
    "schema.yaml": "properties:\n  größe: { minimum: 1.75 }\n",
    "api.json": json.dumps(api({"/": {"post": get({"200": answer(SCHEMA)})["get"]}}), indent=1,
                           ensure_ascii=False),
}


def run(vero, server, save=str.encode, folder=".", env=None):
    """The output, less the folder. Each schema fails, so that what was read of it shows."""
    server.reply = Response(json={"größe": 1.5}, headers={"X-ID": "I"})
    for name, text in FILES.items():
        vero.write(f"{folder}/{name}", save(block(text)))
    env_files = [f"--env-file={folder}/{name}" for name in ("a.env", "b.yaml", "c.json")]
    result = vero("run", f"{folder}/plan.yaml", *env_files, f"--env=url={server.url}", env=env)
    assert (result.status, result.stderr) == (1, "")
    assert server.requests[-1].body.decode().rstrip("\n") == "clé-secrète a\nb😀 é\nñ 2.50 Forlì II"
    assert server.requests[-1].header("X-Id") == "1.5"
    assert (result.stdout.count("1.25"), result.stdout.count("1.75")) == (2, 1)
    assert "secrète" not in result.stdout
    return result.masked.replace(f"{folder}/", "").split()


@pytest.mark.parametrize("saver", SAVERS)
def test_every_kind_of_file_reads_the_same(vero, server, saver):
    assert run(vero, server, SAVERS[saver]) == run(vero, server)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_path_may_have_spaces_and_accents(vero, server, form):
    folder = unicodedata.normalize(form, "mes tests d'été #1 100%")
    assert run(vero, server, folder=folder) == run(vero, server)


@pytest.mark.parametrize("language, charset", [("tr_TR", "ISO-8859-9"), ("de_DE", "ISO-8859-1")])
def test_the_locale_changes_nothing(vero, server, language, charset):
    if not shutil.which("localedef") or subprocess.run(
            ["localedef", "-i", language, "-f", charset, vero.folder / language]).returncode:
        pytest.skip("needs the package locales")
    # glibc leaks its copy of LOCPATH.
    env = {"LOCPATH": str(vero.folder), "LC_ALL": language, "ASAN_OPTIONS": "detect_leaks=0"}
    assert run(vero, server, env=env) == run(vero, server)


def test_a_name_in_an_env_file_may_have_a_decomposed_accent(vero, server):
    vero.write("a.env", "cafe\u0301=1\n")
    result = vero.run("""
        tasks:
          - name: a
            steps: [{ http: { url: "$url/{{ env['cafe\u0301'] }}" }, assert: status == 200 }]
        """, "--env-file", "a.env", url=server.url)
    assert (result.status, server.targets) == (0, ["/1"])


@pytest.mark.parametrize("saver", SAVERS)
def test_a_log_reads_the_same(vero, server, saver):
    server.reply = Response(500, "x😀" * 50000)  # so that reads end inside characters
    plan = {"tasks": [{"name": "é", "steps": [logs.post("/")]}]}
    vero.run(plan, "--events", "run.jsonl", "--events-body-cap", 300000, url=server.url)
    vero.write("saved.jsonl", SAVERS[saver]((vero.folder / "run.jsonl").read_bytes().decode()))
    clean, saved = (vero("report", name, "--har", "-") for name in ("run.jsonl", "saved.jsonl"))
    assert saved == clean
    assert saved.stdout.count("😀") == 50000


@pytest.mark.parametrize("name", ["plan.yaml", "key.txt", "a.env", "schema.json", "api.json"])
def test_broken_utf_16_is_a_load_error(vero, server, name):
    run(vero, server)
    vero.write(name, b"\xff\xfe\x00\xdc")
    result = vero("run", "plan.yaml", "--env-file=a.env")
    assert result.status == 2
    assert any(name in line and "not valid UTF-16" in line for line in result.stderr.splitlines())
