"""What the tests of text tables share: row formats, a sample, and the fixtures for a table t."""

import pytest

from harness.server import Server

COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
CSV = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
JSON = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe'"
HEADER = "'skip.header.line.count'='1'"
LENIENT = "'penstock.text.strict'='false'"

SHOPS = "id INT, city STRING, opened DATE, rent DECIMAL(8,2)"
CLEAN = "id,city,opened,rent\n1,Zürich,2020-01-02,1200.50\n2,São Paulo,2021-12-31,80.25\n"
ROWS = [(1, "Zürich", "2020-01-02", "1200.50"), (2, "São Paulo", "2021-12-31", "80.25")]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("text")


@pytest.fixture(scope="module")
def client(tmp_path_factory, data):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data) as server:
        yield server.connect()


@pytest.fixture
def folder(data, tmp_path):
    (data / tmp_path.name).mkdir()
    return data / tmp_path.name


@pytest.fixture
def read(client, folder):
    """Makes the table t anew, with `text` in its file f, and queries it."""
    def table(columns, row_format, text, properties="", query="SELECT * FROM t"):
        (folder / "f").write_bytes(text.encode() if isinstance(text, str) else text)
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t ({columns}) {row_format} LOCATION '{folder}' "
                   + (properties and f"TBLPROPERTIES ({properties})"))
        return client.run(query)
    return table


FIXTURES = data, client, folder, read
