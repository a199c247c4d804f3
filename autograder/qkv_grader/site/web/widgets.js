// The notebook's widgets, with the page in their kernel's place.
import { fetched, notice } from "./helpers.js";

async function show(place, words) {
  const [widget, content] = await Promise.all([
    import(new URL(place.dataset.script, location).href),
    fetched(place.dataset.content).then((response) => response.json()),
  ]);
  let reply;
  const model = {
    get: () => content,
    on: (_, listener) => (reply = listener),
    send: () => reply({ problem: words.needsKernel }),
  };
  place.replaceChildren();
  widget.default.render({ model, el: place });
}

export function showWidgets(words) {
  for (const place of document.querySelectorAll(".qkv-widget-place")) {
    // At once: one that grew later would move the page, and Tab would pass it by.
    show(place, words).catch(() => place.append(notice(words.cannotFetch)));
  }
}
