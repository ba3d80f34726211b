/*
 * The files that tables need, and a removal that spares them. A claim is on a file or a folder
 * itself, however a path spells it. These block.
 */
#pragma once

#include "storage/storage.h"
#include "table/table.h"

typedef struct Claims Claims;

/* Links are followed only as far as they stay in the `data_dirs`, which it borrows. */
Claims *claims_new(const Storage *data_dirs);
void claims_free(Claims *claims);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Claims, claims_free)

/* Claims what is at a path with all that is in it, and the folders and links that lead there. */
void claims_add_path(Claims *claims, const char *path, const char *owner);

/* The same, and searches the folder for links, to claim what they lead to. */
void claims_add_tree(Claims *claims, const char *path, const char *owner);

/* A table's location and those of its partitions, as paths. */
void claims_add_places(Claims *claims, const Table *table);

/* What it reads elsewhere: through links in those places, or by name in its manifests. */
void claims_add_references(Claims *claims, const Table *table);

/* Only the files that an Iceberg table names, wherever they lie. */
void claims_add_named_files(Claims *claims, const Table *table);

/* Whether a real path is claimed, or lies in a folder that is. */
bool claims_cover(const Claims *claims, const char *path);

/* The owner of such a claim, or NULL. A link counts as itself. */
const char *claims_owner_near(const Claims *claims, const char *path);

/* The same, but not for lying in a folder that is claimed. */
const char *claims_owner_at(const Claims *claims, const char *path);

/*
 * Deletes a file, or a folder with all that is in it, except for what is claimed and, with
 * `claims`, the folders of Iceberg tables inside it. The path's parent must be real, and no link is
 * followed. What is missing is no error. If anything is spared, *owner is set to that of a claim.
 * Without `claims`, `owner` may be NULL.
 */
bool claims_remove_rest(const Claims *claims, const char *path, const char **owner, GError **error);
