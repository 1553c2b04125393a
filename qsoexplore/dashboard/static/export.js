// The browser's half of kit.Export: a button that fetches something from the kernel to save or copy.
function save(filename, bytes) {
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// The text is also shown, because browsers allow the clipboard only on localhost and HTTPS.
async function copy(el, text) {
  el.querySelector("dialog")?.remove();
  const dialog = el.appendChild(document.createElement("dialog"));
  dialog.innerHTML = '<h3></h3><pre></pre><form method="dialog"><button class="jupyter-button">Close</button></form>';
  dialog.querySelector("pre").textContent = text;
  dialog.showModal();
  getSelection().selectAllChildren(dialog.querySelector("pre"));
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  dialog.querySelector("h3").textContent = copied ? "Copied to the clipboard" : "Press Ctrl+C or ⌘C to copy";
}

function render({ model, el }) {
  const button = el.appendChild(document.createElement("button"));
  Object.assign(button, { className: "jupyter-button", textContent: model.get("label") });
  button.onclick = () => {
    button.ariaBusy = "true";
    model.send({});
  };
  model.on("msg:custom", (message, buffers) => {
    if (button.ariaBusy !== "true") return;
    button.ariaBusy = "false";
    if (!buffers.length) return;
    if (message.filename) save(message.filename, buffers[0]);
    else copy(el, new TextDecoder().decode(buffers[0]));
  });
}

export default { render };
