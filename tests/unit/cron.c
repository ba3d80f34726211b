#include "server/run/schedule/cron.h"

#include "support/suite.h"

static int64_t time_of(const char *text)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, NULL);
    return g_date_time_to_unix(time) * G_USEC_PER_SEC;
}

/* The firings after `from`, in UTC, as day/month and time. */
static const struct {
    const char *expression, *zone, *from, *firings;
} rows[] = {
    /* 1 January 2027 is a Friday. */
    {"0 20 * * 1-5", "Europe/Paris", "2027-01-01T18:59:59Z", "01/01 19:00,04/01 19:00"},
    {"0 20 * * mon-FRI", "UTC", "2027-01-01T20:00:00Z", "04/01 20:00,05/01 20:00"},
    {" */20\t3  * * * ", "UTC", "2027-01-01T03:10:00Z", "01/01 03:20,01/01 03:40,02/01 03:00"},
    {"5/30 1-9/4,23 * * *", "UTC", "2027-01-01T05:10:00Z",
     "01/01 05:35,01/01 09:05,01/01 09:35,01/01 23:05"},
    {"0 0 * * 7", "UTC", "2027-01-01T00:00:00Z", "03/01 00:00,10/01 00:00"},
    {"0 0 * * sat-Monday", "UTC", "2027-01-01T00:00:00Z",
     "02/01 00:00,03/01 00:00,04/01 00:00,09/01 00:00"},
    {"0 23-1 * * *", "UTC", "2027-01-01T02:00:00Z",
     "01/01 23:00,02/01 00:00,02/01 01:00,02/01 23:00"},
    {"0 0 31 DEC-mar *", "UTC", "2027-01-01T00:00:00Z", "31/01 00:00,31/03 00:00,31/12 00:00"},
    {"0 0 5 * fri", "UTC", "2027-01-01T00:00:00Z", "05/01 00:00,08/01 00:00"},
    {"0 0 */2 * fri", "UTC", "2027-01-01T00:00:00Z", "15/01 00:00,29/01 00:00"},
    {"0 0 29 2 *", "UTC", "2027-01-01T00:00:00Z", "29/02 00:00,29/02 00:00"},
    {"30 1 * * sat", "+14:00", "2027-01-01T00:00:00Z", "01/01 11:30,08/01 11:30"},
    {"30 22 * * thu", "Pacific/Honolulu", "2027-01-01T01:00:00Z", "01/01 08:30,08/01 08:30"},
    /* The clocks go forward: skipped times fire once, as they jump. */
    {"0 20 * * *", "Europe/Paris", "2027-03-27T00:00:00Z", "27/03 19:00,28/03 18:00"},
    {"0 20 * * *", "EST5EDT", "2027-03-13T00:00:00Z", "13/03 01:00,14/03 01:00,15/03 00:00"},
    {"15,30 2 * * *", "Europe/Paris", "2027-03-27T12:00:00Z", "28/03 01:00,29/03 00:15"},
    {"0 0 * * *", "America/Havana", "2027-03-13T12:00:00Z", "14/03 05:00,15/03 04:00"},
    /* They go back: a repeated time fires once, but an hourly schedule goes on. */
    {"0 20 * * *", "Europe/Paris", "2027-10-30T00:00:00Z", "30/10 18:00,31/10 19:00"},
    {"30 2 * * *", "Europe/Paris", "2027-10-30T12:00:00Z", "31/10 00:30,01/11 01:30"},
    {"30 1 * * *", "Europe/Dublin", "2027-10-30T12:00:00Z", "31/10 00:30,01/11 01:30"},
    {"45 1 * * *", "Australia/Lord_Howe", "2027-04-03T00:00:00Z", "03/04 14:45,04/04 15:15"},
    {"30 * * * *", "Europe/Paris", "2027-10-31T00:00:00Z", "31/10 00:30,31/10 01:30,31/10 02:30"},
};

TEST_EACH(it_fires_at_these_times_and_none_between, rows)
{
    GError *error = NULL;
    g_autoptr(Cron) cron = cron_parse(rows[_i].expression, rows[_i].zone, &error);
    assert_no_error(error);
    g_auto(GStrv) firings = g_strsplit(rows[_i].firings, ",", -1);
    int64_t time = time_of(rows[_i].from);
    for (char **firing = firings; *firing; firing++) {
        int64_t next = cron_next(cron, time);
        g_autoptr(GDateTime) shown = g_date_time_new_from_unix_utc(next / G_USEC_PER_SEC);
        ck_assert_pstr_eq(kept(g_date_time_format(shown, "%d/%m %R")), *firing);
        ck_assert_int_eq(cron_latest(cron, next), next);
        ck_assert_int_le(cron_latest(cron, next - 1), time);
        time = next;
    }
}

static const struct {
    const char *expression, *zone, *message;
} faults[] = {
    {"", "UTC", "takes 5 fields"},
    {"0 0 20 * * ?", "UTC", "has 6"},
    {"60 * * * *", "UTC", "Invalid minute '60' in CRON: expected 0 to 59"},
    {"0 24 * * *", "UTC", "Invalid hour '24'"},
    {"0 0 0 * *", "UTC", "Invalid day of the month '0'"},
    {"0 0 * ju *", "UTC", "Invalid month 'ju'"},
    {"0 0 * * 8", "UTC", "Invalid day of the week '8'"},
    {"1,,2 * * * *", "UTC", "Invalid minute ''"},
    {"1- * * * *", "UTC", "Invalid minute ''"},
    {"*/0 * * * *", "UTC", "Invalid step '0'"},
    {"*/90 * * * *", "UTC", "Invalid step '90'"},
    {"0 0 30 feb *", "UTC", "No date matches"},
    {"* * * * *", "Europe/Pariss", "Unknown time zone"},
    {"* * * * *", "Europe", "Unknown time zone"},
    {"* * * * *", "Paris", "Unknown time zone"},
    {"* * * * *", "", "Unknown time zone"},
    {"* * * * *", "leapseconds", "Unknown time zone"},
    {"* * * * *", "right/UTC", "Unknown time zone"},
    {"* * * * *", "UTC+2", "'+02:00'"},
    {"* * * * *", "Europe/../UTC", "Unknown time zone"},
};

TEST_EACH(a_fault_is_named, faults)
{
    GError *error = NULL;
    ck_assert_ptr_null(cron_parse(faults[_i].expression, faults[_i].zone, &error));
    assert_error(&error, ERR_INVALID, faults[_i].message);
}
