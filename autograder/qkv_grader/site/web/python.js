// The page's side of the worker. It starts on the first run, and again after a stop.

const ENDINGS = ["finished", "stopped", "crashed", "cannotLoad"];

export class Python {
  constructor(files) {
    this.files = new URL(files, location).href;
  }

  // Passes each message to `listen`, and resolves to the last.
  run(cells, listen) {
    return new Promise((resolve) => {
      this.receive = (message) => {
        if (!ENDINGS.includes(message.kind)) return listen(message);
        this.receive = null;
        if (message.kind !== "finished") this.end();
        resolve(message);
      };
      try {
        this.worker ??= this.begin();
        this.worker.postMessage({ files: this.files, cells });
      } catch (error) {
        this.receive({ kind: "cannotLoad", cause: String(error) });
      }
    });
  }

  stop() {
    this.receive?.({ kind: "stopped" });
  }

  begin() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    const pass = (message) => worker === this.worker && this.receive?.(message);
    worker.onmessage = ({ data }) => pass(data);
    worker.onerror = (event) => pass({ kind: "cannotLoad", cause: event.message ?? "worker.js" });
    return worker;
  }

  end() {
    this.worker?.terminate();
    this.worker = null;
  }
}
