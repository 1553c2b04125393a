// The browser's half of the Review tab's Form. Tags and notes are set as text, never as HTML.
const PAUSE = 300; // ms without typing, after which the note is saved
const VERDICT_KEYS = ["q", "s", "g", "u"];

function render({ model, el }) {
  const list = `qx-tags-${Math.random().toString(36).slice(2)}`;
  el.innerHTML = `<span class="qx-tags"></span><datalist id="${list}"></datalist>
    <input name="tag" list="${list}" placeholder="Tag (A)" aria-label="Add a tag" maxlength="60" autocomplete="off">
    <input name="note" placeholder="Note (N)" title="Saved as you type" aria-label="Note" maxlength="5000" autocomplete="off">`;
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

  const inApp = (target) => target === document.body || el.closest(".qx-app")?.contains(target);
  const reviewing = () => Boolean(el.closest(".qx-tab")?.offsetParent);

  // Focus is taken here, without a trip to the kernel, so that a fast typist's letters are not read as verdicts.
  function onKey(event) {
    const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
    if (typing || !inApp(event.target) || !reviewing() || event.ctrlKey || event.metaKey || event.altKey) return;
    const field = el.offsetParent && { a: tag, n: note }[event.key];
    // A key that is held down would give its verdict to objects that nobody has seen.
    if (field || (event.repeat && VERDICT_KEYS.includes(event.key))) event.preventDefault();
    if (field) field.focus();
  }

  // A menu that kept the focus after a choice by mouse would read "s" as "Stars…", and not as a verdict.
  let clicked;
  function onChoice({ target }) {
    if (target === clicked && inApp(target) && reviewing()) el.closest(".qx-app").focus();
  }

  const listening = new AbortController(), options = { capture: true, signal: listening.signal };
  addEventListener("keydown", onKey, options);
  addEventListener("pointerdown", ({ target }) => (clicked = target.closest("select")), options);
  addEventListener("change", onChoice, options);
  model.on("change:entry", draw);
  draw();
  return () => listening.abort();
}

export default { render };
