// The quiz player's typed-number questions.

// Plain numbers and fractions, or null.
function readNumbers(text, count, hasDecimals) {
  const plain = text.normalize("NFKC").replace(/[−ー]/g, "-").replaceAll("。", ".").trim();
  const whole = count === 1 && !hasDecimals && /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(plain) ? plain.replaceAll(",", "") : plain;
  const parts = whole.replace(/ *\/ */g, "/").split(/[\s,、x×()[\]]+/).filter(Boolean);
  const numbers = parts.map((part) => part.split("/").map((side) => Number(side || NaN)).reduce((a, b) => a / b));
  return numbers.length && numbers.every(Number.isFinite) && numbers.length > 1 === count > 1 ? numbers : null;
}

// 0 for the key, a diagnosed wrong value's number, or -1.
function whichValue(typed, values, tolerance) {
  const isNear = (value, at) => Math.abs(typed[at] - value) <= tolerance + 1e-13 * Math.max(1, Math.abs(value));
  return values.findIndex((row) => row.length === typed.length && row.every(isNear));
}

function numberField(game, label, changed) {
  const input = element("input", {
    className: "qkv-number",
    value: game.text,
    disabled: game.answered,
    ariaLabel: label,
    autocomplete: "off",
    oninput: () => changed((game.text = input.value)),
  });
  const given = game.drawn.given.map((line) => element("div", {}, element("code", {}, line)));
  return element("div", {}, ...given, input);
}
