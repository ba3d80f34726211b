// Asks the server, but never from a hidden tab.

import { queryString } from "./address.js";

const PATIENCE_MS = 30000;
let visit = new AbortController();

// Makes each request so far throw, so that a late answer cannot be drawn under a new address.
// Returns a signal that the next call aborts.
export function beginVisit() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

async function inView() {
  while (document.hidden) {
    await new Promise((resolve) =>
      document.addEventListener("visibilitychange", resolve, { once: true }));
  }
}

// A refusal is thrown as an Error with the server's words and its HTTP status.
export async function ask(path, params = {}) {
  const { signal } = visit;
  await inView();
  // fetch refuses a relative path when the page's own address has a password in it.
  const url = new URL(`status/${path}${queryString(params)}`, location.origin + location.pathname);
  const reply = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MS) });
  const text = await reply.text();
  signal.throwIfAborted();
  if (reply.ok) return JSON.parse(text);
  throw Object.assign(new Error(text.trim().slice(0, 300)), { status: reply.status });
}

// Whether asking again would get the same refusal.
export const isFinal = (error) => [400, 404].includes(error.status);
