#include "server/core/tuning_names.h"

#include "server/core/tuning.h"

#define USE_MEM_LIMIT "MEM_LIMIT limits a query's memory."
#define USE_TRIGGER "An administrator can add a trigger to the resource plan."
#define USE_STATEMENT_SIZE "The server has the setting max_statement_size."
#define USE_PROPERTY "Set a property of the table."
#define ONLY_AT_LOGIN "A session's user is chosen as it opens."
#define USE_GRANTS "The server's settings and GRANT decide who may do what."
#define FOLLOWS_MARKS "A Parquet file is read by the marks that its writer left."
#define OWN_CATALOG "Penstock has a catalog of its own."
#define NO_JAVA "Penstock runs no Java classes."
#define ON TUNING_ON
#define OFF TUNING_OFF
#define NO_LIMIT "0|-1"
#define NO_TIME_LIMIT "0|0s|0ms|-1"

const FixedSetting tuning_fixed[] = {
    /* Limits. */
    {"mem_limit_coordinators", NO_LIMIT, USE_MEM_LIMIT},
    {"mem_limit_executors", NO_LIMIT, USE_MEM_LIMIT},
    {"buffer_pool_limit", NO_LIMIT, USE_MEM_LIMIT},
    {"disable_unsafe_spills", OFF, USE_TRIGGER},
    {"join_rows_produced_limit", NO_LIMIT, USE_TRIGGER},
    {"thread_reservation_limit", NO_LIMIT, USE_TRIGGER},
    {"thread_reservation_aggregate_limit", NO_LIMIT, USE_TRIGGER},
    {"mapreduce.job.max.map", "-1", USE_TRIGGER},
    {"mapreduce.job.local-fs.*limit.bytes", "-1", USE_TRIGGER},
    {"mapreduce.task.local-fs.*limit.bytes", "-1", USE_TRIGGER},
    {"hive.spark.*.max.tasks", "-1", USE_TRIGGER},
    {"hive.server2.idle.*.timeout", NO_TIME_LIMIT, "The server has settings for idle sessions."},
    {"hive.server2.limit.*", NO_LIMIT, "The server has settings for the number of sessions."},
    {"hive.query.max.length", "", USE_STATEMENT_SIZE},
    {"hive.server2.builtin.udf.*list", "", NULL},
    {"hive.conf.restricted.list", "", NULL},
    {"hive.conf.locked.list", "", NULL},
    {"hive.conf.hidden.list", "", NULL},
    {"hive.iceberg.allow.datafiles.in.table.location.only", OFF, NULL},
    {"hive.file.max.footer", "", "A table's skip.footer.line.count has a limit of its own."},
    {"default_order_by_limit", NO_LIMIT, NULL},
    {"abort_on_default_limit_exceeded", OFF, NULL},
    {"hive.limit.query.max.table.partition", "-1", NULL},
    {"*metastore.limit.partition.request", "-1", NULL},

    /* Which statements fail. */
    {"hive.mapred.mode", "nonstrict", NULL},
    {"hive.strict.checks.bucketing", ON "|" OFF, NULL},
    {"hive.strict.checks.type.safety", ON "|" OFF, NULL},
    {"hive.strict.checks.*", OFF, NULL},
    {"hive.ctas.external.tables", ON, NULL},
    {"hive.partition.pruning", "nonstrict", NULL},
    {"hive.test.rollbacktxn", OFF, NULL},
    {"hive.test.fail.*", OFF, NULL},
    {"hive.error.on.empty.partition", OFF, NULL},
    {"hive.insert.into.external.tables", ON, NULL},
    {"*metastore.partition.name.whitelist.pattern", "", NULL},
    {"strict_mode", OFF, NULL},

    /* What a query means. From level 0.13, Hive divides integers as decimals. It has no 0.14. */
    {"hive.compat", "0.12|0.14", NULL},
    {"decimal_v2", "", "It is true with SET " DIALECT_SETTING "=impala."},
    {UTF8_SETTING, ON, NULL},
    {"allow_unsafe_casts", OFF, NULL},
    {"values_stmt_avoid_lossy_char_padding", OFF, NULL},
    {"fallback_db_for_functions", "", NULL},
    {"hive.*by.position.alias", ON, NULL},
    {"hive.outerjoin.supports.filters", ON, NULL},
    {"hive.typecheck.on.insert", ON, NULL},
    {"hive.datetime.formatter.resolver.style", "smart", NULL},
    {"now_string", "", NULL},
    {"hive.test.currenttimestamp", "", NULL},
    {"hive.test.mode", OFF, NULL},
    {"planner_testcase_mode", OFF, NULL},
    {"debug_action", "", NULL},
    {"spark.sql.ansi.*", OFF, NULL},
    {"spark.sql.casesensitive", OFF, NULL},
    {"spark.sql.legacy.*", "", NULL},
    {"spark.sql.sources.partitionoverwritemode", "dynamic", NULL},

    /* How a result looks. */
    {"hive.resultset.use.unique.column.names", OFF, NULL},
    {"hive.autogen.columnalias.prefix.label", "_c", NULL},
    {"hive.autogen.columnalias.prefix.includefuncname", OFF, NULL},
    {"hive.ddl.output.format", "text", NULL},
    {"hive.display.partition.cols.separately", ON, NULL},
    {"hive.decode.partition.name", OFF, NULL},
    {"hive.fetch.output.serde", "org.apache.hadoop.hive.serde2.delimitedjsonserde", NULL},
    {EXPANSION_SETTING, ON, NULL},
    {"stringify_map_keys", OFF, NULL},
    {"show_column_minmax_stats", OFF, NULL},

    /* How files are read and written. */
    {"hive.mapred.supports.subdirectories", ON, NULL},
    {"mapred*.input.dir.recursive", ON, NULL},
    {"mapred*.input.pathfilter.class", "", NULL},
    {"mapred*.failures.*percent", "0", NULL},
    {"mapred*.skip.max*", "0", NULL},
    {"mapred.skip.*.max.skip.*", "0", NULL},
    {"mapred*.linerecordreader.*maxlength", "", NULL},
    {"hive.io.exception.handlers", "", NULL},
    {"textinputformat.record.delimiter", "", USE_PROPERTY},
    {"hive.lazysimple.extended_boolean_literal", OFF, USE_PROPERTY},
    {"hive.exec.default.partition.name", "__hive_default_partition__", NULL},
    {"json_binary_format", "none", NULL},
    {"parquet_fallback_schema_resolution", "name|1", NULL},
    {"parquet.column.index.access", OFF, NULL},
    {"parquet_array_resolution", "three_level|two_level_then_three_level", NULL},
    {"hive.parquet.infer.binary.as", "binary", NULL},
    {"convert_legacy_hive_parquet_utc_timestamps", ON, FOLLOWS_MARKS},
    {"use_legacy_hive_timestamp_conversion", OFF, NULL},
    {"hive.parquet.timestamp.skip.conversion", ON, NULL},
    {"hive.parquet.timestamp.legacy.conversion.enabled", ON, FOLLOWS_MARKS},
    {"hive.parquet.date.proleptic.gregorian.default", OFF, FOLLOWS_MARKS},
    {"orc.proleptic.gregorian.default", OFF, FOLLOWS_MARKS},
    {"hive.parquet.timestamp.time.unit", "micros|nanos", NULL},
    {"parquet_timestamp_type", "int64_micros|int64_nanos|int96_nanos", NULL},
    {"parquet.mr.int96.*", "", FOLLOWS_MARKS},
    {"parquet.*filter.*predicate*", "", NULL},
    {"parquet.read.filter", "", NULL},
    {"parquet.encryption.*", "", NULL},
    {"parquet.crypto.*", "", NULL},

    /* What a new table is, and where. */
    {"hive.default.serde", "org.apache.hadoop.hive.serde2.lazy.lazysimpleserde", NULL},
    {"hive.default.storage.handler.class", "", "Write STORED BY ICEBERG."},
    {"hive.external.table.purge.default", OFF, USE_PROPERTY},
    {"hive.table.parameters.default", "", USE_PROPERTY},
    {"hive.ddl.createtablelike.properties.whitelist", "", USE_PROPERTY},
    {"hive.metastore.uris", "", OWN_CATALOG},
    {"*metastore.catalog.default", "hive", OWN_CATALOG},

    /* Who runs a statement, and what runs with it. */
    {ENGINE_SETTING, "tez|mr|spark|duckdb|trino", "The engines are duckdb and trino."},
    {"hive.server2.proxy.user", "", ONLY_AT_LOGIN},
    {"impala.doas.user", "", ONLY_AT_LOGIN},
    {"hive.security.authorization.enabled", OFF, USE_GRANTS},
    {"hive.security.*", "", USE_GRANTS},
    {"hive.users.in.admin.role", "", USE_GRANTS},
    {"hive.*.hooks", "", NO_JAVA},
    {"hive.*.hook", "", NO_JAVA},
    {"hive.metastore.pre.event.listeners", "", NO_JAVA},
    {0},
};

const FixedSetting tuning_fixed_in_impala[] = {
    {"decimal_v2", ON, NULL},
    {UTF8_SETTING, OFF "|" ON, NULL},
    {EXPANSION_SETTING, ON "|" OFF, NULL},
    {0},
};

/* clang-format off */
const char *const tuning_secrets[] = {
    "*.*password", "*.*secret", "*.*secret*key", "*.*access*key", "*.*accesskeyid", "*.*.token",
    "*.*credential", "fs.azure.account.key.*", "*.*encryption*.key", "*.*encryption*.keys",
    "*.*encryption.key.list",
    NULL,
};

const char *const tuning_idle_hooks[] = {
    "org.apache.hadoop.hive.ql.hooks.*printer", "org.apache.hadoop.hive.ql.hooks.print*",
    "org.apache.hadoop.hive.ql.hooks.atshook", "org.apache.hadoop.hive.ql.hooks.lineagelogger",
    "org.apache.hadoop.hive.ql.hooks.hiveprotologginghook",
    "org.apache.hadoop.hive.ql.hooks.verify*", "org.apache.hadoop.hive.ql.hooks.*checkerhook",
    "org.apache.hadoop.hive.ql.hooks.*counter*hook", "org.apache.hadoop.hive.ql.hooks.*test*",
    "org.apache.hadoop.hive.ql.hooks.updateinputaccesstimehook*",
    /* It guards only the tables of Hive's own test runs. */
    "org.apache.hadoop.hive.ql.hooks.enforcereadonlytables",
    NULL,
};

const char *const tuning_idle_numbers[] = {
    "mapred.reduce.tasks", "mapred.map.tasks", "mapreduce.job.reduces", "mapreduce.job.maps",
    "hive.exec.reducers.max", "hive.exec.parallel.thread.number", "batch_size",
    "disable_codegen_rows_threshold", "exec_single_node_rows_threshold", "fetch_rows_timeout_ms",
    "lock_max_wait_time_s", "long_polling_time_ms", "max_cnf_exprs", "max_errors", "max_fs_writers",
    "max_num_runtime_filters", "max_statement_length_bytes", "mt_dop", "num_nodes",
    "num_scanner_threads", "runtime_filter_wait_time_ms", "statement_expression_limit",
    NULL,
};

const char *const tuning_idle_flags[] = {
    "abort_java_udf_on_exception", "abort_on_error", "aggregated_profile",
    "allow_erasure_coded_files", "allow_unsupported_formats", "appx_count_distinct",
    "async_codegen", "clean_dbcp_ds_cache", "compute_column_minmax_stats",
    "compute_processing_cost", "delete_stats_in_truncate", "disable_cached_reads",
    "disable_codegen", "disable_codegen_cache", "disable_data_cache",
    "disable_hbase_num_rows_estimate", "disable_hdfs_num_rows_estimate",
    "disable_optimized_iceberg_v2_read", "disable_optimized_json_count_star",
    "disable_outermost_topn", "disable_row_runtime_filtering", "disable_streaming_preaggregations",
    "enable_async_ddl_execution", "enable_async_load_data_execution", "enable_cnf_rewrites",
    "enable_distinct_semi_join_optimization", "enable_explain_calcite", "enable_expr_rewrites",
    "enable_outer_join_to_inner_transformation", "enable_replan",
    "enable_trivial_query_for_admission", "enable_tuple_analysis_in_aggregate",
    "enable_tuple_cache", "enable_tuple_cache_verification", "estimate_duplicate_in_preagg",
    "hide_analyzed_query", "iceberg_disable_count_star_optimization",
    "iceberg_predicate_pushdown_subsetting", "optimize_partition_key_scans",
    "optimize_simple_limit", "refresh_updated_hms_partitions", "retry_failed_queries",
    "s3_skip_insert_staging", "schedule_random_replica", "shuffle_distinct_exprs",
    "spool_all_results_for_retries", "spool_query_results", "store_hbo_stats", "sync_ddl",
    "test_replan", "use_calcite_planner", "use_dop_for_costing", "use_hbo_stats",
    "use_null_slots_cache",
    NULL,
};

const char *const tuning_idle[] = {
    /* Vendors add names of their own, and old scripts have those that Hive has dropped. */
    "hive.*", "metastore.*", "tez.*", "mapreduce.*", "mapred.*", "yarn.*", "parquet.*", "orc.*",
    "dfs.*", "fs.*", "io.*",

    "agg_mem_correlation_factor", "analytic_rank_pushdown_threshold", "broadcast_bytes_limit",
    "broadcast_cost_scale_factor", "broadcast_to_partition_factor", "client_identifier",
    "codegen_cache_mode", "codegen_opt_level", "compression_codec", "compute_stats_min_sample_size",
    "convert_kudu_utc_timestamps", "cte_threshold", "default_hints_insert_statement",
    "default_join_distribution_mode", "default_ndv_scale", "default_spillable_buffer_size",
    "default_transactional_type", "disable_kudu_local_timestamp_bloom_filter",
    "enable_kudu_transaction", "enabled_runtime_filter_types", "explain_level", "fallback_planner",
    "hbase_cache_blocks", "hbase_caching", "hdfs_scanner_non_reserved_bytes",
    "join_selectivity_correlation_factor", "kudu_read_mode", "kudu_replica_selection",
    "kudu_snapshot_read_timestamp_micros", "kudu_table_reserve_seconds", "large_agg_mem_threshold",
    "max_fragment_instances_per_node", "max_io_buffers", "max_mem_estimate_for_admission",
    "max_num_filters_aggregated_per_host", "max_result_spooling_mem", "max_row_size",
    "max_scan_range_length", "max_sort_run_size", "max_spilled_result_spooling_mem",
    "mem_estimate_scale_for_spilling_operator", "min_spillable_buffer_size",
    "minmax_filter_fast_code_path", "minmax_filter_partition_columns",
    "minmax_filter_sorted_columns", "minmax_filter_threshold", "minmax_filtering_level",
    "num_remote_executor_candidates", "num_threads_for_table_migration", "orc_async_read",
    "orc_read_statistics", "orc_schema_resolution", "parquet_annotate_strings_utf8",
    "parquet_bloom_filter_write", "parquet_bloom_filtering", "parquet_dictionary_filtering",
    "parquet_dictionary_runtime_filter_entry_limit", "parquet_file_size",
    "parquet_late_materialization_threshold", "parquet_object_store_split_size",
    "parquet_page_row_count_limit", "parquet_read_page_index", "parquet_read_statistics",
    "parquet_write_page_index", "planner", "preagg_bytes_limit", "prefetch_mode",
    "processing_cost_min_threads", "query_cpu_count_divisor", "replica_preference",
    "report_skew_limit", "reservation_request_timeout", "resource_trace_ratio", "rm_initial_mem",
    "runtime_bloom_filter_size", "runtime_filter_cardinality_reduction_scale",
    "runtime_filter_error_rate", "runtime_filter_ids_to_skip", "runtime_filter_max_size",
    "runtime_filter_min_size", "runtime_filter_mode", "runtime_in_list_filter_entry_limit",
    "scan_node_codegen_threshold", "seq_compression_mode", "show_create_table_partition_limit",
    "skip_unneeded_updates_col_limit", "slot_count_strategy", "sort_run_bytes_limit",
    "sync_hms_events_strict_mode", "sync_hms_events_wait_time_s", "targeted_kudu_scan_range_length",
    "topn_bytes_limit", "tuple_cache_budget_bytes_per_executor", "tuple_cache_placement_policy",
    "tuple_cache_required_cost_reduction_factor", "v_cpu_cores", "write_kudu_utc_timestamps",
    NULL,
};
/* clang-format on */
