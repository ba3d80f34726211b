-- A JSON object: the format that an Iceberg table stands in for, buckets, skew and constraints.
ALTER TABLE tables ADD COLUMN declaration TEXT NOT NULL DEFAULT '{}';

-- Writes to folders of plain files that are not yet settled: their files, and whether they landed.
CREATE TABLE deliveries (
    tag        TEXT PRIMARY KEY NOT NULL,
    has_landed INTEGER NOT NULL,
    plan       TEXT NOT NULL
) WITHOUT ROWID;
