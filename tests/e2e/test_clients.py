"""Real Beeline, PyHive and impyla, each with SASL PLAIN, NOSASL and HTTP."""

import pickle
import signal
import subprocess
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal

import pytest

from harness.client import PATIENCE, ServerError
from harness.server import SOURCE, until
from walkthrough import WALKTHROUGH
from workloads import ENDLESS, SMALL, SMALL_ROWS, activate, fails, is_idle, pool, trigger

TRANSPORTS = ["PLAIN", "NOSASL", "HTTP"]

# Each type, a literal, what Beeline prints, and what the Python clients give.
TYPED = [
    ("BOOLEAN", "true", "true", True),
    ("TINYINT", "-128", "-128", -128),
    ("SMALLINT", "-32768", "-32768", -32768),
    ("INT", "2147483647", "2147483647", 2**31 - 1),
    ("BIGINT", "9223372036854775807", "9223372036854775807", 2**63 - 1),
    ("FLOAT", "0.1", "0.1", 0.1),
    ("DOUBLE", "-2.25", "-2.25", -2.25),
    ("DECIMAL(12,2)", "1.5", "1.50", Decimal("1.50")),
    ("STRING", r"'Z\u00fcrich'", "Zürich", "Zürich"),
    ("BINARY", "'abc'", "abc", b"abc"),
    ("TIMESTAMP", "'2020-01-02 03:04:05.678'", "2020-01-02 03:04:05.678",
     datetime(2020, 1, 2, 3, 4, 5, 678000)),
    ("DATE", "'2020-01-02'", "2020-01-02", date(2020, 1, 2)),
]
TYPED_QUERY = ("SELECT " + ", ".join(f"if(n = 0, CAST({literal} AS {kind}), NULL) c{i}"
                                     for i, (kind, literal, _, _) in enumerate(TYPED))
               + " FROM numbers WHERE n < 2 ORDER BY n")

NULL_CASES = [(f"SELECT n, nullif(n, {null}) a, CAST(nullif(n, {null}) AS STRING) b "
               f"FROM numbers WHERE n < {count} ORDER BY n",
               [(n, None, None) if n == null else (n, n, str(n)) for n in range(count)])
              for count in (0, 1, 7, 8, 9, 1025) for null in sorted({0, count - 1, -1})]

# With no spool, a reader outruns this query, and long stretches of it give no rows.
SPARSE = "SELECT n FROM numbers WHERE n % 200000 < 1500 AND md5(digest) <> ''"
SPARSE_ROWS = [(start + n,) for start in range(0, 1_000_000, 200_000) for n in range(1500)]

QUEUE_REASON = "QUERY_PARALLELISM"
RUNAWAY = trigger("p.runaway", "CPU_MILLISECONDS > 50 DO KILL", "POOL ann")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def ending_of(admin, sql):
    return until(lambda: [state for text, state in admin.run(
        "SELECT statement, state FROM sys.wm_query_history") if text == sql], "its history")


class Remote:
    """Has the methods of a session in tests/clients/remote.py."""

    def __init__(self, process):
        self.process = process

    def __getattr__(self, method):
        def call(*arguments):
            pickle.dump((method, arguments), self.process.stdin)
            self.process.stdin.flush()
            result, error = pickle.load(self.process.stdout)
            if error is not None:
                raise ServerError(error.encode())
            return result
        return call


@pytest.fixture(params=["pyhive", "impyla"])
def library(request):
    return request.param


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return request.param


@pytest.fixture
def python_client(peers, library, transport):
    """Opens a session as ann, which must close cleanly."""
    @contextmanager
    def connect(server):
        command = [peers / "python", SOURCE / "tests/clients/remote.py", library, str(server.port),
                   "ann", transport]
        with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            yield Remote(process)
            process.stdin.close()
            assert process.wait(PATIENCE) == 0
    return connect


def test_python_clients_go_on_after_fetches_that_are_cut_short(serve, python_client):
    server, _ = serve(call_memory="1MB")
    with python_client(server) as client:
        rows = client.run("SELECT n, repeat(digest, 10) FROM numbers WHERE n < 2000 ORDER BY n")
    assert [n for n, _ in rows] == list(range(2000))


def test_python_clients_fetch_typed_rows_and_see_errors(server, admin, python_client, library):
    activate(admin, "p", RUNAWAY, ann=pool(1, 1))
    with python_client(server) as client:
        with fails("runaway"):
            client.run(ENDLESS)
        client.start(ENDLESS)
        with fails("runaway"):
            client.finish()
        with fails("line 1, column 8: syntax error"):
            client.run("select from where")
        with fails("Table not found"):
            client.start("SELECT * FROM missing")

        assert client.run("ALTER RESOURCE PLAN p DISABLE") == []
        assert client.run("SELECT current_user(), current_database()") == [("ann", "default")]
        values = [value for _, _, _, value in TYPED]
        if library == "pyhive":
            values[-1] = values[-1].isoformat()
        assert client.run(TYPED_QUERY) == [tuple(values), (None,) * len(TYPED)]
        assert client.columns() == [(f"c{i}", kind.partition("(")[0])
                                    for i, (kind, *_) in enumerate(TYPED)]
        for sql, rows in NULL_CASES:
            assert client.run(sql) == rows, sql


def test_python_clients_wait_cancel_and_lose_no_rows(serve_gated, python_client):
    server, admin = serve_gated()
    activate(admin, "p", ann=pool(1, 1))
    with python_client(server) as client:
        client.start(ENDLESS)
        until(lambda: admin.run("SELECT 1 FROM sys.wm_queries WHERE state = 'RUNNING'"))
        client.cancel()
        assert ending_of(admin, ENDLESS) == ["CANCELLED"]

        holder = server.connect("ann").start(SMALL, wait=True)
        client.start(SMALL)
        assert "ann" in until(lambda: QUEUE_REASON in (log := client.log()) and log)
        holder.close()
        assert client.finish() == SMALL_ROWS

        assert sorted(client.run(SPARSE)) == SPARSE_ROWS
    until(lambda: is_idle(admin))


class Beeline:
    def __init__(self, peers, folder):
        self.program = peers / "beeline"
        self.script, self.output, self.log = (folder / name for name in ("sql", "out", "log"))

    @contextmanager
    def start(self, url, statements, *options):
        self.script.write_text("".join(f"{sql};\n" for sql in statements))
        command = [self.program, "-u", url, "-n", "ann", "--outputformat=csv2",
                   "--showHeader=false", *options, "-f", self.script]
        # A test run in the background inherits SIGINT ignored, and Java would leave it so.
        with (self.output.open("w") as output, self.log.open("w") as log,
              running(command, stdin=subprocess.DEVNULL, stdout=output, stderr=log,
                      preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process):
            yield process

    def run(self, url, statements, *options):
        with self.start(url, statements, "--silent=true", *options) as process:
            return process.wait(PATIENCE)

    def lines(self):
        return [line for line in self.output.read_text().splitlines() if line]

    def said(self, text):
        return text in self.log.read_text()


@pytest.fixture
def beeline(peers, tmp_path):
    return Beeline(peers, tmp_path)


def url_of(server, transport):
    return server.url + {"PLAIN": "", "NOSASL": ";auth=noSasl",
                         "HTTP": ";transportMode=http;httpPath=cliservice"}[transport]


def csv(rows):
    return [",".join("NULL" if cell is None else str(cell) for cell in row) for row in rows]


def test_beeline_prints_typed_rows_and_loses_none(serve_gated, beeline, transport):
    server, _ = serve_gated()
    cases = [("SELECT current_user(), current_database()", [("ann", "default")]),
             (TYPED_QUERY, [[text for _, _, text, _ in TYPED], [None] * len(TYPED)]),
             *NULL_CASES, (SPARSE, SPARSE_ROWS)]
    assert beeline.run(url_of(server, transport), [sql for sql, _ in cases]) == 0
    assert beeline.lines() == [line for _, rows in cases for line in csv(rows)]


def test_beeline_shows_errors_and_the_queue_and_cancels(serve_gated, beeline, transport):
    server, admin = serve_gated()
    activate(admin, "p", RUNAWAY, ann=pool(1, 1))
    holder = server.connect("ann").start(SMALL, wait=True)
    statements = ["select from where", "SELECT max(n) FROM numbers", ENDLESS,
                  "SELECT 'went' || ' on'"]
    with beeline.start(url_of(server, transport), statements, "--force=true") as process:
        until(lambda: beeline.said(QUEUE_REASON), "the reason for waiting")
        process.send_signal(signal.SIGINT)
        assert ending_of(admin, statements[1]) == ["CANCELLED"]
        holder.close()
        assert process.wait(PATIENCE) == 0
    errors = [line for line in beeline.log.read_text().splitlines() if line.startswith("Error: ")]
    assert "line 1, column 8: syntax error" in errors[0] and "state=42000" in errors[0]
    assert "runaway" in errors[-1] and "state=57014" in errors[-1]
    assert "went on" in beeline.lines()


def test_the_walkthrough_in_beeline_puts_tableau_in_bi_pool(server, admin, beeline):
    statements = [*WALKTHROUGH.strip("\n;").split(";\n"), "SELECT count(*) FROM numbers"]
    assert beeline.run(server.url + "#wmapp=Tableau", statements) == 0
    assert beeline.lines()[-1] == "1000000"
    assert until(lambda: admin.run(
        "SELECT user_name, application, pool_path FROM sys.wm_query_history "
        "WHERE kind = 'QUERY'")) == [("ann", "Tableau", "bi_pool")]
