// A lesson that runs in the page: its editors, its checks and the learner's notebook.
import { element, fetched, fill, notice, whenNear } from "./helpers.js";
import { Python } from "./python.js";
import { Run, stopButton } from "./running.js";
import { Work } from "./work.js";

const ID_NAME = "student_id";

class Lesson {
  constructor({ id, cells, exercises, files, words }) {
    Object.assign(this, { id, exercises, words, due: [], work: new Work(id), python: new Python(files) });
    this.cells = cells.map((cell) => this.placed(cell, document.querySelector(`.qkv-cell[data-at="${cell.at}"]`)));
    this.answers = this.cells.filter((cell) => cell.role === "answer");
    const scratch = document.querySelector("[data-scratch]");
    const own = { at: -1, name: "(scratch)", role: "scratch", isCode: true, source: "" };
    this.editable = [...this.answers, ...(scratch ? [this.placed(own, scratch)] : [])];
  }

  placed(given, node) {
    const part = (name) => node?.querySelector(`.qkv-${name}`);
    const cell = { ...given, node, stub: given.source, status: part("status"), result: part("result") };
    cell.focus = () => (cell.editor ?? part("run"))?.focus();
    part("run")?.addEventListener("click", () => this.run(cell));
    return cell;
  }

  restore() {
    for (const cell of this.editable) {
      const kept = this.work.read(cell.name);
      if (typeof kept?.source !== "string") continue;
      if (cell.asked && kept.asked !== cell.asked) {
        if (kept.source !== cell.stub) cell.result.replaceChildren(notice(fill(this.words.changed, { answer: kept.source })));
        continue;
      }
      const isNew = kept.source !== cell.source;
      Object.assign(cell, { source: kept.source, passed: kept.passed });
      if (isNew && cell.editor) cell.editor.show(cell.source);
      else if (isNew) cell.node.querySelector(".qkv-editor pre").textContent = cell.source;
      if (isNew) this.outdate(cell);
    }
    this.showProgress();
  }

  keep(cell) {
    const { source, passed, asked } = cell;
    if (!this.work.write(cell.name, { source, passed, asked }) && !cell.warning) {
      cell.node.append((cell.warning = notice(this.words.notKept)));
    }
    this.showProgress();
  }

  edited(cell, source) {
    if (source === cell.source) return;
    Object.assign(cell, { source, passed: false });
    this.outdate(cell);
    this.keep(cell);
  }

  // No result may pass for one of the code as it now stands. Numbers drawn for another id go.
  outdate(cell) {
    if (cell.name === ID_NAME) this.numbers.forEach((one) => one.result.replaceChildren());
    const checks = this.cells.filter((one) => one.role === "check" && one.at > cell.at && cell.asked);
    if (cell.asked) cell.result.replaceChildren();
    for (const { result } of [cell, ...checks]) {
      if (result?.firstChild && !result.querySelector(".qkv-stale")) {
        result.prepend(element("p", { className: "qkv-caption qkv-stale" }, this.words.stale));
      }
    }
  }

  showProgress() {
    const exercises = this.answers.filter((cell) => this.exercises.includes(cell.name));
    for (const cell of exercises) cell.node.querySelector(".qkv-passed").hidden = !cell.passed;
    const tally = { passed: exercises.filter((cell) => cell.passed).length, count: exercises.length };
    for (const place of document.querySelectorAll(".qkv-tally")) place.textContent = fill(this.words.tally, tally);
  }

  async makeEditors() {
    const { makeEditor } = await import("./editor.js");
    for (const cell of this.editable) {
      const place = cell.node.querySelector(".qkv-editor");
      const hadFocus = document.activeElement === place;
      const runs = Boolean(cell.node.querySelector(".qkv-run"));
      place.replaceChildren();
      place.removeAttribute("tabindex");
      cell.editor = makeEditor(place, {
        source: cell.source,
        label: cell.role === "scratch" ? this.words.scratch : fill(this.words.editor, cell),
        isCode: cell.isCode,
        isShort: cell.node.classList.contains("qkv-short"),
        changed: (source) => this.edited(cell, source),
        run: () => (runs ? this.run(cell) : this.moveOn(cell)),
      });
      if (hadFocus) cell.focus();
    }
  }

  // A quiz answer is kept as it is typed, and has nothing to run.
  moveOn(cell) {
    this.cells.find((one) => one.at > cell.at && one.node)?.focus();
  }

  get numbers() {
    return this.cells.filter((cell) => cell.role === "numbers");
  }

  shownBy(cell) {
    if (cell.name === ID_NAME) return [cell, ...this.numbers];
    if (cell.role === "numbers") return this.numbers;
    const check = this.cells.find((one) => one.name === `test_${cell.name}` && !one.node);
    return check ? [cell, { ...check, result: cell.result }] : [cell];
  }

  // One at a time. The run ahead may never end, and may be far off the screen.
  async run(cell) {
    if (this.due.includes(cell)) return;
    if (this.due.push(cell) > 1) return cell.status.append(stopButton(this.python, this.words), this.words.waiting);
    while (this.due.length) await this.perform(this.due[0]).finally(() => this.due.shift());
  }

  async perform(cell) {
    const shown = this.shownBy(cell);
    const end = cell.role === "scratch" ? Infinity : shown[0].at;
    const before = this.cells.filter((one) => one.at < end && one.isCode && !["check", "numbers"].includes(one.role));
    const run = new Run(cell, before, shown, this.words);
    await run.perform(this.python);
    const editedSince = [...run.sources].filter(([one, source]) => one.source !== source);
    editedSince.forEach(([one]) => this.outdate(one));
    if (this.exercises.includes(cell.name) && run.current && run.sources.get(cell) === cell.source) {
      cell.passed = run.items.findLast((item) => item.id === cell.name)?.status === "passed";
      this.keep(cell);
    }
  }

  // What the notebook's last check would say of the file.
  shortcomings() {
    const isBlank = ({ source, stub }) => ["", stub.trim()].includes(source.trim());
    const names = this.answers.filter(isBlank).map(({ name }) => `\`${name}\``);
    const id = this.answers.find(({ name }) => name === ID_NAME);
    const lacksId = id && (isBlank(id) || /=\s*(["']\s*["']|None)?\s*$/.test(id.source));
    return [
      ...(names.length ? [fill(this.words.unanswered, { names: names.join(", ") })] : []),
      ...(lacksId ? [this.words.noId] : []),
    ];
  }

  async download(link) {
    const notebook = await (await fetched(link.href)).json();
    for (const cell of notebook.cells) {
      const answer = this.answers.find(({ name }) => name === cell.metadata.nbgrader?.grade_id);
      if (answer) cell.source = answer.source.split(/(?<=\n)/);
    }
    const file = new Blob([`${JSON.stringify(notebook, null, 1)}\n`], { type: "application/x-ipynb+json" });
    element("a", { href: URL.createObjectURL(file), download: link.download }).click();
  }
}

export function startLesson(settings) {
  const lesson = new Lesson(settings);
  lesson.restore();
  // Another tab, or the way back from the other language, may have newer work.
  for (const event of ["storage", "pageshow"]) addEventListener(event, () => lesson.restore());
  const editors = document.querySelectorAll(".qkv-editor");
  whenNear(editors, () => lesson.makeEditors().catch(() => editors.forEach((node) => node.after(notice(settings.words.cannotFetch)))));
  for (const link of document.querySelectorAll(".qkv-download")) {
    // A link could be saved from its menu, and would give the notebook without the answers.
    const said = element("div", { className: "qkv-downloaded", role: "status" });
    const tell = (texts) => said.replaceChildren(...texts.map(notice));
    const onclick = () => lesson.download(link).then(() => lesson.shortcomings(), () => [settings.words.cannotFetch]).then(tell);
    link.parentNode.after(said);
    link.replaceWith(element("button", { className: link.className, onclick }, link.textContent));
  }
}
