// The attention explorer: six random tokens, and random weights for four heads.

const TOKENS = 6;
const WIDTH = 256;
const HEADS = 4;
const SIZES = [2, 4, 8, 16, 32, 64, 128, 256];
// Scores keep one colour scale whatever the settings, so that their growth shows.
const HALF_COLOUR_SCORE = 3;
const MANY_DRAWS = 200;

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

function attend(queries, keys, { d_k, scaled, causal }) {
  const scores = queries.map((q) => keys.map((k) => dot(q, k) / (scaled ? Math.sqrt(d_k) : 1)));
  const weights = scores.map((row, i) => {
    const allowed = row.map((score, j) => (causal && j > i ? -Infinity : score));
    const top = Math.max(...allowed);
    const powers = allowed.map((score) => Math.exp(score - top));
    return powers.map((power) => power / sum(powers));
  });
  return { scores, weights };
}

export function compute(settings) {
  const { d_k, projections, head } = settings;
  const isProjected = projections !== "none";
  const tokens = features(null, isProjected ? WIDTH : d_k);
  const queries = isProjected ? features(10 + head, d_k) : tokens;
  const keys = projections === "separate" ? features(20 + head, d_k) : queries;
  const values = isProjected ? features(30 + head, d_k) : tokens;
  const { scores, weights } = attend(queries, keys, settings);
  const outputs = weights.map((row) => range(d_k).map((at) => dot(row, values.map((value) => value[at]))));
  return { tokens, queries, keys, values, scores, weights, outputs };
}

const entropy = (weights) => sum(weights.flat().map((p) => (p > 0 ? -p * Math.log(p) : 0))) / TOKENS;

// Projected entries are close to standard normal, so these are drawn as such, which is quick.
export function meanEntropy(settings) {
  const entropies = range(MANY_DRAWS).map((number) => {
    const drawn = draws(100 + number, 2 * TOKENS, settings.d_k);
    const queries = drawn.slice(0, TOKENS);
    const keys = settings.projections === "separate" ? drawn.slice(TOKENS) : queries;
    return entropy(attend(queries, keys, settings).weights);
  });
  return sum(entropies) / MANY_DRAWS;
}

function measures({ scores, weights }, settings) {
  const all = scores.flat();
  const mean = sum(all) / all.length;
  return {
    spread: Math.sqrt(sum(all.map((score) => (score - mean) ** 2)) / all.length),
    asymmetry: Math.max(...scores.flatMap((row, i) => row.map((s, j) => Math.abs(s - scores[j][i])))),
    entropy: entropy(weights),
    many: meanEntropy(settings),
    self: sum(weights.map((row, i) => row[i])) / TOKENS,
  };
}

function mapCell(name, value, blocked) {
  const strength = name === "weights" ? value : Math.abs(value) / (Math.abs(value) + HALF_COLOUR_SCORE);
  const digits = Math.abs(value) < 10 ? 2 : Math.abs(value) < 100 ? 1 : 0;
  const node = element("td", { className: blocked ? "qkv-blocked" : "" }, value.toFixed(digits));
  // As in the lessons' plots: positive scores are red, and negative ones and weights blue.
  return blocked ? node : shaded(node, name === "scores" && value > 0 ? RED : BLUE, strength);
}

function heatmap(name, matrix, words, causal, followed) {
  const heads = range(TOKENS).map((j) => element("th", { scope: "col" }, String(j)));
  const rows = matrix.map((row, i) =>
    element(
      "tr",
      { className: i === followed ? "qkv-followed" : "" },
      element("th", { scope: "row" }, String(i)),
      ...row.map((value, j) => mapCell(name, value, causal && j > i)),
    ),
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
  const { words, start, path: place } = model.get("content");
  const settings = { ...start };
  const view = element("div", { className: "qkv-maps" });
  const root = element("div", { className: "qkv-widget qkv-explorer" });
  const steps = element("div");
  const tokens = element("div", { className: "qkv-tokens" }, words.token);
  tokens.append(...range(TOKENS).map((token) => element("button", {}, String(token))));
  const path = element("details", { className: "qkv-path", open: place !== "folded", ontoggle: draw });
  path.append(element("summary", {}, words.follow), tokens, steps);

  function draw() {
    const result = compute(settings);
    const figures = Object.entries(measures(result, settings)).map(([name, value]) => {
      const label = fill(words[name], { count: MANY_DRAWS });
      return element("div", {}, `${label}: `, element("b", { className: `qkv-${name}` }, value.toFixed(2)));
    });
    const followed = path.open ? settings.token : null;
    const maps = ["scores", "weights"].map((name) => heatmap(name, result[name], words, settings.causal, followed));
    view.replaceChildren(...maps, element("div", { className: "qkv-measures" }, ...figures));
    steps.replaceChildren(...tokenPath(result, settings, words));
    root.querySelector("[name=head]").disabled = settings.projections === "none";
  }

  function changed(name, value) {
    settings[name] = value;
    draw();
  }

  picker(tokens, words.token, (token) => changed("token", token))(settings.token);
  root.append(...controls(settings, words, changed), view, element("div", { className: "qkv-quiet" }, words.legend));
  if (place === "first") root.prepend(path);
  else root.append(path);
  draw();
  keepArrowKeys(root);
  el.append(root);
  return shareKeyboard(root, root.querySelector("input, [aria-checked=true]"));
}

export default { render };
