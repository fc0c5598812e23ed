"""Every row of the benchmark. To add one, add a Race (against k6 and the floor) or a Budget (a
function that gives vero's seconds and a baseline's) to its table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import budget
import debugger_paths
import contract_paths
import each_paths
import exec_paths
import flow_paths
import engine_paths
import explorer_paths
import import_paths
import log_paths
import page
import plans
import prompt_paths
import race
import rate_paths
import report_paths
import snapshot_paths
import sql_paths
import suite_paths
from budget import Budget
from documents import DEEP_ITEMS, ESCAPED_ITEMS, ITEMS, PAGE_ITEMS
from grpc_paths import UnaryCalls
from lab import Lab
from load import Load
from race import Race
from server import HOSTS, MANY_HEADERS
from websocket_paths import RoundTrips


class Row(Protocol):
    @property
    def name(self) -> str: ...

    def measure(self, lab: Lab) -> list[str]: ...


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: list[str]
    rows: Sequence[Row]
    page: Path = page.FOR_DEVELOPERS


WORKLOADS = Table("workloads", "Against k6 and bare libcurl", race.COLUMNS, [
    Race("one", "One request", plans.independent, Load(1), target=4),
    Race("chain", "A chain of {count} tasks, each sending the last one's result", plans.chain,
         Load(2000, jobs=1, path=plans.CHAIN_PATH + plans.FIRST_TOKEN), target=None,
         script="chain.js"),
    Race("tasks", "{count} independent tasks, 16 jobs", plans.independent, Load(10_000),
         target=2.5),
    Race("many", "{count} independent tasks, 16 jobs", plans.independent, Load(120_000),
         target=2.5, memory_share=1),
    Race("pages", "Pages: {count} tasks, each a 20 KB list with every item asserted",
         plans.independent, Load(12_000, path="/page", items=PAGE_ITEMS), target=3.5),
    Race("repeat", "A parallel repeat of {count}, 16 jobs", plans.repeat, Load(100_000), target=3),
    Race("bodies", "{count} bodies of 5 MB in turn, asserting on every item", plans.repeat,
         Load(20, jobs=1, path="/items", items=ITEMS), target=4),
    Race("slow", "{count} requests of 100 ms, 500 jobs", plans.repeat,
         Load(2000, jobs=500, path="/slow"), target=None),
    Race("tls", "{count} requests over TLS and HTTP/2, 16 jobs", plans.repeat,
         Load(20_000, path="/http2", tls=True), target=2.5),
    RoundTrips("websocket", 50_000),
    UnaryCalls("grpc", 20_000),
], page.FOR_USERS)

PATHS = Table("paths", "Other paths", budget.COLUMNS, [
    Budget("check", "`vero check`, {count} tasks", engine_paths.check, 10_000,
           "within 2× of libyaml reading the file's events", ratio=2),
    Budget("files", "`vero check`, {count} files that include one login", suite_paths.many_files,
           1000, "within 2× of the same tasks in one file", ratio=2),
    Budget("check-chain", "`vero check`, a chain of {count} tasks", engine_paths.check_chain,
           10_000, "within 2× of libyaml reading the file's events", ratio=2),
    Budget("explorer", "{count} tasks under the explorer", explorer_paths.against_plain, 10_000,
           "within 10% of `--plain`", ratio=1.1),
    Budget("frozen", "{count} tasks under the explorer, the terminal frozen", explorer_paths.frozen,
           10_000, "within 10% of `--plain`", ratio=1.1),
    Budget("idle", "CPU time in a second of the idle explorer", explorer_paths.idle, 1000, "none"),
    Budget("keys-tasks", "The slowest key, with {count} tasks", explorer_paths.keys_on_tasks,
           100_000, "a frame in 16 ms", allowance=0.016, scales=False),
    Budget("keys-body", "The slowest key, with an 8 MiB body", explorer_paths.keys_on_body, 1,
           "a frame in 16 ms", allowance=0.016, scales=False),
    Budget("filter-tasks", "The slowest key of a filter, with {count} tasks",
           explorer_paths.filter_on_tasks, 100_000, "a frame in 16 ms", allowance=0.016,
           scales=False),
    Budget("filter-body", "The slowest key of a filter, with an 8 MiB body",
           explorer_paths.filter_on_body, 1, "a frame in 16 ms", allowance=0.016, scales=False),
    Budget("keys-prompt", "The slowest key in the prompt, with an 8 MiB body",
           prompt_paths.keys_in_prompt, 1, "a frame in 16 ms", allowance=0.016, scales=False),
    Budget("ttfb", "Median `ttfb` of small requests beside {count} bodies of 5 MB",
           engine_paths.ttfb, 40, "within 1 ms of a run without them", allowance=0.001),
    Budget("failing", "{count} tasks that all fail", engine_paths.failing, 10_000,
           "within 2× of a passing run", ratio=2),
    Budget("secrets", "{count} secrets, each sent by ten tasks", engine_paths.secrets, 1000,
           "within 2× of a run without secrets", ratio=2),
    Budget("failing-secrets", "{count} secrets, each sent by ten tasks that fail",
           engine_paths.failing_secrets, 1000, "within 2× of a passing run without secrets",
           ratio=2),
    Budget("schema", "`matches schema` on a 5 MB body, parse included", engine_paths.schema, 20,
           "half the time of Ajv with `JSON.parse`", ratio=0.5),
    *each_paths.ROWS,
    *snapshot_paths.ROWS,
    *flow_paths.ROWS,
    *sql_paths.ROWS,
    *exec_paths.ROWS,
    *rate_paths.ROWS,
    *contract_paths.ROWS,
    *import_paths.ROWS,
])

SHAPES = Table("shapes", "Other shapes", race.COLUMNS, [
    Race("deep", "{count} bodies of 5 MB, nested 200 deep", plans.repeat,
         Load(20, jobs=1, path="/deep", items=DEEP_ITEMS), target=2),
    Race("escapes", "{count} bodies of 5 MB, long strings with escapes", plans.repeat,
         Load(20, jobs=1, path="/escapes", items=ESCAPED_ITEMS), target=2),
    Race("gzip", "{count} bodies of 5 MB, gzipped", plans.repeat,
         Load(20, jobs=1, path="/gzip/items", items=ITEMS), target=2),
    Race("chunked", "{count} bodies of 5 MB, chunked", plans.repeat,
         Load(20, jobs=1, path="/chunked/items", items=ITEMS), target=2),
    Race("headers", "{count} requests with 50 headers each way", plans.repeat,
         Load(10_000, path="/headers", headers=MANY_HEADERS), target=2),
    Race("wide", "{count} tasks that fan out from one and into one", plans.wide, Load(10_000),
         target=2),
    Race("layered", "{count} tasks in layers of 100, five edges each", plans.layered, Load(10_000),
         target=2),
    Race("holds", "{count} tasks that each hold two of 128 resources", plans.contested,
         Load(10_000), target=2),
    Race("hosts", "{count} tasks over 64 hosts", plans.independent,
         Load(10_000, hosts=len(HOSTS)), target=2),
])

LOGS = Table("logs", "The event log and the HTML report", budget.COLUMNS, [
    Budget("events-tasks", "{count} tasks with `--events`",
           partial(log_paths.writing, plans.independent), 10_000, "within 1.5× of a run without",
           ratio=1.5),
    Budget("events-repeat", "A repeat of {count} with `--events`",
           partial(log_paths.writing, plans.repeat), 100_000, "within 1.5× of a run without",
           ratio=1.5),
    Budget("report", "`vero report`, {count} exchanges", partial(log_paths.reporting, plans.repeat),
           100_000, "faster than the run"),
    Budget("open", "`vero open`, {count} exchanges", partial(log_paths.opening, plans.repeat),
           100_000, "faster than the run"),
    Budget("open-tasks", "The first screen of `vero open`, {count} tasks of one exchange",
           partial(log_paths.first_screen, plans.independent), 100_000, "under a second",
           allowance=1, scales=False),
    Budget("html", "{count} tasks with `--html`", report_paths.writing, 10_000,
           "within 1.5× of a run without", ratio=1.5),
    Budget("html-open", "Chromium, from its start to the report of {count} tasks",
           report_paths.opening, 10_000, "within 2 s of an empty page", allowance=2),
])

DEBUGGER = Table("debugger", "The debugger", budget.COLUMNS, [
    Budget("save-one", "From a save of one assertion to its verdict, {count} tasks",
           debugger_paths.save_one, 1000, "under 100 ms", allowance=0.1, scales=False),
    Budget("save-all", "The same with an assertion changed in each of {count} tasks",
           debugger_paths.save_all, 1000, "under 100 ms", allowance=0.1, scales=False),
    debugger_paths.RerunMemory("reruns", reruns=1000, tasks=100),
])
TABLES = [WORKLOADS, PATHS, LOGS, DEBUGGER, SHAPES]
