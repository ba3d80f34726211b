"""Holds fingerprints to queries that others wrote: check_fingerprints.py FILE.sql...

Each query, respelled and with other literals, must keep its fingerprint, and no two may share one.
Their tables need not exist, as a query has its fingerprint before it is analysed.
"""

import random
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from harness.client import Client, ServerError
from harness.server import Server

VARIANTS = 5
COMMENT = re.compile(r"--[^\n]*")
PLACES = r"\bby\s+(?:[\w.]+(?:\s+(?:asc|desc))?\s*,\s*)*\d+(?:\s*,\s*\d+)*"
SIZES = r"\b(?:decimal|char|varchar)\s*\([\d, ]+\)"
TOKEN = re.compile(rf"(?P<kept>{PLACES}|{SIZES}|`[^`]*`)|(?P<text>'[^']*'|\"[^\"]*\")"
                   r"|(?P<number>(?<![\w.])\d*\.?\d+\b)|(?P<word>\w+)|(?P<space>\s+)", re.I)


def vary(sql: str, chance: random.Random) -> str:
    def replace(token: re.Match[str]) -> str:
        return chance.choice({
            "kept": [token[0]],
            "text": ["''", "'it\\'s'", '"x"'],
            "number": ["987", " -987.5", "9e87"],
            "word": [token[0].upper(), token[0].lower()],
            "space": [" ", "\n\t", " /* 987 */ "]}[token.lastgroup or ""])
    longer = re.sub(r"(\bin\s*\()(?=\s*['\d])", r"\1 1, 2, ", sql, flags=re.I)
    return TOKEN.sub(replace, longer) + chance.choice(["", ";"])


def fingerprint(admin: Client, sql: str) -> str:
    with suppress(ServerError):
        admin.run(sql)
    return str(admin.value("SELECT fingerprint FROM sys.wm_query_history WHERE kind = 'QUERY' "
                           "ORDER BY end_time DESC LIMIT 1"))


def main() -> None:
    chance = random.Random(0)
    owners: dict[str, str] = {}
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        admin = server.connect()
        for path in sys.argv[1:]:
            sql = COMMENT.sub("", Path(path).read_text()).split(";")[0]
            own = fingerprint(admin, sql)
            if owners.setdefault(own, path) != path:
                sys.exit(f"{path} has the fingerprint of {owners[own]}")
            for variant in (vary(sql, chance) for _ in range(VARIANTS)):
                if fingerprint(admin, variant) != own:
                    sys.exit(f"{path} has another fingerprint as\n{variant}")
        counts = admin.run("SELECT runs FROM sys.wm_fingerprints "
                           "WHERE normalized_text NOT LIKE '%sys.wm_%'")
        if counts != [(1 + VARIANTS,)] * len(owners):
            sys.exit(f"The fingerprints have these runs: {counts}")
    print(f"{len(owners)} queries keep their own fingerprints in {VARIANTS} variants each")


if __name__ == "__main__":
    main()
