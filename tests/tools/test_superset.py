"""A real Superset, driven through its REST API, with hive:// and with impala://."""

import json
import urllib.error
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from harness.client import PATIENCE
from harness.peer import peer
from harness.server import Server, until

ENDLESS = "SELECT sum(a.n % (b.n + c.n + d.n + 1)) FROM many a, many b, many c, many d"
VISITED = "2024-05-15 13:14:15"  # a Wednesday
COMMON_GRAINS = {"PT1M": "2024-05-15 13:14", "PT1H": "2024-05-15 13:00", "P1D": "2024-05-15",
                 "P1M": "2024-05-01", "P3M": "2024-04-01", "P1Y": "2024-01-01"}
GRAINS = {
    # Superset's plain week goes back by 7 less the weekday, on Hive too.
    "hive": {**COMMON_GRAINS, "PT1S": VISITED, "P1W": "2024-05-11",
             "1969-12-28T00:00:00Z/P1W": "2024-05-12", "P1W/1970-01-03T00:00:00Z": "2024-05-18"},
    "impala": {**COMMON_GRAINS, "P1W": "2024-05-13"},
}


class Superset:
    def __init__(self, port):
        self.root = f"http://127.0.0.1:{port}/api/v1/"
        self.headers = {"Content-Type": "application/json"}
        login = self.ask("security/login", username="admin", password="admin", provider="db")
        self.headers["Authorization"] = f"Bearer {login['access_token']}"

    def ask(self, path, **body):
        """A POST if there is a body."""
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(self.root + path, data, self.headers)
        try:
            with urllib.request.urlopen(request, timeout=PATIENCE) as reply:
                return json.load(reply)
        except urllib.error.HTTPError as error:
            raise RuntimeError(error.read().decode()) from None

    def run(self, database, sql, **options):
        return self.ask("sqllab/execute/", database_id=database, sql=sql, schema="shop", **options)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), impala_port=0) as started:
        started.connect().script(f"""CREATE DATABASE shop; USE shop;
            CREATE TABLE visits (seen TIMESTAMP, who STRING) PARTITIONED BY (site STRING);
            INSERT INTO visits VALUES ('{VISITED}', 'ann', 'north'), ('{VISITED}', 'bob', 'south');
            CREATE VIEW northern AS SELECT who FROM visits WHERE site = 'north';
            CREATE TABLE many AS SELECT pos AS n FROM (SELECT 1) t
                LATERAL VIEW posexplode(split(space(5000), ' ')) e AS pos, blank;
            CREATE RESOURCE PLAN narrow; ALTER POOL narrow.default SET query_parallelism=1;
            ALTER RESOURCE PLAN narrow ENABLE ACTIVATE""")
        yield started


@pytest.fixture(scope="module")
def superset(tool):
    tool("superset-server", "superset")
    with peer("superset-server", lambda folder: {}, Superset) as port:
        yield Superset(port)


@pytest.fixture(scope="module", params=["hive", "impala"])
def scheme(request):
    return request.param


@pytest.fixture(scope="module")
def database(superset, server, scheme):
    port = server.port if scheme == "hive" else server.impala_port
    connection = {"database_name": scheme,
                  "sqlalchemy_uri": f"{scheme}://ann@127.0.0.1:{port}/shop"}
    assert superset.ask("database/test_connection/", **connection) == {"message": "OK"}
    return superset.ask("database/", **connection, allow_ctas=True, allow_cvas=True,
                        allow_dml=True)["id"]


def test_browsing(superset, database):
    assert "shop" in superset.ask(f"database/{database}/schemas/")["result"]
    listed = superset.ask(f"database/{database}/tables/?q=(schema_name:shop)")["result"]
    assert {"visits", "northern"} <= {table["value"] for table in listed}
    table = superset.ask(f"database/{database}/table_metadata/?name=visits&schema=shop")
    assert [column["name"] for column in table["columns"]] == ["seen", "who", "site"]
    assert "bob" in [row["who"] for row in superset.run(database, table["selectStar"])["data"]]


def test_a_views_text(superset, database, scheme):
    def extra(name):
        return superset.ask(f"database/{database}/table_metadata/extra/?name={name}&schema=shop")

    if scheme == "impala":
        pytest.skip("Superset asks only Hive for it")
    assert extra("northern")["view"].endswith("SELECT who FROM visits WHERE site = 'north'")
    assert extra("visits")["view"] is None
    assert extra("visits")["partitions"]["latest"] == {"site": "south"}


@pytest.mark.parametrize("kind", ["TABLE", "VIEW"])
def test_create_as(superset, database, scheme, admin, kind):
    name = f"{scheme}_{kind.lower()}"
    superset.run(database, "SELECT who FROM visits", select_as_cta=True, ctas_method=kind,
                 tmp_table_name=name)
    assert admin.run(f"SELECT * FROM shop.{name} ORDER BY who") == [("ann",), ("bob",)]


def test_an_error_is_shown(superset, database):
    with pytest.raises(RuntimeError, match="nobody"):
        superset.run(database, "SELECT nobody FROM visits")


def test_time_grains(superset, database, scheme, admin):
    name = f"{scheme}_visits"  # no two datasets may have one name
    admin.run(f"CREATE VIEW shop.{name} AS SELECT * FROM shop.visits")
    dataset = superset.ask("dataset/", database=database, schema="shop", table_name=name)["id"]
    offered = superset.ask(f"dataset/{dataset}")["result"]["time_grain_sqla"]
    found = {}
    for grain in filter(None, (grain for grain, _ in offered)):
        axis = {"sqlExpression": "seen", "label": "seen", "columnType": "BASE_AXIS",
                "expressionType": "SQL", "timeGrain": grain}
        [result] = superset.ask("chart/data", datasource={"id": dataset, "type": "table"},
                                queries=[{"columns": [axis], "metrics": ["count"]}])["result"]
        [row] = result["data"]
        assert row["count"] == 2
        found[grain] = datetime.fromtimestamp(row["seen"] / 1000, timezone.utc).replace(tzinfo=None)
    assert found == {grain: datetime.fromisoformat(start)
                     for grain, start in GRAINS[scheme].items()}


@pytest.mark.parametrize("state", ["QUEUED", "RUNNING"])
def test_stop(superset, database, scheme, server, admin, state):
    def supersets():
        return admin.run("SELECT query_id, state FROM sys.wm_queries "
                         "WHERE user_name NOT IN ('admin', 'bob')")

    if scheme == "impala":
        pytest.skip("with impala://, Superset 4.1 marks the query as stopped and tells no server")
    holder = server.connect("bob", database="shop").start(ENDLESS) if state == "QUEUED" else None
    client_id = uuid.uuid4().hex[:10]
    with ThreadPoolExecutor() as threads:
        threads.submit(superset.run, database, ENDLESS, client_id=client_id)
        until(lambda: [found for _, found in supersets()] == [state])
        [(query, _)] = supersets()
        superset.ask("query/stop", client_id=client_id)
        ending = f"SELECT state FROM sys.wm_query_history WHERE query_id = '{query}'"
        assert until(lambda: admin.run(ending)) == [("CANCELLED",)]
    if holder:
        holder.cancel()
