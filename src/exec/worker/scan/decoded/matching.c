#include "exec/worker/scan/decoded/matching.h"

#include <string.h>

#include "exec/worker/scan/stored/wanted.h"

#define MADE_UP_PREFIX "_col"

/* Hive wrote such names up to version 1, and does not always count them from 0. */
static bool has_made_up_names(const StoredField *root)
{
    for (guint i = 0; i < root->children->len; i++) {
        const char *name = stored_child(root, i)->name;
        if (!g_str_has_prefix(name, MADE_UP_PREFIX) ||
            !g_ascii_string_to_unsigned(name + strlen(MADE_UP_PREFIX), 10, 0, G_MAXUINT, NULL,
                                        NULL))
            return false;
    }
    return true;
}

static int place_by_name(const StoredField *root, Wanted column)
{
    const StoredField *field = wanted_find(column, root);
    guint place = 0;
    return field && g_ptr_array_find(root->children, field, &place) ? (int)place : -1;
}

static bool is_akin(const StoredField *root, const GArray *columns, guint place)
{
    DataType stored = stored_child(root, place)->type;
    DataType declared = g_array_index(columns, Wanted, place).type;
    return stored.kind == declared.kind ||
           (datatype_is_text(stored) && datatype_is_text(declared)) ||
           (datatype_is_number(stored) && datatype_is_number(declared));
}

/* ALTER TABLE in Hive and Impala renames a column in its place, and leaves the files alone. */
static bool may_be_renamed(const StoredField *root, const GArray *columns, const GArray *places)
{
    bool has_anchor = false;
    bool has_same_shape = columns->len == root->children->len;
    for (guint i = 0; i < places->len; i++) {
        int place = g_array_index(places, int, i);
        if (place >= 0 && place != (int)i)
            return false;
        has_anchor |= place >= 0;
        has_same_shape = has_same_shape && is_akin(root, columns, i);
    }
    return has_anchor || has_same_shape;
}

void matching_find(Matching matching, const StoredField *root, const GArray *columns,
                   GArray *places)
{
    bool goes_by_position =
        matching == MATCH_BY_POSITION || (matching != MATCH_BY_NAME && has_made_up_names(root));
    for (guint i = 0; i < columns->len; i++) {
        int place = !goes_by_position ? place_by_name(root, g_array_index(columns, Wanted, i))
                    : i < root->children->len ? (int)i
                                              : -1;
        g_array_append_val(places, place);
    }
    if (matching != MATCH_AS_FITS || !may_be_renamed(root, columns, places))
        return;
    for (guint i = 0; i < MIN(columns->len, root->children->len); i++)
        if (is_akin(root, columns, i))
            g_array_index(places, int, i) = (int)i;
}
