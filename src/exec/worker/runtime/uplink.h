/* The executor's end of its link to the server. The process exits when the server is gone. */
#pragma once

#include "exec/protocol.h"

/* Also ties the process's life to the server's. */
bool uplink_open(GError **error);

/* Says READY, and waits. */
JobRequest *uplink_next_request(GError **error);

/* Hands the request back untouched, and waits to be ended. */
G_NORETURN void uplink_decline(void);

void uplink_send_columns(GPtrArray *columns);
void uplink_send_rows(GBytes *packed);
void uplink_send_done(const JobReply *reply);

/* Sends the few rows that would otherwise wait for more. */
void uplink_flush(void);

/* Leaves the cluster's id of the query where the server finds it even if this process dies. */
void uplink_name_remote(const char *id);

/* Safe from any thread, and before uplink_open. */
void uplink_count(Metric metric, int64_t amount);
int64_t uplink_metric(Metric metric);
