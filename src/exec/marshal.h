/* Structs to JSON and back, by a table of their members. Private to protocol.c. */
#pragma once

#include <stddef.h>

#include "base/json.h"

typedef enum {
    MEMBER_FLAG,
    MEMBER_INT,
    MEMBER_INT64,
    MEMBER_CHOICE, /* an enum */
    MEMBER_INLINE, /* a struct inside the struct */
    /* The rest are pointers. */
    MEMBER_TEXT,
    MEMBER_OBJECT, /* this and the next are a json_t, which passes as it is */
    MEMBER_ARRAY,
    MEMBER_STRUCT,
    MEMBER_STRUCTS, /* this and the rest are a GPtrArray */
    MEMBER_TEXTS,
    MEMBER_COLUMNS,
    MEMBER_FILES, /* of IcebergFile */
} MemberKind;

typedef struct Layout Layout;

typedef struct {
    const char *name;
    size_t offset;
    MemberKind kind;
    bool may_be_null;     /* it is then written as null: no member is ever left out */
    bool is_bulky;        /* an outline has it empty */
    bool is_apart;        /* it is not written here; the reader is given it all the same */
    unsigned choices;     /* how many values an enum has */
    const Layout *layout; /* of a struct, or of those in a list */
} Member;

struct Layout {
    size_t size;
    const Member *members; /* they end with one that has no name */
    /* If set, what must hold between the members of a struct that is read. */
    bool (*is_coherent)(const void *value);
};

/* What a message owns, and frees when it goes. */
typedef struct Belongings Belongings;

Belongings *belongings_new(void);
void belongings_free(Belongings *belongings);

/* Returns `part`, which may be NULL. */
void *belongings_add(Belongings *belongings, void *part, GDestroyNotify free_part);

json_t *marshal_write(const Member *members, const void *value, bool in_outline);

/* `value` borrows from `object`, and from the belongings. The error names the member at fault. */
bool marshal_read(const Member *members, const json_t *object, void *value, Belongings *belongings,
                  GError **error);
