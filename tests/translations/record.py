"""Prints how a build translates each statement, for diff. See tests/golden/README.md."""

import re
import sys
import tempfile
from pathlib import Path

from harness import cases, sample
from harness.client import Client, ServerError
from harness.server import Server

STATEMENTS = Path(__file__).with_name("statements.sql")
EXPLAINED = re.compile(r"\s*(\(|(select|with|from|values|insert|update|delete|merge|optimize)\b)",
                       re.IGNORECASE)
CHANCE = re.compile(r"p[0-9a-f]{16}_|(?<=Snapshot: )\d+|[0-9a-f]{8}-[-0-9a-f]{27}")
CLOCK = re.compile(r"current_(timestamp|date)|\bnow\s*\(|unix_timestamp\(\)|utc_timestamp", re.I)


def read(path: Path) -> list[str]:
    text = re.sub(r"(?m)^--.*\n", "", path.read_text())
    return [sql.strip() for sql in re.split(r";\s*(?:\n|$)", text) if sql.strip()]


def renumber(line: str) -> str:
    """Made-up names are numbered by their first appearance."""
    seen: dict[str, int] = {}
    return re.sub(r'#\d+"', lambda name: f'#{seen.setdefault(name[0], len(seen))}"', line)


def explain(client: Client, sql: str) -> list[str]:
    """Any other statement is run, as later ones may need what it makes."""
    try:
        if not EXPLAINED.match(sql):
            client.run(sql)
            return []
        lines = [str(line) for (line,) in client.run("EXPLAIN " + sql)]
    except ServerError as error:
        lines = [f"ERROR {error}"]
    if CLOCK.search(sql):
        lines = [re.sub(r"'\d{4}-[-\d :.]+'", "'now'", line) for line in lines]
    return [renumber(CHANCE.sub("?", line)) for line in lines]


def main() -> None:
    scripts = {path.stem: [sql for case in cases.read(path) for sql in case.statements()]
               for path in cases.FILES}
    scripts |= {path.stem: read(path) for path in [STATEMENTS, *map(Path, sys.argv[1:])]}
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "data"
        sample.write(data)
        with Server(Path(folder) / "server", data_dirs=data) as server:
            for name, statements in scripts.items():
                client = server.connect()
                client.script(f"CREATE DATABASE `{name}`; USE `{name}`")
                sample.create(client, data)
                for sql in statements:
                    print(f"-- {name}: {sql}")
                    for line in explain(client, sql):
                        print(line.replace(folder, ""))


if __name__ == "__main__":
    main()
