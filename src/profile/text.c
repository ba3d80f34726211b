#include "profile/text.h"

#include "base/text.h"
#include "profile/parts.h"
#include "profile/words.h"

#define MAX_STATEMENT_BYTES 300
#define MAX_REASON_BYTES 500
#define MAX_INDENT 40

/* Prints one element of a list of the profile's. */
typedef void (*ItemPrinter)(GPtrArray *lines, const json_t *item, const json_t *profile);

static void say(GPtrArray *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(GPtrArray *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(lines, text_printable(g_strchomp(line), -1));
}

static void say_heading(GPtrArray *lines, const char *heading)
{
    say(lines, " ");
    say(lines, "%s", heading);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_text_of(object, key);
    return text ? text : "";
}

static Words time_of(const json_t *object, const char *key)
{
    return words_time(json_integer_of(object, key));
}

static Words size_of(const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key)) ? (Words){"-"}
                                                      : words_size(json_integer_of(object, key));
}

/* A dash where it is not known. */
static Words number_of(const json_t *object, const char *key)
{
    return json_is_number(json_object_get(object, key)) ? words_number(json_integer_of(object, key))
                                                        : (Words){"-"};
}

static void say_field(GPtrArray *lines, const char *name, const char *value, size_t max_bytes)
{
    if (!value)
        return;
    g_autofree char *start = text_shorten(value, max_bytes);
    say(lines, "  %-12s %s", name, g_strdelimit(start, "\t\r\n", ' '));
}

static void say_query(GPtrArray *lines, const json_t *row)
{
    static const struct {
        const char *name, *column;
    } fields[] = {
        {"State", "state"},           {"Reason", "reason"},           {"User", "user_name"},
        {"Proxy user", "proxy_user"}, {"Application", "application"}, {"Pool", "pool_path"},
        {"Engine", "engine"},         {"Fingerprint", "fingerprint"}};
    g_autofree char *heading = g_strconcat("Query ", text_of(row, "query_id"), NULL);
    say_heading(lines, heading);
    say_field(lines, "Statement", json_text_of(row, "statement"), MAX_STATEMENT_BYTES);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        say_field(lines, fields[i].name, json_text_of(row, fields[i].column), MAX_REASON_BYTES);
    g_autoptr(GDateTime) submitted =
        g_date_time_new_from_unix_utc(json_integer_of(row, "submit_time") / G_USEC_PER_SEC);
    g_autofree char *time = submitted ? g_date_time_format(submitted, "%F %T UTC") : NULL;
    say_field(lines, "Submitted", time, MAX_REASON_BYTES);
    say(lines, "  %-12s %s of CPU and %s of memory; read %s, returned %s", "Used",
        time_of(row, "cpu_ms").text, size_of(row, "peak_memory_bytes").text,
        size_of(row, "bytes_read").text,
        words_count(json_integer_of(row, "rows_returned"), "row").text);
}

static void say_part(GPtrArray *lines, const json_t *part, const json_t *profile)
{
    int64_t whole = parts_whole(json_object_get(profile, "query"));
    say(lines, "  %9s %4d%%  %s", time_of(part, "ms").text,
        words_percent(json_integer_of(part, "ms"), whole), text_of(part, "label"));
}

static const char *in_pool(const json_t *item)
{
    return json_text_of(item, "pool") && *text_of(item, "pool") != '<' ? " in pool " : "";
}

static const char *pool_of(const json_t *item)
{
    return *in_pool(item) ? text_of(item, "pool") : "";
}

static void say_wait(GPtrArray *lines, const json_t *wait, const json_t *profile G_GNUC_UNUSED)
{
    say(lines, "  %9s  %s%s%s", time_of(wait, "ms").text, text_of(wait, "limit"), in_pool(wait),
        pool_of(wait));
}

static void say_span(GPtrArray *lines, const json_t *span, const json_t *profile G_GNUC_UNUSED)
{
    say(lines, "  at %9s  for %9s  %s%s%s%s", time_of(span, "start_ms").text,
        time_of(span, "ms").text, parts_label(json_text_of(span, "cause")),
        *in_pool(span) ? "," : "", in_pool(span), pool_of(span));
}

static void say_holder(GPtrArray *lines, const json_t *holder, const json_t *profile G_GNUC_UNUSED)
{
    const char *id = json_text_of(holder, "query_id");
    const char *user = json_text_of(holder, "user_name");
    say(lines, "  %9s  %-5s  %s%s%s%s%s%s", time_of(holder, "ms").text, text_of(holder, "held"),
        id ? "query " : "other queries", id ? id : "", user ? " of " : "", user ? user : "",
        in_pool(holder), pool_of(holder));
}

static int64_t operators_us(const json_t *profile)
{
    const json_t *operators = json_object_get(profile, "operators");
    int64_t total = 0;
    for (size_t i = 0; i < json_array_size(operators); i++)
        total += json_integer_of(json_array_get(operators, i), "time_us");
    return total;
}

#define OPERATOR_COLUMNS "  %9s %5s %14s %14s  "

static void say_operator(GPtrArray *lines, const json_t *step, const json_t *profile)
{
    int64_t us = json_integer_of(step, "time_us");
    g_autofree char *share = g_strdup_printf("%d%%", words_percent(us, operators_us(profile)));
    say(lines, OPERATOR_COLUMNS "%*s%s%s%s", words_fine_time(us).text, share,
        number_of(step, "rows_in").text, number_of(step, "rows_out").text,
        (int)CLAMP(2 * json_integer_of(step, "depth"), 0, MAX_INDENT), "", text_of(step, "name"),
        json_text_of(step, "table") ? " of " : "", text_of(step, "table"));
}

static void append_reads(GString *line, const json_t *scan, const char *noun)
{
    g_autofree char *read = g_strconcat(noun, "s_read", NULL);
    g_autofree char *skipped = g_strconcat(noun, "s_skipped", NULL);
    g_autofree char *least = g_strconcat(skipped, "_at_least", NULL);
    if (!json_object_get(scan, read))
        return;
    g_string_append_printf(line, "; %s read", words_count(json_integer_of(scan, read), noun).text);
    if (json_object_get(scan, skipped))
        g_string_append_printf(line, ", %s skipped", number_of(scan, skipped).text);
    else if (json_object_get(scan, least))
        g_string_append_printf(line, ", at least %s skipped", number_of(scan, least).text);
}

static void say_scan(GPtrArray *lines, const json_t *scan, const json_t *profile G_GNUC_UNUSED)
{
    bool is_remote = json_object_get(scan, "splits");
    g_autoptr(GString) line =
        g_string_new(size_of(scan, is_remote ? "bytes_read" : "file_bytes").text);
    if (is_remote)
        g_string_append_printf(line, " in %s",
                               words_count(json_integer_of(scan, "splits"), "split").text);
    append_reads(line, scan, "file");
    append_reads(line, scan, "partition");
    if (json_integer_of(scan, "times") > 1)
        g_string_append_printf(line, "; in %s scans", number_of(scan, "times").text);
    say(lines, "  %s: %s", text_of(scan, "table"), line->str);
}

static void say_firing(GPtrArray *lines, const json_t *firing, const json_t *profile)
{
    int64_t after_us = json_integer_of(firing, "event_time") -
                       json_integer_of(json_object_get(profile, "query"), "submit_time");
    say(lines, "  at %9s  trigger %s: %s%s%s, when %s (it was %s)",
        words_time(MAX(after_us, 0) / G_TIME_SPAN_MILLISECOND).text,
        text_of(firing, "trigger_name"), text_of(firing, "action"),
        json_text_of(firing, "destination_pool") ? " TO " : "", text_of(firing, "destination_pool"),
        text_of(firing, "trigger_expression"), number_of(firing, "counter_value").text);
}

static void say_ill(GPtrArray *lines, const json_t *ill, const json_t *profile G_GNUC_UNUSED)
{
    say(lines, "  %s", text_of(ill, "text"));
    say(lines, "    What would help: %s.", text_of(ill, "advice"));
}

static void say_note(GPtrArray *lines, const json_t *note, const json_t *profile G_GNUC_UNUSED)
{
    say(lines, "  %s", json_string_value(note));
}

static Words growth_of(const json_t *growth, const char *key)
{
    return json_text_is(growth, "unit", "ms")      ? time_of(growth, key)
           : json_text_is(growth, "unit", "bytes") ? size_of(growth, key)
                                                   : number_of(growth, key);
}

static void say_baseline(GPtrArray *lines, const json_t *baseline)
{
    const json_t *grew = json_object_get(baseline, "grew");
    if (!json_is_object(baseline))
        return;
    say_heading(lines, "Baseline");
    say(lines, "  %s", text_of(baseline, "summary"));
    for (size_t i = 0; i < json_array_size(grew); i++) {
        const json_t *growth = json_array_get(grew, i);
        say(lines, "  %9s, usually %s: %s", growth_of(growth, "value").text,
            growth_of(growth, "usual").text, text_of(growth, "label"));
    }
}

static void say_spills(GPtrArray *lines, const json_t *spills)
{
    if (!spills)
        return;
    say_heading(lines, "Spills");
    say(lines, "  %s went to disk, under a memory limit of %s", size_of(spills, "bytes").text,
        size_of(spills, "memory_limit").text);
}

static void say_list(GPtrArray *lines, const char *heading, const json_t *list, ItemPrinter print,
                     const json_t *profile)
{
    if (json_array_size(list))
        say_heading(lines, heading);
    if (json_array_size(list) && print == say_operator)
        say(lines, OPERATOR_COLUMNS, "time", "share", "rows in", "rows out");
    for (size_t i = 0; i < json_array_size(list); i++)
        print(lines, json_array_get(list, i), profile);
}

GPtrArray *profile_text(const json_t *profile)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    const json_t *timeline = json_object_get(profile, "timeline");
    say(lines, "%s", text_of(json_object_get(profile, "verdict"), "text"));
    say_query(lines, json_object_get(profile, "query"));
    say_list(lines, "Time", json_object_get(profile, "parts"), say_part, profile);
    say_list(lines, "Timeline", json_object_get(timeline, "spans"), say_span, profile);
    say_list(lines, "Limits that it waited on", json_object_get(timeline, "waits"), say_wait,
             profile);
    say_list(lines, "Who held the slots and cores", json_object_get(profile, "holders"), say_holder,
             profile);
    say_list(lines, "Operators", json_object_get(profile, "operators"), say_operator, profile);
    say_list(lines, "Files", json_object_get(profile, "scans"), say_scan, profile);
    say_spills(lines, json_object_get(profile, "spills"));
    say_list(lines, "Firings", json_object_get(profile, "firings"), say_firing, profile);
    say_baseline(lines, json_object_get(profile, "baseline"));
    say_list(lines, "Ills", json_object_get(profile, "ills"), say_ill, profile);
    say_list(lines, "Notes", json_object_get(profile, "notes"), say_note, profile);
    return lines;
}
