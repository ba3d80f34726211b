#include "sql/query/function/java/time_template.h"

#include "base/decimal.h"
#include "base/error.h"
#include "sql/query/function/java/time_fields.h"

#define MAX_LENGTH 100
#define SEPARATORS "-: ./;',"
#define NANO_DIGITS 9
#define WEEK 7
#define THURSDAY 3
#define BIT(field) (1U << (field))

/* clang-format off */
/* The parts of a date come first, and then those of a time of day. */
typedef enum {
    YEAR, MONTH, DAY, DAY_OF_YEAR, ISO_YEAR, ISO_WEEK, ISO_DAY,
    QUARTER, WEEK_OF_YEAR, WEEK_OF_MONTH, DAY_FROM_SUNDAY,
    HOUR, HOUR_OF_HALF, HALF, MINUTE, SECOND, SECOND_OF_DAY, FRACTION, ZONE_HOUR, ZONE_MINUTE,
    MARK, TEXT, SEPARATOR, FIELD_COUNT
} Field;

typedef struct {
    const char *name;
    Field field;
    int width;
    const char *const *names; /* of its values; NULL for a number */
} Word;

/* Each stands before those that it starts with. */
static const Word words[] = {
    {"YYYY", YEAR, 4, NULL}, {"YYY", YEAR, 3, NULL}, {"YY", YEAR, 2, NULL}, {"Y", YEAR, 1, NULL},
    {"RRRR", YEAR, 4, NULL}, {"RR", YEAR, 2, NULL},
    {"MONTH", MONTH, 9, time_months}, {"MON", MONTH, 3, time_months}, {"MM", MONTH, 2, NULL},
    {"DAY", ISO_DAY, 9, time_weekdays}, {"DY", ISO_DAY, 3, time_weekdays},
    {"DDD", DAY_OF_YEAR, 3, NULL}, {"DD", DAY, 2, NULL}, {"D", DAY_FROM_SUNDAY, 1, NULL},
    {"IYYY", ISO_YEAR, 4, NULL}, {"IYY", ISO_YEAR, 3, NULL}, {"IY", ISO_YEAR, 2, NULL},
    {"IW", ISO_WEEK, 2, NULL}, {"ID", ISO_DAY, 1, NULL}, {"I", ISO_YEAR, 1, NULL},
    {"Q", QUARTER, 1, NULL}, {"WW", WEEK_OF_YEAR, 2, NULL}, {"W", WEEK_OF_MONTH, 1, NULL},
    {"HH24", HOUR, 2, NULL}, {"HH12", HOUR_OF_HALF, 2, NULL}, {"HH", HOUR_OF_HALF, 2, NULL},
    {"A.M.", HALF, 4, NULL}, {"P.M.", HALF, 4, NULL}, {"AM", HALF, 2, NULL}, {"PM", HALF, 2, NULL},
    {"MI", MINUTE, 2, NULL}, {"SSSSS", SECOND_OF_DAY, 5, NULL}, {"SS", SECOND, 2, NULL},
    {"FF1", FRACTION, 1, NULL}, {"FF2", FRACTION, 2, NULL}, {"FF3", FRACTION, 3, NULL},
    {"FF4", FRACTION, 4, NULL}, {"FF5", FRACTION, 5, NULL}, {"FF6", FRACTION, 6, NULL},
    {"FF7", FRACTION, 7, NULL}, {"FF8", FRACTION, 8, NULL}, {"FF9", FRACTION, 9, NULL},
    {"FF", FRACTION, 9, NULL}, {"TZH", ZONE_HOUR, 2, NULL}, {"TZM", ZONE_MINUTE, 2, NULL},
    {"T", MARK, 1, NULL}, {"Z", MARK, 1, NULL},
};
static const Word text_word = {"", TEXT, 0, NULL}, separator_word = {"", SEPARATOR, 0, NULL};

static const int ranges[FIELD_COUNT][2] = {
    [YEAR] = {0, 9999}, [MONTH] = {1, 12}, [DAY] = {1, 31}, [DAY_OF_YEAR] = {1, 366},
    [ISO_YEAR] = {0, 9999}, [ISO_WEEK] = {1, 53}, [ISO_DAY] = {1, 7}, [HOUR] = {0, 23},
    [HOUR_OF_HALF] = {1, 12}, [MINUTE] = {0, 59}, [SECOND] = {0, 59}, [SECOND_OF_DAY] = {0, 86399},
    [FRACTION] = {0, 999999999}, [ZONE_HOUR] = {0, 15}, [ZONE_MINUTE] = {0, 59},
};
/* clang-format on */

typedef struct {
    const Word *word;
    char *text; /* as it was written, or what was quoted */
    bool is_unpadded;
} Part;

struct TimeTemplate {
    GArray *parts;
    unsigned fields;
    bool is_exact;
    bool is_impalas;
};

static void clear_part(void *part)
{
    g_free(((Part *)part)->text);
}

void time_template_free(TimeTemplate *template)
{
    g_array_unref(template->parts);
    g_free(template);
}

/* After the opening quote. NULL if none closes it. */
static char *take_quoted(Reader *reader)
{
    g_autoptr(GString) text = g_string_new(NULL);
    while (!reader_take(reader, '"')) {
        reader_take(reader, '\\');
        if (reader_at_end(reader))
            return NULL;
        g_string_append_c(text, *reader->at++);
    }
    return g_strdup(text->str);
}

static Part take_part(Reader *reader)
{
    const char *start = reader->at;
    if (reader_take(reader, '"'))
        return (Part){&text_word, take_quoted(reader), false};
    if ((reader->at += strspn(start, SEPARATORS)) > start)
        return (Part){&separator_word, g_strndup(start, (size_t)(reader->at - start)), false};
    bool is_unpadded = time_take_word(reader, "FM", 2);
    start = reader->at;
    for (const Word *word = words; word < words + G_N_ELEMENTS(words); word++)
        if (time_take_word(reader, word->name, strlen(word->name)))
            return (Part){word, g_strndup(start, strlen(word->name)), is_unpadded};
    return (Part){0};
}

static const char *fault_in_reading(unsigned fields)
{
    unsigned date = fields % BIT(HOUR);
    unsigned clock = fields & (BIT(HOUR) | BIT(HOUR_OF_HALF) | BIT(MINUTE) | BIT(SECOND));
    if (date != (BIT(YEAR) | BIT(MONTH) | BIT(DAY)) && date != (BIT(YEAR) | BIT(DAY_OF_YEAR)) &&
        date != (BIT(ISO_YEAR) | BIT(ISO_WEEK) | BIT(ISO_DAY)))
        return "a date is read from just YYYY, MM and DD, or YYYY and DDD, or IYYY, IW and ID";
    if ((fields & BIT(HALF) && !(fields & BIT(HOUR_OF_HALF))) ||
        (fields & BIT(HOUR) && fields & BIT(HOUR_OF_HALF)))
        return "an hour is read from HH24, or from HH12 and AM";
    if (fields & BIT(SECOND_OF_DAY) && clock)
        return "SSSSS is the whole time of day";
    return fields & BIT(ZONE_MINUTE) && !(fields & BIT(ZONE_HOUR)) ? "TZM needs TZH" : NULL;
}

static char *add_parts(TimeTemplate *template, const char *text, bool reads)
{
    for (Reader reader = {text, text + strlen(text)}; !reader_at_end(&reader);) {
        if (time_take_word(&reader, "FX", 2)) {
            template->is_exact = true;
            continue;
        }
        const char *rest = reader.at;
        Part part = take_part(&reader);
        if (!part.text)
            return g_strdup_printf("no element starts at '%s'", rest);
        g_array_append_val(template->parts, part);
        Field field = part.word->field;
        if (reads && field < MARK && template->fields & BIT(field))
            return g_strdup_printf("%s reads what another element does", part.text);
        if (!reads && (field == ZONE_HOUR || field == ZONE_MINUTE))
            return g_strdup("a timestamp has no offset to write");
        template->fields |= BIT(field);
    }
    return reads ? g_strdup(fault_in_reading(template->fields)) : NULL;
}

TimeTemplate *time_template_new(const char *text, SqlDialect dialect, bool reads, GError **error)
{
    if (strlen(text) > MAX_LENGTH) {
        error_set(error, ERR_LIMIT, "a FORMAT has at most %d bytes", MAX_LENGTH);
        return NULL;
    }
    g_autoptr(TimeTemplate) template = g_new(TimeTemplate, 1);
    *template = (TimeTemplate){.parts = g_array_new(FALSE, FALSE, sizeof(Part)),
                               .is_impalas = dialect == DIALECT_IMPALA};
    g_array_set_clear_func(template->parts, clear_part);
    g_autofree char *fault = add_parts(template, text, reads);
    if (!fault)
        return g_steal_pointer(&template);
    error_set(error, ERR_INVALID, "the FORMAT '%s' cannot be used: %s", text, fault);
    return NULL;
}

bool time_template_has_clock(const TimeTemplate *template)
{
    return template->fields % BIT(TEXT) >= BIT(HOUR);
}

/* A week belongs to the year of its Thursday. */
static int32_t thursday_of(int32_t days)
{
    return days - time_weekday_of(days) + THURSDAY;
}

static void find_values(int64_t micros, int *values)
{
    int32_t days = calendar_date_of(micros);
    CalendarDay date = calendar_day(days);
    int64_t clock = micros - days * G_TIME_SPAN_DAY;
    values[YEAR] = abs(date.year);
    values[MONTH] = date.month;
    values[DAY] = date.day;
    values[DAY_OF_YEAR] = time_day_of_year(days);
    values[ISO_YEAR] = abs(calendar_day(thursday_of(days)).year);
    values[ISO_WEEK] = (time_day_of_year(thursday_of(days)) + WEEK - 1) / WEEK;
    values[ISO_DAY] = time_weekday_of(days) + 1;
    values[QUARTER] = (date.month + 2) / 3;
    values[WEEK_OF_YEAR] = (values[DAY_OF_YEAR] + WEEK - 1) / WEEK;
    values[WEEK_OF_MONTH] = (date.day + WEEK - 1) / WEEK;
    values[DAY_FROM_SUNDAY] = values[ISO_DAY] % WEEK + 1;
    values[SECOND_OF_DAY] = (int)(clock / G_TIME_SPAN_SECOND);
    values[HOUR] = values[SECOND_OF_DAY] / 3600;
    values[HOUR_OF_HALF] = (values[HOUR] + 11) % 12 + 1;
    values[HALF] = values[HOUR] / 12;
    values[MINUTE] = values[SECOND_OF_DAY] / 60 % 60;
    values[SECOND] = values[SECOND_OF_DAY] % 60;
    values[FRACTION] = (int)(clock % G_TIME_SPAN_SECOND) * 1000;
}

static const char *const dotted_halves[] = {"A.M.", "P.M.", NULL};

/* In the case of the element's first two letters. */
static void write_name(GString *out, const Part *part, const char *name)
{
    bool is_lower = g_ascii_islower(part->text[0]);
    bool is_upper = !is_lower && g_ascii_isupper(part->text[1]);
    for (int i = 0; i < part->word->width && (*name || !part->is_unpadded); i++) {
        char letter = (char)(*name ? *name++ : ' ');
        g_string_append_c(out, is_lower   ? g_ascii_tolower(letter)
                               : is_upper ? g_ascii_toupper(letter)
                                          : letter);
    }
}

/* Hive's plain FF drops the zeros at its end, and Impala's FM those at its start. */
static void write_fraction(const TimeTemplate *template, GString *out, const Part *part, int nanos)
{
    int width = part->word->width, digits = nanos / (int)decimal_power(NANO_DIGITS - width);
    for (; !template->is_impalas && !part->text[2] && width > 1 && digits % 10 == 0; width--)
        digits /= 10;
    time_append_digits(out, digits, template->is_impalas && part->is_unpadded ? 1 : width);
}

void time_template_write(const TimeTemplate *template, int64_t micros, GString *out)
{
    int values[FIELD_COUNT] = {0};
    find_values(micros, values);
    for (guint i = 0; i < template->parts->len; i++) {
        const Part *part = &g_array_index(template->parts, Part, i);
        const Word *word = part->word;
        int value = values[word->field];
        if (word->field >= MARK)
            g_string_append(out,
                            word->field == MARK && !template->is_impalas ? word->name : part->text);
        else if (word->field == HALF)
            write_name(out, part, (word->width == 2 ? time_halves : dotted_halves)[value]);
        else if (word->names)
            write_name(out, part, word->names[value - 1]);
        else if (word->field == FRACTION)
            write_fraction(template, out, part, value);
        else
            time_append_digits(out, value % (int)decimal_power(word->width),
                               part->is_unpadded ? 1 : word->width);
    }
}

static bool read_separators(const TimeTemplate *template, Reader *reader, const Part *part)
{
    const char *start = reader->at;
    if (template->is_exact)
        return time_take_word(reader, part->text, strlen(part->text));
    while (!reader_at_end(reader) && *reader->at && strchr(SEPARATORS, *reader->at))
        reader->at++;
    return reader->at > start;
}

/* RR puts two digits in the hundred years around the nearest turn of a century. */
static int whole_year(const Part *part, int year, int digits, int32_t today)
{
    int now = calendar_day(part->word->field == YEAR ? today : thursday_of(today)).year;
    int unit = (int)decimal_power(digits);
    if (*part->word->name == 'R' && digits == 2)
        year += 100 * ((now % 100 >= 50) - (year >= 50));
    return digits < 4 ? now / unit * unit + year : year;
}

static bool read_number(const TimeTemplate *template, Reader *reader, const Part *part,
                        int32_t today, int *value)
{
    Field field = part->word->field;
    if (field == ZONE_HOUR)
        reader_take_sign(reader);
    const char *start = reader->at;
    bool is_exact =
        template->is_exact && !part->is_unpadded && (field != FRACTION || template->is_impalas);
    if (!time_take_digits(reader, is_exact ? part->word->width : 1, part->word->width, value))
        return false;
    int digits = (int)(reader->at - start);
    if (field == YEAR || field == ISO_YEAR)
        *value = whole_year(part, *value, digits, today);
    if (field == FRACTION)
        *value *= (int)decimal_power(NANO_DIGITS - digits);
    if (field == HOUR_OF_HALF && !*value && digits == 2 && !template->is_impalas)
        *value = 12;
    return *value >= ranges[field][0] && *value <= ranges[field][1];
}

/* With FX, Impala wants a name's padding, and Hive a name that needs none. */
static bool read_name(const TimeTemplate *template, Reader *reader, const Part *part, int *value)
{
    const Word *word = part->word;
    const char *start = reader->at;
    bool found = word->names
                     ? time_take_name(reader, word->names, word->width > TIME_SHORT_NAME, value)
                     : time_take_name(reader, dotted_halves, true, value) ||
                           time_take_name(reader, time_halves, true, value);
    *value += word->names != NULL;
    if (!template->is_exact || part->is_unpadded)
        return found;
    while (word->names && template->is_impalas && reader->at - start < word->width &&
           reader_take(reader, ' '))
        continue;
    return found && reader->at - start == word->width;
}

static bool read_part(const TimeTemplate *template, Reader *reader, const Part *part, int32_t today,
                      int *value)
{
    Field field = part->word->field;
    const char *start = reader->at;
    size_t length = strlen(part->text);
    if (field == SEPARATOR)
        return read_separators(template, reader, part);
    if (field >= MARK)
        return time_take_word(reader, part->text, length) &&
               (field == MARK || !template->is_impalas || memcmp(start, part->text, length) == 0);
    return part->word->names || field == HALF ? read_name(template, reader, part, value)
                                              : read_number(template, reader, part, today, value);
}

static bool resolve_date(const int *values, int32_t *days)
{
    if (values[ISO_WEEK]) {
        int32_t thursday = thursday_of(calendar_days((CalendarDay){values[ISO_YEAR], 1, 4})) +
                           (values[ISO_WEEK] - 1) * WEEK;
        *days = thursday - THURSDAY + values[ISO_DAY] - 1;
        return calendar_day(thursday).year == values[ISO_YEAR];
    }
    *days = calendar_days((CalendarDay){values[YEAR], MAX(values[MONTH], 1), 1}) + values[DAY] +
            values[DAY_OF_YEAR] - 1;
    CalendarDay date = calendar_day(*days);
    return date.year == values[YEAR] && (!values[MONTH] || date.month == values[MONTH]);
}

bool time_template_read(const TimeTemplate *template, const char *text, size_t length,
                        int32_t today, int64_t *micros)
{
    int values[FIELD_COUNT] = {0};
    Reader reader = {text, text + length};
    for (guint i = 0; i < template->parts->len; i++) {
        const Part *part = &g_array_index(template->parts, Part, i);
        if (!read_part(template, &reader, part, today, &values[part->word->field]))
            return false;
    }
    int32_t days = 0;
    if (!reader_at_end(&reader) || !resolve_date(values, &days))
        return false;
    int hour = values[HOUR] + values[HOUR_OF_HALF] % 12 + 12 * values[HALF];
    int seconds = (hour * 60 + values[MINUTE]) * 60 + values[SECOND] + values[SECOND_OF_DAY];
    *micros = days * G_TIME_SPAN_DAY + seconds * G_TIME_SPAN_SECOND + values[FRACTION] / 1000;
    return true;
}
