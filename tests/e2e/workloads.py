"""Queries on the table `numbers`, and ways to follow them in the SYS views."""

import re
from contextlib import contextmanager

import pytest

from harness.client import ServerError
from harness.server import until

NUMBERS = 1_000_000

# It keeps every core busy, for hours.
ENDLESS = "SELECT sum(a.n % (b.n + 1)) FROM numbers a, numbers b"
ENDLESS_ON_SYS = ("SELECT sum(running + " + " + ".join(f"v{i}" for i in range(14))
                  + ") FROM sys.wm_pool_status"
                  + "".join(f", (VALUES (1), (2), (3), (4), (5), (6), (7), (8)) t{i}(v{i})"
                            for i in range(14)))

# With no room in the spool, a query keeps its slot and uses no CPU until its rows are fetched.
NO_SPOOL = {"spool_query_memory": 0, "spool_query_disk": 0}
SMALL = "SELECT n FROM numbers WHERE n < 3 ORDER BY n"
SMALL_ROWS = [(0,), (1,), (2,)]


def pool(fraction, parallelism, **limits):
    options = {"alloc_fraction": fraction, "query_parallelism": parallelism, **limits}
    return ", ".join(f"{name}={value}" for name, value in options.items())


def create_plan(admin, name, script="", **pools):
    """An enabled plan with no default pool, in which the user x is mapped to the pool x."""
    admin.script(f"""CREATE RESOURCE PLAN {name};
        ALTER RESOURCE PLAN {name} UNSET DEFAULT POOL; DROP POOL {name}.default""")
    for path, options in pools.items():
        admin.run(f"CREATE POOL {name}.{path} WITH {options}")
        admin.run(f"CREATE USER MAPPING '{path}' IN {name} TO {path}")
    admin.script(f"{script}; ALTER RESOURCE PLAN {name} ENABLE")


def activate(admin, name, script="", **pools):
    create_plan(admin, name, script, **pools)
    admin.run(f"ALTER RESOURCE PLAN {name} ACTIVATE")


def trigger(name, rule, scope):
    """The statements that create a trigger and attach it."""
    return f"CREATE TRIGGER {name} WHEN {rule}; ALTER TRIGGER {name} ADD TO {scope};"


@contextmanager
def fails(pattern):
    with pytest.raises(ServerError, match=re.compile(pattern, re.DOTALL)) as caught:
        yield caught


def log_of(client, sql):
    operation = client.start(sql, wait=True)
    operation.rows()
    return operation.log()


def records(client, sql):
    operation = client.start(sql, wait=True)
    names = [name for name, _ in operation.columns()]
    rows = [dict(zip(names, row)) for row in operation.rows()]
    operation.close()
    return rows


def live(client, operation):
    """Its row in SYS.WM_QUERIES, or None."""
    rows = records(client, f"SELECT * FROM sys.wm_queries WHERE query_id = '{operation.id}'")
    return rows[0] if rows else None


def history(client, operation):
    """Its row in SYS.WM_QUERY_HISTORY, once it is there."""
    sql = f"SELECT * FROM sys.wm_query_history WHERE query_id = '{operation.id}'"
    [row] = until(lambda: records(client, sql), "the query's history")
    return row


def places(client, *operations):
    """Where each of them is at one moment, as in "RUNNING etl"; None once it has ended."""
    found = dict(client.run("SELECT query_id, state || ' ' || pool_path FROM sys.wm_queries"))
    return [found.get(operation.id) for operation in operations]


def await_rows(client, operation):
    """Returns when it has made rows that do not fit in the spool."""
    until(lambda: "spool" in (live(client, operation)["reason"] or ""), "a full spool")


def await_work(client, operation, cpu_ms=30):
    until(lambda: live(client, operation)["cpu_ms"] >= cpu_ms, "the query to use CPU")


def pool_status(client, path):
    [row] = records(client, f"SELECT * FROM sys.wm_pool_status WHERE pool_path = '{path}'")
    return row


def is_idle(client):
    """Whether no query is listed, and every pool's gauges are at zero."""
    return client.run("""
        SELECT (SELECT count(*) FROM sys.wm_queries),
               sum(abs(running) + abs(queued) + abs(paused) + abs(memory_reserved_bytes))
        FROM sys.wm_pool_status""") == [(0, 0)]
