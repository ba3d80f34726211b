/* One of the engine's plans in a user's terms, where several of its operators may count as one. */
#pragma once

#include <vector>

#include "exec/trace.h"

namespace duckdb
{
class PhysicalOperator;
}

struct Outline {
    /* What one of the engine's operators adds to it. */
    enum class Share { ROWS_AND_TIME, TIME, COMPUTE };

    struct Member {
        const duckdb::PhysicalOperator *source;
        Share share;
    };

    OperatorKind kind;
    int table;
    std::vector<Member> members;
    std::vector<Outline> inputs;
};

/* Its trees: one for each WITH query whose rows are kept, and last the statement's own. */
std::vector<Outline> outline_plan(const duckdb::PhysicalOperator &root);

/* Whether they have the same operators on the same tables. */
bool outlines_match(const std::vector<Outline> &some, const std::vector<Outline> &others);
