// The attention explorer: six random tokens, and random weights for four heads.

const TOKENS = 6;
const WIDTH = 256;
const HEADS = 4;
const SIZES = [2, 4, 8, 16, 32, 64, 128, 256];
// Scores keep one colour scale whatever the settings, so that their growth shows.
const HALF_COLOUR_SCORE = 3;

const range = (count) => [...Array(count).keys()];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const dot = (a, b) => sum(a.map((value, index) => value * b[index]));

// Standard normal draws: a linear congruential generator through the Box-Muller transform.
function draws(seed, rows, columns) {
  let state = Math.imul(seed, 2654435761) >>> 0;
  const uniform = () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return range(rows).map(() => range(columns).map(normal));
}

function features(seed, size) {
  const tokens = draws(1, TOKENS, WIDTH);
  if (seed === null) return tokens.map((token) => token.slice(0, size));
  const directions = draws(seed, size, WIDTH);
  return tokens.map((token) => directions.map((direction) => dot(token, direction) / Math.sqrt(WIDTH)));
}

export function compute({ d_k, scaled, causal, projections, head }) {
  const queries = features(projections === "none" ? null : 10 + head, d_k);
  const keys = projections === "separate" ? features(20 + head, d_k) : queries;
  const scores = queries.map((q) => keys.map((k) => dot(q, k) / (scaled ? Math.sqrt(d_k) : 1)));
  const weights = scores.map((row, i) => {
    const allowed = row.map((score, j) => (causal && j > i ? -Infinity : score));
    const top = Math.max(...allowed);
    const powers = allowed.map((score) => Math.exp(score - top));
    return powers.map((power) => power / sum(powers));
  });
  return { queries, keys, scores, weights };
}

function measures({ scores, weights }) {
  const all = scores.flat();
  const mean = sum(all) / all.length;
  return {
    spread: Math.sqrt(sum(all.map((score) => (score - mean) ** 2)) / all.length),
    asymmetry: Math.max(...scores.flatMap((row, i) => row.map((s, j) => Math.abs(s - scores[j][i])))),
    entropy: sum(weights.flat().map((p) => (p > 0 ? -p * Math.log(p) : 0))) / TOKENS,
    self: sum(weights.map((row, i) => row[i])) / TOKENS,
  };
}

function heatmap(name, matrix, words, causal) {
  const cell = (value, blocked) => {
    const strength = name === "weights" ? value : Math.abs(value) / (Math.abs(value) + HALF_COLOUR_SCORE);
    const digits = Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0;
    const node = element("td", { className: blocked ? "qkv-blocked" : "" }, value.toFixed(digits));
    // As in the lessons' plots: positive scores are red, and negative ones and weights blue.
    const colour = name === "scores" && value > 0 ? "225 80 60" : "50 130 230";
    if (!blocked) node.style.background = `rgb(${colour} / ${0.8 * strength})`;
    return node;
  };
  const heads = range(TOKENS).map((j) => element("th", { scope: "col" }, String(j)));
  const rows = matrix.map((row, i) =>
    element("tr", {}, element("th", { scope: "row" }, String(i)), ...row.map((v, j) => cell(v, causal && j > i))),
  );
  const caption = element("caption", {}, words[name]);
  return element("table", { className: `qkv-${name}` }, caption, element("tr", {}, element("th"), ...heads), ...rows);
}

function controls(settings, words, changed) {
  const label = (...parts) => element("label", {}, ...parts);
  const slider = (name, values) => {
    const shown = element("output", {}, String(settings[name]));
    const input = element("input", { name, type: "range", min: 0, max: values.length - 1 });
    input.value = values.indexOf(settings[name]);
    input.oninput = () => changed(name, (shown.value = values[input.value]));
    return label(words[name], input, shown);
  };
  const box = (name) => {
    const input = element("input", { name, type: "checkbox", checked: settings[name] });
    input.oninput = () => changed(name, input.checked);
    return label(input, words[name]);
  };
  const kinds = ["none", "tied", "separate"].map((value) =>
    element("option", { value, selected: value === settings.projections }, words[value]),
  );
  const menu = element("select", { name: "projections" }, ...kinds);
  menu.oninput = () => changed("projections", menu.value);
  return [
    element("div", { className: "qkv-row" }, slider("d_k", SIZES), box("scaled"), box("causal")),
    element("div", { className: "qkv-row" }, label(words.projections, menu), slider("head", range(HEADS))),
  ];
}

function render({ model, el }) {
  const { words, start } = model.get("content");
  const settings = { ...start };
  const view = element("div", { className: "qkv-maps" });
  const root = element("div", { className: "qkv-widget qkv-explorer" });
  // Arrow keys belong to the controls, and not to the notebook around them.
  root.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());

  function draw() {
    const result = compute(settings);
    const figures = Object.entries(measures(result)).map(([name, value]) =>
      element("div", {}, `${words[name]}: `, element("b", { className: `qkv-${name}` }, value.toFixed(2))),
    );
    const maps = ["scores", "weights"].map((name) => heatmap(name, result[name], words, settings.causal));
    view.replaceChildren(...maps, element("div", { className: "qkv-measures" }, ...figures));
    root.querySelector("[name=head]").disabled = settings.projections === "none";
  }

  const inputs = controls(settings, words, (name, value) => {
    settings[name] = value;
    draw();
  });
  root.append(...inputs, view, element("div", { className: "qkv-quiet" }, words.legend));
  draw();
  el.append(root);
  return shareKeyboard(root, root.querySelector("input"));
}

export default { render };
