"""Every branch of a union reaches the client, however the unions nest."""

import random

from harness.duckdb import write_parquet

TYPES = ["TINYINT", "SMALLINT", "INT", "BIGINT", "UTINYINT"]


def nest(rng, numbers):
    if len(numbers) == 1:
        return f"SELECT n + {numbers[0]} AS n, ')' AS `(` FROM one"
    cut = rng.randrange(1, len(numbers))
    left, right = nest(rng, numbers[:cut]), nest(rng, numbers[cut:])
    return rng.choice([f"({left}) UNION ALL ({right})",
                       f"({left}) UNION ALL SELECT * FROM ({right}) t WHERE n >= 0",
                       f"WITH w AS ({right}) ({left}) UNION ALL SELECT * FROM w"])


def test_nested_unions(admin):
    admin.run("CREATE TABLE one AS SELECT 0 AS n")
    for seed in range(20):
        sql = nest(random.Random(seed), range(2 + seed % 6))
        assert [n for n, _ in admin.run(sql)] == list(range(2 + seed % 6)), sql
        rows = admin.run(f"SELECT n, array(n) FROM ({sql}) t ORDER BY n DESC")
        assert rows == [(n, f"[{n}]") for n in reversed(range(2 + seed % 6))], sql


def test_a_table_of_unlike_files_is_a_union_too(admin, data_dir):
    for number, type in enumerate(TYPES):
        write_parquet(data_dir / f"unlike/{number}", f"SELECT {number}::{type} AS n")
    admin.run(f"CREATE EXTERNAL TABLE t (n BIGINT) STORED AS PARQUET LOCATION '{data_dir}/unlike'")
    rows = [(number,) for number in range(len(TYPES))]
    assert sorted(admin.run("SELECT n FROM t")) == rows
    assert sorted(admin.run("SELECT n FROM t UNION ALL SELECT n FROM t")) == sorted(rows * 2)
