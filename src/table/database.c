#include "table/database.h"

void database_free(Database *database)
{
    g_free(database->name);
    g_free(database->comment);
    g_free(database->location);
    g_free(database->owner);
    json_decref(database->properties);
    g_free(database);
}
