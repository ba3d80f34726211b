/* The parameters in a request's URL. After one is found bad, parameters_end refuses the request. */
#pragma once

#include <event2/keyvalq_struct.h>

#include "server/web/request.h"
#include "store/criteria.h"

typedef struct {
    Request *request;
    struct evkeyvalq unread;
    GError *error;
} Parameters;

void parameters_begin(Parameters *parameters, Request *request);

/* False if it has replied with a refusal, which a parameter that nobody read also earns. */
bool parameters_end(Parameters *parameters);

/* A new string. NULL if it is absent or empty. */
char *parameters_text(Parameters *parameters, const char *name);

int64_t parameters_number(Parameters *parameters, const char *name, int64_t least, int64_t most,
                          int64_t fallback);

/* The index of its value among `count` choices, in any case, or -1 if it is absent. */
int parameters_choice(Parameters *parameters, const char *name, const char *const *choices,
                      int count);

/* Those of a search, kept to the queries that the request's viewer may see. */
Criteria *parameters_criteria(Parameters *parameters);
