/* What becomes of the settings that scripts for Hive and Impala are full of. Names are folded. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/manner.h"

#define ENGINE_SETTING "hive.execution.engine"
#define ZONE_SETTING "hive.local.time.zone"
#define PROGRESS_SETTING "hive.server2.in.place.progress"
#define DYNAMIC_SETTING "hive.exec.dynamic.partition"
#define DYNAMIC_MODE_SETTING "hive.exec.dynamic.partition.mode"
#define MAX_PARTITIONS_SETTING "hive.exec.max.dynamic.partitions"
#define MAX_NODE_PARTITIONS_SETTING "hive.exec.max.dynamic.partitions.pernode"
#define MAX_FILES_SETTING "hive.exec.max.created.files"
#define FORMAT_SETTING "hive.default.fileformat"
#define IMPALA_FORMAT_SETTING "default_file_format"
#define MSCK_SETTING "hive.msck.path.validation"
#define TYPE_CHANGES_SETTING "hive.metastore.disallow.incompatible.col.type.changes"
#define IGNORE_MISSING_SETTING "hive.exec.drop.ignorenonexistent"
#define SUBSTITUTE_SETTING "hive.variable.substitute"
#define MANAGED_FORMAT_SETTING "hive.default.fileformat.managed"
#define COMPRESS_SETTING "hive.exec.compress.output"
#define CODEC_SETTING "mapreduce.output.fileoutputformat.compress.codec"
#define OLD_CODEC_SETTING "mapred.output.compression.codec"

#define TUNING_ON "true|1"
#define TUNING_OFF "false|0"

typedef enum { TUNING_UNKNOWN, TUNING_IGNORED, TUNING_HONOURED } Tuning;

Tuning tuning_of(const char *name);

/* Refuses a malformed value, and one that would change an answer or set a limit there, and does not
 * here. `dialect` is the value of that setting, or NULL. */
bool tuning_check(const char *name, const char *value, const char *dialect, GError **error);

/* As an empty value does for Impala's options. */
bool tuning_asks_for_default(const char *name, const char *value);

/* Whether Hadoop and Hive keep a password or a key under such a name. */
bool tuning_is_secret(const char *name);

#define MAX_NEAR_MISS 64
#define NEAR_MISS_NOTICE "%s is only a variable. Did you mean %s?"

/* The name of ours that one which we do not act on was probably meant to be, or NULL. */
const char *tuning_near_miss(const char *name);

/* All of Impala's query options, and the dialect. The array borrows them. */
GPtrArray *tuning_impala_options(void);

/* What holds while an option is not set, as Impala would show it. */
char *tuning_default(const char *name);

/* The first counts the time for which a query runs, and the second all since it was sent. */
#define RUNNING_LIMIT_SETTING "exec_time_limit_s"
#define TIMEOUT_SETTING "hive.query.timeout.seconds"
/* These count the time for which a client asks nothing of a query, and of its session. */
#define IDLE_QUERY_SETTING "query_timeout_s"
#define IDLE_SESSION_SETTING "idle_session_timeout"
#define CPU_LIMIT_SETTING "cpu_limit_s"

/* The value of one of those, which has passed tuning_check. 0 is no limit. */
int64_t tuning_seconds(const char *value);

#define ROWS_LIMIT_SETTING "num_rows_produced_limit"

/* The same for a setting that counts something. */
int64_t tuning_count(const char *value);

#define MEMORY_LIMIT_SETTING "mem_limit"
#define SCRATCH_LIMIT_SETTING "scratch_limit"
#define SCAN_LIMIT_SETTING "scan_bytes_limit"

/* And for those, which may also be -1. */
int64_t tuning_bytes(const char *value);

/* Whether a value, which may be NULL or quoted, is one of the lower-case words between bars. */
bool tuning_is(const char *value, const char *choices);
