// One plot, redrawn by Plotly.react only when it is on screen and has something new to show.

import { charts, reels, refreshCharts, selections } from "./shared.js";
import { asShapes, assign, glide, joinExtensions, themed, unpack } from "./wire.js";

const CONFIG = {
  displaylogo: false,
  showTips: false,
  doubleClick: "reset",
  modeBarButtons: [["zoom2d", "pan2d", "lasso2d", "resetScale2d", "toImage"]],
  toImageButtonOptions: { format: "png", scale: 3 },
};

let loading;
export function loadPlotly(src) {
  loading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src, onerror: reject });
    script.onload = () => resolve(window.Plotly);
    document.head.append(script);
  });
  return loading;
}

let pointerHeld = null;
for (const type of ["pointerup", "pointercancel"]) {
  addEventListener(type, () => {
    if (!pointerHeld) return;
    pointerHeld = null;
    setTimeout(refreshCharts, 50); // after plotly has handled the release
  });
}

class Chart {
  constructor(parent, Plotly) {
    this.Plotly = Plotly;
    this.div = Object.assign(document.createElement("div"), { className: "mv-chart" });
    parent.append(this.div);
    this.div.addEventListener("pointerdown", () => (pointerHeld = this), true);
    this.observers = [
      new IntersectionObserver((entries) => {
        this.visible = entries.at(-1).isIntersecting;
        this.refresh();
      }),
      new ResizeObserver((entries) => {
        const { width, height } = entries.at(-1).contentRect;
        [this.width, this.height] = [width, height].map(Math.round);
        this.refresh();
      }),
    ];
    for (const observer of this.observers) observer.observe(this.div);
    this.shown = [];
    this.outlines = 0;
    charts.add(this);
  }

  update(host) {
    const { data } = host;
    if (data.figure !== this.host?.data.figure) this.figure = unpack(data.figure);
    this.host = host;
    this.div.dataset.key = data.key;
    this.div.style.height = data.height;
    const style = getComputedStyle(this.div);
    [this.ink, this.paper, this.font] = ["text-color", "background-color", "font"].map((name) =>
      style.getPropertyValue(`--st-${name}`).trim(),
    );
    refreshCharts();
  }

  refresh() {
    // Streamlit also calls a component's clean-up while it is still mounted, so we look instead.
    if (!this.div.isConnected) return this.dispose();
    const patches = this.patches();
    if (!this.visible || !this.width || !patches || this.drawing || pointerHeld === this) return;
    const selection = selections.get(this.host.data.link);
    const progress = this.progress();
    const wanted = [this.figure, patches.at(-1), progress, selection, this.width, this.height, this.ink];
    if (wanted.every((part, i) => part === this.shown[i])) return;
    this.shown = wanted;
    this.draw(patches, progress, selection);
  }

  // This chart's patches up to the frame in view; null while its reel is on the way.
  patches() {
    const { key, reel: wanted } = this.host.data;
    if (!wanted) return [];
    const reel = reels.get(wanted.key);
    if (reel?.id !== wanted.id) return null;
    // In a new look, the old picture stays until the same frame has been drawn anew.
    if (reel.index >= reel.shots.length && this.story === reel.story && this.shown[1]) return null;
    this.story = reel.story;
    return reel.shots.slice(0, reel.index + 1).map((shot) => shot.patches[key]).filter(Boolean);
  }

  // How far this chart's points have glided to their places in the frame in view.
  progress() {
    const reel = reels.get(this.host.data.reel?.key);
    return reel?.shots[reel.index]?.patches[this.host.data.key]?.glide ? Math.min(reel.progress, 1) : 1;
  }

  async draw(patches, progress, selection) {
    const { ink, paper } = this.host.data;
    const swaps = new Map([[ink, this.ink], [paper, this.paper]]);
    let { data, layout } = themed(this.figure, swaps);
    const patch = themed(patches.at(-1) ?? {}, swaps);
    if (progress < 1) glide(patch, patch.start ?? patches.at(-2), progress);
    for (const traces of [patch.data ?? {}, joinExtensions(patches)]) {
      for (const [index, attributes] of Object.entries(traces)) assign(data[index], attributes);
    }
    assign(layout, patch.layout);
    if (progress < 1 && !selection?.size) {
      const quick = data.filter((trace) => trace.meta === "quick");
      layout.shapes = [...(layout.shapes ?? []), ...quick.flatMap(asShapes)];
      data = data.filter((trace) => !quick.includes(trace));
    }
    assign(layout, { width: this.width, height: this.height, "font.family": this.font });
    layout.uirevision ??= "kept";
    // A lasso's outline goes once its samples are known: the points under it move on.
    assign(layout, { selections: [], selectionrevision: this.outlines });
    if (this.host.data.link) for (const trace of data) highlight(trace, selection);
    this.drawing = true;
    try {
      await this.Plotly.react(this.div, data, layout, CONFIG);
    } finally {
      this.drawing = false;
    }
    if (!this.div.dataset.draws) this.listen();
    this.div.dataset.draws = Number(this.div.dataset.draws ?? 0) + 1;
    this.refresh();
  }

  listen() {
    this.div.on("plotly_click", ({ points: [point] }) => {
      const { x, y, customdata = null, curveNumber: trace } = point;
      if (Number.isInteger(customdata)) {
        const before = selections.get(this.host.data.link);
        this.select(before?.size === 1 && before.has(customdata) ? [] : [customdata]);
      }
      if (this.host.data.clicks) this.host.setTriggerValue("click", { x, y, customdata, trace });
    });
    this.div.on("plotly_selected", (event) => {
      if (!event?.points.length || this.drawing) return;
      this.outlines++;
      this.select(event.points.map((point) => point.customdata).filter(Number.isInteger));
    });
    this.div.on("plotly_doubleclick", () => this.select([]));
    this.div.on("plotly_deselect", () => this.drawing || this.select([]));
  }

  select(samples) {
    const { link } = this.host.data;
    const chosen = new Set(samples);
    if (!link || (!chosen.size && !selections.get(link)?.size)) return;
    selections.set(link, chosen);
    setTimeout(refreshCharts);
  }

  dispose() {
    charts.delete(this);
    for (const observer of this.observers) observer.disconnect();
    this.Plotly.purge(this.div);
  }
}

function highlight(trace, selection) {
  if (!selection?.size || !trace.customdata?.length) return;
  trace.selectedpoints = [...trace.customdata.keys()].filter((i) => selection.has(trace.customdata[i]));
  trace.selected ??= { marker: { opacity: 1, ...(selection.size === 1 && { size: 15 }) } };
  trace.unselected ??= { marker: { opacity: 0.2 } };
}

export default async function (host) {
  const Plotly = await loadPlotly(host.data.plotly);
  const parent = host.parentElement;
  if (!charts.has(parent.mvChart)) parent.mvChart = new Chart(parent, Plotly);
  parent.mvChart.update(host);
}
