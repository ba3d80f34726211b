#include "server/run/schedule/cron.h"

#include <string.h>

#include "base/error.h"
#include "base/zone.h"

#define MINUTE 60
#define DAY 86400
#define MINUTES_IN_DAY (DAY / MINUTE)
#define EVERY_HOUR ((1 << 24) - 1)
#define SUNDAY_TOO 7
#define NAME_LENGTH 3
/* The longest wait for a date: 29 February on a given day of the week, across a century's end. */
#define MAX_DAYS_SEARCHED (41 * 366)
#define NEVER INT64_MIN

typedef enum { FIELD_MINUTE, FIELD_HOUR, FIELD_DAY, FIELD_MONTH, FIELD_WEEKDAY, FIELD_COUNT } Field;

typedef struct {
    const char *noun;
    int low;
    int high;
    const char *const *names; /* of the values from `low` on, or NULL */
} FieldSpec;

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"sunday",   "monday", "tuesday",  "wednesday",
                                       "thursday", "friday", "saturday", NULL};

static const FieldSpec specs[FIELD_COUNT] = {
    [FIELD_MINUTE] = {"minute", 0, 59, NULL},
    [FIELD_HOUR] = {"hour", 0, 23, NULL},
    [FIELD_DAY] = {"day of the month", 1, 31, NULL},
    [FIELD_MONTH] = {"month", 1, 12, months},
    [FIELD_WEEKDAY] = {"day of the week", 0, SUNDAY_TOO, weekdays},
};

struct Cron {
    uint64_t values[FIELD_COUNT]; /* a bit for each */
    bool either_day;              /* neither field of days starts with a star, so one suffices */
    const Zone *zone;
};

static bool read_value(const FieldSpec *spec, const char *text, int *value, GError **error)
{
    gint64 number = 0;
    if (g_ascii_string_to_signed(text, 10, spec->low, spec->high, &number, NULL)) {
        *value = (int)number;
        return true;
    }
    size_t length = strlen(text);
    for (int i = 0; spec->names && spec->names[i] && length >= NAME_LENGTH; i++) {
        if (g_ascii_strncasecmp(spec->names[i], text, length) == 0) {
            *value = spec->low + i;
            return true;
        }
    }
    return error_set(error, ERR_INVALID, "Invalid %s '%s' in CRON: expected %d to %d%s", spec->noun,
                     text, spec->low, spec->high, spec->names ? ", or a name" : "");
}

/* A value with a step, as in 5/15, runs to the field's end. */
static bool read_range(const FieldSpec *spec, const char *text, bool has_step, int range[2],
                       GError **error)
{
    range[0] = spec->low;
    range[1] = spec->high;
    if (g_str_equal(text, "*"))
        return true;
    const char *dash = strchr(text, '-');
    g_autofree char *first = g_strndup(text, strcspn(text, "-"));
    if (!read_value(spec, first, &range[0], error))
        return false;
    if (!dash && !has_step)
        range[1] = range[0];
    return !dash || read_value(spec, dash + 1, &range[1], error);
}

/* A range may pass the field's end, as FRI-MON and 22-6 do. */
static bool read_item(Cron *cron, Field field, const char *item, GError **error)
{
    const FieldSpec *spec = &specs[field];
    const char *slash = strchr(item, '/');
    g_autofree char *bounds = g_strndup(item, strcspn(item, "/"));
    int range[2];
    gint64 step = 1;
    if (!read_range(spec, bounds, slash != NULL, range, error))
        return false;
    if (slash && !g_ascii_string_to_signed(slash + 1, 10, 1, spec->high, &step, NULL))
        return error_set(error, ERR_INVALID,
                         "Invalid step '%s' for the %s in CRON: expected 1 to %d", slash + 1,
                         spec->noun, spec->high);

    int period = field == FIELD_WEEKDAY ? SUNDAY_TOO : spec->high - spec->low + 1;
    int last = range[1] < range[0] ? range[1] + period : range[1];
    for (int value = range[0]; value <= last; value += (int)step)
        cron->values[field] |= UINT64_C(1) << (spec->low + (value - spec->low) % period);
    return true;
}

static bool read_fields(Cron *cron, const char *expression, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(expression));
    g_auto(GStrv) fields = g_regex_split_simple("\\s+", trimmed, 0, 0);
    if (g_strv_length(fields) != FIELD_COUNT) {
        error_set(error, ERR_INVALID, "CRON takes 5 fields, and '%s' has %u", expression,
                  g_strv_length(fields));
        return error_hint(error, "They are minute, hour, day of the month, month and day of the "
                                 "week, as in '0 20 * * MON-FRI'.");
    }
    for (Field field = 0; field < FIELD_COUNT; field++) {
        g_auto(GStrv) items = g_strsplit(fields[field], ",", -1);
        for (char **item = items; *item; item++)
            if (!read_item(cron, field, *item, error))
                return false;
    }
    cron->either_day = *fields[FIELD_DAY] != '*' && *fields[FIELD_WEEKDAY] != '*';
    return true;
}

static bool has(const Cron *cron, Field field, int value)
{
    return cron->values[field] >> value & 1;
}

/* Here and below, a local time is the seconds since 1970 that the zone's clocks show. */
static bool matches_date(const Cron *cron, int64_t local)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc(local);
    if (!date || !has(cron, FIELD_MONTH, g_date_time_get_month(date)))
        return false;
    bool day = has(cron, FIELD_DAY, g_date_time_get_day_of_month(date));
    bool weekday = has(cron, FIELD_WEEKDAY, g_date_time_get_day_of_week(date) % SUNDAY_TOO);
    return cron->either_day ? day || weekday : day && weekday;
}

/* A time that the clocks skip moves to the jump. In microseconds. */
static int64_t first_shown(const Zone *zone, int64_t local)
{
    int64_t shown = local * G_USEC_PER_SEC;
    while (zone_to_local(zone, zone_to_instant(zone, shown)) != shown)
        shown += G_TIME_SPAN_MINUTE;
    return shown;
}

/* A search for the firing nearest to `from`, on the side of it that `direction` (1 or -1) gives. */
typedef struct {
    int64_t from;
    int direction;
    int64_t found;
} Search;

static void offer(Search *search, int64_t moment)
{
    if ((moment - search->from) * search->direction >= 0 &&
        (search->found == NEVER || (moment - search->found) * search->direction < 0))
        search->found = moment;
}

static void search_day(const Cron *cron, int64_t midnight, Search *search)
{
    for (int minute = 0; minute < MINUTES_IN_DAY; minute++) {
        if (!has(cron, FIELD_HOUR, minute / MINUTE) || !has(cron, FIELD_MINUTE, minute % MINUTE))
            continue;
        int64_t local = first_shown(cron->zone, midnight + (int64_t)minute * MINUTE);
        offer(search, zone_to_instant(cron->zone, local) / G_USEC_PER_SEC);
        if (cron->values[FIELD_HOUR] == EVERY_HOUR)
            offer(search, zone_to_last_instant(cron->zone, local) / G_USEC_PER_SEC);
    }
}

/* It starts a day short, as the zone's date may be a day from that of UTC. */
static int64_t find_firing(const Cron *cron, int64_t from, int direction)
{
    Search search = {from, direction, NEVER};
    for (int days = -1; days < MAX_DAYS_SEARCHED && search.found == NEVER; days++) {
        int64_t midnight = (from / DAY + (int64_t)days * direction) * DAY;
        if (matches_date(cron, midnight))
            search_day(cron, midnight, &search);
    }
    return search.found == NEVER ? NEVER : search.found * G_USEC_PER_SEC;
}

int64_t cron_next(const Cron *cron, int64_t time)
{
    return find_firing(cron, time / G_USEC_PER_SEC + 1, 1);
}

int64_t cron_latest(const Cron *cron, int64_t time)
{
    return find_firing(cron, time / G_USEC_PER_SEC, -1);
}

Cron *cron_parse(const char *expression, const char *time_zone, GError **error)
{
    g_autoptr(Cron) cron = g_new0(Cron, 1);
    if (!read_fields(cron, expression, error) || !(cron->zone = zone_read(time_zone, error)))
        return NULL;
    if (cron_next(cron, 0) != NEVER)
        return g_steal_pointer(&cron);
    error_set(error, ERR_INVALID, "No date matches CRON '%s'", expression);
    return NULL;
}

void cron_free(Cron *cron)
{
    g_free(cron);
}

char *cron_format_time(const Cron *cron, int64_t time)
{
    return zone_format(cron->zone, time, "%a %F %R %Z");
}
