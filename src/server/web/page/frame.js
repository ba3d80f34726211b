// What surrounds every view: the header, the banners and the footer.

import { byId, html, show, showIfAny } from "./dom.js";
import { clock, duration, plural, queries, sum } from "./format.js";
import { isolated, link } from "./widgets.js";

let heardAt = null;
let address = null;

// The browser would restore a place before its view is shown again.
const scrolls = new Map();
history.scrollRestoration = "manual";

function scheduleTrouble({ schedules_stalled, failing_schedules }) {
  if (schedules_stalled) return "Schedules cannot switch plans, as the sys database fails. The log says why.";
  return failing_schedules > 0 &&
    `The last switch of ${plural(failing_schedules, "schedule")} failed. SYS.WM_SCHEDULES says why.`;
}

export function showFrame(status, title) {
  heardAt = status.time;
  document.querySelector("main").hidden = false;
  document.title = [status.is_draining && "Draining", title, "Penstock"].filter(Boolean).join(" · ");
  show(byId("plan"), status.plan ? ["Plan ", html("b", {}, isolated(status.plan))] : "No active plan");
  show(byId("viewer"), isolated(status.user),
    !status.is_admin && [" · own queries only ", !status.is_named && link("login", "Log in")]);
  showIfAny(byId("draining"), status.is_draining && [html("b", {}, "The server is draining."),
    ` It admits no new query, and stops when those that run have ended and been read, or at the end
      of shutdown_grace. Running now: ${queries(sum(status.pools, (pool) => pool.running))}.`]);
  showIfAny(byId("switches"), scheduleTrouble(status));
  const uptime = duration((status.time - status.started) / 1000);
  show(byId("about"), `Penstock ${status.version} · up ${uptime}`);
}

function explain(error) {
  if (error.status === 401) return `${error.message}. Reload the page to log in.`;
  return `${error.status ? error.message : "The server does not answer"}. Trying again.`;
}

export function showConnection(trouble, isPaused) {
  const state = trouble ? "Offline" : isPaused ? "Paused" : "Live";
  document.body.dataset.state = state.toLowerCase();
  show(byId("pause"), state);
  showIfAny(byId("trouble"),
    trouble && [explain(trouble), heardAt && ` What you see is from ${clock(heardAt)}.`]);
}

export function showPlace(name) {
  const isMove = byId(name).hidden && heardAt;
  scrolls.set(address, scrollY);
  address = location.hash;
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== name;
  for (const tab of document.querySelectorAll("header nav a")) {
    tab.setAttribute("aria-current", tab.hash === `#/${name}`);
  }
  if (!isMove) return;
  scrollTo(0, scrolls.get(address) ?? 0);
  // The link that led here may now be hidden, and the keyboard would start from the top.
  if (!document.activeElement.closest("nav")) byId(name).focus({ preventScroll: true });
}
