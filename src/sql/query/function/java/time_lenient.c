/*
 * Reading a time as Java's SimpleDateFormat does. Any field may be missing or out of range, and
 * of two that say the same thing, the later counts.
 */
#include "base/julian.h"
#include "sql/query/function/java/time_elements.h"
#include "sql/query/function/java/zone_names.h"

#define EPOCH_YEAR 1970
#define MAX_YEAR 200000
#define MAX_DAYS (MAX_YEAR * 365L)
#define WEEK 7

/* Each is named by the usual letter of its kind. */
typedef struct {
    int64_t value[LETTERS];
    int rank[LETTERS]; /* in the order of reading, from 1; 0 if it was not read */
    int count;
    bool has_short_year;
} Fields;

static int64_t value_or(const Fields *fields, int letter, int64_t otherwise)
{
    return fields->rank[letter] ? fields->value[letter] : otherwise;
}

static bool is_text(Element element)
{
    return strchr("GEazZX", element.letter) ||
           (strchr("ML", element.letter) && element.count >= TIME_SHORT_NAME);
}

/* Java keeps the low bits. */
static bool take_integer(Reader *reader, int *number)
{
    bool is_negative = reader_take(reader, '-'), seen = reader_sees_digit(reader);
    unsigned bits = 0;
    while (reader_sees_digit(reader))
        bits = bits * 10 + (unsigned)(*reader->at++ - '0');
    *number = (int)(is_negative ? -bits : bits);
    return seen;
}

/* In seconds. `hour_digits` is the least that the hours may have. */
static bool take_offset(Reader *reader, int hour_digits, const char *minutes_after, int *offset)
{
    int hours = 0, minutes = 0;
    bool behind = reader_take(reader, '-');
    bool valid = (behind || reader_take(reader, '+')) &&
                 time_take_digits(reader, hour_digits, 2, &hours) &&
                 (!minutes_after || (time_take_word(reader, minutes_after, strlen(minutes_after)) &&
                                     time_take_digits(reader, 2, 2, &minutes)));
    *offset = (hours * 60 + minutes) * (behind ? -60 : 60);
    return valid && hours < 24 && minutes < 60;
}

static bool sees_sign(const Reader *reader)
{
    return !reader_at_end(reader) && (*reader->at == '+' || *reader->at == '-');
}

static bool take_zone(Reader *reader, Element element, int *offset, GError **error)
{
    static const char *const minutes_after[] = {NULL, "", ":"};
    *offset = 0;
    if (element.letter == 'X')
        return reader_take(reader, 'Z') ||
               take_offset(reader, 2, minutes_after[element.count - 1], offset);
    if (sees_sign(reader))
        return take_offset(reader, 2, "", offset);
    if (time_take_word(reader, "GMT", strlen("GMT")))
        return !sees_sign(reader) || take_offset(reader, 1, ":", offset);
    return zone_names_take_offset(reader, offset, error);
}

static bool take_text(Reader *reader, Element element, int *value, GError **error)
{
    if (strchr("zZX", element.letter))
        return take_zone(reader, element, value, error);
    if (strchr("Ga", element.letter))
        return time_take_name(reader, element.letter == 'G' ? time_eras : time_halves, true, value);
    const char *const *names = element.letter == 'E' ? time_weekdays : time_months;
    bool found =
        time_take_name(reader, names, true, value) || time_take_name(reader, names, false, value);
    ++*value;
    return found;
}

static void set_field(Fields *fields, int letter, int value)
{
    static const char letters[] = "LEkhzX", usual[] = "MuHKZZ";
    if ((letter == 'k' && value == 24) || (letter == 'h' && value == 12))
        value = 0;
    /* Outside its range, a weekday counts from Sunday. */
    if (letter == 'u' && (value < 1 || value > WEEK) && value > INT_MIN)
        value--;
    const char *synonym = strchr(letters, letter);
    letter = synonym ? usual[synonym - letters] : letter;
    fields->value[letter] = value;
    fields->rank[letter] = ++fields->count;
}

/* A number that another field follows at once has just the width of its letters. */
static bool read_field(const TimePattern *pattern, Reader *reader, Element element, bool abuts,
                       Fields *fields, GError **error)
{
    Reader part = *reader;
    if (abuts && !is_text(element)) {
        if (reader->end - reader->at < element.count)
            return false;
        part.end = part.at + element.count;
    }
    bool skips_spaces = !is_text(element) || strchr("zZX", element.letter);
    while (skips_spaces && (reader_take(&part, ' ') || reader_take(&part, '\t')))
        continue;
    Reader start = part;
    int value = 0;
    if (is_text(element) ? !take_text(&part, element, &value, error) : !take_integer(&part, &value))
        return false;
    reader->at = part.at;
    if (strchr("yY", element.letter) && element.count <= 2 && part.at - start.at == 2 &&
        reader_sees_digit(&start)) {
        int first = pattern->horizon.year - 100;
        fields->has_short_year = value == first % 100;
        value += first / 100 * 100 + (value < first % 100 ? 100 : 0);
    }
    set_field(fields, element.letter, value);
    return true;
}

static int64_t weekday_from(int64_t days, int64_t weekday)
{
    int64_t ahead = weekday - 1 - (days % WEEK + 10) % WEEK;
    return days + (ahead % WEEK + WEEK) % WEEK;
}

/* A week runs from Sunday, and the first is the one that holds `start`. */
static int64_t day_in_week(int64_t start, int64_t week, int64_t weekday)
{
    return weekday_from(weekday_from(start - (WEEK - 1), WEEK), weekday) + (week - 1) * WEEK;
}

static int rank_with_weekday(const Fields *fields, int letter)
{
    return fields->rank[letter] && fields->rank['u'] ? MAX(fields->rank[letter], fields->rank['u'])
                                                     : 0;
}

/* The letter of the field that places the day in its month or year. */
static int deciding_field(const Fields *fields)
{
    const int *rank = fields->rank;
    int by_day = MAX(rank['d'], rank['D']);
    int in_month = rank_with_weekday(fields, 'W'), nth = rank_with_weekday(fields, 'F');
    int in_year = rank_with_weekday(fields, 'w');
    if (!by_day && !in_month && !nth && !in_year) {
        in_month = rank['W'];
        nth = MAX(rank['F'], rank['u']);
        in_year = rank['w'];
    }
    int latest = MAX(MAX(by_day, in_year), MAX(in_month, nth));
    if (latest == rank['d'])
        return 'd';
    if (latest == in_month && rank['W'] >= MAX(rank['w'], rank['F']))
        return 'W';
    if (latest == nth && rank['F'] >= rank['w'])
        return 'F';
    return latest == rank['D'] ? 'D' : 'w';
}

static int64_t day_of(const Fields *fields, int64_t year)
{
    int64_t month = value_or(fields, 'M', 1), weekday = value_or(fields, 'u', WEEK);
    int64_t nth = value_or(fields, 'F', 1);
    switch (fields->rank['Y'] > fields->rank['y'] ? 'w' : deciding_field(fields)) {
    case 'd':
        return julian_days(year, month, value_or(fields, 'd', 1));
    case 'D':
        return julian_days(year, 1, fields->value['D']);
    case 'W':
        return day_in_week(julian_days(year, month, 1), fields->value['W'], weekday);
    case 'F':
        return weekday_from(julian_days(year, month + (nth < 0), 1), weekday) +
               (nth - (nth >= 0)) * WEEK;
    default:
        return day_in_week(julian_days(year, 1, 1), value_or(fields, 'w', 1), weekday);
    }
}

static int64_t hour_of(const Fields *fields)
{
    const int *rank = fields->rank;
    bool is_halved =
        rank['H'] ? rank['K'] && rank['a'] && MAX(rank['K'], rank['a']) > rank['H'] : true;
    return is_halved ? fields->value['K'] + 12 * fields->value['a'] : fields->value['H'];
}

/* False past the years that a timestamp holds. */
static bool resolve(const Fields *fields, int years_later, int64_t *micros)
{
    int64_t year = value_or(fields, fields->rank['Y'] > fields->rank['y'] ? 'Y' : 'y', EPOCH_YEAR) +
                   years_later;
    year = value_or(fields, 'G', 1) ? year : 1 - year;
    if (ABS(year) > MAX_YEAR || ABS(fields->value['M']) > MAX_YEAR)
        return false;
    int64_t seconds =
        (hour_of(fields) * 60 + fields->value['m']) * 60 + fields->value['s'] - fields->value['Z'];
    int64_t millis = (day_of(fields, year) * 24 * 60 * 60 + seconds) * 1000 + fields->value['S'];
    if (ABS(millis) / (G_TIME_SPAN_DAY / G_TIME_SPAN_MILLISECOND) > MAX_DAYS)
        return false;
    *micros = millis * G_TIME_SPAN_MILLISECOND;
    return true;
}

bool time_read_leniently(const TimePattern *pattern, Reader text, int64_t *micros, bool *is_instant,
                         GError **error)
{
    Fields fields = {0};
    const Element *elements = (const Element *)pattern->elements->data;
    for (guint i = 0, count = pattern->elements->len; i < count; i++) {
        bool abuts = i + 1 < count && elements[i + 1].count;
        if (elements[i].count ? !read_field(pattern, &text, elements[i], abuts, &fields, error)
                              : !reader_take(&text, elements[i].letter))
            return false;
    }
    *is_instant = fields.rank['Z'];
    if (!resolve(&fields, 0, micros))
        return false;
    CalendarDay first = pattern->horizon;
    first.year -= 100;
    return !fields.has_short_year || *micros >= calendar_days(first) * G_TIME_SPAN_DAY ||
           resolve(&fields, 100, micros);
}
