"""A store that fails, stalls or changes gives an error with its cause, and nothing is lost."""

import itertools
import json
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from accounts import certificate
from harness import stores
from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.peer import free_port
from harness.server import until
from harness.stores import KEY_ID, SECRET, Relay
from lakes import EXPIRE, REMOVE_ORPHANS
from workloads import activate, fails, history, live, pool

pytestmark = pytest.mark.xdist_group("store_faults")

NUMBERS = itertools.count()
UNAVAILABLE = 503, [], b"<Error><Code>SlowDown</Code></Error>"
LARGE_INSERT = """INSERT INTO w SELECT p, sha2(CAST(p AS STRING), 512) FROM (SELECT 1) one
    LATERAL VIEW posexplode(split(space(299999), ' ')) e AS p, v"""


@pytest.fixture(scope="module")
def store(peers):
    with stores.s3() as store:
        yield store


@pytest.fixture
def relay(store):
    with Relay(store.port) as relay:
        yield relay


@pytest.fixture
def key():
    return f"t{next(NUMBERS)}"


@pytest.fixture
def serve(store, relay, key, start_server, tmp_path):
    """Its server has the external table `t`, and the managed table `w` with one row."""
    def start(**settings):
        write_parquet(tmp_path / "t/f",
                      "SELECT range AS n, md5(range::VARCHAR) AS h FROM range(50000)")
        server = start_server(**{
            "data_dirs": f"{store.root}/{key}", "warehouse_dir": f"{store.root}/{key}w",
            "data_cache_size": 0, **store.settings(tmp_path / "secret", relay.port), **settings})
        client = server.connect()
        client.script(f"""
            CREATE EXTERNAL TABLE t (n BIGINT, h STRING) STORED AS PARQUET
                LOCATION '{store.put_tree(f"{key}/t", tmp_path / "t")}';
            CREATE TABLE w (n INT, h STRING); INSERT INTO w VALUES (0, 'first')""")
        return server, client
    return start


def count(client):
    return client.value("SELECT count(DISTINCT h) FROM t")


def cut_short(answer):
    return answer[0], answer[1], answer[2][:len(answer[2]) // 2]


def test_waiting_for_a_slow_store_counts_as_io(serve, relay):
    _, client = serve()
    relay.rule = lambda method, target, pass_on: time.sleep(0.05) or pass_on()
    query = client.start("SELECT max(n) FROM t", wait=True)
    row = history(client, query)
    assert 0 < row["io_ms"] <= row["elapsed_ms"]


def test_passing_faults_are_ridden_out(serve, relay):
    _, client = serve()
    turns = itertools.count()
    faults = [lambda _: UNAVAILABLE, lambda _: None, lambda pass_on: pass_on() and None,
              lambda pass_on: cut_short(pass_on())]

    def rule(method, target, pass_on):
        turn = next(turns)
        return pass_on() if turn % 2 else faults[turn // 2 % len(faults)](pass_on)
    relay.rule = rule
    assert count(client) == 50000
    client.run(LARGE_INSERT)
    assert client.value("SELECT count(DISTINCT n) FROM w") == 300000


@pytest.mark.parametrize("fault, cause", [
    (lambda relay: UNAVAILABLE, "S3 answers 503: SlowDown .* tries"),
    (Relay.stall, "S3 does not answer"), (lambda relay: None, "S3 cannot be reached"),
    (lambda relay: (403, [], b"<Error><Code>AccessDenied</Code></Error>"), "403: AccessDenied"),
])
def test_a_read_names_its_table_and_the_cause(serve, relay, key, fault, cause):
    server, client = serve()
    server.stop()
    server.command += ["--set", "storage_timeout=900ms"]
    server.start()
    client = server.connect()
    for failing in ["list-type", "/t/f"]:
        relay.rule = lambda _, target, pass_on: fault(relay) if failing in target else pass_on()
        with fails(f"default.t: Cannot (read|list) s3://lake/{key}/t.*{cause}"):
            count(client)
    assert client.value("SELECT 1") == 1
    relay.rule = None
    assert count(client) == 50000


def test_a_partition_that_cannot_be_looked_at_is_not_empty(serve, relay, store, key):
    _, client = serve()
    store.put(f"{key}/p/_", b"")
    client.script(f"""
        CREATE EXTERNAL TABLE p (n BIGINT) PARTITIONED BY (k INT) STORED AS PARQUET
            LOCATION '{store.root}/{key}/p';
        ALTER TABLE p ADD PARTITION (k = 1) LOCATION '{store.root}/{key}/t'""")
    relay.rule = lambda _, target, pass_on: (403, [], b"") if f"{key}/t" in target else pass_on()
    with fails("default.p: .*403"):
        client.run("SELECT count(*) FROM p")


def test_a_file_that_is_replaced_during_a_query(serve, relay, store, key):
    _, client = serve()

    def rule(method, target, pass_on):
        if target.endswith("/t/f"):
            store.put(f"{key}/t/f", b"other")
        return pass_on()
    relay.rule = rule
    with fails("default.t: .*replaced or deleted"):
        count(client)


def test_a_wait_for_the_store_can_be_killed(serve, relay):
    server, admin = serve(storage_timeout="1h")
    for sql in ["SELECT max(h) FROM t", "INSERT INTO w VALUES (1, 'x')", "SHOW FILES IN t"]:
        arrived = threading.Event()
        relay.rule = lambda *_: arrived.set() or relay.stall()
        with ThreadPoolExecutor() as threads:
            waiting = threads.submit(server.connect("ann").run, sql)
            assert arrived.wait(60)
            admin.run("KILL QUERIES FOR USER 'ann'")
            with fails("(?i)killed"):
                waiting.result()
    relay.rule = None
    assert admin.run("SELECT h FROM w") == [("first",)]


@pytest.mark.parametrize("statement", [
    "INSERT INTO w VALUES (2, 'x')", f"ALTER TABLE w {EXPIRE}", f"ALTER TABLE w {REMOVE_ORPHANS}"])
def test_a_refusal_of_each_request_in_turn_loses_nothing(serve, relay, statement):
    _, client = serve()
    client.script("INSERT INTO w VALUES (1, 'second'); DELETE FROM w WHERE n = 1")
    for failing in itertools.count():
        turns = itertools.count()
        relay.rule = lambda *request: (400, [], b"") if next(turns) == failing else request[2]()
        try:
            client.run(statement)
            expected = [(0,), (2,)] if "INSERT" in statement else [(0,)]
        except ServerError as error:
            assert "S3 answers 400" in str(error)
            expected = [(0,)]
        relay.rule = None
        assert client.run("SELECT n FROM w ORDER BY n") == expected
        client.run("DELETE FROM w WHERE n = 2") if len(expected) > 1 else None
        if next(turns) <= failing or failing > 80:
            break
    assert failing > 3


@pytest.mark.parametrize("ending", ["refusal", "crash"])
def test_an_unfinished_upload_is_abandoned(serve, relay, store, key, ending):
    server, client = serve()
    before = store.keys(f"{key}w")
    seen = []

    def rule(method, target, pass_on):
        if "partNumber=2" not in target:
            return pass_on()
        name = target.partition("?")[0].removeprefix("/lake/")
        seen.extend([name] * len(store.uploads(name)))
        if ending == "crash":
            server.kill()
        return 400, [], b""
    relay.rule = rule
    with pytest.raises((ServerError, ConnectionError)):
        client.run(LARGE_INSERT)
    if ending == "crash":
        server.stop()
        server.start()
    [name] = seen
    until(lambda: not store.uploads(name) and store.keys(f"{key}w") == before, "the tidying")
    assert server.connect().value("SELECT count(*) FROM w") == 1


def test_the_server_starts_while_the_store_is_away(serve, relay):
    server, _ = serve()
    server.stop()
    relay.rule = lambda *_: (403, [], b"")
    server.start()
    assert "not checked or tidied" in server.log() and "lost" not in server.log()
    relay.rule = None
    assert server.connect().value("SELECT count(*) FROM w") == 1


def test_keys_are_read_again_and_never_shown(serve, tmp_path):
    server, client = serve()
    keys = tmp_path / "secret/keys"
    for text, by_rename in itertools.product([
            "export AWS_ACCESS_KEY_ID=\"{}\"\r\nexport AWS_SECRET_ACCESS_KEY='{}'\r\n",
            "\ufeff[other]\naws_access_key_id=x\n[default]\naws_access_key_id={}\n"
            "aws_secret_access_key={}"], [False, True]):
        for secret in ["hush-hush", SECRET]:
            written = keys.with_name("new") if by_rename else keys
            written.write_text(text.format(KEY_ID, secret))
            written.rename(keys)
            for sql in ["SELECT count(*) FROM t", "SHOW FILES IN t"]:
                if secret == SECRET:
                    assert client.run(sql)
                    continue
                with fails("SignatureDoesNotMatch; check the server's keys"):
                    client.run(sql)
    shown = server.log() + str(client.run("SELECT * FROM sys.wm_query_history") + client.run("SET"))
    assert "SignatureDoesNotMatch" in shown and "hush" not in shown and SECRET not in shown


def test_keys_from_the_environment(serve, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    assert count(serve(s3_credentials_file=None)[1]) == 50000


def test_a_store_behind_tls_must_be_vouched_for(serve, relay, tmp_path):
    chain, key = certificate(tmp_path).values()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(chain, key)
    relay.get_request = lambda: (context.wrap_socket(relay.socket.accept()[0], True), None)
    endpoint = f"https://127.0.0.1:{relay.port}"
    with fails("S3 cannot be reached: .*certificate"):
        serve(s3_endpoint=endpoint)
    assert count(serve(s3_endpoint=endpoint, storage_ca_file=chain)[1]) == 50000


def test_remote_reads_count_towards_a_pools_rate(serve):
    server, admin = serve()
    activate(admin, "p", slow=pool(1, 1, max_read_rate="'64KB/s'"))
    query = server.connect("slow").start("SELECT max(h) FROM t")
    until(lambda: "MAX_READ_RATE" in ((live(admin, query) or {}).get("reason") or ""))
    admin.run("DISABLE WORKLOAD MANAGEMENT")
    query.rows()
    row = history(admin, query)
    assert row["io_read_bytes"] >= row["s3_bytes_read"] > 1 << 20


def test_a_standby_and_a_dead_name_node_are_passed_over(peers, start_server, tmp_path):
    standby = 403, [], json.dumps({"RemoteException": {
        "exception": "StandbyException", "message": "Not supported in state standby"}}).encode()
    with stores.hdfs() as store, Relay(store.port) as first, Relay(store.port) as second:
        urls = ",".join(f"http://127.0.0.1:{port}"
                        for port in [free_port(), first.port, second.port])
        direct = f"webhdfs://127.0.0.1:{store.port}/lake/direct"
        client = start_server(webhdfs_url=urls, warehouse_dir=f"{store.root}/w", data_dirs=direct,
                              storage_timeout="3s").connect()
        for number, (active, other) in enumerate([(second, first), (first, second)]):
            active.rule, other.rule = None, lambda *_: standby
            client.run(f"CREATE TABLE t{number} AS SELECT {number} AS n")
            assert client.value(f"SELECT n FROM t{number}") == number
        first.rule = second.rule
        with fails("default.t0: .*HDFS (answers 403: Not supported in state standby|cannot be)"):
            client.run("SELECT n FROM t0")
        store.put("direct/t/f", b"7\n")
        client.run(f"CREATE EXTERNAL TABLE d (n INT) LOCATION '{direct}/t'")
        assert client.value("SELECT n FROM d") == 7


@pytest.mark.parametrize("refused, has_landed", [("PUT", False), ("DELETE", True)])
def test_an_overwrite_that_cannot_settle_is_hidden_until_it_can(store, serve, relay, key, refused,
                                                                has_landed):
    server, client = serve()
    denied = 403, [], b"<Error><Code>AccessDenied</Code></Error>"

    def rule(method, target, pass_on):
        answer = denied if method == "DELETE" else pass_on()
        return denied if method == refused else answer
    relay.rule = rule
    with fails("The write has landed" if has_landed else "Cannot write .*AccessDenied"):
        client.run("INSERT OVERWRITE t VALUES (1, 'new')")
    for next_rule, files in [(None, 2), (rule, 2), (lambda _, __, pass_on: pass_on(), 1)]:
        if next_rule:
            relay.rule = next_rule
            server.stop()
            server.start()
        assert count(server.connect()) == (1 if has_landed else 50000)
        assert len(store.keys(f"{key}/t")) == files
