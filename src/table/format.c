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
    [FORMAT_MULTIDELIMITED] = {"MULTIDELIMITED", "TEXTFILE", HIVE "serde2.MultiDelimitSerDe",
                               TEXT_CLASSES, .is_text = true},
    [FORMAT_VIEW] = {.name = "VIEW"},
    [FORMAT_ICEBERG] = {"ICEBERG", "ICEBERG", ICEBERG "SerDe", ICEBERG "InputFormat",
                        ICEBERG "OutputFormat", .is_text = false},
    [FORMAT_OTHER] = {.name = "OTHER"},
};

#define SEQUENCE_CLASSES                                                                           \
    "org.apache.hadoop.mapred.SequenceFileInputFormat", HIVE "ql.io.HiveSequenceFileOutputFormat"
#define RC_CLASSES HIVE "ql.io.RCFileInputFormat", HIVE "ql.io.RCFileOutputFormat"

/* Each gives back the values that were written to it, so an Iceberg table can stand in for it. */
static const Format unread[] = {
    {NULL, "SEQUENCEFILE", HIVE "serde2.lazy.LazySimpleSerDe", SEQUENCE_CLASSES, .is_text = false},
    {NULL, "SEQUENCEFILE", HIVE "serde2.lazybinary.LazyBinarySerDe", SEQUENCE_CLASSES,
     .is_text = false},
    {NULL, "RCFILE", HIVE "serde2.columnar.LazyBinaryColumnarSerDe", RC_CLASSES, .is_text = false},
    {NULL, "RCFILE", HIVE "serde2.columnar.ColumnarSerDe", RC_CLASSES, .is_text = false},
};

const Format foreign_serde = {NULL, "TEXTFILE", "", TEXT_CLASSES, .is_text = false};

typedef enum { BY_STORED_AS, BY_SERDE, BY_INPUT_CLASS } Key;

static const Format *find(Key key, const char *text)
{
    for (size_t i = 0; i < FORMAT_COUNT + G_N_ELEMENTS(unread); i++) {
        const Format *format = i < FORMAT_COUNT ? &formats[i] : &unread[i - FORMAT_COUNT];
        const char *const names[] = {format->stored_as, format->serde, format->input_class};
        if (g_strcmp0(names[key], text) == 0)
            return format;
    }
    return NULL;
}

const Format *format_by_name(const char *stored_as)
{
    const Format *format = find(BY_STORED_AS, stored_as);
    if (format || !g_str_has_suffix(stored_as, "FILE"))
        return format;
    g_autofree char *stem = g_strndup(stored_as, strlen(stored_as) - strlen("FILE"));
    return format_with_schema(stem);
}

const Format *format_by_serde(const char *class_name)
{
    if (g_str_equal(class_name, HIVE "contrib.serde2.MultiDelimitSerDe"))
        return &formats[FORMAT_MULTIDELIMITED];
    return g_str_equal(class_name, "org.apache.hive.hcatalog.data.JsonSerDe")
               ? &formats[FORMAT_JSON]
               : find(BY_SERDE, class_name);
}

const Format *format_by_input_class(const char *class_name)
{
    return find(BY_INPUT_CLASS, class_name);
}

TableFormat format_of_pair(const Format *storage, const Format *serde)
{
    bool fits = serde->name && (storage == serde || (storage->is_text && serde->is_text));
    return fits ? (TableFormat)(serde - formats) : FORMAT_OTHER;
}

char *format_refusal(const Format *storage, const char *serde_class)
{
    return storage->name
               ? g_strdup_printf("it has the SerDe %s, which is not supported", serde_class)
               : g_strdup_printf("it is stored as %s, which is not supported", storage->stored_as);
}

bool format_is_delimited(TableFormat format)
{
    return format == FORMAT_TEXT || format == FORMAT_MULTIDELIMITED;
}

const Format *format_with_schema(const char *name)
{
    for (const Format *format = formats; format < formats + FORMAT_COUNT; format++)
        if (format->has_schema && g_ascii_strcasecmp(format->name, name) == 0)
            return format;
    return NULL;
}
