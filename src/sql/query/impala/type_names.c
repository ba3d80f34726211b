#include "sql/query/impala/type_names.h"

#include <glib.h>
#include <string.h>

static const char *const meanings[][2] = {
    {"real", "double"}, {"varchar", "string"}, {"decimal", "decimal(9,0)"}};

char *impala_respell_type(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t length = MAX(strcspn(at, "<>,:"), 1);
        const char *meant = NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(meanings) && at[length] != ':'; i++)
            if (strlen(meanings[i][0]) == length &&
                g_ascii_strncasecmp(at, meanings[i][0], length) == 0)
                meant = meanings[i][1];
        g_string_append_len(out, meant ? meant : at, meant ? -1 : (gssize)length);
        at += length;
    }
    return g_string_free(out, FALSE);
}
