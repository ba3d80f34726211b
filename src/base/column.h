/* Hive's data types, and the named columns of tables and results. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define DECIMAL_MAX_PRECISION 38
#define TYPE_MAX_DEPTH 20
#define TYPE_MAX_BYTES 16384

typedef enum {
    TYPE_BOOLEAN,
    TYPE_TINYINT,
    TYPE_SMALLINT,
    TYPE_INT,
    TYPE_BIGINT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_VARCHAR,
    TYPE_CHAR,
    TYPE_BINARY,
    TYPE_DATE,
    TYPE_TIMESTAMP,
    TYPE_ARRAY,
    TYPE_MAP,
    TYPE_STRUCT,
    /* Only results have the rest. */
    TYPE_VOID,
    TYPE_INTERVAL_YEAR_MONTH,
    TYPE_INTERVAL_DAY_TIME,
    TYPE_COUNT
} TypeKind;

typedef struct {
    TypeKind kind;
    int precision; /* of a DECIMAL; the length of a CHAR or VARCHAR */
    int scale;
    /*
     * The whole text of a nested type, or NULL where only its kind is known, as in a result. A
     * Column owns it; any other DataType borrows it.
     */
    const char *spelling;
} DataType;

typedef struct {
    char *name;
    DataType type;
    char *comment; /* may be NULL */
} Column;

/* Reads a type as DDL spells it, such as "decimal(12,2)", in any case. It may borrow `text`. */
bool datatype_parse(const char *text, DataType *type, GError **error);

/* The same for the type of an expression, which may hold VOID and intervals. */
bool datatype_parse_result(const char *text, DataType *type, GError **error);
char *datatype_format(DataType type);

bool datatype_is_integer(DataType type);
bool datatype_is_real(DataType type); /* FLOAT or DOUBLE */
bool datatype_is_number(DataType type);
bool datatype_is_text(DataType type); /* STRING, VARCHAR or CHAR */
bool datatype_is_time(DataType type); /* DATE or TIMESTAMP */
bool datatype_is_interval(DataType type);
bool datatype_is_nested(DataType type);
bool datatype_equal(DataType a, DataType b);

/* As a list of columns: an array's element, a map's key and value, or a struct's fields. */
GPtrArray *datatype_members(DataType type);

/* Whether a struct's field may be called so. */
bool datatype_check_field_name(const char *name, GError **error);

/* A list of columns is a GPtrArray that owns its Column elements. */
GPtrArray *columns_new(void);
GPtrArray *columns_copy(const GPtrArray *columns);
void columns_add(GPtrArray *columns, const char *name, DataType type, const char *comment);

/* The form in which columns pass between processes. */
json_t *columns_to_json(const GPtrArray *columns);
GPtrArray *columns_from_json(const json_t *list);
