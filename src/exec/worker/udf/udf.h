/* The kit for scalar functions that the engine lacks: how one is declared, reads and answers. */
#pragma once

#include <duckdb.h>
#include <glib.h>
#include <stdbool.h>

typedef struct {
    duckdb_vector vector;
    void *values;
    uint64_t *validity; /* NULL if no row is NULL */
} UdfColumn;

/* One chunk of rows. Calls run on several threads at once, and share nothing. */
typedef struct {
    duckdb_function_info info;
    idx_t rows;
    idx_t row;
    idx_t count; /* of arguments */
    UdfColumn *arguments;
    UdfColumn result;
    GString *out; /* empty before each row; a string or binary result is what it holds after */
    void *state;  /* kept from row to row, as for a compiled pattern; NULL at first */
    GDestroyNotify free_state;
    bool failed;
} UdfCall;

/*
 * A signature has a letter for each argument, then '>' and one for the result:
 *
 *   b BOOLEAN   y TINYINT   h SMALLINT   i INTEGER   l BIGINT      H HUGEINT
 *   f FLOAT     d DOUBLE    s VARCHAR    x BLOB      D DATE        T TIMESTAMP
 *   V INTERVAL  S VARCHAR[] ? any type, as it is (arguments only)
 *
 * '*' after the last argument lets it come any number of times. Names are not overloaded.
 */
typedef struct {
    const char *name; /* NULL ends a list */
    const char *signature;
    bool (*row)(UdfCall *call);   /* answers for call->row; false gives NULL */
    void (*chunk)(UdfCall *call); /* instead of `row`, answers for all rows */
    bool sees_nulls;              /* else a NULL argument gives NULL, and `row` is not called */
    bool is_volatile;
    duckdb_scalar_function_bind_t bind; /* makes what one call keeps for a statement; may be NULL */
} Udf;

bool udf_register(duckdb_connection connection, const Udf *list);

/* For a result that no letter names. The signature then ends before '>'. `udf` is borrowed. */
bool udf_register_as(duckdb_connection connection, const Udf *udf, const char *name,
                     duckdb_logical_type result);

/* A DATE is an int32_t of days since 1970, and a TIMESTAMP an int64_t of microseconds. */
#define UDF_ARGUMENT(call, type, index) (((type *)(call)->arguments[index].values)[(call)->row])
#define UDF_RESULT(call, type) (((type *)(call)->result.values)[(call)->row])

/* Not ended by a NUL, and may hold some. */
typedef struct {
    const char *at;
    size_t length;
} UdfText;

static inline bool udf_row_is_null(const uint64_t *validity, idx_t row)
{
    return validity && !(validity[row / 64] >> (row % 64) & 1);
}

static inline bool udf_is_null(const UdfCall *call, idx_t index)
{
    return udf_row_is_null(call->arguments[index].validity, call->row);
}

static inline UdfText udf_text_of(const duckdb_string_t *string)
{
    size_t length = string->value.inlined.length;
    bool inlined = length <= sizeof string->value.inlined.inlined;
    return (UdfText){inlined ? string->value.inlined.inlined : string->value.pointer.ptr, length};
}

static inline UdfText udf_text(const UdfCall *call, idx_t index)
{
    return udf_text_of(&UDF_ARGUMENT(call, duckdb_string_t, index));
}

/* Adds an element to this row's VARCHAR[] result. A NULL `text` adds a NULL. */
void udf_add_element(UdfCall *call, const char *text, size_t length);

/* For a `chunk` function: makes a row's result NULL. */
void udf_set_null(UdfCall *call, idx_t row);

/* Fails the query. Returns false. */
bool udf_fail(UdfCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether any function has failed since this was last asked. */
bool udf_take_failure(void);
