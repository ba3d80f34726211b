/*
 * One connection to one LDAP server, with one deadline for all that is asked on it. Every call
 * blocks. An error is ERR_TIMEOUT if the server is of no use now, and ERR_INVALID if it has refused
 * the one request.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct LdapLink LdapLink;

typedef struct {
    char *dn;
    char **values; /* of the attribute that was asked for */
} LdapEntry;

/* Before any thread opens a link. It refuses all but ldap[s]://HOST[:PORT]. */
bool ldap_link_check_url(const char *url, GError **error);
bool ldap_link_is_dn(const char *text);

/* `ca_file` may be empty. `starts_tls` is for ldap://. */
LdapLink *ldap_link_open(const char *url, bool starts_tls, const char *ca_file, int64_t timeout_ms,
                         GError **error);
void ldap_link_close(LdapLink *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LdapLink, ldap_link_close)

/* ERR_DENIED if the server does not take the name with this password. */
bool ldap_link_bind(LdapLink *link, const char *name, const char *password, GError **error);

/*
 * All the LdapEntry below `base` that pass the filter, or an error: never some of them. `attribute`
 * may be NULL.
 */
GPtrArray *ldap_link_search(LdapLink *link, const char *base, const char *filter,
                            const char *attribute, GError **error);

/* The same for the one entry `dn`, which need not exist. */
GPtrArray *ldap_link_read(LdapLink *link, const char *dn, const char *filter, const char *attribute,
                          GError **error);

/* The value of a DN's first part. NULL unless that is of `attribute`, if one is given. */
char *ldap_link_first_value(const char *dn, const char *attribute);
bool ldap_link_is_below(const char *dn, const char *base);

/* Text that stands for itself as a value in a DN, or in a filter. */
char *ldap_link_escape(const char *text);
