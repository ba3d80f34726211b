// The view of the server as it is now.

import { addressOf, go, hereWith } from "./address.js";
import { Chart } from "./chart.js";
import { colourOf, inTreeOrder } from "./colours.js";
import { byId, html, show } from "./dom.js";
import { firingList } from "./firings.js";
import { bytes, cores, count, duration, percent, plural, queries, sum } from "./format.js";
import { poolTable } from "./pool-table.js";
import { ENDED, LIVE, QueryList, steadily } from "./query-list.js";
import { ask } from "./server.js";
import { choices, empty } from "./widgets.js";

export const title = "Overview";
export const listed = 6;

const PERIOD_MS = 1000;
const ROUNDS_PER_HISTORY = 2;
// Serving this page is work of a pool too, and stays below this in a second.
const LEAST_SHOWN_MS = 20;

const chart = new Chart(byId("cpu"),
  { label: "Each pool's share of the CPU", format: percent, least: 1, steps: [0.25, 0.5] });
const present = new QueryList(byId("present"));
const recent = new QueryList(byId("recent"));
let round = 0;

const tile = (name, value, note, tone) =>
  html("div", { class: tone }, html("dt", {}, name), html("dd", {}, html("b", {}, value), " ", note));

function showTiles(status) {
  const total = (field) => sum(status.pools, (pool) => pool[field]);
  const noun = (field) => (total(field) === 1 ? "query" : "queries");
  const busy = status.pools.filter(({ running }) => running).length;
  const longest = Math.max(...status.pools.map((pool) => pool.longest_wait_ms));
  const isWait = total("waiting") > 0;
  show(byId("tiles"),
    tile("Queries' CPU", percent(Math.min(total("measured"), 1)), `of ${cores(status.cores)}`),
    tile("Running", count(total("running")), [noun("running"), busy > 0 && ` in ${plural(busy, "pool")}`]),
    tile("Waiting", count(total("waiting")), [noun("waiting"), isWait && `, up to ${duration(longest)}`],
      isWait ? "warn" : null),
    tile("Queries' memory", bytes(total("memory_used")), "in use"));
}

const secondsOf = (params) => (params.span === "5min" ? 300 : 60);

function showChart(status, seconds) {
  const series = status.chart
    .filter(({ cpu_ms }) => cpu_ms.slice(-seconds).some((ms) => ms >= LEAST_SHOWN_MS))
    .sort(inTreeOrder)
    .map(({ path, cpu_ms }) => {
      const values = cpu_ms.slice(-seconds).map((ms) => ms / 1000 / status.cores);
      return { name: path, colour: colourOf(path), values, summary: values.at(-1), isArea: true };
    });
  const times = Array.from({ length: seconds + 1 }, (_, i) => status.time - (seconds - i) * 1e6);
  chart.draw({ times, series, caption: "now", note: "No query has used CPU in this time" });
}

function showPresent({ running, waiting }, yours) {
  const rows = [...running.rows, ...waiting.rows];
  const total = running.count + waiting.count;
  present.show(LIVE, rows, `No query${yours} is running or waiting.`);
  show(byId("all-present"), total > rows.length ? `All ${queries(total)}` : "Search and sort");
}

function showPast(past, status, yours) {
  const unkept = !status.keeps_history && "History is off: history_retention is 0.";
  recent.show(ENDED, past.queries, unkept || `No query${yours} has ended lately.`);
  show(byId("firings"), past.firings.length
    ? firingList(past.firings)
    : empty(unkept || `No trigger has fired on a query${yours} lately.`));
}

export function enter(params) {
  round = 0;
  present.release();
  recent.release();
  const seconds = secondsOf(params);
  show(byId("cpu-spans"), choices([
    ["1 min", hereWith({ span: null }), seconds === 60],
    ["5 min", hereWith({ span: "5min" }), seconds === 300],
    ["Longer", addressOf("pools"), false]]));
}

export async function refresh(params, status) {
  const yours = status.is_admin ? "" : " of yours";
  steadily(() => {
    showTiles(status);
    show(byId("pools-now"), poolTable(status));
    showChart(status, secondsOf(params));
    showPresent(status, yours);
  });
  if (round++ % ROUNDS_PER_HISTORY === 0) {
    const past = await ask("recent");
    steadily(() => showPast(past, status, yours));
  }
  await present.follow();
  return PERIOD_MS;
}

byId("filter").addEventListener("submit", (event) => {
  event.preventDefault();
  go(addressOf("live", Object.fromEntries(new FormData(event.target))));
});
