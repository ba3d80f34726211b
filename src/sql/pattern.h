/*
 * The name patterns of metadata calls and SHOW statements: %, * and .* match any run, _ one
 * character, | parts alternatives, and \ escapes.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define MAX_PATTERN_BYTES 1024

typedef struct Pattern Pattern;

/* NULL text matches every name. */
Pattern *pattern_new(const char *text, GError **error);

/* `name` is folded. The time is at most the product of the two lengths. */
bool pattern_matches(const Pattern *pattern, const char *name);

void pattern_free(Pattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pattern, pattern_free)
