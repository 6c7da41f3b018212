// What players and charts share. It outlives reruns and page switches, but not a reload.

export const reels = new Map(); // key -> { id, story, shots, index, progress (to index, 0..1), playing, speed }
export const selections = new Map(); // link -> Set of customdata
export const charts = new Set();

export function refreshCharts() {
  for (const chart of charts) chart.refresh();
}
