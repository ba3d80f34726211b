"""A DAG of Hive's operator and hooks. Its last task writes what it read to read.json."""

import json
import os
from datetime import datetime
from pathlib import Path

import pandas
from airflow.providers.apache.hive.hooks.hive import HiveCliHook, HiveServer2Hook
from airflow.providers.apache.hive.operators.hive import HiveOperator
from airflow.sdk import DAG, task

DATA = Path(os.environ["TMPDIR"])
SUMMARY = """
CREATE TABLE IF NOT EXISTS spent (who STRING, total DOUBLE)
PARTITIONED BY (ds STRING) STORED AS ORC;
INSERT OVERWRITE TABLE spent PARTITION (ds='{{ ds }}')
SELECT who, sum(amount) FROM sales WHERE amount >= ${hiveconf:least} GROUP BY who;
"""


@task
def load():
    hook = HiveCliHook()
    frame = pandas.DataFrame({"who": ["ann", "ann", "bob"], "amount": [1.5, 2.0, 0.25]})
    hook.load_df(frame, "sales", field_dict={"who": "STRING", "amount": "DOUBLE"}, recreate=True)
    (DATA / "people.csv").write_text("ann;31\nbob;42\n")
    hook.load_file(str(DATA / "people.csv"), "people", delimiter=";",
                   field_dict={"who": "STRING", "age": "INT"}, partition={"ds": "2024-01-02"})


@task
def read():
    hook = HiveServer2Hook()
    hook.to_csv("SELECT who, age FROM people ORDER BY who", str(DATA / "out.csv"))
    (DATA / "read.json").write_text(json.dumps({
        "records": hook.get_records("SELECT * FROM spent"),
        "frame": hook.get_pandas_df("SELECT ds, age FROM people ORDER BY age").to_dict("list"),
        "task": hook.get_records("SELECT '${hiveconf:airflow.ctx.task_id}'"),
        "explained": HiveCliHook().run_cli("EXPLAIN CREATE TABLE more (n INT); "
                                           "EXPLAIN INSERT INTO sales VALUES ('eve', 1);"),
    }))


with DAG("nightly") as dag:
    load() >> HiveOperator(task_id="sum", hql=SUMMARY, hiveconfs={"least": 1}, mapred_queue="etl",
                           mapred_job_name="nightly") >> read()

if __name__ == "__main__":
    run = dag.test(logical_date=datetime.fromisoformat("2024-01-02T00:00Z"))
    raise SystemExit(run.state != "success")
