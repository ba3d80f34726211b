// The view of all pools, or of one, over hours and days.

import { addressOf, go, hereWith, timeFromText, timeToText } from "./address.js";
import { Chart } from "./chart.js";
import { colourOf, dealColours, inTreeOrder, poolLabel } from "./colours.js";
import { byId, html, show } from "./dom.js";
import { clock, cores, duration, DURATION_STEPS, queries, sum } from "./format.js";
import { poolTable } from "./pool-table.js";
import { ask } from "./server.js";
import { choices, empty, isolated, link, plainTable } from "./widgets.js";

export const title = "Pools";
export const dealsColours = true;

const HOUR_US = 3600e6;
const SPANS = new Map([["1h", 1], ["6h", 6], ["24h", 24], ["7d", 7 * 24], ["30d", 30 * 24]]);
const DEFAULT_SPAN = "6h";
const PERIOD_MS = 3000;
const SERIES_PERIOD_MS = 30000;

const known = (values) => values.filter((value) => value != null);
const SUMMARIES = {
  mean: (values) => sum(known(values)) / (known(values).length || 1),
  total: (values) => sum(known(values)),
  highest: (values) => Math.max(...known(values)),
};

const onZoom = (from, to) => go(hereWith({ span: null, from: timeToText(from), to: timeToText(to) }));

const COUNTS = { format: queries, least: 1, steps: [1, 2, 5].flatMap((n) =>
  [1, 10, 100, 1e3, 1e4, 1e5, 1e6].map((power) => n * power)).sort((a, b) => a - b) };
const TIMES = { format: duration, least: 10, steps: DURATION_STEPS, summary: "highest" };
const CHARTS = [
  { field: "cores", label: "CPU in use", format: cores, least: 1, summary: "mean" },
  { field: "p95_ms", label: "Time of finished queries, 95th percentile", ...TIMES },
  { field: "queued", label: "Waiting queries", ...COUNTS, summary: "mean" },
  { field: "wait_ms", label: "Mean wait for a slot", ...TIMES },
  { field: "running", label: "Running queries", ...COUNTS, summary: "mean" },
  { field: "ended", label: "Ended queries in each step", ...COUNTS, summary: "total" },
].map((measure) => {
  const box = html("section", { id: `chart-${measure.field}`, class: "chart" },
    html("div", { class: "head" }, html("h2", {}, measure.label)));
  byId("charts").append(box);
  return { ...measure, chart: new Chart(box, { ...measure, onZoom }) };
});

let seriesDueAt = 0;

// One pool is drawn against what the plan gave it at the time.
function bounds(past, pool) {
  return [["Its share", "share", "--ink"], ["Its cap", "cap", "--bad"]].map(([name, field, colour]) => {
    const values = pool[field].map((share, i) => (share == null ? null : share * past.cores[i]));
    return { name, colour, values, summary: known(values).at(-1), isDashed: true };
  }).filter(({ summary }) => summary != null);
}

function showCharts(past, isOfOne) {
  const pools = [...past.pools].sort(inTreeOrder);
  const times = [...past.times, past.times.at(-1) + past.step_ms * 1000];
  const marks = past.switches.map(({ time, plan }) => ({ time, text: plan ?? "no plan" }));
  for (const { chart, field, summary } of CHARTS) {
    const series = pools.filter((pool) => pool[field].some(Boolean)).map(({ path, [field]: values }) => ({
      name: path,
      colour: colourOf(path),
      values,
      summary: SUMMARIES[summary](values),
      isArea: summary !== "highest",
    }));
    if (isOfOne && field === "cores") series.push(...pools.flatMap((pool) => bounds(past, pool)));
    chart.draw({ times, series, marks, caption: summary, note: "None in this time" });
  }
}

const EVENT_COLUMNS = [
  { title: "Time", kind: "when", cell: ({ time }) => clock(time) },
  { title: "Event", kind: "prose", cell: ({ what }) => what },
];

function events({ switches, gaps }) {
  const all = [
    ...switches.map(({ time, plan, schedule }) => ({
      time,
      what: [plan ? ["Plan ", html("b", {}, isolated(plan)), " took effect"] : "No plan was active",
        schedule && [", by the schedule ", isolated(schedule)]],
    })),
    ...gaps.map(({ from, to }) =>
      ({ time: from, what: `The server was down for ${duration((to - from) / 1000)}` })),
  ].sort((a, b) => b.time - a.time);
  return all.length ? plainTable(EVENT_COLUMNS, all) : empty("The plan did not change in this time.");
}

const spanOf = ({ span, from }) => (from ? null : SPANS.has(span) ? span : DEFAULT_SPAN);

async function showPast(params, status) {
  const { pool } = params;
  const from = timeFromText(params.from) ?? status.time - SPANS.get(spanOf(params)) * HOUR_US;
  const past = await ask("series", { pool, from, to: timeFromText(params.to) });
  const period = { from: timeToText(past.from), to: params.to };
  dealColours(status.pools, past.pools);
  show(byId("period"),
    `${clock(past.from)} to ${params.to ? clock(past.to) : "now"}, in steps of ${duration(past.step_ms)}. `,
    "Drag across a chart to look closer. ",
    link(addressOf("history", { pool, ...period, sort: "duration" }), "The slowest queries of this time"));
  showCharts(past, Boolean(pool));
  show(byId("plan-events"), events(past));
}

export function enter(params) {
  seriesDueAt = 0;
  show(byId("pool-spans"), choices([...SPANS.keys()].map((span) =>
    [span.replace(/\d+/, "$& "), hereWith({ span, from: null, to: null }), span === spanOf(params)])));
  if (params.pool) scrollTo(0, 0);
}

export async function refresh(params, status) {
  if (performance.now() >= seriesDueAt) {
    await showPast(params, status);
    seriesDueAt = performance.now() + SERIES_PERIOD_MS;
  }
  show(byId("pools-title"), params.pool
    ? [link(hereWith({ pool: null }), "All pools"), " / ", poolLabel(params.pool)] : "All pools");
  const { pool, span, from, to } = params;
  show(byId("pool-tree"), poolTable(status, pool, { span, from, to }));
  return PERIOD_MS;
}
