/* A database's definition. */
#pragma once

#include "base/json.h"

/* Owns its parts. */
typedef struct {
    char *name;
    char *comment; /* this and the next two may be NULL */
    char *location;
    char *owner;
    json_t *properties;
    bool is_owned_by_role;
} Database;

void database_free(Database *database);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_free)

/* USER or ROLE. */
const char *database_owner_kind(const Database *database);
