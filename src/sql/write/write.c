#include "sql/write/write.h"

#include "sql/verb.h"
#include "sql/write/change.h"
#include "sql/write/insert.h"
#include "sql/write/load.h"
#include "sql/write/merge.h"
#include "sql/write/optimize.h"

typedef struct {
    const char *word;
    bool (*bind)(Write *write);
} Form;

static const Form forms[] = {
    {"INSERT", insert_bind},
    {"UPDATE", change_bind_update},
    {"DELETE", change_bind_delete},
    {"MERGE", merge_bind},
    {"LOAD", load_bind},
    {"OPTIMIZE", optimize_bind},
};

static const Form *find_form(const char *text)
{
    Token word = verb_of(text);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (token_is(word, forms[i].word))
            return &forms[i];
    return NULL;
}

bool write_is_statement(const char *text)
{
    return find_form(text) != NULL;
}

Translation *write_translate(const WriteTranslator *translator, const char *text, GError **error)
{
    g_autoptr(Translation) result = translation_new();
    g_auto(Binder) binder = {0};
    binder_init(&binder, translator->translator, result, error);
    const Form *form = find_form(text);
    Write write = {.binder = &binder,
                   .translator = translator,
                   .statement = form->word,
                   .obeys_settings = true};
    target_begin(&write);
    bool is_bound = reader_open(&write.reader, &binder, text) && form->bind(&write);
    reader_clear(&write.reader);
    return is_bound ? g_steal_pointer(&result) : NULL;
}

Translation *write_translate_query(const WriteTranslator *translator, const char *query,
                                   const WriteTarget *into, GError **error)
{
    g_autoptr(Translation) result = translation_new();
    g_auto(Binder) binder = {0};
    binder_init(&binder, translator->translator, result, error);
    Write write = {
        .binder = &binder, .translator = translator, .statement = "INSERT", .table = into->table};
    target_begin(&write);
    write.plan->replaces_all = into->replaces_all;
    bool is_bound = reader_open(&write.reader, &binder, query) &&
                    target_plan(&write, into->replaces_all ? WRITE_OVERWRITE : WRITE_INSERT,
                                insert_bind_query(&write, into->columns));
    reader_clear(&write.reader);
    return is_bound ? g_steal_pointer(&result) : NULL;
}
