"""Looking at tables' files, and editing their metadata as another engine would."""

import json
import os
from pathlib import Path

FUTURE = "'2999-01-01 00:00:00'"
EXPIRE = f"EXECUTE expire_snapshots({FUTURE})"
REMOVE_ORPHANS = f"EXECUTE remove_orphan_files({FUTURE})"
HANDED_OVER = "TBLPROPERTIES ('penstock.handed-over'='true')"
PURGED = "TBLPROPERTIES ('external.table.purge'='true')"


def files_in(folder):
    return {Path(parent, name) for parent, _, names in os.walk(folder) for name in names}


def pointer(client, table):
    return next(Path(value) for _, key, value in client.run(f"DESCRIBE FORMATTED {table}")
                if key == "metadata_location")


def folder_of(client, table):
    return pointer(client, table).parents[1]


def document(client, table):
    return json.loads(pointer(client, table).read_text())


def values(client, table):
    return sorted(value for value, *_ in client.run(f"SELECT * FROM {table}"))


def rewrite(client, table, edit):
    """Drops an EXTERNAL table, and registers what `edit` makes of its metadata."""
    path, metadata = pointer(client, table), document(client, table)
    client.run(f"DROP TABLE {table}")
    edit(metadata)
    path.write_text(json.dumps(metadata))
    client.run(f"CREATE TABLE {table} LOCATION '{path}'")
