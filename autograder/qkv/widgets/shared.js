// What the widgets share. base.py puts it in front of each.

const BLUE = [50, 130, 230];
const RED = [225, 80, 60];

const range = (count) => [...Array(count).keys()];
const fill = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);

function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function shaded(node, colour, strength) {
  node.style.background = `rgb(${colour.join(" ")} / ${0.8 * strength})`;
  return node;
}

// Q, K or V, in its colour.
function letter(role) {
  return element("b", { className: "qkv-letter", style: `color: var(--qkv-${role})` }, role);
}

// Makes the buttons in `group` one stop for Tab, among which the arrow keys choose.
// Returns what marks a button as the chosen one.
function picker(group, label, picked, columns = 1) {
  const buttons = [...group.querySelectorAll("button")];
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
  const mark = (chosen) =>
    buttons.forEach((button, at) => {
      button.ariaChecked = String(at === chosen);
      button.tabIndex = at === chosen ? 0 : -1;
    });
  const pick = (at) => {
    mark(at);
    buttons[at].focus();
    picked(at);
  };
  Object.assign(group, { role: "radiogroup", ariaLabel: label });
  buttons.forEach((button, at) => {
    Object.assign(button, { type: "button", role: "radio", onclick: () => pick(at) });
    button.onkeydown = (event) => {
      if (!(event.key in moves) || isForNotebook(event)) return;
      event.preventDefault();
      if (buttons[at + moves[event.key]]) pick(at + moves[event.key]);
    };
  });
  return mark;
}

const isForNotebook = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

// Arrow keys belong to the controls, and not to the notebook around them.
function keepArrowKeys(root) {
  root.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
}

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
