#include "base/zone.h"

#include <string.h>
#include <time.h>

#include "support/suite.h"

#define ROUNDS 4000
#define YEAR_1800 (-5364662400.0)
#define YEAR_2100 4102444800.0
#define YEAR_9999 253370764800.0

/* Among them: a negative summer time, half-hour changes, a skipped day, and odd hours of change. */
static const char *const names[] = {
    "Europe/Dublin",    "America/Los_Angeles", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Gaza",
    "America/Santiago", "Africa/Casablanca",   "America/Nuuk",        "Asia/Kolkata",
};

static int64_t any_second(GRand *chance, int round)
{
    return (int64_t)g_rand_double_range(chance, YEAR_1800, round % 4 ? YEAR_2100 : YEAR_9999);
}

TEST_EACH(its_clocks_are_those_of_the_c_library, names)
{
    const Zone *zone = zone_find(names[_i]);
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    g_setenv("TZ", names[_i], true);
    tzset();
    for (int i = 0; i < ROUNDS; i++) {
        time_t second = any_second(chance, i);
        struct tm expected;
        localtime_r(&second, &expected);
        const ClockSetting *setting = zone_setting_at(zone, second * G_USEC_PER_SEC);
        if (setting->offset != expected.tm_gmtoff ||
            !g_str_equal(setting->abbreviation, expected.tm_zone))
            ck_abort_msg("%s at %ld", names[_i], second);
    }
}

TEST_EACH(each_instant_is_the_first_or_the_last_of_its_local_time, names)
{
    const Zone *zone = zone_find(names[_i]);
    int64_t start = 1293840000 * G_TIME_SPAN_SECOND; /* 2011 */
    for (int64_t half_hour = 0; half_hour < 370L * 48; half_hour++) {
        int64_t instant = start + half_hour * 30 * G_TIME_SPAN_MINUTE;
        int64_t local = zone_to_local(zone, instant), least = 0, most = 0;
        zone_bound_instant(zone, local, &least, &most);
        if ((instant != zone_to_instant(zone, local) &&
             instant != zone_to_last_instant(zone, local)) ||
            instant < least || instant > most)
            ck_abort_msg("%s at %ld", names[_i], instant);
    }
}

static const char *const spellings[][2] = {
    {"gmt", "UTC"},     {"-00:00", "UTC"},     {"+0530", "+05:30"},   {"GMT-8", "-08:00"},
    {"UT+1", "+01:00"}, {"JST", "Asia/Tokyo"}, {"+19", NULL},         {"+1:5", NULL},
    {"GM+1", NULL},     {"Europe", NULL},      {"Asia/../UTC", NULL}, {"/etc/localtime", NULL},
};

TEST_EACH(a_spelling_has_one_name_or_none, spellings)
{
    const Zone *zone = zone_find_as_java(spellings[_i][0], strlen(spellings[_i][0]));
    ck_assert_pstr_eq(zone ? zone_name(zone) : NULL, spellings[_i][1]);
}
