#include "table/fence.h"

#include "base/error.h"
#include "base/json.h"
#include "storage/path.h"

/* The member of a table's declaration that maps tidy locations to real paths. */
#define FENCES "fences"

static json_t *fences_of(const Table *table)
{
    if (!json_object_get(table->declaration, FENCES))
        json_object_set_new(table->declaration, FENCES, json_object());
    return json_object_get(table->declaration, FENCES);
}

static void unshare_declaration(Table *table)
{
    g_autoptr(json_t) shared = table->declaration;
    table->declaration = json_deep_copy(shared);
}

static char *key_of(const char *location)
{
    const char *path = path_of_location(location);
    return path ? path_tidy(path) : g_strdup("/");
}

void fence_put(Table *table, const char *location, const char *real)
{
    json_t *fences = fences_of(table);
    g_autofree char *key = key_of(location);
    /* An empty one lets nothing through. */
    g_autoptr(json_t) fence = json_string(g_utf8_validate(real, -1, NULL) ? real : "");
    json_object_set(fences, key, fence);
    json_object_set(fences, real, fence);
}

/* The nearest around the location, or NULL. */
static const char *find_fence(const Table *table, const char *location)
{
    const json_t *fences = json_object_get(table->declaration, FENCES);
    g_autofree char *key = fences ? key_of(location) : NULL;
    while (key && !json_text_of(fences, key)) {
        g_autofree char *below = key;
        key = path_above(below);
        if (g_str_equal(key, below))
            return NULL;
    }
    return key ? json_text_of(fences, key) : NULL;
}

bool fence_take_all(Table *table, const Table *from)
{
    bool is_changed = false;
    const char *location = NULL;
    json_t *real = NULL;
    json_object_foreach (json_object_get(from->declaration, FENCES), location, real) {
        const char *fence = find_fence(table, location);
        if (fence && *fence && path_lies_in(json_string_value(real), fence))
            continue;
        if (!is_changed)
            unshare_declaration(table);
        json_object_set(fences_of(table), location, real);
        is_changed = true;
    }
    return is_changed;
}

Storage *fence_storage(const Table *table, const char *location, const Storage *data_dirs)
{
    const char *fence = find_fence(table, location);
    if (!fence)
        return storage_ref((Storage *)data_dirs);
    return *fence && storage_holds(data_dirs, fence) ? storage_with(NULL, fence)
                                                     : storage_new((char *[]){NULL});
}

Storage *fence_storage_with_folder(const Table *table, const Storage *data_dirs)
{
    return storage_with(find_fence(table, table->location) ? NULL : data_dirs, table->location);
}

static bool refuse(const char *location, GError **error)
{
    error_set(error, ERR_DENIED, "Permission denied: %s leads out of the place that was granted",
              location);
    return error_hint(error, "Remove the link there, or check that the place is in data_dirs.");
}

bool fence_check(const Table *table, const char *location, const char *real, GError **error)
{
    const char *fence = find_fence(table, location);
    return !fence || (*fence && path_lies_in(real, fence)) || refuse(location, error);
}

void fence_explain(const Table *table, const char *location, GError **error)
{
    if (!error || !*error || error_code(*error) != ERR_DENIED || !find_fence(table, location))
        return;
    g_clear_error(error);
    refuse(location, error);
}

GPtrArray *fence_list_locations(const Table *table)
{
    GPtrArray *locations = g_ptr_array_new();
    g_ptr_array_add(locations, table->location);
    const char *name = NULL;
    json_t *location = NULL;
    json_object_foreach (table->partitions, name, location)
        if (json_is_string(location))
            g_ptr_array_add(locations, (char *)json_string_value(location));
    return locations;
}
