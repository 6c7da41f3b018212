// One plot, redrawn by Plotly.react only when it is on screen and has something new to show.

import { charts, reels, refreshCharts, selections } from "./shared.js";
import { asShapes, assign, glide, joinExtensions, scaleFonts, themed, unpack } from "./wire.js";

const CONFIG = {
  displaylogo: false,
  showTips: false,
  doubleClick: "reset",
  modeBarButtons: [["zoom2d", "pan2d", "lasso2d", "resetScale2d", "toImage"]],
  toImageButtonOptions: { format: "png", scale: 3 },
};

const GLIDE_MS = 300;
// On a narrower page, words shrink so that they do not run into each other.
const ROOMY_PAGE = 760;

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
    if (data.patch !== this.host?.data.patch) {
      [this.earlier, this.patch] = [this.patch, data.patch && unpack(data.patch)];
      this.patchedAt = performance.now();
    }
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
    const wanted = this.wanted();
    if (!wanted || this.drawing || pointerHeld === this) return;
    const patches = this.patches();
    const reel = reels.get(this.host.data.reel?.key);
    if (reel && reel.id === this.host.data.reel.id) this.story = reel.story;
    this.shown = wanted;
    this.draw(patches, this.progress(), selections.get(this.host.data.link));
  }

  // All that the picture depends on, or null if it is out of sight or shows just that.
  wanted() {
    const patches = this.patches();
    if (!this.visible || !this.width || !patches) return null;
    const selection = selections.get(this.host.data.link);
    const wanted = [this.figure, patches.at(-1), this.progress(), selection, this.width, this.height, this.ink];
    return wanted.every((part, i) => part === this.shown[i]) ? null : wanted;
  }

  get upToDate() {
    return !this.drawing && !this.wanted();
  }

  // This chart's patches up to the frame in view; null while its reel is on the way.
  patches() {
    const { key, reel: wanted } = this.host.data;
    const own = this.patch ? [this.patch] : [];
    if (!wanted) return own;
    const reel = reels.get(wanted.key);
    if (reel?.id !== wanted.id) return this.story || !this.patch ? null : own;
    // In a new look, the old picture stays until the same frame has been drawn anew.
    if (reel.index >= reel.shots.length && this.story === reel.story && this.shown[1]) return null;
    const patches = reel.shots.slice(0, reel.index + 1).map((shot) => shot.patches[key]).filter(Boolean);
    return patches.length ? patches : own;
  }

  // How far this chart's points have glided to their places in the frame in view.
  progress() {
    if (!this.host.data.reel) {
      return this.earlier && this.patch?.glide ? Math.min((performance.now() - this.patchedAt) / GLIDE_MS, 1) : 1;
    }
    const reel = reels.get(this.host.data.reel.key);
    return reel?.shots[reel.index]?.patches[this.host.data.key]?.glide ? Math.min(reel.progress, 1) : 1;
  }

  async draw(patches, progress, selection) {
    const { ink, paper } = this.host.data;
    const swaps = new Map([[ink, this.ink], [paper, this.paper]]);
    let { data, layout } = themed(this.figure, swaps);
    const patch = themed(patches.at(-1) ?? {}, swaps);
    if (progress < 1) glide(patch, this.host.data.reel ? patches.at(-2) : this.earlier, progress);
    for (const traces of [patch.data ?? {}, joinExtensions(patches)]) {
      for (const [index, attributes] of Object.entries(traces)) assign(data[index], attributes);
    }
    assign(layout, patch.layout);
    if (progress < 1 && !selection?.size) {
      const quick = data.filter((trace) => trace.meta === "quick");
      layout.shapes = [...(layout.shapes ?? []), ...quick.flatMap(asShapes)];
      data = data.map((trace) => (quick.includes(trace) ? { visible: false } : trace));
    }
    assign(layout, { width: this.width, height: this.height, "font.family": this.font });
    const room = this.div.closest("[data-testid=stMain]")?.clientWidth;
    if (room < ROOMY_PAGE) scaleFonts(layout, Math.max(room / ROOMY_PAGE, 0.72));
    const { reel, figure } = this.host.data;
    layout.uirevision = reel ? `${this.story} ${layout.uirevision}` : (layout.uirevision ?? figure);
    // A lasso's outline goes once its samples are known: the points under it move on.
    assign(layout, { selections: [], selectionrevision: this.outlines });
    if (selection?.size) highlight(data, layout, selection, this.ink, this.paper);
    this.drawing = true;
    try {
      await this.Plotly.react(this.div, data, layout, CONFIG);
    } finally {
      this.drawing = false;
    }
    if (!this.div.dataset.draws) this.listen();
    this.div.dataset.draws = Number(this.div.dataset.draws ?? 0) + 1;
    requestAnimationFrame(() => this.refresh());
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

// Fades all other samples and rings the chosen ones. The rings leave hovering as it was.
function highlight(data, layout, selection, ink, paper) {
  const drawn = new Set();
  for (const trace of data.filter(({ customdata, x }) => customdata?.length && x?.length)) {
    const chosen = [...trace.customdata.keys()].filter((i) => selection.has(trace.customdata[i]));
    const [selected, unselected] = [1, 0.15].map((opacity) => ({ marker: { opacity } }));
    Object.assign(trace, { selectedpoints: chosen, selected, unselected });
    const [x, y] = [trace.x, trace.y].map((values) => chosen.map((i) => values[i]));
    const marker = { symbol: "circle-open", color: ink, size: selection.size > 1 ? 8 : 15, line: { width: 1.3 } };
    const { xaxis, yaxis } = trace;
    data.push({ type: "scatter", mode: "markers", hoverinfo: "skip", showlegend: false, x, y, xaxis, yaxis, marker });
    for (const i of chosen) if (!isNaN(trace.x[i])) drawn.add(trace.customdata[i]);
  }
  layout.showlegend ??= false;
  if (drawn.size === selection.size) return;
  const text = `${drawn.size} of the ${selection.size} selected are drawn here`;
  const place = { xref: "paper", yref: "paper", x: 1, y: 0, xanchor: "right", yanchor: "bottom" };
  layout.annotations = [...(layout.annotations ?? []), { text, showarrow: false, bgcolor: paper, ...place }];
}

export default async function (host) {
  const Plotly = await loadPlotly(host.data.plotly);
  const parent = host.parentElement;
  if (!charts.has(parent.mvChart)) parent.mvChart = new Chart(parent, Plotly);
  parent.mvChart.update(host);
}
