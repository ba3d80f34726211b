/*
 * The engine's own PARTITION_BY keeps buffers for every partition that it meets, and 1,000 short
 * rows can exhaust a query's memory. So the rows are sorted into a temporary table, which can
 * spill, and the partitions are copied from it one at a time.
 */
#include "exec/worker/write/inserts.h"

#include <inttypes.h>

#include "base/error.h"
#include "exec/worker/write/fields.h"
#include "exec/worker/write/partitioner.h"

#define SORTED "temp.staged_inserts"
/* No column's name ends in a space. */
#define PLACE "\"place \""

static bool append_source(GString *sql, const IcebergSchema *schema,
                          const IcebergPartitionField *field, GError **error)
{
    if (field->transform.kind == TRANSFORM_VOID) {
        g_string_append(sql, "NULL::INTEGER");
        return true;
    }
    g_autofree char *source = fields_reference(schema->fields, field->source_id);
    if (!source)
        return error_set(error, ERR_INVALID, "The table lacks the column of its partition field %s",
                         field->name);
    g_autofree char *type = fields_primitive_type(field->source_type);
    g_string_append_printf(sql, "CAST(%s AS %s)", source, type);
    return true;
}

static char *place_of_row(const IcebergMetadata *metadata, GError **error)
{
    g_autoptr(GString) sql = g_string_new(PARTITIONER_PLACE "(");
    for (guint i = 0; i < metadata->spec->count; i++)
        if (!append_source(g_string_append(sql, i ? ", " : ""), metadata->schema,
                           &metadata->spec->fields[i], error))
            return NULL;
    return g_strconcat(sql->str, ")", NULL);
}

/* The partition need not be known until the query has run. One that never is has only NULLs. */
static bool write_partition(Output *output, const char *query, const Partitioner *partitioner,
                            guint number, GError **error)
{
    g_autoptr(GPtrArray) files = output_copy_rows(output, query, error);
    if (!files)
        return false;
    g_autoptr(GArray) values = number < partitioner_count(partitioner)
                                   ? partitioner_values(partitioner, number)
                                   : g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Bytes)),
                                                      output->metadata->spec->count);
    output_add_data(output, files, values);
    return true;
}

/* Nothing needs sorting. The filter passes every row, and shows it to the partitioner. */
static bool write_fixed(Output *output, const char *rows, const char *place,
                        const Partitioner *partitioner, GError **error)
{
    g_autofree char *query = g_strdup_printf("FROM (%s) WHERE %s >= 0", rows, place);
    return write_partition(output, query, partitioner, 0, error) &&
           (partitioner_count(partitioner) <= 1 ||
            error_set(error, ERR_INTERNAL, "The rows for one partition fell into several"));
}

static bool write_sorted(Output *output, const char *rows, const char *place,
                         const Partitioner *partitioner, GError **error)
{
    g_autofree char *sort = g_strdup_printf("CREATE TEMP TABLE " SORTED " AS SELECT *, %s AS " PLACE
                                            " FROM (%s) ORDER BY " PLACE,
                                            place, rows);
    bool written = duck_execute(output->duck, sort, NULL, error);
    for (guint i = 0; written && i < partitioner_count(partitioner); i++) {
        g_autofree char *query =
            g_strdup_printf("SELECT * EXCLUDE (" PLACE ") FROM " SORTED " WHERE " PLACE
                            " >= %" PRId64 " AND " PLACE " < %" PRId64,
                            (int64_t)i << PLACE_BITS, ((int64_t)i + 1) << PLACE_BITS);
        written = write_partition(output, query, partitioner, i, error);
    }
    duck_run(output->duck, "DROP TABLE IF EXISTS " SORTED, NULL);
    return written;
}

bool inserts_write(Output *output, const char *query, Placement placement, GError **error)
{
    const IcebergSpec *spec = output->metadata->spec;
    g_autofree char *rows = fields_shape(output->metadata->schema->fields, query, error);
    if (!rows)
        return false;
    g_autoptr(Partitioner) partitioner =
        partitioner_new(spec, placement == PLACEMENT_DYNAMIC, output->partition_limit);
    if (!iceberg_spec_is_partitioned(spec))
        return write_partition(output, rows, partitioner, 0, error);
    g_autofree char *place = place_of_row(output->metadata, error);
    return place && (placement == PLACEMENT_FIXED ? write_fixed : write_sorted)(output, rows, place,
                                                                                partitioner, error);
}
