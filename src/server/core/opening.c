#include "server/core/opening.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "server/core/proxy.h"
#include "table/table.h"

/* No database has so long a name, and the refusal repeats it. */
#define MAX_DATABASE_BYTES 4096

static bool check_name(const char *user, GError **error)
{
    return (strlen(user) <= MAX_USER_BYTES && g_utf8_validate(user, -1, NULL)) ||
           error_set(error, ERR_INVALID, "A user's name must be UTF-8, of at most %d bytes",
                     MAX_USER_BYTES);
}

Opening *opening_new(Variables *variables)
{
    Opening *opening = g_new(Opening, 1);
    *opening = (Opening){.variables = variables};
    return opening;
}

/* A gateway passes its user's settings on, and those must not outrank its own word. */
static bool ask_for(Opening *opening, const char *user, GError **error)
{
    if (!check_name(user, error))
        return false;
    g_autofree char *folded = text_fold(user);
    if (!*folded || g_regex_match_simple("\\p{C}", folded, 0, 0))
        return error_set(
            error, ERR_DENIED,
            "Permission denied: the name to act for is blank, or has a control character");
    if (!opening->user)
        opening->user = g_strdup(folded);
    return g_str_equal(opening->user, folded) ||
           error_set(error, ERR_DENIED,
                     "Permission denied: a session cannot act for both %s and %s", opening->user,
                     folded);
}

static bool take_user(Opening *opening, GHashTable *configuration, GError **error)
{
    GHashTableIter entries;
    char *key = NULL;
    char *value = NULL;
    for (g_hash_table_iter_init(&entries, configuration);
         g_hash_table_iter_next(&entries, (void **)&key, (void **)&value);) {
        pace_point();
        g_autofree char *name =
            variables_canonical_name(g_str_has_prefix(key, "set:") ? key + strlen("set:") : key);
        if (!proxy_is_setting(name))
            continue;
        if (*value && !ask_for(opening, value, error))
            return false;
        g_hash_table_iter_remove(&entries);
    }
    return true;
}

bool opening_configure(Opening *opening, GHashTable *configuration, GError **error)
{
    const char *name = g_hash_table_lookup(configuration, "use:database");
    g_autofree char *valid = g_utf8_make_valid(name && *name ? name : DEFAULT_DATABASE, -1);
    g_autofree char *folded = text_fold(valid);
    opening->database = text_shorten(folded, MAX_DATABASE_BYTES);
    return take_user(opening, configuration, error) &&
           variables_configure(opening->variables, configuration, error);
}

bool opening_identify(Opening *opening, Claimant claimant, const Settings *settings, GError **error)
{
    const char *login = claimant.login && *claimant.login ? claimant.login : ANONYMOUS;
    if (!check_name(login, error))
        return false;
    g_autofree char *folded = text_fold(login);
    bool agrees = !claimant.do_as || ask_for(opening, claimant.do_as, error);
    if (opening->user && !g_str_equal(folded, opening->user)) {
        opening->proxy = g_steal_pointer(&folded);
        return agrees && proxy_check_listed(settings, opening->proxy, opening->user, error);
    }
    g_free(opening->user);
    opening->user = g_strdup(login);
    return agrees;
}

void opening_free(Opening *opening)
{
    g_free(opening->database);
    g_free(opening->user);
    g_free(opening->proxy);
    variables_free(opening->variables);
    g_free(opening);
}
