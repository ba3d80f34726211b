// What a query's row in the SYS views says of it.

import { timeToText } from "./address.js";
import { poolLink } from "./colours.js";
import { html } from "./dom.js";
import { bytes, clock, duration, rows } from "./format.js";
import { facts, isolated } from "./widgets.js";

const MARGIN_US = 30 * 60e6;

export const userOf = ({ user_name, proxy_user, application }) => [
  isolated(user_name),
  proxy_user && html("small", {}, " through ", isolated(proxy_user)),
  application && html("small", {}, " ", isolated(application)),
];

const around = ({ submit_time, end_time }) =>
  ({ from: timeToText(submit_time - MARGIN_US), to: end_time && timeToText(end_time + MARGIN_US) });

export const queryFacts = (query) => facts({
  "Query ID": html("code", {}, query.query_id),
  User: userOf(query),
  Pool: query.pool_path ? poolLink(query.pool_path, { period: around(query) }) : "none",
  Submitted: clock(query.submit_time),
  Ended: query.end_time != null && clock(query.end_time),
  Queued: duration(query.queue_ms),
  "Waited longest on": query.wait_reason,
  Ran: duration(query.execution_ms),
  CPU: duration(query.cpu_ms),
  "Peak memory": bytes(query.peak_memory_bytes),
  Read: bytes(query.bytes_read),
  Spilled: query.spilled_bytes > 0 && bytes(query.spilled_bytes),
  Returned: rows(query.rows_returned),
  Engine: query.engine === "trino" && "Trino",
});
