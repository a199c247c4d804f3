// A real model's heads. The kernel runs the model on each sentence, and sends all its weights.

const SOURCES_NAMED = 3;

// The weights of every head, each as a list of rows.
function unpack({ tokens, weights }) {
  const hundredths = Uint8Array.from(atob(weights), (byte) => byte.charCodeAt(0));
  const size = tokens.length;
  const row = (at) => Array.from(hundredths.subarray(at * size, (at + 1) * size), (p) => p / 100);
  return range(hundredths.length / size ** 2).map((head) => range(size).map((i) => row(head * size + i)));
}

function paint(canvas, matrix) {
  canvas.width = canvas.height = matrix.length;
  const image = new ImageData(matrix.length, matrix.length);
  // The root keeps a faint pattern visible at this size.
  matrix.flat().forEach((weight, at) => image.data.set([...BLUE, 255 * Math.sqrt(weight)], 4 * at));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

function headMap({ layers, heads, start, words }, picked) {
  const buttons = range(layers * heads).map((at) => {
    const title = fill(words.name, { layer: Math.floor(at / heads), head: at % heads });
    return element("button", { title, ariaLabel: title }, element("canvas"));
  });
  const label = (number) => element("span", { ariaHidden: "true" }, String(number));
  const rows = range(layers).flatMap((layer) => [label(layer), ...buttons.slice(layer * heads, (layer + 1) * heads)]);
  const node = element("div", { className: "qkv-head-map" }, label(""), ...range(heads).map(label), ...rows);
  node.style.gridTemplateColumns = `auto repeat(${heads}, minmax(0, 1fr))`;
  picker(node, words.map, picked, heads)(start.layer * heads + start.head);
  return node;
}

function weightTable(matrix, tokens, follow) {
  const label = (token, scope) => element("th", { scope, title: token }, element("span", {}, token));
  const rows = matrix.map((row, i) => {
    const cells = row.map((weight, j) => {
      if (j > i) return element("td", { className: "qkv-future" });
      return shaded(element("td", { title: `${tokens[i]} → ${tokens[j]}: ${weight.toFixed(2)}` }), BLUE, weight);
    });
    return element("tr", { onclick: () => follow(i) }, label(tokens[i], "row"), ...cells);
  });
  const top = element("tr", {}, element("th"), ...tokens.map((token) => label(token, "col")));
  return element("table", {}, top, ...rows);
}

function sources(row, position, tokens, words) {
  const largest = range(position + 1).sort((a, b) => row[b] - row[a]).slice(0, SOURCES_NAMED);
  const named = largest.filter((j) => row[j] > 0).map((j) => `“${tokens[j]}” (${j}) ${row[j].toFixed(2)}`);
  return fill(words.reads, { position, token: `“${tokens[position]}”`, sources: named.join(" · ") });
}

function render({ model, el }) {
  const content = model.get("content");
  const { words, heads, start } = content;
  let chosen = start.layer * heads + start.head;
  let tokens, matrices, followed, markFollowed;

  const input = element("input", { type: "text", name: "text", value: content.reading.text, autocomplete: "off" });
  const form = element("div", { className: "qkv-row" }, element("label", {}, words.sentence, input));
  form.append(element("button", { onclick: send }, words.show));
  const status = element("p", { className: "qkv-notice", role: "status" });
  const map = headMap(content, (at) => {
    chosen = at;
    drawHead();
  });
  const title = element("b", { className: "qkv-chosen" });
  const table = element("div", { className: "qkv-head-table" });
  const sentence = element("div");
  const reads = element("p", { className: "qkv-reads", ariaLive: "polite" });
  const axes = element("div", { className: "qkv-quiet" }, letter("Q"), ` ${words.queries} `, letter("K"), ` ${words.keys}`);
  const panes = element(
    "div",
    { className: "qkv-panes" },
    element("div", {}, element("b", {}, words.map), map),
    element("div", {}, title, axes, table),
  );
  const legend = element("div", { className: "qkv-quiet" }, words.legend);
  const view = element("div", { hidden: true }, panes, element("b", {}, words.follow), sentence, reads, legend);

  function follow(position) {
    followed = position;
    markFollowed(position);
    const row = matrices[chosen][position];
    sentence.querySelectorAll("button").forEach((button, j) => {
      shaded(button, BLUE, row[j]).lastChild.textContent = j > position ? "–" : row[j].toFixed(2);
    });
    table.querySelectorAll("tr").forEach((line, i) => line.classList.toggle("qkv-followed", i === position + 1));
    reads.textContent = sources(row, position, tokens, words);
  }

  function drawHead() {
    title.textContent = fill(words.chosen, { layer: Math.floor(chosen / heads), head: chosen % heads });
    table.replaceChildren(weightTable(matrices[chosen], tokens, follow));
    follow(followed);
  }

  function drawReading(reading) {
    status.textContent = reading.problem ?? (reading.has_fragments ? words.fragments : "");
    if (reading.problem) return;
    [tokens, matrices, followed] = [reading.tokens, unpack(reading), reading.tokens.length - 1];
    map.querySelectorAll("canvas").forEach((canvas, at) => paint(canvas, matrices[at]));
    const buttons = tokens.map((token) => element("button", {}, element("bdi", {}, token), element("small")));
    sentence.replaceChildren(element("div", { className: "qkv-tokens" }, ...buttons));
    markFollowed = picker(sentence.firstChild, words.follow, follow);
    view.style.setProperty("--qkv-tokens", tokens.length);
    view.hidden = false;
    drawHead();
  }

  function send() {
    status.textContent = words.waiting;
    model.send({ text: input.value });
  }

  // JupyterLab cancels the Enter that would submit a form. In an input method, Enter ends a word.
  input.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing && !isForNotebook(event)) send();
  };
  model.on("msg:custom", drawReading);
  drawReading(content.reading);
  const root = element("div", { className: "qkv-widget qkv-heads" }, form, status, view);
  keepArrowKeys(root);
  el.append(root);
  return shareKeyboard(root, input);
}

export default { render };
