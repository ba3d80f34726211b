// Trigger firings, each of which leads to its query.

import { queryAddress } from "./address.js";
import { poolLink } from "./colours.js";
import { html } from "./dom.js";
import { clock, count } from "./format.js";
import { badge, isolated } from "./widgets.js";

const UNITS = [[/TIME|MILLI/, "ms"], [/BYTES/, "bytes"], [/ROWS|RECORDS/, "rows"], [/FILES/, "files"],
  [/PARTITIONS/, "partitions"], [/DIRECTORIES/, "folders"], [/TASKS/, "tasks"]];

// A firing does not record which counter of its condition gave the value, and has 0 if none did.
function valueOf({ trigger_expression, counter_value }) {
  if (counter_value === null) return null;
  const words = trigger_expression.toUpperCase().match(/\w+/g);
  if (counter_value === 0 && words.includes("FINGERPRINT")) return null;
  const units = new Set(words.flatMap((word) => UNITS.find(([pattern]) => pattern.test(word))?.[1] ?? []));
  return units.size > 0 && ` at ${count(counter_value)} ${[...units].join(" or ")}`;
}

function firing(event, leadsToQuery) {
  const key = `${event.query_id} ${event.trigger_name} ${event.event_time}`;
  return html("li", { "data-key": key },
    html("div", {}, badge(event.action), html("b", {}, isolated(event.trigger_name)),
      html("time", {}, clock(event.event_time))),
    leadsToQuery &&
      html("a", { class: "sql", href: queryAddress(event.query_id) }, event.statement ?? event.query_id),
    html("p", {}, isolated(event.user_name), " in ", poolLink(event.pool_path),
      event.destination_pool && [" → ", poolLink(event.destination_pool)]),
    html("p", { class: "faint" }, html("code", {}, event.trigger_expression), valueOf(event)));
}

export const firingList = (events, leadsToQuery = true) =>
  html("ul", { class: "firings" }, events.map((event) => firing(event, leadsToQuery)));
