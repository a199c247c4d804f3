// The part of the explorer that follows one token, from its row of X to its output.

const ENTRIES_SHOWN = 4;

// `rows` maps a token's number to its cells.
function step(number, name, formula, rows, words, role) {
  const lines = [...rows].map(([token, cells]) => element("tr", {}, element("th", { scope: "row" }, String(token)), ...cells));
  const title = element("b", {}, `${number}. ${words[name]} `, role ? letter(role) : "");
  const caption = element("caption", {}, title, element("div", { className: "qkv-quiet" }, formula));
  return element("table", { className: `qkv-step-${name}` }, caption, ...lines);
}

function vectorCells(vector, role) {
  const cells = vector.slice(0, ENTRIES_SHOWN).map((value) => {
    const cell = element("td", {}, value.toFixed(2).replace("-0.00", "0.00"));
    const share = 12 + 15 * Math.min(Math.abs(value), 2);
    cell.style.background = `color-mix(in srgb, ${role ? `var(--qkv-${role})` : "grey"} ${share}%, transparent)`;
    return cell;
  });
  return vector.length > ENTRIES_SHOWN ? [...cells, element("th", {}, "…")] : cells;
}

function tokenPath(result, { token, d_k, scaled, causal, projections }, words) {
  const from = (x, matrix) => (projections === "none" ? x : `${x} W_${matrix}`);
  const sized = (formula, size) => fill(words.sized, { formula, size });
  const own = (name, role) => new Map([[token, vectorCells(result[name][token], role)]]);
  const every = (name, role) => result[name].map((vector) => vectorCells(vector, role)).entries();
  const column = (name) => result[name][token].map((value, j) => [mapCell(name, value, causal && j > token)]).entries();
  const line = (...steps) => element("div", { className: "qkv-maps" }, ...steps);
  return [
    line(
      step(1, "row", sized("x", result.tokens[token].length), own("tokens"), words),
      step(2, "query", sized(`q = ${from("x", "q")}`, d_k), own("queries", "Q"), words, "Q"),
    ),
    line(
      step(3, "keys", sized(`K = ${from("X", "k")}`, d_k), every("keys", "K"), words, "K"),
      step(4, "score", scaled ? "s = q · k / √d_k" : "s = q · k", column("scores"), words),
      step(5, "weight", "p = softmax(s)", column("weights"), words),
      step(6, "values", sized(`V = ${from("X", "v")}`, d_k), every("values", "V"), words, "V"),
    ),
    line(step(7, "output", words.mix, own("outputs", "V"), words)),
  ];
}
