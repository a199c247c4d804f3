// Reads JSON, and writes it with the formulas in each of its strings set by KaTeX.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const katex = createRequire(resolve("package.json"))("katex");
// As Sphinx and markdown-it write one.
const FORMULA = /(<(?:span|div) class="[^"]*\bmath\b[^"]*"[^>]*>\s*)\\([([])([^<]*)\\[)\]](?=\s*<\/)/g;
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'", "#x27": "'", "#64": "@" };

function typeset(_, opening, bracket, escaped) {
  const tex = escaped.replace(/&(#?\w+);/g, (entity, name) => ENTITIES[name] ?? entity);
  return opening + katex.renderToString(tex, { displayMode: bracket === "[", throwOnError: false, strict: false });
}

const given = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(given, (_, value) => value?.replace?.(FORMULA, typeset) ?? value));
