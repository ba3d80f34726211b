/* Those who had the slots and the cores while a statement waited for them, in bounded lists. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_RIVALS 12

typedef enum { HAD_SLOT, HAD_CORES } Possession;

/* With no id it stands for several of a user in a pool, and with no user for all the rest. */
typedef struct {
    Possession had;
    char *id;
    char *user;
    char *pool;
    int64_t us;
} Rival;

/* Of Rival. */
GArray *rivals_new(void);

/* Copies the strings. Where the list is full, the least loses its name. */
void rivals_add(GArray *rivals, Rival rival);

/* A spell for which a query had a slot. */
typedef struct {
    Rival rival;
    int64_t ended_at;
} Tenure;

/* Of Tenure: a queue's memory of those that ended while others waited. */
GArray *tenures_new(void);

/* Where it is full, one that ended before `oldest_wait` makes room, or else the shortest. */
void tenures_add(GArray *tenures, Tenure tenure, int64_t oldest_wait);
