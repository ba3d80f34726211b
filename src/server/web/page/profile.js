// The sections of a profile that are lists and tables.

import { queryAddress } from "./address.js";
import { poolLink } from "./colours.js";
import { html } from "./dom.js";
import { bytes, count, duration, files, percent, plural, rows, sum } from "./format.js";
import { badge, breakable, facts, figure, isolated, link, meter, plainTable } from "./widgets.js";

const UNITS = { ms: duration, bytes, files, rows };
const BASELINE_TONES = { slower: "bad", faster: "good" };

export const ills = (list) =>
  html("ul", { class: "body" }, list.map(({ text, advice }) =>
    html("li", { class: "ill" }, html("b", {}, text), html("p", {}, `What would help: ${advice}.`))));

// Another user's name and id are there for administrators alone.
function holder({ query_id, user_name }) {
  const owner = user_name && [" of ", isolated(user_name)];
  if (query_id) return link(queryAddress(query_id), `Query ${query_id.slice(0, 8)}`, owner);
  return owner ? ["Queries", owner] : "Other queries";
}

export const holders = (list) => plainTable([
  { title: "Who", kind: "prose", cell: holder },
  { title: "Pool", kind: "prose", cell: ({ pool }) => pool && poolLink(pool) },
  { title: "Held", kind: "number", cell: ({ held }) => (held === "slot" ? "a slot" : "cores") },
  figure("For", "ms", duration),
], list);

export function operators(list) {
  const whole = sum(list, ({ time_us }) => time_us ?? 0) || 1;
  const name = ({ name: kind, table, depth }) =>
    html("div", { class: depth ? "branch" : null, "--depth": depth },
      html("span", {}, kind, table && [" of ", isolated(breakable(table))]));
  return plainTable([
    { title: "Operator", kind: "name", cell: name },
    figure("In", "rows_in", rows, "long"),
    { title: "Out", kind: "number long", cell: (o) => (o.rows_out == null ? "–" : rows(o.rows_out)) },
    { title: "Its part of all threads' time", kind: "meter", cell: (o) => meter((o.time_us ?? 0) / whole) },
    figure("Time", "time_us", (us) => duration(us / 1000)),
    figure("Share", "time_us", (us) => percent(us / whole)),
  ], list);
}

function readAndSkipped(noun, read, skipped, skippedAtLeast) {
  if (read == null) return null;
  const left = skipped != null ? count(skipped) : skippedAtLeast > 0 && `at least ${count(skippedAtLeast)}`;
  return [plural(read, noun), left && html("small", {}, `, ${left} skipped`)];
}

export const scans = (list) => plainTable([
  {
    title: "Table",
    kind: "name",
    cell: ({ table = "", times }) => [isolated(breakable(table)), times > 1 && `, ${times} times`],
  },
  {
    title: "Files read",
    kind: "prose",
    cell: (scan) => readAndSkipped("file", scan.files_read, scan.files_skipped) ??
      readAndSkipped("split", scan.splits),
  },
  {
    title: "Partitions read",
    kind: "prose",
    cell: (scan) => readAndSkipped("partition", scan.partitions_read, scan.partitions_skipped,
      scan.partitions_skipped_at_least),
  },
  { title: "Size", kind: "number", cell: (scan) => bytes(scan.file_bytes ?? scan.bytes_read ?? 0) },
], list);

export const spills = ({ bytes: size, memory_limit }) =>
  html("div", { class: "body" },
    facts({ "Written to disk": bytes(size), "Its memory limit": memory_limit > 0 && bytes(memory_limit) }));

export function baseline({ verdict, summary, fingerprint, runs, p50_ms, p95_ms, grew = [] }, allRuns) {
  const amount = (title, field) => ({ title, kind: "number long", cell: (g) => UNITS[g.unit](g[field]) });
  return [
    html("div", { class: "body" },
      html("p", {}, verdict !== "unknown" && [badge(verdict, BASELINE_TONES[verdict]), " "], summary),
      facts({
        Fingerprint: html("code", {}, fingerprint),
        "Compared with": plural(runs, "run"),
        Median: p50_ms != null && duration(p50_ms),
        "95th percentile": p95_ms != null && duration(p95_ms),
      }),
      html("p", {}, allRuns)),
    grew.length > 0 && plainTable([{ title: "What grew", kind: "name", cell: ({ label }) => label },
      amount("Usual", "usual"), amount("This run", "value")], grew),
  ];
}
