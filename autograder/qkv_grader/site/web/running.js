// One run of some cells, and what the page shows of it.
import { element, fill, notice } from "./helpers.js";

const megabytes = (bytes) => (bytes / 1e6).toFixed(0);

export const stopButton = (python, words) =>
  element("button", { className: "qkv-button qkv-stop", onclick: () => python.stop() }, words.stop);

// For errors on which Python's own words leave a beginner stuck.
const ADVICE = {
  noMagics: /^\s*[%!].*\n(.*\^.*\n)?(Syntax|Indentation)Error/m,
  oddSpace: /^SyntaxError: invalid non-printable character/m,
};

export class Run {
  // `origin` is the cell that the learner ran. Each of `shown` has a `result` to write in.
  constructor(origin, before, shown, words) {
    Object.assign(this, { origin, before, shown, words, items: [] });
    this.sources = new Map([...before, ...shown].map((cell) => [cell, cell.source]));
  }

  async perform(python) {
    const { origin, words } = this;
    const stop = stopButton(python, words);
    this.label = element("span", {}, words.running);
    this.bar = element("progress", { ariaLabel: words.running });
    origin.status.replaceChildren(stop, this.bar, this.label);
    for (const cell of this.shown) cell.result.replaceChildren();
    const cells = [...this.sources].map(([cell, source]) => {
      return { at: cell.at, name: cell.name, source, shown: this.shown.includes(cell) };
    });
    const ending = await python.run(cells, (message) => this[message.kind](message));
    const hadFocus = document.activeElement === stop;
    origin.status.replaceChildren();
    if (hadFocus) origin.focus();
    this.conclude(ending);
  }

  conclude({ kind, cause }) {
    const { origin, words } = this;
    if (kind === "stopped") {
      const name = this.current?.name.replace(/^test_/, "");
      origin.result.append(notice(this.current ? fill(words.stopped, { name }) : words.cancelled));
    } else if (kind !== "finished") {
      origin.result.append(notice(words[kind]), element("pre", { className: "qkv-printed" }, fill(words.cause, { cause })));
    } else if (!this.shown.some((cell) => cell.result.firstChild)) {
      origin.result.append(element("p", { className: "qkv-caption" }, words.ran));
    }
  }

  loading({ done, whole }) {
    Object.assign(this.bar, { max: whole, value: done });
    const text = fill(this.words.loading, { done: megabytes(done), whole: megabytes(whole) });
    if (text !== this.label.textContent) this.label.textContent = text;
  }

  starting() {
    this.bar.removeAttribute("value");
    this.label.textContent = this.words.starting;
  }

  began({ at }) {
    this.current = [...this.sources.keys()].find((cell) => cell.at === at);
    this.label.textContent = this.words.running;
  }

  printed({ text }) {
    const { result } = this.current;
    if (result.lastChild?.className !== "qkv-printed") result.append(element("pre", { className: "qkv-printed" }));
    result.lastChild.append(text);
  }

  cut() {
    this.current.result.append(notice(this.words.cut));
  }

  html({ html, items }) {
    this.current.result.insertAdjacentHTML("beforeend", html);
    this.items.push(...items);
  }

  error({ text }) {
    const { current } = this;
    const trace = element("pre", { className: "qkv-printed qkv-error" }, text.trimEnd());
    const advice = Object.keys(ADVICE).filter((kind) => ADVICE[kind].test(text));
    if (this.shown.includes(current)) current.result.append(trace, ...advice.map((kind) => notice(this.words[kind])));
    else if (current.role !== "plain") this.origin.result.append(notice(fill(this.words.earlier, current)), trace);
  }
}
