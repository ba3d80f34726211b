"""A real Airflow runs airflow_dag.py."""

import json
import os
import shutil
import subprocess
from pathlib import Path

PATIENCE = 900


def test_a_dag_loads_sums_and_reads(tool, server, data_dir, tmp_path):
    python, environment = tool("airflow-python", "airflow", "airflow/providers/apache/hive")
    dag = shutil.copy(Path(__file__).with_name("airflow_dag.py"), tmp_path)
    connection = {"host": "127.0.0.1", "port": server.port, "login": "airflow", "schema": "default"}
    environment.update(
        PATH=f"{python.parent}{os.pathsep}{environment['PATH']}",
        TMPDIR=str(data_dir),  # where load_df writes the file that it loads
        AIRFLOW_HOME=str(tmp_path / "home"),
        AIRFLOW__CORE__DAGS_FOLDER=str(tmp_path),
        AIRFLOW__CORE__LOAD_EXAMPLES="false",
        AIRFLOW__HIVE__DEFAULT_HIVE_MAPRED_QUEUE="",
        AIRFLOW__HIVE__MAPRED_JOB_NAME_TEMPLATE="{dag_id}.{task_id}",
        AIRFLOW_CONN_HIVESERVER2_DEFAULT=json.dumps({**connection, "conn_type": "hiveserver2"}),
        AIRFLOW_CONN_HIVE_CLI_DEFAULT=json.dumps(
            {**connection, "conn_type": "hive_cli",
             "extra": {"use_beeline": True, "auth": "none"}}))
    for arguments in (["-m", "airflow", "db", "migrate"], [dag]):
        done = subprocess.run([python, *arguments], env=environment, capture_output=True, text=True,
                              timeout=PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
    read = json.loads((data_dir / "read.json").read_text())
    assert "sales" in read.pop("explained")
    assert read == {"records": [["ann", 3.5, "2024-01-02"]], "task": [["read"]],
                    "frame": {"ds": ["2024-01-02"] * 2, "age": [31, 42]}}
    assert (data_dir / "out.csv").read_text().split() == ["who,age", "ann,31", "bob,42"]
