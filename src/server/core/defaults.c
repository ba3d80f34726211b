#include "server/core/defaults.h"

#include "base/error.h"
#include "base/log.h"
#include "server/core/tuning.h"

struct Defaults {
    Variables *ordinary;
    Variables *impala;
};

static bool check_default(const char *name, const char *value, GError **error)
{
    if (tuning_is_secret(name))
        return error_set(error, ERR_INVALID, "%s is a secret, which every user could read", name);
    bool is_free_text = g_str_has_prefix(name, HIVEVAR_PREFIX) || g_str_has_suffix(name, "opts");
    if (!is_free_text && g_regex_match_simple("\\S\\s+[\\w.:]+\\s*=", value, G_REGEX_RAW, 0))
        return error_set(error, ERR_INVALID, "a comma must follow the value of %s", name);
    if (tuning_of(name) == TUNING_IGNORED && !g_str_equal(name, ENGINE_SETTING))
        log_warning("session_defaults: %s has no effect in Penstock", name);
    return true;
}

/* A mistyped name must not pass for a variable, as nobody would see the notice. */
static bool add_default(GHashTable *configuration, const char *item, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(item, "=", 2);
    if (!parts[1])
        return error_set(error, ERR_INVALID, "'%s' is not NAME=VALUE", item);
    g_autofree char *name = variables_canonical_name(parts[0]);
    const char *nearest = tuning_near_miss(name);
    if (nearest)
        return error_set(error, ERR_INVALID, "unknown setting '%s'; the nearest is %s", name,
                         nearest);
    if (tuning_of(name) == TUNING_UNKNOWN && !g_str_has_prefix(name, HIVEVAR_PREFIX))
        return error_set(error, ERR_INVALID,
                         "unknown setting '%s'; a variable is " HIVEVAR_PREFIX "%s", name, name);
    if (!check_default(name, parts[1], error))
        return false;
    g_hash_table_insert(configuration, g_steal_pointer(&name), g_strdup(g_strstrip(parts[1])));
    return true;
}

static bool fill(Defaults *defaults, char *const *items, GError **error)
{
    g_autoptr(GHashTable) configuration =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char *const *item = items; *item; item++)
        if (!add_default(configuration, *item, error))
            return false;
    if (!variables_configure(defaults->ordinary, configuration, error))
        return false;
    g_hash_table_insert(configuration, g_strdup(DIALECT_SETTING), g_strdup("impala"));
    return variables_configure(defaults->impala, configuration, error);
}

Defaults *defaults_load(const Settings *settings, GError **error)
{
    g_autoptr(Defaults) defaults = g_new(Defaults, 1);
    *defaults = (Defaults){variables_new(), variables_new()};
    if (fill(defaults, settings->session_defaults, error))
        return g_steal_pointer(&defaults);
    g_prefix_error(error, "session_defaults: ");
    return NULL;
}

void defaults_free(Defaults *defaults)
{
    variables_free(defaults->ordinary);
    variables_free(defaults->impala);
    g_free(defaults);
}

Variables *defaults_variables(const Defaults *defaults, bool on_impala_port)
{
    return variables_new_over(on_impala_port ? defaults->impala : defaults->ordinary);
}
