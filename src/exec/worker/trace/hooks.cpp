/*
 * Takes the place of three functions of the engine's profiler, as a program's own come before a
 * library's. That profiler tells nothing of a thread's work until its task ends, and nothing at all
 * of a query that is killed.
 */
#include "exec/worker/trace/hooks.h"

#include <duckdb/main/query_profiler.hpp>
#include <unordered_map>
#include <utility>

#include "exec/worker/trace/outline.h"

namespace
{

using namespace duckdb;
using Share = Outline::Share;

/* It changes only between statements, when the engine has no tasks. */
std::unordered_map<const PhysicalOperator *, Counters> counted;

/* An encoder is no operator of the engine's, so it is counted under NULL. */
bool expects_encoder;

/* A write runs the same plan for each partition, and those count as one. */
struct {
    unsigned query;
    std::vector<Outline> trees;
    std::vector<TracedOperator *> places; /* in preorder; NULL where there was no room */
} last;

bool Enter(const Outline &outline, int depth)
{
    TracedOperator *place = tally_add(outline.kind, depth, outline.table);
    last.places.push_back(place);
    for (const Outline &input : outline.inputs)
        if (!Enter(input, depth + 1) && place)
            place->lacks_inputs = true;
    return place != nullptr;
}

void Connect(const Outline &outline, size_t &next)
{
    TracedOperator *place = last.places[next++];
    for (const auto &[source, share] : outline.members) {
        if (!place)
            counted[source] = {&tally_overflow()->own_ns, nullptr};
        else
            counted[source] = {share == Share::COMPUTE ? &place->compute_ns : &place->own_ns,
                               share == Share::ROWS_AND_TIME ? &place->rows : nullptr};
    }
    for (const Outline &input : outline.inputs)
        Connect(input, next);
}

const Counters *CountersOf(const PhysicalOperator *source)
{
    const auto found = counted.find(source);
    return found == counted.end() ? nullptr : &found->second;
}

} // namespace

void hooks_expect_encoder(void)
{
    expects_encoder = true;
}

const Counters *hooks_encoder(void)
{
    return CountersOf(nullptr);
}

void QueryProfiler::Initialize(const PhysicalOperator &root_op)
{
    counted.clear();
    const bool is_encoded = std::exchange(expects_encoder, false);
    if (!tally_followed_query())
        return;
    std::vector<Outline> trees = outline_plan(root_op);
    if (is_encoded && !trees.empty())
        trees.back() = {OPERATOR_WRITE, TRACE_NONE, {{nullptr, Share::TIME}}, {trees.back()}};
    if (last.query != tally_followed_query() || !outlines_match(trees, last.trees)) {
        last.places.clear();
        for (const Outline &tree : trees)
            Enter(tree, 0);
    }
    size_t next = 0;
    for (const Outline &tree : trees)
        Connect(tree, next);
    last.query = tally_followed_query();
    last.trees = std::move(trees);
}

void OperatorProfiler::StartOperator(optional_ptr<const PhysicalOperator> phys_op)
{
    tally_begin_call(CountersOf(phys_op.get()));
}

void OperatorProfiler::EndOperator(optional_ptr<DataChunk> chunk)
{
    tally_end_call(chunk ? static_cast<int64_t>(chunk->size()) : 0);
}
