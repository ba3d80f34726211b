/* printf, and the sentences and n-grams of text. */
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/breaks.h"
#include "sql/query/function/java/formatter.h"

/* A format, a letter from A for each value's TypeKind, and the values as text. */
static bool print_values(UdfCall *call)
{
    if (udf_is_null(call, 0))
        return false;
    size_t count = call->count - 2;
    g_autofree Printed *values = g_new(Printed, count);
    for (size_t i = 0; i < count; i++)
        values[i] = udf_is_null(call, i + 2)
                        ? (Printed){.kind = TYPE_VOID}
                        : (Printed){udf_text(call, 1).at[i] - 'A', udf_reader(call, i + 2)};
    g_autoptr(GError) error = NULL;
    return formatter_append(call->out, udf_reader(call, 0), values, count, &error) ||
           udf_fail(call, "%s", error->message);
}

/* Each is its words, with a space between. */
static bool sentences(UdfCall *call)
{
    for (Reader text = udf_reader(call, 0); !reader_at_end(&text);) {
        g_string_truncate(call->out, 0);
        for (Reader sentence = breaks_take_sentence(&text); !reader_at_end(&sentence);) {
            Reader word = breaks_take_word(&sentence);
            gunichar first = g_utf8_get_char(word.at);
            if (g_unichar_isalpha(first) || g_unichar_isdigit(first))
                g_string_append_len(g_string_append(call->out, call->out->len ? " " : ""), word.at,
                                    word.end - word.at);
        }
        udf_add_element(call, call->out->str, call->out->len);
    }
    return true;
}

typedef struct {
    const duckdb_string_t *values;
    const uint64_t *validity;
    duckdb_list_entry entry;
} Words;

static Words words_of(const UdfCall *call, idx_t index)
{
    duckdb_vector elements = duckdb_list_vector_get_child(call->arguments[index].vector);
    return (Words){duckdb_vector_get_data(elements), duckdb_vector_get_validity(elements),
                   UDF_ARGUMENT(call, duckdb_list_entry, index)};
}

/* Its `at` is NULL for NULL. */
static UdfText word_at(Words words, idx_t index)
{
    index += words.entry.offset;
    return udf_row_is_null(words.validity, index) ? (UdfText){0}
                                                  : udf_text_of(&words.values[index]);
}

/* Appends the words that stand where the context has NULL, each after a NUL. */
static bool fill_context(UdfCall *call, Words words, idx_t start, Words context)
{
    for (idx_t i = 0; i < context.entry.length; i++) {
        UdfText word = word_at(words, start + i), wanted = word_at(context, i);
        if (!word.at || (wanted.at && !udf_text_is(word, wanted.at, wanted.length)))
            return false;
        if (wanted.at)
            continue;
        if (memchr(word.at, '\0', word.length))
            return udf_fail(call, "a word of an n-gram cannot hold a NUL");
        g_string_append_c(call->out, '\0');
        udf_append(call, word);
    }
    return call->out->len || udf_fail(call, "the context of an n-gram needs a NULL");
}

/* Words, and a context. Each n-gram is its words with NULs between. */
static bool grams(UdfCall *call)
{
    Words words = words_of(call, 0), context = words_of(call, 1);
    for (idx_t i = 0; i + context.entry.length <= words.entry.length && !call->failed; i++) {
        g_string_truncate(call->out, 0);
        if (fill_context(call, words, i, context))
            udf_add_element(call, call->out->str + 1, call->out->len - 1);
    }
    return true;
}

const Udf udf_prose[] = {
    {"hive_printf", "sss*>s", .row = print_values, .sees_nulls = true},
    {"hive_sentences", "s>S", .row = sentences},
    {"hive_grams", "SS>S", .row = grams},
    {0},
};
