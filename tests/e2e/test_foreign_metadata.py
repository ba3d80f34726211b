"""Metadata as other engines leave it: references, statistics, settings, odd text and bulk."""

import gzip
import json
from pathlib import Path

import pytest

from harness.server import Server
from lakes import EXPIRE, HANDED_OVER, document, folder_of, pointer, rewrite, values
from workloads import fails


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("foreign"), data_dirs=lake) as server:
        yield server


@pytest.fixture
def client(shared):
    client = shared.connect()
    client.script("CREATE EXTERNAL TABLE t AS SELECT 1 AS n; INSERT INTO t VALUES (2)")
    yield client
    client.run("DROP TABLE IF EXISTS t")


def test_a_branch_has_the_tables_columns_and_a_tag_its_snapshots(client):
    def name_first(metadata):
        first = metadata["snapshots"][0]["snapshot-id"]
        metadata["refs"] = {kind: {"snapshot-id": first, "type": kind}
                            for kind in ["branch", "tag"]}
    rewrite(client, "t", name_first)
    client.script("ALTER TABLE t CHANGE n m BIGINT; ALTER TABLE t ADD COLUMNS (n INT)")
    read = "SELECT * FROM t FOR SYSTEM_VERSION AS OF '{}' ORDER BY 1"
    assert [client.run(read.format(name)) for name in ["main", "branch", "tag"]] == [
        [(1, None), (2, None)], [(1, None)], [(1,)]]
    assert set(document(client, "t")["refs"]) == {"main", "branch", "tag"}


def test_expiry_deletes_the_statistics_of_expired_snapshots(client):
    paths = [folder_of(client, "t") / f"metadata/{number}.stats" for number in range(2)]

    def add_statistics(metadata):
        metadata["statistics"] = [
            {"snapshot-id": snapshot["snapshot-id"], "statistics-path": f"file:{path}"}
            for snapshot, path in zip(metadata["snapshots"], paths)]
    for path in paths:
        path.touch()
    rewrite(client, "t", add_statistics)
    client.run(f"ALTER TABLE t {EXPIRE}")
    assert [path.exists() for path in paths] == [False, True]


@pytest.mark.parametrize("name, value, sql", [
    ("write.data.path", "/elsewhere", "INSERT INTO t VALUES (3)"),
    ("write.wap.enabled", "true", "TRUNCATE t"),
    ("write.update.mode", "copy-on-write", "UPDATE t SET n = 3"),
    ("write.metadata.path", "/elsewhere", "ALTER TABLE t ADD COLUMNS (m INT)")])
def test_a_write_that_would_ignore_a_setting_is_refused(client, name, value, sql):
    rewrite(client, "t", lambda metadata: metadata["properties"].update({name: value}))
    with fails(name):
        client.run(sql)
    assert client.run("SELECT * FROM t ORDER BY 1") == [(1,), (2,)]
    client.script(f"ALTER TABLE t UNSET TBLPROPERTIES ('{name}'); {sql}")


def test_a_nul_in_a_property_survives(client):
    rewrite(client, "t", lambda metadata: metadata["properties"].update(mark="\0a\0"))
    client.run("INSERT INTO t VALUES (3)")
    assert document(client, "t")["properties"]["mark"] == "\0a\0"
    assert ("mark", r"\u0000a\u0000") in client.run("SHOW TBLPROPERTIES t")
    with fails("u0000"):
        rewrite(client, "t", lambda it: it["schemas"][0]["fields"][0].update(name="a\0b"))


def test_metadata_cannot_hand_itself_over(client):
    def disown(metadata):
        metadata["penstock-warehouse"] = "/of/another/server"
        metadata["properties"]["penstock.handed-over"] = "true"
    rewrite(client, "t", disown)
    with fails("another catalog"):
        client.run("INSERT INTO t VALUES (3)")
    client.script(f"ALTER TABLE t SET {HANDED_OVER}; INSERT INTO t VALUES (3)")
    assert values(client, "t") == [1, 2, 3]


def test_an_unsigned_table_of_our_own_is_writable(client):
    rewrite(client, "t", lambda metadata: metadata.pop("penstock-warehouse"))
    client.run("INSERT INTO t VALUES (3)")
    assert values(client, "t") == [1, 2, 3]


def test_a_write_is_refused_before_its_query_runs(client):
    def disown(metadata):
        metadata["penstock-warehouse"] = "/of/another/server"
        metadata["properties"]["write.update.mode"] = "copy-on-write"
    rewrite(client, "t", disown)
    failing = "UPDATE t SET n = 0 WHERE assert_true(n > 5) IS NULL"
    for change, refusal in [(f"SET {HANDED_OVER}", "another catalog"),
                            ("UNSET TBLPROPERTIES ('write.update.mode')", "copy-on-write")]:
        with fails(refusal):
            client.run(failing)
        client.run(f"ALTER TABLE t {change}")
    with fails("ASSERT_TRUE"):
        client.run(failing)


@pytest.mark.parametrize("total", ["total-data-files", "total-delete-files"])
def test_a_manifest_list_that_is_cut_between_blocks_fails(client, total):
    def manifest_list():
        location = document(client, "t")["snapshots"][-1]["manifest-list"]
        path = Path(location.removeprefix("file://"))
        contents = path.read_bytes()
        return path, contents[-16:], contents.split(contents[-16:])

    # An Avro file is a header and blocks, each ended by a marker. The earlier list has all the
    # records but one, and stands for the blocks before the cut.
    _, _, (_, block, _) = manifest_list()
    client.run("DELETE FROM t WHERE n = 1" if "delete" in total else "INSERT INTO t VALUES (3)")
    path, marker, (header, *_) = manifest_list()
    for cut in [header + marker + block + marker, header + marker]:
        path.write_bytes(cut)
        for sql in ["SELECT * FROM t", "INSERT INTO t VALUES (4)", f"ALTER TABLE t {EXPIRE}"]:
            with fails(f"cut short.*{total if block in cut else 'total-data-files'}"):
                client.run(sql)


@pytest.mark.parametrize("filler, count", [(b"{},", 1_500_000), (b" ", 30_000_000)])
def test_a_small_file_cannot_ask_for_much_memory(client, lake, filler, count):
    bulk = lake / "00000-a.gz.metadata.json"
    bulk.write_bytes(gzip.compress(b"[" + count * filler + b"{}]"))
    with fails("too large"):
        client.run(f"CREATE TABLE u LOCATION '{bulk}'")


def test_no_spec_id_is_given_twice(client):
    client.run("ALTER TABLE t ADD COLUMNS (a INT, b INT, c INT, d INT)")
    meanings = {}
    for change in ["SET PARTITION SPEC (a)", "SET PARTITION SPEC (b)", "SET PARTITION SPEC (a)",
                   "CHANGE c c2 INT", "SET PARTITION SPEC (c2)", "SET PARTITION SPEC (a)",
                   "DROP COLUMN c2", "SET PARTITION SPEC (d)"]:
        client.run(f"ALTER TABLE t {change}")
        for spec in json.loads(pointer(client, "t").read_text())["partition-specs"]:
            assert meanings.setdefault(spec["spec-id"], spec["fields"]) == spec["fields"]
    assert len(meanings) == 5


def test_properties_of_a_column_follow_it(client):
    prefix = "write.metadata.metrics.column."
    client.script(f"""ALTER TABLE t ADD COLUMNS (s STRUCT<x: INT>, gone INT);
        ALTER TABLE t SET TBLPROPERTIES ('{prefix}n'='full', '{prefix}s.x'='none',
            '{prefix}gone'='none');
        ALTER TABLE t CHANGE s r STRUCT<x: INT>; ALTER TABLE t DROP COLUMN gone""")
    assert {name.removeprefix(prefix): value
            for name, value in document(client, "t")["properties"].items()
            if name.startswith(prefix)} == {"n": "full", "r.x": "none"}
