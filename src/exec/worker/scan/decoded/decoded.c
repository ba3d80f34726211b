#include "exec/worker/scan/decoded/decoded.h"

#include "base/error.h"
#include "exec/worker/scan/decoded/function.h"
#include "exec/worker/scan/decoded/matching.h"
#include "exec/worker/scan/stored/groups.h"
#include "exec/worker/scan/stored/reshape.h"
#include "exec/worker/trace/tables.h"
#include "sql/query/print/type.h"

/* The present query's. The function's argument is an index into `sources`. */
static GPtrArray *sources;
static GHashTable *roots;  /* StoredField, by its description */
static GHashTable *opened; /* SourceFile with no path, by its path */
static GError *first_fault;

static void clear_source_file(void *file)
{
    g_free(((SourceFile *)file)->path);
}

static void free_source(void *data)
{
    Source *source = data;
    g_free((char *)source->options.table);
    json_decref(source->options.schema);
    g_array_unref(source->files);
    g_array_unref(source->ranges);
    g_free(source);
}

/* Takes the tree, and gives the one that stands for all like it. */
static const StoredField *share_root(StoredField *root)
{
    g_autoptr(GBytes) description = stored_describe(root);
    const StoredField *first = g_hash_table_lookup(roots, description);
    if (first) {
        stored_field_free(root);
        return first;
    }
    stored_settle_names(root);
    g_hash_table_insert(roots, g_steal_pointer(&description), root);
    return root;
}

static StoredField *describe(const Decoder *decoder, const FileReader *reader,
                             const ReadOptions *options, Contents *contents, GError **error)
{
    void *file = decoder->open(reader, options, error);
    if (!file)
        return NULL;
    StoredField *root = decoder->describe(file, contents, error);
    decoder->close(file);
    return root;
}

bool decoded_open(const FileFormat *format, const Decoder *decoder, const char *path,
                  const ReadOptions *options, StoredFile *file, GError **error)
{
    if (!duck_goes_on(error))
        return false;
    Contents contents = {0};
    g_autoptr(FileReader) reader = file_open(path, error);
    StoredField *root = reader ? describe(decoder, reader, options, &contents, error) : NULL;
    if (!root) {
        source_blame(format->name, path, options, error);
        return false;
    }
    SourceFile facts = {NULL, *file_info(reader), contents.parts};
    /* Should it change between two scans of one query, both fail when they reach it. */
    if (!g_hash_table_contains(opened, path))
        g_hash_table_insert(opened, g_strdup(path), g_memdup2(&facts, sizeof facts));
    *file = (StoredFile){format,        share_root(root),          decoder,
                         contents.rows, contents.rows_are_guessed, facts.info.bytes};
    return true;
}

static const char *type_in_engine(const Conversion *conversion, const StoredField *leaf)
{
    return leaf->type.kind == TYPE_COUNT ? "BLOB" : print_type(conversion->build, leaf->type);
}

Projection *decoded_project(const StoredFile *file, const GArray *columns,
                            const ReadOptions *options, bool is_lone G_GNUC_UNUSED, GError **error)
{
    g_auto(Build) build;
    build_init(&build, (SessionFacts){0}, CONVERSION_MAX_SQL_BYTES, error);
    g_autoptr(Projection) projection = projection_new(sizeof(int));
    matching_find(options->matching, file->root, columns, projection->sources);
    for (guint i = 0; i < columns->len; i++) {
        Wanted column = g_array_index(columns, Wanted, i);
        int place = g_array_index(projection->sources, int, i);
        Conversion conversion = {&build, file->format->name, column.name, type_in_engine, NULL};
        const char *value = place < 0
                                ? NULL
                                : reshape_value(&conversion, stored_child(file->root, (guint)place),
                                                column, build_text(&build, "scan.c%d", place));
        g_ptr_array_add(projection->values, g_strdup(value));
        projection->shares_a_column |= place >= 0;
    }
    projection->options = g_strdup_printf("%p", (void *)file->root);
    return build_check(&build) ? g_steal_pointer(&projection) : NULL;
}

void decoded_append_scan(GString *sql, const FileGroup *group, const GPtrArray *columns,
                         const GPtrArray *filters)
{
    const StoredFile *first = &group->first;
    Source *source = g_new(Source, 1);
    *source =
        (Source){.format = first->format->name,
                 .decoder = first->layout,
                 .options = *group->options,
                 .root = first->root,
                 .files = g_array_new(FALSE, FALSE, sizeof(SourceFile)),
                 .ranges = ranges_of_filters(first->root, group->projection, columns, filters),
                 .rows = group->rows};
    source->options.table = g_strdup(source->options.table);
    json_incref(source->options.schema);
    g_array_set_clear_func(source->files, clear_source_file);
    for (guint i = 0; i < group->paths->len; i++) {
        SourceFile file = *(SourceFile *)g_hash_table_lookup(opened, group->paths->pdata[i]);
        file.path = g_strdup(group->paths->pdata[i]);
        source->parts += file.parts;
        g_array_append_val(source->files, file);
    }
    g_string_append_printf(sql, " FROM " DECODED_FUNCTION "(%u) scan WHERE true", sources->len);
    tables_add_numbered_source(DECODED_FUNCTION, sources->len);
    g_ptr_array_add(sources, source);
}

static const Source *find_source(int index)
{
    return sources->pdata[index];
}

static void note_fault(GError *fault)
{
    if (!g_atomic_pointer_compare_and_exchange(&first_fault, NULL, fault))
        g_error_free(fault);
}

bool decoded_set_up(Duck *duck, GError **error)
{
    if (sources)
        return true;
    sources = g_ptr_array_new_with_free_func(free_source);
    roots = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                  (GDestroyNotify)stored_field_free);
    opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return function_register(duck->connection, (FunctionHost){find_source, note_fault}) ||
           error_set(error, ERR_INTERNAL, "The engine refused the function that decodes files");
}

void decoded_explain(GError **error)
{
    duck_replace_error(g_atomic_pointer_get(&first_fault), error);
}

void decoded_end_query(Duck *duck)
{
    if (!sources || !g_hash_table_size(opened))
        return;
    duck_drop_query(duck);
    g_ptr_array_set_size(sources, 0);
    g_hash_table_remove_all(roots);
    g_hash_table_remove_all(opened);
    g_clear_error(&first_fault);
}
