// The browser's half of DropZone. Each piece is sent once the kernel has the one before.
function render({ model, el }) {
  el.innerHTML = '<label><input type="file"><b></b><span></span></label>';
  const [input, title, status] = el.firstChild.children;
  const limit = `${model.get("limit") / 1e6} MB`;
  const say = (heading, detail, failed = false) => {
    title.textContent = heading;
    status.textContent = detail;
    status.className = failed ? "qx-error" : "";
  };
  say("Drop a light curve here", `or click to choose a file of up to ${limit}`);

  let onReply = null;
  model.on("msg:custom", (reply) => onReply?.(reply));
  const post = (message, bytes) =>
    new Promise((resolve) => {
      onReply = resolve;
      model.send(message, undefined, [bytes]);
    });

  async function upload(file) {
    if (!file || input.disabled) return;
    if (file.size > model.get("limit")) {
      return say(file.name, `is over the limit of ${limit}; use qsoexplore fit or import for it.`, true);
    }
    input.disabled = true;
    try {
      for (let start = 0, last = false; !last; start += model.get("piece")) {
        say(file.name, `Sending, ${Math.round((100 * start) / (file.size || 1))}%`);
        const end = start + model.get("piece");
        last = end >= file.size;
        const reply = await post({ name: file.name, start, last }, await file.slice(start, end).arrayBuffer());
        if (reply.failed) throw new Error("interrupted");
      }
      say(file.name, "Drop or choose another file");
    } catch {
      say(file.name, "could not be sent; choose one file, not a folder, and try again.", true);
    } finally {
      input.disabled = false;
    }
  }

  input.onchange = () => {
    const [file] = input.files;
    input.value = ""; // so that the same file, once mended, can be chosen again
    upload(file);
  };
  el.ondragover = el.ondragleave = el.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    el.toggleAttribute("data-over", event.type === "dragover");
    if (event.type === "drop") upload(event.dataTransfer.files[0]);
  };
}

export default { render };
