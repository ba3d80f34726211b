#include "table/format.h"

#include <string.h>

#define HIVE "org.apache.hadoop.hive."
#define ICEBERG "org.apache.iceberg.mr.hive.HiveIceberg"
#define TEXT_CLASSES                                                                               \
    "org.apache.hadoop.mapred.TextInputFormat", HIVE "ql.io.HiveIgnoreKeyTextOutputFormat"

const Format formats[FORMAT_COUNT] = {
    [FORMAT_PARQUET] = {"PARQUET", "PARQUET", HIVE "ql.io.parquet.serde.ParquetHiveSerDe",
                        HIVE "ql.io.parquet.MapredParquetInputFormat",
                        HIVE "ql.io.parquet.MapredParquetOutputFormat", .has_schema = true},
    [FORMAT_ORC] = {"ORC", "ORC", HIVE "ql.io.orc.OrcSerde", HIVE "ql.io.orc.OrcInputFormat",
                    HIVE "ql.io.orc.OrcOutputFormat", .has_schema = true},
    [FORMAT_AVRO] = {"AVRO", "AVRO", HIVE "serde2.avro.AvroSerDe",
                     HIVE "ql.io.avro.AvroContainerInputFormat",
                     HIVE "ql.io.avro.AvroContainerOutputFormat", .has_schema = true},
    [FORMAT_TEXT] = {"TEXT", "TEXTFILE", HIVE "serde2.lazy.LazySimpleSerDe", TEXT_CLASSES,
                     .is_text = true},
    [FORMAT_CSV] = {"CSV", "TEXTFILE", HIVE "serde2.OpenCSVSerde", TEXT_CLASSES, .is_text = true},
    [FORMAT_JSON] = {"JSON", "JSONFILE", HIVE "serde2.JsonSerDe", TEXT_CLASSES, .is_text = true},
    [FORMAT_VIEW] = {.name = "VIEW"},
    [FORMAT_ICEBERG] = {"ICEBERG", "ICEBERG", ICEBERG "SerDe", ICEBERG "InputFormat",
                        ICEBERG "OutputFormat", .is_text = false},
    [FORMAT_OTHER] = {.name = "OTHER"},
};

const Format *format_by_name(const char *stored_as)
{
    for (const Format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (g_strcmp0(format->stored_as, stored_as) == 0)
            return format;
    size_t length = strlen(stored_as);
    g_autofree char *stem =
        g_str_has_suffix(stored_as, "FILE") ? g_strndup(stored_as, length - strlen("FILE")) : NULL;
    return stem ? format_with_schema(stem) : NULL;
}

const Format *format_by_serde(const char *class_name)
{
    for (const Format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (g_strcmp0(format->serde, class_name) == 0)
            return format;
    return g_str_equal(class_name, "org.apache.hive.hcatalog.data.JsonSerDe")
               ? &formats[FORMAT_JSON]
               : NULL;
}

const Format *format_by_input_class(const char *class_name)
{
    for (const Format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (g_strcmp0(format->input_class, class_name) == 0)
            return format;
    return NULL;
}

const Format *format_with_schema(const char *name)
{
    for (const Format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (format->has_schema && g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    return NULL;
}
