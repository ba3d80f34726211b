-- A migration makes the format of its number, from the one before it; this first one from nothing.
-- One that has been released never changes.

CREATE TABLE plans (
    name         TEXT PRIMARY KEY NOT NULL,
    status       TEXT NOT NULL CHECK (status IN ('DISABLED', 'ENABLED', 'ACTIVE')),
    parallelism  INT,
    default_pool TEXT
) WITHOUT ROWID;

CREATE TABLE pools (
    plan               TEXT NOT NULL REFERENCES plans ON DELETE CASCADE,
    path               TEXT NOT NULL,
    fraction           DOUBLE NOT NULL,
    parallelism        INT NOT NULL,
    policy             TEXT,
    automatic          INT NOT NULL, -- made with the plan, and not altered since
    max_fraction       DOUBLE,
    memory_bytes       BIGINT,
    query_memory_bytes BIGINT,
    max_queued         INT,
    queue_timeout_ms   BIGINT,
    user_parallelism   INT,
    PRIMARY KEY (plan, path)
) WITHOUT ROWID;

CREATE TABLE triggers (
    plan         TEXT NOT NULL REFERENCES plans ON DELETE CASCADE,
    name         TEXT NOT NULL,
    expression   TEXT NOT NULL, -- as typed
    condition    TEXT NOT NULL, -- postfix, in base units
    action       TEXT NOT NULL,
    destination  TEXT,
    on_unmanaged INT NOT NULL,
    on_plan      INT NOT NULL,
    PRIMARY KEY (plan, name)
) WITHOUT ROWID;

CREATE TABLE trigger_pools (
    plan         TEXT NOT NULL,
    trigger_name TEXT NOT NULL,
    pool         TEXT NOT NULL,
    PRIMARY KEY (plan, trigger_name, pool),
    FOREIGN KEY (plan, trigger_name) REFERENCES triggers ON DELETE CASCADE
) WITHOUT ROWID;

CREATE TABLE mappings (
    plan     TEXT NOT NULL REFERENCES plans ON DELETE CASCADE,
    entity   TEXT NOT NULL,
    name     TEXT NOT NULL,
    pool     TEXT, -- NULL for UNMANAGED
    ordering INT NOT NULL,
    PRIMARY KEY (plan, entity, name)
) WITHOUT ROWID;

CREATE TABLE plan_versions (
    version         BIGINT PRIMARY KEY NOT NULL,
    plan            TEXT, -- this and the DDL are NULL where management stopped
    author          TEXT,
    activation_time TIMESTAMP NOT NULL,
    cause           TEXT NOT NULL,
    schedule        TEXT, -- NULL for a change by hand
    ddl             TEXT
);

-- A plan's row is deleted whenever it is rewritten, so the server keeps this reference itself.
CREATE TABLE schedules (
    name        TEXT PRIMARY KEY NOT NULL,
    cron        TEXT NOT NULL,
    time_zone   TEXT NOT NULL,
    plan        TEXT NOT NULL,
    author      TEXT NOT NULL,
    next_time   TIMESTAMP NOT NULL,
    last_time   TIMESTAMP, -- when the last switch was due
    last_status TEXT,
    last_reason TEXT
) WITHOUT ROWID;

-- Properties are JSON objects of strings.
CREATE TABLE databases (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT UNIQUE NOT NULL,
    comment    TEXT,
    location   TEXT,
    owner      TEXT,
    properties TEXT NOT NULL DEFAULT '{}'
);

INSERT INTO databases (name) VALUES ('default'), ('sys'), ('information_schema');

-- Views are here too.
CREATE TABLE tables (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    db               TEXT NOT NULL REFERENCES databases (name),
    name             TEXT NOT NULL,
    format           TEXT NOT NULL,
    location         TEXT,
    comment          TEXT,
    owner            TEXT,
    create_time      INT NOT NULL, -- seconds since 1970
    properties       TEXT NOT NULL,
    serde_properties TEXT NOT NULL,
    view_text        TEXT,
    view_database    TEXT,
    view_fields      TEXT NOT NULL,
    view_sources     TEXT NOT NULL DEFAULT '{}',
    metadata_location TEXT, -- of an Iceberg table: a commit swaps it
    managed          INT NOT NULL DEFAULT 0,
    session          INT NOT NULL DEFAULT 0, -- that owns a temporary table
    UNIQUE (db, name, session)
);

CREATE TABLE columns (
    table_id     INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    position     INT NOT NULL,
    name         TEXT NOT NULL,
    type         TEXT NOT NULL,
    comment      TEXT,
    key_position INT, -- among the partition keys
    -- The rest repeats the above, for information_schema.
    ordinal      INT AS (position + 1),
    max_length   INT,
    precision    INT,
    scale        INT,
    PRIMARY KEY (table_id, position)
) WITHOUT ROWID;

-- Only those that a statement added, or dropped (with no location). The rest are found in folders.
CREATE TABLE partitions (
    table_id INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    name     TEXT NOT NULL,
    location TEXT,
    PRIMARY KEY (table_id, name)
) WITHOUT ROWID;

CREATE TABLE row_counts (
    table_id    INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    part        TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    row_count   BIGINT NOT NULL,
    PRIMARY KEY (table_id, part)
) WITHOUT ROWID;

CREATE TABLE column_statistics (
    table_id        INTEGER NOT NULL REFERENCES tables ON DELETE CASCADE,
    name            TEXT NOT NULL,
    distinct_values BIGINT,
    nulls           BIGINT,
    max_size        BIGINT,
    average_size    DOUBLE,
    PRIMARY KEY (table_id, name)
) WITHOUT ROWID;

-- Files that no table refers to, and that are still to be deleted. With a tag, the path is a
-- table's folder, and the strays are the files there whose names hold the tag.
CREATE TABLE strays (
    path TEXT NOT NULL,
    tag  TEXT NOT NULL,
    PRIMARY KEY (path, tag)
) WITHOUT ROWID;

CREATE TABLE roles (
    name TEXT PRIMARY KEY NOT NULL
) WITHOUT ROWID;

INSERT INTO roles VALUES ('public');

-- A TIMESTAMP is microseconds since 1970, in UTC.
CREATE TABLE role_members (
    kind       TEXT NOT NULL CHECK (kind IN ('USER', 'GROUP', 'ROLE')),
    name       TEXT NOT NULL,
    role       TEXT NOT NULL REFERENCES roles ON DELETE CASCADE,
    grantor    TEXT NOT NULL,
    grant_time TIMESTAMP NOT NULL,
    PRIMARY KEY (kind, name, role)
) WITHOUT ROWID;

CREATE TABLE grants (
    kind       TEXT NOT NULL CHECK (kind IN ('USER', 'GROUP', 'ROLE')),
    name       TEXT NOT NULL,
    db         TEXT NOT NULL REFERENCES databases (name) ON DELETE CASCADE,
    table_name TEXT NOT NULL, -- empty for the whole database
    privilege  TEXT NOT NULL,
    grantor    TEXT NOT NULL,
    grant_time TIMESTAMP NOT NULL,
    PRIMARY KEY (kind, name, db, table_name, privilege)
) WITHOUT ROWID;

CREATE TABLE query_history (
    query_id          TEXT NOT NULL,
    user_name         TEXT NOT NULL,
    application       TEXT,
    pool_path         TEXT,
    state             TEXT NOT NULL,
    reason            TEXT,
    queue_ms          BIGINT NOT NULL,
    execution_ms      BIGINT NOT NULL,
    cpu_ms            BIGINT NOT NULL,
    peak_memory_bytes BIGINT NOT NULL,
    bytes_read        BIGINT NOT NULL,
    statement         TEXT NOT NULL,
    spilled_bytes     BIGINT NOT NULL,
    rows_returned     BIGINT NOT NULL,
    submit_time       TIMESTAMP NOT NULL,
    end_time          TIMESTAMP NOT NULL,
    -- What a replay needs to know.
    session_id        BIGINT,
    user_groups       TEXT, -- a JSON array
    requested_pool    TEXT,
    moves             INT,
    analysis_us       BIGINT,
    busy_us           BIGINT,
    stall_us          BIGINT,
    peak_threads      INT,
    machine_cores     INT,
    input_files       BIGINT,
    input_directories BIGINT,
    engine            TEXT NOT NULL DEFAULT 'duckdb'
);

CREATE INDEX query_history_by_end ON query_history (end_time);

CREATE TABLE trigger_events (
    query_id           TEXT NOT NULL,
    trigger_name       TEXT NOT NULL,
    action             TEXT NOT NULL,
    counter_value      BIGINT NOT NULL,
    trigger_expression TEXT NOT NULL,
    pool_path          TEXT,
    destination_pool   TEXT,
    user_name          TEXT NOT NULL,
    event_time         TIMESTAMP NOT NULL
);

CREATE INDEX trigger_events_by_time ON trigger_events (event_time);

CREATE TABLE audit_events (
    event_time TIMESTAMP NOT NULL,
    user_name  TEXT,
    event      TEXT NOT NULL,
    object     TEXT,
    detail     TEXT
);

CREATE INDEX audit_events_by_time ON audit_events (event_time);
