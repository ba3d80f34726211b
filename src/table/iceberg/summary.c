#include "table/iceberg/summary.h"

#include <inttypes.h>

#define TOTAL_BYTES "total-files-size"
#define TOTAL_EQUALITY_ROWS "total-equality-deletes"

void iceberg_tally_add(IcebergTally *tally, const IcebergFile *file)
{
    tally->files[file->content]++;
    *(file->by_equality ? &tally->equality_rows : &tally->rows[file->content]) += file->rows;
    tally->bytes += file->bytes;
}

static void put(json_t *summary, const char *name, int64_t count)
{
    json_object_set_new(summary, name, json_sprintf("%" PRId64, count));
}

static void put_tally(json_t *summary, const char *const names[5], const IcebergTally *tally)
{
    const int64_t counts[] = {tally->files[ICEBERG_DATA], tally->rows[ICEBERG_DATA],
                              tally->files[ICEBERG_POSITION_DELETES],
                              tally->rows[ICEBERG_POSITION_DELETES], tally->bytes};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (counts[i])
            put(summary, names[i], counts[i]);
}

/* A manifest list counts the rows of both kinds of delete file together. */
static void put_totals(json_t *summary, const GPtrArray *manifests, int64_t equality_rows)
{
    IcebergTally total = {0};
    for (guint i = 0; i < manifests->len; i++) {
        const IcebergManifest *manifest = manifests->pdata[i];
        for (IcebergStatus status = ICEBERG_EXISTING; status <= ICEBERG_ADDED; status++) {
            total.files[manifest->content] += manifest->files[status];
            total.rows[manifest->content] += manifest->rows[status];
        }
    }
    equality_rows = CLAMP(equality_rows, 0, total.rows[ICEBERG_POSITION_DELETES]);
    put(summary, "total-data-files", total.files[ICEBERG_DATA]);
    put(summary, "total-records", total.rows[ICEBERG_DATA]);
    put(summary, "total-delete-files", total.files[ICEBERG_POSITION_DELETES]);
    put(summary, "total-position-deletes", total.rows[ICEBERG_POSITION_DELETES] - equality_rows);
    put(summary, TOTAL_EQUALITY_ROWS, equality_rows);
}

json_t *iceberg_summary_new(const char *operation, const IcebergTally *added,
                            const IcebergTally *removed, const GPtrArray *manifests,
                            const IcebergSnapshot *parent)
{
    static const char *const added_names[] = {"added-data-files", "added-records",
                                              "added-delete-files", "added-position-deletes",
                                              "added-files-size"};
    static const char *const removed_names[] = {"deleted-data-files", "deleted-records",
                                                "removed-delete-files", "removed-position-deletes",
                                                "removed-files-size"};
    json_t *summary = json_pack("{ss}", "operation", operation);
    put_tally(summary, added_names, added);
    put_tally(summary, removed_names, removed);
    const char *equality = parent ? json_text_of(parent->summary, TOTAL_EQUALITY_ROWS) : NULL;
    int64_t equality_rows = equality ? g_ascii_strtoll(equality, NULL, 10) : 0;
    put_totals(summary, manifests, MAX(equality_rows, 0) - removed->equality_rows);
    const char *before = parent ? json_text_of(parent->summary, TOTAL_BYTES) : "0";
    gint64 bytes = 0;
    if (before && g_ascii_string_to_signed(before, 10, 0, G_MAXINT64 / 2, &bytes, NULL))
        put(summary, TOTAL_BYTES, bytes + added->bytes - removed->bytes);
    return summary;
}
