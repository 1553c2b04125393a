// The browser's half of plot.py.
const TYPES = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };
const CONFIG = {
  displayModeBar: false,
  showTips: false,
  doubleClick: "reset",
  typesetMath: false,
  plotGlPixelRatio: Math.max(devicePixelRatio, 1),
};
const USUAL_TYPE = 13; // pixels; figures' type grows with the page's
const CLICK_SLACK = 5; // pixels that the pointer may move within a click

// Unless page.html.j2 has loaded plotly.js, the first plot asks its kernel for it and the others share that copy.
function library(model) {
  return (globalThis.qxPlotly ??= new Promise((resolve) => {
    model.on("msg:custom", async (message, buffers) => {
      if (message.type !== "library") return;
      const url = URL.createObjectURL(new Blob([buffers[0]], { type: "text/javascript" }));
      const script = Object.assign(document.createElement("script"), { src: url });
      script.onload = () => (URL.revokeObjectURL(url), resolve(globalThis.Plotly));
      document.head.append(script);
    });
    model.send({ type: "library" });
  }));
}

function decode({ kind, shape }, bytes) {
  if (kind === "text") return JSON.parse(new TextDecoder().decode(bytes));
  const flat = new TYPES[kind](bytes);
  if (shape.length < 2) return flat;
  return Array.from({ length: shape[0] }, (_, row) => flat.subarray(row * shape[1], (row + 1) * shape[1]));
}

// A copy of the figure with its arrays in place, in the page's colours and type size.
function unpack(value, look, key = "") {
  if (typeof value === "string") return look.colours[value] ?? value;
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map((item) => unpack(item, look));
  if (value.$array) return decode(value, look.arrays.get(value.$array));
  const copy = Object.fromEntries(Object.entries(value).map(([k, item]) => [k, unpack(item, look, k)]));
  if (key.endsWith("font") && copy.size) copy.size *= look.scale;
  if (key === "margin") for (const side of "lb") if (copy[side]) copy[side] *= look.scale;
  return copy;
}

function describe(point) {
  const index = point.pointIndex ?? point.pointNumber;
  const data = ArrayBuffer.isView(point.customdata) ? Array.from(point.customdata) : point.customdata;
  return { trace: point.curveNumber, index, data: data ?? null, x: point.x, y: point.y };
}

// A translucent surface would otherwise hide the points inside it from hovers and clicks.
function pickThroughSurfaces(graph) {
  for (const trace of Object.values(graph._fullLayout.scene?._scene?.traces ?? {})) {
    if (trace.data?.hoverinfo === "skip" && trace.mesh) trace.mesh.drawPick = () => {};
  }
}

// plotly fits a scene to the height alone, which crops it in a narrow card.
function stepBack(eye, tallness) {
  for (const axis of "xyz") eye[axis] *= Math.max(1, tallness);
}

function add(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function render({ model, el }) {
  el.dataset.plot = model.get("name");
  const graph = add(el, "div", { className: "qx-graph" });
  const note = add(el, "div", { className: "qx-note" });
  const tools = add(el, "div", { className: "qx-plot-tools" });
  const loading = library(model);
  let arrays = new Map();
  let latest, hovered, pressed, drawnView;
  let dirty = false;
  let drawing = false;

  function listen() {
    graph.on("plotly_hover", (event) => (hovered = event.points[0]));
    graph.on("plotly_unhover", () => (hovered = null));
    graph.on("plotly_click", (event) => {
      if (graph.layout.scene) hovered = event.points[0];
      else model.send({ type: "click", points: [describe(event.points[0])] });
    });
    graph.on("plotly_selected", (event) => {
      if (event?.lassoPoints || event?.range) model.send({ type: "select", points: event.points.map(describe) });
    });
  }

  // In 3-D, plotly reports the start of every drag as a click, so clicks are told apart here.
  graph.addEventListener("pointerdown", (event) => (pressed = event), true);
  graph.addEventListener("pointerup", (event) => {
    const still = pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y) < CLICK_SLACK;
    if (graph.layout?.scene && still && hovered) model.send({ type: "click", points: [describe(hovered)] });
    pressed = null;
  }, true);

  // Frames that arrive faster than they can be drawn are skipped, and hidden plots wait.
  async function draw() {
    if (drawing) return;
    drawing = true;
    try {
      const Plotly = await loading;
      while (dirty && latest.data && el.clientWidth && el.clientHeight) {
        dirty = false;
        const frame = latest;
        const app = el.closest(".qx-app");
        const look = {
          arrays,
          colours: app?.matches(".qx-dark") ? model.get("dark") : {},
          scale: app ? parseFloat(getComputedStyle(app).fontSize) / USUAL_TYPE : 1,
        };
        const layout = { ...unpack(frame.layout, look), width: el.clientWidth, height: el.clientHeight };
        const camera = graph._fullLayout?.scene?._scene?.getCamera();
        if (layout.scene && camera && drawnView === layout.uirevision) layout.scene.camera = camera;
        else if (layout.scene?.camera?.eye) stepBack(layout.scene.camera.eye, layout.height / layout.width);
        const first = !graph.on;
        await Plotly.react(graph, unpack(frame.data, look), layout, CONFIG);
        if (first) listen();
        pickThroughSurfaces(graph);
        drawnView = layout.uirevision;
        if (latest.data && !latest.stale) el.dataset.state = "drawn";
        el.dataset.draws = Number(el.dataset.draws ?? 0) + 1;
        await new Promise((resolve) => setTimeout(resolve));
      }
    } finally {
      drawing = false;
    }
  }

  function redraw() {
    if (!latest) return;
    dirty = true;
    draw();
  }

  function receive(message, buffers) {
    if (message.type === "wait" && latest?.data) {
      latest.stale = true;
      el.dataset.state = "waiting";
    }
    if (message.type !== "draw") return;
    message.fresh.forEach((key, i) => {
      const { buffer, byteOffset, byteLength } = buffers[i];
      arrays.set(key, buffer.slice(byteOffset, byteOffset + byteLength));
    });
    if (message.kept.some((key) => !arrays.has(key))) return; // meant for an earlier view; ours follows
    arrays = new Map(message.kept.map((key) => [key, arrays.get(key)]));
    latest = { ...message };
    note.textContent = message.note;
    if (!message.data) el.dataset.state = "message";
    redraw();
  }

  for (const format of ["svg", "png"]) {
    const label = format.toUpperCase();
    add(tools, "button", { textContent: label, title: `Download this figure as ${label}` }).onclick = async () =>
      (await loading).downloadImage(graph, {
        format,
        filename: model.get("name"),
        width: el.clientWidth,
        height: el.clientHeight,
        scale: format === "png" ? 3 : 1,
      });
  }

  const sizes = new ResizeObserver(redraw);
  sizes.observe(el);
  addEventListener("qx-look", redraw);
  model.on("msg:custom", receive);
  model.send({ type: "ready" });
  return () => {
    sizes.disconnect();
    removeEventListener("qx-look", redraw);
    model.off("msg:custom", receive);
    loading.then((Plotly) => Plotly.purge(graph));
  };
}

export default { render };
