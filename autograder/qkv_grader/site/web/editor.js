import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const DAY = 86_400_000;

export function makeEditor(parent, { source, label, isCode, isShort, changed, run }) {
  const shiftEnter = () => (run(), true);
  const view = new EditorView({
    doc: source,
    parent,
    extensions: [
      history(),
      keymap.of([{ key: "Shift-Enter", run: shiftEnter }, { key: "Mod-Enter", run: shiftEnter }]),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      isCode ? [pythonLanguage, syntaxHighlighting(classHighlighter), bracketMatching()] : EditorView.lineWrapping,
      isCode && !isShort ? [lineNumbers(), indentOnInput(), indentUnit.of("    "), keymap.of([indentWithTab])] : [],
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
    ],
  });
  // Whoever only passes through with Tab is not caught. Any other key, or a click, ends that.
  view.contentDOM.addEventListener("focus", () => view.setTabFocusMode(DAY));
  view.contentDOM.addEventListener("click", () => view.setTabFocusMode(false));
  return {
    focus: () => view.focus(),
    show: (text) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } }),
  };
}
