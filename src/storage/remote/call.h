/* Requests to a store: on each thread's own connections, and tried again within storage_timeout. */
#pragma once

#include "base/http.h"
#include "storage/remote/stores.h"

/* For answers other than a file's bytes. */
#define CALL_MAX_ANSWER (64 << 20)

/* One call, with all its tries. Set `stores`, and leave the rest zero. */
typedef struct {
    const Stores *stores;
    bool is_cleanup; /* it is tried once, briefly, and even by work that has ended */
    int64_t lost_ms; /* in waiting with nothing moving */
    int tries;
    const Http *http;
    const HttpExchange *exchange; /* the last one */
} Call;

/* Empties request.answer first. False only if the work has ended; a stall is FAULT_TIMEOUT. */
bool call_send(Call *call, HttpRequest request, GError **error);

/* Whether the last request may go well if it is made again. */
bool call_may_pass(const Call *call);

/* Waits before the next try. False, with no error set, when it is too late for one. */
bool call_back_off(Call *call);

/* For a last request that had no answer, or a bad one. `detail` may be NULL. Returns false. */
bool call_fail(const Call *call, const char *who, const char *detail, GError **error);
