// The browser's half of table.py. Everything is set as text, never as HTML.
function render({ model, el }) {
  el.dataset.table = model.get("name");
  const table = el.appendChild(document.createElement("table"));
  let asked = false, order;

  function mark(reveal = true) {
    for (const row of table.tBodies[0]?.rows ?? []) {
      const selected = row.dataset.key === model.get("selected");
      row.classList.toggle("qx-selected", selected);
      if (!selected || !reveal) continue;
      const hidden = row.offsetTop < el.scrollTop + row.offsetHeight ||
        row.offsetTop + row.offsetHeight > el.scrollTop + el.clientHeight;
      if (hidden) el.scrollTop = row.offsetTop - el.clientHeight / 2;
    }
  }

  function draw() {
    const { columns = [], cells = [], numeric, keys, sort, clickable, empty } = model.get("content");
    const active = table.contains(document.activeElement) && document.activeElement;
    const focused = active && (active.dataset.key ?? active.textContent);
    table.replaceChildren();
    table.classList.toggle("qx-clickable", Boolean(clickable));
    const head = table.createTHead().insertRow();
    columns.forEach((name, i) => {
      const cell = head.appendChild(document.createElement("th"));
      cell.classList.toggle("qx-number", numeric[i]);
      if (sort?.[0] === i) cell.ariaSort = sort[1] ? "ascending" : "descending";
      const button = cell.appendChild(document.createElement("button"));
      button.textContent = name;
      button.onclick = () => model.send({ sort: i });
      if (focused === name) button.focus();
    });
    const body = table.createTBody();
    cells.forEach((values, r) => {
      const row = body.insertRow();
      row.dataset.key = keys[r];
      values.forEach((value, i) =>
        Object.assign(row.insertCell(), { textContent: value, className: numeric[i] ? "qx-number" : "" }));
      if (!clickable) return;
      row.tabIndex = r ? -1 : 0;
      if (focused === keys[r]) row.focus({ preventScroll: true });
      row.onclick = () => model.send({ click: keys[r] });
      row.onkeydown = (event) => {
        const target = { Enter: row, ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
        if (!target) return;
        event.preventDefault();
        target.focus();
        target.click();
      };
    });
    if (!cells.length && empty) table.createCaption().textContent = empty;
    mark(!asked && order !== String(keys)); // new values alone leave the scrolling to the reader
    order = String(keys);
    asked = false;
  }

  el.onscroll = () => {
    const { cells, total } = model.get("content");
    if (asked || cells.length >= total || el.scrollTop + 2 * el.clientHeight < el.scrollHeight) return;
    asked = true;
    model.send({ more: true });
  };
  model.on("change:content", draw);
  model.on("change:selected", mark);
  draw();
}

export default { render };
