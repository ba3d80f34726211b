"""Random nestings of unions, joins, limits and windows give the rows that SQLite gives."""

import os
import random
import sqlite3
from collections import Counter

import pytest

from harness.server import Server

ROWS = [(n * 7 % 11, n % 4) for n in range(14)]
KEPT = "a % 5 <> 3"
TABLES = ["plain", "parted", "holed"]
SORTED = "ORDER BY a DESC NULLS LAST, b NULLS LAST"
# Each has the columns a and b. Of a pair, the second is SQLite's spelling.
SHAPES = [
    "SELECT * FROM {0} x UNION ALL SELECT * FROM {1} y",
    "SELECT * FROM {0} x UNION ALL SELECT * FROM {1} y UNION ALL SELECT {n}, {n}",
    "SELECT * FROM {0} x UNION SELECT * FROM {1} y",
    "SELECT * FROM {0} x EXCEPT SELECT * FROM {1} y WHERE b = {n}",
    "SELECT * FROM {0} x WHERE a > {n}",
    "SELECT * FROM {0} x WHERE b = {n}",
    "SELECT * FROM {0} x WHERE a IN (SELECT max(b) FROM {1} y)",
    "SELECT * FROM {0} x WHERE NOT EXISTS (SELECT 1 FROM {1} y WHERE y.a = x.a + {n})",
    "SELECT x.a, y.b FROM {0} x JOIN {1} y ON x.a = y.a",
    "SELECT x.a, y.b FROM {0} x LEFT JOIN {1} y ON x.a = y.a AND y.b = {n}",
    "SELECT y.a, x.b FROM {0} x FULL JOIN {1} y ON x.a = y.a + {n}",
    "SELECT x.a, y.b FROM {0} x JOIN (SELECT min(b) + {n} AS b FROM {1} z) y ON x.b = y.b",
    "SELECT * FROM {0} x " + SORTED + " LIMIT 2 + {n}",
    "SELECT * FROM {0} x " + SORTED + " LIMIT 5 OFFSET {n}",
    "SELECT * FROM {0} x " + SORTED,
    "SELECT a, rank() OVER (" + SORTED + ") AS b FROM {0} x",
    "SELECT count(*) OVER (PARTITION BY a) AS a, b FROM {0} x",
    "SELECT sum(a) OVER (PARTITION BY b) AS a, b FROM {0} x",
    "SELECT a, count(*) OVER () AS b FROM {0} x",
    "SELECT count(*) AS a, b FROM {0} x GROUP BY b",
    "WITH w AS (SELECT * FROM {0} x) SELECT * FROM w WHERE b = {n} UNION ALL SELECT * FROM w",
    "WITH w AS (SELECT * FROM {0} x) SELECT p.a, q.b FROM w p JOIN w q ON p.a = q.b",
    "SELECT * FROM {0} x INTERSECT SELECT a, b FROM {1} y",
    "SELECT * FROM {0} x ORDER BY b NULLS FIRST, a NULLS FIRST LIMIT 1 + {n}",
    "SELECT * FROM {0} x ORDER BY b NULLS LAST, a NULLS FIRST LIMIT 1 + {n}",
    "SELECT x.a, y.b FROM {0} x RIGHT JOIN {1} y ON x.b = y.a",
    "SELECT a, (SELECT max(y.a) FROM {1} y WHERE y.b = x.b) AS b FROM {0} x",
    "SELECT * FROM {0} x WHERE a NOT IN (SELECT a FROM {1} y WHERE b = {n})",
    ("SELECT x.a, y.b FROM {0} x JOIN {1} y ON x.b <=> y.b AND y.a < 4",
     "SELECT x.a, y.b FROM {0} x JOIN {1} y ON x.b IS y.b AND y.a < 4"),
    ("SELECT * FROM {0} x QUALIFY row_number() OVER (PARTITION BY b " + SORTED + ") = 1",
     "SELECT max(a) AS a, b FROM {0} x GROUP BY b"),
    ("SELECT a, b FROM {0} x GROUP BY a, b GROUPING SETS (a, b)",
     "SELECT DISTINCT a, NULL AS b FROM {0} x UNION ALL SELECT DISTINCT NULL, b FROM {0} x"),
    ("SELECT e AS a, b FROM {0} x LATERAL VIEW explode(array(a, b)) l AS e",
     "SELECT iif(e, a, b) AS a, b FROM {0} x, (SELECT 0 AS e UNION SELECT 1)"),
    ("SELECT count(*) AS a, b FROM {0} x GROUP BY b WITH ROLLUP",
     "SELECT count(*) AS a, b FROM {0} x GROUP BY b UNION ALL SELECT count(*), NULL FROM {0} x"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), admins="admin", authorization="on") as server:
        values = "VALUES " + ", ".join(map(repr, ROWS))
        server.connect().script(f"""
            CREATE TABLE holed (a BIGINT, b BIGINT); INSERT INTO holed {values};
            DELETE FROM holed WHERE NOT {KEPT};
            CREATE TABLE plain AS SELECT * FROM holed;
            CREATE TABLE parted (a BIGINT) PARTITIONED BY (b BIGINT);
            INSERT INTO parted SELECT * FROM holed""")
        for table in TABLES:
            server.connect().run(f"GRANT SELECT ON {table} TO USER ann")
        yield server


def nest(rng, admin, depth):
    """Something to follow FROM, for the server and for SQLite. Some parts become views."""
    if not depth or rng.random() < 0.15:
        return rng.choice(TABLES), "t"
    shape, n = rng.choice(SHAPES + SHAPES[:2] * 2), rng.randrange(4)
    spellings = shape if isinstance(shape, tuple) else (shape, shape)
    parts = [nest(rng, admin, depth - 1) for _ in range(1 + ("{1}" in spellings[0]))]
    ours, theirs = [text.format(*sources, n=n) for text, sources in zip(spellings, zip(*parts))]
    # The limit keeps SQLite's own planner from moving conditions.
    theirs = f"(SELECT * FROM ({theirs}) LIMIT 1000000)"
    if rng.random() < 0.8:
        return f"({ours})", theirs
    view = f"v{rng.getrandbits(48)}"
    admin.script(f"CREATE VIEW {view} AS {ours}; GRANT SELECT ON {view} TO USER ann")
    return view, theirs


@pytest.mark.parametrize("seed", range(int(os.environ.get("PENSTOCK_SEEDS", 25))))
def test_a_random_shape(server, seed):
    admin, ann = server.connect(), server.connect("ann")
    model = sqlite3.connect(":memory:")
    model.execute("CREATE TABLE t (a, b)")
    model.executemany("INSERT INTO t VALUES (?, ?)", ROWS)
    model.execute(f"DELETE FROM t WHERE NOT {KEPT}")
    ours, theirs = nest(random.Random(seed), admin, 3)
    rows = Counter(model.execute(f"SELECT * FROM {theirs}"))
    for client in [admin, ann]:
        assert Counter(client.run(f"SELECT * FROM {ours} q")) == rows, ours
        client.disconnect()
