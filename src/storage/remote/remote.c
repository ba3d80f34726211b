#include "storage/remote/remote.h"

#include <string.h>

#include "base/error.h"
#include "storage/remote/cache.h"
#include "storage/remote/s3_upload.h"
#include "storage/remote/work.h"

/* One call about one path. */
typedef struct {
    Place place;
    const StoreDriver *driver;
    Reach reach;
    char *path; /* in its one spelling */
    GError *fault;
} Visit;

static void visit_clear(Visit *visit)
{
    if (visit->place.stores)
        stores_unref((Stores *)visit->place.stores);
    address_clear(&visit->place.address);
    g_free(visit->path);
    g_clear_error(&visit->fault);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Visit, visit_clear)

static bool begin(Visit *visit, const char *path, Reach needed, GError **error)
{
    Place *place = &visit->place;
    place->stores = stores_current();
    if (!address_parse(path, &place->address, error))
        return false;
    visit->driver = place->address.kind == STORE_S3 ? &s3_driver : &webhdfs_driver;
    visit->reach = stores_reach(place->stores, &place->address);
    visit->path = address_path(&place->address);
    if (visit->reach < needed)
        return error_set(error, ERR_DENIED, "it lies outside data_dirs and warehouse_dir");
    return work_goes_on(error);
}

static bool end(const Visit *visit, const char *verb, GError **error)
{
    return !visit->fault || work_fail(verb, visit->path, visit->fault, error);
}

/* The keys may give no right to look above a root, and an empty prefix is not there in S3. */
bool remote_look(const char *path, RemoteInfo *info, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_ON_THE_WAY, error))
        return false;
    *info = (RemoteInfo){.kind = REMOTE_FOLDER};
    if (visit.reach == REACH_INSIDE && !work_recall(visit.path, info) &&
        visit.driver->look(&visit.place, info, &visit.fault) && info->kind != REMOTE_MISSING)
        work_remember(visit.path, info);
    return end(&visit, "read", error);
}

typedef struct {
    const char *folder;
    EntryVisit *visit;
    void *data;
} Listing;

static void take_entry(const char *name, const RemoteInfo *info, void *data)
{
    const Listing *listing = data;
    if (!*name || g_str_equal(name, ".") || g_str_equal(name, "..") || strchr(name, '/'))
        return;
    g_autofree char *path =
        g_strconcat(listing->folder, g_str_has_suffix(listing->folder, "/") ? "" : "/", name, NULL);
    RemoteInfo known = {0};
    bool is_known = work_recall(path, &known);
    /* As in a look, a folder counts before an empty object of its name, and after any other. */
    if (!is_known || known.kind == info->kind || info->bytes ||
        (info->kind == REMOTE_FOLDER && !known.bytes))
        work_remember(path, info);
    listing->visit(name, info, listing->data);
}

bool remote_list(const char *path, EntryVisit *each, void *data, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_ON_THE_WAY, error))
        return false;
    visit.driver->list(&visit.place, take_entry, &(Listing){visit.path, each, data}, &visit.fault);
    return end(&visit, "list", error);
}

typedef struct {
    Visit *visit;
    const RemoteInfo *info;
} Reading;

static bool fetch(void *data, int64_t offset, size_t length, GByteArray *out)
{
    const Reading *reading = data;
    Visit *visit = reading->visit;
    if (!visit->driver->fetch(&visit->place, reading->info, offset, length, out, &visit->fault))
        return false;
    work_count(visit->driver == &s3_driver ? METRIC_S3_READ : METRIC_HDFS_READ, (int64_t)length);
    return true;
}

bool remote_read(const char *path, const RemoteInfo *info, void *buffer, size_t length,
                 int64_t offset, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_INSIDE, error))
        return false;
    const Stores *stores = visit.place.stores;
    const char *server = visit.driver == &s3_driver ? stores->s3_endpoint : *stores->webhdfs_urls;
    g_autofree char *identity = g_strdup_printf(
        "%s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GUINT64_FORMAT, server ? server : "",
        visit.path, info->bytes, info->modified, info->version);
    CachedFile file = {stores, identity, info->bytes, fetch, &(Reading){&visit, info}};
    for (size_t done = 0, step = 0; done < length && !visit.fault; done += step) {
        step = cache_step(offset + (int64_t)done, length - done);
        if (!work_admit_read(step, error))
            return false;
        cache_read(&file, (char *)buffer + done, step, offset + (int64_t)done);
    }
    return end(&visit, "read", error);
}

bool remote_put(const char *path, Bytes contents, const char *note, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_INSIDE, error))
        return false;
    work_remember(visit.path, NULL);
    contents.data = contents.length ? contents.data : (const uint8_t *)"";
    visit.driver->put(&visit.place, contents, note, &visit.fault);
    return end(&visit, "write", error);
}

bool remote_abandon_put(const char *note, GError **error)
{
    g_autoptr(Stores) stores = stores_current();
    g_autoptr(GError) fault = NULL;
    return s3_abandon(stores, note, &fault) ||
           work_fail("abandon the upload of", note, fault, error);
}

bool remote_make_folder(const char *path, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_INSIDE, error))
        return false;
    visit.driver->make_folder(&visit.place, &visit.fault);
    return end(&visit, "create", error);
}

bool remote_remove(const char *path, bool is_folder, GError **error)
{
    g_auto(Visit) visit = {0};
    if (!begin(&visit, path, REACH_INSIDE, error))
        return false;
    work_remember(visit.path, NULL);
    visit.driver->remove(&visit.place, is_folder, &visit.fault);
    return end(&visit, "delete", error);
}
