"""An analysis rests on the catalog at one moment, and is used again until its own part changes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count, takewhile
from pathlib import Path

import pytest

from harness.server import until
from processes import is_resting
from workloads import fails


@pytest.fixture
def server(start_server, tmp_path):
    (tmp_path / "warehouse").mkdir()
    return start_server(warehouse_dir=tmp_path / "warehouse", authorization="on", admins="admin")


def wakings(pids):
    return [Path(f"/proc/{pid}/schedstat").read_text() for pid in pids]


def test_changes_to_other_tables_cost_a_repeated_query_no_analysis(server, admin):
    admin.script("CREATE TABLE t (n INT); CREATE VIEW v AS SELECT n FROM t")
    assert admin.run("SELECT n FROM v") == []
    admin.script("""CREATE TABLE other (n INT); INSERT INTO other VALUES (1);
        GRANT SELECT ON TABLE other TO USER ann; ALTER TABLE other RENAME TO old; DROP TABLE old""")
    analyzers = until(lambda: len(pids := server.children("analyzer")) >= 2
                      and all(map(is_resting, pids)) and pids)
    before = wakings(analyzers)
    assert admin.run("SELECT n FROM v") == []
    assert wakings(analyzers) == before


def test_a_repeated_query_sees_each_change_to_what_it_names(server, admin):
    admin.script("""CREATE TABLE t (n INT); CREATE TABLE unread (n INT);
        CREATE VIEW v AS SELECT n FROM t; CREATE ROLE readers; GRANT ROLE readers TO USER ann""")
    ann = server.connect("ann")
    for on, whom in [("TABLE v", "USER ann"), ("DATABASE default", "USER ann"),
                     ("TABLE v", "ROLE readers")]:
        admin.run(f"GRANT SELECT ON {on} TO {whom}")
        assert ann.run("SELECT n FROM v") == []
        admin.run("DROP ROLE readers" if "ROLE" in whom else f"REVOKE SELECT ON {on} FROM {whom}")
        with fails("Permission denied"):
            ann.run("SELECT n FROM v")

    through_view, direct = "WITH w AS (SELECT n FROM unread) SELECT n FROM v", "SELECT * FROM t"
    assert admin.run(through_view) == admin.run(direct) == []
    admin.run("INSERT INTO t VALUES (1)")
    assert admin.run(through_view) == admin.run(direct) == [(1,)]
    admin.run("ALTER VIEW v AS SELECT n + 1 AS n FROM t")
    assert admin.run(through_view) == [(2,)]
    admin.run("DROP TABLE unread")
    with fails("Table not found unread"):
        admin.run(through_view)
    admin.run("CREATE TEMPORARY TABLE first (n INT)")
    assert admin.run(direct) == [(1,)]
    admin.run("CREATE TEMPORARY TABLE t (n INT)")
    assert admin.run(direct) == []
    admin.run("DROP TABLE t")
    assert admin.run(direct) == [(1,)]
    admin.run("ALTER TABLE t RENAME TO elsewhere")
    with fails("Table not found t"):
        admin.run(direct)


def test_an_analysis_sees_no_commit_without_the_one_before(server, admin):
    admin.script("CREATE VIEW earlier AS SELECT 0 AS n; CREATE VIEW later AS SELECT 0 AS n")
    # Its text is parsed between the look-ups of the other two.
    admin.run(f"CREATE VIEW slow AS WITH w AS (SELECT 0 IN ({'0, ' * 20000} 0)) SELECT 0")
    lead = "SELECT earlier.n - later.n FROM earlier, slow, later"
    reader = server.connect()
    with ThreadPoolExecutor() as threads:
        leads = threads.submit(lambda: {reader.value(lead) for _ in range(3)})
        for n in takewhile(lambda _: not leads.done(), count(1)):
            for view in ["earlier", "later"]:
                admin.run(f"ALTER VIEW {view} AS SELECT {n} AS n")
    assert leads.result() <= {0, 1}
