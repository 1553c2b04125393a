// The browser's half of kit.Dial. Unlike ipywidgets' sliders, it never sends back a value of its own rounding.
const STEPS = 400;

function render({ model, el }) {
  el.dataset.dial = model.get("name");
  el.innerHTML = `<span>${model.get("label")}</span><input type="range" max="${STEPS}"><input type="number" step="any">`;
  const [label, slider, box] = el.children;
  slider.ariaLabel = box.ariaLabel = label.textContent;
  const [warp, unwarp] = model.get("log") ? [Math.log, Math.exp] : [Number, Number];
  const ends = () => model.get("limits").map(warp);
  let dragging = false;

  function show() {
    const [low, high] = ends();
    const value = model.get("value");
    if (!dragging) slider.value = (STEPS * (warp(value) - low)) / (high - low);
    slider.ariaValueText = box.value = Number(model.get("log") || Math.abs(value) >= 1 ? value.toPrecision(4) : value.toFixed(4));
    slider.disabled = box.disabled = model.get("disabled");
  }

  function send(value) {
    if (!Number.isFinite(value)) return show();
    model.set("value", value);
    model.save_changes();
  }

  slider.oninput = () => {
    const [low, high] = ends();
    send(Number(unwarp(low + ((high - low) * slider.value) / STEPS).toPrecision(model.get("log") ? 3 : 5)));
  };
  slider.onpointerdown = () => (dragging = true);
  slider.onpointerup = slider.onpointercancel = () => (dragging = false);
  box.onchange = () => send(box.valueAsNumber);
  for (const name of ["value", "limits", "disabled"]) model.on(`change:${name}`, show);
  show();
}

export default { render };
