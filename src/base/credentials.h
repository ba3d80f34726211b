/*
 * Finds passwords and keys in a statement or a message. It needs no valid SQL, and is linear in the
 * text's length. docs/erasure.md lists what it finds.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define CREDENTIALS_MASK "***"

/* A copy with the mask in place of each. They are appended to `found`, unless that is NULL. */
char *credentials_hide(const char *text, GString *found);

/* A copy of a message without the words that share a few characters with what was `found`. */
char *credentials_hide_echoes(const char *message, const char *found);

/* Whether its first word is SCRUB, or one slip away from that. */
bool credentials_is_scrub(const char *text);
