// A list of queries, in which a row opens to say why the query took its time.

import { queryAddress } from "./address.js";
import { poolLabel } from "./colours.js";
import { html, keepInPlace, show } from "./dom.js";
import { bytes, clock, duration } from "./format.js";
import { queryFacts, userOf } from "./query-facts.js";
import { ask, isFinal } from "./server.js";
import { partsBar } from "./time-parts.js";
import { badge, cells, empty, figure, link, table } from "./widgets.js";

const LEAST_WAIT_MS = 1000;

// The one open row of the page: its list, its query's id, and the server's last answer about it.
let opened = null;

// On a busy server nearly every query waits a little, which is not worth a line.
function longWait({ wait_reason, queue_ms, throttled_ms, capped_ms, elapsed_ms }) {
  const isLong = queue_ms + throttled_ms + capped_ms > Math.max(elapsed_ms / 2, LEAST_WAIT_MS);
  return isLong && wait_reason && html("div", { class: "reason past" }, `Waited on ${wait_reason}`);
}

function statement(query) {
  const button = { type: "button", class: "sql", "aria-expanded": opened?.id === query.query_id };
  return [html("button", button, query.statement),
    query.reason ? html("div", { class: "reason" }, query.reason) : longWait(query)];
}

// `sort` is the column's name in a search.
const WHO_AND_WHAT = [
  { title: "State", kind: "state", sort: "state", cell: ({ state }) => badge(state) },
  { title: "Pool", kind: "who", sort: "pool", cell: (q) => q.pool_path && poolLabel(q.pool_path) },
  { title: "User", kind: "who user", sort: "user", cell: userOf },
  { title: "Statement", kind: "text", cell: statement },
  { ...figure("Queued", "queue_ms", duration), sort: "queue" },
  {
    title: "Took",
    kind: "number",
    sort: "duration",
    cell: (query) => duration(query.elapsed_ms ?? query.queue_ms + query.execution_ms),
  },
];
const COSTS = [{ ...figure("CPU", "cpu_ms", duration, "wide"), sort: "cpu" },
  figure("Memory", "peak_memory_bytes", bytes, "wide")];
const PROFILE = { title: "", kind: "more", cell: (q) => link(queryAddress(q.query_id), "Profile") };
const timeColumn = (title, field) =>
  ({ title, kind: "time", sort: "time", cell: (query) => clock(query[field]) });

export const LIVE = [timeColumn("Submitted", "submit_time"), ...WHO_AND_WHAT, ...COSTS, PROFILE];
export const HISTORY = [timeColumn("Ended", "end_time"), ...WHO_AND_WHAT, ...COSTS, PROFILE];
export const ENDED = HISTORY.filter((column) => !COSTS.includes(column));

function details(query, profile) {
  return [
    profile?.verdict && html("p", { class: "verdict" }, profile.verdict.text),
    profile?.parts?.length > 0 && partsBar(profile.parts),
    html("pre", {}, query.statement),
    queryFacts(query),
    html("p", { class: "faint" }, link(queryAddress(query.query_id), "The whole profile"),
      " · The list holds still until you close this row."),
  ];
}

// Makes a change to the page without moving the row that is being read.
export function steadily(change) {
  const row = document.querySelector('.view:not([hidden]) .query:has([aria-expanded="true"])');
  // Scrolling cannot make up for what shrinks near the top of the page, so nothing above may.
  for (const block of document.querySelectorAll("#overview > *")) {
    const isAbove = row && block.compareDocumentPosition(row) === Node.DOCUMENT_POSITION_FOLLOWING;
    block.style.minHeight = isAbove ? `${block.getBoundingClientRect().height}px` : "";
  }
  keepInPlace(row, change);
}

export class QueryList {
  #box;
  #columns;
  #latest = [];
  #shown = [];
  #whenNone;

  constructor(box) {
    this.#box = box;
    box.classList.add("queries");
    box.addEventListener("click", (event) => {
      const row = event.target.closest("tr.query");
      if (row && !event.target.closest("a")) this.#toggle(row);
    });
  }

  // While a row is open, no row comes or goes. Those that have left the list are dimmed.
  show(columns, queries, whenNone) {
    [this.#columns, this.#latest, this.#whenNone] = [columns, queries, whenNone];
    this.#draw();
  }

  release() {
    if (opened?.list === this) opened = null;
  }

  // Asks about the open row's query, unless it is known to have ended.
  async follow() {
    const wanted = opened;
    if (wanted?.list !== this || wanted.answer?.is_live === false) return;
    wanted.answer = await ask("query", { id: wanted.id }).catch((error) => {
      if (!isFinal(error)) throw error;
      return { is_live: false };
    });
    steadily(() => this.#draw());
  }

  #toggle(row) {
    const before = opened;
    opened = before?.id === row.dataset.key && before.list === this
      ? null : { list: this, id: row.dataset.key };
    keepInPlace(row, () => {
      before?.list.#draw();
      this.#draw();
    });
    // The row has its facts without this, and the next refresh reports a server that is gone.
    this.follow().catch(() => {});
  }

  #draw() {
    const latest = new Map(this.#latest.map((query) => [query.query_id, query]));
    const isHeld = opened?.list === this;
    this.#shown = isHeld ? this.#shown.map((query) => latest.get(query.query_id) ?? query) : this.#latest;
    const rows = this.#shown.map((query) => isHeld && query.query_id === opened.id
      ? this.#openRow(opened.answer?.query ?? query)
      : this.#row(query, latest.has(query.query_id) ? "" : "gone"));
    show(this.#box, rows.length ? table(this.#columns, rows) : empty(this.#whenNone));
  }

  #row(query, kind) {
    return html("tr", { class: `query ${kind}`, "data-key": query.query_id }, cells(this.#columns, query));
  }

  #openRow(query) {
    return [this.#row(query, ""),
      html("tr", { class: "details", "data-key": `details ${query.query_id}` },
        html("td", { colspan: this.#columns.length }, details(query, opened.answer?.profile)))];
  }
}
