// Says how many samples are selected, clears them, and tells the server of a single one.

import { charts, refreshCharts, selections } from "./shared.js";

class SelectionBar {
  constructor(parent) {
    const innerHTML = "<b></b><button>Close</button>";
    this.bar = Object.assign(document.createElement("div"), { className: "mv-selection", innerHTML });
    parent.append(this.bar);
    this.bar.lastChild.onclick = () => {
      selections.delete(this.host.data.link);
      refreshCharts();
    };
    this.told = null;
  }

  // Called with the charts, whenever a selection may have changed.
  refresh() {
    if (!this.bar.isConnected) return charts.delete(this);
    const { link } = this.host.data;
    const rows = [...(selections.get(link) ?? [])];
    this.bar.hidden = !rows.length;
    this.bar.firstChild.textContent = `${rows.length} sample${rows.length === 1 ? "" : "s"} selected`;
    const single = rows.length === 1 ? `${link} ${rows[0]}` : null;
    if (single !== this.told) this.host.setStateValue("single", (this.told = single));
  }
}

export default function (host) {
  const selection = (host.parentElement.mvSelection ??= new SelectionBar(host.parentElement));
  selection.host = host;
  charts.add(selection);
  selection.refresh();
}
