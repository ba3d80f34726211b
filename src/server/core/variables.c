#include "server/core/variables.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "server/core/tuning.h"

#define MAX_VARIABLE_BYTES (1 << 20)
/* Each costs far more than its text, and all are copied for a statement with an overlay. */
#define MAX_VARIABLES 10000
/* About what the table and the allocator spend on an entry. */
#define ENTRY_BYTES 64
#define FEW_VARIABLES 1000

/* Copies share the table until one of them changes. */
struct Variables {
    GHashTable *values;
    gatomicrefcount *sharers;
    size_t bytes;
    GHashTable *defaults; /* may be NULL */
    char misspelt[MAX_NEAR_MISS + 1];
};

static const char *const routing_spellings[][2] = {
    {"wmapp", APPLICATION_VARIABLE},
    {"applicationname", APPLICATION_VARIABLE},
    {"wmpool", POOL_VARIABLE},
    {"request_pool", POOL_VARIABLE},
};

Variables *variables_new(void)
{
    Variables *variables = g_new0(Variables, 1);
    variables->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    variables->sharers = g_new(gatomicrefcount, 1);
    g_atomic_ref_count_init(variables->sharers);
    return variables;
}

Variables *variables_new_over(const Variables *defaults)
{
    Variables *variables = variables_new();
    variables->defaults = g_hash_table_ref(defaults->values);
    return variables;
}

Variables *variables_copy(const Variables *variables)
{
    if (variables->defaults)
        g_hash_table_ref(variables->defaults);
    g_atomic_ref_count_inc(variables->sharers);
    return g_memdup2(variables, sizeof *variables);
}

void variables_free(Variables *variables)
{
    if (g_atomic_ref_count_dec(variables->sharers)) {
        g_hash_table_unref(variables->values);
        g_free(variables->sharers);
    }
    g_clear_pointer(&variables->defaults, g_hash_table_unref);
    g_free(variables);
}

static void let_be(void *variables G_GNUC_UNUSED)
{
}

void variables_discard(Variables *variables, Background *thread)
{
    if (g_hash_table_size(variables->values) <= FEW_VARIABLES)
        variables_free(variables);
    else
        background_run(thread, (BackgroundStep)variables_free, let_be, variables);
}

static void copy_entry(void *name, void *value, void *into)
{
    g_hash_table_insert(into, g_strdup(name), g_strdup(value));
}

static GHashTable *values_to_change(Variables *variables)
{
    if (g_atomic_ref_count_compare(variables->sharers, 1))
        return variables->values;
    g_autoptr(Variables) other = variables_new();
    g_hash_table_foreach(variables->values, copy_entry, other->values);
    Variables shared = *variables;
    variables->values = other->values;
    variables->sharers = other->sharers;
    *other = (Variables){.values = shared.values, .sharers = shared.sharers};
    return variables->values;
}

int64_t variables_memory(const Variables *variables)
{
    return (int64_t)variables->bytes + (int64_t)g_hash_table_size(variables->values) * ENTRY_BYTES;
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : text;
}

char *variables_canonical_name(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = text_fold(valid);
    const char *canonical = without_prefix(without_prefix(folded, HIVECONF_PREFIX), "metaconf:");
    for (size_t i = 0; i < G_N_ELEMENTS(routing_spellings); i++)
        if (g_str_equal(without_prefix(canonical, HIVEVAR_PREFIX), routing_spellings[i][0]))
            return g_strdup(routing_spellings[i][1]);
    /* Impala's and Spark's names for it. */
    bool is_zone =
        g_str_equal(canonical, "timezone") || g_str_equal(canonical, "spark.sql.session.timezone");
    return g_strdup(is_zone ? ZONE_SETTING : canonical);
}

bool variables_set(Variables *variables, const char *name, const char *value, GError **error)
{
    pace_point();
    g_autofree char *key = variables_canonical_name(name);
    g_autofree char *text = g_utf8_make_valid(value, -1);
    if (tuning_asks_for_default(key, text)) {
        variables_unset(variables, key);
        return true;
    }
    if (!g_str_has_prefix(key, HIVEVAR_PREFIX) &&
        !tuning_check(key, text, variables_get(variables, DIALECT_SETTING), error))
        return false;
    bool routes = g_str_equal(key, APPLICATION_VARIABLE) || g_str_equal(key, POOL_VARIABLE);
    if (routes && strlen(text) > MAX_ROUTING_BYTES)
        return error_set(error, ERR_LIMIT, "%s may be at most %d bytes long", key,
                         MAX_ROUTING_BYTES);
    const char *old = g_hash_table_lookup(variables->values, key);
    if (!old && g_hash_table_size(variables->values) >= MAX_VARIABLES)
        return error_set(error, ERR_LIMIT, "A session may have at most %d variables",
                         MAX_VARIABLES);
    size_t bytes =
        variables->bytes + strlen(text) + (old ? 0 : strlen(key)) - (old ? strlen(old) : 0);
    if (bytes > MAX_VARIABLE_BYTES)
        return error_set(error, ERR_LIMIT, "A session's variables may take at most %d bytes",
                         MAX_VARIABLE_BYTES);
    variables->bytes = bytes;
    g_hash_table_insert(values_to_change(variables), g_steal_pointer(&key), g_steal_pointer(&text));
    return true;
}

void variables_unset(Variables *variables, const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    const char *old = g_hash_table_lookup(variables->values, key);
    if (old)
        variables->bytes -= strlen(key) + strlen(old);
    g_hash_table_remove(values_to_change(variables), key);
}

static void add_name(void *name, void *value G_GNUC_UNUSED, void *names)
{
    g_hash_table_add(names, name);
}

GPtrArray *variables_names(const Variables *variables)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_foreach(variables->values, add_name, names);
    if (variables->defaults)
        g_hash_table_foreach(variables->defaults, add_name, names);
    return text_sorted_keys(names);
}

const char *variables_get(const Variables *variables, const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    const char *value = g_hash_table_lookup(variables->values, key);
    return value || !variables->defaults ? value : g_hash_table_lookup(variables->defaults, key);
}

static bool is_dialect(const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    return g_str_equal(key, DIALECT_SETTING);
}

static void note_if_misspelt(Variables *variables, const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    if (!*variables->misspelt && tuning_near_miss(key))
        g_strlcpy(variables->misspelt, key, sizeof variables->misspelt);
}

const char *variables_misspelt(const Variables *variables)
{
    const char *name = variables->misspelt;
    return *name && g_hash_table_contains(variables->values, name) ? name : NULL;
}

static bool configure(Variables *variables, GHashTable *configuration, bool only_dialect,
                      GError **error)
{
    GHashTableIter entries;
    void *key = NULL;
    void *value = NULL;
    for (g_hash_table_iter_init(&entries, configuration);
         g_hash_table_iter_next(&entries, &key, &value);) {
        const char *name = without_prefix(key, "set:");
        pace_point();
        if (!g_str_has_prefix(key, "use:") && (!only_dialect || is_dialect(name)) &&
            !variables_set(variables, name, value, error))
            return false;
        if (!only_dialect)
            note_if_misspelt(variables, name);
    }
    return true;
}

/* What other settings may be depends on the dialect, and a map has no order. */
bool variables_configure(Variables *variables, GHashTable *configuration, GError **error)
{
    return configure(variables, configuration, true, error) &&
           configure(variables, configuration, false, error);
}

/* As in Hive, a bare name is a Hive variable first. */
static const char *value_of_reference(const Variables *variables, const char *start, size_t length)
{
    g_autofree char *name = g_strndup(start, length);
    g_autofree char *as_hivevar = g_strconcat(HIVEVAR_PREFIX, name, NULL);
    const char *value = variables_get(variables, as_hivevar);
    return value ? value : variables_get(variables, name);
}

char *variables_substitute(const Variables *variables, const char *text, size_t max_bytes)
{
    if (strstr(text, "${") && tuning_is(variables_get(variables, SUBSTITUTE_SETTING), TUNING_OFF))
        return g_strdup(text);
    GString *result = g_string_new(NULL);
    for (const char *at; result->len <= max_bytes && (at = strstr(text, "${"));) {
        pace_point();
        const char *name = at + strlen("${");
        size_t length = strcspn(name, "}$ \t\r\n");
        const char *value =
            name[length] == '}' ? value_of_reference(variables, name, length) : NULL;
        g_string_append_len(result, text, (value ? at : name) - text);
        g_string_append(result, value ? value : "");
        text = value ? name + length + 1 : name;
    }
    return g_string_free(g_string_append(result, text), FALSE);
}
