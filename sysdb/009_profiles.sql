-- Where a statement's time went. With queue_ms, the columns from analysis_ms to other_ms make up elapsed_ms.
ALTER TABLE query_history ADD COLUMN elapsed_ms BIGINT;
ALTER TABLE query_history ADD COLUMN wait_reason TEXT;
ALTER TABLE query_history ADD COLUMN analysis_ms BIGINT;
ALTER TABLE query_history ADD COLUMN work_ms BIGINT;
ALTER TABLE query_history ADD COLUMN io_ms BIGINT;
ALTER TABLE query_history ADD COLUMN throttled_ms BIGINT;
ALTER TABLE query_history ADD COLUMN capped_ms BIGINT;
ALTER TABLE query_history ADD COLUMN starved_ms BIGINT;
ALTER TABLE query_history ADD COLUMN process_wait_ms BIGINT;
ALTER TABLE query_history ADD COLUMN table_wait_ms BIGINT;
ALTER TABLE query_history ADD COLUMN client_wait_ms BIGINT;
ALTER TABLE query_history ADD COLUMN commit_ms BIGINT;
ALTER TABLE query_history ADD COLUMN remote_ms BIGINT;
ALTER TABLE query_history ADD COLUMN other_ms BIGINT;
ALTER TABLE query_history ADD COLUMN fingerprint TEXT;

-- Its user's baseline as it stood, and for a far slower run a JSON object: the usual value of each column that grew.
ALTER TABLE query_history ADD COLUMN baseline_runs INT;
ALTER TABLE query_history ADD COLUMN baseline_p50_ms BIGINT;
ALTER TABLE query_history ADD COLUMN baseline_p95_ms BIGINT;
ALTER TABLE query_history ADD COLUMN baseline_growth TEXT;

CREATE TABLE normalized_texts (
    fingerprint     TEXT PRIMARY KEY NOT NULL,
    normalized_text TEXT NOT NULL
);

-- A row for each user who has run a fingerprint, and one for them all.
CREATE TABLE baselines (
    fingerprint     TEXT NOT NULL,
    audience        TEXT NOT NULL, -- a folded name, or ALL
    runs            BIGINT NOT NULL,
    unfinished_runs BIGINT NOT NULL,
    p50_ms          BIGINT,
    p95_ms          BIGINT,
    cpu_ms          BIGINT,
    total_cpu_ms    BIGINT NOT NULL,
    usual_pool      TEXT,
    first_time      TIMESTAMP NOT NULL,
    last_time       TIMESTAMP NOT NULL,
    last_query_id   TEXT NOT NULL,
    latest          TEXT NOT NULL, -- the runs that src/store/runs.h keeps
    PRIMARY KEY (fingerprint, audience)
);

CREATE INDEX baselines_by_time ON baselines (last_time);

-- A row for each pool that a statement of query_history was in.
CREATE TABLE query_pools (
    query_id         TEXT NOT NULL,
    pool_path        TEXT,
    cpu_ms           BIGINT NOT NULL,
    user_name        TEXT NOT NULL,
    engine           TEXT NOT NULL,
    enter_time       TIMESTAMP NOT NULL,
    end_time         TIMESTAMP NOT NULL, -- the statement's
    elapsed_ms       BIGINT NOT NULL,
    queue_ms         BIGINT NOT NULL,
    execution_ms     BIGINT NOT NULL,
    throttled_ms     BIGINT NOT NULL,
    capped_ms        BIGINT NOT NULL,
    bytes_read       BIGINT NOT NULL,
    io_read_bytes    BIGINT NOT NULL,
    io_written_bytes BIGINT NOT NULL
);

CREATE INDEX query_pools_by_end ON query_pools (end_time);
CREATE INDEX query_pools_by_query ON query_pools (query_id);

-- What a profile has beyond its query's row of query_history, by whose end_time it is found.
CREATE TABLE query_profiles (
    position INTEGER PRIMARY KEY, -- the bytes of all before it, so that the total needs no scan
    query_id TEXT NOT NULL,
    end_time TIMESTAMP NOT NULL,
    packed   BLOB NOT NULL
);

CREATE INDEX query_profiles_by_end ON query_profiles (end_time);

-- Searches of history, which src/store/search.c describes. Rows with the usual wait or state are
-- found by time, so that an ordinary query costs these two indexes nothing.
PRAGMA temp_store = FILE;
CREATE INDEX query_history_by_duration
    ON query_history (coalesce(elapsed_ms, queue_ms + execution_ms), end_time);
CREATE INDEX query_history_by_cpu ON query_history (cpu_ms, end_time);
CREATE INDEX query_history_by_user ON query_history (lower(trim(user_name)), end_time);
CREATE INDEX query_history_by_pool ON query_history (coalesce(pool_path, ''), end_time);
CREATE INDEX query_history_by_queue ON query_history (queue_ms, end_time) WHERE queue_ms <> 0;
CREATE INDEX query_history_by_state ON query_history (state, end_time) WHERE state <> 'FINISHED';
CREATE INDEX query_history_by_fingerprint ON query_history (fingerprint, end_time)
    WHERE fingerprint IS NOT NULL;
PRAGMA temp_store = MEMORY;

-- What each pool did in each step of its charts. A step in which it did nothing has no row.
CREATE TABLE pool_samples (
    step_us      BIGINT NOT NULL,
    start_time   TIMESTAMP NOT NULL,
    pool_path    TEXT NOT NULL,
    cpu_us       BIGINT NOT NULL,
    running_ms   BIGINT NOT NULL,
    queued_ms    BIGINT NOT NULL,
    peak_running INT NOT NULL,
    peak_queued  INT NOT NULL,
    ended        BIGINT NOT NULL,
    wait_ms      BIGINT NOT NULL,
    max_wait_ms  BIGINT NOT NULL,
    durations    TEXT NOT NULL, -- a histogram
    PRIMARY KEY (step_us, start_time, pool_path)
) WITHOUT ROWID;

-- When the server ran, with a new row at each change of plan.
CREATE TABLE server_spells (
    start_time TIMESTAMP NOT NULL PRIMARY KEY,
    end_time   TIMESTAMP NOT NULL, -- after a crash, when it last stored samples
    cores      INT NOT NULL,
    pools      TEXT NOT NULL -- a JSON object: each pool's share and cap
);
