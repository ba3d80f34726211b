#include "server/statement/tables/territory.h"

#include <string.h>

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/rights.h"
#include "catalog/survey.h"
#include "metastore/places.h"
#include "server/statement/tables/draft.h"
#include "storage/file.h"
#include "storage/path.h"
#include "store/grants.h"
#include "table/avro/declared.h"
#include "table/fence.h"
#include "table/inpath.h"
#include "table/location.h"

#define GLOB_MARKS "*?[\\{"

typedef struct {
    Task *task;
    Store *store;
    const char *who;    /* the start of a refusal */
    GPtrArray *granted; /* real paths */
    GPtrArray *foreign; /* the real paths near those that are not the user's; NULL until needed */
} Territory;

static Territory territory_of(Task *task, Store *store, const char *who)
{
    return (Territory){task, store, who, grants_held_locations(store, task->viewer, HELD), NULL};
}

static void territory_clear(Territory *territory)
{
    g_ptr_array_unref(territory->granted);
    g_clear_pointer(&territory->foreign, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Territory, territory_clear)

static bool any_holds(const GPtrArray *folders, const char *path)
{
    for (guint i = 0; i < folders->len; i++)
        if (path_lies_in(path, folders->pdata[i]))
            return true;
    return false;
}

static bool any_overlaps(const GPtrArray *folders, const char *path)
{
    pace_point();
    for (guint i = 0; i < folders->len; i++)
        if (path_lies_in(folders->pdata[i], path))
            return true;
    return any_holds(folders, path);
}

/* One that a policy restricts does not open, and so is another's. */
static bool is_own(const Territory *territory, const Table *place)
{
    const Viewer *viewer = territory->task->viewer;
    g_autoptr(Table) table = catalog_open(territory->store, viewer, PRIVILEGE_SELECT,
                                          place->database, place->name, NULL);
    return table && g_strcmp0(table->location, place->location) == 0 &&
           (rights_administer(territory->store, viewer, table->database) ||
            (table->catalog == CATALOG_NATIVE && g_strcmp0(table->owner, viewer->user) == 0));
}

static bool is_subject(const Task *task, const Table *place)
{
    return task->table && task->table->catalog == CATALOG_NATIVE && task->table->id &&
           task->table->id == place->id;
}

static bool find_foreign(Territory *territory, GError **error)
{
    g_autoptr(GPtrArray) places = catalog_list_places(territory->store);
    guint ours = places->len;
    if (!metastore_list_places(places, true, error))
        return false;
    territory->foreign = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(territory->foreign, location_real_place(territory->task->warehouse_dir));
    for (guint i = 0; i < places->len; i++) {
        const Table *place = places->pdata[i];
        if (i < ours && is_subject(territory->task, place))
            continue;
        g_autoptr(GPtrArray) locations = fence_list_locations(place);
        for (guint j = 0; j < locations->len; j++) {
            const char *path = path_of_location(locations->pdata[j]);
            g_autofree char *real = path ? location_real_place(path) : NULL;
            if (!real || !any_overlaps(territory->granted, real))
                continue;
            if (is_own(territory, place))
                break;
            g_ptr_array_add(territory->foreign, g_steal_pointer(&real));
        }
    }
    return true;
}

static bool refuse_ungranted(const Territory *territory, const char *shown, GError **error)
{
    return error_set(error, ERR_DENIED,
                     "Permission denied: %s without a grant on its URI, and %s has none on %s",
                     territory->who, territory->task->viewer->user, shown);
}

/* `shown` is what the user wrote, as a real path may tell where a link leads. */
static bool check_real(Territory *territory, const char *real, const char *shown, GError **error)
{
    if (!any_holds(territory->granted, real))
        return refuse_ungranted(territory, shown, error);
    if (!territory->foreign && !find_foreign(territory, error))
        return false;
    return !any_overlaps(territory->foreign, real) ||
           error_set(error, ERR_DENIED,
                     "Permission denied: %s lies in or over the warehouse or another's table",
                     shown);
}

static bool check_each(Territory *territory, const GPtrArray *files, const char *shown,
                       GError **error)
{
    for (guint i = 0; i < files->len; i++)
        if (!check_real(territory, files->pdata[i], shown, error))
            return false;
    return true;
}

static char *find_real(const Territory *territory, const char *location)
{
    g_autofree char *path = territory->granted->len
                                ? location_check_new(location, territory->task->data_dirs, NULL)
                                : NULL;
    return path ? location_real_place(path) : NULL;
}

/* If it passes, it is fenced in for `table`, which may be NULL. */
static bool check_place(Territory *territory, const char *location, Table *table, GError **error)
{
    g_autofree char *real = find_real(territory, location);
    if (!real)
        return refuse_ungranted(territory, location, error);
    if (!check_real(territory, real, location, error))
        return false;
    if (table)
        fence_put(table, location, real);
    return true;
}

/* A link that leads out is refused now, rather than at the first read. */
static bool check_tree(Territory *territory, const char *location, GError **error)
{
    if (!location)
        return true;
    Table *draft = draft_of(territory->task);
    if (!check_place(territory, location, draft, error))
        return false;
    const char *path = path_of_location(location);
    if (!path || path_is_remote(path) || !file_exists(path))
        return true;
    g_autoptr(Storage) storage = fence_storage(draft, path, territory->task->data_dirs);
    g_auto(FileList) files = {0};
    bool is_listed = location_list_files(path, storage, &files, error);
    fence_explain(draft, path, error);
    return is_listed;
}

static bool check_inpath(Territory *territory, Table *source, GError **error)
{
    const char *inpath = source->location;
    size_t plain = strcspn(inpath, GLOB_MARKS);
    while (inpath[plain] && plain && inpath[plain] != '/')
        plain--;
    g_autofree char *start = g_strndup(inpath, plain);
    g_autofree char *real = find_real(territory, start);
    if (!real)
        return refuse_ungranted(territory, inpath, error);
    /* Before any listing, as whether a pattern matches would tell of another's partitions. */
    if (!check_real(territory, real, inpath, error))
        return false;
    fence_put(source, inpath, real);
    /* Braces can spell a way out, and then the error would tell what is there. */
    bool may_leave = strchr(inpath, '{') != NULL;
    g_autoptr(GPtrArray) files =
        inpath_list(inpath, false, territory->task->data_dirs, may_leave ? NULL : error);
    if (!files)
        return may_leave && refuse_ungranted(territory, inpath, error);
    return check_each(territory, files, inpath, error);
}

bool territory_check_statement(Task *task, Store *store, GError **error)
{
    if (!task->viewer->guarded)
        return true;
    const Statement *statement = task->statement;
    const Table *draft = statement->draft;
    bool creates =
        statement->kind == STATEMENT_CREATE_TABLE || statement->kind == STATEMENT_CREATE_ICEBERG;
    g_auto(Territory) territory =
        territory_of(task, store,
                     creates ? "only an administrator may create an external table"
                             : "only an administrator may name a path");
    const char *named[] = {draft->location, statement->like_file,
                           json_text_of(draft->properties, AVRO_URL_PROPERTY),
                           json_text_of(draft->serde_properties, AVRO_URL_PROPERTY)};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (!check_tree(&territory, named[i], error))
            return false;
    for (guint i = 0; i < statement->partitions->len; i++)
        if (!check_tree(&territory, ((PartitionSpec *)statement->partitions->pdata[i])->location,
                        error))
            return false;
    return true;
}

bool territory_check_writes(Task *task, Store *store, GError **error)
{
    const Analysis *analysis = task->analysis;
    g_auto(Territory) territory = territory_of(task, store, NULL);
    for (guint i = 0; task->viewer->guarded && i < analysis->writes->len; i++) {
        const WriteSpec *spec = analysis->writes->pdata[i];
        territory.who = spec->load ? "only administrators may LOAD DATA"
                                   : "only administrators may write a DIRECTORY";
        if (spec->load &&
            !check_inpath(&territory, (Table *)((ScanSpec *)analysis->scans->pdata[0])->table,
                          error))
            return false;
        if (table_is_directory(spec->table) &&
            !check_place(&territory, spec->table->location, (Table *)spec->table, error))
            return false;
    }
    return true;
}

bool territory_check_files(Task *task, Store *store, GError **error)
{
    if (!task->viewer->guarded)
        return true;
    g_auto(Territory) territory =
        territory_of(task, store, "only an administrator may alter an external table");
    g_autoptr(GPtrArray) locations = fence_list_locations(task->table);
    for (guint i = 0; i < locations->len; i++)
        if (!check_place(&territory, locations->pdata[i], NULL, error))
            return false;
    return true;
}

bool territory_check_table(Task *task, Store *store, GError **error)
{
    return task->table->format == FORMAT_ICEBERG || !task->table->location ||
           rights_administer(store, task->viewer, task->table->database) ||
           territory_check_files(task, store, error);
}
