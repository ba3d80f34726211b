/*
 * Counts failed logins, for each address and for each name at an address. It never counts for a
 * name alone, as anyone could then lock its owner out.
 */
#pragma once

#include "base/settings.h"

typedef struct Throttle Throttle;

typedef enum { THROTTLE_OPEN, THROTTLE_JUST_SHUT, THROTTLE_SHUT } ThrottleState;

Throttle *throttle_new(void);
void throttle_free(Throttle *throttle);

/* THROTTLE_JUST_SHUT is the first refusal of a run of them. */
ThrottleState throttle_ask(Throttle *throttle, const Settings *settings, const char *address,
                           const char *user);
void throttle_count_failure(Throttle *throttle, const char *address, const char *user);

/* Takes one back. */
void throttle_forgive(Throttle *throttle, const char *address, const char *user);
