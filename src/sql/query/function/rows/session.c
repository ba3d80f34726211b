#include "config.h"
#include "sql/query/function/row.h"
#include "sql/query/function/textual.h"

/* clang-format off */
const Function session_rows[] = {
    {"current_user logged_in_user effective_user", "", "string",
     "The user's name.", BY(textual_session_fact)},
    {"user session_user", "", "string", "The name that logged in, which may be a proxy user's.",
     BY(textual_login)},
    {"version", "", "string", "The version of Hive that is followed, and then Penstock's own.",
     SQL("'4.0.0 Penstock-" PACKAGE_VERSION "'")},
    {"current_database current_schema", "", "string", "The database in use.",
     BY(textual_session_fact)},
    {"current_catalog", "", "string", "`hive`.", SQL("'hive'")},
    {0},
};
/* clang-format on */
