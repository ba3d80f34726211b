#include "server/core/tuning.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "server/core/clock.h"
#include "server/core/tuning_names.h"

#define FLAGS "true|false|1|0"
/* The loop reads these for each statement. */
#define MAX_HONOURED_VALUE 256
#define MAX_KNOWN_NAME 256
#define MAX_SIZE 0x1p62
#define JAVA_ZONE "-Duser.timezone"

/* Impala's scripts put values between quotes. */
static char *bare_word(const char *value)
{
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && strchr("'\"", *value) && value[length - 1] == *value;
    return g_strstrip(g_ascii_strdown(value + is_quoted, (gssize)(length - 2 * (size_t)is_quoted)));
}

bool tuning_is(const char *value, const char *choices)
{
    if (!value)
        return false;
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    g_autofree char *word = bare_word(value);
    return g_strv_contains((const char *const *)words, word);
}

int64_t tuning_count(const char *value)
{
    g_autofree char *word = bare_word(value);
    gint64 count = -1;
    g_ascii_string_to_signed(word, 10, 0, INT64_MAX, &count, NULL);
    return count;
}

/* A bare number is seconds, as in both Hive and Impala. In Hive a negative one is no limit. */
static bool read_seconds(const char *value, int64_t *seconds, GError **error)
{
    g_autofree char *word = bare_word(value);
    bool bare = word[strspn(word, "0123456789")] == '\0';
    bool is_off = !*word || (*word == '-' && g_ascii_isdigit(word[1]));
    g_autofree char *text = g_strconcat(is_off ? "0" : word, bare || is_off ? "s" : "", NULL);
    int64_t milliseconds = 0;
    if (!units_parse(UNIT_TIME, text, &milliseconds, error))
        return false;
    *seconds = milliseconds / 1000 + (milliseconds % 1000 > 0);
    return true;
}

int64_t tuning_seconds(const char *value)
{
    int64_t seconds = 0;
    read_seconds(value, &seconds, NULL);
    return seconds;
}

static bool check_seconds(const char *value, GError **error)
{
    int64_t seconds = 0;
    return read_seconds(value, &seconds, error);
}

/* As Impala spells a size: 512m, 1.5GB. */
static bool read_bytes(const char *value, int64_t *bytes)
{
    static const char prefixes[] = "kmgt";
    g_autofree char *word = bare_word(value);
    *bytes = -1;
    if (!g_regex_match_simple("^(\\d+|(\\d+\\.?\\d*|\\.\\d+) *[kmgt])b?$", word, G_REGEX_RAW, 0))
        return g_str_equal(word, "-1");
    const char *prefix = strpbrk(word, prefixes);
    int64_t unit = prefix ? KIB << 10 * (strchr(prefixes, *prefix) - prefixes) : 1;
    *bytes = (int64_t)MIN(g_ascii_strtod(word, NULL) * (double)unit, MAX_SIZE);
    return true;
}

int64_t tuning_bytes(const char *value)
{
    int64_t bytes = 0;
    read_bytes(value, &bytes);
    return bytes;
}

static bool check_bytes(const char *value, GError **error)
{
    int64_t bytes = 0;
    return read_bytes(value, &bytes) ||
           error_set(error, ERR_INVALID, "'%.100s' is not a size, such as 512m or 2g", value);
}

static bool check_count(const char *value, GError **error)
{
    return tuning_count(value) >= 0 ||
           error_set(error, ERR_INVALID, "'%.100s' is not a whole number from 0 up", value);
}

static bool check_number(const char *value, GError **error)
{
    g_autofree char *word = bare_word(value);
    return g_ascii_string_to_signed(word, 10, INT64_MIN, INT64_MAX, NULL, NULL) ||
           error_set(error, ERR_INVALID, "'%.100s' is not a whole number", value);
}

static bool check_choice(const char *value, const char *choices, GError **error)
{
    return tuning_is(value, choices) ||
           error_set(error, ERR_INVALID, "'%.100s' is not one of %s", value, choices);
}

/* Hive takes any other word for nonstrict, and scripts that work there have these. */
static bool check_mode(const char *value, GError **error)
{
    return tuning_is(value, "nostrict|non-strict|nonstrick") ||
           check_choice(value, "strict|nonstrict", error);
}

/* Scripts often give it the value that is meant for its mode, which Hive takes for true. */
static bool check_dynamic(const char *value, GError **error)
{
    return tuning_is(value, "nonstrict") || check_choice(value, FLAGS, error);
}

/* For those that are judged where they are used. */
static bool check_nothing(const char *value G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

/* Each has either a check or a choice of values. */
typedef struct {
    const char *name;
    bool (*check)(const char *value, GError **error);
    const char *choices;
} HonouredSetting;

static const HonouredSetting honoured[] = {
    {RUNNING_LIMIT_SETTING, check_seconds, NULL},
    {TIMEOUT_SETTING, check_seconds, NULL},
    {IDLE_QUERY_SETTING, check_seconds, NULL},
    {IDLE_SESSION_SETTING, check_seconds, NULL},
    {CPU_LIMIT_SETTING, check_seconds, NULL},
    {ROWS_LIMIT_SETTING, check_count, NULL},
    {MEMORY_LIMIT_SETTING, check_bytes, NULL},
    {SCRATCH_LIMIT_SETTING, check_bytes, NULL},
    {SCAN_LIMIT_SETTING, check_bytes, NULL},
    {IGNORE_MISSING_SETTING, NULL, FLAGS},
    {SUBSTITUTE_SETTING, NULL, FLAGS},
    {NULLS_LAST_SETTING, NULL, "true|false"},
    {UTF8_SETTING, NULL, FLAGS},
    {EXPANSION_SETTING, NULL, FLAGS},
    {ZONE_SETTING, clock_check, NULL},
    {UNIX_ZONE_SETTING, NULL, FLAGS},
    {PROGRESS_SETTING, NULL, FLAGS},
    {DYNAMIC_SETTING, check_dynamic, NULL},
    {DYNAMIC_MODE_SETTING, check_mode, NULL},
    {MAX_PARTITIONS_SETTING, check_count, NULL},
    {MAX_NODE_PARTITIONS_SETTING, check_count, NULL},
    {MAX_FILES_SETTING, check_count, NULL},
    {DIALECT_SETTING, NULL, "hive|impala"},
    {FORMATTER_SETTING, NULL, "datetime|simple"},
    {QUOTING_SETTING, NULL, "column|standard|none"},
    {STRICT_TIMESTAMPS_SETTING, NULL, FLAGS},
    {MSCK_SETTING, NULL, "throw|skip|ignore"},
    {INTEGER_SECONDS_SETTING, NULL, FLAGS},
    {STRICT_INSERT_SETTING, NULL, FLAGS},
    {MASKING_SETTING, NULL, "sha256|sha512"},
    {TYPE_CHANGES_SETTING, NULL, FLAGS},
    {FORMAT_SETTING, NULL, "textfile|parquet|orc|rcfile|sequencefile"},
    {MANAGED_FORMAT_SETTING, check_nothing, NULL},
    {COMPRESS_SETTING, NULL, FLAGS},
    {CODEC_SETTING, check_nothing, NULL},
    {OLD_CODEC_SETTING, check_nothing, NULL},
    {IMPALA_FORMAT_SETTING, NULL, "text|parquet|json|orc|avro|rc_file|sequence_file|kudu|iceberg"},
};

static const HonouredSetting *find_honoured(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(honoured); i++)
        if (g_str_equal(honoured[i].name, name))
            return &honoured[i];
    return NULL;
}

static const FixedSetting *find_fixed(const FixedSetting *list, const char *name)
{
    for (const FixedSetting *fixed = list; fixed->pattern; fixed++)
        if (g_pattern_match_simple(fixed->pattern, name))
            return fixed;
    return NULL;
}

static bool is_listed(const char *const *patterns, const char *name)
{
    while (*patterns && !g_pattern_match_simple(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

Tuning tuning_of(const char *name)
{
    if (find_honoured(name))
        return TUNING_HONOURED;
    if (strnlen(name, MAX_KNOWN_NAME) == MAX_KNOWN_NAME)
        return TUNING_UNKNOWN;
    return find_fixed(tuning_fixed, name) || is_listed(tuning_idle_numbers, name) ||
                   is_listed(tuning_idle_flags, name) || is_listed(tuning_idle, name)
               ? TUNING_IGNORED
               : TUNING_UNKNOWN;
}

bool tuning_is_secret(const char *name)
{
    return is_listed(tuning_secrets, name);
}

bool tuning_asks_for_default(const char *name, const char *value)
{
    return !strchr(name, '.') && find_honoured(name) && tuning_is(value, "|");
}

typedef struct {
    const char *name;
    const char *nearest;
    unsigned distance;
} Search;

/* A short name is allowed one slip, and a long one two. */
static void compare(Search *search, const char *ours)
{
    size_t length = strlen(search->name), our_length = strlen(ours);
    size_t slips = our_length < 10 ? 1 : 2;
    if (length > our_length + slips || our_length > length + slips)
        return;
    unsigned distance = text_distance(search->name, ours);
    if (distance < search->distance && distance <= slips)
        *search = (Search){search->name, ours, distance};
}

const char *tuning_near_miss(const char *name)
{
    static const char *const others[] = {
        "wmapp", "wmpool", "applicationname", "request_pool", "timezone", ENGINE_SETTING,
    };
    Search search = {name, NULL, G_MAXUINT};
    if (strlen(name) > MAX_NEAR_MISS || find_honoured(name) || find_fixed(tuning_fixed, name))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(honoured); i++)
        compare(&search, honoured[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        compare(&search, others[i]);
    for (const FixedSetting *fixed = tuning_fixed; fixed->pattern; fixed++)
        if (!strpbrk(fixed->pattern, "*."))
            compare(&search, fixed->pattern);
    bool means_dialect = g_str_has_prefix(name, "penstock.") || g_str_equal(name, "dialect");
    return search.nearest || !means_dialect ? search.nearest : DIALECT_SETTING;
}

/* Hive's and Hadoop's all have a dot. */
static void add_option(GPtrArray *options, const char *name)
{
    if (!strchr(name, '.') && !g_ptr_array_find_with_equal_func(options, name, g_str_equal, NULL))
        g_ptr_array_add(options, (char *)name);
}

GPtrArray *tuning_impala_options(void)
{
    const char *const *const lists[] = {tuning_idle_numbers, tuning_idle_flags, tuning_idle};
    GPtrArray *options = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(honoured); i++)
        add_option(options, honoured[i].name);
    for (const FixedSetting *fixed = tuning_fixed; fixed->pattern; fixed++)
        add_option(options, fixed->pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            add_option(options, *name);
    add_option(options, "request_pool");
    add_option(options, "timezone");
    g_ptr_array_add(options, DIALECT_SETTING);
    g_ptr_array_sort(options, text_compare_indirect);
    return options;
}

static const FixedSetting *find_fixed_for(const char *name, bool in_impala)
{
    const FixedSetting *fixed = in_impala ? find_fixed(tuning_fixed_in_impala, name) : NULL;
    return fixed ? fixed : find_fixed(tuning_fixed, name);
}

char *tuning_default(const char *name)
{
    const FixedSetting *fixed = find_fixed_for(name, true);
    if (fixed)
        return g_strndup(fixed->values, strcspn(fixed->values, "|"));
    const HonouredSetting *setting = find_honoured(name);
    bool is_limit = setting && setting->check;
    return g_strdup(g_str_equal(name, SCRATCH_LIMIT_SETTING) ? "-1" : is_limit ? "0" : "");
}

static bool refuse(const char *name, const char *value, GError **error)
{
    return error_set(error, ERR_UNSUPPORTED, "Penstock cannot honour %s=%.100s", name,
                     tuning_is_secret(name) ? "..." : value);
}

static bool only_reports(const char *hooks)
{
    g_autofree char *folded = bare_word(hooks);
    g_auto(GStrv) classes = g_strsplit(folded, ",", -1);
    for (char **hook = classes; *hook; hook++)
        if (!is_listed(tuning_idle_hooks, g_strstrip(*hook)))
            return false;
    return true;
}

static bool check_fixed(const FixedSetting *fixed, const char *name, const char *value,
                        GError **error)
{
    bool is_quoted_engine = g_str_equal(name, ENGINE_SETTING) && strpbrk(value, "'\"");
    if ((!is_quoted_engine && tuning_is(value, fixed->values)) ||
        (strstr(name, ".hook") && only_reports(value)))
        return true;
    refuse(name, value, error);
    if (fixed->hint)
        return error_hint(error, "%s", fixed->hint);
    return *fixed->values && error_hint(error, "It always works as with %s=%.*s.", name,
                                        (int)strcspn(fixed->values, "|"), fixed->values);
}

static bool check_form(const char *name, const char *value, GError **error)
{
    const HonouredSetting *setting = find_honoured(name);
    if (setting && strnlen(value, MAX_HONOURED_VALUE + 1) > MAX_HONOURED_VALUE)
        return error_set(error, ERR_LIMIT, "a value has at most %d bytes", MAX_HONOURED_VALUE);
    if (setting)
        return setting->check ? setting->check(value, error)
                              : check_choice(value, setting->choices, error);
    if (is_listed(tuning_idle_numbers, name))
        return check_number(value, error);
    return !is_listed(tuning_idle_flags, name) || check_choice(value, FLAGS, error);
}

bool tuning_check(const char *name, const char *value, const char *dialect, GError **error)
{
    Tuning tuning = tuning_of(name);
    if (tuning == TUNING_UNKNOWN)
        return true;
    /* No value is how Impala says to go back to the default. */
    if (tuning == TUNING_IGNORED && tuning_is(value, "|"))
        return true;
    if (g_str_has_suffix(name, "opts") && strstr(value, JAVA_ZONE)) {
        refuse(name, value, error);
        return error_hint(error, "Leave out " JAVA_ZONE ", and use SET TIME ZONE.");
    }
    const FixedSetting *fixed = find_fixed_for(name, tuning_is(dialect, "impala"));
    if (fixed)
        return check_fixed(fixed, name, value, error);
    if (check_form(name, value, error))
        return true;
    g_prefix_error(error, "%s: ", name);
    return false;
}
