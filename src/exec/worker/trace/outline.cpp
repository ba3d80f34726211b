#include "exec/worker/trace/outline.h"

#include <duckdb/execution/operator/aggregate/physical_hash_aggregate.hpp>
#include <duckdb/execution/operator/join/physical_delim_join.hpp>
#include <duckdb/execution/operator/join/physical_join.hpp>
#include <duckdb/execution/operator/scan/physical_table_scan.hpp>

#include "exec/worker/trace/tables.h"

namespace
{

using namespace duckdb;
using Share = Outline::Share;
using Trees = std::vector<Outline>;
using Type = PhysicalOperatorType;

OperatorKind KindOfHashJoin(const PhysicalOperator &source)
{
    switch (static_cast<const PhysicalJoin &>(source).join_type) {
    case JoinType::LEFT:
    case JoinType::SINGLE:
        return OPERATOR_LEFT_JOIN;
    case JoinType::RIGHT:
        return OPERATOR_RIGHT_JOIN;
    case JoinType::OUTER:
        return OPERATOR_FULL_JOIN;
    case JoinType::SEMI:
    case JoinType::RIGHT_SEMI:
    case JoinType::MARK:
        return OPERATOR_SEMI_JOIN;
    case JoinType::ANTI:
    case JoinType::RIGHT_ANTI:
        return OPERATOR_ANTI_JOIN;
    default:
        return OPERATOR_JOIN;
    }
}

OperatorKind KindOf(const PhysicalOperator &source)
{
    static const std::pair<Type, OperatorKind> kinds[] = {
        {Type::FILTER, OPERATOR_FILTER},
        {Type::CROSS_PRODUCT, OPERATOR_CROSS_JOIN},
        {Type::BLOCKWISE_NL_JOIN, OPERATOR_LOOP_JOIN},
        {Type::NESTED_LOOP_JOIN, OPERATOR_LOOP_JOIN},
        {Type::PIECEWISE_MERGE_JOIN, OPERATOR_RANGE_JOIN},
        {Type::IE_JOIN, OPERATOR_RANGE_JOIN},
        {Type::UNGROUPED_AGGREGATE, OPERATOR_AGGREGATE},
        {Type::HASH_GROUP_BY, OPERATOR_AGGREGATE},
        {Type::PERFECT_HASH_GROUP_BY, OPERATOR_AGGREGATE},
        {Type::PARTITIONED_AGGREGATE, OPERATOR_AGGREGATE},
        {Type::ORDER_BY, OPERATOR_SORT},
        {Type::TOP_N, OPERATOR_TOP_N},
        {Type::LIMIT, OPERATOR_LIMIT},
        {Type::STREAMING_LIMIT, OPERATOR_LIMIT},
        {Type::LIMIT_PERCENT, OPERATOR_LIMIT},
        {Type::WINDOW, OPERATOR_WINDOW},
        {Type::STREAMING_WINDOW, OPERATOR_WINDOW},
        {Type::UNNEST, OPERATOR_EXPLODE},
        {Type::INOUT_FUNCTION, OPERATOR_EXPLODE},
        {Type::RESERVOIR_SAMPLE, OPERATOR_SAMPLE},
        {Type::STREAMING_SAMPLE, OPERATOR_SAMPLE},
        {Type::DUMMY_SCAN, OPERATOR_VALUES},
        {Type::EXPRESSION_SCAN, OPERATOR_VALUES},
        {Type::COLUMN_DATA_SCAN, OPERATOR_VALUES},
        {Type::EMPTY_RESULT, OPERATOR_VALUES},
        {Type::INSERT, OPERATOR_KEEP},
        {Type::BATCH_INSERT, OPERATOR_KEEP},
        {Type::CREATE_TABLE_AS, OPERATOR_KEEP},
        {Type::BATCH_CREATE_TABLE_AS, OPERATOR_KEEP},
        {Type::CTE_SCAN, OPERATOR_KEPT},
        {Type::DELIM_SCAN, OPERATOR_KEPT},
        {Type::COPY_TO_FILE, OPERATOR_WRITE},
        {Type::BATCH_COPY_TO_FILE, OPERATOR_WRITE},
    };
    if (source.type == Type::HASH_JOIN)
        return KindOfHashJoin(source);
    for (const auto &[type, kind] : kinds)
        if (type == source.type)
            return kind;
    return OPERATOR_OTHER;
}

Outline Alone(const PhysicalOperator &source, OperatorKind kind)
{
    return {kind, TRACE_NONE, {{&source, Share::ROWS_AND_TIME}}, {}};
}

string FirstArgument(const PhysicalTableScan &scan)
{
    const Value &first = scan.parameters[0];
    const bool is_list = first.type().id() == LogicalTypeId::LIST && !first.IsNull() &&
                         !ListValue::GetChildren(first).empty();
    return (is_list ? ListValue::GetChildren(first)[0] : first).ToString();
}

/* The engine may choose a few rows by some columns, and then read the files again for the rest. */
bool IsSecondScan(const PhysicalOperator &source)
{
    if (source.type != Type::TABLE_SCAN)
        return false;
    const auto &scan = static_cast<const PhysicalTableScan &>(source);
    return scan.parameters.empty() && scan.function.name != "seq_scan";
}

/* Only that, and the scan of a temporary table, have no argument. */
Outline OfScan(const PhysicalTableScan &scan)
{
    Outline outline = Alone(scan, IsSecondScan(scan) ? OPERATOR_SCAN : OPERATOR_KEPT);
    if (!scan.parameters.empty())
        outline.kind = tables_find_source(scan.function.name.c_str(), FirstArgument(scan).c_str(),
                                          &outline.table)
                           ? OPERATOR_SCAN
                           : OPERATOR_VALUES;
    return outline;
}

int FirstTable(const Outline &outline)
{
    return outline.inputs.empty() ? outline.table : FirstTable(outline.inputs.front());
}

bool Match(const Outline &one, const Outline &other)
{
    return one.kind == other.kind && one.table == other.table &&
           outlines_match(one.inputs, other.inputs);
}

void Merge(Outline &into, const Outline &alike)
{
    into.members.insert(into.members.end(), alike.members.begin(), alike.members.end());
    for (size_t i = 0; i < into.inputs.size(); i++)
        Merge(into.inputs[i], alike.inputs[i]);
}

Outline Of(const PhysicalOperator &source, Trees &trees);

/* A table's files may be read by many scans, which users know nothing of. */
void AddBranches(const PhysicalOperator &source, Trees &branches, Trees &trees)
{
    if (source.type == Type::UNION) {
        for (const PhysicalOperator &child : source.GetChildren())
            AddBranches(child, branches, trees);
        return;
    }
    Outline branch = Of(source, trees);
    if (!branches.empty() && Match(branches.back(), branch))
        Merge(branches.back(), branch);
    else
        branches.push_back(std::move(branch));
}

Outline OfUnion(const PhysicalOperator &source, Trees &trees)
{
    Outline outline = Alone(source, OPERATOR_UNION);
    AddBranches(source, outline.inputs, trees);
    return std::move(outline.inputs.size() == 1 ? outline.inputs[0] : outline);
}

/* The kept rows of a correlated subquery's keys, on its side of the join. */
Outline *FindKeys(Outline &outline, const PhysicalOperator &scan)
{
    for (const Outline::Member &member : outline.members)
        if (member.source == &scan)
            return &outline;
    for (Outline &input : outline.inputs)
        if (Outline *found = FindKeys(input, scan))
            return found;
    return nullptr;
}

/* It wraps a join, and feeds that one input in the place of a stand-in. */
Outline OfCorrelation(const PhysicalDelimJoin &wrapper, Trees &trees)
{
    Outline join = Of(wrapper.join, trees);
    join.members.push_back({&wrapper, Share::TIME});
    Outline &fed = wrapper.type == Type::LEFT_DELIM_JOIN ? join.inputs.front() : join.inputs.back();
    fed = Of(wrapper.children[0], trees);
    Outline *keys = wrapper.delim_scans.empty() ? nullptr : FindKeys(join, wrapper.delim_scans[0]);
    if (keys)
        keys->members.push_back({&wrapper.distinct, Share::ROWS_AND_TIME});
    return join;
}

/* An operator that is not shown gives its time to its input. */
Outline Beneath(const PhysicalOperator &source, Share share, Trees &trees)
{
    Outline outline = Of(source.GetChildren()[0], trees);
    outline.members.push_back({&source, share});
    return outline;
}

Outline OfWith(const PhysicalOperator &source, Trees &trees)
{
    Outline keep = Alone(source, OPERATOR_KEEP);
    keep.inputs.push_back(Of(source.children[0], trees));
    trees.push_back(std::move(keep));
    return Of(source.children[1], trees);
}

Outline Of(const PhysicalOperator &source, Trees &trees)
{
    switch (source.type) {
    case Type::RESULT_COLLECTOR:
        return Beneath(source, Share::TIME, trees);
    case Type::PROJECTION:
        return Beneath(source, Share::COMPUTE, trees);
    case Type::TABLE_SCAN:
        return OfScan(static_cast<const PhysicalTableScan &>(source));
    case Type::UNION:
        return OfUnion(source, trees);
    case Type::CTE:
        return OfWith(source, trees);
    case Type::LEFT_DELIM_JOIN:
    case Type::RIGHT_DELIM_JOIN:
        return OfCorrelation(static_cast<const PhysicalDelimJoin &>(source), trees);
    default:
        break;
    }
    Outline outline = Alone(source, KindOf(source));
    if (outline.kind != OPERATOR_VALUES)
        for (const PhysicalOperator &child : source.GetChildren())
            outline.inputs.push_back(Of(child, trees));
    if (outline.kind == OPERATOR_SEMI_JOIN && IsSecondScan(source.children[0]))
        outline.inputs.front().table = FirstTable(outline.inputs.back());
    return outline;
}

} // namespace

std::vector<Outline> outline_plan(const PhysicalOperator &root)
{
    Trees trees;
    Outline own = Of(root, trees);
    /* Such as the DROP of a temporary table. */
    if (own.kind != OPERATOR_OTHER || !own.inputs.empty())
        trees.push_back(std::move(own));
    return trees;
}

bool outlines_match(const std::vector<Outline> &some, const std::vector<Outline> &others)
{
    return std::equal(some.begin(), some.end(), others.begin(), others.end(), Match);
}
