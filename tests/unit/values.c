#include <math.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/number.h"
#include "support/random.h"
#include "support/suite.h"

static const struct {
    const char *text, *integer, *real, *decimal; /* NULL if it is refused; a DECIMAL(4,2) */
} numbers[] = {
    {" +7\t", "7", "7.0", "7.00"},
    {"-0.005", "0", "-0.005", "-0.01"},
    {"0.0049999", "0", "0.0049999", "0.00"},
    {".5", "0", "0.5", "0.50"},
    {"5.", "5", "5.0", "5.00"},
    {"99.995", "99", "99.995", NULL},
    {"000000000000000000000000000000000000000001.10", "1", "1.1", "1.10"},
    {"1200e-3", NULL, "1.2", "1.20"},
    {"0.012E+3", NULL, "12.0", "12.00"},
    {"0e99999999999999999999", NULL, "0.0", "0.00"},
    {"1e-99999999999999999999", NULL, "0.0", "0.00"},
    {"1e99999999999999999999", NULL, "Infinity", NULL},
    {"-9223372036854775808", "-9223372036854775808", "-9.223372036854776E18", NULL},
    {"9223372036854775808", NULL, "9.223372036854776E18", NULL},
    {"2.5f", NULL, "2.5", NULL},
    {"0x1.8p1", NULL, "3.0", NULL},
    {"-Infinity", NULL, "-Infinity", NULL},
    {"0x10", NULL, NULL, NULL},
    {"inf", NULL, NULL, NULL},
    {"nan", NULL, NULL, NULL},
    {"1e", NULL, NULL, NULL},
    {"1.2.3", NULL, NULL, NULL},
    {"+-1", NULL, NULL, NULL},
    {"1 2", NULL, NULL, NULL},
    {".", NULL, NULL, NULL},
    {"", NULL, NULL, NULL},
};

TEST_EACH(text_is_read_as_each_kind_of_number, numbers)
{
    /* With no NUL after it, the sanitizer sees a read past the end. */
    size_t length = strlen(numbers[_i].text);
    const char *text = length ? kept(g_memdup2(numbers[_i].text, length)) : "";
    int64_t integer;
    ck_assert_pstr_eq(
        number_parse_integer(text, length, &integer) ? format("%" G_GINT64_FORMAT, integer) : NULL,
        numbers[_i].integer);

    double real;
    g_autoptr(GString) out = g_string_new(NULL);
    if (number_parse_real(text, length, false, &real))
        number_append_real(out, real, false);
    ck_assert_pstr_eq(out->len ? out->str : NULL, numbers[_i].real);

    Decimal decimal = {.scale = 2};
    g_string_truncate(out, 0);
    if (decimal_parse(text, length, (DataType){TYPE_DECIMAL, 4, 2, NULL}, &decimal.units))
        decimal_append(out, decimal);
    ck_assert_pstr_eq(out->len ? out->str : NULL, numbers[_i].decimal);
}

TEST(any_double_reads_back_from_its_text)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2000; i++) {
        double value =
            ldexp(g_rand_double_range(random, -1, 1), random_between(random, -1074, 1023));
        double back = NAN;
        number_append_real(g_string_truncate(text, 0), value, false);
        ck_assert_msg(number_parse_real(text->str, text->len, false, &back) && back == value, "%s",
                      text->str);
    }
}

TEST(the_calendar_agrees_with_glibs)
{
    g_autoptr(GDate) date = g_date_new_dmy(1, 1, 1970);
    int32_t epoch = (int32_t)g_date_get_julian(date);
    for (int32_t julian = 1; julian < 3700000; julian += julian < 800000 ? 1 : 997) {
        g_date_set_julian(date, (guint32)julian);
        CalendarDay day = calendar_day(julian - epoch);
        if (day.year != g_date_get_year(date) || day.month != (int)g_date_get_month(date) ||
            day.day != g_date_get_day(date) || calendar_days(day) != julian - epoch)
            ck_abort_msg("day %d is not %d-%d-%d", julian - epoch, day.year, day.month, day.day);
    }
}

static const struct {
    const char *text, *timestamp;
} timestamps[] = {
    {"1969-12-31 23:59:59.9999999", "1969-12-31 23:59:59.999999"},
    {"2020-1-2T3:04", "2020-01-02 03:04:00"},
    {"2020-01-02 03:04:10.010+05:30", "2020-01-02 03:04:10.01"},
    {"2020-01-02 03:04:05 America/New_York", "2020-01-02 03:04:05"},
    {"0-2-29", "0000-02-29 00:00:00"},
    {"-1-12-31", "-0001-12-31 00:00:00"},
    {"12345-01-01", "+12345-01-01 00:00:00"},
    {"2020-01-02 03:04:05 PM", NULL},
    {"2020-01-02 24:00:00", NULL},
    {"1900-02-29", NULL},
    {"02-01-2020", NULL},
    {"999999999-01-01", NULL},
};

TEST_EACH(a_timestamp_is_read_and_written, timestamps)
{
    int64_t micros;
    g_autoptr(GString) out = g_string_new(NULL);
    if (calendar_parse_timestamp(timestamps[_i].text, strlen(timestamps[_i].text), &micros))
        calendar_append_timestamp(out, micros);
    ck_assert_pstr_eq(out->len ? out->str : NULL, timestamps[_i].timestamp);
}
