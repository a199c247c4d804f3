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

// Calls `act` once, when any of these nodes comes near the screen.
export function whenNear(nodes, act) {
  const observer = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      act();
    },
    { rootMargin: "800px" },
  );
  nodes.forEach((node) => observer.observe(node));
}
