// Writes the page's scripts and styles. It runs in the folder where npm put the packages.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

const { build } = createRequire(resolve("package.json"))("esbuild");
const { folder, bytes } = JSON.parse(readFileSync(0, "utf8"));
const own = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

await build({
  entryPoints: ["site.js", "worker.js", "site.css"].map(own),
  outdir: folder,
  nodePaths: [resolve("node_modules")],
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  define: { PYTHON_BYTES: String(bytes) },
  loader: { ".woff2": "file" },
  // Pyodide's branches for Node, and KaTeX's fonts for browsers that cannot run the rest.
  external: ["node:*", "ws", "*.woff", "*.ttf"],
  logLevel: "error",
});
