"""impala-shell, from a checkout of Impala, with no flag but the server's address."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from e2e.accounts import authentication, certificate
from harness.server import Server, until

PATIENCE = 120
ENDLESS = "SELECT sum(a.n % (b.n + 1) + c.n) FROM thousands a, thousands b, thousands c"

NIGHTLY = """
SET MEM_LIMIT=2g; SET MT_DOP=4; SET SYNC_DDL=true; SET COMPRESSION_CODEC=snappy;
SET DECIMAL_V2=true; SET QUERY_TIMEOUT_S=600; SET VAR:day=2024-01-02;
CREATE DATABASE IF NOT EXISTS shop COMMENT 'The shop';
USE shop;
DROP TABLE IF EXISTS orders PURGE;
CREATE TABLE orders (id INT, amount DECIMAL(9,2)) PARTITIONED BY (day STRING) STORED AS PARQUET;
INSERT INTO orders PARTITION (day='${VAR:day}') VALUES (1, 10.50), (2, 4.25);
WITH late AS (SELECT 3 AS id) INSERT INTO orders PARTITION (day) SELECT id, 1, 'later' FROM late;
REFRESH orders; INVALIDATE METADATA orders; COMPUTE INCREMENTAL STATS orders;
CREATE TABLE totals STORED AS PARQUET AS SELECT day, sum(amount) AS total FROM orders GROUP BY day;
SELECT * FROM totals ORDER BY day;
SUMMARY; PROFILE;
DELETE FROM orders WHERE id = 3;
SHOW DATABASES; SHOW TABLES; DESCRIBE orders; SHOW PARTITIONS orders; SHOW COLUMN STATS orders;
SHOW CREATE TABLE orders; EXPLAIN SELECT * FROM orders; VERSION; SET;
"""


def generate_classes(idl, folder):
    """Impala's build takes the metastore's types from Hive. No call of the shell's has one."""
    shutil.copytree(idl, idl := folder / "idl")
    shutil.copy(idl / "hive-1-api" / "TCLIService.thrift", idl)
    subprocess.run([sys.executable, "generate_error_codes.py"], cwd=idl, check=True)
    texts = "".join(path.read_text() for path in idl.glob("*.thrift"))
    names = set(re.findall(r"hive_metastore\.([A-Z]\w+)", texts))
    (idl / "hive_metastore.thrift").write_text("".join(f"struct {name} {{}}\n" for name in names))
    subprocess.run(["thrift", "-r", "-nowarn", "--gen", "py", "-out", folder,
                    idl / "ImpalaService.thrift"], check=True)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), impala_port=0) as started:
        started.connect().run("CREATE TABLE thousands AS SELECT n "
                              "FROM (SELECT posexplode(split(space(5000), ' ')) AS (n, blank)) t")
        yield started


@pytest.fixture(scope="module")
def start(tool, server, tmp_path_factory):
    python, environment = tool("shell-python", "shell", "shell/impala_shell")
    source, home = Path(environment["PYTHONPATH"]), tmp_path_factory.mktemp("shell")
    generate_classes(source / "common" / "thrift", home)
    environment.update(PYTHONPATH=f"{source}/shell:{home}", HOME=str(home), USER="ann")
    return lambda *arguments: subprocess.Popen(
        [python, "-m", "impala_shell.impala_shell", "-i", f"127.0.0.1:{server.impala_port}",
         *arguments], env=environment, cwd=home, text=True,
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


@pytest.fixture(scope="module")
def shell(start):
    def run(*arguments, typed="", code=0):
        process = start(*arguments)
        output = process.communicate(typed, PATIENCE)[0]
        assert process.returncode == code and "Traceback" not in output, output
        return re.sub(" +", " ", output)
    return run


@pytest.mark.parametrize("protocol", [[], ["--protocol=hs2-http"]])
def test_a_nightly_script(shell, admin, protocol):
    admin.run("DROP DATABASE IF EXISTS shop CASCADE")
    output = shell(*protocol, "-f", "-", typed=NIGHTLY)
    for line in ["Server version: Penstock", "| Table has been created. |", "Modified 2 row(s)",
                 "| Inserted 2 row(s) |", "| 2024-01-02 | 14.75 |", "| 00:QUERY | 1 | 1 |",
                 "| shop.totals |", "The query took ", "scan of shop.totals",
                 "Query State: FINISHED", "| shop | The shop |", "| name | type | comment |",
                 "| day | #Rows | #Files |", "| Explain String", "MEM_LIMIT: 2g"]:
        assert line in output, output
    assert "ERROR" not in output and "Query ID" not in output, output


@pytest.mark.parametrize("protocol", ["hs2", "hs2-http"])
def test_it_logs_in_over_tls(shell, tmp_path, protocol):
    tls = certificate(tmp_path)
    with Server(tmp_path, impala_port=0, **tls, **authentication("file", tmp_path)) as guarded:
        login = ["-i", f"127.0.0.1:{guarded.impala_port}", f"--protocol={protocol}", "--ssl",
                 f"--ca_cert={tls['tls_certificate']}", "-q", "SELECT user()", "-l", "-u", "bob"]
        assert "| bob |" in shell(*login, "--ldap_password_cmd=printf x")
        assert "| bob |" not in shell(*login, "--ldap_password_cmd=printf y", code=1)


def test_the_prompt_goes_on_after_errors(shell):
    output = shell(typed="""SELECT * FROM gone; SET NUM_ROWS_PRODUCED_LIMIT=1;
                            SELECT * FROM thousands; UNSET ALL; SELECT count(*) FROM thousands;""")
    assert "Could not resolve table reference: 'gone'" in output
    assert "ERROR: Query killed: it went past its NUM_ROWS_PRODUCED_LIMIT" in output
    assert "| 5001 |" in output


def test_it_asks_for_a_pool(shell, admin):
    admin.script("""CREATE RESOURCE PLAN p; ALTER POOL p.default SET ALLOC_FRACTION=0.5;
        CREATE POOL p.etl WITH ALLOC_FRACTION=0.5, QUERY_PARALLELISM=1;
        CREATE USER MAPPING 'ann' IN p TO etl; ALTER RESOURCE PLAN p ENABLE ACTIVATE""")
    query = ["-p", "-q", "SELECT max(n) FROM thousands"]
    assert "Request Pool: etl" in shell(*query)
    for name in ("default", "root.default"):
        assert "Request Pool: default" in shell("-Q", f"request_pool={name}", *query)
    assert "other" in shell("-Q", "request_pool=other", *query, code=1)


def test_an_interrupt_cancels(start, admin):
    running = "SELECT state FROM sys.wm_{} WHERE statement LIKE 'SELECT sum(a.n%'"
    process = start("-q", ENDLESS)
    until(lambda: admin.run(running.format("queries")) == [("RUNNING",)])
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=PATIENCE)
    assert until(lambda: admin.run(running.format("query_history"))) == [("CANCELLED",)]
