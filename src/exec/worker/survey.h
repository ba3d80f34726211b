/*
 * An analysis's look-ups in the catalog. Each is a short transaction of its own, so that the
 * process can be paused between them; yet the analysis rests on the catalog as it was at one
 * moment.
 */
#pragma once

#include "catalog/catalog.h"
#include "exec/protocol.h"

typedef struct Survey Survey;

Survey *survey_new(Store *store, const Viewer *viewer);
void survey_free(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_free)

/* As catalog_open_restricted, or with a `view` as catalog_open_source. */
Table *survey_open(Survey *survey, const Table *view, Privileges wanted, const char *database,
                   const char *name, GError **error);

/* Around any other use of the store. */
void survey_begin_reading(Survey *survey);
void survey_end_reading(Survey *survey);

/* Whether the answers were never all true at once. Asked again, it gives ones that were. */
bool survey_must_repeat(Survey *survey);

/* The FullName of each look-up, in a list that the reply owns. */
const GPtrArray *survey_list_names(const Survey *survey, JobReply *reply);

/* Whether the viewer is restricted on any table that it gave. */
bool survey_met_restriction(const Survey *survey);

/* A new object with DECLARED_READS, for a materialized view of the query. */
json_t *survey_list_reads(const Survey *survey);

/* Keeps the files of such tables out of an error. */
void survey_screen_error(const Survey *survey, GError **error);

/* False if the catalog could not be read. */
bool survey_check(Survey *survey, GError **error);
