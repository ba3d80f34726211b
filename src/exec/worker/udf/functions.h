/* The functions that the table in sql/query/function/ calls. */
#pragma once

#include <string.h>

#include "base/reader.h"
#include "exec/worker/udf/udf.h"

extern const Udf udf_math[], udf_strings[], udf_encodings[], udf_times[], udf_patterns[],
    udf_documents[], udf_ciphers[], udf_hashes[], udf_masks[], udf_prose[], udf_randoms[],
    udf_time_casts[], udf_xpaths[];

/* Whether a statement gives the same again only if its rows come in one order. */
bool udf_needs_one_thread(const char *sql);

bool udf_register_histogram(duckdb_connection connection);

static inline void udf_append(UdfCall *call, UdfText text)
{
    g_string_append_len(call->out, text.at, (gssize)text.length);
}

static inline Reader udf_reader(const UdfCall *call, idx_t index)
{
    UdfText text = udf_text(call, index);
    return (Reader){text.at, text.at + text.length};
}

static inline bool udf_text_is(UdfText text, const char *word, size_t length)
{
    return text.length == length && memcmp(text.at, word, length) == 0;
}
