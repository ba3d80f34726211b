"""The files that an executor writes: their contents, their counters, and the memory they take."""

import struct
from pathlib import Path

import pytest

from bare_tables import field, register
from harness.duckdb import execute, write_parquet
from harness.server import Server
from workloads import activate, fails, history, pool, records, trigger

COUNTERS = ["bytes_written", "created_files", "created_dynamic_partitions"]


@pytest.fixture(scope="module")
def server(tmp_path_factory, data_dir):
    shared = Server(tmp_path_factory.mktemp("writes") / "server", data_dirs=data_dir)
    yield shared
    assert shared.stop() == 0, shared.log()


def files_of(admin, table, pattern="*.parquet"):
    [folder] = [row[1].strip() for row in admin.run(f"DESCRIBE FORMATTED {table}")
                if row[0].startswith("Location")]
    return sorted(Path(folder.removeprefix("file://")).rglob(pattern))


def holds(condition, source):
    """Has the engine itself check a condition on Parquet files."""
    execute(f"SELECT CASE WHEN {condition} THEN 1 ELSE error('it does not hold') END FROM {source}")


def counters_of(server, admin, sql):
    query = server.connect("a").start(sql, wait=True)
    history(admin, query)
    events = records(admin, f"SELECT * FROM sys.wm_trigger_events WHERE query_id = '{query.id}'")
    return {event["trigger_name"]: event["counter_value"] for event in events}


def test_triggers_see_the_files_bytes_and_partitions_that_were_written(server, admin):
    admin.run("CREATE TABLE counted (n BIGINT) PARTITIONED BY (p INT)")
    activate(admin, "counting", "".join(
        trigger(f"counting.{name}", f"{name} >= 0 AND CREATED_FILES > 0 DO LOG", "POOL a")
        for name in COUNTERS), a=pool(1, 1))
    seen = counters_of(server, admin, "INSERT INTO counted SELECT n, n % 3 FROM numbers LIMIT 9")
    assert seen["created_dynamic_partitions"] == len(files_of(admin, "counted")) == 3
    assert 1 <= seen["created_files"] <= 3
    before = files_of(admin, "counted")
    seen = counters_of(server, admin, "INSERT INTO counted PARTITION (p = 7) VALUES (1)")
    [new] = set(files_of(admin, "counted")) - set(before)
    assert seen == {"bytes_written": new.stat().st_size, "created_files": 1,
                    "created_dynamic_partitions": 0}
    admin.run("INSERT INTO counted PARTITION (p = 8) SELECT n FROM numbers WHERE n < 0")
    assert len(files_of(admin, "counted")) == 4
    assert admin.run("SELECT n FROM counted WHERE p > 2") == [(1,)]


@pytest.mark.parametrize("counter", COUNTERS)
def test_a_trigger_stops_a_write_midway_and_the_table_stays_empty(server, admin, counter):
    admin.run(f"CREATE TABLE {counter} (n BIGINT) PARTITIONED BY (p INT)")
    activate(admin, counter, trigger(f"{counter}.t", f"{counter} > 5 DO KILL", "POOL a"),
             a=pool(1, 1))
    with fails(f"{counter.upper()} > 5|{counter} > 5"):
        server.connect("a").run(f"INSERT INTO {counter} SELECT n, n FROM numbers WHERE n < 20000")
    assert admin.run(f"SELECT count(*) FROM {counter}") == [(0,)]
    assert files_of(admin, counter) == []


def test_a_thousand_partitions_fit_in_a_small_memory_limit(server, admin):
    texts = ", ".join(f"digest AS d{i}" for i in range(6))
    activate(admin, "small", a=pool(1, 1, query_memory_limit="'200MB'"))
    server.connect("a").run(f"""CREATE TABLE thousand PARTITIONED BY SPEC (p) AS
        SELECT n, n % 1000 AS p, {texts} FROM numbers WHERE n < 3000""")
    assert len(files_of(admin, "thousand")) == 1000
    assert admin.run("SELECT n FROM thousand WHERE p = 7 ORDER BY n") == [(7,), (1007,), (2007,)]


def test_too_many_partitions_are_refused(admin):
    admin.run("CREATE TABLE scattered (n BIGINT) PARTITIONED BY SPEC (n)")
    with fails("at most 100000 partitions"):
        admin.run("INSERT INTO scattered SELECT n FROM numbers")


def test_partition_values_that_no_folder_name_could_hold_stay_apart(admin):
    values = [None, "", "NULL", "a/../b", "A/../B", "x" * 5000, "it's",
              "__HIVE_DEFAULT_PARTITION__"]
    admin.run("CREATE TABLE odd (i INT) PARTITIONED BY (s STRING)")
    literals = ["NULL" if value is None else f'"{value}"' for value in values]
    admin.run("INSERT INTO odd VALUES " + ", ".join(f"({i}, {s})" for i, s in enumerate(literals)))
    assert len(files_of(admin, "odd")) == len(values)
    for i, literal in enumerate(literals):
        assert admin.run(f"SELECT i, s FROM odd WHERE s <=> {literal}") == [(i, values[i])]


EXTREMES = [
    ("INT", "-2147483648", "2147483647"), ("BIGINT", "-9223372036854775807", "9007199254740993"),
    ("FLOAT", "-7.038531e-26", "0.1"), ("DOUBLE", "-Infinity", "1e-300"),
    ("DECIMAL(3,3)", "-0.5", "0.001"), ("DECIMAL(18,2)", "-1.5", "9999999999999999.99"),
    ("DECIMAL(38,5)", "-1.5", "123456789012345678901234.5"), ("STRING", "", "é" * 200),
    ("BINARY", "A", "é"), ("DATE", "0001-01-01", "9999-12-31"), ("BOOLEAN", "false", "true"),
    ("TIMESTAMP", "1969-12-31 23:59:59.999999", "2024-02-29 01:02:03.5"),
]


def test_bounds_hide_no_extreme_value(admin):
    admin.run("CREATE TABLE extremes (" + ", ".join(
        f"c{i} {kind}" for i, (kind, *_) in enumerate(EXTREMES)) + ")")
    rows = [[f"CAST('{case[side]}' AS {case[0]})" for case in EXTREMES] for side in (1, 2)]
    admin.run("INSERT INTO extremes VALUES " + ", ".join(f"({', '.join(row)})" for row in rows))
    for row in rows:
        tests = " AND ".join(f"c{i} = {value}" for i, value in enumerate(row))
        assert admin.run(f"SELECT count(*) FROM extremes WHERE {tests}") == [(1,)]


@pytest.mark.parametrize("kind, value", [
    ("DOUBLE", "1.5"), ("DECIMAL(38,2)", "1.5"), ("BOOLEAN", "false"), ("BIGINT", "1")])
def test_bounds_skip_a_file_that_starts_with_many_nulls(admin, kind, value):
    admin.run(f"""CREATE TEMPORARY TABLE sparse AS
        SELECT CAST(if(n > 130000, {value}, NULL) AS {kind}) AS x FROM numbers WHERE n < 200000""")
    query = admin.start(f"SELECT x FROM sparse WHERE x > {value}")
    assert query.rows() == []
    assert history(admin, query)["input_files"] == 0


def test_a_nan_in_an_early_row_group_is_found(admin):
    admin.run("""CREATE TABLE with_nan AS
        SELECT if(n = 5, CAST('NaN' AS DOUBLE), 1.0) AS x FROM numbers WHERE n < 400000""")
    assert admin.run("SELECT count(*) FROM with_nan WHERE x > 2") == [(1,)]


def test_a_large_write_rolls_over_to_new_files_in_the_codec_asked_for(admin):
    admin.run("""CREATE TABLE rolled TBLPROPERTIES ('write.target-file-size-bytes' = '1000000',
        'write.parquet.compression-codec' = 'ZSTD') AS SELECT * FROM numbers WHERE n < 500000""")
    files = [str(path) for path in files_of(admin, "rolled")]
    assert len(files) > 1
    holds("compression = 'ZSTD'", f"parquet_metadata({files})")
    assert admin.run("SELECT count(DISTINCT n), count(*) FROM rolled") == [(500000, 500000)]
    admin.run("ALTER TABLE rolled SET TBLPROPERTIES ('write.parquet.compression-codec' = 'lzo')")
    with fails("codec is lzo"):
        admin.run("INSERT INTO rolled VALUES (1, 'a')")


def test_each_data_file_gets_one_delete_file_in_order_of_position(admin):
    admin.run("CREATE TABLE thinned PARTITIONED BY SPEC (p) AS "
              "SELECT n, n % 2 AS p FROM numbers WHERE n < 400000")
    admin.run("DELETE FROM thinned WHERE n % 7 > 0")
    deletes = files_of(admin, "thinned", "*-deletes.parquet")
    assert len(deletes) == 2
    for path in deletes:
        holds("count(DISTINCT file_path) = 1 AND "
              "list(pos ORDER BY file_row_number) = list(DISTINCT pos ORDER BY pos)",
              f"read_parquet('{path}', file_row_number = true)")
        holds("list(field_id) FILTER (field_id > 0) = [2147483546, 2147483545]",
              f"parquet_schema('{path}')")
    assert admin.run("SELECT count(*), max(n % 7) FROM thinned") == [(57143, 0)]


def test_a_required_field_takes_no_null_at_any_depth(admin, data_dir):
    register(admin, data_dir, "demanding", field(1, "id", "int", True),
             field(2, "s", {"type": "struct", "fields": [field(10, "X", "int", True)]}),
             field(3, "l", {"type": "list", "element-id": 11, "element": "int",
                            "element-required": True}),
             field(4, "m", {"type": "map", "key-id": 12, "key": "int", "value-id": 13,
                            "value": "int", "value-required": True}))
    admin.run("INSERT INTO demanding VALUES (1, NULL, NULL, NULL), "
              "(2, named_struct('x', 1), array(1), map(1, 1))")
    null = "CAST(NULL AS INT)"
    for column, value in [("id", null), ("s", f"named_struct('x', {null})"),
                          ("l", f"array(1, {null})"), ("m", f"map(1, {null})")]:
        with fails(f"NULL in the column {column},"):
            admin.run(f"UPDATE demanding SET {column} = {value}")
    assert admin.run("SELECT id, s.x FROM demanding ORDER BY id") == [(1, None), (2, 1)]


def test_types_that_hive_lacks_are_stored_as_iceberg_asks_or_refused(admin, data_dir):
    register(admin, data_dir, "foreign_types", field(1, "u", "uuid"), field(2, "t", "time"),
             field(3, "z", "timestamptz"))
    row = ("0f0e0d0c-0b0a-4908-8706-050403020100", "22:31:08", "2024-01-02 03:04:05.5")
    admin.run(f"INSERT INTO foreign_types VALUES {row}")
    assert admin.run("SELECT * FROM foreign_types") == [row]
    [path] = files_of(admin, "foreign_types")
    holds("[typeof(u), typeof(t), typeof(z)] = ['UUID', 'TIME', 'TIMESTAMP WITH TIME ZONE']",
          f"'{path}'")
    with fails("not a uuid"):
        admin.run("INSERT INTO foreign_types (u) VALUES ('not a uuid')")
    register(admin, data_dir, "fixed_type", field(1, "f", "fixed[2]"))
    with fails("type fixed"):
        admin.run("INSERT INTO fixed_type VALUES (unhex('0102'))")


def test_load_matches_columns_by_name_and_leaves_the_files(admin, data_dir):
    folder = data_dir / "to_load"
    write_parquet(folder / "a.parquet", "SELECT 'a' AS \"Name\", 1::TINYINT AS id, {y: 2, x: 1} s")
    write_parquet(folder / "b.parquet", "SELECT 2::BIGINT AS id, {x: 3, y: 4} s, 'b' AS name")
    admin.run("CREATE TABLE loaded (id INT, name STRING, s STRUCT<x: INT, y: BIGINT>) "
              "PARTITIONED BY (day DATE)")
    admin.run(f"LOAD DATA LOCAL INPATH '{folder}' INTO TABLE loaded PARTITION (day = '2024-01-02')")
    assert admin.run("SELECT id, name, s.x, s.y, day FROM loaded ORDER BY id") == [
        (1, "a", 1, 2, "2024-01-02"), (2, "b", 3, 4, "2024-01-02")]
    admin.run(f"LOAD DATA LOCAL INPATH '{folder}/b.parquet' OVERWRITE INTO TABLE loaded "
              "PARTITION (day = '2024-01-02')")
    assert admin.run("SELECT id FROM loaded") == [(2,)]
    assert len(list(folder.iterdir())) == 2


@pytest.mark.parametrize("name, query, cause", [
    ("lacks", "SELECT 1 AS id", "b.parquet: it lacks the column price"),
    ("more", "SELECT 1 AS id, 1.5 AS price, 2 AS x", "the column x, which the table lacks"),
    ("rounds", "SELECT 1 AS id, 1.555 AS price", r"price is decimal\(4,3\), and the table's is"),
    ("overflows", "SELECT 3000000000 AS id, 1.5 AS price", "3000000000"),
    ("text", None, "Cannot load .*b.parquet"),
])
def test_load_takes_nothing_if_a_file_does_not_fit(admin, data_dir, name, query, cause):
    folder = data_dir / f"load_{name}"
    write_parquet(folder / "a.parquet", "SELECT 1 AS id, 1.5 AS price")
    if query:
        write_parquet(folder / "b.parquet", query)
    else:
        (folder / "b.parquet").write_text("id,price\n1,1.5\n")
    admin.run("CREATE TABLE IF NOT EXISTS priced (id INT, price DECIMAL(9,2))")
    with fails(cause):
        admin.run(f"LOAD DATA INPATH '{folder}' INTO TABLE priced")
    assert admin.run("SELECT count(*) FROM priced") == [(0,)]


def test_manifests_hold_only_the_values_that_the_metrics_properties_allow(admin):
    modes = {"default": "none", "column.counted": "counts", "column.cut": "Truncate(4)",
             "column.s.whole": "full"}
    pairs = ", ".join(f"'write.metadata.metrics.{name}'='{mode}'" for name, mode in modes.items())
    whole = "a text of more than sixteen characters"
    admin.run(f"""CREATE TABLE discreet TBLPROPERTIES ({pairs}) AS SELECT 'secret one' hidden,
        'secret two' counted, 'openSECRET' cut, 1234.5678D amount,
        named_struct('whole', '{whole}', 'part', 'secret three') s""")
    stored = b"".join(path.read_bytes() for path in files_of(admin, "discreet", "*.avro"))
    assert b"secret" not in stored.lower() and struct.pack("<d", 1234.5678) not in stored
    assert b"open" in stored and b"opeo" in stored and whole.encode() in stored
    assert admin.value("SELECT count(*) FROM discreet WHERE hidden = 'secret one' AND "
                       "cut = 'openSECRET' AND counted IS NOT NULL AND amount > 1") == 1


@pytest.mark.parametrize("codec", ["snappy", "zstd", "gzip", "uncompressed"])
def test_a_wide_decimal_takes_the_fewest_bytes(admin, codec):
    top = "9" * 18 + ".99"
    query = f"""SELECT cast(if(n % 5 = 0, NULL, if(n % 2 = 0, {top} - n, n - {top}))
            AS DECIMAL(20,2)) d, concat('w', n % 3) word,
        if(n % 7 = 0, NULL, array(cast(-n AS DECIMAL(19,0)), NULL)) a,
        map(cast(n AS DECIMAL(35,5)), named_struct('x', cast(n AS DECIMAL(36,0)))) m,
        named_struct('none', cast(NULL AS DECIMAL(22,1))) s, n FROM numbers WHERE n < {{}}"""
    query = query.format(130000 if codec == "snappy" else 100)
    table = f"wide_{codec}"
    admin.run(f"CREATE TABLE {table} TBLPROPERTIES ('write.parquet.compression-codec'='{codec}') "
              f"AS {query}")
    [file] = files_of(admin, table)
    holds("list(type_length::INT) = [9, 9, 15, 16, 10]",
          f"parquet_schema('{file}') WHERE precision > 18")
    assert ("", "totalSize", str(file.stat().st_size)) in admin.run(f"DESCRIBE FORMATTED {table}")
    summary = ("SELECT count(*), min(d), max(d), sum(d), sum(a[0]), sum(map_keys(m)[0]), "
               "sum(map_values(m)[0].x), count(s.none), max(word) FROM ({}) q WHERE {}")
    for condition in ("true", f"d = {top} - 2", f"d < 4 - {top}", "word = 'w1'"):
        assert (admin.run(summary.format(f"SELECT * FROM {table}", condition))
                == admin.run(summary.format(query, condition)))
