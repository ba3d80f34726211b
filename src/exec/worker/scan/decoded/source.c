#include "exec/worker/scan/decoded/source.h"

#include "base/error.h"
#include "exec/worker/runtime/duck.h"

struct Pass {
    const Source *source;
    Selection selection;
    GMutex lock;
    guint next_file, next_part;
    uint64_t parts_taken;
};

void source_blame(const char *format, const char *path, const ReadOptions *options, GError **error)
{
    if (error && error_code(*error) != ERR_CANCELLED)
        g_prefix_error(error, "Cannot read the %s file %s%s%s: ", format, path,
                       options->table ? " of " : "", options->table ? options->table : "");
}

Pass *pass_new(const Source *source, const guint *fields, guint count, bool numbers_rows)
{
    Pass *pass = g_new0(Pass, 1);
    pass->source = source;
    pass->selection =
        (Selection){g_memdup2(fields, count * sizeof *fields), count, source->ranges, numbers_rows};
    g_mutex_init(&pass->lock);
    return pass;
}

void pass_free(Pass *pass)
{
    g_free((guint *)pass->selection.fields);
    g_mutex_clear(&pass->lock);
    g_free(pass);
}

void cursor_close(Cursor *cursor)
{
    if (cursor->file)
        cursor->decoder->close(g_steal_pointer(&cursor->file));
    g_clear_pointer(&cursor->reader, file_close);
}

static const SourceFile *file_at(const Pass *pass, guint index)
{
    return &g_array_index(pass->source->files, SourceFile, index);
}

static bool take_part(Pass *pass, Cursor *cursor, guint *file, guint *part)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pass->lock);
    if (pass->parts_taken == pass->source->parts)
        return false;
    for (; pass->next_part == file_at(pass, pass->next_file)->parts; pass->next_part = 0)
        pass->next_file++;
    cursor->part = pass->parts_taken++;
    *file = pass->next_file;
    *part = pass->next_part++;
    return true;
}

static bool open_file(const Pass *pass, Cursor *cursor, guint index, GError **error)
{
    if (cursor->file && cursor->file_index == index)
        return true;
    cursor_close(cursor);
    cursor->decoder = pass->source->decoder;
    cursor->file_index = index;
    if (!(cursor->reader = file_open(file_at(pass, index)->path, error)))
        return false;
    if (!file_is_unchanged(file_info(cursor->reader), &file_at(pass, index)->info))
        return error_set(error, ERR_STORAGE, "it was replaced while the query ran");
    return (cursor->file = cursor->decoder->open(cursor->reader, &pass->source->options, error));
}

static int64_t read_on(Pass *pass, Cursor *cursor, const duckdb_vector *vectors, GError **error)
{
    for (guint file = 0, part = 0; duck_goes_on(error); cursor->is_in_part = false) {
        if (!cursor->is_in_part) {
            if (!take_part(pass, cursor, &file, &part))
                return 0;
            if (!open_file(pass, cursor, file, error) ||
                !cursor->decoder->start(cursor->file, &pass->selection, part, error))
                return -1;
            cursor->is_in_part = true;
        }
        int64_t rows = cursor->decoder->read(cursor->file, vectors, &cursor->first_row, error);
        if (rows)
            return rows;
    }
    return -1;
}

int64_t pass_read(Pass *pass, Cursor *cursor, const duckdb_vector *vectors, GError **error)
{
    const Source *source = pass->source;
    int64_t rows = read_on(pass, cursor, vectors, error);
    if (rows < 0)
        source_blame(source->format, file_at(pass, cursor->file_index)->path, &source->options,
                     error);
    return rows;
}
