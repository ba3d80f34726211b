#include "sql/query/function/java/zone_names.h"

#include "base/calendar.h"
#include "base/error.h"
#include "base/julian.h"

#define SUMMER_SECONDS 3600
#define SHORTEST_NAME 3
#define LONGEST_NAME 5
#define MAX_ID 40

typedef struct {
    const char *winter, *summer;
    const char *zones; /* each between spaces; the first is the one that is read */
    bool is_ambiguous; /* to Java's readers */
} Names;

static const Names known[] = {
    {"UTC", "UTC", " UTC ", false},
    {"GMT", "GMT", " UTC ", false},
    {"HST", "HDT", " Pacific/Honolulu ", false},
    {"AKST", "AKDT", " America/Juneau ", false},
    {"PST", "PDT", " America/Los_Angeles ", false},
    {"MST", "MDT", " America/Denver ", false},
    {"CST", "CDT", " America/Chicago ", false},
    {"EST", "EDT", " America/New_York ", false},
    {"AST", "ADT", " America/Halifax ", false},
    {"NST", "NDT", " America/St_Johns ", false},
    {"WET", "WEST", " Atlantic/Canary ", false},
    {"CET", "CEST", " Europe/Paris ", false},
    {"EET", "EEST", " Europe/Bucharest ", false},
    {"MSK", "MSD", " Europe/Moscow ", false},
    {"SAST", "SAST", " Africa/Johannesburg ", false},
    {"CAT", "CAST", " Africa/Maputo ", false},
    {"EAT", "EAST", " Africa/Nairobi ", false},
    {"PKT", "PKST", " Asia/Karachi ", false},
    {"WIB", "WIB", " Asia/Jakarta ", false},
    {"HKT", "HKST", " Asia/Hong_Kong ", false},
    {"JST", "JDT", " Asia/Tokyo ", false},
    {"KST", "KDT", " Asia/Seoul ", false},
    {"AEST", "AEDT", " Australia/Sydney ", false},
    {"NZST", "NZDT", " Pacific/Auckland ", false},
    /* For the rest the tz database has only numbers. */
    {"BRT", "BRST", " America/Sao_Paulo Brazil/East ", false},
    {"ART", "ARST", " America/Argentina/Buenos_Aires America/Buenos_Aires ", false},
    {"ICT", "ICST", " Asia/Ho_Chi_Minh Asia/Saigon Asia/Bangkok Asia/Phnom_Penh Asia/Vientiane ",
     false},
    {"SGT", "SGST", " Asia/Singapore Singapore ", false},
    {"MYT", "MYST", " Asia/Kuala_Lumpur ", false},
    {"COT", "COST", " America/Bogota ", false},
    {"PET", "PEST", " America/Lima ", false},
    {"CLT", "CLST", " America/Santiago ", false},
    {"IRST", "IRDT", " Asia/Tehran ", false},
    {"GST", "GDT", " Asia/Dubai Asia/Muscat ", true},
    {"AST", "ADT", " Asia/Riyadh Asia/Qatar Asia/Kuwait Asia/Bahrain Asia/Baghdad ", true},
    {"BDT", "BDST", " Asia/Dhaka ", true},
    {"TRT", "TRST", " Europe/Istanbul ", true},
};

/* Java has today's names for all times, where the tz database has those of the day. */
const char *zone_names_at(const Zone *zone, int64_t instant)
{
    const ClockSetting *today = julian_old_setting(zone);
    const ClockSetting *setting = zone_setting_at(zone, instant);
    if (instant < FIRST_ZONED_INSTANT || g_str_equal(setting->abbreviation, "LMT"))
        setting = today;
    if (g_str_equal(setting->abbreviation, zone_name(zone)) ||
        (g_ascii_isalpha(*setting->abbreviation) && (instant >= 0 || setting == today)))
        return setting->abbreviation;
    g_autofree char *id = g_strdup_printf(" %s ", zone_name(zone));
    int ahead = setting->offset - today->offset;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strstr(known[i].zones, id) && (!ahead || ahead == SUMMER_SECONDS))
            return ahead ? known[i].summer : known[i].winter;
    return NULL;
}

static bool is_spelled(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && g_ascii_strncasecmp(name, text, length) == 0;
}

static const Zone *take_name(Reader *reader, bool *is_summer, GError **error)
{
    const char *start = reader->at;
    while (!reader_at_end(reader) && g_ascii_isalpha(*reader->at))
        reader->at++;
    size_t length = (size_t)(reader->at - start);
    for (const Names *names = known; names < known + G_N_ELEMENTS(known); names++) {
        *is_summer = !is_spelled(names->winter, start, length);
        if (!names->is_ambiguous && (!*is_summer || is_spelled(names->summer, start, length)))
            return zone_find_as_java(names->zones + 1, strcspn(names->zones + 1, " "));
    }
    if (length >= SHORTEST_NAME && length <= LONGEST_NAME)
        error_set(error, ERR_UNSUPPORTED,
                  "The zone %.*s is not known, or stands for several: replace it with an offset",
                  (int)length, start);
    return NULL;
}

/* Of an offset, Java takes only the form +01:00 here. */
static bool is_id(const char *text)
{
    const char *sign = strpbrk(text, "+-");
    return strchr(text, '/') || g_str_equal(text, "Z") || g_str_equal(text, "UT") ||
           (sign && strlen(sign) == strlen("+01:00") && sign[3] == ':');
}

const Zone *zone_names_take(Reader *reader, bool takes_names, GError **error)
{
    size_t length = 0;
    while (length < MAX_ID && reader->at + length < reader->end && reader->at[length] &&
           (g_ascii_isalnum(reader->at[length]) || strchr("/_+-:", reader->at[length])))
        length++;
    g_autofree char *id = g_strndup(reader->at, length);
    if (!is_id(id)) {
        bool is_summer = false;
        return takes_names || is_spelled("UTC", id, length) || is_spelled("GMT", id, length)
                   ? take_name(reader, &is_summer, error)
                   : NULL;
    }
    reader->at += length;
    return g_str_equal(id, "UT") ? zone_utc() : zone_find_as_java(id, length);
}

bool zone_names_take_offset(Reader *reader, int *offset, GError **error)
{
    bool is_summer = false;
    const Zone *zone = take_name(reader, &is_summer, error);
    *offset = zone ? julian_old_offset(zone) + is_summer * SUMMER_SECONDS : 0;
    return zone;
}
