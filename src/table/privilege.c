#include "table/privilege.h"

static const char *const names[] = {"SELECT", "INSERT", "UPDATE", "DELETE",
                                    "CREATE", "DROP",   "ALTER"};

Privileges privilege_parse(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(word, names[i]) == 0)
            return 1U << i;
    return g_ascii_strcasecmp(word, "ALL") == 0 ? PRIVILEGE_ALL : 0;
}

const char *privilege_name(Privileges privileges)
{
    return names[__builtin_ctz(privileges)];
}

const char *principal_kind_name(PrincipalKind kind)
{
    static const char *const kinds[] = {"USER", "GROUP", "ROLE"};
    return kinds[kind];
}

PrincipalKind principal_kind_named(const char *name)
{
    PrincipalKind kind = PRINCIPAL_USER;
    while (kind < PRINCIPAL_ROLE && !g_str_equal(name, principal_kind_name(kind)))
        kind++;
    return kind;
}
