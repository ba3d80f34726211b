// CPU by pool, as stacked areas. The legend gives the newest second, or the one under the pointer.

import { byId, html, show, svg } from "./dom.js";
import { clock, percent } from "./format.js";
import { colourOf, inTreeOrder, poolLabel } from "./pools.js";

// Serving this page is work of a pool too, and stays below this in a second.
const LEAST_SHOWN_MS = 20;
const MARGIN = { left: 50, right: 16, top: 8, bottom: 24 };
const box = byId("chart");
let status = null;
let span = 60;
let pointer = null;

const right = () => box.clientWidth - MARGIN.right;
const bottom = () => box.clientHeight - MARGIN.bottom;
const xOf = (second) => MARGIN.left + ((right() - MARGIN.left) * second) / (span - 1);
const yOf = (share) => bottom() - (bottom() - MARGIN.top) * Math.min(share, 1);

function axes() {
  const levels = [0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
    svg("line", { x1: MARGIN.left, x2: right(), y1: yOf(share), y2: yOf(share) }),
    svg("text", { x: MARGIN.left - 8, y: yOf(share) + 4, "text-anchor": "end" }, percent(share)),
  ]);
  const [step, unit, suffix] = span > 60 ? [60, 60, "min"] : [15, 1, "s"];
  const times = [];
  for (let ago = 0; ago <= span; ago += step) {
    const x = xOf((span - 1) * (1 - ago / span));
    const anchor = ago === 0 ? "end" : ago === span ? "start" : "middle";
    const label = ago ? `−${ago / unit} ${suffix}` : "now";
    times.push(svg("text", { x, y: bottom() + 17, "text-anchor": anchor }, label));
  }
  return svg("g", { class: "axes" }, levels, times);
}

function areas(series) {
  const xs = Array.from({ length: span }, (_, second) => xOf(second).toFixed(1));
  const [zero, full] = [yOf(0), yOf(1)];
  const trace = (levels) =>
    levels.map((share, i) => `${xs[i]},${(zero + (full - zero) * Math.min(share, 1)).toFixed(1)}`);
  let floor = Array(span).fill(0);
  return series.map(({ path, shares }) => {
    const ceiling = floor.map((level, i) => level + shares[i]);
    const points = [...trace(ceiling), ...trace(floor).reverse()].join(" ");
    floor = ceiling;
    return svg("polygon", { points, "data-key": path, "--colour": colourOf(path) });
  });
}

function legend(series, second) {
  const entries = series.map(({ path, shares }) =>
    html("span", { "data-key": path }, poolLabel(path), html("b", {}, percent(shares[second]))));
  const time = series.length > 0 && html("time", {}, clock(status.time - (span - second) * 1e6));
  show(byId("legend"), ...entries, time);
}

function draw() {
  if (!status || !box.clientWidth) return;
  const toShare = (ms) => ms / 1000 / status.cores;
  const series = status.chart
    .filter(({ cpu_ms }) => cpu_ms.slice(-span).some((ms) => ms >= LEAST_SHOWN_MS))
    .map(({ path, cpu_ms }) => ({ path, shares: cpu_ms.slice(-span).map(toShare) }))
    .sort(inTreeOrder);
  const position = pointer === null ? 1 : (pointer - MARGIN.left) / (right() - MARGIN.left);
  const second = Math.round(Math.min(Math.max(position, 0), 1) * (span - 1));
  const x = xOf(second);
  const cursor = pointer !== null && svg("line", { class: "cursor", x1: x, x2: x, y1: yOf(0), y2: yOf(1) });
  const note = !series.length && svg("text",
    { class: "note", x: xOf((span - 1) / 2), y: yOf(0.6), "text-anchor": "middle" },
    "No query has used CPU in this time");
  const picture = { role: "img", "aria-label": "Each pool's share of the CPU over time" };
  show(box, svg("svg", picture, axes(), svg("g", {}, areas(series)), cursor, note));
  legend(series, second);
}

export function showChart(next) {
  status = next;
  draw();
}

function pointAt(x) {
  pointer = x;
  draw();
}

box.addEventListener("pointermove", (event) => pointAt(event.clientX - box.getBoundingClientRect().x));
box.addEventListener("pointerleave", () => pointAt(null));
new ResizeObserver(draw).observe(box);

const choices = [...byId("spans").children];
for (const button of choices) {
  button.addEventListener("click", () => {
    span = Number(button.value);
    choices.forEach((other) => other.setAttribute("aria-pressed", other === button));
    draw();
  });
}
