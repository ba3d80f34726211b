#include "exec/worker/runtime/render.h"

#include <string.h>

#include "base/calendar.h"
#include "base/decimal.h"
#include "base/number.h"
#include "base/text.h"
#include "exec/worker/runtime/nest.h"

static bool has_text(duckdb_logical_type type)
{
    static const duckdb_type primitives[] = {
        DUCKDB_TYPE_BOOLEAN, DUCKDB_TYPE_TINYINT,   DUCKDB_TYPE_SMALLINT, DUCKDB_TYPE_INTEGER,
        DUCKDB_TYPE_BIGINT,  DUCKDB_TYPE_HUGEINT,   DUCKDB_TYPE_FLOAT,    DUCKDB_TYPE_DOUBLE,
        DUCKDB_TYPE_DECIMAL, DUCKDB_TYPE_VARCHAR,   DUCKDB_TYPE_BLOB,     DUCKDB_TYPE_DATE,
        DUCKDB_TYPE_SQLNULL, DUCKDB_TYPE_TIMESTAMP,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
        if (duckdb_get_type_id(type) == primitives[i])
            return true;
    return render_accepts_nested(type);
}

bool render_accepts_nested(duckdb_logical_type type)
{
    duckdb_type id = duckdb_get_type_id(type);
    if (id == DUCKDB_TYPE_LIST || id == DUCKDB_TYPE_MAP) {
        g_auto(duckdb_logical_type) element = duckdb_list_type_child_type(type);
        return has_text(element);
    }
    for (idx_t i = 0; id == DUCKDB_TYPE_STRUCT && i < duckdb_struct_type_child_count(type); i++) {
        g_auto(duckdb_logical_type) field = duckdb_struct_type_child_type(type, i);
        if (!has_text(field))
            return false;
    }
    return id == DUCKDB_TYPE_STRUCT;
}

void render_bytes(GString *text, duckdb_string_t *bytes)
{
    text_append_decoded(text, duckdb_string_t_data(bytes), duckdb_string_t_length(*bytes));
}

void render_quoted(GString *text, const char *at, size_t length)
{
    static const char escaped[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    g_string_append_c(text, '"');
    for (const char *end = at + length; at < end; at++) {
        if ((uint8_t)*at >= ' ' && *at != '"' && *at != '\\')
            g_string_append_c(text, *at);
        else if (*at && strchr(escaped, *at))
            g_string_append_printf(text, "\\%c", letters[strchr(escaped, *at) - escaped]);
        else
            g_string_append_printf(text, "\\u%04x", *at);
    }
    g_string_append_c(text, '"');
}

static void append_string(GString *text, duckdb_string_t *string)
{
    render_quoted(text, duckdb_string_t_data(string), duckdb_string_t_length(*string));
}

static void append_time(GString *text, const Nest *node, idx_t row)
{
    g_string_append_c(text, '"');
    if (node->type == DUCKDB_TYPE_DATE)
        calendar_append_date(text, ((int32_t *)node->values)[row]);
    else
        calendar_append_timestamp(text, ((int64_t *)node->values)[row]);
    g_string_append_c(text, '"');
}

static void append_value(GString *text, const Nest *node, idx_t row);

static void append_collection(GString *text, const Nest *node, idx_t row)
{
    duckdb_list_entry entry = ((duckdb_list_entry *)node->values)[row];
    bool is_map = node->type == DUCKDB_TYPE_MAP;
    g_string_append_c(text, is_map ? '{' : '[');
    for (idx_t i = entry.offset; i < entry.offset + entry.length; i++) {
        if (i > entry.offset)
            g_string_append_c(text, ',');
        if (is_map) {
            append_value(text, &node->children[0], i);
            g_string_append_c(text, ':');
        }
        append_value(text, &node->children[is_map ? 1 : 0], i);
    }
    g_string_append_c(text, is_map ? '}' : ']');
}

static void append_struct(GString *text, const Nest *node, idx_t row)
{
    for (idx_t i = 0; i < node->child_count; i++) {
        g_string_append(text, i ? ",\"" : "{\"");
        g_string_append(text, node->children[i].name);
        g_string_append(text, "\":");
        append_value(text, &node->children[i], row);
    }
    g_string_append_c(text, '}');
}

static void append_value(GString *text, const Nest *node, idx_t row)
{
    switch (duckdb_validity_row_is_valid(node->validity, row) ? node->type : DUCKDB_TYPE_SQLNULL) {
    case DUCKDB_TYPE_SQLNULL:
        g_string_append(text, "null");
        break;
    case DUCKDB_TYPE_BOOLEAN:
        g_string_append(text, ((bool *)node->values)[row] ? "true" : "false");
        break;
    case DUCKDB_TYPE_FLOAT:
        number_append_real(text, ((float *)node->values)[row], true);
        break;
    case DUCKDB_TYPE_DOUBLE:
        number_append_real(text, ((double *)node->values)[row], false);
        break;
    case DUCKDB_TYPE_VARCHAR:
        append_string(text, (duckdb_string_t *)node->values + row);
        break;
    case DUCKDB_TYPE_BLOB:
        render_bytes(text, (duckdb_string_t *)node->values + row);
        break;
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_TIMESTAMP:
        append_time(text, node, row);
        break;
    case DUCKDB_TYPE_LIST:
    case DUCKDB_TYPE_MAP:
        append_collection(text, node, row);
        break;
    case DUCKDB_TYPE_STRUCT:
        append_struct(text, node, row);
        break;
    default:
        /* Inside a nested value, Hive drops the zeros at the end of a fraction. */
        decimal_append(text, decimal_trim((Decimal){nest_integer(node, row), node->scale}));
    }
}

duckdb_vector render_column(duckdb_vector values, idx_t rows)
{
    g_auto(Nest) node = {0};
    nest_init(&node, values);
    g_auto(duckdb_logical_type) string = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_vector texts = duckdb_create_vector(string, rows);
    g_autoptr(GString) text = g_string_new(NULL);
    for (idx_t row = 0; row < rows; row++) {
        if (!duckdb_validity_row_is_valid(node.validity, row))
            continue;
        g_string_truncate(text, 0);
        append_value(text, &node, row);
        duckdb_vector_assign_string_element_len(texts, row, text->str, text->len);
    }
    return texts;
}
