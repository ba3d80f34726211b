// The lists of live queries, ended queries and trigger firings, and the filter over them.

import { byId, cells, empty, html, show, table } from "./dom.js";
import { bytes, clock, count, duration } from "./format.js";
import { poolLabel } from "./pools.js";

const TONES = {
  RUNNING: "good", WORKING: "good", QUEUED: "warn", PAUSED: "warn", WAITING: "warn",
  FAILED: "bad", KILLED: "bad", REJECTED: "bad",
  KILL: "bad", MOVE: "warn",
};
const opened = new Set();
let status = null;
let recent = null;

const badge = (word) => html("span", { class: `badge ${TONES[word] ?? ""}` }, word.toLowerCase());

const user = ({ user_name, application }) =>
  html("span", { title: [user_name, application].filter(Boolean).join(" · ") },
    html("bdi", {}, user_name), application && html("small", {}, " ", html("bdi", {}, application)));

function statement({ query_id, statement, reason }) {
  const button = { type: "button", class: "sql", "aria-expanded": opened.has(query_id) };
  return [html("button", button, statement), reason && html("div", { class: "reason" }, reason)];
}

const measure = (title, field, format, kind = "") =>
  ({ title, kind: `number ${kind}`, cell: (query) => format(query[field]) });

const STATE = { title: "State", kind: "state", cell: ({ state }) => badge(state) };
const POOL = { title: "Pool", kind: "who roomy", cell: (q) => q.pool_path && poolLabel(q.pool_path) };
const USER = { title: "User", kind: "who roomy", cell: user };
const STATEMENT = { title: "Statement", kind: "text", cell: statement };
const WAITED = measure("Waited", "queue_ms", duration, "roomy");
const RAN = measure("Ran", "execution_ms", duration);

const LIVE = [STATE, POOL, USER, STATEMENT, WAITED, RAN,
  measure("CPU", "cpu_ms", duration, "wide"), measure("Peak memory", "peak_memory_bytes", bytes, "wide")];
const ENDED = [{ title: "Ended", kind: "time wide", cell: ({ end_time }) => clock(end_time) },
  STATE, POOL, USER, STATEMENT, WAITED, RAN];

function details(query) {
  const facts = Object.entries({
    "Query ID": query.query_id,
    User: user(query),
    Pool: query.pool_path ?? "none",
    Submitted: clock(query.submit_time),
    Waited: duration(query.queue_ms),
    Ran: duration(query.execution_ms),
    CPU: duration(query.cpu_ms),
    "Peak memory": bytes(query.peak_memory_bytes),
    Read: bytes(query.bytes_read),
    Spilled: bytes(query.spilled_bytes),
    Rows: count(query.rows_returned),
  }).map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value)));
  return [html("pre", {}, query.statement), query.reason && html("p", {}, query.reason),
    html("dl", {}, facts)];
}

// A cell that spanned hidden columns would bring them back, so it counts those that show.
const visibleColumns = (box) =>
  [...box.querySelectorAll("th")].filter((title) => title.offsetParent).length || 1;

function queryTable(box, columns, queries) {
  return table(columns, queries.flatMap((query) => [
    html("tr", { class: "query", "data-key": query.query_id }, cells(columns, query)),
    opened.has(query.query_id) &&
      html("tr", { class: "details", "data-key": `details ${query.query_id}` },
        html("td", { colspan: visibleColumns(box) }, details(query))),
  ]));
}

function firing(event) {
  const route = [poolLabel(event.pool_path),
    event.destination_pool && [" → ", poolLabel(event.destination_pool)]].flat();
  const key = `${event.query_id} ${event.trigger_name} ${event.event_time}`;
  return html("li", { "data-key": key, title: `Query ${event.query_id}` },
    html("div", {}, badge(event.action), html("b", {}, event.trigger_name),
      html("time", {}, clock(event.event_time))),
    html("p", {}, user(event), " in ", route),
    html("p", { class: "faint" }, html("code", {}, event.trigger_expression),
      ` at ${count(event.counter_value)}`));
}

function matching(rows) {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  return rows.filter((row) => {
    const text = Object.values(row).filter((value) => typeof value === "string").join(" ");
    return words.every((word) => text.toLowerCase().includes(word));
  });
}

function showList(id, rows, whenNone, build, footnote) {
  const shown = matching(rows);
  const none = rows.length ? "Nothing matches the filter." : whenNone;
  show(byId(id), shown.length ? build(shown, byId(id)) : empty(none), footnote);
}

function draw() {
  const yours = status.is_admin ? "" : " of yours";
  const live = [...status.running.rows, ...status.waiting.rows];
  const unlisted = status.running.count + status.waiting.count - live.length;
  showList("live", live, `No query${yours} is running or waiting.`,
    (rows, box) => queryTable(box, LIVE, rows),
    unlisted > 0 && empty(`${count(unlisted)} more are in SYS.WM_QUERIES.`));
  if (!recent) return;
  const unkept = !status.keeps_history && "History is off: history_retention is 0.";
  showList("history", recent.queries, unkept || `No query${yours} has ended lately.`,
    (rows, box) => queryTable(box, ENDED, rows));
  showList("firings", recent.firings, unkept || `No trigger has fired on a query${yours} lately.`,
    (rows) => html("ul", {}, rows.map(firing)));
}

export function showQueries(next) {
  status = next;
  draw();
}

// On a busy server a row would be pushed out of the list while it was being read.
export function showRecent(next) {
  const isNew = (id) => !next.queries.some(({ query_id }) => query_id === id);
  const held = recent?.queries.filter(({ query_id }) => opened.has(query_id) && isNew(query_id));
  recent = { ...next, queries: [...next.queries, ...(held ?? [])] };
  draw();
}

function toggle(event) {
  const id = event.target.closest("tr.query")?.dataset.key;
  if (!id) return;
  if (!opened.delete(id)) opened.add(id);
  draw();
}

byId("live").addEventListener("click", toggle);
byId("history").addEventListener("click", toggle);
byId("filter").addEventListener("input", draw);
// An open row spans the columns that show, and a resize changes those.
addEventListener("resize", () => status && draw());
