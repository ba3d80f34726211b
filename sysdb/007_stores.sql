ALTER TABLE query_history ADD COLUMN s3_bytes_read BIGINT;
ALTER TABLE query_history ADD COLUMN hdfs_bytes_read BIGINT;
ALTER TABLE query_history ADD COLUMN cache_hit_bytes BIGINT;
