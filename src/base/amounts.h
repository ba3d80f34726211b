/*
 * The bytes, files and memory of a statement whose user is restricted on one of its tables would
 * tell of hidden data. Its rows hold the true figures and a mark, and are screened as they are
 * read.
 */
#pragma once

#include "base/json.h"

/* 1 or NULL. No reader sees this column. */
#define RESTRICTED_COLUMN "_restricted"

/* Whether a column of history, of its pools or of trigger events holds such a figure. */
bool amounts_include(const char *column);

/* Returns the row. */
json_t *amounts_mark(json_t *row, bool is_restricted);
bool amounts_are_marked(const json_t *row);

/* Takes the mark off a row, and its amounts too, unless it is for an administrator. Returns it. */
json_t *amounts_screen(json_t *row, bool is_for_admin);
