-- Look-ups in the logs. Sorting millions of keys takes a temporary file, and not their size in memory.
PRAGMA temp_store = FILE;
CREATE INDEX query_history_by_id ON query_history (query_id);
CREATE INDEX query_history_by_submit ON query_history (submit_time);
CREATE INDEX trigger_events_by_query ON trigger_events (query_id);
PRAGMA temp_store = MEMORY;

ALTER TABLE pools ADD COLUMN max_read_rate BIGINT; -- bytes a second
ALTER TABLE pools ADD COLUMN max_write_rate BIGINT;

ALTER TABLE query_history ADD COLUMN io_read_bytes BIGINT;
ALTER TABLE query_history ADD COLUMN io_written_bytes BIGINT;

ALTER TABLE query_history ADD COLUMN kind TEXT NOT NULL DEFAULT 'QUERY';
ALTER TABLE query_history ADD COLUMN slots INT;
ALTER TABLE query_history ADD COLUMN preparation_cpu_us BIGINT;
ALTER TABLE query_history ADD COLUMN engine_cpu_us BIGINT;
