#include "store/criteria.h"

#include <string.h>

#include "base/text.h"

#define MOST_SCANNED 100000
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

const char *const facet_names[FACET_COUNT] = {"time", "duration", "cpu",         "queue", "user",
                                              "pool", "state",    "fingerprint", "kind",  "id"};

Criteria *criteria_new(int64_t limit)
{
    Criteria *criteria = g_new(Criteria, 1);
    *criteria = (Criteria){.to = INT64_MAX, .limit = limit, .most_scanned = MOST_SCANNED};
    return criteria;
}

void criteria_free(Criteria *criteria)
{
    for (Facet facet = 0; facet < FACET_COUNT; facet++)
        g_free(criteria->equals[facet]);
    g_free(criteria->text);
    g_free((char *)criteria->after.text);
    g_free(criteria);
}

void criteria_keep_to(Criteria *criteria, const char *owner)
{
    char **user = &criteria->equals[FACET_USER];
    criteria->is_private = owner != NULL;
    if (owner && *user)
        criteria->excludes_all = !g_str_equal(*user, owner);
    else if (owner)
        *user = g_strdup(owner);
}

bool criteria_sort_by_text(const Criteria *criteria)
{
    return criteria->sort >= FACET_USER;
}

static bool is_equal(Facet facet, const char *value, const char *wanted)
{
    if (!value || g_str_equal(value, wanted))
        return value != NULL;
    if (facet != FACET_USER || g_str_is_ascii(value))
        return false;
    g_autofree char *folded = text_fold(value);
    return g_str_equal(folded, wanted);
}

bool criteria_disclose(const Criteria *criteria, const char *user)
{
    return !criteria->is_private || is_equal(FACET_USER, user, criteria->equals[FACET_USER]);
}

static bool contains(const char *text, const char *part)
{
    if (g_str_is_ascii(part))
        return strcasestr(text, part) != NULL;
    g_autofree char *lower = text_fold(text);
    return strstr(lower, part) != NULL;
}

bool criteria_match(const Criteria *criteria, const Candidate *candidate)
{
    if (criteria->excludes_all)
        return false;
    for (Facet facet = FACET_USER; facet < FACET_COUNT; facet++)
        if (criteria->equals[facet] &&
            !is_equal(facet, candidate->facets[facet], criteria->equals[facet]))
            return false;
    if (!criteria->text)
        return true;
    for (size_t i = 0; i < MAX_SEARCHED_TEXTS; i++)
        if (candidate->texts[i] && contains(candidate->texts[i], criteria->text))
            return true;
    return false;
}

int criteria_compare_keys(const Criteria *criteria, const Place *a, const Place *b)
{
    int order =
        criteria_sort_by_text(criteria) ? strcmp(a->text, b->text) : COMPARE(a->number, b->number);
    return criteria->is_ascending ? order : -order;
}

int criteria_compare(const Criteria *criteria, const Place *a, const Place *b)
{
    int by_key = criteria_compare_keys(criteria, a, b);
    if (by_key)
        return by_key;
    int by_age = a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->row, b->row);
    return criteria->sort == FACET_TIME && criteria->is_ascending ? by_age : -by_age;
}

bool criteria_have_passed(const Criteria *criteria, const Place *place)
{
    return criteria->has_cursor && criteria_compare(criteria, place, &criteria->after) <= 0;
}

json_t *criteria_cursor(const Criteria *criteria, const Place *place, int64_t scanned)
{
    g_autoptr(json_t) parts =
        json_pack("[i b I s I I I]", criteria->sort, criteria->is_ascending,
                  (json_int_t)place->number, place->text ? place->text : "",
                  (json_int_t)place->time, (json_int_t)place->row, (json_int_t)scanned);
    g_autofree char *plain = json_dumps(parts, JSON_COMPACT);
    g_autofree char *cursor = g_base64_encode((const guchar *)plain, plain ? strlen(plain) : 0);
    return json_string(g_strdelimit(g_strdelimit(cursor, "+", '-'), "/", '_'));
}

bool criteria_resume(Criteria *criteria, const char *cursor)
{
    g_autofree char *base64 = g_strdelimit(g_strdelimit(g_strdup(cursor), "-", '+'), "_", '/');
    gsize length = 0;
    g_autofree char *plain = (char *)g_base64_decode(base64, &length);
    g_autoptr(json_t) parts = json_loadb(plain, length, 0, NULL);
    int sort = 0;
    int is_ascending = 0;
    const char *text = NULL;
    json_int_t number = 0;
    json_int_t time = 0;
    json_int_t row = 0;
    json_int_t scanned = 0;
    if (json_unpack(parts, "[i b I s I I I !]", &sort, &is_ascending, &number, &text, &time, &row,
                    &scanned) != 0 ||
        sort != (int)criteria->sort || is_ascending != criteria->is_ascending)
        return false;
    criteria->has_cursor = true;
    criteria->after = (Place){number, g_strdup(text), time, row};
    criteria->scanned_before = CLAMP(scanned, 0, INT64_MAX / 2);
    return true;
}
