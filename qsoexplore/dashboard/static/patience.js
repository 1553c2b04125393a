// anywidget 0.11 leaves a widget blank for good if it takes 2 s to start, which a busy computer can exceed.
globalThis.qxTimeout ??= AbortSignal.timeout.bind(AbortSignal);
AbortSignal.timeout = (ms) => globalThis.qxTimeout(ms === 2000 ? 120000 : ms);
