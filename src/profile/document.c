#include "profile/document.h"

#include "base/amounts.h"
#include "base/text.h"
#include "profile/ills.h"
#include "profile/parts.h"
#include "profile/verdict.h"

static bool is_own(const json_t *holder, const Viewer *viewer)
{
    const char *user = json_text_of(holder, "user_name");
    g_autofree char *folded = user ? text_fold(user) : NULL;
    return g_strcmp0(folded, viewer->user) == 0;
}

/* Other users' queries become one holder for each pool, so that not even their number shows. */
static void add_anonymously(json_t *holders, const json_t *holder)
{
    const char *held = json_text_of(holder, "held");
    const char *pool = json_text_of(holder, "pool");
    int64_t ms = json_integer_of(holder, "ms");
    for (size_t i = 0; i < json_array_size(holders); i++) {
        json_t *other = json_array_get(holders, i);
        if (!json_text_of(other, "user_name") && json_text_is(other, "held", held) &&
            json_text_is(other, "pool", pool)) {
            json_object_set_new(other, "ms", json_integer(json_integer_of(other, "ms") + ms));
            return;
        }
    }
    json_array_append_new(
        holders, json_pack("{ss? ss? sI}", "held", held, "pool", pool, "ms", (json_int_t)ms));
}

static void hide_other_users(json_t *profile, const Viewer *viewer)
{
    const json_t *all = json_object_get(profile, "holders");
    json_t *shown = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *holder = json_array_get(all, i);
        if (is_own(holder, viewer))
            json_array_append(shown, holder);
        else
            add_anonymously(shown, holder);
    }
    json_object_set_new(profile, "holders", shown);
}

/* It names what stays, so that a new section is withheld too. */
static void keep_only_times(json_t *profile)
{
    static const char *const kept[] = {"query",   "is_live", "plan",     "timeline",
                                       "holders", "firings", "baseline", NULL};
    const char *key = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(profile, next, key, value)
    {
        if (!g_strv_contains(kept, key))
            json_object_del(profile, key);
    }
}

/* Gives a note on what the viewer may not see of its tables, or NULL. */
static const char *hide_sources(json_t *profile, const Viewer *viewer)
{
    if (amounts_are_marked(json_object_get(profile, "query")) && !viewer->admin) {
        keep_only_times(profile);
        return "You may see only a part of one of its tables, so only administrators see its "
               "operators, scans, bytes and memory.";
    }
    /* A grant on a view does not show what lies behind it. */
    if (!viewer->guarded || !json_flag_of(profile, "through_view"))
        return NULL;
    json_object_del(profile, "operators");
    json_object_del(profile, "scans");
    return "It reads through a view, so only administrators see its operators and scans.";
}

static void screen_amounts(json_t *profile, const Viewer *viewer)
{
    const json_t *firings = json_object_get(profile, "firings");
    for (size_t i = 0; i < json_array_size(firings); i++)
        amounts_screen(json_array_get(firings, i), viewer->admin);
    amounts_screen(json_object_get(profile, "query"), viewer->admin);
}

static json_t *notes_of(const json_t *profile, const char *hidden)
{
    json_t *notes = json_array();
    if (!json_object_get(profile, "timeline"))
        json_array_append_new(notes, json_string("This is what history knows. No profile was kept, "
                                                 "or it has passed profile_retention or "
                                                 "profile_total_size."));
    if (json_flag_of(profile, "is_cut"))
        json_array_append_new(notes, json_string("Its lists were cut to fit profile_max_size."));
    if (hidden)
        json_array_append_new(notes, json_string(hidden));
    else if (json_flag_of(profile, "is_live") &&
             !json_array_size(json_object_get(profile, "operators")))
        json_array_append_new(notes, json_string("Its operators are known once it runs."));
    return notes;
}

void profile_complete(json_t *profile, const Viewer *viewer)
{
    const char *hidden = hide_sources(profile, viewer);
    screen_amounts(profile, viewer);
    if (!viewer->admin)
        hide_other_users(profile, viewer);
    json_object_set_new(profile, "parts", parts_list(json_object_get(profile, "query")));
    json_object_set_new(profile, "ills", ills_of(profile));
    json_object_set_new(profile, "verdict", verdict_of(profile));
    json_object_set_new(profile, "notes", notes_of(profile, hidden));
}
