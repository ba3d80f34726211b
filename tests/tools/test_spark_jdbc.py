"""A real Spark session reads tables through its JDBC source."""

import json
import subprocess
from pathlib import Path

PATIENCE = 600


def test_reads(tool, server, admin, tmp_path):
    python, environment = tool("python", "clients")
    admin.script("""
        CREATE TABLE people (id INT, name STRING, pay DECIMAL(7,2), born DATE, seen TIMESTAMP,
                             active BOOLEAN, score DOUBLE, visits BIGINT);
        INSERT INTO people VALUES
            (1, 'a_n', 10.5, '1991-02-03', '2024-01-02 03:04:05.678', true, 0.5, 7),
            (2, 'ann', 20.25, '1980-01-01', NULL, false, NULL, NULL),
            (3, 'O\\'Neil', NULL, NULL, NULL, NULL, NULL, NULL),
            (4, '100%', NULL, NULL, NULL, NULL, NULL, NULL)""")
    environment.update(JAVA_HOME=str(python.parent.parent / "envs/clients/lib/jvm"), TZ="UTC",
                       SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost",
                       PYSPARK_PYTHON=str(python))
    done = subprocess.run([python, Path(__file__).with_name("spark_reads.py"),
                           f"{server.url}?hive.support.quoted.identifiers=standard"],
                          cwd=tmp_path, env=environment, capture_output=True, text=True,
                          timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "types": {"id": "int", "name": "string", "pay": "decimal(7,2)", "born": "date",
                  "seen": "timestamp", "active": "boolean", "score": "double", "visits": "bigint"},
        "first": [1, "a_n", "10.50", "1991-02-03", "2024-01-02 03:04:05.678000", True, 0.5, 7],
        "count": 4, "equal": [3], "prefix": [1], "infix": [4], "listed": [2], "dated": [1],
        "split": [1, 2, 3, 4], "query": "20.25"}
