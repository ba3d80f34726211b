// The tree of pools as they are now, with each one's cap and limits.

import { colourOf, inTreeOrder, poolLink, UNMANAGED } from "./colours.js";
import { html } from "./dom.js";
import { bytes, count, duration, percent, plural, queries, sum } from "./format.js";
import { badge, cells, outOf, table } from "./widgets.js";

// A capped pool runs and pauses in turn, so any one second may find it a little under its cap.
const NEARLY = 0.75;
const POOLS_IN_SIGHT = 8;

const LIMITS = {
  max_read_rate: (rate) => `reads ${bytes(rate)}/s`,
  max_write_rate: (rate) => `writes ${bytes(rate)}/s`,
  memory_limit: (size) => `${bytes(size)} of memory`,
  query_memory_limit: (size) => `${bytes(size)} a query`,
  user_parallelism: (slots) => `${plural(slots, "slot")} a user`,
  max_queued: (most) => `queue of ${queries(most)}`,
  queue_timeout: (ms) => `waits ${duration(ms)}`,
};

const isWithin = (path, ancestor) => `${path}.`.startsWith(`${ancestor}.`);

// A parent's share is made of its own and its descendants', and its cap binds them all.
function withKin(pools) {
  const families = pools.map((pool) => {
    const family = pools.filter(({ path }) => isWithin(path, pool.path));
    const total = (field) => sum(family, (member) => member[field]);
    const isAtCap = pool.cap != null && total("running") > 0 && total("measured") >= NEARLY * pool.cap;
    return { ...pool, family, isAtCap, used: total("measured"), share: total("configured") };
  });
  return families.map((pool) => {
    const line = families.filter(({ path }) => isWithin(pool.path, path));
    const [capper] = line.filter(({ cap }) => cap != null).sort((a, b) => a.cap - b.cap);
    return { ...pool, root: line[0], depth: line.length - 1, capper };
  });
}

function limits({ path, capper, limits: set = {} }) {
  const cap = capper && `cap ${percent(capper.cap)}${capper.path === path ? "" : ` on ${capper.path}`}`;
  const others = Object.entries(LIMITS).map(([name, describe]) => name in set && describe(set[name]));
  const all = [cap, ...others].filter(Boolean);
  return all.length > 0 && html("div", { class: "limits" },
    capper?.isAtCap && [badge("at its cap", "warn"), " "], "Limits: ",
    all.map((limit, i) => [i > 0 && " · ", html("span", {}, limit)]));
}

function name(pool) {
  const { path, depth, period } = pool;
  const text = depth ? path.slice(path.lastIndexOf(".") + 1) : path;
  return html("div", { class: depth ? "branch" : null, "--depth": depth },
    poolLink(path, { text, period }), limits(pool));
}

function bar({ family, share, capper }) {
  const parts = family.filter(({ measured }) => measured > 0).map(({ path, measured }) =>
    html("i", { class: "fill", "data-key": path, "--colour": `var(${colourOf(path)})`, "--size": measured }));
  return html("div", { class: "bar" }, html("div", {}, parts),
    capper && html("i", { class: "cap", "--at": capper.cap }),
    share > 0 && html("i", { class: "mark", "--at": share }));
}

const COLUMNS = [
  { title: "Pool", kind: "name", cell: name },
  { title: "Share of the machine", kind: "meter", cell: bar },
  {
    title: "",
    kind: "number share",
    cell: ({ path, used, share }) => outOf(percent(Math.min(used, 1)), path !== UNMANAGED && percent(share)),
  },
  { title: "Running", kind: "number", cell: (p) => outOf(count(p.running), plural(p.parallelism, "slot")) },
  {
    title: "Waiting",
    kind: "number waiting",
    cell: ({ waiting }) => html("span", { class: waiting ? "badge warn" : "faint" }, queries(waiting)),
  },
  { title: "Memory", kind: "number", cell: ({ memory_used }) => bytes(memory_used) },
];

// In a long list, the families that have had work lately come first.
function busyFirst(pools, chart) {
  const charted = new Set(chart.map(({ path }) => path));
  const isBusy = ({ root }) => root.path !== UNMANAGED &&
    root.family.some(({ path, running, waiting }) => running || waiting || charted.has(path));
  return pools.length > POOLS_IN_SIGHT ? pools.sort((a, b) => isBusy(b) - isBusy(a)) : pools;
}

// Of all pools, or of the one with the path `only` and its descendants. A name leads to that
// pool's charts for `period`.
export function poolTable(status, only, period) {
  const pools = busyFirst(withKin([...status.pools].sort(inTreeOrder)), status.chart)
    .filter(({ path }) => !only || isWithin(path, only));
  if (!pools.length) return html("p", { class: "empty" }, "The active plan has no such pool.");
  const hint = !status.plan && html("p", { class: "empty" },
    "No resource plan is active, so all queries are equal. To divide the machine, run ",
    html("code", {}, "ALTER RESOURCE PLAN name ENABLE ACTIVATE"), ".");
  const rows = pools.map((pool) =>
    html("tr", { "data-key": pool.path }, cells(COLUMNS, { ...pool, period })));
  return [table(COLUMNS, rows), hint];
}
