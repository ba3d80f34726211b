// The two views that search on the server: of the live queries, and of history.

import { hereWith, timeFromText, timeToText } from "./address.js";
import { byId, html, show } from "./dom.js";
import { clock, count, queries, rows as rowCount } from "./format.js";
import { HISTORY, LIVE, QueryList, steadily } from "./query-list.js";
import { SearchForm } from "./search-form.js";
import { ask } from "./server.js";
import { choices, link } from "./widgets.js";

const PAGE_ROWS = 50;
const LIVE_PERIOD_MS = 1000;
const HOUR_US = 3600e6;
const FIRST_PAGE = { after: null, page: null };

// A cursor only leads forwards, so this remembers the address from which each page was reached.
const pageBefore = new Map();

const pageOf = (params) => Math.max(Number.parseInt(params.page, 10) || 1, 1);

function requestOf(params, order) {
  const { text, user, pool, state, fingerprint, kind, sort, after } = params;
  return { text, user, pool, state, fingerprint, kind, sort, after, order, limit: PAGE_ROWS,
    from: timeFromText(params.from), to: timeFromText(params.to) };
}

function sortable(columns, { sort = "time" }, order) {
  return columns.map((column) => {
    if (!column.sort) return column;
    const isSorted = column.sort === sort;
    const next = (isSorted ? order === "desc" : /state|who/.test(column.kind)) ? "asc" : "desc";
    const heading = link(hereWith({ ...FIRST_PAGE, sort: column.sort, order: next }), column.title);
    return { ...column, heading, order: isSorted ? `${order}ending` : null };
  });
}

function pager(params, next, summary) {
  const nextPage = next && hereWith({ after: next, page: pageOf(params) + 1 });
  if (nextPage) pageBefore.set(nextPage, hereWith({}));
  const step = (text, href) => html("a", { href: href || null, "data-key": text }, text);
  return [html("span", { role: "status" }, summary),
    step("First", params.after && hereWith(FIRST_PAGE)),
    step("Previous", pageBefore.get(hereWith({}))),
    step("Next", nextPage)];
}

const range = (before, length) => `Queries ${count(before + 1)} to ${count(before + length)}`;

const noQuery = ({ after }, { is_admin }) =>
  `No ${after ? "further " : ""}query${is_admin ? "" : " of yours"}`;

function searchView(name, title, refresh) {
  const part = (selector) => byId(name).querySelector(selector);
  const [form, list] = [new SearchForm(name, part("form")), new QueryList(part(".results"))];
  part(".pager").addEventListener("click", ({ target }) => target.href && scrollTo(0, 0));
  return {
    title,
    enter(params) {
      form.fill(params);
      list.release();
      part(".results").ariaBusy = true;
    },
    async refresh(params, status) {
      form.suggest(status);
      const draw = (columns, rows, whenNone, footer) => steadily(() => {
        list.show(columns, rows, whenNone);
        show(part(".pager"), footer);
        part(".results").ariaBusy = false;
      });
      const rest = await refresh(params, status, draw);
      await list.follow();
      return rest;
    },
  };
}

export const live = searchView("live", "Running and waiting", async (params, status, draw) => {
  const { order = "asc" } = params;
  const found = await ask("live", requestOf(params, order));
  const summary = found.rows.length
    ? `${range(found.before, found.rows.length)} of ${count(found.count)}` : queries(found.count);
  draw(sortable(LIVE, params, order), found.rows, `${noQuery(params, status)} that runs or waits matches.`,
    pager(params, found.next, summary));
  return LIVE_PERIOD_MS;
});

function showPeriods(params, now) {
  const midnight = (daysAgo) => {
    const day = new Date(now / 1000);
    return timeToText(new Date(day.getFullYear(), day.getMonth(), day.getDate() - daysAgo) * 1000);
  };
  const periods = [["Any time"], ["Last hour", timeToText(now - HOUR_US)], ["Today", midnight(0)],
    ["Yesterday", midnight(1), midnight(0)], ["7 days", midnight(6)]];
  show(byId("periods"), choices(periods.map(([text, from, to]) =>
    [text, hereWith({ ...FIRST_PAGE, from, to }), from === params.from && to === params.to])));
}

function progress({ scanned, total, reached }, { sort = "time" }) {
  const place = sort === "time" && reached ? `, as far as ${clock(reached.time)}` : "";
  const done = total === null ? rowCount(scanned) : `${count(scanned)} of about ${rowCount(total)}`;
  return `Searching: ${done}${place}`;
}

// The server searches in short steps, and stops when it is no longer asked.
export const history = searchView("history", "History", async (params, status, draw) => {
  const { order = "desc" } = params;
  const [columns, request] = [sortable(HISTORY, params, order), requestOf(params, order)];
  showPeriods(params, status.time);
  let found = await ask("history", request);
  let { rows } = found;
  while (found.is_partial && rows.length < PAGE_ROWS) {
    draw(columns, rows, "Nothing has been found yet.", pager(params, null, progress(found, params)));
    found = await ask("history", { ...request, after: found.next, limit: PAGE_ROWS - rows.length });
    rows = [...rows, ...found.rows];
  }
  const whenNone = status.keeps_history
    ? `${noQuery(params, status)} in history matches.`
    : "History is off: history_retention is 0.";
  const summary = rows.length ? range((pageOf(params) - 1) * PAGE_ROWS, rows.length) : queries(0);
  draw(columns, rows, whenNone, pager(params, found.next, summary));
});
