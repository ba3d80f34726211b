#include "profile/words.h"

#include <inttypes.h>

#include "base/units.h"

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)

static Words with_unit(int64_t quantity, int64_t unit, const char *name)
{
    Words words;
    g_snprintf(words.text, sizeof words.text, "%.*f %s", unit > 1, (double)quantity / (double)unit,
               name);
    return words;
}

Words words_time(int64_t ms)
{
    return ms < SECOND_MS       ? with_unit(ms, 1, "ms")
           : ms < 2 * MINUTE_MS ? with_unit(ms, SECOND_MS, "s")
           : ms < 2 * HOUR_MS   ? with_unit(ms, MINUTE_MS, "min")
                                : with_unit(ms, HOUR_MS, "h");
}

Words words_fine_time(int64_t us)
{
    return us < G_USEC_PER_SEC ? with_unit(us, G_TIME_SPAN_MILLISECOND, "ms")
                               : words_time(us / G_TIME_SPAN_MILLISECOND);
}

Words words_size(int64_t bytes)
{
    return bytes < KIB   ? with_unit(bytes, 1, "B")
           : bytes < MIB ? with_unit(bytes, KIB, "KB")
           : bytes < GIB ? with_unit(bytes, MIB, "MB")
                         : with_unit(bytes, GIB, "GB");
}

Words words_number(int64_t number)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRId64, MAX(number, 0));
    Words words = {0};
    for (int from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            words.text[to++] = ',';
        words.text[to++] = digits[from];
    }
    return words;
}

Words words_count(int64_t number, const char *noun)
{
    Words words;
    g_snprintf(words.text, sizeof words.text, "%s %s%s", words_number(number).text, noun,
               number == 1 ? "" : "s");
    return words;
}

int words_percent(int64_t part, int64_t whole)
{
    return whole > 0 ? (int)CLAMP(100.0 * (double)part / (double)whole + 0.5, 0, 100) : 0;
}
