ALTER TABLE pools ADD COLUMN max_read_rate BIGINT; -- bytes a second
ALTER TABLE pools ADD COLUMN max_write_rate BIGINT;

ALTER TABLE query_history ADD COLUMN io_read_bytes BIGINT;
ALTER TABLE query_history ADD COLUMN io_written_bytes BIGINT;
