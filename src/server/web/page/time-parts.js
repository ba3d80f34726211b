// Where a query's time went: as parts of the whole, and along a timeline.

import { colourOf, poolLink, swatch } from "./colours.js";
import { html } from "./dom.js";
import { duration, DURATION_STEPS, percent, sum } from "./format.js";
import { meter, plainTable } from "./widgets.js";

const MOST_TICKS = 5;

const colourOfCause = (cause) => `--cause-${cause}, var(--pool-other)`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const causeLabel = ({ cause, label }) => swatch(colourOfCause(cause), capital(label));

export function partsBar(parts) {
  const whole = sum(parts, ({ ms }) => ms);
  const fills = parts.map((part) => html("i", { class: "fill", title: capital(part.label),
    "--colour": `var(${colourOfCause(part.cause)})`, "--size": part.ms / whole }));
  return html("div", { class: "parts" }, html("div", { class: "bar" }, html("div", {}, fills)),
    html("div", { class: "legend" }, parts.map((part) => html("span", {},
      causeLabel(part), html("b", {}, duration(part.ms))))));
}

export function partsTable(parts) {
  const whole = sum(parts, ({ ms }) => ms);
  return plainTable([
    { title: "Cause", kind: "name", cell: causeLabel },
    { title: "", kind: "meter", cell: (part) => meter(part.ms / whole, colourOfCause(part.cause)) },
    { title: "Time", kind: "number", cell: ({ ms }) => duration(ms) },
    { title: "Share", kind: "number", cell: ({ ms }) => percent(ms / whole) },
  ], [...parts].sort((a, b) => b.ms - a.ms));
}

const lane = (key, name, content) =>
  html("div", { class: "lane", "data-key": key },
    html("div", {}, name), html("div", { class: "track" }, content));

// The stretches that it spent in each pool, from its first span there to its last.
function stays(spans) {
  const all = [];
  for (const { pool, start_ms, ms } of spans) {
    if (all.at(-1)?.pool !== pool) all.push({ pool, start_ms });
    all.at(-1).ms = start_ms + ms - all.at(-1).start_ms;
  }
  return all.filter(({ pool }) => pool);
}

function axis(whole) {
  const step = DURATION_STEPS.find((ms) => whole / ms <= MOST_TICKS) ?? whole;
  return Array.from({ length: Math.ceil((0.92 * whole) / step) }, (_, i) =>
    html("span", { class: "tick", "--at": (i * step) / whole }, duration(i * step)));
}

// A lane for each cause, in the order in which they came, then for each pool and each firing.
export function timeline({ timeline: { spans }, parts = [], query }, firings) {
  const whole = Math.max(query.elapsed_ms ?? 1, ...spans.map(({ start_ms, ms }) => start_ms + ms));
  const block = ({ start_ms, ms }, colour) => html("i", { "--colour": `var(${colour})`,
    "--at": start_ms / whole, "--size": ms / whole, title: `${duration(ms)}, from ${duration(start_ms)}` });
  const lanes = (all, field, name, colour) => [...new Set(all.map((span) => span[field]))].map((key) =>
    lane(`${field} ${key}`, name(key),
      all.filter((span) => span[field] === key).map((span) => block(span, colour(key)))));
  const label = (cause) => capital(parts.find((part) => part.cause === cause)?.label ?? cause);
  const fired = firings.map(({ trigger_name, action, event_time }) => {
    const start_ms = Math.min((event_time - query.submit_time) / 1000, whole);
    return lane(`firing ${trigger_name} ${event_time}`, `${capital(action.toLowerCase())} by ${trigger_name}`,
      html("b", { "--at": start_ms / whole, title: `After ${duration(start_ms)}` }));
  });
  return html("div", { class: "timeline" },
    lanes(spans, "cause", label, colourOfCause),
    html("div", { class: "stays" },
      lanes(stays(spans), "pool", (pool) => ["In ", poolLink(pool)], colourOf), fired),
    html("div", { class: "axis" }, lane("axis", null, axis(whole))));
}
