/*
 * What the server and an executor share: a socket that carries frames, and a page of counters.
 *
 * The executor says READY, gets one REQUEST, sends any number of ROWS and one DONE, tidies up, and
 * says READY again. ROWS is a packed batch (see hs2/batch.h); REQUEST and DONE are JSON objects.
 * A query on a cluster sends COLUMNS, a JSON array, before its first ROWS. A process whose
 * folders have been replaced answers a REQUEST with STALE, and the request goes to a new one.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/json.h"
#include "base/metric.h"

#define LINK_SOCKET_FD 0
#define LINK_PAGE_FD 3
#define LINK_MAX_FRAME (256U << 20)
#define LINK_MAX_REMOTE_ID 64
/* The one folder of the warehouse in which executors may write. */
#define STAGING_FOLDER ".staging"

/*
 * An analyzer gets {text, user, database, now}. It answers with a translation, {sql, marker,
 * columns, tables, system_only}, whose tables are {name, columns}, with `location` for files and
 * `live` for a view whose rows the server has. The other roles get a translation back, with
 * `memory_limit`, `memory_limit_name`, `spill_limit`, and `rows` in each SYS table that they cannot
 * read for themselves. A translation with `write` also gets `write.staging`, the folder for its
 * files, and its DONE has the `change` to commit. A DONE with `spent` asks for the process to be
 * replaced.
 *
 * A statement's requests also have its session's `time_zone`.
 *
 * With `remote_catalog`, an analyzer may answer as in worker/forward.h. The executor then also gets
 * {remote, user, pool, token}, and a recaller gets {remote, kill}; `remote` is as in cluster.h.
 */
typedef enum {
    ROLE_EXECUTOR, /* runs admitted queries */
    ROLE_ANALYZER, /* checks and translates queries before admission */
    ROLE_READER,   /* runs queries on SYS views alone */
    ROLE_RECALLER, /* ends queries on a cluster */
    ROLE_COUNT
} Role;

extern const char *const role_names[ROLE_COUNT];

typedef enum {
    FRAME_READY = 1,
    FRAME_REQUEST,
    FRAME_ROWS,
    FRAME_DONE,
    FRAME_COLUMNS,
    FRAME_STALE
} FrameType;

typedef struct {
    uint32_t type;
    uint32_t length;
} FrameHeader;

/* The server zeroes it before each request. It stays readable while the executor is paused. */
typedef struct {
    _Atomic bool took_request;
    _Atomic int64_t metrics[METRIC_COUNT];
    char remote_id[LINK_MAX_REMOTE_ID]; /* the cluster's name for the query, before that can run */
} CounterPage;

/* The DONE of a request that failed. */
json_t *link_failure(const GError *error);

/* False, with the error, if `done` reports a failure. */
bool link_check(const json_t *done, GError **error);
