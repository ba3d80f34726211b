#include "server/tuning.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "server/clock.h"

#define USE_POOL "An administrator can set QUERY_MEMORY_LIMIT on the pool."
#define USE_TRIGGER "An administrator can add a trigger to the resource plan."
#define ON "true|1"
#define OFF "false|0"
#define NO_LIMIT "0|-1"

const char *const tuning_timeouts[] = {"exec_time_limit_s", "hive.query.timeout.seconds", NULL};

/* Each is taken only with a value that asks for what Penstock does anyway. */
static const struct {
    const char *pattern;
    const char *values;
    const char *hint;
} fixed[] = {
    {"mem_limit*", NO_LIMIT, USE_POOL},
    {"buffer_pool_limit", NO_LIMIT, USE_POOL},
    {"scratch_limit", "-1", USE_TRIGGER},
    {"cpu_limit_s", NO_LIMIT, USE_TRIGGER},
    {"scan_bytes_limit", NO_LIMIT, USE_TRIGGER},
    {"*rows_produced_limit", NO_LIMIT, USE_TRIGGER},
    {"query_timeout_s", NO_LIMIT, "EXEC_TIME_LIMIT_S limits a query's time."},
    {"idle_session_timeout", NO_LIMIT, "The server has a setting of that name."},
    {"thread_reservation*_limit", NO_LIMIT, USE_TRIGGER},
    {"default_order_by_limit", NO_LIMIT, NULL},
    {"hive.limit.query.max.table.partition", "-1", NULL},
    {"hive.metastore.limit.partition.request", "-1", NULL},
    {"hive.mapred.mode", "nonstrict", NULL},
    {"hive.strict.checks.*", OFF, NULL},
    {"decimal_v2", "", "Decimal arithmetic has one behaviour here."},
    {"abort_on_error", ON, NULL},
    {"utf8_mode", ON, NULL},
    {"convert_legacy_hive_parquet_utc_timestamps", OFF, NULL},
    {"use_local_tz_for_unix_timestamp_conversions", OFF, NULL},
    {"hive.parquet.timestamp.skip.conversion", ON, NULL},
    {"parquet_fallback_schema_resolution", "name", NULL},
    {"parquet.column.index.access", OFF, NULL},
    {"hive.default.nulls.last", ON, NULL},
    {"hive.*by.position.alias", ON, NULL},
    {"hive.support.quoted.identifiers", "column", NULL},
    {"hive.variable.substitute", ON, NULL},
    {"hive.compat", "latest|0.14", NULL},
    {"hive.mapred.supports.subdirectories", ON, NULL},
    {"mapred*.input.dir.recursive", ON, NULL},
    {ENGINE_SETTING, "tez|mr|spark|duckdb|trino", "The engines are duckdb and trino."},
    {"hive.server2.proxy.user", "", "Connect as that user."},
    {"impala.doas.user", "", "Connect as that user."},
};

static const char *const ignored[] = {
    "hive.*",
    "tez.*",
    "mapreduce.*",
    "mapred.*",
    "yarn.*",
    "parquet*",
    "disable_*",
    "runtime_filter_*",
    "*_buffer_size",
    "appx_count_distinct",
    "batch_size",
    "compression_codec",
    "explain_level",
    "fetch_rows_timeout_ms",
    "live_progress",
    "live_summary",
    "max_errors",
    "max_row_size",
    "max_scan_range_length",
    "mt_dop",
    "num_nodes",
    "num_scanner_threads",
    "replica_preference",
    "spool_query_results",
    "sync_ddl",
    "client_identifier",
    "default_join_distribution_mode",
    "exec_single_node_rows_threshold",
    "optimize_partition_key_scans",
};

static int find_fixed(const char *name)
{
    for (int i = 0; i < (int)G_N_ELEMENTS(fixed); i++)
        if (g_pattern_match_simple(fixed[i].pattern, name))
            return i;
    return -1;
}

Tuning tuning_of(const char *name)
{
    if (g_strv_contains(tuning_timeouts, name) || g_str_equal(name, PROGRESS_SETTING) ||
        g_str_equal(name, ZONE_SETTING))
        return TUNING_HONOURED;
    for (size_t i = 0; i < G_N_ELEMENTS(ignored); i++)
        if (g_pattern_match_simple(ignored[i], name))
            return TUNING_IGNORED;
    return find_fixed(name) < 0 ? TUNING_UNKNOWN : TUNING_IGNORED;
}

/* A bare number is seconds, as in both Hive and Impala. */
static bool read_seconds(const char *value, int64_t *seconds, GError **error)
{
    bool bare = value[strspn(value, "0123456789")] == '\0';
    g_autofree char *text = g_strconcat(value, bare ? "s" : "", NULL);
    int64_t milliseconds = 0;
    if (!units_parse(UNIT_TIME, text, &milliseconds, error))
        return false;
    *seconds = milliseconds / 1000 + (milliseconds % 1000 > 0);
    return true;
}

int64_t tuning_seconds(const char *value)
{
    int64_t seconds = 0;
    read_seconds(value, &seconds, NULL);
    return seconds;
}

bool tuning_check(const char *name, const char *value, GError **error)
{
    int64_t seconds = 0;
    if (g_strv_contains(tuning_timeouts, name))
        return read_seconds(value, &seconds, error);
    if (g_str_equal(name, ZONE_SETTING))
        return clock_check(value, error);
    int index = find_fixed(name);
    if (index < 0)
        return true;
    g_auto(GStrv) values = g_strsplit(fixed[index].values, "|", -1);
    g_autofree char *folded = g_ascii_strdown(value, -1);
    if (g_strv_contains((const char *const *)values, folded))
        return true;
    error_set(error, ERR_UNSUPPORTED, "Penstock cannot honour %s=%.100s", name, value);
    if (fixed[index].hint)
        return error_hint(error, "%s", fixed[index].hint);
    return error_hint(error, "It always works as with %s=%s.", name, values[0]);
}
