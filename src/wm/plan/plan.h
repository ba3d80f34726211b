/* A resource plan as data: pools, triggers and mappings. All names are folded (see text_fold). */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "wm/plan/condition.h"

#define UNSET (-1) /* an optional number that has no value */
#define AUTOMATIC_POOL "default"
#define AUTOMATIC_POOL_PARALLELISM 4 /* in a plan that is created with none */
#define FRACTION_TOLERANCE 0.00001

typedef enum { PLAN_DISABLED, PLAN_ENABLED, PLAN_ACTIVE, PLAN_STATUS_COUNT } PlanStatus;
typedef enum { POLICY_FAIR, POLICY_FIFO, POLICY_SHORT_FIRST, POLICY_INVALID } Policy;
typedef enum { ACTION_KILL, ACTION_MOVE, ACTION_LOG, ACTION_COUNT } Action;

/* In the order in which they win a tie. */
typedef enum { ENTITY_USER, ENTITY_APPLICATION, ENTITY_GROUP, ENTITY_COUNT } Entity;

typedef enum {
    LIMIT_MEMORY,
    LIMIT_QUERY_MEMORY,
    LIMIT_MAX_QUEUED,
    LIMIT_QUEUE_TIMEOUT,
    LIMIT_USER_PARALLELISM,
    LIMIT_READ_RATE,
    LIMIT_WRITE_RATE,
    LIMIT_COUNT
} PoolLimit;

typedef struct {
    const char *name;
    Unit unit;
    int64_t min;
} PoolLimitSpec;

extern const PoolLimitSpec pool_limit_specs[LIMIT_COUNT];
extern const char *const plan_status_names[PLAN_STATUS_COUNT];
extern const char *const action_names[ACTION_COUNT];
extern const char *const entity_names[ENTITY_COUNT];

typedef struct {
    char *path;
    double fraction; /* of the parent */
    int64_t parallelism;
    char *policy;        /* as typed, or NULL */
    bool automatic;      /* made with the plan, and not altered since */
    double max_fraction; /* of the machine, or UNSET */
    int64_t limits[LIMIT_COUNT];
} Pool;

typedef struct {
    char *name;
    char *expression; /* the condition as typed */
    Condition *condition;
    Action action;
    char *destination; /* of a MOVE */
    GHashTable *pools; /* the set of paths that it is attached to */
    bool on_unmanaged;
    bool on_plan;
} Trigger;

typedef struct {
    char *name;
    char *pool; /* NULL for UNMANAGED */
    int64_t order;
} Mapping;

/* Owns its parts. A plan that is shared, as the scheduler's is, must not be changed. */
typedef struct {
    char *name;
    PlanStatus status;
    int64_t parallelism;
    char *default_pool;                 /* or NULL */
    GHashTable *pools;                  /* path -> Pool */
    GHashTable *triggers;               /* name -> Trigger */
    GHashTable *mappings[ENTITY_COUNT]; /* name -> Mapping */
} Plan;

Plan *plan_new(const char *name);
Plan *plan_copy(const Plan *plan, const char *name);
Plan *plan_ref(Plan *plan);
void plan_unref(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_unref)

/* Each adds a part with nothing set, in place of any that has the name. */
Pool *plan_add_pool(Plan *plan, const char *path);
Trigger *plan_add_trigger(Plan *plan, const char *name);
Mapping *plan_add_mapping(Plan *plan, Entity entity, const char *name);

/* NULL if there is none, or if `path` is NULL. */
Pool *plan_pool(const Plan *plan, const char *path);

/* The values of one of a plan's tables, by name. The array borrows them. */
GPtrArray *plan_sorted(GHashTable *parts);

bool plan_maps_to(const Plan *plan, const char *path);
bool plan_has_children_of(const Plan *plan, const char *path);

PoolLimit plan_rate_limit(IoDirection direction);

Policy policy_from_name(const char *name);

/* NULL for a top-level pool. */
char *path_parent(const char *path);
bool path_is_within(const char *path, const char *ancestor);

/* The part of `written` after the plan's name and a dot, or NULL if it does not start so. */
const char *plan_path_without_name(const Plan *plan, const char *written);

bool trigger_is_global(const Trigger *trigger);
void trigger_define(Trigger *trigger, const char *expression, Condition *condition, Action action,
                    const char *destination);

/* "KILL", "LOG" or "MOVE TO path". */
char *trigger_action_text(const Trigger *trigger);

/* Replaces an owned string with a copy of `value`. */
void plan_set_text(char **field, const char *value);
