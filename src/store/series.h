/*
 * The past of the pools: their samples, at steps of several lengths, and the *spells* in which the
 * server ran under one plan. Times are microseconds since 1970. Call inside a transaction.
 */
#pragma once

#include "base/json.h"
#include "store/sample.h"
#include "store/store.h"

#define MINUTE_US (INT64_C(60) * G_USEC_PER_SEC)
#define TIER_COUNT 3

typedef struct {
    int64_t step_us;
    int64_t kept_us;
} Tier;

/* The shortest step first, which is a minute. */
extern const Tier tiers[TIER_COUNT];

typedef struct {
    int64_t start, end;
    int64_t cores;
    json_t *pools; /* path -> [share, cap or null] */
} Spell;

/* Adds to the pool's samples in each tier, at the steps that hold that time. */
void series_add(Store *store, int64_t time, const char *path, const PoolSample *sample);

/* Adds the spell, or moves its end. */
void series_keep_spell(Store *store, const Spell *spell);

/* Deletes what is too old, or as much of it as is quick. */
void series_expire(Store *store, int64_t now);

typedef void (*SampleVisitor)(void *data, const char *path, const PoolSample *sample);

/* The samples of one step. */
void series_visit(Store *store, const Tier *tier, int64_t start, SampleVisitor visit, void *data);

/* The last spell that began before that time, and each that began from then until `to`. They have
 * no pools. */
GArray *series_spells(Store *store, int64_t from, int64_t to);
json_t *series_spell_pools(Store *store, const Spell *spell);

/* The newest changes of the plan in force between two times, oldest first. */
json_t *series_switches(Store *store, int64_t from, int64_t to);
