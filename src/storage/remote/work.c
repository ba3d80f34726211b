#include "storage/remote/work.h"

#include "base/error.h"
#include "base/pace.h"

/* The process's job. The lock guards the last three. */
static const RemoteJob *job;
static uint64_t token;
static GMutex lock;
static GHashTable *job_memory;
static GError *fault;
static char *fault_path;

void remote_begin_job(const RemoteJob *given)
{
    job = given;
    token = (uint64_t)g_get_monotonic_time() << 24 ^ g_random_int();
}

const char *remote_job_fault(GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (fault) {
        g_clear_error(error);
        g_propagate_error(error, g_error_copy(fault));
    }
    return fault_path;
}

void remote_end_job(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    job = NULL;
    g_clear_pointer(&job_memory, g_hash_table_unref);
    g_clear_error(&fault);
    g_clear_pointer(&fault_path, g_free);
}

static const RemoteJob *own_job(void)
{
    return pace_current() ? NULL : job;
}

bool work_goes_on(GError **error)
{
    const RemoteJob *own = own_job();
    if (!own)
        return pace_check(error);
    return (!own->goes_on || own->goes_on(error)) && !remote_job_fault(error);
}

bool work_fail(const char *verb, const char *path, const GError *cause, GError **error)
{
    if (!work_goes_on(error))
        return false;
    g_autoptr(GError) whole = NULL;
    error_set(&whole, ERR_STORAGE, "Cannot %s %s: %s", verb, path, cause->message);
    pace_fail(whole);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (own_job() && !fault) {
        fault = g_steal_pointer(&whole);
        fault_path = g_strdup(path);
    }
    return error_set(error, ERR_STORAGE, "%s", cause->message);
}

bool work_admit_read(size_t bytes, GError **error)
{
    const RemoteJob *own = own_job();
    pace_count_bytes(IO_READ, (int64_t)bytes);
    if (own && own->admit_read && !own->admit_read(bytes))
        return error_set(error, ERR_CANCELLED, "Query was cancelled");
    return work_goes_on(error);
}

void work_count(Metric metric, int64_t amount)
{
    const RemoteJob *own = own_job();
    if (own && own->count)
        own->count(metric, amount);
}

const char *work_cache_pool(void)
{
    return own_job() ? job->cache_pool : NULL;
}

uint64_t work_token(void)
{
    return token;
}

/* A job's needs the lock. NULL on a thread that has no work. */
static GHashTable *memory(void)
{
    GHashTable **place = pace_current() ? pace_notes() : job ? &job_memory : NULL;
    if (place && !*place)
        *place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return place ? *place : NULL;
}

void work_remember(const char *path, const RemoteInfo *info)
{
    g_autoptr(GMutexLocker) locker = pace_current() ? NULL : g_mutex_locker_new(&lock);
    GHashTable *known = memory();
    if (known && info)
        g_hash_table_insert(known, g_strdup(path), g_memdup2(info, sizeof *info));
    else if (known)
        g_hash_table_remove(known, path);
}

bool work_recall(const char *path, RemoteInfo *info)
{
    g_autoptr(GMutexLocker) locker = pace_current() ? NULL : g_mutex_locker_new(&lock);
    GHashTable *known = memory();
    const RemoteInfo *found = known ? g_hash_table_lookup(known, path) : NULL;
    if (found)
        *info = *found;
    return found != NULL;
}
