"""SQL reaches no file but those of a table in the catalog."""

import re
import shutil

import pytest

from harness.duckdb import write_parquet
from workloads import fails

OUTSIDE = "is not under the server's data_dirs"


@pytest.fixture
def data(tmp_path):
    """The one folder in data_dirs. Of its files, only t's belong to a table."""
    write_parquet(tmp_path / "data/t/0.parquet", "SELECT 'public' word")
    for folder in ("data/unlisted", "data-sibling", "outside"):
        write_parquet(tmp_path / folder / "0.parquet", "SELECT 'secret' word")
    (tmp_path / "data/f.csv").write_text("word\nsecret\n")
    return tmp_path / "data"


@pytest.fixture
def client(start_server, data):
    client = start_server(data_dirs=data).connect()
    create(client, "t", data / "t")
    return client


def create(client, name, location):
    client.run(f"CREATE EXTERNAL TABLE {name} (word STRING) STORED AS PARQUET "
               f"LOCATION '{location}'")


def test_a_file_is_no_table_in_any_part_of_a_query(client, data):
    file = data / "unlisted/0.parquet"
    sources = [(source, "table function") for source in (
        f"read_parquet('{file}')", f"read_csv('{data}/f.csv')", f"read_text('{data}/f.csv')",
        "query('SELECT 1')", f"query_table('{file}')", "duckdb_settings()", f"`glob`('{data}/*')")]
    sources += [(source, "Table not found") for source in (
        f"`{file}`", f"`{data}/f`.csv", "duckdb_views", "pg_catalog.pg_class", "temp.wm_pools")]
    sources += [(source, "syntax error") for source in (
        f'"{data}/f.csv"', f"'{file}'", "(DESCRIBE t)")]
    sources += [("system.main.duckdb_views", "three-part")]
    for place in ("SELECT * FROM {}", "SELECT * FROM t JOIN {} x ON true",
                  "WITH w AS (SELECT * FROM {}) SELECT 1", "SELECT 1 UNION SELECT 1 FROM {}",
                  "SELECT 1 FROM t ORDER BY (SELECT 1 FROM {})",
                  "SELECT 1 LIMIT (SELECT 1 FROM {})", "VALUES ((SELECT 1 FROM {}))",
                  "SELECT rank() OVER (ORDER BY (SELECT 1 FROM {})) FROM t",
                  "SELECT 1 FROM t LATERAL VIEW explode(array((SELECT 1 FROM {}))) x",
                  "SELECT 1 FROM sys.wm_pools WHERE EXISTS (SELECT 1 FROM {})"):
        for source, message in sources:
            with fails(message):
                client.run(place.format(source))


def test_a_with_entry_named_like_a_file_does_not_open_it(client, data):
    name = f"`{data}/f.csv`"
    assert client.value(f"WITH {name} AS (SELECT 'mine') SELECT * FROM {name}") == "mine"
    for sql in (f"WITH {name} AS (SELECT * FROM {name}) SELECT * FROM {name}",
                f"SELECT * FROM (WITH {name} AS (SELECT 1) SELECT 1) x, {name}"):
        with fails("Table not found"):
            client.run(sql)


def test_the_engines_own_functions_are_refused(client):
    for call in ("current_setting('temp_directory')", "main.current_setting('threads')",
                 "`CURRENT_SETTING`('threads')", "word.current_setting()", "getenv('HOME')",
                 "json_serialize_plan('SELECT 1')", "upper(current_setting('threads'))"):
        with fails("not supported"):
            client.run(f"SELECT {call} FROM t")


def test_the_engines_own_statements_are_refused_and_write_nothing(client, data):
    before = sorted(data.rglob("*"))
    copy = f"COPY t TO '{data}/out.csv'"
    for sql in (copy, f"SELECT 1; {copy}", "SELECT 1; SELECT 2", f"ATTACH '{data}/out.db'",
                f"EXPORT DATABASE '{data}/out'", "PRAGMA version", "SUMMARIZE t"):
        with fails("syntax error|EXPORT is not supported"):
            client.run(sql)
    client.run("SET enable_external_access=true")
    with fails("data_dirs"):
        client.run(f"INSERT OVERWRITE DIRECTORY '{data.parent}/out' SELECT * FROM t")
    assert sorted(data.rglob("*")) == before


def test_quotes_in_strings_and_names_stay_inside_them(client, data):
    text = f"x\" , * FROM '{data}/f.csv' --"
    escaped = text.replace("'", "\\'")
    query = client.start(f"SELECT '{escaped}' AS `{text}` FROM t AS `{text}`", wait=True)
    assert (query.columns(), query.rows()) == ([(text.lower(), "string")], [(text,)])


def test_a_location_outside_data_dirs_is_refused_whether_or_not_it_exists(client, data, tmp_path):
    (data / "link").symlink_to(tmp_path / "outside")
    for location in (tmp_path, tmp_path / "outside", tmp_path / "missing", f"{data}-sibling",
                     f"{data}/../outside", f"{data}/../missing", f"file://{data}/t/../../outside",
                     data / "link", data / "link/0.parquet", data / "link/missing",
                     tmp_path / "server0/state/sys.db"):
        with fails(OUTSIDE) as caught:
            create(client, "u", location)
        assert caught.value.sqlstate == "42501"
    assert client.run("SHOW TABLES") == [("t",)]


def test_a_link_made_later_is_followed_only_within_data_dirs(client, data, tmp_path):
    link = data / "t/link"
    for target in ("outside", "outside/0.parquet", "data-sibling"):
        link.symlink_to(tmp_path / target)
        with fails(re.escape(f"{link} {OUTSIDE}")):
            client.run("SELECT * FROM t")
        link.unlink()
    link.symlink_to(data / "unlisted")
    (data / "t/loop").symlink_to(data / "t")
    assert client.run("SELECT * FROM t ORDER BY 1") == [("public",), ("secret",)]

    (data / "t").rename(data / "old")
    (data / "t").symlink_to(tmp_path / "outside")
    with fails(OUTSIDE):
        client.run("SELECT * FROM t")


def test_a_folder_named_like_a_pattern_matches_only_itself(client, data):
    write_parquet(data / "*/0.parquet", "SELECT 'star' word")
    create(client, "u", data / "*")
    assert client.run("SELECT * FROM u") == [("star",)]


def test_with_no_data_dirs_no_table_can_be_made(start_server, data):
    with fails("That setting is empty"):
        create(start_server(data_dirs=None).connect(), "t", data / "t")


@pytest.mark.parametrize("path", [".", "server0/state", "server0/state/inner", "link"])
def test_data_dirs_may_not_overlap_the_state_folder(start_server, tmp_path, path):
    (tmp_path / "server0/state/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "server0")
    with pytest.raises(RuntimeError, match="may not overlap the state folder"):
        start_server(data_dirs=tmp_path / path)


def test_a_folder_that_is_replaced_by_its_copy_is_read_and_written(start_server, data):
    server = start_server(data_dirs=data)
    client = server.connect()
    create(client, "t", data / "t")
    client.run("CREATE TABLE copy AS SELECT * FROM t")
    for count, folder in enumerate([data, server.state_dir / "warehouse"], 2):
        shutil.copytree(folder.rename(f"{folder}.old"), folder)
        client.run("INSERT INTO copy SELECT * FROM t")
        assert client.run("SELECT * FROM copy") == [("public",)] * count
    assert "crashed" not in server.log()
