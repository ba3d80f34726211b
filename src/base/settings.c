#include "base/settings.h"

#include <stddef.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "base/zone.h"

#define SECTION "penstock"
#define FIELD(name) #name, offsetof(Settings, name)
#define TEXT(name) FIELD(name), SETTING_TEXT, UNIT_COUNT, 0, 0, NULL
#define CHOICE(name, choices) FIELD(name), SETTING_TEXT, UNIT_COUNT, 0, 0, choices
#define LIST(name) FIELD(name), SETTING_LIST, UNIT_COUNT, 0, 0, NULL
#define CHOICES(name, choices) FIELD(name), SETTING_LIST, UNIT_COUNT, 0, 0, choices
#define COUNT(name, min, max) FIELD(name), SETTING_NUMBER, UNIT_COUNT, min, max, NULL
#define OPTIONAL(name, min, max) FIELD(name), SETTING_NUMBER, UNIT_COUNT, min, max, "off"
#define BYTES(name, min, max) FIELD(name), SETTING_NUMBER, UNIT_BYTES, min, max, NULL
#define TIME(name, min) FIELD(name), SETTING_NUMBER, UNIT_TIME, min, MAX_TIME_MS, NULL
#define MAX_TIME_MS (INT64_C(3650) * 86400000)
#define MAX_BYTES (GIB << 20)
#define RESTART true
#define RELOAD false

const SettingSpec setting_specs[] = {
    {TEXT(listen), "127.0.0.1", RESTART, "Address to listen on"},
    {COUNT(port, 0, 65535), "10000", RESTART, "HiveServer2 port; 0 takes a free one"},
    {COUNT(http_port, 0, 65535), "10002", RESTART, "HTTP port; 0 takes a free one"},
    {OPTIONAL(impala_port, 0, 65535), "off", RESTART,
     "Port for Impala's tools, such as 21050; 0 takes a free one"},
    {CHOICES(authentication, "none|file|pam|ldap|kerberos"), "none", RESTART,
     "How users are checked: none, or any of file, pam, ldap and kerberos"},
    {TEXT(password_file), "", RELOAD, "Users and salted hashes, for authentication = file"},
    {TEXT(pam_service), "penstock", RELOAD, "The PAM service, for authentication = pam"},
    {LIST(ldap_url), "", RELOAD,
     "The directory's servers, as ldaps://HOST or ldap://HOST; the next is asked if one fails"},
    {CHOICE(ldap_start_tls, "on|off"), "on", RELOAD,
     "Whether ldap:// goes on to TLS; with off, passwords travel in the clear"},
    {TEXT(ldap_ca_file), "", RELOAD,
     "PEM certificates that vouch for the directory; empty is those of ldap.conf"},
    {TEXT(ldap_bind_pattern), "", RELOAD,
     "The name that a user binds with, such as uid={user},ou=people,dc=example,dc=com"},
    {TEXT(ldap_service_dn), "", RELOAD, "The account with which the server searches the directory"},
    {TEXT(ldap_service_password_file), "", RELOAD,
     "A file whose first line is the password of ldap_service_dn"},
    {TEXT(ldap_user_base), "", RELOAD, "The entry under which users are searched for"},
    {TEXT(ldap_user_attribute), "uid", RELOAD, "The attribute that holds a user's name"},
    {TEXT(ldap_user_filter), "", RELOAD,
     "A filter that a user's entry must pass to log in with its password"},
    {TEXT(ldap_group_base), "", RELOAD,
     "The entry under which groups lie; empty takes no groups from the directory"},
    {CHOICE(ldap_membership, "search|memberof"), "search", RELOAD,
     "How a user's groups are found: search, or memberof"},
    {TEXT(ldap_group_filter), "", RELOAD,
     "The search for a user's groups; empty matches member, uniqueMember and memberUid"},
    {TIME(ldap_timeout, 100), "5s", RELOAD,
     "Time each of the directory's servers gets for a login or a look-up"},
    {TIME(ldap_cache_time, 0), "60s", RELOAD,
     "Time before the directory is asked again for groups, or for an HTTP client's password"},
    {TIME(ldap_grace, 0), "1h", RELOAD,
     "Further time for which those answers serve while no newer one has come"},
    {LIST(proxy_users), "", RELOAD,
     "Who may act for others, each as NAME, or as NAME:GROUP for that group's members"},
    {LIST(admin_proxy_users), "", RELOAD,
     "Those of proxy_users who may also act for administrators"},
    {TEXT(token_file), "", RELOAD,
     "Users and digests of bearer tokens, for the Iceberg REST catalog"},
    {COUNT(max_login_failures, 1, 1000000), "10", RELOAD,
     "Failed logins of one name from one address, before more are refused unchecked"},
    {TIME(login_failure_window, 1), "60s", RELOAD, "Time for which failed logins are counted"},
    {CHOICE(authorization, "off|on"), "off", RELOAD,
     "Whether grants guard databases and tables: off or on"},
    {TEXT(tls_certificate), "", RELOAD,
     "A PEM certificate chain; with one, all ports take only TLS"},
    {TEXT(tls_key), "", RELOAD, "The certificate's PEM private key"},
    {TEXT(kerberos_keytab), "", RELOAD, "The file of the server's Kerberos keys"},
    {TEXT(kerberos_principal), "", RELOAD, "The server's Kerberos name, such as hive/_HOST@REALM"},
    {TEXT(kerberos_http_principal), "", RELOAD,
     "Its second principal, for browsers; empty means HTTP at the same host"},
    {TEXT(kerberos_auth_to_local), "DEFAULT", RELOAD,
     "Hadoop's rules that make a user's name of a principal"},
    {LIST(kerberos_qop), "auth", RELOAD,
     "What SASL offers a Kerberos login: any of auth, auth-int and auth-conf"},
    {TIME(kerberos_cookie_lifetime, 0), "1h", RELOAD,
     "Time for which a cookie stands for a Kerberos ticket over HTTP; 0 gives none"},
    {LIST(admins), "", RELOAD, "Users and groups who manage plans; empty means everyone"},
    {LIST(data_dirs), "", RELOAD, "Folders where external tables may lie, here or in S3 or HDFS"},
    {TEXT(warehouse_dir), "", RESTART,
     "Folder of managed tables; empty is warehouse in the state folder"},
    {TEXT(s3_endpoint), "", RELOAD,
     "The S3 server, as https://HOST:PORT; empty is Amazon's, in s3_region"},
    {TEXT(s3_region), "", RELOAD, "The region for which requests are signed; empty is us-east-1"},
    {TEXT(s3_credentials_file), "", RELOAD,
     "A file of S3's keys; empty takes them from the environment"},
    {LIST(webhdfs_url), "", RELOAD, "The NameNodes that serve hdfs://, each as http://HOST:PORT"},
    {TEXT(webhdfs_user), "", RELOAD,
     "The name that the server gives to HDFS; empty is that of its own user"},
    {TEXT(webhdfs_principal), "", RELOAD,
     "The NameNodes' Kerberos name, such as HTTP/_HOST@REALM; empty is no Kerberos"},
    {TEXT(storage_ca_file), "", RELOAD,
     "PEM certificates that vouch for S3 and HDFS; empty is the system's"},
    {TIME(storage_timeout, 100), "30s", RELOAD,
     "Time S3 or HDFS may fail to answer before a statement fails"},
    {TEXT(data_cache_dir), "", RELOAD,
     "Folder of the cache of remote data; empty is cache in the state folder"},
    {BYTES(data_cache_size, 0, MAX_BYTES), "10GB", RELOAD,
     "Most that the cache of remote data holds; 0 turns it off"},
    {LIST(metastore_uri), "", RELOAD,
     "The Hive metastores, each as thrift://HOST:PORT; the next is asked if one fails"},
    {TIME(metastore_timeout, 100), "20s", RELOAD,
     "Time a metastore may fail to answer before a statement fails"},
    {TEXT(metastore_principal), "", RELOAD,
     "The metastores' Kerberos name, such as hive/_HOST@REALM; empty is no Kerberos"},
    {CHOICE(metastore_protection, "authentication|integrity|privacy"), "authentication", RELOAD,
     "The least that a metastore must offer: authentication, integrity or privacy"},
    {COUNT(max_connections, 1, 1000000), "4096", RELOAD, "Open client connections"},
    {COUNT(max_sessions, 1, 1000000), "10000", RELOAD, "Open sessions"},
    {COUNT(max_sessions_per_user, 0, 1000000), "0", RELOAD,
     "Open sessions of one user; 0 leaves it to reserved_percent"},
    {COUNT(max_operations, 1, 10000000), "100000", RELOAD,
     "Statements and results that clients have not closed"},
    {COUNT(reserved_percent, 0, 50), "10", RELOAD,
     "The last part of each total, which one user cannot take"},
    {BYTES(variables_total_memory, KIB, MAX_BYTES), "64MB", RELOAD,
     "The variables of all sessions"},
    {BYTES(statements_total_memory, KIB, MAX_BYTES), "256MB", RELOAD,
     "Texts, logs and errors of all open statements"},
    {TIME(handshake_timeout, 1), "30s", RELOAD, "Time for a connection to log in and make a call"},
    {TIME(call_timeout, 1), "30s", RELOAD, "Time that a call or its reply may stand half sent"},
    {BYTES(call_memory, MIB, MAX_BYTES), "256MB", RELOAD, "Unfinished calls and unsent replies"},
    {TIME(disconnected_session_timeout, 1), "900s", RELOAD,
     "Time a session outlives its last connection"},
    {TIME(abandoned_query_timeout, 0), "60s", RELOAD,
     "Time a query runs on with no client; 0 is as long as its session"},
    {TIME(idle_session_timeout, 0), "24h", RELOAD,
     "Time after which an unused session is closed; 0 is never"},
    {TIME(idle_operation_timeout, 0), "2h", RELOAD,
     "Time an ended statement's result is kept unasked for; 0 is for ever"},
    {TIME(shutdown_grace, 0), "30s", RELOAD, "Time that running queries get after SIGTERM"},
    {BYTES(max_statement_size, KIB, 8 * MIB), "1MB", RELOAD, "Longest statement"},
    {COUNT(max_executors, 1, 10000), "256", RELOAD, "Queries that hold a process at once"},
    {COUNT(warm_executors, 0, 10000), "2", RELOAD, "Idle executors kept ready"},
    {CHOICE(executor_priority, "low|idle"), "low", RESTART,
     "How queries yield to other programs: low, or idle on a machine of their own"},
    {COUNT(unmanaged_parallelism, 1, 10000), "16", RELOAD, "Unmanaged queries that run at once"},
    {COUNT(max_queued_queries, 0, 10000000), "20000", RELOAD, "Waiting queries, in all pools"},
    {BYTES(memory_limit, 0, MAX_BYTES), "0", RELOAD,
     "Memory of all running queries; 0 is 80% of the machine's or container's"},
    {BYTES(spill_limit, 0, MAX_BYTES), "0", RELOAD,
     "Bytes spilled by all running queries; 0 is half of the state folder's free space"},
    {BYTES(spool_query_memory, 0, MAX_BYTES), "100MB", RELOAD, "One query's unread rows in memory"},
    {BYTES(spool_query_disk, 0, MAX_BYTES), "1GB", RELOAD, "One query's unread rows on disk"},
    {BYTES(spool_total_memory, 0, MAX_BYTES), "512MB", RELOAD, "All unread rows in memory"},
    {BYTES(spool_total_disk, 0, MAX_BYTES), "16GB", RELOAD, "All unread rows on disk"},
    {TIME(result_idle_timeout, 1), "5min", RELOAD,
     "Time a query with a full spool waits for its client to fetch"},
    {TIME(system_query_timeout, 1), "30s", RELOAD,
     "Time to analyse a query, run one on SYS views, or start a process"},
    {TIME(history_retention, 0), "7d", RELOAD,
     "Age at which history and trigger events are deleted; 0 records none"},
    {TIME(profile_retention, 0), "7d", RELOAD,
     "Age at which profiles are deleted, if history lasts as long; 0 keeps none"},
    {BYTES(profile_max_size, 100, MIB), "16KB", RELOAD,
     "One stored profile, compressed; a larger one has its lists cut"},
    {BYTES(profile_total_size, KIB, MAX_BYTES), "1GB", RELOAD,
     "All stored profiles; the oldest are deleted first"},
    {TIME(audit_retention, 1), "90d", RELOAD, "Age at which rows of the audit log are deleted"},
    {TIME(lineage_retention, 1), "90d", RELOAD,
     "Age at which the lineage of a write is deleted; a view keeps its own"},
    {COUNT(lineage_max_rows, 0, 100000000), "1000000", RELOAD,
     "Rows of lineage, besides those of views; the oldest are deleted first"},
    {TEXT(openlineage_url), "", RELOAD,
     "Where OpenLineage events go, as https://HOST:PORT or with a path"},
    {TEXT(openlineage_token_file), "", RELOAD, "A file with the bearer token for openlineage_url"},
    {TEXT(openlineage_ca_file), "", RELOAD,
     "PEM certificates that vouch for openlineage_url; empty is the system's"},
    {TEXT(openlineage_namespace), "", RELOAD,
     "The namespace of this server's tables; empty is hive://HOST:PORT"},
    {TEXT(redaction_rules), "", RELOAD,
     "File of rules, in Impala's format, for the text that is stored or logged"},
    {TEXT(time_zone), "UTC", RELOAD,
     "Sessions' time zone, unless they set another: a name such as Europe/Paris, or +02:00"},
    {LIST(session_defaults), "", RELOAD,
     "What sessions start with, each as NAME=VALUE, such as penstock.dialect=impala"},
    {CHOICE(default_engine, "duckdb|trino"), "duckdb", RELOAD,
     "Where queries run unless a session chooses: duckdb or trino"},
    {TEXT(trino_url), "", RELOAD,
     "The Trino coordinator, as http://HOST:PORT or https://HOST:PORT"},
    {TEXT(trino_catalog), "penstock", RELOAD,
     "Trino's name for this server's Iceberg REST catalog"},
    {TEXT(trino_user), "", RELOAD, "The name with which the server logs in to Trino"},
    {TEXT(trino_password_file), "", RELOAD,
     "A file whose first line is the password of trino_user"},
    {TEXT(trino_ca_file), "", RELOAD,
     "PEM certificates that vouch for Trino; empty is the system's"},
    {COUNT(trino_cores, 0, 1000000), "0", RELOAD,
     "Cores of Trino's workers, which pools share; with 0, fractions do not apply there"},
    {TIME(trino_timeout, 100), "30s", RELOAD, "Time Trino may fail to answer before a query fails"},
    {0},
};

static void *field_of(const Settings *settings, const SettingSpec *spec)
{
    return (char *)settings + spec->offset;
}

static char *unquote(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || !strchr("\"'", value[0]) || strchr(value + 1, value[0]) != value + length - 1)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static char **split_list(const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (char **item = items; *item; item++) {
        const char *bare = unquote(g_strstrip(*item));
        if (*bare)
            g_strv_builder_add(list, bare);
    }
    return g_strv_builder_end(list);
}

static bool assign_list(char ***field, const SettingSpec *spec, const char *text, GError **error)
{
    g_strfreev(*field);
    *field = split_list(text);
    for (char **item = *field; *item; item++)
        if (strchr("\"'", **item))
            return error_set(error, ERR_INVALID,
                             "%s: the quote in %s is not closed; an item cannot hold a comma",
                             spec->name, *item);
    return true;
}

static bool assign_number(int64_t *field, const SettingSpec *spec, const char *text, GError **error)
{
    if (spec->choices && g_ascii_strcasecmp(text, spec->choices) == 0) {
        *field = SETTING_OFF;
        return true;
    }
    if (!units_parse(spec->unit, text, field, error)) {
        g_prefix_error(error, "%s: ", spec->name);
        return false;
    }
    if (*field >= spec->min && *field <= spec->max)
        return true;
    g_autofree char *min = units_format(spec->unit, spec->min);
    g_autofree char *max = units_format(spec->unit, spec->max);
    return error_set(error, ERR_INVALID, "%s must be from %s to %s, not %s", spec->name, min, max,
                     text);
}

static bool assign_choice(char **field, const SettingSpec *spec, const char *text, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(spec->choices, "|", -1);
    g_free(*field);
    *field = g_ascii_strdown(text, -1);
    if (g_strv_contains((const char *const *)choices, *field))
        return true;
    g_autofree char *listed = g_strjoinv(" or ", choices);
    return error_set(error, ERR_INVALID, "%s must be %s, not %s", spec->name, listed, text);
}

static bool assign_choices(char ***field, const SettingSpec *spec, const char *text, GError **error)
{
    if (!assign_list(field, spec, text, error))
        return false;
    for (char **item = *field; *item; item++) {
        g_autofree char *given = g_steal_pointer(item);
        if (!assign_choice(item, spec, given, error))
            return false;
    }
    return **field || error_set(error, ERR_INVALID, "%s must not be empty", spec->name);
}

static bool assign(Settings *settings, const SettingSpec *spec, const char *text, GError **error)
{
    void *field = field_of(settings, spec);
    if (spec->type == SETTING_NUMBER)
        return assign_number(field, spec, text, error);
    if (spec->choices)
        return spec->type == SETTING_LIST ? assign_choices(field, spec, text, error)
                                          : assign_choice(field, spec, text, error);
    if (spec->type != SETTING_TEXT)
        return assign_list(field, spec, text, error);
    g_free(*(char **)field);
    *(char **)field = g_strdup(text);
    return true;
}

static bool assign_by_name(Settings *settings, const char *name, char *value, GError **error)
{
    const SettingSpec *nearest = setting_specs;
    for (const SettingSpec *spec = setting_specs; spec->name; spec++) {
        if (g_ascii_strcasecmp(spec->name, name) == 0)
            return assign(settings, spec, unquote(g_strstrip(value)), error);
        if (text_distance(name, spec->name) < text_distance(name, nearest->name))
            nearest = spec;
    }
    if (strchr(name, '.'))
        return error_set(error, ERR_INVALID,
                         "unknown setting '%s'; those of sessions go in session_defaults", name);
    return error_set(error, ERR_INVALID, "unknown setting '%s'; the nearest is %s", name,
                     nearest->name);
}

/* Quotes count only around a whole value or item, so that the one in o'neil hides nothing. */
#define QUOTED "(?:^|,)\\s*(?:\"[^\"]*\"|'[^']*')(?=\\s*(?:[,#;]|$)|\\s+[-/])"
#define COMMENT_MARK ";|(?<![^\\s,\"'])(?:#|--|/[/*])|#(?!\\S)|#[^\\s,]*\\s+[^\\s,]"

/* The file has only whole-line comments, so one after a value would become part of it. */
static bool check_no_comment(const char *name, const char *value, GError **error)
{
    return !g_regex_match_simple(QUOTED "(*SKIP)(*FAIL)|" COMMENT_MARK, value, G_REGEX_RAW, 0) ||
           error_set(error, ERR_INVALID,
                     "%s: a comment needs a line of its own, and only commas separate items; if "
                     "'%s' is all one value, put it in quotes",
                     name, value);
}

static bool assign_sections(Settings *settings, GKeyFile *file, GError **error)
{
    g_auto(GStrv) sections = g_key_file_get_groups(file, NULL);
    for (char **section = sections; *section; section++) {
        if (g_ascii_strcasecmp(*section, SECTION) != 0)
            return error_set(error, ERR_INVALID, "unknown section [%s]; the only one is [%s]",
                             *section, SECTION);
        g_auto(GStrv) names = g_key_file_get_keys(file, *section, NULL, NULL);
        for (char **name = names; *name; name++) {
            if (g_strv_contains((const char *const *)name + 1, *name))
                log_warning("The settings have %s on several lines, and only the last holds",
                            *name);
            g_autofree char *value = g_key_file_get_value(file, *section, *name, NULL);
            if (!check_no_comment(*name, value, error) ||
                !assign_by_name(settings, *name, value, error))
                return false;
        }
    }
    return true;
}

/* The parser knows neither old line ends nor the no-break spaces that come with pasted text. */
static char *with_plain_spacing(char *text)
{
    g_autoptr(GRegex) at_an_edge =
        g_regex_new("(?<![^\\s=,])\\xA0+|\\xA0+(?![^\\s=,#])", 0, 0, NULL);
    return g_regex_replace_literal(at_an_edge, g_strdelimit(text, "\r", '\n'), -1, 0, " ", 0, NULL);
}

static bool load_file(Settings *settings, const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return false;
    g_autofree char *plain = with_plain_spacing(text);
    /* The section header is optional, as there is only one. */
    g_autofree char *headed = g_strconcat("[" SECTION "]\n", plain, NULL);
    g_autoptr(GKeyFile) file = g_key_file_new();
    /* Without this flag a line such as port[x]=1 would be dropped in silence. */
    if (g_key_file_load_from_data(file, headed, strlen(headed), G_KEY_FILE_KEEP_TRANSLATIONS,
                                  error) &&
        assign_sections(settings, file, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static bool load_override(Settings *settings, const char *override, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(override, "=", 2);
    if (g_strv_length(parts) != 2)
        return error_set(error, ERR_INVALID, "--set takes NAME=VALUE, not '%s'", override);
    return assign_by_name(settings, g_strstrip(parts[0]), parts[1], error);
}

Settings *settings_load(const char *path, char **overrides, GError **error)
{
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    for (const SettingSpec *spec = setting_specs; spec->name; spec++)
        if (!assign(settings, spec, spec->default_value, error))
            return NULL;
    if (path && !load_file(settings, path, error))
        return NULL;
    for (char **override = overrides; override && *override; override++)
        if (!load_override(settings, *override, error))
            return NULL;
    if (zone_read(settings->time_zone, error))
        return g_steal_pointer(&settings);
    g_prefix_error(error, "time_zone: ");
    return NULL;
}

void settings_free(Settings *settings)
{
    for (const SettingSpec *spec = setting_specs; spec->name; spec++) {
        if (spec->type == SETTING_TEXT)
            g_free(*(char **)field_of(settings, spec));
        else if (spec->type == SETTING_LIST)
            g_strfreev(*(char ***)field_of(settings, spec));
    }
    g_free(settings);
}

bool settings_has_method(const Settings *settings, const char *method)
{
    return g_strv_contains((const char *const *)settings->authentication, method);
}

static char *format_value(const Settings *settings, const SettingSpec *spec)
{
    const void *field = field_of(settings, spec);
    if (spec->type == SETTING_NUMBER && *(const int64_t *)field == SETTING_OFF)
        return g_strdup(spec->choices);
    if (spec->type == SETTING_NUMBER)
        return units_format(spec->unit, *(const int64_t *)field);
    if (spec->type == SETTING_TEXT)
        return g_strdup(*(char *const *)field);
    return g_strjoinv(",", *(char **const *)field);
}

GPtrArray *settings_keep_fixed(Settings *next, const Settings *current)
{
    GPtrArray *changed = g_ptr_array_new();
    for (const SettingSpec *spec = setting_specs; spec->name; spec++) {
        g_autofree char *wanted = format_value(next, spec);
        g_autofree char *in_use = format_value(current, spec);
        if (spec->needs_restart && strcmp(wanted, in_use) != 0) {
            g_ptr_array_add(changed, (char *)spec->name);
            assign(next, spec, in_use, NULL);
        }
    }
    return changed;
}

bool settings_read_file(const char *setting, const char *path, char **text, GError **error)
{
    if (*path && !(*text = text_read_file(path, error))) {
        g_prefix_error(error, "%s: ", setting);
        return false;
    }
    return !*text || (*text)[strspn(*text, "\r\n")] ||
           error_set(error, ERR_INVALID, "%s: %s is empty", setting, path);
}
