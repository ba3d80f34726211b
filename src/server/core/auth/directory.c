#include "server/core/auth/directory.h"

#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "server/core/auth/ldap_link.h"

#define USER_MARK "{user}"
#define DN_MARK "{dn}"
#define ANY_ENTRY "(objectClass=*)"
#define ANY_MEMBERSHIP "(|(member=" DN_MARK ")(uniqueMember=" DN_MARK ")(memberUid=" USER_MARK "))"
/* A user with no entry may still be a group's memberUid. */
#define NO_DN "cn=no such entry"

struct Directory {
    char **urls;
    bool starts_tls;
    char *ca_file;
    char *bind_pattern;
    char *service_dn;
    char *service_password;
    char *user_base;
    char *user_attribute;
    char *user_filter;
    char *group_base;
    char *group_filter; /* NULL for memberOf */
    int64_t timeout_ms;

    GMutex lock;
    guint preferred;   /* the server that answered last */
    int64_t failed_at; /* 0 unless it is down */
};

typedef struct {
    char *dn;   /* NULL if there is no entry */
    char *name; /* as the entry spells it */
} Person;

typedef struct {
    const Directory *directory;
    const char *user;
    const char *password;
    char *account;
    char **groups;
} Question;

typedef bool (*Asker)(LdapLink *link, Question *question, GError **error);

static void person_clear(Person *person)
{
    g_free(person->dn);
    g_free(person->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Person, person_clear)

static bool require(bool holds, const char *rule, GError **error)
{
    return holds || error_set(error, ERR_INVALID, "%s", rule);
}

static bool is_dn_or_empty(const char *text)
{
    return !*text || ldap_link_is_dn(text);
}

static bool is_filter_or_empty(const char *text)
{
    return !*text || (*text == '(' && g_str_has_suffix(text, ")"));
}

/* Then an account's name leads back to its entry. */
static bool pattern_names_entries(const Settings *settings)
{
    g_autofree char *first =
        ldap_link_first_value(settings->ldap_bind_pattern, settings->ldap_user_attribute);
    return g_strcmp0(first, USER_MARK) == 0 && strchr(settings->ldap_bind_pattern, ',');
}

static bool check_settings(const Settings *settings, GError **error)
{
    const char *pattern = settings->ldap_bind_pattern;
    const char *group_filter = settings->ldap_group_filter;
    bool has_service = *settings->ldap_service_dn;
    bool has_groups = *settings->ldap_group_base;
    for (char **url = settings->ldap_url; *url; url++)
        if (!ldap_link_check_url(*url, error))
            return false;
    return require(has_groups || settings_has_method(settings, "ldap"),
                   "ldap_url has no use without ldap in authentication, or ldap_group_base",
                   error) &&
           require(has_service == (*settings->ldap_service_password_file != '\0'),
                   "ldap_service_dn and ldap_service_password_file go together", error) &&
           require(has_service || !has_groups, "With ldap_group_base, ldap_service_dn must be set",
                   error) &&
           require(has_service || *pattern,
                   "With ldap_url, ldap_bind_pattern or ldap_service_dn must be set", error) &&
           require(!*pattern || strstr(pattern, USER_MARK),
                   "ldap_bind_pattern must hold " USER_MARK, error) &&
           require(
               g_regex_match_simple("^[A-Za-z][A-Za-z0-9-]*$", settings->ldap_user_attribute, 0, 0),
               "ldap_user_attribute must be the name of an attribute", error) &&
           require(*settings->ldap_user_base || pattern_names_entries(settings),
                   "ldap_user_base must be set, unless ldap_bind_pattern is a DN that starts with "
                   "ldap_user_attribute=" USER_MARK,
                   error) &&
           require(is_dn_or_empty(settings->ldap_user_base) &&
                       is_dn_or_empty(settings->ldap_group_base),
                   "ldap_user_base and ldap_group_base must be DNs", error) &&
           require(is_filter_or_empty(settings->ldap_user_filter) &&
                       is_filter_or_empty(group_filter),
                   "ldap_user_filter and ldap_group_filter must stand in parentheses", error) &&
           require(!*group_filter || strstr(group_filter, USER_MARK) ||
                       strstr(group_filter, DN_MARK),
                   "ldap_group_filter must hold " USER_MARK " or " DN_MARK, error) &&
           require(has_groups ||
                       (!*group_filter && g_str_equal(settings->ldap_membership, "search")),
                   "With ldap_group_filter or ldap_membership, ldap_group_base must be set", error);
}

static bool read_file(const char *setting, const char *path, char **text, GError **error)
{
    if (!*path || (*text = text_read_file(path, error)))
        return true;
    g_prefix_error(error, "%s: ", setting);
    return false;
}

static void directory_clear(void *data)
{
    Directory *directory = data;
    g_strfreev(directory->urls);
    g_free(directory->ca_file);
    g_free(directory->bind_pattern);
    g_free(directory->service_dn);
    g_free(directory->service_password);
    g_free(directory->user_base);
    g_free(directory->user_attribute);
    g_free(directory->user_filter);
    g_free(directory->group_base);
    g_free(directory->group_filter);
    g_mutex_clear(&directory->lock);
}

bool directory_load(const Settings *settings, Directory *previous, Directory **directory,
                    GError **error)
{
    if (!*settings->ldap_url)
        return require(!settings_has_method(settings, "ldap") && !*settings->ldap_group_base,
                       "With ldap in authentication, or ldap_group_base, ldap_url must be set",
                       error);
    g_autofree char *password = NULL;
    g_autofree char *authorities = NULL;
    if (!check_settings(settings, error) ||
        !read_file("ldap_service_password_file", settings->ldap_service_password_file, &password,
                   error) ||
        !read_file("ldap_ca_file", settings->ldap_ca_file, &authorities, error))
        return false;
    if (password)
        password[strcspn(password, "\r\n")] = '\0';
    if (!require(!password || *password, "ldap_service_password_file: its first line is empty",
                 error))
        return false;
    bool starts_tls = g_str_equal(settings->ldap_start_tls, "on");
    for (char **url = settings->ldap_url; *url && !starts_tls; url++)
        if (g_str_has_prefix(*url, "ldap:"))
            log_warning("With ldap_start_tls = off, passwords travel to %s in the clear", *url);
    const char *group_filter =
        *settings->ldap_group_filter ? settings->ldap_group_filter : ANY_MEMBERSHIP;
    *directory = g_atomic_rc_box_new(Directory);
    **directory = (Directory){
        .urls = g_strdupv(settings->ldap_url),
        .starts_tls = starts_tls,
        .ca_file = g_strdup(settings->ldap_ca_file),
        .bind_pattern = g_strdup(settings->ldap_bind_pattern),
        .service_dn = g_strdup(settings->ldap_service_dn),
        .service_password = g_steal_pointer(&password),
        .user_base = g_strdup(settings->ldap_user_base),
        .user_attribute = g_strdup(settings->ldap_user_attribute),
        .user_filter =
            g_strdup(*settings->ldap_user_filter ? settings->ldap_user_filter : ANY_ENTRY),
        .group_base = g_strdup(settings->ldap_group_base),
        .group_filter =
            g_str_equal(settings->ldap_membership, "search") ? g_strdup(group_filter) : NULL,
        .timeout_ms = settings->ldap_timeout,
        .failed_at = directory_is_down(previous) ? 1 : 0,
    };
    g_mutex_init(&(*directory)->lock);
    return true;
}

Directory *directory_ref(Directory *directory)
{
    return directory ? g_atomic_rc_box_acquire(directory) : NULL;
}

void directory_unref(Directory *directory)
{
    if (directory)
        g_atomic_rc_box_release_full(directory, directory_clear);
}

bool directory_is_down(Directory *directory)
{
    if (!directory)
        return false;
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&directory->lock);
    return directory->failed_at != 0;
}

/* Escaping leaves no braces, so one value cannot bring in the mark of another. */
static char *fill(const char *pattern, const char *user, const char *dn)
{
    GString *text = g_string_new(pattern);
    g_autofree char *escaped_user = ldap_link_escape(user);
    g_autofree char *escaped_dn = ldap_link_escape(dn ? dn : NO_DN);
    g_string_replace(text, USER_MARK, escaped_user, 0);
    g_string_replace(text, DN_MARK, escaped_dn, 0);
    return g_string_free(text, FALSE);
}

/* An entry with several names must not be several users, each with rights and limits of its own. */
static char *name_of(const Directory *directory, const LdapEntry *entry)
{
    if (g_strv_length(entry->values) == 1)
        return g_strdup(entry->values[0]);
    return ldap_link_first_value(entry->dn, directory->user_attribute);
}

static bool find_person(LdapLink *link, const Question *question, const char *filter,
                        Person *person, GError **error)
{
    const Directory *directory = question->directory;
    const char *attribute = directory->user_attribute;
    g_autofree char *user = ldap_link_escape(question->user);
    g_autofree char *named = g_strdup_printf("(&(%s=%s)%s)", attribute, user, filter);
    g_autofree char *dn = fill(directory->bind_pattern, question->user, NULL);
    g_autoptr(GPtrArray) entries =
        *directory->user_base
            ? ldap_link_search(link, directory->user_base, named, attribute, error)
            : ldap_link_read(link, dn, filter, attribute, error);
    if (!entries || !entries->len)
        return entries != NULL;
    if (entries->len > 1)
        return error_set(error, ERR_INVALID, "several entries have this %s", attribute);
    const LdapEntry *entry = entries->pdata[0];
    *person = (Person){g_strdup(entry->dn), name_of(directory, entry)};
    return person->name ||
           error_set(error, ERR_INVALID, "%s shows no %s, or several", entry->dn, attribute);
}

/* Its failure is no user's fault. */
static bool bind_service(LdapLink *link, const Directory *directory, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return ldap_link_bind(link, directory->service_dn, directory->service_password, &cause) ||
           error_set(error, ERR_TIMEOUT, "ldap_service_dn: %s", cause->message);
}

static bool ask_password(LdapLink *link, Question *question, GError **error)
{
    const Directory *directory = question->directory;
    bool has_service = *directory->service_dn;
    g_autofree char *own_name = fill(directory->bind_pattern, question->user, NULL);
    g_auto(Person) person = {0};
    if (!(has_service ? bind_service(link, directory, error)
                      : ldap_link_bind(link, own_name, question->password, error)) ||
        !find_person(link, question, directory->user_filter, &person, error))
        return false;
    if (!person.dn)
        return error_set(error, ERR_DENIED, "no entry");
    /* A search may find another entry than the pattern has bound to. */
    if ((has_service || *directory->user_base) &&
        !ldap_link_bind(link, person.dn, question->password, error))
        return false;
    question->account = text_fold(person.name);
    return true;
}

/* Whoever may make an entry elsewhere in the tree must not thereby make a group here. */
static void add_group(GStrvBuilder *groups, const Directory *directory, const char *dn)
{
    g_autofree char *name = ldap_link_first_value(dn, NULL);
    if (name && ldap_link_is_below(dn, directory->group_base))
        g_strv_builder_add(groups, name);
}

static bool search_groups(LdapLink *link, const Question *question, const Person *person,
                          GStrvBuilder *groups, GError **error)
{
    const Directory *directory = question->directory;
    g_autofree char *filter =
        fill(directory->group_filter, person->name ? person->name : question->user, person->dn);
    g_autoptr(GPtrArray) entries =
        ldap_link_search(link, directory->group_base, filter, NULL, error);
    for (guint i = 0; entries && i < entries->len; i++)
        add_group(groups, directory, ((const LdapEntry *)entries->pdata[i])->dn);
    return entries != NULL;
}

/* A misspelt base would leave everyone in no group. */
static bool check_exists(LdapLink *link, const char *base, GError **error)
{
    g_autoptr(GPtrArray) entries = ldap_link_read(link, base, ANY_ENTRY, NULL, error);
    return entries && (entries->len || error_set(error, ERR_INVALID, "there is no %s", base));
}

static bool read_groups(LdapLink *link, const Directory *directory, const Person *person,
                        GStrvBuilder *groups, GError **error)
{
    if (!check_exists(link, directory->group_base, error))
        return false;
    if (!person->dn)
        return true;
    g_autoptr(GPtrArray) entries = ldap_link_read(link, person->dn, ANY_ENTRY, "memberOf", error);
    if (!entries || !require(entries->len, "the user's entry has gone", error))
        return false;
    for (char **dn = ((const LdapEntry *)entries->pdata[0])->values; *dn; dn++)
        add_group(groups, directory, *dn);
    return true;
}

/* ldap_user_filter has no say here: one who fails it must not lose the groups that restrict them.
 */
static bool ask_groups(LdapLink *link, Question *question, GError **error)
{
    const Directory *directory = question->directory;
    g_auto(Person) person = {0};
    if (!bind_service(link, directory, error) ||
        !find_person(link, question, ANY_ENTRY, &person, error))
        return false;
    if (!person.dn && !*directory->user_base &&
        !check_exists(link, strchr(directory->bind_pattern, ',') + 1, error))
        return false;
    g_autofree char *account = text_fold(person.name ? person.name : question->user);
    if (!g_str_equal(account, question->user))
        return error_set(error, ERR_INVALID, "the directory knows this name as %s", account);
    g_autoptr(GStrvBuilder) groups = g_strv_builder_new();
    if (!(directory->group_filter ? search_groups(link, question, &person, groups, error)
                                  : read_groups(link, directory, &person, groups, error)))
        return false;
    question->groups = g_strv_builder_end(groups);
    return true;
}

static void note_answer(Directory *directory, guint server)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&directory->lock);
    if (directory->failed_at || directory->preferred != server)
        log_info("The directory answers at %s", directory->urls[server]);
    directory->preferred = server;
    directory->failed_at = 0;
}

static void note_outage(Directory *directory, const char *causes)
{
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&directory->lock);
    if (!directory->failed_at)
        log_error("The directory is down: %s", causes);
    directory->failed_at = g_get_monotonic_time();
}

static bool ask(Directory *directory, Asker asker, Question *question, int64_t asked_at,
                GError **error)
{
    g_mutex_lock(&directory->lock);
    guint first = directory->preferred;
    bool has_just_failed = directory->failed_at > asked_at;
    g_mutex_unlock(&directory->lock);
    if (has_just_failed)
        return error_set(error, ERR_TIMEOUT, "no server of ldap_url answers");

    g_autoptr(GString) causes = g_string_new(NULL);
    guint count = g_strv_length(directory->urls);
    for (guint i = 0; i < count; i++) {
        guint server = (first + i) % count;
        const char *url = directory->urls[server];
        g_autoptr(GError) cause = NULL;
        g_autoptr(LdapLink) link = ldap_link_open(url, directory->starts_tls, directory->ca_file,
                                                  directory->timeout_ms, &cause);
        bool is_answered = link && asker(link, question, &cause);
        if (is_answered || error_code(cause) != ERR_TIMEOUT) {
            note_answer(directory, server);
            return is_answered ||
                   error_set(error, error_code(cause), "%s: %s", url, cause->message);
        }
        g_string_append_printf(causes, "%s%s: %s", i ? "; " : "", url, cause->message);
    }
    note_outage(directory, causes->str);
    return error_set(error, ERR_TIMEOUT, "%s", causes->str);
}

char *directory_log_in(Directory *directory, const char *user, const char *password,
                       int64_t asked_at, GError **error)
{
    Question question = {directory, user, .password = password};
    ask(directory, ask_password, &question, asked_at, error);
    return question.account;
}

char **directory_groups(Directory *directory, const char *user, int64_t asked_at, GError **error)
{
    Question question = {directory, .user = user};
    ask(directory, ask_groups, &question, asked_at, error);
    return question.groups;
}
