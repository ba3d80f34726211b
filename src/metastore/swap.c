#include "metastore/swap.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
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
static bool is_replaced(Bytes key)
{
    static const char *const names[] = {
        ICEBERG_POINTER, PREVIOUS_POINTER, "COLUMN_STATS_ACCURATE", "numRows", "numFiles",
        "totalSize",     "snapshot-count", "transient_lastDdlTime", NULL};
    g_autofree char *name = g_strndup((const char *)key.data, key.length);
    return g_strv_contains(names, name) || g_str_has_prefix(name, "current-snapshot-");
}

static void copy_since(GByteArray *out, const ThriftIn *in, size_t start)
{
    g_byte_array_append(out, in->bytes->data + start, (guint)(in->at - start));
}

static void put_parameters(GByteArray *out, ThriftIn *in, const char *previous, const char *next)
{
    g_autoptr(GByteArray) entries = g_byte_array_new();
    const char *const added[] = {ICEBERG_POINTER, next, PREVIOUS_POINTER, previous};
    size_t count = G_N_ELEMENTS(added) / 2;
    for (size_t i = 0; i < G_N_ELEMENTS(added); i++)
        thrift_put_string(entries, added[i]);
    thrift_take_integer(in, 2);
    for (int64_t left = thrift_take_integer(in, sizeof(int32_t)); left > 0 && !in->is_broken;
         left--) {
        size_t start = in->at;
        bool is_kept = !is_replaced(thrift_take_string(in));
        thrift_take_string(in);
        if (is_kept)
            copy_since(entries, in, start);
        count += is_kept;
    }
    thrift_field_map_of_texts(out, HIVE_TABLE_PARAMETERS, count);
    g_byte_array_append(out, entries->data, entries->len);
}

/* All else goes back byte for byte. */
static bool put_table(GByteArray *out, const MetastoreCall *got, const char *next)
{
    ThriftIn in = {.bytes = got->bytes};
    int id = 0;
    ThriftType type;
    thrift_next_field(&in, &id, &type);
    for (size_t start = in.at; thrift_next_field(&in, &id, &type); start = in.at) {
        if (id == HIVE_TABLE_PARAMETERS) {
            put_parameters(out, &in, pointer_in(got), next);
            continue;
        }
        json_decref(thrift_take(&in, type));
        copy_since(out, &in, start);
    }
    thrift_put_stop(out);
    return !in.is_broken;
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
    if (!put_table(out, &got, next)) {
        error_set(error, ERR_STORAGE,
                  "The metastore's table is not in the form that Hive gives it");
        return SWAP_FAILED;
    }
    /* Newer metastores check the pointer themselves, for writers that take no lock. */
    const char *const context[] = {"DO_NOT_UPDATE_STATS",      "true",
                                   "expected_parameter_key",   ICEBERG_POINTER,
                                   "expected_parameter_value", table->metadata_location};
    thrift_field(out, 4, THRIFT_STRUCT);
    thrift_field_map_of_texts(out, 1, G_N_ELEMENTS(context) / 2);
    for (size_t i = 0; i < G_N_ELEMENTS(context); i++)
        thrift_put_string(out, context[i]);
    thrift_put_stop(out);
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
