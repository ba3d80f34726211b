-- Who logged in, where that was a proxy user who acted for user_name.
ALTER TABLE query_history ADD COLUMN proxy_user TEXT;
ALTER TABLE audit_events ADD COLUMN proxy_user TEXT;

-- 1 if only administrators may see the row's bytes, files and memory.
ALTER TABLE query_history ADD COLUMN _restricted INT;
ALTER TABLE query_pools ADD COLUMN _restricted INT;
ALTER TABLE trigger_events ADD COLUMN _restricted INT;

-- A grant may be on a column or a location, and may come from a user who has the grant option.
-- The key's columns come first, or the integrity_check of SQLite 3.40 finds NULLs in the others.
CREATE TABLE new_grants (
    kind         TEXT NOT NULL CHECK (kind IN ('USER', 'GROUP', 'ROLE')),
    name         TEXT NOT NULL,
    db           TEXT NOT NULL, -- empty for a location
    table_name   TEXT NOT NULL, -- empty for the whole database, or the location's real path
    privilege    TEXT NOT NULL, -- OWNER for the owner whom an administrator has named
    column_name  TEXT NOT NULL DEFAULT '',
    delegator    TEXT NOT NULL DEFAULT '', -- the grantor, if it rests on that user's grant option
    grantor      TEXT NOT NULL,
    grant_time   TIMESTAMP NOT NULL,
    grant_option INT NOT NULL DEFAULT 0,
    dormant      INT NOT NULL DEFAULT 0, -- not in force, as a group that it rests on is missing
    PRIMARY KEY (kind, name, db, table_name, column_name, privilege, delegator)
) WITHOUT ROWID;

INSERT INTO new_grants (kind, name, db, table_name, privilege, grantor, grant_time)
SELECT kind, name, db, table_name, privilege, grantor, grant_time FROM grants;
DROP TABLE grants;
ALTER TABLE new_grants RENAME TO grants;
CREATE INDEX grants_by_object ON grants (db, table_name);

ALTER TABLE role_members ADD COLUMN admin_option INT NOT NULL DEFAULT 0;

-- Of those who own a view or have passed on a grant, as last looked up.
CREATE TABLE known_groups (
    user_name   TEXT PRIMARY KEY NOT NULL,
    group_names TEXT NOT NULL, -- a JSON array
    in_doubt    INT NOT NULL DEFAULT 0 -- a later look-up has failed
) WITHOUT ROWID;

-- Until now only administrators made views. Others could make materialized ones, and got grants on
-- them in their own name: those pass on no more than their owners may.
UPDATE tables SET declaration = CASE
    WHEN format <> 'VIEW' AND EXISTS (
        SELECT 1 FROM grants WHERE db = tables.db AND table_name = tables.name AND kind = 'USER'
                                   AND grants.name = tables.owner AND grantor = tables.owner)
    THEN json_set(declaration, '$.reads', json((
        SELECT json_group_array(json_object('database', json_extract(value, '$.database'),
                                            'name', json_extract(value, '$.name'),
                                            'is_inferred', json('true')))
        FROM json_each(view_sources))))
    ELSE json_set(declaration, '$.trusted', json('true')) END
WHERE view_text IS NOT NULL;

-- Column lineage. A tracing is one write of a target, with those that repeat its links.
CREATE TABLE lineage_tracings (
    id             INTEGER PRIMARY KEY,
    target_db      TEXT NOT NULL, -- empty for a directory
    target_table   TEXT NOT NULL,
    target_dropped INT NOT NULL DEFAULT 0,
    holder         BIGINT, -- the id of the view or temporary table that keeps it from expiry
    is_temporary   INT NOT NULL,
    digest         TEXT, -- of its operation and links; NULL if no later write may repeat it
    operation      TEXT NOT NULL,
    query_id       TEXT NOT NULL,
    event_time     TIMESTAMP NOT NULL,
    first_time     TIMESTAMP NOT NULL,
    runs           BIGINT NOT NULL DEFAULT 1,
    row_count      BIGINT NOT NULL,
    is_cut         INT NOT NULL
);
CREATE INDEX lineage_by_target ON lineage_tracings (target_db, target_table, digest);
CREATE INDEX lineage_by_holder ON lineage_tracings (holder, event_time);

CREATE TABLE lineage_links (
    tracing        BIGINT NOT NULL REFERENCES lineage_tracings ON DELETE CASCADE,
    position       INT NOT NULL,
    target_column  TEXT,
    source_db      TEXT NOT NULL, -- empty for a path
    source_table   TEXT NOT NULL,
    source_column  TEXT,
    source_type    TEXT NOT NULL,
    dependency     TEXT NOT NULL,
    in_metastore   INT NOT NULL,
    source_dropped INT NOT NULL,
    transformation TEXT NOT NULL,
    PRIMARY KEY (tracing, position)
);
CREATE INDEX lineage_by_source ON lineage_links (source_db, source_table);

-- Of the links of the tracings that have no holder.
CREATE TABLE lineage_total (row_count BIGINT NOT NULL);
INSERT INTO lineage_total VALUES (0);

-- Row filters and column masks. Those of a table of the metastore outlast it.
CREATE TABLE access_policies (
    db             TEXT NOT NULL,
    table_name     TEXT NOT NULL,
    catalog        TEXT NOT NULL CHECK (catalog IN ('penstock', 'metastore')),
    kind           TEXT NOT NULL CHECK (kind IN ('ROW FILTER', 'COLUMN MASK')),
    name           TEXT NOT NULL,
    column_name    TEXT,
    principal_kind TEXT NOT NULL CHECK (principal_kind IN ('USER', 'GROUP', 'ROLE')),
    principal_name TEXT NOT NULL,
    expression     TEXT NOT NULL,
    context        TEXT NOT NULL, -- JSON, as src/table/policy.h has it
    author         TEXT NOT NULL,
    create_time    TIMESTAMP NOT NULL,
    PRIMARY KEY (db, table_name, catalog, kind, name)
);
