/*
 * What users' text passes through before it is stored, logged or sent out. It hides passwords and
 * keys, applies the redaction_rules, and only then cuts the text. Safe from any thread.
 */
#pragma once

#include "base/redact_rules.h"

/* What is kept of a statement or a message. */
#define MAX_KEPT_BYTES 16384

/* A statement in the form that may be kept. */
typedef struct {
    char *text;
    char *secrets; /* what was hidden, for redact_message alone; NULL if nothing was */
} Redacted;

/* These rules hold for the whole process from now on. It takes them over; NULL is none. */
void redact_use(RedactRules *rules);

/* Its time grows with the text, so a long one is for a paced thread. */
char *redact_text(const char *text, size_t max_bytes);

/* The same, up to MAX_KEPT_BYTES. */
Redacted redact_statement(const char *text);
void redacted_clear(Redacted *redacted);

/*
 * The same in bounded time, for any bytes, such as an error. What it repeats of its statement's
 * `secrets`, which may be NULL, goes too. NULL for NULL.
 */
char *redact_message(const char *message, const char *secrets);
