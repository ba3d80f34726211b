/* Impala's strings, which are bytes. A last argument that is true makes them characters. */
#include "exec/worker/udf/impala/functions.h"

#define BIGINT(index) UDF_ARGUMENT(call, int64_t, index)
#define IN_CHARACTERS UDF_ARGUMENT(call, bool, call->count - 1)
#define MAX_LENGTH (1 << 30)

bool udf_check_text(UdfCall *call)
{
    const char *at = call->out->str, *end = at + call->out->len;
    while (!g_utf8_validate_len(at, (gsize)(end - at), &at))
        if (*at++)
            return udf_fail(call, "A result that is not UTF-8 is not supported. Impala counts "
                                  "bytes, and SET UTF8_MODE=true makes it count characters.");
    return true;
}

static bool continues(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static int64_t units_in(UdfText text, size_t length, bool in_characters)
{
    int64_t count = (int64_t)length;
    for (size_t i = 0; in_characters && i < length; i++)
        count -= continues(text.at[i]);
    return count;
}

/* The offset so many units after `from`, or the end. */
static size_t advance(UdfText text, size_t from, int64_t count, bool in_characters)
{
    if (!in_characters)
        return from + MIN((size_t)count, text.length - from);
    for (; count > 0 && from < text.length; count--)
        while (++from < text.length && continues(text.at[from]))
            continue;
    return from;
}

static bool give_part(UdfCall *call, int64_t position, int64_t count)
{
    UdfText text = udf_text(call, 0);
    if (position < 0)
        position += units_in(text, text.length, IN_CHARACTERS) + 1;
    if (position <= 0 || count <= 0)
        return true;
    size_t start = advance(text, 0, position - 1, IN_CHARACTERS);
    udf_append(call,
               (UdfText){text.at + start, advance(text, start, count, IN_CHARACTERS) - start});
    return udf_check_text(call);
}

static bool substr(UdfCall *call)
{
    return give_part(call, BIGINT(1), BIGINT(2));
}

static bool right(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int64_t count = CLAMP(BIGINT(1), 0, units_in(text, text.length, IN_CHARACTERS));
    return give_part(call, -count, count);
}

static bool pad(UdfCall *call)
{
    UdfText text = udf_text(call, 0), filler = udf_text(call, 2);
    int64_t length = BIGINT(1);
    bool at_start = UDF_ARGUMENT(call, bool, 3);
    if (length < 0 || length > MAX_LENGTH)
        return length > 0 && udf_fail(call, "A padded string has at most 1 GB");
    text.length = MIN(text.length, (size_t)length);
    if (!at_start)
        udf_append(call, text);
    for (size_t left = (size_t)length - text.length; left && filler.length; left -= filler.length) {
        filler.length = MIN(filler.length, left);
        udf_append(call, filler);
    }
    if (at_start)
        udf_append(call, text);
    return udf_check_text(call);
}

/* A CHAR that Hive wrote may have more bytes than its length, and keeps them. */
static bool fill(UdfCall *call)
{
    udf_append(call, udf_text(call, 0));
    while (call->out->len < (size_t)BIGINT(1))
        g_string_append_c(call->out, ' ');
    return true;
}

static bool change_case(UdfCall *call, bool starts_upper, bool goes_on_upper)
{
    UdfText text = udf_text(call, 0);
    bool starts = true;
    for (const char *at = text.at; at < text.at + text.length;) {
        bool upper = starts ? starts_upper : goes_on_upper;
        if (IN_CHARACTERS && *at & 0x80) {
            gunichar letter = g_utf8_get_char(at);
            g_string_append_unichar(call->out,
                                    upper ? g_unichar_toupper(letter) : g_unichar_tolower(letter));
            starts = g_unichar_isspace(letter);
            at = g_utf8_next_char(at);
        } else {
            g_string_append_c(call->out, upper ? g_ascii_toupper(*at) : g_ascii_tolower(*at));
            starts = g_ascii_isspace(*at) || *at == '\v';
            at++;
        }
    }
    return true;
}

static bool upper(UdfCall *call)
{
    return change_case(call, true, true);
}

static bool lower(UdfCall *call)
{
    return change_case(call, false, false);
}

static bool initcap(UdfCall *call)
{
    return change_case(call, true, false);
}

static bool reverse(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    while (text.length)
        g_string_append_c(call->out, text.at[--text.length]);
    return udf_check_text(call);
}

static bool translate(UdfCall *call)
{
    UdfText text = udf_text(call, 0), from = udf_text(call, 1), to = udf_text(call, 2);
    for (size_t i = 0; i < text.length; i++) {
        const char *found = memchr(from.at, text.at[i], from.length);
        if (!found || (size_t)(found - from.at) < to.length)
            g_string_append_c(call->out, found ? to.at[found - from.at] : text.at[i]);
    }
    return udf_check_text(call);
}

/* Matches may overlap, and an empty string is found nowhere. */
static bool instr(UdfCall *call)
{
    UdfText text = udf_text(call, 0), sought = udf_text(call, 1);
    int64_t position = BIGINT(2), wanted = BIGINT(3), step = position < 0 ? -1 : 1;
    if (wanted <= 0)
        return udf_fail(call, "instr counts occurrences from 1");
    if (position < 0)
        position += units_in(text, text.length, IN_CHARACTERS) + 1;
    UDF_RESULT(call, int32_t) = 0;
    if (position <= 0 || !sought.length)
        return true;
    int64_t last = (int64_t)text.length - (int64_t)sought.length;
    int64_t at = (int64_t)advance(text, 0, position - 1, IN_CHARACTERS);
    for (at = step < 0 ? MIN(at, last) : at; at >= 0 && at <= last; at += step)
        if (memcmp(text.at + at, sought.at, sought.length) == 0 && --wanted == 0) {
            UDF_RESULT(call, int32_t) = (int32_t)units_in(text, (size_t)at, IN_CHARACTERS) + 1;
            break;
        }
    return true;
}

static bool chr(UdfCall *call)
{
    if (BIGINT(0) >= 0 && BIGINT(0) <= UINT8_MAX)
        g_string_append_c(call->out, (char)BIGINT(0));
    return udf_check_text(call);
}

static bool unhex(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    for (size_t i = 0; i < text.length && text.length % 2 == 0; i += 2) {
        int high = g_ascii_xdigit_value(text.at[i]), low = g_ascii_xdigit_value(text.at[i + 1]);
        if (high < 0 || low < 0) {
            g_string_truncate(call->out, 0);
            break;
        }
        g_string_append_c(call->out, (char)(high * 16 + low));
    }
    return udf_check_text(call);
}

static bool binary_text(UdfCall *call)
{
    udf_append(call, udf_text(call, 0));
    return udf_check_text(call);
}

const Udf udf_impala_strings[] = {
    {"impala_binary_text", "x>s", .row = binary_text},
    {"impala_substr", "sllb>s", .row = substr},
    {"impala_right", "slb>s", .row = right},
    {"impala_pad", "slsb>s", .row = pad},
    {"impala_fill", "sl>s", .row = fill},
    {"impala_upper", "sb>s", .row = upper},
    {"impala_lower", "sb>s", .row = lower},
    {"impala_initcap", "sb>s", .row = initcap},
    {"impala_reverse", "s>s", .row = reverse},
    {"impala_translate", "sss>s", .row = translate},
    {"impala_instr", "ssllb>i", .row = instr},
    {"impala_chr", "l>s", .row = chr},
    {"impala_unhex", "s>s", .row = unhex},
    {0},
};
