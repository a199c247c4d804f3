// The quiz player. Its state stays in the page: nothing is sent back to the kernel.

class Game {
  constructor(questions) {
    this.questions = questions;
    this.drawsSeen = new Map();
    this.begin(questions);
  }

  begin(round) {
    Object.assign(this, { round, position: 0, missed: [], chosen: [], text: "", answered: false });
  }

  get question() {
    return this.round[this.position];
  }

  get several() {
    return this.question.key.length > 1;
  }

  // The numbers of a typed-number question.
  get drawn() {
    const draws = this.question?.draws;
    return draws?.[(this.drawsSeen.get(this.question) ?? 0) % draws.length];
  }

  get typed() {
    return readNumbers(this.text, this.drawn.values[0].length, this.question.tolerance > 0);
  }

  get which() {
    return whichValue(this.typed, this.drawn.values, this.question.tolerance);
  }

  get ready() {
    return Boolean(this.drawn ? this.typed : this.chosen.length);
  }

  get right() {
    return this.drawn ? this.which === 0 : String(this.chosen) === String(this.question.key);
  }

  get mayRedraw() {
    return this.answered && this.question.draws?.length > 1;
  }

  redraw() {
    this.drawsSeen.set(this.question, (this.drawsSeen.get(this.question) ?? 0) + 1);
    Object.assign(this, { chosen: [], text: "", answered: false });
  }

  choose(number) {
    if (!this.question || this.answered || number > this.question.options.length) return;
    const others = this.several ? this.chosen.filter((other) => other !== number) : [];
    const untick = this.several && this.chosen.includes(number);
    this.chosen = untick ? others : [...others, number].sort();
  }

  move(step) {
    const count = this.question?.options.length;
    if (!count || this.several) return;
    const from = this.chosen[0] ?? (step > 0 ? 0 : 1);
    this.choose(((from + step + count - 1) % count) + 1);
  }

  advance() {
    if (!this.question) {
      this.begin(this.missed.length ? this.missed : this.questions);
    } else if (this.answered) {
      if (!this.right) this.missed.push(this.question);
      this.redraw();
      this.position += 1;
    } else if (this.ready) {
      this.answered = true;
    }
  }
}

function options(game, act) {
  const list = element("div", { className: "qkv-options", role: game.several ? "group" : "radiogroup" });
  game.question.options.forEach((innerHTML, index) => {
    const chosen = game.chosen.includes(index + 1);
    const option = element(
      "div",
      {
        className: "qkv-option",
        role: game.several ? "checkbox" : "radio",
        ariaChecked: String(chosen),
        ariaDisabled: String(game.answered),
        onclick: () => act(() => game.choose(index + 1)),
      },
      element("kbd", {}, String(index + 1)),
      element("span", { innerHTML }),
    );
    list.append(option);
  });
  return list;
}

function verdict(game, words) {
  const { explanations, key } = game.question;
  const partly = !game.right && !game.drawn && game.chosen.every((number) => key.includes(number));
  return element(
    "div",
    { className: `qkv-verdict ${game.right ? "qkv-right" : "qkv-wrong"}` },
    element("strong", {}, game.right ? `✓ ${words.right}` : `✗ ${words.wrong}`),
    ...game.chosen.map((n) => element("div", { innerHTML: `${n}. ${explanations[n - 1]}` })),
    partly ? words.incomplete : "",
    game.drawn && game.which >= 0 ? element("div", { innerHTML: explanations[game.which] }) : "",
    game.mayRedraw && !game.right ? element("div", {}, fill(words.keyWas, game.drawn)) : "",
  );
}

function screen(game, words, act) {
  const count = game.round.length;
  const progress = element("progress", { max: count, value: game.position + game.answered });
  const footer = (label, hint, disabled = false) =>
    element(
      "div",
      { className: "qkv-row" },
      element("button", { disabled, tabIndex: -1, onclick: () => act(() => game.advance()) }, label),
      game.mayRedraw ? element("button", { tabIndex: -1, onclick: () => act(() => game.redraw()) }, words.redraw) : "",
      element("span", { className: "qkv-quiet qkv-keys" }, hint),
      element("span", { className: "qkv-quiet qkv-unfocused" }, words.focus),
    );
  if (!game.question) {
    const whole = game.questions.length;
    return [
      element("div", { className: "qkv-row" }, progress),
      element("p", {}, element("strong", {}, fill(words.summary, { right: whole - game.missed.length, whole }))),
      element("p", {}, words.reminder),
      footer(game.missed.length ? words.retry : words.restart, words.goOn),
    ];
  }
  const position = fill(words.position, { number: game.position + 1, count });
  const choosing = fill(game.several ? words.chooseSeveral : words.chooseOne, { options: game.question.options.length });
  const hint = !game.drawn ? choosing : game.drawn.values[0].length > 1 ? words.typeRow : words.typeOne;
  const buttons = game.answered ? footer(words.next, words.goOn) : footer(words.answer, hint, !game.ready);
  return [
    element("div", { className: "qkv-row" }, progress, element("span", { className: "qkv-quiet" }, position)),
    element("div", { className: "qkv-question", innerHTML: game.question.text }),
    game.drawn ? numberField(game, hint, () => (buttons.firstChild.disabled = !game.ready)) : options(game, act),
    game.answered ? verdict(game, words) : "",
    buttons,
  ];
}

function render({ model, el }) {
  const { questions, words } = model.get("content");
  const game = new Game(questions);
  const body = element("div", { ariaLive: "polite" });
  const notice = element("div", { className: "qkv-notice" }, words.practice);
  const root = element("div", { className: "qkv-widget qkv-quiz", tabIndex: 0 }, notice, body);

  const draw = () => body.replaceChildren(...screen(game, words, act));
  function act(change) {
    change();
    root.focus({ preventScroll: true });
    draw();
    root.querySelector("input:enabled")?.focus({ preventScroll: true });
  }

  root.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input") && (event.key !== "Enter" || event.isComposing);
    if (isForNotebook(event) || isTyping) return;
    // The key's position serves where an input method or a layout gives it another character.
    const digit = /^[1-6]$/.exec(event.key.normalize("NFKC")) ?? /(?<=^Digit)[1-6]$/.exec(event.code);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (digit) act(() => event.repeat || game.choose(Number(digit[0])));
    else if (event.code === "KeyN" && game.mayRedraw) act(() => game.redraw());
    else if (step) act(() => game.move(step));
    else if (event.key === "Enter") act(() => event.repeat || game.advance());
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  keepArrowKeys(root);
  draw();
  el.append(root);
  return shareKeyboard(root, root);
}

export default { render };
