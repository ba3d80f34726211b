#include "exec/worker/scan/parquet/conversion.h"

#include "base/text.h"
#include "exec/worker/scan/parquet/amend.h"
#include "exec/worker/scan/parquet/moments.h"
#include "sql/query/print/type.h"

static bool is_time_of_day(const ParquetField *leaf)
{
    Annotation annotation = leaf->element.annotation;
    return annotation == ANNOTATION_TIME_MILLIS || annotation == ANNOTATION_TIME_MICROS ||
           annotation == ANNOTATION_TIME_NANOS;
}

static const char *type_in_engine(const Conversion *conversion, const StoredField *stored)
{
    static const char *const plain[] = {"BOOLEAN",   "INTEGER", "BIGINT",
                                        "TIMESTAMP", "FLOAT",   "DOUBLE"};
    static const char *const special[ANNOTATION_COUNT] = {
        [ANNOTATION_UINT_8] = "UTINYINT",   [ANNOTATION_UINT_16] = "USMALLINT",
        [ANNOTATION_UINT_32] = "UINTEGER",  [ANNOTATION_UINT_64] = "UBIGINT",
        [ANNOTATION_INTERVAL] = "INTERVAL", [ANNOTATION_UUID] = "UUID",
    };
    const ParquetConversion *parquet = (const ParquetConversion *)conversion;
    const ParquetField *leaf = (const ParquetField *)stored;
    Element shown = amend_leaf(leaf, parquet->text_is_bytes);
    if (shown.annotation == ANNOTATION_NONE && shown.physical < PHYSICAL_BYTES)
        return plain[shown.physical];
    if (shown.annotation == ANNOTATION_NONE)
        return parquet->bytes_are_text ? "VARCHAR" : "BLOB";
    if (special[shown.annotation])
        return special[shown.annotation];
    return is_time_of_day(leaf) ? "TIME" : print_type(conversion->build, stored->type);
}

static const char *read_time(const Conversion *conversion, const StoredField *stored, Wanted wanted,
                             const char *source, const char **cause)
{
    Build *build = conversion->build;
    const Writer *writer = ((const ParquetConversion *)conversion)->writer;
    const ParquetField *leaf = (const ParquetField *)stored;
    const char *time = moments_decode(build, leaf, writer, source);
    /* Iceberg's own rules say what its times mean. */
    if (!wanted.field)
        time = moments_as_written(build, leaf, writer, time);
    if (!time) {
        g_autofree char *zone = text_printable(writer->zone, -1);
        *cause = build_text(build, "times of the unknown zone '%s'", zone);
    }
    return time;
}

ParquetConversion parquet_conversion(Build *build, const Writer *writer, bool text_is_bytes,
                                     bool bytes_are_text)
{
    return (ParquetConversion){
        {build, "Parquet", NULL, type_in_engine, read_time}, writer, text_is_bytes, bytes_are_text};
}
