#include "wm/run/timeline.h"

/* A stretch lasts this long, or a part of the time before it if that is more. */
#define MIN_STRETCH_US 500000
#define STRETCHES_IN_A_LIFE 4

void timeline_init(Timeline *timeline)
{
    *timeline = (Timeline){.spans = g_array_sized_new(FALSE, FALSE, sizeof(Span), 8)};
}

void timeline_clear(Timeline *timeline)
{
    g_array_unref(timeline->spans);
}

void timeline_end_stretch(Timeline *timeline)
{
    timeline->stretch = timeline->spans->len;
    timeline->stretch_us = 0;
}

static Span *span_at(const Timeline *timeline, guint index)
{
    return &g_array_index(timeline->spans, Span, index);
}

static bool is_alike(const Span *a, const Span *b, bool in_one_pool)
{
    return a->cause == b->cause && (!in_one_pool || a->stay == b->stay);
}

static Span *nearest_alike(const Timeline *timeline, guint index, bool in_one_pool)
{
    const Span *span = span_at(timeline, index);
    for (guint away = 1; away < timeline->spans->len; away++) {
        if (away <= index && is_alike(span, span - away, in_one_pool))
            return span_at(timeline, index - away);
        if (index + away < timeline->spans->len && is_alike(span, span + away, in_one_pool))
            return span_at(timeline, index + away);
    }
    return NULL;
}

/* The shortest span that has one like it goes into the nearest such. False if none has. */
static bool merge_shortest(Timeline *timeline, bool in_one_pool)
{
    Span *heir = NULL;
    guint shortest = 0;
    for (guint i = 0; i < timeline->spans->len; i++) {
        if (heir && span_at(timeline, i)->us >= span_at(timeline, shortest)->us)
            continue;
        Span *alike = nearest_alike(timeline, i, in_one_pool);
        heir = alike ? alike : heir;
        shortest = alike ? i : shortest;
    }
    if (!heir)
        return false;
    heir->us += span_at(timeline, shortest)->us;
    g_array_remove_index(timeline->spans, shortest);
    timeline->stretch -= shortest < timeline->stretch;
    return true;
}

static Span *span_to_extend(const Timeline *timeline, const Span *span)
{
    guint count = timeline->spans->len;
    for (guint i = count ? MIN(timeline->stretch, count - 1) : 0; i < count; i++)
        if (is_alike(span_at(timeline, i), span, true))
            return span_at(timeline, i);
    return NULL;
}

void timeline_add(Timeline *timeline, Span span)
{
    if (timeline->stretch_us > MAX(MIN_STRETCH_US, timeline->us / STRETCHES_IN_A_LIFE))
        timeline_end_stretch(timeline);
    timeline->us += span.us;
    timeline->stretch_us += span.us;
    Span *earlier = span_to_extend(timeline, &span);
    if (earlier) {
        earlier->us += span.us;
        return;
    }
    g_array_append_val(timeline->spans, span);
    G_STATIC_ASSERT(MAX_SPANS >= CAUSE_COUNT);
    if (timeline->spans->len > MAX_SPANS && !merge_shortest(timeline, true))
        merge_shortest(timeline, false);
}
