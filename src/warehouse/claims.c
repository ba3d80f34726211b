#include "warehouse/claims.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/iceberg/reach.h"
#include "table/iceberg/versions.h"
#include "table/location.h"

typedef struct {
    FileId id;
    const char *owner;
    bool is_whole; /* and not only a step on the way */
    bool is_searched;
} Claim;

struct Claims {
    const Storage *data_dirs;
    GHashTable *claims;
    GHashTable *steps; /* paths whose way is claimed already */
    GStringChunk *owners;
};

typedef struct {
    const Claims *claims;
    const char *top;   /* what is being removed */
    const char *owner; /* of the last thing spared */
} Sparing;

static guint hash_claim(const void *claim)
{
    return (guint)((const Claim *)claim)->id.inode;
}

static gboolean is_same_file(const void *first, const void *second)
{
    const Claim *a = first;
    const Claim *b = second;
    return a->id.device == b->id.device && a->id.inode == b->id.inode;
}

Claims *claims_new(const Storage *data_dirs)
{
    Claims *claims = g_new(Claims, 1);
    *claims =
        (Claims){data_dirs, g_hash_table_new_full(hash_claim, is_same_file, pace_free_memory, NULL),
                 g_hash_table_new_full(g_str_hash, g_str_equal, pace_free_memory, NULL),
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

static Claim *find(const Claims *claims, const FileInfo *file)
{
    Claim key = {.id = file->id};
    return g_hash_table_lookup(claims->claims, &key);
}

static Claim *stake(Claims *claims, const FileInfo *file, const char *owner, bool is_whole)
{
    Claim *claim = find(claims, file);
    if (!claim) {
        claim = g_new(Claim, 1);
        *claim = (Claim){.id = file->id};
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
    FileInfo file;
    if (!g_hash_table_add(claims->steps, g_strdup(path)) || !file_identify(path, false, &file))
        return;
    stake(claims, &file, owner, false);
    g_autofree char *parent = path_above(path);
    claim_way(claims, parent, owner);
    g_autofree char *target = file.kind == FILE_LINK ? file_link_target(path) : NULL;
    if (!target)
        return;
    g_autofree char *next = g_build_filename(*target == '/' ? "" : parent, target, NULL);
    claim_way(claims, next, owner);
}

/* NULL if nothing is there. */
static Claim *claim_path(Claims *claims, const char *path, const char *owner)
{
    FileInfo file;
    if (!file_identify(path, true, &file))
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
    g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (entry->kind == FILE_REGULAR ||
            (location_is_hidden(entry->name) && !strchr(entry->name, '=')))
            continue;
        g_autofree char *real = file_real_path(entry->path, NULL);
        if (real && storage_holds(claims->data_dirs, real))
            claims_add_tree(claims, entry->path, owner);
    }
}

void claims_add_tree(Claims *claims, const char *path, const char *owner)
{
    Claim *claim = claim_path(claims, path, owner);
    if (!claim || claim->is_searched || path_is_remote(path))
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
    g_autoptr(Storage) storage = storage_with(claims->data_dirs, table->location);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, storage, NULL);
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (metadata)
        iceberg_reach_table(metadata, storage, locations, NULL);
    g_autofree char *owner = name_of(table);
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location = NULL; g_hash_table_iter_next(&each, &location, NULL);) {
        const char *path = path_of_location(location);
        if (path && !(only_outside && path_lies_in(path, table->location) && !strstr(path, "/../")))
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

static Fate judge(const char *path, const FileInfo *file, void *data)
{
    Sparing *sparing = data;
    const Claim *claim = find(sparing->claims, file);
    if (claim)
        sparing->owner = claim->owner;
    if (claim && claim->is_whole)
        return FATE_STAYS_WHOLE;
    /* It may be another catalog's, or have been made since the backup that this one came from. */
    if (file->kind == FILE_FOLDER && !g_str_equal(path, sparing->top) &&
        iceberg_is_table_folder(path)) {
        sparing->owner = "an Iceberg table that is not in the catalog";
        return FATE_STAYS_WHOLE;
    }
    return claim ? FATE_STAYS : FATE_GOES;
}

static const Claim *find_above(const Claims *claims, const char *path)
{
    g_autofree char *parent = path_above(path);
    FileInfo file;
    const Claim *claim = file_identify(parent, true, &file) ? find(claims, &file) : NULL;
    if (claim && claim->is_whole)
        return claim;
    return g_str_equal(parent, path) ? NULL : find_above(claims, parent);
}

bool claims_cover(const Claims *claims, const char *path)
{
    FileInfo file;
    return (file_identify(path, true, &file) && find(claims, &file)) || find_above(claims, path);
}

const char *claims_owner_at(const Claims *claims, const char *path)
{
    FileInfo file;
    const Claim *claim = file_identify(path, false, &file) ? find(claims, &file) : NULL;
    return claim ? claim->owner : NULL;
}

const char *claims_owner_near(const Claims *claims, const char *path)
{
    const Claim *above = find_above(claims, path);
    return above ? above->owner : claims_owner_at(claims, path);
}

bool claims_remove_rest(const Claims *claims, const char *path, const char **owner, GError **error)
{
    const Claim *above = claims ? find_above(claims, path) : NULL;
    Sparing sparing = {claims, path, above ? above->owner : NULL};
    if (!above && !folder_remove(path, claims ? judge : NULL, &sparing, error))
        return false;
    if (sparing.owner)
        *owner = sparing.owner;
    return true;
}
