/* The executor's end of its link to the server. The process exits when the server is gone. */
#pragma once

#include "exec/protocol.h"

/* Also ties the process's life to the server's. */
bool uplink_open(GError **error);

/* Says READY, and waits. */
JobRequest *uplink_next_request(GError **error);

/* The socket for the present request's rows of SYS views, or -1. */
int uplink_supply(void);

/* Hands the request back untouched, and waits to be ended. */
G_NORETURN void uplink_decline(void);

void uplink_send_columns(GPtrArray *columns);
void uplink_send_rows(GBytes *packed);

/* A `spent` process is replaced. */
void uplink_send_done(const JobReply *reply, bool spent);

/* Sends the few rows that would otherwise wait for more. */
void uplink_flush(void);

/*
 * Between these two the process is not paused, so it may hold what others need, such as SQLite's
 * locks, for a short while. Both wait out a pause. They are for any thread, and do not nest.
 */
void uplink_hold(void);
void uplink_release(void);

/* Nobody wants the answer. A process that does not soon give one is killed. */
bool uplink_is_cancelled(void);

void uplink_lack_spill_dir(void);

/* Leaves the cluster's id of the query where the server finds it even if this process dies. */
void uplink_name_remote(const char *id);

/* Safe from any thread, and before uplink_open. */
void uplink_count(Metric metric, int64_t amount);
int64_t uplink_metric(Metric metric);

JobTrace *uplink_trace(void);

/* Sleeps on the first thread, which is not counted as wanting a core until it has had one again. */
void uplink_doze(int64_t microseconds);

/* All that a job reads or writes, here or elsewhere, must pass through these. */
Valve *uplink_valve(IoDirection direction);
