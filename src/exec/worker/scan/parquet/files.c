#include "exec/worker/scan/parquet/files.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/scan/parquet/amend.h"
#include "exec/worker/scan/parquet/checksums.h"
#include "exec/worker/scan/parquet/shown.h"
#include "exec/worker/scan/parquet/times.h"
#include "storage/file.h"
#include "storage/path.h"

#define PREFETCH_SETTING "prefetch_all_parquet_files"
#define KEPT_BYTES (8 * MIB)
#define BYTES_PER_FIELD (2 * sizeof(ParquetField))

typedef struct {
    ParquetFile file;
    FileInfo info;
    bool has_checksums;
} Known;

/* They change only while no query runs, so the engine's threads read them without a lock. */
static GHashTable *amended; /* paths */
static bool text_is_bytes;

static GHashTable *known;   /* by path */
static GHashTable *layouts; /* Footer, by its description */
static size_t kept_bytes;

static Duck *engine;
static bool prefetches;

static bool is_overlaid(const char *path)
{
    return path_is_remote(path) || g_hash_table_contains(amended, path);
}

static OverlaidFile *open_overlaid(const char *path, int64_t *size, GError **error)
{
    return g_hash_table_contains(amended, path) ? shown_open(path, text_is_bytes, size, error)
                                                : shown_open_as_is(path, size, error);
}

/* The engine fetches whole column chunks at once only from the schemes that it knows for remote. */
static void set_prefetching(bool is_wanted)
{
    if (prefetches != is_wanted)
        duck_run(engine, is_wanted ? "SET " PREFETCH_SETTING " = true" : "RESET " PREFETCH_SETTING,
                 NULL);
    prefetches = is_wanted;
}

bool parquet_files_set_up(Duck *duck, GError **error)
{
    amended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    layouts = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                    (GDestroyNotify)footer_free);
    engine = duck;
    Overlay overlay = {is_overlaid, path_is_remote, open_overlaid, shown_read, shown_close};
    return (overlay_register(duck->connection, overlay) &&
            udf_register(duck->connection, parquet_time_udfs)) ||
           error_set(error, ERR_INTERNAL, "The engine refused our reader of Parquet files");
}

/* Takes the footer, and gives the one that stands for all like it. */
static const Footer *share_layout(Footer *footer)
{
    g_autoptr(GBytes) description = footer_describe(footer);
    Footer *first = g_hash_table_lookup(layouts, description);
    if (first) {
        footer_free(footer);
        return first;
    }
    kept_bytes += 2 * g_bytes_get_size(description) + footer->schema.leaves->len * BYTES_PER_FIELD;
    g_hash_table_insert(layouts, g_steal_pointer(&description), footer);
    return footer;
}

static const Known *learn(const char *path, GError **error)
{
    g_autoptr(FileReader) reader = footer_open_file(path, error);
    g_autoptr(GBytes) bytes = reader ? footer_load(reader, error) : NULL;
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    Footer *footer = bytes ? footer_parse(bytes, chunks, error) : NULL;
    bool has_checksums = footer && checksums_are_in(reader, chunks);
    if (!footer)
        return NULL;
    const FileInfo *info = file_info(reader);
    Known *entry = g_new(Known, 1);
    *entry = (Known){{NULL, footer->rows, info->bytes}, *info, has_checksums};
    entry->file.footer = share_layout(footer);
    kept_bytes += 2 * sizeof *entry + strlen(path);
    g_hash_table_insert(known, g_strdup(path), entry);
    return entry;
}

static const Known *look_up(const char *path, GError **error)
{
    FileInfo info;
    if (!file_stat(path, &info, error)) {
        g_prefix_error(error, "cannot be read: ");
        return NULL;
    }
    const Known *entry = g_hash_table_lookup(known, path);
    return entry && file_is_unchanged(&info, &entry->info) ? entry : learn(path, error);
}

bool parquet_files_open(const char *path, ParquetFile *file, GError **error)
{
    const Known *entry = look_up(path, error);
    if (!entry) {
        g_prefix_error(error, "The file '%s' ", path);
        return false;
    }
    *file = entry->file;
    if (path_is_remote(path))
        set_prefetching(true);
    if (entry->has_checksums || amend_is_needed(file->footer, text_is_bytes))
        g_hash_table_add(amended, g_strdup(path));
    return true;
}

/* It also runs in processes that read no files. */
void parquet_files_end_query(void)
{
    text_is_bytes = false;
    set_prefetching(false);
    if (amended)
        g_hash_table_remove_all(amended);
    if (kept_bytes > KEPT_BYTES) {
        g_hash_table_remove_all(known);
        g_hash_table_remove_all(layouts);
        kept_bytes = 0;
    }
}

void parquet_files_begin_query(const char *sql)
{
    text_is_bytes = sql && strstr(sql, "\uFFFD");
}

bool parquet_files_retry_as_bytes(const GError *fault)
{
    if (text_is_bytes || !strstr(fault->message, "Invalid string encoding found in Parquet file"))
        return false;
    text_is_bytes = true;
    return true;
}

bool parquet_files_text_is_bytes(void)
{
    return text_is_bytes;
}
