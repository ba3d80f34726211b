"""pyiceberg and Trino read our tables through the REST catalog, and we read theirs."""

import json
import subprocess

import pytest

import specimens
from accounts import TOKEN, authentication, token_file
from harness.client import ServerError
from harness.server import SOURCE, Server
from harness.trino import FULL, cluster, connect
from lakes import EXPIRE, HANDED_OVER, PURGED, REMOVE_ORPHANS, files_in, folder_of, pointer, values
from specimens import COLUMNS, ROWS, SPECS, literal, settled
from workloads import fails

# After DELETE and UPDATE.
CHANGED = [row if row[0] != 2 else [7, *row[1:]] for row in ROWS if row[0] != 1]

# Trino 434 fails to write a transform of a binary value, a spec that is all void, or a folder named
# after our longest word.
TRINO_SPECS = {
    "identity": [field for field in SPECS["identity"] if field[2] not in ("raw", "word")],
    "bucket": [field for field in SPECS["bucket"] if field[2] != "raw"],
    "truncate": [field for field in SPECS["truncate"] if field[2] != "raw"],
    "year": [("year", None, "born"), ("hour", None, "seen"), ("void", None, "word")],
    "month": [("month", None, "born"), ("day", None, "seen")],
}

EVOLUTION = """
CREATE TABLE evolved (id INT, size FLOAT, cost DECIMAL(5,2), old STRING, gone STRING);
INSERT INTO evolved VALUES (1, 0.5, 1.25, 'a', 'g'), (2, 1.5, -2.5, 'b', 'g'), (3, 2, 0, 'c', 'g');
ALTER TABLE evolved SET PARTITION SPEC (bucket(2, id));
INSERT INTO evolved VALUES (4, 4, 4, 'd', 'g'), (5, 5, 5, 'e', 'g');
ALTER TABLE evolved CHANGE COLUMN id id BIGINT;
ALTER TABLE evolved CHANGE COLUMN size size DOUBLE;
ALTER TABLE evolved CHANGE COLUMN cost cost DECIMAL(20,2);
ALTER TABLE evolved CHANGE COLUMN old kind STRING AFTER id;
ALTER TABLE evolved DROP COLUMN gone;
ALTER TABLE evolved ADD COLUMNS (gone STRING);
ALTER TABLE evolved SET PARTITION SPEC (kind, truncate(10, id));
INSERT INTO evolved VALUES (5000000000, 'a', 0.1, 123456789012.5, 'back'), (6, 'a', 6, 6, NULL);
DELETE FROM evolved WHERE id IN (2, 4);
MERGE INTO evolved USING (SELECT 3 AS id UNION ALL SELECT 8) news ON evolved.id = news.id
    WHEN MATCHED THEN UPDATE SET kind = 'moved'
    WHEN NOT MATCHED THEN INSERT VALUES (news.id, 'new', NULL, NULL, NULL);
CREATE TABLE compacted AS SELECT * FROM evolved;
INSERT INTO compacted SELECT * FROM evolved WHERE id = 1;
DELETE FROM compacted WHERE id = 1;
INSERT INTO compacted SELECT * FROM evolved WHERE id = 1;
OPTIMIZE TABLE compacted;
ALTER TABLE compacted EXECUTE expire_snapshots('2999-01-01 00:00:00');
CREATE MATERIALIZED VIEW kept AS SELECT * FROM evolved;
CREATE TABLE upgraded STORED BY ICEBERG TBLPROPERTIES ('format-version'='1')
    AS SELECT * FROM evolved;
INSERT INTO upgraded VALUES (9, 'x', 9, 9, 'x');
CREATE TABLE first_version STORED BY ICEBERG TBLPROPERTIES ('format-version'='1')
    AS SELECT * FROM evolved;
ALTER TABLE upgraded SET TBLPROPERTIES ('format-version'='2');
DELETE FROM upgraded WHERE id = 9;
CREATE TABLE untouched LIKE evolved;
CREATE TABLE emptied AS SELECT * FROM evolved;
TRUNCATE TABLE emptied;
"""
EVOLVED = [[1, "a", 0.5, "1.25", None], [3, "moved", 2, "0.00", None], [5, "e", 5, "5.00", None],
           [6, "a", 6, "6.00", None], [8, "new", None, None, None],
           [5000000000, "a", 0.1, "123456789012.50", "back"]]
HISTORIES = {"evolved": EVOLVED, "compacted": EVOLVED, "kept": EVOLVED, "upgraded": EVOLVED,
             "first_version": EVOLVED, "untouched": [], "emptied": []}


def in_order(rows):
    return sorted(map(list, rows), key=repr)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """The folder where other engines keep their tables."""
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(peers, lake, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with Server(folder, data_dirs=lake, **authentication("file", folder),
                **token_file(folder)) as server:
        yield server
        assert server.stop() == 0, server.log()


@pytest.fixture(scope="module")
def admin(server):
    return server.connect()


@pytest.fixture(scope="module")
def uri(server):
    return f"http://127.0.0.1:{server.http_port}/iceberg"


@pytest.fixture(scope="module")
def pyiceberg(peers, uri, lake):
    with subprocess.Popen([peers / "python", SOURCE / "tests/clients/lake.py", uri, TOKEN, lake],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        def call(*request):
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            if "error" in answer:
                raise RuntimeError(answer["error"])
            return answer["value"]
        yield call


@pytest.fixture(scope="module")
def trino(server):
    """Its catalog `penstock` is ours, and `iceberg` is its own."""
    if not FULL:
        pytest.skip("Trino on Iceberg's format: PENSTOCK_TRINO is not full")
    with cluster(server.http_port, TOKEN) as running:
        run = connect(running.port, "trino", "penstock", "default")
        run("CREATE SCHEMA iceberg.own")
        yield run


@pytest.fixture(scope="module", params=SPECS)
def transformed(request, admin):
    """The name of a table that had ROWS, and has CHANGED."""
    name = f"by_{request.param}"
    specimens.create(admin, name, SPECS[request.param])
    admin.run(f"DELETE FROM {name} WHERE id = 1")
    admin.run(f"UPDATE {name} SET id = 7 WHERE id = 2")
    assert settled(admin.run(f"SELECT * FROM {name}")) == settled(CHANGED)
    return name


@pytest.fixture(scope="module")
def histories(admin):
    admin.script(EVOLUTION)
    for name, rows in HISTORIES.items():
        assert sorted(map(list, admin.run(f"SELECT * FROM {name}"))) == rows, name
    return HISTORIES


def register(admin, name, location):
    admin.run(f"CREATE EXTERNAL TABLE {name} STORED BY ICEBERG LOCATION '{location}'")


def check_filters(admin, name, spec, rows):
    """Files are skipped by the other engine's partition values and bounds, and none wrongly."""
    for row in rows:
        values = dict(zip(COLUMNS, row))
        conditions = " AND ".join(
            f"{column} IS NULL" if values[column] is None
            else f"{column} = {literal(column, values[column])}" for _, _, column in spec)
        assert (row[0],) in admin.run(f"SELECT id FROM {name} WHERE {conditions or 'true'}")


def test_pyiceberg_reads_every_transform_and_type(pyiceberg, admin, transformed):
    name = f"default.{transformed}"
    assert settled(pyiceberg("read", name)) == settled(CHANGED)
    assert pyiceberg("audit", name) >= 2
    first = admin.run(f"DESCRIBE HISTORY {name}")[0][1]
    assert settled(pyiceberg("read", name, int(first))) == settled(ROWS)


def test_pyiceberg_reads_after_changes(pyiceberg, histories):
    assert {f"default.{name}" for name in histories} <= set(pyiceberg("tables"))
    for name, rows in histories.items():
        assert pyiceberg("columns", f"default.{name}") == ["id", "kind", "size", "cost", "gone"]
        assert sorted(pyiceberg("read", f"default.{name}")) == rows, name


def test_pyiceberg_reads_the_types_that_iceberg_lacks(pyiceberg, admin):
    admin.script("""
        CREATE TABLE narrow (a TINYINT, b SMALLINT, c VARCHAR(3), d DOUBLE, e DOUBLE);
        INSERT INTO narrow VALUES (-128, 32767, 'abc', 'NaN', '-Infinity'), (1, 2, 'd', 3, 4);
        """)
    assert repr(sorted(pyiceberg("read", "default.narrow"))) == (
        "[[-128, 32767, 'abc', nan, -inf], [1, 2, 'd', 3.0, 4.0]]")
    assert pyiceberg("audit", "default.narrow") == 1


def test_pyiceberg_cannot_write(pyiceberg, admin):
    admin.run("CREATE TABLE guarded AS SELECT 1 AS n")
    with pytest.raises(RuntimeError, match="does not support endpoint: POST"):
        pyiceberg("append_to_ours", "default.guarded")
    assert admin.run("SELECT * FROM guarded") == [(1,)]
    assert pyiceberg("exists", "default.guarded") and not pyiceberg("exists", "default.missing")


@pytest.mark.parametrize("transform, version", [(name, 2) for name in SPECS] + [("bucket", 1)])
def test_we_read_what_pyiceberg_wrote(pyiceberg, admin, transform, version):
    name = f"py_{transform}_{version}"
    spec = [(f"{kind}[{width}]" if width else kind, column)
            for kind, width, column in SPECS[transform]]
    register(admin, name, pyiceberg("create", name, version, spec, ROWS))
    assert settled(admin.run(f"SELECT * FROM {name}")) == settled(ROWS)
    check_filters(admin, name, SPECS[transform], ROWS)


def test_we_read_what_pyiceberg_changed(pyiceberg, admin):
    location, rows = pyiceberg("create_evolved", "py_evolved")
    register(admin, "py_evolved", location)
    assert len(rows) == 5
    assert in_order(admin.run("SELECT * FROM py_evolved")) == in_order(rows)
    assert admin.run("SELECT kind FROM py_evolved WHERE id = 3 AND size = 1.5") == [("o3",)]


def test_we_read_the_types_that_hive_lacks(pyiceberg, admin):
    register(admin, "py_types", pyiceberg("create_with_types_that_hive_lacks", "py_types"))
    assert admin.run("SELECT clock, CAST(instant AS STRING), code FROM py_types") == [
        ("01:02:03.0004", "2020-01-02 03:00:00", b"\0ab")]


def test_equality_deletes_are_refused_and_never_ignored(pyiceberg, admin):
    register(admin, "py_equality", pyiceberg("create_with_equality_deletes", "py_equality"))
    admin.run(f"ALTER TABLE py_equality SET {HANDED_OVER}")
    for sql in ["SELECT * FROM py_equality", "SELECT count(*) FROM py_equality",
                "OPTIMIZE TABLE py_equality", "UPDATE py_equality SET id = 3"]:
        with pytest.raises(ServerError, match="(?i)equality delete"):
            admin.run(sql)


def test_an_equality_delete_matters_only_where_it_binds(pyiceberg, admin):
    for name, binds in [("unbound", False), ("bound", True)]:
        register(admin, name, pyiceberg("create_with_equality_deletes", name, binds))
        admin.run(f"ALTER TABLE {name} SET {HANDED_OVER}")
    assert values(admin, "unbound") == [1, 2]
    admin.script(f"""OPTIMIZE TABLE unbound; ALTER TABLE unbound {EXPIRE};
        TRUNCATE bound; INSERT INTO bound VALUES (2); ALTER TABLE bound {EXPIRE}""")
    for name, rows in [("unbound", [[1], [2]]), ("bound", [[2]])]:
        assert sorted(pyiceberg("read", f"default.{name}")) == rows
        assert len(files_in(folder_of(admin, name) / "data")) == 1


def test_a_table_of_another_catalog_is_read_only_until_it_is_handed_over(pyiceberg, admin):
    register(admin, "lent", pyiceberg("append_numbers", "lent", 1, 2))
    folder = folder_of(admin, "lent")
    before = files_in(folder)
    for sql in ["INSERT INTO lent VALUES (3)", "DELETE FROM lent WHERE n = 1", "TRUNCATE lent",
                "OPTIMIZE TABLE lent", "ALTER TABLE lent ADD COLUMNS (m INT)",
                f"ALTER TABLE lent {EXPIRE}", f"ALTER TABLE lent {REMOVE_ORPHANS}"]:
        with fails("belongs to another catalog"):
            admin.run(sql)
    assert files_in(folder) == before

    pyiceberg("append_numbers", "lent", 3)
    admin.script(f"ALTER TABLE lent SET {HANDED_OVER}; ALTER TABLE lent SET {PURGED}")
    with fails("would fork"):
        admin.run("INSERT INTO lent VALUES (4)")
    admin.run("DROP TABLE lent")
    assert pyiceberg("read_numbers", "lent") == [1, 2, 3]

    admin.run(f"CREATE TABLE lent LOCATION '{folder}' {HANDED_OVER}")
    pyiceberg("create_in_vain", "lent")
    admin.script("INSERT INTO lent VALUES (4); INSERT INTO lent VALUES (5)")
    assert values(admin, "lent") == [1, 2, 3, 4, 5]
    pyiceberg("append_numbers", "lent", 6)
    with fails("would fork"):
        admin.run(f"ALTER TABLE lent {EXPIRE}")


def test_a_table_of_ours_that_another_catalog_took_does_not_fork(pyiceberg, admin):
    admin.run("CREATE TABLE taken AS SELECT 1L AS n")
    folder = folder_of(admin, "taken")
    pyiceberg("take", "taken", str(pointer(admin, "taken")))
    pyiceberg("append_numbers", "taken", 2)
    with fails("would fork"):
        admin.run("INSERT INTO taken VALUES (3)")
    admin.script(f"DROP TABLE taken; CREATE TABLE taken LOCATION '{folder}'")
    assert values(admin, "taken") == [1, 2]
    with fails("belongs to another catalog"):
        admin.run("INSERT INTO taken VALUES (3)")


def test_a_folder_of_several_tables_is_refused(pyiceberg, admin, lake):
    first = pyiceberg("append_numbers", "twice", 1, 2, 3)
    pyiceberg("forget", "twice")
    current = pyiceberg("append_numbers", "twice", 4)
    with fails("several tables"):
        register(admin, "twice", first.rpartition("/metadata/")[0])
    admin.script(f"""CREATE TABLE twice LOCATION '{current}' {HANDED_OVER};
        INSERT INTO twice VALUES (5)""")
    assert values(admin, "twice") == [4, 5]


def test_a_purge_spares_the_files_that_another_table_has_added(pyiceberg, admin, lake):
    (folder := lake / "plain").mkdir()
    (folder / "own").touch()
    register(admin, "adder", pyiceberg("add_file", "adder", f"{folder}/a.parquet", {"n": [1]}))
    admin.script(f"""CREATE EXTERNAL TABLE plain (n BIGINT) STORED AS PARQUET LOCATION '{folder}'
        {PURGED}; DROP TABLE plain""")
    assert values(admin, "adder") == [1] and not (folder / "own").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_with_no_ids_keeps_the_names_that_it_was_added_under(pyiceberg, admin, lake,
                                                                    version):
    name = f"mapped{version}"
    first = pyiceberg("add_file", name, f"{lake}/{name}a.parquet", {
        "n": [1], "s": ["dropped"], "a": ["moved"], "p": [{"x": 1, "y": 2}]}, version)
    admin.script(f"""CREATE TABLE {name} LOCATION '{first}' {HANDED_OVER};
        ALTER TABLE {name} DROP COLUMN s; ALTER TABLE {name} CHANGE n m BIGINT;
        ALTER TABLE {name} CHANGE a b STRING; ALTER TABLE {name} CHANGE p p STRUCT<x: BIGINT>;
        ALTER TABLE {name} CHANGE p p STRUCT<x: BIGINT, y: BIGINT>;
        ALTER TABLE {name} ADD COLUMNS (s STRING, a STRING, l ARRAY<STRUCT<x: BIGINT>>)""")
    read = f"SELECT m, s, a, b, p.y, l[0].x FROM {name} ORDER BY m"
    rows = [(1, None, None, "moved", None, None)]
    assert admin.run(read) == rows
    snapshot = admin.run(f"DESCRIBE HISTORY {name}")[0][1]
    assert admin.run(f"SELECT s, a, p.y FROM {name} FOR SYSTEM_VERSION AS OF {snapshot}") == [
        ("dropped", "moved", 2)]

    pyiceberg("take", f"re{name}", str(pointer(admin, name)))
    second = pyiceberg("add_file", f"re{name}", f"{lake}/{name}b.parquet", {
        "m": [2], "s": ["s"], "a": ["a"], "b": ["b"], "p": [{"x": 3, "y": 4}], "l": [[{"x": 5}]]})
    admin.script(f"DROP TABLE {name}; CREATE TABLE {name} LOCATION '{second}' {HANDED_OVER}")
    rows.append((2, "s", "a", "b", 4, 5))
    assert admin.run(read) == rows
    admin.script(f"INSERT INTO {name} (m) VALUES (3); ALTER TABLE {name} {EXPIRE}")
    assert admin.run(read)[:2] == rows
    admin.script(f"ALTER TABLE {name} DROP COLUMN s; ALTER TABLE {name} CHANGE b s STRING")
    assert admin.run(f"SELECT s FROM {name} ORDER BY m") == [("moved",), ("b",), (None,)]


def test_a_compaction_lists_the_files_that_it_replaces(pyiceberg, admin):
    admin.script("""CREATE TABLE packed (n INT, k INT) PARTITIONED BY SPEC (k);
        INSERT INTO packed VALUES (1, 1), (2, 2); DELETE FROM packed WHERE n = 2""")
    before = {f"file://{path}" for path in files_in(folder_of(admin, "packed") / "data")}
    admin.run("OPTIMIZE TABLE packed")
    assert set(pyiceberg("deleted_paths", "default.packed")) == before


def test_trino_reads_every_transform_and_type(trino, transformed):
    assert settled(trino(f"SELECT * FROM {transformed}")) == settled(CHANGED)
    assert trino(f"SELECT id FROM {transformed} WHERE small = -1 AND price = -0.05 "
                 "AND word LIKE 'žluť/%' AND born = DATE '1969-12-31' "
                 "AND seen = TIMESTAMP '1969-12-31 23:59:59.999999'") == [[7]]


def test_trino_reads_after_changes(trino, histories):
    assert set(histories) <= {name for name, in trino("SHOW TABLES")}
    for name, rows in histories.items():
        assert sorted(trino(f"SELECT * FROM {name}")) == rows, name


@pytest.mark.parametrize("transform, format", [*((name, "PARQUET") for name in TRINO_SPECS),
                                               ("bucket", "ORC"), ("month", "AVRO")])
def test_we_read_what_trino_wrote(trino, admin, lake, transform, format):
    name, spec = f"trino_{transform}_{format.lower()}", TRINO_SPECS[transform]
    specimens.create(admin, f"for_{name}", [])
    partitioning = ", ".join(f"'{column}'" if kind == "identity"
                             else f"'{kind}({column}, {width})'" if width
                             else f"'{kind}({column})'" for kind, width, column in spec)
    trino(f"CREATE TABLE iceberg.own.{name} WITH (location = 'file://{lake}/{name}', "
          f"format = '{format}', partitioning = ARRAY[{partitioning}]) AS SELECT * FROM for_{name}")
    trino(f"DELETE FROM iceberg.own.{name} WHERE id = 1")
    trino(f"UPDATE iceberg.own.{name} SET id = 7 WHERE id = 2")
    register(admin, name, lake / name)
    found = settled(admin.run(f"SELECT * FROM {name}"))
    assert found == settled(trino(f"SELECT * FROM iceberg.own.{name}"))
    # ORC stores the last second of 1969 as the first of 1970.
    if format != "ORC":
        assert found == settled(CHANGED)
        check_filters(admin, name, spec, CHANGED)
