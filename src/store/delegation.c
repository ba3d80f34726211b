#include "store/delegation.h"

#include <string.h>

#include "base/pace.h"
#include "store/grants.h"

typedef enum { UNSUPPORTED_GO, UNSUPPORTED_SLEEP } Unsupported;

static void review(Store *store, const char *database, Unsupported fate);

void delegation_enrol(Store *store, const char *user, const char *groups)
{
    store_run(
        store,
        "INSERT INTO known_groups (user_name, group_names) VALUES (?, ?) ON CONFLICT DO NOTHING",
        "tt", user, groups ? groups : "[]");
}

GPtrArray *delegation_list_users(Store *store)
{
    GPtrArray *users = g_ptr_array_new_with_free_func(g_free);
    Rows *rows = store_query(store, "SELECT user_name FROM known_groups", "");
    while (store_next(store, rows))
        g_ptr_array_add(users, g_strdup(store_text(rows, 0)));
    return users;
}

void delegation_update(Store *store, const Viewer *viewer)
{
    if (!store_run(store,
                   "UPDATE known_groups SET group_names = ?2, in_doubt = 0 "
                   "WHERE user_name = ?1 AND (group_names <> ?2 OR in_doubt = 1) RETURNING 1",
                   "tt", viewer->user, viewer->groups))
        return;
    store_note_change(store);
    /* An outage of the name service can look just like a group that was left. */
    review(store, NULL, UNSUPPORTED_SLEEP);
}

void delegation_doubt(Store *store, const char *user)
{
    if (store_run(
            store,
            "UPDATE known_groups SET in_doubt = 1 WHERE user_name = ? AND in_doubt = 0 RETURNING 1",
            "t", user))
        store_note_change(store);
}

static char *read_groups(Store *store, const char *sql, const char *user)
{
    Rows *rows = store_query(store, sql, "t", user);
    return g_strdup(store_next(store, rows) ? store_text(rows, 0) : "[]");
}

char *delegation_sure_groups(Store *store, const char *user)
{
    return read_groups(
        store, "SELECT group_names FROM known_groups WHERE user_name = ? AND in_doubt = 0", user);
}

char *delegation_groups(Store *store, const char *user)
{
    return read_groups(store, "SELECT group_names FROM known_groups WHERE user_name = ?", user);
}

static void add_to(GHashTable *lists, const char *key, void *item)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (!list) {
        list = g_ptr_array_new();
        g_hash_table_insert(lists, g_strdup(key), list);
    }
    g_ptr_array_add(list, item);
}

static GHashTable *lists_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static bool covers(const Grant *option, const Grant *grant)
{
    if (!g_str_equal(option->database, grant->database))
        return false;
    if (grant_is_on_location(option))
        return g_str_has_prefix(grant->table, option->table) &&
               (g_str_has_suffix(option->table, "/") ||
                strchr("/", grant->table[strlen(option->table)]));
    return (g_str_equal(option->privilege, OWNERSHIP) ||
            g_str_equal(option->privilege, grant->privilege)) &&
           (!*option->table || g_str_equal(option->table, grant->table)) &&
           (!*option->column || g_str_equal(option->column, grant->column));
}

/* From a principal to the arrays of doubtful grants of the users who act as it. */
static GHashTable *index_by_principal(Store *store, GHashTable *doubtful)
{
    GHashTable *index = lists_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, doubtful);
    for (void *user, *grants; g_hash_table_iter_next(&each, &user, &grants);) {
        g_autofree char *groups = delegation_groups(store, user);
        g_autoptr(GPtrArray) principals =
            grants_held_principals(store, &(Viewer){.user = user, .groups = groups});
        for (guint i = 0; i < principals->len; i++)
            add_to(index, principals->pdata[i], grants);
    }
    return index;
}

/* Takes those that the option covers out of `grants`, and adds their own options. */
static void confirm(Store *store, GPtrArray *options, const Grant *option, GPtrArray *grants)
{
    pace_point();
    for (guint i = grants->len; i-- > 0;) {
        Grant *grant = grants->pdata[i];
        if (!covers(option, grant))
            continue;
        g_ptr_array_remove_index_fast(grants, i);
        if (grant->is_dormant)
            grants_set_dormant(store, grant, false);
        if (grant->has_option)
            g_ptr_array_add(options, grant);
    }
}

/* It works outwards from the grants that need no support, so a cycle cannot hold itself up. */
static void review(Store *store, const char *database, Unsupported fate)
{
    g_autoptr(GStringChunk) arena = g_string_chunk_new(1024);
    g_autoptr(GArray) grants = grants_list(store, database, NULL, arena);
    g_autoptr(GPtrArray) options = g_ptr_array_new(); /* that are known to stand */
    g_autoptr(GHashTable) doubtful = lists_new();     /* by their grantors */
    for (guint i = 0; i < grants->len; i++) {
        Grant *grant = &g_array_index(grants, Grant, i);
        if (grant->is_delegated)
            add_to(doubtful, grant->grantor, grant);
        else if (grant->has_option)
            g_ptr_array_add(options, grant);
    }

    g_autoptr(GHashTable) index = index_by_principal(store, doubtful);
    for (guint i = 0; i < options->len; i++) {
        const Grant *option = options->pdata[i];
        g_autofree char *holder = g_strjoin(" ", principal_kind_name(option->principal.kind),
                                            option->principal.name, NULL);
        const GPtrArray *lists = g_hash_table_lookup(index, holder);
        for (guint j = 0; lists && j < lists->len; j++)
            confirm(store, options, option, lists->pdata[j]);
    }

    GHashTableIter each;
    g_hash_table_iter_init(&each, doubtful);
    for (void *left; g_hash_table_iter_next(&each, NULL, &left);)
        for (guint i = 0; i < ((GPtrArray *)left)->len; i++) {
            const Grant *grant = ((GPtrArray *)left)->pdata[i];
            if (grant->is_dormant)
                continue;
            if (fate == UNSUPPORTED_SLEEP)
                grants_set_dormant(store, grant, true);
            else
                grants_remove_exactly(store, grant);
        }
}

void delegation_prune(Store *store, const char *database)
{
    review(store, database, UNSUPPORTED_GO);
}
