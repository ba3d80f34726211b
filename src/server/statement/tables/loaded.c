#include "server/statement/tables/loaded.h"

#include "base/error.h"
#include "base/text.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/purge.h"
#include "server/statement/tables/targets.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/iceberg/versions.h"
#include "table/inpath.h"
#include "warehouse/commit.h"

#define LOADED_FOLDER ".loaded"
#define LEAVE_THEM "LOAD DATA LOCAL leaves the files where they are."
#define SHORT_ID 8
#define SHOWN_CHARACTERS 300

/* An object with the stamp of each path, or NULL. */
static json_t *files_of(const Task *task)
{
    return targets_change(task)->loaded;
}

static bool is_unchanged(const char *path, const json_t *stamp)
{
    g_autofree char *now = inpath_stamp(path);
    return g_strcmp0(now, json_string_value(stamp)) == 0;
}

/* Files may vanish from a table of plain files, as they do in Hive, but not from these. */
static Claims *claim_iceberg_files(const Task *task)
{
    const GPtrArray *tables = findings_of(task)->neighbours;
    Claims *claims = claims_new(task->data_dirs);
    claims_add_path(claims, task->warehouse_dir, "the warehouse");
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = tables->pdata[i];
        if (table->format == FORMAT_ICEBERG) {
            claims_add_places(claims, table);
            claims_add_references(claims, table);
        }
    }
    return claims;
}

static bool lies_in_iceberg_table(const Task *task, const char *folder)
{
    g_autofree char *above = path_above(folder);
    return storage_holds(task->data_dirs, folder) &&
           (iceberg_is_table_folder(folder) ||
            (!g_str_equal(above, folder) && lies_in_iceberg_table(task, above)));
}

static bool refuse_needed(const char *path, GError **error)
{
    error_set(error, ERR_DENIED, "Cannot move %s, which belongs to an Iceberg table", path);
    return error_hint(error, LEAVE_THEM);
}

static bool prepare_folder(const Task *task, const char *folder, const char *path, GError **error)
{
    if (lies_in_iceberg_table(task, folder))
        return refuse_needed(path, error);
    g_autofree char *aside = g_build_filename(folder, LOADED_FOLDER, NULL);
    return folder_make(aside, error) || error_hint(error, LEAVE_THEM);
}

static bool check_unchanged(Task *task, GError **error)
{
    const char *path = NULL;
    json_t *stamp = NULL;
    json_object_foreach (files_of(task), path, stamp) {
        g_autofree char *real = storage_resolve(task->data_dirs, path, NULL);
        if (g_strcmp0(real, path) != 0 || !is_unchanged(path, stamp))
            return error_set(error, ERR_WRONG_STATE,
                             "%s was changed or moved while it was read. Nothing was loaded", path);
    }
    return true;
}

static bool check_movable(Task *task, GError **error)
{
    g_autoptr(Claims) claims = claim_iceberg_files(task);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *path = NULL;
    json_t *stamp = NULL;
    json_object_foreach (files_of(task), path, stamp) {
        if (claims_cover(claims, path))
            return refuse_needed(path, error);
        g_autofree char *folder = path_above(path);
        if (g_hash_table_add(folders, g_strdup(folder)) &&
            !prepare_folder(task, folder, path, error))
            return false;
    }
    return true;
}

static const Stage *check_if_any(const Task *task)
{
    static const Stage stages[] = {{.reads_catalog = purge_note_tables},
                                   {.on_thread = check_unchanged},
                                   {.on_thread = check_movable},
                                   {0}};
    return files_of(task) ? stages : NULL;
}

const Stage loaded_check[] = {{.choose = check_if_any}, {0}};

static const Stage *check_again_if_any(const Task *task)
{
    static const Stage stages[] = {{.on_thread = check_unchanged}, {0}};
    return files_of(task) ? stages : NULL;
}

const Stage loaded_check_again[] = {{.choose = check_again_if_any}, {0}};

static bool set_aside(const Task *task, const char *path, const char *batch, GError **error)
{
    g_autofree char *source = path_above(path);
    g_autofree char *folder = g_build_filename(source, LOADED_FOLDER, batch, NULL);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *target = g_build_filename(folder, name, NULL);
    return folder_make(folder, error) &&
           file_move(path, target, warehouse_staging(task->commit->warehouse), error);
}

static bool set_all_aside(Task *task, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *batch = g_strdup_printf("%s-%.*s", time, SHORT_ID, id);
    g_autoptr(GError) fault = NULL;
    size_t moved = 0;
    const char *path = NULL;
    json_t *stamp = NULL;
    json_object_foreach (files_of(task), path, stamp)
        moved += is_unchanged(path, stamp) && set_aside(task, path, batch, fault ? NULL : &fault);
    if (moved)
        task_notice(task, "Moved %zu loaded file(s) into " LOADED_FOLDER "/%s in their folder",
                    moved, batch);
    if (moved < json_object_size(files_of(task)))
        task_notice(task, "%zu loaded file(s) were not moved, and could be loaded again: %s",
                    json_object_size(files_of(task)) - moved,
                    fault ? fault->message : "they have changed meanwhile");
    return true;
}

static const Stage *set_aside_if_any(const Task *task)
{
    static const Stage stages[] = {{.on_thread = set_all_aside}, {0}};
    return files_of(task) ? stages : NULL;
}

const Stage loaded_set_aside[] = {{.choose = set_aside_if_any}, {0}};

static bool is_all_null(const GPtrArray *files, const IcebergField *column)
{
    for (guint i = 0; i < files->len; i++) {
        const IcebergFile *file = files->pdata[i];
        const IcebergStats *stats = iceberg_file_stats(file, column->id);
        if (!stats || stats->nulls != file->rows)
            return false;
    }
    return true;
}

bool loaded_note_nulls(Task *task, GError **error G_GNUC_UNUSED)
{
    const GPtrArray *files = targets_change(task)->files.added;
    if (!files->len)
        return true;
    const GPtrArray *columns = task->commit->metadata->schema->fields;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        if (is_all_null(files, columns->pdata[i]))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   ((IcebergField *)columns->pdata[i])->name);
    g_autofree char *shown = text_shorten(names->str, SHOWN_CHARACTERS);
    if (names->len)
        task_notice(task,
                    "Every loaded row has NULL in %s. If the files have values there, their "
                    "delimiters, names or spellings are not those that the table declares",
                    shown);
    return true;
}
