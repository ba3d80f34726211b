// A chart over time. uPlot draws it; the legend and the marks are ours, so that they are text.

import { swatch } from "./colours.js";
import { html, show, showIfAny } from "./dom.js";
import { clock, tickLabels } from "./format.js";
import uPlot from "./uPlot.esm.js";
import { breakable } from "./widgets.js";

const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 };

// Each area is drawn from zero up to the sum so far, the tallest first. Lines go over them.
function layersOf(series) {
  let floor = [];
  const areas = series.filter(({ isArea }) => isArea).map((area) => {
    floor = area.values.map((value, i) => (floor[i] ?? 0) + (value ?? 0));
    return { ...area, values: floor };
  });
  return [...areas.reverse(), ...series.filter(({ isArea }) => !isArea)];
}

// A value between two gaps would be too short a line to see, so it gets a dot.
function loneValues(plot, series) {
  const values = plot.data[series];
  return [...values.keys()].filter((i) => values[i] != null && values[i - 1] == null
    && (values[i + 1] == null || i === values.length - 2));
}

const widthOfLabels = (plot, labels) =>
  Math.max(48, ...(labels ?? []).map(({ length }) => 16 + 6.5 * length));

export class Chart {
  #area = html("div", { class: "plot", tabindex: 0, role: "img" });
  #note = html("p", { class: "note" });
  #marks = html("div", { class: "marks" });
  #legend = html("div", { class: "legend" });
  #options;
  #content;
  #plot;
  #shape;

  // The options are a `label`, the `format` of a value, the axis's `least` top and its possible
  // `steps`, and `onZoom(from, to)` if a drag is to choose a stretch of time.
  constructor(box, options) {
    this.#options = options;
    this.#area.ariaLabel = `${options.label}. The arrow keys step through its figures.`;
    this.#area.append(this.#note);
    box.append(this.#area, this.#legend);
    this.#area.addEventListener("keydown", (event) => this.#step(event));
    this.#area.addEventListener("blur", () => this.#plot?.setCursor({ left: -1, top: -1 }));
    new ResizeObserver(() => this.#area.clientWidth && this.#plot?.setSize(this.#size()))
      .observe(this.#area);
    matchMedia("(prefers-color-scheme: dark)")
      .addEventListener("change", () => this.#plot?.redraw(false));
  }

  // A value holds from one of `times` to the next, so there is one more of those. A series is
  // { name, colour, values, summary }, and may be `isArea`, which stacks, or `isDashed`. The legend
  // gives each one's summary, under `caption`, or its value under the pointer. A mark is
  // { time, text }, and `note` stands in an empty chart.
  draw(content) {
    this.#content = content;
    const layers = layersOf(content.series);
    const data = [content.times.map((time) => time / 1e6),
      ...layers.map(({ values }) => [...values, values.at(-1)])];
    const shape = JSON.stringify(layers.map(({ name, colour }) => [name, colour]));
    if (shape === this.#shape) {
      this.#plot.setData(data);
    } else {
      this.#plot?.destroy();
      this.#plot = new uPlot(this.#settings(layers), data, this.#area);
      this.#plot.over.append(this.#marks);
      this.#shape = shape;
    }
    showIfAny(this.#note, !content.series.some(({ isDashed }) => !isDashed) && content.note);
    this.#showMarks();
    this.#showLegend();
  }

  #size() {
    return { width: this.#area.clientWidth, height: this.#area.clientHeight };
  }

  #settings(layers) {
    const { format, least, steps, onZoom } = this.#options;
    // A canvas knows nothing of CSS properties, so they are looked up at each drawing.
    const paint = (name) => () => getComputedStyle(this.#area).getPropertyValue(name);
    const axis = {
      stroke: paint("--faint"),
      font: "11px Inter, system-ui, sans-serif",
      grid: { stroke: paint("--line"), width: 1 },
      ticks: { show: false },
    };
    const line = ({ colour, isArea, isDashed }) => ({
      [isArea ? "fill" : "stroke"]: paint(colour),
      width: isArea ? 0 : 1.5,
      dash: isDashed ? [5, 4] : undefined,
      paths: uPlot.paths.stepped({ align: 1, alignGaps: 1 }),
      points: { show: false, filter: isArea ? null : loneValues, size: 5, fill: paint(colour) },
    });
    return {
      ...this.#size(),
      padding: [this.#content.marks ? 20 : 10, 22, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: !!onZoom, setScale: false } },
      scales: { y: { range: (plot, min, max) => [0, Math.max(max ?? 0, least)] } },
      series: [{}, ...layers.map(line)],
      axes: [
        { ...axis, size: 26, space: 80, values: (plot, ticks) => tickLabels(ticks) },
        { ...axis, size: widthOfLabels, space: 30, incrs: steps,
          values: (plot, ticks) => ticks.map(format) },
      ],
      hooks: { setCursor: [() => this.#showLegend()], setSelect: [() => this.#zoom()] },
    };
  }

  #showMarks() {
    const { times, marks = [] } = this.#content;
    const [first, last] = [times[0], times.at(-1)];
    const share = (stretch) => stretch / (last - first);
    const shown = marks.filter(({ time }) => time >= first && time <= last);
    show(this.#marks, shown.map(({ time, text }, i) => {
      const [at, size] = [share(time - first), share((shown[i + 1]?.time ?? last) - time)];
      const hasRoomBefore = share(time - (shown[i - 1]?.time ?? first)) > 0.3;
      const isCramped = i === shown.length - 1 && size < 0.15;
      return html("i", { class: isCramped && hasRoomBefore ? "late" : null, "--at": at, "--size": size },
        html("bdi", { title: `${clock(time)} ${text}` }, text));
    }));
  }

  // The index of the values under the cursor, or null.
  #pointedAt() {
    if (!(this.#plot?.cursor.left >= 0)) return null;
    const time = this.#plot.posToVal(this.#plot.cursor.left, "x") * 1e6;
    return Math.max(this.#content.times.slice(0, -1).findLastIndex((start) => start <= time), 0);
  }

  #showLegend() {
    const { times, series, caption } = this.#content;
    const at = this.#pointedAt();
    const entries = series.map(({ name, colour, values, summary }) => {
      const value = at == null ? summary : values[at];
      return html("span", { "data-key": name }, swatch(colour, breakable(name)),
        html("b", {}, value == null ? "–" : this.#options.format(value)));
    });
    show(this.#legend, entries,
      series.length > 0 && html("time", {}, at == null ? caption : clock(times[at])));
  }

  #step(event) {
    if (!(event.key in KEY_STEPS) || !this.#plot) return;
    event.preventDefault();
    const [times] = this.#plot.data;
    const wanted = (this.#pointedAt() ?? times.length - 1) + KEY_STEPS[event.key];
    const at = Math.min(Math.max(wanted, 0), times.length - 2);
    this.#plot.setCursor({ left: this.#plot.valToPos((times[at] + times[at + 1]) / 2, "x"), top: 1 });
  }

  #zoom() {
    const { left, width } = this.#plot.select;
    if (width < 4) return;
    this.#plot.setSelect({ left: 0, width: 0 }, false);
    this.#options.onZoom(...[left, left + width].map((x) => this.#plot.posToVal(x, "x") * 1e6));
  }
}
