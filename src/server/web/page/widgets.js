// The small pieces that every view is made of.

import { html } from "./dom.js";

const TONES = {
  RUNNING: "good", WORKING: "good", QUEUED: "warn", PAUSED: "warn", WAITING: "warn",
  FAILED: "bad", KILLED: "bad", REJECTED: "bad",
  KILL: "bad", MOVE: "warn",
};

export const badge = (word, tone = TONES[word]) =>
  html("span", { class: `badge ${tone ?? ""}` }, word.toLowerCase());

export const empty = (text) => html("p", { class: "empty" }, text);

export const link = (href, ...content) => html("a", { href }, content);

// Keeps the direction of a user's text from spilling into ours.
export const isolated = (text) => html("bdi", {}, text);

export const outOf = (value, limit) => [value, limit && html("small", {}, ` / ${limit}`)];

// A name that may wrap after each of its separators, and so need not be cut.
export const breakable = (name) =>
  name.split(/(?<=[._/])/).map((part, i) => [i > 0 && html("wbr"), part]);

export const meter = (share, colour = "--link") =>
  html("div", { class: "bar" },
    html("div", {}, html("i", { class: "fill", "--colour": `var(${colour})`, "--size": share })));

// Leaves out the facts that have no value.
export const facts = (values) =>
  html("dl", { class: "facts" }, Object.entries(values).map(([name, value]) =>
    value && html("div", { "data-key": name }, html("dt", {}, name), html("dd", {}, value))));

export const card = (key, title, ...content) =>
  html("section", { id: key, "data-key": key },
    html("div", { class: "head" }, html("h2", {}, title)), content);

// Links of which one is the present choice. Each is [text, address, whether it is chosen].
export const choices = (options) =>
  options.map(([text, href, isChosen]) => html("a", { href, "aria-current": isChosen }, text));

// A column is { title, kind, cell(row) }, and may have a heading in place of its plain title.
// Its kind is its cells' class. A narrow screen has no headings, so each cell knows its title.
export const cells = (columns, row) =>
  columns.map(({ title, kind, cell }) => html("td", { class: kind, "data-title": title }, cell(row)));

export function table(columns, rows) {
  const titles = columns.map(({ title, kind, heading, order }) =>
    html("th", { class: kind, scope: "col", "aria-sort": order }, heading ?? title));
  return html("table", {}, html("thead", {}, html("tr", {}, titles)), html("tbody", {}, rows));
}

export const plainTable = (columns, rows) =>
  table(columns, rows.map((row) => html("tr", {}, cells(columns, row))));

// The column of a field that not every row has.
export const figure = (title, field, format, kind = "") =>
  ({ title, field, kind: `number ${kind}`, cell: (row) => row[field] != null && format(row[field]) });
