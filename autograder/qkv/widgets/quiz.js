// The quiz player. Its state stays in the page: nothing is sent back to the kernel.

class Game {
  constructor(questions) {
    this.questions = questions;
    this.begin(questions);
  }

  begin(round) {
    Object.assign(this, { round, position: 0, missed: [], chosen: [], answered: false });
  }

  get question() {
    return this.round[this.position];
  }

  get several() {
    return this.question.key.length > 1;
  }

  get right() {
    return String(this.chosen) === String(this.question.key);
  }

  choose(number) {
    if (!this.question || this.answered) return;
    const others = this.several ? this.chosen.filter((other) => other !== number) : [];
    const untick = this.several && this.chosen.includes(number);
    this.chosen = untick ? others : [...others, number].sort();
  }

  move(step) {
    if (!this.question || this.several) return;
    const from = this.chosen[0] ?? (step > 0 ? 0 : 1);
    this.choose(((from + step + 3) % 4) + 1);
  }

  advance() {
    if (!this.question) {
      this.begin(this.missed.length ? this.missed : this.questions);
    } else if (this.answered) {
      Object.assign(this, { position: this.position + 1, chosen: [], answered: false });
    } else if (this.chosen.length) {
      this.answered = true;
      if (!this.right) this.missed.push(this.question);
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
  const partly = !game.right && game.chosen.every((number) => key.includes(number));
  return element(
    "div",
    { className: `qkv-verdict ${game.right ? "qkv-right" : "qkv-wrong"}` },
    element("strong", {}, game.right ? `✓ ${words.right}` : `✗ ${words.wrong}`),
    ...game.chosen.map((n) => element("div", { innerHTML: `${n}. ${explanations[n - 1]}` })),
    partly ? words.incomplete : "",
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
  const hint = game.several ? words.chooseSeveral : words.chooseOne;
  return [
    element("div", { className: "qkv-row" }, progress, element("span", { className: "qkv-quiet" }, position)),
    element("div", { className: "qkv-question", innerHTML: game.question.text }),
    options(game, act),
    game.answered ? verdict(game, words) : "",
    game.answered ? footer(words.next, words.goOn) : footer(words.answer, hint, !game.chosen.length),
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
  }

  root.addEventListener("keydown", (event) => {
    if (isForNotebook(event)) return;
    // The key's position serves where an input method or a layout gives it another character.
    const digit = /^[1-4]$/.exec(event.key.normalize("NFKC")) ?? /(?<=^Digit)[1-4]$/.exec(event.code);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (digit) act(() => event.repeat || game.choose(Number(digit[0])));
    else if (step) act(() => game.move(step));
    else if (event.key === "Enter") act(() => event.repeat || game.advance());
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
  draw();
  el.append(root);
  return shareKeyboard(root, root);
}

export default { render };
