/*
 * A statement's text without its literals, in one spelling, and the fingerprint of that. Stored
 * plans name fingerprints, so the form that a statement has here must never change.
 */
#pragma once

#include "base/fingerprint.h"

/*
 * Tables that the text names without a database are put in `database`. It takes any text, and is
 * linear in its length.
 */
char *normalize_text(const char *text, const char *database);

/* Never NO_FINGERPRINT. */
Fingerprint normalize_fingerprint(const char *normalized);
