// The browser's half of the Review tab's Form. Tags and notes are set as text, never as HTML.
const PAUSE = 300; // ms without typing, after which the note is saved

function render({ model, el }) {
  const list = `qx-tags-${Math.random().toString(36).slice(2)}`;
  el.innerHTML = `<span class="qx-tags"></span><datalist id="${list}"></datalist>
    <input name="tag" list="${list}" placeholder="Add a tag (A)" aria-label="Add a tag" maxlength="60" autocomplete="off">
    <input name="note" placeholder="Note (N), saved as you type" aria-label="Note" maxlength="5000" autocomplete="off">`;
  const [tags, suggestions, tag, note] = el.children;
  let shown = {}, saved = "", timer;

  const send = (change) => model.send({ survey: shown.survey, object_id: shown.object_id, ...change });

  // The kernel is told what the text replaces, so that it can keep what another tab wrote meanwhile.
  function saveNote() {
    clearTimeout(timer);
    if (note.value !== saved) send({ type: "note", text: note.value, replacing: saved });
    saved = note.value;
  }

  function saveTag() {
    if (tag.value.trim()) send({ type: "tag", text: tag.value });
    tag.value = "";
  }

  function draw() {
    const entry = model.get("entry");
    const moved = entry.object_id !== shown.object_id || entry.survey !== shown.survey;
    if (moved) saveNote(), saveTag();
    if (moved || document.activeElement !== note) note.value = saved = entry.note ?? "";
    shown = entry;
    note.disabled = tag.disabled = !entry.object_id;
    tags.replaceChildren(...(entry.tags ?? []).map((text) => Object.assign(document.createElement("button"), {
      className: "qx-chip", textContent: text, title: "Remove this tag", onclick: () => send({ type: "untag", text }),
    })));
    suggestions.replaceChildren(...(entry.suggestions ?? []).map((text) => new Option(text)));
  }

  note.oninput = () => (clearTimeout(timer), (timer = setTimeout(saveNote, PAUSE)));
  note.onblur = saveNote;
  tag.onblur = saveTag;
  el.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("input")) el.closest(".qx-app").focus();
  };

  // Focus is taken here, without a trip to the kernel, so that a fast typist's letters are not read as verdicts.
  function onKey(event) {
    const field = { a: tag, n: note }[event.key];
    const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
    const ours = event.target === document.body || el.closest(".qx-app")?.contains(event.target);
    if (!field || typing || !ours || !el.offsetParent || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    field.focus();
  }

  addEventListener("keydown", onKey, true);
  model.on("change:entry", draw);
  draw();
  return () => removeEventListener("keydown", onKey, true);
}

export default { render };
