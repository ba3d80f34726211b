/* Carries out plan statements on the set of all plans, and lists what they changed. */
#pragma once

#include "wm/plan/command.h"
#include "wm/plan/validate.h"

#define MAX_POOLS 10000
#define MAX_TRIGGERS 1000
#define MAX_MAPPINGS 100000

typedef enum {
    CHANGE_WHOLE_PLAN, /* it came, went, or changed throughout */
    CHANGE_PLAN,       /* its status, parallelism or default pool */
    CHANGE_POOL,
    CHANGE_TRIGGER, /* its attachments included */
    CHANGE_MAPPING,
} ChangeKind;

/* Names a part that differs from before. The part may be gone. */
typedef struct {
    ChangeKind kind;
    char *plan;
    char *name;
    Entity entity;
} Change;

/* One statement's work. */
typedef struct {
    GHashTable *plans; /* name -> Plan; borrowed */
    PlanHost host;
    GArray *changes;     /* of Change */
    GPtrArray *notices;  /* of strings */
    GPtrArray *lines;    /* of strings: the result of VALIDATE, SHOW and APPLY */
    bool active_changed; /* the scheduler must be given plans_active() anew */
} Edit;

GHashTable *plans_new(void);
void plans_add(GHashTable *plans, Plan *plan);
Plan *plans_active(GHashTable *plans);

void edit_init(Edit *edit, GHashTable *plans, PlanHost host);
void edit_clear(Edit *edit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

/*
 * Changes the plans in place, so that a statement costs the same in a plan of any size. A statement
 * that fails leaves them as they were.
 */
bool edit_apply(Edit *edit, const Command *command, GError **error);

/* "CREATE POOL" and so on. */
const char *command_title(CommandKind kind);
bool command_is_read_only(CommandKind kind);

/* For the edit_*.c files. */
void edit_touch(Edit *edit, ChangeKind kind, const Plan *plan, const char *name);
void edit_touch_mapping(Edit *edit, const Plan *plan, Entity entity, const char *name);
void edit_notice(Edit *edit, const char *format, ...) G_GNUC_PRINTF(2, 3);
void edit_rename(Edit *edit, Plan *plan, const char *name);
Plan *edit_find_plan(const Edit *edit, const char *name, GError **error);
Plan *edit_find_disabled_plan(const Edit *edit, const char *name, GError **error);
Pool *edit_find_pool(const Plan *plan, const char *path, GError **error);
bool edit_check_room(const Plan *plan, GHashTable *parts, guint max, const char *noun,
                     GError **error);
