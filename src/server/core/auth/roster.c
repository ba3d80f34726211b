#include "server/core/auth/roster.h"

#include "base/error.h"
#include "base/log.h"
#include "base/priority.h"
#include "base/text.h"
#include "server/core/auth/belonging.h"
#include "server/core/groups.h"

#define THREADS 4
#define MAX_MEMBERS 16384
#define PATIENCE_US 500000
#define RETRY_US G_USEC_PER_SEC
#define SYSTEM_GROUPS_KEPT_US (INT64_C(60) * G_USEC_PER_SEC)

struct Roster {
    Server *server;
    Background *threads; /* for the directory alone, so that it holds up no other look-up */
    Directory *directory;
    Passwords *local;
    GHashTable *members;
    Belonging *belonging;
    unsigned configuration;
};

typedef struct {
    Roster *roster;
    char *user;
    char **groups; /* or NULL */
    bool is_from_directory;
    int64_t found_at;
    int64_t failed_at;
    bool is_sought; /* a search has it */
    GQueue roll_calls;
} Member;

typedef struct {
    Member *member;       /* of which the thread reads only the name */
    Directory *directory; /* or NULL */
    unsigned configuration;
    int64_t asked_at;
    char **groups;
    GError *error;
} Search;

struct RollCall {
    Member *member; /* NULL once it has ended */
    GList link;
    struct event *wake;
    struct event *patience; /* or NULL */
    char **groups;
    GError *error;
};

static void member_free(void *data)
{
    Member *member = data;
    g_free(member->user);
    g_strfreev(member->groups);
    g_free(member);
}

Roster *roster_new(Server *server)
{
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){
        .server = server,
        .threads = background_new(server->loop, THREADS),
        .members = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, member_free),
        .belonging = belonging_new(server),
    };
    return roster;
}

void roster_free(Roster *roster)
{
    belonging_free(roster->belonging);
    background_free(roster->threads);
    background_settle(roster->server->lookups);
    directory_unref(roster->directory);
    g_clear_pointer(&roster->local, passwords_unref);
    g_hash_table_unref(roster->members);
    g_free(roster);
}

static gboolean forget(void *user G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    Member *member = value;
    g_clear_pointer(&member->groups, g_strfreev);
    return !member->is_sought;
}

void roster_configure(Roster *roster, Directory *directory, Passwords *local)
{
    directory_unref(roster->directory);
    roster->directory = directory_ref(directory);
    g_clear_pointer(&roster->local, passwords_unref);
    roster->local = local ? passwords_ref(local) : NULL;
    roster->configuration++;
    if (!directory_is_down(directory))
        g_hash_table_foreach_remove(roster->members, forget, NULL);
}

static Directory *directory_of(const Member *member)
{
    const Roster *roster = member->roster;
    g_autofree char *folded = text_fold(member->user);
    return roster->local && passwords_have(roster->local, folded) ? NULL : roster->directory;
}

static bool is_younger(const Member *member, int64_t microseconds)
{
    return member->groups && member->is_from_directory == (directory_of(member) != NULL) &&
           g_get_monotonic_time() - member->found_at < microseconds;
}

static bool is_fresh(const Member *member, GroupsUse use)
{
    if (member->is_from_directory)
        return is_younger(member, member->roster->server->settings->ldap_cache_time * 1000);
    return use == GROUPS_FOR_REQUEST && is_younger(member, SYSTEM_GROUPS_KEPT_US);
}

static bool is_in_grace(const Member *member)
{
    const Settings *settings = member->roster->server->settings;
    return member->is_from_directory &&
           is_younger(member, (settings->ldap_cache_time + settings->ldap_grace) * 1000);
}

static void stop_waiting(RollCall *roll_call)
{
    if (roll_call->member)
        g_queue_unlink(&g_steal_pointer(&roll_call->member)->roll_calls, &roll_call->link);
    g_clear_pointer(&roll_call->patience, event_free);
}

/* The cause is for the log, as it tells of the directory's insides. */
static void answer(RollCall *roll_call, const GError *cause)
{
    const Member *member = roll_call->member;
    if (cause)
        error_set(&roll_call->error, error_code(cause) == ERR_TIMEOUT ? ERR_TIMEOUT : ERR_DENIED,
                  "The groups of %s cannot be looked up in the directory; see the server's log",
                  member->user);
    else
        roll_call->groups = g_strdupv(member->groups);
    stop_waiting(roll_call);
    event_active(roll_call->wake, 0, 0);
}

static void find_groups(void *data)
{
    Search *search = data;
    const char *user = search->member->user;
    g_autofree char *folded = text_fold(user);
    g_auto(GStrv) listed = NULL;
    if (search->directory)
        priority_lower_for_logins();
    if (search->directory &&
        !(listed = directory_groups(search->directory, folded, search->asked_at, &search->error)))
        return;
    g_auto(GStrv) own = groups_of_user(user);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)own);
    for (char **group = listed; group && *group; group++)
        if (!g_strv_contains((const char *const *)own, *group))
            g_strv_builder_add(all, *group);
    search->groups = g_strv_builder_end(all);
}

static void take_result(Member *member, Search *search)
{
    bool is_outage = search->error && error_code(search->error) == ERR_TIMEOUT;
    if (is_outage)
        member->failed_at = g_get_monotonic_time();
    if (!is_outage || !is_in_grace(member)) {
        g_strfreev(member->groups);
        member->groups = g_steal_pointer(&search->groups);
        member->is_from_directory = search->directory != NULL;
        member->found_at = search->asked_at;
    }
    if (search->error && !member->groups)
        log_warning("Cannot look up the groups of %s: %s", member->user, search->error->message);
    while (member->roll_calls.length)
        answer(g_queue_peek_head(&member->roll_calls), member->groups ? NULL : search->error);
}

static void seek(Member *member);

static void on_found(void *data)
{
    g_autofree Search *search = data;
    Member *member = search->member;
    member->is_sought = false;
    if (search->configuration == member->roster->configuration)
        take_result(member, search);
    else if (member->roll_calls.length)
        seek(member);
    if (!member->groups && !member->is_sought)
        g_hash_table_remove(member->roster->members, member->user);
    directory_unref(search->directory);
    g_strfreev(search->groups);
    g_clear_error(&search->error);
}

static void seek(Member *member)
{
    const Roster *roster = member->roster;
    if (member->is_sought)
        return;
    member->is_sought = true;
    Search *search = g_new(Search, 1);
    *search = (Search){member, directory_ref(directory_of(member)), roster->configuration,
                       .asked_at = g_get_monotonic_time()};
    background_run(search->directory ? roster->threads : roster->server->lookups, find_groups,
                   on_found, search);
}

static Member *member_named(Roster *roster, const char *user)
{
    Member *member = g_hash_table_lookup(roster->members, user);
    if (member)
        return member;
    if (g_hash_table_size(roster->members) >= MAX_MEMBERS && !directory_is_down(roster->directory))
        g_hash_table_foreach_remove(roster->members, forget, NULL);
    member = g_new(Member, 1);
    *member = (Member){roster, .user = g_strdup(user)};
    g_hash_table_insert(roster->members, member->user, member);
    return member;
}

static void on_impatience(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    RollCall *roll_call = data;
    if (is_in_grace(roll_call->member))
        answer(roll_call, NULL);
}

RollCall *roster_ask(Roster *roster, const char *user, GroupsUse use, struct event *wake)
{
    Member *member = member_named(roster, user);
    RollCall *roll_call = g_new(RollCall, 1);
    *roll_call = (RollCall){.link.data = roll_call, .wake = wake};
    bool has_grace = is_in_grace(member);
    if (is_fresh(member, use)) {
        roll_call->groups = g_strdupv(member->groups);
    } else if (has_grace && (use == GROUPS_FOR_REQUEST || directory_is_down(roster->directory))) {
        roll_call->groups = g_strdupv(member->groups);
        if (g_get_monotonic_time() - member->failed_at >= RETRY_US)
            seek(member);
    } else {
        roll_call->member = member;
        g_queue_push_tail_link(&member->roll_calls, &roll_call->link);
        seek(member);
        if (has_grace) {
            roll_call->patience = evtimer_new(roster->server->loop, on_impatience, roll_call);
            evtimer_add(roll_call->patience, &(struct timeval){.tv_usec = PATIENCE_US});
        }
    }
    return roll_call;
}

char **roster_recall(const Roster *roster, const char *user)
{
    const Member *member = g_hash_table_lookup(roster->members, user);
    return member ? member->groups : NULL;
}

bool roll_call_is_pending(const RollCall *roll_call)
{
    return roll_call->member != NULL;
}

char **roll_call_groups(const RollCall *roll_call, GError **error)
{
    if (roll_call->error)
        g_propagate_error(error, g_error_copy(roll_call->error));
    return roll_call->groups;
}

void roll_call_free(RollCall *roll_call)
{
    stop_waiting(roll_call);
    g_strfreev(roll_call->groups);
    g_clear_error(&roll_call->error);
    g_free(roll_call);
}
