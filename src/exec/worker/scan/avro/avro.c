#include "exec/worker/scan/avro/avro.h"

#include "base/error.h"
#include "exec/worker/scan/avro/blocks.h"
#include "exec/worker/scan/avro/sink.h"
#include "exec/worker/scan/decoded/decoded.h"
#include "exec/worker/scan/stored/external.h"
#include "table/avro/declared.h"

typedef struct {
    Blocks blocks;
    AvroSchema *reader; /* may be NULL */
    Clock clock;
    const Selection *selection;
    AvroField *root;
    Sink *sink;
    int64_t row;
} File;

static void close_file(void *data)
{
    File *file = data;
    g_clear_pointer(&file->sink, sink_free);
    stored_field_free((StoredField *)file->root);
    g_clear_pointer(&file->reader, avro_schema_free);
    blocks_clear(&file->blocks);
    g_free(file);
}

static void *open_file(const FileReader *reader, const ReadOptions *options, GError **error)
{
    File *file = g_new0(File, 1);
    if (blocks_open(&file->blocks, reader, error) &&
        (!options->schema || (file->reader = avro_schema_new(options->schema, error)))) {
        file->clock = clock_of_writer(file->blocks.header.properties, options->is_iceberg);
        return file;
    }
    close_file(file);
    return NULL;
}

static StoredField *describe(void *data, Contents *contents, GError **error)
{
    File *file = data;
    *contents =
        (Contents){blocks_guess_rows(&file->blocks, error), true, blocks_parts(&file->blocks)};
    return contents->rows < 0 ? NULL
                              : &avro_fields(file->blocks.header.schema, file->reader)->stored;
}

/* A row's number is known only by counting from the start, so the first part then has them all. */
static bool start(void *data, const Selection *selection, guint part, GError **error)
{
    File *file = data;
    file->selection = selection;
    file->row = 0;
    if (!file->root) {
        file->root = avro_fields(file->blocks.header.schema, file->reader);
        file->sink = sink_new(file->root, selection, &file->clock, error);
    }
    guint parts = blocks_parts(&file->blocks);
    bool is_whole = selection->numbers_rows;
    return file->sink && blocks_start(&file->blocks, is_whole && part ? parts : part,
                                      is_whole ? parts : part + 1, error);
}

static int64_t read_rows(void *data, const duckdb_vector *vectors, int64_t *first_row,
                         GError **error)
{
    File *file = data;
    Blocks *blocks = &file->blocks;
    sink_attach(file->sink, file->selection, vectors);
    int64_t rows = 0;
    for (int64_t room = (int64_t)duckdb_vector_size(); rows < room;) {
        if (!blocks->records_left && !blocks_next(blocks, error))
            return -1;
        if (!blocks->records_left)
            break;
        int64_t count = MIN(room - rows, blocks->records_left);
        if (!sink_take(file->sink, &blocks->records, (idx_t)rows, (idx_t)count, error))
            return -1;
        blocks->records_left -= count;
        rows += count;
    }
    *first_row = file->row;
    file->row += rows;
    return rows;
}

static const FileFormat format;

static bool open_stored(const char *path, const ReadOptions *options, StoredFile *file,
                        GError **error)
{
    static const Decoder decoder = {open_file, close_file, describe, start, read_rows};
    return decoded_open(&format, &decoder, path, options, file, error);
}

static const FileFormat format = {"Avro", open_stored, decoded_project, decoded_append_scan};

static char *relation(const Duck *duck G_GNUC_UNUSED, const ScanFiles *files,
                      const GPtrArray *filters, GError **error)
{
    g_autoptr(json_t) schema = NULL;
    if (avro_schema_property(files->table) &&
        !(schema = avro_declared_schema(files->table, files->storage, error)))
        return NULL;
    return external_relation(&format, (ReadOptions){.schema = schema}, files, filters, error);
}

const Scanner avro_scanner = {
    .files = &format,
    .set_up = decoded_set_up,
    .relation = relation,
    .explain = decoded_explain,
    .end_query = decoded_end_query,
};
