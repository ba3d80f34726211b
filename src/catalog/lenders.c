#include "catalog/lenders.h"

#include "base/error.h"
#include "catalog/lending.h"
#include "catalog/restrictions.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "store/policies.h"
#include "table/declaration.h"

/* The grants that give privileges on one table. */
typedef struct {
    Store *store;
    Privileges wanted;
    const char *database;
    const char *name;
    json_t *found; /* an object with users for keys */
} Trail;

static void follow(const Trail *trail, const Viewer *holder, Tenure tenure);

static void add_user(const Trail *trail, const char *user)
{
    if (!user || json_object_get(trail->found, user))
        return;
    json_object_set_new(trail->found, user, json_true());
    g_autofree char *groups = delegation_groups(trail->store, user);
    follow(trail, &(Viewer){.user = (char *)user, .groups = groups}, HELD_WITH_OPTION);
}

static void follow(const Trail *trail, const Viewer *holder, Tenure tenure)
{
    g_autoptr(GPtrArray) grantors = grants_held_delegators(
        trail->store, holder, tenure, trail->wanted, trail->database, trail->name);
    for (guint i = 0; i < grantors->len; i++)
        add_user(trail, grantors->pdata[i]);
}

/* The owner of a view, and those from whom they have SELECT on one of its sources. */
static void add_owner(Store *store, const char *owner, const char *database, const char *name,
                      json_t *lenders)
{
    g_autoptr(json_t) found = json_object();
    add_user(&(Trail){store, PRIVILEGE_SELECT, database, name, found}, owner);
    json_object_update(lenders, found);
}

static void add_builders(Store *store, const Table *view, json_t *lenders)
{
    const json_t *reads = json_object_get(view->declaration, DECLARED_READS);
    for (size_t i = 0; !lending_is_trusted(view) && i < json_array_size(reads); i++) {
        const json_t *read = json_array_get(reads, i);
        const char *owner = json_text_of(read, "owner");
        add_owner(store, owner ? owner : view->owner, json_text_of(read, "database"),
                  json_text_of(read, "name"), lenders);
    }
}

static json_t *find_lenders(Store *store, const Viewer *reader, Privileges wanted,
                            const Table *view, const Table *table)
{
    json_t *lenders = json_object();
    /* One who could name the table in the view's place owes the view nothing. */
    if (!view || grants_held_on(store, reader, HELD, table->database, table->name) & wanted) {
        follow(&(Trail){store, wanted, table->database, table->name, lenders}, reader, HELD);
    } else {
        json_object_update(lenders, json_object_get(view->declaration, TABLE_LENDERS));
        if (!lending_is_trusted(view))
            add_owner(store, view->owner, table->database, table->name, lenders);
    }
    return lenders;
}

bool lenders_check(Store *store, const Viewer *reader, Privileges wanted, const Table *view,
                   Table *table, GError **error)
{
    /* What a policy reads is restricted as for its author. */
    if (!reader->guarded || (view && view->reader) || !policies_exist(store))
        return true;
    bool is_to_read = !(wanted & ~PRIVILEGE_READ);
    /* No policy keeps anyone from inserting. */
    wanted =
        wanted == PRIVILEGE_ANY ? PRIVILEGE_SELECT : wanted & PRIVILEGE_ALL & ~PRIVILEGE_INSERT;
    g_autoptr(json_t) lenders = find_lenders(store, reader, wanted, view, table);
    if (is_to_read)
        add_builders(store, table, lenders);
    json_object_del(lenders, reader->user);
    for (void *at = json_object_iter(lenders); at; at = json_object_iter_next(lenders, at)) {
        const char *user = json_object_iter_key(at);
        g_autofree char *groups = delegation_groups(store, user);
        Viewer lender = {(char *)user, groups, .guarded = true, .admins = reader->admins};
        if (!viewer_is_among_admins(&lender) &&
            restrictions_hide_more(store, &lender, reader, table))
            return error_set(error, ERR_DENIED,
                             "Permission denied: this right comes through %s, who may see only a "
                             "part of the data and cannot pass on more",
                             user);
    }
    if (is_to_read && table_is_view(table) && json_object_size(lenders)) {
        g_autoptr(json_t) shared = table->declaration;
        table->declaration = json_copy(shared);
        json_object_set(table->declaration, TABLE_LENDERS, lenders);
    }
    return true;
}
