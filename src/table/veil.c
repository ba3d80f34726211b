#include "table/veil.h"

#include <inttypes.h>
#include <string.h>

#include "storage/file.h"

/* A tag is the run, the serial number, and a letter for its kind. Later ones sort later. */
#define RUN_FORM "part-%013" PRIx64 "%08x-"
#define RUN_LENGTH 27
#define SERIAL_DIGITS 10
#define TAG_LENGTH (RUN_LENGTH + SERIAL_DIGITS + 1)
#define ONLY_ADDS 'a'
#define REPLACES 'r'

static const json_t *drawn;
static GHashTable *replaced; /* the paths in its lists, once they are read */

json_t *veil_new(void)
{
    g_autofree char *run = g_strdup_printf(RUN_FORM, (uint64_t)g_get_real_time(), g_random_int());
    return json_pack("{ss si s{} s{}}", "run", run, "next", 0, "unlanded", "lists");
}

static json_t *renew(json_t **veil)
{
    g_autoptr(json_t) old = *veil;
    return *veil = json_deep_copy(old);
}

char *veil_begin_write(json_t **veil, bool only_adds)
{
    int64_t serial = json_integer_of(*veil, "next");
    char *tag = g_strdup_printf("%s%0*" PRId64 "%c", json_text_of(*veil, "run"), SERIAL_DIGITS,
                                serial, only_adds ? ONLY_ADDS : REPLACES);
    veil_resume_write(veil, tag);
    json_object_set_new(*veil, "next", json_integer(serial + 1));
    return tag;
}

void veil_resume_write(json_t **veil, const char *tag)
{
    json_object_set_new(json_object_get(renew(veil), "unlanded"), tag, json_true());
}

void veil_forget_write(json_t **veil, const char *tag)
{
    json_object_del(json_object_get(renew(veil), "unlanded"), tag);
    json_object_del(json_object_get(*veil, "lists"), tag);
}

void veil_land_write(json_t **veil, const char *tag, const char *list)
{
    veil_forget_write(veil, tag);
    if (list)
        json_object_set_new(json_object_get(*veil, "lists"), tag, json_string(list));
}

static bool is_unlanded(const json_t *veil, const char *name)
{
    if (strlen(name) < TAG_LENGTH)
        return false;
    return json_object_getn(json_object_get(veil, "unlanded"), name, TAG_LENGTH) ||
           (g_str_has_prefix(name, json_text_of(veil, "run")) &&
            g_ascii_strtoll(name + RUN_LENGTH, NULL, 10) >= json_integer_of(veil, "next"));
}

bool veil_hides_addition(const json_t *veil, const char *name)
{
    return veil && is_unlanded(veil, name) && name[TAG_LENGTH - 1] == ONLY_ADDS;
}

void veil_draw(const json_t *veil)
{
    drawn = veil;
    g_clear_pointer(&replaced, g_hash_table_unref);
}

/* A list goes only after the files in it. */
static bool read_list(const char *path, GHashTable *paths, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(FileReader) reader = file_open(path, &fault);
    size_t length = reader ? (size_t)file_info(reader)->bytes : 0;
    g_autofree char *list = g_malloc0(length + 1);
    if (reader ? file_read(reader, list, length, 0, &fault) < 0 : file_kind(path) != FILE_MISSING) {
        g_propagate_prefixed_error(error, g_steal_pointer(&fault), "Cannot read %s: ", path);
        return false;
    }
    for (const char *at = list; at < list + length; at += strlen(at) + 1)
        g_hash_table_add(paths, g_strdup(at));
    return true;
}

bool veil_prepare(GError **error)
{
    if (!drawn || replaced)
        return true;
    g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *lists = json_object_get(drawn, "lists");
    for (void *at = json_object_iter(lists); at; at = json_object_iter_next(lists, at))
        if (!read_list(json_string_value(json_object_iter_value(at)), paths, error))
            return false;
    replaced = g_steal_pointer(&paths);
    return true;
}

bool veil_hides(const char *path, const char *name)
{
    return drawn && (is_unlanded(drawn, name) || g_hash_table_contains(replaced, path));
}
