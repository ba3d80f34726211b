#include "metastore/swap.h"

#include "base/error.h"
#include "base/pace.h"
#include "metastore/amend.h"
#include "metastore/fields.h"
#include "metastore/lock.h"
#include "metastore/names.h"

#define PREVIOUS_POINTER "previous_metadata_location"

static const char *pointer_in(const MetastoreCall *call)
{
    return json_text_of(thrift_get(metastore_value(call), HIVE_TABLE_PARAMETERS), ICEBERG_POINTER);
}

static bool get(MetastoreCall *call, const Table *table, GError **error)
{
    return metastore_get_table(call, table->database, table->name, ASK_IN_EARNEST, error) &&
           (pointer_in(call) ||
            error_set(error, ERR_WRONG_STATE, "%s.%s was dropped while the statement ran",
                      table->database, table->name));
}

char *metastore_pointer(const Table *table, GError **error)
{
    g_auto(MetastoreCall) call = {0};
    return get(&call, table, error) ? g_strdup(pointer_in(&call)) : NULL;
}

/* Other engines copy these from the metadata, and they would now be wrong. */
static bool is_replaced(const char *name)
{
    static const char *const names[] = {ICEBERG_POINTER, PREVIOUS_POINTER, "snapshot-count", NULL};
    return g_strv_contains(names, name) || g_str_has_prefix(name, "current-snapshot-");
}

static SwapOutcome alter(const Table *table, const char *next, SwapConsent consent, GError **error)
{
    g_auto(MetastoreCall) got = {0};
    if (!get(&got, table, error))
        return SWAP_FAILED;
    if (!g_str_equal(pointer_in(&got), table->metadata_location))
        return SWAP_OVERTAKEN;
    g_auto(MetastoreCall) call = metastore_call_on("alter_table_with_environment_context",
                                                   ASK_FOR_A_CHANGE, table->database, table->name);
    GByteArray *out = call.arguments;
    thrift_field(out, 3, THRIFT_STRUCT);
    const char *const pointers[] = {ICEBERG_POINTER, next, PREVIOUS_POINTER, pointer_in(&got)};
    ThriftIn in = amend_open(&got);
    amend_parameters(out, &in, HIVE_TABLE_PARAMETERS, is_replaced, pointers,
                     G_N_ELEMENTS(pointers) / 2);
    if (!amend_check(&in, error))
        return SWAP_FAILED;
    /* Newer metastores check the pointer themselves, for writers that take no lock. */
    const char *const context[] = {"expected_parameter_key", ICEBERG_POINTER,
                                   "expected_parameter_value", table->metadata_location};
    amend_put_context(out, 4, context, G_N_ELEMENTS(context) / 2);
    if (!consent.is_given(consent.data)) {
        error_set(error, ERR_CANCELLED, "Query was cancelled");
        return SWAP_FAILED;
    }
    if (metastore_call(&call, 0, error))
        return SWAP_LANDED;
    if (!call.is_in_doubt && !call.result)
        return SWAP_FAILED;
    /* It can also refuse after it has made the change, as when a listener of its own fails. */
    g_autofree char *now = metastore_pointer(table, NULL);
    if (g_strcmp0(now, next) == 0) {
        g_clear_error(error);
        return SWAP_LANDED;
    }
    if (call.result && g_strcmp0(now, table->metadata_location) == 0)
        return SWAP_FAILED;
    g_prefix_error(error,
                   "The rows may or may not be in %s.%s; look before you insert them again. ",
                   table->database, table->name);
    return SWAP_IN_DOUBT;
}

SwapOutcome metastore_swap(const Table *table, const char *next, SwapConsent consent,
                           GError **error)
{
    MetastoreLock lock = {0};
    pace_hold(pace_current());
    SwapOutcome outcome =
        metastore_lock(&lock, table, error) ? alter(table, next, consent, error) : SWAP_FAILED;
    metastore_unlock(&lock, table);
    pace_release(pace_current());
    return outcome;
}
