// What the page shows is all in its address, as in #/history?user=ann, so it can be sent to
// someone, reloaded and gone back to.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

// Leaves out the parameters that have no value.
export function queryString(params) {
  const given = Object.entries(params).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

export const addressOf = (view, params = {}) => `#/${view}${queryString(params)}`;

export const queryAddress = (id) => addressOf("query", { id });

// The present address, with some of its parameters changed.
export const hereWith = (changes) => addressOf(here().view, { ...here().params, ...changes });

export function go(address) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

// An address holds a time as text in UTC, so that it means the same to whoever gets it.
export const timeToText = (microseconds) =>
  new Date(microseconds / 1000).toISOString().replace(/\.\d+/, "");

export function timeFromText(text) {
  if (!text) return null;
  const ms = Date.parse(text);
  if (Number.isNaN(ms)) throw Object.assign(new Error(`${text} is not a time`), { status: 400 });
  return Math.max(ms, 0) * 1000;
}
