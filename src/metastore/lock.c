#include "metastore/lock.h"

#include "base/error.h"
#include "metastore/call.h"
#include "metastore/settings.h"
#include "storage/remote/work.h"

#define FIRST_PAUSE_MS 10
#define LONGEST_PAUSE_MS 250
#define UNLOCK_TRIES 2

enum { LOCK_COMPONENTS = 1, LOCK_USER = 3, LOCK_HOST, LOCK_AGENT };
enum { COMPONENT_TYPE = 1, COMPONENT_LEVEL, COMPONENT_DATABASE, COMPONENT_TABLE };
enum { TYPE_EXCLUSIVE = 3, LEVEL_TABLE = 2 };
enum { RESPONSE_ID = 1, RESPONSE_STATE };
enum { STATE_ACQUIRED = 1, STATE_WAITING };
enum { SHOWN_ID = 1, SHOWN_AGENT = 13 };

/* Gives the lock's state, or 0. */
static int64_t ask_about_lock(const char *method, int64_t id, GError **error)
{
    g_auto(MetastoreCall) call = metastore_call_of(method, ASK_FOR_A_CHANGE);
    thrift_field(call.arguments, 1, THRIFT_STRUCT);
    thrift_field_integer(call.arguments, 1, THRIFT_I64, id);
    thrift_put_stop(call.arguments);
    return metastore_call(&call, 0, error)
               ? json_integer_value(thrift_get(metastore_value(&call), RESPONSE_STATE))
               : 0;
}

bool metastore_lock(MetastoreLock *lock, const Table *table, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_snprintf(lock->agent, sizeof lock->agent, "penstock-%s", unique);
    g_auto(MetastoreCall) call = metastore_call_of("lock", ASK_FOR_A_CHANGE);
    GByteArray *out = call.arguments;
    thrift_field(out, 1, THRIFT_STRUCT);
    thrift_field_list(out, LOCK_COMPONENTS, THRIFT_STRUCT, 1);
    thrift_field_integer(out, COMPONENT_TYPE, THRIFT_I32, TYPE_EXCLUSIVE);
    thrift_field_integer(out, COMPONENT_LEVEL, THRIFT_I32, LEVEL_TABLE);
    thrift_field_text(out, COMPONENT_DATABASE, table->database);
    thrift_field_text(out, COMPONENT_TABLE, table->name);
    thrift_put_stop(out);
    thrift_field_text(out, LOCK_USER, g_get_user_name());
    thrift_field_text(out, LOCK_HOST, g_get_host_name());
    thrift_field_text(out, LOCK_AGENT, lock->agent);
    thrift_put_stop(out);
    if (!metastore_call(&call, 0, error)) {
        lock->is_in_doubt = call.is_in_doubt;
        return false;
    }
    lock->id = json_integer_value(thrift_get(metastore_value(&call), RESPONSE_ID));
    int64_t state = json_integer_value(thrift_get(metastore_value(&call), RESPONSE_STATE));
    g_autoptr(Metastore) metastore = metastore_current();
    int64_t left_ms = metastore ? metastore->timeout_ms : 0;
    for (int64_t pause_ms = FIRST_PAUSE_MS; state == STATE_WAITING && left_ms > 0;
         left_ms -= pause_ms, pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        g_usleep((gulong)pause_ms * 1000);
        if (!work_goes_on(error))
            return false;
        state = ask_about_lock("check_lock", lock->id, error);
    }
    return state == STATE_ACQUIRED ||
           (!*error &&
            error_set(error, ERR_TIMEOUT,
                      "Another writer kept the metastore's lock on %s.%s for longer than "
                      "metastore_timeout. Nothing was written",
                      table->database, table->name));
}

static int64_t find_by_agent(const char *agent, const Table *table)
{
    g_auto(MetastoreCall) call = metastore_call_of("show_locks", ASK_FOR_A_CHANGE);
    thrift_field(call.arguments, 1, THRIFT_STRUCT);
    thrift_field_text(call.arguments, 1, table->database);
    thrift_field_text(call.arguments, 2, table->name);
    thrift_put_stop(call.arguments);
    const json_t *locks =
        metastore_call(&call, 0, NULL) ? thrift_get(metastore_value(&call), 1) : NULL;
    for (size_t i = 0; i < json_array_size(locks); i++)
        if (g_strcmp0(thrift_text(json_array_get(locks, i), SHOWN_AGENT), agent) == 0)
            return json_integer_value(thrift_get(json_array_get(locks, i), SHOWN_ID));
    return 0;
}

/* One that is left keeps out every writer until the metastore times it out. */
void metastore_unlock(const MetastoreLock *lock, const Table *table)
{
    int64_t id = lock->is_in_doubt ? find_by_agent(lock->agent, table) : lock->id;
    for (int i = 0; id && i < UNLOCK_TRIES; i++) {
        g_autoptr(GError) error = NULL;
        ask_about_lock("unlock", id, &error);
        if (!error)
            return;
    }
}
