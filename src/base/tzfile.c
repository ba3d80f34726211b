#include "base/tzfile.h"

#include "base/calendar.h"
#include "base/reader.h"

#define HEADER_BYTES 44
#define COUNTS_AT 20
#define SETTING_BYTES 6
#define HOUR 3600
#define DAY 86400
#define THURSDAY 4 /* the first day of 1970 */

enum { UT_MARKS, STANDARD_MARKS, LEAPS, CHANGES, SETTINGS, LETTERS, COUNTS };

/* Each year, on the nth such weekday of a month; 5 is the last. `time` is on the old clock. */
typedef struct {
    int month, week, weekday, time;
} YearlyChange;

struct TzFile {
    size_t changes;
    int64_t *instants;
    uint8_t *choices; /* the index of the setting that each change brings */
    ClockSetting *settings;
    bool alternates; /* after the last change, by the members below */
    ClockSetting standard, summer;
    YearlyChange to_summer, to_standard;
};

static int64_t big_endian(const char *at, int bytes)
{
    uint64_t value = *at & 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < bytes; i++)
        value = value << 8 | (uint8_t)at[i];
    return (int64_t)value;
}

/* Gives the start of the block that the header describes, and steps past it. */
static const char *take_block(Reader *reader, size_t time_bytes, size_t *counts)
{
    if (reader->end - reader->at < HEADER_BYTES || memcmp(reader->at, "TZif", 4) != 0)
        return NULL;
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)big_endian(reader->at + COUNTS_AT + 4 * i, 4);
    const char *block = reader->at + HEADER_BYTES;
    size_t size = counts[CHANGES] * (time_bytes + 1) + counts[SETTINGS] * SETTING_BYTES +
                  counts[LETTERS] + counts[LEAPS] * (time_bytes + 4) + counts[STANDARD_MARKS] +
                  counts[UT_MARKS];
    if (size > (size_t)(reader->end - block))
        return NULL;
    reader->at = block + size;
    return block;
}

static bool read_changes(TzFile *file, const char *block, const size_t *counts)
{
    const char *choices = block + counts[CHANGES] * sizeof(int64_t);
    const char *settings = choices + counts[CHANGES];
    const char *letters = settings + counts[SETTINGS] * SETTING_BYTES;
    file->changes = counts[CHANGES];
    file->instants = g_new(int64_t, file->changes);
    file->choices = g_memdup2(choices, file->changes);
    file->settings = g_new(ClockSetting, counts[SETTINGS]);
    for (size_t i = 0; i < file->changes; i++) {
        file->instants[i] = big_endian(block + i * sizeof(int64_t), sizeof(int64_t));
        if (file->choices[i] >= counts[SETTINGS])
            return false;
    }
    for (size_t i = 0; i < counts[SETTINGS]; i++, settings += SETTING_BYTES) {
        size_t letter = (uint8_t)settings[SETTING_BYTES - 1];
        if (letter >= counts[LETTERS])
            return false;
        file->settings[i].offset = (int)big_endian(settings, 4);
        g_strlcpy(file->settings[i].abbreviation, letters + letter, TZFILE_MAX_ABBREVIATION);
    }
    return counts[SETTINGS] > 0;
}

/* Leaves *seconds alone if there is no number. */
static void take_duration(Reader *reader, int sign, int *seconds)
{
    sign *= reader_take_sign(reader) ? -1 : 1;
    int part = 0;
    for (int unit = HOUR; unit && reader_take_number(reader, 3, &part); unit /= 60) {
        *seconds = (unit == HOUR ? 0 : *seconds) + sign * part * unit;
        reader_take(reader, ':');
    }
}

/* Such as CET-1 or <+03>-3: the number is how far UTC is ahead. */
static bool take_setting(Reader *reader, ClockSetting *setting)
{
    bool quoted = reader_take(reader, '<');
    const char *start = reader->at;
    while (!reader_at_end(reader) && (quoted ? *reader->at != '>' : g_ascii_isalpha(*reader->at)))
        reader->at++;
    g_strlcpy(setting->abbreviation, start, MIN(reader->at - start + 1, TZFILE_MAX_ABBREVIATION));
    reader_take(reader, '>');
    take_duration(reader, -1, &setting->offset);
    return *setting->abbreviation;
}

/* Such as ,M3.5.0/3. No zone uses the other forms that POSIX has. */
static bool take_yearly_change(Reader *reader, YearlyChange *change)
{
    change->time = 2 * HOUR;
    bool taken = reader_take(reader, ',') && reader_take(reader, 'M') &&
                 reader_take_number(reader, 2, &change->month) && reader_take(reader, '.') &&
                 reader_take_number(reader, 1, &change->week) && reader_take(reader, '.') &&
                 reader_take_number(reader, 1, &change->weekday);
    if (reader_take(reader, '/'))
        take_duration(reader, 1, &change->time);
    return taken && change->month >= 1 && change->month <= 12;
}

static bool read_rule(TzFile *file, Reader reader)
{
    take_setting(&reader, &file->standard);
    file->summer.offset = file->standard.offset + HOUR;
    file->alternates = take_setting(&reader, &file->summer);
    return !file->alternates || (take_yearly_change(&reader, &file->to_summer) &&
                                 take_yearly_change(&reader, &file->to_standard));
}

TzFile *tzfile_read(const char *name)
{
    g_autofree char *path = g_build_filename(TZFILE_FOLDER, name, NULL);
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    Reader reader = {bytes, bytes + size};
    size_t counts[COUNTS];
    /* The first block says the same in 32 bits. */
    const char *block = take_block(&reader, sizeof(int32_t), counts)
                            ? take_block(&reader, sizeof(int64_t), counts)
                            : NULL;
    g_autoptr(TzFile) file = g_new0(TzFile, 1);
    bool valid = block && read_changes(file, block, counts) &&
                 read_rule(file, reader_trimmed(reader.at, (size_t)(reader.end - reader.at)));
    return valid ? g_steal_pointer(&file) : NULL;
}

void tzfile_free(TzFile *file)
{
    g_free(file->instants);
    g_free(file->choices);
    g_free(file->settings);
    g_free(file);
}

static int64_t instant_in_year(YearlyChange change, int year, int old_offset)
{
    int64_t first = calendar_days((CalendarDay){year, change.month, 1});
    int64_t day = ((change.weekday - THURSDAY - first) % 7 + 7) % 7 + (change.week - 1) * 7L;
    if (day >= calendar_month_length(year, change.month))
        day -= 7;
    return (first + day) * DAY + change.time - old_offset;
}

static const ClockSetting *setting_by_rule(const TzFile *file, int64_t instant)
{
    int year = calendar_day((int32_t)(instant / DAY)).year;
    int64_t start = instant_in_year(file->to_summer, year, file->standard.offset);
    int64_t end = instant_in_year(file->to_standard, year, file->summer.offset);
    bool is_summer =
        start < end ? instant >= start && instant < end : instant >= start || instant < end;
    return is_summer ? &file->summer : &file->standard;
}

const ClockSetting *tzfile_setting_at(const TzFile *file, int64_t instant)
{
    size_t passed = 0;
    for (size_t limit = file->changes; passed < limit;) {
        size_t middle = passed + (limit - passed) / 2;
        if (file->instants[middle] <= instant)
            passed = middle + 1;
        else
            limit = middle;
    }
    if (passed == file->changes && file->alternates)
        return setting_by_rule(file, instant);
    return &file->settings[passed ? file->choices[passed - 1] : 0];
}
