#include "exec/worker/survey.h"

#include "base/error.h"
#include "catalog/lending.h"
#include "catalog/restrictions.h"
#include "exec/worker/runtime/uplink.h"
#include "table/declaration.h"
#include "table/screen.h"

/* A repeat needs another only if it asks for other tables, as when a view has been redefined. */
#define MAX_REPEATS 8

typedef struct {
    Table *table;
    GError *refusal;
} Answer;

typedef struct {
    Table *view; /* a stand-in for the one that asks, or NULL */
    Privileges wanted;
    char *database;
    char *name;
    Table *given; /* a likeness of what the analysis got, or NULL */
    Answer fresh; /* for a repeat */
} Question;

struct Survey {
    Store *store;
    const Viewer *viewer;
    GPtrArray *questions;
    guint asked;     /* in this pass; any others are the last pass's */
    int64_t version; /* of the database, at the last answer; 0 before the first */
    bool torn;       /* this pass has answers from several versions */
    int repeats;
    GError *failure;
};

static void answer_clear(Answer *answer)
{
    g_clear_pointer(&answer->table, table_free);
    g_clear_error(&answer->refusal);
}

static void question_free(void *data)
{
    Question *question = data;
    g_clear_pointer(&question->view, table_free);
    g_clear_pointer(&question->given, table_free);
    answer_clear(&question->fresh);
    g_free(question->database);
    g_free(question->name);
    g_free(question);
}

Survey *survey_new(Store *store, const Viewer *viewer)
{
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){store, viewer, .questions = g_ptr_array_new_with_free_func(question_free)};
    return survey;
}

void survey_free(Survey *survey)
{
    g_ptr_array_unref(survey->questions);
    g_clear_error(&survey->failure);
    g_free(survey);
}

void survey_begin_reading(Survey *survey)
{
    uplink_hold();
    store_begin(survey->store);
}

void survey_end_reading(Survey *survey)
{
    store_end(survey->store, survey->failure ? NULL : &survey->failure);
    uplink_release();
}

static void note_version(Survey *survey)
{
    Rows *rows = store_query(survey->store, "PRAGMA data_version", "");
    int64_t version = store_next(survey->store, rows) ? store_integer(rows, 0) : 0;
    survey->torn |= survey->asked > 0 && version != survey->version;
    survey->version = version;
}

static Table *likeness_of(const Table *table)
{
    if (!table)
        return NULL;
    Table *likeness = table_copy(table);
    likeness->owner = g_strdup(table->owner);
    likeness->view_text = g_strdup(table->view_text);
    likeness->policies = json_incref(table->policies);
    likeness->has_restricted_source = table->has_restricted_source;
    likeness->reader = json_incref(table->reader);
    return likeness;
}

/* Whether two views, which may be NULL, lend the same rights. */
static bool lend_alike(const Table *a, const Table *b)
{
    if (!a || !b)
        return a == b;
    return a->catalog == b->catalog && a->is_passed_on == b->is_passed_on &&
           (a->reader == b->reader || json_equal(a->reader, b->reader)) &&
           g_strcmp0(a->owner, b->owner) == 0 && json_equal(a->declaration, b->declaration);
}

static bool is_same_table(const Table *a, const Table *b)
{
    if (!a || !b)
        return a == b;
    g_autoptr(json_t) a_columns = columns_to_json(a->columns);
    g_autoptr(json_t) b_columns = columns_to_json(b->columns);
    return a->id == b->id && a->is_restricted == b->is_restricted && a->format == b->format &&
           json_equal(a_columns, b_columns) && g_strcmp0(a->location, b->location) == 0 &&
           g_strcmp0(a->metadata_location, b->metadata_location) == 0 &&
           g_strcmp0(a->view_text, b->view_text) == 0 && json_equal(a->properties, b->properties) &&
           json_equal(a->serde_properties, b->serde_properties) &&
           (a->policies == b->policies || json_equal(a->policies, b->policies)) &&
           a->has_restricted_source == b->has_restricted_source &&
           json_equal(a->partitions, b->partitions) && lend_alike(a, b) &&
           (a->granted_columns == b->granted_columns ||
            json_equal(a->granted_columns, b->granted_columns));
}

static void look_up(const Survey *survey, Question *question)
{
    Answer *answer = &question->fresh;
    answer->table =
        question->view
            ? catalog_open_source(survey->store, survey->viewer, question->view, question->database,
                                  question->name, &answer->refusal)
            : catalog_open_restricted(survey->store, survey->viewer, question->wanted,
                                      question->database, question->name, &answer->refusal);
    if (answer->table && question->view &&
        !restrictions_attach_source(survey->store, survey->viewer, question->view, answer->table,
                                    &answer->refusal))
        g_clear_pointer(&answer->table, table_free);
}

/* A repeat asks the same questions in the same order, up to the first that differs. */
static Question *find_prepared(const Survey *survey, const Table *view, Privileges wanted,
                               const char *database, const char *name)
{
    if (survey->asked == survey->questions->len)
        return NULL;
    Question *question = survey->questions->pdata[survey->asked];
    bool is_same = lend_alike(view, question->view) && wanted == question->wanted &&
                   g_str_equal(database, question->database) && g_str_equal(name, question->name);
    return is_same ? question : NULL;
}

Table *survey_open(Survey *survey, const Table *view, Privileges wanted, const char *database,
                   const char *name, GError **error)
{
    Question *question = find_prepared(survey, view, wanted, database, name);
    if (!question) {
        question = g_new(Question, 1);
        *question =
            (Question){likeness_of(view), wanted, g_strdup(database), .name = g_strdup(name)};
        g_ptr_array_set_size(survey->questions, (int)survey->asked);
        g_ptr_array_add(survey->questions, question);
        survey_begin_reading(survey);
        note_version(survey);
        look_up(survey, question);
        survey_end_reading(survey);
    }
    survey->asked++;
    g_clear_pointer(&question->given, table_free);
    question->given = likeness_of(question->fresh.table);
    if (question->fresh.refusal)
        g_propagate_error(error, g_steal_pointer(&question->fresh.refusal));
    return g_steal_pointer(&question->fresh.table);
}

bool survey_must_repeat(Survey *survey)
{
    if (!survey->torn || survey->failure)
        return false;
    g_ptr_array_set_size(survey->questions, (int)survey->asked);
    survey->asked = 0;
    survey->torn = false;
    bool differs = false;
    survey_begin_reading(survey);
    note_version(survey);
    for (guint i = 0; i < survey->questions->len; i++) {
        Question *question = survey->questions->pdata[i];
        look_up(survey, question);
        differs = differs || !is_same_table(question->given, question->fresh.table);
    }
    survey_end_reading(survey);
    if (differs && !survey->failure && ++survey->repeats > MAX_REPEATS)
        error_set(&survey->failure, ERR_WRONG_STATE,
                  "The query's views kept changing while it was analysed");
    return differs && !survey->failure;
}

static void add_name(GPtrArray *names, JobReply *reply, const char *database, const char *table)
{
    FullName name = {job_reply_own(reply, g_strdup(database), g_free),
                     job_reply_own(reply, g_strdup(table), g_free)};
    g_ptr_array_add(names, g_memdup2(&name, sizeof name));
}

const GPtrArray *survey_list_names(const Survey *survey, JobReply *reply)
{
    GPtrArray *names = job_reply_own_list(reply, g_ptr_array_new_with_free_func(g_free));
    for (guint i = 0; i < survey->questions->len; i++) {
        const Question *question = survey->questions->pdata[i];
        add_name(names, reply, question->database, question->name);
        /* The right to read a materialized view rests on the grants on its sources. */
        const json_t *reads =
            question->given ? json_object_get(question->given->declaration, DECLARED_READS) : NULL;
        for (size_t j = 0; j < json_array_size(reads); j++)
            add_name(names, reply, json_text_of(json_array_get(reads, j), "database"),
                     json_text_of(json_array_get(reads, j), "name"));
    }
    return names;
}

json_t *survey_list_reads(const Survey *survey)
{
    json_t *reads = json_array();
    for (guint i = 0; i < survey->questions->len; i++) {
        const Question *question = survey->questions->pdata[i];
        if (question->given)
            lending_note_read(reads, question->view, question->given);
    }
    return json_pack("{so}", DECLARED_READS, reads);
}

bool survey_met_restriction(const Survey *survey)
{
    for (guint i = 0; i < survey->questions->len; i++) {
        const Table *table = ((const Question *)survey->questions->pdata[i])->given;
        if (table && table->is_restricted)
            return true;
    }
    return false;
}

void survey_screen_error(const Survey *survey, GError **error)
{
    for (guint i = 0; i < survey->questions->len; i++)
        screen_error(((const Question *)survey->questions->pdata[i])->given, error);
}

bool survey_check(Survey *survey, GError **error)
{
    if (!survey->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&survey->failure));
    return false;
}
