"""Iceberg tables after the sys database is put back to a backup."""

import re
import shutil
import time

from harness.server import until
from lakes import EXPIRE, REMOVE_ORPHANS, files_in, folder_of, values
from workloads import fails, log_of

SHORT_LOG = "TBLPROPERTIES ('write.metadata.previous-versions-max'='2')"


def back_up(client):
    return b"".join(chunk for chunk, in client.run("BACKUP"))


def restore(server, copy):
    server.stop()
    for path in server.state_dir.glob("sys.db*"):
        path.unlink()
    (server.state_dir / "sys.db").write_bytes(copy)
    server.start()
    return server.connect()


def test_every_table_reads_as_it_was_or_at_its_newest_commit(start_server, tmp_path):
    (lake := tmp_path / "lake").mkdir()
    server = start_server(data_dirs=lake)
    client = server.connect()
    for name in ["grown", "busy", "compacted", "renamed", "remade"]:
        client.run(f"CREATE TABLE {name} {SHORT_LOG} AS SELECT 1 AS n")
    client.run(f"CREATE TABLE placed LOCATION '{lake}/placed' AS SELECT 1 AS n")
    client.run(f"CREATE TEMPORARY TABLE brief LOCATION '{lake}/brief' AS SELECT 1 AS n")
    copy = back_up(client)
    client.script(4 * "INSERT INTO busy VALUES (2);" + f"""
        ALTER TABLE busy ADD COLUMNS (note STRING);
        INSERT INTO grown VALUES (2);
        INSERT INTO compacted VALUES (2); OPTIMIZE TABLE compacted; ALTER TABLE compacted {EXPIRE};
        ALTER TABLE renamed RENAME TO later;
        DROP TABLE remade; CREATE TABLE remade AS SELECT 3 AS n;
        DROP TABLE placed; CREATE TABLE placed LOCATION '{lake}/placed' AS SELECT 4 AS n;
        INSERT INTO placed VALUES (5);
        DROP TABLE brief; CREATE TABLE lasting LOCATION '{lake}/brief' AS SELECT 1 AS n""")
    remade = folder_of(client, "remade")
    before = files_in(server.state_dir / "warehouse") | files_in(lake)

    client = restore(server, copy)
    assert {name: values(client, name) for name, in client.run("SHOW TABLES")} == {
        "grown": [1], "busy": [1, 2, 2, 2, 2], "compacted": [1, 2], "renamed": [1]}
    assert [row[0] for row in client.run("DESCRIBE busy")] == ["n", "note"]
    for line in ["grown reads as it was", "busy .* newest commit", "compacted .* newest commit",
                 "remade was dropped", "placed was dropped", f"no table for {remade}"]:
        assert re.search(line, server.log())
    assert before <= files_in(server.state_dir / "warehouse") | files_in(lake)
    client.script(f"""CREATE TABLE remade LOCATION '{remade}'; INSERT INTO remade VALUES (6);
        CREATE TABLE placed LOCATION '{lake}/placed'; INSERT INTO compacted VALUES (7)""")
    assert [values(client, name) for name in ["remade", "placed", "compacted"]] == [
        [3, 6], [4, 5], [1, 2, 7]]


def test_later_commits_stay_until_they_are_removed_by_name(server):
    client = server.connect()
    client.script("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 1 AS n")
    copy = back_up(client)
    folders = [folder_of(client, name) for name in "ab"]
    known = files_in(server.state_dir / "warehouse")
    client.script(2 * "INSERT INTO a VALUES (2); INSERT INTO b VALUES (2);")
    later = files_in(server.state_dir / "warehouse") - known

    client = restore(server, copy)
    client.script(f"INSERT INTO a VALUES (3); OPTIMIZE TABLE a; ALTER TABLE a {EXPIRE}")
    assert any("stay" in line for line in log_of(client, "DROP TABLE b"))
    assert all(path.exists() for path in later)
    numbers = [path.name[:5] for path in folders[0].glob("metadata/*.json")]
    assert len(numbers) == len(set(numbers))

    client.run(f"ALTER TABLE a {REMOVE_ORPHANS}")
    assert not later & files_in(folders[0]) and values(client, "a") == [1, 3]
    client.script(f"DROP TABLE a; CREATE TABLE b LOCATION '{folders[1]}'")
    assert not folders[0].exists() and values(client, "b") == [1, 2, 2]


def test_snapshots_that_expired_after_the_backup_can_expire_again(server):
    client = server.connect()
    client.script("CREATE TABLE t AS SELECT 1 AS n; INSERT OVERWRITE t VALUES (2)")
    copy = back_up(client)
    client.run(f"ALTER TABLE t {EXPIRE}")
    client = restore(server, copy)
    with fails("has lost files"):
        client.run(f"ALTER TABLE t EXECUTE rollback({client.run('DESCRIBE HISTORY t')[0][1]})")
    assert "Expired 1 of 2 snapshots" in log_of(client, f"ALTER TABLE t {EXPIRE}")
    assert values(client, "t") == [2]


def test_a_warehouse_that_is_yet_to_be_copied_costs_no_table(server, tmp_path):
    client = server.connect()
    client.run("CREATE TABLE t AS SELECT 1 AS n")
    copy = back_up(client)
    warehouse = server.state_dir / "warehouse"
    warehouse.rename(tmp_path / "away")
    client = restore(server, copy)
    assert "default.t cannot be read" in server.log()
    shutil.copytree(tmp_path / "away", warehouse, dirs_exist_ok=True)
    assert values(client, "t") == [1]


def test_a_newer_backup_finds_its_table_after_its_commits_were_removed(server):
    client = server.connect()
    client.run("CREATE TABLE t AS SELECT 1 AS n")
    older = back_up(client)
    client.script(3 * "INSERT INTO t VALUES (2);")
    newer = back_up(client)
    restore(server, older).script(f"ALTER TABLE t {REMOVE_ORPHANS}; INSERT INTO t VALUES (3)")
    assert values(restore(server, newer), "t") == [1, 3]
    assert re.search("default.t .* newest commit", server.log())


def test_a_commit_that_a_crash_cut_short_hides_none_before_it(server):
    client = server.connect()
    client.run("CREATE TABLE t AS SELECT 1 AS n")
    copy = back_up(client)
    client.run("INSERT INTO t VALUES (2)")
    (folder_of(client, "t") / "metadata/00009-cut.metadata.json").write_text('{"format-v')
    before = files_in(server.state_dir / "warehouse")
    restore(server, copy).run("DROP TABLE t")
    assert before <= files_in(server.state_dir / "warehouse")


def test_a_table_does_not_take_the_rows_of_its_folders_next_one(start_server, tmp_path):
    (lake := tmp_path / "lake").mkdir()
    server = start_server(data_dirs=lake)
    client = server.connect()
    client.run(f"CREATE TABLE t LOCATION '{lake}/t' AS SELECT 1 AS n")
    made, copy = int(time.time()), back_up(client)
    until(lambda: time.time() > made + 1)
    client.script(f"DROP TABLE t; CREATE TABLE secret LOCATION '{lake}/t' {SHORT_LOG} "
                  "AS SELECT 2 AS n;" + 3 * "INSERT INTO secret VALUES (2);")
    client = restore(server, copy)
    assert client.run("SHOW TABLES") == []
    client.run(f"CREATE TABLE secret LOCATION '{lake}/t'")
    assert values(client, "secret") == 4 * [2]
