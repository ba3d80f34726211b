"""Skipping partitions, files and row groups never changes an answer.

PENSTOCK_SEEDS=100 tries more tables than an ordinary run, and PENSTOCK_CONDITIONS=50 more on each.
"""

import os
import random
from dataclasses import replace
from urllib.parse import quote

import pytest

from edges import COLUMNS, cast, condition, draw
from harness.duckdb import connection
from harness.footer import deprecate_statistics
from harness.server import Server
from workloads import history
from writers import java_orc_writer, python_writer

SEEDS = range(int(os.environ.get("PENSTOCK_SEEDS", 3)))
ROWS = 4  # in a file
CONDITIONS = int(os.environ.get("PENSTOCK_CONDITIONS", 6))  # on a column
FIELD = ".f"  # ends the name of a column that is the field of a struct
ZONES = ["UTC", "Asia/Tokyo", "America/St_Johns"]
PYARROW_OPTIONS = [
    {}, {"write_statistics": False}, {"row_group_size": 2, "write_page_index": True},
    {"store_decimal_as_integer": True, "use_dictionary": False},
    {"use_deprecated_int96_timestamps": True},
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(tmp_path_factory, data):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data) as server:
        yield server


@pytest.fixture
def client(server):
    client = server.connect()
    yield client
    client.disconnect()


@pytest.fixture(scope="module")
def duckdb():
    with connection() as run:
        yield run


@pytest.fixture(scope="module")
def rewrite(peers):
    with python_writer(peers) as call:
        yield call


@pytest.fixture(scope="module")
def write_orc(peers):
    with java_orc_writer(peers) as write:
        yield write


def choose_columns(rng, seed):
    """Any three seeds in a row have them all."""
    return rng.sample(COLUMNS[seed % 3::3], len(COLUMNS[seed % 3::3]))


def declare(columns):
    return ", ".join(f"{column.name[:-len(FIELD)]} STRUCT<f:{column.type}>"
                     if column.name.endswith(FIELD) else f"{column.name} {column.type}"
                     for column in columns)


def passing_ids(client, table, conditions):
    """For each condition, those for which it is true in the select list."""
    rows = client.run(f"SELECT id, {', '.join(conditions)} FROM {table}")
    return {where: sorted(row[0] for row in rows if row[place])
            for place, where in enumerate(conditions, 1)}


def ids(client, rows):
    return sorted(id for id, in client.run(f"SELECT id FROM {rows}"))


def check_conditions(client, rng, table, columns, held):
    conditions = [condition(rng, column, held[column.name])
                  for column in columns for _ in range(CONDITIONS)]
    # No statistics pass a LIMIT, so they decide nothing here.
    blind = f"(SELECT * FROM {table} LIMIT 1000000) t"
    expected = passing_ids(client, blind, conditions)
    assert any(expected.values())
    assert {where: ids(client, f"{table} WHERE {where}") for where in expected} == expected
    assert passing_ids(client, table, conditions) == expected
    for column in columns:
        sql = rng.choice([f"SELECT id FROM {{}} ORDER BY {column.name}, id LIMIT 3",
                          f"SELECT id FROM {{}} ORDER BY {column.name} DESC NULLS LAST, id LIMIT 3",
                          f"SELECT sum(id) AS n FROM {{}} GROUP BY {column.name} ORDER BY n"])
        assert client.run(sql.format(table)) == client.run(sql.format(blind)), sql
    return expected


def write_file(duckdb, rng, path, first_id, columns, held):
    """Its columns' types are often not the table's. DuckDB adds bloom filters."""
    lists = [f"unnest(range({first_id}, {first_id + ROWS}))::INT AS id"]
    for column in columns:
        type = rng.choice([next(iter(column.stored)), *column.stored])
        texts = draw(rng, column.stored[type], ROWS)
        held[column.name] += [text for text in texts if text is not None]
        cells = [f"encode({cast(text, 'VARCHAR')})" if type == "BLOB" else cast(text, type)
                 for text in texts]
        if column.name.endswith(FIELD):
            cells = [f"if({rng.random() < 0.9}, {{f: {cell}}}, NULL)" for cell in cells]
        lists.append(f"unnest([{', '.join(cells)}]) AS {column.name.removesuffix(FIELD)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    duckdb(f"COPY (SELECT {', '.join(lists)}) TO '{path}' (FORMAT parquet)")


def check_files(client, duckdb, folder, seed, alter, format="PARQUET"):
    rng = random.Random(f"{folder.name} {seed}")
    columns = [replace(column, name=column.name + rng.choice(["", "", FIELD]))
               for column in choose_columns(rng, seed)]
    held = {column.name: [] for column in columns}
    table = f"{folder.name}{seed}"
    client.run(f"SET TIME ZONE '{rng.choice(ZONES)}'")
    for number in range(rng.choice([1, 2, 5])):
        write_file(duckdb, rng, folder / table / str(number), number * ROWS, columns, held)
        alter(rng, folder / table / str(number))
    client.run(f"CREATE EXTERNAL TABLE {table} (id INT, {declare(columns)}) STORED AS {format} "
               f"LOCATION '{folder / table}'")
    check_conditions(client, rng, table, columns, held)


@pytest.mark.parametrize("seed", SEEDS)
def test_files_with_bloom_filters(client, duckdb, data, seed):
    check_files(client, duckdb, data / "bloom", seed, lambda rng, path: None)


@pytest.mark.parametrize("seed", SEEDS)
def test_files_with_deprecated_statistics(client, duckdb, data, seed):
    check_files(client, duckdb, data / "old", seed, lambda rng, path: deprecate_statistics(path))


@pytest.mark.parametrize("seed", SEEDS)
def test_files_of_pyarrow(client, duckdb, rewrite, data, seed):
    check_files(client, duckdb, data / "arrow", seed,
                lambda rng, path: rewrite("parquet", path, rng.choice(PYARROW_OPTIONS)))


@pytest.mark.parametrize("seed", SEEDS)
def test_orc_files_of_both_libraries(client, duckdb, rewrite, write_orc, data, seed):
    def alter(rng, path):
        rewrite("orc", path, rng.choice([{}, {"row_index_stride": 2}, {"file_version": "0.11"},
                                         {"bloom_filter_columns": list(range(1, 7))}]))
        if rng.random() < 0.5:
            write_orc(path.with_name("_copy"), copy=path, options={
                "orc.bloom.filter.columns": "*", "orc.proleptic.gregorian": rng.random() < 0.5})
            path.with_name("_copy").rename(path)
    check_files(client, duckdb, data / "orc", seed, alter, "ORC")


@pytest.mark.parametrize("seed", SEEDS)
def test_avro_files(client, duckdb, rewrite, data, seed):
    check_files(client, duckdb, data / "avro", seed,
                lambda rng, path: rewrite("avro", path, rng.choice(["null", "deflate"])), "AVRO")


def fits_a_folder(text):
    return len(quote(text)) < 100 and text not in ("NaN", "Infinity", "-Infinity")


def folder_name(column, text):
    return f"{column.name}={quote(text, safe=' ') if text else '__HIVE_DEFAULT_PARTITION__'}"


@pytest.mark.parametrize("seed", SEEDS)
def test_partition_folders(client, duckdb, data, seed):
    rng = random.Random(seed)
    keys = [column for column in choose_columns(rng, seed) if column.type != "BINARY"][:3]
    held = {key.name: rng.choices([text for text in next(iter(key.stored.values()))
                                   if fits_a_folder(text)], k=4) for key in keys}
    table = f"folders{seed}"
    for number in range(10):
        names = [folder_name(key, rng.choice([*held[key.name], None])) for key in keys]
        write_file(duckdb, rng, data.joinpath(table, *names, str(number)), number * ROWS, [], held)
    client.run(f"CREATE EXTERNAL TABLE {table} (id INT) PARTITIONED BY ({declare(keys)}) "
               f"STORED AS PARQUET LOCATION '{data / table}'")
    check_conditions(client, rng, table, keys, held)


def draw_spec(rng, columns):
    fields = []
    for column in rng.sample(columns, rng.randrange(3)):
        name, _, width = rng.choice(column.transforms).rstrip(")").partition("(")
        fields.append(column.name if name == "identity"
                      else f"{name}({width + ', ' if width else ''}{column.name})")
    return ", ".join(fields)


def insert(client, rng, table, first_id, kinds, held):
    cells = [[str(id) for id in range(first_id, first_id + ROWS)]]
    for name, (type, values) in kinds.items():
        texts = draw(rng, values, ROWS)
        held[name] += [text for text in texts if text is not None]
        cells.append([cast(text, type) for text in texts])
    client.run(f"INSERT INTO {table} VALUES "
               + ", ".join(f"({', '.join(row)})" for row in zip(*cells)))


@pytest.mark.parametrize("seed", SEEDS)
def test_iceberg_tables_that_have_evolved(client, seed):
    rng = random.Random(seed)
    columns = choose_columns(rng, seed)
    held = {column.name: [] for column in columns}
    kinds = {column.name: column.narrower or (column.type, column.values) for column in columns}
    table = f"evolved{seed}"
    client.run(f"CREATE TABLE {table} (id INT, "
               + ", ".join(f"{name} {type}" for name, (type, _) in kinds.items()) + ")")
    for step in range(5):
        if step % 2 == 0:
            client.run(f"ALTER TABLE {table} SET PARTITION SPEC ({draw_spec(rng, columns)})")
        for column in columns:
            if step == 3 and column.narrower:
                client.run(f"ALTER TABLE {table} CHANGE {column.name} {column.name} {column.type}")
                kinds[column.name] = column.type, column.values
        insert(client, rng, table, step * ROWS, kinds, held)
    expected = check_conditions(client, rng, table, columns, held)
    left = set(range(5 * ROWS))
    for where in rng.sample(list(expected), len(expected)):
        if 0 < len(left.intersection(expected[where])) <= len(left) // 2:
            client.run(f"DELETE FROM {table} WHERE {where}")
            left -= set(expected[where])
            assert ids(client, table) == sorted(left), where


@pytest.mark.parametrize("seed", SEEDS)
def test_tables_of_pyiceberg(client, duckdb, rewrite, data, seed):
    rng = random.Random(seed)
    columns = []
    for column in choose_columns(rng, seed):
        type = "TIMESTAMPTZ" if column.name == "ts" and seed % 2 else next(iter(column.stored))
        columns.append(replace(column, stored={type: column.stored[type]}))
    held = {column.name: [] for column in columns}
    table = f"foreign{seed}"
    paths = [data / "batches" / table / str(number) for number in range(4)]
    for number, path in enumerate(paths):
        write_file(duckdb, rng, path, number * ROWS, columns, held)
    keys = [column.name for column in columns[:2] if column.name in "b y i l n dt ts".split()]
    metrics = rng.choice(["truncate(1)", "truncate(16)", "full", "counts"])
    rewrite("iceberg", data / table, paths, keys, {"write.metadata.metrics.default": metrics})
    client.run(f"CREATE EXTERNAL TABLE {table} STORED BY ICEBERG LOCATION '{data / table}'")
    client.run(f"SET TIME ZONE '{rng.choice(ZONES)}'")
    check_conditions(client, rng, table, columns, held)


def test_hours_too_far_off_for_an_int(client):
    client.script("""
        CREATE TABLE far (id INT, ts TIMESTAMP) PARTITIONED BY SPEC (hour(ts));
        INSERT INTO far VALUES (1, '-260000-01-01 00:00:00'), (2, '2021-03-04 05:06:07');
        INSERT INTO far VALUES (3, '270000-01-01 00:00:00')""")
    assert ids(client, "far WHERE ts > '2000-01-01'") == [2, 3]
    assert ids(client, "far WHERE ts < '2030-01-01'") == [1, 2]
    assert ids(client, "far WHERE ts < '280000-01-01'") == [1, 2, 3]
    assert ids(client, "far WHERE ts = '270000-01-01'") == [3]


def test_a_partition_of_a_year_past_9999(client):
    client.script("""CREATE TABLE late (id INT) PARTITIONED BY (day DATE);
                     INSERT INTO late VALUES (1, '12000-01-01'), (2, '2000-01-01')""")
    assert ids(client, "late WHERE year(day) > 2000") == [1]


def costs(client, counter, queries):
    operations = [client.start(query, wait=True) for query in queries]
    assert all(operation.rows() for operation in operations)
    return [history(client, operation)[counter] for operation in operations]


def test_files_that_cannot_match_are_skipped(client):
    client.run("CREATE TABLE apart (n INT, d FLOAT, s STRING, ts TIMESTAMP) "
               "PARTITIONED BY SPEC (hour(ts))")
    client.script("""
        INSERT INTO apart VALUES (1, -0.0F, 'a', '1960-01-01'), (2, 2, 'b', '2020-01-01'),
            (3, 3, 'é', '2020-01-01 01:00:00');
        ALTER TABLE apart CHANGE n n BIGINT; ALTER TABLE apart CHANGE d d DOUBLE""")
    conditions = ["n = '2'", "d = 0", "d > 2.5", "s > 'z'", "ts < '1970-01-01'",
                  "ts >= '2020-01-01 01:00:00'"]
    assert costs(client, "input_files", [f"SELECT n FROM apart WHERE {where}"
                                         for where in conditions]) == [1] * len(conditions)


@pytest.mark.parametrize("files", [1, 2])
def test_row_groups_that_cannot_match_are_skipped(client, duckdb, data, files):
    table = f"tall{files}"
    (data / table).mkdir()
    for number in range(files):
        duckdb(f"""COPY (SELECT md5(range::VARCHAR) AS h, range::INT AS i, range::INT AS l,
                range::DOUBLE AS d, range::DECIMAL(12,2) AS n, printf('%05d', range) AS s,
                DATE '2000-01-01' + range::INT AS dt, make_timestamp(range) AS ts FROM range(40960))
            TO '{data / table}/{number}' (FORMAT parquet, ROW_GROUP_SIZE 4096)""")
    client.run(f"CREATE EXTERNAL TABLE {table} (h STRING, i INT, l BIGINT, d DOUBLE, "
               "n DECIMAL(12,2), s STRING, dt DATE, ts TIMESTAMP) STORED AS PARQUET "
               f"LOCATION '{data / table}'")
    conditions = ["true", "i > 40000", "l = 7", "d < 10", "n BETWEEN 1 AND 2.5", "s LIKE '000%'",
                  "dt < '2000-02-01'", "ts = '1970-01-01'"]
    whole, *parts = costs(client, "bytes_read", [f"SELECT max(h) FROM {table} WHERE {where}"
                                                 for where in conditions])
    assert [where for where, part in zip(conditions[1:], parts) if part > whole / 3] == []
