"""penstockd as a program: its command line, its lock, its signals and /healthz."""

import http.client
import signal
import socket
import subprocess
import time

import pytest

from harness.client import PATIENCE
from harness.duckdb import write_parquet
from harness.server import BUILD, until
from processes import is_gone, scratch_files
from workloads import ENDLESS, SMALL, SMALL_ROWS, await_rows, fails, places


def run_daemon(*arguments):
    result = subprocess.run([BUILD / "penstockd", "--set", "port=0", "--set", "http_port=0",
                             *arguments], capture_output=True, text=True, timeout=60)
    assert "Sanitizer" not in result.stderr
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize("arguments, code, text", [
    (["--version"], 0, "penstockd "), (["--help"], 0, "--state-dir"),
    (["--help"], 0, "penstock.conf(5)"),
    ([], 2, "--state-dir is required"), (["--state-dir"], 2, "--state-dir"),
    (["--stat-dir", "x"], 2, "--stat-dir"), (["stray"], 2, "Unexpected argument stray"),
])
def test_command_line(arguments, code, text):
    status, output = run_daemon(*arguments)
    assert status == code and text in output


@pytest.mark.parametrize("arguments, text", [
    (["--set", "max_executor=1"], "the nearest is max_executors"),
    (["--set", "port=65536"], "port must be from 0 to 65535"),
    (["--set", "port"], "NAME=VALUE"), (["--set", "authentication=magic"], "must be none"),
    (["--config", "{tmp}/missing.conf"], "missing.conf"),
    (["--set", "data_dirs={tmp}/missing"], "missing"), (["--set", "data_dirs={tmp}"], "state"),
    (["--state-dir", "/dev/null/state"], "Cannot create the state folder"),
    (["--set", "port={taken}"], "Cannot listen for HiveServer2"),
    (["--set", "http_port={taken}"], "Cannot listen for HTTP"),
])
def test_a_server_that_cannot_start_says_why(tmp_path, arguments, text):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [word.format(tmp=tmp_path, taken=taken.getsockname()[1]) for word in arguments]
        status, output = run_daemon("--state-dir", tmp_path / "state", *words)
    assert status == 1 and text in output


def test_a_second_server_on_a_state_folder_is_refused_and_disturbs_nothing(server, admin):
    assert admin.run(SMALL) == SMALL_ROWS
    folders = set((server.state_dir / "scratch").iterdir())
    status, output = run_daemon("--state-dir", server.state_dir)
    assert status == 1 and "nother" in output and str(server.state_dir) in output
    assert folders and all(folder.exists() for folder in folders)
    assert admin.run(SMALL) == SMALL_ROWS


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_a_stop_ends_every_query_and_process_and_records_why(serve, how):
    server, admin = serve(unmanaged_parallelism=2, spool_query_memory=0, spool_query_disk="1MB")
    await_rows(admin, admin.start("SELECT * FROM numbers"))
    admin.start(ENDLESS)
    waiting = server.connect()
    waiting.send("ExecuteStatement", {1: waiting.session, 2: SMALL})
    until(lambda: admin.value(
        "SELECT count(*) FROM sys.wm_queries WHERE state <> 'WORKING'") == 3)
    children = server.children()
    server.process.send_signal(how)
    with fails("the server is stopping"):
        waiting.receive()
    assert server.process.wait() == 0
    assert all(map(is_gone, children))
    assert not list((server.state_dir / "scratch").iterdir())
    server.start()
    assert server.connect().run(
        "SELECT state, reason FROM sys.wm_query_history WHERE kind = 'QUERY'") == [
            ("KILLED", "Query killed: the server is stopping")] * 3


def test_a_start_clears_what_a_killed_server_left_in_scratch(server, admin):
    admin.run(SMALL)
    folders = list((server.state_dir / "scratch").iterdir())
    server.stop(signal.SIGKILL)
    (folders[0] / "spilled.tmp").write_text("rows")
    server.start()
    assert not scratch_files(server)


def test_reload_applies_a_good_file_and_keeps_the_old_settings_on_a_bad_one(serve_gated, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("unmanaged_parallelism = 1\n")
    server, admin = serve_gated(arguments=["--config", config])
    queries = [admin.start(SMALL) for _ in range(3)]
    one_running = ["RUNNING <unmanaged>", "QUEUED <unmanaged>", "QUEUED <unmanaged>"]
    for fault in ["max_sessions = many", "colour = blue", "not a setting"]:
        config.write_text(f"unmanaged_parallelism = 2\n{fault}\n")
        server.reload()
        assert "Settings not reloaded" in server.log().splitlines()[-1]
        assert places(admin, *queries) == one_running

    config.write_text("unmanaged_parallelism = 2\nadmins = olga\nlisten = localhost\n")
    server.reload()
    assert "The change to listen takes effect at the next start" in server.log()
    assert places(admin, *queries) == ["RUNNING <unmanaged>"] + one_running[:2]
    with fails("admins"):
        admin.run("CREATE RESOURCE PLAN p")


def test_reload_changes_data_dirs_and_spares_running_queries(serve_gated, tmp_path, data_dir):
    write_parquet(tmp_path / "other" / "t" / "part-0.parquet", "SELECT 7 AS n")
    create = f"CREATE EXTERNAL TABLE t (n INT) STORED AS PARQUET LOCATION '{tmp_path}/other/t'"
    config = tmp_path / "penstock.conf"
    config.write_text(f"data_dirs = {data_dir}\n")
    server, admin = serve_gated(arguments=["--config", config], data_dirs=None)
    running = admin.start(SMALL)
    await_rows(admin, running)
    config.write_text(f"data_dirs = {tmp_path}\n")
    server.reload()
    assert "Settings not reloaded" in server.log()
    with fails("data_dirs"):
        admin.run(create)

    config.write_text(f"data_dirs = {tmp_path}/other\n")
    server.reload()
    admin.run(create)
    assert running.rows() == SMALL_ROWS
    for _ in range(3):
        assert admin.value("SELECT n FROM t") == 7
        with fails("data_dirs"):
            admin.run(SMALL)


def test_the_service_manager_is_told_of_each_change_of_state(serve_gated, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("")
        manager.settimeout(PATIENCE)

        def news():
            return dict(line.split("=", 1) for line in manager.recv(4096).decode().splitlines())

        server, admin = serve_gated(
            launcher=["env", f"NOTIFY_SOCKET=@{manager.getsockname()[1:].decode()}"],
            arguments=["--config", config], shutdown_grace="1h")
        assert news() == {"READY": "1", "STATUS": "Serving"}
        for text, status in [("colour = blue", "Serving with the old settings"), ("", "Serving")]:
            config.write_text(text)
            asked_at = time.monotonic()
            server.reload()
            reloading, ready = news(), news()
            assert reloading["RELOADING"] == "1"
            assert asked_at <= int(reloading["MONOTONIC_USEC"]) / 1e6 <= time.monotonic()
            assert ready["READY"] == "1" and ready["STATUS"].split(";")[0] == status

        await_rows(admin, admin.start(SMALL))
        server.process.terminate()
        assert news() == {"STOPPING": "1", "STATUS": "Waiting for the running queries"}
        server.reload()
        assert server.stop() == 0
        assert news() == {"STOPPING": "1", "STATUS": "Stopping"}


def test_healthz(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.http_port)

    def ask(method, path):
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read()

    assert ask("GET", "/healthz") == (200, b"ok\n")
    assert ask("HEAD", "/healthz") == (200, b"")
    assert ask("GET", "/other")[0] == 404
    assert ask("POST", "/healthz")[0] >= 400
    connection.close()


def test_a_server_out_of_file_descriptors_recovers(serve):
    server, admin = serve(launcher=["prlimit", "--nofile=100"])
    assert admin.run(SMALL) == SMALL_ROWS
    crowd = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(100)]
    until(lambda: server.log().count("Cannot accept a connection") > 1)
    for connection in crowd:
        connection.close()
    assert server.connect().run(SMALL) == SMALL_ROWS
