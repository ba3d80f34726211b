/* The mask functions. An argument of -1 keeps what it would replace. */
#include "base/calendar.h"
#include "exec/worker/udf/functions.h"

#define KEEP (-1)
#define MAX_YEAR 9999
#define INT(index) UDF_ARGUMENT(call, int32_t, index)

/* After the value come a count, whether that is from the end, and whether those are shown. */
enum { COUNT = 1, FROM_END, SHOWS, FIRST_MASK };

static bool hides(const UdfCall *call, int64_t place, int64_t length)
{
    int64_t distance = UDF_ARGUMENT(call, bool, FROM_END) ? length - 1 - place : place;
    return (distance < INT(COUNT)) != UDF_ARGUMENT(call, bool, SHOWS);
}

/* The masks are those of a capital, a small letter, a digit and any other. */
static bool mask_text(UdfCall *call)
{
    Reader text = udf_reader(call, 0);
    int64_t length = 0, place = 0;
    for (const char *at = text.at; at < text.end; at = g_utf8_next_char(at))
        length++;
    for (const char *at = text.at; at < text.end; at = g_utf8_next_char(at), place++) {
        gunichar character = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(character);
        int mask = INT(FIRST_MASK + (type == G_UNICODE_UPPERCASE_LETTER   ? 0
                                     : type == G_UNICODE_LOWERCASE_LETTER ? 1
                                     : type == G_UNICODE_DECIMAL_NUMBER   ? 2
                                                                          : 3));
        if (mask != KEEP && hides(call, place, length))
            character = g_unichar_validate((gunichar)mask) ? (gunichar)mask : '?';
        g_string_append_unichar(call->out, character);
    }
    return true;
}

/* It wraps around, as in Java. */
static bool mask_integer(UdfCall *call)
{
    int64_t value = UDF_ARGUMENT(call, int64_t, 0);
    g_string_printf(call->out, "%" G_GUINT64_FORMAT,
                    value < 0 ? -(uint64_t)value : (uint64_t)value);
    int mask = INT(FIRST_MASK) >= 0 && INT(FIRST_MASK) <= 9 ? INT(FIRST_MASK) : 1;
    uint64_t masked = 0;
    for (int64_t i = 0, length = (int64_t)call->out->len; i < length; i++)
        masked = masked * 10 + (uint64_t)(hides(call, i, length) ? mask : call->out->str[i] - '0');
    UDF_RESULT(call, uint64_t) = value < 0 ? -masked : masked;
    return true;
}

/* The masks are a day, a month from 0, and a year. */
static bool mask_date(UdfCall *call)
{
    CalendarDay date = calendar_day(INT(0));
    if (INT(1) != KEEP)
        date.day = INT(1) >= 1 && INT(1) <= 31 ? INT(1) : 1;
    if (INT(2) != KEEP)
        date.month = INT(2) >= 0 && INT(2) < 12 ? INT(2) + 1 : 1;
    if (INT(3) != KEEP)
        date.year = INT(3);
    if (date.year < -MAX_YEAR || date.year > MAX_YEAR ||
        date.day > calendar_month_length(date.year, date.month))
        return false;
    UDF_RESULT(call, int32_t) = calendar_days(date);
    return true;
}

const Udf udf_masks[] = {
    {"hive_mask_text", "sibbiiii>s", .row = mask_text},
    {"hive_mask_integer", "libbi>l", .row = mask_integer},
    {"hive_mask_date", "Diii>D", .row = mask_date},
    {0},
};
