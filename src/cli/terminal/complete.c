#include "cli/terminal/complete.h"

#include <string.h>

#include "base/text.h"
#include "cli/output/printer.h"
#include "cli/shell/command.h"

static const char keywords[] =
    "ACTIVATE ADD ALL ALLOC_FRACTION ALTER ANALYZE AND APPLICATION AS ASC BETWEEN BIGINT BINARY "
    "BOOLEAN BY "
    "CASE CAST COLUMNS CREATE CROSS DATABASE DATABASES DATE DECIMAL DEFAULT DELETE DESC DESCRIBE "
    "DISABLE DISTINCT DOUBLE DROP ELSE ENABLE END EXCEPT EXISTS EXPLAIN EXTERNAL FALSE "
    "FINGERPRINT FROM FULL "
    "GRANT GROUP HAVING IN INNER INSERT INT INTERSECT INTERVAL INTO IS JOIN KILL LATERAL LEFT LIKE "
    "LIMIT LOCATION MANAGEMENT MAPPING MAX_FRACTION MAX_QUEUED MAX_READ_RATE MAX_WRITE_RATE "
    "MEMORY_LIMIT MOVE NOT NULL ON OR ORDER OUTER OVER OVERWRITE PARQUET "
    "PARTITION PARTITIONED PLAN PLANS POOL PROFILE QUERY QUERY_MEMORY_LIMIT QUERY_PARALLELISM "
    "QUEUE_TIMEOUT RENAME REPLACE RESET RESOURCE "
    "REVOKE RIGHT ROLE SCHEDULING_POLICY SELECT SESSION SESSIONS SET SHOW STORED STRING TABLE "
    "TABLES THEN TIMESTAMP "
    "TO TRIGGER TRUE UNION UNMANAGED UNSET UPDATE USE USER USER_PARALLELISM USING VALIDATE VALUES "
    "VARCHAR VIEW WHEN "
    "WHERE WITH WORKLOAD";

typedef struct {
    char *stem;
    GPtrArray *words;
} Matches;

static void offer(Matches *matches, const char *word)
{
    if (g_ascii_strncasecmp(word, matches->stem, strlen(matches->stem)) == 0 &&
        !g_ptr_array_find_with_equal_func(matches->words, word, g_str_equal, NULL))
        g_ptr_array_add(matches->words, g_strdup(word));
}

static void offer_all(Matches *matches, const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++)
        offer(matches, words->pdata[i]);
}

static void offer_listed(Matches *matches, void (*list)(GPtrArray *names))
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    list(words);
    offer_all(matches, words);
}

/* In the case that the user began with. */
static void offer_keywords(Matches *matches)
{
    g_autofree char *cased =
        g_ascii_islower(matches->stem[0]) ? g_ascii_strdown(keywords, -1) : g_strdup(keywords);
    g_auto(GStrv) words = g_strsplit(cased, " ", -1);
    for (char **word = words; *word; word++)
        offer(matches, *word);
}

/* The names, dotted names and commands in the text, in lower case. */
static GPtrArray *split_words(const char *text, size_t length)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        while (end < length && (names_is_plain(text[end]) || text[end] == '.' || text[end] == '!'))
            end++;
        if (end > start)
            g_ptr_array_add(words, g_ascii_strdown(text + start, (gssize)(end - start)));
    }
    return words;
}

static bool precedes_table(const char *word)
{
    static const char *const words[] = {"from",     "join",     "into",      "table", "update",
                                        "describe", "!columns", "!describe", NULL};
    return g_strv_contains(words, word);
}

/* Of each table that the statement names, also after the cursor. */
static void offer_columns(Matches *matches, Names *names, const char *statement)
{
    g_autoptr(GPtrArray) words = split_words(statement, strlen(statement));
    for (guint i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        GPtrArray *tables = (GPtrArray *)names_of_tables(names, NULL);
        if ((precedes_table(words->pdata[i - 1]) && strchr(word, '.')) ||
            g_ptr_array_find_with_equal_func(tables, word, g_str_equal, NULL))
            offer_all(matches, names_of_columns(names, word));
    }
}

static size_t find_word_start(const char *text, size_t end)
{
    while (end && names_is_plain(text[end - 1]))
        end--;
    return end;
}

GPtrArray *complete_word(Names *names, const char *statement, size_t cursor, size_t *typed)
{
    size_t start = find_word_start(statement, cursor);
    bool is_command = start == strspn(statement, " \t") + 1 && statement[start - 1] == '!';
    start -= is_command;
    bool is_qualified = start && statement[start - 1] == '.';
    size_t head = is_qualified ? find_word_start(statement, start - 1) : start;
    g_autofree char *qualifier =
        is_qualified ? g_strndup(statement + head, start - 1 - head) : NULL;
    g_autoptr(GPtrArray) before = split_words(statement, head);
    const char *previous = before->len ? before->pdata[before->len - 1] : "";

    *typed = cursor - start;
    Matches matches = {g_strndup(statement + start, *typed), g_ptr_array_new_full(0, g_free)};
    if (is_command) {
        offer_listed(&matches, command_list_names);
    } else if (g_str_equal(previous, "!outputformat") || g_str_equal(previous, "outputformat")) {
        offer_listed(&matches, printer_list_formats);
    } else if (g_str_equal(previous, "!set")) {
        offer_listed(&matches, options_list_names);
    } else if (precedes_table(previous)) {
        offer_all(&matches, names_of_tables(names, qualifier));
    } else {
        offer_columns(&matches, names, statement);
        if (!is_qualified && *typed)
            offer_keywords(&matches);
    }
    g_free(matches.stem);
    g_ptr_array_sort(matches.words, text_compare_indirect);
    return matches.words;
}
