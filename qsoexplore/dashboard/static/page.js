// The browser's half of page.py.
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", " ": "Space" };
const standalone = "voila" in document.body.dataset; // in JupyterLab, the address and the keys are not ours

// Whether the focused control has its own use for the key.
function isTaken({ target, key }) {
  if (key.startsWith("Page")) return Boolean(target.closest("dialog")); // a presenter's remote sends these
  if (target.closest("dialog, textarea, select, input:not([type=checkbox], [type=range])")) return true;
  if (key.startsWith("Arrow")) return Boolean(target.closest("[role=slider], [type=range]"));
  return [" ", "Enter"].includes(key) && Boolean(target.closest("button, a, input, tr"));
}

function showHelp(el, shortcuts) {
  el.innerHTML = '<dialog><h3>Keyboard</h3><dl></dl><p>Tab reaches every control, and the arrow keys move sliders.</p>' +
    '<form method="dialog"><button class="jupyter-button">Close</button></form></dialog>';
  for (const [key, help] of Object.entries(shortcuts)) {
    for (const [tag, textContent] of [["dt", KEY_NAMES[key] ?? key], ["dd", help]]) {
      el.querySelector("dl").append(Object.assign(document.createElement(tag), { textContent }));
    }
  }
  el.firstChild.showModal();
}

function render({ model, el }) {
  const listening = new AbortController();
  let app, opened;

  function applyLook() {
    for (const [name, on] of Object.entries(model.get("look"))) app?.classList.toggle(`qx-${name}`, on);
    dispatchEvent(new Event("qx-look"));
  }

  // Browsers limit how often the address may change, so a slider's drag writes it once.
  let writing;
  function writeAddress() {
    clearTimeout(writing);
    if (opened && standalone) writing = setTimeout(() => history.replaceState(null, "", `?${model.get("query")}`), 150);
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (event.key === "Escape" && event.target.matches("input, select")) app.focus();
    if (isTaken(event) || !(event.key in model.get("shortcuts"))) return;
    event.preventDefault();
    model.send({ type: "key", key: event.key });
  }

  // The view is rendered before it is put on the page.
  const attached = new ResizeObserver(() => {
    if (app || !(app = el.closest(".qx-app"))) return;
    app.tabIndex = -1;
    app.dataset.lmSuppressShortcuts = "true";
    (standalone ? document : app).addEventListener("keydown", onKey, { signal: listening.signal });
    const preferred = standalone ? matchMedia("(prefers-color-scheme: dark)").matches
      : document.body.dataset.jpThemeLight === "false";
    const dark = JSON.parse(localStorage.getItem("qx-dark")) ?? preferred;
    app.classList.toggle("qx-dark", dark);
    model.send({ type: "open", query: standalone ? location.search : "", dark });
  });
  attached.observe(el);

  model.on("change:query", writeAddress);
  model.on("change:look", () => {
    const { dark } = model.get("look");
    if (opened && dark !== app.classList.contains("qx-dark")) localStorage.setItem("qx-dark", dark);
    applyLook();
  });
  model.on("msg:custom", ({ type }) => {
    if (type === "help") showHelp(el, model.get("shortcuts"));
    if (type === "search") app.querySelector(".qx-search input").select();
    if (type === "opened" && app) {
      opened = app.dataset.opened = true;
      if (model.get("look").projector) applyLook();
      writeAddress();
    }
  });
  return () => (listening.abort(), attached.disconnect());
}

export default { render };
