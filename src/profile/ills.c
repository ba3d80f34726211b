#include "profile/ills.h"

#include "base/units.h"
#include "profile/parts.h"
#include "profile/words.h"

/* docs/profiles.md states these. */
#define MANY_FILES 100
#define SMALL_FILE_BYTES MIB
#define MANY_PARTITIONS 10
#define EXPLOSION_FACTOR 10
#define EXPLOSION_ROWS 100000
#define SLOW_READER_MS 100
#define SLOW_READER_PERCENT 20

/* Takes over both texts. */
static void add_ill(json_t *ills, const char *name, json_t *text, json_t *advice)
{
    json_array_append_new(ills,
                          json_pack("{ss so so}", "ill", name, "text", text, "advice", advice));
}

static void check_files(json_t *ills, const json_t *scan, const char *table)
{
    int64_t files = json_integer_of(scan, "files_read");
    int64_t bytes = json_integer_of(scan, "file_bytes");
    if (files / MAX(json_integer_of(scan, "times"), 1) < MANY_FILES ||
        bytes / files >= SMALL_FILE_BYTES)
        return;
    /* No compaction joins the files of different partitions. */
    bool is_spread = files < 2 * json_integer_of(scan, "partitions_read");
    add_ill(ills, ILL_SMALL_FILES,
            json_sprintf("Small files: it read %s of %s, of %s on average.",
                         words_count(files, "file").text, table, words_size(bytes / files).text),
            is_spread ? json_sprintf("fewer, larger partitions of %s", table)
                      : json_sprintf("rewriting %s as larger files (OPTIMIZE TABLE, or INSERT "
                                     "OVERWRITE)",
                                     table));
}

static void check_pruning(json_t *ills, const json_t *scan, const char *table)
{
    const json_t *skipped = json_object_get(scan, "partitions_skipped");
    int64_t read =
        json_integer_of(scan, "partitions_read") / MAX(json_integer_of(scan, "times"), 1);
    if (read >= MANY_PARTITIONS && json_is_integer(skipped) && !json_integer_value(skipped))
        add_ill(ills, ILL_NO_PRUNING,
                json_sprintf("No partition pruned: it read all %s of %s.",
                             words_count(read, "partition").text, table),
                json_sprintf("a filter on the partition columns of %s", table));
}

/* History alone knows of a spill, though not of the limit behind it. */
static void check_spill(json_t *ills, const json_t *profile)
{
    const json_t *spills = json_object_get(profile, "spills");
    int64_t bytes = MAX(json_integer_of(spills, "bytes"),
                        json_integer_of(json_object_get(profile, "query"), "spilled_bytes"));
    if (bytes > 0)
        add_ill(ills, ILL_SPILL,
                json_sprintf("A spill: %s did not fit in its memory, and went to disk.",
                             words_size(bytes).text),
                json_string("more memory (its pool's QUERY_MEMORY_LIMIT, or memory_limit)"));
}

/* Only the worst, as one that explodes makes those above it large. */
static void check_joins(json_t *ills, const json_t *operators)
{
    const json_t *worst = NULL;
    for (size_t i = 0; i < json_array_size(operators); i++) {
        const json_t *each = json_array_get(operators, i);
        const char *name = json_text_of(each, "name");
        int64_t rows = json_integer_of(each, "rows_out");
        int64_t taken = json_integer_of(each, "rows_in");
        if (name && g_str_has_suffix(name, "join") && taken > 0 && rows >= EXPLOSION_ROWS &&
            rows / EXPLOSION_FACTOR >= taken && rows > json_integer_of(worst, "rows_out"))
            worst = each;
    }
    if (worst)
        add_ill(
            ills, ILL_EXPLODING_JOIN,
            json_sprintf("An exploding join: a %s made %s from %s.", json_text_of(worst, "name"),
                         words_count(json_integer_of(worst, "rows_out"), "row").text,
                         words_number(json_integer_of(worst, "rows_in")).text),
            json_string("a join condition that matches fewer rows, or unique keys on one side"));
}

static void check_reader(json_t *ills, const json_t *row)
{
    int64_t ms = json_integer_of(row, "client_wait_ms");
    if (ms >= SLOW_READER_MS && words_percent(ms, parts_whole(row)) >= SLOW_READER_PERCENT)
        add_ill(
            ills, ILL_SLOW_READER,
            json_sprintf("A slow reader: it kept its slot for %s while its client did not fetch.",
                         words_time(ms).text),
            json_string(SLOW_READER_ADVICE));
}

json_t *ills_of(const json_t *profile)
{
    json_t *ills = json_array();
    const json_t *scans = json_object_get(profile, "scans");
    for (size_t i = 0; i < json_array_size(scans); i++) {
        const json_t *scan = json_array_get(scans, i);
        const char *table = json_text_of(scan, "table");
        check_files(ills, scan, table ? table : "a table");
        check_pruning(ills, scan, table ? table : "a table");
    }
    check_spill(ills, profile);
    check_joins(ills, json_object_get(profile, "operators"));
    check_reader(ills, json_object_get(profile, "query"));
    return ills;
}
