/* A user's groups, as the operating system knows them. */
#pragma once

/* It may block, on LDAP for one. A user whom the system does not know has none. */
char **groups_of_user(const char *user);
