// Sorts and filters the table of the whole class. The page reads well enough without it.
const section = document.getElementById("whole-class");
const grid = section.querySelector(".grid");
const headings = [...section.querySelectorAll("thead th")];
const body = section.querySelector("tbody");
const rows = [...body.rows];
const words = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading, direction) {
  const sign = direction === "ascending" ? 1 : -1;
  const column = heading.cellIndex;
  const keyed = rows.map((row) => {
    const text = row.cells[column].dataset.key;
    return { row, text, value: parseFloat(text) };
  });
  keyed.sort((a, b) => {
    if (column === 0) return sign * words.compare(a.text, b.text);
    // What has no figure is no 0, so it comes last either way, grouped by its cause.
    if (isNaN(a.value) || isNaN(b.value)) {
      return isNaN(a.value) - isNaN(b.value) || words.compare(a.text, b.text);
    }
    return sign * (a.value - b.value);
  });
  body.append(...keyed.map(({ row }) => row));
  section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);
  grid.scrollTop = 0;
}

for (const button of section.querySelectorAll("thead button")) {
  button.addEventListener("click", () => {
    const next = { ascending: "descending", descending: "ascending" };
    const heading = button.parentElement;
    sortBy(heading, next[heading.getAttribute("aria-sort")] ?? button.dataset.first);
  });
}

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const search = section.querySelector("input");
const count = document.getElementById("whole-class-count");
const everyone = count.textContent;
search.hidden = false;
search.addEventListener("input", filter);

function filter() {
  const parts = plain(search.value).split(/[\s,]+/);
  for (const row of rows) {
    row.hidden = !parts.every((part) => plain(row.cells[0].textContent).includes(part));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  count.textContent = shown === rows.length ? everyone : `${shown} of ${everyone}`;
}

// A browser leaves a focused link half under the names.
grid.addEventListener("keyup", ({ key, target }) => {
  if (key === "Tab" && target.closest(".number")) {
    target.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
});

// Coming back from a feedback page finds the table as it was left.
body.addEventListener("click", () => {
  const sorted = section.querySelector("[aria-sort]");
  const order = sorted && [sorted.cellIndex, sorted.getAttribute("aria-sort")];
  history.replaceState({ order, text: search.value, place: [grid.scrollLeft, grid.scrollTop] }, "");
});
if (history.state) {
  const { order, text, place } = history.state;
  if (order && headings[order[0]]) sortBy(headings[order[0]], order[1]);
  search.value = text;
  filter();
  grid.scrollTo(...place);
}
