#include "table/database.h"
#include "table/privilege.h"

void database_free(Database *database)
{
    g_free(database->name);
    g_free(database->comment);
    g_free(database->location);
    g_free(database->owner);
    json_decref(database->properties);
    g_free(database);
}

const char *database_owner_kind(const Database *database)
{
    return principal_kind_name(database->is_owned_by_role ? PRINCIPAL_ROLE : PRINCIPAL_USER);
}
