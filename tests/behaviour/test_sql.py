"""The sql step, on real PostgreSQL, MariaDB and SQLite."""

import json
import re
import signal
import socket
import sqlite3
from contextlib import closing
from dataclasses import dataclass

import pytest

from databases import PASSWORD, Mariadb, Postgres, Relay
from plans import plan, step, task
from runner import until
from test_watch import Watching

MEMORY = "sqlite::memory:"
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select {} from n"
SERVERS = pytest.mark.parametrize("db", ["postgres", "mariadb"], indirect=True)


@pytest.fixture(scope="module")
def postgres():
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="module")
def mariadb(certificates):
    with closing(Mariadb(certificates.server)) as server:
        yield server


def sql(url, query, *assertions, params=None, **keys):
    statement = {"url": url, "query": query, **({"params": params} if params else {})}
    return {"sql": statement, **({"assert": list(assertions)} if assertions else {}), **keys}


def wait_for(url, query, condition):
    return {"waitFor": {**sql(url, query), "until": [condition], "interval": "10ms"}}


@dataclass
class Database:
    """Calling it makes a step. Queries are written with $1, $2 in order."""

    name: str
    url: str
    server: object = None

    def __call__(self, query, *assertions, **keys):
        query = re.sub(r"\$\d", "?", query) if self.name == "mariadb" else query
        return sql(self.url, query, *assertions, **keys)

    def pick(self, **choices):
        return choices[self.name]

    @property
    def slow(self):
        return self.pick(postgres="select pg_sleep(600)", sqlite=ENDLESS.format("count(*)"),
                         mariadb="select benchmark(100000000000, md5('a'))")

    def slow_ones_are(self, count):
        running = self.pick(
            postgres="select pid from pg_stat_activity where wait_event = 'PgSleep'",
            mariadb="select id from information_schema.processlist where info like 'select bench%'")
        return wait_for(self.url, running, f"rows count {count}")


@pytest.fixture(params=["postgres", "mariadb", "sqlite"])
def db(request, tmp_path):
    if request.param == "sqlite":
        (tmp_path / "shop.db").touch()
        return Database("sqlite", "sqlite:shop.db")
    server = request.getfixturevalue(request.param)
    return Database(request.param, server.url, server)


def run_steps(vero, *steps, flags=()):
    return vero.run(plan(task("t", *steps)), *flags)


def passes(vero, *steps):
    run = run_steps(vero, *steps)
    assert (run.status, run.stderr) == (0, "")


def error_of(vero, *steps):
    run = run_steps(vero, *steps)
    assert (run.states, run.stderr) == ({"t": "errored"}, "")
    return run.lines("error")[0]


@pytest.mark.parametrize("params", [None, [1]])
def test_values_come_back_as_they_went_in(vero, db, params):
    moment = 'time("2024-05-31T09:30:00.25Z")'
    instant, blob = db.pick(postgres=("timestamptz", "bytea"), mariadb=("timestamp(6)", "blob"),
                            sqlite=("datetime", "blob"))
    text = "'); drop table kinds; -- Zoë 😀 \\ " * 20
    passes(
        vero,
        db("create temporary table kinds (big bigint, part double precision, yes boolean, "
           f"missing text, words text, empty text, at {instant}, doc json, raw {blob}, day date)"),
        db("insert into kinds values ($1, $2, $3, $4, $5, '', $6, $7, $8, '2024-05-31')",
           "rowsAffected == 1", "rows == []",
           params=[9007199254740993, 0.1 + 0.2, True, None, text, f"{{{{ {moment} }}}}",
                   {"id": 12345678901234567890123, "run": ["{{ run.id }}"]},
                   '{{ hexDecode("00ff") }}']),
        db(f"select * from kinds where 1 = {'$1' if params else 1}", "rows count 1",
           "rowsAffected == 0", "rows[0].big == 9007199254740993",
           "rows[0].part == 0.30000000000000004", "rows[0].yes == true", "rows[0].missing == nil",
           f"rows[0].words == {json.dumps(text)}", 'rows[0].empty == ""', f"rows[0].at == {moment}",
           "rows[0].doc.id == 12345678901234567890123", "rows[0].doc.run == [run.id]",
           'hex(rows[0].raw) == "00ff"', 'rows[0].day == "2024-05-31"', params=params))


@SERVERS
def test_decimals_keep_every_digit(vero, db):
    number = "12345678901234567890.123456789012345678"
    passes(vero, db("select cast($1 as decimal(38, 18)) as n", f"rows[0].n == {number}",
                    params=[f"{{{{ {number} }}}}"]))


def test_what_has_no_value_of_its_type_stays_text(vero, postgres):
    passes(vero, sql(postgres.url, "select 'NaN'::numeric a, 'infinity'::timestamp b, array[1] c",
                     'rows[0].a == "NaN"', 'rows[0].b == "infinity"', 'rows[0].c == "{1}"'))


def test_rows_affected_counts_the_rows_that_a_write_matched(vero, db):
    passes(vero, db("create temporary table t (a int)", "rowsAffected == 0"),
           db("insert into t values (1), (2) returning a", "rowsAffected == 2", "rows count 2"),
           db("update t set a = 1", "rowsAffected == 2"),
           db("select a from t where a = 9", "rowsAffected == 0", "rows == []"),
           db("delete from t where a = $1", "rowsAffected == 0", params=[9]))


def test_a_task_keeps_its_connection_and_what_it_leaves_open_is_rolled_back(vero, db):
    tasks = [task("make", db("create table ledger (a int primary key)")),
             task("commit", db("begin"), db("insert into ledger values (1)"), db("commit"),
                  needs=["make"]),
             task("leave", db("begin"), db("insert into ledger values (2)"),
                  db("select a from ledger", "rows count 2"), needs=["commit"]),
             task("look", db("select a from ledger", "rows count 1"),
                  db("insert into ledger values (2)"), needs=["leave"])]
    assert vero.run(plan(*tasks)).status == 0


def test_a_database_error_has_the_servers_words(vero, db):
    assert error_of(vero, db("select * from nowhere")) == db.pick(
        postgres='relation "nowhere" does not exist (SQLSTATE 42P01)',
        mariadb="Table 'shop.nowhere' doesn't exist (error 1146)", sqlite="no such table: nowhere")


def test_what_is_ambiguous_is_an_error(vero, db):
    assert error_of(vero, db("select 1 as id, 2 as id")) == \
        'columns 1 and 2 are both named "id"; rename one with AS'
    assert re.search("multiple commands|SQL syntax|more than one statement",
                     error_of(vero, db("select 1; select 2")))
    assert "param" in error_of(vero, db("select $1 as a, $2 as b", params=["x"]))


def test_sqlite_numbers_parameters_as_postgres_does(vero):
    passes(vero, sql(MEMORY, "select $2 as b, $1 as a; -- done", "rows[0].a == 1", "rows[0].b == 2",
                     params=[1, 2]))


@pytest.mark.parametrize("query, words", [
    ("select cast(x'ff' as text) as a", "is not UTF-8"),
    ("select x'00' as a union all select 'AA=='", "holds both bytes and text")])
def test_a_cell_is_never_changed_to_fit(vero, query, words):
    assert words in error_of(vero, sql(MEMORY, query))


def test_postgres_prints_no_notice_and_copy_does_not_hang(vero, postgres):
    assert "cannot COPY" in error_of(vero, sql(postgres.url, "drop table if exists nothing"),
                                     sql(postgres.url, "copy (select 1) to stdout"))


@pytest.mark.parametrize("params", [None, ["x"]])
def test_a_flood_of_rows_stops_at_the_limit(vero, db, params):
    cell = "$1" if params else "'x'"
    query = db.pick(postgres=f"select generate_series(1, 1e12), {cell} as a",
                    mariadb=f"select seq, {cell} from seq_1_to_1000000000000",
                    sqlite=ENDLESS.format(f"i, {cell}"))
    assert error_of(vero, db(query, params=params, maxBody="1MiB")) == \
        "the rows are over the limit of 1 MiB; select fewer, or raise maxBody"


def test_a_slow_query_delays_no_other_task_and_a_signal_ends_it(vero, db, server):
    started = db.slow_ones_are(1) if db.server else db("select 1")
    vero.write("plan.yaml", plan(task("slow", db(db.slow)), task("quick", started, step("/a"))),
               url=server.url)
    running = vero.start("run", "plan.yaml", "--workers", 1)
    until(lambda: server.targets == ["/a"])
    running.signal(signal.SIGINT)
    run = running.wait()
    assert (run.status, run.states["slow"]) == (130, "cancelled")
    if db.server:
        passes(vero, db.slow_ones_are(0))


def test_a_timeout_cancels_the_query(vero, db):
    assert error_of(vero, db("select 1"), db(db.slow, timeout="200ms")) == \
        "deadline exceeded waiting for the database"
    if db.server:
        passes(vero, db.slow_ones_are(0))


@SERVERS
def test_a_server_that_never_greets_delays_no_other_task(vero, db):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = db.server.url_at(silent.getsockname()[1])
        run = vero.run(plan(task("stuck", sql(url, "select 1", timeout="300ms")),
                            task("quick", db("select 1"))), "--workers", 1)
    assert run.states == {"stuck": "errored", "quick": "passed"}
    assert run.lines("error") == ["deadline exceeded connecting to the database"]


@SERVERS
def test_a_stalled_connection_times_out_and_a_dropped_one_is_not_retried(vero, db):
    with closing(Relay(db.server.port)) as relay:
        url = db.server.url_at(relay.port)
        assert "waiting for the database" in error_of(
            vero, sql(url, "select 1"), sql(url, "select 1 as stall_here", timeout="50ms"))
        dropped = sql(url, "select 1 as drop_here", retry={"on": ["connect"], "attempts": 3})
        assert re.search("was lost|Lost connection", error_of(vero, dropped))
        assert relay.drops == 1


@SERVERS
def test_retry_covers_a_refused_connection(vero, db, refusing_url):
    url = db.server.url_at(refusing_url.rpartition(":")[2])
    run = run_steps(vero, sql(url, "select 1", retry={"on": ["connect"], "attempts": 3,
                                                      "delay": "1ms"}))
    assert run.states == {"t": "errored"} and "3 requests" in run.summary


def test_wait_for_sees_what_another_task_writes(vero, db):
    waits = task("waits", wait_for(db.url, "select a from late", "rows count 1"))
    writes = task("writes", {"sleep": "50ms"}, db("create table late (a int)"),
                  db("insert into late values (1)"))
    assert vero.run(plan(waits, writes)).status == 0


@SERVERS
@pytest.mark.parametrize("mode, connections", [("serial", 1), ("parallel", 3)])
def test_only_a_race_has_connections_of_its_own(vero, db, mode, connections):
    which = db.pick(postgres="pg_backend_pid()", mariadb="connection_id()")
    passes(vero, db(f"select {which} as id",
                    f"len(unique(responses map (it.rows[0].id))) == {connections}",
                    repeat={"count": 3, "mode": mode}))


def test_a_repeat_keeps_times_and_counts(vero, postgres):
    passes(vero, sql(postgres.url, "create temporary table t (at timestamptz)"),
           sql(postgres.url, "insert into t values (now()) returning at",
               "responses all (it.rowsAffected == 1)", "responses[1].rows[0].at > now() - 1h",
               repeat={"count": 2}))


@SERVERS
def test_many_tasks_do_not_use_up_the_servers_connections(vero, db):
    rows = task("t", db("select 1"), db("select 2"), db("select 3"), each=list(range(170)))
    assert vero.run(plan(rows), "--jobs", 8).status == 0


@SERVERS
def test_the_password_is_a_secret_in_every_output(vero, db):
    wrong = db.url.replace("s3cret", "s3cretX")
    tasks = task("echo", db("select $1 as a", "rows == []", params=[PASSWORD])), \
        task("wrong", sql(wrong, "select 1"))
    run = vero.run(plan(*tasks), "--verbose", "--events", "log", "--json", "j", "--junit", "x")
    assert run.states == {"echo": "failed", "wrong": "errored"}
    assert re.search("password authentication failed|Access denied", run.stdout)
    for text in run.stdout, *((vero.folder / name).read_text() for name in ("log", "j", "x")):
        assert "s3cret" not in text


def test_mariadb_verifies_the_server_against_the_ca(vero, mariadb, certificates):
    cipher = "show session status like 'Ssl_cipher'"
    passes(vero, sql(f"{mariadb.url}?ssl-ca={certificates.ca.cert}", cipher, 'rows[0].Value != ""'))
    assert "TLS" in error_of(vero, sql(f"{mariadb.url}?ssl-ca={certificates.client.cert}", cipher))


def test_a_sqlite_file_is_created_only_on_request_and_lies_beside_the_plan(vero):
    vero.write("sub/a.yaml", plan(task("t", sql("sqlite:new.db", "select 1"))))
    assert "there is no file sub/new.db; check the path" in vero("run", "sub/a.yaml").stdout
    assert not list(vero.folder.rglob("*.db"))
    vero.write("sub/a.yaml", plan(task("t", sql("sqlite:new.db?mode=rwc", "create table t (a)"))))
    assert vero("run", "sub/a.yaml").status == 0
    with closing(sqlite3.connect(vero.folder / "sub/new.db")) as other:
        other.execute("insert into t values (1)")
        assert "deadline exceeded" in error_of(
            vero, sql("sqlite:sub/new.db", "insert into t values (2)", timeout="50ms"))
    assert "readonly" in error_of(vero, sql("sqlite:sub/new.db?mode=ro", "drop table t"))


@pytest.mark.parametrize("written, error", [
    (sql(MEMORY, "select {{ run.id }}"), "list the value under params"),
    (sql(MEMORY, "-- nothing"), "is empty; write a statement"),
    (sql(MEMORY, "select $1", params="a"), "a list"),
    (sql("oracle://127.0.0.1/x", "select 1"), "must start with postgres://, mysql:// or sqlite:"),
    (sql("postgres://u:s3cret@x@127.0.0.1/x", "select 1"), "must be percent-encoded"),
    (sql("mysql://u:s3cret/x@127.0.0.1/x", "select 1"), "must be percent-encoded"),
    (sql("mysql://127.0.0.1:x/x", "select 1"), "its port must be a number"),
    (sql("mysql://127.0.0.1/x?tls=true", "select 1"), "the only option"),
    (sql("sqlite:///a.db", "select 1"), "write the path right after the colon"),
    (sql(MEMORY, "select 1", retry={"on": "5xx", "attempts": 2}), "write on: [connect]"),
    (sql(MEMORY, "select 1", "status == 200"), "status belongs to another kind of step"),
])
def test_load_errors(vero, written, error):
    run = vero.check(plan(task("t", written)))
    assert run.status == 2 and error in run.stderr and "s3cret" not in run.stderr


FAILING = sql(MEMORY, "select $1 as sku, 2 as qty", "rows[0].qty == 3", params=["ABC"])
SHOWN = ["select $1 as sku, 2 as qty", '["ABC"]', '[{"sku":"ABC","qty":2}]']


def test_the_failure_block_the_log_and_the_reports_show_the_query_and_its_rows(vero):
    live = run_steps(vero, FAILING, flags=["--events", "log", "--json", "j", "--junit", "x"])
    junit = (vero.folder / "x").read_text().replace("&quot;", '"')
    assert '"1 row"' in (vero.folder / "j").read_text()
    for text in live.stdout, vero("report", "log").stdout, junit:
        assert [shown for shown in SHOWN if shown not in text] == []


def test_the_explorer_shows_the_query_and_its_rows(explore):
    term = explore(plan(task("t", FAILING)), size=(140, 40))
    term.wait_for("1 failed")
    term.press("2")
    term.wait_for(SHOWN[0], SHOWN[1], 'sku: "ABC"', "1 row", without=["body[0]"])


def test_watch_checks_saved_rows_again(vero, server):
    def order(qty):
        return task("t", sql(MEMORY, "select 7 as qty", f"rows[0].qty == {qty}"), step("/a"))
    run = Watching(vero, server, [order(7)])
    assert run.settle() == ["/a"]
    assert run.save(order("6 + 1")) == []
    assert run.end() == 0


def test_a_snapshot_holds_times_and_bytes(vero, postgres):
    def rows(day):
        query = f"select timestamp '2024-05-{day} 09:30' as at, '\\x00ff'::bytea as raw"
        return sql(postgres.url, query, snapshot=True)
    assert run_steps(vero, rows(30), flags=["--update-snapshots"]).status == 0
    passes(vero, rows(30))
    changed = run_steps(vero, rows(31))
    assert changed.status == 1 and "2024-05-31T09:30:00Z" in changed.stdout


def test_a_path_into_the_rows_starts_with_rows(vero, postgres):
    run = run_steps(vero, sql(postgres.url, "select '[1, 2]'::json as tags",
                              "rows all (it.tags all (it == 1))"))
    assert "rows[0].tags[1]" in run.stdout
