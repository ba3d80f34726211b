#include "exec/worker/scan/parquet/writer.h"

#include <string.h>

#include "exec/worker/scan/parquet/footer.h"

#define VERSION(major, minor) ((major)*1000 + (minor))

typedef enum {
    MARK_HIVE_ZONE,
    MARK_HIVE_OLD_ZONES,
    MARK_HIVE_PROLEPTIC,
    MARK_SPARK_SCHEMA,
    MARK_SPARK_VERSION,
    MARK_SPARK_ZONE,
    MARK_SPARK_JULIAN,
    MARK_SPARK_JULIAN_INT96,
    MARK_COUNT
} Mark;

static const char *const keys[MARK_COUNT] = {
    [MARK_HIVE_ZONE] = "writer.time.zone",
    [MARK_HIVE_OLD_ZONES] = "writer.zone.conversion.legacy",
    [MARK_HIVE_PROLEPTIC] = "writer.date.proleptic",
    [MARK_SPARK_SCHEMA] = "org.apache.spark.sql.parquet.row.metadata",
    [MARK_SPARK_VERSION] = "org.apache.spark.version",
    [MARK_SPARK_ZONE] = "org.apache.spark.timeZone",
    [MARK_SPARK_JULIAN] = "org.apache.spark.legacyDateTime",
    [MARK_SPARK_JULIAN_INT96] = "org.apache.spark.legacyINT96",
};

typedef struct {
    bool has[MARK_COUNT];
    char start[MARK_COUNT][WRITER_MAX_ZONE]; /* of the value */
} Marks;

static void copy_start(char start[WRITER_MAX_ZONE], CompactBytes text)
{
    if (text.length)
        memcpy(start, text.at, MIN(text.length, WRITER_MAX_ZONE - 1));
}

static void read_pair(Compact *in, Marks *marks)
{
    CompactBytes parts[PAIR_VALUE + 1] = {0};
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (field.type == COMPACT_BINARY && (field.id == PAIR_KEY || field.id == PAIR_VALUE))
            parts[field.id] = compact_bytes(in);
        else
            compact_skip(in, field);
    }
    for (Mark mark = 0; parts[PAIR_KEY].at && mark < MARK_COUNT; mark++)
        if (!marks->has[mark] && parts[PAIR_KEY].length == strlen(keys[mark]) &&
            memcmp(parts[PAIR_KEY].at, keys[mark], parts[PAIR_KEY].length) == 0) {
            marks->has[mark] = true;
            copy_start(marks->start[mark], parts[PAIR_VALUE]);
        }
}

static bool is_true(const Marks *marks, Mark mark)
{
    return g_ascii_strcasecmp(marks->start[mark], "true") == 0;
}

/* Of the major.minor that follows `prefix`, or -1 if the text starts otherwise. */
static int version_after(const char *text, const char *prefix)
{
    if (!g_str_has_prefix(text, prefix))
        return -1;
    char *rest = NULL;
    guint64 major = g_ascii_strtoull(text + strlen(prefix), &rest, 10);
    guint64 minor = *rest == '.' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
    return (int)VERSION(MIN(major, 999), MIN(minor, 999));
}

static bool is_before(const char *created_by, const char *prefix, int fixed_in)
{
    int version = version_after(created_by, prefix);
    return version >= 0 && version < fixed_in;
}

/*
 * Every Hive counts an INT96's days on the Julian calendar before 1582. Hive 3.1.2 and 3.1.3 name
 * their zone, and write Gregorian dates without saying so.
 */
static void follow_hive(Writer *writer, const Marks *marks)
{
    bool has_zone = marks->has[MARK_HIVE_ZONE];
    writer->kind = WRITER_HIVE;
    writer->int96_is_instant = writer->julian_int96 = true;
    writer->julian_dates =
        marks->has[MARK_HIVE_PROLEPTIC] ? !is_true(marks, MARK_HIVE_PROLEPTIC) : !has_zone;
    writer->has_old_zones =
        marks->has[MARK_HIVE_OLD_ZONES] ? is_true(marks, MARK_HIVE_OLD_ZONES) : !has_zone;
}

/* Before 2.4 Spark left no version. */
static void follow_spark(Writer *writer, const Marks *marks)
{
    int version = version_after(marks->start[MARK_SPARK_VERSION], "");
    writer->kind = WRITER_SPARK;
    writer->int96_is_instant = writer->has_old_zones = true;
    writer->julian_dates = writer->julian_int64 =
        version < VERSION(3, 0) || marks->has[MARK_SPARK_JULIAN];
    writer->julian_int96 = version < VERSION(3, 1) || marks->has[MARK_SPARK_JULIAN_INT96];
}

Writer writer_identify(CompactBytes created_by, Compact pairs, const char *root)
{
    Marks marks = {0};
    for (size_t count = compact_structs(&pairs); count; count--)
        read_pair(&pairs, &marks);
    char program[WRITER_MAX_ZONE] = {0};
    copy_start(program, created_by);
    bool is_java = g_str_has_prefix(program, "parquet-mr");
    bool has_hives_marks = marks.has[MARK_HIVE_ZONE] || marks.has[MARK_HIVE_OLD_ZONES] ||
                           marks.has[MARK_HIVE_PROLEPTIC];
    Writer writer = {
        .int96_is_instant = is_java,
        /* DuckDB gives a column with a NaN no bounds at all. */
        .bounds_hide_nan = version_after(program, "DuckDB version v") < VERSION(1, 3),
        .spoils_real_bounds = is_before(program, "impala version ", VERSION(3, 1)) ||
                              is_before(program, "parquet-cpp version ", VERSION(1, 5)),
        .spoils_statistics_of_bytes =
            is_before(program, "parquet-cpp version ", VERSION(6, 0)) ||
            is_before(program, "parquet-cpp-arrow version ", VERSION(6, 0)) ||
            is_before(program, "parquet-rs version ", VERSION(6, 0)),
        .miscounts_nested_nulls = !is_java && !g_str_has_prefix(program, "DuckDB"),
    };
    if (g_str_has_prefix(program, "impala"))
        writer.kind = WRITER_IMPALA;
    else if (marks.has[MARK_SPARK_VERSION] || (is_java && marks.has[MARK_SPARK_SCHEMA]))
        follow_spark(&writer, &marks);
    /* Trino names a zone as Hive does, but knows one calendar. */
    else if (!g_str_has_prefix(program, "parquet-mr-trino") &&
             (has_hives_marks || (is_java && g_str_equal(root, "hive_schema"))))
        follow_hive(&writer, &marks);
    memcpy(writer.zone, marks.start[writer.kind == WRITER_SPARK ? MARK_SPARK_ZONE : MARK_HIVE_ZONE],
           WRITER_MAX_ZONE);
    return writer;
}
