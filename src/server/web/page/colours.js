// Each pool's colour, and its name with that colour.

import { addressOf } from "./address.js";
import { html } from "./dom.js";
import { breakable } from "./widgets.js";

export const UNMANAGED = "<unmanaged>";
export const OTHERS = "<other>";
const COLOURS = 12;
const slots = new Map();

const isReal = (path) => ![UNMANAGED, OTHERS].includes(path);

// Children follow their parent, and what is not a pool of the plan comes last.
export function inTreeOrder(a, b) {
  const [left, right] = [a, b].map(({ path }) => path.replaceAll(".", "\0"));
  return isReal(b.path) - isReal(a.path) || (left < right ? -1 : 1);
}

// A pool keeps its colour while it can. Those in the chart never share one.
export function dealColours(planned, inChart) {
  const paths = (pools) => [...pools].sort(inTreeOrder).map(({ path }) => path).filter(isReal);
  const charted = paths(inChart);
  const known = new Set([...paths(planned), ...charted]);
  for (const path of slots.keys()) if (!known.has(path)) slots.delete(path);
  for (const path of known.size > COLOURS ? charted : known) {
    if (slots.has(path)) continue;
    const taken = new Set(slots.values());
    let slot = [...Array(COLOURS).keys()].find((candidate) => !taken.has(candidate));
    if (slot === undefined) {
      const idle = [...slots.keys()].find((holder) => !charted.includes(holder));
      if (!idle) return;
      slot = slots.get(idle);
      slots.delete(idle);
    }
    slots.set(path, slot);
  }
}

// The name of a property in style.css.
export function colourOf(path) {
  if (slots.has(path)) return `--pool-${slots.get(path)}`;
  return path === UNMANAGED ? "--pool-unmanaged" : "--pool-other";
}

export const swatch = (colour, ...content) =>
  html("span", { class: "swatch", "--colour": `var(${colour})` }, html("bdi", {}, content));

export const poolLabel = (path, text = path) => swatch(colourOf(path), breakable(text));

export const poolLink = (path, { text = path, period } = {}) =>
  html("a", { class: "quiet", href: addressOf("pools", { pool: path, ...period }), title: path },
    poolLabel(path, text));
