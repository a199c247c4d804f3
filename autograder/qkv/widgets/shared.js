// What both widgets use. base.py puts it in front of each.

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const isForNotebook = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

// Divides the keyboard between the widget `root` and JupyterLab. Tab enters at `entry`.
// Returns what undoes it.
function shareKeyboard(root, entry) {
  // To the notebook, a plain key is a command: "x" cuts the cell. It looks for this attribute
  // once the event has bubbled up to it.
  root.addEventListener("keydown", (event) => {
    root.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event));
    if (event.key === "Escape") root.closest(".jp-Cell")?.focus();
  });

  // Shift+Enter leaves the focus on the next cell, from where Tab would lead away. This holds
  // only until the widget is first entered, so that it traps nobody.
  const untilEntered = new AbortController();
  function enterByTab(event) {
    const cell = root.closest(".jp-Cell");
    const isNear = cell && [cell, cell.nextElementSibling].includes(event.target);
    if (event.key !== "Tab" || event.shiftKey || isForNotebook(event) || !isNear) return;
    event.preventDefault();
    entry.focus();
  }
  document.addEventListener("keydown", enterByTab, { capture: true, signal: untilEntered.signal });
  root.addEventListener("focusin", () => untilEntered.abort());
  return () => untilEntered.abort();
}
