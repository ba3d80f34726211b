// Shows the view that the address names, and keeps it fresh.
//
// A view has a `title`, and a <div> of index.html with its name as id. `enter(params)` readies it
// for an address. `refresh(params, status)` fills it, and returns in how many ms it is to be called
// again, if ever. `listed` is how many live queries it wants in `status`, and it `dealsColours`
// if it charts other pools than those that are busy now.

import { here } from "./address.js";
import { dealColours } from "./colours.js";
import { byId, showIfAny } from "./dom.js";
import { showConnection, showFrame, showPlace } from "./frame.js";
import * as overview from "./overview.js";
import * as pools from "./pools.js";
import * as query from "./query.js";
import { history, live } from "./search.js";
import { ask, beginVisit, isFinal } from "./server.js";

const VIEWS = new Map(Object.entries({ overview, live, history, pools, query }));
const RETRY_MS = 1000;
const LONGEST_REST_MS = 3000;

let isPaused = false;
let trouble = null;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function refresh(view, params, status) {
  try {
    const rest = await view.refresh(params, status);
    return performance.now() + (rest ?? Infinity);
  } catch (error) {
    if (!isFinal(error)) throw error;
    showIfAny(byId("refusal"), error.message);
    return Infinity;
  }
}

async function follow(view, params, left) {
  let dueAt = 0;
  // An address is drawn once even while the updates are paused.
  const isWanted = () => !isPaused || !dueAt;
  while (!left.aborted) {
    try {
      const status = isWanted() && await ask("now", { limit: view.listed ?? 0 });
      if (status && isWanted()) {
        if (!view.dealsColours) dealColours(status.pools, status.chart);
        showFrame(status, view.title);
        if (performance.now() >= dueAt) dueAt = await refresh(view, params, status);
      }
      trouble = null;
    } catch (error) {
      if (left.aborted) return;
      trouble = error;
    }
    showConnection(trouble, isPaused);
    // Trying a refused password again would only lock its user out.
    if (trouble?.status === 401) return;
    const rest = Math.min(dueAt - performance.now() + 1, LONGEST_REST_MS);
    await sleep(trouble || isPaused ? RETRY_MS : rest);
  }
}

function navigate() {
  const { view, params } = here();
  const name = VIEWS.has(view) ? view : "overview";
  const left = beginVisit();
  showIfAny(byId("refusal"));
  showPlace(name);
  VIEWS.get(name).enter(params);
  follow(VIEWS.get(name), params, left);
}

byId("pause").addEventListener("click", () => {
  isPaused = !isPaused && !trouble;
  showConnection(trouble, isPaused);
});
addEventListener("hashchange", navigate);
navigate();
