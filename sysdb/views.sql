-- SYS and information_schema. These are created at each start, so a change needs no migration.
-- A column has the declared type of the column that it shows; an expression is a string.

CREATE TEMP VIEW wm_resourceplans AS
SELECT name, status, parallelism AS query_parallelism, default_pool AS default_pool_path
FROM plans;

CREATE TEMP VIEW wm_pools AS
SELECT plan AS rp_name, path, fraction AS alloc_fraction, parallelism AS query_parallelism,
       policy AS scheduling_policy
FROM pools;

CREATE TEMP VIEW wm_mappings AS
SELECT plan AS rp_name, entity AS entity_type, name AS entity_name,
       coalesce(pool, '<unmanaged>') AS pool_path, ordering
FROM mappings;

CREATE TEMP VIEW wm_triggers AS
SELECT plan AS rp_name, name, expression AS trigger_expression,
       action || coalesce(' TO ' || destination, '') AS action_expression
FROM triggers;

CREATE TEMP VIEW wm_pools_to_triggers AS
SELECT plan AS rp_name, pool AS pool_path, trigger_name FROM trigger_pools
UNION ALL
SELECT plan, '<unmanaged queries>', name FROM triggers WHERE on_unmanaged
UNION ALL
SELECT plan, '<all queries>', name FROM triggers WHERE on_plan;

CREATE TEMP VIEW wm_pool_limits AS
SELECT plan AS rp_name, path, max_fraction, memory_bytes AS memory_limit,
       query_memory_bytes AS query_memory_limit, max_queued, queue_timeout_ms AS queue_timeout,
       user_parallelism, max_read_rate, max_write_rate
FROM pools;

CREATE TEMP VIEW wm_plan_versions AS
SELECT version, plan AS rp_name, author, activation_time, cause, ddl FROM plan_versions;

CREATE TEMP VIEW wm_schedules AS
SELECT name, cron, time_zone, plan AS rp_name, author, next_time, last_time, last_status,
       last_reason
FROM schedules;

-- A row is shown only to its _audience: the user whose runs it is of, or administrators.

CREATE TEMP VIEW wm_fingerprints AS
SELECT b.fingerprint, runs, unfinished_runs, p50_ms, p95_ms, cpu_ms, total_cpu_ms, usual_pool,
       first_time, last_time, last_query_id, normalized_text, audience AS _audience
FROM baselines AS b JOIN normalized_texts AS t ON t.fingerprint = b.fingerprint;

-- The logs, which src/store/logs.c scans by their indexes and by _row. No user sees that column.

CREATE TEMP VIEW wm_query_history AS SELECT *, rowid AS _row FROM query_history;

CREATE TEMP VIEW wm_query_pools AS SELECT *, rowid AS _row FROM query_pools;

CREATE TEMP VIEW wm_trigger_events AS SELECT *, rowid AS _row FROM trigger_events;

CREATE TEMP VIEW audit_log AS SELECT *, rowid AS _row FROM audit_events;

-- The hidden columns name both ends. A database is NULL for a path, and for a dropped table.
CREATE TEMP VIEW column_lineage AS
SELECT iif(target_db = '', '', target_db || '.') || target_table AS target_table, target_column,
       iif(source_db = '', '', source_db || '.') || source_table AS source_table, source_column,
       query_id, dependency, transformation, source_type, operation, event_time, first_time, runs,
       iif(target_dropped, 'YES', 'NO') AS is_target_dropped,
       iif(source_dropped, 'YES', 'NO') AS is_source_dropped,
       iif(is_cut, 'NO', 'YES') AS is_complete,
       iif(target_dropped, NULL, nullif(target_db, '')) AS _target_db, target_table AS _target,
       target_column AS _target_column,
       iif(source_dropped, NULL, nullif(source_db, '')) AS _source_db, source_table AS _source,
       source_column AS _source_column
FROM lineage_tracings JOIN lineage_links ON tracing = id WHERE is_temporary = 0;

-- The catalog, by Hive's names. A row is shown only to one who may see the database _db and,
-- unless that is NULL, read the table _table. Where there is a _column, a grant on that is
-- enough, or with NULL on any. No user sees these columns.

CREATE TEMP VIEW policies AS -- a row is shown only to those who administer _db
SELECT db AS db_name, table_name, name AS policy_name, kind AS policy_type, column_name,
       principal_kind AS principal_type, principal_name, expression, author, create_time,
       db AS _db, NULL AS _table
FROM access_policies;

CREATE TEMP VIEW dbs AS
SELECT id AS db_id, location AS db_location_uri, name, owner AS owner_name,
       coalesce((SELECT kind FROM grants WHERE db = databases.name AND privilege = 'OWNER'),
                iif(owner IS NULL, NULL, 'USER')) AS owner_type,
       comment AS "desc", name AS _db, NULL AS _table
FROM databases;

CREATE TEMP VIEW tbls AS
SELECT t.id AS tbl_id, create_time, d.id AS db_id, t.owner, t.id AS sd_id, t.name AS tbl_name,
       CASE WHEN format = 'VIEW' THEN 'VIRTUAL_VIEW' WHEN view_text NOT NULL THEN 'MATERIALIZED_VIEW'
            WHEN managed THEN 'MANAGED_TABLE' ELSE 'EXTERNAL_TABLE' END AS tbl_type,
       view_text AS view_original_text, db AS _db, t.name AS _table,
       iif(view_text IS NULL, NULL, '') AS _column
FROM tables AS t JOIN databases AS d ON d.name = db WHERE NOT session;

CREATE TEMP VIEW sds AS
SELECT id AS sd_id, id AS cd_id, location, db AS _db, name AS _table FROM tables
WHERE NOT session;

CREATE TEMP VIEW columns_v2 AS
SELECT id AS cd_id, c.comment, c.name AS column_name, type AS type_name, position AS integer_idx,
       db AS _db, t.name AS _table, c.name AS _column
FROM tables AS t JOIN columns AS c ON table_id = id WHERE key_position IS NULL AND NOT session;

CREATE TEMP VIEW partition_keys AS
SELECT id AS tbl_id, c.comment AS pkey_comment, c.name AS pkey_name, type AS pkey_type,
       key_position AS integer_idx, db AS _db, t.name AS _table, c.name AS _column
FROM tables AS t JOIN columns AS c ON table_id = id WHERE key_position IS NOT NULL AND NOT session;

CREATE TEMP VIEW table_params AS
SELECT t.id AS tbl_id, key AS param_key, value AS param_value, db AS _db, name AS _table
FROM tables AS t, json_each(json_patch(properties, json_object('comment', comment)))
WHERE NOT session;

CREATE TEMP VIEW "information_schema.schemata" AS
SELECT 'default' AS catalog_name, name AS schema_name, owner AS schema_owner, name AS _db,
       NULL AS _table
FROM databases;

CREATE TEMP VIEW "information_schema.tables" AS
SELECT 'default' AS table_catalog, db AS table_schema, name AS table_name,
       iif(format = 'VIEW', 'VIEW', 'BASE_TABLE') AS table_type,
       iif(format IN ('ICEBERG', 'PARQUET', 'ORC', 'TEXT', 'CSV', 'JSON') AND view_text IS NULL,
           'YES', 'NO') AS is_insertable_into,
       comment AS table_comment, db AS _db, name AS _table, NULL AS _column
FROM tables WHERE NOT session;

CREATE TEMP VIEW "information_schema.columns" AS
SELECT 'default' AS table_catalog, db AS table_schema, t.name AS table_name, c.name AS column_name,
       ordinal AS ordinal_position, rule.fallback AS column_default,
       iif(rule.is_required, 'NO', 'YES') AS is_nullable, type AS data_type,
       max_length AS character_maximum_length, precision AS numeric_precision,
       scale AS numeric_scale, c.comment AS column_comment,
       iif(key_position IS NULL, 'NO', 'YES') AS is_partition_key, db AS _db, t.name AS _table,
       c.name AS _column
FROM tables AS t JOIN columns AS c ON table_id = id
LEFT JOIN (
    SELECT tables.id AS ruled_table, json_extract(value, '$.columns[0]') AS ruled_column,
           max(json_extract(value, '$.kind') = 'NOT NULL') AS is_required,
           max(iif(json_extract(value, '$.kind') = 'DEFAULT', json_extract(value, '$.text'), NULL))
               AS fallback
    FROM tables, json_each(declaration, '$.constraints')
    WHERE json_extract(value, '$.enabled') GROUP BY 1, 2
) AS rule ON ruled_table = id AND ruled_column = c.name
WHERE NOT session;

CREATE TEMP VIEW "information_schema.views" AS
SELECT 'default' AS table_catalog, db AS table_schema, name AS table_name,
       view_text AS view_definition, db AS _db, name AS _table
FROM tables WHERE format = 'VIEW';

-- Live views. These tables stay empty and only declare columns: the server supplies the rows.

CREATE TEMP TABLE wm_queries (
    query_id          TEXT,
    user_name         TEXT,
    application       TEXT,
    pool_path         TEXT,
    state             TEXT,
    reason            TEXT,
    queue_ms          BIGINT,
    execution_ms      BIGINT,
    cpu_ms            BIGINT,
    peak_memory_bytes BIGINT,
    bytes_read        BIGINT,
    statement         TEXT,
    spilled_bytes     BIGINT,
    rows_returned     BIGINT,
    submit_time       TIMESTAMP,
    engine            TEXT,
    io_read_bytes     BIGINT,
    io_written_bytes  BIGINT,
    elapsed_ms        BIGINT,
    wait_reason       TEXT,
    analysis_ms       BIGINT,
    work_ms           BIGINT,
    io_ms             BIGINT,
    throttled_ms      BIGINT,
    capped_ms         BIGINT,
    starved_ms        BIGINT,
    process_wait_ms   BIGINT,
    table_wait_ms     BIGINT,
    client_wait_ms    BIGINT,
    commit_ms         BIGINT,
    remote_ms         BIGINT,
    other_ms          BIGINT,
    fingerprint       TEXT,
    proxy_user        TEXT
);

CREATE TEMP TABLE wm_sessions (
    session_id      BIGINT,
    user_name       TEXT,
    application     TEXT,
    client_address  TEXT,
    idle_ms         BIGINT,
    open_operations INT,
    connections     INT,
    open_time       TIMESTAMP,
    proxy_user      TEXT
);

CREATE TEMP TABLE wm_pool_status (
    rp_name               TEXT,
    pool_path             TEXT,
    running               INT,
    queued                INT,
    paused                INT,
    query_parallelism     INT,
    configured_share      DOUBLE,
    measured_share        DOUBLE,
    memory_reserved_bytes BIGINT,
    memory_used_bytes     BIGINT,
    memory_limit          BIGINT
);
