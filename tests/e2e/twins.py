"""Two servers whose tables differ only in what policies hide from ann, and all that a user sees."""

import json
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.server import Server
from web import get

COLUMNS = "id INT, who STRING, secret STRING"
TABLES = ["managed", "files", "lines"]
GUARDED = [*TABLES, "coded", "hashed"]

QUERY_ID = re.compile(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
DATE = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.\d]*|\w{3} \w{3} \d\d [\d:]{8} \S+ \d{4}")
DURATION = re.compile(r"\b\d[\d,.]* ?(?:[nuµm]?s|min)\b")
# Members and columns that hold a time, or that follow from one.
TIMED = re.compile(r"_ms$|_us$|time$|^(timeline|parts|verdict|holders|baseline|wait_reason|"
                   r"peak_threads|session_id|usual_.*|baseline_.*|measured_share)$")
TIMED_SECTIONS = ("Time", "Timeline", "Limits that it waited on", "Who held the slots and cores",
                  "Baseline")


def values(rows):
    return "VALUES " + ", ".join(map(repr, rows))


def make_rows(rng, hidden):
    """Ann sees her own rows, and five letters of each secret. Any more make it a bad pattern."""
    def secret(start):
        return f"{start}(hush{'x' * rng.randrange(40)}{rng.randrange(10**6)}" if hidden else start

    shown = [(n, "ann", secret(f"open{n % 3}"), n % 2) for n in range(1, 9)]
    return shown, [(101 + n, "bob", secret(""), rng.randrange(4) if n else 2)
                   for n in range(hidden)]


class Twin:
    """Ann and eve have every privilege in the database, and only ann is restricted."""

    def __init__(self, folder, seed, hidden, **settings):
        self.folder, self.lake = folder, folder / "lake"
        self.shown, self.hidden = make_rows(random.Random(f"{seed} {hidden}"), hidden)
        for name, rows in [("shown", self.shown), ("hidden", self.hidden)]:
            self.write_files(name, rows)
        self.server = Server(folder / "server", data_dirs=self.lake, admins="admin",
                             authorization="on", impala_port=0, **settings)
        self.admin = self.server.connect()
        self.clients = {}

    def write_files(self, name, rows):
        for day in {row[3] for row in rows}:
            held = [row[:3] for row in rows if row[3] == day]
            write_parquet(self.lake / f"files/day={day}/{name}",
                          f"FROM ({values(held)}) t(id, who, secret)")
            text = self.lake / f"lines/day={day}/{name}"
            text.parent.mkdir(parents=True, exist_ok=True)
            text.write_text("".join("%d,%s,%s\n" % row for row in held))

    def fill(self):
        self.admin.script(f"""
            CREATE EXTERNAL TABLE files ({COLUMNS}) PARTITIONED BY (day INT)
                STORED AS PARQUET LOCATION '{self.lake}/files'
                TBLPROPERTIES ('numRows'='{len(self.shown + self.hidden)}');
            CREATE EXTERNAL TABLE lines ({COLUMNS}) PARTITIONED BY (day INT)
                ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{self.lake}/lines';
            CREATE TABLE managed ({COLUMNS}) PARTITIONED BY (day INT);
            INSERT INTO managed {values(self.shown)};
            {f"INSERT INTO managed {values(self.hidden)}" if self.hidden else ""};
            CREATE TABLE coded (id INT, who STRING, day INT) PARTITIONED BY (secret STRING);
            INSERT INTO coded SELECT id, who, day, secret FROM managed;
            CREATE TABLE hashed ({COLUMNS}, day INT) PARTITIONED BY SPEC (bucket(4, id))
                STORED BY ICEBERG;
            INSERT INTO hashed SELECT * FROM managed;
            CREATE TABLE mine ({COLUMNS}) PARTITIONED BY (day INT);
            CREATE TABLE admitted AS SELECT 'ann' AS name;
            CREATE VIEW seen AS SELECT * FROM managed;
            CREATE MATERIALIZED VIEW kept AS SELECT * FROM managed;
            COMPUTE STATS managed; COMPUTE STATS files;
            GRANT ALL ON DATABASE default TO USER ann, USER eve;
            GRANT ALL ON URI '{self.lake}' TO USER ann""")
        for table in GUARDED:
            rule = "who IN (SELECT name FROM admitted)" if table == "files" else "who = 'ann'"
            self.admin.script(f"""
                CREATE ROW FILTER own ON {table} FOR USER ann USING ({rule});
                CREATE COLUMN MASK cut ON {table} (secret) FOR USER ann
                    USING (substr(secret, 1, 5))""")

    def client(self, user, dialect="hive"):
        if (user, dialect) not in self.clients:
            connect = self.server.connect if dialect == "hive" else self.server.connect_as_impala
            self.clients[user, dialect] = connect(user)
        return self.clients[user, dialect]

    def steady(self, seen):
        """Without what differs between any two runs: times, ids and the server's folder."""
        if isinstance(seen, dict):
            return {key: self.steady(value) for key, value in seen.items()
                    if not TIMED.search(str(key))}
        if isinstance(seen, (list, tuple)):
            return [self.steady(each) for each in seen]
        if isinstance(seen, bytes):
            return self.steady(seen.decode())
        if not isinstance(seen, str):
            return seen
        seen = seen.replace(str(self.folder), "FOLDER")
        return DURATION.sub("TIME", DATE.sub("DATE", QUERY_ID.sub("ID", seen)))

    def result(self, operation):
        operation.wait()
        if not operation.has_result_set:
            return None
        columns, rows = operation.columns(), operation.rows()
        if len(columns) == 1 and any(str(row[0]).startswith("  Fingerprint") for row in rows):
            rows = [(line,) for line in untimed_lines(row[0] for row in rows)]
        names = [name for name, _ in columns]
        return columns, Counter(json.dumps(self.steady(dict(zip(names, row)))) for row in rows)

    def observe(self, user, sql, dialect="hive"):
        """All that the statement tells its user, by any call."""
        client = self.client(user, dialect)
        try:
            operation = client.start(sql.replace("LAKE", str(self.lake)))
        except ServerError as error:
            return {"error": self.steady([error.sqlstate, str(error)])}
        seen = {}
        try:
            seen["result"] = self.result(operation)
        except ServerError as error:
            seen["error"] = self.steady([error.sqlstate, str(error)])
        seen["modified"] = operation.call("GetOperationStatus").get(11)
        log = operation.log()
        seen["log"] = self.steady(log)
        if any(line.startswith("Query ID") for line in log):
            seen["profile"] = self.page(user, f"/status/query?id={operation.id}")
        operation.close()
        return seen

    def page(self, user, path):
        response = get(self.server, path, user)
        is_json = "json" in response.getheader("Content-Type", "")
        return response.status, self.steady(json.loads(response.text) if is_json else response.text)


def untimed_lines(lines):
    """Of a profile's text, whose first line is the verdict on its time."""
    section = TIMED_SECTIONS[0]
    for line in list(lines)[1:]:
        section = line if line[:1].strip() else section
        if line and section not in TIMED_SECTIONS:
            yield line


def on_both(twins, work):
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(work, twins))
