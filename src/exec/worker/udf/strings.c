/* Functions of strings. The engine's strings are valid UTF-8, and a character is a code point. */
#include "exec/worker/udf/functions.h"
#include "sql/query/function/java/letters.h"

#define SOUNDEX_LENGTH 4
#define INT(index) UDF_ARGUMENT(call, int32_t, index)

static bool give_int(UdfCall *call, int64_t value)
{
    UDF_RESULT(call, int32_t) = (int32_t)value;
    return true;
}

static const char *end_of(UdfText text)
{
    return text.at + text.length;
}

static int64_t count_characters(const char *at, const char *end)
{
    int64_t count = 0;
    for (; at < end; at++)
        count += (*at & 0xC0) != 0x80;
    return count;
}

static const char *skip_characters(const char *at, const char *end, int64_t count)
{
    for (; count > 0 && at < end; count--)
        at = g_utf8_next_char(at);
    return at;
}

static bool append_between(UdfCall *call, const char *at, const char *end)
{
    return g_string_append_len(call->out, at, end - at);
}

static bool change_case(UdfCall *call, void (*append)(GString *, Reader))
{
    UdfText text = udf_text(call, 0);
    append(call->out, (Reader){text.at, end_of(text)});
    return true;
}

/* Flips the case of the 26 letters from `first` on, unless the text is not all ASCII. */
static bool change_ascii_case(UdfCall *call, char first)
{
    UdfText text = udf_text(call, 0);
    char *out = g_string_set_size(call->out, text.length)->str;
    unsigned char all = 0;
    for (size_t i = 0; i < text.length; i++) {
        all |= text.at[i];
        out[i] = (char)(text.at[i] ^ ((unsigned char)(text.at[i] - first) < 26) << 5);
    }
    if (all >= 0x80)
        g_string_truncate(call->out, 0);
    return all < 0x80;
}

static bool upper(UdfCall *call)
{
    return change_ascii_case(call, 'a') || change_case(call, letters_append_upper);
}

static bool lower(UdfCall *call)
{
    return change_ascii_case(call, 'A') || change_case(call, letters_append_lower);
}

static bool capitalize(UdfCall *call)
{
    return change_case(call, letters_append_capitalized);
}

static bool substr(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int64_t start =
        INT(1) < 0 ? count_characters(text.at, end_of(text)) + INT(1) : MAX(INT(1) - 1, 0);
    const char *from = skip_characters(text.at, end_of(text), start);
    return start < 0 || append_between(call, from, skip_characters(from, end_of(text), INT(2)));
}

static bool substr_binary(UdfCall *call)
{
    UdfText bytes = udf_text(call, 0);
    int64_t size = (int64_t)bytes.length;
    int64_t start = INT(1) < 0 ? size + INT(1) : MAX(INT(1) - 1, 0);
    if (start >= 0 && start < size && INT(2) > 0)
        udf_append(call, (UdfText){bytes.at + start, MIN(INT(2), size - start)});
    return true;
}

/* From the end, Hive drops only the first character of the delimiter that it found. */
static bool substring_index(UdfCall *call)
{
    UdfText text = udf_text(call, 0), delimiter = udf_text(call, 1);
    int64_t left = llabs(INT(2));
    if (!left || !delimiter.length)
        return true;
    for (size_t i = 0; i + delimiter.length <= text.length; i++) {
        const char *at = INT(2) > 0 ? text.at + i : end_of(text) - delimiter.length - i;
        if (memcmp(at, delimiter.at, delimiter.length) == 0 && --left == 0)
            return INT(2) > 0 ? append_between(call, text.at, at)
                              : append_between(call, g_utf8_next_char(at), end_of(text));
    }
    return append_between(call, text.at, end_of(text));
}

static bool reverse(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    char *out = g_string_set_size(call->out, text.length)->str;
    for (const char *at = text.at, *next = NULL; at < end_of(text); at = next) {
        next = g_utf8_next_char(at);
        memcpy(out + (end_of(text) - next), at, next - at);
    }
    return true;
}

static bool locate(UdfCall *call)
{
    UdfText sought = udf_text(call, 0), text = udf_text(call, 1);
    if (INT(2) < 1 || INT(2) - 1 > count_characters(text.at, end_of(text)))
        return give_int(call, 0);
    if (!sought.length)
        return give_int(call, 1);
    const char *from = skip_characters(text.at, end_of(text), INT(2) - 1);
    const char *found = memmem(from, end_of(text) - from, sought.at, sought.length);
    return give_int(call, found ? INT(2) + count_characters(from, found) : 0);
}

static bool ascii(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return give_int(call, text.length ? (signed char)*text.at : 0);
}

static bool levenshtein(UdfCall *call)
{
    UdfText a = udf_text(call, 0), b = udf_text(call, 1);
    int64_t width = count_characters(b.at, end_of(b));
    g_autofree int *costs = g_new0(int, width + 1);
    for (int j = 0; j <= width; j++)
        costs[j] = j;
    for (const char *x = a.at; x < end_of(a); x = g_utf8_next_char(x)) {
        gunichar character = g_utf8_get_char(x);
        int diagonal = costs[0]++;
        const char *y = b.at;
        for (int j = 1; j <= width; j++, y = g_utf8_next_char(y)) {
            int changed = diagonal + (character != g_utf8_get_char(y));
            diagonal = costs[j];
            costs[j] = MIN(changed, MIN(costs[j], costs[j - 1]) + 1);
        }
    }
    return give_int(call, costs[width]);
}

static bool soundex(UdfCall *call)
{
    static const char codes[] = "0123012-02245501262301-202";
    UdfText text = udf_text(call, 0);
    char last = 0;
    for (const char *at = text.at; at < end_of(text) && call->out->len < SOUNDEX_LENGTH;
         at = g_utf8_next_char(at)) {
        if (!g_unichar_isalpha(g_utf8_get_char(at)))
            continue;
        if (!g_ascii_isalpha(*at))
            return false;
        char code = codes[g_ascii_toupper(*at) - 'A'];
        if (!call->out->len)
            g_string_append_c(call->out, g_ascii_toupper(*at));
        else if (code == '-')
            continue;
        else if (code != '0' && code != last)
            g_string_append_c(call->out, code);
        last = code;
    }
    while (call->out->len && call->out->len < SOUNDEX_LENGTH)
        g_string_append_c(call->out, '0');
    return true;
}

static bool element_at(UdfCall *call)
{
    if (udf_is_null(call, 0) || INT(0) < 1 || (idx_t)INT(0) >= call->count ||
        udf_is_null(call, INT(0)))
        return false;
    udf_append(call, udf_text(call, INT(0)));
    return true;
}

/* An array, a separator, and what stands for a NULL element, which is skipped if that is NULL. */
static bool join(UdfCall *call)
{
    if (udf_is_null(call, 0) || udf_is_null(call, 1))
        return false;
    duckdb_list_entry list = UDF_ARGUMENT(call, duckdb_list_entry, 0);
    duckdb_vector elements = duckdb_list_vector_get_child(call->arguments[0].vector);
    const duckdb_string_t *values = duckdb_vector_get_data(elements);
    const uint64_t *validity = duckdb_vector_get_validity(elements);
    bool first = true;
    for (idx_t i = list.offset; i < list.offset + list.length; i++) {
        bool is_null = udf_row_is_null(validity, i);
        if (is_null && udf_is_null(call, 2))
            continue;
        if (!first)
            udf_append(call, udf_text(call, 1));
        udf_append(call, is_null ? udf_text(call, 2) : udf_text_of(&values[i]));
        first = false;
    }
    return true;
}

const Udf udf_strings[] = {
    {"hive_upper", "s>s", .row = upper},
    {"hive_lower", "s>s", .row = lower},
    {"hive_capitalize", "s>s", .row = capitalize},
    {"hive_substr", "sii>s", .row = substr},
    {"hive_substr_binary", "xii>x", .row = substr_binary},
    {"hive_substring_index", "ssi>s", .row = substring_index},
    {"hive_reverse", "s>s", .row = reverse},
    {"hive_locate", "ssi>i", .row = locate},
    {"hive_ascii", "s>i", .row = ascii},
    {"hive_levenshtein", "ss>i", .row = levenshtein},
    {"hive_soundex", "s>s", .row = soundex},
    {"hive_elt", "is*>s", .row = element_at, .sees_nulls = true},
    {"hive_join", "Sss>s", .row = join, .sees_nulls = true},
    {0},
};
