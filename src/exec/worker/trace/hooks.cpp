/*
 * Takes the place of three functions of the engine's profiler, as a program's own come before a
 * library's. That profiler tells nothing of a thread's work until its task ends, and nothing at all
 * of a query that is killed.
 */
#include <duckdb/main/query_profiler.hpp>
#include <unordered_map>

#include "exec/worker/trace/outline.h"
#include "exec/worker/trace/tally.h"

namespace
{

using namespace duckdb;
using Share = Outline::Share;

/* It changes only between statements, when the engine has no tasks. */
std::unordered_map<const PhysicalOperator *, Counters> counted;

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

} // namespace

void QueryProfiler::Initialize(const PhysicalOperator &root_op)
{
    counted.clear();
    if (!tally_followed_query())
        return;
    std::vector<Outline> trees = outline_plan(root_op);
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
    const auto found = counted.find(phys_op.get());
    tally_begin_call(found == counted.end() ? nullptr : &found->second);
}

void OperatorProfiler::EndOperator(optional_ptr<DataChunk> chunk)
{
    tally_end_call(chunk ? static_cast<int64_t>(chunk->size()) : 0);
}
