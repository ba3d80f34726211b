"""Lineage as OpenLineage events, sent to a receiver of the test's own."""

import json
import queue
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import urlopen

import pytest

from accounts import certificate
from harness.server import PATIENCE, until

TABLES = "CREATE TABLE a (x INT, k INT); CREATE TABLE t (p BIGINT)"
HERE = "hive://warehouse:10000"


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.put((self.path, self.headers["Authorization"], event))
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 201)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiver(tls, statuses=()):
    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tls["tls_certificate"], tls["tls_key"])
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.requests, server.statuses = queue.Queue(), list(statuses)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def count(server, name):
    with urlopen(f"http://127.0.0.1:{server.http_port}/metrics") as page:
        figures = dict(line.split()[:2] for line in page.read().decode().splitlines())
    return int(figures[f"penstock_openlineage_{name}"])


def field(name, kind, subtype):
    return {"namespace": HERE, "name": "default.a", "field": name,
            "transformations": [{"type": kind, "subtype": subtype}]}


def test_events_go_in_order_to_a_trusted_receiver(serve, tmp_path, data_dir):
    token, trusted = tmp_path / "token", tmp_path / "trusted.pem"
    token.write_text("sesame\n")
    trusted.write_bytes(certificate(tmp_path)["tls_certificate"].read_bytes())
    tls = certificate(tmp_path)
    with receiver(tls, [503, 201, 400]) as catalog:
        server, admin = serve(openlineage_url=f"https://127.0.0.1:{catalog.server_port}",
                              openlineage_token_file=token, openlineage_ca_file=trusted,
                              openlineage_namespace=HERE)
        admin.script(TABLES)
        insert = admin.start("INSERT INTO t SELECT sum(x) FROM a WHERE k = 8675309")
        insert.wait()
        admin.script("CREATE TEMPORARY TABLE s AS SELECT x FROM a; CREATE VIEW v AS SELECT 1 AS n; "
                     f"INSERT OVERWRITE DIRECTORY '{data_dir}/told' SELECT x FROM s")
        until(lambda: count(server, "failed_requests_total"))
        assert catalog.requests.empty() and count(server, "queued_events") == 3
        trusted.write_bytes(tls["tls_certificate"].read_bytes())
        server.reload()
        first, again, view, directory = [catalog.requests.get(timeout=PATIENCE) for _ in range(4)]
        until(lambda: count(server, "sent_events_total") == 2)
    assert count(server, "dropped_events_total") == 1
    assert first == again and first[:2] == ("/api/v1/lineage", "Bearer sesame")
    event = first[2]
    assert "8675309" not in json.dumps(event)
    assert (event["eventType"], event["job"]["name"]) == ("COMPLETE", "insert.default.t")
    assert event["run"]["facets"]["externalQuery"]["externalQueryId"] == insert.id
    assert event["inputs"] == [{"namespace": HERE, "name": "default.a"}]
    facets = event["outputs"][0]["facets"]
    assert facets["schema"]["fields"] == [{"name": "p", "type": "bigint"}]
    assert facets["columnLineage"]["fields"] == {
        "p": {"inputFields": [field("x", "DIRECT", "AGGREGATION")]}}
    assert facets["columnLineage"]["dataset"] == [field("k", "INDIRECT", "FILTER")]
    assert view[2]["job"]["name"] == "create_view.default.v"
    output = directory[2]["outputs"][0]
    assert (output["namespace"], output["name"]) == ("file", f"{data_dir}/told")
    assert directory[2]["inputs"] == event["inputs"]


def test_a_silent_receiver_holds_up_nothing(serve):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server, admin = serve(openlineage_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        admin.script("CREATE VIEW v AS SELECT 1 AS n; CREATE VIEW w AS SELECT n FROM v")
        assert (count(server, "queued_events"), count(server, "failed_requests_total")) == (2, 0)
        assert server.stop() == 0
    assert "2 OpenLineage events were not sent" in server.log()


def test_rules_and_scrub_keep_a_path_from_the_receiver(serve, tmp_path, data_dir):
    rules, trusted = tmp_path / "rules.json", tmp_path / "trusted.pem"
    rules.write_text('{"version": 1, "rules": [{"search": "card[0-9]+", "replace": "CARD"}]}')
    tls = certificate(tmp_path)
    trusted.write_bytes(tls["tls_certificate"].read_bytes())
    with receiver(tls, [503] * 100) as catalog:
        _, admin = serve(openlineage_url=f"https://127.0.0.1:{catalog.server_port}",
                         openlineage_ca_file=trusted, redaction_rules=rules)
        admin.script(f"""CREATE TABLE a (x INT); INSERT INTO a VALUES (1);
            INSERT OVERWRITE DIRECTORY '{data_dir}/annsmith' SELECT x FROM a;
            INSERT OVERWRITE DIRECTORY '{data_dir}/card4111' SELECT x FROM a;
            LOAD DATA LOCAL INPATH '{data_dir}/card4111' INTO TABLE a""")
        assert ("SCRUBBED", "OpenLineage events", None, 1) in admin.run("SCRUB 'annsmith'")
        del catalog.statuses[1:]
        sent = ""
        while '"load.default.a"' not in sent:
            sent += json.dumps(catalog.requests.get(timeout=PATIENCE))
        kept = str(admin.run("SELECT * FROM sys.column_lineage"))
        for text in [sent, kept]:
            assert "/CARD" in text and "card4111" not in text and "annsmith" not in text


def test_settings_that_would_expose_the_token_are_refused(start_server, tmp_path):
    (tmp_path / "token").write_text("two\nlines")
    for url, complaint in [("http://127.0.0.1:1", "must start with https://"),
                           ("https://ann:secret@127.0.0.1:1", "may hold no login"),
                           ("https://127.0.0.1:1", "must hold one token")]:
        with pytest.raises(RuntimeError, match=complaint):
            start_server(openlineage_url=url, openlineage_token_file=tmp_path / "token")
