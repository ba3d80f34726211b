/* One call to the metastore. It blocks, and goes on to the next of metastore_uri if one fails. */
#pragma once

#include "metastore/thrift.h"

typedef enum {
    ASK_IN_EARNEST,
    /* For a statement that can do without. It waits briefly, and not at all soon after a failure.
     */
    ASK_IN_PASSING,
    /* It is sent at most once, and awaited even by work that has ended. */
    ASK_FOR_A_CHANGE,
} Asking;

typedef struct {
    const char *method;
    Asking asking;
    GByteArray *arguments; /* their fields, with no stop */

    /* The rest is set by the call. */
    json_t *result;    /* a struct, in which 0 is the value and any other field an exception */
    GByteArray *bytes; /* that struct as it came */
    bool is_unknown;   /* to this version of the metastore */
    bool is_in_doubt;  /* it was sent, and had no answer */
} MetastoreCall;

MetastoreCall metastore_call_of(const char *method, Asking asking);

/* The same, with a database and a table as its first two arguments. */
MetastoreCall metastore_call_on(const char *method, Asking asking, const char *database,
                                const char *table);

void metastore_call_clear(MetastoreCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MetastoreCall, metastore_call_clear)

/* False too for an exception, unless its field is `tolerated`, which 0 is for none. */
bool metastore_call(MetastoreCall *call, int tolerated, GError **error);

static inline json_t *metastore_value(const MetastoreCall *call)
{
    return thrift_get(call->result, 0);
}
