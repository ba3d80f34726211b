/*
 * The CPU on which small statements run at once, whatever the state of their pool. It is bounded
 * for each statement, and as a rate for each user. The pool still pays for it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define STATEMENT_ALLOWANCE_US 250000

typedef enum {
    ALLOWANCE_NONE,
    ALLOWANCE_SMALL,
    ALLOWANCE_URGENT, /* it is not held to its user's rate */
} Allowance;

/* What one user has left. */
typedef struct Purse Purse;

typedef struct {
    GHashTable *by_user;
    guint sweep_at; /* the count at which those that are full and unused are forgotten */
} Purses;

void purses_init(Purses *purses);
void purses_clear(Purses *purses);

/* For one statement. NULL if too many of the user's draw on it already. */
Purse *purse_open(Purses *purses, const char *user, int64_t now);
void purse_close(Purse *purse);

bool purse_is_empty(const Purse *purse, int64_t now);
void purse_draw(Purse *purse, int64_t cpu_us, int64_t now);
