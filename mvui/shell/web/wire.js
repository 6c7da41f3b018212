// Unpacks what bridge.pack sends, and lays patches over figures.

const ARRAYS = {
  f4: Float32Array, f8: Float64Array, i1: Int8Array, u1: Uint8Array,
  i2: Int16Array, u2: Uint16Array, i4: Int32Array, u4: Uint32Array,
};

export function unpack(json) {
  return JSON.parse(json, (_, value) => (value?.bdata === undefined ? value : toArray(value)));
}

function toArray({ dtype, bdata, shape }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const flat = new ARRAYS[dtype](bytes.buffer);
  const [rows, width] = String(shape ?? flat.length).split(",").map(Number);
  if (width === undefined) return flat;
  return Array.from({ length: rows }, (_, r) => Array.from(flat.subarray(r * width, (r + 1) * width)));
}

// Plotly writes into what it is given, so it gets a copy, in the theme's colours.
export function themed(value, swaps) {
  if (typeof value === "string") return swaps.get(value) ?? value;
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map((item) => themed(item, swaps));
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, themed(v, swaps)]));
}

export function assign(target, attributes) {
  for (const [path, value] of Object.entries(attributes ?? {})) {
    const names = path.split(".");
    const last = names.pop();
    names.reduce((object, name) => (object[name] ??= {}), target)[last] = value;
  }
}

// Moves a patch's points back toward where they were in an earlier one.
export function glide(patch, earlier, progress) {
  for (const [index, trace] of Object.entries(patch.data)) {
    if (patch.glide !== true && !patch.glide.includes(Number(index))) continue;
    for (const axis of ["x", "y"]) {
      const from = earlier?.data?.[index]?.[axis];
      if (!from || from.length !== trace[axis]?.length) continue;
      trace[axis] = trace[axis].map((to, i) => (isNaN(from[i]) ? to : from[i] + (to - from[i]) * progress));
    }
  }
}

// A trace of lines, or of dots whose colours are codes, as one path a colour.
// That draws many times faster, but cannot be hovered over, so it is for traces in motion.
export function asShapes(trace) {
  const { x = [], y, line, marker } = trace;
  const paths = new Map();
  x.forEach((_, i) => {
    if (isNaN(x[i])) return;
    const spot = `${x[i].toFixed(4)},${y[i].toFixed(4)}`;
    const color = line?.color ?? marker.colorscale[marker.color[i] - marker.cmin][1];
    const stroke = line ? `${isNaN(x[i - 1]) ? "M" : "L"}${spot}` : `M${spot}L${spot}`;
    paths.set(color, (paths.get(color) ?? "") + stroke);
  });
  const [width, opacity] = line ? [line.width, trace.opacity] : [marker.size, marker.opacity];
  return [...paths].map(([color, path]) => ({ type: "path", path, opacity, layer: "below", line: { color, width } }));
}

// For each trace and attribute, the values of all the patches' "extend" parts, joined.
export function joinExtensions(patches) {
  const traces = {};
  for (const patch of patches) {
    for (const [index, attributes] of Object.entries(patch.extend ?? {})) {
      for (const [path, values] of Object.entries(attributes)) {
        const joined = ((traces[index] ??= {})[path] ??= []);
        for (const value of values) joined.push(value);
      }
    }
  }
  return traces;
}

// Scales every font of a layout, in place.
export function scaleFonts(part, factor) {
  for (const [name, value] of Object.entries(part)) {
    if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) continue;
    if (name.endsWith("font") && value.size) value.size *= factor;
    else scaleFonts(value, factor);
  }
}
