// The view of one query: why it took the time that it did.

import { addressOf } from "./address.js";
import { byId, html, show } from "./dom.js";
import { firingList } from "./firings.js";
import { duration } from "./format.js";
import { baseline, holders, ills, operators, scans, spills } from "./profile.js";
import { queryFacts } from "./query-facts.js";
import { ask } from "./server.js";
import { partsTable, timeline } from "./time-parts.js";
import { badge, card, link } from "./widgets.js";

export const title = "Query";

const PERIOD_MS = 1000;

function opening({ query, is_live }, { verdict, notes = [] }) {
  const took = duration(query.elapsed_ms ?? query.queue_ms + query.execution_ms);
  return html("section", { id: "opening", "data-key": "opening" },
    html("div", { class: "head" }, html("h2", {}, badge(query.state), ` ${took}${is_live ? " so far" : ""}`)),
    html("div", { class: "body" },
      verdict && html("p", { class: "verdict" }, verdict.text),
      query.reason && html("p", { class: "reason" }, query.reason),
      html("pre", { tabindex: 0 }, query.statement),
      queryFacts(query),
      notes.map((note) => html("p", { class: "faint" }, note))));
}

function sections(answer) {
  const { query, firings } = answer;
  const profile = answer.profile ?? {};
  const listed = (key, name, list, draw) => list?.length > 0 && card(key, name, draw(list));
  const runs = addressOf("history", { fingerprint: query.fingerprint });
  const pair = (key, ...cards) =>
    cards.some(Boolean) && html("div", { class: "abreast", "data-key": key }, cards);
  return [
    opening(answer, profile),
    listed("ills", "What looks wrong", profile.ills, ills),
    listed("timeline", "Timeline", profile.timeline?.spans, () => timeline(profile, firings)),
    pair("time",
      listed("parts", "Where the time went", profile.parts, partsTable),
      profile.baseline && card("baseline", "Against its usual",
        baseline(profile.baseline, link(runs, "All runs of this query")))),
    pair("others",
      listed("holders", "Who held the slots and cores while it waited", profile.holders, holders),
      listed("fired", "Trigger firings", firings, (events) => firingList(events, false))),
    listed("operators", "Operators", profile.operators, operators),
    pair("data",
      listed("scans", "Tables read", profile.scans, scans),
      profile.spills && card("spills", "Spills", spills(profile.spills))),
  ];
}

export function enter() {
  show(byId("query"));
}

export async function refresh({ id }) {
  const answer = await ask("query", { id });
  show(byId("query"), sections(answer));
  return answer.is_live ? PERIOD_MS : null;
}
