"""Iceberg tables with fields that only another engine can declare."""

import json


def register(admin, data_dir, name, *fields):
    """An empty table as another engine would make it, with fields that DDL cannot declare."""
    folder = data_dir / name
    (folder / "metadata").mkdir(parents=True)
    (folder / "metadata" / "v1.metadata.json").write_text(json.dumps({
        "format-version": 2, "table-uuid": "00000000-0000-4000-8000-000000000001",
        "location": str(folder), "last-sequence-number": 0, "last-updated-ms": 1,
        "last-column-id": 20, "current-schema-id": 0, "default-spec-id": 0,
        "schemas": [{"type": "struct", "schema-id": 0, "fields": fields}],
        "partition-specs": [{"spec-id": 0, "fields": []}], "last-partition-id": 999,
        "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}]}))
    admin.run(f"CREATE EXTERNAL TABLE {name} STORED BY ICEBERG LOCATION '{folder}' "
              "TBLPROPERTIES ('penstock.handed-over'='true')")


def field(number, name, kind, required=False):
    return {"id": number, "name": name, "type": kind, "required": required}
