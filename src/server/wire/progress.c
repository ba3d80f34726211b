#include "server/wire/progress.h"

#include <inttypes.h>

#include "base/units.h"

/* Beeline's format needs exactly nine columns. */
static const struct {
    const char *header;
    const char *column; /* of SYS.WM_QUERIES */
    int64_t unit;       /* 0 for text */
} cells[] = {
    {"POOL", "pool_path", 0},        {"STATE", "state", 0},
    {"BYTES_READ", "bytes_read", 1}, {"MEM_MB", "peak_memory_bytes", MIB},
    {"CPU_MS", "cpu_ms", 1},         {"WAIT_MS", "queue_ms", 1},
    {"RUN_MS", "execution_ms", 1},   {"SPILL_MB", "spilled_bytes", MIB},
    {"ROWS", "rows_returned", 1},
};

static char *text_of(const json_t *row, const char *column)
{
    const char *text = json_text_of(row, column);
    return g_strdup(text ? text : "");
}

void progress_describe(HsProgress *progress, const Operation *operation)
{
    g_autoptr(json_t) row =
        operation->producer ? operation->producer->describe(operation->work) : NULL;
    progress->state = row ? PROGRESS_RUNNING : PROGRESS_NOT_AVAILABLE;
    progress->footer = text_of(row, "reason");
    if (!row)
        return;
    progress->start_time = json_integer_of(row, "submit_time") / 1000;
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        g_ptr_array_add(progress->headers, g_strdup(cells[i].header));
        g_ptr_array_add(
            values,
            cells[i].unit && !json_is_null(json_object_get(row, cells[i].column))
                ? g_strdup_printf("%" PRId64,
                                  (int64_t)json_integer_of(row, cells[i].column) / cells[i].unit)
                : text_of(row, cells[i].column));
    }
    g_ptr_array_add(progress->rows, values);
}
