// The browser's half of the Review tab's Clickable.
function render({ model, el }) {
  function mark() {
    for (const part of el.querySelectorAll("[data-key]")) part.ariaCurrent = part.dataset.key === model.get("selected");
  }

  function draw() {
    el.innerHTML = model.get("html");
    mark();
  }

  el.onclick = ({ target }) => {
    const part = target.closest("[data-key]");
    if (part) model.send({ key: part.dataset.key });
  };
  model.on("change:html", draw);
  model.on("change:selected", mark);
  draw();
}

export default { render };
