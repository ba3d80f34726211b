#include "base/zone.h"

#include <stdlib.h>

#include "base/calendar.h"
#include "base/error.h"
#include "base/reader.h"
#include "base/text.h"

#define MAX_OFFSET (18 * 3600)
#define MAX_NAME 64

struct Zone {
    const char *name;
    TzFile *file; /* NULL for a fixed offset */
    ClockSetting fixed;
};

static const Zone utc = {"UTC", NULL, {0, "UTC"}};

/* What has the same clocks at all times is the same zone, which needs no conversion. */
static const char *const utc_names[] = {"UTC", "Z", "GMT", "Etc/UTC", "Etc/GMT"};

static const char *const java_names[][2] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"UT", "UTC"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

const Zone *zone_utc(void)
{
    return &utc;
}

/* A sign, then H, HH, HHMM or HHMMSS, with or without colons. */
static bool read_offset(const char *text, int *offset)
{
    Reader reader = {text, text + strlen(text)};
    int sign = reader_take_sign(&reader) ? -1 : 1;
    int part = 0;
    if (reader.at == text || !reader_take_number(&reader, 2, &part))
        return false;
    *offset = sign * part * 3600;
    for (int unit = 60; unit && !reader_at_end(&reader); unit /= 60) {
        reader_take(&reader, ':');
        const char *start = reader.at;
        if (!reader_take_number(&reader, 2, &part) || reader.at - start != 2 || part >= 60)
            return false;
        *offset += sign * part * unit;
    }
    return reader_at_end(&reader) && abs(*offset) <= MAX_OFFSET;
}

/* What is not a zone in the tz folder, such as leapseconds and right/, starts in lower case. */
static bool may_name_file(const char *name)
{
    for (const char *at = name; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("/_+-", *at))
            return false;
    return g_ascii_isupper(*name) && !strstr(name, "//") && !g_str_equal(name, "Factory");
}

/* `fixed` is NULL for a zone that has a file. */
static const Zone *intern(const char *name, const ClockSetting *fixed)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    Zone *zone = g_hash_table_lookup(known, name);
    if (zone)
        return zone;
    TzFile *file = fixed ? NULL : tzfile_read(name);
    if (!fixed && !file)
        return NULL;
    zone = g_new(Zone, 1);
    *zone = (Zone){g_strdup(name), file, fixed ? *fixed : utc.fixed};
    g_hash_table_insert(known, (char *)zone->name, zone);
    return zone;
}

const Zone *zone_find(const char *name)
{
    ClockSetting fixed = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(utc_names); i++)
        if (g_ascii_strcasecmp(name, utc_names[i]) == 0)
            return &utc;
    if (!read_offset(name, &fixed.offset))
        return may_name_file(name) ? intern(name, NULL) : NULL;
    int size = abs(fixed.offset);
    g_snprintf(fixed.abbreviation, sizeof fixed.abbreviation, "%c%02d:%02d:%02d", *name,
               size / 3600, size / 60 % 60, size % 60);
    if (size % 60 == 0)
        fixed.abbreviation[strlen("+00:00")] = '\0';
    return size ? intern(fixed.abbreviation, &fixed) : &utc;
}

const Zone *zone_read(const char *name, GError **error)
{
    const Zone *zone = zone_find(name);
    if (!zone) {
        g_autofree char *shown = text_shorten(name, MAX_NAME);
        error_set(error, ERR_INVALID, "Unknown time zone '%s'", shown);
        error_hint(error, "Write a name from the tz database with its capitals, such as "
                          "'Europe/Paris' or 'UTC', or an offset such as '+02:00'.");
    }
    return zone;
}

/* UTC, UT or GMT. */
static bool is_greenwich(const char *text, size_t length)
{
    return (length >= 2 && strncmp(text, "UTC", length) == 0) ||
           (length == 3 && strncmp(text, "GMT", length) == 0);
}

const Zone *zone_find_as_java(const char *name, size_t length)
{
    char text[MAX_NAME] = "";
    if (length >= sizeof text || memchr(name, '\0', length))
        return NULL;
    memcpy(text, name, length);
    size_t prefix = strcspn(text, "+-");
    if (text[prefix] && is_greenwich(text, prefix))
        return zone_find(text + prefix);
    for (size_t i = 0; length <= 3 && i < G_N_ELEMENTS(java_names); i++)
        if (g_str_equal(text, java_names[i][0]))
            return zone_find(java_names[i][1]);
    return zone_find(text);
}

const char *zone_name(const Zone *zone)
{
    return zone->name;
}

const ClockSetting *zone_setting_at(const Zone *zone, int64_t instant)
{
    int64_t second = instant / G_USEC_PER_SEC - (instant % G_USEC_PER_SEC < 0);
    return zone->file ? tzfile_setting_at(zone->file, second) : &zone->fixed;
}

static int64_t offset_at(const Zone *zone, int64_t instant)
{
    return zone_setting_at(zone, instant)->offset * G_TIME_SPAN_SECOND;
}

static bool is_extreme(int64_t time)
{
    return time > INT64_MAX - G_TIME_SPAN_DAY || time < INT64_MIN + G_TIME_SPAN_DAY;
}

int64_t zone_to_local(const Zone *zone, int64_t instant)
{
    return is_extreme(instant) ? instant : instant + offset_at(zone, instant);
}

/* Tries the offset of a day away, and then that of a day the other way. */
static int64_t find_instant(const Zone *zone, int64_t local, int64_t away)
{
    if (is_extreme(local))
        return local;
    int64_t preferred = offset_at(zone, local + away);
    if (offset_at(zone, local - preferred) == preferred)
        return local - preferred;
    int64_t other = offset_at(zone, local - away);
    return local - (offset_at(zone, local - other) == other ? other : MIN(preferred, other));
}

int64_t zone_to_instant(const Zone *zone, int64_t local)
{
    return find_instant(zone, local, -G_TIME_SPAN_DAY);
}

int64_t zone_to_last_instant(const Zone *zone, int64_t local)
{
    return find_instant(zone, local, G_TIME_SPAN_DAY);
}

void zone_bound_instant(const Zone *zone, int64_t local, int64_t *least, int64_t *most)
{
    *least = *most = zone_to_instant(zone, local);
    for (int days = -1; days <= 1 && !is_extreme(local); days++) {
        int64_t instant = local - offset_at(zone, local + days * G_TIME_SPAN_DAY);
        *least = MIN(*least, instant);
        *most = MAX(*most, instant);
    }
}

char *zone_format(const Zone *zone, int64_t instant, const char *format)
{
    g_autoptr(GString) named = g_string_new(format);
    g_string_replace(named, "%Z", zone_setting_at(zone, instant)->abbreviation, 0);
    g_autoptr(GDateTime) local =
        g_date_time_new_from_unix_utc(zone_to_local(zone, instant) / G_USEC_PER_SEC);
    return local ? g_date_time_format(local, named->str) : NULL;
}

bool zone_parse_stated(const char *text, size_t length, int64_t *local, const Zone **stated)
{
    Reader name;
    *stated = NULL;
    if (!calendar_parse_zoned(text, length, local, &name))
        return false;
    return reader_at_end(&name) ||
           (*stated = zone_find_as_java(name.at, (size_t)(name.end - name.at)));
}

bool zone_parse_instant(const Zone *zone, const char *text, size_t length, int64_t *instant)
{
    const Zone *stated = NULL;
    if (!zone_parse_stated(text, length, instant, &stated))
        return false;
    *instant = zone_to_instant(stated ? stated : zone, *instant);
    return true;
}
