// The part of HiveServer2's TCLIService that Penstock speaks. Field numbers and types are fixed by
// the clients; the names are ours. Fields that are left out are skipped on reading.
//
// Text that may hold NUL is `binary`, which is the same as `string` on the wire. Enumerations are
// i32 here, with their values in wire.h.

namespace c_glib Hs

struct Status {
  1: required i32 code
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string error_message
}

struct HandleId {
  1: required binary guid
  2: required binary secret
}

struct SessionHandle {
  1: required HandleId id
}

struct OperationHandle {
  1: required HandleId id
  2: required i32 operation_type
  3: required bool has_result_set
}

// Result schemas

struct Qualifier {
  1: optional i32 number
}

struct Qualifiers {
  1: required map<string, Qualifier> by_name
}

struct PrimitiveType {
  1: required i32 type_id
  2: optional Qualifiers qualifiers
}

struct TypeEntry {
  1: optional PrimitiveType primitive
}

struct TypeDesc {
  1: required list<TypeEntry> entries
}

struct ColumnDesc {
  1: required string name
  2: required TypeDesc type_desc
  3: required i32 position
}

struct Schema {
  1: required list<ColumnDesc> columns
}

// Requests and replies

struct StatusReply {
  1: required Status status
}

struct SessionRequest {
  1: required SessionHandle session
}

struct OperationRequest {
  1: required OperationHandle operation
  2: optional bool with_progress
}

struct OpenSessionRequest {
  1: required i32 protocol
  2: optional string username
  3: optional string password
  4: optional map<string, string> configuration
}

struct OpenSessionReply {
  1: required Status status
  2: required i32 protocol
  3: optional SessionHandle session
  4: optional map<string, string> configuration
}

struct InfoRequest {
  1: required SessionHandle session
  2: required i32 info_type
}

struct InfoValue {
  1: optional string text
  6: optional i64 length
}

struct InfoReply {
  1: required Status status
  2: required InfoValue info
}

struct ClientInfoRequest {
  1: required SessionHandle session
  2: optional map<string, string> configuration
}

struct ExecuteRequest {
  1: required SessionHandle session
  2: required binary statement
  3: optional map<string, string> overlay
  4: optional bool run_async
  5: optional i64 timeout_seconds
}

// For GetSchemas, GetFunctions and GetColumns, which each have one more of these patterns.
struct NamesRequest {
  1: required SessionHandle session
  3: optional string schema
  4: optional string name
  5: optional string column
}

struct CrossReferenceRequest {
  1: required SessionHandle session
  3: optional string parent_schema
  4: optional string parent_name
  6: optional string schema
  7: optional string name
}

struct TablesRequest {
  1: required SessionHandle session
  3: optional string schema
  4: optional string name
  5: optional list<string> table_types
}

// Also the reply to each metadata call.
struct ExecuteReply {
  1: required Status status
  2: optional OperationHandle operation
}

struct Progress {
  1: required list<string> headers
  2: required list<list<string>> rows
  3: required double fraction_done
  4: required i32 state
  5: required string footer
  6: required i64 start_time
}

struct PollReply {
  1: required Status status
  2: optional i32 state
  3: optional string sql_state
  4: optional i32 error_code
  5: optional string error_message
  9: optional bool has_result_set
  10: optional Progress progress
  11: optional i64 modified_rows
}

struct SchemaReply {
  1: required Status status
  2: optional Schema schema
}

struct QueryIdReply {
  1: required string query_id
}

// Its reply carries the rows, so rowset.c reads and writes that without an object for each cell.
struct FetchRequest {
  1: required OperationHandle operation
  2: required i32 orientation
  3: required i64 max_rows
  4: optional i16 fetch_type
}

// What Impala adds

// For PingImpalaHS2Service, GetLog and GetRuntimeProfile.
struct TextReply {
  1: required Status status
  2: required string text
}

struct Changes {
  1: required map<string, i64> rows_by_partition
}

struct ClosingReply {
  1: required Status status
  2: optional Changes changes
}

struct ProfileRequest {
  1: optional OperationHandle operation
  2: optional SessionHandle session
  3: optional i32 format
}

struct SummaryRequest {
  1: optional OperationHandle operation
  2: optional SessionHandle session
}

struct NodeFigures {
  1: optional i64 latency_ns
  2: optional i64 cpu_ns
  3: optional i64 rows
  4: optional i64 memory
}

struct PlanNode {
  1: required i32 id
  2: required i32 fragment
  3: required string label
  4: optional string detail
  5: required i32 children
  6: optional NodeFigures estimated
  7: optional list<NodeFigures> measured
  9: optional i32 hosts
}

struct Summary {
  1: required i32 state
  3: optional list<PlanNode> nodes
  7: optional bool is_queued
  8: optional string queued_reason
}

struct SummaryReply {
  1: required Status status
  2: optional Summary summary
}
