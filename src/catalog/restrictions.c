#include "catalog/restrictions.h"

#include "base/error.h"
#include "catalog/rights.h"
#include "store/ancestry.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "store/policies.h"
#include "store/tables.h"

/* Those who run a database are not among everyone, so that they can still maintain its tables. */
static bool holds_for(Store *store, const Viewer *viewer, AccessPolicy policy)
{
    if (policy.principal.kind == PRINCIPAL_USER)
        return g_str_equal(policy.principal.name, viewer->user);
    if (policy.principal.kind == PRINCIPAL_ROLE && g_str_equal(policy.principal.name, PUBLIC_ROLE))
        return !rights_administer(store, viewer, policy.database);
    return grants_act_as(store, viewer, policy.principal);
}

/* Takes over the list. */
static json_t *keep_holding(Store *store, const Viewer *viewer, json_t *list)
{
    for (size_t i = json_array_size(list); i-- > 0;)
        if (!holds_for(store, viewer, policy_at(list, i)))
            json_array_remove(list, i);
    return list;
}

static void gather_own(Store *store, CatalogKind catalog, const char *database, const char *name,
                       json_t *found)
{
    g_autoptr(json_t) own = policies_of(store, catalog, database, name);
    json_array_extend(found, own);
}

static void gather_sources(Store *store, const Table *view, GHashTable *seen, json_t *found);

/* Takes over the table, which may be NULL. */
static void gather_native(Store *store, Table *given, GHashTable *seen, json_t *found)
{
    g_autoptr(Table) table = given;
    if (!table || !g_hash_table_add(seen, g_memdup2(&table->id, sizeof table->id)))
        return;
    gather_own(store, CATALOG_NATIVE, table->database, table->name, found);
    gather_sources(store, table, seen, found);
}

/* A source counts under whatever name it has now, and so does whatever has taken its name. */
static void gather_sources(Store *store, const Table *view, GHashTable *seen, json_t *found)
{
    const char *key = NULL;
    json_t *source = NULL;
    json_object_foreach (view->view_sources, key, source) {
        const char *database = json_text_of(source, "database");
        const char *name = json_text_of(source, "name");
        Table recorded = {.id = json_integer_of(source, "id")};
        gather_native(store, tables_reread(store, &recorded), seen, found);
        gather_native(store, tables_find(store, 0, database, name), seen, found);
        gather_own(store, CATALOG_METASTORE, database, name, found);
    }
}

/* A new list of the policies on all that a materialized view was made from, at any depth. */
static json_t *list_inherited(Store *store, const Table *view)
{
    json_t *found = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (json_object_size(view->view_sources) && policies_exist(store))
        gather_sources(store, view, seen, found);
    return found;
}

void restrictions_attach(Store *store, const Viewer *viewer, Table *table)
{
    if (!viewer->guarded || table->session || table_is_system(table))
        return;
    g_autoptr(json_t) own = keep_holding(
        store, viewer, policies_of(store, table->catalog, table->database, table->name));
    g_autoptr(json_t) inherited = keep_holding(store, viewer, list_inherited(store, table));
    json_decref(table->policies);
    table->policies = json_array_size(own) ? g_steal_pointer(&own) : NULL;
    table->has_restricted_source = json_array_size(inherited) > 0;
    table->is_restricted |= table->policies || table->has_restricted_source;
}

static char *find_groups(Store *store, const Viewer *viewer, const char *user)
{
    return g_str_equal(user, viewer->user) ? g_strdup(viewer->groups)
                                           : delegation_groups(store, user);
}

/* What the metastore says of an owner is anyone's word, so all its tables count as one owner's. */
static const char *owner_of(const Table *table)
{
    return table && table->catalog == CATALOG_NATIVE && table->owner ? table->owner : "";
}

void restrictions_note_owner(Store *store, const AccessPolicy *policy, const char *database,
                             const char *name)
{
    json_t *author = json_object_get(policy->context, CONTEXT_AUTHOR);
    g_autoptr(Table) table = tables_find(store, 0, database, name);
    g_autofree char *key = g_strjoin(".", database, name, NULL);
    g_autoptr(json_t) note = json_pack("{s{ss}}", "owners", key, owner_of(table));
    json_object_update_recursive(author, note);
}

/* Or whoever may create tables there could make a dropped one again, and choose what they see. */
static bool is_in_trusted_hands(Store *store, const Viewer *viewer, const Table *source)
{
    g_autofree char *key = g_strjoin(".", source->database, source->name, NULL);
    const char *first = json_text_of(json_object_get(source->reader, "owners"), key);
    const char *user = owner_of(source);
    if (!first || g_str_equal(user, first) || json_text_is(source->reader, "user", user))
        return true;
    g_autofree char *groups = find_groups(store, viewer, user);
    Viewer owner = {.user = (char *)user, .groups = groups, .admins = viewer->admins};
    return *user && (viewer_is_among_admins(&owner) || grants_own(store, &owner, source->database));
}

bool restrictions_attach_source(Store *store, const Viewer *viewer, const Table *view,
                                Table *source, GError **error)
{
    const json_t *reader = source->reader = json_incref(view->reader);
    if (!reader) {
        restrictions_attach(store, viewer, source);
        return true;
    }
    const char *user = json_text_of(reader, "user");
    g_autofree char *groups = find_groups(store, viewer, user);
    Viewer author = {.user = (char *)user, .groups = groups, .admins = viewer->admins};
    author.guarded = !json_flag_of(reader, "admin") && !viewer_is_among_admins(&author);
    restrictions_attach(store, &author, source);
    return is_in_trusted_hands(store, viewer, source) ||
           error_set(error, ERR_DENIED, "%s.%s has another owner now", source->database,
                     source->name);
}

bool restrictions_hide_more(Store *store, const Viewer *lender, const Viewer *reader,
                            const Table *table)
{
    g_autoptr(json_t) all = list_inherited(store, table);
    gather_own(store, table->catalog, table->database, table->name, all);
    for (size_t i = 0; i < json_array_size(all); i++) {
        AccessPolicy policy = policy_at(all, i);
        if (holds_for(store, lender, policy) && !holds_for(store, reader, policy) &&
            !rights_administer(store, lender, policy.database) &&
            !rights_administer(store, reader, policy.database))
            return true;
    }
    return false;
}

json_t *restrictions_list_all(Store *store, const Viewer *viewer)
{
    return !viewer->guarded ? json_array()
                            : keep_holding(store, viewer, policies_list(store, NULL, NULL));
}

static void close_off(Store *store, const Table *heir, const json_t *policies)
{
    g_autoptr(json_t) context = json_object();
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        g_autofree char *kind = g_ascii_strdown(principal_kind_name(policy.principal.kind), -1);
        g_autofree char *name = g_strjoin("_", "dropped_source", kind, policy.principal.name, NULL);
        policies_put(store, CATALOG_NATIVE,
                     &(AccessPolicy){heir->database, heir->name, name, NULL, policy.principal,
                                     "false", policy.author, g_get_real_time(), context});
    }
}

static void bequeath(Store *store, const Table *table)
{
    g_autoptr(json_t) policies = list_inherited(store, table);
    gather_own(store, table->catalog, table->database, table->name, policies);
    if (!json_array_size(policies))
        return;
    g_autoptr(GPtrArray) heirs = tables_list_made_from(store, table);
    for (guint i = 0; i < heirs->len; i++)
        close_off(store, heirs->pdata[i], policies);
}

void restrictions_before_drop(Store *store, const Table *table)
{
    if (table->session)
        return;
    bequeath(store, table);
    ancestry_hand_down(store, table, NULL);
    policies_remove_all(store, table);
}

void restrictions_before_update(Store *store, const Table *table)
{
    g_autoptr(Table) old = table->session ? NULL : tables_reread(store, table);
    if (!old)
        return;
    ancestry_hand_down(store, old, table);
    policies_follow_name(store, table);
}
