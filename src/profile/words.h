/* Quantities as people read them. Each is a small value, so that it can be a format's argument. */
#pragma once

#include <stdint.h>

typedef struct {
    char text[48];
} Words;

Words words_time(int64_t ms);
Words words_fine_time(int64_t us); /* with a decimal below a second, too */
Words words_size(int64_t bytes);
Words words_number(int64_t number);

/* As "1 file" or "1,200 files". */
Words words_count(int64_t number, const char *noun);

/* 0 of a whole of 0. */
int words_percent(int64_t part, int64_t whole);
