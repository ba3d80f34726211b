#include "server/run/memo.h"

#include <string.h>

#include "base/cache.h"
#include "base/units.h"

#define MAX_BYTES (4 * MIB)

struct Memo {
    Cache *analyses; /* encoded, which is far smaller */
    guint edition;
};

Memo *memo_new(void)
{
    Memo *memo = g_new0(Memo, 1);
    memo->analyses = cache_new(MAX_BYTES);
    return memo;
}

void memo_free(Memo *memo)
{
    cache_free(memo->analyses);
    g_free(memo);
}

char *memo_key(JobRequest request)
{
    request.analyze.now = 0;
    return job_request_encode(&request);
}

JobReply *memo_find(Memo *memo, guint edition, const char *key)
{
    if (edition != memo->edition)
        cache_clear(memo->analyses);
    memo->edition = edition;
    const char *text = cache_find(memo->analyses, key);
    return text ? job_reply_decode(text, strlen(text), REPLY_ANALYSIS, NULL) : NULL;
}

/* The translator writes the time into a query that asks for it, and copies rows of SYS views. */
static bool holds_at_other_times(const Analysis *analysis)
{
    for (guint i = 0; i < analysis->scans->len; i++)
        if (((const ScanSpec *)analysis->scans->pdata[i])->source == SCAN_CARRIED)
            return false;
    return !analysis->used_now;
}

void memo_keep(Memo *memo, guint edition, const char *key, const JobReply *reply)
{
    /* A write's own commit would make it stale. */
    if (edition != memo->edition || reply->analysis.write ||
        !holds_at_other_times(&reply->analysis))
        return;
    g_autofree char *text = job_reply_encode(reply);
    cache_keep(memo->analyses, key, text);
}
