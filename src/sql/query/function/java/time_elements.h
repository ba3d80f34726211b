/* A compiled TimePattern, for the files that write and read by one. */
#pragma once

#include "sql/query/function/java/time_pattern.h"

#define LETTERS 128
#define MAX_DIGITS 9

/* A run of one letter, or one byte of text if `count` is 0. */
typedef struct {
    char letter;
    int count;
} Element;

struct TimePattern {
    bool names_zone;
    bool shows_zone;
    GArray *elements;
    bool is_impalas;
    bool is_simple;
    CalendarDay horizon; /* the first day that a short year cannot mean */
};

/* Whether they have a run of any of those letters. */
bool elements_have(const GArray *elements, const char *letters);

/* time_lenient.c: as time_pattern_read, for TIME_TO_READ_SIMPLY. */
bool time_read_leniently(const TimePattern *pattern, Reader text, int64_t *micros, bool *is_instant,
                         GError **error);
