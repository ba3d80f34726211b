#include "store/search.h"

#include "base/amounts.h"
#include "base/pace.h"
#include "base/text.h"
#include "store/records.h"
#include "store/shown.h"

#define STEP_US 100000
#define ROWS_PER_LOOK_AT_CLOCK 64
#define MAX_HIDDEN_IN_A_ROW 10000
#define MAX_GATHERED 65536
#define MAX_NAMES_TRIED 5000
/* Of the cost of gathering, the part that is first spent on following the sort's index. */
#define TRIAL_DIVISOR 8
#define DURATION "coalesce(elapsed_ms, queue_ms + execution_ms)"
#define USER "lower(trim(user_name))"

/* Each expression must be written as its index in sysdb/ has it. */
static const struct {
    const char *expression;
    const char *indexed; /* the rows that the index has: all but those of the usual value */
    Place usual;
} facets[FACET_COUNT] = {
    [FACET_TIME] = {.expression = "0"},
    [FACET_DURATION] = {.expression = DURATION},
    [FACET_CPU] = {.expression = "cpu_ms"},
    [FACET_QUEUE] = {"queue_ms", "queue_ms <> 0", {.number = 0}},
    [FACET_USER] = {.expression = USER},
    [FACET_POOL] = {.expression = "coalesce(pool_path, '')"},
    [FACET_STATE] = {"state", "state <> 'FINISHED'", {.text = "FINISHED"}},
    [FACET_FINGERPRINT] = {.expression = "fingerprint"},
    [FACET_KIND] = {.expression = "kind"},
    [FACET_ID] = {.expression = "query_id"},
};

/* The columns of a run. Those from AT_FACETS on are NULL unless the criteria ask about them. */
enum { AT_ROW, AT_TIME, AT_KEY, AT_STATEMENT, AT_REASON, AT_FACETS };

/* The rows that have one value of a facet; with FACET_TIME, all rows. */
typedef struct {
    Facet facet;
    Place value;
} Run;

typedef struct {
    Store *store;
    Criteria criteria; /* borrows its parts */
    Run narrowest;     /* of those that hold every match */
    int64_t few;       /* its rows, or -1 if they are too many to gather */
    bool gathers;      /* it finds all the matches, out of order */
    char *sql[FACET_COUNT];
    GStringChunk *texts; /* of places */
    GArray *found;       /* of Place */
    Place reached;
    bool may_tell_reached; /* as it is no other user's row */
    int64_t scanned;       /* rows that the reader may know of */
    int64_t efforts;
    int64_t hidden; /* efforts since the last place that it may tell */
    int64_t deadline;
    bool is_spent;
    bool is_overtime; /* the step goes on only to reach a place that it may tell */
} Search;

static bool is_usual(Facet facet, const Place *value)
{
    const Place *usual = &facets[facet].usual;
    return facets[facet].indexed && (usual->text ? g_strcmp0(value->text, usual->text) == 0
                                                 : value->number == usual->number);
}

static json_t *key_value(Facet facet, const Place *place)
{
    return facet >= FACET_USER ? json_string(place->text) : json_integer(place->number);
}

/* It takes the value as ?1, and the first and last times as ?2 and ?3. */
static void append_source(GString *sql, Facet facet)
{
    g_string_append(sql, " FROM " HISTORY_TABLE " WHERE end_time BETWEEN ?2 AND ?3");
    if (facet != FACET_TIME)
        g_string_append_printf(sql, " AND %s = ?1", facets[facet].expression);
    if (facets[facet].indexed)
        g_string_append_printf(sql, " AND %s", facets[facet].indexed);
}

static int64_t count_up_to(const Search *search, const Run *run, int64_t most)
{
    g_autoptr(GString) sql = g_string_new("SELECT count(*) FROM (SELECT 1");
    append_source(sql, run->facet);
    g_string_append(sql, " LIMIT ?4)");
    g_autoptr(json_t) values =
        json_pack("{so sI sI sI}", "value", key_value(run->facet, &run->value), "first",
                  (json_int_t)search->criteria.from, "last", (json_int_t)search->criteria.to - 1,
                  "most", (json_int_t)most);
    Rows *rows = store_query_with(search->store, sql->str, values);
    return store_next(search->store, rows) ? store_integer(rows, 0) : 0;
}

/* SQLite lowers only ASCII. NULL if the index may have the name in more ways than one. */
static const char *indexed_name(const Search *search, const char *folded)
{
    if (!folded || g_str_is_ascii(folded))
        return folded;
    const char *found = NULL;
    const char *name = "";
    for (int i = 0; i < MAX_NAMES_TRIED; i++) {
        Rows *rows = store_query(search->store,
                                 "SELECT " USER " FROM " HISTORY_TABLE " WHERE " USER
                                 " > ? ORDER BY 1 LIMIT 1",
                                 "t", name);
        if (!store_next(search->store, rows))
            return found ? found : folded;
        name = g_string_chunk_insert(search->texts, store_text(rows, 0));
        g_autofree char *its_fold = text_fold(name);
        if (!g_str_equal(its_fold, folded))
            continue;
        if (found)
            break;
        found = name;
    }
    return NULL;
}

/*
 * Of runs that are all long, a fingerprint's is likely the shortest, and then a state's. A private
 * search weighs no run that users share, as its choice would tell how long that is.
 */
static void choose_narrowest(Search *search)
{
    static const Facet likeliest_last[] = {FACET_POOL, FACET_USER, FACET_STATE, FACET_FINGERPRINT,
                                           FACET_ID};
    const Criteria *criteria = &search->criteria;
    int64_t many = MAX(criteria->most_scanned / 2, 1);
    int64_t fewest = many;
    for (size_t i = 0; i < G_N_ELEMENTS(likeliest_last); i++) {
        Run run = {likeliest_last[i], {.text = criteria->equals[likeliest_last[i]]}};
        if (run.facet == FACET_USER)
            run.value.text = indexed_name(search, run.value.text);
        else if (criteria->is_private && run.facet != FACET_ID)
            continue;
        if (!run.value.text || is_usual(run.facet, &run.value))
            continue;
        int64_t count = count_up_to(search, &run, MIN(fewest + 1, many));
        if (count <= fewest) {
            fewest = count;
            search->narrowest = run;
        }
    }
    if (criteria->sort != FACET_TIME && search->narrowest.facet == FACET_TIME)
        fewest = count_up_to(search, &search->narrowest, many);
    search->few = fewest < many ? fewest : -1;
}

static bool goes_forward(const Search *search)
{
    return search->criteria.sort == FACET_TIME && search->criteria.is_ascending;
}

/* Its text does not depend on the filters, as a connection keeps each statement that it has had. */
static char *run_sql(const Search *search, Facet facet)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql,
                    "SELECT rowid, end_time, %s, CASE WHEN ?5 THEN statement END, "
                    "CASE WHEN ?5 THEN reason END",
                    facets[search->criteria.sort].expression);
    for (Facet asked = FACET_USER; asked < FACET_COUNT; asked++)
        g_string_append_printf(sql, ", CASE WHEN ?%d THEN %s END", 6 + (int)asked - FACET_USER,
                               facets[asked].expression);
    append_source(sql, facet);
    g_string_append(sql, goes_forward(search)
                             ? " AND (end_time <> ?2 OR rowid > ?4) ORDER BY end_time, rowid"
                             : " AND (end_time <> ?3 OR rowid < ?4) "
                               "ORDER BY end_time DESC, rowid DESC");
    return g_string_free(sql, FALSE);
}

/* The rows of a run that lie past search->reached. */
static Rows *open_run(Search *search, const Run *run)
{
    const Criteria *criteria = &search->criteria;
    bool forward = goes_forward(search);
    int64_t first = criteria->from;
    int64_t last = criteria->to - 1;
    int64_t row = forward ? INT64_MIN : INT64_MAX;
    if (forward ? search->reached.time >= first : search->reached.time <= last) {
        *(forward ? &first : &last) = search->reached.time;
        row = search->reached.row;
    }
    g_autoptr(json_t) values = json_pack(
        "{so sI sI sI si}", "value", key_value(run->facet, &run->value), "first", (json_int_t)first,
        "last", (json_int_t)last, "row", (json_int_t)row, "text", criteria->text != NULL);
    for (Facet facet = FACET_USER; facet < FACET_COUNT; facet++)
        json_object_set_new(values, facet_names[facet], json_integer(!!criteria->equals[facet]));
    if (!search->sql[run->facet])
        search->sql[run->facet] = run_sql(search, run->facet);
    return store_query_with(search->store, search->sql[run->facet], values);
}

static bool row_matches(const Criteria *criteria, Rows *rows)
{
    Candidate candidate = {0};
    for (Facet facet = FACET_USER; facet < FACET_COUNT; facet++)
        if (criteria->equals[facet])
            candidate.facets[facet] = store_text(rows, AT_FACETS + (int)facet - FACET_USER);
    if (criteria->text) {
        candidate.texts[0] = store_text(rows, AT_STATEMENT);
        candidate.texts[1] = store_text(rows, AT_REASON);
    }
    return criteria_match(criteria, &candidate);
}

static Place read_key(const Search *search, Rows *rows, int column)
{
    if (criteria_sort_by_text(&search->criteria))
        return (Place){.text =
                           g_string_chunk_insert_const(search->texts, store_text(rows, column))};
    return (Place){.number = store_integer(rows, column)};
}

static void consider(Search *search, Rows *rows)
{
    const Criteria *criteria = &search->criteria;
    if (!row_matches(criteria, rows))
        return;
    Place place = read_key(search, rows, AT_KEY);
    place.time = search->reached.time;
    place.row = search->reached.row;
    /* The rows of a usual value are sought among those of others. */
    if (search->gathers ? !criteria_have_passed(criteria, &place)
                        : criteria_compare_keys(criteria, &place, &search->reached) == 0)
        g_array_append_val(search->found, place);
}

/* One row more than a page tells that there is a next. */
static bool is_full(const Search *search)
{
    return !search->gathers && search->found->len > search->criteria.limit;
}

/* `user` is that of the row reached, or NULL between two runs. */
static void count_effort(Search *search, const char *user)
{
    search->may_tell_reached = criteria_disclose(&search->criteria, user);
    search->scanned += search->may_tell_reached;
    search->efforts++;
    search->hidden = search->may_tell_reached ? 0 : search->hidden + 1;
    search->is_spent = search->scanned >= search->criteria.most_scanned ||
                       search->hidden == MAX_HIDDEN_IN_A_ROW ||
                       (search->is_overtime && search->may_tell_reached) ||
                       (search->efforts % ROWS_PER_LOOK_AT_CLOCK == 0 &&
                        g_get_monotonic_time() > search->deadline);
}

/* False if the step is over before the run is. */
static bool scan_run(Search *search, const Run *run)
{
    Rows *rows = open_run(search, run);
    while (store_next(search->store, rows)) {
        search->reached.time = store_integer(rows, AT_TIME);
        search->reached.row = store_integer(rows, AT_ROW);
        consider(search, rows);
        count_effort(search, store_text(rows, AT_FACETS));
        if (is_full(search) || search->is_spent)
            return false;
    }
    return true;
}

static void start_run(Search *search, Place key)
{
    search->reached = key;
    search->may_tell_reached = !search->criteria.is_private;
    search->reached.time = search->reached.row = goes_forward(search) ? INT64_MIN : INT64_MAX;
}

/* Starts the run that follows `after`, or the first for NULL. False if there is none. */
static bool start_next_run(Search *search, const Place *after)
{
    const Criteria *criteria = &search->criteria;
    const char *key = facets[criteria->sort].expression;
    const char *indexed = facets[criteria->sort].indexed;
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(json_t) values = json_object();
    g_string_printf(sql, "SELECT %s FROM " HISTORY_TABLE " WHERE %s", key,
                    indexed ? indexed : "TRUE");
    if (after) {
        g_string_append_printf(sql, " AND %s %c ?", key, criteria->is_ascending ? '>' : '<');
        json_object_set_new(values, "after", key_value(criteria->sort, after));
    }
    g_string_append_printf(sql, " ORDER BY 1 %s LIMIT 1", criteria->is_ascending ? "ASC" : "DESC");
    Rows *rows = store_query_with(search->store, sql->str, values);
    bool has_next = store_next(search->store, rows);
    const Place *usual = &facets[criteria->sort].usual;
    Place next = has_next ? read_key(search, rows, 0) : *usual;
    if (indexed && (!after || criteria_compare_keys(criteria, after, usual) < 0) &&
        criteria_compare_keys(criteria, usual, &next) <= 0) {
        next = *usual;
        has_next = true;
    }
    if (has_next)
        start_run(search, next);
    return has_next;
}

static bool has_begun(const Search *search)
{
    return search->criteria.has_cursor || search->is_overtime;
}

/* Each of those below is false if the step is over before the search is. */

static bool scan_by_time(Search *search)
{
    if (!has_begun(search))
        start_run(search, (Place){0});
    return scan_run(search, &search->narrowest);
}

static bool scan_by_key(Search *search)
{
    const Criteria *criteria = &search->criteria;
    if (!has_begun(search) && !start_next_run(search, NULL))
        return true;
    for (;;) {
        Run run = {criteria->sort, search->reached};
        int64_t efforts = search->efforts;
        if (!scan_run(search, is_usual(run.facet, &run.value) ? &search->narrowest : &run))
            return false;
        if (!start_next_run(search, &run.value))
            return true;
        if (search->efforts == efforts)
            count_effort(search, NULL);
        if (search->is_spent)
            return false;
    }
}

static int in_order(const void *a, const void *b, void *criteria)
{
    pace_point();
    return criteria_compare(criteria, a, b);
}

static bool gather(Search *search)
{
    search->gathers = true;
    search->is_overtime = false;
    g_array_set_size(search->found, 0);
    start_run(search, (Place){0});
    bool is_complete = false;
    do {
        search->deadline = g_get_monotonic_time() + STEP_US;
        search->criteria.most_scanned = search->scanned + MAX_GATHERED;
        is_complete = scan_run(search, &search->narrowest);
        g_array_sort_with_data(search->found, in_order, &search->criteria);
        g_array_set_size(search->found, MIN(search->found->len, search->criteria.limit + 1));
    } while (!is_complete && store_renew(search->store));
    return true;
}

/* Where matches are dense, the sort's index fills a page sooner than gathering them all would. */
static bool scan_or_gather(Search *search)
{
    search->criteria.most_scanned = search->few / TRIAL_DIVISOR;
    if (search->criteria.most_scanned > search->criteria.limit) {
        bool is_complete = scan_by_key(search);
        if (is_complete || is_full(search))
            return is_complete;
    }
    search->scanned = 0;
    return gather(search);
}

static bool scan(Search *search)
{
    search->deadline = g_get_monotonic_time() + STEP_US;
    if (search->criteria.sort == FACET_TIME)
        return scan_by_time(search);
    return search->few < 0 ? scan_by_key(search) : scan_or_gather(search);
}

/*
 * The place where a step ends goes into its answer and its cursor, so it goes on past other users'
 * rows. If those are many, it is quicker to gather its reader's.
 */
static bool take_step(Search *search)
{
    int64_t own_rows = -1;
    while (!scan(search)) {
        if (search->may_tell_reached)
            return false;
        if (!store_renew(search->store))
            break;
        if (search->criteria.sort != FACET_TIME && search->hidden >= MAX_HIDDEN_IN_A_ROW) {
            if (own_rows < 0)
                own_rows = count_up_to(search, &search->narrowest, INT64_MAX);
            if (own_rows / TRIAL_DIVISOR < search->hidden)
                return gather(search);
        }
        search->is_overtime = true;
        search->is_spent = false;
    }
    return true;
}

static json_t *read_page(const Search *search)
{
    json_t *page = json_array();
    for (guint i = 0; i < MIN(search->found->len, search->criteria.limit); i++) {
        Rows *rows = store_query(search->store,
                                 "SELECT *, " DURATION " AS duration_ms FROM " HISTORY_TABLE
                                 " WHERE rowid = ?",
                                 "i", g_array_index(search->found, Place, i).row);
        if (store_next(search->store, rows))
            json_array_append_new(
                page, amounts_screen(shown_shorten(store_row(rows)), !search->criteria.is_private));
    }
    return page;
}

static int64_t count_all(Store *store)
{
    Rows *rows = store_query(store,
                             "SELECT (SELECT max(rowid) FROM " HISTORY_TABLE ") - "
                             "(SELECT min(rowid) FROM " HISTORY_TABLE ") + 1",
                             "");
    return store_next(store, rows) ? MAX(store_integer(rows, 0), 0) : 0;
}

static json_t *describe_place(const Criteria *criteria, const Place *place)
{
    bool has_time = place->time != INT64_MAX && place->time != INT64_MIN;
    return json_pack("{so? so?}", "time", has_time ? json_integer(place->time) : NULL, "value",
                     criteria->sort == FACET_TIME ? NULL : key_value(criteria->sort, place));
}

static json_t *answer(const Search *search, bool is_complete)
{
    const Criteria *criteria = &search->criteria;
    const Place *next = is_complete ? NULL : &search->reached;
    if (search->found->len > criteria->limit)
        next = &g_array_index(search->found, Place, criteria->limit - 1);
    int64_t total = criteria->is_private ? INT64_MAX : count_all(search->store);
    int64_t scanned = MIN(criteria->scanned_before + search->scanned, total);
    return json_pack("{so so? sb sI so? so?}", "rows", read_page(search), "next",
                     next ? criteria_cursor(criteria, next, scanned) : NULL, "is_partial",
                     next && search->found->len < criteria->limit, "scanned", (json_int_t)scanned,
                     "total", criteria->is_private ? NULL : json_integer(total), "reached",
                     next ? describe_place(criteria, next) : NULL);
}

/* A text that is the id of a query stands for that query. */
static void heed_id(Search *search)
{
    Criteria *criteria = &search->criteria;
    if (criteria->text && count_up_to(search, &(Run){FACET_ID, {.text = criteria->text}}, 1) > 0)
        criteria->equals[FACET_ID] = g_steal_pointer(&criteria->text);
}

json_t *search_history(Store *store, const Criteria *criteria)
{
    Search search = {
        .store = store,
        .criteria = *criteria,
        .texts = g_string_chunk_new(1024),
        .found = g_array_new(false, false, sizeof(Place)),
        .reached = criteria->after,
    };
    heed_id(&search);
    choose_narrowest(&search);
    json_t *document = answer(&search, criteria->excludes_all || take_step(&search));
    for (Facet facet = 0; facet < FACET_COUNT; facet++)
        g_free(search.sql[facet]);
    g_string_chunk_free(search.texts);
    g_array_unref(search.found);
    return document;
}
