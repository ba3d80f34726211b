"""A session has one zone, whatever the machine's, and each instant is converted by it."""

import json
import time
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from bare_tables import field, register
from harness.duckdb import write_parquet
from harness.server import Server
from workloads import fails, history

LIMA = ZoneInfo("America/Lima")
# In Oslo, the two in the middle are both 02:30.
AUTUMN = ["2021-10-30 23:30:00", "2021-10-31 00:30:00", "2021-10-31 01:30:00",
          "2021-10-31 02:30:00"]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("zones")


@pytest.fixture(scope="module")
def in_lima(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake, time_zone=LIMA.key) as server:
        yield server


@pytest.fixture
def client(in_lima):
    return in_lima.connect()


def value(client, expression):
    return client.value(f"SELECT {expression}")


def instant_of(text, zone=LIMA):
    return datetime.fromisoformat(text).replace(tzinfo=zone)


def now():
    """Apart by a millisecond from all that came before it and comes after."""
    time.sleep(0.002)
    moment = datetime.now(timezone.utc)
    time.sleep(0.002)
    return moment


def test_the_default_is_utc_and_a_reload_changes_it(start_server, tmp_path):
    settings = tmp_path / "penstock.conf"
    settings.write_text("")
    server = start_server(arguments=["--config", str(settings)])
    client = server.connect()
    assert now() < instant_of(value(client, "now()"), timezone.utc) < now()
    assert value(client, "from_unixtime(60)") == "1970-01-01 00:01:00"
    settings.write_text("time_zone = +02:00")
    server.reload()
    assert value(client, "from_unixtime(60)") == "1970-01-01 02:01:00"
    with pytest.raises(RuntimeError, match="time_zone: Unknown time zone 'Oslo'"):
        start_server(time_zone="Oslo")


@pytest.mark.parametrize("setting, offset", [
    ("SET TIME ZONE 'Asia/Kathmandu'", "+05:45"),
    ("set  time zone Europe/Oslo", "+01:00"),
    ("SET hive.local.time.zone=GMT-3", "-03:00"),
    ('SET TIMEZONE="+09:30"', "+09:30"),
    ("SET timezone=utc", "Z"),
    ("SET TIME ZONE LOCAL", "-05:00"),
    ("SET TIMEZONE=''", "-05:00"),
    ("UNSET TIMEZONE", "-05:00"),
    ("RESET", "-05:00"),
])
def test_the_last_setting_wins(client, setting, offset):
    question = "from_unixtime(1610000000, 'XXX')"
    client.run("SET hive.local.time.zone=Asia/Dubai")
    assert value(client, question) == "+04:00"
    client.run(setting)
    assert value(client, question) == offset


@pytest.mark.parametrize("name", ["Mars/Olympus", "IST", "../../../etc/passwd", "+25:00"])
def test_an_unknown_zone_is_refused(client, name):
    with fails("Unknown time zone"):
        client.run(f"SET TIME ZONE '{name}'")


def test_a_session_shows_its_zone_and_has_no_second_one(client):
    assert client.run("SET TIME ZONE") == [("timezone=America/Lima",)]
    client.run("SET USE_LOCAL_TZ_FOR_UNIX_TIMESTAMP_CONVERSIONS=false")
    with fails("cannot honour .* in America/Lima"):
        value(client, "from_unixtime(0)")
    client.run("SET TIME ZONE UTC")
    assert value(client, "from_unixtime(0)") == "1970-01-01 00:00:00"


def test_the_functions_convert_by_the_zone(client):
    client.run("SET TIME ZONE 'Europe/Oslo'")
    expected = {
        "from_unixtime(1625140800)": "2021-07-01 14:00:00",
        "to_timestamp(1625140800)": "2021-07-01 14:00:00",
        "from_unixtime(1635643800, 'HH:mm z Z X')": "02:30 CET +0100 +01",
        "date_format('2021-10-31 02:30:00', 'z xxx')": "CEST +02:00",
        "date_format('2021-03-28 02:30:00', 'HH:mm')": "03:30",
        "from_timestamp('2021-03-28 02:30:00', 'HH:mm')": "02:30",
        "from_timestamp('2021-07-01 14:00:00', 'HH:mmXXX')": "14:00+02:00",
        "unix_timestamp('2021-07-01 14:00:00')": 1625140800,
        "unix_timestamp(DATE '2021-07-01')": 1625090400,
        "unix_timestamp('01.07.2021 14', 'dd.MM.yyyy HH')": 1625140800,
        "unix_timestamp('2021-10-31 01:30Z', 'yyyy-MM-dd HH:mmX')": 1635643800,
        "to_timestamp('2021-07-01 12:00Z', 'yyyy-MM-dd HH:mmX')": "2021-07-01 14:00:00",
        "TIMESTAMP '2021-07-01 12:00:00Z'": "2021-07-01 14:00:00",
        "from_utc_timestamp('2021-07-01 12:00:00', 'Asia/Tokyo')": "2021-07-01 21:00:00",
        "add_months('2021-02-28 02:30:00', 0, 'HH:mm')": "02:30",
        "to_utc_timestamp(now(), 'Europe/Oslo') <= utc_timestamp()": True,
    }
    assert dict(zip(expected, client.run("SELECT " + ", ".join(expected))[0])) == expected
    client.run("SET TIME ZONE 'Asia/Bangkok'")
    assert value(client, "from_unixtime(0, 'z')") == "ICT"
    client.run("SET TIME ZONE 'Asia/Kathmandu'")
    with fails("use XXX"):
        value(client, "from_unixtime(0, 'z')")


def test_the_clock_and_the_records_agree(client):
    before = now()
    [(local, utc, seconds)] = client.run("SELECT now(), utc_timestamp(), unix_timestamp()")
    client.run("CREATE TABLE dated (n INT)")
    insert = client.start("INSERT INTO dated VALUES (1)", wait=True)
    after = now()
    assert before < instant_of(local) == instant_of(utc, timezone.utc) < after
    assert seconds == int(instant_of(local).timestamp())
    assert before < instant_of(client.run("DESCRIBE HISTORY dated")[0][0]) < after
    [(created,)] = client.run("SELECT from_unixtime(create_time, 'HH:mm:ss') FROM sys.tbls "
                              "WHERE tbl_name = 'dated'")
    assert f"{created} -05" in str(client.run("DESCRIBE FORMATTED dated"))
    assert before < instant_of(history(client, insert)["submit_time"]) < after


def test_a_schedule_takes_the_zone_of_its_author(client):
    client.run("CREATE RESOURCE PLAN day")
    client.run("CREATE SCHEDULE morning CRON '0 7 1 1 *' ACTIVATE day")
    client.run("SET TIME ZONE UTC")
    assert client.run("SELECT time_zone, hour(next_time) FROM sys.wm_schedules") == [
        (LIMA.key, 12)]


def test_time_travel_and_expiry_convert_an_offset(client):
    client.run("CREATE TABLE log (n INT)")
    client.run("INSERT INTO log VALUES (1)")
    then = now().astimezone(timezone(timedelta(hours=9)))
    client.run("INSERT INTO log VALUES (2)")
    stated = then.isoformat()
    for moment in [f"'{client.run('DESCRIBE HISTORY log')[0][0]}'", f"'{stated}'",
                   f"'{then:%F %T.%f} Asia/Tokyo'", f"TIMESTAMP '{stated}'",
                   f"CAST('{stated}' AS TIMESTAMP)", f"concat('{stated}', '') + INTERVAL 0 DAY"]:
        assert client.run(f"SELECT n FROM log FOR SYSTEM_TIME AS OF {moment}") == [(1,)], moment
    with fails("takes a timestamp"):
        client.run("SELECT n FROM log FOR SYSTEM_TIME AS OF '2999-01-01 25:00:00'")

    client.run("SET TIME ZONE 'Asia/Tokyo'")
    client.run("ALTER TABLE log EXECUTE expire_snapshots(now() - INTERVAL 1 HOUR)")
    client.run("SET TIME ZONE LOCAL")
    client.run(f"ALTER TABLE log EXECUTE expire_snapshots('{stated}' - INTERVAL 1 HOUR)")
    assert len(client.run("DESCRIBE HISTORY log")) == 2
    assert len(client.run(f"DESCRIBE HISTORY log FROM '{stated}'")) == 1


def test_time_travel_keeps_the_second_pass_of_an_hour(client, lake):
    client.script(f"""
        CREATE EXTERNAL TABLE made (n INT) STORED BY ICEBERG LOCATION '{lake}/passes';
        INSERT INTO made VALUES (1); INSERT INTO made VALUES (2); DROP TABLE made""")
    newest = max((lake / "passes" / "metadata").glob("*.metadata.json"))
    document = json.loads(newest.read_text())
    for entries in (document["snapshots"], document["snapshot-log"]):
        for entry, at in zip(entries, AUTUMN[1:]):
            entry["timestamp-ms"] = int(instant_of(at, timezone.utc).timestamp() * 1000)
    newest.write_text(json.dumps(document))
    client.script(f"""CREATE EXTERNAL TABLE passes STORED BY ICEBERG LOCATION '{lake}/passes';
                      SET TIME ZONE 'Europe/Oslo'""")
    since = value(client, "CAST(now() - TIMESTAMP '2021-10-31 02:40:00' AS STRING)")
    for moment, snapshots in [
            ("'2021-10-31 02:40:00'", 1), ("TIMESTAMP '2021-10-31 02:40:00'", 1),
            ("TIMESTAMP '2021-10-31 02:40:00+02:00'", 1), ("from_unixtime(1635640800)", 1),
            ("TIMESTAMP '2021-10-31 02:40:00+01:00'", 2), ("from_unixtime(1635644400)", 2),
            ("'2021-10-31 02:10:00Z' - INTERVAL 30 MINUTES", 2), ("to_timestamp(1635644400)", 2),
            (f"now() - INTERVAL '{since}' DAY TO SECOND", 2)]:
        assert value(client, f"max(n) FROM passes FOR SYSTEM_TIME AS OF {moment}") == snapshots
        assert len(client.run(f"DESCRIBE HISTORY passes FROM {moment}")) == 2 - snapshots, moment


def test_a_query_that_is_repeated_in_another_zone_is_answered_there(client):
    client.script("""CREATE VIEW noon AS SELECT hour(TIMESTAMP '2021-07-01 12:00:00Z') h;
                     CREATE MATERIALIZED VIEW built AS SELECT * FROM noon""")
    both = "SELECT * FROM noon, built"
    assert client.run(both) == [(7, 7)]
    client.run("SET TIME ZONE 'Asia/Tokyo'")
    assert client.run(both) == [(21, 7)]


def fill_with_autumn(client, lake, name, spec):
    """A file for each instant. It leaves the session in Oslo."""
    register(client, lake, name, field(1, "n", "int"), field(2, "at", "timestamptz"))
    client.run(f"ALTER TABLE {name} SET PARTITION SPEC ({spec})")
    client.run("SET TIME ZONE UTC")
    client.run(f"INSERT INTO {name} VALUES " + ", ".join(
        str(row) for row in enumerate([*AUTUMN, "2021-12-24 23:30:00"])))
    client.run("SET TIME ZONE 'Europe/Oslo'")


def instants(client, name):
    client.run("SET TIME ZONE UTC")
    return [at for at, in client.run(f"SELECT `at` FROM {name} ORDER BY 1")]


@pytest.mark.parametrize("name, spec", [("hourly", "hour(`at`)"), ("exact", "`at`")])
def test_skipping_files_loses_no_local_time(client, lake, name, spec):
    fill_with_autumn(client, lake, name, spec)
    expected = {
        "= '2021-10-31 02:30:00'": [1, 2], "<> '2021-10-31 02:30:00'": [0, 3, 4],
        "< '2021-10-31 02:45:00'": [0, 1, 2], "> '2021-10-31 02:15:00'": [1, 2, 3, 4],
        "BETWEEN '2021-10-31 02:30:00' AND '2021-10-31 02:30:00'": [1, 2],
        "LIKE '2021-12-25%'": [4],
    }
    assert {test: [n for n, in client.run(f"SELECT n FROM {name} WHERE `at` {test} ORDER BY n")]
            for test in expected} == expected
    query = client.start(f"SELECT n FROM {name} WHERE `at` >= '2021-12-25'", wait=True)
    assert query.rows() == [(4,)] and history(client, query)["input_files"] == 1


def test_no_write_moves_an_instant(client, lake):
    fill_with_autumn(client, lake, "kept", "`at`")
    with fails("02:30:00 comes twice in Europe/Oslo"):
        client.run("UPDATE kept SET n = 7 WHERE n = 2")
    for second in ["TIMESTAMP '2021-10-31 01:30:00Z'", "to_timestamp(1635643800)"]:
        with fails("comes twice"):
            client.run(f"INSERT INTO kept VALUES (9, {second})")
    client.run("UPDATE kept SET n = 7 WHERE n = 3")
    client.run("OPTIMIZE TABLE kept")
    client.run("TRUNCATE TABLE kept PARTITION (`at` = '2021-12-25 00:30:00')")
    client.run("INSERT OVERWRITE kept PARTITION (`at` = '2021-10-31 01:30:00') "
               "SELECT 1 WHERE false")
    assert ("at=2021-10-31 01:30:00+00:00",) in [
        row[:1] for row in client.run("SHOW PARTITIONS kept")]
    assert instants(client, "kept") == AUTUMN[1:]


def test_instants_are_converted_at_any_depth(client, lake):
    times = {"type": "list", "element-id": 11, "element": "timestamptz", "element-required": False}
    register(client, lake, "deep",
             field(1, "s", {"type": "struct", "fields": [field(10, "Times", times),
                                                         field(12, "plain", "timestamp")]}),
             field(2, "m", {"type": "map", "key-id": 13, "key": "string", "value-id": 14,
                            "value": "timestamptz", "value-required": False}))
    noon = "TIMESTAMP '2021-07-01 12:00:00'"
    client.run(f"INSERT INTO deep VALUES (named_struct('times', array({noon}), 'plain', {noon}), "
               f"map('k', {noon})), (NULL, NULL)")
    client.run("SET TIME ZONE '+01:00'")
    assert client.run("SELECT hour(s.times[0]), hour(s.plain), hour(m['k']), s IS NULL FROM deep "
                      "ORDER BY 1") == [(18, 12, 18, False), (None, None, None, True)]


def test_load_keeps_the_instants_of_a_file(client, lake):
    register(client, lake, "loaded", field(1, "at", "timestamptz"))
    write_parquet(lake / "incoming" / "0.parquet",
                  "SELECT TIMESTAMPTZ '2021-07-01 12:00:00+00' AS \"at\"")
    client.run(f"LOAD DATA INPATH '{lake}/incoming' INTO TABLE loaded")
    assert instants(client, "loaded") == ["2021-07-01 12:00:00"]
