// Python, away from the page, so that a loop that never ends can be stopped.
import { loadPyodide } from "pyodide";
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { fetched } from "./helpers.js";

const HOME = "/home/pyodide";
const beside = (name) => new URL(name, import.meta.url).href;

// Pyodide reports no progress, and hangs when its own download fails. So it is handed its files.
async function download(names) {
  let done = 0;
  const counting = () =>
    new TransformStream({
      transform(chunk, stream) {
        postMessage({ kind: "loading", done: (done += chunk.length), whole: PYTHON_BYTES });
        stream.enqueue(chunk);
      },
    });
  const read = async (name) => new Response((await fetched(beside(name))).body.pipeThrough(counting())).arrayBuffer();
  return Promise.all(names.map(read));
}

async function start(files) {
  const [[wasm, stdlib, lock, numpy, runner], lesson] = await Promise.all([
    download(["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "numpy.zip", "runner.zip"]),
    fetched(files).then((response) => response.arrayBuffer()),
  ]);
  postMessage({ kind: "starting" });
  const handed = {
    [beside("pyodide.asm.wasm")]: new Response(wasm, { headers: { "Content-Type": "application/wasm" } }),
    [beside("python_stdlib.zip")]: new Response(stdlib),
  };
  if (!WebAssembly.validate(wasm)) throw new Error("WebAssembly.validate(pyodide.asm.wasm)");
  const ordinary = fetch;
  self.fetch = async (address, options) => handed[address] ?? ordinary(address, options);
  const lockFileContents = new TextDecoder().decode(lock);
  const pyodide = await loadPyodide({ indexURL: beside("."), lockFileContents, createPyodideModule });
  self.fetch = ordinary;
  pyodide.setStdin({ error: true });
  const extractDir = pyodide.pyimport("site").getsitepackages()[0];
  pyodide.unpackArchive(numpy, "zip", { extractDir });
  pyodide.unpackArchive(runner, "zip", { extractDir });
  pyodide.unpackArchive(lesson, "zip", { extractDir: HOME });
  const { prepare, run_cells } = pyodide.pyimport("page_runner");
  prepare(`${HOME}/qkv-kit.zip`);
  return run_cells;
}

let runCells;

onmessage = async ({ data: { files, cells } }) => {
  try {
    runCells ??= await start(files);
    runCells(JSON.stringify(cells), (message) => postMessage(JSON.parse(message)));
    postMessage({ kind: "finished" });
  } catch (error) {
    postMessage({ kind: runCells ? "crashed" : "cannotLoad", cause: String(error) });
  }
};
