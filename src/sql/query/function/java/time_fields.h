/* The parts of a time that every kind of pattern writes and reads, in US English. */
#pragma once

#include "base/calendar.h"

#define TIME_SHORT_NAME 3

/* Each ends with NULL. The week starts on Monday. */
extern const char *const time_months[], *const time_weekdays[], *const time_halves[],
                                                                    *const time_eras[];

/* Takes one of those in any case: the whole of it, or else its short form. */
bool time_take_name(Reader *reader, const char *const *names, bool whole, int *index);

/* Takes `word` in any case. */
bool time_take_word(Reader *reader, const char *word, size_t length);

/* Takes from `least` to `most` digits. */
bool time_take_digits(Reader *reader, int least, int most, int *number);

/* With zeros before it, up to `width`. Returns how many digits it wrote. */
int time_append_digits(GString *out, int number, int width);

/* 0 for Monday, from a name's first two or three letters or all of them; otherwise -1. */
int time_weekday_named(const char *text, size_t length);
int time_weekday_of(int32_t days);

/* From 1. */
int time_day_of_year(int32_t days);
