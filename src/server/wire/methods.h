/* The calls that the server answers. */
#pragma once

#include "server/wire/call.h"

/* What a request's handle stands for. */
typedef enum { ABOUT_NOTHING, ABOUT_SESSION, ABOUT_OPERATION } Subject;

typedef struct {
    const char *name;
    GType (*request_type)(void);
    Subject subject;
    size_t handle_offset;
    CallHandler handler;
} Method;

/* NULL for one that it does not have. */
const Method *method_find(const char *name);

/* The session that a decoded call is for, or NULL. It also finds call->operation. */
Session *method_find_session(const Method *method, Call *call);

/* `method` may be NULL, for a call that will be refused. */
Urgency method_urgency(const Method *method, const Call *call);
