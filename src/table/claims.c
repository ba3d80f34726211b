#include "table/claims.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "table/iceberg/files.h"
#include "table/iceberg/reach.h"
#include "table/iceberg/versions.h"
#include "table/location.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct {
    dev_t device;
    ino_t inode;
    const char *owner;
    bool is_whole; /* and not only a step on the way */
    bool is_searched;
} Claim;

struct Claims {
    char *const *data_dirs;
    GHashTable *claims;
    GHashTable *steps; /* paths whose way is claimed already */
    GStringChunk *owners;
};

static guint hash_claim(const void *claim)
{
    return (guint)((const Claim *)claim)->inode;
}

static gboolean is_same_file(const void *first, const void *second)
{
    const Claim *a = first;
    const Claim *b = second;
    return a->device == b->device && a->inode == b->inode;
}

Claims *claims_new(char *const *data_dirs)
{
    Claims *claims = g_new(Claims, 1);
    *claims = (Claims){data_dirs, g_hash_table_new_full(hash_claim, is_same_file, g_free, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_string_chunk_new(PATH_MAX)};
    return claims;
}

void claims_free(Claims *claims)
{
    g_hash_table_unref(claims->claims);
    g_hash_table_unref(claims->steps);
    g_string_chunk_free(claims->owners);
    g_free(claims);
}

static Claim *find(const Claims *claims, const struct stat *file)
{
    Claim key = {.device = file->st_dev, .inode = file->st_ino};
    return claims ? g_hash_table_lookup(claims->claims, &key) : NULL;
}

static Claim *stake(Claims *claims, const struct stat *file, const char *owner, bool is_whole)
{
    Claim *claim = find(claims, file);
    if (!claim) {
        claim = g_new(Claim, 1);
        *claim = (Claim){.device = file->st_dev, .inode = file->st_ino};
        g_hash_table_add(claims->claims, claim);
    }
    if (!claim->is_whole)
        claim->owner = g_string_chunk_insert_const(claims->owners, owner);
    claim->is_whole |= is_whole;
    return claim;
}

/* For a path that exists, and so has no circle of links. */
static void claim_way(Claims *claims, const char *path, const char *owner)
{
    struct stat file;
    if (!g_hash_table_add(claims->steps, g_strdup(path)) || lstat(path, &file) != 0)
        return;
    stake(claims, &file, owner, false);
    g_autofree char *parent = g_path_get_dirname(path);
    claim_way(claims, parent, owner);
    g_autofree char *target = S_ISLNK(file.st_mode) ? g_file_read_link(path, NULL) : NULL;
    if (!target)
        return;
    g_autofree char *next = g_build_filename(*target == '/' ? "" : parent, target, NULL);
    claim_way(claims, next, owner);
}

/* NULL if nothing is there. */
static Claim *claim_path(Claims *claims, const char *path, const char *owner)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return NULL;
    claim_way(claims, path, owner);
    return stake(claims, &file, owner, true);
}

void claims_add_path(Claims *claims, const char *path, const char *owner)
{
    claim_path(claims, path, owner);
}

static void search_folder(Claims *claims, const char *folder, const char *owner)
{
    g_autoptr(DIR) entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        if (entry->d_type == DT_REG ||
            (location_is_hidden(entry->d_name) && !strchr(entry->d_name, '=')))
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (real && location_lies_in_any(real, claims->data_dirs))
            claims_add_tree(claims, path, owner);
    }
}

void claims_add_tree(Claims *claims, const char *path, const char *owner)
{
    Claim *claim = claim_path(claims, path, owner);
    if (!claim || claim->is_searched)
        return;
    claim->is_searched = true;
    search_folder(claims, path, owner);
}

static char *name_of(const Table *table)
{
    return g_strjoin(".", table->database, table->name, NULL);
}

static void add_each_place(Claims *claims, const Table *table,
                           void (*add)(Claims *, const char *, const char *))
{
    g_autofree char *owner = name_of(table);
    add(claims, table->location, owner);
    const char *name = NULL;
    json_t *location = NULL;
    json_object_foreach (table->partitions, name, location) {
        if (json_is_string(location))
            add(claims, json_string_value(location), owner);
    }
}

void claims_add_places(Claims *claims, const Table *table)
{
    add_each_place(claims, table, claims_add_path);
}

/* Of a table that is damaged, as many as can be found. */
static void add_named(Claims *claims, const Table *table, bool only_outside)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, table->location);
    g_strv_builder_addv(builder, (const char **)claims->data_dirs);
    g_auto(GStrv) roots = g_strv_builder_end(builder);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, roots, NULL);
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (metadata)
        iceberg_reach_table(metadata, roots, locations, NULL);
    g_autofree char *owner = name_of(table);
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location = NULL; g_hash_table_iter_next(&each, &location, NULL);) {
        const char *path = iceberg_location_path(location);
        if (path &&
            !(only_outside && location_lies_in(path, table->location) && !strstr(path, "/../")))
            claims_add_path(claims, path, owner);
    }
}

/* All files of a managed table were put into its folder by this server. */
void claims_add_references(Claims *claims, const Table *table)
{
    if (table->metadata_location && table->managed)
        return;
    add_each_place(claims, table, claims_add_tree);
    if (table->metadata_location)
        add_named(claims, table, true);
}

void claims_add_named_files(Claims *claims, const Table *table)
{
    add_named(claims, table, false);
}

static bool cannot_delete(const char *path, GError **error)
{
    return errno == ENOENT ||
           error_set(error, ERR_STORAGE, "Cannot delete %s: %s", path, g_strerror(errno));
}

/* It may be another catalog's, or have been made since the backup that this one came from. */
static bool is_unknown_table(const Claims *claims, const char *path)
{
    struct stat file;
    if (!claims || lstat(path, &file) != 0 || !S_ISDIR(file.st_mode))
        return false;
    const Claim *claim = find(claims, &file);
    return !(claim && claim->is_whole) && iceberg_is_table_folder(path);
}

static bool remove_entry(const Claims *claims, const char *path, const char **owner, GError **error)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return cannot_delete(path, error);
    const Claim *claim = find(claims, &file);
    const char *spared_for = claim ? claim->owner : NULL;
    if (S_ISDIR(file.st_mode) && !(claim && claim->is_whole)) {
        g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
        for (const char *name; entries && (name = g_dir_read_name(entries));) {
            g_autofree char *inner = g_build_filename(path, name, NULL);
            if (is_unknown_table(claims, inner))
                spared_for = "an Iceberg table that is not in the catalog";
            else if (!remove_entry(claims, inner, &spared_for, error))
                return false;
        }
    }
    if (spared_for)
        *owner = spared_for;
    return spared_for || remove(path) == 0 || cannot_delete(path, error);
}

static const Claim *find_above(const Claims *claims, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    struct stat file;
    const Claim *claim = stat(parent, &file) == 0 ? find(claims, &file) : NULL;
    if (claim && claim->is_whole)
        return claim;
    return g_str_equal(parent, path) ? NULL : find_above(claims, parent);
}

bool claims_remove_rest(const Claims *claims, const char *path, const char **owner, GError **error)
{
    const Claim *above = claims ? find_above(claims, path) : NULL;
    if (above)
        *owner = above->owner;
    return above || remove_entry(claims, path, owner, error);
}
