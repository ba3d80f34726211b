"""Statements of each kind in src/sql/statement.h. {t} stands for each of the twins' tables in turn.

A kind that can name a table must try those that have policies, and the partition day=2, which
only one twin has.
"""

PAST = "'2000-01-01 00:00:00'"
FUTURE = "'2999-01-01 00:00:00'"
PARTITION = "ALTER TABLE {t} PARTITION (day=2)"
NO_ID = "'00000000-0000-0000-0000-000000000000'"
# With a restricted table, as the bytes that are read of any other differ from run to run.
READ_BACK = "SELECT * FROM {} UNION ALL SELECT * FROM lines WHERE false"

# These change nothing, so the control runs them too.
QUESTIONS = {
    "QUERY": [
        "SELECT * FROM {t}", "SELECT count(*), max(id), min(secret) FROM {t} WHERE day = 2",
        "SELECT * FROM coded WHERE secret = 'open1'", "SELECT count(*) FROM hashed",
        "SELECT * FROM seen", "SELECT * FROM kept",
        f"SELECT * FROM managed FOR SYSTEM_TIME AS OF {FUTURE}",
        "SELECT INPUT__FILE__NAME FROM files", "SELECT id FROM {t} TABLESAMPLE (100 ROWS)",
        "SELECT id FROM managed WHERE 'a' RLIKE concat('(', secret) AND id = 1"],
    "SHOW_PROFILE": ["SELECT count(*) FROM files", "SHOW PROFILE"],
    "EXPLAIN": [
        "EXPLAIN SELECT * FROM {t} WHERE day = 2", "EXPLAIN FORMATTED SELECT * FROM seen",
        "EXPLAIN DEPENDENCY SELECT * FROM files", "EXPLAIN EXTENDED DELETE FROM managed",
        f"EXPLAIN SELECT * FROM managed FOR SYSTEM_TIME AS OF {FUTURE}"],
    "PROFILE_QUERY": ["EXPLAIN ANALYZE SELECT count(*) FROM {t}"],
    "PROFILE_WRITE": ["EXPLAIN ANALYZE DELETE FROM managed WHERE id > 7"],
    "DESCRIBE": [
        "DESCRIBE {t}", "DESCRIBE FORMATTED {t}", "DESCRIBE EXTENDED {t}",
        "DESCRIBE FORMATTED {t} PARTITION (day=2)", "DESCRIBE {t} PARTITION (day=2)",
        "DESCRIBE FORMATTED kept", "DESCRIBE FORMATTED hashed"],
    "DESCRIBE_COLUMN": ["DESCRIBE FORMATTED {t} secret"],
    "DESCRIBE_HISTORY": ["DESCRIBE HISTORY managed"],
    "SHOW_TABLE_EXTENDED": [
        "SHOW TABLE EXTENDED LIKE '{t}'", "SHOW TABLE EXTENDED LIKE '*'",
        "SHOW TABLE EXTENDED LIKE '{t}' PARTITION (day=2)", "SHOW TABLE EXTENDED LIKE 'kept'"],
    "SHOW_COLUMNS": ["SHOW COLUMNS IN {t}"],
    "SHOW_PROPERTIES": ["SHOW TBLPROPERTIES {t}", "SHOW TBLPROPERTIES files ('numRows')"],
    "SHOW_CREATE_TABLE": ["SHOW CREATE TABLE {t}"],
    "SHOW_CREATE_VIEW": ["SHOW CREATE VIEW seen"],
    "SHOW_PARTITIONS": [
        "SHOW PARTITIONS {t}", "SHOW PARTITIONS {t} PARTITION (day=2)",
        "SHOW PARTITIONS {t} WHERE day > 0 ORDER BY day", "SHOW PARTITIONS coded",
        "SHOW PARTITIONS hashed"],
    "SHOW_FILES": ["SHOW FILES IN {t}", "SHOW FILES IN kept"],
    "SHOW_TABLE_STATS": ["SHOW TABLE STATS {t}", "SHOW TABLE STATS kept"],
    "SHOW_COLUMN_STATS": ["SHOW COLUMN STATS {t}"],
}

CHANGES = {
    "WRITE": [
        "INSERT INTO mine SELECT * FROM {t}", "INSERT INTO managed VALUES (9, 'ann', 'open0', 1)",
        "INSERT INTO TABLE managed PARTITION (day=2) SELECT 10, 'ann', 'open1' WHERE false",
        "INSERT OVERWRITE TABLE {t} PARTITION (day=2) IF NOT EXISTS SELECT 1, 'ann', 'x'",
        "UPDATE managed SET id = id + 10 WHERE id > 7 AND NOT 'a' RLIKE secret",
        "UPDATE managed SET secret = 'x'", "DELETE FROM managed WHERE day = 2 OR id > 18",
        "MERGE INTO managed t USING (SELECT 101 AS n UNION ALL SELECT 18) s ON t.id = s.n "
        "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (11, 'ann', 'open2', 0)",
        "OPTIMIZE TABLE managed", "LOAD DATA LOCAL INPATH 'LAKE/files/day=2' INTO TABLE mine",
        "LOAD DATA LOCAL INPATH 'LAKE/*/day=2' INTO TABLE mine",
        "INSERT OVERWRITE DIRECTORY 'LAKE/out' SELECT * FROM lines", READ_BACK.format("mine")],
    "CREATE_TABLE": [
        "CREATE EXTERNAL TABLE alias (id INT) STORED AS PARQUET LOCATION 'LAKE/files/day=2'",
        "CREATE EXTERNAL TABLE alias LIKE PARQUET 'LAKE/files/day=2/hidden' LOCATION 'LAKE/new'",
        "CREATE EXTERNAL TABLE alias (id INT) LOCATION 'LAKE/files/day=2/hidden/below'",
        "CREATE EXTERNAL TABLE alias STORED BY ICEBERG LOCATION 'LAKE/files/day=2'"],
    "CREATE_ICEBERG": [
        "CREATE TABLE copy_{t} AS SELECT * FROM {t}", READ_BACK.format("copy_{t}"),
        "CREATE TABLE like_{t} LIKE {t}", "SHOW TBLPROPERTIES like_files ('numRows')",
        "CREATE OR REPLACE TABLE managed AS SELECT 1 AS id",
        "CREATE MATERIALIZED VIEW own AS SELECT * FROM managed"],
    "CREATE_VIEW": ["CREATE TEMPORARY VIEW brief AS SELECT * FROM files", "SELECT * FROM brief"],
    "REDEFINE_VIEW": ["ALTER VIEW seen AS SELECT * FROM managed"],
    "ALTER_VIEW": ["ALTER VIEW seen SET TBLPROPERTIES ('a'='b')"],
    "DROP_VIEW": ["DROP VIEW brief"],
    "REBUILD": ["ALTER MATERIALIZED VIEW kept REBUILD"],
    "ALTER_TABLE": [
        "ALTER TABLE {t} RENAME TO other", "ALTER TABLE {t} CHANGE secret secret VARCHAR(6)",
        "ALTER TABLE {t} ADD CONSTRAINT low CHECK (id < 100) ENABLE",
        f"ALTER TABLE managed EXECUTE rollback({FUTURE})"],
    "TRUNCATE": ["TRUNCATE TABLE {t} PARTITION (day=2)"],
    "EXPIRE": [f"ALTER TABLE managed EXECUTE expire_snapshots({FUTURE})"],
    "REMOVE_ORPHANS": [f"ALTER TABLE managed EXECUTE remove_orphan_files({PAST})"],
    "ADD_PARTITIONS": ["ALTER TABLE {t} ADD PARTITION (day=2)"],
    "DROP_PARTITIONS": ["ALTER TABLE {t} DROP PARTITION (day=2)"],
    "MOVE_PARTITION": [PARTITION + " SET LOCATION 'LAKE/new'"],
    "ALTER_PARTITION": [PARTITION + " SET FILEFORMAT PARQUET"],
    "RENAME_PARTITION": [PARTITION + " RENAME TO PARTITION (day=7)"],
    "EXCHANGE_PARTITION": ["ALTER TABLE mine EXCHANGE PARTITION (day=2) WITH TABLE managed",
                           "ALTER TABLE managed EXCHANGE PARTITION (day=0) WITH TABLE mine"],
    "COMPACT": [PARTITION + " CONCATENATE"],
    "NEEDLESS": ["ALTER TABLE {t} TOUCH PARTITION (day=2)"],
    "REPAIR": ["MSCK TABLE {t}", "MSCK REPAIR TABLE {t}"],
    "REFRESH": ["REFRESH {t}", "ANALYZE TABLE {t} PARTITION (day=2) COMPUTE STATISTICS NOSCAN"],
    "COMPUTE_STATS": ["COMPUTE STATS {t}", "ANALYZE TABLE {t} COMPUTE STATISTICS FOR COLUMNS"],
    "DROP_STATS": ["DROP STATS {t}"],
    "DROP_TABLE": ["DROP TABLE {t}"],
    "CREATE_MACRO": ["CREATE TEMPORARY MACRO trap(s STRING) 'a' RLIKE s",
                     "SELECT trap(secret) FROM files"],
    "DROP_MACRO": ["DROP TEMPORARY MACRO trap"],
    "SET": ["SET scan_bytes_limit=1", "SELECT id FROM files WHERE day = 2",
            "SET hive.exec.max.dynamic.partitions=4", "UPDATE coded SET day = day",
            "SET hive.exec.max.created.files=4", "DELETE FROM coded"],
    "RESET": ["RESET"],
    "GRANT": ["GRANT SELECT ON {t} TO USER eve"],
    "REVOKE": ["REVOKE SELECT ON {t} FROM USER eve"],
    "SHOW_GRANT": ["SHOW GRANT ON TABLE files"],
    "SHOW_GRANTS": ["SHOW GRANTS ON TABLE files"],
    "CREATE_POLICY": ["CREATE OR REPLACE ROW FILTER own ON {t} FOR USER ann USING (true)"],
    "DROP_POLICY": ["DROP ROW FILTER own ON {t}", "DROP COLUMN MASK cut ON {t}"],
    "SHOW_POLICIES": ["SHOW POLICIES", "SHOW ROW FILTERS ON {t}"],
    "DROP_DATABASE": ["DROP DATABASE default CASCADE"],
}

# These name no table.
OTHERS = {
    "EMPTY": "-- nothing", "USE": "USE default", "INVALIDATE": "INVALIDATE METADATA",
    "PLAN": "SHOW RESOURCE PLANS", "APPLY": "APPLY RESOURCE PLAN FROM 'CREATE RESOURCE PLAN p'",
    "ROLLBACK": "ROLLBACK RESOURCE PLAN", "EXPLAIN_ROUTE": "EXPLAIN ROUTE FOR USER 'ann'",
    "CREATE_SCHEDULE": "CREATE SCHEDULE s CRON '0 0 * * *' ACTIVATE p",
    "DROP_SCHEDULE": "DROP SCHEDULE s", "CREATE_DATABASE": "CREATE DATABASE d",
    "ALTER_DATABASE": "COMMENT ON DATABASE default IS 'x'",
    "DESCRIBE_DATABASE": "DESCRIBE DATABASE EXTENDED default",
    "DESCRIBE_FUNCTION": "DESCRIBE FUNCTION abs", "SHOW_CATALOGS": "SHOW CATALOGS",
    "SHOW_DATABASES": "SHOW DATABASES", "SHOW_TABLES": "SHOW TABLES", "SHOW_VIEWS": "SHOW VIEWS",
    "SHOW_FUNCTIONS": "SHOW FUNCTIONS LIKE 'abs'", "KILL_QUERY": f"KILL QUERY {NO_ID}",
    "KILL_USER": "KILL QUERIES FOR USER 'eve'", "KILL_POOL": "KILL QUERIES IN POOL p",
    "KILL_FINGERPRINT": "KILL QUERIES FOR FINGERPRINT '0123456789abcdef'",
    "KILL_SESSION": "KILL SESSION '1'", "KILL_SESSIONS": "KILL SESSIONS FOR USER 'eve'",
    "MOVE_QUERY": f"MOVE QUERY {NO_ID} TO p", "CREATE_ROLE": "CREATE ROLE r",
    "DROP_ROLE": "DROP ROLE r", "GRANT_ROLE": "GRANT r TO USER ann",
    "REVOKE_ROLE": "REVOKE r FROM USER ann", "SHOW_ROLES": "SHOW ROLES",
    "SHOW_CURRENT_ROLES": "SHOW CURRENT ROLES", "SHOW_ROLE_GRANT": "SHOW ROLE GRANT USER ann",
    "SIMULATE": "SIMULATE RESOURCE PLAN p", "ADVISE": "ADVISE RESOURCE PLAN p FOR 'bi p95 < 1s'",
    "BACKUP": "BACKUP", "SCRUB": "SCRUB 'nothing'",
}

BY_KIND = {**QUESTIONS, **CHANGES, **{kind: [sql] for kind, sql in OTHERS.items()}}

# Impala's dialect has other layouts, and summaries.
IN_IMPALA = ["SHOW PARTITIONS {t}", "SHOW PARTITIONS coded", "SHOW TABLE STATS {t}",
             "DESCRIBE FORMATTED {t}", "SHOW CREATE TABLE {t}", "EXPLAIN SELECT * FROM files"]
