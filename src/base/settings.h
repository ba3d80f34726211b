/* The server's settings. Each is declared once, in the table of settings.c. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/units.h"

#define SETTING_OFF (-1)

/* Sizes are in bytes and times in milliseconds. */
typedef struct {
    char *listen;
    int64_t port;
    int64_t http_port;
    int64_t impala_port; /* or SETTING_OFF */
    char **authentication;
    char *password_file;
    char *pam_service;
    char **ldap_url;
    char *ldap_start_tls;
    char *ldap_ca_file;
    char *ldap_bind_pattern;
    char *ldap_service_dn;
    char *ldap_service_password_file;
    char *ldap_user_base;
    char *ldap_user_attribute;
    char *ldap_user_filter;
    char *ldap_group_base;
    char *ldap_membership;
    char *ldap_group_filter;
    int64_t ldap_timeout;
    int64_t ldap_cache_time;
    int64_t ldap_grace;
    char **proxy_users;
    char **admin_proxy_users;
    char *token_file;
    int64_t max_login_failures;
    int64_t login_failure_window;
    char *authorization;
    char *tls_certificate;
    char *tls_key;
    char *kerberos_keytab;
    char *kerberos_principal;
    char *kerberos_http_principal;
    char *kerberos_auth_to_local;
    char **kerberos_qop;
    int64_t kerberos_cookie_lifetime;
    char **admins;
    char **data_dirs;
    char *warehouse_dir;
    char *s3_endpoint;
    char *s3_region;
    char *s3_credentials_file;
    char **webhdfs_url;
    char *webhdfs_user;
    char *webhdfs_principal;
    char *storage_ca_file;
    int64_t storage_timeout;
    char *data_cache_dir;
    int64_t data_cache_size;
    char **metastore_uri;
    int64_t metastore_timeout;
    char *metastore_principal;
    char *metastore_protection;
    int64_t max_connections;
    int64_t max_sessions;
    int64_t max_sessions_per_user;
    int64_t max_operations;
    int64_t reserved_percent;
    int64_t variables_total_memory;
    int64_t statements_total_memory;
    int64_t handshake_timeout;
    int64_t call_timeout;
    int64_t call_memory;
    int64_t disconnected_session_timeout;
    int64_t abandoned_query_timeout;
    int64_t idle_session_timeout;
    int64_t idle_operation_timeout;
    int64_t shutdown_grace;
    int64_t max_statement_size;
    int64_t max_executors;
    int64_t warm_executors;
    char *executor_priority;
    int64_t unmanaged_parallelism;
    int64_t max_queued_queries;
    int64_t memory_limit;
    int64_t spill_limit;
    int64_t spool_query_memory;
    int64_t spool_query_disk;
    int64_t spool_total_memory;
    int64_t spool_total_disk;
    int64_t result_idle_timeout;
    int64_t system_query_timeout;
    int64_t history_retention;
    int64_t profile_retention;
    int64_t profile_max_size;
    int64_t profile_total_size;
    int64_t audit_retention;
    char *redaction_rules;
    int64_t lineage_retention;
    int64_t lineage_max_rows;
    char *openlineage_url;
    char *openlineage_token_file;
    char *openlineage_ca_file;
    char *openlineage_namespace;
    char *time_zone;
    char **session_defaults;
    char *default_engine;
    char *trino_url;
    char *trino_catalog;
    char *trino_user;
    char *trino_password_file;
    char *trino_ca_file;
    int64_t trino_cores;
    int64_t trino_timeout;
} Settings;

typedef enum { SETTING_NUMBER, SETTING_TEXT, SETTING_LIST } SettingType;

typedef struct {
    const char *name;
    size_t offset;
    SettingType type;
    Unit unit;
    int64_t min, max;
    const char *choices; /* of a text or items, as in "on|off"; of a number, its word for OFF */
    const char *default_value;
    bool needs_restart;
    const char *help;
} SettingSpec;

/* Ends with an entry whose name is NULL. */
extern const SettingSpec setting_specs[];

/* The defaults, then the file at `path`, then the NAME=VALUE `overrides`. Either may be NULL. */
Settings *settings_load(const char *path, char **overrides, GError **error);
void settings_free(Settings *settings);

/* Whether `authentication` names it. */
bool settings_has_method(const Settings *settings, const char *method);

/* Gives `next` the `current` value of each setting that needs a restart. Returns those changed. */
GPtrArray *settings_keep_fixed(Settings *next, const Settings *current);

/* Reads the file that a setting names, which may not be empty. With no path, `text` stays. */
bool settings_read_file(const char *setting, const char *path, char **text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)
