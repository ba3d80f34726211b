#include "server/core/tuning_names.h"

#include "server/core/tuning.h"

#define USE_POOL "An administrator can set QUERY_MEMORY_LIMIT on the pool."
#define USE_TRIGGER "An administrator can add a trigger to the resource plan."
#define USE_STATEMENT_SIZE "The server has the setting max_statement_size."
#define USE_PROPERTY "Set a property of the table."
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
    {"mem_limit*", NO_LIMIT, USE_POOL},
    {"buffer_pool_limit", NO_LIMIT, USE_POOL},
    {"scratch_limit", "-1", USE_TRIGGER},
    {"disable_unsafe_spills", OFF, USE_TRIGGER},
    {"cpu_limit_s", NO_LIMIT, USE_TRIGGER},
    {"scan_bytes_limit", NO_LIMIT, USE_TRIGGER},
    {"*rows_produced_limit", NO_LIMIT, USE_TRIGGER},
    {"thread_reservation*_limit", NO_LIMIT, USE_TRIGGER},
    {"mapreduce.job.max.map", "-1", USE_TRIGGER},
    {"mapreduce.job.local-fs.*limit.bytes", "-1", USE_TRIGGER},
    {"mapreduce.task.local-fs.*limit.bytes", "-1", USE_TRIGGER},
    {"hive.spark.*.max.tasks", "-1", USE_TRIGGER},
    {"query_timeout_s", NO_LIMIT, "EXEC_TIME_LIMIT_S limits a query's time."},
    {"idle_session_timeout", NO_LIMIT, "The server has a setting of that name."},
    {"hive.server2.idle.*.timeout", NO_TIME_LIMIT, "The server has settings for idle sessions."},
    {"hive.server2.limit.*", NO_LIMIT, "The server has settings for the number of sessions."},
    {"hive.query.max.length", "", USE_STATEMENT_SIZE},
    {"max_statement_length_bytes", "", USE_STATEMENT_SIZE},
    {"statement_expression_limit", "", USE_STATEMENT_SIZE},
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
    {"hive.strict.checks.*", OFF, NULL},
    {"hive.ctas.external.tables", ON, NULL},
    {"hive.partition.pruning", "nonstrict", NULL},
    {"hive.test.rollbacktxn", OFF, NULL},
    {"hive.test.fail.*", OFF, NULL},
    {"hive.merge.cardinality.check", ON, NULL},
    {"hive.error.on.empty.partition", OFF, NULL},
    {"hive.exec.drop.ignorenonexistent", OFF, "Write IF EXISTS."},
    {"hive.insert.into.external.tables", ON, NULL},
    {"*metastore.partition.name.whitelist.pattern", "", NULL},
    {"abort_on_error", ON, NULL},
    {"strict_mode", OFF, NULL},

    /* What a query means. From level 0.13, Hive divides integers as decimals. It has no 0.14. */
    {"hive.compat", "0.12|0.14", NULL},
    {"decimal_v2", "", "Decimal arithmetic has one behaviour here."},
    {"utf8_mode", ON, NULL},
    {"allow_unsafe_casts", OFF, NULL},
    {"values_stmt_avoid_lossy_char_padding", OFF, NULL},
    {"fallback_db_for_functions", "", NULL},
    {"hive.default.nulls.last", ON, NULL},
    {"hive.*by.position.alias", ON, NULL},
    {"hive.outerjoin.supports.filters", ON, NULL},
    {"hive.variable.substitute", ON, NULL},
    {"hive.typecheck.on.insert", ON, NULL},
    {"hive.masking.algo", "sha256", NULL},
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
    {"expand_complex_types", ON, NULL},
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
    {"hive.server2.proxy.user", "", "Connect as that user."},
    {"impala.doas.user", "", "Connect as that user."},
    {"hive.security.authorization.enabled", OFF, USE_GRANTS},
    {"hive.security.*", "", USE_GRANTS},
    {"hive.users.in.admin.role", "", USE_GRANTS},
    {"hive.*.hooks", "", NO_JAVA},
    {"hive.*.hook", "", NO_JAVA},
    {"hive.metastore.pre.event.listeners", "", NO_JAVA},
    {0},
};

/* clang-format off */
const char *const tuning_idle_hooks[] = {
    "org.apache.hadoop.hive.ql.hooks.*printer", "org.apache.hadoop.hive.ql.hooks.print*",
    "org.apache.hadoop.hive.ql.hooks.atshook", "org.apache.hadoop.hive.ql.hooks.lineagelogger",
    "org.apache.hadoop.hive.ql.hooks.hiveprotologginghook",
    NULL,
};

const char *const tuning_limit_words[] = {
    "*max*", "*limit*", "*strict*", "*timeout*", "*quota*",
    NULL,
};

const char *const tuning_idle_numbers[] = {
    "mt_dop", "num_nodes", "num_scanner_threads", "batch_size", "max_errors", "max_fs_writers",
    "max_cnf_exprs", "max_num_runtime_filters", "exec_single_node_rows_threshold",
    "disable_codegen_rows_threshold", "fetch_rows_timeout_ms", "runtime_filter_wait_time_ms",
    "lock_max_wait_time_s", "long_polling_time_ms", "mapred.reduce.tasks", "mapred.map.tasks",
    "mapreduce.job.reduces", "mapreduce.job.maps", "hive.exec.reducers.max",
    "hive.exec.parallel.thread.number",
    NULL,
};

const char *const tuning_idle_flags[] = {
    "disable_codegen*", "disable_*_cache", "disable_cached_reads", "disable_*_num_rows_estimate",
    "disable_optimized_*", "disable_outermost_topn", "disable_row_runtime_filtering",
    "disable_streaming_preaggregations", "appx_count_distinct", "sync_ddl", "live_progress",
    "live_summary", "spool_query_results", "spool_all_results_for_retries",
    "optimize_partition_key_scans", "optimize_simple_limit", "enable_*_rewrites", "enable_async_*",
    "enable_tuple_*", "enable_distinct_semi_join_optimization", "enable_explain_calcite",
    "enable_outer_join_to_inner_transformation", "enable_replan",
    "enable_trivial_query_for_admission", "async_codegen", "retry_failed_queries",
    "schedule_random_replica", "s3_skip_insert_staging", "shuffle_distinct_exprs",
    "allow_erasure_coded_files", "allow_unsupported_formats", "refresh_updated_hms_partitions",
    "use_dop_for_costing", "compute_column_minmax_stats", "compute_processing_cost",
    "delete_stats_in_truncate", "abort_java_udf_on_exception",
    "iceberg_predicate_pushdown_subsetting", "iceberg_disable_count_star_optimization",
    "clean_dbcp_ds_cache", "use_null_slots_cache", "estimate_duplicate_in_preagg",
    "use_calcite_planner", "hide_analyzed_query", "*_hbo_stats", "aggregated_profile",
    "test_replan",
    NULL,
};

const char *const tuning_idle[] = {
    /* Hive's families whose limits bind only its own machinery. */
    "hive.acid.*", "hive.arrow.*", "hive.auto.*", "hive.binary.record.*", "hive.cbo.*",
    "hive.cli.*", "hive.cluster.*", "hive.compactor.*", "hive.direct.sql.*", "hive.driver.*",
    "hive.druid.*", "hive.emr.*", "hive.exec.*", "hive.exim.*", "hive.explain.*", "hive.groupby.*",
    "hive.hash*", "hive.index.*", "hive.io.*", "hive.join.*", "hive.kafka.*", "hive.limit.*",
    "hive.llap.*", "hive.lock*", "hive.log*", "hive.map.*", "hive.mapjoin.*", "hive.mapred.*",
    "hive.max.open.txns", "hive.merge.*", "hive.metastore.*", "hive.mr3.*", "hive.msck.*",
    "hive.optimize.*", "hive.orc.*", "hive.otel.*", "hive.query*", "hive.repl.*", "hive.s3.*",
    "hive.scheduled.*", "hive.script.*", "hive.server.*", "hive.server2.*", "hive.skewjoin.*",
    "hive.spark.*", "hive.stats.*", "hive.strict.managed.tables", "hive.tez.*", "hive.thrift.*",
    "hive.txn.*", "hive.vectorized.*", "hive.zookeeper.*",

    "tez.*", "mapreduce.*", "mapred.*", "yarn.*", "parquet*", "orc.*",

    "runtime_*", "minmax_filter*", "*_buffer_size", "topn_bytes_limit", "broadcast_*",
    "preagg_bytes_limit", "sort_run_bytes_limit", "analytic_rank_pushdown_threshold",
    "large_agg_mem_threshold", "cte_threshold", "scan_node_codegen_threshold",
    "*_correlation_factor", "codegen_*", "tuple_cache_*", "kudu_*", "*_kudu_*", "hbase_*", "orc_*",
    "sync_hms_events_*", "*_result_spooling_mem", "planner", "fallback_planner",
    "client_identifier", "compression_codec", "compute_stats_min_sample_size",
    "default_hints_insert_statement", "default_join_distribution_mode", "default_ndv_scale",
    "default_transactional_type", "enabled_runtime_filter_types", "explain_level",
    "hdfs_scanner_non_reserved_bytes", "max_fragment_instances_per_node", "max_io_buffers",
    "max_mem_estimate_for_admission", "max_num_filters_aggregated_per_host", "max_row_size",
    "max_scan_range_length", "max_sort_run_size", "mem_estimate_scale_for_spilling_operator",
    "num_remote_executor_candidates", "num_threads_for_table_migration", "prefetch_mode",
    "processing_cost_min_threads", "query_cpu_count_divisor", "replica_preference",
    "report_skew_limit", "reservation_request_timeout", "resource_trace_ratio", "rm_initial_mem",
    "seq_compression_mode", "show_create_table_partition_limit", "skip_unneeded_updates_col_limit",
    "slot_count_strategy", "v_cpu_cores",
    NULL,
};
/* clang-format on */
