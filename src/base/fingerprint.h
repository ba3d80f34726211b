/* What statements share that differ only in their literals. sql/normalize.h makes them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Fingerprint;

#define NO_FINGERPRINT ((Fingerprint)0)
#define FINGERPRINT_DIGITS 16

typedef struct {
    char digits[FINGERPRINT_DIGITS + 1];
} FingerprintText;

FingerprintText fingerprint_format(Fingerprint fingerprint);

/* Reads the digits in either case. */
bool fingerprint_parse(const char *text, Fingerprint *fingerprint, GError **error);
