// A JupyterLab extension that only `qkv start` loads. It imports nothing, so it needs no bundler:
// this file is the container that JupyterLab expects of a prebuilt extension.
(() => {
  const PAGE = "contents.md";
  const FACTORY = "Markdown Preview";
  const POLL_MILLISECONDS = 1000;
  const WIDGET = "application/vnd.jupyter.widget-view+json";
  const WIDGET_GONE = "Error displaying widget: model not found";

  async function reloadIfChanged(app) {
    const shown = [...app.shell.widgets("main")].find(
      (widget) => widget.context?.path === PAGE && widget.isVisible,
    );
    const context = shown?.context;
    if (!context?.isReady || context.model.dirty || document.hidden) return;
    const saved = await app.serviceManager.contents.get(PAGE, { content: false });
    if (saved.last_modified !== context.contentsModel.last_modified) await context.revert();
  }

  async function showContents(app) {
    await app.restored;
    // A link straight to a notebook, or a reload while at work on one, stays there.
    if (!app.shell.currentWidget?.context) {
      await app.commands.execute("docmanager:open", { path: PAGE, factory: FACTORY });
    }
    app.docRegistry.setDefaultWidgetFactory("markdown", FACTORY);
  }

  // Notebooks that version 0.1.0 ran hold no stand-in for a widget that is gone. Without its
  // widget, such an output shows the picture or the words that were saved with it.
  function showFallbacks(app) {
    for (const cell of app.shell.currentWidget?.content?.widgets ?? []) {
      const area = cell.outputArea;
      if (!area || area.node.querySelector(".qkv-stand-in, .qkv-widget")) continue;
      area.widgets.forEach((shown, index) => {
        const output = area.model.get(index);
        if (!output?.data[WIDGET] || !shown.node.textContent.includes(WIDGET_GONE)) return;
        const { [WIDGET]: _, ...data } = output.data;
        area.model.set(index, { ...output.toJSON(), data });
      });
    }
  }

  const plugin = {
    id: "qkv-contents:plugin",
    autoStart: true,
    activate(app) {
      showContents(app).catch(console.warn);
      setInterval(() => reloadIfChanged(app).catch(console.debug), POLL_MILLISECONDS);
      setInterval(() => showFallbacks(app), POLL_MILLISECONDS);
    },
  };

  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["qkv-contents"] = {
    init() {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
