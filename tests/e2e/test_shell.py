"""The shell against a real server: output, scripts, exit codes and faults."""

import csv
import io
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from harness.client import PATIENCE
from harness.server import BUILD, SOURCE, until
from workloads import ENDLESS, NUMBERS

PENSTOCK = str(BUILD / "penstock")
BARE = ("--silent", "--outputformat=csv2", "--showHeader=false")
TYPED = (r"SELECT true AS b, CAST(-7 AS TINYINT) AS t, -300 AS i, 9007199254740993 AS big, "
         r"CAST(-0.25 AS DOUBLE) AS d, CAST(1e20 AS DOUBLE) AS e, CAST(-1.5 AS DECIMAL(5,2)) AS m, "
         r"CAST('2020-01-02' AS DATE) AS dt, CAST(NULL AS INT) AS z, 'x y' AS s, "
         r"CAST('2020-01-02 03:04:05' AS TIMESTAMP) AS ts, CAST('ab' AS BINARY) AS bin")


def shell(url, *options, input="", launcher=()):
    """Runs it as cron does, in the C locale. The output keeps its carriage returns."""
    done = subprocess.run([*launcher, PENSTOCK, "-u", url, *options], input=input.encode(),
                          capture_output=True, timeout=PATIENCE, env={**os.environ, "LC_ALL": "C"})
    stdout, stderr = done.stdout.decode(), done.stderr.decode()
    assert "Sanitizer" not in stderr and "CRITICAL" not in stderr, stderr
    return subprocess.CompletedProcess(done.args, done.returncode, stdout, stderr)


def start(url, *options):
    """A test run in the background ignores SIGINT, and the shell would inherit that."""
    return subprocess.Popen(["env", "--default-signal", PENSTOCK, "-u", url, *options], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def output(url, sql, *options):
    done = shell(url, "--silent", *options, "-e", sql)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def await_state(client, view, state):
    until(lambda: client.run(f"SELECT 1 FROM sys.{view} WHERE state = '{state}'"), state)


# Output


def test_a_table_lines_up_wide_letters_and_escapes_control_characters(server):
    sql = "SELECT '日本語' AS a, NULL AS `b\tc` UNION ALL SELECT 'e\u0301\\n\\033[', 1 ORDER BY 1"
    assert output(server.url, sql) == (
        "+-----------+-------+\n"
        "|     a     | b\\tc  |\n"
        "+-----------+-------+\n"
        "| e\u0301\\n\\x1b[  | 1     |\n"
        "| 日本語    | NULL  |\n"
        "+-----------+-------+\n")


def test_a_table_repeats_its_header_and_caps_its_padding(server, admin):
    sql = "SELECT repeat('x', 3 * CAST(n AS INT)) AS s FROM numbers WHERE n < 3 ORDER BY n"
    rule, header = "+------+\n", "+------+\n|  s   |\n+------+\n"
    assert output(server.url, sql, "--headerInterval=2", "--maxColumnWidth=4") == (
        header + "|      |\n| xxx  |\n" + header + "| xxxxxx |\n" + rule)


def test_values_of_each_type(server):
    assert output(server.url, TYPED, "--outputFormat=TSV2").split("\n") == [
        "b\tt\ti\tbig\td\te\tm\tdt\tz\ts\tts\tbin",
        "true\t-7\t-300\t9007199254740993\t-0.25\t1.0E20\t-1.50\t2020-01-02\tNULL\tx y\t"
        "2020-01-02 03:04:05.0\tab", ""]
    assert output(server.url, "SELECT NULL, 1", *BARE, "--nullemptystring") == ",1\n"


@pytest.mark.parametrize("name, separator", [("csv2", ","), ("tsv2", "\t")])
def test_separated_values_read_back(server, name, separator):
    sql = r"""SELECT 'a,b' AS `x,"y`, 'a\tb' AS t, '"hi"' AS q, 'a\r\nb' AS n; SELECT '' AS e"""
    text = output(server.url, sql, f"--outputformat={name}")
    assert list(csv.reader(io.StringIO(text, newline=""), delimiter=separator)) == [
        ['x,"y', "t", "q", "n"], ["a,b", "a\tb", '"hi"', "a\r\nb"], ["e"], [""]]


FORMULAS = ["=1", "=A1,B1", "\t=1", "\r\t+SUM(1)", "-2+3+cmd|x", "@Sheet!x", "+A1", "-$ab$12*2",
            "+Sheet1.B2"]
ORDINARY = ["+44 20 7946 0000", "@shop", "@user123", "@ann_b2", "-", "+x", "-1+2", "-1.5", "-1.E5",
            "-1.0E-7", "-05:00", "a=b", "A1", "f(x)", "\tindented", "\t"]


@pytest.mark.parametrize("format, separator", [("csv2", ","), ("tsv2", "\t")])
def test_formulas_are_escaped_and_ordinary_text_is_not(server, format, separator):
    def rows(*options):
        sql = "SELECT " + ", ".join(f"{text!r} AS `=h`" for text in FORMULAS + ORDINARY)
        text = output(server.url, sql, f"--outputformat={format}", *options)
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))

    names, values = rows()
    assert (names[0], values) == ("'=h", ["'" + text for text in FORMULAS] + ORDINARY)
    names, values = rows("--escapeFormulas=false")
    assert (names[0], values) == ("=h", FORMULAS + ORDINARY)


def test_vertical_gives_each_value_a_line(server):
    sql = r"SELECT 1 AS a, 'x\ny' AS `日本` UNION ALL SELECT 2, NULL ORDER BY 1"
    assert output(server.url, sql, "--outputformat=vertical") == (
        "a     1\n日本  x\\ny\n\na     2\n日本  NULL\n\n")


def test_json_keeps_types(server):
    sql = TYPED + ", CAST('NaN' AS DOUBLE) AS nan, 'NULL' AS word"
    assert json.loads(output(server.url, sql, "--outputformat=json")) == {"resultset": [{
        "b": True, "t": -7, "i": -300, "big": 9007199254740993, "d": -0.25, "e": 1e20, "m": -1.5,
        "dt": "2020-01-02", "z": None, "s": "x y", "ts": "2020-01-02 03:04:05.0", "bin": "YWI=",
        "nan": "NaN", "word": "NULL"}]}
    assert output(server.url, "SELECT 1 WHERE false", "--outputformat=json") == (
        '{"resultset":[]}\n')


def test_an_error_has_a_caret_under_its_place(server):
    done = shell(server.url, "-e", "SELECT 1;\nCREATE RESOURCE PLAN\n\t`日本` oops")
    assert done.stderr.endswith("\n   `日本` oops\n          ^\n")


def test_notices_and_counts_go_to_standard_error(server):
    sql = "ENABLE WORKLOAD MANAGEMENT; SELECT 1 AS a; SELECT 1 AS b WHERE false"
    done = shell(server.url, "--outputformat=csv2", "-e", sql)
    assert done.stdout == "a\n1\nb\n"
    assert "Activate a resource plan" in done.stderr
    assert re.findall(r"^(.*) \(\d+\.\d{3} seconds\)$", done.stderr, re.M) == [
        "No rows affected", "1 row selected", "No rows selected"]
    assert output(server.url, sql, "--outputformat=csv2") == done.stdout


@pytest.mark.parametrize("name", ["table", "csv2"])
def test_a_large_result_streams_in_bounded_memory(server, admin, name, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "quarantine_size_mb=1")
    sql = "SELECT n, repeat(digest, 6) FROM numbers"
    with start(server.url, "--silent", f"--outputformat={name}", "--showHeader=false", "-e",
               sql) as process:
        # It is still there to be measured, since what is left does not fit in the pipe.
        read = sum(len(process.stdout.readline()) for _ in range(NUMBERS - 10_000))
        status = Path(f"/proc/{process.pid}/status").read_text()
        left = sum(not line.startswith("+") for line in process.stdout)
    [peak_kilobytes] = re.findall(r"VmHWM:\s+(\d+)", status)
    assert int(peak_kilobytes) * 1024 < read / 3
    assert (process.returncode, left) == (0, 10_000 + (name == "table"))


@pytest.mark.parametrize("options", [
    [], ["--showHeader=false"], ["--outputformat=csv2"],
    ["--outputformat=vertical"], ["--outputformat=tsv2", "--nullemptystring=true"],
], ids=" ".join)
def test_output_and_exit_code_are_beelines(server, admin, peers, options):
    sql = (f"{TYPED}; SELECT n, digest, repeat(digest, 2) FROM numbers WHERE n < 250 ORDER BY n; "
           "SELECT n FROM numbers WHERE n < 0; SELECT * FROM missing;")
    arguments = ["--silent=true", *options, "-e", sql]
    theirs = subprocess.run([peers / "beeline", "-u", server.url, *arguments], text=True,
                            stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE)
    ours = shell(server.url, *arguments)
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
    assert ours.stderr.startswith("Error: ") and ours.stderr in theirs.stderr


# Scripts and exit codes

FAULTY = "SELECT 1;\n\n-- a comment\nSELECT *\nFROM missing;\nSELECT 3;\n"


@pytest.mark.parametrize("options, code, printed", [([], 2, "1\n"), (["--force"], 0, "1\n3\n")])
def test_a_script_stops_at_an_error_unless_forced(server, tmp_path, options, code, printed):
    (path := tmp_path / "faulty.sql").write_text(FAULTY)
    for source, done in [(path, shell(server.url, *BARE, *options, "-f", path)),
                         ("standard input", shell(server.url, *BARE, *options, input=FAULTY))]:
        assert (done.returncode, done.stdout) == (code, printed)
        assert re.fullmatch(r"Error: .*missing.* \(state=42S02,code=10001\)\n"
                            f"The statement starts on line 4 of {re.escape(str(source))}.\n",
                            done.stderr, re.S)


@pytest.mark.parametrize("options", [[], ["--force=true"]])
def test_each_e_stops_at_its_error_and_the_next_runs(server, options):
    done = shell(server.url, *BARE, *options, "-e", FAULTY, "-e", "SELECT 4")
    assert (done.returncode, done.stdout) == (1, "1\n4\n")


@pytest.mark.parametrize("script", [
    "\ufeffSELECT 'é;';\r\nSELECT\r\n2;\r\n",
    "select 'é;' ; ; \n\n SeLeCt 2",
    "-- it's one;\nSELECT /* ; */ 'é;'; -- \"\n# it's two;\nSELECT\n#x\n2 -- the end",
    "SELECT 'é;';\nSELECT 2;\n!quit\nSELECT 3;",
])
def test_scripts_as_people_save_them(server, tmp_path, script):
    (path := tmp_path / "saved.sql").write_bytes(script.encode())
    for done in shell(server.url, *BARE, "-f", path), shell(server.url, *BARE, input=script):
        assert (done.returncode, done.stdout, done.stderr) == (0, "é;\n2\n", "")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_a_script_that_is_not_utf8_does_not_start(server, tmp_path, encoding):
    (path := tmp_path / "other.sql").write_text("SELECT 1; SELECT 'é'", encoding)
    redirected = ["sh", "-c", 'exec "$@" <"$0"', path]
    for done in shell(server.url, "-f", path), shell(server.url, launcher=redirected):
        assert (done.returncode, done.stdout) == (2, "")
        assert "not UTF-8" in done.stderr


def test_an_unknown_command_stops_even_a_forced_script(server):
    done = shell(server.url, *BARE, "--force", input="!dance\nSELECT 1;\nSELECT 2;")
    assert (done.returncode, done.stdout) == (2, "")
    assert "!dance is not supported" in done.stderr


def test_an_init_file_runs_first_in_the_same_session(server, tmp_path):
    (path := tmp_path / "init.sql").write_text("SET hivevar:a=1")
    sql = "SELECT ${hivevar:a}, ${hivevar:b}"
    assert output(server.url, sql, *BARE, "-i", path, "--hivevar", "b=2") == "1,2\n"


@pytest.mark.parametrize("options, code, cause", [
    (["-f", "/missing.sql"], 2, "/missing.sql"),
    (["-i", "/missing.sql", "-e", "SELECT 1"], 1, "/missing.sql"),
    (["-w", "/missing"], 1, "/missing"),
    (["-f", "a.sql", "-e", "SELECT 1"], 1, "-e and -f"),
    (["--outputformat=xml"], 1, "table, csv2, tsv2"),
    (["--outputformat", "csv2"], 1, "needs '='"),
    (["--silent=maybe"], 1, "true or false"),
    (["--timeout=0"], 1, "a number from 1"),
    (["--hivevar", "a"], 1, "NAME=VALUE"),
    (["--slient"], 1, "Unknown option --slient"),
    (["SELECT 1"], 1, "Unexpected argument"),
    (["-e"], 1, "-e"),
])
def test_a_wrong_command_line_names_the_cause(server, options, code, cause):
    done = shell(server.url, *options)
    assert (done.returncode, done.stdout) == (code, "")
    assert cause in done.stderr


def test_beelines_cosmetic_options_are_accepted(server):
    options = ["--color=true", "--verbose", "-d", "org.apache.hive.jdbc.HiveDriver"]
    assert output(server.url, "SELECT 1", *BARE, *options) == "1\n"


def test_the_manual_has_every_property(server):
    properties = re.findall(r"--(\w+)", shell(server.url, "--help").stdout.split("Properties:")[1])
    manual = (SOURCE / "docs" / "shell.md").read_text()
    assert properties and [name for name in properties if f"`--{name}=" not in manual] == []


# Connections


@pytest.mark.parametrize("auth", ["", ";auth=noSasl"])
def test_user_and_application_reach_the_server(server, admin, auth):
    output(f"{server.url}{auth};applicationName=Tableau", "SELECT max(n) FROM numbers", "-n", "bob")
    sql = "SELECT user_name, lower(application) FROM sys.wm_query_history WHERE kind = 'QUERY'"
    assert until(lambda: admin.run(sql)) == [("bob", "tableau")]


def test_the_url_chooses_the_database(server):
    url = server.url.replace("/default", "/sys")
    assert output(url, "SELECT count(*) FROM wm_pools", *BARE) == "0\n"
    done = shell(server.url.replace("/default", "/nowhere"), "-e", "SELECT 1")
    assert done.returncode == 1 and "nowhere" in done.stderr


def test_an_ipv6_host(start_server):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    server = start_server(listen="::1")
    assert output(f"jdbc:hive2://[::1]:{server.port}", "SELECT 1", *BARE) == "1\n"


def test_a_queued_statement_says_so_while_it_waits(start_server, open_admin):
    server = start_server(unmanaged_parallelism=1)
    admin = open_admin(server)
    hog = admin.start(ENDLESS)
    await_state(admin, "wm_queries", "RUNNING")
    with start(server.url, "--outputformat=csv2", "-e", "SELECT min(n) n FROM numbers") as process:
        assert any("queued" in line.lower() for line in process.stderr)
        hog.cancel()
        assert process.stdout.read() == "n\n0\n"
    assert process.returncode == 0


def test_ctrl_c_cancels_on_the_server_and_runs_no_more(server, admin):
    with start(server.url, "-e", ENDLESS, "-e", "SELECT 1") as process:
        await_state(admin, "wm_queries", "RUNNING")
        process.send_signal(signal.SIGINT)
        printed, said = process.communicate(timeout=PATIENCE)
    assert (process.returncode, printed) == (-signal.SIGINT, "")
    assert "Error: Query was cancelled" in said
    await_state(admin, "wm_query_history", "CANCELLED")


def test_ctrl_c_works_while_nobody_reads_the_rows(server, admin):
    with start(server.url, "-e", "SELECT * FROM numbers") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT


def test_a_server_that_dies_mid_statement(server, admin):
    with start(server.url, "-e", ENDLESS) as process:
        await_state(admin, "wm_queries", "RUNNING")
        server.stop(signal.SIGKILL)
        said = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1
    assert f"Error: Lost the connection to 127.0.0.1:{server.port}" in said


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_a_failed_write_stops_even_a_forced_script(server, admin, redirection):
    done = shell(server.url, "--force", input="SELECT 1; CREATE RESOURCE PLAN p",
                 launcher=["sh", "-c", f'exec "$@" {redirection}', "sh"])
    assert done.returncode == 2 and "Cannot write to standard output" in done.stderr
    assert admin.run("SELECT * FROM sys.wm_resourceplans") == []


def test_a_reader_that_leaves_is_a_failure(server, admin):
    with start(server.url, "-e", "SELECT * FROM numbers") as process:
        process.stdout.close()
        assert "Broken pipe" in process.stderr.read()
    assert process.returncode == 1
