export const fill = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Backticks mark code. All else is text.
export function notice(text) {
  const parts = text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));
  return element("p", { className: "qkv-notice" }, ...parts);
}

export async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${response.status} ${response.url}`);
  return response;
}

// Calls `act` once, when any of these nodes comes near the screen, or the keyboard sets out for them.
export function whenNear(nodes, act) {
  function once() {
    observer.disconnect();
    removeEventListener("keydown", once);
    act();
  }
  const seen = (entries) => entries.some((entry) => entry.isIntersecting) && once();
  const observer = new IntersectionObserver(seen, { rootMargin: "800px" });
  addEventListener("keydown", once);
  nodes.forEach((node) => observer.observe(node));
}
