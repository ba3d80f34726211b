/* Writers of a table take turns, in the order in which they come. For the event loop's thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/background.h"

typedef struct Turn Turn;
typedef struct Turns Turns;

typedef enum {
    TURN_TO_COMMIT,
    TURN_TO_REWRITE, /* for statements that remove rows, and taken before the other */
    TURN_KINDS
} TurnKind;

Turns *turns_new(void);
void turns_free(Turns *turns);

/*
 * Joins the queue of a table and a `group` of its writers, which may be NULL. Unless the turn has
 * come already, `on_turn` is called later.
 */
Turn *turns_join(Turns *turns, TurnKind kind, int64_t table_id, const char *group,
                 BackgroundStep on_turn, void *owner);
bool turn_has_come(const Turn *turn);

/* The owner whose turn it is in this one's queue. */
void *turn_holder(const Turn *turn);

/* Whether one that `matches` is behind it. */
bool turn_keeps_waiting(const Turn *turn, bool (*matches)(const void *waiter, const void *owner));

/* Also for leaving the queue early. */
void turn_end(Turn *turn);
